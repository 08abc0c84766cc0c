"""What an instance is made of: a meaning for each symbol.

A number is a term, and a vector, a matrix or a sample is a tuple. In the search the terms hold unknowns.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from boundkit.logic import terms
from boundkit.logic.terms import Term


class UnsupportedError(Exception):
    """A term cannot be worked out on this instance. That says nothing about its value."""


class TooLargeError(UnsupportedError):
    def __init__(self) -> None:
        super().__init__("the instance is too large")


@dataclass(frozen=True)
class FiniteSet:
    """A member may be listed twice."""

    members: tuple["Value", ...]


@dataclass(frozen=True)
class Box:
    """The numbers, or the vectors, that lie between two corners."""

    low: "Value"
    high: "Value"


@dataclass(frozen=True)
class FiniteLaw:
    """Each atom has a probability in proportion to its positive weight."""

    atoms: tuple["Value", ...]
    weights: tuple[Term, ...]


@dataclass(frozen=True)
class NamedLaw:
    name: str
    parameters: tuple[Term, ...]


@dataclass(frozen=True)
class SampleLaw:
    law: "Value"
    count: int


Draw: TypeAlias = tuple[str, tuple[Term, ...]]  # The name of a source, and indices.


@dataclass(frozen=True, eq=False)
class Space:
    """A product of laws: one independent draw for each source and each value of its indices.

    So an infinite i.i.d. family has a place in it. A source's meaning gives its law, from its indices.
    """

    sources: Mapping[str, "Meaning"]


@dataclass(frozen=True, eq=False)
class Outcome:
    """The draws of a Space that have been looked at so far."""

    draws: Mapping[Draw, "Value"]


@dataclass(frozen=True, eq=False)
class Closure:
    """A "function" binder, with the values of the bound variables around it."""

    binder: Term
    scope: Mapping[str, "Value"]


@dataclass(frozen=True, eq=False)
class Formula:
    """A function whose arguments are `argument(0)`, `argument(1)`, ... The body may name other symbols."""

    body: Term


@dataclass(frozen=True, eq=False)
class Table:
    """A function with the value of the first entry that has its arguments, or else the default."""

    entries: list[tuple[tuple["Value", ...], "Value"]]
    default: "Meaning"


@dataclass(frozen=True, eq=False)
class Sequence:
    """Members at consecutive indices. It is constant before the first of them, and after the last."""

    members: dict[int, "Meaning"]


@dataclass(frozen=True, eq=False)
class Random:
    """A function of a few draws, whose indices are terms in its own arguments.

    `cases` has its meaning at each combination of their atoms. With no cases, it is its one draw.
    """

    draws: tuple[Draw, ...]
    cases: Mapping[tuple["Value", ...], "Meaning"]


@dataclass(frozen=True, eq=False)
class Gradient:
    """The gradient of a symbol in its argument at `place`: a vector of that length, or a number for 0."""

    function: str
    place: int
    length: int
    may_kink: bool  # Then it is any slope, and the hypotheses say what is asked of it.


Law: TypeAlias = FiniteLaw | NamedLaw | SampleLaw | Space
Value: TypeAlias = "Term | tuple[Value, ...] | FiniteSet | Box | Law | Outcome | Closure"
Meaning: TypeAlias = "Value | Formula | Table | Sequence | Random | Gradient"
Instance: TypeAlias = Mapping[str, Meaning]
Scope: TypeAlias = Mapping[str, Value]


def argument(place: int) -> Term:
    return terms.var(f"%argument{place}")


def parts_of(meaning: Meaning) -> Iterator[Meaning]:
    """The meaning, and all that it is made of."""
    yield meaning
    inner: Iterable[Meaning] = ()
    match meaning:
        case tuple():
            inner = meaning
        case FiniteSet(inner) | NamedLaw(_, inner):
            pass
        case Box(first, second) | FiniteLaw(first, second):
            inner = first, second
        case Table(entries, default):
            inner = *entries, default
        case Space(members) | Sequence(members) | Random(_, members):
            inner = members.values()
    for part in inner:
        yield from parts_of(part)


def number(value: Meaning) -> Term:
    if not isinstance(value, Term):
        raise UnsupportedError("something that is no number is used as one")
    return value


def coordinates(value: Value, length: int) -> tuple[Value, ...]:
    """A term that stands for an arbitrary tuple has arbitrary coordinates."""
    if isinstance(value, tuple) and len(value) == length:
        return value
    if isinstance(value, Term) and value.op in ("var", "at"):
        return tuple(terms.at(value, terms.num(i + 1), terms.num(length)) for i in range(length))
    raise UnsupportedError(f"something is used as a tuple of length {length}, and is none")


def paired(first: Value, second: Value) -> list[tuple[Value, Value]] | None:
    """The coordinates of two values side by side, if either is a tuple."""
    length = next((len(value) for value in (first, second) if isinstance(value, tuple)), None)
    if length is None:
        return None
    return list(zip(coordinates(first, length), coordinates(second, length), strict=True))


def numbers_in(value: Value) -> list[Term]:
    if isinstance(value, tuple):
        return [part for member in value for part in numbers_in(member)]
    return [number(value)]


def compared(op: str, first: Value, second: Value) -> Term:
    """1 if each coordinate of the first stands in the relation to that of the second, and otherwise 0."""
    if (pairs := paired(first, second)) is not None:
        return terms.junction("and", *(compared(op, *pair) for pair in pairs))
    return terms.truth(op, number(first) - number(second))


def either(condition: Term, then: Value, otherwise: Value) -> Value:
    if condition.op == "num" or then is otherwise:
        return otherwise if condition is terms.ZERO else then
    if (pairs := paired(then, otherwise)) is not None:
        return tuple(either(condition, *pair) for pair in pairs)

    def each(first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
        return coordinates(either(condition, first, second), len(first))

    match then, otherwise:
        case FiniteSet(first), FiniteSet(second):
            return FiniteSet(each(first, second))
        case FiniteLaw() as one, FiniteLaw() as other:
            return FiniteLaw(each(one.atoms, other.atoms), each(one.weights, other.weights))
        case NamedLaw(name, these), NamedLaw(other_name, those) if name == other_name:
            return NamedLaw(name, each(these, those))
    return terms.choice(condition, number(then), number(otherwise))


def negated(truth: Term) -> Term:
    """1 for 0, and 0 for 1."""
    if truth.op in ("and", "or"):
        return terms.junction("or" if truth.op == "and" else "and", *map(negated, truth.args))
    if truth.op in ("=", "!="):
        return terms.truth("!=" if truth.op == "=" else "=", truth.args[0])
    if truth.op in (">", ">="):
        return terms.truth(">=" if truth.op == ">" else ">", -truth.args[0])
    return terms.truth(">=", -truth)


def conjuncts(truth: Term) -> tuple[Term, ...]:
    return truth.args if truth.op == "and" else (truth,)
