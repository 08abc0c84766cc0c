import click

from boundkit.cli.shared import FormulaCommand, json_option, named_values, print_json, printed_option


@click.command(
    "latex", cls=FormulaCommand, epilog="Example: boundkit latex mehta.theorem1 n=1000 k=4 delta=0.05"
)
@click.argument("formula", metavar="NAME|FORMULA")
@click.argument("values", nargs=-1, metavar="[VAR=VALUE]...")
@click.option(
    "--symbol", "symbols", multiple=True, metavar="VAR=LATEX", help="Rename a variable. May be repeated."
)
@click.option("--digits", type=int, default=4, show_default=True, help="Significant digits of the result.")
@click.option("--theorem", is_flag=True, help="Print a catalogue entry as a theorem environment.")
@click.option("--align", is_flag=True, help="Print a chain as an align* environment.")
@printed_option
@json_option
def command(
    formula: str,
    values: list[str],
    symbols: list[str],
    digits: int,
    theorem: bool,
    align: bool,
    as_printed: bool,
    as_json: bool,
) -> None:
    """Print a bound or a formula as LaTeX, in its author's order. With values, work it out."""
    from boundkit.api.evaluation import parse

    if theorem + align + bool(values) > 1:
        raise click.UsageError("Choose one of --theorem, --align and VAR=VALUE.")
    parsed, renaming = parse(formula).as_printed() if as_printed else parse(formula), named_values(symbols)
    if theorem or align:
        latex = (parsed.theorem if theorem else parsed.align)(symbols=renaming)
    else:
        latex = parsed.latex(symbols=renaming, values=named_values(values) or None, digits=digits)
    if as_json:
        print_json({"formula": str(parsed), "latex": latex})
    else:
        click.echo(latex)
