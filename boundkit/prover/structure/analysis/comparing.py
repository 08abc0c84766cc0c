"""Claims about integrals and series: put in their values, or bring them to one range and compare."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from boundkit.kernel.analysis import Cut, Linear, PartialSums, Rectangles, Substitute
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Integrate, Split
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, matching, props, terms
from boundkit.logic.calculus import derivative, has_derivative
from boundkit.logic.polynomials import apart
from boundkit.logic.props import Prop, ge
from boundkit.logic.solving import roots
from boundkit.logic.terms import ONE, ZERO, Term
from boundkit.prover.search import Prover, first
from boundkit.prover.structure import merging
from boundkit.prover.structure.analysis import integrals, plans, series, tails
from boundkit.prover.structure.analysis.plans import Plan, Step
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.search import StructureSearch, atoms, ground, sides, with_atoms


def _found(statements: Sequence[Prop], *ops: str) -> list[Term]:
    return [atom for atom in atoms(*sides(*statements)) if atom.op in ops]


def _value_of(search: StructureSearch, goal: Goal, binder: Term) -> Plan | None:
    return (integrals.value_of if binder.op == "area" else series.value_of)(search, goal, binder)


def evaluate(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    for binder in _found([goal.conclusion, *ground(goal)], "area", "series"):
        try:
            if plan := _value_of(search, goal, binder):
                return plans.put_in(
                    search, binder, plan, partial(plans.condition, search, depth), depth, goal
                )
        except integrals.UnorderedError as error:
            if proof := plans.by_cases(search, error.comparison, depth, goal):
                return proof
    return None


def _wanted_bounds(goal: Goal, binder: Term) -> list[int]:
    """1 if a bound from above may help the conclusion, and -1 for one from below."""
    line = merging.tangent(goal.inequality.term, [binder])
    holds = plans.seeming(goal)
    return [way for way in (1, -1) if not line or not holds(ge(way * line[0][binder]))]


def _claimed_bound(goal: Goal, binder: Term) -> Term | None:
    line = merging.tangent(goal.inequality.term, [binder])
    return -line[1] / line[0][binder] if line and line[2] else None


def _seems_enough(goal: Goal, binder: Term, bound: Term) -> bool:
    claim = props.map_terms(goal.conclusion, partial(with_atoms, values={binder: bound}))
    return not plans.is_plain(claim) or plans.seeming(goal)(claim)


def _series_bounds(search: StructureSearch, goal: Goal, whole: Term, depth: int) -> Iterator[Sequence[Step]]:
    j, _ = plans.inside(goal, whole)
    for way in _wanted_bounds(goal, whole):
        if plans.is_explicit(binders.body_at(whole, j), j):
            bounds = series.integral_bounds(search, goal, whole, way)
            yield from (plan.steps for plan in bounds if _seems_enough(goal, whole, plan.value))
        if depth >= 1 and (bound := _claimed_bound(goal, whole)):
            law = PartialSums(whole, binders.function([j.name], bound), bound, way)
            yield [search.named(law, "since that bounds every partial sum")]
        for head in (Split(whole, whole.args[1] + count) for count in (0, 15) if depth >= 1):
            if head.parts[0].is_scalar and _seems_enough(goal, whole, head.parts[0]):
                yield [head]


def _majorants(goal: Goal, binder: Term) -> Iterator[Term]:
    """The binder, with the bound that a hypothesis sets in place of a function in its body."""
    x, inside = plans.inside(goal, binder)
    body, unknown = binders.body_at(binder, x), terms.var("t#")
    for atom in (atom for atom in atoms(body) if x.name in atom.variables):
        for fact in props.relations(inside.context.facts(atom)):
            for bound in roots(with_atoms(fact.term, {atom: unknown}), unknown.name):
                if plans.is_explicit(bounded := with_atoms(body, {atom: bound}), x) and bounded is not ZERO:
                    yield binders.with_body(binder, x, bounded)


def _by_majorant(search: StructureSearch, goal: Goal, binder: Term) -> Iterator[Sequence[Step]]:
    for majorant in dict.fromkeys(_majorants(goal, binder)):
        plan = _value_of(search, goal, majorant)
        for way in _wanted_bounds(goal, binder) if plan and _seems_enough(goal, binder, plan.value) else ():
            assert plan
            yield [Integrate(((majorant, ONE * way), (binder, -ONE * way))), *plan.steps]


def bound(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """For an integral or a series that has no closed form."""
    for binder in _found([goal.conclusion], "area", "series") if goal.is_inequality else ():
        finish = partial(close, search)
        try:
            if proof := plans.by_any(search, _by_majorant(search, goal, binder), finish, depth, goal):
                return proof
        except integrals.UnorderedError:
            continue
        bounds = _series_bounds(search, goal, binder, depth) if binder.op == "series" else ()
        if proof := plans.by_any(search, bounds, finish, depth, goal):
            return proof
    return None


def _weights(goal: Goal, binder: Term) -> Iterator[Term]:
    x, _ = plans.inside(goal, binder)
    for monomial in apart(binders.body_at(binder, x), x.name):
        explicit = terms.mul(*(factor for factor in terms.factors(monomial) if plans.is_explicit(factor, x)))
        yield from (binders.with_body(binder, x, weight) for weight in (explicit, ONE, x))
        yield from (binders.with_body(binder, x, f) for f in terms.factors(explicit) if f is not explicit)


def with_weights(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Spreads what is no integral over the range, in proportion to a weight whose integral is known."""

    def pointwise(weight: Term, informed: Goal) -> Proof | None:
        return merging.over_range(search, informed, weight) or merging.by_tangent(search, informed, depth)

    weights = (
        weight for binder in _found([goal.conclusion], "area", "series") for weight in _weights(goal, binder)
    )
    for weight in dict.fromkeys(weights):
        try:
            plan = _value_of(search, goal, weight) if weight not in goal.parts else None
        except integrals.UnorderedError:
            continue
        if plan and plan.value is not ZERO:
            steps = [props.statement(terms.finite(weight)), *plan.steps]
            if not goal.shows(props.ne(plan.value)):
                steps = [props.gt(plan.value), *steps]
            if proof := plans.carry_out(search, steps, partial(pointwise, weight), depth, goal):
                return proof
            if weight.args[0] is ONE and not plans.seeming(goal)(props.gt(plan.value)):
                return plans.by_cases(search, props.gt(plan.value), depth, goal)
    return None


