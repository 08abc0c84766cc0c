"""The bounds of a comparison, each as a function of the one variable that moves."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from boundkit.api.solving import Question
from boundkit.api.tables import Cell, listed_in, points
from boundkit.api.tails import inverted, stand_in
from boundkit.catalogue.entry import Entry
from boundkit.catalogue.lookup import entry_named, instance, resolve, split_name
from boundkit.certified.point import MAX_SUMMANDS, Point
from boundkit.elaborate.lowering import Lowering
from boundkit.errors import BoundkitError
from boundkit.logic import terms
from boundkit.logic.props import Prop
from boundkit.numeric.digits import Digits, to_digits
from boundkit.numeric.evaluate import is_array
from boundkit.solver.answers import require_possible, statements_of
from boundkit.solver.spans import Line
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.reading import as_expression, one_or_many, read, read_arithmetic, read_name
from boundkit.syntax.tree import Node

_MOST_BOUNDS = 12
_TAIL, _RISK = "probability", "risk"


@dataclass(frozen=True)
class Curve:
    """One bound as a function of x. It is vacuous from `trivial` on."""

    title: Cell
    x: str
    formula: Node
    trivial: Node | None
    domain: tuple[Prop, ...]
    note: str = ""

    @property
    def name(self) -> str:
        return self.title.text

    def at(self, place: Fraction, digits: int) -> Digits | None:
        """The value of the bound, rounded up, if its hypotheses hold there."""
        values = {self.x: terms.num(*place.as_integer_ratio())}
        if not all(map(Point(values, summands=MAX_SUMMANDS).decide, self.domain)):
            return None
        return to_digits(Lowering(values).term(self.formula), digits, upward=True)


def _entry(node: Node) -> Entry | None:
    return entry_named(split_name(node.text)[0]) if node.kind == "reference" else None


@dataclass(frozen=True)
class _Draft:
    """A curve before it is known whether x is whole, which any of the bounds may say."""

    title: Cell
    formula: Node
    trivial: Node | None
    hypotheses: Sequence[Node]
    provisos: tuple[Prop, ...] = ()
    note: str = ""

    def curve(self, line: Line) -> Curve:
        hypotheses = [node for node in self.hypotheses if node != Node("integer", (tree.name(line.x),))]
        names = (name for node in (self.formula, *hypotheses, self.trivial) if node for name in node.names())
        if missing := dict.fromkeys(name for name in names if name != line.x):
            raise BoundkitError(f"No value is given for {', '.join(missing)}, which {self.title.text} needs.")
        require_possible(hypotheses, line)
        domain = statements_of([*hypotheses, tree.relation(self.formula, "=", self.formula)])
        return Curve(self.title, line.x, self.formula, self.trivial, (*domain, *self.provisos), self.note)


class Request:
    """What `compare` was asked. `places` is the list of values for x, if one was given."""

    def __init__(
        self,
        bounds: Sequence[object],
        along: object,
        given: object,
        integers: object,
        values: Mapping[str, Any],
        trivial: object,
    ) -> None:
        self._bounds, self._given, self._integers, self._trivial = bounds, given, integers, trivial
        self.x = read_name(along)
        self._values = {read_name(name): value for name, value in values.items()}
        if len(self._values) < len(values):
            raise BoundkitError("A variable is given a value twice, under two spellings. Keep one.")
        self.places = None
        if is_array(self._values.get(self.x)):
            self.places = [point[self.x] for point in points({self.x: self._values.pop(self.x)})]
        self._written = [as_expression(read_arithmetic(bound, one_or_many(given))[0]) for bound in bounds]
        self.quantity = self._shared_quantity()

    @property
    def fixed(self) -> dict[str, str]:
        return {name: to_text(read(value)) for name, value in self._values.items() if not is_array(value)}

    @cached_property
    def _inverts_tails(self) -> bool:
        known = (self.x, *self._values)
        return "delta" in known and "epsilon" not in known

    def _is_inverted(self, node: Node) -> bool:
        entry = _entry(node)
        return bool(
            entry and entry.quantity == _TAIL and self._inverts_tails and "epsilon" in resolve(node).names()
        )

    def _shared_quantity(self) -> str:
        """What all the catalogue's entries among the bounds bound."""
        entries = [(node, entry) for node in self._written if (entry := _entry(node)) and entry.quantity]
        named = {_RISK if self._is_inverted(node) else entry.quantity: entry for node, entry in entries}
        if len(named) > 1:
            kinds = "; ".join(f"{entry.name}: {entry.quantity}" for entry in named.values())
            remedy = (
                "Give delta and no epsilon, to invert the tail"
                if named.keys() == {_RISK, _TAIL}
                else "Pass formulas"
            )
            raise BoundkitError(f"These bound different quantities ({kinds}). {remedy}.")
        if entries and all(self._is_inverted(node) and not entry.is_tail_of_risk for node, entry in entries):
            return _RISK if "empirical" in self._values else "deviation"
        return next(iter(named), "")

    def curves(self, digits: int, deadline: float) -> tuple[Line, tuple[Curve, ...]]:
        choices = [(index, point) for index in range(len(self._bounds)) for point in self._choices(index)]
        if not 0 < len(choices) <= _MOST_BOUNDS:
            raise BoundkitError(
                f"Name from 1 to {_MOST_BOUNDS} bounds, counting each value of a list; got {len(choices)}."
            )
        drafts = [self._draft(index, point, deadline) for index, point in choices]
        if len({draft.title.text for draft in drafts}) < len(drafts):
            raise BoundkitError("A bound is named twice. Keep one.")
        whole = Node("integer", (tree.name(self.x),))
        line = Line(self.x, any(whole in draft.hypotheses for draft in drafts), digits, deadline)
        return line, tuple(draft.curve(line) for draft in drafts)

    def _stand_in(self, index: int) -> object:
        """The bound or, for a tail that is inverted, a formula with the variables that its inverse has."""
        node = self._written[index]
        if not self._is_inverted(node):
            return self._bounds[index]
        return stand_in(node)

    def _choices(self, index: int) -> list[dict[str, Any]]:
        """Each combination of the lists for the variables that this bound has."""
        names = resolve(read_arithmetic(self._stand_in(index), ())[0]).names()
        return points({name: self._values[name] for name in listed_in(self._values) if name in names})

    def _draft(self, index: int, point: Mapping[str, object], deadline: float) -> _Draft:
        written, values = self._written[index], points(self._values)[0] | dict(point)
        formulas = list(map(self._stand_in, range(len(self._bounds))))
        question = Question.posed(formulas, self.x, self._given, self._integers, values)
        title = Cell.of_formula(written)
        if point:
            chosen = Cell.of_words(
                ", ".join(f"{name}={to_text(read(value))}" for name, value in point.items())
            )
            title = Cell(f"{title.text} at {chosen.text}", f"{title.latex} at {chosen.latex}")
        trivial = None if self._trivial is None else question.valued(as_expression(read(self._trivial)))
        if not self._is_inverted(written):
            own = instance(written).trivial if written.kind == "reference" else None
            trivial = trivial or (own and question.valued(own))
            return _Draft(title, question.formulas[index], trivial, question.hypotheses[index])
        if self.quantity == _RISK:
            trivial = trivial or tree.number(1)
        inverse = inverted(written, question, index, max(deadline - time.monotonic(), 1))
        return _Draft(title, inverse.formula, trivial, inverse.hypotheses, inverse.provisos, inverse.note)
