"""Instances of a function's bounds at points that the claim does not name: where a bound is least, and on
the way to a minimiser.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Instantiate, new_point
from boundkit.kernel.quantifiers import Generalise
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, matching, props, terms
from boundkit.logic.calculus import derivative, has_derivative
from boundkit.logic.polynomials import apart, multiplied_out
from boundkit.logic.props import ge, gt
from boundkit.logic.solving import linear_form
from boundkit.logic.terms import ZERO, Term
from boundkit.prover.search import DIRECT
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.preparing import expand
from boundkit.prover.structure.search import StructureSearch, atoms, ground, sides, universals, with_atoms

_MAX_POINTS = 3


def _pairs(goal: Goal) -> list[Term]:
    """Inequalities for all x and y."""
    return [
        term for term in universals(goal) if term.args[0].op == "forall" and term.args[0].args[0].op == ">="
    ]


def _slack(universal: Term, *values: Term) -> Term:
    for value in values:
        universal = binders.body_at(universal, value) if universal.op == "forall" else universal
    return universal.args[0] if universal.op == ">=" else ZERO


def _turning_point(slack: Term, y: Term) -> Term | None:
    """Where a quadratic in the number or the vector y is stationary."""
    t, i = terms.var("t#"), terms.unique_variable()
    sums = [atom for atom in atoms(slack) if y.name in atom.variables]
    if any(atom.op != "sum" for atom in sums):
        return None
    coordinate = terms.at(y, i, sums[0].args[2]) if sums else y
    pointwise = with_atoms(slack, {atom: binders.body_at(atom, i) for atom in sums})
    plain = with_atoms(pointwise, {coordinate: t})
    if y.name in plain.variables or not has_derivative(plain, t.name):
        return None
    line = linear_form(multiplied_out(derivative(plain, t.name)), t.name)
    if not line:
        return None
    return terms.bind("tuple", i.name, -line[1] / line[0], sums[0].args[2]) if sums else -line[1] / line[0]


def _steps(goal: Goal) -> Iterator[Instantiate]:
    """A bound f(y) <= a quadratic in y, at the y where that is least: a gradient step."""
    y, nearby = new_point(goal), [*sides(goal.conclusion, *ground(goal)), *universals(goal)]
    for universal in _pairs(goal):
        for x in matching.points(universal, nearby)[:_MAX_POINTS]:
            slack = _slack(universal, x, y)
            values = [atom for atom in atoms(slack) if atom.op == "apply" and y in atom.args]
            if len(values) == 1 and goal.shows(gt(-apart(slack, y.name).get(values[0], ZERO))):
                step = _turning_point(with_atoms(slack, {values[0]: ZERO}), y)
                yield from [Instantiate(universal, (x, step))] if step else []


def by_gradient_step(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """For a smooth function that is bounded below."""
    has_floor = any(term.args[0].op == ">=" for term in universals(goal))
    laws = (
        search.usable(islice(_steps(goal), _MAX_POINTS), goal, search.at(DIRECT))
        if depth and has_floor
        else []
    )
    laws = [search.named(law, "by smoothness, at a gradient step") for law in laws]
    return search.using(laws, goal, search.at(0)) if laws else None


def _minimisers(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """Each hypothesis f(x) <= f(z) for all z, with its f(x)."""
    z = new_point(goal)
    for universal in universals(goal):
        slack = _slack(universal, z)
        for there in (atom for atom in atoms(slack) if atom.op == "apply" and atom.args[-1] is z):
            if (least := there - slack).op == "apply" and least.name == there.name:
                yield universal, least


def from_minimiser(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """A strongly convex function grows quadratically from its minimiser, with or without a gradient."""
    for minimality, least in _minimisers(goal) if depth >= 1 else ():
        values = (atom for atom in atoms(*sides(goal.conclusion, *ground(goal))) if atom.name == least.name)
        for value in (value for value in values if value.args[:-1] == least.args[:-1] and value is not least):
            for convexity in _pairs(goal):
                # What is left of the inequality without its first-order terms.
                slack = _slack(convexity, least.args[-1], value.args[-1])
                linear = [
                    atom
                    for atom in atoms(slack)
                    if any(
                        part.op == "apply" and part.name != least.name and least.args[-1] in part.args
                        for part in binders.all_parts(atom)
                    )
                ]
                growth = value - least - with_atoms(slack, dict.fromkeys(linear, ZERO))
                if (
                    growth is not ZERO
                    and least.name not in growth.variables
                    and ge(value - least, growth) not in goal.hypotheses
                ):
                    lemma = partial(_growth, search, minimality, convexity, least, value, growth)
                    if proof := search.by(rules.Have(ge(value - least, growth)), goal, lemma, search.at(0)):
                        return proof
    return None


def _growth(
    search: StructureSearch,
    minimality: Term,
    convexity: Term,
    least: Term,
    value: Term,
    growth: Term,
    goal: Goal,
) -> Proof | None:
    """Convexity at the point a share t of the way gives (1 - t) times the growth, for every small t."""
    t, start, end, gap = new_point(goal), least.args[-1], value.args[-1], value - least
    lengths = [atom.args[2] for atom in atoms(growth) if atom.op == "sum"]
    between = start + t * (end - start)
    if lengths:
        i = terms.unique_variable()
        first, last = (terms.at(point, i, lengths[0]) for point in (start, end))
        between = terms.bind("tuple", i.name, first + t * (last - first), lengths[0])
    nearly = binders.for_all(t.name, props.all_of(gt(t), gt(1, t)), ge(gap, (1 - t) * growth))
    laws = [
        Instantiate(minimality, (between,)),
        *(Instantiate(convexity, (between, x)) for x in (start, end)),
    ]
    by_algebra = partial(expand, search, partial(close, search, always=[law.statement for law in laws]))

    def at_each_share(rest: Goal) -> Proof | None:
        return search.by(Generalise(t.name), rest, partial(search.using, laws, then=by_algebra))

    def in_the_limit(rest: Goal) -> Proof | None:
        universal = binders.universal(nearly) or ZERO
        halfway = [Instantiate(universal, ((growth - gap) / (2 * growth),))]
        absurd = partial(search.using, halfway, then=partial(close, search), depth=DIRECT)
        return search.by(rules.Cases(rest.conclusion), rest, search.at(DIRECT), absurd)

    def after_minimality(rest: Goal) -> Proof | None:
        return search.by(rules.Have(nearly), rest, at_each_share, in_the_limit)

    return search.using([Instantiate(minimality, (end,))], goal, after_minimality)
