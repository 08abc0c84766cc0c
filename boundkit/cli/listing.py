import click

from boundkit.cli.shared import json_option, print_json


@click.command("list", epilog="Example: boundkit list")
@json_option
def command(as_json: bool) -> None:
    """List the catalogue's bounds and their variables."""
    from boundkit.catalogue.bound import bounds
    from boundkit.report.catalogue import listing

    if as_json:
        print_json([bound.to_json() for bound in bounds.values()])
    else:
        click.echo(listing(bounds.values()))
