"""Runs drove and each installed peer, interleaved, and prints a Markdown table of ratios."""

import argparse
import os
import platform
import re
import shlex
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import pages
import rivals
import rows_dense
import rows_optimum
import rows_release
import rows_robustness
import rows_serving
import rows_sparse
import rows_text
import table
from measuring import Failure
from setting import Setting

SOURCE = Path(__file__).resolve().parent.parent
GROUPS: dict[str, Callable[[Setting], list[table.Row]]] = {
    "mlp": rows_dense.against_pytorch,
    "bfloat16": rows_dense.in_bfloat16,
    "layers": rows_dense.with_every_layer,
    "peak": rows_dense.against_the_peak,
    "shapes": rows_dense.other_shapes,
    "sparse": rows_sparse.epochs,
    "threads": rows_sparse.against_one_thread,
    "file": rows_sparse.file_to_model,
    "optimum": rows_optimum.against_liblinear,
    "tall": rows_optimum.tall_table,
    "text": rows_text.raw_text,
    "classes": rows_sparse.many_classes,
    "pca": rows_sparse.principal_components,
    "mf": rows_sparse.factorisation,
    "packed": rows_sparse.packed,
    "serving": rows_serving.one_request,
    "python": rows_serving.from_python,
    "ranks": rows_dense.across_ranks,
    "straggler": rows_dense.with_a_slow_rank,
    "auto": rows_robustness.automatic_threads,
    "crowded": rows_robustness.crowded_cores,
    "growth": rows_robustness.ten_times_the_rows,
    "release": rows_release.against_release,
    "softmax": rows_optimum.softmax_on_images,
}

# scikit-learn takes minutes over the last, which therefore runs only when it is named.
USUAL_GROUPS = [name for name in GROUPS if name != "softmax"]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def group_names(text: str) -> list[str]:
    for name in text.split(","):
        if name not in GROUPS:
            raise argparse.ArgumentTypeError(f"no group is called '{name}'")
    return text.split(",")


def existing(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"'{text}' is not a file")
    return Path(text)


def plain_text(text: str) -> Path:
    """The peers read nothing else, and the penalty follows from the number of lines."""
    with existing(text).open("rb") as file:
        if not file.read(4096).isascii():
            raise argparse.ArgumentTypeError(
                f"{text} is not plain text; unpack it first"
            )
    return Path(text)


def file_and_options(text: str) -> list[str]:
    words = shlex.split(text) or [""]

    existing(words[0])
    return words


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    pair = ("TRAIN", "TEST")

    add(
        "--only",
        type=group_names,
        default=USUAL_GROUPS,
        metavar="A,B",
        help=f"of {', '.join(GROUPS)}",
    )
    add("--repeats", type=positive, default=3, help="rounds of runs (default: 3)")
    add("--threads", type=positive, default=2, help="cores for everyone (default: 2)")
    add("--sparse", type=plain_text, nargs=2, metavar=pair, help="wide LIBSVM files")
    add("--narrow", type=existing, nargs=2, metavar=pair, help="with few features")
    add("--ratings", type=plain_text, nargs=2, metavar=pair, help="'user item rating'")
    add("--text", type=existing, nargs=2, metavar=pair, help="'label<tab>text'")
    add(
        "--auto",
        type=file_and_options,
        action="append",
        default=[],
        metavar="'FILE OPTIONS'",
        help="another set for the auto group",
    )
    add(
        "--images",
        type=Path,
        default="/usr/share/datasets/fashion-mnist",
        metavar="FOLDER",
        help="of Fashion-MNIST",
    )
    add(
        "--build",
        type=Path,
        default=".",
        metavar="FOLDER",
        help="where drove was built",
    )
    add(
        "--publish",
        action="store_true",
        help="run the manual's rows, and write their tables and picture",
    )
    add("--release", type=existing, metavar="PROGRAM", help="an older drove")
    add("--mpi", action="store_true", help="drove was built with MPI")

    arguments = parser.parse_args()
    if arguments.publish and arguments.only != USUAL_GROUPS:
        parser.error("--publish rewrites whole tables, so it cannot take --only")
    arguments.build = arguments.build.resolve()
    return arguments


def keep_to_cores(setting: Setting) -> None:
    """Every child inherits the cores that drove would choose, so all compete on the same ones."""
    workers = setting.drove("topology", "--threads", setting.threads)["workers"]
    cpus = {worker["cpu"] for worker in workers}

    if len(cpus) < setting.threads:
        raise Failure(
            f"{setting.threads} threads would share CPUs; give --threads {len(cpus)}"
        )
    os.sched_setaffinity(0, cpus)


def describe_machine(setting: Setting) -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())

    return (
        f"{names[0] if names else platform.machine()}, {setting.threads} threads; "
        f"medians of {setting.arguments.repeats} rounds."
    )


def print_machine(setting: Setting) -> None:
    limits = setting.first_limits
    peaks = ", ".join(
        f"{limits[isa] / 1e9:.0f} billion multiply-adds a second with {isa}"
        for isa in ("avx512", "avx2", "neon")
        if isa in limits
    )

    print(describe_machine(setting))
    print(f"Peak: {peaks or 'no vector kernels'}.")
    print(f"Memory: {limits['bandwidth'] / 1e9:.1f} GB/s.", end=" ")
    print(f"Barrier: {limits['barrier'] * 1e9:.0f} ns.\n")


def run_group(name: str, setting: Setting) -> bool:
    try:
        rows = GROUPS[name](setting)
    except Failure as failure:
        print(f"bench: {failure}", file=sys.stderr)
        return False

    samples, all_ran = table.run_interleaved(rows, setting.arguments.repeats)
    for row in rows:
        table.print_line(table.cells_of(row, samples))
    return all_ran


def publish(setting: Setting) -> None:
    figures = []

    for name in USUAL_GROUPS:
        rows = [
            row for row in GROUPS[name](setting) if row.shown is not table.Shown.NOWHERE
        ]
        samples, _ = table.run_interleaved(rows, setting.arguments.repeats)
        for row in rows:
            table.print_line(table.cells_of(row, samples))
            figures.append(pages.figure_of(row, samples))
    pages.publish(figures, describe_machine(setting), SOURCE, setting.scratch)


def main() -> int:
    arguments = parse_arguments()

    rivals.check_named_programs()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="drove-bench-") as scratch:
        setting = Setting(arguments, Path(scratch))
        keep_to_cores(setting)
        print_machine(setting)
        table.print_heading()
        if arguments.publish:
            publish(setting)
            return 0
        outcomes = [run_group(name, setting) for name in arguments.only]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failure as failure:
        sys.exit(f"bench: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
