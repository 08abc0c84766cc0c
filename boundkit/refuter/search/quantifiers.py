"""Some "for all"s as exact conditions on the unknowns, which are quicker and safer than samples."""

from contextlib import suppress
from itertools import combinations

from boundkit.elaborate.values import determinant
from boundkit.logic import ring, solving, terms
from boundkit.logic.terms import ONE, ZERO, Term, truth
from boundkit.refuter.check.ranges import leaves
from boundkit.refuter.check.values import negated

_X = terms.var("%x")
_MAX_ORDER, _MAX_SIZE = 3, 300


def coefficients(statement: Term) -> list[Term]:
    """Of an equation for all t that is a polynomial in t and in powers such as r^t."""
    if statement.op != "forall" or statement.args[0].op != "=" or statement.size > _MAX_SIZE:
        return []
    difference = terms.opened(statement, _X)[0].args[0]
    if not difference.is_scalar:
        return []
    powers = [
        part
        for part in terms.subterms([difference])
        if part.op == "pow" and _X.name in part.args[1].variables
    ]
    generators = {power.args[0]: terms.var(f"%power{place}") for place, power in enumerate(powers)}
    plain = {power: generators[power.args[0]] * power.args[0] ** (power.args[1] - _X) for power in powers}
    found = [terms.replace(difference, plain)]
    with suppress(ring.TooLargeError):
        for generator in (_X, *generators.values()):
            found = [share for each in found for share in solving.coefficients(each, generator).values()]
        if not any(name.startswith("%") for each in found for name in each.variables):
            return sorted(found, key=lambda share: share.size)
    return []


def by_minors(statement: Term) -> Term:
    """That a small quadratic form is positive everywhere, as the signs of its principal minors."""
    if statement.op in ("and", "or"):
        return terms.junction(statement.op, *map(by_minors, statement.args))
    if statement.op == ">=" and (denied := -statement.args[0]).op == "forall":
        return negated(by_minors(denied))
    if statement.op != "forall" or (sign := statement.args[0].op) not in (">", ">="):
        return statement
    body, guard = terms.opened(statement, _X)
    xs = leaves(_X, body, guard)
    is_everywhere = guard is (ONE if sign == ">=" else truth(">", terms.add(*(x**2 for x in xs))))
    if not is_everywhere or len(xs) > _MAX_ORDER or _degree(body.args[0], {}) != 2:
        return statement

    def form(*ones: Term) -> Term:
        return terms.replace(body.args[0], {x: ONE if x in ones else ZERO for x in xs})

    entries = {(x, y): form(x) if x is y else (form(x, y) - form(x) - form(y)) / 2 for x in xs for y in xs}
    subsets = (subset for size in range(len(xs)) for subset in combinations(xs, size + 1))
    minors = (determinant([[entries[x, y] for y in subset] for x in subset]) for subset in subsets)
    return terms.junction("and", *(truth(sign, minor) for minor in minors))


def _degree(term: Term, known: dict[Term, int | None]) -> int | None:
    """None unless it is a homogeneous polynomial in the coordinates."""
    if _X.name not in term.variables or term.op in ("var", "at"):
        return int(_X.name in term.variables)
    if term not in known:
        degrees = [degree for arg in term.args if (degree := _degree(arg, known)) is not None]
        known[term] = None
        if len(degrees) < len(term.args):
            return None
        if term.op == "mul" or (term.op == "add" and len(set(degrees)) == 1):
            known[term] = sum(degrees) if term.op == "mul" else degrees[0]
        elif term.op == "pow" and term.args[1] is terms.num(2):
            known[term] = 2 * degrees[0]
    return known[term]
