"""The scripts of a sum, an extreme or a mean, as a list of clauses such as i in [n] and j != i."""

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.domains import INFINITY, distributed
from boundkit.syntax.ellipses import DOTS
from boundkit.syntax.names import GREEK, Spelling
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.symbols import base_of, is_symbol
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, split
from boundkit.syntax.tex.maths.reach import is_index_pair
from boundkit.syntax.tex.maths.rows import listed
from boundkit.syntax.tex.maths.scripts import plain_name
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

VARIANCE = r"\mathrm{Var}"
MEANS = (known.EXPECTATION, known.PROBABILITY, VARIANCE)
_BELOW = ("<", r"\le")
_PARAMETERS = GREEK - {"ell"} | {*"rst"}


def _upper_limit(atom: Atom) -> Row:
    """The n of a sum from i = 1 to i = n."""
    below, above = (plain_name(row[0]) if holds(row[1:2], ["="]) else None for row in (atom.sub, atom.sup))
    return atom.sup[2:] if below and below == above and atom.sup[2:] else atom.sup


def _as_list(script: Row) -> Row:
    """With the commas that i = 1 ... n, i = 1 : n and ij leave out, and none that \\substack doubles."""
    comma = Atom("symbol", ",", script[0].place if script else 0)
    is_span = len(script) > 4 and script[1].symbol == "=" and script[3].symbol in (r"\dots", ":")
    if is_span and script[2].kind == "number" and not holds(script[4:], [",", *known.ALL_RELATIONS]):
        return (*script[:3], comma, replace(comma, text=r"\dots"), comma, *script[4:])
    if is_index_pair(script):
        return (script[0], comma, *script[1:])
    pairs = zip([None, *script], script, strict=False)
    return tuple(a for before, a in pairs if not (a.symbol == "," and before and before.symbol in (",", ":")))


def _with_shared_bounds(script: Row) -> Row:
    """1 <= i, j <= n bounds each letter on both sides. In i <= n, j <= m, each letter has one bound."""
    pieces = split(script, ",")
    for start, first in enumerate(pieces):
        end = next((n for n in range(start + 1, len(pieces)) if len(pieces[n]) != 1), start)
        if end == start or not holds(first[-2:-1], _BELOW) or not holds(pieces[end][1:2], _BELOW):
            continue
        low, high = first[:-1], pieces[end][1:]
        letters = [first[-1], *(piece[0] for piece in pieces[start + 1 : end + 1])]
        is_lower = low[0].kind == "number" or low[0].symbol == "-" or first[-1].text == "i"
        is_chain = holds((*low[:-1], *high[1:]), known.ALL_RELATIONS)
        are_letters = len({*map(plain_name, letters)} - {None}) == len(letters)
        if are_letters and is_lower and not is_chain:
            pieces[start : end + 1] = [(*low, letter, *high) for letter in letters]
            comma = Atom("symbol", ",", script[0].place)
            return tuple(atom for piece in pieces for atom in (comma, *piece))[1:]
    return script


def clauses_below(operands: "Operands", atom: Atom) -> list[Node]:
    """The clauses of the subscript."""
    items = [_clause(operands, row, atom) for row in listed(atom.sub, ":", ";", *known.CONDITIONAL)]
    # The letters before a colon are listed, and share no relation after it.
    count = len(listed(split(atom.sub, ":", *known.CONDITIONAL)[0], ";"))
    # Some write i = 1, 3 for all from 1 to 3.
    has_values = count > 2 or "".join(part.text for part in atom.sub[2:]) in ("0,1", "1,2")
    # In "i, j != i" only j is restricted.
    pairs = list(enumerate(pairwise(items[:count]), 1))
    count = next((n for n, (a, b) in pairs if b.kind == "relation" and a in b.args[1].walk()), count)
    if any(_may_not_share(*pair) and DOTS not in items[:n] for n, pair in pairs[: count - 1]):
        raise Refusal("it is unclear which letters this is about. Give each its own range", atom.place)
    if atom.text not in MEANS and holds(atom.sub, known.CONDITIONAL) and not items[-1].is_statement:
        raise Refusal("the bar may be a condition, or say that one number divides another", atom.place)
    has_values &= not atom.sup and all(item.kind == "number" for item in items[1:count])
    return distributed(items[:count], has_values) + distributed(items[count:])


