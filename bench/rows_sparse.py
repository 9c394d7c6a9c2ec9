"""Rows about sparse data: linear models, loading, and matrix factorisation."""

import rivals
from measuring import execute
from setting import Data, Setting, count_bytes
from table import Row, Shown

COST = 10  # LIBLINEAR's C, which is 1 / (l2 rows)
EPOCHS = 10
BYTES_PER_NONZERO = 8
RANK = 32
COMPONENTS = 10
SAME_ACCURACY = 0.004


def penalty(data: Data) -> float:
    return 1 / (COST * count_bytes(data.train, b"\n"))


def epochs(setting: Setting) -> list[Row]:
    data = setting.sparse
    l2 = penalty(data)
    options = f"--mode hogwild --optimizer sgd --l2 {l2:g} --epochs {EPOCHS}"
    ours = setting.train(data, options, scored=True)
    theirs = rivals.scikit_learn(data, l2, EPOCHS)
    size = BYTES_PER_NONZERO * count_bytes(data.train, b":")
    memory = setting.limit("reading the rows from memory", "bandwidth", size)
    work = f"{data.name}, Hogwild! epoch, sgd"

    return [
        Row(work, "epoch", ours, theirs, at_least=3, shown=Shown.IN_README),
        Row(work, "epoch", ours, memory),
        Row(
            f"{data.name}, loading",
            "load",
            ours,
            theirs,
            at_least=10,
            shown=Shown.IN_README,
        ),
    ]


def against_one_thread(setting: Setting) -> list[Row]:
    hogwild = "--mode hogwild --optimizer sgd"
    rows = []

    for data, work, options, target in (
        (setting.sparse, "Hogwild! epoch", f"{hogwild} --epochs 20", 1.7),
        (setting.narrow, "Hogwild! epoch", f"{hogwild} --epochs 200", 1.7),
        (setting.sparse, "sync epoch, batch 1024", "--batch 1024 --epochs 10", 1.5),
    ):
        ours = setting.train(data, options, scored=True)
        serial = setting.train(data, options, name="1 thread", threads=1, scored=True)
        shown = Shown.IN_MANUAL if data is setting.sparse else Shown.NOWHERE
        work = f"{data.name}, {work}"
        rows.append(Row(work, "epoch", ours, serial, at_least=target, shown=shown))
    return rows


def file_to_model(setting: Setting) -> list[Row]:
    data = setting.sparse
    l2 = f"--l2 {penalty(data):g}"
    plain = setting.train(data, l2, scored=True)
    quick = setting.train(data, f"{l2} --mode hogwild --epochs 3", scored=True)
    liblinear = rivals.liblinear(setting, data, COST)
    wabbit = rivals.vowpal_wabbit(setting, data)
    work = f"{data.name}, file to model"
    quickly = f"{work}, 3 Hogwild! epochs"

    return [
        Row(
            work,
            "total",
            plain,
            liblinear,
            at_least=5,
            may_trail_by=SAME_ACCURACY,
        ),
        Row(quickly, "total", quick, liblinear, at_least=8, may_trail_by=SAME_ACCURACY),
        Row(
            quickly,
            "total",
            quick,
            wabbit,
            at_least=3,
            may_trail_by=SAME_ACCURACY,
            shown=Shown.IN_README,
        ),
        Row(f"{quickly}, memory", "memory", quick, at_most=120),
    ]


def many_classes(setting: Setting) -> list[Row]:
    """Vectorised across the classes, sixteen should cost far less than sixteen times one."""
    shape = "sparse --rows 50000 --features 5000 --nonzeros 50 --classes"
    two, many = (
        setting.generate(f"classes-{count}.svm", f"{shape} {count}")
        for count in (2, 16)
    )
    ours = setting.train(many, "--epochs 5")
    scalar = setting.train(many, "--epochs 5 --isa scalar", name="scalar kernels")
    narrow = setting.train(two, "--epochs 5", name="2 classes (1 output)")
    work = "sparse epoch, 16 classes"

    return [
        Row(work, "epoch", ours, scalar, at_least=2),
        Row(work, "epoch", ours, narrow, at_most=8),
    ]


def principal_components(setting: Setting) -> list[Row]:
    data = setting.sparse
    ours = setting.train(data, f"--model pca --rank {COMPONENTS}")
    theirs = rivals.python_script(
        "scikit-learn", "scikit-learn", "scikit_pca.py", data.train, COMPONENTS
    )
    work = f"{data.name}, PCA at rank {COMPONENTS}"

    return [
        Row(f"{work}, fit", "fit", ours, theirs, at_least=1),
        Row(f"{work}, file to model", "total", ours, theirs, at_least=1),
    ]


def packed(setting: Setting) -> list[Row]:
    data = setting.sparse
    path = setting.scratch / "packed.drove"

    execute([setting.program, "pack", data.train, "-o", path])
    ours = setting.train(Data(path), "--epochs 1")
    return [Row(f"{data.name}, packed, loading", "load", ours, at_most=0.05)]


def factorisation(setting: Setting) -> list[Row]:
    data = setting.ratings
    options = f"--model mf --rank {RANK} --mode hogwild --epochs 20"
    ours = setting.train(data, options, scored=True)
    theirs = rivals.libmf(setting, data, RANK, 20)
    work = f"{data.name}, factorisation epoch, rank {RANK}"

    return [Row(work, "epoch", ours, theirs, at_least=2, shown=Shown.IN_README)]
