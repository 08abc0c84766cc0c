"""Where a paper's plain norm need not be Euclidean."""

import re
from collections.abc import Iterable

from boundkit.papers.outline import Region
from boundkit.papers.parts import Block
from boundkit.papers.survey import shapes
from boundkit.papers.survey.text.discourse import Role
from boundkit.papers.survey.text.facts import Fact
from boundkit.papers.survey.text.formulas import Read, ReadSentence
from boundkit.papers.survey.text.regions import enclosing, results_of
from boundkit.syntax.symbols import IS_A_NORM

_DUAL = re.compile(r"(?:\||Vert)[\s}]*_[\s{]*(?:\*|\\star|\\ast)")
_ANY_NORM = re.compile(r"\b(?:an?|any|some|arbitrary|general) norm|respect to|w\.r\.t")


def is_about_norm(fact: Fact) -> bool:
    said = shapes.core(fact.node)
    return (said.kind, said.text) == ("declare", "norm")


def makes_norm_general(fact: Fact) -> bool:
    """Words such as "let ‖.‖ denote the norm" do not."""
    return is_about_norm(fact) and (fact.is_inferred or bool(_ANY_NORM.search(fact.words)))


def _source_of(item: Read) -> Block:
    return item.sentence.source if isinstance(item, ReadSentence) else item.display.source


class DualNorms:
    """A result and its proof that speak of a dual norm anywhere, even in an aim, are about any norm."""

    def __init__(self, items: Iterable[tuple[Region, Read]]) -> None:
        self._first: dict[Region, Fact] = {}
        # The sentences of a paragraph share one block.
        blocks = dict.fromkeys((enclosing(inner), _source_of(item)) for inner, item in items)
        for region, source in blocks:
            if region not in self._first and (dual := _DUAL.search(source.text)):
                line = source.line_at(dual.start())
                self._first[region] = Fact(
                    source.path, line, IS_A_NORM, Role.ASSUMES, region, 0, is_inferred=True
                )

    def at(self, region: Region) -> list[Fact]:
        return [self._first[each] for each in (region, *results_of(region)) if each in self._first][:1]
