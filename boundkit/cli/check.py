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
    "check", cls=FormulaCommand, epilog='Example: boundkit check "log(1 + x) <= x" --given "x > -1"'
)
@click.argument("claim")
@given_option
@integer_option
@click.option(
    "--over", metavar="FAMILY", help="Search the claim over learners, adaboost, functions or pairs."
)
@click.option(
    "--limit", "limits", multiple=True, metavar="NAME=oo", help="For O(): a variable's limit, oo or 0."
)
@click.option(
    "--constant", "constants", multiple=True, metavar="NAME", help="For O(): a variable held constant."
)
@click.option("--explain", is_flag=True, help="Print the proof.")
@click.option("--latex", is_flag=True, help="Print the proof as LaTeX.")
@timeout_option
@json_option
def command(
    claim: str,
    given: list[str],
    integers: list[str],
    over: str | None,
    limits: list[str],
    constants: list[str],
    explain: bool,
    latex: bool,
    timeout: float,
    as_json: bool,
) -> int:
    """Prove or refute one claim."""
    from boundkit.api.checking import check

    verdict = check(
        claim,
        given=given,
        integers=integers,
        over=over,
        limits=named_values(limits),
        constants=constants,
        timeout=timeout,
    )
    proof = verdict.explain(latex=latex) if (explain or latex) and verdict.proof else None
    if as_json:
        print_json(verdict.to_json() | ({"proof": proof} if explain or latex else {}))
    else:
        click.echo(f"{verdict}\n\n{proof}" if proof else verdict)
    return verdict.status.exit_code
