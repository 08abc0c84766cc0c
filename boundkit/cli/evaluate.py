import click

from boundkit.cli.shared import FormulaCommand, json_option, named_values, print_json, printed_option


@click.command(
    "eval", cls=FormulaCommand, epilog="Example: boundkit eval mehta.theorem1 n=1000 k=4 delta=1/20"
)
@click.argument("formula", metavar="NAME|FORMULA")
@click.argument("pairs", nargs=-1, metavar="[VAR=VALUE]...")
@click.option("--digits", type=int, default=15, show_default=True, help="Significant digits.")
@printed_option
@json_option
def command(formula: str, pairs: list[str], digits: int, as_printed: bool, as_json: bool) -> None:
    """Evaluate a bound, rounded up, or a formula, rounded to nearest."""
    from boundkit.api.evaluation import parse
    from boundkit.numeric.digits import to_digits
    from boundkit.syntax.reading import is_latex

    parsed, values = parse(formula).as_printed() if as_printed else parse(formula), named_values(pairs)
    value = str(to_digits(parsed.exact_at(values), digits, upward=parsed.is_bound))
    if as_json:
        print_json({"formula": str(parsed), "values": values, "digits": digits, "value": value})
    else:
        if is_latex(formula):
            click.echo(f"Read as {parsed}", err=True)
        click.echo(value)
