"""What a convention is, and what the finders of conventions share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from boundkit.elaborate.families import clauses_of, is_binder
from boundkit.papers.survey import shapes
from boundkit.syntax.names import Spelling
from boundkit.syntax.tree import Node


def _unchanged(formula: Node) -> Node:
    return formula


@dataclass(frozen=True)
class Convention:
    """`guess` says it in words. The prover gets the `hypotheses`, and each formula after `rewrite`.

    The hypotheses come only with the facts that they `rest_on`, so that a proof lists those.
    """

    guess: Node
    hypotheses: tuple[Node, ...] = ()
    rewrite: Callable[[Node], Node] = _unchanged
    rest_on: tuple[Node, ...] = ()


def said(subject: Node, words: str) -> Node:
    return Node("unread", (subject,), rf"#0\text{{ {words}}}")


def in_each_part(change: Callable[[Node], Node]) -> Callable[[Node], Node]:
    return lambda formula: formula.rewrite(change)


def parts_in(formulas: Iterable[Node]) -> Iterator[Node]:
    return (part for formula in formulas for part in formula.walk())


def letter_of(symbol: Node) -> str:
    return Spelling.of(shapes.head_of(symbol) or "x").base


def marks_of(symbol: Node) -> tuple[str, ...]:
    return Spelling.of(shapes.head_of(symbol) or "x").marks


def is_over_all(total: Node) -> bool:
    """Whether a sum may be over a whole space. One up to K - 1, or with a condition, is over a part."""
    clauses = clauses_of(total) if total.kind == "bind" else []
    is_plain = all(
        c.kind == "member" or (c.kind == "range" and c.args[1].text in ("0", "1")) for c in clauses
    )
    ends = [clause.args[2] for clause in clauses if clause.kind == "range"]
    return (
        is_binder(total, "sum")
        and len(total.letters) == 1
        and is_plain
        and all(e.kind != "add" for e in ends)
    )
