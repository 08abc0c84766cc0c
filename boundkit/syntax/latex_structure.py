"""Binders, operators, sets and tables as LaTeX. These are methods of the LaTeX printer."""

from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.printer import Binding, TextPrinter
from boundkit.syntax.symbols import BRACKETED, JOINED, LOWER, UPPER, is_symbol
from boundkit.syntax.tree import Node

if TYPE_CHECKING:
    from boundkit.syntax.latex import LatexPrinter

_MEANS = {"expectation": r"\mathbb{E}", "probability": r"\Pr", "variance": r"\operatorname{Var}"}
_LARGE = {
    **{name: f"\\{name}" for name in ("sum", "sup", "inf", "max", "min", "limsup", "liminf")},
    "product": r"\prod",
    "limit": r"\lim",
    "union": r"\bigcup",
    "intersection": r"\bigcap",
    "argmax": r"\arg\max",
    "argmin": r"\arg\min",
    "integral": r"\int",
    "derivative": "",
    "gradient": "",
}
_INFIX = {"union": r" \cup ", "intersection": r" \cap ", "difference": r" \setminus "}
_NAMED = {
    "trace": "tr",
    "covariance": "Cov",
    "KL": "KL",
    "TV": "TV",
    "bernoulli": "Bernoulli",
    "binomial": "Binomial",
    "uniform": "Uniform",
    "exponential": "Exp",
    "poisson": "Poisson",
}
_NUMBERS = {"reals": r"\mathbb{R}", "integers": r"\mathbb{Z}", "naturals": r"\mathbb{N}"}
_CLAUSES = {"member": r"\in", "draw": r"\sim", "at": r"\to"}


def is_open(node: Node) -> bool:
    """Whether it would take in a factor that followed it."""
    return (node.kind == "bind" and node.text in _LARGE) or (node.kind == "operator" and node.text in _INFIX)


def scripts(printer: "LatexPrinter", symbol: Node) -> tuple[str, str]:
    """The lower and the upper indices."""
    printed = dict.fromkeys([LOWER, UPPER, BRACKETED], "")
    for place, index in zip(symbol.text, symbol.args[1:], strict=True):
        key, text = LOWER if place == JOINED else place, printer.print(index)
        is_joined = place == JOINED and index.kind in ("name", "number")
        text = (
            text.replace(" ", r" \cdot ")
            if index.kind == "multiply" and index.args[0].kind == "name" and index.size == 3
            else text
        )
        printed[key] += (" " if is_joined else ",") * bool(printed[key]) + text
    return printed[LOWER], f"({printed[BRACKETED]})" if printed[BRACKETED] else printed[UPPER]


def operator(printer: "LatexPrinter", node: Node) -> str:
    first, *others = map(printer.inner, node.args)
    match node.text:
        case "norm":
            return printer.fenced(r"\lVert", first, r"\rVert") + "".join(f"_{{{other}}}" for other in others)
        case "inner":
            pair = printer.fenced(r"\langle", f"{first}, {others[0]}", r"\rangle")
            return pair + "".join(f"_{{{other}}}" for other in others[1:])
        case "transpose" | "complement":
            is_value = node.args[0].kind == "apply"
            base = printer.operand(node.args[0], Binding.POWER if is_value else Binding.ATOM)
            return base + (r"^{\top}" if node.text == "transpose" else r"^{\complement}")
        case "prime":
            return first + "'"
        case "gradient" | "hessian":
            return (r"\nabla " if node.text == "gradient" else r"\nabla^2 ") + first
        case "projection":
            return rf"\Pi_{{{first}}}" + printer.bracket(others[0])
        case "indicator":
            return r"\mathbf{1}" + printer.fenced("[", first, "]")
        case "cardinality":
            return printer.fenced(r"\lvert", first, r"\rvert")
        case "det" | "normal":
            return (r"\det" if node.text == "det" else r"\mathcal{N}") + printer.bracket(
                ", ".join([first, *others])
            )
        case "union" | "intersection" | "difference":
            return _INFIX[node.text].join(_set_operand(printer, arg) for arg in node.args)
    separator = r" \,\|\, " if node.text == "KL" else ", "
    return rf"\operatorname{{{_NAMED[node.text]}}}" + printer.bracket(separator.join([first, *others]))


def _set_operand(printer: "LatexPrinter", node: Node) -> str:
    return printer.braces(printer.inner(node)) if node.is_statement else printer.operand(node, Binding.POWER)


