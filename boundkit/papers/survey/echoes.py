"""Slips of the pen.

An author copies most of a line from the lines around it. So a part that occurs nowhere else, and is one small
edit away from a part that does, may have been miscopied.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from boundkit.papers.survey import shapes
from boundkit.prover.edits import Change, Edit, edits
from boundkit.syntax.tree import Node

_MOST_NEARBY = 14


@dataclass(frozen=True)
class Echo:
    """The edit turns `written`, which is new, into `usual`. `odds` are log odds that this is a slip, up to
    a constant.
    """

    edit: Edit
    written: Node
    usual: Node
    odds: float


def _odds_of(edit: Edit) -> float:
    """Authors often change a letter or an exponent's value on purpose, and seldom a sign alone."""
    is_numeral = edit.old.kind == "number"
    if edit.change is Change.CONSTANT:
        return 0.3 if is_numeral else -0.8
    if edit.change is Change.EXPONENT:
        return -0.5 if is_numeral else 0.5
    return -0.6 if edit.old.kind == edit.new.kind == "name" else 0.5


def _only_drops(written: Node, usual: Node) -> bool:
    """That a familiar part stands inside a new one, as x does in 2x, shows nothing."""
    is_shorter = written.kind == usual.kind == "multiply" and len(usual.args) < len(written.args)
    return is_shorter or usual in written.args


class Surroundings:
    """A comparison, with its edits and the parts of the formulas around it."""

    def __init__(self, relation: Node, neighbours: Sequence[Node]) -> None:
        self.relation = relation
        relations = [node for node in map(shapes.core, neighbours) if node.kind == "relation"]
        sides = [
            side for side in dict.fromkeys(s for r in relations for s in r.args) if side not in relation.args
        ]
        self._relations = relations
        self._letters = {part for node in neighbours for part in node.walk() if part.kind == "name"}
        self.around = Counter(part for side in sides for part in side.walk())
        self.own = [Counter(side.walk()) for side in relation.args]
        leaves = (
            part for node in (relation, *sides[:4]) for part in node.walk() if part.kind in ("name", "number")
        )
        self.edits = list(edits(relation, list(dict.fromkeys(leaves))[:_MOST_NEARBY]))

    def _elsewhere(self, part: Node, side: int) -> int:
        return self.around[part] + self.own[1 - side][part]

    def _echo(self, edit: Edit) -> Echo | None:
        own, found, novel = self.own[edit.side], None, None
        for written, usual in edit.steps():
            if novel is None and not self._elsewhere(written, edit.side):
                novel = written
            count = self._elsewhere(usual, edit.side) + own[usual]
            if not count and usual.size > 2:
                break
            if count and novel and usual.size > 2 and not _only_drops(written, usual):
                found = written, usual, count
        if not found or not novel:
            return None
        if edit.new.kind == "name" and self._elsewhere(edit.new, edit.side) + own[edit.new] < 2:
            return None  # One rare letter for another is a substitution.
        written, usual, count = found
        # The weights are rounded from a logistic fit to slips that were planted in real proofs.
        odds = (
            _odds_of(edit)
            + log(usual.size)
            + log(count) / 3
            - log(novel.size) / 2
            + 2 * (usual not in own)
            + (novel is edit.old)
            + 2 * self._is_stray(edit)
            - 1.5 * (own[novel] > 1)
            - 0.3 * (usual in self.own[1 - edit.side])
            + 0.4 * (self.relation.text == "=")
            - 0.2
        )
        return Echo(edit, written, usual, odds)

    def echoes(self) -> list[Echo]:
        """The likeliest first."""
        return sorted(filter(None, map(self._echo, self.edits)), key=lambda echo: -echo.odds)

    def _chain(self, side: int) -> list[Node]:
        """The links before this one in its chain, or those after it, the nearest first."""
        links = [self.relation]
        for link in self._relations:
            if link.args[1 - side] == links[-1].args[side] and link not in links:
                links.append(link)
        return links[1:]

    def is_against_chain(self) -> bool:
        """Whether its inequality points the other way than most in its chain, which then shows nothing."""
        ways = Counter(link.text[0] for side in (0, 1) for link in self._chain(side))
        own = self.relation.text[0]
        other = {"<": ">", ">": "<"}.get(own, "")
        if ways[other] == ways[own] + 1:  # A tie, which the formulas around decide.
            nearby = Counter(link.text[0] for link in self._relations)
            return nearby[other] > nearby[own] + 1
        return ways[other] > ways[own] + 1

    def is_against_neighbours(self) -> bool:
        """Whether the formulas around bound its left side, and all from the other direction."""
        left, own = self.relation.args[0], self.relation.text[0]
        ways = {link.text[0] for link in self._relations if link.args[0] == left} & {"<", ">"}
        return own != "=" and left.size > 4 and len(ways) == 1 and own not in ways

    def _is_stray(self, edit: Edit) -> bool:
        """Whether it replaces a letter that stands once here, and in no other formula around."""
        letter = edit.old
        if letter.kind != "name" or edit.new.kind != "name" or len(letter.text) > 1 or letter.text in "cC":
            return False
        is_single = self.own[edit.side][letter] == 1 and not self._elsewhere(letter, edit.side)
        # The next link of a chain starts with this side, so it has the letter too.
        is_shared = any(letter in set(link.walk()) for link in self._chain(edit.side)[:1])
        return is_single and (is_shared or letter not in self._letters)

    def is_copied(self, edit: Edit) -> bool:
        """Whether the edit is inside a part that the other side has too."""
        return any(parent in self.own[1 - edit.side] for parent, _ in edit.path[1:])
