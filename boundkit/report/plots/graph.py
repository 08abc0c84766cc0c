"""Which results rest on a refuted or cited step: grounds on the left, results on the right."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from boundkit.papers.derivation import Citation
from boundkit.papers.verification import Report
from boundkit.report.pages.blocks import Tone, counted
from boundkit.report.pages.results import Dependence, Ground, Part, is_false, parts_of
from boundkit.report.plots.canvas import INK, Plot, own_style, shortened

CAPTION = (
    "Each result, on the right, rests on the steps to its left that are not proved. An arc leads from a "
    "result to one that uses it: red if it passes on a refuted step, amber if something else unproved, and "
    "green if only what is proved."
)
_MAX_ROWS = 48
_WIDTH, _ROW = 8.4, 0.245  # Inches, as are the coordinates.
_GROUNDS, _RESULTS = (0.05, 3.75), (4.25, 7.15)
_LETTERS_AN_INCH = 15


def _tone(grounds: Sequence[Ground]) -> Tone:
    return Tone.BAD if any(map(is_false, grounds)) else Tone.DOUBTFUL if grounds else Tone.GOOD


def _labels(part: Part, grounds: Sequence[Ground]) -> Iterator[tuple[str, Tone]]:
    steps = [ground for ground in grounds if not isinstance(ground, Citation)]
    shown = steps if len(steps) <= 4 else sorted(steps, key=is_false, reverse=True)[:3]
    for step in shown:
        title = step.task.place.section[-1][1] if step.task.place.section else ""
        is_own = title and not title.startswith(part.name) and title.lower() != "proof"
        yield (
            (
                f"fault: {title}"
                if is_own and is_false(step)
                else f"{step.verdict.status}: {step.verdict.claim}"
            ),
            _tone([step]),
        )
    if more := [step for step in steps if step not in shown]:
        yield f"{len(more)} more steps that are not proved", _tone(more)
    if cited := [ground for ground in grounds if isinstance(ground, Citation)]:
        yield (
            f"cited: {cited[0].text}" if len(cited) == 1 else counted(len(cited), "cited step"),
            Tone.DOUBTFUL,
        )


def _box(ax: Axes, span: tuple[float, float], y: float, words: str, tone: Tone, anchor: str) -> None:
    (left, right), half = span, 0.4 * _ROW
    shape = "round,pad=0,rounding_size=0.04"
    ax.add_patch(
        FancyBboxPatch((left, y - half), right - left, 2 * half, shape, fc=tone.paper, ec=tone.ink, lw=0.5)
    )
    text = shortened(words, int((right - left) * _LETTERS_AN_INCH))
    ax.text(left + 0.06, y, text, va="center", fontsize=8, color=tone.ink, url=f"#{anchor}")


def _arrow(ax: Axes, points: list[tuple[float, float]], tone: Tone) -> None:
    curve = Path(points, [Path.MOVETO, *[Path.CURVE4] * 3])
    width, layer = (1.3, 2) if tone is Tone.BAD else (0.8, 1)
    ax.add_patch(
        FancyArrowPatch(
            path=curve, arrowstyle="-|>", mutation_scale=8, color=tone.ink, lw=width, zorder=layer
        )
    )


def _chosen(dependence: Dependence, heights: dict[Part, int]) -> list[Part]:
    """As many results as fit on a page, the most doubtful first."""
    grounds = {part: dependence.own(part) for part in dependence.parts}
    for (_, later), passed in dependence.edges.items():
        grounds[later] += passed
    room, kept = _MAX_ROWS, set()
    for part in sorted(grounds, key=lambda part: (not any(map(is_false, grounds[part])), not grounds[part])):
        if (room := room - heights[part]) >= 0:
            kept.add(part)
    return [part for part in dependence.parts if part in kept]


@own_style()
def plot_dependence(dependence: Dependence) -> tuple[Figure, int]:
    """The figure, and the number of results that it has no room for."""
    labels = {part: list(_labels(part, dependence.own(part))) for part in dependence.parts}
    parts = _chosen(dependence, {part: len(labels[part]) or 1 for part in labels})
    figure = Plot(facecolor="white")
    ax = figure.add_axes((0, 0, 1, 1))
    y, source, middles = 0.0, None, {}
    for part in parts:
        if part.source != source:
            source, y = part.source, y + 1.3 * _ROW
            ax.text(
                _GROUNDS[0],
                y - 0.4 * _ROW,
                shortened(PurePath(source).name, 100),
                fontsize=9,
                weight="bold",
                color=INK,
            )
        height = (len(labels[part]) or 1) * _ROW
        middles[part] = middle = y + height / 2
        _box(ax, _RESULTS, middle, part.name, part.badge.tone, part.anchor)
        for row, (words, tone) in enumerate(labels[part]):
            level, between = y + (row + 0.5) * _ROW, (_GROUNDS[1] + _RESULTS[0]) / 2
            _box(ax, _GROUNDS, level, words, tone, part.anchor)
            _arrow(
                ax, [(_GROUNDS[1], level), (between, level), (between, middle), (_RESULTS[0], middle)], tone
            )
        y += height + 0.03
    for (earlier, later), grounds in dependence.edges.items():
        if earlier in middles and later in middles:
            start, end, edge = middles[earlier] + 0.04, middles[later] - 0.03, _RESULTS[1]
            reach = edge + min(1.55, 0.3 + 0.4 * abs(end - start))
            _arrow(ax, [(edge, start), (reach, start), (reach, end), (edge, end)], _tone(grounds))
    ax.set(xlim=(0, _WIDTH), ylim=(y, 0))
    ax.set_axis_off()
    figure.set_size_inches(_WIDTH, y)
    return figure, len(labels) - len(parts)


def plot_report(report: Report) -> Figure:
    return plot_dependence(Dependence(parts_of(report)))[0]
