"""A term on an instance, as a term about plain numbers.

Wherever the term is defined, the result has its value. What is finite is written out. A quantifier, a
supremum, a series or an integral over infinitely many values stays, with nothing but numbers inside.
"""

import itertools

from boundkit.certified import balls, integrals
from boundkit.certified.point import Point
from boundkit.logic import terms
from boundkit.logic.props import statement
from boundkit.logic.terms import ONE, ZERO, Term
from boundkit.refuter.check import laws, ranges, values
from boundkit.refuter.check.gradients import gradient
from boundkit.refuter.check.values import (
    Box,
    Closure,
    FiniteSet,
    Formula,
    Gradient,
    Instance,
    Meaning,
    Random,
    Scope,
    Sequence,
    Table,
    TooLargeError,
    UnsupportedError,
    Value,
    compared,
    either,
    number,
)

_MAX_STEPS = 60_000


class Grounder:
    def __init__(self, instance: Instance, steps: int = _MAX_STEPS) -> None:
        self.instance = instance
        self.steps = steps  # How many more subterms may be worked out.
        # The least and the greatest value of each bound variable that is far out among the integers.
        self.bounds: dict[Term, tuple[int | None, int | None]] = {}
        self._known: dict[tuple[object, ...], Value] = {}
        self._serial_numbers = itertools.count()
        self._window: range | None = None

    def number(self, term: Term, scope: Scope | None = None) -> Term:
        return number(self.value(term, scope or {}))

    def whole(self, term: Term, scope: Scope) -> int:
        ground = self.number(term, scope)
        if ground.variables or not balls.is_whole(value := Point().value(ground)):
            raise UnsupportedError(f"{ground} is not a known whole number")
        return int(value.p)

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise TooLargeError

    def hull(self, first: Term, last: Term) -> tuple[int, int]:
        """The least and the greatest index that a range may hold."""
        return self.whole(first, {}), self.whole(last, {})

    def generic(self) -> Term:
        """A new variable, for an arbitrary member of a range."""
        return terms.var(f"%any{next(self._serial_numbers)}")

    def require(self, truth: Term) -> None:
        """For what no domain condition says, such as that a weight is positive or a mean exists."""
        for part in values.conjuncts(truth):
            if part.variables:
                raise UnsupportedError("it is not known where a term has a value")
            is_finite = part.op == "finite" and balls.is_known(integrals.enclosure(part.args[0]))
            if not is_finite and not Point().decide(statement(part)):
                raise UnsupportedError("a term may have no value")

    def window(self) -> range:
        """Outside these indices, every sequence is constant."""
        if self._window is None:
            parts = (part for meaning in self.instance.values() for part in values.parts_of(meaning))
            indices = [index for part in parts if isinstance(part, Sequence) for index in part.members]
            self._window = range(min(indices, default=1), max(indices, default=1) + 1)
        return self._window

    def forget(self) -> None:
        """Call it if the instance has changed."""
        self._known.clear()

    def value(self, term: Term, scope: Scope) -> Value:
        if term.op == "num":
            return term
        if term.op == "var":
            return scope[term.name] if term.name in scope else self.symbol(term.name, ())
        key = (term, *[(name, scope[name]) for name in scope if name in term.variables])
        if (found := self._known.get(key)) is None:
            self.spend(1)
            found = self._known[key] = self._operation(term, scope)
        return found

    def _operation(self, term: Term, scope: Scope) -> Value:
        match term.op, term.args:
            case "apply", args if term.name.startswith("@"):
                return self._built_in(term.name, [self.value(arg, scope) for arg in args])
            case "apply", _ if isinstance(self.instance.get(term.name), Term):
                return self.symbol(term.name, ())  # A constant function may be applied to anything.
            case "apply", args:
                return self.symbol(term.name, tuple(self.value(arg, scope) for arg in args))
            case "at", (whole, index, length):
                members = values.coordinates(self.value(whole, scope), self.whole(length, scope))
                return _coordinate(members, self.number(index, scope))
            case "choice", (condition, then, otherwise):
                if (truth := self.number(condition, scope)).op == "num":
                    return self.value(otherwise if truth is ZERO else then, scope)
                return either(truth, self.value(then, scope), self.value(otherwise, scope))
            case "and" | "or", parts:
                return self._junction(term.op, parts, scope)
            case "=" | "!=", (difference,) if sides := _sides(difference):
                same = compared("=", *(self.value(side, scope) for side in sides))
                return same if term.op == "=" else values.negated(same)
            case ">" | ">=", (difference,) if self.bounds:
                least, most = self.range_of(ground := self.number(difference, scope))
                if ground.variables and least is not None and least >= (term.op == ">"):
                    return ONE
                if ground.variables and most is not None and most < (term.op == ">"):
                    return ZERO
                return terms.truth(term.op, ground)
            case "function", _:
                return Closure(term, scope)
            case "mean" | "conditional", _:
                return laws.expectation(self, term, scope)
            case op, _ if op in terms.BINDERS or op == "finite":
                return ranges.over_range(self, term, scope)
            case "pi", _:
                return term
        return terms.rebuilt(term, *[number(self.value(arg, scope)) for arg in term.args])

    def _junction(self, op: str, parts: tuple[Term, ...], scope: Scope) -> Term:
        """A guard holds its own domain, so one part may rule out the points where another has no value."""
        decisive, truths, failure = ZERO if op == "and" else ONE, [], None
        for part in parts:
            try:
                truths.append(self.number(part, scope))
            except UnsupportedError as error:
                failure = error
                continue
            if truths[-1] is decisive:
                return decisive
        if failure:
            raise failure
        return terms.junction(op, *truths)

    def _built_in(self, name: str, args: list[Value]) -> Value:
        match name, args:
            case "@in", [x, FiniteSet(members)]:
                return terms.junction("or", *(compared("=", x, member) for member in members))
            case "@in", [x, Box(low, high)]:
                return terms.junction("and", compared(">=", x, low), compared(">=", high, x))
            case "@finite", [FiniteSet()]:
                return ONE
            case "@finite", [Box(low, high)]:
                self.require(compared(">=", high, low))
                return compared("=", low, high)
        return laws.built_in(self, name, args)

    def symbol(self, name: str, args: tuple[Value, ...]) -> Value:
        if name not in self.instance:
            raise UnsupportedError(f"{name} has no meaning")
        return self.applied(self.instance[name], args)

    def applied(self, meaning: Meaning, args: tuple[Value, ...]) -> Value:
        """A meaning that is a plain value is a constant function."""
        if isinstance(meaning, Formula):
            return self.value(meaning.body, _by_place(args))
        if not isinstance(meaning, Sequence | Table | Random | Gradient):
            return meaning
        if not args:
            raise UnsupportedError("a function is used as a value")
        if isinstance(meaning, Sequence):
            return self.member(meaning, number(args[0]), args[1:])
        if isinstance(meaning, Table):
            return self.entry(meaning, args)
        if isinstance(meaning, Gradient):
            return gradient(self, meaning, args)
        scope = _by_place(args)
        draws = [(source, tuple(self.number(i, scope) for i in indices)) for source, indices in meaning.draws]
        drawn = tuple(laws.drawn(args[-1], draw) for draw in draws)
        if meaning.cases and drawn not in meaning.cases:
            raise UnsupportedError("a random variable has no value at this outcome")
        return self.applied(meaning.cases[drawn], args[:-1]) if meaning.cases else drawn[0]

    def member(self, sequence: Sequence, index: Term, rest: tuple[Value, ...]) -> Value:
        first, last = min(sequence.members), max(sequence.members)
        least, most = self.range_of(index)
        start = first if least is None else max(first, min(least, last))
        stop = last if most is None else max(first, min(most, last))
        result = self.applied(sequence.members[stop], rest)
        for place in reversed(range(start, stop)):
            here = self.applied(sequence.members[place], rest)
            result = either(terms.truth(">=", place - index), here, result)
        return result

    def entry(self, table: Table, args: tuple[Value, ...]) -> Value:
        self.spend(len(table.entries))
        result = self.applied(table.default, args)
        for key, value in reversed(table.entries):
            result = either(compared("=", args, key), value, result)
        return result

    def range_of(self, index: Term) -> tuple[int | None, int | None]:
        """Whole numbers that an index is known to lie between."""
        if index.op == "num":
            return int(index.value.floor()), int(index.value.ceil())
        least: int | None = 0
        most: int | None = 0
        for share, x in map(terms.split_coefficient, terms.summands(index)):
            if share.q != 1 or (x is not ONE and x not in self.bounds):
                return None, None
            low, high = (1, 1) if x is ONE else self.bounds[x][:: 1 if share > 0 else -1]
            least = None if least is None or low is None else least + int(share) * low
            most = None if most is None or high is None else most + int(share) * high
        return least, most


def _by_place(args: tuple[Value, ...]) -> Scope:
    return {values.argument(place).name: arg for place, arg in enumerate(args)}


def _sides(difference: Term) -> tuple[Term, Term] | None:
    """The u and v of u - v, which may be tuples."""
    if difference.op != "add" or len(difference.args) != 2:
        return None
    (first_share, first), (second_share, second) = map(terms.split_coefficient, difference.args)
    return (first, second) if first_share == -second_share else None


def _coordinate(members: tuple[Value, ...], index: Term) -> Value:
    if index.op == "num" and not (index.is_whole_number and 1 <= index.value <= len(members)):
        raise UnsupportedError("an index is out of range")
    if index.op == "num":
        return members[int(index.value) - 1]
    result = members[-1]
    for place in reversed(range(1, len(members))):
        result = either(terms.truth(">=", place - index), members[place - 1], result)
    return result
