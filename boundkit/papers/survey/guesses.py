"""What a paper often leaves unsaid, and a survey may guess: that a term is defined, a sign, a kind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from boundkit.elaborate.families import Family, family_of, occurrences
from boundkit.elaborate.kinds import Kinds
from boundkit.elaborate.randomness import is_average
from boundkit.papers.survey import shapes
from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.symbols import base_of
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import Usage, family_of_symbol

_ZERO, _ONE = tree.number(0), tree.number(1)
_COUNTS = frozenset("nmdNKT")
_FRACTIONS = frozenset(["delta", "epsilon", "gamma", "alpha", "p", "q", "rho", "eta", "lambda"])
_LINEAR = ("sum", "product", "integral", "expectation", "sup", "inf", "max", "min", "probability", "variance")
_MEASURES = ("norm", "inner", "trace", "det", "KL", "TV", "indicator", "cardinality", "covariance", "!=")
_RANDOM = ("random", "rademacher", "independent", "iid", "sub-gaussian", "measurable", "event", "same law")


@dataclass(frozen=True)
class Guesses:
    """`cautions` make the claim more general, and `usual` are ranges that only a counterexample must
    respect.
    """

    defined: tuple[Node, ...]
    signs: tuple[Node, ...]
    kinds: tuple[Node, ...]
    cautions: tuple[Node, ...]
    usual: tuple[Node, ...]
    is_number: Callable[[Node], bool]


def _declared(subject: Node, adjective: str) -> Node:
    return Node("declare", (subject,), adjective)


def _operands(node: Node, binders: tuple[Node, ...] = ()) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Each part that is computed with, and the binders around it. Indices and domains are not."""
    yield node, binders
    if node.kind == "bind":
        inside = node.args[:1] if node.text in (*_LINEAR, "forall") else ()
        binders = (*binders, node)
    elif node.kind == "operator":
        inside = node.args[:2] if node.text == "inner" else node.args[:1] if node.text == "norm" else ()
    elif node.kind == "provided":
        inside = node.args[:1]
    else:
        inside = node.args if node.kind in (*shapes.ARITHMETIC, "relation", "defined", "and") else ()
    for arg in inside:
        yield from _operands(arg, binders)


def _throughout(statement: Node, binders: Sequence[Node]) -> Node:
    """The statement at each value of the letters that the binders give it."""
    for binder in reversed(binders):
        if not set(binder.letters).isdisjoint(statement.names()):
            is_listed = binder.text != "integral" and all(
                c.kind in ("range", "member") for c in binder.domain
            )
            statement = tree.bind("forall", statement, binder.letters, *(binder.domain if is_listed else ()))
    return statement


def _requirement(node: Node) -> Node | None:
    """What an operation needs of its operand."""
    if node.kind == "divide":
        return tree.relation(node.args[1], "!=", _ZERO)
    if node.kind == "call" and node.text in ("log", "sqrt", "Gamma", "gamma"):
        return tree.relation(node.args[0], ">=" if node.text == "sqrt" else ">", _ZERO)
    if node.kind == "power" and node.args[1].kind != "number":
        is_inverse = node.args[1].kind == "negate" and node.args[1].args[0].kind == "number"
        is_count = node.args[1].kind == "name" and node.args[1].text in (*_COUNTS, *"ijkt")
        return None if is_count else tree.relation(node.args[0], "!=" if is_inverse else ">", _ZERO)
    return None


def is_number(node: Node, kinds: Kinds) -> bool:
    """Whether a term, or each side of a statement, is a number all through its arithmetic."""
    if family := family_of(node):
        return not kinds.shapes.of(family) and (
            shapes.head_of(node) is not None or node.args[0].text == "prime"
        )
    if node.kind == "bind":
        return node.text in ("probability", "variance") or (
            node.text in _LINEAR and is_number(node.args[0], kinds)
        )
    if node.kind in (*shapes.ARITHMETIC, "defined", "and", "integer") or shapes.is_comparison(node):
        return node.kind == "call" or all(is_number(arg, kinds) for arg in node.args)
    if node.kind == "given":
        return is_number(node.args[0], kinds)
    return node.kind in ("number", "constant", "unread", "cases") or node.text in _MEASURES


def _base(symbol: Node) -> str:
    return Spelling.of(shapes.head_of(symbol) or "x").base


