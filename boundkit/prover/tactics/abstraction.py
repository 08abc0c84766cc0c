"""Closing a goal with z3, given facts about the functions in it."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations, product

from boundkit.certified.point import Point
from boundkit.kernel import rules
from boundkit.kernel.boxes import outer_box
from boundkit.kernel.facts import Instance
from boundkit.kernel.goal import Goal
from boundkit.kernel.smt import DEFAULT, Settings
from boundkit.kernel.theorem import Proof
from boundkit.logic import props, terms
from boundkit.logic.props import Prop
from boundkit.logic.terms import Term
from boundkit.numeric.sampling import cuts_of, nearby_rational, rounded
from boundkit.prover.search import DIRECT, Search, sampled_signs

_BASIC = {
    "exp": ["exp.tangent", "exp.zero"],
    "log": ["log.tangent", "log.one", "log.below"],
    "pow": ["power.positive", "power.zero", "power.one", "power.sign"],
    "floor": ["floor.range"],
    "binomial": ["binomial.empty"],
    "logfact": ["factorial.small", "factorial.large"],
    "erfc": ["erfc.range", "erfc.zero"],
    "atan": ["atan.range", "atan.above", "atan.below"],
    "lambert": ["lambert.value"],
    "lambert_low": ["lambert.low"],
    "kl_inverse": ["kl.inverse"],
    "sin": ["trig.circle", "sin.arch"],
    "cos": ["trig.circle", "cos.arch"],
}
_SHARP = {
    "exp": ["exp.below", "exp.cubic", "exp.quadratic", "exp.pade_above", "exp.pade_below"],
    "log": ["log.pade_above", "log.pade_below"],
    "logfact": ["factorial.stirling"],
    "sin": ["sin.above", "sin.below"],
    "cos": ["cos.taylor"],
}
_PAIRS = {
    "exp": ["exp.increasing", "exp.equal"],
    "log": ["log.increasing", "log.equal"],
    "floor": ["floor.increasing"],
    "logfact": ["factorial.increasing"],
    "erfc": ["erfc.decreasing", "erfc.equal"],
}
_TANGENTS = {"exp": ["exp.convex"], "log": ["log.concave"]}
_MAX_ROUNDS = 8
_MAX_ADDED, _FEW_FUNCTIONS = 6, 2
_LARGEST = 150


def _is_function(part: Term) -> bool:
    return part.op in _BASIC and not (part.op == "pow" and part.args[1].op == "num")


def _functions(goal: Goal) -> list[Term]:
    return list(filter(_is_function, goal.parts))


def _single(functions: list[Term], table: dict[str, list[str]]) -> Iterator[Instance]:
    return (Instance(name, f.args) for f in functions if f.variables for name in table.get(f.op, ()))


def _paired(functions: list[Term], table: dict[str, list[str]]) -> Iterator[Instance]:
    for f, g in combinations(functions, 2):
        if f.op == g.op and (f.variables or g.variables):
            for name in table.get(f.op, ()):
                yield from (Instance(name, (*f.args, *g.args)), Instance(name, (*g.args, *f.args)))


def _inverse(functions: list[Term]) -> Iterator[Instance]:
    for f, g in product(functions, repeat=2):
        if (f.op, g.op) == ("log", "exp") and (f.variables or g.variables):
            yield from (Instance(f"log.{side}_exp", (*f.args, *g.args)) for side in ("above", "below", "at"))


def sums_among(functions: list[Term], *ops: str) -> Iterator[tuple[Term, Term]]:
    """Pairs a, b such that a, b and a + b are all arguments of some of the functions."""
    arguments = dict.fromkeys(function.args[0] for function in functions if function.op in ops)
    return ((a, b) for a, b in product(arguments, repeat=2) if a + b in arguments)


def _of_sums(functions: list[Term]) -> Iterator[Instance]:
    for a, b in sums_among(functions, "sin", "cos"):
        yield from (Instance(name, (a, b)) for name in ("sin.sum", "cos.sum"))
    for a, b in sums_among(functions, "logfact"):
        yield from (Instance(name, (a + b, a)) for name in ("binomial.above", "binomial.below"))


def as_written(search: Search, goal: Goal) -> list[Term]:
    """Functions that normalising took apart, and whose pieces are all still here."""
    normal = goal.signs.normal
    candidates = (f for f in search.written if f not in goal.parts and f.variables <= goal.variables)
    defined = [f for f in candidates if all(map(goal.signs.shows, goal.needs([f])))]
    return [f for f in defined if all(p in goal.parts for p in terms.subterms([normal(f)]) if p.op == "log")]


def _at_bounds(goal: Goal, functions: list[Term]) -> Iterator[Instance]:
    """Compares a function of one variable with its value where a hypothesis bounds that variable."""
    for function in functions:
        if len(function.variables) == 1 and function.op in _PAIRS:
            (x,) = function.variables
            for cut in cuts_of([prop for prop in goal.hypotheses if props.variables_of(prop) == {x}], x):
                pair = (function.args[0], terms.substitute(function.args[0], {x: cut}))
                yield from (
                    Instance(name, order) for name in _PAIRS[function.op] for order in (pair, pair[::-1])
                )


def _in_logarithms(goal: Goal) -> Iterator[Instance]:
    """For a hypothesis that compares two positive products with an exponential in them, as exp(a) <= n m."""
    for prop in goal.hypotheses:
        pair = (
            terms.summands(prop.term) if isinstance(prop, props.Rel) and prop.op in (">", ">=", "=") else ()
        )
        if len(pair) == 2 and any(factor.op == "exp" for side in pair for factor in terms.factors(side)):
            sizes = tuple(-side if terms.leads_negative(side) else side for side in pair)
            yield from (Instance("log.concave", order) for order in (sizes, sizes[::-1]))


def _touching(functions: list[Term], model: Point) -> Iterator[Instance]:
    """Tangents near the place where the solver's answer puts each argument."""
    for function in functions:
        place = nearby_rational(model.value(function.args[0]))
        if function.variables and function.op in _TANGENTS and place and 1 / 1000 < float(abs(place)) < 30:
            near = terms.num(rounded(place, abs(place) / 8))
            yield Instance(_TANGENTS[function.op][0], (*function.args, near))


