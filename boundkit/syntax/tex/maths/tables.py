"""Matrices and cases."""

from typing import TYPE_CHECKING

from boundkit.syntax.phrases.pieces import Words, normalised
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds, split
from boundkit.syntax.tex.maths.parts import parted
from boundkit.syntax.tex.maths.transposes import is_transpose
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

_OTHERWISE = ("otherwise", "else", "ow", "o/w", "elsewhere", "if not")
_BINOMIAL = r"\binom"
_IF = ("", "if", "for", "when", "whenever")


def _lines(atom: Atom) -> list[Row]:
    return [line for line in split(atom.parts[0], r"\\") if line]


def matrix(operands: "Operands", atom: Atom) -> Node:
    cells = [split(line, "&") for line in _lines(atom)]
    is_open = any(holds(row, [r"\dots", r"\ddots"]) for row in all_rows(atom.parts[0]))
    if is_open or len({len(line) for line in cells}) != 1 or not all(map(all, cells)):
        return verbatim((Atom("command", atom.text, atom.place, parts=atom.parts),))
    return Node("matrix", tuple(Node("tuple", tuple(map(operands.anything, line))) for line in cells))


def has_binomial_columns(operands: "Operands", formula: Row) -> bool:
    """Whether a \\binom is normed, transposed or set beside a matrix, so that it stands for a column."""
    rows = all_rows(formula)
    vectors = [atom.parts[0] for row in rows for atom in row if atom.text in known.VECTOR_FENCES]
    terms = [term for row in vectors for term in split(row, ",", *known.SIGNS)]
    if any([atom.text for atom in term] == [_BINOMIAL] for term in terms):
        return True
    return any(
        atom.text == _BINOMIAL and (_may_be_transposed(atom) or _follows_matrix(operands, row, at))
        for row in rows
        for at, atom in enumerate(row)
    )


def _may_be_transposed(atom: Atom) -> bool:
    return is_transpose(atom.sup) or [part.text for part in atom.sup] == ["T"]


def _follows_matrix(operands: "Operands", row: Row, at: int) -> bool:
    before = [atom for atom in row[max(at - 2, 0) : at] if atom.symbol not in known.TIMES][-1:]
    return any(a.text == known.MATRIX or (a.kind == "name" and operands.is_vector(a)) for a in before)


def cases(operands: "Operands", atom: Atom) -> Node:
    args: list[Node] = []
    for line in _lines(atom):
        if len(args) % 2:
            raise Refusal("a case follows 'otherwise'. Put that last", line[0].place)
        value, condition = _case(line)
        args.append(operands.expression(value, line[0].place))
        if condition:
            args.append(operands.statement(condition))
    if len(args) < 2:
        raise Refusal("these cases have no condition. Put one after each value and an &", atom.place)
    return Node("cases", tuple(args), note="" if len(args) % 2 else "unordered")


def _case(line: Row) -> tuple[Row, Row]:
    """The value, and the condition without its "if". That of "otherwise" is empty."""
    line = line[1:] if line[0].symbol == "&" else line
    cut = next(
        (at for at, atom in enumerate(line) if atom.symbol in ("&", ",") or atom.kind == "prose"), len(line)
    )
    value, rest = line[:cut], tuple(atom for atom in line[cut:] if atom.symbol != "&")
    words = ""
    if "".join(atom.text for atom in rest if atom.symbol not in (".", r"\cdot", ",")) in _OTHERWISE:
        return value, ()  # It was typed without \text.
    while rest and (rest[0].kind == "prose" or rest[0].symbol in (",", ".", ";", ":")):
        words, rest = f"{words} {rest[0].text}", rest[1:]
    said = normalised(words).strip(",;: ")
    has_formula = any(not isinstance(part.piece, Words) for part in parted(rest))
    if (said in _OTHERWISE and not has_formula) or (said in _IF and has_formula):
        return value, rest if has_formula else ()
    raise Refusal("this case has no condition that can be read. Write 'if' and a relation", line[0].place)
