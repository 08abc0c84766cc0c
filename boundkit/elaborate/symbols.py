"""The table of a scope's symbols: what kind of thing each is, and what stands for it in terms.

A symbol with no index and no argument that is not random is `terms.var(name)`. Any other is
`terms.apply(name, *indices, *arguments)`, with the outcome as one more argument if it is random.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from boundkit.logic import terms
from boundkit.logic.terms import Term
from boundkit.syntax.tree import Node

# The length of the vectors, and the order of the matrices, whose dimension nobody named.
DIMENSION = terms.var("dim#")

Kind: TypeAlias = Literal[
    "number",  # also any object of which nothing is said, since a number can stand for it
    "integer",
    "vector",  # shape: its length. Its coordinates are terms.at(v, i, length).
    "matrix",  # shape: rows, columns. See vectors.entry.
    "sample",  # shape: its length. A tuple, like a vector, of objects that are no numbers.
    "member",  # of the set, or an outcome of the law, that is `within`
    "set",  # of things of the sort `element`. See binders.member.
    "distribution",  # of things of the sort `element`
    "event",  # a random number, which is positive where the event occurs
    "sigma-algebra",  # a random number, which names the cell that the outcome lies in
]


@dataclass(frozen=True)
class Sort:
    kind: Kind
    shape: tuple[Term, ...] = ()
    within: Term | None = None
    element: "Sort | None" = None

    @property
    def is_number(self) -> bool:
        return self.kind in ("number", "integer", "member")


NUMBER, INTEGER = Sort("number"), Sort("integer")


@dataclass(frozen=True)
class Property:
    """An adjective from tree.PROPERTIES, such as "convex", or "smooth" with its constant.

    For a family such as f_t, the constant is a "function" binder of the indices. `source` is the phrase.
    """

    name: str
    constant: Term | None
    source: Node


@dataclass(frozen=True)
class Origin:
    """What a symbol that nobody wrote stands for. Its value follows from those of the others.

    | kind       | of                                   | value at its arguments                          |
    |------------|--------------------------------------|-------------------------------------------------|
    | dimension  |                                      | any whole number from 1                         |
    | gradient   | the function's name, as a variable   | the gradient, or any subgradient                |
    | projection | the set                              | the nearest point of the set                    |
    | maximiser  | a function binder, with a sup inside | any point at which that supremum is attained    |
    | inverse    | a function binder, to a matrix       | the inverse of that matrix                      |
    | root       | a function binder, to a matrix       | its positive semidefinite square root           |
    | law        | a function binder of the outcome     | the law of that random variable                 |
    | mixture    | a tuple of two laws                  | the law that is half of one and half the other  |
    | norm       |                                      | any norm                                        |
    | dual norm  | that norm's name, as a variable      | its dual                                        |
    | unread     |                                      | unknown                                         |

    A function binder takes the symbol's arguments. With no arguments, it is just its body.
    """

    kind: Literal[
        "dimension",
        "gradient",
        "projection",
        "maximiser",
        "inverse",
        "root",
        "law",
        "mixture",
        "norm",
        "dual norm",
        "unread",
    ]
    of: Term | None = None


@dataclass(frozen=True)
class Symbol:
    """`sort` is that of its value. `written` has the names #0, #1, ... for its indices and its arguments.

    Unless it `is_known`, it may have a meaning of its own, and no value of it is a counterexample.
    """

    name: str
    written: Node
    sort: Sort = NUMBER
    indices: tuple[Sort, ...] = ()
    arguments: tuple[Sort, ...] = ()
    is_random: bool = False
    properties: tuple[Property, ...] = ()
    gradient: str | None = None
    origin: Origin | None = None
    is_known: bool = True

    @property
    def arity(self) -> int:
        """How many arguments it has in terms."""
        return len(self.indices) + len(self.arguments) + self.is_random

    def at(self, *args: Term) -> Term:
        return terms.apply(self.name, *args) if args else terms.var(self.name)

    def written_at(self, *args: Node) -> Node:
        """As its author would write it with these indices and arguments."""
        return self.written.substitute({f"#{n}": arg for n, arg in enumerate(args)})


Symbols: TypeAlias = Mapping[str, Symbol]
