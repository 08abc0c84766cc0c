"""A bound as its source file states it: text, read only when it is used."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Entry:
    """`formula`, `where` and `given` may refer to other entries. `printed` is set where the source errs.

    Entries with the same `quantity` can be compared. A bound is vacuous from `trivial` on, which for a
    risk or a probability is 1 unless it is given.

    A probability is that of reaching `threshold`: for the risk if `is_tail_of_risk`, and otherwise for a
    deviation. `measured` names the quantity of a simulation that a variable stands for.
    """

    name: str
    title: str
    bounds: str
    citation: str
    formula: str
    given: str
    quantity: str
    trivial: str = ""
    integers: str = ""
    where: Mapping[str, str] = field(default_factory=dict)
    printed: str = ""
    reason: str = ""
    symbols: Mapping[str, str] = field(default_factory=dict)
    threshold: str = "epsilon"
    is_tail_of_risk: bool = False
    measured: Mapping[str, str] = field(default_factory=dict)