def _tiers(search: Search, goal: Goal, depth: int, model: Point) -> Iterator[Iterable[Instance]]:
    functions = _functions(goal)
    extended = functions if depth == DIRECT else [*functions, *as_written(search, goal)]
    yield (*_of_sums(functions), *_single(extended, _BASIC))
    yield (*_paired(functions, _PAIRS), *_inverse(functions))
    if depth != DIRECT:
        yield (*_in_logarithms(goal), *_at_bounds(goal, functions))
        yield _paired(functions, _TANGENTS)
        yield _single(extended, _SHARP)
    if depth > 0:
        yield _touching(functions, model)


def by_algebra_alone(search: Search, goal: Goal, depth: int) -> Proof | None:
    """Most side conditions are algebraic, and z3 settles them sooner than sampling would."""

    def is_algebraic(prop: Prop) -> bool:
        return not any(map(_is_function, props.subterms_of([prop])))

    if not is_algebraic(goal.conclusion):
        return None
    general = Goal.of(filter(is_algebraic, goal.hypotheses), goal.conclusion)
    prove = partial(search.by, rules.Polynomial())
    if not prove(general):
        search.give_up_if_false_at(goal, rules.Polynomial().answer(general).model)
        return None
    return prove(goal) if general == goal else search.via(general, goal, prove)


def by_intervals(search: Search, goal: Goal, depth: int) -> Proof | None:
    return search.by(rules.Bisect(1), goal)


def by_bisection(search: Search, goal: Goal, depth: int) -> Proof | None:
    """For a few variables in a bounded box."""
    sides = outer_box(goal).sides.values()
    if depth < 2 or not 2 <= len(sides) <= 4 or not all(end.is_finite() for side in sides for end in side):
        return None
    return (
        search.by(rules.Bisect(150 * depth), goal)
        if 0 not in sampled_signs(goal, goal.inequality.term)
        else None
    )


def _refine(search: Search, goal: Goal, depth: int, settings: Settings) -> Proof | None:
    """Adds facts a few at a time, choosing those that the solver's last answer breaks."""
    normal = goal.signs.normal
    # With one or two functions, their basic facts cost less than the rounds that would choose them.
    functions = [function for function in _functions(goal) if function.variables]
    basic = _single(functions if len(functions) <= _FEW_FUNCTIONS else [], _BASIC)
    chosen = tuple(dict.fromkeys(fact for fact in basic if all(map(goal.signs.shows, fact.needs(goal)))))
    usable: dict[Instance, Prop] = {}
    for _ in range(_MAX_ROUNDS):
        rule = rules.Polynomial(chosen, settings)
        answer = rule.answer(goal)
        if answer.model is None:
            return search.by(rule, goal) if answer.is_unsatisfiable else None
        search.give_up_if_false_at(goal, answer.model)
        model = Point.pretending(answer.model, goal.variables)

        def is_broken(fact: Instance, model: Point = model, chosen: tuple[Instance, ...] = chosen) -> bool:
            if fact not in usable:
                is_defined = all(map(goal.signs.shows, fact.needs(goal)))
                usable[fact] = props.map_terms(fact.statement, normal.rewrite) if is_defined else props.TRUE
            return fact not in chosen and not model.glance(usable[fact])

        broken = (tuple(filter(is_broken, tier)) for tier in _tiers(search, goal, depth, model))
        if not (added := next(filter(None, broken), ())):
            return None
        chosen += tuple(dict.fromkeys(added))[:_MAX_ADDED]
    return None


def by_arithmetic(search: Search, goal: Goal, depth: int) -> Proof | None:
    is_integral = any(p.op == "floor" for p in goal.parts) or any(p.op == "integer" for p in goal.known)
    proof = _refine(search, goal, min(depth, 0), Settings())
    if (
        proof
        or not is_integral
        or depth == DIRECT
        or any(p.op != "floor" for p in _functions(goal) if p.variables)
    ):
        return proof
    return _refine(search, goal, DIRECT, Settings(integers=True))


def by_harder_arithmetic(search: Search, goal: Goal, depth: int) -> Proof | None:
    """More effort, in another order of the variables."""
    is_algebraic = not any(function.variables for function in _functions(goal))
    # On a large polynomial one step of z3 may outlast every limit.
    is_large = any(relation.term.size > _LARGEST for relation in props.relations([goal.conclusion]))
    if depth < (1 if is_algebraic else 2) or is_large:
        return None
    return _refine(
        search, goal, depth, Settings(effort=DEFAULT.effort * (3**depth if is_algebraic else 1), seed=depth)
    )