class _Guesser:
    def __init__(self, claim: Node, given: Sequence[Node], usage: Usage) -> None:
        self.claim, self.given, self.usage = claim, given, usage
        self.kinds = Kinds([claim, *given])
        self.operands = list(_operands(claim))
        self.symbols = [
            (node, binders)
            for node, binders in self.operands
            if shapes.head_of(node) and not any(shapes.head_of(node) in binder.letters for binder in binders)
        ]
        self.symbols += [
            (end, binders)
            for node, binders in self.operands
            for clause in (node.domain if node.kind == "bind" else ())
            for end in (clause.args[1:] if clause.kind == "range" else ())
            if end.kind == "name" and end.text in claim.names()
        ]
        averaged = [any(map(is_average, binders)) for _, binders in self.symbols]
        pairs = list(zip((family_of(node) for node, _ in self.symbols), averaged, strict=True))
        self.inside = {family for family, is_inside in pairs if is_inside}
        self.outside = {family for family, is_inside in pairs if not is_inside}

    def _is_array(self, node: Node) -> bool:
        return not is_number(node, self.kinds)

    def _is_random(self, family: Family | None) -> bool:
        return bool(family) and self.kinds.says(family or Family(""), *_RANDOM, "draw")

    def defined(self) -> Iterator[Node]:
        for node, binders in self.operands:
            needed = _requirement(node)
            is_array = node.kind == "power" and self._is_array(node.args[0])
            if needed and needed.names() and not is_array:
                own = {letter for binder in binders for letter in binder.letters}
                if not set(needed.names()) <= own:  # Otherwise it is simply true or false.
                    yield _throughout(needed, binders)

    def _numbers(self) -> Iterator[tuple[Node, tuple[Node, ...]]]:
        for node, binders in self.symbols:
            family = family_of(node)
            is_noise = self._is_random(family) or (family in self.inside and family not in self.outside)
            if not self._is_array(node) and not is_noise:
                yield node, binders

    def signs(self) -> Iterator[Node]:
        """None is guessed for a symbol whose range the paper gives."""
        ranged = [
            shapes.core(node) for node in self.given if shapes.core(node).kind in ("relation", "in", "member")
        ]
        known = {subject for node in ranged if not _is_upper_bound(node) for subject in shapes.subjects(node)}
        for node, binders in self._numbers():
            if shapes.head_of(node) not in known:
                yield _throughout(tree.relation(node, ">", _ZERO), binders)

    def kinds_guessed(self) -> Iterator[Node]:
        for node, _ in self.symbols:
            family = family_of(node)
            if node.kind == "name" and node.text in _COUNTS and not self._is_array(node):
                yield Node("integer", (node,))
            is_plain = node.kind != "apply" and _base(node) not in "XYZ" and not self._is_random(family)
            is_size = any(node in part.args[1:] for part in self.claim.walk() if part.kind == "range")
            if family in self.inside and (family in self.outside or is_size) and is_plain:
                yield _declared(node, "constant")
        for node, _ in self.operands:
            for clause in node.domain if node.kind == "bind" and node.text in ("sum", "product") else ():
                if clause.kind == "member" and clause.args[1].kind == "name":
                    yield _declared(clause.args[1], "finite")

    def cautions(self) -> Iterator[Node]:
        """Nothing may pass for a number or a constant just because the link alone does not show otherwise."""
        for node, _ in self.operands:
            factors = [each for each in node.args if node.kind == "multiply" and shapes.head_of(each)]
            arrays = [f for f in factors if f.kind != "apply" and self.usage.is_vector(family_of_symbol(f))]
            for array in arrays if len(arrays) > 1 else ():
                if not self._is_array(array):
                    yield _declared(array, "matrix" if _base(array)[0].isupper() else "vector")
        if any(map(self._is_random, (use.family for use in self.kinds.uses))):
            constants = {node.args[0] for node in self.kinds_guessed()}
            averages = [part for part in self.claim.walk() if is_average(part)]
            for use in occurrences(averages):
                is_index = use.family.base in self.kinds.whole_letters
                is_open = use.is_free and not use.family.arguments and not self.kinds.is_declared(use.family)
                if (
                    is_open
                    and not is_index
                    and use.node not in constants
                    and base_of(use.node).text in self.claim.names()
                ):
                    yield _declared(use.node, "random")

    def usual(self) -> Iterator[Node]:
        for node, binders in self._numbers():
            if node.kind != "apply" and _base(node) in _FRACTIONS:
                yield _throughout(tree.relation(node, "<", _ONE), binders)
            elif node.kind == "name" and node.text in _COUNTS:
                yield tree.relation(node, ">", _ONE)


def _is_upper_bound(statement: Node) -> bool:
    """x <= 1, which says nothing of the sign."""
    if statement.kind != "relation":
        return statement.kind == "member"
    smaller, larger = statement.args if "<" in statement.text else statement.args[::-1]
    return statement.text == "!=" or (bool(smaller.names()) and larger != _ZERO and larger.kind != "negate")


def guesses_for(claim: Node, given: Sequence[Node], usage: Usage) -> Guesses:
    guesser = _Guesser(claim, given, usage)
    seen = set(given)

    def new(guesses: Iterator[Node]) -> tuple[Node, ...]:
        found = tuple(dict.fromkeys(guess for guess in guesses if guess not in seen))
        seen.update(found)
        return found

    defined, signs = new(guesser.defined()), new(guesser.signs())
    kinds, cautions, usual = new(guesser.kinds_guessed()), new(guesser.cautions()), new(guesser.usual())
    return Guesses(defined, signs, kinds, cautions, usual, partial(is_number, kinds=guesser.kinds))
