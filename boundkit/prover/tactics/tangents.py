"""The tangent line method, at the point where a symmetric inequality is tight."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import product
from math import lcm

from boundkit.certified.point import Point
from boundkit.kernel.goal import Goal
from boundkit.kernel.theorem import Proof
from boundkit.logic import props, terms
from boundkit.logic.calculus import derivative, has_derivative
from boundkit.logic.props import Prop, Rel, ge, gt, rel
from boundkit.logic.solving import without
from boundkit.logic.terms import ONE, ZERO, Term
from boundkit.numeric.sampling import nearby_rational, rounded
from boundkit.prover.search import (
    Prover,
    Search,
    first,
    functions_in,
    plausible,
    sampled_signs,
    seems_true,
    stated_goal,
)
from boundkit.prover.symmetry import centre_of, degree_of
from boundkit.prover.tactics.polynomials import is_rational

_FEWEST_VARIABLES, _HIGHEST_ROOT = 3, 6


def by_adding(
    search: Search, goal: Goal, slacks: Sequence[Term], provers: Sequence[Prover], rest: Prover
) -> Proof | None:
    """Proves that each slack is at least 0, and with `rest` the conclusion less all of them."""
    relation = goal.inequality
    names = [f"s{number}" for number in range(len(slacks))]
    signs = ", ".join(f"{name} >= 0" for name in names)
    law = stated_goal(f"z {relation.op} 0 if z - {' - '.join(names)} {relation.op} 0, {signs}")
    claims = [rel(relation.op, relation.term - terms.add(*slacks)), *map(ge, slacks)]
    steps = []
    for claim, prover in zip(claims, (rest, *provers), strict=True):
        if not (proof := prover(goal.asking(claim))):
            return None
        steps.append(proof)
    values = {"z": relation.term, **dict(zip(names, slacks, strict=True))}
    return search.with_proofs(steps, lambda informed: search.via(law, informed, search.at(0), values), goal)


def _by_variable(term: Term) -> dict[str, Term] | None:
    """The term, less its constant, as a sum of functions of one variable each."""
    pieces: dict[str, Term] = {}
    for part in terms.summands(term):
        if len(part.variables) > 1:
            return None
        for x in part.variables:
            pieces[x] = pieces.get(x, ZERO) + part
    return pieces


def _constraints(goal: Goal) -> Iterator[Term]:
    """Terms that the hypotheses make 0 or positive, with products turned into sums of logarithms."""
    for hypothesis in goal.hypotheses:
        if (
            isinstance(hypothesis, Rel)
            and hypothesis.op in ("=", ">=")
            and len(hypothesis.term.variables) > 1
        ):
            yield hypothesis.term
            if len(parts := terms.summands(hypothesis.term)) == 2:
                ratio = -parts[0] / parts[1]
                if goal.signs.shows(props.gt(ratio)):
                    yield goal.signs.normal(terms.log(ratio))
    yield ZERO


def separate(search: Search, goal: Goal, depth: int) -> Proof | None:
    """For a sum of functions of one variable each: less a multiple of a constraint, each is least there."""
    term = goal.inequality.term
    if depth < 1 or len(term.variables) < _FEWEST_VARIABLES or not (centre := centre_of(goal)):
        return None
    normal, x = goal.signs.normal, min(term.variables)
    if not _by_variable(term):
        return None
    for constraint in _constraints(goal):
        if _by_variable(constraint) is None or not all(has_derivative(t, x) for t in (term, constraint)):
            continue
        own, theirs = (normal(terms.substitute(derivative(t, x), centre)) for t in (term, constraint))
        pieces = _by_variable(
            term - terms.add(*(own / theirs * part for part in terms.summands(constraint)))
            if theirs is not ZERO
            else term
        )
        slacks = [piece - terms.substitute(piece, centre) for piece in (pieces or {}).values()]
        claims = [*map(ge, slacks), rel(goal.inequality.op, term - terms.add(*slacks))]
        if slacks and all(seems_true(goal, claim) for claim in claims):
            alone = partial(_in_one_variable, search, depth)
            if proof := by_adding(search, goal, slacks, [alone] * len(slacks), search.at(0)):
                return proof
    return None


def _in_one_variable(search: Search, depth: int, goal: Goal) -> Proof | None:
    """Under one name, so that a proof for one variable serves the others."""
    if len(names := props.variables_of(goal.conclusion)) != 1:
        return search.prove(goal, 0)
    (x,) = names
    hypotheses: Sequence[Prop] = goal.known
    for other in sorted(goal.variables - names):
        hypotheses = without(hypotheses, other)
    *renamed, conclusion = (props.instantiate(p, {x: terms.var("x")}) for p in (*hypotheses, goal.conclusion))
    return search.via(Goal.of(renamed, conclusion), goal, search.at(depth), {"x": terms.var(x)})


def _root_part(summand: Term) -> Term:
    return terms.mul(*(factor for factor in terms.factors(summand) if not is_rational(factor)))


def _index(root: Term) -> int:
    """The least power of a product of roots that is rational, or 0 if there is none."""
    index = lcm(*(int(terms.split_exponent(factor)[1].q) for factor in terms.factors(root)))
    return index if is_rational(root**index) and index <= _HIGHEST_ROOT else 0


def _newton(root: Term, guess: Term, index: int, is_upper: bool) -> Term:
    """A step of Newton's method for a root, or for its reciprocal. By AM-GM it lands on one known side."""
    ratio = root**index * guess**-index
    if is_upper:
        return guess * (ratio + index - 1) / index
    return guess * ratio * index / ((index - 1) * ratio + 1)


