"""A formula as it was written: nothing is simplified and nothing is reordered."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from hashlib import sha256
from typing import Literal

from boundkit.errors import BoundkitError
from boundkit.syntax.names import Spelling

MAX_DEPTH = 100
MAX_NODES = 20_000

Kind = Literal[
    "number",  # text: the digits
    "name",  # text: the variable
    "constant",  # text: e or pi
    "index",  # text: the variable of an enclosing sum
    "add",
    "negate",
    "multiply",
    "divide",
    "power",
    "call",  # text: the function
    "sum",  # args: body, index, first, last
    "product",  # args: as for a sum
    "opaque",  # text: LaTeX in which #0, #1, ... stand for the args; see opaque.py
    "defined",  # text: an abbreviation; args: what it stands for
    "reference",  # text: a catalogue name; args: its substitutions, as defined nodes
    "relation",  # text: < <= > >= = or !=
    "in",  # args: the element, then the options
    "integer",  # args: what is said to be an integer
    "and",
    "provided",  # args: a formula, then the conditions that its author put beside it
]
Note = Literal[
    "",
    "definition",  # a relation written :=
    "listed",  # conditions that no word introduces
    "cardinality",  # a name such as card_I, read from its bars
    "application",  # args: the function, then its arguments
    "subscripted",  # args: a name, then what its subscripts stand for
    "verbatim",  # the args are single symbols
    "mean",  # lies where args[0] does
    "extreme",  # a supremum, an infimum or a limit of args[0]
    "total",  # a sum or a product of args[0]
    "nonnegative",
    "probability",
    "indicator",
]


@dataclass(frozen=True)
class Node:
    """One operation of a formula. `place` is its offset in the text it was read from."""

    kind: Kind
    args: tuple["Node", ...] = ()
    text: str = ""
    place: int = field(default=0, compare=False, repr=False)
    note: Note = field(default="", compare=False, repr=False)
    depth: int = field(init=False, compare=False, repr=False)
    size: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "depth", 1 + max((arg.depth for arg in self.args), default=0))
        object.__setattr__(self, "size", 1 + sum(arg.size for arg in self.args))
        if self.depth > MAX_DEPTH:
            raise BoundkitError(f"The formula is nested more than {MAX_DEPTH} deep. Split it into steps.")
        if self.size > MAX_NODES:
            raise BoundkitError(f"The formula has more than {MAX_NODES:,} parts. Split it into steps.")

    @property
    def is_statement(self) -> bool:
        if self.kind == "provided":
            return self.args[0].is_statement
        return self.kind in ("relation", "in", "integer", "and")

    def walk(self) -> Iterator["Node"]:
        """Every node, children before parents."""
        for arg in self.args:
            yield from arg.walk()
        yield self

    def names(self) -> tuple[str, ...]:
        """The free variables, in the order of their first use."""
        return tuple(dict.fromkeys(node.text for node in self.walk() if node.kind == "name"))

    def links(self) -> tuple["Node", ...]:
        """The single relations of a chain or a list."""
        if self.kind != "and":
            return (self,)
        return tuple(link for arg in self.args for link in arg.links())

    def rewrite(self, change: Callable[["Node"], "Node"]) -> "Node":
        """Apply `change` to every node, children before parents."""
        if not self.args:
            return change(self)
        return change(replace(self, args=tuple(arg.rewrite(change) for arg in self.args)))

    def replace_outermost(self, change: Callable[["Node"], "Node | None"]) -> "Node":
        """Apply `change` from the top, going down only where it gives None."""
        if (changed := change(self)) is not None:
            return changed
        if not self.args:
            return self
        return replace(self, args=tuple(arg.replace_outermost(change) for arg in self.args))

    def substitute(self, values: Mapping[str, "Node"]) -> "Node":
        return self.rewrite(lambda node: values.get(node.text, node) if node.kind == "name" else node)


def name(text: str) -> Node:
    return Node("name", text=text)


def call(function: str, *args: Node) -> Node:
    return Node("call", args, function)


def relation(left: Node, sign: str, right: Node) -> Node:
    return Node("relation", (left, right), sign)


def conjunction(links: Sequence[Node]) -> Node:
    return links[0] if len(links) == 1 else Node("and", tuple(links))


def defined(abbreviation: str, body: Node) -> Node:
    return Node("defined", (body,), abbreviation)


def number(value: int | Fraction) -> Node:
    if value < 0:
        return Node("negate", (number(-value),))
    if value.denominator != 1:
        return Node("divide", (number(value.numerator), number(value.denominator)))
    # Decimal writes integers of any length; str() stops at 4,300 digits.
    return Node("number", text=str(Decimal(value.numerator)))


def value_of(numeral: Node) -> Fraction:
    return Fraction(Decimal(numeral.text))


def summation(body: Node, index: str, first: Node, last: Node, kind: Kind = "sum") -> Node:
    """A sum or a product over `index`, which later substitutions can neither replace nor be captured by."""
    bound = Node("index", text=f"{index}#{sha256(repr(body).encode()).hexdigest()[:16]}")
    return Node(kind, (with_index(body, index, bound), bound, first, last))


def with_index(node: Node, index: str, value: Node) -> Node:
    """The formula with `value` for the variable `index`, in subscripts too: x_t varies with t."""

    def lower(part: Node) -> Node:
        if part.kind != "name" or index not in (spelling := Spelling.of(part.text)).indices:
            return part
        args, slots = [name(spelling.head + "_prime" * spelling.primes)], []
        for subscript in spelling.subscripts:
            is_run = subscript != index and index in Spelling.of(f"x_{subscript}").indices
            symbols = list(subscript) if is_run else [subscript]
            slots.append(" ".join(f"#{len(args) + n}" for n in range(len(symbols))))
            args += [Node("number" if symbol.isdigit() else "name", text=symbol) for symbol in symbols]
        return Node("opaque", tuple(args), f"#0_{{{','.join(slots)}}}")

    return node.rewrite(lower).substitute({index: value})


def index_name(index: Node) -> str:
    return index.text.partition("#")[0]


def decay_as_exp(node: Node) -> Node:
    """decay(a, d) as authors print it: exp(-a/d)."""
    rate, scale = node.args
    return call("exp", Node("negate", (Node("divide", (rate, scale)),)))


def product(factors: Sequence[Node]) -> Node:
    if len(factors) > 1:
        return Node("multiply", tuple(factors))
    return factors[0] if factors else number(1)


def quotient(above: Sequence[Node], below: Sequence[Node], negative: bool) -> Node:
    size = Node("divide", (product(above), product(below))) if below else product(above)
    return Node("negate", (size,)) if negative else size


def split_conditions(node: Node) -> tuple[Node, tuple[Node, ...]]:
    """The formula, and the conditions that stand beside it."""
    return (node.args[0], node.args[1:]) if node.kind == "provided" else (node, ())


def definitions(node: Node) -> tuple[Node, ...]:
    """An equation for each abbreviation in the formula."""
    used = dict.fromkeys(part for part in node.walk() if part.kind == "defined")
    return tuple(relation(name(part.text), "=", part.args[0]) for part in used)


def expanded(node: Node) -> Node:
    """The formula with its abbreviations written out."""
    return node.rewrite(lambda part: part.args[0] if part.kind == "defined" else part)
