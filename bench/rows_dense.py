"""Rows about the MLP on images: against PyTorch, against the machine's peak, and across ranks."""

import math
import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import rivals
from measuring import Runner, Sample, Word
from setting import Data, Setting
from table import Row, Shown

EPOCHS = 3
IMAGES = 60000
PIXELS = 784
CLASSES = 10
BARRIERS_PER_STEP = 2


def mlp(batch: int, hidden: str = "256", optimizer: str = "momentum") -> str:
    return f"--model mlp --hidden {hidden} --optimizer {optimizer} --batch {batch} --epochs {EPOCHS}"


def multiply_adds(*hidden: int) -> int:
    """An epoch's: each layer goes forward and gives a gradient, and all but the first go back."""
    widths = [PIXELS, *hidden, CLASSES]
    layers = [inputs * outputs for inputs, outputs in pairwise(widths)]
    return IMAGES * (3 * sum(layers) - layers[0])


def scaled(runner: Runner, name: str, factor: float) -> Runner:
    return Runner(name, lambda: {"epoch": runner.run()["epoch"] * factor})


def only_barriers(setting: Setting, batch: int) -> Runner:
    count = BARRIERS_PER_STEP * math.ceil(IMAGES / batch)
    return Runner(
        "its barriers alone", lambda: {"epoch": count * setting.limits()["barrier"]}
    )


def against_pytorch(setting: Setting) -> list[Row]:
    rows = []

    for batch, target in ((32, 2.5), (128, 2.8), (512, 1.7)):
        ours = setting.train(setting.images, mlp(batch), scored=True)
        theirs = rivals.pytorch(setting, batch, EPOCHS)
        work = f"MLP 784-256-10 epoch, batch {batch}"
        shown = Shown.IN_README if batch == 128 else Shown.IN_MANUAL
        rows.append(Row(work, "epoch", ours, theirs, at_least=target, shown=shown))
    return rows


def in_bfloat16(setting: Setting) -> list[Row]:
    """The targets are for a CPU that is fast at bfloat16, which the first row shows."""
    data = setting.images
    ours = setting.train(data, f"{mlp(128)} --precision bfloat16", scored=True)
    exact = setting.train(data, mlp(128), name="float32", scored=True)
    work = "MLP epoch, batch 128, bfloat16"

    return [
        Row(work, "epoch", ours, exact, at_least=1),
        Row(work, "epoch", ours, rivals.pytorch(setting, 128, EPOCHS), at_least=4),
        Row(
            work,
            "epoch",
            ours,
            rivals.pytorch(setting, 128, EPOCHS, autocast=True),
            at_least=3,
        ),
    ]


def with_every_layer(setting: Setting) -> list[Row]:
    layers = "--batch-norm --dropout 0.2 --activation gelu --weight-decay 0.01"
    options = f"--hidden 512,256 {layers} --epochs {EPOCHS}"
    ours = setting.train(setting.images, options, scored=True)
    theirs = rivals.pytorch_with_layers(setting, EPOCHS)
    work = "MLP 784-512-256-10 epoch, every layer"

    return [Row(work, "epoch", ours, theirs, at_least=2, may_trail_by=0.005)]


def against_the_peak(setting: Setting) -> list[Row]:
    data = setting.images
    ours = setting.train(data, mlp(128))
    serial = setting.train(data, mlp(128), name="1 thread", threads=1)
    work = "MLP epoch, batch 128"
    rows = [
        Row("MLP, memory", "memory", ours, at_most=90),
        Row(work, "epoch", ours, serial, at_least=1.7, shown=Shown.IN_MANUAL),
        Row(work, "epoch", ours, only_barriers(setting, 128)),
    ]

    best = setting.first_limits["isa"]
    for isa, target in {"avx2": 0.7, best: 0.75}.items():
        if isa in setting.first_limits:
            forced = (
                ours if isa == best else setting.train(data, f"{mlp(128)} --isa {isa}")
            )
            peak = setting.limit("multiply-add peak", isa, multiply_adds(256))
            rows.append(Row(f"{work}, {isa}", "epoch", forced, peak, at_least=target))
    return rows


