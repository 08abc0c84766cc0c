"""Candidate solutions of term = 0. These guide searches; nothing trusts them."""

from collections.abc import Sequence
from functools import lru_cache

from boundkit.logic import terms
from boundkit.logic.props import Prop, Rel, all_of, conjuncts, rel, variables_of
from boundkit.logic.ring import Ring, TooLargeError, collected, monomial_term
from boundkit.logic.signs import Signs
from boundkit.logic.terms import HALF, ONE, ZERO, Term

_MAX_NESTING = 5
_MAX_IMPLIED = 8
_MAX_SIZE = 600


@lru_cache(maxsize=20_000)
def roots(term: Term, x: str, nesting: int = 0) -> tuple[Term, ...]:
    """Terms without x at which `term` may vanish or have a pole. They need not be defined everywhere."""
    if x not in term.variables or nesting > _MAX_NESTING:
        return ()
    if line := linear_form(term, x):
        return (-line[1] / line[0],)
    if term.size > _MAX_SIZE:
        return ()
    try:
        ring = Ring([term])
        _, parts = ring.factor(*ring.quotient(term))
        moving = (part for part, _ in parts if x in part.variables)
        return tuple(dict.fromkeys(root for part in moving for root in _of_factor(part, x, nesting + 1)))
    except TooLargeError:
        return ()


def linear_form(term: Term, x: str) -> tuple[Term, Term] | None:
    """(slope, offset), if x stands in `term` only as a factor of summands."""
    slope, offset = [], []
    for summand in terms.summands(term):
        if x not in summand.variables:
            offset.append(summand)
        elif x in (share := summand / terms.var(x)).variables:
            return None
        else:
            slope.append(share)
    return (terms.add(*slope), terms.add(*offset)) if slope else None


def without(props: Sequence[Prop], x: str) -> tuple[Prop, ...]:
    """The statements that do not hold x, and what follows from pairs of linear bounds on it."""
    kept = [prop for prop in props if x not in variables_of(prop)]
    signs = Signs.given(tuple(props))
    bounds: dict[int, list[tuple[Term, bool]]] = {1: [], -1: []}
    for prop in props:
        if isinstance(prop, Rel) and prop.op in (">", ">=", "=") and (line := linear_form(prop.term, x)):
            slope = signs.of(line[0])
            if slope in ({1}, {-1}):
                for side in (1, -1) if prop.op == "=" else slope:
                    bounds[side].append((-line[1] / line[0], prop.op == ">"))
    known = Signs.given(tuple(kept))
    implied = (
        rel(">" if open_below or open_above else ">=", high - low)
        for low, open_below in bounds[1]
        for high, open_above in bounds[-1]
    )
    new = [prop for prop in implied if not known.shows(prop)]
    return conjuncts(all_of(*kept, *new[:_MAX_IMPLIED]))


def coefficients(polynomial: Term, generator: Term) -> dict[int, Term]:
    """The coefficient of each power of `generator` in the numerator of a term."""
    ring = Ring([polynomial])
    shares: dict[int, list[Term]] = {}
    for number, monomial in ring.monomials(ring.quotient(polynomial)[0]):
        rest = [(part, count) for part, count in monomial if part is not generator]
        shares.setdefault(dict(monomial).get(generator, 0), []).append(monomial_term(number, rest))
    return {degree: terms.add(*parts) for degree, parts in shares.items()}


def by_moving_part(term: Term, x: str) -> dict[Term, Term]:
    shares: dict[Term, Term] = {}
    for summand in terms.summands(term):
        moving = terms.mul(*(factor for factor in terms.factors(summand) if x in factor.variables))
        shares[moving] = shares.get(moving, ZERO) + summand / moving
    return shares


def _of_factor(polynomial: Term, x: str, nesting: int) -> list[Term]:
    ring = Ring([polynomial])
    present = {part for _, monomial in ring.monomials(ring.quotient(polynomial)[0]) for part, _ in monomial}
    moving = terms.in_order(part for part in present if x in part.variables)
    if len(moving) == 1:
        values = _polynomial_roots(coefficients(polynomial, moving[0]))
        return [root for value in values for root in _preimages(moving[0], value, x, nesting)]
    if moving and moving[-1].op == "pow" and moving[-1].args[1] is HALF:
        shares = coefficients(polynomial, moving[-1])
        if shares.keys() == {0, 1}:
            return list(roots(shares[0] ** 2 - shares[1] ** 2 * moving[-1].args[0], x, nesting))
    if len(shares_by := by_moving_part(polynomial, x)) == 2 and any(part.op == "exp" for part in moving):
        (first, first_share), (second, second_share) = shares_by.items()
        powers = map(terms.split_exponent, terms.factors(first / second))
        logs = terms.add(*(exponent * terms.log(base) for base, exponent in powers))
        return list(roots(logs - terms.log(-second_share / first_share), x, nesting))
    if moving and all(part.op == "log" for part in moving):
        shares_of_logs = [coefficients(polynomial, part).get(1, ZERO) for part in moving]
        unit = shares_of_logs[0]
        if unit is not ZERO and all((share / unit).op == "num" for share in shares_of_logs):
            return list(roots(terms.exp(collected(polynomial / unit)) - 1, x, nesting))
    return []


def _polynomial_roots(shares: dict[int, Term]) -> list[Term]:
    degree = max(shares)
    constant = shares.get(0, ZERO)
    if degree and shares.keys() <= {0, degree}:
        ratio = -constant / shares[degree]
        if degree % 2:
            return (
                [ratio]
                if degree == 1
                else [ratio ** terms.num(1, degree), -((-ratio) ** terms.num(1, degree))]
            )
        return [sign * ratio ** terms.num(1, degree) for sign in (1, -1)]
    if degree == 2:
        spread = (shares[1] ** 2 - 4 * shares[2] * constant) ** HALF
        return [(sign * spread - shares[1]) / (2 * shares[2]) for sign in (1, -1)]
    return []


def _preimages(function: Term, value: Term, x: str, nesting: int) -> list[Term]:
    match function.op, function.args:
        case "var", _:
            return [value]
        case "exp", (inner,) if value is not ZERO:
            equations = [inner - terms.log(value)]
        case "log", (inner,):
            equations = [inner - terms.exp(value)]
        case "abs", (inner,):
            equations = [inner - value, inner + value]
        case "pow", (base, exponent) if x not in exponent.variables:
            equations = [base - value ** (ONE / exponent) if value is not ZERO else base]
        case "pow", (base, exponent) if x not in base.variables:
            equations = [exponent * terms.log(base) - terms.log(value)]
        case "floor", (inner,):
            equations = [inner - value, inner - value - 1]
        case "max", args:
            equations = [arg - value for arg in args]
        case "atan" | "sin", (inner,) if value is ZERO:
            equations = [inner]
        case _:
            return []
    return [root for equation in equations for root in roots(equation, x, nesting)]
