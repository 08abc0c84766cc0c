"""The grammar of typed mathematics."""

import re
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import cast

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from boundkit.syntax import tree
from boundkit.syntax.domains import INFINITY, distributed, membership, similar
from boundkit.syntax.ellipses import DOTS, listed_set, listed_tuple, without_dots
from boundkit.syntax.names import CONSTANTS, SIGNS, canonical_name
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.symbols import BRACKETED, UPPER, from_flat, is_symbol, with_indices
from boundkit.syntax.tree import Node
from boundkit.syntax.typed import calls
from boundkit.syntax.typed.calls import Arguments, as_set

MAX_DECIMAL_EXPONENT = 10_000

_GRAMMAR = r"""
start: chain ("," chain)*
arguments: listing | listing _FOR domain -> over | listing "|" listing -> conditioned
domain: listing | listing ":" listing
listing: logic ("," logic)* COMMA?
?logic: either | either CONNECTIVE either -> connected | either QUANTIFIER domain -> quantified
?either: both (_OR both)*
?both: denial (_AND denial)*
?denial: chain | _NOT denial -> denied
?chain: sum (RELATION sum)*
?sum: signed_product ((PLUS | MINUS) signed_product)*
?signed_product: product | MINUS signed_product -> negate | PLUS signed_product -> unchanged
?product: power ((TIMES | OVER) signed_power)*
?signed_power: power | MINUS signed_power -> negate | PLUS signed_power -> unchanged
?power: postfix | postfix _RAISE signed_power
?postfix: applied | applied "!" -> factorial
?applied: atom | called
?called: symbol
       | called "'" -> primed
       | called "(" arguments ")" -> call
       | called "[" arguments "]" -> mean
       | called "{" arguments "}" -> call
?symbol: NAME -> name | "∇" symbol -> gradient
?atom: NUMBER -> number
     | NUMBER "[" arguments "]" -> indicator
     | DOTS -> dots
     | ENTRY ("(" substitution ("," substitution)* ")")? -> reference
     | opening listing closing -> group
     | "{" arguments? "}" -> braces
     | "|" sum "|" -> absolute
     | "‖" sum "‖" -> norm
     | "⟨" sum "," sum "⟩" -> inner
!opening: "(" | "["
!closing: ")" | "]"
substitution: NAME RELATION sum

RELATION.2: /<=|>=|==|!=|->|[<>=≤≥≠⩽⩾~∈⊆⊇⪯⪰≺≻≲≳≍≈]|(in|subseteq|preceq|succeq)\b/
CONNECTIVE.2: /(implies|iff)\b/
QUANTIFIER.3: /for\s+(all|some)\b/
_FOR.2: /for\b/
_AND.2: /and\b/
_OR.2: /or\b/
_NOT.2: /not\b/
COMMA.2: /,(?=\s*\))/
DOTS.2: "..." | "…"
PLUS: "+"
MINUS: /[-−–](?!>)/
TIMES: /\*(?!\*)|[×·⋅]/
OVER: "/"
_RAISE: "^" | "**"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
ENTRY.2: /[A-Za-z]\w*(\.[A-Za-z]\w*)+/
NAME: /([A-Za-z][A-Za-z0-9_]*|[Α-Ωα-ωϵϕϑµ](?:[0-9]+|_[A-Za-z0-9_]*)?)[₀-₉]*|[∞⊤]/
%ignore /\s+/
"""
_RELATIONS = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!=", "⩽": "<=", "⩾": ">=", "∈": "in"}
_RELATIONS |= {symbol: relation for relation, symbol in SIGNS.items()}


def _link(left: Node, sign: Token, right: Node) -> Node:
    text = _RELATIONS.get(sign, str(sign))
    if text == "in":
        link = membership(left, as_set(right))
    elif text in ("subseteq", "supseteq"):
        link = tree.relation(as_set(left), text, as_set(right))
    else:
        link = similar(left, right) if text == "~" else tree.relation(left, text, right)
    return replace(link, place=sign.start_pos or 0)


