import click

from boundkit.cli.shared import (
    FormulaCommand,
    given_option,
    integer_option,
    json_option,
    print_json,
    timeout_option,
)
from boundkit.cli.tables import format_option, listed_values, print_table


@click.command(
    "solve",
    cls=FormulaCommand,
    epilog='Example: boundkit solve "mehta.theorem1 <= 0.1" --for n k=4 delta=0.05',
)
@click.argument("relation")
@click.argument("pairs", nargs=-1, metavar="[VAR=VALUE]...")
@click.option("--for", "variable", required=True, metavar="VAR", help="The variable that is sought.")
@given_option
@integer_option
@click.option("--digits", type=int, default=15, show_default=True, help="Significant digits of an end.")
@click.option("--latex", is_flag=True, help="Print the answer as LaTeX.")
@format_option
@timeout_option
@json_option
def command(
    relation: str,
    pairs: list[str],
    variable: str,
    given: list[str],
    integers: list[str],
    digits: int,
    latex: bool,
    layout: str | None,
    timeout: float,
    as_json: bool,
) -> int:
    """Find where a relation holds: an epsilon, a sample size, or any other variable.

    Lists, as in k=2,4,8, make a table.
    """
    from boundkit.api.solving import solution_table
    from boundkit.api.tables import listed_in, points

    values = listed_values(pairs)
    table = solution_table(relation, variable, given, integers, values, digits, timeout)
    first = table.results[0]
    if as_json:
        rows = [
            {"values": point, **s.to_json()} for point, s in zip(points(values), table.results, strict=True)
        ]
        print_json({"rows": rows} if listed_in(values) else first.to_json())
    elif layout or listed_in(values):
        print_table(table, layout or ("latex" if latex else None))
    else:
        click.echo(first.latex() if latex and first.is_complete else first)
    return int(max(solution.exit_code for solution in table.results))