def other_shapes(setting: Setting) -> list[Row]:
    data = setting.images
    plain = setting.train(data, mlp(128), name="momentum")
    adam = setting.train(data, mlp(128, optimizer="adam"))
    rows = [Row("MLP epoch, Adam", "epoch", adam, plain, at_least=0.75)]

    for hidden, batch in (((100, 37), 128), ((256,), 50), ((100, 37), 50)):
        widths = ",".join(map(str, hidden))
        odd = setting.train(data, mlp(batch, widths))
        share = multiply_adds(*hidden) / multiply_adds(256)
        round_rate = scaled(plain, "at the rate of hidden 256, batch 128", share)
        work = f"MLP epoch, hidden {widths}, batch {batch}"
        rows.append(Row(work, "epoch", odd, round_rate, at_least=0.75))
    return rows


def on_ranks(
    setting: Setting, data: Data, options: str, ranks: int, wrapper: Sequence[Word] = ()
) -> Runner:
    mpirun = os.environ.get("MPIRUN", "mpirun")
    launcher: list[Word] = [mpirun, "-np", ranks, "--bind-to", "none"]

    if os.geteuid() == 0:
        launcher.append("--allow-run-as-root")
    runner = setting.train(
        data,
        options,
        name="1 rank",
        threads=1,
        scored=data.test is not None,
        launcher=[*launcher, *wrapper],
    )
    return replace(
        runner, installed=setting.arguments.mpi and bool(shutil.which(mpirun))
    )


def data_of_a_rank(setting: Setting, ranks: int) -> Runner:
    """The largest rank's peak memory, less that of the same run on next to no rows."""
    shape = "sparse --features 10000 --nonzeros 50 --rows"
    large, empty = (
        on_ranks(
            setting,
            setting.generate(f"rows-{rows}.svm", f"{shape} {rows}"),
            "--epochs 1",
            ranks,
        )
        for rows in (400000, 100)
    )

    def run() -> Sample:
        return {"data memory": large.run()["memory"] - empty.run()["memory"]}

    return replace(large, run=run)


def across_ranks(setting: Setting) -> list[Row]:
    one, two = (on_ranks(setting, setting.images, mlp(512), ranks) for ranks in (1, 2))
    distributed = rivals.pytorch(setting, 512, EPOCHS, ranks=2)
    half, whole = (data_of_a_rank(setting, ranks) for ranks in (2, 1))
    work = "MLP epoch, batch 512, 2 ranks of 1 thread"

    return [
        Row(work, "epoch", two, one, at_least=1.6),
        Row(work, "epoch", two, distributed, at_least=1.5, shown=Shown.IN_MANUAL),
        Row("data held by each of 2 ranks", "data memory", half, whole, at_most=0.6),
    ]


def with_a_slow_rank(setting: Setting) -> list[Row]:
    """Rank 1 is slowed by the scalar kernels. If it did nothing, half the speed would be left."""
    slow_one = '[ "$OMPI_COMM_WORLD_RANK" = 1 ] && set -- "$@" --isa scalar; exec "$@"'
    modes = {
        "downpour": ("--mode downpour --batch 128", 0.5),
        "sync": ("--batch 256", None),
    }
    rows = []

    for mode, (steps, target) in modes.items():
        options = f"--hidden 256 --epochs 1 {steps}"
        even = on_ranks(setting, setting.images, options, 2)
        slowed = on_ranks(
            setting, setting.images, options, 2, ["sh", "-c", slow_one, "sh"]
        )
        work = f"MLP epoch, {mode}, 1 of 2 ranks slowed"
        rows.append(
            Row(
                work,
                "epoch",
                slowed,
                replace(even, name="equal ranks"),
                at_least=target,
            )
        )
    return rows
