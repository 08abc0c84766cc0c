"""Naming a repeated subterm, so that fewer variables are left."""

from collections.abc import Iterator

from boundkit.kernel.goal import Goal
from boundkit.kernel.theorem import Proof
from boundkit.logic import props, terms
from boundkit.logic.props import Prop, gt, instantiate
from boundkit.logic.ring import factorise
from boundkit.logic.signs import Signs
from boundkit.logic.solving import linear_form, roots
from boundkit.logic.terms import Term
from boundkit.prover.search import Search, functions_in, seems_true

_MAX_CANDIDATES = 10


def _candidates(search: Search, goal: Goal) -> Iterator[Term]:
    """Arguments of functions, their summands, and ratios of summands."""
    term = goal.inequality.term
    arguments = [
        part.args[0]
        for part in terms.subterms([term])
        if part.op in ("exp", "log", "erfc", "pow", "atan", "sin", "cos")
    ]
    for argument in sorted(arguments, key=lambda argument: argument.size):
        parts = [terms.split_coefficient(part)[1] for part in terms.summands(argument)]
        yield from (part / parts[0] for part in parts[1:2])
        yield from parts
        if argument.op == "add":
            yield terms.add(*(part for part in argument.args if part.variables))
    logs = [part.args[0] for part in functions_in(term) if part.op == "log" and part.args[0].op == "var"]
    yield from (a / b for a, b in zip(logs[1:], logs, strict=False))


def _essential_variables(term: Term, signs: Signs) -> frozenset[str]:
    parts = [part for part, _ in factorise(signs.normal(term))[1] if not signs.of(part) <= {1}]
    return frozenset().union(*(part.variables for part in parts))


def _general(search: Search, goal: Goal, named: Term, x: str, u: Term) -> Goal | None:
    """The goal in terms of u = `named`, with x solved away, if that removes more than one variable."""
    inverse = next(
        (
            root
            for root in roots(named - u, x)
            if seems_true(goal, props.eq(terms.var(x), terms.substitute(root, {u.name: named})))
        ),
        None,
    )
    if inverse is None:
        return None
    sign: list[Prop] = [
        prop(way * u) for way in (1, -1) for prop in (gt, props.ge) if goal.signs.shows(prop(way * named))
    ][:1]
    hypotheses = [*sign, *(instantiate(prop, {x: inverse}) for prop in goal.known if prop.op != "integer")]
    general = Goal.of(hypotheses, instantiate(goal.conclusion, {x: inverse}))
    if not general.is_inequality:
        return None
    is_simpler = len(_essential_variables(general.inequality.term, general.signs)) < len(
        goal.inequality.term.variables
    )
    return general if is_simpler else None


def name_a_subterm(search: Search, goal: Goal, depth: int) -> Proof | None:
    if depth < 1 or len(goal.inequality.term.variables) < 2 or not functions_in(goal.inequality.term):
        return None
    u = terms.var(goal.fresh("u"))
    candidates = dict.fromkeys(
        c for c in _candidates(search, goal) if len(c.variables) > 1 and not functions_in(c)
    )
    for named in list(candidates)[:_MAX_CANDIDATES]:
        if not all(map(goal.signs.shows, goal.needs([named]))):
            continue
        for x in sorted(named.variables, key=lambda x: (not linear_form(named, x), x))[:3]:
            if general := _general(search, goal, named, x, u):
                return search.via(general, goal, search.at(depth), {u.name: named})
    return None
