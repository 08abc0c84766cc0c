"""The values of gamma at which Gao and Zhou's printed beta_2 fails."""

from bisect import bisect_left
from fractions import Fraction

from matplotlib.axes import Axes

from boundkit.data import problems
from boundkit.report.plots.canvas import INK, RED, VARIANT_STYLES, label
from boundkit.runs.simulate import simulate
from boundkit.simulation.comparison import compare
from boundkit.simulation.standings import Row, Standing

_GRID, _RESOLUTION = 50, 10_000


def _beta_2(gamma: Fraction) -> Row:
    """On a fair coin, with one example and one round."""
    measured = simulate(problems.finite([0, 0], [1, -1]), n=1, T=1, gamma=gamma, exact=True)
    return next(row for row in compare(measured) if row.quantity == "beta_2")


def _fails(step: int) -> bool:
    return _beta_2(Fraction(step, _RESOLUTION)).bounds["printed"].standing is Standing.VIOLATED


def draw_failing_region(ax: Axes) -> None:
    gammas = [Fraction(step, _GRID) for step in range(3, _GRID // 2 + 1)]
    x, rows = list(map(float, gammas)), list(map(_beta_2, gammas))
    for variant in ("corrected", "printed"):
        colour, dash = VARIANT_STYLES[variant]
        bounds = [row.bounds[variant].value or 0 for row in rows]
        ax.plot(x, bounds, linestyle=dash, color=colour, label=f"{variant} bound")
    ax.plot(x, [row.measured.value for row in rows], "o", ms=3, color=INK, label="exact value")
    edge = bisect_left(range(_RESOLUTION // 2), True, lo=1, key=_fails) / _RESOLUTION
    ax.axvspan(
        edge,
        0.5,
        color=RED,
        alpha=0.1,
        linewidth=0,
        label=rf"printed bound fails: {edge} $\leq \gamma$ < 1/2",
    )
    ax.set(xlim=(x[0], 0.5), ylim=(0, 3))
    label(ax, r"Theorem 5's $\beta_2$, for AdaBoost on a fair coin", r"$\gamma$", r"$\beta_2$")
