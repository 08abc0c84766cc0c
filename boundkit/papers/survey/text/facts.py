"""A fact of a paper, with where and how it was stated."""

import re
from dataclasses import dataclass
from functools import cached_property

from boundkit.papers.outline import Region
from boundkit.papers.survey import shapes
from boundkit.papers.survey.findings import Use
from boundkit.papers.survey.text.discourse import Role
from boundkit.papers.survey.text.limits import Limit
from boundkit.syntax.tree import Node

_IF = re.compile(r"(?i)\b(?:if|when(?:ever)?|provided|as long as|case)\b")
_COINS = re.compile(r"(?i)\b(?:defin|denot|writ|where)")


@dataclass(frozen=True, eq=False)
class Fact:
    """`hypotheses` were assumed where it was stated, and must hold wherever it is used.

    It holds only at one value of each `particular` letter, and if it `is_by_chance`, only on some event.
    `limits` are conditions that were not read, and `words` those of its sentence.
    `reasons` are the labels that its proof or paragraph had cited by then.
    It `is_inferred` if no words state it outright, as after a bare "by convexity".
    """

    path: str
    line: int
    node: Node
    role: Role
    region: Region
    order: int
    hypotheses: tuple["Fact", ...] = ()
    particular: frozenset[str] = frozenset()
    is_by_chance: bool = False
    limits: frozenset[Limit] = frozenset()
    words: str = ""
    reasons: frozenset[str] = frozenset()
    is_inferred: bool = False

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(self.node.names())

    @cached_property
    def defines(self) -> Node | None:
        return shapes.defined_symbol(self.node) if self.role is Role.DEFINES else None

    @property
    def defined_name(self) -> str:
        """The f of f_t(x) = ..., or nothing if it is no definition."""
        return (shapes.head_of(self.defines) or "") if self.defines else ""

    @property
    def is_notation(self) -> bool:
        """Whether it gives something a name, rather than choosing a value."""
        is_coined = shapes.core(self.node).note == "definition" or bool(_COINS.search(self.words))
        return bool(self.defines) and is_coined

    @cached_property
    def defines_notation(self) -> bool:
        """Whether it says what a norm or an inner product is."""
        is_given = self.role is Role.DEFINES or bool(_COINS.search(self.words))
        return is_given and shapes.defined_notation(self.node) is not None

    @property
    def is_condition(self) -> bool:
        """Whether it follows an "if", rather than giving the range of a "for"."""
        return self.role is Role.RESTRICTS and bool(_IF.search(self.words))

    @property
    def is_value(self) -> bool:
        """Such as n = 100, which is often an example."""
        said = shapes.core(self.node)
        return said.text == "=" and said.args[0].kind == "name" and not said.args[1].names()

    @cached_property
    def is_law(self) -> bool:
        """A claim such as 1 + x <= exp(x), with the same plain letters on both sides, in arithmetic."""
        return self.stands_alone and all(atom.kind == "name" for atom in shapes.atoms(shapes.core(self.node)))

    @cached_property
    def stands_alone(self) -> bool:
        """A claim with the same plain letters on both sides, such as E[X]^2 <= E[X^2]."""
        said = shapes.core(self.node)
        if self.role is not Role.ASSERTS or not shapes.is_comparison(said) or not said.names():
            return False
        left, right = (set(side.names()) for side in said.args)
        return left == right and all(part.kind not in ("indexed", "apply", "unread") for part in said.walk())

    @property
    def is_total(self) -> bool:
        """Whether it comes with no condition, other than the set that a letter is from."""
        node = self.node
        while (node.kind, node.text) == ("bind", "forall") and all(
            c.kind in ("member", "range") for c in node.domain
        ):
            node = node.args[0]
        return node.kind == "relation"

    @cached_property
    def subjects(self) -> set[str]:
        return shapes.subjects(self.node)

    @cached_property
    def parts(self) -> frozenset[Node]:
        return frozenset(shapes.parts(shapes.core(self.node)))

    @property
    def use(self) -> Use:
        return Use(self.path, self.line, self.node, bool(self.defines) and self.is_total)
