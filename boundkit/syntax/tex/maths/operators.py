"""Operators that bind a variable or take an event: sums, products, suprema, expectations, probabilities."""

from dataclasses import replace
from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.names import CONSTANTS
from boundkit.syntax.opaque import has_opaque, indicator
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds, limit_nesting, split
from boundkit.syntax.tex.maths.grammar import Factor
from boundkit.syntax.tex.maths.symbols import bare, bound_by, mentions, plain_name
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

_KINDS: dict[str, tree.Kind] = {r"\sum": "sum", r"\prod": "product"}
_NOTES: dict[str, tree.Note] = {
    **dict.fromkeys([*known.EXTREMES, r"\lim", r"\liminf", r"\limsup"], "extreme"),
    **dict.fromkeys(_KINDS, "total"),
    known.EXPECTATION: "mean",
}
_LOGIC = known.ALL_RELATIONS | {r"\cup", r"\cap", r"\bigcup", r"\bigcap", r"\exists", r"\forall", r"\neg"}
_CONDITIONAL = ("|", r"\mid")


def read(operands: "Operands", row: Row, at: int) -> tuple[Factor, int] | None:
    """The operator that starts at `at` with all that it acts on, if one does, and where it ends."""
    atom = _as_operator(row, at)
    bracket = row[at + 1] if at + 1 < len(row) and row[at + 1].is_bracket else None
    node: Node
    if atom.symbol == known.INDICATOR and atom.sub and not bracket:
        event = atom.sub[0].parts[0] if len(atom.sub) == 1 and atom.sub[0].is_bracket else atom.sub
        if not event or _is_function(event):
            raise Refusal("this is a vector of ones, or has no event. Put the event in brackets", atom.place)
        return Factor(operands.raised(indicator(operands.inner(event)), atom.sup), atom.place), at + 1
    if atom.symbol in (known.PROBABILITY, known.INDICATOR):
        if not bracket:
            raise Refusal(f"{atom.text} has no event. Put one in brackets after it", atom.place)
        node, end = operands.scripted(_bracketed(operands, atom, bracket), bracket), at + 2
    elif atom.symbol == known.EXPECTATION and bracket and _is_whole_argument(row, at + 1):
        node, end = operands.scripted(_bracketed(operands, atom, bracket), bracket), at + 2
    elif atom.symbol in known.EXTREMES and bracket and not atom.has_scripts and _is_list(bracket):
        options = (operands.expression(part, bracket.place) for part in split(bracket.parts[0], ",", ";"))
        function = "min" if atom.text in (r"\min", r"\inf") else "max"
        node, end = operands.scripted(tree.call(function, *options), bracket), at + 2
    elif atom.symbol == r"\int":
        end = _integral_end(row, at)
        node = verbatim(row[at:end])
    elif atom.symbol in known.LARGE_OPERATORS:
        node, end = _large(operands, (*row[:at], atom, *row[at + 1 :]) if atom is not row[at] else row, at)
    else:
        return None
    return Factor(node, atom.place, True), end


def _as_operator(row: Row, at: int) -> Atom:
    """E, 1 and argmin are operators by what follows them."""
    atom, following = row[at], row[at + 1] if at + 1 < len(row) else None
    symbol = ""
    if (atom.kind, atom.text) == ("name", "E") and following:
        symbol = known.EXPECTATION * bool(following.is_bracket or (atom.sub and following.starts_operand))
    elif (atom.kind, atom.text) == ("number", "1"):
        has_event = following and following.is_bracket and holds(following.parts[0], known.ALL_RELATIONS)
        symbol = known.INDICATOR * bool(atom.sub or has_event)
    elif atom.kind == "name" and atom.text in ("argmin", "argmax"):
        raise Refusal(f"an {atom.text} is not a number. Name it, and state what is known of it", atom.place)
    return replace(atom, kind="symbol", text=symbol) if symbol else atom


def _is_list(bracket: Atom) -> bool:
    inside = bracket.parts[0]
    return holds(inside, ",;") and not holds(inside, [":", *_CONDITIONAL, *known.ALL_RELATIONS])


