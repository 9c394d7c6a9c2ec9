"""Measure how default fits speed up on this machine, beside what the critical path predicts.

Writes a page with a plot and a table. With --publish it rewrites those of docs/scaling-study.md
instead.
"""

import argparse
import html
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measuring import Failure, Word, execute
from pages import markdown, replace_section

Row = dict[str, Any]

PREDICTED_CORES = 64

SPARSE = "sparse --rows 25000 --features 400000 --nonzeros 300"
TABLE = "dense --rows 500000 --features 50"
RATINGS = "ratings --rows 5000000 --users 100000 --items 5000"

CURVES = {
    "critical_path_speedup": "with lines lw 2 dt 2 title 'predicted: critical path'",
    "machine_speedup": "with lines lw 2 dt 4 title 'predicted: with traffic'",
    "measured_speedup": "with linespoints lw 2 pt 7 title 'measured'",
}

COLUMNS = {
    "threads": ("threads", "d"),
    "measured_speedup": ("measured", ".2f"),
    "critical_path_speedup": ("predicted", ".2f"),
    "error": ("error", "+.0%"),
    "machine_speedup": ("with traffic", ".1f"),
    "load_speedup": ("loading", ".1f"),
    "serial_share": ("serial", ".0%"),
    "imbalance_share": ("imbalance", ".0%"),
    "barrier_share": ("barriers", ".0%"),
    "shared_bytes_per_step": ("bytes a step", ",d"),
}

PLOT = """
set terminal svg size 960,640 font 'sans-serif,11' background 'white' noenhanced
set logscale xy 2
set xlabel 'threads'
set ylabel 'speed-up of the fit'
set key at screen 0.72, 0.35 left Left reverse
set grid
set multiplot layout 2,3
"""

PAGE = """<!DOCTYPE html>
<meta charset="utf-8">
<title>drove on this server</title>
<style>body {{ font-family: sans-serif }} td {{ text-align: right; padding: 0 .6em }}</style>
<h1>drove on this server</h1>
<p>{method}</p>
{picture}
<table>
{table}
</table>
"""


@dataclass(frozen=True)
class Fit:
    name: str
    words: list[Word]


def list_fits(arguments: argparse.Namespace, scratch: Path) -> list[Fit]:
    def generate(name: str, shape: str) -> Path:
        execute([arguments.program, "generate", *shape.split(), "-o", scratch / name])
        return scratch / name

    images: list[Word] = [
        arguments.images / "train-images-idx3-ubyte.gz",
        "--labels",
        arguments.images / "train-labels-idx1-ubyte.gz",
    ]
    return [
        Fit("sparse logistic", [arguments.sparse or generate("wide.svm", SPARSE)]),
        Fit("500,000 x 50 table", [generate("tall.csv", TABLE)]),
        Fit("5 million ratings", [generate("ratings.txt", RATINGS), "--model", "mf"]),
        Fit("Fashion-MNIST softmax", images),
        Fit("MLP 784-256-10", [*images, "--hidden", 256, "--batch", 128]),
    ]


def usual_threads(cores: int) -> str:
    doubling = {2**power for power in range(max(cores, PREDICTED_CORES).bit_length())}
    return ",".join(map(str, sorted(doubling | {cores})))


def study(fit: Fit, arguments: argparse.Namespace) -> list[Row]:
    machine: list[Word] = ["--machine", arguments.machine] if arguments.machine else []
    teams: list[Word] = ["--threads", arguments.threads, "--repeats", arguments.repeats]
    command = [arguments.program, "scale", *fit.words, "--critical-path", "--json"]

    print(f"server study: {fit.name}", file=sys.stderr)
    rows: list[Row] = execute([*command, *machine, *teams]).json()["settings"]
    for row in rows:
        measured, predicted = row["measured_speedup"], row["critical_path_speedup"]
        row["error"] = predicted / measured - 1 if measured and predicted else None
    return rows


def draw(studies: dict[str, list[Row]], scratch: Path) -> str:
    lines = [PLOT]

    for name, rows in studies.items():
        keys = [key for key in CURVES if any(row[key] for row in rows)]
        plots = ", ".join(f"'-' {CURVES[key]}" for key in keys)
        lines += [
            f"set title '{name}'",
            f"plot {plots}, x linecolor 'gray' title 'ideal'",
        ]
        for key in keys:
            lines += [f"{row['threads']} {row[key]}" for row in rows if row[key]] + [
                "e"
            ]

    script = scratch / "servers.gnuplot"
    script.write_text("\n".join([*lines, "unset multiplot\n"]))
    return execute(["gnuplot", "--default-settings", script]).output


def cells_of(name: str, row: Row) -> list[str]:
    def shown(value: float | None, form: str) -> str:
        if value is None:
            return "-"
        return format(round(value) if form.endswith("d") else value, form)

    return [name, *(shown(row[key], form) for key, (_, form) in COLUMNS.items())]


def describe_method(arguments: argparse.Namespace) -> str:
    machine = execute([arguments.program, "topology", "--json"]).json()
    cores = len(machine["workers"])

    return (
        f"{machine['cpu_model']}, {cores} cores; the best of {arguments.repeats} runs. "
        f"Every speed-up on more than {cores} threads is a prediction."
    )


def write_page(path: Path, method: str, picture: str, table: list[list[str]]) -> None:
    rows = ("".join(f"<td>{html.escape(cell)}" for cell in cells) for cells in table)

    path.write_text(
        PAGE.format(
            method=html.escape(method),
            picture=picture[picture.index("<svg") :],
            table="\n".join(f"<tr>{row}" for row in rows),
        )
    )
    print(f"wrote {path}")


def publish(method: str, picture: str, table: list[list[str]]) -> None:
    page = Path(__file__).resolve().parent.parent / "docs/scaling-study.md"
    text = f"{method}\n\n{markdown(table[0], table[1:])}"

    page.write_text(replace_section(page.read_text(), "fits", text))
    page.with_name("default-fits.svg").write_text(picture)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    images = "/usr/share/datasets/fashion-mnist"
    threads = usual_threads(len(os.sched_getaffinity(0)))

    add("--program", type=Path, default="drove", help="the drove to run")
    add("--threads", default=threads, help="the teams (default: %(default)s)")
    add("--machine", type=Path, help="a server's XML from lstopo, to price the traffic")
    add("--sparse", type=Path, help="a wide LIBSVM file (default: a generated one)")
    add("--images", type=Path, default=images, help="the folder of Fashion-MNIST")
    add("--repeats", type=int, default=3, help="runs of each team (default: 3)")
    add("--page", type=Path, default="server-study.html", help="where the page goes")
    add("--publish", action="store_true", help="rewrite the manual's table and plot")

    arguments = parser.parse_args()
    arguments.program = arguments.program.resolve()
    return arguments


def main() -> None:
    arguments = parse_arguments()

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        execute(["gnuplot", "--version"])  # missed now, and not after the runs
        studies = {
            fit.name: study(fit, arguments) for fit in list_fits(arguments, scratch)
        }
        picture = draw(studies, scratch)

    heading = ["fit", *(title for title, _ in COLUMNS.values())]
    table = [heading] + [
        cells_of(name, row)
        for name, rows in studies.items()
        for row in rows
        if row["threads"] > 1
    ]
    if arguments.publish:
        publish(describe_method(arguments), picture, table)
    else:
        write_page(arguments.page, describe_method(arguments), picture, table)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(str(failure))