def binder(printer: "LatexPrinter", node: Node) -> str:
    body, domain = node.args[0], ", ".join(map(printer.inner, node.domain))
    letters = printer.listed(node.args[1].args)
    if node.text in _MEANS:
        return (
            _MEANS[node.text]
            + (f"_{{{domain}}}" if domain else "")
            + printer.fenced("[", printer.inner(body), "]")
        )
    if node.is_statement:
        stated = printer.domain(node).replace(": ", printer.words("with"), 1)
        quantifier = printer.words("for all" if node.text == "forall" else "for some")
        return printer.clause(body, is_inner=True) + quantifier + stated
    if node.text == "tuple":
        return printer.bracket(spread(printer, node))
    if node.text == "set":
        return printer.braces(f"{printer.print(body)} : {domain}")
    if node.text in ("derivative", "gradient"):
        return _derivative(printer, node, letters)
    script = f"_{{{printer.domain(node)}}}"
    is_counted = node.text in ("sum", "product", "integral", "union", "intersection")
    if is_counted and node.domain and node.domain[0].kind == "range" and len(node.letters) == 1:
        letter, first, last = map(printer.print, node.domain[0].args)
        start = first if node.text == "integral" else f"{letter}={first}"
        script = f"_{{{', '.join([start, *map(printer.inner, node.domain[1:])])}}}^{{{last}}}"
    elif node.text == "integral":
        script = f"_{{{printer.print(node.domain[0].args[1])}}}"
    differential = rf" \, \mathrm{{d}}{letters}" * (node.text == "integral")
    return f"{_LARGE[node.text]}{script} {_body(printer, node)}{differential}"


def _body(printer: "LatexPrinter", node: Node) -> str:
    body = node.args[0]
    if node.text in ("union", "intersection"):
        return _set_operand(printer, body)
    # A last factor without the index would seem to stand after a product.
    is_whole = (
        node.text != "product"
        or body.kind != "multiply"
        or not set(node.letters).isdisjoint(body.args[-1].names())
    )
    is_whole = is_whole and not (printer.slashed and node.text == "product")
    is_whole = is_whole and not any(map(is_open, (part for part in body.walk() if part is not body)))
    return printer.operand(body, Binding.PRODUCT if is_whole else Binding.POWER)


def _derivative(printer: "LatexPrinter", node: Node, letter: str) -> str:
    sign = rf"\nabla_{{{letter}}}" if node.text == "gradient" else rf"\frac{{\partial}}{{\partial {letter}}}"
    printed = f"{sign} {printer.bracket(printer.print(node.args[0]))}"
    variable, point = node.domain[0].args
    return printed if point == variable else rf"{printed} \big|_{{{letter} = {printer.print(point)}}}"


def spread(printer: "LatexPrinter", node: Node) -> str:
    """A tuple with dots as the list of its members, and anything else as it is."""
    if (node.kind, node.text) != ("bind", "tuple") or not (span := tree.span_of(node)):
        return printer.print(node)
    first, last = (printer.print(node.args[0].substitute({span[0]: end})) for end in span[1:])
    return rf"{first}, \dots, {last}"


def set_(printer: "LatexPrinter", node: Node) -> str:
    if node.text == "power":
        base, *sizes = node.args
        size = r" \times ".join(map(printer.print, sizes))
        return f"{printer.print(base)}^{{{size}}}"
    if node.text == "product":
        return r" \times ".join(map(printer.print, node.args))
    return _NUMBERS.get(node.text) or TextPrinter.print_set(printer, node)


def clause(printer: "LatexPrinter", node: Node) -> str:
    left, right = node.args
    side = f"^{{{node.text}}}" if node.text else ""
    target = printer.operand(right, Binding.ATOM) if side and not is_symbol(right) else printer.print(right)
    return f"{printer.print(left)} {_CLAUSES[node.kind]} {target}{side}"


def given(printer: "LatexPrinter", node: Node) -> str:
    conditions = (
        spread(printer, arg) if arg.text == "tuple" else printer.inner(arg) for arg in node.args[1:]
    )
    return rf"{printer.inner(node.args[0])} \mid {', '.join(conditions)}"


def cases(printer: "LatexPrinter", node: Node) -> str:
    conditions = [rf"\text{{if }} {printer.inner(condition)}" for condition in node.args[1::2]]
    pairs = zip(node.args[::2], [*conditions, r"\text{otherwise}"], strict=False)
    lines = r" \\ ".join(f"{printer.print(value)} & {condition}" for value, condition in pairs)
    return rf"\begin{{cases}} {lines} \end{{cases}}"


def matrix(printer: "LatexPrinter", node: Node) -> str:
    lines = r" \\ ".join(" & ".join(map(printer.print, row.args)) for row in node.args)
    return rf"\begin{{pmatrix}} {lines} \end{{pmatrix}}"
