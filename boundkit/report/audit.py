"""The last screen of `audit`."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from boundkit.papers.audit import Audit, Run
from boundkit.papers.results import Finding, Result
from boundkit.papers.verification import Step
from boundkit.report.console import BAD, DOUBTFUL, GOOD, QUIET
from boundkit.report.derivations import step_lines
from boundkit.report.simulations import (
    comparison_table,
    heading,
    held_text,
    measured_text,
    plain_table,
    setting,
)
from boundkit.simulation.measurements import Kind
from boundkit.syntax.printer import to_text
from boundkit.verdict import Status

_STYLES = {Finding.HOLDS: GOOD, Finding.FAULTY_STEP: DOUBTFUL}
_OPPOSITES = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "=": "!=", "!=": "="}
_LONGEST_VALUE = 9


def _counterexample(step: Step) -> str:
    verdict, task = step.verdict, step.task
    assert verdict.point is not None and verdict.sides
    # A model's quantity that stands alone on the left is shown as that side.
    names = (name for name in task.claim.names() if not task.subject.model or name != task.claim.args[0].text)
    values = {name: to_text(verdict.point[name]) for name in names}
    settings = {name: to_text(value) for name, value in task.subject.parameters.items()} or values
    place = ", ".join(f"{name}={value}" for name, value in settings.items() if len(value) <= _LONGEST_VALUE)
    left, right = (side if len(side) < 7 else f"{float(side):.4g}" for side in verdict.sides)
    where = ": ".join(filter(None, (task.subject.model, place)))
    return f"{left} {_OPPOSITES[task.claim.text]} {right} at {where}"


def _details(result: Result) -> Text:
    if not result.faults:
        counts = {"proved": result.count(Status.PROVED), "searched": result.count(Status.SURVIVED)}
        return Text(", ".join(f"{count} {word}" for word, count in counts.items() if count), QUIET)
    return Text("\n").join(
        Text.assemble(f"{step.task.place.section[-1][1]}: ", (_counterexample(step), QUIET))
        for step in result.faults
    )


def _results_table(results: Sequence[Result]) -> Table:
    table = plain_table("", "status", "each fault, with its counterexample")
    for source, group in groupby(results, key=lambda result: result.source):
        table.add_row(Text(source, "bold"))
        for result in group:
            cited = f" ({len(result.citations)} cited)" if result.finding is Finding.HOLDS else ""
            status = Text(result.finding + cited, _STYLES.get(result.finding, BAD))
            table.add_row(f" {result.name}", status, _details(result))
    return table


def _stability_table(runs: Sequence[Run]) -> Table:
    """Theorem 5, and Theorem 6 where the run is exact and so meets its hypotheses. Zeros are left out."""
    rows = []
    for run in runs:
        m = run.measurements
        labels = [
            f"{run.title}, {'exact' if m.exact else 'sampled'}",
            f" {setting(m, ('n', 'T', 'gamma'))}",
            "",
            "",
        ]
        shown = (
            row for row in run.rows if row.result == "Theorem 5" or (row.result == "Theorem 6" and m.exact)
        )
        rows += [
            ([label], row)
            for label, row in zip(labels, (row for row in shown if row.measured.high), strict=False)
        ]
    return comparison_table(["Theorems 5 and 6, clipped"], rows, heading(runs[-1].measurements))


def _compression_table(runs: Sequence[Run]) -> Table:
    """Each theorem once."""
    lines: dict[str, list[RenderableType]] = {}
    for run in reversed(runs):
        m = run.measurements
        for row in (row for row in run.rows if row.quantity == "risk_quantile"):
            failures = next(other for other in reversed(run.rows) if other.result == row.result)
            lines[row.result] = [
                f"{run.title}, {setting(m, ('n', 'k', 'delta'))}",
                *(
                    text
                    for each in (failures, row)
                    for text in (measured_text(each.measured), held_text(each.bounds["stated"]))
                ),
            ]
    table = plain_table("Mehta", "scheme", "failure rate", "delta", "risk, 1 - delta quantile", "epsilon")
    for result, line in sorted(lines.items()):
        table.add_row(result, *line)
    return table


def audit_screen(audit: Audit) -> Iterator[RenderableType]:
    for step in audit.report.steps:
        if not step.ok:
            yield from step_lines(step)
    yield _results_table(audit.results)
    yield Text()
    yield _stability_table([run for run in audit.runs if run.measurements.kind is Kind.ADABOOST])
    yield _compression_table([run for run in audit.runs if run.measurements.kind is Kind.COMPRESSION])
    ending = "THE AUDIT FAILED." if audit.exit_code else "Every step came out as the proofs say."
    yield Text(f"{audit.report.summary} {ending}", BAD if audit.exit_code else GOOD)
