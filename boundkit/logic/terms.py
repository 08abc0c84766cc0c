"""Real terms, shared so that equal terms are one object.

A term denotes a partial function of its variables. Every constructor keeps one promise: wherever the
operation that was asked for is defined, the term returned is defined and has its value. So `x/x` may
become 1, and whoever needs the domain must collect it first.

Every term is real-valued. A statement is the term 1 or 0, and a vector, a set, an outcome or a law is
a real number that stands for it. A sequence, a random variable and a function are all `apply`.

A bound variable is named #1, #2, ... by how many binders are nested inside its own, so terms that differ
only in the names of bound variables are one object. No other variable starts with #, and `replace` opens
each binder that it enters, so nothing is ever captured.
"""

import itertools
from collections.abc import Callable, Container, Iterable, Mapping
from functools import lru_cache, partial
from math import comb
from typing import Any, TypeAlias
from weakref import WeakValueDictionary
from zlib import crc32

from flint import fmpq, fmpz

MAX_EXACT_BITS = 100_000
_MAX_UNROLLED = 64
_REMEMBERED = 30_000
SERIES = ("sum", "product")  # Over the integers from a first to a last.
# How many arguments of each binder see its variable, which is its `name`. binders.py says what each means.
BINDERS = {
    **dict.fromkeys([*SERIES, "series", "total", "mean", "tuple", "function"], 1),
    **dict.fromkeys(["area", "conditional", "sup", "forall"], 2),
}
# The signs of a term that make each relation true.
ALLOWED = {">": {1}, ">=": {0, 1}, "=": {0}, "!=": {-1, 1}}
RELATIONS = (*ALLOWED, "integer")
TRUTHS = frozenset([*RELATIONS, "and", "or", "forall", "finite"])  # Their value is 1 or 0.
# What the scalar rules treat as an unknown real number.
STRUCTURED = frozenset([*BINDERS, *TRUTHS, "apply", "at", "choice"]) - frozenset(SERIES)

Operand: TypeAlias = "Term | int | fmpq"


class Term:
    """Build terms with the functions below.

    `variables` are the free ones, with the names of the functions that are applied. `height` is the
    number of the outermost bound variable. A term that `is_scalar` holds nothing in STRUCTURED.
    """

    __slots__ = (
        "__weakref__",
        "args",
        "height",
        "is_scalar",
        "name",
        "op",
        "order",
        "size",
        "value",
        "variables",
    )
    op: str
    args: tuple["Term", ...]
    name: str
    value: fmpq
    variables: frozenset[str]
    size: int
    height: int
    is_scalar: bool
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
        head = self.name if self.op in ("var", "apply") else self.op + self.name
        return head if self.op == "var" else f"{head}({', '.join(map(repr, self.args))})"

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
        term.height = max([arg.height for arg in args], default=0)
        term.is_scalar = op not in STRUCTURED and all(arg.is_scalar for arg in args)
        if op in BINDERS:
            term.variables, term.height = term.variables - {name}, max(term.height, int(name[1:]))
        elif name and not name.startswith("@"):
            term.variables |= {name}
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
        term.height, term.is_scalar = 0, True
        term.variables, term.size, term.order = frozenset(), 1, (0, "", hash((*key, key[0] < 0, -key[0])))
        term = _shared.setdefault(key, term)
    return term


_whole_number = lru_cache(maxsize=1024)(num)


def as_term(operand: Operand) -> Term:
    if isinstance(operand, Term):
        return operand
    return _whole_number(operand) if type(operand) is int else num(operand)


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


def apply(name: str, *args: Term) -> Term:
    """A function that has a value everywhere. One whose name starts with @ has a fixed meaning."""
    return _make("apply", args, name)


def truth(op: str, term: Term) -> Term:
    """1 if `term op 0`, or if the term is an integer, and otherwise 0."""
    if term.op == "num":
        sign = (term.value > 0) - (term.value < 0)
        return num(int(term.is_whole_number if op == "integer" else sign in ALLOWED[op]))
    if op in ("=", "!=") and leads_negative(term):
        term = -term
    return term if op == ">" and term.op in TRUTHS else _make(op, (term,))


def junction(op: str, *truths: Term) -> Term:
    """The "and" or the "or" of terms that are 1 or 0."""
    unit, absorbing = (ONE, ZERO) if op == "and" else (ZERO, ONE)
    parts = {part for term in truths for part in (term.args if term.op == op else (term,))} - {unit}
    if absorbing in parts or not parts:
        return absorbing if parts else unit
    return parts.pop() if len(parts) == 1 else _make(op, tuple(in_order(parts)))


def choice(condition: Term, then: Term, otherwise: Term) -> Term:
    """One of two values, by a condition that is 1 or 0. The other need not be defined."""
    if condition.op == "num" or then is otherwise:
        return otherwise if condition is ZERO else then
    return _make("choice", (condition, then, otherwise))


def at(whole: Term, index: Term, length: Term) -> Term:
    """A member of a tuple. For each length, every real number stands for exactly one tuple."""
    if whole.op == "tuple" and whole.args[1] is length:
        return opened(whole, index)[0]
    return _make("at", (whole, index, length))


def finite(binder: Term) -> Term:
    """1 if a supremum, a series or an integral, whose inside is defined, has a finite value."""
    return _make("finite", (binder,)) if binder.op in ("sup", "series", "area") else ONE


