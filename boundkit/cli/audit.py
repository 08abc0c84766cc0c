from pathlib import Path

import click

from boundkit.cli.shared import json_option, out_option, print_json, write_report


@click.command("audit", epilog="Example: boundkit audit --out report")
@out_option
@json_option
def command(out: Path | None, as_json: bool) -> int:
    """Check both bundled sources, and hold their bounds against runs of AdaBoost."""
    from boundkit.papers.audit import audit
    from boundkit.report.audit import audit_screen
    from boundkit.report.console import console, progress_bars

    with progress_bars() as progress:
        found = audit(progress)
    if as_json:
        print_json(found.to_json())
    else:
        console().print(*audit_screen(found), sep="\n")
    write_report(found, out)
    return found.exit_code
