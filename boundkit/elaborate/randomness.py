"""Which symbols are random: those declared so, those defined from them, and those that may be."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence

from boundkit.elaborate.families import (
    AVERAGES,
    Family,
    bare,
    family_of,
    indices_of,
    is_binder,
    occurrences,
    parts_of,
    subjects_of,
)
from boundkit.elaborate.kinds import Kinds
from boundkit.elaborate.preparing import OF_FUNCTIONS, OF_SETS, is_draw
from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.tree import Node

SIGMA_ALGEBRAS = ("sigma-algebra", "filtration")
_RANDOM = (
    *("random", "event", "rademacher", "draw", "independent", "independent of", "iid", "same law"),
    *("sub-gaussian", "measurable", *SIGMA_ALGEBRAS),
)
_ON_EVENTS = ("union", "intersection", "difference", "complement")


def is_average(node: Node) -> bool:
    """E, Pr, Var or Cov over the outcome, and not over a letter that it draws."""
    if (node.kind, node.text) == ("operator", "covariance"):
        return True
    return is_binder(node, *AVERAGES) and not is_draw(node)


def has_average(node: Node) -> bool:
    return any(is_binder(part, *AVERAGES) or is_average(part) for part in node.walk())


def split_given(node: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """What an average is of, and what it is conditioned on."""
    *others, last = node.args if node.kind == "operator" else node.args[:1]
    return ((*others, last.args[0]), last.args[1:]) if last.kind == "given" else ((*others, last), ())


def subscripts_of(average: Node) -> list[Node]:
    clauses = (
        (clause for clause in average.domain if clause.kind == "under") if average.kind == "bind" else ()
    )
    parts = (arg for clause in clauses for arg in clause.args)
    return [member for part in parts for member in (part.args if part.kind == "tuple" else (part,))]


def _families(nodes: Iterable[Node], bound: frozenset[str] = frozenset()) -> set[Family]:
    return {use.family for use in occurrences(nodes) if use.is_free and use.family.base not in bound}


def _averages(node: Node, bound: frozenset[str] = frozenset()) -> Iterator[tuple[Node, frozenset[str]]]:
    if is_average(node):
        yield node, bound
    for arg in node.args:
        yield from _averages(arg, bound.union(node.letters))


def _lists_statements(node: Node) -> bool:
    return node.kind == "set" and bool(node.args) and all(arg.is_statement for arg in node.args)


def _without_labels(name: str) -> str:
    """The same for X and X', and for X_1 and X_2."""
    return re.sub("_[0-9]+", "_0", name.removesuffix("_prime"))