@v_args(inline=True)
class _Builder(Transformer[Token, Node]):
    def start(self, *items: Node) -> tuple[Node, ...]:
        return items

    def listing(self, *items: Node | Token) -> Arguments:
        nodes = tuple(item for item in items if isinstance(item, Node))
        return Arguments(nodes, has_last_comma=len(nodes) < len(items))

    def arguments(self, listed: Arguments) -> Arguments:
        return listed

    def domain(self, *lists: Arguments) -> tuple[Node, ...]:
        return tuple(item for listed in lists for item in distributed(listed.items))

    def over(self, listed: Arguments, domain: tuple[Node, ...]) -> Arguments:
        return replace(listed, domain=domain)

    def conditioned(self, listed: Arguments, conditions: Arguments) -> Arguments:
        return replace(listed, conditions=conditions.items)

    def connected(self, left: Node, word: Token, right: Node) -> Node:
        return Node("implies" if word == "implies" else "iff", (left, right), place=word.start_pos or 0)

    def quantified(self, body: Node, words: Token, domain: tuple[Node, ...]) -> Node:
        return calls.bound(
            "forall" if words.endswith("all") else "exists", body, domain, words.start_pos or 0
        )

    def either(self, *parts: Node) -> Node:
        return Node("or", parts)

    def both(self, *parts: Node) -> Node:
        return Node("and", parts)

    def denied(self, statement: Node) -> Node:
        return Node("not", (statement,))

    def chain(self, *parts: Node | Token) -> Node:
        sides, signs = cast(tuple[Node, ...], parts[::2]), cast(tuple[Token, ...], parts[1::2])
        return tree.conjunction(list(map(_link, sides, signs, sides[1:])))

    def sum(self, first: Node, *rest: Node | Token) -> Node:
        signs, sizes = cast(tuple[Token, ...], rest[::2]), cast(tuple[Node, ...], rest[1::2])
        signed = (
            term if sign.type == "PLUS" else Node("negate", (term,))
            for sign, term in zip(signs, sizes, strict=True)
        )
        terms = without_dots([first, *(DOTS if term.args == (DOTS,) else term for term in signed)], "sum")
        return Node("add", tuple(terms)) if len(terms) > 1 else terms[0]

    def product(self, first: Node, *rest: Node | Token) -> Node:
        factors = [first]
        signs, operands = cast(tuple[Token, ...], rest[::2]), cast(tuple[Node, ...], rest[1::2])
        for sign, operand in zip(signs, operands, strict=True):
            if sign.type == "TIMES":
                factors.append(operand)
            else:
                factors = [Node("divide", (tree.product(factors), operand))]
        return tree.product(without_dots(factors, "product"))

    def negate(self, _sign: Token, operand: Node) -> Node:
        return Node("negate", (operand,))

    def unchanged(self, _sign: Token, operand: Node) -> Node:
        return operand

    def power(self, base: Node, exponent: Node) -> Node:
        if exponent == tree.name("⊤"):
            return tree.operator("transpose", base)
        if is_symbol(base) and exponent.kind == "tuple":
            return with_indices(base, exponent.args, UPPER)
        if is_symbol(base) and exponent.kind == "set" and exponent.text in ("range", "[]"):
            return with_indices(base, exponent.args[exponent.text == "range" :], BRACKETED)
        return Node("power", (base, exponent))

    def factorial(self, operand: Node) -> Node:
        return tree.call("factorial", operand)

    def absolute(self, operand: Node) -> Node:
        return tree.call("abs", operand)

    def number(self, digits: Token) -> Node:
        exponent = digits.lower().partition("e")[2]
        if exponent and abs(float(exponent)) > MAX_DECIMAL_EXPONENT:
            cause = f"an exponent after e may be at most {MAX_DECIMAL_EXPONENT}. Write 10^{exponent}"
            raise Refusal(cause, digits.start_pos or 0)
        return Node("number", text=str(digits))

    def name(self, written: Token) -> Node:
        spelled, place = canonical_name(written), written.start_pos or 0
        if spelled in CONSTANTS:
            return Node(
                "constant", text=CONSTANTS[spelled], place=place, note="capital" if spelled == "E" else ""
            )
        if spelled in ("oo", "infinity", "∞"):
            return replace(INFINITY, place=place)
        if spelled == "nan":
            raise Refusal("nan is not a real number. Leave a variable unbounded instead", place)
        # What a name that ends in _ stands for is settled by the bracket after it.
        is_plain = spelled.endswith("_") or spelled in calls.NAMES
        return replace(tree.name(spelled) if is_plain else from_flat(spelled), place=place)

    def primed(self, symbol: Node) -> Node:
        return replace(tree.operator("prime", symbol), place=symbol.place)

    def gradient(self, function: Node) -> Node:
        return tree.operator("gradient", function)

    def call(self, function: Node, arguments: Arguments) -> Node:
        return calls.call(function, arguments)

    def mean(self, operator: Node, arguments: Arguments) -> Node:
        return calls.mean(operator, arguments)

    def indicator(self, one: Token, arguments: Arguments) -> Node:
        if one != "1":
            raise Refusal("an operator is missing before '['. Write 2*x for a product", one.end_pos or 0)
        return calls.call(tree.name("indicator"), arguments)

    def dots(self, written: Token) -> Node:
        return replace(DOTS, place=written.start_pos or 0)

    def opening(self, bracket: Token) -> Token:
        return bracket

    closing = opening

    def group(self, opening: Token, listed: Arguments, closing: Token) -> Node:
        items, brackets = listed.items, str(opening + closing)
        if brackets == "()":
            return items[0] if len(items) == 1 and not listed.has_last_comma else listed_tuple(items)
        if brackets == "[]" and len(items) == 1:
            return Node("set", (tree.number(1), *items), "range", opening.start_pos or 0)
        if len(items) != 2:
            raise Refusal(f"this {closing} has no partner. Check the brackets", closing.start_pos or 0)
        return Node("set", items, brackets, opening.start_pos or 0)

    def braces(self, arguments: Arguments | None = None) -> Node:
        if arguments and arguments.domain:
            return calls.bound("set", arguments.items[0], arguments.domain, arguments.items[0].place)
        if arguments and arguments.conditions:
            raise Refusal("write such a set as {x for x: x > 0}", arguments.items[0].place)
        return listed_set(arguments.items if arguments else ())

    def norm(self, vector: Node) -> Node:
        return tree.operator("norm", vector)

    def inner(self, left: Node, right: Node) -> Node:
        return tree.operator("inner", left, right)

    def substitution(self, variable: Token, sign: Token, value: Node) -> Node:
        if sign != "=":
            raise Refusal("a substitution is written name=value", sign.start_pos or 0)
        return tree.defined(canonical_name(variable), value)

    def reference(self, entry: Token, *substitutions: Node) -> Node:
        return Node("reference", substitutions, str(entry))


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Builder())


def parse(text: str) -> tuple[Node, ...]:
    """The expressions or statements of a list with commas between them."""
    # Brackets leave no node, so the tree's own limit does not see them.
    for place, depth in enumerate(accumulate((c in "([{") - (c in ")]}") for c in text)):
        if depth > tree.MAX_DEPTH:
            raise Refusal(f"it is nested more than {tree.MAX_DEPTH} deep. Split it into steps", place)
    try:
        return cast(tuple[Node, ...], _parser().parse(text))
    except UnexpectedInput as error:
        raise Refusal(*_diagnose(text, error)) from None


def _diagnose(text: str, error: UnexpectedInput) -> tuple[str, int]:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        if text.count("(") > text.count(")") or text.count("|") % 2:
            return "a bracket is never closed", len(text)
        return "it ends where a term should follow", len(text)
    place = error.pos_in_stream or 0
    found = str(error.token) if isinstance(error, UnexpectedToken) else text[place]
    if re.match(r"[\w(]", found, re.ASCII) or found[0].isalpha():
        return (
            f"an operator is missing before '{found}'. Write 2*x for a product, or put LaTeX between $ signs",
            place,
        )
    return f"'{found}' cannot stand here. Check the brackets and the operators", place