def _is_whole_argument(row: Row, at: int) -> bool:
    """E(X - a)^2 and E(X - a)(Y - b) are commonly means of the whole; E[X]^2 is a square of a mean."""
    bracket = row[at]
    if bracket.text != "( )" or len(bracket.parts[0]) == 1:
        return True
    return not bracket.has_scripts and not (at + 1 < len(row) and row[at + 1].kind in ("fence", "name"))


def _with_limits(operands: "Operands", atom: Atom, body: Node, template: str, note: tree.Note) -> Node:
    """`template` follows the operator and its scripts, with #0 for the body."""
    head, args = atom.text + "'" * atom.primes, [body]
    for mark, script in (("_", atom.sub), ("^", atom.sup)):
        if script:
            head, args = f"{head}{mark}{{#{len(args)}}}", [*args, operands.inner(script)]
    return Node("opaque", tuple(args), head + template, note=note)


def _is_function(row: Row, is_mass: bool = False) -> bool:
    """No event: P_n(f) and P(f - g) are means, and I(X; Y) is an information. With `is_mass`, P(x) is one."""
    atoms = [atom for inner in all_rows(row) for atom in inner]
    if holds(atoms, _LOGIC) or any(atom.kind == "prose" or atom.style == "word" for atom in row):
        return False
    is_arithmetic = holds(row, [*known.OPERATIONS - known.LATTICE.keys(), r"\circ"]) or any(
        power.kind == "number" for atom in row for power in atom.sup
    )
    is_lowercase = row[0].kind == "name" and row[0].text.partition("_")[0].islower()
    return is_arithmetic or (not is_mass and (is_lowercase or holds(row, ";")))


def _bracketed(operands: "Operands", atom: Atom, bracket: Atom) -> Node:
    inside = bracket.parts[0]
    if not inside:
        raise Refusal("these brackets are empty. Put the argument in them", bracket.place)
    if atom.symbol == known.INDICATOR:
        is_indicator = bool(atom.sub) or not _is_function(inside)
        return _with_limits(
            operands, atom, operands.inner(inside), "[#0]", "indicator" if is_indicator else ""
        )
    is_event = atom.symbol == known.PROBABILITY and not _is_function(inside, is_mass=not atom.sub)
    note: tree.Note = "probability" if is_event else "mean"
    note = "" if holds(atom.sup, "-") else note
    body, *conditions = split(inside, *_CONDITIONAL)
    if len(conditions) != 1 or not body or not conditions[0]:
        return _with_limits(operands, atom, operands.inner(inside), "[#0]", note)
    node = _with_limits(operands, atom, operands.inner(body), "[#0", note)
    return replace(
        node, text=rf"{node.text} \mid #{len(node.args)}]", args=(*node.args, operands.inner(conditions[0]))
    )


def _integral_end(row: Row, at: int) -> int:
    for n in range(at + 1, len(row) - 1):
        if row[n].text == "d" and not row[n].has_scripts and row[n + 1].kind == "name":
            end = n + 2 + (n + 2 < len(row) and row[n + 2].is_bracket)
            while end + 1 < len(row) and row[end].text == "d" and row[end + 1].kind == "name":
                end += 2
            return end
    raise Refusal(
        "it is unclear where this integral ends. End it with its differential, as in dx", row[at].place
    )


def _term_end(row: Row, start: int, bound: set[str]) -> int:
    """Where the term ends, or another operator over the same variable starts."""
    for at in range(start + 1, len(row)):
        before, atom = row[at - 1], row[at]
        if atom.symbol in known.SIGNS | known.LATTICE.keys() and before.ends_operand:
            return at
        if bound & bound_by(atom) and before.symbol not in known.LARGE_OPERATORS:
            return at - (before.symbol in known.OPERATIONS)
    return len(row)