class Randomness:
    """`certain` and `possible` are both taken as random, but what is only possibly so is never refuted."""

    def __init__(self, kinds: Kinds) -> None:
        self._kinds = kinds
        families = {use.family for use in kinds.uses}
        self.certain = {family for family in families if kinds.says(family, *_RANDOM)}
        self.possible: set[Family] = set()
        self.events = {family for family in families if kinds.says(family, "event")}
        for statement, _ in kinds.statements:
            if statement.kind == "declare" and statement.text in ("measurable", "independent of"):
                self.certain |= {family for family in map(family_of, statement.args[1:]) if family}
            if statement.kind == "draw" or (statement.kind == "declare" and statement.text in _RANDOM):
                # Where a formula is random, any of its letters may be.
                formulas = (subject for subject in subjects_of(statement) if not family_of(subject))
                self.possible |= {family for family in _families(formulas) if not self._is_constant(family)}
        for node in kinds.nodes:
            self._find_events(node)
        self._spread()
        self._averages = [found for node in kinds.nodes for found in _averages(node)]
        for average, bound in self._averages:
            self.possible |= self._undeclared(average, bound)
        # S^{(i)} or S' beside a random S, and X_2 beside X_1.
        bases = {_without_labels(family.base) for family in self.certain}
        self.possible |= {
            family
            for family in families
            if _without_labels(family.base) in bases and not kinds.is_declared(family)
        }
        self._spread()
        self.possible -= self.certain

    def __contains__(self, family: Family) -> bool:
        return family in self.certain or family in self.possible

    @property
    def constants(self) -> list[Family]:
        """The letters under an average that are taken as constants, though no phrase says what they are."""
        inside = (
            use
            for average, bound in self._averages
            for use in occurrences([average])
            if use.is_free and use.family.base not in bound
        )
        unsaid = (
            use.family
            for use in inside
            if not self._kinds.is_declared(use.family) and not self.varies(use.family)
        )
        return [family for family in dict.fromkeys(unsaid) if family.base not in self._kinds.whole_letters]

    def varies(self, family: Family) -> bool:
        return self._whole(family) in self

    def is_independent(self, letters: Sequence[str], other: Family) -> bool:
        """Whether a phrase makes the variables with some letters independent of another."""
        for phrase, prefix in self._kinds.statements:
            if prefix and phrase.text == "independent":
                continue  # It may speak of each index by itself.
            if phrase.kind == "declare" and phrase.text in ("rademacher", "independent", "iid"):
                named = {family.base for family in map(family_of, subjects_of(phrase)) if family}
                if named >= {*letters} and (other.base in named or phrase.text == "rademacher"):
                    return other.base in named or not self._is_tied(other, letters)
        return False

    def _is_tied(self, other: Family, letters: Sequence[str]) -> bool:
        return other in self.possible or other.base in self.tied_to(letters)

    def tied_to(self, letters: Iterable[str]) -> set[str]:
        """The random letters that hypotheses relate to some others, directly or through each other."""
        formulas = (node for node, _ in self._kinds.statements if not node.text.startswith("independent"))
        groups = [{family.base for family in self.within([node])} for node in formulas]
        tied = set(letters)
        while joined := [group for group in groups if group & tied and not group <= tied]:
            tied.update(*joined)
        return tied

    def may_vary(self, node: Node) -> bool:
        """Whether a formula that was not read may depend on the outcome."""
        return bool(self._averages) or any(map(self.varies, _families([node])))

    def _whole(self, family: Family) -> Family:
        if self._kinds.is_replacement(family):
            return Family(family.base)
        return self._kinds.whole_of(family) or family

    def within(self, nodes: Iterable[Node], bound: frozenset[str] = frozenset()) -> set[Family]:
        """The symbols that are certainly random in some formulas."""
        return set(map(self._whole, _families(nodes, bound))) & self.certain

    def varying(self, node: Node) -> set[Family]:
        """The random symbols that a formula's value depends on: E[X] has none."""
        if is_average(node) and not subscripts_of(node):
            keys = (key for key in split_given(node)[1] if not self.is_event(key))
            return set[Family]().union(*map(self.varying, keys))
        family = family_of(node)
        own = {self._whole(family)} if family and self._whole(family) in self else set()
        inside = own.union(*map(self.varying, parts_of(node) if family else node.args))
        return {family for family in inside if family.base not in node.letters}

    def _spread(self) -> None:
        """Z = X + Y makes Z random. X + Y = Z may, but X = c does not make c so."""
        statements = (node for node, _ in self._kinds.statements)
        equations = [
            node.args
            for node in statements
            if node.kind == "member" or (node.kind, node.text) == ("relation", "=")
        ]
        # Z = 1 if X > 0 gives Z a value that depends on X.
        equations += [
            (node.args[1].args[0], node.args[0])
            for node, _ in self._kinds.statements
            if node.kind == "implies" and node.args[1].text == "=" and family_of(node.args[1].args[0])
        ]
        before = None
        while before != (len(self.certain), len(self.possible)):
            before = len(self.certain), len(self.possible)
            for left, right in equations:
                if (family := family_of(left)) and (sources := self._sources(family, left, right)):
                    (self.certain if sources & self.certain else self.possible).add(self._whole(family))
                # Nor need the w of w - v = g be a constant.
                is_solved = family or (family_of(right) and self.varying(left))
                both = Node("add", (left, right))
                unknowns = () if is_solved else occurrences([left])
                pairs = [(right, left), *((use.node, both) for use in unknowns if use.is_free)]
                for symbol, value in pairs:
                    family = family_of(symbol)
                    if family and self._looks_random(family) and self._sources(family, symbol, value):
                        self.possible.add(self._whole(family))

    def _looks_random(self, family: Family) -> bool:
        return family.is_capital or bool(family.places or self._kinds.shapes.of(family))

    def _sources(self, family: Family, symbol: Node, value: Node) -> set[Family]:
        """The random symbols in the value of a symbol that its indices and arguments do not show."""
        # f(X) = Y gives f a value at a random point. f(w) = loss(w, Z) makes f itself random.
        is_at_random_point = any(map(self.varying, parts_of(symbol)))
        if self._is_constant(family) or (self._kinds.says(family, *OF_FUNCTIONS) and is_at_random_point):
            return set()
        return self.varying(value).difference(*map(self.varying, parts_of(symbol)))

    def _is_constant(self, family: Family) -> bool:
        """A set is, unless it has a hat or a mean is taken over it."""
        if not self._kinds.says(family, *OF_SETS):
            return self._kinds.says(family, "constant", "distribution")
        is_drawn = "hat" in Spelling.of(family.base).marks or any(
            family in map(family_of, subscripts_of(part))
            for node in self._kinds.nodes
            for part in filter(is_average, node.walk())
        )
        return not is_drawn or self._kinds.says(family, "constant")

    def _undeclared(self, average: Node, bound: frozenset[str]) -> set[Family]:
        """What may be random under one average, though no phrase says so."""
        bodies, keys = split_given(average)
        found = set[Family]()
        for body in bodies:
            inside = _families([body], bound)
            if not self.within([body], bound) or not self.is_plain(average):
                found |= inside
            found |= {family for family in inside if family.arguments and not self._kinds.is_declared(family)}
            found |= inside & self.events
            found |= inside & self._random_picks(body)
            # A hat marks what is estimated from the data.
            found |= {family for family in inside if "hat" in Spelling.of(family.base).marks}
        for key in keys:
            if not self.within([key], bound):
                family = family_of(key)
                found |= {family} if family else _families([key], bound)
        return {self._whole(family) for family in found if not self._is_constant(family)}

    def _random_picks(self, body: Node) -> set[Family]:
        """By custom, the tau of X_tau is a stopping time, and the A_t of X_{A_t} is chosen from the data."""
        indices = (
            i for use in occurrences([body]) if use.family in self.certain for i in indices_of(use.node)
        )
        picks = filter(None, map(family_of, indices))
        return {
            family
            for family in picks
            if family.places or family.base == "tau" or family.base.startswith(("A_", "I_", "a_", "i_"))
        }

    def is_plain(self, average: Node) -> bool:
        """Whether each subscript of an average, if it has any, is a random variable."""
        subscripts = (family_of(subscript) for subscript in subscripts_of(average))
        bases = {family.base for family in self.certain}
        return all(
            family and family.base in bases and not self.is_sigma_algebra(family) for family in subscripts
        )

    def is_sigma_algebra(self, family: Family) -> bool:
        return self._kinds.says(family, *SIGMA_ALGEBRAS)

    def is_event(self, node: Node) -> bool:
        node = bare(node)
        if node.is_statement or (node.kind in ("operator", "bind") and node.text in _ON_EVENTS):
            return True
        return (
            _lists_statements(node)
            or (node.kind == "set" and not node.args)
            or family_of(node) in self.events
        )

    def _find_events(self, node: Node) -> None:
        numbers = {
            family_of(arg)
            for part in node.walk()
            if part.kind in ("add", "multiply", "power", "relation") or is_binder(part, "expectation")
            for arg in part.args
        }
        for part in node.walk():
            if is_binder(part, "probability"):
                (body,), keys = split_given(part)
                self._note_event(body)
                for key in keys:
                    if not body.is_statement and self._may_be_event(key, numbers):
                        self._note_event(key)
            elif (part.kind, part.text) == ("operator", "indicator"):
                self._note_event(part.args[0])
            elif part.kind == "relation" and any(map(_lists_statements, part.args)):
                for side in part.args:  # As in {X > 1} = A.
                    self._note_event(side)

    def _may_be_event(self, key: Node, numbers: Container[Family | None]) -> bool:
        """Pr[A | B] is given an event, unless B is a number elsewhere, or a script F."""
        family = family_of(key)
        return family is not None and family not in numbers and not Spelling.of(family.base).marks

    def _note_event(self, node: Node) -> None:
        node = bare(node)
        if family := family_of(node):
            if not self._kinds.is_declared(family):
                self.events.add(family)
        elif node.kind in ("and", "or", "not", "operator") and node.text in ("", *_ON_EVENTS):
            for arg in node.args:
                self._note_event(arg)
        elif is_binder(node, "union", "intersection", "forall", "exists") or is_complement(node):
            self._note_event(node.args[0])


def is_complement(node: Node) -> bool:
    """A^c"""
    return node.kind == "power" and node.args[1] == tree.name("c")
