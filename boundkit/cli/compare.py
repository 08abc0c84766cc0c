import re
from pathlib import Path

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
    "compare",
    cls=FormulaCommand,
    epilog="Example: boundkit compare mehta.theorem1 classic.stable_compression k=4 delta=0.05",
)
@click.argument("items", nargs=-1, required=True, metavar="NAME|FORMULA... [VAR=VALUE]...")
@click.option("--along", default="n", show_default=True, metavar="VAR", help="The variable that moves.")
@click.option("--low", metavar="VALUE", help="Where the table and the plot start.")
@click.option("--high", metavar="VALUE", help="Where they end.")
@given_option
@integer_option
@click.option("--trivial", metavar="VALUE", help="The level from which a bound is vacuous.")
@click.option("--digits", type=int, default=6, show_default=True, help="Significant digits.")
@click.option(
    "--plot", type=click.Path(path_type=Path), metavar="FILE", help="Also draw it: .png, .svg or .pdf."
)
@click.option("--title", metavar="TEXT", help="The plot's title.")
@format_option
@timeout_option
@json_option
def command(
    items: list[str],
    along: str,
    low: str | None,
    high: str | None,
    given: list[str],
    integers: list[str],
    trivial: str | None,
    digits: int,
    plot: Path | None,
    title: str | None,
    layout: str | None,
    timeout: float,
    as_json: bool,
) -> int:
    """Set bounds side by side: which is tightest, and where each stops being vacuous.

    A list for the moving variable, as in n=10,100, gives the rows. A list for another gives columns.
    """
    from boundkit.api.comparing import comparison_of
    from boundkit.api.curves import Request
    from boundkit.report.comparison import comparison_text

    pairs = [item for item in items if re.match(r"[^=(]*=", item)]
    bounds = [item for item in items if item not in pairs]
    request = Request(bounds, along, given, integers, listed_values(pairs), trivial)
    comparison = comparison_of(request, low, high, digits, timeout)
    if plot:
        from boundkit.report.plots.comparison import save_plot

        save_plot(comparison, plot, title)
    if as_json:
        print_json(comparison.to_json())
    elif layout:
        print_table(comparison.to_table(), layout)
        for note in comparison.notes:
            click.echo(note, err=True)
        return 0  # The table does not rest on the crossings, decided or not.
    else:
        click.echo(comparison_text(comparison))
    return comparison.exit_code
