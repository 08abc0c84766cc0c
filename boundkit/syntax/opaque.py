"""Opaque terms: expectations, probabilities, norms, suprema, applications, and sums of such terms.

The prover sees each as a variable, with the range that its notation implies. That proves nothing false,
whatever the term means, but a point at which the claim then fails need not be one that can occur.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import reduce
from operator import and_

from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node

# What a rate depends on. R(h) and sgn(x) are values of functions, of which nothing is known.
SIZES = frozenset([*"nmtTNMkKd", "delta", "epsilon"])
_OF_MATRICES = ("tr", "Tr", "trace", "rank", "lambda_min", "lambda_max", "sigma_min", "sigma_max")
_NEVER_RATES = frozenset(
    ["Gamma", "Phi", "sgn", "sign", "poly", "polylog", "arcsinh", "arctanh", "Li", *_OF_MATRICES]
)


def application(function: Node, *arguments: Node) -> Node:
    slots = ", ".join(f"#{n + 1}" for n in range(len(arguments)))
    return Node("opaque", (function, *arguments), f"#0({slots})", note="application")


def indicator(event: Node) -> Node:
    return Node("opaque", (event,), r"\mathbf{1}[#0]", note="indicator")


def letters_of(node: Node) -> set[str]:
    """The variables, and the letters in their subscripts."""
    return {letter for name in node.names() for letter in (name, *Spelling.of(name).indices)}


def with_subscripts_noted(node: Node, index: str, value: Node) -> Node:
    """Records in each name such as x_t that t stands for `value`, so that two values of t stay apart."""

    def noted(part: Node) -> Node | None:
        is_noted = part.note == "subscripted"
        symbol = part.args[0] if is_noted else part
        if symbol.kind != "name" or index not in Spelling.of(symbol.text).indices:
            return None
        if is_noted and any(earlier.text == index for earlier in part.args[1:]):
            return part
        return Node("opaque", (symbol, *part.args[1:], value), "#0", note="subscripted")

    return node.replace_outermost(noted)


def is_opaque(node: Node) -> bool:
    if node.kind not in ("sum", "product"):
        return node.kind == "opaque"
    index = node.args[1]
    inner = (part for part in node.args[0].walk() if part.kind in ("opaque", "sum", "product"))
    return any(has_opaque(part) and index in part.walk() for part in inner)


def has_opaque(node: Node) -> bool:
    return any(part.kind == "opaque" for part in node.walk())


def _in_view(node: Node) -> Iterator[Node]:
    """The nodes outside opaque terms, those terms themselves, and the functions that are applied."""
    yield node
    if node.note == "application":
        yield from _in_view(node.args[0]) if node.args[0].kind == "opaque" else ()
    elif not is_opaque(node):
        for arg in node.args:
            yield from _in_view(arg)


def _symbol(node: Node) -> str:
    """The name that a node was written as, if any."""
    if node.note == "subscripted":
        return _symbol(node.args[0])
    return node.text if node.kind in ("name", "defined") else ""


def settle(nodes: Sequence[Node], limits: Collection[str] = (), any_letter: bool = False) -> list[Node]:
    """The formulas of one scope, with each rate such as beta(n) as its variable.

    With `any_letter`, where no verdict is at stake, R(h) counts as a rate too.
    """
    for variable in limits:
        nodes = [with_subscripts_noted(node, variable, tree.name(variable)) for node in nodes]
    arguments: defaultdict[str, set[object]] = defaultdict(set)
    relatives: defaultdict[str, set[object]] = defaultdict(set)
    for node in nodes:
        for part in node.walk():
            if part.note == "application":
                arguments[_symbol(part.args[0])].add(tuple(map(_identity, part.args[1:])))
    seen = [part for node in nodes for part in _in_view(node)]
    for part in seen:
        if (spelling := Spelling.of(_symbol(part))).subscripts:
            relatives[spelling.head].add(_identity(part))
    bare = {_symbol(part) for part in seen if part.kind != "opaque"}

    def is_rate(function: str, given: Sequence[Node]) -> bool:
        letters = [_symbol(argument) for argument in given]
        if not function or function in _NEVER_RATES or len(arguments[function]) > 1:
            return False
        if not all(letter and "_" not in letter and letter not in limits for letter in letters):
            return False
        return function in bare or SIZES.issuperset(letters) or (any_letter and len(letters) == 1)

    def settled(part: Node) -> Node | None:
        if part.note == "application" and is_rate(_symbol(part.args[0]), part.args[1:]):
            return part.args[0].replace_outermost(settled)
        if part.note == "subscripted" and not any(index.text in limits for index in part.args[1:]):
            is_alone = len(relatives[Spelling.of(_symbol(part)).head]) <= 1
            return (
                part.args[0].replace_outermost(settled) if is_alone or part.args[0].kind != "name" else part
            )
        return part if is_opaque(part) else None

    return [node.replace_outermost(settled) for node in nodes]


def _identity(node: Node, bound: tuple[Node, ...] = (), is_binding: bool = False) -> object:
    """Equal for terms that are written alike, up to the names of indices and to abbreviations."""
    if node.kind == "index" and node in bound:
        return len(bound) - bound[::-1].index(node)
    # Under an operator that binds a letter, an abbreviation that holds that letter is not the letter.
    if node.kind == "defined" and not is_binding:
        return _identity(node.args[0], bound)
    if node.kind in ("sum", "product"):
        bound = (*bound, node.args[1])
    is_binding |= node.note == "verbatim" or (
        node.kind == "opaque" and "\\" in node.text and "_" in node.text
    )
    return node.kind, node.text, tuple(_identity(arg, bound, is_binding) for arg in node.args)


class Range(Flag):
    """What is evident of a value. Each flag beyond the first comes only with NONNEGATIVE."""

    REAL = 0
    NONNEGATIVE = auto()
    NONZERO = auto()
    AT_MOST_ONE = auto()
    POSITIVE = NONNEGATIVE | NONZERO
    UNIT = NONNEGATIVE | AT_MOST_ONE


_NOTED = {"nonnegative": Range.NONNEGATIVE, "probability": Range.UNIT, "indicator": Range.UNIT}
_KEPT = {"mean": Range.POSITIVE | Range.UNIT, "extreme": Range.UNIT, "total": Range.NONNEGATIVE}
_CALLS = {"abs": Range.NONNEGATIVE, "sqrt": Range.NONNEGATIVE, "kl": Range.NONNEGATIVE, "exp": Range.POSITIVE}


def range_of(node: Node) -> Range:
    match node.kind:
        case "number":
            value = tree.value_of(node)
            return (Range.POSITIVE if value else Range.UNIT) | (Range.UNIT if value <= 1 else Range.REAL)
        case "constant":
            return Range.POSITIVE
        case "opaque" if node.note in _KEPT:
            return range_of(node.args[0]) & _KEPT[node.note]
        case "opaque":
            return _NOTED.get(node.note, Range.REAL)
        case "defined" | "product":
            return range_of(node.args[0])
        case "sum":
            return range_of(node.args[0]) & Range.NONNEGATIVE
        case "multiply":
            return reduce(and_, map(range_of, node.args))
        case "add" | "divide":
            return reduce(and_, map(range_of, node.args)) & Range.POSITIVE
        case "power":
            base, exponent = node.args
            is_even = exponent.kind == "number" and tree.value_of(exponent) % 2 == 0
            return (range_of(base) & Range.POSITIVE) | (Range.NONNEGATIVE if is_even else Range.REAL)
        case "call" if node.text == "max":
            return Range.NONNEGATIVE if any(map(range_of, node.args)) else Range.REAL
        case "call":
            return _CALLS.get(node.text, Range.REAL)
    return Range.REAL


def _implied(term: Node, variable: Node) -> Iterator[Node]:
    zero, one = tree.number(0), tree.number(1)
    if term.note == "indicator":
        yield Node("in", (variable, zero, one))
    if known := range_of(term):
        yield tree.relation(variable, ">" if Range.NONZERO in known else ">=", zero)
    if Range.AT_MOST_ONE in known:
        yield tree.relation(variable, "<=", one)


@dataclass(frozen=True)
class Abstraction:
    """Formulas with a variable for each opaque term. `terms` names these; `implied` has their ranges."""

    nodes: tuple[Node, ...]
    terms: tuple[str, ...]
    implied: tuple[Node, ...]


def abstracted(nodes: Iterable[Node]) -> Abstraction:
    variables: dict[object, Node] = {}
    implied: dict[Node, None] = {}

    def variable(part: Node) -> Node | None:
        if part.note == "cardinality":
            implied.update(
                dict.fromkeys([tree.relation(part, ">=", tree.number(0)), Node("integer", (part,))])
            )
        if not is_opaque(part):
            return None
        if (identity := _identity(part)) not in variables:
            label = to_text(part)
            if label.isidentifier() or any(label == other.text for other in variables.values()):
                label += f" (term {len(variables) + 1})"
            variables[identity] = tree.name(label)
        implied.update(dict.fromkeys(_implied(part, variables[identity])))
        return replace(variables[identity], place=part.place)

    plain = tuple(node.replace_outermost(variable) for node in nodes)
    return Abstraction(plain, tuple(named.text for named in variables.values()), tuple(implied))
