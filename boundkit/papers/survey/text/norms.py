"""Where a paper's plain norm need not be Euclidean."""

import re
from collections.abc import Iterable, Iterator

from boundkit.papers.outline import Region
from boundkit.papers.survey import shapes
from boundkit.papers.survey.text.discourse import Role
from boundkit.papers.survey.text.facts import Fact
from boundkit.papers.survey.text.formulas import Read, ReadSentence
from boundkit.papers.survey.text.regions import enclosing, results_of
from boundkit.syntax.symbols import IS_A_NORM

_ANY_NORM = re.compile(r"\b(?:an?|any|some|arbitrary|general) norm|respect to|w\.r\.t")


def is_about_norm(fact: Fact) -> bool:
    said = shapes.core(fact.node)
    return (said.kind, said.text) == ("declare", "norm")


def makes_norm_general(fact: Fact) -> bool:
    """Words such as "let ‖.‖ denote the norm" do not."""
    return is_about_norm(fact) and (fact.is_inferred or bool(_ANY_NORM.search(fact.words)))


class DualNorms:
    """A result and its proof that speak of a dual norm anywhere, even in an aim, are about any norm."""

    def __init__(self, items: Iterable[tuple[Region, Read]]) -> None:
        self._first: dict[Region, Fact] = {}
        for inner, item in items:
            region = enclosing(inner)
            for path, line in _places_of_duals(item):
                fact = Fact(path, line, IS_A_NORM, Role.ASSUMES, region, order=0, is_inferred=True)
                self._first.setdefault(region, fact)

    def at(self, region: Region) -> list[Fact]:
        return [self._first[each] for each in (region, *results_of(region)) if each in self._first][:1]


def _places_of_duals(item: Read) -> Iterator[tuple[str, int]]:
    if isinstance(item, ReadSentence):
        source, formulas = item.sentence.source, [(each.offset, each.node) for each in item.facts]
    else:
        source, formulas = item.display.source, [(k.place, k.node) for k in item.links if k.node]
    for offset, node in formulas:
        if any(part.text == "dual" for part in node.walk()):
            yield source.path, source.line_at(offset)
