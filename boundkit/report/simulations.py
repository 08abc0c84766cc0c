"""Measured quantities on a terminal, alone and beside bounds."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from boundkit.elaborate.display import show
from boundkit.report.console import BAD, DOUBTFUL, GOOD, QUIET
from boundkit.simulation.comparison import Held, Row, Standing, compare
from boundkit.simulation.measurements import Estimate, Kind, Measurements

if TYPE_CHECKING:
    from boundkit.runs.sweep import Sweep

_STYLES = {Standing.HOLDS: GOOD, Standing.VIOLATED: BAD, Standing.INCONCLUSIVE: DOUBTFUL}
_LOOSENESS = "In brackets: the bound divided by the measured value."


def plain_table(*headers: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        table.add_column(Text(header), overflow="fold")
    return table


def measured_text(estimate: Estimate) -> Text:
    interval = f" [{estimate.low:.3g}, {estimate.high:.3g}]" if estimate.low != estimate.high else ""
    return Text(f"{estimate.value:.3g}{interval}")


def held_text(held: Held) -> Text:
    value = "" if held.value is None else f"{held.value:.3g} "
    looseness = "" if held.looseness is None else f" ({held.looseness:.3g}x)"
    return Text(f"{value}{held.standing}{looseness}", _STYLES.get(held.standing, QUIET))


def heading(m: Measurements) -> str:
    return f"measured [{100 * m.sampling.level:g}%]" if m.sampling else "exact value"


def setting(m: Measurements, names: Iterable[str]) -> str:
    return ", ".join(f"{name}={show(m.parameters[name])}" for name in names if name in m.parameters)


def comparison_table(
    headers: Sequence[str], rows: Sequence[tuple[Sequence[str], Row]], measured: str
) -> Table:
    """Each row comes with its labels, one for each of `headers`."""
    table = plain_table(*headers, "quantity", measured, *rows[0][1].bounds)
    for labels, row in rows:
        bounds = map(held_text, row.bounds.values())
        table.add_row(*map(Text, labels), row.quantity, measured_text(row.measured), *bounds)
    return table


def _title(m: Measurements, varied: Sequence[str] = ()) -> Text:
    fixed = [name for name in ("n", "T", "gamma", "delta", "k") if name not in varied]
    if varied and m.kind is Kind.COMPRESSION:
        fixed = ["delta"]
    how = ["exact"]
    if m.sampling:
        refits = [f"{m.sampling.replacements:,} replacements"] if m.sampling.replacements else []
        how = [f"{m.sampling.samples:,} samples", *refits, f"seed {m.sampling.seed}"]
    return Text.assemble(
        (f"{m.learner}; {m.problem}\n", "bold"), ", ".join(filter(None, [setting(m, fixed), *how]))
    )


def run_screen(m: Measurements) -> Iterator[RenderableType]:
    table = plain_table("quantity", heading(m))
    for name, estimate in m.estimates.items():
        table.add_row(name, f"at least {estimate.low:.3g}" if m.is_floor(name) else measured_text(estimate))
    yield from (_title(m), "", table, "")
    yield comparison_table(["bound"], [([row.result], row) for row in compare(m)], heading(m))
    yield Text(f"\n{_LOOSENESS}", QUIET)
    if m.kind is not Kind.COMPRESSION and not m.exact:
        yield Text("The bounds on tails take worst-case stabilities, which only --exact gives.", QUIET)


def sweep_screen(sweep: "Sweep") -> Iterator[RenderableType]:
    rows = [
        ([*("" if number else show(m.parameters[name]) for name in sweep.varied), row.result], row)
        for m in sweep
        for number, row in enumerate(compare(m))
    ]
    yield from (_title(sweep[0], sweep.varied), "")
    yield comparison_table([*sweep.varied, "bound"], rows, heading(sweep[0]))
    yield Text(f"\n{_LOOSENESS}", QUIET)
