"""The guesses that a paper itself speaks against. No proof may rest on one of those."""

import re
from collections.abc import Iterator

from boundkit.elaborate.families import Occurrence, clauses_of, indices_of, is_binder, occurrences
from boundkit.elaborate.randomness import is_average
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.conventions.convention import letter_of
from boundkit.papers.survey.text.glosses import CONSTRAINT, INVERSE, MEAN, NORM, REUSE, Glossary, head_noun
from boundkit.syntax import tree
from boundkit.syntax.node_kinds import EXTREMES
from boundkit.syntax.tree import Node

_ZERO, _ONE, _OUTCOME = tree.number(0), tree.number(1), tree.name("omega")
_SIGNED = head_noun(
    r"real\b|noise|labels?\b|signs?\b|gradient|advantage|cente?red|gaussian|normal\b|zero[- ]mean"
    r"|mean[- ]zero|martingale|correlation|log-|difference|differential|linear loss|td error"
)
_POSITIVE = r"positive|non-?negative|variance|level|norm\b|bound|size|rate|constant|parameter"
_RANDOM = head_noun(
    r"\(?random|stopping|first (?:time|round|step)|number of (?:pulls|times|visits)|sampled|i\W?i\W?d"
    r"|index of the (?:large|small|max|min)"
)
_OF_THE_DATA = head_noun(
    r"noise(?! \w)|martingale|estimator|(?:empirical|sample) (?:mean|average|risk minimi)|posterior"
)
_OF_THE_DATA += r"|data-dependent|depends on|learned|active|collected|adaptive"
_NO_COUNT = head_noun(
    r"operator|matri|distance|diameter|temperature|parameter|lipschitz|mean\b|time(?! step)"
)
_ROUNDINGS = ("ceil", "floor", "cardinality", "abs", "sum", "rank")
_OUTSIDE = r"bayes|outside|unconstrained|majority vote"
_COVER = head_noun(r"\S*\b(?:net|cover|packing)\b")
_NOT_CONVEX = r"non-?convex|sparse|rank|discrete|finite"
_NOT_SYMMETRIC = r"transition|stochastic|non-?symm|asymm|skew|anti|triangular|rectangular|adjacency|payoff"
_SINGULAR = r"(?<!non)(?<!non-)singular(?! val| vec)"
# The words of a guess, with what a description of its symbol must have, if there is one.
_NEEDED = {
    "a metric": r"metric|distance",
    "mass function": r"distribution|probabilit(?:ies|y (?:of|mass|vector))|polic|transition|mass|densit"
    r"|strateg|posterior|prior|measure|law\b|(?<!un)normali[sz]ed|simplex|kernel|proportion|fraction",
    "rademacher": r"rademacher|sign|\\pm|-1",
    "given the past": r"condition|past|history|given|filtration|up to|until|before|round|iteration|step|time",
}
# And with what it must not have.
_RULED_OUT = {
    "a metric": r"squared|cosine|kullback|\bkl\b|bregman|divergence",
    "closed": _NOT_CONVEX,
    "convex set": _NOT_CONVEX,
    "symmetric": _NOT_SYMMETRIC,
    "table of its values": head_noun("matri"),
    "eigenvalue": r"non-?zero|positive eigen|restricted|sparse",
    "about 0": r"mean \$(?!0\$)",
}


def _is_averaged(use: Occurrence) -> bool:
    return any(map(is_average, use.binders))


def _limits(use: Occurrence) -> list[Node]:
    """The upper limits of the sums around it."""
    clauses = (clause for binder in use.binders for clause in clauses_of(binder))
    return [clause.args[-1] for clause in clauses if clause.kind in ("range", "relation")]


def _ranges(use: Occurrence) -> list[Node]:
    """Those limits, and the sets that the sums run over."""
    clauses = (clause for binder in use.binders if binder.text == "sum" for clause in clauses_of(binder))
    return [*_limits(use), *(clause.args[1] for clause in clauses if clause.kind == "member")]


def _may_add_up_to_one(value: Node) -> bool:
    return any(part.kind in ("divide", "cases", "unread") or is_average(part) for part in value.walk())


