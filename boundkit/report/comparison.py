"""Bounds side by side: as text, as blocks for a notebook, and as a plot."""

import math
from collections.abc import Iterator
from fractions import Fraction
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from boundkit.api.comparing import Comparison
from boundkit.elaborate.lowering import Lowering
from boundkit.errors import BoundkitError
from boundkit.files import write_together
from boundkit.logic.terms import num
from boundkit.numeric.digits import approximate
from boundkit.report.pages.blocks import Block, Heading, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POINTS = 160
_FORMATS = ("png", "svg", "pdf")


def _tables(comparison: Comparison) -> Iterator[tuple[str, list[list[str]]]]:
    names = list(comparison.tightest)
    values = [
        [approximate(num(*place.as_integer_ratio()), 9), *(str(value or "-") for value in row)]
        for place, row in comparison.table
    ]
    yield (
        f"Bounds on the {comparison.quantity}" if comparison.quantity else "Values",
        [[comparison.along, *names], *values],
    )
    sections = {
        "Tightest": comparison.tightest if len(names) > 1 else {},
        "Not vacuous": comparison.informative,
        "Where they cross": {f"{a} < {b}": found for (a, b), found in comparison.below.items()},
    }
    for title, solutions in sections.items():
        if solutions:
            yield title, [[name, solution.brief] for name, solution in solutions.items()]


def comparison_text(comparison: Comparison) -> str:
    paragraphs = []
    for title, rows in _tables(comparison):
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        paragraphs.append("\n".join([title, *lines]))
    return "\n\n".join(paragraphs)


def comparison_blocks(comparison: Comparison) -> list[Block]:
    blocks: list[Block] = []
    for index, (title, rows) in enumerate(_tables(comparison)):
        header = ["", "for"] if index else rows.pop(0)
        blocks += [Heading(4, [title]), Table(header, [[[cell] for cell in row] for row in rows])]
    return blocks


def plot_comparison(comparison: Comparison) -> "Figure":
    from boundkit.report.plots.canvas import label, line_styles, panels, shortened

    first, last = (math.log(comparison.places[end]) for end in (0, -1))
    spread = (
        Fraction(f"{math.exp(first + (last - first) * step / _POINTS):.6g}") for step in range(_POINTS + 1)
    )
    places = list(
        dict.fromkeys(Fraction(round(place)) if comparison.is_integer else place for place in spread)
    )
    figure, (ax,) = panels(width=6.4, height=4.2)
    heights: list[float] = []
    for curve, (colour, dash) in zip(comparison.curves, line_styles(), strict=False):
        values = [float(str(curve.at(place, 6) or "nan")) for place in places]
        ax.plot(list(map(float, places)), values, dash, color=colour, label=shortened(curve.name, 50))
        heights += filter(math.isfinite, values)
    if (
        {curve.trivial for curve in comparison.curves} == {(level := comparison.curves[0].trivial)}
        and level
        and not level.names()
    ):
        ax.axhline(
            float(approximate(Lowering().term(level))), color="grey", linewidth=0.8, label="vacuous from here"
        )
    ax.set(xscale="log", yscale="log" if heights and min(heights) >= 0 < max(heights) else "linear")
    label(
        ax,
        shortened(f"Bounds on the {comparison.quantity}" if comparison.quantity else "", 60),
        comparison.along,
    )
    return figure


def save_plot(comparison: Comparison, path: Path) -> None:
    if (kind := path.suffix.lower().removeprefix(".")) not in _FORMATS:
        raise BoundkitError(f"Cannot draw {path}. End its name in .png, .svg or .pdf.")
    image = BytesIO()
    plot_comparison(comparison).savefig(image, format=kind, dpi=150)
    write_together(path.parent, {path.name: image.getvalue()})
