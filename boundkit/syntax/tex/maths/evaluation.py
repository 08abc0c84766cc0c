"""For a survey: [F(x)]_a^b and F(x)|_a^b as F(b) - F(a), where the variable is evident."""

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.finishing import lone_letters
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths import reach
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds, split
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

_BAR = "bar"  # The style of brackets that stand for one.
_VARIABLES = frozenset("xtus")
_OFTEN_DEPENDENT = frozenset("fguvwyFG")  # As in [uv]_a^b, where neither shows its argument.
_NOT_IN_TERM = known.LARGE_OPERATORS | {r"\int", r"\nabla", r"\partial", known.EVALUATED}


def integrated_letters(formula: Row) -> frozenset[str]:
    rows = [row for row in all_rows(formula) if holds(row, [r"\int"])]
    pairs = (pair for row in rows for inner in all_rows(row) for pair in pairwise(inner))
    return frozenset(b.text for a, b in pairs if a.text == "d" and not a.has_scripts and b.kind == "name")


def without_bars(operands: "Operands", row: Row) -> Row:
    """With brackets for each bar. After a plain term, as in 1 - F(x)|_a^b, a bar may cover that too."""
    atoms: list[Atom] = []
    start = 0
    while start < len(row):
        term = row[start : (start := reach.term_end(row, start, set()))]
        signs = int(term[0].symbol in known.SIGNS)
        body, bar = term[signs:-1], term[-1]
        if bar.symbol != known.EVALUATED or not body or holds(body, _NOT_IN_TERM):
            return (*atoms, *term, *row[start:])
        fence = replace(bar, kind="fence", text="[ ]", parts=(body,), place=body[0].place, style=_BAR)
        if not difference(operands, fence):
            return row
        atoms += [*term[:signs], fence]
    return tuple(atoms)


def difference(operands: "Operands", fence: Atom) -> Node | None:
    if fence.text != "[ ]" or not (fence.sub and fence.sup) or fence.primes:
        return None
    named = fence.sub[0].text if holds(fence.sub[1:2], "=") and not fence.sub[0].has_scripts else ""
    ends = [end[2:] if [a.text for a in end[:2]] == [named, "="] else end for end in (fence.sup, fence.sub)]
    if any(holds(row, [",", *known.ALL_RELATIONS]) for row in (*ends, fence.parts[0])):
        return None
    try:
        body = operands.expression(fence.parts[0], fence.place)
        upper, lower = (operands.end(end, fence.place) for end in ends)
    except Refusal:
        return None
    letter = _variable(operands, body, named)
    if not letter or any(part.kind == "unread" for node in (body, upper, lower) for part in node.walk()):
        return None
    if fence.style != _BAR and (_may_clip(operands, fence, letter) or not _are_ends(operands, fence, letter)):
        return None
    last, first = (_at(body, letter, end) for end in (upper, lower))
    node = Node("add", (last, Node("negate", (first,))))
    return None if any(map(_is_singular, node.walk())) else node


def _is_singular(node: Node) -> bool:
    """At such an end a limit is meant, as for x log x at 0."""
    is_log = (node.kind, node.text) == ("call", "log")
    return (is_log and _is_zero(node.args[0])) or (node.kind == "divide" and _is_zero(node.args[1]))


def _is_zero(node: Node) -> bool:
    if node.kind == "add":
        return node.args[1:] == (Node("negate", node.args[:1]),)
    if node.kind == "multiply":
        return any(map(_is_zero, node.args))
    is_like_first = node.kind in ("power", "divide") or (node.kind, node.text) == ("call", "sqrt")
    return _is_zero(node.args[0]) if is_like_first else node == tree.number(0)


def _variable(operands: "Operands", body: Node, named: str) -> str:
    heads = {part.args[0] for part in body.walk() if part.kind == "apply"}
    values = body.rewrite(lambda part: Node("tuple", part.args[1:]) if part.kind == "apply" else part)
    letters = lone_letters(values)
    found = letters & ({named} if named else operands.integrated_letters or _VARIABLES)
    if len(found) != 1 or (letters - found) & _OFTEN_DEPENDENT:
        return ""
    (letter,) = found
    symbol = tree.name(letter)
    has_members = any(part.kind == "indexed" and part.args[0] == symbol for part in body.walk())
    return "" if has_members or symbol in heads or operands.usage.is_vector(letter) else letter


def _may_clip(operands: "Operands", fence: Atom, letter: str) -> bool:
    """[x]_a^b and [x - c]_a^b may be the nearest point of [a, b]."""
    terms = ([(a.text, a.has_scripts) for a in term] for term in split(fence.parts[0], *known.SIGNS))
    return [(letter, False)] in terms and not _follows_integral(operands.formula, fence.place)


def _follows_integral(formula: Row, place: int) -> bool:
    """Whether an = stands between the last integral before that place and the place."""
    signs = [atom.place for row in all_rows(formula) for atom in row if atom.symbol == r"\int"]
    last = max((at for at in signs if at <= place), default=place)
    return any(atom.symbol == "=" and last < atom.place < place for atom in formula)


def _are_ends(operands: "Operands", fence: Atom, letter: str) -> bool:
    """[f(t)]_{t=1}^T may be a list, and [x + c]_i^2 the square of a coordinate."""
    lower, upper = ("".join(atom.text for atom in end) for end in (fence.sub, fence.sup))
    if letter in operands.integrated_letters:
        return lower not in tuple("ijk")
    return (lower, upper) == ("a", "b") or (lower in ("0", r"-\infty") and upper != "2") or lower[:2] == "x="


def _at(body: Node, letter: str, end: Node) -> Node:
    if any(part.kind == "infinity" for part in end.walk()):
        return tree.bind("limit", body, [letter], Node("at", (tree.name(letter), end)))
    return body.substitute({letter: end})
