"""The report of `verify --survey`."""

from collections.abc import Iterator

from rich.text import Text

from boundkit.papers.survey import Prospect, Survey
from boundkit.report.console import DOUBTFUL, GOOD, QUIET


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
