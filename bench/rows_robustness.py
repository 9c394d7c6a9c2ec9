"""Rows in which drove is its own rival: no setting or circumstance may cost out of proportion."""

from pathlib import Path

from measuring import Runner, Sample, Word, execute
from rows_dense import mlp
from setting import Data, Setting, beside_a_busy_process
from table import Row

LEAST_SECONDS = 0.2


def fastest_of_several(runner: Runner) -> Runner:
    """A run on a small file is too short to time once."""

    def run() -> Sample:
        samples = [runner.run()]
        while sum(sample["total"] for sample in samples) < LEAST_SECONDS:
            samples.append(runner.run())
        return min(samples, key=lambda sample: sample["total"])

    return Runner(runner.name, run)


def automatic_threads(setting: Setting) -> list[Row]:
    sets = [
        setting.generate("small.csv", "dense --rows 300 --features 10"),
        setting.generate("table.csv", "dense --rows 20000 --features 14 --classes 0"),
        setting.generate("few-ratings.txt", "ratings"),
        setting.narrow,
        setting.sparse,
    ]
    rows = []

    for words in setting.arguments.auto:
        sets.append(Data(Path(words[0]), train_options=tuple(words[1:])))

    for data in sets:
        options = "--model mf" if data.name == "few-ratings.txt" else ""
        automatic, serial = (
            fastest_of_several(
                setting.train(data, options, name="1 thread", threads=threads)
            )
            for threads in ("auto", "1")
        )
        chosen = automatic.run()["threads"]
        work = f"{data.name}, file to model, `--threads auto` takes {chosen}"
        rows.append(Row(work, "total", automatic, serial, at_most=1.05))
    return rows


def crowded_cores(setting: Setting) -> list[Row]:
    """A step waits for the core that two share, so twice the time would be in proportion."""
    workers = setting.threads + 1
    rows = []

    for data, work, options in (
        (setting.images, "MLP epoch", mlp(128)),
        (
            setting.narrow,
            f"{setting.narrow.name}, Hogwild! epoch",
            "--mode hogwild --epochs 50",
        ),
    ):
        alone = setting.train(data, options, name="undisturbed")
        crowded = setting.train(data, options, threads=workers)
        disturbed = beside_a_busy_process(alone)
        crowding = f"{workers} workers on {setting.threads} cores"
        rows.append(Row(f"{work}, {crowding}", "epoch", crowded, alone, at_most=3))
        rows.append(
            Row(f"{work}, a busy neighbour", "epoch", disturbed, alone, at_most=3)
        )
    return rows


def exporting(setting: Setting, columns: int) -> Runner:
    data = setting.generate(
        f"columns-{columns}.csv", f"dense --rows 20 --features {columns}"
    )
    model = setting.scratch / f"columns-{columns}.drove"
    weights = setting.scratch / "weights.csv"
    command: list[Word] = [
        setting.program,
        "export",
        model,
        "--format",
        "csv",
        "-o",
        weights,
    ]

    setting.drove("train", data.train, "--epochs", 1, "-o", model)
    return Runner(f"{columns:,} columns", lambda: {"total": execute(command).seconds})


def ten_times_the_rows(setting: Setting) -> list[Row]:
    """Even the smaller runs take more memory than the benchmark, below which none is measured."""
    rows = []

    for kind, suffix, shape in (
        ("LIBSVM", "svm", "sparse --features 10000 --nonzeros 50"),
        ("CSV", "csv", "dense --features 100"),
    ):
        small, large = (
            setting.train(
                setting.generate(f"rows-{count}.{suffix}", f"{shape} --rows {count}"),
                "--epochs 5",
                name="40,000 rows",
            )
            for count in (40000, 400000)
        )
        work = f"400,000 rows of {kind}"
        rows.append(Row(f"{work}, file to model", "total", large, small, at_most=12))
        rows.append(Row(f"{work}, memory", "memory", large, small, at_most=10))

    narrow, wide = (exporting(setting, columns) for columns in (20000, 200000))
    rows.append(
        Row("200,000 columns, export to CSV", "total", wide, narrow, at_most=15)
    )
    return rows
