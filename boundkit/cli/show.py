import click

from boundkit.cli.shared import json_option, print_json


@click.command("show", epilog="Example: boundkit show gao_zhou.theorem5.beta_2")
@click.argument("name")
@json_option
def command(name: str, as_json: bool) -> None:
    """Describe one bound: its formula, hypotheses and source."""
    from boundkit.catalogue.bound import bounds
    from boundkit.report.catalogue import description

    if as_json:
        print_json(bounds[name].to_json())
    else:
        click.echo(description(bounds[name]))