def series(body: Term, first: Term, last: Term, index: str, op: str) -> Term:
    """The sum or product over whole `index` from first to last."""
    return bind(op, index, body, first, last)


def bind(op: str, name: str, *args: Term) -> Term:
    """Binds the variable `name` in the first BINDERS[op] arguments."""
    if (simpler := _without_binder(op, name, *args)) is not None:
        return simpler
    inside, outside = args[: BINDERS[op]], args[BINDERS[op] :]
    taken = [int(x[1:]) for arg in args for x in arg.variables if x[0] == "#" and x != name]
    bound = f"#{1 + max([*taken, *(arg.height for arg in inside)])}"
    if any(name in arg.variables for arg in outside) and name == bound:
        bound = f"#{int(bound[1:]) + 1}"
    return _make(op, (*(_renamed(arg, name, bound) for arg in inside), *outside), bound)


def _without_binder(op: str, name: str, body: Term, *rest: Term) -> Term | None:
    if op in SERIES and (span := rest[1] - rest[0]).is_whole_number and span.value < _MAX_UNROLLED:
        members = (substitute(body, {name: rest[0] + step}) for step in range(int(span.value.p) + 1))
        return (add if op == "sum" else mul)(*members)
    if op == "forall" and (body is ONE or rest[0] is ZERO):
        return ONE
    if op in ("sum", "total", "series", "area") and body is ZERO:
        return ZERO
    is_constant = name not in body.variables
    if is_constant and (op in ("mean", "conditional") or (op == "forall" and rest[0] is ONE)):
        return body
    if op == "tuple" and body.op == "at" and body.args[1:] == (var(name), *rest):
        return None if name in body.args[0].variables | rest[0].variables else body.args[0]
    return None


@lru_cache(maxsize=_REMEMBERED)
def _renamed(term: Term, old: str, new: str) -> Term:
    """`new` is neither free nor bound in the term."""
    if old not in term.variables or old == new:
        return term
    if term.op == "var":
        return var(new)
    args = tuple(_renamed(arg, old, new) for arg in term.args)
    return _make(term.op, args, term.name) if term.op in BINDERS else rebuilt(term, *args)


def rebuilt(term: Term, *args: Term) -> Term:
    """The same operation, which is no binder, on other arguments."""
    return apply(term.name, *args) if term.op == "apply" else CONSTRUCTORS[term.op](*args)


def fresh_name(taken: Container[str], stem: str = "%") -> str:
    return next(name for number in itertools.count() if (name := f"{stem}{number}") not in taken)


_serial_numbers = itertools.count()


def unique_variable() -> Term:
    """A variable that no term holds yet. Bind it at once: its name differs between runs."""
    return var(f"%%{next(_serial_numbers)}")


def opened(binder: Term, value: Term) -> tuple[Term, ...]:
    """The arguments of a binder, with `value` for its variable."""
    inside, outside = binder.args[: BINDERS[binder.op]], binder.args[BINDERS[binder.op] :]
    if value.op == "var" and value.name[0] != "#" and value.name not in binder.variables:
        return (*(_renamed(arg, binder.name, value.name) for arg in inside), *outside)
    name = fresh_name(binder.variables | value.variables)
    return (*(substitute(_renamed(arg, binder.name, name), {name: value}) for arg in inside), *outside)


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
    **{op: partial(truth, op) for op in RELATIONS},
    **{op: partial(junction, op) for op in ("and", "or")},
    "choice": choice,
    "at": at,
    "finite": finite,
}


def replace(
    term: Term, replacements: Mapping[Term, Term], functions: Mapping[str, Term] | None = None
) -> Term:
    """`term` with each of some subterms replaced, and each of some functions, all at once."""
    done, functions = dict(replacements), functions or {}
    touched = [*(old.variables for old in replacements), *(frozenset([name]) for name in functions)]

    def visit(part: Term) -> Term:
        if part not in done:
            if not part.args or not any(variables <= part.variables for variables in touched):
                return part
            if part.op in BINDERS:
                nearby = (*replacements.values(), *functions.values())
                name = fresh_name(part.variables.union(*touched, *(other.variables for other in nearby)))
                done[part] = bind(part.op, name, *map(visit, opened(part, var(name))))
            elif part.op == "apply" and part.name in functions:
                done[part] = called(functions[part.name], *map(visit, part.args))
            else:
                done[part] = rebuilt(part, *map(visit, part.args))
        return done[part]

    return visit(term)


def called(function: Term, *args: Term) -> Term:
    """The value of a "function" binder, which has one binder for each argument."""
    for arg in args:
        if function.op != "function":
            raise ValueError("the function takes fewer arguments")
        function = opened(function, arg)[0]
    return function


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """Gives variables values. A "function" binder as a value also stands for the function of that name."""
    functions = {name: value for name, value in values.items() if value.op == "function"}
    return replace(term, {var(name): value for name, value in values.items()}, functions)


def children(term: Term) -> tuple[Term, ...]:
    """The arguments that are defined wherever the term is."""
    if term.op in BINDERS or term.op == "finite":
        return ()
    return term.args[:1] if term.op == "choice" else term.args


def subterms(terms: Iterable[Term]) -> dict[Term, None]:
    """Each distinct subterm, children first. Binders and the branches of a choice are not entered."""
    seen: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if term not in seen:
            for arg in children(term):
                visit(arg)
            seen[term] = None

    for term in terms:
        visit(term)
    return seen
