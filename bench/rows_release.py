"""Rows against another build of drove, such as the last release."""

from dataclasses import replace

from rows_dense import mlp
from setting import Setting
from table import Row

AS_FAST = 0.95


def against_release(setting: Setting) -> list[Row]:
    release = setting.arguments.release
    tall = setting.generate("tall.csv", "dense --rows 500000 --features 50")
    hogwild = "--mode hogwild --epochs 20"
    rows = []

    for work, quantity, data, options, target in (
        ("MLP epoch, batch 128", "epoch", setting.images, mlp(128), 1.2),
        ("sparse, Hogwild! epoch", "epoch", setting.sparse, hogwild, AS_FAST),
        ("sparse, sync epoch", "epoch", setting.sparse, "--epochs 10", AS_FAST),
        ("sparse, loading", "load", setting.sparse, "--epochs 1", AS_FAST),
        ("500,000 x 50, SGD epoch", "epoch", tall, "--epochs 5", 2),
        ("500,000 x 50, loading", "load", tall, "--epochs 1", 2.5),
        (
            "ratings, Hogwild! epoch",
            "epoch",
            setting.ratings,
            f"--model mf {hogwild}",
            AS_FAST,
        ),
        ("ratings, sync epoch", "epoch", setting.ratings, "--model mf --epochs 2", 5),
    ):
        ours = setting.train(data, options)
        theirs = setting.train(data, options, name="the release", program=release)
        theirs = replace(theirs, installed=release is not None)
        rows.append(Row(work, quantity, ours, theirs, at_least=target))
    return rows
