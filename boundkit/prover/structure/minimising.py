"""Instances of a function's bounds at points that the claim does not name: where a bound is least, and on
the way to a minimiser.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Instantiate, new_point
from boundkit.kernel.quantifiers import Expand, Generalise
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, matching, props, terms
from boundkit.logic.calculus import derivative, has_derivative
from boundkit.logic.polynomials import apart, multiplied_out
from boundkit.logic.props import Prop, ge, gt
from boundkit.logic.solving import linear_form
from boundkit.logic.terms import ONE, ZERO, Term
from boundkit.prover.search import DIRECT, Prover
from boundkit.prover.structure.closing import close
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
    """Each hypothesis that a sum of functions is least at some point, with that point."""
    for universal in universals(goal):
        starts = matching.points(universal, [universal]) if universal.args[0].op == ">=" else []
        yield from ((universal, start) for start in starts if binders.body_at(universal, start) is ONE)


def _convexity(goal: Goal, start: Term, value: Term) -> tuple[Term, Term] | None:
    """The strongest lower bound on a function's value from `start`, with what it adds to the tangent."""
    least, found = terms.apply(value.name, *value.args[:-1], start), []
    for universal in _pairs(goal):
        slack = _slack(universal, start, value.args[-1])
        linear = [
            atom for atom in atoms(slack) if any(name.startswith("gradient#") for name in atom.variables)
        ]
        growth = multiplied_out(value - least - with_atoms(slack, dict.fromkeys(linear, ZERO)))
        leading = [part for part in terms.summands(growth) if part is ZERO or goal.shows(ge(part))]
        if value.name in slack.variables - growth.variables and len(leading) >= min(
            2, len(terms.summands(growth))
        ):
            found.append((universal, growth))
    return max(found, key=lambda pair: pair[1].size, default=None)


def from_minimiser(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """A strongly convex function grows quadratically from its minimiser, with or without a gradient."""
    lemmas: list[tuple[Prop, Prover]] = []
    for minimality, start in _minimisers(goal) if depth >= 1 else ():
        for end in matching.points(minimality, sides(goal.conclusion, *ground(goal)))[:_MAX_POINTS]:
            gap = _slack(minimality, end)
            shares = {
                core: share
                for share, core in map(terms.split_coefficient, terms.summands(gap))
                if core.op == "apply" and core.args[-1] is end
            }
            bounds = {value: bound for value in shares if (bound := _convexity(goal, start, value))}
            growth = terms.add(*(bound[1] * shares[value] for value, bound in bounds.items()))
            if growth is not ZERO and len(bounds) == len(shares) and not goal.shows(ge(gap, growth)):
                convexities = [universal for universal, _ in bounds.values()]
                lemmas.append(
                    (ge(gap, growth), partial(_growth, search, minimality, convexities, start, end, growth))
                )
    then = search.at(0)
    for claim, prover in lemmas:
        then = partial(_having, search, claim, prover, then)
    return then(goal) if lemmas else None


def _having(search: StructureSearch, claim: Prop, prover: Prover, then: Prover, goal: Goal) -> Proof | None:
    return search.by(rules.Have(claim), goal, prover, then)


def _growth(
    search: StructureSearch,
    minimality: Term,
    convexities: list[Term],
    start: Term,
    end: Term,
    growth: Term,
    goal: Goal,
) -> Proof | None:
    """Convexity at the point a share t of the way gives (1 - t) times the growth, for every small t."""
    t, gap = new_point(goal), _slack(minimality, end)
    lengths = [atom.args[2] for atom in atoms(growth) if atom.op == "sum"]
    between = start + t * (end - start)
    if lengths:
        i = terms.unique_variable()
        first, last = (terms.at(point, i, lengths[0]) for point in (start, end))
        between = terms.bind("tuple", i.name, first + t * (last - first), lengths[0])
    nearly = binders.for_all(t.name, props.all_of(gt(t), gt(1, t)), ge(gap, (1 - t) * growth))
    tangents = [Instantiate(convexity, (between, x)) for convexity in convexities for x in (start, end)]
    laws = [Instantiate(minimality, (between,)), *tangents]

    def by_algebra(rest: Goal) -> Proof | None:
        needed = [Expand().expansion(rest).statement(law.statement) for law in laws]
        return search.expanded(rest, partial(close, search, always=needed))

    def at_each_share(rest: Goal) -> Proof | None:
        return search.by(Generalise(t.name), rest, partial(search.using, laws, then=by_algebra))

    def in_the_limit(rest: Goal) -> Proof | None:
        halfway = [Instantiate(binders.universal(nearly) or ZERO, ((growth - gap) / (2 * growth),))]
        absurd = partial(search.using, halfway, then=partial(close, search), depth=DIRECT)
        return search.by(rules.Cases(rest.conclusion), rest, search.at(DIRECT), absurd)

    after_minimality = partial(_having, search, nearly, at_each_share, in_the_limit)
    return search.using([Instantiate(minimality, (end,))], goal, after_minimality)
