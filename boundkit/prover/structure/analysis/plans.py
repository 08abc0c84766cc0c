"""A plan is some laws, to be used one after another. This module has what all plans are made with."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from boundkit.certified import balls
from boundkit.certified.point import Point
from boundkit.kernel import rules
from boundkit.kernel.calculus import End
from boundkit.kernel.goal import Goal, RuleError
from boundkit.kernel.laws import new_point
from boundkit.kernel.limits import Limits
from boundkit.kernel.quantifiers import Law
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.props import Junction, Prop, Rel, ge
from boundkit.logic.solving import linear_form
from boundkit.logic.terms import Term
from boundkit.prover.proving import deepening
from boundkit.prover.search import DIRECT, Prover, first, samples
from boundkit.prover.structure.search import StructureSearch, sides

Step = Law | Prop  # A statement is proved on the way.
Ends = tuple[Term | None, Term | None]  # None is infinite.


@dataclass(frozen=True)
class Plan:
    """Steps after which some binder is known to equal `value`."""

    steps: tuple[Step, ...]
    value: Term


def is_plain(prop: Prop) -> bool:
    return all(term.is_scalar for term in sides(prop))


def is_explicit(term: Term, x: Term) -> bool:
    """Whether the term holds no function of x that is not given by a formula."""
    return not any(p.op in ("apply", "at") and x.name in p.variables for p in binders.all_parts(term))


def _has_integral(prop: Prop) -> bool:
    return any(part.op in ("area", "series") for term in sides(prop) for part in binders.all_parts(term))


def condition(search: StructureSearch, depth: int, goal: Goal) -> Proof | None:
    """Most conditions are about plain numbers, and need no hypothesis that is not."""
    if is_plain(goal.conclusion):
        scalar = partial(deepening, search.scalar, max_depth=search.level + 1)
        proof = search.keeping(filter(is_plain, goal.known), goal, scalar)
        if proof or goal.is_scalar:
            return proof
    if not _has_integral(goal.conclusion):
        # What a plan has shown so far would only be evaluated again.
        return search.keeping((p for p in goal.known if not _has_integral(p)), goal, search.at(depth))
    return search.prove(goal, depth)


def carry_out(
    search: StructureSearch, steps: Sequence[Step], then: Prover, depth: int, goal: Goal
) -> Proof | None:
    if not steps:
        return then(goal)
    step, rest = steps[0], partial(carry_out, search, steps[1:], then, depth)
    conditions = partial(condition, search, depth)
    if isinstance(step, Rel | Junction):
        return search.by(rules.Have(step), goal, rest, sides=conditions)
    return search.using([step], goal, rest, sides=conditions)


def by_any(
    search: StructureSearch, plans: Iterable[Sequence[Step]], then: Prover, depth: int, goal: Goal
) -> Proof | None:
    return first(carry_out(search, steps, then, depth, goal) for steps in plans)


def by_cases(search: StructureSearch, comparison: Prop, depth: int, goal: Goal) -> Proof | None:
    if comparison in goal.hypotheses or props.negation(comparison) in goal.hypotheses:
        return None
    return search.by(rules.Cases(comparison), goal, search.at(depth), search.at(depth))


def put_in(
    search: StructureSearch, binder: Term, plan: Plan, then: Prover, depth: int, goal: Goal
) -> Proof | None:
    """Replaces a binder by its value. Nothing else that the plan shows is kept."""
    derived = partial(carry_out, search, plan.steps, partial(_by_algebra, search), depth)
    replaced = partial(search.replacing, [(binder, plan.value)], then)
    claim = rules.Have(props.eq(binder, plan.value))
    return search.by(claim, goal, derived, replaced, sides=partial(condition, search, depth), last_first=True)


def _by_algebra(search: StructureSearch, goal: Goal) -> Proof | None:
    return search.prove(goal, DIRECT)


def _holds_at(point: Point, prop: Prop) -> bool:
    """Two sides that rounding cannot tell apart are taken to be equal."""
    truth = point.glance(prop)
    if truth is None and isinstance(prop, Rel) and prop.op in (">=", "="):
        return balls.is_known(point.value(prop.term))
    return bool(truth)


def seeming(goal: Goal, *about: Term) -> Callable[[Prop], bool]:
    """Whether a statement about the goal's variables, or those of some terms, seems always true."""
    names = goal.variables.union(*(term.variables for term in about))
    plain = Goal.of(filter(is_plain, goal.known), ge(terms.add(*map(terms.var, names))))

    def holds(prop: Prop) -> bool:
        if goal.shows(prop):
            return True
        points = samples(plain) if is_plain(prop) and props.variables_of(prop) <= names else ()
        return bool(points) and all(_holds_at(point, prop) for point in points)

    return holds


def inside(goal: Goal, binder: Term) -> tuple[Term, Goal]:
    x = new_point(goal, binder)
    return x, goal.assuming(binders.membership(binder, x))


def bounds_on(goal: Goal, guard: Prop, x: Term) -> Iterator[tuple[int, Term]]:
    """Each bound that a guard sets, with 1 if it is from below and -1 if from above."""
    for part in props.conjuncts(guard):
        if isinstance(part, Rel) and part.op in (">", ">=") and x.name in part.term.variables:
            for size in (p for p in terms.subterms([part.term]) if p.op == "abs"):
                for way in (1, -1):
                    if goal.shows(ge(0, terms.replace(part.term, {size: size + 1}) - part.term)):
                        yield from bounds_on(
                            goal, ge(terms.replace(part.term, {size: way * size.args[0]})), x
                        )
            if line := linear_form(part.term, x.name):
                yield from (
                    (way, -line[1] / line[0]) for way in (1, -1) if goal.shows(props.gt(way * line[0]))
                )


def ends_of(goal: Goal, binder: Term) -> Ends:
    """The tightest bounds that the guard seems to set."""
    x = new_point(goal, binder)
    holds, found = seeming(goal, binder), dict[int, Term]()
    for way, place in bounds_on(goal, binders.membership(binder, x), x):
        if way not in found or holds(ge(way * (place - found[way]))):
            found[way] = place
    return found.get(1), found.get(-1)


def limit_at(goal: Goal, term: Term, x: Term, end: End) -> Plan | None:
    """The limit, after the signs that the kernel must be told to find it."""
    with suppress(RuleError):
        return Plan((), end.value(goal, term, x.name))
    seems, guessed = seeming(goal, term), dict[Prop, None]()

    def guess(prop: Prop) -> bool:
        if seems(prop):
            guessed[prop] = None
        return prop in guessed

    with suppress(RuleError):
        end.limit(term, x.name, Limits.given(goal.known, term, end.place or x, guess=guess))
        return Plan(tuple(guessed), end.value(goal.assuming(*guessed), term, x.name))
    return None
