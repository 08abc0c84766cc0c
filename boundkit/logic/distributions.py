"""The named laws: their parameters, outcomes, weights and moment generating functions."""

from collections.abc import Callable

from boundkit.logic import binders, terms
from boundkit.logic.calculus import derivative
from boundkit.logic.probability import law_name
from boundkit.logic.props import FALSE, TRUE, Prop, all_of, any_of, eq, ge, gt, is_integer, ne, statement
from boundkit.logic.terms import HALF, ONE, PI, ZERO, Term, exp


def is_valid(law: Term) -> Prop:
    """That the parameters make a law."""
    match law_name(law), law.args:
        case "normal", (_, variance):
            return ge(variance)
        case "bernoulli", (p,):
            return all_of(ge(p), ge(1, p))
        case "binomial", (n, p):
            return all_of(is_integer(n), ge(n), ge(p), ge(1, p))
        case "uniform", (a, b):
            return gt(b, a)
        case "exponential", (rate,):
            return gt(rate)
        case "poisson", (rate,):
            return ge(rate)
        case "rademacher", ():
            return TRUE
        case "sample", (_, count):
            return all_of(is_integer(count), ge(count, 1))
    return FALSE


def support(law: Term, x: Term) -> Prop:
    """What holds of each outcome of a valid law."""
    match law_name(law), law.args:
        case "bernoulli", _:
            return all_of(any_of(eq(x), eq(x, 1)), binders.between(x, ZERO, ONE))
        case "binomial", (n, _):
            return binders.between(x, ZERO, n)
        case "uniform", (a, b):
            return all_of(ge(x, a), ge(b, x))
        case "exponential", _:
            return gt(x)
        case "poisson", _:
            return all_of(is_integer(x), ge(x))
        case "rademacher", _:
            return all_of(any_of(eq(x, -1), eq(x, 1)), ge(x, -1), ge(1, x))
        case "sample", (each, count):
            i = terms.unique_variable()
            is_outcome = binders.member(terms.at(x, i, count), each)
            return binders.for_all(i.name, binders.between(i, ONE, count), is_outcome)
    return TRUE


def _area(x: Term, guard: Prop, body: Term) -> Term:
    """An indicator in the body narrows the range."""
    indicators = [factor for factor in terms.factors(body) if factor.op in (">", ">=", "and")]
    rest = terms.mul(*(factor for factor in terms.factors(body) if factor not in indicators))
    return binders.area(x.name, all_of(guard, *map(statement, indicators)), rest)


def weighted(law: Term, value: Callable[[Term], Term]) -> Term | None:
    """The mean of the value, as a sum, a series or an integral, wherever that is defined."""
    x = terms.unique_variable()
    match law_name(law), law.args:
        case "bernoulli", (p,):
            return p * value(ONE) + (1 - p) * value(ZERO)
        case "rademacher", _:
            return (value(ONE) + value(-ONE)) / 2
        case "binomial", (n, p):
            mass = terms.binomial(n, x) * p**x * (1 - p) ** (n - x)
            return terms.bind("sum", x.name, mass * value(x), ZERO, n)
        case "poisson", (rate,):
            return terms.bind(
                "series", x.name, rate**x * exp(-rate - terms.log_factorial(x)) * value(x), ZERO
            )
        case "uniform", (a, b):
            return _area(x, all_of(gt(x, a), gt(b, x)), value(x)) / (b - a)
        case "exponential", (rate,):
            return _area(x, gt(x), rate * exp(-rate * x) * value(x))
        case "normal", (centre, variance):
            bell = exp(-((x - centre) ** 2) / (2 * variance))
            return _area(x, TRUE, bell * value(x)) / (2 * PI * variance) ** HALF
    return None


def _generating(law: Term, t: Term) -> Term | None:
    match law_name(law), law.args:
        case "normal", (centre, variance):
            return exp(centre * t + variance * t**2 / 2)
        case "binomial", (n, p):
            return (1 - p + p * exp(t)) ** n
        case "poisson", (rate,):
            return exp(rate * (exp(t) - 1))
        case "exponential", (rate,):
            return rate / (rate - t)
        case "uniform", (a, b):
            return (exp(b * t) - exp(a * t)) / ((b - a) * t)
    return None


def moment(law: Term, power: int, tilt: Term) -> tuple[Term, Prop] | None:
    """The mean of x^power * exp(tilt*x), and what the tilt must meet for that."""
    name = law_name(law)
    if name == "uniform" and tilt is ZERO:
        a, b = law.args
        return terms.add(*(a**k * b ** (power - k) for k in range(power + 1))) / (power + 1), TRUE
    t = terms.var(terms.fresh_name(law.variables | tilt.variables))
    if (value := _generating(law, t)) is None:
        return None
    for _ in range(power):
        value = derivative(value, t.name)
    exists = gt(law.args[0], tilt) if name == "exponential" else ne(tilt) if name == "uniform" else TRUE
    return terms.replace(value, {t: tilt}), exists


def density_ratio(law: Term, base: Term, x: Term) -> tuple[Term, Prop] | None:
    """The density of a valid law with respect to another of its kind, and what makes that one dominate it."""
    if law is base:
        return ONE, TRUE
    match law_name(law) if law.name == base.name else None, law.args, base.args:
        case "bernoulli", (p,), (q,):
            return x * p / q + (1 - x) * (1 - p) / (1 - q), all_of(gt(q), gt(1, q))
        case "normal", (a, u), (b, v):
            return (v / u) ** HALF * exp((x - b) ** 2 / (2 * v) - (x - a) ** 2 / (2 * u)), all_of(
                gt(u), gt(v)
            )
        case "exponential", (a,), (b,):
            return a / b * exp((b - a) * x), TRUE
        case "poisson", (a,), (b,):
            return exp(b - a + x * terms.log(a / b)), all_of(gt(a), gt(b))
    return None
