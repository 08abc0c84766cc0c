"""A formula as a SymPy expression. What SymPy has no object for is an undefined function of its parts."""

from collections.abc import Sequence

import sympy

from boundkit.errors import BoundkitError
from boundkit.syntax import tree
from boundkit.syntax.names import NOT_IN_SYMPY, Spelling
from boundkit.syntax.symbols import LOWER
from boundkit.syntax.tree import Node

_FUNCTIONS = {
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "ceil": sympy.ceiling,
    "lambertw": sympy.LambertW,
    "real_root": lambda x, degree: sympy.sign(x) * sympy.Abs(x) ** (1 / degree),
    **{name: sympy.Function(name) for name in NOT_IN_SYMPY},
}
RANGED = {"sum": sympy.Sum, "product": sympy.Product, "integral": sympy.Integral}
LOGIC = {
    "and": sympy.And,
    "or": sympy.Or,
    "not": sympy.Not,
    "implies": sympy.Implies,
    "iff": sympy.Equivalent,
}
_OF_MATRICES = ("transpose", "trace", "det")
# SymPy computes powers and factorials of numbers on construction, however long that takes.
_LARGEST_COMPUTED = 10_000


def to_sympy(node: Node) -> sympy.Basic:
    return _converted(node, keeps_order=any(map(_shows_matrices, node.walk())))


def _shows_matrices(node: Node) -> bool:
    is_bold = node.kind == "name" and "bold" in Spelling.of(node.text).marks
    return is_bold or node.kind == "matrix" or (node.kind == "operator" and node.text in _OF_MATRICES)


def _converted(node: Node, keeps_order: bool) -> sympy.Basic:
    """With `keeps_order`, factors may be matrices, which SymPy's product would commute."""
    if node.kind == "bind" and (native := _binder(node, keeps_order)) is not None:
        return native
    if node.kind == "call" and node.text == "decay":
        return _converted(tree.decay_as_exp(node), keeps_order)
    if node.kind == "provided" or node.kind == "defined":
        return _converted(node.args[0], keeps_order)
    args = [_converted(arg, keeps_order) for arg in node.args]
    found = _arithmetic(node, args) if not (keeps_order and _is_ordered(node)) else None
    found = _statement(node, args) if found is None else found
    return _structure(node, args) if found is None else found


def _is_ordered(node: Node) -> bool:
    return (
        node.kind == "multiply"
        and sum(bool(factor.names()) or factor.kind == "matrix" for factor in node.args) > 1
    )


def _arithmetic(node: Node, args: Sequence[sympy.Basic]) -> sympy.Basic | None:
    match node.kind:
        case "number":
            return sympy.Rational(*tree.value_of(node).as_integer_ratio())
        case "name":
            return sympy.Symbol(node.text)
        case "constant" if node.text in ("e", "pi"):
            return sympy.E if node.text == "e" else sympy.pi
        case "infinity":
            return sympy.oo
        case "reference":
            raise BoundkitError(f"{node.text} has not been looked up in the catalogue.")
    if not all(isinstance(arg, sympy.Expr) for arg in args):
        return None
    match node.kind:
        case "add":
            return sympy.Add(*args)
        case "negate":
            return -args[0]
        case "multiply":
            return sympy.Mul(*args)
        case "divide":
            return args[0] / args[1]
        case "power":
            return sympy.Pow(*args, evaluate=not _is_large(args[1]))
        case "call":
            function = _FUNCTIONS.get(node.text) or getattr(sympy, node.text)
            is_large = node.text in ("factorial", "binomial") and _is_large(args[-1])
            return function(*args, evaluate=False) if is_large else function(*args)
    return None


def _statement(node: Node, args: Sequence[sympy.Basic]) -> sympy.Basic | None:
    are_values = all(isinstance(arg, sympy.Expr) for arg in args)
    match node.kind:
        case "relation" if are_values and node.text not in tree.ORDERINGS:
            return sympy.Rel(args[0], args[1], "==" if node.text == "=" else node.text, evaluate=False)
        case "in" if are_values:
            return sympy.Or(*(sympy.Eq(args[0], option) for option in args[1:]))
        case "integer":
            return sympy.Contains(args[0], sympy.Integers)
        case kind if kind in LOGIC and all(isinstance(arg, sympy.logic.boolalg.Boolean) for arg in args):
            return LOGIC[kind](*args)
    return None


def _structure(node: Node, args: Sequence[sympy.Basic]) -> sympy.Basic:
    head = node.args[0] if node.args else node
    if node.kind == "indexed" and head.kind == "name" and set(node.text) == {LOWER}:
        return sympy.Indexed(sympy.IndexedBase(head.text), *args[1:])
    if node.kind == "apply" and head.kind == "name" and head.text not in _FUNCTIONS:
        return sympy.Function(head.text)(*args[1:])
    if node.kind == "cases" and len(args) % 2 and all(a.is_Relational or a.is_Boolean for a in args[1::2]):
        return sympy.Piecewise(*zip(args[::2], [*args[1::2], True], strict=True))
    # The function remembers which node it stands for, so that it reads back as that.
    name = node.text if node.kind in ("bind", "operator", "constant") else node.kind
    return sympy.Function(name, stands_for=(node.kind, node.text))(*args)


def _binder(node: Node, keeps_order: bool) -> sympy.Basic | None:
    """A sum, a product, an integral, a limit or a derivative as SymPy's own."""
    if len(node.domain) != 1 or len(node.letters) != 1:
        return None
    clause = node.domain[0]
    is_ranged = clause.kind == "range" and node.text in RANGED
    is_derivative = node.text == "derivative" and clause.args[0] == clause.args[1]
    if not (is_ranged or is_derivative or node.text == "limit"):
        return None
    body, letter, *ends = (_converted(part, keeps_order) for part in (node.args[0], *clause.args))
    if is_ranged:
        return RANGED[node.text](body, (letter, *ends))
    return (
        sympy.Derivative(body, letter)
        if is_derivative
        else sympy.Limit(body, letter, *ends, clause.text or "+-")
    )


def _is_large(value: sympy.Expr) -> bool:
    if value.is_Pow and value.is_number:
        return _is_large(value.exp)
    return bool(value.is_Rational and abs(value) > _LARGEST_COMPUTED)
