"""Lists in an event or a condition, where a symbol before a comma need not share the next relation."""

from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, split
from boundkit.syntax.tex.maths.scripts import is_set
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

LETTERS = (*"ABCEI", "Omega")
_NOT_IN_LIST = (r"\forall", r"\exists", r"\dots", ":", ";", *known.LATTICE, *known.IMPLICATIONS)
_SUCH_THAT = ("s.t.", "such that")
_NONE = (Atom("number", "0", 0),)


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


def without_idle_commas(row: Row) -> Row:
    """As in "there are i, j, such that"."""
    return tuple(
        atom
        for atom, after in zip(row, [*row[1:], None], strict=False)
        if not (atom.symbol == "," and after and after.kind == "prose" and after.text.strip() in _SUCH_THAT)
    )


def given(operands: "Operands", row: Row) -> list[Node]:
    """Given X, A = 1, the X has any value. Given X, Y > 0, it may have any or be positive."""
    has_and = any(atom.kind == "prose" and atom.text.strip() == "and" for atom in row)
    if has_and and (event := _with_named_events(operands, row)):
        return list(event.args)
    if not (found := _comma_before_relation(row)):
        return operands.conditions(row)
    comma, symbol, relation = found
    if holds(relation, "=") or _is_named_event(symbol, relation):
        return [*operands.conditions(row[:comma]), *given(operands, row[comma + 1 :])]
    return [verbatim(row)]


def _with_named_events(operands: "Operands", row: Row) -> Node | None:
    """Events that one word joins, as in "X < t and E_n" or "A or B", where one of them is a name."""
    words = {atom.text.strip() for atom in row if atom.kind == "prose"}
    if words not in ({"and"}, {"or"}, set()) or holds(row, _NOT_IN_LIST) or (words and holds(row, ",")):
        return None
    members = split([Atom("symbol", ",", atom.place) if atom.kind == "prose" else atom for atom in row], ",")
    relations = [member for member in members if holds(member, known.ALL_RELATIONS)]
    names = [member for member in members if member not in relations]
    if len(members) < 2 or not names or not all(members) or not (words or members[0] in relations):
        return None
    # In "X = A or B", the B is another value of X.
    sides = [side for relation in relations for side in split(relation, *known.ALL_RELATIONS) if side]
    if not all(_is_name(name) and _is_named_event(name, side) for name in names for side in sides or [_NONE]):
        return None
    if any(holds(relation, [r"\in", r"\notin"]) for relation in relations):
        return None
    return tree.operator("union" if "or" in words else "intersection", *map(operands.event, members))


def _is_name(row: Row) -> bool:
    """E, not E or E(t)."""
    first, *rest = row[len(row) > 1 and row[0].symbol == r"\neg" :]
    return first.kind == "name" and [atom.text for atom in rest] in ([], ["( )"])


def joint(operands: "Operands", row: Row) -> Node | None:
    """The event "E_t, X = 1" as an intersection. None for a shared relation, as in "X, Y > 0"."""
    if listed := _with_named_events(operands, row):
        return listed
    if not (found := _comma_before_relation(row)):
        return None
    comma, symbol, relation = found
    if _is_named_event(symbol, relation):
        return tree.operator("intersection", operands.event(row[:comma]), operands.event(row[comma + 1 :]))
    return verbatim(row) if holds(relation, "=") and symbol[0].text != relation[0].text else None
