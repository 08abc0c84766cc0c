"""Options and output that several commands have."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from boundkit.cli.output import print_json as print_json
from boundkit.errors import BoundkitError
from boundkit.files import require_writable

if TYPE_CHECKING:
    from boundkit.showing import Reported

BOUNDS_FILES = "boundkit.bounds"  # The key in click's `meta` of the files that --bounds named.

json_option = click.option("--json", "as_json", is_flag=True, help="Write one JSON document instead of text.")
timeout_option = click.option(
    "--timeout", type=float, default=10, show_default=True, help="Seconds for a claim."
)
given_option = click.option("--given", multiple=True, metavar="REL", help="A hypothesis. May be repeated.")
integer_option = click.option(
    "--integer", "integers", multiple=True, metavar="NAME", help="A whole variable. May be repeated."
)
printed_option = click.option(
    "--as-printed", is_flag=True, help="Use catalogue entries as their sources print them."
)


def _writable(context: click.Context, option: click.Parameter, folder: Path | None) -> Path | None:
    """Checked before the work, so that none is wasted."""
    if folder:
        require_writable(folder)
    return folder


out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    callback=_writable,
    help="Also write an HTML page and a LaTeX appendix in this folder.",
)


class FormulaCommand(click.Command):
    """Lets a formula begin with a minus sign, which would otherwise make it an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [f" {arg}" if re.match("-[^-]", arg) else arg for arg in args])


def write_report(result: "Reported", out: Path | None) -> None:
    if out:
        click.echo(f"Wrote {result.write_report(out)}, with the LaTeX appendix beside it.", err=True)


def named_values(pairs: Iterable[str]) -> dict[str, str]:
    values = {}
    for pair in pairs:
        name, equals, value = map(str.strip, pair.partition("="))
        if not (name and equals and value):
            raise BoundkitError(
                f"'{pair}' is not of the form NAME=VALUE. Write n=1000, with no spaces around =."
            )
        if name in values:
            raise BoundkitError(f"{name} is given two values. Keep one.")
        values[name] = value
    return values
