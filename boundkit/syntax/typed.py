"""The reader of typed text, such as `2*exp(-2*n*eps^2) <= delta`."""

import re
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import NoReturn, cast

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from boundkit.errors import suggestion
from boundkit.syntax import tree
from boundkit.syntax.names import CONSTANTS, FUNCTIONS, SPELLINGS, Spelling, canonical_name
from boundkit.syntax.opaque import application
from boundkit.syntax.refusal import Refusal, reading
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import Usage, family_of

MAX_DECIMAL_EXPONENT = 10_000

_GRAMMAR = r"""
start: statement ("," statement)*
?statement: sum | sum (RELATION sum)+ -> chain | sum _IN "{" sum ("," sum)* "}" -> membership
?sum: signed_product ((PLUS | MINUS) signed_product)*
?signed_product: product | MINUS signed_product -> negate | PLUS signed_product -> unchanged
?product: power ((TIMES | OVER) signed_power)*
?signed_power: power | MINUS signed_power -> negate | PLUS signed_power -> unchanged
?power: postfix | postfix _RAISE signed_power
?postfix: atom | atom "!" -> factorial
?atom: NUMBER -> number
     | NAME -> name
     | NAME "(" statement ("," (sum | range))* ")" -> call
     | NAME "[" statement "]" -> mean
     | ENTRY ("(" substitution ("," substitution)* ")")? -> reference
     | "(" sum ")"
     | "|" sum "|" -> absolute
range: "(" sum "," sum "," sum ")"
substitution: NAME RELATION sum

RELATION: /<=|>=|==|!=|[<>=≤≥≠⩽⩾]/
_IN: /in\b|∈/
PLUS: "+"
MINUS: /[-−–]/
TIMES: /\*(?!\*)|[×·⋅]/
OVER: "/"
_RAISE: "^" | "**"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
ENTRY.2: /[A-Za-z]\w*(\.[A-Za-z]\w*)+/
NAME: /([A-Za-z][A-Za-z0-9_]*|[Α-Ωα-ωϵϕϑµ](?:[0-9]+|_[A-Za-z0-9_]+)?)[₀-₉]*/
%ignore /\s+/
"""
_RELATIONS = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!=", "⩽": "<=", "⩾": ">="}


def _refuse(token: Token, cause: str) -> NoReturn:
    raise Refusal(cause, token.start_pos or 0)


@v_args(inline=True)
class _Builder(Transformer[Token, Node]):
    def start(self, *items: Node) -> tuple[Node, ...]:
        return items

    def chain(self, *parts: Node | Token) -> Node:
        sides, signs = cast(tuple[Node, ...], parts[::2]), cast(tuple[Token, ...], parts[1::2])
        links = tuple(
            Node("relation", (left, right), _RELATIONS.get(sign, str(sign)), sign.start_pos or 0)
            for left, sign, right in zip(sides, signs, sides[1:], strict=False)
        )
        return tree.conjunction(links)

    def membership(self, *parts: Node) -> Node:
        return Node("in", parts)

    def sum(self, first: Node, *rest: Node | Token) -> Node:
        signs, terms = cast(tuple[Token, ...], rest[::2]), cast(tuple[Node, ...], rest[1::2])
        signed = (
            term if sign.type == "PLUS" else Node("negate", (term,))
            for sign, term in zip(signs, terms, strict=True)
        )
        return Node("add", (first, *signed))

    def product(self, first: Node, *rest: Node | Token) -> Node:
        factors = [first]
        signs, operands = cast(tuple[Token, ...], rest[::2]), cast(tuple[Node, ...], rest[1::2])
        for sign, operand in zip(signs, operands, strict=True):
            if sign.type == "TIMES":
                factors.append(operand)
            else:
                factors = [Node("divide", (tree.product(factors), operand))]
        return tree.product(factors)

    def negate(self, _sign: Token, operand: Node) -> Node:
        return Node("negate", (operand,))

    def unchanged(self, _sign: Token, operand: Node) -> Node:
        return operand

    def power(self, base: Node, exponent: Node) -> Node:
        return Node("power", (base, exponent))

    def factorial(self, operand: Node) -> Node:
        return tree.call("factorial", operand)

    def absolute(self, operand: Node) -> Node:
        return tree.call("abs", operand)

    def number(self, digits: Token) -> Node:
        exponent = digits.lower().partition("e")[2]
        if exponent and abs(float(exponent)) > MAX_DECIMAL_EXPONENT:
            _refuse(digits, f"an exponent after e may be at most {MAX_DECIMAL_EXPONENT}. Write 10^{exponent}")
        return Node("number", text=str(digits))

    def name(self, written: Token) -> Node:
        spelled = canonical_name(written)
        if spelled in CONSTANTS:
            return Node("constant", text=CONSTANTS[spelled])
        if spelled in ("oo", "inf", "infinity", "nan"):
            _refuse(written, f"{spelled} is not a real number. Leave a variable unbounded instead")
        return tree.name(spelled)

    def range(self, *parts: Node) -> tuple[Node, ...]:
        return parts

    def call(self, written: Token, *args: Node | tuple[Node, ...]) -> Node:
        function = SPELLINGS.get(written, canonical_name(written))
        if function in ("sum", "Sum", "product", "Product"):
            match args:
                case (Node() as body, (Node(kind="name") as index, first, last)):
                    return tree.summation(body, index.text, first, last, cast(tree.Kind, function.lower()))
            _refuse(written, f"write {function}(term, (index, first, last))")
        operands = tuple(arg for arg in args if isinstance(arg, Node))
        if len(args) == 1 and (Spelling.of(function).head in ("E", "Pr") or operands[0].is_statement):
            return self.mean(written, operands[0])
        if operands[0].is_statement:
            _refuse(written, f"{written} takes numbers, and not a relation")
        if function not in FUNCTIONS and len(operands) == len(args):
            return replace(application(tree.name(function), *operands), place=written.start_pos or 0)
        least, most = FUNCTIONS.get(function, (1, None))
        if len(operands) != len(args) or not least <= len(args) <= (most or len(args)):
            wanted = f"{least}" if least == most else f"{least} or {most or 'more'}"
            _refuse(written, f"{written} takes {wanted} argument{'s' * (wanted != '1')}")
        return tree.call(function, *operands)

    def mean(self, written: Token, body: Node) -> Node:
        operator, _, over = canonical_name(written).partition("_")
        if operator not in ("E", "P", "Pr") or body.is_statement == (operator == "E"):
            _refuse(
                written, "write an expectation as E[X], a probability as Pr[X > t], and a product as a*(b)"
            )
        if operator == "P" and not over:
            return replace(application(tree.name("P"), body), note="probability")
        head = r"\mathbb{E}" if operator == "E" else r"\Pr"
        args, template = ((body, tree.name(over)), head + "_{#1}[#0]") if over else ((body,), head + "[#0]")
        return Node("opaque", args, template, note="mean" if operator == "E" else "probability")

    def substitution(self, variable: Token, sign: Token, value: Node) -> Node:
        if sign != "=":
            _refuse(sign, "a substitution is written name=value")
        return tree.defined(canonical_name(variable), value)

    def reference(self, entry: Token, *substitutions: Node) -> Node:
        return Node("reference", substitutions, str(entry))


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Builder())


