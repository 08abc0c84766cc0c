"""An instance of one shape, with unknowns for its numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from math import prod

from boundkit.elaborate.symbols import NUMBER, Sort, Symbol
from boundkit.elaborate.values import listed
from boundkit.logic import terms
from boundkit.logic.probability import OUTCOMES
from boundkit.logic.terms import MINUS_ONE, ONE, ZERO, Term
from boundkit.refuter.check import values
from boundkit.refuter.check.grounding import Grounder
from boundkit.refuter.check.values import (
    Box,
    Draw,
    FiniteLaw,
    FiniteSet,
    Formula,
    Gradient,
    Meaning,
    Random,
    Sequence,
    Space,
    Table,
    UnsupportedError,
    Value,
    argument,
)
from boundkit.refuter.search import functions
from boundkit.refuter.search.layouts import Layout
from boundkit.refuter.search.outline import Outline, Source
from boundkit.refuter.search.shapes import Shape
from boundkit.refuter.search.unknowns import Unknowns

_COMMON = Source("", 0)
_MAX_CASES, _LONG = 16, 10
_MEMBERS = (1, 2, 3, 4, 6)
_ATOMS = {"@rademacher": (ONE, MINUS_ONE), "@bernoulli": (ZERO, ONE)}


@dataclass(frozen=True, eq=False)
class OpenSequence(Sequence):
    """It gains a member for each index that is asked for. Those with one `key` end up equally long."""

    key: tuple[str, int]
    new: Callable[[int], Meaning]


@dataclass(frozen=True, eq=False)
class OpenTable(Table):
    new: Callable[[], Value]


class Sketch:
    def __init__(self, outline: Outline, shape: Shape) -> None:
        self.outline, self.shape = outline, shape
        self.unknowns = Unknowns()
        self.sequences: list[OpenSequence] = []
        self.sizes = outline.sizes.chosen(shape)
        self._lengths = Grounder(self.sizes)
        self._members: dict[Sort | Layout, tuple[Value, ...]] = {}
        self._laws: dict[str, Meaning] = {}
        self._atoms: dict[Source, tuple[Value, ...]] = {}
        self.instance: dict[str, Meaning] = {**self.sizes, OUTCOMES.name: Space(self._laws)}
        # What depends on others comes after them.
        for symbol in sorted(outline.symbols.values(), key=self._lateness):
            if symbol.name not in self.instance:
                self.instance[symbol.name] = self._meaning(symbol)

    def _lateness(self, symbol: Symbol) -> tuple[bool, bool, bool]:
        is_free = symbol.name not in self.outline.sources and symbol.name not in self.outline.laws
        return symbol.is_random, symbol.is_random and is_free, bool(symbol.origin)

    def _length(self, term: Term) -> int:
        if not 1 <= (length := self._lengths.whole(term, {})) <= 200:
            raise UnsupportedError("a length is out of range")
        return length

    def _meaning(self, symbol: Symbol) -> Meaning:
        origin = symbol.origin
        if definition := self.outline.definitions.get(symbol.name):
            return Formula(
                terms.choice(definition.guard, definition.value, _as_term(self._value(symbol.sort)))
            )
        if (least := self.outline.minimisers.get(symbol.name)) and self._formula in functions.SLOPED:
            return Formula(least)
        if origin and origin.kind == "gradient" and origin.of:
            length = self._length(symbol.sort.shape[0]) if symbol.sort.shape else 0
            return Gradient(
                origin.of.name,
                symbol.arity - 1 - symbol.is_random,
                length,
                symbol.name in self.outline.question.may_kink,
            )
        # A letter that stands undeclared under a mean would show nothing as a constant.
        is_unread = not symbol.is_known and bool(origin or not symbol.is_random)
        if is_unread and symbol.sort == NUMBER and self.shape.style("unread", [True, True, False]):
            return self.unknowns.new()
        if origin and origin.kind == "mixture":  # Any law with all the atoms gives the same distance.
            atoms = tuple(atom for members in self._members.values() for atom in members)
            return FiniteLaw(atoms or _ATOMS["@bernoulli"], (ONE,) * (len(atoms) or 2))
        if origin and origin.kind in ("norm", "dual norm"):
            options = functions.norms(self._coordinates(symbol))
            return Formula(self.shape.style("norm", options)[origin.kind == "dual norm"])
        if origin and origin.of and isinstance(box := self.instance.get(origin.of.name), Box):
            # The two may differ in length, where the sorts do not fit. The certifier then rejects it.
            ends = zip(self._coordinates(symbol), *map(values.numbers_in, (box.low, box.high)), strict=False)
            nearest = [-terms.maximum(-high, -terms.maximum(x, low)) for x, low, high in ends]
            return Formula(listed(nearest) if symbol.sort.shape else nearest[0])
        if symbol.name in self.outline.endless and (course := self.shape.style("course", functions.COURSES)):
            return Formula(
                _as_term(self._array(symbol.sort.shape, lambda: course(argument(0), self.unknowns.new)))
            )
        return (
            self._random(symbol)
            if symbol.is_random
            else self._indexed(symbol, lambda _: self._function(symbol))
        )

    def _indexed(
        self, symbol: Symbol, new: Callable[[int], Meaning], depth: int = 0, index: int = 1
    ) -> Meaning:
        """`new` gets the last index."""
        if depth == len(symbol.indices):
            return new(index)
        if self._is_long and symbol.sort.kind != "sigma-algebra":
            style = self.shape.style(f"{symbol.name} along", ["constant", "free", "power"])
            if style == "constant":
                return Sequence({1: self._indexed(symbol, new, depth + 1)})
            if style == "power" and symbol.arity == 1 and symbol.sort.kind == "number":
                return Formula(self.unknowns.new() * terms.maximum(ONE, argument(0)) ** self.unknowns.new())
        sequence = OpenSequence({}, (symbol.name, depth), lambda i: self._indexed(symbol, new, depth + 1, i))
        self.sequences.append(sequence)
        return sequence

    @property
    def _is_long(self) -> bool:
        return any(size.value > _LONG for size in self.sizes.values())

    def _coordinates(self, symbol: Symbol) -> list[Term]:
        """The numbers in its arguments."""

        def flat(x: Term, shape: tuple[Term, ...]) -> list[Term]:
            inner = values.coordinates(x, self._length(shape[0])) if shape else ()
            return [leaf for each in inner for leaf in flat(values.number(each), shape[1:])] if shape else [x]

        return [x for place, sort in enumerate(symbol.arguments) for x in flat(argument(place), sort.shape)]

    def _function(self, symbol: Symbol) -> Meaning:
        def new() -> Value:
            return self._value(symbol.sort, symbol)

        if not symbol.arguments:
            return new()
        is_numeric = symbol.sort.kind in ("number", "vector", "matrix") and not symbol.origin
        template = self._template(symbol) if is_numeric else None
        if template is None:
            return OpenTable([], new(), new)
        xs = self._coordinates(symbol)
        return Formula(_as_term(self._array(symbol.sort.shape, lambda: template(xs, self.unknowns.new))))

    @property
    def _formula(self) -> functions.Template | None:
        return self.shape.rare("formulas", functions.FORMULAS)

    def _template(self, symbol: Symbol) -> functions.Template | None:
        """Under nested "for all"s, tables are too large to write out. Then all functions take one formula."""
        if not symbol.properties and self._formula:
            return self._formula
        has_gradient = bool(symbol.gradient) and symbol.gradient not in self.outline.question.may_kink
        names = {each.name for each in symbol.properties}
        return self.shape.style(symbol.name, functions.templates_for(names, has_gradient))

    def _array(self, shape: tuple[Term, ...], new: Callable[[], Value]) -> Value:
        return tuple(self._array(shape[1:], new) for _ in range(self._length(shape[0]))) if shape else new()

    def _value(self, sort: Sort, symbol: Symbol | None = None) -> Value:
        element = sort.element or NUMBER
        match sort.kind:
            case "set" if symbol and any(each.name == "convex set" for each in symbol.properties):
                low = self._value(element)
                return Box(low, self._above(low))
            case "set":
                members = self._shared(element)
                sets = [each for each in self.outline.symbols.values() if each.sort.kind == "set"]
                is_own = symbol and (sets[1:] or symbol.arity) and self.shape.style("apart", [True, False])
                return FiniteSet(self._some_of(members) if is_own else members)
            case "distribution" if symbol and symbol.origin:
                drawn = (name for name, law in self.outline.laws.items() if law.name == symbol.name)
                element = next((self.outline.symbols[name].sort for name in drawn), element)
                return self._law(tuple(self._value(element) for _ in range(self._outcomes)))
            case "distribution" if symbol and (layout := self.outline.layouts.get(symbol.name)):
                count = self.shape.size("members", _MEMBERS)
                if layout not in self._members:
                    self._members[layout] = tuple(self._laid_out(layout) for _ in range(count))
                return self._law(self._members[layout], is_even=not self._members_weighed())
            case "distribution":
                return self._law(self._shared(element), is_even=not self._members_weighed())
            case "member" if sort.within and (within := self.outline.symbols.get(sort.within.name)):
                return self._some_of(self._shared(within.sort.element or NUMBER))[0]
            case "matrix" if symbol and symbol.origin and symbol.origin.kind == "inverse":
                return self._array(sort.shape, lambda: self.unknowns.new(follows=True))
            case "event":
                return self.unknowns.new(options=2)
        is_whole = sort.kind == "integer" or element.kind == "integer"
        return self._array(
            sort.shape, lambda: self._array(element.shape, lambda: self.unknowns.new(is_whole=is_whole))
        )

    def _above(self, corner: Value) -> Value:
        if isinstance(corner, tuple):
            return tuple(map(self._above, corner))
        return values.number(corner) + self.unknowns.new(is_positive=True)

    def _laid_out(self, layout: Layout | None) -> Value:
        if layout is None:
            return self.unknowns.new()
        places = range(1, self._length(layout.length) + 1)
        return tuple(self._laid_out(dict(layout.members).get(place, layout.others)) for place in places)

    def _members_weighed(self) -> bool:
        """Of two laws on the same members, one may be even, but not both."""
        laws = [symbol for symbol in self.outline.symbols.values() if symbol.sort.kind == "distribution"]
        return len(laws) > 1 or any(law.arity for law in laws)

    def _shared(self, element: Sort) -> tuple[Value, ...]:
        """What the sets and the laws of one sort have for members."""
        if element not in self._members:
            count = self.shape.size("members", _MEMBERS)
            if element.is_number and self.shape.style("labels", [True, False]):
                self._members[element] = tuple(map(terms.num, range(count)))
            else:
                self._members[element] = tuple(self._value(element) for _ in range(count))
        return self._members[element]

    def _some_of(self, members: tuple[Value, ...]) -> tuple[Value, ...]:
        """As many members again, each of which is any of them."""
        return tuple(one_of(members, self.unknowns) for _ in members)

    @property
    def _outcomes(self) -> int:
        return self.shape.size("outcomes", [1, 2, 3, 4, 4, 8])

    def _law(self, atoms: tuple[Value, ...], is_even: bool = True) -> FiniteLaw:
        if len(atoms) == 1 or (is_even and self.shape.style("even", [True, False])):
            return FiniteLaw(atoms, (ONE,) * len(atoms))
        return FiniteLaw(atoms, tuple(self.unknowns.new(is_positive=True) for _ in atoms))

    def _random(self, symbol: Symbol) -> Meaning:
        source, law = self.outline.sources.get(symbol.name), self.outline.laws.get(symbol.name)
        if law and (drawn := self._drawn(symbol, source, law)):
            return drawn
        own = source or _COMMON
        if own not in self._atoms:
            self._atoms[own] = tuple(map(terms.num, range(self._outcomes)))
            self._laws[own.name] = self._law(self._atoms[own])
        sources = [own]
        for other in self._atoms if source is None and symbol.sort.kind != "sigma-algebra" else ():
            count = prod(len(self._atoms[each]) for each in (*sources, other))
            if (
                other != own
                and count <= _MAX_CASES
                and self.shape.size(f"{symbol.name} follows", [False, True])
            ):
                sources.append(other)
        scale = next((each.constant for each in symbol.properties if each.name == "sub-gaussian"), None)
        is_coin = len(sources) == 1 and len(self._atoms[own]) == 2 and not symbol.arguments
        if scale and is_coin and self.shape.style("widest", [True, False]):
            # A fair coin that is as wide as a sub-Gaussian variable may be.
            centre, reach = (
                self.unknowns.new(),
                terms.called(scale, *map(argument, range(len(symbol.indices)))),
            )
            sides: dict[tuple[Value, ...], Meaning] = {
                (ZERO,): Formula(centre + reach),
                (ONE,): Formula(centre - reach),
            }
            return Random((self._draw(own, symbol),), sides)
        cases: dict[tuple[Value, ...], Meaning] = {}
        for place, atoms in enumerate(product(*(self._atoms[each] for each in sources))):
            is_cell = symbol.sort.kind == "sigma-algebra"
            cases[atoms] = self._indexed(
                symbol, self._cell(symbol, place) if is_cell else lambda _: self._function(symbol)
            )
        return Random(tuple(self._draw(each, symbol) for each in sources), cases)

    def _drawn(self, symbol: Symbol, source: Source | None, law: Term) -> Random | None:
        """A variable with a law is a draw of its own. If it need not be independent, it may share one."""
        if source is None:
            style = self.shape.style(f"{symbol.name} joint", ["own", "shared", "table"])
            if style == "table" and law.name in _ATOMS:
                return None
            alike = next(name for name, other in self.outline.laws.items() if other is law)
            is_shared = style == "shared" and not any(x.startswith("%argument") for x in law.variables)
            source = Source(f"law of {alike}", 0) if is_shared else Source(symbol.name, len(symbol.indices))
        elif source.name != symbol.name or (symbol.indices and not source.indices):
            source = Source(symbol.name, len(symbol.indices))
        self._laws[source.name] = Formula(law)
        given = self.instance.get(law.name) if law.op == "var" else None
        if atoms := given.atoms if isinstance(given, FiniteLaw) else _ATOMS.get(law.name):
            self._atoms[source] = atoms
        return Random((self._draw(source, symbol),), {})

    def _cell(self, symbol: Symbol, outcome: int) -> Callable[[int], Meaning]:
        """Each step of a filtration halves the cells of the one before."""
        count = self._outcomes
        start = self.shape.style(
            "fineness" if symbol.indices else symbol.name, [0, -1, 1] if symbol.indices else [0, 1, 2]
        )

        def cell(index: int) -> Meaning:
            halvings = max(0, start + (index if symbol.indices else 0))
            return terms.num(outcome * min(count, 2 ** min(halvings, 8)) // count)

        return cell

    def _draw(self, source: Source, symbol: Symbol) -> Draw:
        """A symbol with fewer indices than the source looks at one of its first draws."""
        own = [argument(place) for place in range(min(source.indices, len(symbol.indices)))]
        others = (
            self.shape.style(f"{symbol.name} looks at", [1, 2]) for _ in range(source.indices - len(own))
        )
        return source.name, (*own, *map(terms.num, others))


def one_of(options: tuple[Value, ...], unknowns: Unknowns) -> Value:
    place, chosen = unknowns.new(options=len(options)), options[-1]
    if options == tuple(map(terms.num, range(len(options)))):
        return place
    for index in reversed(range(len(options) - 1)):
        chosen = values.either(terms.truth("=", place - index), options[index], chosen)
    return chosen


def _as_term(value: Value) -> Term:
    return listed([_as_term(each) for each in value]) if isinstance(value, tuple) else values.number(value)
