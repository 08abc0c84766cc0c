"""What stands between delimiters: brackets, tuples, bars, norms and inner products."""

from dataclasses import replace
from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.ellipses import listed_tuple
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.symbols import PLACEHOLDER, indexed
from boundkit.syntax.tex.maths import evaluation, reach, sets
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, split
from boundkit.syntax.tex.maths.grammar import Factor
from boundkit.syntax.tex.maths.rows import is_label, listed
from boundkit.syntax.tex.maths.scripts import family, is_bold, is_set
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

_ROUNDINGS = {r"\lfloor \rfloor": "floor", r"\lceil \rceil": "ceil"}
_NORMS = {
    **dict.fromkeys(["F", "F_rm", "F_sf", "Fro", "fro", "Frob"], "frobenius"),
    **dict.fromkeys(["op", "Op"], "operator"),
    **dict.fromkeys(["*", r"\star"], "dual"),
}


def read(operands: "Operands", atom: Atom) -> Node:
    inside = atom.parts[0]
    if _has_three_bars(atom) or _is_seminorm(atom):
        return operands.unread(atom)
    if atom.text == r"\lVert \rVert" or (atom.text == r"\lvert \rvert" and (atom.sub or _is_vector(inside))):
        is_dot = [part.symbol for part in inside] == [r"\cdot"]
        vector = PLACEHOLDER if is_dot else operands.anything(_filled(inside, atom))
        return _with_subscript(operands, tree.operator("norm", vector), atom)
    if atom.text == r"\langle \rangle":
        vectors = [_filled(part, atom) for part in split(inside, ",", "|", r"\mid")]
        if len(vectors) != 2:
            return operands.unread(atom)
        return _with_subscript(operands, tree.operator("inner", *map(operands.anything, vectors)), atom)
    if atom.text == r"\lvert \rvert":
        return operands.scripted(_size(operands, inside, atom.place), atom)
    if atom.text in _ROUNDINGS:
        return operands.scripted(
            tree.call(_ROUNDINGS[atom.text], operands.expression(inside, atom.place)), atom
        )
    if _may_be_rounded(atom):
        return verbatim((atom,))
    if operands.usage.is_lenient and (difference := evaluation.difference(operands, atom)):
        return difference
    if operands.usage.is_lenient and (entry := _entry(operands, atom)):
        return operands.raised(entry, atom.sup)
    # (Ax)_i is a coordinate, [F]_a^b a difference, and (x^2)' a derivative.
    if atom.primes or (atom.sub and not (len(atom.sub) == 1 and atom.sub[0].symbol in known.SIGNS)):
        is_power = not holds(atom.sub, known.ALL_RELATIONS) and [part.text for part in atom.sup] == ["2"]
        return operands.unread(atom) if is_power and atom.text == "( )" else verbatim((atom,))
    return operands.scripted(_bracketed(operands, atom), atom)


def _has_three_bars(atom: Atom) -> bool:
    """|||A||| is a norm of its own, and no absolute value of ||A||."""
    inside = atom.parts[0]
    if len(inside) != 1 or inside[0].has_scripts:
        return False
    return {atom.text, inside[0].text} == {r"\lvert \rvert", r"\lVert \rVert"}


def named_term(operands: "Operands", row: Row, at: int) -> tuple[Factor, int] | None:
    """For a survey: an (a) or a (II) that is a whole term names one, as it does under a brace."""
    if not operands.usage.is_lenient or not is_label(row[at], "[a-eA-E]|i+|iv|I+|IV"):
        return None
    label = "".join(part.text for part in row[at].parts[0])
    neighbours = (*row[max(at - 1, 0) : at], *row[at + 1 : at + 2])
    is_whole = all(atom.symbol in known.SIGNS for atom in neighbours) and label not in operands.usage.bound
    return (Factor(tree.name(f"{label}_part"), row[at].place), at + 1) if is_whole else None


def _is_seminorm(atom: Atom) -> bool:
    """Single bars with a space such as H^1 below them. With a number or a letter, they are a norm."""
    return atom.text == r"\lvert \rvert" and any(part.sup and part.text in "CHW" for part in atom.sub[:1])