@cache
def _newton_law(index: int, is_upper: bool) -> Goal:
    w, root, guess = map(terms.var, "wxy")
    slack = w * root - w * _newton(root, guess, index, is_upper)
    return Goal.of([ge(-w if is_upper else w), ge(root), gt(guess)], ge(slack))


def _guess(goal: Goal, root: Term, centre: Mapping[str, Term], is_exact: bool) -> Term | None:
    """A simple term that agrees with the root at the centre, and has its degree if the goal has one."""
    value = goal.signs.normal(terms.substitute(root, centre))
    if not (near := nearby_rational(Point().value(value))) or near < 0:
        return None
    value = value if is_exact or value.op == "num" else terms.num(rounded(near, near / 20))
    if degree_of(goal.inequality.term) is None or not (degree := degree_of(root)):
        return value
    total = terms.add(*map(terms.var, sorted(goal.inequality.term.variables)))
    return terms.mul(value, total**degree, terms.substitute(total, centre) ** -degree)


def _guesses(
    goal: Goal, summands: Sequence[Term], centre: Mapping[str, Term]
) -> Iterator[list[tuple[Term, Term]]]:
    """For each summand a root in it, which may take in the other factors, and a guess at that root."""
    sizes = [summand * (1 if 1 in sampled_signs(goal, summand) else -1) for summand in summands]
    for is_exact, roots in product((True, False), (list(map(_root_part, summands)), sizes)):
        guesses = [_guess(goal, root, centre, is_exact) for root in roots]
        if all(guesses):
            yield list(zip(roots, filter(None, guesses), strict=True))
    if degree_of(goal.inequality.term) == 0:
        yield [(size, ONE) for size in sizes]


def _without_common_root(search: Search, goal: Goal) -> Proof | None:
    """Divides by a root that every summand has, and leaves a rational function."""
    relation = goal.inequality
    common = _root_part(terms.summands(relation.term)[0])
    if common is ONE:
        return search.prove(goal, 0)
    values = {f"a{number}": part / common for number, part in enumerate(terms.summands(relation.term))}
    op, total = relation.op, " + ".join(values)
    law = f"{' + '.join(f'k*{name}' for name in values)} {op} 0 if k > 0, {total} {op} 0"
    return search.reduce_to(rel(op, terms.add(*values.values())), goal, 0, law, k=common, **values)


def _with_guesses(
    search: Search, goal: Goal, pairs: Mapping[Term, tuple[Term, Term]], steps: int
) -> Proof | None:
    slacks, provers = [], []
    for summand, (root, guess) in pairs.items():
        index, is_upper = _index(_root_part(root)), 1 not in sampled_signs(goal, summand)
        for _ in range(steps - 1):
            guess = _newton(root, guess, index, is_upper)
        law, values = _newton_law(index, is_upper), {"w": summand / root, "x": root, "y": guess}
        slacks.append(terms.substitute(law.inequality.term, values))
        provers.append(partial(search.via, law, prover=search.at(1), values=values))
    rest = goal.inequality.term - terms.add(*slacks)
    common = _root_part(terms.summands(rest)[0])
    if not all(is_rational(part / common) for part in terms.summands(rest)):
        return None
    claim = rel(goal.inequality.op, rest)
    if not (isinstance(claim, Rel) and plausible(goal, claim)):
        return None
    return by_adding(search, goal, slacks, provers, partial(_without_common_root, search))


def bound_roots(search: Search, goal: Goal, depth: int) -> Proof | None:
    """Replaces each of several roots by a rational function that touches it at the centre."""
    term = goal.inequality.term
    summands = [part for part in terms.summands(term) if not is_rational(part)]
    if depth < 1 or len(term.variables) < 2 or len(summands) < 2 or functions_in(term):
        return None
    if not all(_index(_root_part(part)) for part in summands) or not (centre := centre_of(goal)):
        return None
    if any(len(sampled_signs(goal, part) - {0}) != 1 for part in summands):
        return None
    return first(
        _with_guesses(search, goal, dict(zip(summands, pairs, strict=True)), steps)
        for steps in (1, 2)
        for pairs in _guesses(goal, summands, centre)
    )