class Objections:
    def __init__(self, glossary: Glossary, claim: Node) -> None:
        self._glossary, self._claim = glossary, claim
        self._said = [shapes.core(fact) for fact in glossary.facts]
        uses = list(occurrences([claim]))
        self._averaged = list(filter(_is_averaged, uses))
        self._outside = {use.node for use in uses if not _is_averaged(use)}

    def allow(self, guess: Node) -> bool:
        said = shapes.core(guess)
        match said.kind, said.text:
            case "relation", ">" | ">=" if said.args[1] == _ZERO:
                return not self._has_either_sign(said.args[0])
            case "member", _:
                return not self._may_lie_outside(*said.args)
            case "integer", _:
                return not self._may_be_fraction(said.args[0])
            case "declare", "constant" | "measurable":
                return not self._is_random(said.args[0], is_whole_family=said.text == "constant")
            case "declare" | "unread", words:
                return self._fits_words(said.args[0], words) and self._fits_rest(said.args[0], words)
        return True

    def _has_either_sign(self, symbol: Node) -> bool:
        head = shapes.head_of(symbol)
        if self._glossary.says(head, _SIGNED) and not self._glossary.says(head, _POSITIVE):
            return True
        # "x is in R" is read as x = x.
        is_real = any(each == value for each, value in self._glossary.values(head))
        return is_real or tree.relation(tree.bind("expectation", symbol), "=", _ZERO) in self._said

    def _may_be_fraction(self, symbol: Node) -> bool:
        """Such as the m of "m-strongly convex", a distance d, and a time t > 0 that no sum runs over."""
        head, glossary = shapes.head_of(symbol), self._glossary
        limits = (limit for use in occurrences([self._claim]) for limit in _limits(use))
        if any(symbol in limit.walk() for limit in limits):
            return False
        is_constant = any(said.kind == "declare" and symbol in said.args[1:2] for said in self._said)
        is_time = head == "t" and tree.relation(symbol, ">", _ZERO) in self._said
        is_described = glossary.says(head, _NO_COUNT) and not glossary.says(head, "number|integer|dimension")
        is_rounded = (any(p.text in _ROUNDINGS for p in value.walk()) for _, value in glossary.values(head))
        has_value = any(value.names() for _, value in glossary.values(head)) and not any(is_rounded)
        return is_constant or is_time or is_described or has_value or self._is_below_one(symbol)

    def _is_below_one(self, symbol: Node) -> bool:
        return any(tree.relation(symbol, sign, _ONE) in self._said for sign in ("<", "<="))

    def _may_lie_outside(self, point: Node, region: Node) -> bool:
        """What is defined without a word of a set need not be in it, unless it is an average of points."""
        if region.kind == "set":
            return False
        head = shapes.head_of(point)
        if self._glossary.says(shapes.head_of(region), _COVER):
            return True
        if Node("not", (Node("member", (point, region)),)) in self._said or self._glossary.says(
            head, _OUTSIDE
        ):
            return True
        # A_t(omega) = ... says how a random point is built, and not where it lies.
        values = (value for each, value in self._glossary.values(head) if each.args[-1:] != (_OUTCOME,))
        parts = [part for value in values for part in value.walk()]
        return bool(parts) and not any(part == region or is_binder(part, "sum") for part in parts)

    def _is_random(self, symbol: Node, is_whole_family: bool) -> bool:
        """By its description, or since it is defined from what the mean is taken of."""
        head = shapes.head_of(symbol)
        if self._glossary.says(head, _RANDOM) or (
            is_whole_family and self._glossary.says(head, _OF_THE_DATA)
        ):
            return True
        values = (value for defined, value in self._glossary.values(head) if defined in self._claim.walk())
        members = (
            use
            for use in self._averaged
            if use.family.base != head and (indices_of(use.node) or use.family.base[0] in "XYZ")
        )
        unknown = [use for use in members if use.node not in self._outside]
        for use in (use for use in occurrences(list(values)) if not _is_averaged(use)):
            # A sum up to t has the member of round t too, and one up to t - 1 does not.
            is_running = not use.bound.isdisjoint(use.node.names())
            has_all = is_running and not any(limit.kind == "add" for limit in _limits(use))
            if any(each.node == use.node or (has_all and each.family == use.family) for each in unknown):
                return True
        return False

    def _fits_words(self, subject: Node, guess: str) -> bool:
        key, glossary = MEAN if "given the past" in guess else shapes.head_of(subject), self._glossary
        needed = (words for name, words in _NEEDED.items() if name in guess and glossary.about(key))
        ruled_out = (words for name, words in _RULED_OUT.items() if name in guess)
        return all(glossary.says(key, w) for w in needed) and not any(
            glossary.says(key, w) for w in ruled_out
        )

    def _fits_rest(self, subject: Node, guess: str) -> bool:
        """Whether a convention agrees with its symbol's definition, and with what that is applied to."""
        says, values = self._glossary.says, [v for _, v in self._glossary.values(shapes.head_of(subject))]
        if "a metric" in guess:
            return not values
        if "drawn afresh" in guess:
            return not self._glossary.about(REUSE) and not self._is_built_from(subject, self._claim)
        if "is 0" in guess and "mean" not in guess:
            return not self._glossary.about(CONSTRAINT)
        if "names a norm" in guess:
            return not any(map(self._is_below_one, subject.walk()))
        if "the mean is over" in guess or "of its law" in guess:
            return (
                not self._hides_draw()
                and self._is_whole_law(subject)
                and all(map(_may_add_up_to_one, values))
            )
        if "mass function" in guess:
            return all(map(_may_add_up_to_one, values)) and self._is_whole_law(subject)
        if "exists" in guess:
            return not any(says(x, _SINGULAR) for x in subject.names()) and not says(
                INVERSE, "pseudo|general"
            )
        if "operator norm" in guess:
            return not says(NORM, "max|entry|element|nuclear|trace") or says(NORM, "operator|spectral")
        return "eigenvalue" not in guess or not any(says(x, _NOT_SYMMETRIC) for x in subject.names())

    def _is_built_from(self, drawn: Node, term: Node) -> bool:
        """Whether a symbol of the term is defined from the draw, as the next iterate is."""
        inside = {*term.walk()}
        equations = (said.args for said in self._said if said.text == "=" and drawn in said.args[1].walk())
        return any(x in inside or (x.kind == "apply" and x.args[0] in inside) for x, _ in equations)

    def _hides_draw(self) -> bool:
        for mean in (part for part in self._claim.walk() if is_binder(part, "expectation") and part.domain):
            subject = mean.domain[0].args[0]
            drawn = subject.args[0] if subject.kind == "unread" and subject.args else subject
            # Of y = w + 1, it is not known here what w is built from.
            letters = (part.text for part in mean.args[0].walk() if part.kind == "name")
            values = (
                value for x in letters for each, value in self._glossary.values(x) if each.kind == "name"
            )
            has_more = any(not {*value.names()} <= {*self._claim.names()} for value in values)
            if self._is_built_from(drawn, mean.args[0]) or has_more:
                return True
        return False

    def _is_whole_law(self, weight: Node) -> bool:
        """If the paper says where a law lives, a sum over another range may leave some of it out."""
        head = shapes.head_of(weight)
        homes = [s.args[1] for s in self._said if s.kind == "member" and shapes.head_of(s.args[0]) == head]
        sizes = {name for home in homes for name in home.names()} - {"Delta"}
        sizes |= {*re.findall(r"(?:on|over) \$\[(\w)\]\$", self._glossary.about(head))}
        uses = (use for use in occurrences([self._claim]) if use.node == weight and _ranges(use))
        names = [{x.lower() for each in _ranges(use) for x in each.names()} for use in uses]
        return not sizes or not names or any(not each.isdisjoint(map(str.lower, sizes)) for each in names)

    def cautions(self) -> Iterator[Node]:
        """An index, a limit or a set under a mean that the paper makes random, as it does a stopping time."""
        places = (each for use in self._averaged for each in (*indices_of(use.node), *_ranges(use)))
        for name in sorted({name for place in places for name in place.names()} & {*self._claim.names()}):
            if is_random_index(name, self._glossary):
                yield Node("declare", (tree.name(name),), "random")


def is_random_index(name: str, glossary: Glossary) -> bool:
    is_chosen = any(value.kind == "bind" and value.text in EXTREMES for _, value in glossary.values(name))
    return is_chosen or glossary.says(name, _RANDOM)


def may_mean_less(fact: Node, glossary: Glossary) -> bool:
    """The subdifferential of what is not convex gives no lower bound, and a variance proxy is a square."""
    said = shapes.core(fact)
    if said.text == "sub-gaussian":
        return said.args[1].kind == "name" and glossary.says(said.args[1].text, "^the variance")
    about = map(shapes.head_of, said.args[:2]) if said.text == "subgradient" else ()
    return any(glossary.says(name, "non-?convex|weakly|concave|clarke|limiting") for name in about)


def is_signed_by_custom(symbol: Node, claim: Node) -> bool:
    """Noise, and the labels and signs that multiply the values of a function."""
    letter = letter_of(symbol) if symbol.kind == "indexed" else ""
    products = (part for part in claim.walk() if part.kind == "multiply" and symbol in part.args)
    weights_value = any(each.kind == "apply" for product in products for each in product.walk())
    return letter == "xi" or (letter in ("y", "sigma", "epsilon", "varepsilon") and weights_value)