def _may_be_rounded(atom: Atom) -> bool:
    """[x], [2x], [n/2] and {x} need no brackets, unless they are a whole part and a fractional part."""
    if atom.text not in ("[ ]", r"\{ \}") or atom.has_scripts:
        return False
    inside = atom.parts[0]
    if len(inside) == 1 and inside[0].text == r"\frac":
        inside = (*inside[0].parts[0], Atom("symbol", "/", atom.place), *inside[0].parts[1])
    shape = " ".join(part.symbol or part.kind for part in inside)
    return shape in ("name", "number", "number name", "name / number") and not any(
        p.has_scripts for p in inside
    )


def _entry(operands: "Operands", atom: Atom) -> Node | None:
    """(Ax)_i and [A + B]_{ij}. With one symbol inside, (x_t)_t is a sequence and (x)_n a factorial."""
    inside, indices = atom.parts[0], [part for part in atom.sub if part.symbol != ","]
    is_plain = all(part.kind == "name" and not part.has_scripts and len(part.text) == 1 for part in indices)
    is_squared = [part.text for part in atom.sup] in ([], ["2"])
    if len(indices) not in (1, 2) or not is_plain or not is_squared or atom.primes or atom.text == r"\{ \}":
        return None
    if len(inside) < 2 or not any(part.kind == "name" and operands.is_vector(part) for part in inside):
        return None
    if holds(inside, [",", *known.ALL_RELATIONS]) or any(
        reach.mentions(inside, part.text) for part in indices
    ):
        return None
    return indexed(operands.expression(inside, atom.place), *(tree.name(part.text) for part in indices))


def _filled(row: Row, fence: Atom) -> Row:
    if not row or fence.primes:
        raise Refusal("this norm or inner product is incomplete. Check its brackets", fence.place)
    return row


def _bracketed(operands: "Operands", atom: Atom) -> Node:
    inside = atom.parts[0]
    is_logic = holds(inside, [*known.ALL_RELATIONS, r"\forall", r"\exists"])
    if is_logic and atom.text == "[ ]":
        return tree.operator("indicator", operands.event(inside))
    if is_logic and atom.text == "( )":
        return operands.statement(inside)
    if atom.text == "( )" and holds(inside, ","):
        return listed_tuple([operands.item(part, atom.place) for part in listed(inside)])
    if is_logic or holds(inside, ",:"):
        return sets.fenced(operands, atom)
    return operands.expression(inside, atom.place)


def _is_vector(row: Row) -> bool:
    """Whether the row is a sum of bold letters."""
    terms = split(row, *known.SIGNS)
    return any(
        len(term) == 1 and is_bold(term[0]) and not term[0].sub and term[0].text[0].islower()
        for term in terms
    )


def _size(operands: "Operands", inside: Row, place: int) -> Node:
    """Bars around a number or a set."""
    only = inside[0] if len(inside) == 1 else None
    if only and only.text == known.MATRIX:
        return tree.operator("det", operands.atom(only))
    if only and only.kind == "name" and only.text[0].isupper() and not only.sub and operands.is_vector(only):
        # Bars around a matrix may be its determinant, its norm, or the sizes of its entries.
        return verbatim((Atom("fence", r"\lvert \rvert", place, parts=(inside,)),))
    is_named = only and only.kind == "name" and (is_set(only) or operands.usage.is_event(family(only)))
    if (
        is_named
        or (only and only.text == r"\{ \}")
        or holds(inside, [*sets.OPERATIONS, r"\bigcup", r"\bigcap"])
    ):
        return tree.operator("cardinality", operands.set(inside))
    return tree.call("abs", operands.expression(inside, place))


def _with_subscript(operands: "Operands", node: Node, atom: Atom) -> Node:
    if atom.sub:
        spelled = "".join(part.text for part in atom.sub)
        is_named = spelled in _NORMS.keys() - operands.usage.bound and not any(
            part.has_scripts for part in atom.sub
        )
        try:
            subscript = (
                Node("constant", text=_NORMS[spelled]) if is_named else operands.end(atom.sub, atom.place)
            )
        except Refusal:
            subscript = verbatim(atom.sub)
        # ||x||_{ell_1} is the 1-norm.
        if subscript.kind == "indexed" and subscript.args[0].text == "ell" and len(subscript.args) == 2:
            subscript = subscript.args[1]
        node = replace(node, args=(*node.args, subscript))
    return operands.raised(node, atom.sup)
