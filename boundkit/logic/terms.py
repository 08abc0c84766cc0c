"""Real terms, shared so that equal terms are one object.

A term denotes a partial function of its variables. Every constructor keeps one promise: wherever the
operation that was asked for is defined, the term returned is defined and has its value. So `x/x` may
become 1, and whoever needs the domain must collect it first.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from math import comb
from typing import Any, TypeAlias
from weakref import WeakValueDictionary
from zlib import crc32

from flint import fmpq, fmpz

MAX_EXACT_BITS = 100_000
_MAX_UNROLLED = 64
_REMEMBERED = 30_000
SERIES = ("sum", "product")  # These bind an index, which is their `name`.

Operand: TypeAlias = "Term | int | fmpq"


class Term:
    """`op` is num, var, pi, add, mul, pow, a series or a function. Build terms with the functions below."""

    __slots__ = ("__weakref__", "args", "name", "op", "order", "size", "value", "variables")
    op: str
    args: tuple["Term", ...]
    name: str
    value: fmpq
    variables: frozenset[str]
    size: int
    order: tuple[int, str, int]  # Depends on the structure alone, so results do not vary between runs.

    def __add__(self, other: Operand) -> "Term":
        return add(self, as_term(other))

    def __mul__(self, other: Operand) -> "Term":
        return mul(self, as_term(other))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Term":
        return mul(MINUS_ONE, self)

    def __sub__(self, other: Operand) -> "Term":
        return add(self, -as_term(other))

    def __rsub__(self, other: Operand) -> "Term":
        return add(as_term(other), -self)

    def __truediv__(self, other: Operand) -> "Term":
        return mul(self, power(as_term(other), MINUS_ONE))

    def __rtruediv__(self, other: Operand) -> "Term":
        return as_term(other) / self

    def __pow__(self, other: Operand) -> "Term":
        return power(self, as_term(other))

    def __abs__(self) -> "Term":
        return absolute(self)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.op == "num":
            return num, (int(self.value.p), int(self.value.q))
        return _make, (self.op, self.args, self.name)

    def __repr__(self) -> str:
        if self.op == "num":
            return str(self.value)
        return self.name if self.op == "var" else f"{self.op}({', '.join(map(repr, self.args))})"

    @property
    def is_whole_number(self) -> bool:
        return self.op == "num" and self.value.q == 1


_shared: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()


def _make(op: str, args: tuple[Term, ...] = (), name: str = "") -> Term:
    key = (op, args, name)
    if (term := _shared.get(key)) is None:
        term = Term()
        term.op, term.args, term.name = op, args, name
        term.variables = frozenset().union(*[arg.variables for arg in args])
        if name:
            term.variables = term.variables | {name} if op == "var" else term.variables - {name}
        term.size = 1 + sum([arg.size for arg in args])
        term.order = (
            term.size,
            name or op,
            hash((crc32(op.encode()), *[arg.order[2] for arg in args], crc32(name.encode()))),
        )
        term = _shared.setdefault(key, term)
    return term


def num(value: int | fmpq, denominator: int = 1) -> Term:
    ratio = value if denominator == 1 and isinstance(value, fmpq) else fmpq(value) / denominator
    key = (int(ratio.p), int(ratio.q))
    if (term := _shared.get(key)) is None:
        term = Term()
        term.op, term.args, term.name, term.value = "num", (), "", ratio
        term.variables, term.size, term.order = frozenset(), 1, (0, "", hash((*key, key[0] < 0, -key[0])))
        term = _shared.setdefault(key, term)
    return term


def as_term(operand: Operand) -> Term:
    return operand if isinstance(operand, Term) else num(operand)


def var(name: str) -> Term:
    return _make("var", name=name)


ZERO, ONE, MINUS_ONE, HALF = num(0), num(1), num(-1), num(1, 2)
PI = _make("pi")


def in_order(terms: Iterable[Term]) -> list[Term]:
    return sorted(terms, key=lambda term: term.order)


def summands(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "add" else (term,)


def factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "mul" else (term,)


@lru_cache(maxsize=_REMEMBERED)
def split_coefficient(term: Term) -> tuple[fmpq, Term]:
    if term.op == "num":
        return term.value, ONE
    if term.op == "mul" and term.args[0].op == "num":
        rest = term.args[1:]
        return term.args[0].value, rest[0] if len(rest) == 1 else _make("mul", rest)
    return ONE.value, term


def split_exponent(term: Term) -> tuple[Term, fmpq]:
    if term.op == "pow" and term.args[1].op == "num":
        return term.args[0], term.args[1].value
    return term, ONE.value


def _scaled(coefficient: fmpq, term: Term) -> Term:
    if term is ONE:
        return num(coefficient)
    return term if coefficient == 1 else _make("mul", (num(coefficient), *factors(term)))


@lru_cache(maxsize=_REMEMBERED)
def add(*terms: Term) -> Term:
    collected: dict[Term, fmpq] = {}
    for term in terms:
        for summand in summands(term):
            coefficient, rest = split_coefficient(summand)
            collected[rest] = collected[rest] + coefficient if rest in collected else coefficient
    parts = [_scaled(collected[rest], rest) for rest in in_order(collected) if collected[rest]]
    if len(parts) > 1:
        return _make("add", tuple(parts))
    return parts[0] if parts else ZERO


@lru_cache(maxsize=_REMEMBERED)
def mul(*terms: Term) -> Term:
    coefficient = ONE.value
    by_base: dict[Term, list[Term]] = {}
    for term in terms:
        for factor in factors(term):
            if factor.op == "num":
                coefficient *= factor.value
            else:
                by_base.setdefault(E if factor.op == "exp" else split_exponent(factor)[0], []).append(factor)
    if not coefficient:
        return ZERO
    if any(len(alike) > 1 for alike in by_base.values()):
        return mul(num(coefficient), *(_merge(base, alike) for base, alike in by_base.items()))
    parts = in_order(alike[0] for alike in by_base.values())
    if len(parts) == 1 and parts[0].op == "add":
        pairs = map(split_coefficient, parts[0].args)
        return _make("add", tuple(_scaled(coefficient * share, rest) for share, rest in pairs))
    if len(parts) > 1:
        return _scaled(coefficient, _make("mul", tuple(parts)))
    return _scaled(coefficient, parts[0] if parts else ONE)


def _merge(base: Term, alike: list[Term]) -> Term:
    if base is E:
        return exp(add(*(factor.args[0] for factor in alike)))
    return power(base, num(sum(split_exponent(factor)[1] for factor in alike)))


@lru_cache(maxsize=_REMEMBERED)
def power(base: Term, exponent: Term) -> Term:
    if exponent is ZERO or base is ONE:
        return ONE
    if exponent is ONE:
        return base
    if base.op == "exp":
        return exp(base.args[0] * exponent)
    if exponent.op != "num":
        return _make("pow", (base, exponent))
    if base.op == "num":
        return _numeric_power(base.value, exponent.value) or _make("pow", (base, exponent))
    is_whole = exponent.is_whole_number
    inner_base, inner = split_exponent(base)
    # (x^2)^(1/2) is |x|: only an even inner exponent can hide a sign.
    if inner_base is not base and (is_whole or inner.q != 1 or inner.p % 2):
        return power(inner_base, num(inner * exponent.value))
    if base.op == "mul" and is_whole:
        return mul(*(power(factor, exponent) for factor in base.args))
    return _make("pow", (base, exponent))


def prime_powers(value: fmpq) -> list[tuple[fmpz, int]]:
    """A positive number as a product of powers. Large cofactors may be left composite."""
    return [
        (prime, sign * count)
        for whole, sign in ((value.p, 1), (value.q, -1))
        for prime, count in (whole.factor_smooth(12) if 1 < whole.bit_length() < 4000 else [(whole, 1)])
        if prime != 1
    ]


def _numeric_power(base: fmpq, exponent: fmpq) -> Term | None:
    if not base:
        return ZERO if exponent > 0 else None
    if base == -1 and exponent.q == 1:
        return MINUS_ONE if exponent.p % 2 else ONE
    if base.height_bits() * abs(exponent) > MAX_EXACT_BITS:
        return None
    if exponent.q == 1:
        return num(base ** int(exponent.p))
    if base < 0:
        return None
    coefficient, roots = ONE.value, []
    for prime, count in prime_powers(base):
        whole = (count * exponent).floor()
        coefficient *= fmpq(prime) ** int(whole)
        if count * exponent != whole:
            roots.append(_make("pow", (num(prime), num(count * exponent - whole))))
    return mul(num(coefficient), *roots)


def exp(exponent: Term) -> Term:
    powers, others = [], []
    for summand in summands(exponent):
        coefficient, rest = split_coefficient(summand)
        if rest.op == "log":
            powers.append(power(rest.args[0], num(coefficient)))
        else:
            others.append(summand)
    if powers:
        return mul(*powers, exp(add(*others)))
    return ONE if exponent is ZERO else _make("exp", (exponent,))


E = exp(ONE)


def log(term: Term) -> Term:
    if term is ONE:
        return ZERO
    return term.args[0] if term.op == "exp" else _make("log", (term,))


def leads_negative(term: Term) -> bool:
    """True for exactly one of t and -t, unless t is 0."""
    return bool(split_coefficient(summands(term)[-1])[0] < 0)


def absolute(term: Term) -> Term:
    if leads_negative(term):
        term = -term
    return term if term.op in ("num", "abs", "exp", "pi") else _make("abs", (term,))


def maximum(*terms: Term) -> Term:
    flat = {part for term in terms for part in (term.args if term.op == "max" else (term,))}
    numbers = sorted((part for part in flat if part.op == "num"), key=lambda number: number.value)
    parts = in_order(flat.difference(numbers[:-1]))
    return parts[0] if len(parts) == 1 else _make("max", tuple(parts))


def floor(term: Term) -> Term:
    if term.op == "num":
        return num(term.value.floor())
    return term if term.op == "floor" else _make("floor", (term,))


def log_factorial(term: Term) -> Term:
    if term.is_whole_number and 0 <= term.value <= 1000:
        return log(num(fmpz.fac_ui(int(term.value.p))))
    return _make("logfact", (term,))


def binomial(top: Term, bottom: Term) -> Term:
    if bottom is ZERO or bottom is top:
        return ONE
    if top.is_whole_number and bottom.is_whole_number and 0 <= top.value <= 10_000 and bottom.value >= 0:
        return num(comb(int(top.value.p), int(bottom.value.p)))
    return top if bottom is ONE else _make("binomial", (top, bottom))


def erfc(term: Term) -> Term:
    return ONE if term is ZERO else _make("erfc", (term,))


def atan(term: Term) -> Term:
    if leads_negative(term):
        return -atan(-term)
    return {ZERO: ZERO, ONE: PI / 4}.get(term) or _make("atan", (term,))


# sin(k*pi/12)^2 for the k at which it is rational.
_SQUARED_SINES = {0: ZERO, 2: num(1, 4), 3: HALF, 4: num(3, 4), 6: ONE}


def _known_sine(angle: Term) -> Term | None:
    share, rest = split_coefficient(angle)
    if (rest is not PI and angle is not ZERO) or (12 * share).q != 1:
        return None
    half_turns, twelfths = divmod(int((12 * share).p), 12)
    square = _SQUARED_SINES.get(min(twelfths, 12 - twelfths))
    return square and square**HALF * (-1 if half_turns % 2 else 1)


def sin(angle: Term) -> Term:
    return -sin(-angle) if leads_negative(angle) else _known_sine(angle) or _make("sin", (angle,))


def cos(angle: Term) -> Term:
    return cos(-angle) if leads_negative(angle) else _known_sine(angle + PI / 2) or _make("cos", (angle,))


def series(body: Term, first: Term, last: Term, index: str, op: str) -> Term:
    """The sum or product over whole `index` from first to last. No other term may use `index` freely."""
    if (last - first).is_whole_number and (last - first).value < _MAX_UNROLLED:
        steps = range(int((last - first).value.p) + 1)
        return (add if op == "sum" else mul)(*(substitute(body, {index: first + step}) for step in steps))
    return _make(op, (body, first, last), index)


def _special(op: str, *args: Term) -> Term:
    if op in LAMBERT and args[0] is -exp(MINUS_ONE):
        return MINUS_ONE
    return ZERO if (op, *args) == ("lambert", ZERO) else _make(op, args)


LAMBERT = ("lambert", "lambert_low")  # The branches of W above and below -1.
CONSTRUCTORS: Mapping[str, Callable[..., Term]] = {
    "add": add,
    "mul": mul,
    "pow": power,
    "exp": exp,
    "log": log,
    "abs": absolute,
    "max": maximum,
    "floor": floor,
    "logfact": log_factorial,
    "binomial": binomial,
    "erfc": erfc,
    "atan": atan,
    "sin": sin,
    "cos": cos,
    **{op: partial(_special, op) for op in (*LAMBERT, "kl_inverse", "binomial_tail", "binomial_inverse")},
}


def replace(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """`term` with each of some subterms replaced, all at once."""
    done = dict(replacements)
    touched = [old.variables for old in replacements]

    def visit(part: Term) -> Term:
        if part not in done:
            if not part.args or not any(variables <= part.variables for variables in touched):
                return part
            args = [visit(arg) for arg in part.args]
            build = (
                partial(series, index=part.name, op=part.op) if part.op in SERIES else CONSTRUCTORS[part.op]
            )
            done[part] = build(*args)
        return done[part]

    return visit(term)


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    return replace(term, {var(name): value for name, value in values.items()})


def subterms(terms: Iterable[Term]) -> dict[Term, None]:
    """Each distinct subterm, children first. The inside of a series is not entered."""
    seen: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if term not in seen:
            for arg in () if term.op in SERIES else term.args:
                visit(arg)
            seen[term] = None

    for term in terms:
        visit(term)
    return seen
