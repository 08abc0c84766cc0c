"""A formula as LaTeX, with its terms in the author's order."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

from boundkit.syntax import latex_structure, tree
from boundkit.syntax.latex_names import name_to_latex, with_scripts
from boundkit.syntax.names import FONTS, ORDERS, RAISED_INDICES, Spelling
from boundkit.syntax.printer import Binding, TextPrinter
from boundkit.syntax.symbols import base_of, flat_name, is_symbol
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import (
    family_of,
    family_of_symbol,
    looks_like_count,
    looks_like_function,
    looks_like_vector,
)

_TALL = re.compile(r"\\(frac|sum|prod|binom|left)")
SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", **{sign: f"\\{sign}" for sign in tree.ORDERINGS}}
_FENCES = {"abs": (r"\lvert", r"\rvert"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")}
_OPERATORS = {
    **{f: rf"\operatorname{{{f}}}" for f in ("erf", "erfc", "tail", "kl")},
    "atan": r"\arctan",
    "kl_inverse": r"\operatorname{kl}^{-1}",
    "binomial_tail": r"\operatorname{Bin}",
    "binomial_inverse": r"\operatorname{Bin}^{-1}",
    "O": "O",
    "o": "o",
    "O_tilde": r"\tilde{O}",
}
_CONSTANTS = {"dot": r"\cdot", "frobenius": "F", "operator": r"\mathrm{op}", "dual": "*"}


# Before a bracket, these letters would be read as operators.
_OPERATOR_LETTERS = frozenset([*ORDERS, "E", "Gamma"])


def _fenced(opening: str, printed: str, closing: str) -> str:
    if _TALL.search(printed):
        return rf"\left{opening} {printed} \right{closing}"
    return f"({printed})" if opening == "(" else f"{opening} {printed} {closing}"


@dataclass(frozen=True)
class LatexPrinter(TextPrinter):
    """`slashed` writes quotients on one line, as in an exponent. `functions` are applied in the formula,
    and the `evident` ones somewhere to what could be no factor.
    """

    symbols: Mapping[str, str]
    slashed: bool = False
    functions: frozenset[str] = frozenset()
    evident: frozenset[str] = frozenset()
    separator = r", \quad "

    def binding(self, node: Node) -> Binding:
        is_scientific = node.kind == "number" and "e" in node.text.lower()
        if is_scientific or latex_structure.is_open(node) or _is_log(node):
            return Binding.PRODUCT
        if node.kind == "call" and node.text not in (*_FENCES, "binomial"):
            return Binding.POWER
        is_raised = is_symbol(node) and node.text not in self.symbols and "^" in self.print(node)
        is_wide = node.kind in ("apply", "unread") or node.text in ("trace", "det", "indicator", "projection")
        return Binding.POWER if is_raised or is_wide else super().binding(node)

    def template(self, latex: str) -> str:
        return latex

    def bracket(self, printed: str) -> str:
        return _fenced("(", printed, ")")

    def words(self, words: str) -> str:
        return rf" \text{{ {words} }} "

    def sign(self, relation: Node) -> str:
        return SIGNS.get(relation.text, relation.text)

    def print_number(self, node: Node) -> str:
        digits, _, exponent = node.text.lower().partition("e")
        digits = f"{Decimal(digits):f}"
        if not exponent:
            return digits
        return ("" if digits == "1" else rf"{digits} \cdot ") + f"10^{{{int(exponent)}}}"

    def print_name(self, node: Node) -> str:
        return self.symbols.get(node.text) or name_to_latex(node.text)

    def print_constant(self, node: Node) -> str:
        return _CONSTANTS.get(node.text) or self.print_name(node)

    def print_infinity(self, node: Node) -> str:
        return r"\infty"

    def print_indexed(self, node: Node) -> str:
        if renamed := self.symbols.get(flat_name(node) or ""):
            return renamed
        lower, upper = latex_structure.scripts(replace(self, slashed=True), node)
        base = node.args[0]
        if base.kind != "name" or base.text in self.symbols:
            return with_scripts(f"{{{self.operand(base, Binding.ATOM)}}}", [], 0, lower, upper)
        spelling = Spelling.of(base.text)
        return with_scripts(
            name_to_latex(spelling.head), list(spelling.subscripts), spelling.primes, lower, upper
        )

    def print_apply(self, node: Node) -> str:
        function, *arguments = node.args
        head = self.print(function)
        if is_symbol(function) and family_of_symbol(function) not in self.evident:
            letter = name_to_latex(Spelling.of(base_of(function).text).head)
            head = head.replace(letter, rf"\operatorname{{{letter}}}", 1)
        return head + self.bracket(
            ", ".join(latex_structure.spread(self, argument) for argument in arguments)
        )

    def fenced(self, opening: str, printed: str, closing: str) -> str:
        return _fenced(opening, printed, closing)

    def braces(self, printed: str) -> str:
        return rf"\{{{printed}\}}"

    def predicate(self, words: str, parameters: list[str]) -> str:
        pieces = re.split(r"#(\d+)", " " + words)
        return " ".join(parameters[int(p)] if n % 2 else rf"\text{{{p}}}" for n, p in enumerate(pieces) if p)

    print_operator = latex_structure.operator
    print_bind = latex_structure.binder
    print_set = latex_structure.set_
    print_given = latex_structure.given
    print_cases = latex_structure.cases
    print_matrix = latex_structure.matrix
    print_member = print_draw = print_at = latex_structure.clause

    def print_not(self, node: Node) -> str:
        denied = node.args[0]
        if denied.kind == "member":
            return self.print(denied).replace(r" \in ", r" \notin ", 1)
        return r"\neg " + self.bracket(self.inner(denied))

    def print_implies(self, node: Node) -> str:
        return f" \\{node.kind} ".join(self.clause(arg, is_inner=True) for arg in node.args)

    print_iff = print_implies

    def print_multiply(self, node: Node) -> str:
        factors = list(_factors(node))
        texts = list(map(self._factor, factors, [*factors[1:], None]))
        printed = texts[0]
        for (before, factor), text in zip(pairwise(factors), texts[1:], strict=True):
            is_numeral = text[0].isdigit() or (printed[-1].isdigit() and text.startswith(r"\frac"))
            is_bracket = text.startswith(("(", r"\left("))
            letters = (part.text for side in (before, factor) for part in side.walk())
            seems_transposed = printed.endswith("^{T}") and any(map(looks_like_vector, letters))
            seems_applied = self._seems_applied(before, factor if is_bracket else None, printed)
            is_delta = base_of(before).text == "Delta"
            seems_increment = is_delta and (before.kind == "name" or factor.kind == "apply")
            needs_dot = is_numeral or seems_transposed or seems_applied or seems_increment
            printed += (r" \cdot " if needs_dot else " ") + text
        return printed

    def _seems_applied(self, before: Node, bracketed: Node | None, printed: str) -> bool:
        """Whether a factor would be taken for a function of the next one."""
        symbol = before.args[0] if before.kind == "power" else before
        if printed.endswith(")") or symbol.kind not in ("name", "defined", "indexed", "constant", "unread"):
            return False
        name = flat_name(symbol) or base_of(symbol).text + "_t" * (symbol.kind == "indexed")
        if bracketed is None or symbol.kind == "unread":
            return name.startswith("E_") or symbol.kind == "unread"
        spelling = Spelling.of(name)
        is_function = looks_like_function(name) or family_of(name) in self.functions or name in self.symbols
        base = bracketed.args[0] if bracketed.kind == "power" else bracketed
        is_needed = base.kind == "add" or (
            bracketed.kind == "power" and (base.kind in ("divide", "multiply") or _is_log(base))
        )
        return (
            is_function
            or looks_like_count(name)
            or not is_needed
            or spelling.base in _OPERATOR_LETTERS
            or bool(FONTS.keys() & spelling.marks)
        )

    def _factor(self, factor: Node, following: Node | None) -> str:
        # Whatever follows a bare logarithm, a sum or a slash would seem to be inside it.
        if following is not None and _is_log(factor):
            return self._log(factor, bare=_is_log(following))
        reaches_on = latex_structure.is_open(factor) or (factor.kind == "divide" and self.slashed)
        return self.operand(factor, Binding.POWER if reaches_on and following else Binding.PRODUCT)

    def print_divide(self, node: Node) -> str:
        parts = (part for arg in node.args for part in arg.walk())
        if self.slashed and not any(_is_log(p) or p.kind in ("bind", "divide") for p in parts):
            return super().print_divide(node)
        above, below = map(self.print, node.args)
        if re.match(r"d\b", above):
            below = re.sub(
                r"^(d(\^\{\w+\})?) (?![-+]|\\cdot)", r"\1 \\cdot ", below
            )  # This is no derivative.
        return rf"\frac{{{above}}}{{{below}}}"

    def print_power(self, node: Node) -> str:
        if tree.is_mean_of_sum(node.args[0]):
            return rf"\left( {self.print(node.args[0])} \right)^{{{self.print(node.args[1])}}}"
        is_extreme = node.args[0].kind == "call" and node.args[0].text in ("min", "max")
        base = self.operand(
            node.args[0], Binding.POWER if is_extreme or node.args[0].kind == "apply" else Binding.ATOM
        )
        exponent = replace(self, slashed=True).print(node.args[1])
        # Raised on a name, an upright word or a π would be read as a label; on a word, t as an index.
        seems_label = node.args[0].kind in ("name", "defined", "indexed") and re.fullmatch(
            r"\\mathrm\{\w+\}\S*|(\\\w+\{)*\\pi(?![a-z])\S*", exponent
        )
        seems_index = exponent in RAISED_INDICES and _is_word(node.args[0])
        is_raised = "^" in self.symbols.get(node.args[0].text, "")
        if (seems_label or seems_index or is_raised) and not base.endswith(")"):
            base = self.bracket(base)
        return f"{base}^{{{exponent}}}"

    def print_call(self, node: Node) -> str:
        first = node.args[0]
        match node.text:
            case "decay":
                return self.print(tree.decay_as_exp(node))
            case "sqrt":
                return rf"\sqrt{{{self.print(first)}}}"
            case "real_root":
                return rf"\sqrt[{self.print(node.args[1])}]{{{self.print(first)}}}"
            case "binomial":
                return rf"\binom{{{self.print(first)}}}{{{self.print(node.args[1])}}}"
            case "factorial":
                return super().print_call(node)
            case "log":
                return self._log(node, bare=True)
            case "lambertw":
                branch = self.listed(node.args[1:]) or "0"
                return rf"\operatorname{{W}}_{{{branch}}}" + self.bracket(self.print(first))
            case "exp" if first.size <= 10:
                return self.print(Node("power", (Node("constant", text="e"), first)))
            case fence if fence in _FENCES:
                is_norm = (first.kind, first.text, fence) == ("call", "abs", "abs") or first.text.startswith(
                    "card_"
                )
                inside = self.bracket(self.print(first)) if is_norm else self.print(first)
                return _fenced(_FENCES[fence][0], inside, _FENCES[fence][1])
        return _OPERATORS.get(node.text, "\\" + node.text) + self.bracket(self.listed(node.args))

    def _log(self, node: Node, bare: bool) -> str:
        operand, *base = node.args
        operator = rf"\log_{{{self.print(base[0])}}}" if base else r"\ln"
        printed = self.print(operand)
        is_single = operand.kind in ("name", "defined", "indexed", "constant") or printed.isdigit()
        is_single |= _is_log(operand) or (operand.kind, operand.text) == ("call", "abs")
        if bare and (is_single or (operand.kind == "divide" and not self.slashed)):
            return f"{operator} {printed}"
        return operator + self.bracket(printed)

    def print_in(self, node: Node) -> str:
        return rf"{self.print(node.args[0])} \in \{{{self.listed(node.args[1:])}\}}"

    def print_integer(self, node: Node) -> str:
        return rf"{self.print(node.args[0])} \in \mathbb{{Z}}"


def _is_word(node: Node) -> bool:
    return node.kind in ("name", "defined", "indexed") and Spelling.of(base_of(node).text).is_word


def _factors(node: Node) -> Iterator[Node]:
    for factor in node.args:
        yield from _factors(factor) if factor.kind == "multiply" else (factor,)


def _is_log(node: Node) -> bool:
    return node.kind == "call" and node.text == "log"


def printer_for(nodes: Iterable[Node], symbols: Mapping[str, str] | None = None) -> LatexPrinter:
    nodes = list(nodes)
    # Beside a lowered star, the usual one is raised.
    lowered = (
        part.text for node in nodes for part in node.walk() if part.text.endswith(("_lowast", "_lowstar"))
    )
    letters = {name.rpartition("_")[0] for name in lowered}
    symbols = {f"{letter}_star": name_to_latex(letter) + "^*" for letter in letters} | dict(symbols or {})
    applied = [
        part for node in nodes for part in node.walk() if part.kind == "apply" and is_symbol(part.args[0])
    ]
    functions = frozenset(family_of_symbol(part.args[0]) for part in applied)
    evident = frozenset(family_of_symbol(part.args[0]) for part in applied if _is_evident(part))
    return LatexPrinter(symbols, functions=functions, evident=evident)


def _is_evident(applied: Node) -> bool:
    """Whether its brackets would be read as arguments, whatever the function is."""
    function, first, *others = applied.args
    is_plain = is_symbol(first) or (first.kind == "apply" and _is_evident(first))
    return bool(others) or is_plain or (looks_like_function(base_of(function).text) and first.kind != "add")


def to_latex(node: Node, symbols: Mapping[str, str] | None = None) -> str:
    """The formula, followed by the definitions of the abbreviations in it."""
    printer = printer_for([node], symbols)
    return printer.print(node) + where_clause(node, printer)


def where_clause(node: Node, printer: LatexPrinter) -> str:
    where = [printer.print(definition) for definition in tree.definitions(node)]
    return r" \quad\text{where } " + r",\ ".join(where) if where else ""
