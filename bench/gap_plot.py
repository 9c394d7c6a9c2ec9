"""Draws the distance from the optimum against time, for drove and each peer."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from measuring import execute
from setting import Setting

LEAST_GAP = 1e-5  # the optimum is known no better

HEADING = """
set terminal svg size {width},400 font 'sans-serif,11' background 'white' noenhanced
set logscale xy
set format y '%g'
set yrange [{least} / 2:*]
set offsets graph 0.05, graph 0.05, graph 0.05, 0
set xlabel '{time}'
set ylabel 'share above the optimum'
set grid
set key below vertical
set multiplot layout 1,{count}
"""


@dataclass(frozen=True)
class Curve:
    name: str
    points: Sequence[tuple[float, float]]  # seconds and gap, each of a whole run


@dataclass(frozen=True)
class Panel:
    title: str
    curves: Sequence[Curve]


def quoted(text: str) -> str:
    return "'" + " ".join(text.split()).replace("'", "''") + "'"


def commands_of(panel: Panel) -> list[str]:
    plots = (f"'-' with linespoints title {quoted(c.name)}" for c in panel.curves)
    lines = [f"set title {quoted(panel.title)}", "plot " + ", ".join(plots)]

    for curve in panel.curves:
        lines += [f"{time} {max(gap, LEAST_GAP)}" for time, gap in curve.points]
        lines.append("e")
    return lines


def draw(panels: Sequence[Panel], time: str, setting: Setting, name: str) -> None:
    """Leaves the picture in the build folder."""
    if shutil.which("gnuplot") is None:
        print(f"bench: {name} needs gnuplot", file=sys.stderr)
        return

    script = setting.scratch / "gaps.gnuplot"
    count = len(panels)
    heading = HEADING.format(width=420 * count, least=LEAST_GAP, time=time, count=count)
    commands = [line for panel in panels for line in commands_of(panel)]

    script.write_text("\n".join([heading, *commands, "unset multiplot\n"]))
    picture = execute(["gnuplot", "--default-settings", script]).output
    (setting.arguments.build / name).write_text(picture)
