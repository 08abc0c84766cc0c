"""A row of atoms as an expression: each operand is read here, and the grammar combines them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from boundkit.syntax import tree
from boundkit.syntax.names import CONSTANTS, RAISED_INDICES, Spelling
from boundkit.syntax.opaque import indicator
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths import functions, operators
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, limit_nesting, split
from boundkit.syntax.tex.maths.grammar import Factor, Item, combine
from boundkit.syntax.tex.maths.rows import tidied
from boundkit.syntax.tex.maths.symbols import (
    bare,
    is_set,
    is_vector,
    name_and_power,
    plain_name,
    refuse_spelled_words,
)
from boundkit.syntax.tex.maths.transposes import inner_product_end
from boundkit.syntax.tex.maths.verbatim import undefined, verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import Usage

_ITEMS = {
    **dict.fromkeys(known.SIGNS, "SIGN"),
    **dict.fromkeys(known.TIMES, "TIMES"),
    **dict.fromkeys(known.LATTICE, "LATTICE"),
    "/": "SLASH",
}
_ROUNDINGS = {r"\lfloor \rfloor": "floor", r"\lceil \rceil": "ceil", r"\lvert \rvert": "abs"}
_UNREAD = {
    r"\dots": r"an ellipsis leaves the terms to be guessed. Write the \sum or \prod",
    r"\infty": r"\infty is not a real number. Leave a variable unbounded instead",
    **dict.fromkeys([r"\pm", r"\mp"], "this stands for two formulas. Write each, or use an absolute value"),
    **dict.fromkeys(
        [r"\partial", r"\nabla"], "derivatives are not read. Name the derivative, or write it out"
    ),
    **dict.fromkeys(["|", r"\|"], r"this bar has no partner. Write nested bars with \lvert and \rvert"),
    ",": "a list cannot stand here. Write numbers with a decimal point",
    **dict.fromkeys(known.ALL_RELATIONS, "a relation cannot stand inside a term. Check the brackets"),
}
_SET_SYMBOLS = (r"\cup", r"\cap", r"\setminus", r"\bigcup", r"\bigcap")


class Operands:
    def __init__(self, usage: Usage) -> None:
        self.usage, self._depth = usage, 0

    def expression(self, row: Row, near: int) -> Node:
        """`near` is the place to blame if the row is empty."""
        limit_nesting(self._depth)
        self._depth += 1
        try:
            row = tidied(row)
            for atom in row:
                if atom.symbol and atom.symbol not in known.SYMBOLS:
                    raise undefined(atom)
            refuse_spelled_words(row)
            return combine(list(self._items(row)), row[-1].place if row else near)
        finally:
            self._depth -= 1

    def inner(self, row: Row) -> Node:
        """What stands inside an opaque term, which need not be arithmetic."""
        sides = split(row, *known.RELATIONS)
        signs = [known.RELATIONS[atom.symbol] for atom in row if atom.symbol in known.RELATIONS]
        try:
            read = [self.expression(side, 0) for side in sides]
        except Refusal:
            return verbatim(row)
        return tree.conjunction(list(map(tree.relation, read, signs, read[1:]))) if signs else read[0]

    def _items(self, row: Row) -> Iterator[Item]:
        at = 0
        while at < len(row):
            atom = row[at]
            if atom.symbol in _ITEMS and not atom.has_scripts:
                yield _ITEMS[atom.text], atom
                at += 1
                continue
            if end := inner_product_end(row, at, self.usage):
                yield "OPERAND", Factor(verbatim(row[at:end]), atom.place)
                at = end
                continue
            found = operators.read(self, row, at) or functions.read(self, row, at)
            value, at = found or (Factor(self.atom(atom), atom.place), at + 1)
            if isinstance(value, Factor) and at < len(row) and row[at].symbol in ("!", r"\%"):
                value, at = self._postfixed(value, row[at]), at + 1
            yield "OPERAND" if isinstance(value, Factor) else "FUNCTION", value

    def _postfixed(self, factor: Factor, sign: Atom) -> Factor:
        if factor.is_operator:
            raise Refusal(f"it is unclear what {sign.text} applies to. Put that in brackets", sign.place)
        if sign.text == "!":
            return replace(factor, node=self.scripted(tree.call("factorial", factor.node), sign))
        return replace(factor, node=self.scripted(Node("divide", (factor.node, tree.number(100))), sign))

    def scripted(self, node: Node, atom: Atom) -> Node:
        """The node under the scripts of the atom that ends it."""
        if atom.is_bracket and (part := _sign_of(atom.sub) or (not atom.sub and _sign_of(atom.sup))):
            if part == "-":
                raise Refusal(r"the negative part is taken with either sign. Write it with \max", atom.place)
            positive = tree.call("max", node, tree.number(0))
            return self.raised(positive, atom.sup if atom.sub else ())
        if atom.sub or atom.primes:
            raise Refusal("only a name can have this subscript or prime. Name the quantity", atom.place)
        return self.raised(node, atom.sup)

    def raised(self, base: Node, exponent: Row) -> Node:
        if not exponent:
            return base
        power = self.expression(exponent, exponent[0].place)
        return (
            tree.call("exp", power)
            if (base.kind, base.text) == ("constant", "e")
            else Node("power", (base, power))
        )

    def atom(self, atom: Atom) -> Node:
        match atom.kind:
            case "name":
                return self._name(atom)
            case "number":
                return self.scripted(Node("number", text=atom.text), atom)
            case "fence":
                return self._fence(atom)
            case "group":
                return self.scripted(self.expression(atom.parts[0], atom.place), atom)
            case "command" if atom.text in (r"\frac", r"\binom", r"\sqrt"):
                return self.scripted(self._command(atom), atom)
            case "command" | "prose":
                return self.raised(verbatim((replace(atom, sup=()),)), atom.sup)
        cause = _UNREAD.get(atom.text, f"{atom.text} cannot stand here. Only real arithmetic is read")
        raise Refusal(cause, atom.place)

    def _name(self, atom: Atom) -> Node:
        if is_vector(atom):
            raise Refusal(
                "a bold letter is a vector, and only numbers are read. Put it in a norm or an inner product",
                atom.place,
            )
        name, power = name_and_power(atom)
        if functions.is_label(power) and name not in CONSTANTS:
            return verbatim((atom,))
        if Spelling.of(atom.text).is_word and len(power) == 1 and plain_name(power[0]) in RAISED_INDICES:
            raise Refusal(
                f"{power[0].text} may be an index of {atom.text} or its exponent. Write an index as a "
                "subscript, or put the base of a power in brackets",
                power[0].place,
            )
        if name is None:
            return self.raised(verbatim((replace(atom, sup=()),)), power)
        return self.raised(
            Node("constant", text=CONSTANTS[name]) if name in CONSTANTS else tree.name(name), power
        )

    def _command(self, atom: Atom) -> Node:
        if (
            atom.text == r"\frac"
            and all(_is_differential(part) for part in atom.parts)
            and len(atom.parts[1]) == 2
            and not holds(atom.parts[0], known.SIGNS)
        ):
            raise Refusal(r"this is a derivative, or d is a factor. Put \cdot after a factor d", atom.place)
        first, *others = (self.expression(part, atom.place) for part in atom.parts)
        if atom.text == r"\frac":
            return Node("divide", (first, *others))
        if atom.text == r"\binom":
            return tree.call("binomial", first, *others)
        if others and others[0].kind == "number" and tree.value_of(others[0]) % 2 == 1:
            return tree.call("real_root", first, *others)  # Unlike x^(1/3), it is defined for x < 0.
        return (
            Node("power", (first, Node("divide", (tree.number(1), *others))))
            if others
            else tree.call("sqrt", first)
        )

    def _fence(self, atom: Atom) -> Node:
        inside = atom.parts[0]
        if atom.text == r"\lVert \rVert" or (atom.text == r"\lvert \rvert" and atom.sub):
            return self._opaque(r"\| #0 \|", [inside], atom, "nonnegative")
        if atom.text == r"\langle \rangle":
            vectors = split(inside, ",")
            return self._opaque(
                rf"\langle {', '.join(f'#{n}' for n in range(len(vectors)))} \rangle", vectors, atom, ""
            )
        if atom.text == r"\lvert \rvert" and (size := self._size(atom)):
            return self.scripted(size, atom)
        if atom.text == "[ ]" and holds(inside, known.ALL_RELATIONS):
            return self.scripted(indicator(self.inner(inside)), atom)
        content = self.expression(inside, atom.place)
        return self.scripted(
            tree.call(_ROUNDINGS[atom.text], content) if atom.text in _ROUNDINGS else content, atom
        )

    def _size(self, bars: Atom) -> Node | None:
        """Bars around a set or a vector."""
        inside = bars.parts[0]
        name = plain_name(inside[0]) if len(inside) == 1 else None
        if name and is_set(inside[0]) and (card := re.fullmatch(r"(\w)_cal(_\w+)?", name)):
            return Node("name", text=f"card_{card[1]}{card[2] or ''}", note="cardinality")
        is_a_set = len(inside) == 1 and (is_set(inside[0]) or inside[0].text == r"\{ \}")
        has_vectors = any(map(is_vector, inside)) and not any(
            inner_product_end(inside, at, self.usage) for at in range(len(inside))
        )
        if is_a_set or has_vectors or holds(inside, _SET_SYMBOLS):
            return verbatim((bare(bars),), "nonnegative")
        return None

    def _opaque(self, template: str, rows: list[Row], atom: Atom, note: tree.Note) -> Node:
        if atom.primes or not all(rows):
            raise Refusal("this norm or inner product is incomplete. Check its brackets", atom.place)
        if atom.sub:
            template, rows = f"{template}_{{#{len(rows)}}}", [*rows, atom.sub]
        return self.raised(Node("opaque", tuple(map(self.inner, rows)), template, note=note), atom.sup)


def _sign_of(script: Row) -> str:
    return script[0].symbol if len(script) == 1 and script[0].symbol in known.SIGNS else ""


def _is_differential(row: Row) -> bool:
    return bool(row) and row[0].text == "d" and not row[0].sub and all(a.kind == "name" for a in row[1:2])
