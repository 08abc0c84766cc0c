"""Sums and products, by induction with a bound from the claim, a closed form or an integral."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial

from boundkit.elaborate.display import term_tree
from boundkit.elaborate.lowering import Lowering
from boundkit.errors import BoundkitError
from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.series import Telescope, Tilt
from boundkit.kernel.theorem import Proof
from boundkit.logic import props, terms
from boundkit.logic.props import ge
from boundkit.logic.ring import collected
from boundkit.logic.solving import linear_form
from boundkit.logic.terms import Term
from boundkit.prover.search import DIRECT, Search, plausible

_LARGEST_BODY = 30


@lru_cache(maxsize=256)
def _by_sympy(operation: str, body: Term, index: str, first: Term, j: str) -> Term | None:
    """SymPy's summation, product or integral from `first` to j, in its general case."""
    import sympy

    from boundkit.syntax.from_sympy import from_sympy
    from boundkit.syntax.to_sympy import to_sympy

    names = sorted({index, j, *body.variables, *first.variables})
    plain = {name: terms.var(f"v{number}") for number, name in enumerate(names)}
    positive = {
        sympy.Symbol(v.name): sympy.Symbol(v.name, positive=True, integer=name in (index, j) or None)
        for name, v in plain.items()
    }
    body_, first_, index_, j_ = (
        to_sympy(term_tree(terms.substitute(term, plain))).subs(positive)
        for term in (body, first, terms.var(index), terms.var(j))
    )
    with suppress(BoundkitError, NotImplementedError, sympy.PolynomialError):
        found = getattr(sympy, operation)(body_, (index_, first_, j_))
        general = found.replace(
            sympy.Piecewise, lambda *cases: max((case[0] for case in cases), key=sympy.count_ops)
        )
        return Lowering({v.name: terms.var(name) for name, v in plain.items()}).term(from_sympy(general))
    return None


def _rules(goal: Goal, series: Term, depth: int) -> Iterator[Telescope]:
    (body, first, last), name = series.args, goal.fresh("j")
    j, unknown = terms.var(name), terms.var(goal.fresh("S"))
    for relation in props.relations([goal.conclusion]):
        line = linear_form(collected(terms.replace(relation.term, {series: unknown})), unknown.name)
        for n in sorted(last.variables - body.variables - first.variables) if line else ():
            if line and (reach := linear_form(last - j, n)):
                claimed = terms.substitute(-line[1] / line[0], {n: -reach[1] / reach[0]})
                ways = (0,) if relation.op == "=" else (1, -1)
                yield from (
                    Telescope(series, claimed, name, way, skip) for skip in (False, True) for way in ways
                )
    if depth < 2 or body.size > _LARGEST_BODY:
        return
    if closed := _by_sympy("summation" if series.op == "sum" else "product", body, series.name, first, name):
        yield Telescope(series, closed, name, 0)
    if series.op == "sum" and (area := _by_sympy("integrate", body, series.name, first, name)):
        opening = terms.substitute(body, {series.name: first})
        for way in (1, -1):
            yield Telescope(series, opening + area, name, way, skip=True)
            yield Telescope(series, terms.substitute(area, {name: j + 1}), name, way)


def _as_unknown(search: Search, series: Term, depth: int, goal: Goal) -> Proof | None:
    name = goal.fresh("S")
    *hypotheses, conclusion = (
        props.map_terms(prop, lambda term: terms.replace(term, {series: terms.var(name)}))
        for prop in (*goal.known, goal.conclusion)
    )
    return search.via(Goal.of(hypotheses, conclusion), goal, search.at(depth), {name: series})


def telescope(search: Search, goal: Goal, depth: int) -> Proof | None:
    found = (
        part for part in props.subterms_of([goal.conclusion]) if part.op in terms.SERIES and part.variables
    )
    has_cases = any(part.op in ("abs", "max") for part in props.subterms_of([goal.conclusion]))
    for series in found if depth >= 1 and not has_cases else ():
        if series.args[0].op == "binomial":
            n, d = series.args[0].args[0], series.args[2]
            for weight in (d / n, d / (n - d), terms.ONE):
                unknown = partial(_as_unknown, search, series, depth)
                if proof := search.by(Tilt(series, weight), goal, unknown, sides=search.at(DIRECT)):
                    return proof
        for rule in _rules(goal, series, depth):
            if all(map(plausible, rules.premises(rule, goal)[:-1])):
                provers = (search.at(depth), search.at(depth), partial(_as_unknown, search, series, depth))
                if proof := search.by(rule, goal, *provers, sides=search.at(1), last_first=True):
                    return proof
        # With no terms at all, the claim may hold for another reason.
        has_terms = ge(series.args[2], series.args[1])
        if depth >= 2 and not search.shows(goal, has_terms):
            empty = partial(_without_terms, search, series, depth)
            return search.by(rules.Cases(has_terms), goal, search.at(depth), empty)
    return None


def _without_terms(search: Search, series: Term, depth: int, goal: Goal) -> Proof | None:
    rule = Telescope(series, terms.num(int(series.op == "product")), goal.fresh("j"), 0)
    return search.by(rule, goal, partial(_as_unknown, search, series, depth))
