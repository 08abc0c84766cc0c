import click

from boundkit.cli.shared import json_option, print_json


@click.command("collapse", epilog="Example: boundkit collapse --n 5 --lambda 2")
@click.option("--n", required=True, metavar="N", help="The sample size.")
@click.option("--lambda", "lambda_", required=True, metavar="L", help="The L1 stability constant.")
@json_option
def command(n: str, lambda_: str, as_json: bool) -> None:
    """Search all L1-stable classifiers on a small space (Gao and Zhou's Lemma 2)."""
    from boundkit.report.collapse import collapse_lines
    from boundkit.simulation.models.collapse import collapse

    found = collapse(n=n, lambda_=lambda_)
    if as_json:
        print_json(found.to_json())
    else:
        click.echo("\n".join(collapse_lines(found)))
