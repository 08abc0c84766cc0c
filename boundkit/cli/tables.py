"""Lists of values on the command line, and the tables that they make."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from boundkit.cli.shared import named_values
from boundkit.errors import BoundkitError

if TYPE_CHECKING:
    from boundkit.api.tables import ValueTable

format_option = click.option(
    "--format", "layout", type=click.Choice(["text", "csv", "latex"]), help="Print the table in this form."
)


def split_list(text: str) -> list[str]:
    """At the commas outside brackets. LaTeX's thin space, a backslash and a comma, is none."""
    items, depth = [""], 0
    for piece in re.findall(r"\\.|.", text, re.DOTALL):
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        if piece == "," and not depth:
            items.append("")
        else:
            items[-1] += piece
    items = [item.strip() for item in items]
    if not all(items) or any(re.match(r"0\d", item) for item in items[1:]):
        raise BoundkitError(
            f"'{text}' is no list of values, set off by commas. Write 1000 and 0.05, or 10,100."
        )
    return items


def listed_values(pairs: Iterable[str]) -> dict[str, str | list[str]]:
    lists = {name: split_list(text) for name, text in named_values(pairs).items()}
    return {name: items if len(items) > 1 else items[0] for name, items in lists.items()}


def print_table(table: "ValueTable", layout: str | None) -> None:
    click.echo(table.csv() if layout == "csv" else table.latex() if layout == "latex" else table.text())
