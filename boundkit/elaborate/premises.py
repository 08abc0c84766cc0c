"""The parts of an elaborated claim: its links, and the hypotheses that it may rest on."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from boundkit.logic.props import Prop
from boundkit.logic.terms import Term
from boundkit.syntax.tree import Node

Role: TypeAlias = Literal["stated", "domain", "kind", "property", "law", "definition", "existence"]


@dataclass(frozen=True)
class Link:
    """A link that compares two values has them as `sides`: numbers, or tuples of the lengths in `shape`.

    The sides of a link about random things hold the variable outcome#.
    """

    source: Node
    prop: Prop
    sides: tuple[Term, ...]
    shape: tuple[Term, ...] = ()


@dataclass(frozen=True)
class Hypothesis:
    """One statement that a structured claim may rest on. Messages list only those that are "stated".

    | role       | what it says                                                                        |
    |------------|-------------------------------------------------------------------------------------|
    | stated     | a formula that the author gave                                                      |
    | domain     | that the terms of such a formula are defined                                        |
    | kind       | what the table's sorts say: an index is whole, a set has a member                   |
    | property   | what one of `Symbol.properties` unfolds to                                          |
    | law        | independence, a law, measurability, a filtration or domination                      |
    | definition | what defines a symbol that has an `Origin`                                          |
    | existence  | that a supremum, a series or an integral of an arbitrary function is finite         |
    """

    prop: Prop
    role: Role
    source: Node | None = None
