"""A claim with its hypotheses, as terms, and what one point can certify about it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

from boundkit.certified.point import Point
from boundkit.elaborate.lowering import Lowering
from boundkit.elaborate.premises import Hypothesis, Link
from boundkit.elaborate.quantifiers import Settled, settle
from boundkit.elaborate.symbols import Symbols
from boundkit.logic.conditions import Condition
from boundkit.logic.props import all_of
from boundkit.logic.terms import Term
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node

__all__ = ["Fault", "Hypothesis", "Link", "Problem"]


@dataclass(frozen=True)
class Fault:
    """A certified witness: the hypotheses hold at `point`, and a link is false or a term undefined there."""

    point: Point
    cause: Link | Condition


class Problem:
    """`measured` and `tail` give a model's quantities their values. `names` are the variables left.

    Unless the problem `is_scalar`, it also has these, and no condition of it has ranges:
    - `symbols`: every symbol that its terms hold, by name, but for probability.OUTCOMES.
    - `premises`: what it rests on, each with where it comes from. The `hypotheses` follow from them.
    - `obstacles`: why no instance refutes it, in sentences that name the missing phrase.
    - `assumed_to_exist`: the expectations, integrals, series and suprema that are taken to be finite.
    - `constants`: the letters under an expectation that are taken as constants, for want of a phrase.

    Given `asides`, even none, it is never scalar, and has their terms under that name.
    """

    is_scalar = True
    symbols: Symbols = MappingProxyType({})
    premises: tuple[Hypothesis, ...] = ()
    obstacles: tuple[str, ...] = ()
    assumed_to_exist: tuple[Node, ...] = ()
    constants: tuple[Node, ...] = ()

    def __init__(
        self,
        claim: Node,
        given: Sequence[Node],
        measured: Mapping[str, Term] | None = None,
        tail: Callable[[Term], Term] | None = None,
        asides: Sequence[Node] | None = None,
    ) -> None:
        self.text = to_text(claim)
        settled = settle(claim, given, asides=asides)
        claim, given = self.claim, self.given = settled.claim, settled.given
        self.measured, self.obstacles = measured or {}, settled.doubts
        if asides is not None or not settled.is_scalar:
            self._elaborate(settled)
            return
        self._written = dict.fromkeys(name for node in (claim, *given) for name in node.names())
        self.names = tuple(name for name in self._written if name not in self.measured)
        assumed, claimed = Lowering(measured, tail), Lowering(measured, tail)
        self.stated = tuple(map(assumed.statement, given))
        self.links = tuple(
            Link(link, claimed.statement(link), tuple(map(claimed.term, link.args))) for link in claim.links()
        )
        self.assumed_conditions, self.conditions = assumed.conditions, claimed.conditions
        self.conclusion = all_of(*(link.prop for link in self.links))
        defined = (condition.requirement for condition in self.assumed_conditions if not condition.ranges)
        self.hypotheses = (*self.stated, *defined)

    def _elaborate(self, settled: Settled) -> None:
        from boundkit.elaborate.structured import Structured  # A claim about numbers does not wait for this.

        found = Structured(settled.claim, settled.given, settled.asides)
        self.asides, self.constants = found.asides, found.constants
        self.is_scalar, self.symbols, self.names = False, found.symbols, tuple(found.symbols)
        self.stated, self.premises, self.assumed_conditions = found.stated, found.premises, ()
        self.hypotheses = (*(premise.prop for premise in found.premises), *found.at_some_outcome())
        self.links, self.conditions = found.links, found.conditions
        self.conclusion = all_of(*(link.prop for link in self.links))
        self.obstacles, self.assumed_to_exist = (*self.obstacles, *found.obstacles), found.assumed_to_exist

    def allows(self, point: Point) -> bool:
        """Whether every hypothesis is certainly defined and true at the point."""
        return (
            point.is_real()
            and point.first_unmet(self.assumed_conditions) is None
            and all(map(point.decide, self.stated))
        )

    def fault_at(self, point: Point) -> Fault | None:
        cause: Link | Condition | None
        if unmet := point.first_unmet(self.conditions):
            cause = unmet[0] if unmet[1] else None
        else:
            cause = next((link for link in self.links if point.decide(link.prop) is False), None)
        return Fault(point, cause) if cause and self.allows(point) else None

    def values_at(self, point: Point) -> dict[str, Term]:
        """The exact value of every name, in the order written."""
        values = {name: point.simplified(term) for name, term in self.measured.items()} | point.values
        return {name: values[name] for name in self._written}
