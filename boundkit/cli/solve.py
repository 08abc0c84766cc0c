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
    timeout: float,
    as_json: bool,
) -> int:
    """Find where a relation holds: an epsilon, a sample size, or any other variable."""
    from boundkit.api.solving import Question, solution_of

    solution = solution_of(
        Question.posed([relation], variable, given, integers, named_values(pairs)), digits, timeout
    )
    if as_json:
        print_json(solution.to_json())
    else:
        click.echo(solution.latex() if latex and solution.is_complete else solution)
    return solution.exit_code
