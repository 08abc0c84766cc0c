"""Bounds side by side, as one variable moves."""

import math
from fractions import Fraction
from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from boundkit.api.comparing import Comparison
from boundkit.elaborate.lowering import Lowering
from boundkit.errors import BoundkitError
from boundkit.files import write_together
from boundkit.numeric.digits import approximate
from boundkit.report.comparison import title_of
from boundkit.report.plots.canvas import (
    axis_name,
    captioned,
    label,
    line_styles,
    own_style,
    panels,
    shortened,
)

_POINTS = 160
_FORMATS = ("png", "svg", "pdf")


def _spread(comparison: Comparison) -> list[Fraction]:
    """Places from the table's least to its largest: even in their logs if all are positive."""
    first, last = float(min(comparison.places)), float(max(comparison.places))
    spread = (np.geomspace if first > 0 else np.linspace)(first, last, _POINTS)
    return list(
        dict.fromkeys(Fraction(round(x) if comparison.is_integer else f"{x:.6g}") for x in spread.tolist())
    )


@own_style()
def plot_comparison(comparison: Comparison, title: str | None = None) -> Figure:
    places = _spread(comparison)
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
    ax.set_xscale("log" if places[0] > 0 else "linear")
    if heights and min(heights) > 0 and max(heights) >= 10 * min(heights):
        ax.set_yscale("log")
    fixed = ", ".join(f"{name} = {value}" for name, value in comparison.values.items())
    heading = captioned(shortened(title or title_of(comparison), 70), fixed)
    label(ax, heading, axis_name(comparison.along), shortened(comparison.quantity or "value", 40))
    return figure


def save_plot(comparison: Comparison, path: Path, title: str | None) -> None:
    if (kind := path.suffix.lower().removeprefix(".")) not in _FORMATS:
        raise BoundkitError(f"Cannot draw {path}. End its name in .png, .svg or .pdf.")
    image = BytesIO()
    plot_comparison(comparison, title).savefig(image, format=kind, dpi=150)
    write_together(path.parent, {path.name: image.getvalue()})