def _may_not_share(letter: Node, clause: Node) -> bool:
    """x, y ~ D may be one pair, and in b, xi >= 0 the b may be free. But x, x' ~ D are two draws."""
    if not is_symbol(letter) or not clause.is_statement or not clause.args:
        return False
    if not is_symbol(subject := clause.args[0]):
        return subject.text in ("norm", "abs")
    first, second = (Spelling.of(base_of(each).text).base for each in (letter, subject))
    if clause.kind == "draw":
        return first != second
    return clause.kind == "relation" and (first in _PARAMETERS) != (second in _PARAMETERS)


def _clause(operands: "Operands", row: Row, atom: Atom) -> Node:
    """Below a mean, ~ always draws, whatever letter the law has."""
    if atom.text not in MEANS and (holds(row, [r"\to", r"\mapsto"]) or any(p.kind == "prose" for p in row)):
        return verbatim(row)
    clause = operands.item(row, atom.place)
    is_draw = atom.text in MEANS and holds(row, [r"\sim"]) and clause.text == "approx"
    return Node("draw", clause.args) if is_draw else clause


def clauses_of(operands: "Operands", atom: Atom) -> list[Node]:
    """The domain in the subscript and the superscript."""
    sides = split(atom.sub, r"\to")
    if len(sides) == 2 and not atom.sup and not holds(atom.sub, ":"):
        arrow = next(part for part in atom.sub if part.symbol == r"\to")
        return [_approach(operands, sides[0], sides[1], arrow.style)]
    clauses = clauses_below(operands, atom)
    if not atom.sup:
        is_equation = any(clause.kind == "relation" and clause.text == "=" for clause in clauses[:1])
        return [] if DOTS in clauses or (is_equation and is_symbol(clauses[0].args[0])) else clauses
    last = operands.end(atom.sup, atom.place)
    ranges = [
        Node("range", (clause.args[0], clause.args[1], last))
        for clause in clauses
        if clause.kind == "relation" and clause.text == "=" and is_symbol(clause.args[0])
    ]
    others = clauses[len(ranges) :]
    return ranges + others if ranges and all(c.is_statement and c.text != "=" for c in others) else []


def _approach(operands: "Operands", letter: Row, point: Row, arrow: str) -> Node:
    side = point[-1].sup[0].symbol if point and len(point[-1].sup) == 1 else ""
    side = side if side in known.SIGNS else ""
    point = (*point[:-1], replace(point[-1], sup=())) if side else point
    side = side or arrow * (not holds(point, [r"\infty"]))
    return Node("at", (operands.expression(letter, 0), operands.end(point, 0)), side)


def _as_pair(clause: Node) -> list[Node]:
    """In 1 <= i < j <= n, both letters are whole."""
    links = clause.links()
    if len(links) != 3 or [link.text for link in links[::2]] != ["<=", "<="]:
        return []
    (first, i), (j, last) = links[0].args, links[2].args
    ranges = [Node("range", (letter, first, last)) for letter in (i, j)]
    return [*ranges, links[1]] if i.kind == j.kind == "name" and links[1].text in ("<", "<=", "!=") else []


def _counted(clause: Node) -> Node:
    """Under a sum, 0 <= i < n and k >= 1 are ranges of whole numbers."""
    links = clause.links()
    if not all(link.kind == "relation" for link in links):
        return clause
    signs = [link.text for link in links]
    if len(links) == 2 and set(signs) <= {">", ">="}:
        signs = [sign.replace(">", "<") for sign in reversed(signs)]
        links = tuple(replace(link, args=link.args[::-1]) for link in reversed(links))
    if len(links) == 2 and set(signs) <= {"<", "<="} and links[0].args[1].kind == "name":
        first, last = links[0].args[0], links[1].args[1]
        first = Node("add", (first, tree.number(1))) if signs[0] == "<" else first
        last = Node("add", (last, tree.number(-1))) if signs[1] == "<" and last != INFINITY else last
        return Node("range", (links[0].args[1], first, last))
    if signs == [">="] and clause.args[0].kind == "name" and clause.args[1].kind == "number":
        return Node("range", (*clause.args, INFINITY))
    return clause


def as_ranges(clauses: list[Node]) -> list[Node]:
    """The clauses of an operator whose letters are whole."""
    return [each for clause in clauses for each in _as_pair(clause) or [_counted(clause)]]


def with_plain_scripts(operator: Atom) -> Atom:
    """With what its scripts leave to custom written out."""
    return replace(operator, sub=_with_shared_bounds(_as_list(operator.sub)), sup=_upper_limit(operator))
