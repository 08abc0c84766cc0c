"""How operators bind in a row whose operands have been read, and where their reach is unclear."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple, cast

from lark import Lark, Token, Transformer, UnexpectedToken, v_args
from lark.lexer import Lexer

from boundkit.syntax import tree
from boundkit.syntax.ellipses import DOTS, without_dots
from boundkit.syntax.printer import to_text
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import Atom
from boundkit.syntax.tex.source.vocabulary import LATTICE
from boundkit.syntax.tree import Node

_GRAMMAR = r"""
?start: sum | term (LATTICE term)+ -> extreme
?sum: signed_term (SIGN signed_term)*
?signed_term: term | SIGN signed_term -> signed
term: run ((TIMES | SLASH) (run | signed_run))*
signed_run: SIGN run
run: factor+
?factor: OPERAND -> operand | FUNCTION factor -> applied
%declare OPERAND FUNCTION SIGN TIMES SLASH LATTICE
"""


@dataclass(frozen=True)
class Factor:
    """`is_operator` if it starts with one, such as \\log or \\sum. `loose` is a function without brackets."""

    node: Node
    place: int
    is_operator: bool = False
    loose: Atom | None = None


class Function(NamedTuple):
    atom: Atom
    apply: Callable[[Node], Node]


Item = tuple[str, Factor | Function | Atom]
Run = tuple[Factor, ...]


def _reach_is_unclear(factor: Factor, following: str) -> Refusal:
    assert factor.loose
    name = factor.loose.text
    return Refusal(
        f"it is unclear how far {name} reaches: {to_text(factor.node)}{following}, or {name[1:]} of "
        f"all that. Put its argument in brackets, as in {name}(n)",
        factor.loose.place,
    )


def _ends_before(function: Factor, following: Factor, is_divisor: bool = False) -> bool:
    """The logarithm of log n sum ends at the n. That of log (1/n) sum, or of log 1/Pr, may go on."""
    assert function.loose
    if function.loose.text not in (r"\log", r"\ln", r"\lg", r"\exp") or not following.is_operator:
        return following.is_operator
    if "log" in (following.node.text, *(base.text for base in following.node.args[:1])):
        return True
    return not is_divisor and function.loose.text != r"\exp" and not _is_coefficient(function)


def _is_coefficient(function: Factor) -> bool:
    """Whether its argument is a numeral or a fraction, other than the usual 1/delta."""
    argument = function.node.args[0]
    return argument.kind in ("number", "divide") and "delta" not in argument.names()


@v_args(inline=True)
class _Builder(Transformer[Token, Node]):
    def operand(self, token: Token) -> Factor:
        return cast(Factor, token.value)

    def applied(self, token: Token, argument: Factor) -> Factor:
        function = cast(Function, token.value)
        return Factor(function.apply(argument.node), function.atom.place, True, function.atom)

    def run(self, *factors: Factor) -> Run:
        for factor, following in pairwise(factors):
            if factor.loose and not _ends_before(factor, following):
                raise _reach_is_unclear(factor, f" times {to_text(following.node)}")
        return factors

    def signed_run(self, sign: Token, run: Run) -> Run:
        return (replace(run[0], node=self.signed(sign, run[0].node)), *run[1:])

    def term(self, first: Run, *rest: Token | Run) -> Node:
        factors, last, was_slash = [factor.node for factor in first], first[-1], False
        for sign, run in zip(cast(Sequence[Token], rest[::2]), cast(Sequence[Run], rest[1::2]), strict=True):
            if sign.type == "TIMES":
                if last.loose and _is_coefficient(last) and last.node.args[0].kind == run[0].node.kind:
                    raise _reach_is_unclear(last, f" times {to_text(run[0].node)}")
                factors += [factor.node for factor in run]
            else:
                if last.loose and not _ends_before(last, run[0], is_divisor=True):
                    raise _reach_is_unclear(last, f" divided by {to_text(run[0].node)}")
                if len(run) > 1 or was_slash:
                    readings = "a/b/c may be a/(bc) or ac/b" if was_slash else "a/bc may be a/(bc) or (a/b)c"
                    raise Refusal(
                        f"it is unclear how far this / reaches: {readings}. Use \\frac, or brackets",
                        sign.value.place,
                    )
                factors = [Node("divide", (tree.product(factors), run[0].node))]
            last, was_slash = run[-1], sign.type == "SLASH"
        signs, node = {cast(Token, sign).value.text for sign in rest[::2]}, _spanned(factors, "product")
        if node.kind != "multiply" or signs.isdisjoint([r"\cdot", "*"]):
            return node
        return replace(node, note="dot" if r"\cdot" in signs else "star")

    def signed(self, sign: Token, operand: Node) -> Node:
        return Node("negate", (operand,)) if sign.value.text == "-" else operand

    def sum(self, first: Node, *rest: Any) -> Node:
        terms = [first, *map(self.signed, rest[::2], rest[1::2])]
        signs = ["", *(sign.value.text for sign in rest[::2])]
        for before, sign, term in zip(signs, signs[1:], rest[1::2], strict=False):
            if term == DOTS and before and before != sign:
                raise Refusal("the signs of these terms may alternate. Write the sum with (-1)^k", term.place)
        # In a - x_1 - ... - x_n, the dots take the sign of their neighbours.
        return _spanned([term.args[0] if term.args == (DOTS,) else term for term in terms], "sum")

    def extreme(self, *parts: Any) -> Node:
        signs = {sign.value.text for sign in parts[1::2]}
        if len(signs) > 1:
            raise Refusal(r"\vee and \wedge have no order. Use brackets", parts[1].value.place)
        function = LATTICE[signs.pop()]
        if all(part.is_statement for part in parts[::2]):
            return Node("or" if function == "max" else "and", parts[::2])
        return tree.call(function, *parts[::2])


def _spanned(parts: list[Node], binder: str) -> Node:
    """The sum or the product of the parts, among which dots may stand."""
    parts = without_dots(parts, binder) if len(parts) > 1 else parts
    return parts[0] if len(parts) == 1 else Node("add" if binder == "sum" else "multiply", tuple(parts))


class _Items(Lexer):
    def __init__(self, _settings: object) -> None:
        pass

    def lex(self, items: Sequence[Item]) -> Iterator[Token]:  # type: ignore[override]
        for kind, value in items:
            token = Token(kind, "")
            token.value = value
            yield token


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer=_Items, transformer=_Builder())


def combine(items: Sequence[Item], end: int) -> Node:
    factors = [value for _, value in items if isinstance(value, Factor)]
    if factors and len(factors) == len(items):  # Most rows have no operator, and need no parser.
        return _spanned([factor.node for factor in factors], "product")
    try:
        return cast(Node, _parser().parse(cast(str, items)))
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise Refusal("it ends where a term should follow. Complete it", end) from None
        sign = error.token.value
        if any(kind == "LATTICE" for kind, _ in items):
            raise Refusal(r"it is unclear how far \vee or \wedge reaches. Use brackets", sign.place) from None
        raise Refusal(f"{sign.text} cannot stand here. Check the operators", sign.place) from None
