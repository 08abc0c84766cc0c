from functools import partial
from pathlib import Path

import click

from boundkit.cli.shared import json_option, out_option, print_json, timeout_option, write_report


@click.command("verify", epilog="Example: boundkit verify paper.tex")
@click.argument("paths", nargs=-1, required=True)
@click.option("--survey", is_flag=True, help="List which displays can be read and checked, marked or not.")
@click.option("--align", is_flag=True, help="Print the checked chains as align* environments.")
@timeout_option
@out_option
@json_option
def command(
    paths: list[str], survey: bool, align: bool, timeout: float, out: Path | None, as_json: bool
) -> int:
    """Check each step of Markdown and TeX derivations."""
    from boundkit.papers.verification import verify
    from boundkit.report.console import console, progress_bars
    from boundkit.report.derivations import report_lines

    if survey and (align or out):
        raise click.UsageError("A survey checks no steps, so it has no --align or --out. Leave one out.")
    if survey:
        return _survey(paths, timeout, as_json)
    with progress_bars() as progress:
        report = verify(*paths, timeout=timeout, progress=partial(progress, "Checking steps"))
    if as_json:
        print_json(report.to_json() | ({"latex": report.align()} if align else {}))
    elif align:
        click.echo(report.align())
    else:
        console().print(*report_lines(report), sep="\n", soft_wrap=True)
    write_report(report, out)
    return report.exit_code


def _survey(paths: list[str], timeout: float, as_json: bool) -> int:
    from boundkit.papers.survey import SECONDS_A_TRY, survey
    from boundkit.report.console import console, progress_bars
    from boundkit.report.derivations import survey_lines

    with progress_bars() as progress:
        found = survey(
            *paths, timeout=min(timeout, SECONDS_A_TRY), progress=partial(progress, "Reading displays")
        )
    if as_json:
        print_json(found.to_json())
    else:
        console().print(*survey_lines(found), sep="\n", soft_wrap=True)
    return 0
