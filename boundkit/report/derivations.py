"""The report of `verify`."""

from collections.abc import Iterator
from textwrap import indent

from rich.text import Text

from boundkit.papers.survey import Prospect, Survey
from boundkit.papers.verification import Report, Step
from boundkit.report.console import BAD, DOUBTFUL, GOOD, QUIET
from boundkit.syntax.printer import to_text


def step_lines(step: Step) -> Iterator[Text]:
    status = str(step.verdict.status)
    if step.task.keyword == "refute":
        status += ", as stated" if step.ok else ", but stated to be refuted"
    line = Text.assemble(
        f"{step.task.place}: ", (status, GOOD if step.ok else BAD), f": {step.verdict.claim}"
    )
    if step.rests_on:
        lines = ", ".join(str(b.place.line if b.place.path == step.path else b.place) for b in step.rests_on)
        line.append(
            f"  [rests on what is cited or searched at line{'s' * (len(step.rests_on) > 1)} {lines}]",
            DOUBTFUL,
        )
    yield line
    if not step.verdict:
        yield Text(indent(step.verdict.reasons, "    "), QUIET if step.ok else "")


def report_lines(report: Report) -> Iterator[Text]:
    for step in report.steps:
        yield from step_lines(step)
    if report.citations:
        yield Text("\nTaken on trust:")
    for citation in report.citations:
        facts = f": {', '.join(map(to_text, citation.facts))}" if citation.facts else ""
        yield Text.assemble(f"{citation.place}: ", ("cited", DOUBTFUL), f": {citation.text}{facts}")
    yield Text(f"\n{report.summary}", GOOD if report.ok else BAD)


def survey_lines(survey: Survey) -> Iterator[Text]:
    for finding in survey.displays:
        tone = GOOD if finding.prospect in (Prospect.PROVED, Prospect.CONDITIONAL) else DOUBTFUL
        marked = " (marked)" * finding.is_marked
        yield Text.assemble(
            f"{finding.place}: ", (finding.prospect, tone), f"{marked}: {finding.reading or finding.reason}"
        )
        if finding.needs:
            yield Text(f"    It seems to need: {', '.join(finding.needs)}")
        if finding.reading and finding.reason:
            yield Text(f"    {finding.reason}", QUIET)
    yield Text(f"\n{survey.summary}")