class Typed:
    """The expressions or statements of a list with commas between them, and how they use their names."""

    def __init__(self, text: str) -> None:
        self.text = text
        with reading(text):
            # Brackets leave no node, so the tree's own limit does not see them.
            for place, depth in enumerate(accumulate((c in "([") - (c in ")]") for c in text)):
                if depth > tree.MAX_DEPTH:
                    raise Refusal(f"it is nested more than {tree.MAX_DEPTH} deep. Split it into steps", place)
            try:
                self._items = cast(tuple[Node, ...], _parser().parse(text))
            except UnexpectedInput as error:
                raise Refusal(*_diagnose(text, error)) from None
        parts = [part for item in self._items for part in item.walk()]
        self._applied = [part for part in parts if part.note == "application"]
        heads = {id(part.args[0]) for part in self._applied}
        self.usage = Usage(
            applied=frozenset(family_of(part.args[0].text) for part in self._applied if _is_evident(part)),
            bare=frozenset(family_of(p.text) for p in parts if p.kind == "name" and id(p) not in heads),
        )

    def read(self, usage: Usage) -> tuple[Node, ...]:
        with reading(self.text):
            for part in self._applied:
                name = part.args[0].text
                if family_of(name) not in usage.applied | self.usage.applied:
                    nearest = suggestion(name, FUNCTIONS)
                    raise Refusal(
                        f"{name} is not a known function.{nearest} A product is {name}*(...)", part.place
                    )
        return self._items


def _is_evident(applied: Node) -> bool:
    """R(A_S) and beta(n) are applications. sqr(x), T(1 - gamma) and SymPy's gamma(x) are slips."""
    function, *arguments = applied.args
    is_special = function.text in ("gamma", "Gamma", "zeta", *CONSTANTS) or (
        function.text == "beta" and arguments[1:]
    )
    is_plain = all(argument.kind in ("name", "opaque") for argument in arguments)
    return is_plain and not is_special and not Spelling.of(function.text).is_word


def _diagnose(text: str, error: UnexpectedInput) -> tuple[str, int]:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        if text.count("(") > text.count(")") or text.count("|") % 2:
            return "a bracket is never closed", len(text)
        return "it ends where a term should follow", len(text)
    place = error.pos_in_stream or 0
    found = str(error.token) if isinstance(error, UnexpectedToken) else text[place]
    if found in ("and", "or"):
        return f"'{found}' is not read. Write hypotheses as a list, and each claim by itself", place
    if re.match(r"[\w(]", found, re.ASCII) or found[0].isalpha():
        return (
            f"an operator is missing before '{found}'. Write 2*x for a product, or put LaTeX between $ signs",
            place,
        )
    return f"'{found}' cannot stand here. Check the brackets and the operators", place
