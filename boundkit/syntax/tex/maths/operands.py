"""A row of atoms as an expression: each operand is read here, and the grammar combines them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from boundkit.syntax import tree
from boundkit.syntax.domains import INFINITY
from boundkit.syntax.ellipses import DOTS, unclear, without_dots
from boundkit.syntax.phrases.qualifiers import as_implication
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths import (
    calculus,
    evaluation,
    events,
    fences,
    functions,
    letters,
    opaque,
    operators,
    sets,
    statements,
    tables,
    transposes,
)
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, limit_nesting
from boundkit.syntax.tex.maths.customs import with_customary_brackets
from boundkit.syntax.tex.maths.grammar import Factor, Item, combine
from boundkit.syntax.tex.maths.parts import parted
from boundkit.syntax.tex.maths.rows import tidied, without_idle_braces
from boundkit.syntax.tex.maths.salvage import OTHER_PRODUCTS, by_terms, salvaged
from boundkit.syntax.tex.maths.scripts import (
    family,
    is_bold,
)
from boundkit.syntax.tex.maths.spelling import refuse_spelled_words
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
_UNREAD = {
    r"\infty": r"\infty is not a real number. Leave a variable unbounded instead",
    **dict.fromkeys([r"\pm", r"\mp"], "this stands for two formulas. Write each, or use an absolute value"),
    **dict.fromkeys(["|", r"\|"], r"this bar has no partner. Write nested bars with \lvert and \rvert"),
    ",": "a list cannot stand here. Write numbers with a decimal point",
    **dict.fromkeys(known.ALL_RELATIONS, "a relation cannot stand inside a term. Check the brackets"),
}
_MARKS = ("*", r"\star", r"\dagger", r"\perp")  # An adjoint, a dual or an optimum.
# Nothing is known of these operations, not even how tightly they bind.
_OTHER_OPERATIONS = (
    r"\circ",
    r"\otimes",
    r"\oplus",
    r"\odot",
    r"\bmod",
    r"\star",
    r"\bullet",
    r"\triangle",
    r"\angle",
    "@",
    known.EVALUATED,
)


class Operands:
    """Reads the rows of one formula. `own` is its usage of names, and `usage` that of its whole scope.

    A formula that starts with a relation goes on from `before`.
    """

    def __init__(self, formula: Row, own: Usage, usage: Usage, before: Node | None = None) -> None:
        self.before = before
        self.formula, self.own, self.usage, self._depth = formula, own, usage, 0

    @cached_property
    def has_round_means(self) -> bool:
        return operators.has_round_means(self.formula)

    @cached_property
    def second_fonts(self) -> frozenset[str]:
        return frozenset(operators.second_fonts(self.formula))

    @cached_property
    def integrated_letters(self) -> frozenset[str]:
        return evaluation.integrated_letters(self.formula)

    @cached_property
    def _has_binomial_columns(self) -> bool:
        return tables.has_binomial_columns(self, self.formula)

    @cached_property
    def _writes_t_for_transpose(self) -> bool:
        return transposes.is_habit(self.formula, self.usage)

    def expression(self, row: Row, near: int) -> Node:
        """`near` is the place to blame if the row is empty."""
        node = self.item(row, near)
        if node == DOTS:
            raise unclear(node.place)
        return node

    def item(self, row: Row, near: int) -> Node:
        """A member of a list: an expression, a chain or the dots."""
        if len(row) == 1 and row[0].kind == "name" and not row[0].has_scripts:
            return self.atom(row[0])  # Most rows are such, as indices and arguments.
        limit_nesting(self._depth)
        self._depth += 1
        try:
            if holds(row, known.ALL_RELATIONS):
                return _unless_refused(statements.chain(self, row))
            row = tidied(row)
            for atom in row:
                if atom.symbol and atom.symbol not in known.SYMBOLS:
                    raise undefined(atom)
            if sign := opaque.culprit(row):
                return opaque.around(self, row, sign)
            if self.usage.is_lenient and holds(row, [known.EVALUATED]):
                row = evaluation.without_bars(self, row)
            if holds(row, sets.OPERATIONS):
                return sets.read(self, row)
            if holds(row, _OTHER_OPERATIONS) or self._has_convolution(row):
                is_product = not holds(row, {"*", *_OTHER_OPERATIONS} - OTHER_PRODUCTS)
                return (is_product and by_terms(self, row)) or verbatim(row)
            try:
                return self.arithmetic(row, near)
            except Refusal as refusal:
                if not self.usage.is_lenient:
                    raise
                verbatim(row)  # A fault in the brackets is found here, and not once for each term.
                return salvaged(self, row, refusal)
        finally:
            self._depth -= 1

    def _has_convolution(self, row: Row) -> bool:
        """Between two functions or two images, a star is no product."""
        return holds(row, "*") and any(
            star.symbol == "*" and all(self._is_function(side) for side in (left, right))
            for left, star, right in zip(row, row[1:], row[2:], strict=False)
        )

    def _is_function(self, atom: Atom) -> bool:
        is_usual = atom.text in ("f", "g") or (is_bold(atom) and atom.text[0].isupper())
        return atom.kind == "name" and (is_usual or self.usage.is_function(family(atom)))

    def arithmetic(self, row: Row, near: int = 0) -> Node:
        if self.usage.is_lenient and len(row) > 1:
            row = with_customary_brackets(row, self.usage)
        refuse_spelled_words(row)
        if any(atom.sup for atom in row):
            row = transposes.with_transposes(row, self.usage, self._writes_t_for_transpose)
        return combine(list(self._items(row)), row[-1].place if row else near)

    def end(self, row: Row, near: int) -> Node:
        """A limit or the end of an interval, which may be infinite."""
        spelled = "".join(atom.symbol or "?" for atom in row)
        if spelled in (r"\infty", r"+\infty", r"-\infty"):
            infinity = replace(INFINITY, place=row[0].place)
            return Node("negate", (infinity,)) if spelled[0] == "-" else infinity
        return self.item(row, near)

    def anything(self, row: Row) -> Node:
        """An argument or a body, which is kept unread if it cannot be structured."""
        try:
            return self.expression(row, 0)
        except Refusal:
            return verbatim(row)

    def set(self, row: Row) -> Node:
        try:
            return verbatim(row) if opaque.culprit(row) else sets.read(self, tidied(row))
        except Refusal:
            return verbatim(row)

    def statement(self, row: Row) -> Node:
        """A condition or an event in formulas and words, in which a comma means "and"."""
        items = self._sentence(row)
        if not all(item.is_statement for item in items):
            raise Refusal("this states nothing. Write a relation", row[0].place)
        return tree.conjunction(items)

    def event(self, row: Row) -> Node:
        """A statement or a set, and else unread."""
        if joint := events.joint(self, row):
            return joint
        parts = list(parted(without_idle_braces(row), is_event=True))
        if len(parts) == 1 and parts[0].row and not holds(row, known.ALL_RELATIONS):
            return self.set(row)
        try:
            return self.statement(row)
        except Refusal:
            return verbatim(row)

    def conditions(self, row: Row) -> list[Node]:
        """What stands after the bar of a conditional mean: variables, sigma-algebras and events."""
        try:
            is_complement = len(row) == 1 and [part.text for part in row[0].sup] == ["c"]
            is_complement |= len(row) == 2 and row[0].symbol == r"\neg"
            return [self.set(row)] if is_complement else without_dots(self._sentence(row), "tuple")
        except Refusal:
            return [verbatim(row)]

    def _sentence(self, row: Row) -> list[Node]:
        if all(atom.symbol == "&" for atom in row):
            raise Refusal("a condition is missing here. Write it", row[0].place if row else 0)
        limit_nesting(self._depth)
        self._depth += 1
        try:
            row = tuple(atom for atom in without_idle_braces(row) if atom.symbol != "&")
            row = events.without_idle_commas(row)
            items = statements.read(self, [replace(p, is_apart=False) for p in parted(row, is_event=True)])
        finally:
            self._depth -= 1
        if any(item.kind == "remarked" for item in items):
            raise Refusal("these words are not understood. Write a formula", row[0].place)
        return [_unless_refused(as_implication(item)) for item in items]

    def _items(self, row: Row) -> Iterator[Item]:
        at = 0
        while at < len(row):
            atom = row[at]
            if atom.symbol in _ITEMS and not atom.has_scripts:
                yield _ITEMS[atom.text], atom
                at += 1
                continue
            found = (
                calculus.read(self, row, at) or operators.read(self, row, at) or functions.read(self, row, at)
            )
            found = found or fences.named_term(self, row, at)
            start = at
            value, at = found or (Factor(self.atom(atom), atom.place), at + 1)
            if isinstance(value, Factor) and functions.is_applied_again(row[start:at], row[at : at + 1]):
                value, at = Factor(verbatim(row[start : at + 1]), atom.place), at + 1
            if isinstance(value, Factor) and at < len(row) and row[at].symbol in ("!", r"\%"):
                value, at = self._postfixed(value, row[at]), at + 1
            yield "OPERAND" if isinstance(value, Factor) else "FUNCTION", value

    def _postfixed(self, factor: Factor, sign: Atom) -> Factor:
        if factor.is_operator:
            raise Refusal(f"it is unclear what {sign.text} applies to. Put that in brackets", sign.place)
        if sign.text == "!":
            return replace(factor, node=self.scripted(tree.call("factorial", factor.node), sign))
        if factor.node.kind != "number":
            raise Refusal(r"\% may be a remainder here. Write a fraction, or \bmod", sign.place)
        return replace(factor, node=self.scripted(Node("divide", (factor.node, tree.number(100))), sign))

    def function(self, atom: Atom) -> Node | None:
        return functions.function(self, atom)

    def applied(self, atom: Atom, bracket: Atom) -> Node:
        return functions.applied(self, atom, bracket)

    def scripted(self, node: Node, atom: Atom) -> Node:
        """The node under the scripts of the atom that ends it."""
        if (
            atom.kind == "fence"
            and (atom.sub or atom.is_bracket)
            and (part := _sign_of(atom.sub) or (not atom.sub and _sign_of(atom.sup)))
        ):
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
        if transposes.is_transpose(exponent):
            return tree.operator("transpose", base)
        if exponent[0].symbol == "-" and transposes.is_transpose(exponent[1:]):
            return tree.operator("transpose", Node("power", (base, tree.number(-1))))
        if self.usage.is_lenient and len(exponent) == 1 and exponent[0].symbol in _MARKS:
            return Node("unread", (base,), f"{{#0}}^{{{exponent[0].symbol}}}", exponent[0].place)
        power = self.expression(exponent, exponent[0].place)
        is_e = (base.kind, base.text) == ("constant", "e")
        return tree.call("exp", power) if is_e else Node("power", (base, power))

    def unread(self, atom: Atom) -> Node:
        """The atom as an unread term, under its exponent."""
        return self.raised(verbatim((replace(atom, sup=()),)), atom.sup)

    def atom(self, atom: Atom) -> Node:
        match atom.kind, atom.text:
            case "name", _:
                return letters.value(self, atom)
            case "number", _:
                return self.scripted(Node("number", text=atom.text), atom)
            case "fence", _:
                return fences.read(self, atom)
            case "group", _:
                return self.scripted(self.expression(atom.parts[0], atom.place), atom)
            case "command", r"\binom" if self._has_binomial_columns:
                return self.unread(atom)
            case "command", r"\frac" | r"\binom" | r"\sqrt":
                return self.scripted(self._command(atom), atom)
            case "command", known.MATRIX:
                return self.scripted(tables.matrix(self, atom), atom)
            case "command", known.CASES:
                return self.scripted(tables.cases(self, atom), atom)
            case "command" | "prose", _:
                return self.unread(atom)
            case "opaque", _:
                raise undefined(atom)
            case "symbol", r"\dots":
                return replace(DOTS, place=atom.place)
            case "symbol", r"\heartsuit" | r"\diamondsuit" | r"\clubsuit" | r"\spadesuit":
                return verbatim((atom,))
            case "symbol", r"\emptyset":
                return Node("set", text="list")
        cause = _UNREAD.get(atom.text, f"{atom.text} cannot stand here. Check the formula around it")
        raise Refusal(cause, atom.place)

    def symbol(self, atom: Atom, is_applied: bool = False) -> tuple[Node, Row]:
        return letters.symbol(self, atom, is_applied)

    def is_vector(self, atom: Atom) -> bool:
        return is_bold(atom) or self.usage.is_vector(family(atom))

    def _command(self, atom: Atom) -> Node:
        first, *others = (self.expression(part, atom.place) for part in atom.parts)
        if atom.text == r"\frac":
            return Node("divide", (first, *others))
        if atom.text == r"\binom":
            return tree.call("binomial", first, *others)
        return _root(first, others[0]) if others else tree.call("sqrt", first)


def _root(value: Node, degree: Node) -> Node:
    """An odd root of a negative number is real, which a power with a fraction for its exponent is not."""
    if degree.kind == "number" and tree.value_of(degree) % 2 == 1:
        return tree.call("real_root", value, degree)
    return Node("power", (value, Node("divide", (tree.number(1), degree))))


def _unless_refused(node: Node) -> Node:
    if refusal := statements.refusal_in(node):
        raise refusal
    return node


def _sign_of(script: Row) -> str:
    return script[0].symbol if len(script) == 1 and script[0].symbol in known.SIGNS else ""
