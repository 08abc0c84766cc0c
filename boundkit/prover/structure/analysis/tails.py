"""An integral of tail probabilities as a mean: E[X] is the integral of Pr[X > t] over t > 0, if X >= 0."""

from functools import partial

from boundkit.kernel import rules
from boundkit.kernel.analysis import Tonelli, exists
from boundkit.kernel.goal import Goal
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.props import ge
from boundkit.logic.terms import Term
from boundkit.prover.search import DIRECT, first
from boundkit.prover.structure.analysis import integrals, plans
from boundkit.prover.structure.search import StructureSearch, atoms, sides

_X = terms.var("tail#")
_MOST_CASES = 3


def _with_number(event: Term, t: Term, outcome: Term) -> tuple[Term, Term] | None:
    """1[X(w) > t] with a plain number for X(w), and that X(w)."""
    comparisons = [part for part in terms.subterms([event]) if part.op in (">", ">=")]
    if len(comparisons) != 1:
        return None
    (comparison,) = comparisons
    gap = comparison.args[0]
    random = terms.add(*(part for part in terms.summands(gap) if t.name not in part.variables))
    plain = terms.replace(event, {comparison: terms.rebuilt(comparison, gap - random + _X)})
    return (plain, random) if outcome.name in random.variables - plain.variables else None


def _value(search: StructureSearch, goal: Goal, area: Term, splits: int = _MOST_CASES) -> Term | None:
    """By cases, where it depends on how X lies to the ends of the range."""
    try:
        plan = integrals.value_of(search, goal, area)
        return plan.value if plan else None
    except integrals.UnorderedError as error:
        case = error.comparison
    if not splits:
        return None
    then, otherwise = (
        _value(search, goal.assuming(c), area, splits - 1) for c in (case, props.negation(case))
    )
    return terms.choice(props.holds(case), then, otherwise) if then and otherwise else None


def _as_mean(search: StructureSearch, goal: Goal, area: Term, depth: int) -> Proof | None:
    t, inside = plans.inside(goal, area)
    body = binders.body_at(area, t)
    means = [factor for factor in terms.factors(body) if factor.op == "mean" and t.name in factor.variables]
    if len(means) != 1:
        return None
    (tail,), weight = means, body / means[0]
    outcome, at_outcome = plans.inside(inside, tail)
    event = binders.body_at(tail, outcome)
    if not (found := _with_number(event, t, outcome)):
        return None
    plain, random = found
    signs = [ge(_X)] if search.prove(at_outcome.asking(ge(random)), DIRECT) else []
    known = Goal.of([*filter(plans.is_plain, goal.known), *signs], props.TRUE)
    inner = binders.with_body(area, t, weight * plain)
    if not (value := _value(search, known, inner)):
        return None
    mean = binders.with_body(tail, outcome, terms.substitute(value, {_X.name: random}))
    law = Tonelli(area, binders.function([t.name, outcome.name], weight * event), mean)
    replaced = partial(search.replacing, [(area, mean)], search.at(depth))
    # The inner integral is worked out for any number, and then taken at each outcome.
    lemma = known.asking(props.all_of(exists(inner), props.eq(inner, value)))
    everywhere = ((outcome, binders.membership(tail, outcome)),)
    at_each = rules.Apply(lemma, ((_X.name, random),), "By integrating at each outcome", everywhere)
    swapped = partial(search.using, [law], then=replaced, depth=depth)
    return search.by(at_each, goal, search.at(depth), swapped, sides=search.at(depth))


def as_mean(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    areas = (atom for atom in atoms(*sides(goal.conclusion)) if atom.op == "area")
    return first(_as_mean(search, goal, area, depth) for area in areas)
