import re
from pathlib import Path

import click

from boundkit.cli.shared import (
    FormulaCommand,
    given_option,
    integer_option,
    json_option,
    named_values,
    print_json,
    timeout_option,
)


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
    timeout: float,
    as_json: bool,
) -> int:
    """Set bounds side by side: which is tightest, and where each stops being vacuous."""
    from boundkit.api.comparing import comparison_of
    from boundkit.api.solving import Question
    from boundkit.report.comparison import comparison_text, save_plot

    pairs = [item for item in items if re.match(r"[^=(]*=", item)]
    question = Question.posed(
        [item for item in items if item not in pairs], along, given, integers, named_values(pairs)
    )
    comparison = comparison_of(question, low, high, trivial, digits, timeout)
    if plot:
        save_plot(comparison, plot)
    if as_json:
        print_json(comparison.to_json())
    else:
        click.echo(comparison_text(comparison))
    return comparison.exit_code
