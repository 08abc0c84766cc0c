"""Measured quantities on a terminal, alone and beside bounds."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from boundkit.data.losses import ZERO_ONE
from boundkit.report.console import BAD, DOUBTFUL, GOOD, QUIET
from boundkit.simulation.comparison import compare
from boundkit.simulation.measurements import Estimate, Kind, Measurements
from boundkit.simulation.standings import Held, Row, Standing

if TYPE_CHECKING:
    from boundkit.runs.sweep import Sweep

_STYLES = {Standing.HOLDS: GOOD, Standing.VIOLATED: BAD, Standing.INCONCLUSIVE: DOUBTFUL}
_FEATURES_SHOWN = 40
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


def estimate_text(m: Measurements, name: str) -> str:
    return f"at least {m[name].low:.3g}" if m.is_floor(name) else measured_text(m[name]).plain


def remarks(runs: Sequence[Measurements], varied: Sequence[str] = ()) -> list[str]:
    """What the standings rest on that the table does not show, each once."""
    found = []
    for m in runs:
        for row in compare(m):
            for variant, held in row.bounds.items():
                name = row.result if len(row.bounds) == 1 else f"{row.result}, {variant}"
                if held.failure:
                    where = f" at {setting(m, varied)}" if varied else ""
                    found.append(
                        f"{name}{where}: a sample breaks it with probability {measured_text(held.failure)}."
                    )
                if held.note:
                    found.append(f"{name}: {held.note}")
    return list(dict.fromkeys(found))


def fixed_names(m: Measurements, varied: Sequence[str] = ()) -> list[str]:
    """The parameters that were chosen for the run, and that a sweep does not vary."""
    if m.kind is Kind.COMPRESSION:
        names = ["delta"] if varied else ["n", "T", "delta", "k"]
    elif m.kind is Kind.ADABOOST:
        names = ["n", "T", "gamma"]
    else:
        names = ["n"] if m["B"].value == 1 and m.loss == ZERO_ONE else ["n", "B"]
    return [
        name for name in (*names, *m.settings) if name not in varied and (name in m or name in m.settings)
    ]


def subject(m: Measurements) -> str:
    return m.learner if m.loss in (None, ZERO_ONE) else f"{m.learner}, {m.loss} loss"


def features_text(m: Measurements) -> str:
    more = len(m.features) - _FEATURES_SHOWN
    rest = f" and {more:,} more" if more > 0 else ""
    return f"Features: {', '.join(m.features[:_FEATURES_SHOWN])}{rest}. {m.classes}"


def heading(m: Measurements) -> str:
    return f"measured [{100 * m.sampling.level:g}%]" if m.sampling else "exact value"


def setting(m: Measurements, names: Iterable[str]) -> str:
    return ", ".join(
        f"{name}={m.shown(name)}" for name in names if name in m.parameters or name in m.settings
    )


def comparison_table(
    headers: Sequence[str], rows: Sequence[tuple[Sequence[str], Row]], measured: str
) -> Table:
    """Each row comes with its labels, one for each of `headers`."""
    variants = dict.fromkeys(variant for _, row in rows for variant in row.bounds)
    table = plain_table(*headers, "quantity", measured, *variants)
    for labels, row in rows:
        bounds = (held_text(row.bounds[variant]) if variant in row.bounds else "" for variant in variants)
        table.add_row(*map(Text, labels), row.quantity, measured_text(row.measured), *bounds)
    return table


def _title(m: Measurements, varied: Sequence[str] = ()) -> Iterator[Text]:
    how = ["exact"]
    if m.sampling:
        refits = [f"{m.sampling.replacements:,} replacements"] if m.sampling.replacements else []
        how = [f"{m.sampling.samples:,} samples", *refits, f"seed {m.sampling.seed}"]
    yield Text(f"{subject(m)}; {m.problem}", "bold")
    if m.features:
        yield Text(features_text(m))
    yield Text(", ".join(filter(None, [setting(m, fixed_names(m, varied)), str(m.against or ""), *how])))


def _footer(runs: Sequence[Measurements], varied: Sequence[str] = ()) -> Text:
    return Text("\n".join(["", _LOOSENESS, *remarks(runs, varied)]), QUIET)


def run_screen(m: Measurements) -> Iterator[RenderableType]:
    table = plain_table("quantity", heading(m))
    for name in m.estimates:
        table.add_row(name, estimate_text(m, name))
    yield from _title(m)
    yield from ("", table, "")
    yield comparison_table(["bound"], [([row.result], row) for row in compare(m)], heading(m))
    yield _footer([m])
    if m.kind is not Kind.COMPRESSION and not m.exact and not m.against:
        yield Text("The bounds on tails take worst-case stabilities, which only --exact gives.", QUIET)


def sweep_screen(sweep: "Sweep") -> Iterator[RenderableType]:
    rows = [
        ([*("" if number else m.shown(name) for name in sweep.varied), row.result], row)
        for m in sweep
        for number, row in enumerate(compare(m))
    ]
    yield from _title(sweep[0], sweep.varied)
    yield ""
    yield comparison_table([*sweep.varied, "bound"], rows, heading(sweep[0]))
    yield _footer(sweep, sweep.varied)
