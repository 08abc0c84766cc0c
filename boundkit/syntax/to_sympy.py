"""A formula as a SymPy expression, in plain symbols."""

import sympy

from boundkit.errors import BoundkitError
from boundkit.syntax import tree
from boundkit.syntax.names import NOT_IN_SYMPY
from boundkit.syntax.opaque import is_opaque
from boundkit.syntax.printer import to_text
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
# SymPy computes powers and factorials of numbers on construction, however long that takes.
_LARGEST_COMPUTED = 10_000


def to_sympy(node: Node) -> sympy.Basic:
    if node.text in ("sum", "product") and (span := tree.span_of(node)):
        total = sympy.Sum if node.text == "sum" else sympy.Product
        return total(to_sympy(node.args[0]), (sympy.Symbol(span[0]), *map(to_sympy, span[1:])))
    if is_opaque(node):
        return sympy.Symbol(to_text(node))
    args = [to_sympy(arg) for arg in node.args]
    match node.kind:
        case "number":
            return sympy.Rational(*tree.value_of(node).as_integer_ratio())
        case "name":
            return sympy.Symbol(node.text)
        case "constant":
            return sympy.E if node.text == "e" else sympy.pi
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
        case "call" if node.text == "decay":
            return to_sympy(tree.decay_as_exp(node))
        case "call":
            function = _FUNCTIONS.get(node.text) or getattr(sympy, node.text)
            if node.text in ("factorial", "binomial") and _is_large(args[-1]):
                return function(*args, evaluate=False)
            return function(*args)
        case "defined" | "provided":
            return args[0]
        case "relation":
            return sympy.Rel(args[0], args[1], "==" if node.text == "=" else node.text, evaluate=False)
        case "in":
            return sympy.Or(*(sympy.Eq(args[0], option) for option in args[1:]))
        case "integer":
            return sympy.Contains(args[0], sympy.Integers)
        case "and":
            return sympy.And(*args)
    raise BoundkitError(f"{node.text} has not been looked up in the catalogue.")


def _is_large(value: sympy.Expr) -> bool:
    if value.is_Pow and value.is_number:
        return _is_large(value.exp)
    return bool(value.is_Rational and abs(value) > _LARGEST_COMPUTED)
