"""Lists in an event or a condition, where a symbol before a comma need not share the next relation."""

from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.tex.maths.atoms import Row, holds
from boundkit.syntax.tex.maths.scripts import is_set
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

LETTERS = (*"ABCEI", "Omega")


def _comma_before_relation(row: Row) -> tuple[int, Row, Row] | None:
    """Where a bare symbol is followed by a relation, with both."""
    commas = [-1, *(at for at, atom in enumerate(row) if atom.symbol == ","), len(row)]
    for start, comma, end in zip(commas, commas[1:], commas[2:], strict=False):
        first, second = row[start + 1 : comma], row[comma + 1 : end]
        is_bare = first and not holds(first, [r"\dots", *known.ALL_RELATIONS])
        is_quantified = holds(row[:comma], [r"\forall", r"\exists"])
        if is_bare and holds(second, known.ALL_RELATIONS) and not is_quantified:
            return comma, first, second
    return None


def _is_named_event(symbol: Row, relation: Row) -> bool:
    """The E_t of "E_t, X > 1", but not the A_1 of "A_1, A_2 > 1"."""
    first = symbol[-1] if symbol[0].symbol == r"\neg" else symbol[0]
    is_usual = is_set(first) or Spelling.of(first.text).base in (*LETTERS, "F", "G")
    return is_usual and first.text != relation[0].text and not {first.text, relation[0].text} <= {*"ABC"}


def given(operands: "Operands", row: Row) -> list[Node]:
    """Given X, A = 1, the X has any value. Given X, Y > 0, it may have any or be positive."""
    if not (found := _comma_before_relation(row)):
        return operands.conditions(row)
    comma, symbol, relation = found
    if holds(relation, "=") or _is_named_event(symbol, relation):
        return [*operands.conditions(row[:comma]), *given(operands, row[comma + 1 :])]
    return [verbatim(row)]


def joint(operands: "Operands", row: Row) -> Node | None:
    """The event "E_t, X = 1" as an intersection. None for a shared relation, as in "X, Y > 0"."""
    if not (found := _comma_before_relation(row)):
        return None
    comma, symbol, relation = found
    if _is_named_event(symbol, relation):
        return tree.operator("intersection", operands.event(row[:comma]), operands.event(row[comma + 1 :]))
    return verbatim(row) if holds(relation, "=") and symbol[0].text != relation[0].text else None
