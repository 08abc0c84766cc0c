"""Domain conditions: what must hold for a formula to have a real value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from boundkit.logic import props, terms
from boundkit.logic.props import Prop, all_of, ge, is_integer
from boundkit.logic.signs import Signs
from boundkit.logic.terms import Term

_MAX_INSTANCES = 1_000


@dataclass(frozen=True)
class Range:
    index: str
    first: Term
    last: Term

    @property
    def membership(self) -> tuple[Prop, ...]:
        index = terms.var(self.index)
        return is_integer(index), ge(index, self.first), ge(self.last, index)


@dataclass(frozen=True)
class Condition:
    """What `source` needs to have a real value, for each index of the sums that it stands in.

    `source` is the formula as written. It serves messages alone, and the kernel never looks at it.
    """

    requirement: Prop
    source: Any
    ranges: tuple[Range, ...] = ()

    def without_index(self, known: Sequence[Prop] = ()) -> Prop | None:
        """The same as one statement about the other variables, wherever `known` holds, if there is one."""
        if not self.ranges:
            return self.requirement
        within = (prop for span in self.ranges for prop in span.membership)
        if Signs(props.conjuncts(all_of(*known, *within))).shows(self.requirement):
            return props.TRUE
        span, count = self.ranges[0], self.ranges[0].last - self.ranges[0].first + 1
        if len(self.ranges) > 1 or not (count.is_whole_number and count.value <= _MAX_INSTANCES):
            return None
        indices = (span.first + step for step in range(int(count.value)))
        return all_of(*(props.instantiate(self.requirement, {span.index: index}) for index in indices))
