"""The value that a proof picks for a free parameter of a bound, where no words set the letter itself."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import prod

from boundkit.papers.survey import shapes
from boundkit.papers.survey.text.discourse import Role, Sentence
from boundkit.papers.survey.text.facts import Fact
from boundkit.syntax import tree
from boundkit.syntax.tree import Node

_OPTIMISES = re.compile(
    r"(?i)\b(?:optimi|minimi)[sz](?:e|ing)(?: this| the (?:above|bound|right.(?:hand.)?side))?"
    r"(?: (?:over|in|with respect to) #\d+)?(?:,|$| (?:gives|yields|we|to get)\b)"
    r"|\boptimal (?:choice|value)\b"
)
_NARROWS = re.compile(r"<|\\leq?\b|\\in\b|(?:>|\\geq?\b)(?!\s*0\s*$)")
_PARAMETERS = ("eta", "lambda", "s", "t", "theta")
_BEST = ("_star", "_opt")


def tuned_values(sentences: Sequence[Sentence], link: Node, newest_first: Sequence[Fact]) -> Iterator[Node]:
    """After "optimising over eta", or "the best is eta* = ...", the equation for eta in the last bound."""
    bounds = (f for f in newest_first if f.role is Role.ASSERTS and shapes.smaller_side(shapes.core(f.node)))
    if not any(map(_optimises, sentences)) or (bound := next(bounds, None)) is None:
        return
    said = shapes.core(bound.node)
    free = [x for x in said.names() if x not in link.names() and _is_free(x, bound, newest_first)]
    if len(free) == 1:
        stated = (shapes.core(fact.node) for fact in newest_first if fact.order > bound.order)
        best = [tree.name(free[0] + mark) for mark in _BEST]
        value = next((each.args[1] for each in stated if each.text == "=" and each.args[0] in best), None)
        value = value or _stationary_point(said.args[said.text[0] == "<"], free[0])
        # A value that depends on the data or on a comparator cannot be chosen beforehand.
        if value and shapes.is_of_constants(value):
            yield tree.relation(tree.name(free[0]), "=", value)


def _optimises(sentence: Sentence) -> bool:
    """Over all values, unlike "over eta <= 1/L"."""
    is_narrowed = any(_NARROWS.search(formula.text) for formula in sentence.formulas)
    return bool(_OPTIMISES.search(sentence.words)) and not is_narrowed


def _is_free(letter: str, bound: Fact, facts: Sequence[Fact]) -> bool:
    """Whether only its sign was given. Any other condition on it might exclude the best value."""
    x = tree.name(letter)
    said = ((shapes.core(f.node), f.role) for f in (*facts, *bound.hypotheses) if letter in f.names)
    given = (node for node, role in said if role is not Role.ASSERTS or x in node.args)
    is_narrowed = letter not in _PARAMETERS or re.search("small|large", bound.words)
    return not is_narrowed and all({*node.args} == {x, tree.number(0)} and node.text != "=" for node in given)


def _stationary_point(bound: Node, letter: str) -> Node | None:
    """Of a/x + b x, or of exp(a x^2 - b x): a sum of two powers of the letter, or a function of one."""
    while len(inside := [part for part in bound.args if letter in part.names()]) == 1:
        if bound.kind not in shapes.ARITHMETIC:
            return None
        bound = inside[0]
    if bound.kind != "add" or len(inside) != 2:
        return None
    x = tree.name(letter)
    low, high = sorted(map(_factors, inside), key=lambda factors: factors[x])
    p, q = low[x], high[x]
    # The slope of a x^p + b x^q is 0 where x^(q - p) = -p a / (q b).
    low.subtract(high)
    del low[x]
    if p == q or p * q == 0 or any(letter in factor.names() for factor in low):
        return None
    ratio = _written(Fraction(-p, q), low)
    if q - p == 2:
        return tree.call("sqrt", ratio)
    return ratio if q - p == 1 else Node("power", (ratio, tree.number(Fraction(1, q - p))))


def _factors(term: Node) -> Counter[Node]:
    """With their exponents."""
    if term.kind == "power" and term.args[1].text in ("2", "3"):
        parts, exponents = term.args[:1], [int(term.args[1].text)]
    elif term.kind in ("multiply", "divide"):
        parts, exponents = term.args, [1, -1] if term.kind == "divide" else [1] * len(term.args)
    elif term.kind == "negate":
        parts, exponents = (Node("number", text="-1"), *term.args), [1, 1]
    else:
        return Counter([term])
    found = Counter[Node]()
    for part, exponent in zip(parts, exponents, strict=True):
        found.update({factor: times * exponent for factor, times in _factors(part).items()})
    return found


def _written(number: Fraction, factors: Counter[Node]) -> Node:
    numerals = [each for each in factors if each.kind == "number" and tree.value_of(each)]
    number *= prod(tree.value_of(each) ** factors.pop(each) for each in numerals)

    def side(whole: int, powers: Counter[Node]) -> list[Node]:
        raised = (f if n == 1 else Node("power", (f, tree.number(n))) for f, n in powers.items())
        return [*[tree.number(whole)] * (whole != 1), *raised]

    return tree.quotient(
        side(abs(number.numerator), +factors), side(number.denominator, -factors), number < 0
    )
