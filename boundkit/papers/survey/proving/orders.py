"""A link with O() or a sign such as "lesssim", as an inequality that is enough for it at every limit."""

from boundkit.papers.survey import shapes
from boundkit.syntax import tree
from boundkit.syntax.regime import states_order
from boundkit.syntax.tree import Node

_CONSTANT, _ZERO = tree.number(1000), tree.number(0)


def _split(side: Node, orders: tuple[str, ...]) -> tuple[Node, list[Node]] | None:
    """Its exact part, and the sizes of the orders that are added to that."""
    exact, sizes = list[Node](), list[Node]()
    for term in side.args if side.kind == "add" else [side]:
        unsigned = term.args[0] if term.kind == "negate" else term
        *factors, last = unsigned.args if unsigned.kind == "multiply" else [unsigned]
        if not states_order(term):
            exact.append(term)
        elif (
            last.kind == "call" and last.text in orders and not any(map(states_order, (*factors, *last.args)))
        ):
            sizes.append(tree.call("abs", tree.product([*factors, *last.args])))
        else:
            return None
    return _sum(exact), sizes


def _sum(terms: list[Node]) -> Node:
    return Node("add", tuple(terms)) if terms[1:] else next(iter(terms), _ZERO)


def with_explicit_constant(claim: Node) -> Node | None:
    """The paper does not say what tends where, so one constant must serve for all values."""
    relation = shapes.core(claim)
    if relation.kind != "relation" or relation.text not in ("=", "<=", "lesssim", "gtrsim"):
        return None
    left, right = relation.args[::-1] if relation.text == "gtrsim" else relation.args
    if relation.text.endswith("sim"):
        bound = tree.relation(left, "<=", tree.product([_CONSTANT, right]))
        return None if states_order(bound) else shapes.with_core(claim, bound)
    # An order that hides logarithms is bounded only by another such.
    hides_logs = all(term.text != "O" for term in right.walk())
    lesser = _split(left, ("O", "o", "O_tilde") if hides_logs else ("O", "o"))
    greater = _split(right, ("O", "O_tilde"))
    is_taken_away = any(term.kind == "negate" and states_order(term) for term in (right, *right.args))
    if not lesser or not greater or not greater[1] or is_taken_away:
        return None
    gap = Node("add", (lesser[0], Node("negate", (greater[0],))))
    excess = tree.call("abs", gap) if relation.text == "=" else tree.call("max", gap, _ZERO)
    sizes = lesser[1] if lesser[0] == greater[0] else [excess, *lesser[1]]
    bound = tree.relation(_sum(sizes), "<=", tree.product([_CONSTANT, _sum(greater[1])]))
    return shapes.with_core(claim, bound)
