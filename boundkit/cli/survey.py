"""`verify --survey`."""

from collections.abc import Sequence
from functools import partial

from boundkit.cli.shared import print_json


def run_survey(paths: Sequence[str], timeout: float, as_json: bool) -> int:
    from boundkit.papers.survey import SECONDS_A_TRY, survey
    from boundkit.report.console import console, progress_bars
    from boundkit.report.survey import survey_lines

    with progress_bars() as progress:
        found = survey(
            *paths, timeout=min(timeout, SECONDS_A_TRY), progress=partial(progress, "Reading displays")
        )
    if as_json:
        print_json(found.to_json())
    else:
        console().print(*survey_lines(found), sep="\n", soft_wrap=True)
    return 0
