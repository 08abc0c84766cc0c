"""Probabilities of events: the cells of a Venn diagram, the union bound, and Markov's inequality."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Integrate, new_point
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.props import Prop, Rel, all_of, ge, holds, negation
from boundkit.logic.solving import roots
from boundkit.logic.terms import ONE, ZERO, Term
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.preparing import at_once
from boundkit.prover.structure.search import (
    StructureSearch,
    atoms,
    ground,
    integral_of,
    integrals_by_range,
    sides,
    with_atoms,
)

_MAX_BASIC_EVENTS = 4


def _event(body: Term) -> Prop | None:
    factors = terms.factors(body)
    return (
        all_of(*map(props.statement, factors)) if all(part.op in terms.TRUTHS for part in factors) else None
    )


def _holds_on(event: Prop, cell: tuple[Prop, ...]) -> bool:
    if isinstance(event, Rel):
        return event in cell
    return (all if event.op == "and" else any)(_holds_on(part, cell) for part in event.parts)


def by_cells(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Writes each probability as a sum over the cells that a few basic events cut out."""
    x = new_point(goal)
    for group in integrals_by_range(*sides(goal.conclusion, *ground(goal))) if depth >= 1 else ():
        events = {mean: event for mean in group if (event := _event(binders.body_at(mean, x)))}
        basic: list[Prop] = []
        for relation in props.relations(events.values()):
            basic += [] if relation in basic or negation(relation) in basic else [relation]
        if len(events) < 2 or len(basic) > _MAX_BASIC_EVENTS or not binders.mass(group[0]):
            continue
        cells = {
            cell: binders.with_body(group[0], x, holds(all_of(*cell)))
            for cell in product(*((event, negation(event)) for event in basic))
        }
        laws = [Integrate(tuple((mean, ONE) for mean in cells.values()), -ONE, "=")]
        for mean, event in events.items():
            parts = [(part, -ONE) for cell, part in cells.items() if _holds_on(event, cell)]
            laws.append(Integrate(((mean, ONE), *parts), ZERO, "="))
        laws += [Integrate(((mean, ONE),), ZERO, "=") for mean in cells.values()]
        laws = [search.named(law, "by cutting the events into disjoint cells") for law in laws]
        if proof := search.using(
            search.usable(laws, goal, partial(at_once, search)), goal, partial(close, search)
        ):
            return proof
    return None


def _over_finite_range(binder: Term, i: Term, body: Term) -> Term | None:
    """The sum of a body over the range of a maximum or a "for all"."""
    guard = binders.membership(binder, i)
    for part in props.relations([guard]) if binders.finite_range(binder) else ():
        if part.term.name == "@in":
            return terms.bind("total", i.name, body, part.term.args[1])
    ends = [(i - p.term, i + p.term) for p in props.relations([guard]) if p.op == ">="]
    firsts, lasts = ([pair[side] for pair in ends if i.name not in pair[side].variables] for side in (0, 1))
    return terms.bind("sum", i.name, body, firsts[0], lasts[0]) if binders.finite_range(binder) else None


def _union_bounds(mean: Term, x: Term) -> Iterator[Integrate]:
    """What happens at the worst index happens at some index."""
    body, i = binders.body_at(mean, x), terms.unique_variable()
    for binder in (part for part in terms.subterms([body]) if part.op in ("sup", "forall")):
        at_index = terms.replace(body, {binder: binders.body_at(binder, i)})
        for whole, part in ((body, at_index), (1 - body, 1 - at_index))[: 1 + (body.op in terms.TRUTHS)]:
            if whole is not body:
                part = holds(negation(props.statement(at_index))) if at_index.op in terms.TRUTHS else part
            if x.name in binder.variables and (total := _over_finite_range(binder, i, part)):
                yield from integral_of(mean, x, total - whole)


def _markov(goal: Goal, mean: Term, group: list[Term], x: Term) -> Iterator[Integrate]:
    """Where a quantity passes a threshold, so does each increasing function of it."""
    event, t = binders.body_at(mean, x), terms.var("t#")
    slack = event.args[0]
    moving = [atom for atom in atoms(slack) if x.name in atom.variables]
    inner = [atom for atom in atoms(slack) if binders.range_of(atom) is binders.range_of(mean)]
    yield from integral_of(mean, x, slack * event)
    yield from integral_of(mean, x, slack * (event - 1))
    for other in dict.fromkeys([*inner, *group]):
        size = binders.body_at(other, x)
        if size.op in terms.TRUTHS or not goal.shows(ge(other)):
            continue
        for quantity in (size, *moving):
            plain, as_function = (with_atoms(term, {quantity: t}) for term in (slack, size))
            if x.name not in plain.variables | as_function.variables:
                for level in (with_atoms(as_function, {t: root}) for root in roots(plain, t.name)[:2]):
                    for beyond in (event, 1 - event):
                        yield from integral_of(mean, x, size - level * beyond)
                break


def bounds(goal: Goal, mean: Term, group: list[Term], x: Term) -> Iterator[tuple[Integrate, str]]:
    if mean.op in binders.PROBABILITIES:
        yield from ((law, "by the union bound") for law in _union_bounds(mean, x))
    if mean.args[0].op in (">", ">=") and mean.args[0].args[0].op != "apply":
        yield from ((law, "by Markov's inequality") for law in _markov(goal, mean, group, x))
