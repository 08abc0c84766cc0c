"""The laws that have names: their supports, densities, and the means of simple functions."""

from math import comb

from boundkit.logic import terms
from boundkit.logic.calculus import derivative
from boundkit.logic.terms import HALF, MINUS_ONE, ONE, PI, ZERO, Term, exp, junction, truth
from boundkit.refuter.check.values import NamedLaw, UnsupportedError

_MAX_TRIALS, _MAX_DEGREE = 300, 12
Shares = dict[tuple[int, Term], Term]  # The coefficient of x^k * exp(b*x), by (k, b).


def is_valid(law: NamedLaw) -> Term:
    match law.name, law.parameters:
        case "bernoulli" | "binomial", (*_, p):
            return junction("and", truth(">=", p), truth(">=", 1 - p))
        case "uniform", (a, b):
            return truth(">", b - a)
        case "normal" | "exponential" | "poisson", (*_, spread):
            return truth(">", spread)
    return ONE


def masses(law: NamedLaw) -> list[tuple[Term, Term]] | None:
    """Each value with its probability, if there are finitely many."""
    match law.name, law.parameters:
        case "rademacher", _:
            return [(ONE, HALF), (MINUS_ONE, HALF)]
        case "bernoulli", (p,):
            return [(ZERO, 1 - p), (ONE, p)]
        case "binomial", (trials, p):
            if not trials.is_whole_number or not 0 <= trials.value <= _MAX_TRIALS:
                raise UnsupportedError("there are too many trials")
            n = int(trials.value)
            return [(terms.num(k), comb(n, k) * p**k * (1 - p) ** (n - k)) for k in range(n + 1)]
    return None


def support(law: NamedLaw, x: Term) -> Term:
    match law.name, law.parameters:
        case "uniform", (a, b):
            return junction("and", truth(">", x - a), truth(">", b - x))
        case "exponential", _:
            return truth(">", x)
        case "poisson", _:
            return junction("and", truth(">=", x), truth("integer", x))
    return ONE


def density(law: NamedLaw, x: Term) -> Term:
    """On the support."""
    match law.name, law.parameters:
        case "normal", (centre, variance):
            return exp(-((x - centre) ** 2) / (2 * variance)) / (2 * PI * variance) ** HALF
        case "uniform", (a, b):
            return 1 / (b - a)
        case "exponential", (rate,):
            return rate * exp(-rate * x)
        case "poisson", (rate,):
            return exp(x * terms.log(rate) - rate - terms.log_factorial(x))
    raise UnsupportedError(f"{law.name} has no density")


def merged(draws: list[tuple[Term, NamedLaw]], body: Term) -> tuple[list[tuple[Term, NamedLaw]], Term]:
    """Normal draws that the body sees only through one linear form, as the one normal draw which that is."""
    normal = {x: law for x, law in draws if law.name == "normal" and x.name in body.variables}
    for part in terms.subterms([body]) if len(normal) > 1 else ():
        shares = {x: share for share, x in map(terms.split_coefficient, terms.summands(part)) if x in normal}
        if len(shares) > 1:
            kept, *others = shares
            rest = terms.add(*(x * shares[x] for x in others))
            simpler = terms.replace(body, {kept: (kept - rest) / shares[kept]})
            if all(x.name not in simpler.variables for x in others):
                moments = (
                    terms.add(*(normal[x].parameters[k] * shares[x] ** (k + 1) for x in shares))
                    for k in (0, 1)
                )
                return [
                    *(draw for draw in draws if draw[0] not in shares),
                    (kept, NamedLaw("normal", tuple(moments))),
                ], simpler
    return draws, body


def mean(law: NamedLaw, x: Term, body: Term) -> tuple[Term, Term]:
    """Of the body, for x drawn from a law with infinitely many values; and that this mean exists."""
    if (shares := _shares(body, x.name)) is not None:
        decays = (
            truth(">", law.parameters[0] - b)
            for _, b in shares
            if law.name == "exponential" and b is not ZERO
        )
        return terms.add(*(share * _moment(law, k, b) for (k, b), share in shares.items())), junction(
            "and", *decays
        )
    if law.name == "normal":  # In standard units the mass lies near 0, whatever the parameters are.
        body = terms.replace(body, {x: law.parameters[0] + law.parameters[1] ** HALF * x})
        law = NamedLaw("normal", (ZERO, ONE))
    op, extent = ("series", ZERO) if law.name == "poisson" else ("area", support(law, x))
    whole = terms.bind(op, x.name, body * density(law, x), extent)
    return whole, terms.finite(whole)


def _moment(law: NamedLaw, k: int, b: Term) -> Term:
    """E[x^k * exp(b*x)] is the k-th derivative of the moment generating function at b."""
    s = terms.var("%tilt")
    is_regular, otherwise = ONE, ZERO
    match law.name, law.parameters:
        case "normal", (centre, variance):
            generating = exp(centre * s + variance * s**2 / 2)
        case "poisson", (rate,):
            generating = exp(rate * (exp(s) - 1))
        case "exponential", (rate,):
            generating = rate / (rate - s)
        case _:
            low, high = law.parameters
            generating, is_regular = (exp(s * high) - exp(s * low)) / (s * (high - low)), truth("!=", b)
            otherwise = (high ** (k + 1) - low ** (k + 1)) / ((k + 1) * (high - low))
    for _ in range(k):
        generating = derivative(generating, s.name)
    return terms.choice(is_regular, terms.replace(generating, {s: b}), otherwise)


def _shares(term: Term, x: str) -> Shares | None:
    if x not in term.variables:
        return {(0, ZERO): term}
    if term.op == "var":
        return {(1, ZERO): ONE}
    if term.op == "exp":
        exponent = _shares(term.args[0], x)
        if exponent is None or not exponent.keys() <= {(0, ZERO), (1, ZERO)}:
            return None
        return {(0, exponent.get((1, ZERO), ZERO)): exp(exponent.get((0, ZERO), ZERO))}
    if term.op == "pow" and term.args[1].is_whole_number and 0 < term.args[1].value <= _MAX_DEGREE:
        operands = [term.args[0]] * int(term.args[1].value)
    elif term.op in ("add", "mul"):
        operands = list(term.args)
    else:
        return None
    total: Shares = {} if term.op == "add" else {(0, ZERO): ONE}
    for operand in operands:
        if (shares := _shares(operand, x)) is None:
            return None
        if term.op == "add":
            pairs = [*total.items(), *shares.items()]
        else:
            pairs = [((j + k, a + b), u * v) for (j, a), u in total.items() for (k, b), v in shares.items()]
        total = {}
        for key, share in pairs:
            total[key] = total.get(key, ZERO) + share
    return total if all(k <= _MAX_DEGREE for k, _ in total) else None
