"""Two sides that are the same but for one part: go straight to that part, and leave the rest unopened.

In c/Pr[A] = c/Pr[B] only the events need comparing, and in E max_i exp(a_i) <= E max_i exp(b_i) only a and b.
"""

from functools import lru_cache, partial
from itertools import combinations, product

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Congruence, Integrate, LeastBound, UpperBound, new_point
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, terms
from boundkit.logic.props import Prop, Rel, eq, ge, rel
from boundkit.logic.terms import ONE, Term
from boundkit.prover.search import DIRECT, Prover
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.descending import is_operator_norm
from boundkit.prover.structure.search import StructureSearch, is_over_coordinates

_GOALS = 120  # A part that resists for longer is seldom all that matters.
_MAX_SUMMANDS = 8
_FUNCTIONS = ("exp", "log", "pow", "max", "abs", "apply")
_MONOTONE = ("exp", "log", "pow", "max", "sup", *binders.INTEGRALS)


def _is_whole(part: Term, is_equation: bool) -> bool:
    """Whether its inside says little by itself, as one coordinate does of a norm."""
    if not is_equation and (part.op not in _MONOTONE or is_operator_norm(part)):
        return True
    core = part.args[0] if part.op == "pow" else part
    return part.op not in (*_FUNCTIONS, *terms.BINDERS) or is_over_coordinates(core)


def _insides(one: Term, other: Term) -> tuple[Term, Term] | None:
    """The one argument in which two values of a function differ, or two binders over one range."""
    if one.op in terms.BINDERS:
        return (one, other) if binders.range_of(one) is binders.range_of(other) else None
    if (one.op, one.name, len(one.args)) != (other.op, other.name, len(other.args)):
        return None
    differing = [(a, b) for a, b in zip(one.args, other.args, strict=True) if a is not b]
    return differing[0] if len(differing) == 1 else None


@lru_cache(maxsize=4096)
def _change(claim: Prop) -> tuple[Term, Term] | None:
    """The innermost two parts, outside all binders, that leave no slack if one is put for the other."""
    summands = terms.summands(claim.term) if isinstance(claim, Rel) and claim.op in (">=", "=") else ()
    shares = [terms.split_coefficient(summand) for summand in summands]
    if len(shares) != 2 or shares[0][0] != -shares[1][0]:
        return None
    (_, left), (_, right) = shares
    own, others = (terms.subterms([side]) for side in (left, right))

    def changed(parts: dict[Term, None], rest: dict[Term, None]) -> list[Term]:
        return [p for p in parts if p.height and p not in rest and not _is_whole(p, claim.op == "=")]

    for one, other in product(changed(own, others), changed(others, own)):
        if (pair := _insides(one, other)) and terms.replace(left, {one: other}) is right:
            return pair
    return None


def _at_each_point(
    search: StructureSearch, larger: Term, smaller: Term, inner: Prover, goal: Goal
) -> Proof | None:
    """Compares two binders over one range by their bodies."""
    direct, x = search.at(DIRECT), new_point(goal)

    def sides(condition: Goal) -> Proof | None:
        if x.name not in condition.variables:
            return direct(condition)
        if larger.op != "sup" or goal.conclusion.op == "=":
            return inner(condition)
        bodies = rules.Have(ge(binders.body_at(larger, x), binders.body_at(smaller, x)))
        finish = partial(search.using, [UpperBound(larger, x)], then=direct, depth=DIRECT)
        return search.by(bodies, condition, inner, finish, sides=direct)

    if goal.conclusion.op == "=":
        return search.using([Congruence(larger, smaller)], goal, direct, sides=sides)
    law = LeastBound(smaller, larger) if larger.op == "sup" else Integrate(((larger, ONE), (smaller, -ONE)))
    return search.using([law], goal, direct, sides=sides)


def _inwards(search: StructureSearch, depth: int, goal: Goal) -> Proof | None:
    if not (pair := _change(goal.conclusion)):
        return search.prove(goal, depth)
    (one, other), inner, direct = pair, partial(_inwards, search, depth), search.at(DIRECT)
    is_equation = goal.conclusion.op == "="
    finish: Prover = partial(search.replacing, [pair], direct) if is_equation else partial(close, search)
    for larger, smaller in (pair,) if is_equation else (pair, pair[::-1]):
        claim = (eq if is_equation else ge)(larger, smaller)
        is_alike = one.op in terms.BINDERS and binders.range_of(one) is binders.range_of(other)
        is_opened = is_alike and not _is_whole(one, is_equation)
        prover = partial(_at_each_point, search, larger, smaller, inner) if is_opened else inner
        if claim == goal.conclusion:
            return prover(goal)
        if is_equation or (goal.conclusion != ge(smaller, larger) and finish(goal.assuming(claim))):
            return search.by(rules.Have(claim), goal, prover, finish, sides=direct)
    return None


def _is_hidden(claim: Prop) -> bool:
    """Whether the change stands where linearity would not reach it."""
    if not isinstance(claim, Rel) or not (pair := _change(claim)):
        return False
    factors = {factor for summand in terms.summands(claim.term) for factor in terms.factors(summand)}
    if not all(part in factors and part.op in binders.INTEGRALS for part in pair):
        return True
    x = terms.var(terms.fresh_name(claim.term.variables))
    larger, smaller = (binders.body_at(part, x) for part in pair)
    return _is_hidden((eq if claim.op == "=" else ge)(larger, smaller))


@lru_cache(maxsize=4096)
def _changes(claim: Prop) -> list[Prop]:
    """The claim as a sum of some with one change each, if it is one and linearity would not do as well."""
    if not isinstance(claim, Rel) or len(summands := terms.summands(claim.term)) > _MAX_SUMMANDS:
        return []
    pairs = [pair for pair in combinations(summands, 2) if _change(rel(claim.op, terms.add(*pair)))]
    parts = [rel(claim.op, terms.add(*pair)) for pair in pairs]
    is_paired_off = len({each for pair in pairs for each in pair}) == len(summands) == 2 * len(pairs)
    return parts if is_paired_off and any(map(_is_hidden, parts)) else []


def by_what_differs(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    if depth == DIRECT or not (parts := _changes(goal.conclusion)):
        return None
    inwards, direct = partial(_inwards, search, depth), search.at(DIRECT)

    def in_turn(waiting: list[Prop], rest: Goal) -> Proof | None:
        if not waiting:
            return direct(rest)
        return search.by(rules.Have(waiting[0]), rest, inwards, partial(in_turn, waiting[1:]), sides=direct)

    with search.limited(_GOALS * (1 + 2 * depth)):
        return in_turn(parts, goal) if parts[1:] else inwards(goal)
    return None
