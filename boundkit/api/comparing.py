"""compare(): bounds on one quantity side by side, as one variable moves."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations
from typing import Any

from boundkit.api.checking import DEFAULT_TIMEOUT, valid_timeout
from boundkit.api.solving import CERTIFIED, Question
from boundkit.catalogue.lookup import entry_named, instance, split_name
from boundkit.certified.point import MAX_SUMMANDS, Point
from boundkit.elaborate.lowering import Lowering
from boundkit.errors import BoundkitError
from boundkit.logic import terms
from boundkit.logic.props import Prop, any_of, negation
from boundkit.numeric.digits import Digits, to_digits, valid_digits
from boundkit.numeric.evaluate import constant
from boundkit.showing import Plotted
from boundkit.solver.answers import answer_in_numbers, require_possible, statements_of
from boundkit.solver.solution import Solution
from boundkit.solver.spans import Line
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.reading import as_expression, one_or_many, read
from boundkit.syntax.tree import Node

_SHARES = 4
_MOST_BOUNDS, _ROWS, _LARGEST_EXPONENT = 12, 12, 300


@dataclass(frozen=True)
class Curve:
    """One bound as a function of x. It is vacuous from `trivial` on."""

    name: str
    x: str
    formula: Node
    trivial: Node | None
    domain: tuple[Prop, ...]

    def at(self, place: Fraction, digits: int) -> Digits | None:
        """The value of the bound, rounded up, if its hypotheses hold there."""
        values = {self.x: terms.num(*place.as_integer_ratio())}
        if not all(map(Point(values, summands=MAX_SUMMANDS).decide, self.domain)):
            return None
        return to_digits(Lowering(values).term(self.formula), digits, upward=True)


@dataclass(frozen=True, repr=False)
class Comparison(Plotted):
    """Each solution is a set of values of `along`, within the hypotheses of the bounds that it names.

    `tightest` gives a tie to the bound named first. `informative` holds the bounds that have a trivial
    level, and `below` the values at which the first of a pair is less than the second.
    """

    along: str
    is_integer: bool
    quantity: str
    curves: tuple[Curve, ...]
    places: tuple[Fraction, ...]
    digits: int
    tightest: Mapping[str, Solution]
    informative: Mapping[str, Solution]
    below: Mapping[tuple[str, str], Solution]

    def __repr__(self) -> str:
        return f"<Comparison along {self.along} of {', '.join(self.tightest)}>"

    @property
    def table(self) -> list[tuple[Fraction, list[Digits | None]]]:
        rows = ((place, [curve.at(place, self.digits) for curve in self.curves]) for place in self.places)
        return [(place, values) for place, values in rows if any(values)]

    @property
    def exit_code(self) -> int:
        return max(
            s.exit_code for found in (self.tightest, self.informative, self.below) for s in found.values()
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "along": self.along,
            "quantity": self.quantity,
            "bounds": list(self.tightest),
            "table": [
                {"at": str(place), "values": [v and str(v) for v in values]} for place, values in self.table
            ],
            "tightest": {name: solution.to_json() for name, solution in self.tightest.items()},
            "informative": {name: solution.to_json() for name, solution in self.informative.items()},
            "below": [{"bounds": pair, **solution.to_json()} for pair, solution in self.below.items()],
        }


def compare(
    *bounds: object,
    along: object = "n",
    low: object = None,
    high: object = None,
    given: object = (),
    integers: object = (),
    trivial: object = None,
    digits: int = 6,
    timeout: float = DEFAULT_TIMEOUT,
    **values: object,
) -> Comparison:
    """Which of some catalogue entries or formulas is tightest, and where each is below its trivial level.

    Other keywords give every other variable a number, or a formula in `along`. `low` and `high` set the
    range of the table and the plot. `trivial` replaces the entries' own trivial levels.
    """
    listed = [bound for group in bounds for bound in one_or_many(group)]
    return comparison_of(
        Question.posed(listed, along, given, integers, values), low, high, trivial, digits, timeout
    )


def comparison_of(
    question: Question, low: object, high: object, trivial: object, digits: int, timeout: float
) -> Comparison:
    x, count = question.x, len(question.formulas)
    if count > _MOST_BOUNDS:
        raise BoundkitError(f"Name at most {_MOST_BOUNDS} bounds; got {count}.")
    quantity = _shared_quantity(question.written)
    is_integer = any(Node("integer", (tree.name(x),)) in hypotheses for hypotheses in question.hypotheses)
    line = Line(x, is_integer, valid_digits(digits), time.monotonic() + valid_timeout(timeout))
    curves = tuple(_curve(question, index, line, trivial) for index in range(count))
    if len({curve.name for curve in curves}) < len(curves):
        raise BoundkitError("A bound is named twice. Keep one.")

    questions_left = iter(range(count * (count + 3) // 2, 0, -1))

    def where(relation: Node, *domain: Prop) -> Solution:
        # A hard question gets only its share of the time that is left, so that it starves no other.
        now = time.monotonic()
        share = replace(line, deadline=now + (line.deadline - now) / min(next(questions_left), _SHARES))
        return Solution(
            relation, x, is_integer, answer_in_numbers(domain, share, relation), CERTIFIED, digits
        )

    def less(first: Curve, sign: str, second: Curve) -> Prop:
        return Lowering().statement(tree.relation(first.formula, sign, second.formula))

    tightest, informative = {}, {}
    for index, curve in enumerate(curves):
        rivals = [
            (other, "<" if place < index else "<=") for place, other in enumerate(curves) if place != index
        ]
        wins = (any_of(*map(negation, other.domain), less(curve, sign, other)) for other, sign in rivals)
        least = tree.call("min", *(c.formula for c in curves)) if rivals else curve.formula
        tightest[curve.name] = where(tree.relation(curve.formula, "=", least), *curve.domain, *wins)
        if curve.trivial:
            relation = tree.relation(curve.formula, "<", curve.trivial)
            informative[curve.name] = where(relation, *curve.domain, *statements_of([relation]))
    below = {
        (a.name, b.name): where(
            tree.relation(a.formula, "<", b.formula), *a.domain, *b.domain, less(a, "<", b)
        )
        for a, b in combinations(curves, 2)
    }
    places = _places([*tightest.values(), *informative.values()], is_integer, low, high)
    return Comparison(x, is_integer, quantity, curves, places, digits, tightest, informative, below)


def _shared_quantity(formulas: Sequence[Node]) -> str:
    entries = (entry_named(split_name(node.text)[0]) for node in formulas if node.kind == "reference")
    named = {entry.quantity: entry.name for entry in entries if entry.quantity}
    if len(named) > 1:
        kinds = "; ".join(f"{name}: {quantity}" for quantity, name in named.items())
        raise BoundkitError(
            f"These bound different quantities ({kinds}). Invert a tail with solve, or pass formulas."
        )
    return next(iter(named), "")


def _curve(question: Question, index: int, line: Line, trivial: object) -> Curve:
    written, formula = as_expression(question.written[index]), question.formulas[index]
    level = as_expression(read(trivial)) if trivial is not None else None
    level = level or (instance(written).trivial if written.kind == "reference" else None)
    level = level and question.valued(level)
    hypotheses = [
        node for node in question.hypotheses[index] if node != Node("integer", (tree.name(line.x),))
    ]
    names = (name for node in (formula, *hypotheses, level or formula) for name in node.names())
    if missing := dict.fromkeys(name for name in names if name != line.x):
        raise BoundkitError(f"No value is given for {', '.join(missing)}, which {to_text(written)} needs.")
    require_possible(hypotheses, line)
    domain = statements_of([*hypotheses, tree.relation(formula, "=", formula)])
    return Curve(to_text(written), line.x, formula, level, tuple(domain))


def _exponent(value: object, name: str) -> float:
    size = Point().value(terms.log(constant(value, name)))
    if not abs(size) <= _LARGEST_EXPONENT * math.log(10):
        raise BoundkitError(
            f"{name} must lie between 1e-{_LARGEST_EXPONENT} and 1e{_LARGEST_EXPONENT}; got {value}."
        )
    return float(size) / math.log(10)


def _places(
    solutions: Sequence[Solution], is_integer: bool, low: object, high: object
) -> tuple[Fraction, ...]:
    """Round numbers, evenly spread in their logs. By default they reach past every change."""
    ends = (
        end
        for s in solutions
        if s.is_complete
        for piece in s.answer.pieces
        for end in (piece.low, piece.high)
        if end
    )
    logs = (Point().value(terms.log(Lowering().term(end))) for end in ends)
    sizes = [float(size) / math.log(10) for size in logs if abs(size) < _LARGEST_EXPONENT] or [0]
    first = _exponent(low, "low") if low is not None else math.floor(min(sizes)) - 2 * (not is_integer)
    last = (
        _exponent(high, "high")
        if high is not None
        else max(math.ceil(max(sizes)) + 2 * is_integer, math.ceil(first) + 3 + 2 * is_integer)
    )
    if low is None:
        first = min(first, math.floor(last) - 3)
    if not first < last:
        raise BoundkitError(f"low must be below high; got {low} and {high}.")
    decades = range(math.floor(first), math.ceil(last) + 1)
    for leads in (range(1, 10), (1, 2, 5), (1, 3), (1,)):
        places = [lead * Fraction(10) ** decade for decade in decades for lead in leads]
        places = [place for place in places if first + 1e-9 < math.log10(place) < last - 1e-9]
        if len(places) < _ROWS:
            break
    places = [Fraction(f"{10**first:.6g}"), *places[:: len(places) // _ROWS + 1], Fraction(f"{10**last:.6g}")]
    return tuple(
        dict.fromkeys(
            Fraction(round(place)) if is_integer else place for place in places if place >= is_integer
        )
    )
