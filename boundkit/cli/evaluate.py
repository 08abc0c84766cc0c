import click

from boundkit.cli.shared import FormulaCommand, json_option, print_json, printed_option
from boundkit.cli.tables import format_option, listed_values, print_table


@click.command(
    "eval", cls=FormulaCommand, epilog="Example: boundkit eval mehta.theorem1 n=1000 k=4 delta=1/20"
)
@click.argument("formula", metavar="NAME|FORMULA")
@click.argument("pairs", nargs=-1, metavar="[VAR=VALUE]...")
@click.option("--digits", type=int, default=15, show_default=True, help="Significant digits.")
@printed_option
@format_option
@json_option
def command(
    formula: str, pairs: list[str], digits: int, as_printed: bool, layout: str | None, as_json: bool
) -> None:
    """Evaluate a bound, rounded up, or a formula, rounded to nearest. Lists, as in n=10,100, make a table."""
    from boundkit.api.evaluation import parse, value_table
    from boundkit.api.tables import listed_in, points
    from boundkit.syntax.reading import is_latex

    parsed, values = parse(formula).as_printed() if as_printed else parse(formula), listed_values(pairs)
    table = value_table(parsed, values, digits)
    if as_json:
        rows = [
            {"formula": str(parsed), "values": point, "digits": digits, "value": str(value)}
            for point, value in zip(points(values), table.results, strict=True)
        ]
        print_json({"rows": rows} if listed_in(values) else rows[0])
        return
    if is_latex(formula):
        click.echo(f"Read as {parsed}", err=True)
    if layout or listed_in(values):
        print_table(table, layout)
    else:
        click.echo(table.results[0])
