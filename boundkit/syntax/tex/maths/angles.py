"""An inner product that is typed with the signs < and >."""

from dataclasses import replace

from boundkit.syntax.tex.maths.atoms import Atom, Row, holds
from boundkit.syntax.tex.source import vocabulary as known

_BREAKS = ("&", r"\\")
_BEFORE_NO_RELATION = known.ALL_RELATIONS | known.SIGNS | known.TIMES | known.LARGE_OPERATORS
_AFTER_NO_RELATION = known.ALL_RELATIONS | known.TIMES | {*"+,./"}


def with_angles(row: Row, is_habit: bool = False) -> Row:
    """<a, b> is an inner product where one of its signs cannot be a relation."""
    signs = [at for at, atom in enumerate(row) if atom.symbol in (*known.ALL_RELATIONS, ",", *_BREAKS)]
    for first, comma, last in zip(signs, signs[1:], signs[2:], strict=False):
        is_pair = [row[at].symbol for at in (first, comma, last)] == ["<", ",", ">"]
        if is_pair and first + 1 < comma < last - 1 and _encloses(row, first, last, is_habit):
            fence = replace(row[last], kind="fence", text=r"\langle \rangle", parts=(row[first + 1 : last],))
            return with_angles((*row[:first], replace(fence, place=row[first].place), *row[last + 1 :]), True)
    return tuple(map(_with_inner_angles, row))


def _with_inner_angles(atom: Atom) -> Atom:
    if not atom.parts or atom.text in (known.MATRIX, known.CASES):
        return atom
    parts = tuple(map(with_angles, atom.parts))
    return atom if parts == atom.parts else replace(atom, parts=parts)


def _encloses(row: Row, first: int, last: int, is_habit: bool) -> bool:
    """With `is_habit`, the row has another such product, and 2 <a, b> - c is no pair of relations."""
    before = [atom for atom in row[:first] if atom.symbol not in _BREAKS]
    after = [atom for atom in row[last + 1 :] if atom.symbol not in _BREAKS]
    if not before or not after or [part.kind for part in row[last].sup] == ["number"]:
        return True
    if after[0].symbol in _AFTER_NO_RELATION:
        return True
    if before[-1].symbol in _BEFORE_NO_RELATION and not before[-1].ends_operand:
        return True
    is_weight = before[-1].kind == "number" or before[-1].text == r"\frac"
    return is_habit and is_weight and holds(before[-2:-1], known.SIGNS) and after[0].symbol == "-"
