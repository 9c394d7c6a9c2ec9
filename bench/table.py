"""Rows of the benchmark: interleaved runs, ratios, and a Markdown table."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from statistics import median

from measuring import Failure, Runner, Sample

Samples = dict[Runner, list[Sample]]

COLUMNS = [
    "work",
    "drove",
    "against",
    "ratio (range)",
    "target",
    "test scores",
    "peak MB",
]
SCORES = {"accuracy": "{:.2%}", "rmse": "RMSE {:.4g}"}
MEMORY = {"memory": "{:.0f}"}


class Shown(Enum):
    """Where a row's speed-up is published. Those in the README are in the manual too."""

    NOWHERE = auto()
    IN_MANUAL = auto()
    IN_README = auto()


@dataclass(frozen=True)
class Row:
    """One quantity of two runners.

    The ratio is theirs over ours: a speed-up, which should reach `at_least`. With `at_most` it is
    ours over theirs, a cost; and with no `theirs`, `at_most` bounds the quantity itself.
    A target is also missed if our accuracy is more than `may_trail_by` below theirs.
    """

    work: str
    quantity: str
    ours: Runner
    theirs: Runner | None = None
    at_least: float | None = None
    at_most: float | None = None
    may_trail_by: float | None = None
    shown: Shown = Shown.NOWHERE


def run_interleaved(rows: Sequence[Row], repeats: int) -> tuple[Samples, bool]:
    """Each round runs every runner once, so that a drift in the machine's speed hits all alike.

    Also returns whether all ran. A runner that fails is reported, and has no samples.
    """
    runners = [runner for row in rows for runner in (row.ours, row.theirs) if runner]
    samples: Samples = {runner: [] for runner in runners if runner.installed}
    wanted = len(samples)

    for _ in range(repeats):
        for runner in list(samples):
            try:
                samples[runner].append(runner.run())
            except Failure as failure:
                print(f"bench: {failure}", file=sys.stderr)
                del samples[runner]
    return samples, len(samples) == wanted


def middle(samples: Sequence[Sample], quantity: str) -> float:
    return median(sample[quantity] for sample in samples)


def with_unit(value: float, quantity: str) -> str:
    if quantity.endswith("memory"):
        return f"{value:.0f} MB"
    if value < 1e-4:
        return f"{value * 1e6:.3g} us"
    return f"{value:.2f} s" if value >= 0.9995 else f"{value * 1e3:.3g} ms"


def describe_value(runner: Runner, quantity: str, samples: Samples) -> str:
    if runner in samples:
        return with_unit(middle(samples[runner], quantity), quantity)
    return "failed" if runner.installed else "not installed"


def ratios_of(row: Row, samples: Samples) -> list[float]:
    """One for each round; none unless both sides ran."""
    if row.ours not in samples or row.theirs not in samples:
        return []

    ratios = [
        theirs[row.quantity] / ours[row.quantity]
        for ours, theirs in zip(samples[row.ours], samples[row.theirs])
    ]
    return ratios if row.at_most is None else [1 / ratio for ratio in ratios]


def trails(row: Row, samples: Samples) -> bool:
    if row.may_trail_by is None or row.ours not in samples or row.theirs not in samples:
        return False

    ours, theirs = (
        middle(samples[side], "accuracy") for side in (row.ours, row.theirs)
    )
    return ours < theirs - row.may_trail_by


def is_too_noisy(row: Row, ratios: list[float]) -> bool:
    """Some rounds met the target, and others missed it."""
    bound = row.at_least if row.at_least is not None else row.at_most
    return bool(ratios) and bound is not None and min(ratios) < bound < max(ratios)


def describe_target(row: Row, ratios: list[float], samples: Samples) -> str:
    if row.at_least is not None:
        target = f"at least {row.at_least:g}x"
        missed = bool(ratios) and median(ratios) < row.at_least
    elif row.at_most is None:
        return ""
    elif row.theirs is not None:
        target = f"at most {row.at_most:g}x"
        missed = bool(ratios) and median(ratios) > row.at_most
    else:
        target = f"at most {with_unit(row.at_most, row.quantity)}"
        ours = samples.get(row.ours)
        missed = ours is not None and middle(ours, row.quantity) > row.at_most
    if trails(row, samples):
        return f"{target}, **missed**: a lower score"
    if is_too_noisy(row, ratios):
        return f"{target}, too noisy to tell"
    return target + (", **missed**" if missed else "")


def describe_sides(row: Row, samples: Samples, forms: dict[str, str]) -> str:
    """Ours and then theirs, of whichever of these quantities they have."""
    sides = [samples[runner] for runner in (row.ours, row.theirs) if runner in samples]

    return " / ".join(
        form.format(middle(side, quantity))
        for side in sides
        for quantity, form in forms.items()
        if quantity in side[0]
    )


def cells_of(row: Row, samples: Samples) -> list[str]:
    ratios = ratios_of(row, samples)
    against = ""
    spread = ""

    if row.theirs is not None:
        value = describe_value(row.theirs, row.quantity, samples)
        against = f"{row.theirs.name}: {value}"
    if ratios:
        spread = f"{median(ratios):.3g}x ({min(ratios):.3g} to {max(ratios):.3g})"

    return [
        row.work,
        describe_value(row.ours, row.quantity, samples),
        against,
        spread,
        describe_target(row, ratios, samples),
        describe_sides(row, samples, SCORES),
        describe_sides(row, samples, MEMORY),
    ]


def line_of(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def print_line(cells: Sequence[str]) -> None:
    print(line_of(cells), flush=True)


def print_heading() -> None:
    print_line(COLUMNS)
    print_line(["---"] * len(COLUMNS))
