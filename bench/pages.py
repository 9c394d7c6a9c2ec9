"""Writes measured figures into the manual: the two speed tables, and the picture."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import table
from measuring import Failure, execute
from table import Row, Samples, Shown

PICTURE = """
set terminal svg size 900,{height} font 'sans-serif,13' background 'white' noenhanced
set datafile separator tab
set logscale x 2
set xrange [0.5:*]
set yrange [{count} - 0.4:-0.6]
set xlabel 'times as fast (median and range)'
set border 1
set tics nomirror scale 0
set grid xtics
set arrow from 1, graph 0 to 1, graph 1 nohead front
unset key
$bars << END
{bars}
END
plot $bars using 2:0:(1):2:($0 - 0.3):($0 + 0.3):ytic(1) \\
        with boxxyerror fill solid noborder linecolor '#56b4e9', \\
    $bars using 2:0:3:4 with xerrorbars pointtype 0 linecolor 'black'
"""


@dataclass(frozen=True)
class Figure:
    """One comparison. The pairs of texts read "drove / rival"."""

    work: str
    rival: str
    ratios: Sequence[float]
    times: str
    scores: str
    megabytes: str
    shown: Shown

    @property
    def speed_up(self) -> str:
        return f"{median(self.ratios):.1f}"

    @property
    def spread(self) -> str:
        return f"{min(self.ratios):.1f} to {max(self.ratios):.1f}"


def figure_of(row: Row, samples: Samples) -> Figure:
    assert row.theirs is not None
    ratios = table.ratios_of(row, samples)
    times = " / ".join(
        table.describe_value(side, row.quantity, samples)
        for side in (row.ours, row.theirs)
    )

    if not ratios:
        raise Failure(f"cannot publish '{row.work}' against {row.theirs.name}: {times}")
    return Figure(
        row.work,
        row.theirs.name,
        ratios,
        times,
        table.describe_sides(row, samples, table.SCORES),
        table.describe_sides(row, samples, table.MEMORY),
        row.shown,
    )


def markdown(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(map(table.line_of, [heading, ["---"] * len(heading), *rows]))


def short_table(figures: Sequence[Figure]) -> str:
    return markdown(
        ["work", "against", "times as fast"],
        [[f.work, f.rival, f.speed_up] for f in figures if f.shown is Shown.IN_README],
    )


def long_table(figures: Sequence[Figure]) -> str:
    return markdown(
        ["work", "against", "times as fast", "range", "time", "test score", "peak MB"],
        [
            [f.work, f.rival, f.speed_up, f.spread, f.times, f.scores, f.megabytes]
            for f in figures
        ],
    )


def draw(figures: Sequence[Figure], scratch: Path) -> str:
    """The picture, as SVG."""
    script = scratch / "picture.gnuplot"
    bars = "\n".join(
        f"{f.work}: {f.rival}\t{median(f.ratios)}\t{min(f.ratios)}\t{max(f.ratios)}"
        for f in figures
    )

    script.write_text(
        PICTURE.format(height=80 + 28 * len(figures), count=len(figures), bars=bars)
    )
    return execute(["gnuplot", "--default-settings", script]).output


def replace_section(page: str, name: str, text: str) -> str:
    """Replaces what stands between the lines `<!-- NAME -->` and `<!-- end -->`."""
    section = re.search(
        rf"<!-- {re.escape(name)} -->\n(.*?)<!-- end -->", page, re.DOTALL
    )
    if section is None:
        raise SystemExit(f"the page has no section <!-- {name} -->")
    return f"{page[: section.start(1)]}{text}\n{page[section.end(1) :]}"


def publish(
    figures: Sequence[Figure], machine: str, source: Path, scratch: Path
) -> None:
    """Writes nothing until all three files are ready."""
    readme = source / "README"
    page = source / "docs/benchmarks.md"
    results = f"{machine}\n\n{long_table(figures)}"
    texts = {
        readme: replace_section(readme.read_text(), "speed", short_table(figures)),
        page: replace_section(page.read_text(), "speed", results),
        page.with_suffix(".svg"): draw(figures, scratch),
    }

    for path, text in texts.items():
        path.write_text(text)
