"""What a claim with O, o, Omega, omega or Theta means, as inequalities up to a constant."""

from collections.abc import Iterator
from dataclasses import dataclass

from boundkit.elaborate.lowering import Lowering
from boundkit.errors import BoundkitError
from boundkit.logic import terms
from boundkit.logic.props import gt
from boundkit.logic.ring import collected
from boundkit.logic.signs import Signs
from boundkit.logic.solving import linear_form
from boundkit.logic.terms import Term
from boundkit.syntax import tree
from boundkit.syntax.names import ORDERS
from boundkit.syntax.printer import to_text
from boundkit.syntax.regime import states_order
from boundkit.syntax.tree import Node

_UPPER, _LOWER, _STRICT = ("O", "o", "Theta"), ("Omega", "omega", "Theta"), ("o", "omega")


@dataclass(frozen=True)
class Dominance:
    """Near the limit, lesser <= C*greater for some constant C > 0, or if `is_strict` for every one."""

    lesser: Term
    greater: Term
    is_strict: bool = False


def _is_order(node: Node) -> bool:
    return node.kind == "call" and node.text in ORDERS


def dominances(link: Node, lowering: Lowering, signs: Signs) -> Iterator[Dominance]:
    """What a link with an order says. All must hold."""
    if link.kind != "relation" or link.text not in ("=", "<=", ">="):
        raise _unclear(link, "an order stands beside =, <= or >=")
    left, right = map(tree.expanded, link.args)
    if _is_order(left) and left.text in ("O", "Theta") and states_order(right):
        if ">" in link.text or (
            left.text == "O" and any(p.text in _LOWER for p in right.walk() if _is_order(p))
        ):
            raise _unclear(link, "O(...) on the left can only be bounded from above")
        left = tree.call("abs", left.args[0])
    if states_order(left) and states_order(right):
        raise _unclear(link, "with orders on both sides, the left must be a single O(...)")
    orders: list[Node] = []

    def unknown(part: Node) -> Node:
        orders.extend([part] * _is_order(part))
        return tree.name(f"#order{len(orders) - 1}") if _is_order(part) else part

    written = tree.relation(left, link.text, right).rewrite(unknown)
    rest = (lowering.term(written.args[1]) - lowering.term(written.args[0])) * (-1 if ">" in link.text else 1)
    shares = []
    for index in range(len(orders)):
        line = linear_form(rest, f"#order{index}") or linear_form(collected(rest), f"#order{index}")
        if not line or any(name.startswith("#order") for name in line[0].variables):
            raise _unclear(
                link, "an order may be added and multiplied, but not stand inside a function. Take logs"
            )
        shares.append(line[0])
        rest = line[1]
    size = terms.add(*(abs(s) * abs(lowering.term(o.args[0])) for s, o in zip(shares, orders, strict=True)))
    kinds = {order.text for order in orders}
    if len(kinds) > 1 or (len(orders) > 1 and kinds.isdisjoint(("O", "o"))):
        raise _unclear(link, "several orders in one link must all be O, or all be o")
    (kind,) = kinds
    way = next((way for way in (1, -1) if all(signs.shows(gt(way * share)) for share in shares)), 0)
    if link.text == "=":
        is_whole_side = _is_order(left) or _is_order(right)
        if kind in _LOWER and not (is_whole_side or way):
            raise _unclear(link, f"the sign of the factor of {kind} is not evident")
        yield from [Dominance(abs(rest), size, kind in _STRICT)] * (kind in _UPPER)
        yield from [Dominance(size, abs(rest) if is_whole_side else rest * -way, kind in _STRICT)] * (
            kind in _LOWER
        )
    elif way == 1 and kind in _UPPER:
        yield Dominance(-rest, size, kind in _STRICT)
    elif way == -1 and kind in _LOWER:
        yield Dominance(size, rest, kind in _STRICT)
    else:
        raise _unclear(link, "O and o bound from above, as in f <= h + O(g), and Omega and omega from below")


def _unclear(link: Node, reason: str) -> BoundkitError:
    return BoundkitError(f"{to_text(link)} has no clear meaning: {reason}.")