def _large(operands: "Operands", row: Row, at: int) -> tuple[Node, int]:
    atom = row[at]
    if atom.text == r"\arg":
        raise Refusal(
            "an argmin or argmax is not a number. Name it, and state what is known of it", atom.place
        )
    own = bound_by(atom)
    end = first_end = _term_end(row, at + 1, own)
    limit_nesting(sum(other.symbol in known.LARGE_OPERATORS for other in row[at:end]))
    bound = own.union(*map(bound_by, row[at + 1 : end]))
    # Later terms that use a bound variable can only be meant to stand inside.
    scanned = end
    while bound and scanned < len(row) and row[scanned].symbol in known.SIGNS:
        term = row[scanned : (scanned := _term_end(row, scanned + 1, set()))]
        if any(mentions(term, variable) for variable in bound):
            end = scanned
        elif any(bound & bound_by(other) for other in term):
            break
    body = row[at + 1 : end]
    if not body:
        raise Refusal(f"nothing follows {atom.text}. Write what it acts on", atom.place)
    span = _span(operands, atom) if atom.text in _KINDS else None
    inside = operands.expression(body, atom.place) if span else operands.inner(body)
    if span:
        node = tree.summation(inside, *span, _KINDS[atom.text])
    else:
        is_sum = inside.kind in ("add", "negate") or (end > first_end)
        node = _with_limits(operands, atom, inside, " (#0)" if is_sum else " #0", _NOTES[atom.text])
    is_leading = at == 0 or row[at - 1].symbol == "+"
    is_unclear = end > first_end and not (is_leading and has_opaque(node) and atom.text != r"\prod")
    if is_unclear or (atom.text == r"\prod" and _ends_in_a_constant(body, own)):
        raise Refusal(
            f"it is unclear how far {atom.text} reaches: to its first term or factor, or further. "
            f"Put brackets around what it acts on, or around {atom.text} with that",
            atom.place,
        )
    return node, end


def _ends_in_a_constant(body: Row, bound: set[str]) -> bool:
    """A last factor without the index may stand inside a product or after it."""
    varies = [any(mentions((atom,), variable) for variable in bound) for atom in body]
    factors = [n for n, atom in enumerate(body) if atom.symbol != "!"]
    last = factors[-1] if factors else 0
    is_argument = (
        last > 0 and body[last].is_bracket and body[last - 1].kind == "name" and len(body[last].parts[0]) == 1
    )
    return any(varies) and not varies[last] and not (is_argument and varies[last - 1])


def _span(operands: "Operands", atom: Atom) -> tuple[str, Node, Node] | None:
    """The index with its first and last values, where these are finite and stated."""
    sides = split(atom.sub, *known.ALL_RELATIONS)
    signs = [part.symbol for part in atom.sub if part.symbol in known.ALL_RELATIONS]
    index = sides[len(sides) == 3]
    name = plain_name(index[0]) if len(index) == 1 else None
    if not name or atom.primes or holds((*atom.sub, *atom.sup), [r"\infty", ",", ":"]):
        return None
    ends: list[Node]
    if signs == ["="] and atom.sup:
        ends = [operands.expression(end, atom.place) for end in (sides[1], atom.sup)]
    elif atom.sup:
        return None
    elif signs == [r"\le", r"\le"] or (signs in ([r"\le", "<"], ["<", r"\le"], ["<", "<"])):
        ends = [operands.expression(end, atom.place) for end in sides[::2]]
        for n, shift in enumerate((1, -1)):
            ends[n] = Node("add", (ends[n], tree.number(shift))) if signs[n] == "<" else ends[n]
    elif signs == [r"\in"] and [bare(a).text for a in sides[1]] == ["[ ]"] and _is_count(sides[1][0]):
        ends = [tree.number(1), operands.expression(sides[1][0].parts[0], atom.place)]
    else:
        return None
    if name in CONSTANTS:
        raise Refusal(f"{name} is a constant, not a variable. Give the index another name", atom.place)
    return name, ends[0], ends[1]


def _is_count(bracket: Atom) -> bool:
    return not bracket.has_scripts and not holds(bracket.parts[0], [",", ":"])
