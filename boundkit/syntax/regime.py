"""What an order of growth is relative to: the variables that tend to a limit, and those held constant."""

from collections.abc import Mapping
from dataclasses import dataclass

from boundkit.errors import BoundkitError
from boundkit.syntax.names import ORDERS
from boundkit.syntax.reading import one_or_many, read_name
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import Usage

UP_TO_A_CONSTANT = ("lesssim", "gtrsim", "asymp")
_ENDS = {
    **dict.fromkeys(["oo", "+oo", "inf", "infinity", "∞", r"\infty", r"+\infty"], "oo"),
    **dict.fromkeys(["0", "0+", "0^+", "0^{+}"], "0"),
}


@dataclass(frozen=True)
class Regime:
    """`limits` pairs a variable with "oo" or "0". Every variable not named here is uniform.

    `terms` are the variables that stand for opaque terms, whose names are not identifiers.
    """

    limits: tuple[tuple[str, str], ...] = ()
    constants: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()

    @property
    def usage(self) -> Usage:
        """With a limit or constants stated, \\lesssim has a meaning."""
        return Usage(has_constants=bool(self.limits or self.constants))

    def extended(self, limits: object = None, constants: object = ()) -> "Regime":
        if not isinstance(limits, Mapping | None):
            raise BoundkitError(
                f'limits maps each variable to its limit, as in {{"n": "oo"}}; got {limits!r}.'
            )
        ends = dict(self.limits) | {read_name(name): _end(name, end) for name, end in (limits or {}).items()}
        named = (name for source in one_or_many(constants) for name in self._names(str(source)))
        fixed = tuple(dict.fromkeys([*self.constants, *named]))
        for name in ends.keys() & fixed:
            raise BoundkitError(f"{name} cannot both tend to a limit and be a constant. Keep one.")
        return Regime(tuple(ends.items()), fixed, self.terms)

    def _names(self, listed: str) -> list[str]:
        return [listed] if listed in self.terms else list(map(read_name, listed.split(",")))


def _end(name: object, written: object) -> str:
    if (end := _ENDS.get(str(written).strip())) is None:
        raise BoundkitError(f"{name} may tend to oo, or to 0 from above; got '{written}'.")
    return end


def states_order(node: Node) -> bool:
    kinds = {"call": ORDERS, "relation": UP_TO_A_CONSTANT}
    return any(part.text in kinds.get(part.kind, ()) for part in node.walk())


NO_LIMITS = Regime()
