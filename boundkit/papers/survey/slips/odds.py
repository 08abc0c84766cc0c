"""How likely it is that an edit of a link undoes a slip. benchmarks/fit_slips.py fits the weights."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundkit.papers.survey.slips.clues import Lead, Surroundings
from boundkit.papers.survey.slips.corpus import Corpus
from boundkit.papers.survey.slips.editing import in_lowest_terms
from boundkit.papers.survey.slips.reasons import reason_for
from boundkit.papers.survey.slips.strays import without_stray_index
from boundkit.prover.edits import Change
from boundkit.syntax.tree import Node

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
OFFSETS, OUTPUT = "(offsets of the units)", "(weights of the units)"
_LOOKED_INTO, _MOST_CANDIDATES = 16, 4
LEAST_ODDS = -3.0  # Below these, only an edit that balances an equation is tried.
# What the odds lose if a link has next to nothing to be compared with. The fit sees too few such links.
_ALONE = 2.0
# A stray index is mostly copied through a whole proof, which no planted slip is. So the fit cannot learn it.
_OF_STRAY_INDEX = 2.0

Numbers = NDArray[np.float32]


class Model:
    """A weighted sum of the clues, and some rectified units for those that count only together.

    `weights` has a row for each clue, then one for the units' offsets, and one for their weights.
    """

    def __init__(self, names: Sequence[str], weights: Numbers) -> None:
        self.rows, self.weights = {name: row for row, name in enumerate(names)}, weights

    def table(self, clues: Sequence[Mapping[str, float]]) -> Numbers:
        """A row for each edit. A clue that has no weight is left out."""
        table = np.zeros((len(clues), len(self.rows) + 1), dtype=np.float32)
        for row, each in zip(table, clues, strict=True):
            row[[self.rows.get(name, -1) for name in each]] = list(each.values())
        return table[:, :-1]

    def odds(self, table: Numbers) -> Numbers:
        sums = table @ self.weights[:-2] + self.weights[-2]
        found: Numbers = sums[:, 0] + np.maximum(sums[:, 1:], 0) @ self.weights[-1, 1:]
        return found

    def odds_of(self, clues: Sequence[Mapping[str, float]]) -> list[float]:
        """Rounded, so that ties fall the same way on each machine."""
        return [round(float(odds), 3) for odds in self.odds(self.table(clues))]

    def ranked(self, leads: Sequence[Lead]) -> list[tuple[float, Lead]]:
        odds = self.odds_of([lead.clues for lead in leads])
        return sorted(zip(odds, leads, strict=True), key=lambda pair: -pair[0])


class Models(NamedTuple):
    """Of an edit by its quick clues, of an edit by all its clues, and of a link after the prover's tries.

    The last is offset so that a link is suspect from 0 on.
    """

    quick: Model
    full: Model
    final: Model


@cache
def models() -> Models:
    stored = json.loads(WEIGHTS_FILE.read_text("utf-8"))
    return Models(*(Model(list(rows)[:-2], np.array(list(rows.values()), np.float32)) for rows in stored))


def plausible(surroundings: Surroundings, quick: Model) -> list[Lead]:
    """The edits that the quick clues favour or that balance an equation, each with all its clues."""
    best: dict[Node, Lead] = {}
    for _, lead in quick.ranked(surroundings.leads()):
        best.setdefault(lead.edit.relation, lead)
    leads = list(best.values())
    return surroundings.looked_into(
        [*leads[:_LOOKED_INTO], *surroundings.balancing(leads[_LOOKED_INTO:])[:2]]
    )


@dataclass(frozen=True)
class Candidate:
    """What the author may have meant. `odds` are log odds against the link as printed, if half of all links
    had a slip.
    """

    relation: Node
    change: Change
    side: int
    odds: float
    reason: str
    least_score: float = -inf


def likeliest(leads: Sequence[Lead], model: Model) -> tuple[Candidate, ...]:
    kept = [(odds, lead) for odds, lead in model.ranked(leads) if odds > LEAST_ODDS or lead.makes_identity]
    return tuple(
        Candidate(in_lowest_terms(lead.edit), lead.edit.change, lead.edit.side, odds, reason_for(lead))
        for rank, (odds, lead) in enumerate(kept)
        if rank < _MOST_CANDIDATES or lead.makes_identity
    )


def candidates(corpus: Corpus, link: Node) -> tuple[Candidate, ...]:
    """The likeliest first."""
    if (number := corpus.number_of(link)) is None:
        return ()
    surroundings = Surroundings(corpus, number)
    found = likeliest(plausible(surroundings, models().quick), models().full)
    if surroundings.is_alone():
        found = tuple(replace(each, odds=each.odds - _ALONE) for each in found)
    if stray := without_stray_index(surroundings.relation):
        mended, reason = stray
        return Candidate(mended, Change.INDEX, 1, _OF_STRAY_INDEX, reason, _OF_STRAY_INDEX), *found
    return found
