"""Bounds side by side: as text, and as blocks for a notebook."""

from collections.abc import Iterator, Sequence

from boundkit.api.comparing import Comparison
from boundkit.api.tables import ValueTable, aligned
from boundkit.report.pages.blocks import Block, Heading, Paragraph, Table


def title_of(comparison: Comparison) -> str:
    return f"Bounds on the {comparison.quantity}" if comparison.quantity else "Values"


def _tables(comparison: Comparison) -> Iterator[tuple[str, list[list[str]]]]:
    yield title_of(comparison), comparison.to_table().texts
    sections = {
        "Tightest": comparison.tightest if len(comparison.curves) > 1 else {},
        "Not vacuous": comparison.informative,
        "Where they cross": {f"{a} < {b}": found for (a, b), found in comparison.below.items()},
    }
    for title, solutions in sections.items():
        if solutions:
            yield title, [[name, solution.brief] for name, solution in solutions.items()]


def comparison_text(comparison: Comparison) -> str:
    sections = ([title, *(f"  {line}" for line in aligned(rows))] for title, rows in _tables(comparison))
    return "\n\n".join("\n".join(lines) for lines in (*sections, comparison.notes) if lines)


def _block(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    return Table(header, [[[cell] for cell in row] for row in rows])


def table_blocks(table: ValueTable) -> list[Block]:
    header, *rows = table.texts
    return [_block(header, rows)]


def comparison_blocks(comparison: Comparison) -> list[Block]:
    blocks: list[Block] = []
    for index, (title, rows) in enumerate(_tables(comparison)):
        header = ["", "for"] if index else rows.pop(0)
        blocks += [Heading(4, [title]), _block(header, rows)]
    return [*blocks, *(Paragraph([note]) for note in comparison.notes)]
