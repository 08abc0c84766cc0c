"""Questions about the shape of a formula: what it defines, what it is made of, and what a step changes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from boundkit.elaborate.families import family_of, is_derivative, occurrences
from boundkit.syntax import tree
from boundkit.syntax.symbols import base_of
from boundkit.syntax.tree import Node

COMPARISONS = ("<", "<=", "=", ">=", ">")
ARITHMETIC = ("add", "negate", "multiply", "divide", "power", "call")
# An index with one of these letters stands for any, unless the paper picks it out.
RUNNING = frozenset([*"ijklrstmn", "ell", "tau"])
NOISES = ("xi", "zeta")  # The usual letters for the draw of a stochastic oracle.


def core(statement: Node) -> Node:
    """The statement without its conditions, remarks and "for all"."""
    while statement.kind in ("provided", "remarked") or (statement.kind, statement.text) == (
        "bind",
        "forall",
    ):
        statement = statement.args[0]
    return statement


def with_core(statement: Node, new: Node) -> Node:
    if core(statement) is statement:
        return new
    return replace(statement, args=(with_core(statement.args[0], new), *statement.args[1:]))


def smaller_side(said: Node) -> Node | None:
    """Of an inequality. Any other statement has none."""
    return said.args[said.text[0] == ">"] if is_comparison(said) and said.text != "=" else None


def is_comparison(node: Node) -> bool:
    return node.kind == "relation" and node.text in COMPARISONS


def is_norm(node: Node) -> bool:
    return (node.kind, node.text) == ("operator", "norm")


def has_two_sides(node: Node) -> bool:
    return node.kind in ("relation", "implies", "iff")


def has_unread(node: Node) -> bool:
    return any(part.kind == "unread" for part in node.walk())


def head_of(symbol: Node) -> str | None:
    """The name of x, x_t or f_t(x). Anything else has none."""
    base = base_of(symbol.args[0] if symbol.kind == "apply" else symbol)
    return base.text if base.kind == "name" else None


def slots_of(symbol: Node) -> tuple[Node, ...]:
    """The indices and arguments of a symbol."""
    if symbol.kind == "apply":
        return (*slots_of(symbol.args[0]), *symbol.args[1:])
    return symbol.args[1:] if symbol.kind == "indexed" else ()


def index_letters(symbol: Node) -> set[str]:
    """The t of x_{t+1} and of f_t(x)."""
    head = symbol.args[0] if symbol.kind == "apply" else symbol
    return {name for index in slots_of(head) for name in index.names()}


def slot_letters(statement: Node) -> set[str]:
    """The plain letters that stand as indices or arguments in it."""
    slots = (slot for part in statement.walk() if head_of(part) for slot in slots_of(part))
    return {slot.text for slot in slots if slot.kind == "name"}


def defined_symbol(statement: Node) -> Node | None:
    """The symbol that an equation could define: one alone on its left, and absent from its right."""
    equation = core(statement)
    if equation.kind != "relation" or equation.text != "=":
        return None
    symbol, value = equation.args
    head = head_of(symbol)
    has_order = any(
        part.kind == "call" and part.text[0].isupper() and part.text != "Gamma" for part in value.walk()
    )
    # The f of f(x) = f_1(x) + f_2(x) is not on the right, but the x of x = g(x_1) may be.
    own, is_function = family_of(symbol), symbol.kind == "apply" and symbol.args[0].kind == "name"
    is_on_right = any(own and use.family.head == own.head for use in occurrences([value]))
    if head is None or (is_on_right if is_function else head in value.names()) or has_order:
        return None
    return symbol if all(slot.kind in ("name", "number", "indexed") for slot in slots_of(symbol)) else None


def defined_notation(statement: Node) -> tuple[Node, Node] | None:
    """The norm or the inner product of plain letters that an equation could define, and its value."""
    equation = core(statement)
    if (equation.kind, equation.text) != ("relation", "="):
        return None
    left, value = equation.args
    left = left.args[0] if left.kind == "power" else left
    count = {"norm": 1, "inner": 2}.get(left.text, 0) if left.kind == "operator" else 0
    operands = left.args[:count]
    shown = {part.text for part in value.walk()}
    is_general = all(each.kind in ("name", "constant") and each.text in shown for each in operands)
    return (left, value) if operands and is_general and left.args[count:] in ((), left.args[1:]) else None


def is_recursion(statement: Node) -> bool:
    """x_{t+1} = x_t - eta g_t"""
    equation = core(statement)
    if equation.kind != "relation" or equation.text != "=":
        return False
    left = equation.args[0]
    is_next = left.kind == "apply" and len(left.args) == 2 and left.args[1].args[1:] == (tree.number(1),)
    is_next = is_next and left.args[1].kind == "add"  # As in W(t + 1).
    return (left.kind == "indexed" or is_next) and left not in set(equation.args[1].walk())


def subjects(statement: Node) -> set[str]:
    """The symbols whose kind or range the statement gives: X is random, 0 < x_t, n in N."""
    said = core(statement)
    if said.kind in ("declare", "integer", "member", "draw", "in", "range"):
        first = said.args[0]
        return {
            head for each in (first.args if first.kind == "tuple" else [first]) if (head := head_of(each))
        }
    if said.kind == "relation" and said.text != "=":
        for side, other in (said.args, said.args[::-1]):
            if (head := head_of(side)) and not other.names():
                return {head}
    return set()


def atoms(node: Node) -> Iterator[Node]:
    """What the arithmetic of a formula is applied to: its symbols, sums, norms and so on."""
    if node.kind in (*ARITHMETIC, "relation", "and", "defined"):
        for arg in node.args:
            yield from atoms(arg)
    elif node.kind not in ("number", "constant"):
        yield node


def is_of_constants(term: Node) -> bool:
    """Whether it is arithmetic of plain letters, none of which is an estimate."""
    return all(atom.kind == "name" and "_hat" not in atom.text for atom in atoms(term))


def parts(node: Node) -> Counter[Node]:
    """The subformulas that are more than a number."""
    found = (part for part in node.walk() if part.kind not in ("number", "tuple") and part.names())
    return Counter(each for part in found for each in with_function(part))


def with_function(part: Node) -> tuple[Node, ...]:
    """What defines f(x) also bears on its gradient at x."""
    is_slope = part.kind == "apply" and is_derivative(part.args[0])
    return (part, tree.apply(part.args[0].args[0], *part.args[1:])) if is_slope else (part,)


def changed_parts(statement: Node) -> set[Node]:
    """The subformulas that are not equally often on both sides of a relation."""
    relation = core(statement)
    if relation.kind != "relation":
        return set(parts(relation))
    left, right = map(parts, relation.args)
    return set((left - right) + (right - left))