def _cuts(goal: Goal, areas: list[Term]) -> Iterator[Cut]:
    """Each integral is cut where another ends, and an interval is always written in one way."""
    spans = {area: plans.ends_of(goal, area) for area in areas}
    points = [end for ends in spans.values() for end in ends if end]
    for area, (low, high) in spans.items():
        cut = Cut(area, (low, *integrals.in_order_between(goal, points, (low, high)), high))
        if cut.parts != [area]:
            yield cut


def _rewritten(
    search: StructureSearch, law: Step, old: Term, new: Term, then: Prover, depth: int, goal: Goal
) -> Proof | None:
    return plans.carry_out(search, [law], partial(search.replacing, [(old, new)], then), depth, goal)


def align(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    areas = _found([goal.conclusion, *ground(goal)], "area")
    try:
        for cut in _cuts(goal, areas) if len(areas) > 1 else ():
            if proof := _rewritten(
                search, cut, cut.area, terms.add(*cut.parts), search.at(depth), depth, goal
            ):
                return proof
    except integrals.UnorderedError as error:
        return plans.by_cases(search, error.comparison, depth, goal)
    return None


def separate(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Takes the explicit part out of an integrand."""
    for binder in _found([goal.conclusion], "area", "series"):
        x, _ = plans.inside(goal, binder)
        parts = [share * part for part, share in apart(binders.body_at(binder, x), x.name).items()]
        explicit = [part for part in parts if plans.is_explicit(part, x)]
        if 0 < len(explicit) < len(parts):
            known = binders.with_body(binder, x, terms.add(*explicit))
            rest = binders.with_body(binder, x, terms.add(*parts) - terms.add(*explicit))
            law = Linear(rest, ((binder, ONE), (known, -ONE)))
            if proof := _rewritten(search, law, binder, rest + known, search.at(depth), depth, goal):
                return proof
    return None


def _arguments(binder: Term, x: Term) -> list[tuple[matching.Slot, Term]]:
    """What is in x under each function of the body."""
    body = binders.body_at(binder, x)
    own = [(slot, arg) for slot, arg in matching.arguments(body) if x.name in arg.variables]
    thresholds = (p.args[0] for p in binders.all_parts(body) if p.op in (">", ">="))
    for threshold in thresholds:
        moving = terms.add(*(part for part in terms.summands(threshold) if x.name in part.variables))
        own += [(("@threshold", 0, None), moving)] if moving is not ZERO else []
    return [(slot, arg) for slot, arg in own if matching.is_closed(arg) and plans.is_explicit(arg, x)]


def _links(goal: Goal, area: Term, u: Term, other: Term, x: Term) -> Iterator[Term]:
    """Equations between the variables of two integrals: of the arguments of one function, or affine."""
    for (slot, own), (other_slot, wanted) in product(_arguments(area, u), _arguments(other, x)):
        if slot == other_slot:
            yield own - wanted
    (a, b), (c, d) = plans.ends_of(goal, area), plans.ends_of(goal, other)
    if a and b and c and d and c is not d:
        yield from (u - start - (end - start) / (d - c) * (x - c) for start, end in ((a, b), (b, a)))
    yield u + x
    for binder, own, new in ((area, u, x), (other, x, u)):
        parts = terms.subterms([binders.body_at(binder, own)])
        yield from (p.args[0] - new for p in parts if p.op in ("exp", "log") and own.name in p.variables)
        yield from (-p.args[0] - new for p in parts if p.op == "exp" and own.name in p.variables)


def _substitutions(goal: Goal, area: Term, other: Term) -> Iterator[Substitute]:
    """Changes of variable that seem to give one integral the range of the other."""
    x, inside = plans.inside(goal, other)
    u = terms.var(terms.fresh_name(inside.variables | {x.name}))
    holds = plans.seeming(inside, x)
    for equation in dict.fromkeys(_links(goal, area, u, other, x)):
        for change, inverse in product(roots(equation, u.name), roots(equation, x.name)):
            if change is x or not has_derivative(change, x.name):
                continue
            is_undone = props.eq(terms.substitute(inverse, {u.name: change}), x)
            if holds(binders.membership(area, change)) and holds(is_undone):
                forth, slope = (binders.function([x.name], f) for f in (change, derivative(change, x.name)))
                back = binders.function([u.name], inverse)
                yield Substitute(area, forth, slope, back, *plans.ends_of(goal, other))


def change_variable(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    areas = _found([goal.conclusion], "area")
    for area, other in ((a, b) for a in areas for b in areas if a is not b):
        for law in _substitutions(goal, area, other):
            then = partial(
                search.expanded,
                then=lambda rest: close(search, rest) or merging.pointwise(search, rest, depth),
            )
            if proof := _rewritten(search, law, area, law.result, then, depth, goal):
                return proof
    return None


def _edges(goal: Goal, total: Term, area: Term) -> Iterator[tuple[Term, int]]:
    """Cells of which one edge is where the sum's term takes the integrand, and their direction."""
    (x, _), (i, inside) = (
        plans.inside(goal.assuming(ge(plans.inside(goal, total)[0] ** 2)), area),
        plans.inside(goal, total),
    )
    slots = {slot for slot, arg in _arguments(area, x) if arg is x}
    places = [arg for slot, arg in matching.arguments(binders.body_at(total, i)) if slot in slots]
    for place in dict.fromkeys([*(place for place in places if i.name in place.variables), i]):
        before, after = (terms.substitute(place, {i.name: i + step}) for step in (-1, 1))
        direction = -1 if plans.seeming(inside)(ge(place, after)) else 1
        yield from ((binders.function([i.name], edge), direction) for edge in (before, place))


def sum_against_integral(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    areas = _found([goal.conclusion], "area") if goal.is_inequality else []
    for area, total in ((area, total) for area in areas for total in _found([goal.conclusion], "sum")):
        x, _ = plans.inside(goal, area)
        line = merging.tangent(goal.inequality.term, [area, total])
        scale = -line[0][area] / line[0][total] if line and line[2] else ONE
        function = binders.function([x.name], scale * binders.body_at(area, x))
        for way in _wanted_bounds(goal, total):
            for edge, direction in _edges(goal, total, area):
                law = Rectangles(total, function, edge, way, direction)
                if proof := plans.carry_out(search, [law], partial(_with_cells, search, depth), depth, goal):
                    return proof
    return None


def _with_cells(search: StructureSearch, depth: int, goal: Goal) -> Proof | None:
    return search.expanded(goal, lambda rest: close(search, rest) or align(search, rest, 0))


def compare(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    if not _found([goal.conclusion], "area", "series"):
        return None
    tactics = (tails.as_mean, bound, change_variable, align, sum_against_integral, separate, with_weights)
    return first(tactic(search, goal, depth) for tactic in tactics)
