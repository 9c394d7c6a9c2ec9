"""Compare the modes for docs/scaling-study.md, draw its figure and print its tables.

    python3 bench/scaling.py --build build --sparse imdb.train --figure docs/scaling.svg

With --page, each study also replaces what stands between that page's lines `<!-- NAME -->` and
`<!-- end -->`.
"""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from measuring import Failure, Word, execute
from pages import replace_section

Row = dict[str, Any]

PHASES = ("gradient", "reduction", "update", "waiting")
BUSY_SPREAD = 0.25

STAND_IN = "sparse --rows 25000 --features 400000 --nonzeros 300"
SPARSE = (
    "--epochs 5 --mode sync,hogwild,locked,local --reduce ordered,clause --hot 0,auto"
)
DENSE = "--model mlp --hidden 256 --batch 256 --epochs 3 --mode sync,local --reduce ordered,clause"
SIMULATED = "--epochs 5 --simulate --threads 1,16,64 --mode hogwild,local --hot 0,auto --repeats 1"


def name_of(row: Row) -> str:
    options = [
        f"--{key} {row[key]}" for key in ("reduce", "hot") if row[key] is not None
    ]
    return f"`{' '.join([row['mode'], *options])}`"


def shown(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def table(headings: list[str], lines: Iterable[list[str]]) -> str:
    rule = ["---", *["---:"] * (len(headings) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [headings, rule, *lines])


def measured_table(rows: list[Row]) -> str:
    columns = [
        ("threads", "threads", "d"),
        ("batch", "batch", "d"),
        ("s/epoch", "seconds_per_epoch", ".3g"),
        ("spread", "spread", ".0%"),
        ("speed-up", "speedup", ".2f"),
        ("objective", "objective", ".4f"),
        ("s to target", "seconds_to_target", ".2g"),
        *[(phase, f"{phase}_share", ".0%") for phase in PHASES],
    ]
    return table(
        ["setting", *(heading for heading, _, _ in columns)],
        (
            [name_of(row), *(shown(row[key], form) for _, key, form in columns)]
            for row in rows
        ),
    )


def simulated_table(rows: list[Row]) -> str:
    return table(
        ["setting", "workers", "objective", "epochs to target", "staleness"],
        (
            [
                name_of(row),
                shown(row["threads"], "d"),
                shown(row["objective"], ".4f"),
                shown(row["epochs_to_target"], "d"),
                shown(row["staleness"], ".0f"),
            ]
            for row in rows
        ),
    )


def render(study: Row) -> str:
    rows = [row for row in study["settings"] if row["status"] == "ok"]
    if study["best"]["simulated"]:
        return simulated_table(rows)

    machine, build = study["topology"], study["build"]
    method = (
        f"{machine['cpu_model']}, {machine['usable_cores']} cores, {build['isa']} kernels; "
        f"median of {study['repeats']} runs of {study['best']['epochs']} epochs; "
        f"target {study['target']:.4f}."
    )
    spread = statistics.median(row["spread"] or 0 for row in rows)
    if spread > BUSY_SPREAD:
        method += f" **The machine was busy: runs differ by {spread:.0%}, so all times are rough.**"

    return f"{method}\n\n{measured_table(rows)}"


def run_studies(arguments: argparse.Namespace, scratch: Path) -> dict[str, Row]:
    program = arguments.build.resolve() / "drove"
    sparse = arguments.sparse or scratch / "wide.svm"
    images = arguments.images / "train-images-idx3-ubyte.gz"
    labels = arguments.images / "train-labels-idx1-ubyte.gz"
    repeats: list[Word] = ["--repeats", arguments.repeats]
    figure: list[Word] = ["--plot", arguments.figure] if arguments.figure else []
    studies: dict[str, list[Word]] = {
        "sparse": [sparse, *SPARSE.split(), *repeats, *figure],
        "dense": [images, "--labels", labels, *DENSE.split(), *repeats],
        "simulated": [sparse, *SIMULATED.split()],
    }

    if not arguments.sparse:
        execute([program, "generate", *STAND_IN.split(), "-o", sparse])
    return {
        name: execute([program, "scale", *words, "--json"]).json()
        for name, words in studies.items()
    }


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    images = "/usr/share/datasets/fashion-mnist"

    add("--build", type=Path, default=".", help="the folder where drove was built")
    add("--sparse", type=Path, help="a wide LIBSVM file (default: a generated one)")
    add("--images", type=Path, default=images, help="the folder of Fashion-MNIST")
    add("--repeats", type=int, default=5, help="runs of each setting (default: 5)")
    add("--figure", type=Path, help="draw the sparse study here")
    add("--page", type=Path, help="write the tables into this page too")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()

    with tempfile.TemporaryDirectory() as scratch:
        try:
            studies = run_studies(arguments, Path(scratch))
        except Failure as failure:
            sys.exit(str(failure))

    sections = {name: render(study) for name, study in studies.items()}
    for name, text in sections.items():
        print(f"<!-- {name} -->\n{text}\n<!-- end -->\n")

    if arguments.page is not None:
        page = arguments.page.read_text()
        for name, text in sections.items():
            page = replace_section(page, name, text)
        arguments.page.write_text(page)


if __name__ == "__main__":
    main()
