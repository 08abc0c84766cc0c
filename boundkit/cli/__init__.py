"""The command line. Each command imports what it needs when it runs, so that --help is quick."""

import io
import sys

import click

from boundkit.cli import (
    audit,
    check,
    collapse,
    compare,
    evaluate,
    latex,
    listing,
    show,
    simulate,
    solve,
    verify,
)
from boundkit.errors import BoundkitError

_BAD_INPUT, _INTERRUPTED = 2, 130


def _load_bounds(context: click.Context, option: click.Parameter, paths: tuple[str, ...]) -> None:
    for path in paths:
        from boundkit.catalogue.own import load_bounds

        load_bounds(path)


_with_own_bounds = click.option(
    "--bounds",
    multiple=True,
    metavar="FILE",
    envvar="BOUNDKIT_BOUNDS",
    type=click.Path(),
    expose_value=False,
    callback=_load_bounds,
    help="A TOML file of your own bounds. May be repeated.",
)
_NAMING_BOUNDS = (check, verify, listing, show, latex, evaluate, solve, compare)


@click.group(
    commands=[
        *(module.command for module in (audit, collapse, simulate)),
        *(_with_own_bounds(module.command) for module in _NAMING_BOUNDS),
    ]
)
@click.version_option(package_name="boundkit")
def boundkit() -> None:
    """Prove, refute, evaluate and simulate the bounds of learning theory.

    Exit codes: 0 as stated, 1 false or undefined, 2 bad input, 3 unknown.
    """


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(boundkit.main(prog_name="boundkit", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(_BAD_INPUT)
    except BoundkitError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(_BAD_INPUT)
    except click.Abort:
        sys.exit(_INTERRUPTED)
