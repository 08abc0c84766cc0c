"""Whole numbers: small cases, induction, and floors."""

from collections.abc import Iterator
from functools import partial

from boundkit.certified.point import Point
from boundkit.kernel import rules
from boundkit.kernel.boxes import outer_box
from boundkit.kernel.goal import Goal
from boundkit.kernel.theorem import Proof
from boundkit.logic import props, terms
from boundkit.logic.props import ge, gt, instantiate, is_integer
from boundkit.logic.solving import without
from boundkit.logic.terms import Term
from boundkit.prover.search import DIRECT, Search, first, functions_in, plausible, seems_true
from boundkit.prover.tactics.sliding import carried_over

_FEW = 24
_FAR = 10**15


def _ranges(goal: Goal) -> Iterator[tuple[str, int, int | None]]:
    """Each integer variable of the conclusion that has a least value, with that and its greatest."""
    whole = [
        name for name in sorted(props.variables_of(goal.conclusion)) if goal.signs.is_integer(terms.var(name))
    ]
    sides = outer_box(goal).sides if whole else {}
    for name in whole:
        low, high = sides[name]
        if abs(low) < _FAR:
            least = int(low.ceil().unique_fmpz())
            least += goal.signs.shows(gt(terms.var(name), least))
            yield name, least, int(high.floor().unique_fmpz()) if abs(high) < _FAR else None


def _apart(search: Search, goal: Goal, whole: Term, least: int, depth: int) -> Proof | None:
    """The case in which an integer has its least value, and the rest."""
    beyond = partial(search.having, [ge(whole, least + 1)], search.at(depth))
    return search.by(rules.Cases(props.eq(whole, least)), goal, search.at(depth), beyond)


def few_values(search: Search, goal: Goal, depth: int) -> Proof | None:
    """Tries each value of an integer that has few."""
    for name, least, most in _ranges(goal) if depth >= 1 else ():
        if most is not None and least <= most < least + _FEW:
            return _apart(search, goal, terms.var(name), least, depth)
    return None


def small_factorials(search: Search, goal: Goal, depth: int) -> Proof | None:
    """Bounds on factorials need a positive argument, and some slack. The cases without are set apart."""
    arguments = [f.args[0] for f in functions_in(goal.inequality.term) if f.op == "logfact"]
    if depth < 1 or not arguments:
        return None
    for argument in arguments:
        if goal.signs.is_integer(argument) and not search.shows(goal, gt(argument), DIRECT):
            return _apart(search, goal, argument, 0, depth)
    ranges = list(_ranges(goal))
    corner = Point({name: terms.num(least) for name, least, _ in ranges})
    if corner.values.keys() == goal.variables and all(map(corner.decide, goal.known)):
        name, least, _ = max(ranges, key=lambda span: span[1])
        if least < _FEW // 4 and corner.decide(props.eq(goal.inequality.term)):
            return _apart(search, goal, terms.var(name), least, depth)
    return None


def least_value_apart(search: Search, goal: Goal, depth: int) -> Proof | None:
    """A bound that is right for large n is often too loose at the first."""
    ranges = _ranges(goal) if depth >= 2 else ()
    return first(_apart(search, goal, terms.var(name), least, depth - 1) for name, least, _ in ranges)


def _induction(search: Search, goal: Goal, name: str, least: int, depth: int) -> Proof | None:
    k = terms.var(goal.fresh(name))
    before, after = (terms.substitute(goal.inequality.term, {name: value}) for value in (k, k + 1))

    def step(case: Goal) -> Proof | None:
        carried = (instantiate(prop, {name: k + 1}) for prop in carried_over(search, case, name, k + 1))
        known = [*without(case.known, name), *carried]
        growth = Goal.of(
            (p for p in known if p != instantiate(goal.conclusion, {name: k})), ge(after, before)
        )
        return search.via(
            growth if plausible(growth) else Goal.of(known, case.conclusion), case, search.at(depth)
        )

    return search.by(rules.Induct(name, least), goal, search.at(depth), step)


def induct(search: Search, goal: Goal, depth: int) -> Proof | None:
    """By showing that the slack never falls or, if it does, with the claim at k as a hypothesis."""
    return first(
        _induction(search, goal, name, least, depth - 1)
        for name, least, _ in (_ranges(goal) if depth >= 1 else ())
        if any(name in function.variables for function in functions_in(goal.inequality.term))
        and seems_true(goal, instantiate(goal.conclusion, {name: terms.num(least)}))
    )


def name_a_floor(search: Search, goal: Goal, depth: int) -> Proof | None:
    """Turns a floor into an integer variable between its bounds."""
    floors = [part for part in props.subterms_of([goal.conclusion]) if part.op == "floor" and part.variables]
    if depth < 1 or not floors:
        return None
    floor, m = floors[-1], terms.var(goal.fresh("m"))
    named = partial(terms.replace, replacements={floor: m})
    *hypotheses, conclusion = (props.map_terms(prop, named) for prop in (*goal.known, goal.conclusion))
    bounds = (is_integer(m), ge(floor.args[0], m), gt(m + 1, floor.args[0]))
    return search.via(Goal.of([*hypotheses, *bounds], conclusion), goal, search.at(depth), {m.name: floor})
