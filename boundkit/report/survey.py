"""The report of `verify --survey`: the suspects first, and then every link."""

from collections.abc import Iterator
from textwrap import indent

from rich.text import Text

from boundkit.papers.survey.findings import Finding, Link, Survey
from boundkit.report.console import BAD, DOUBTFUL, GOOD, QUIET
from boundkit.report.github import annotation

_TONES = {Finding.SUSPECT: BAD, Finding.PROVED: GOOD, Finding.GUESSED: GOOD, Finding.OPEN: DOUBTFUL}


def _headline(link: Link) -> Text:
    finding = (link.finding, _TONES.get(link.finding, QUIET))
    return Text.assemble(f"{link.path}:{link.line}: ", finding, f": {link.reading or link.reason}")


def _grounds(link: Link) -> Iterator[str]:
    for use in link.uses:
        place = f"line {use.line}" if use.path == link.path else f"{use.path}:{use.line}"
        yield f"From {place}: {use.reading}"
        yield from (f"    taken as {instance}" for instance in use.taken_as)
    if link.assumes:
        yield f"Guessed: {', '.join(link.assumes)}"
    if link.finding.is_proved and link.reason:
        yield link.reason


def _case_against(link: Link) -> Iterator[str]:
    yield link.reason
    if link.repair:
        yield f"Proved as: {link.repair}"
    yield from _grounds(link)
    yield f"Counterexample: {link.counterexample}"


def survey_lines(survey: Survey) -> Iterator[Text]:
    for link in survey.suspects:
        yield _headline(link)
        yield from (Text(indent(line, "    ")) for line in _case_against(link))
        yield Text()
    if not survey.suspects:
        yield Text("No link looks like a slip. That says nothing of those that are open or not read.\n")
    for link in survey.links:
        if link.finding is not Finding.SUSPECT:
            yield _headline(link)
            yield from (Text(f"    {line}", QUIET) for line in _grounds(link))
    yield Text()
    yield from (Text(note, DOUBTFUL) for note in survey.notes)
    if survey.suspects:  # After a long list, the top is off the screen.
        yield Text(f"To look at: {', '.join(f'{link.path}:{link.line}' for link in survey.suspects)}")
    yield Text(survey.summary)


def survey_annotations(survey: Survey) -> Iterator[str]:
    for link in survey.suspects:
        message = "\n".join([f"suspect: {link.reading}", *_case_against(link)])
        yield annotation("warning", link.path, link.line, "boundkit", message)
