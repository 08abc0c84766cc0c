"""The mathematics of a paper's displays and sentences, read with what its section shows of each name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from boundkit.errors import BoundkitError, described_fault
from boundkit.papers.outline import Region, Shown
from boundkit.papers.parts import Block, Display, Heading, Prose
from boundkit.papers.survey import shapes
from boundkit.papers.survey.text import prose
from boundkit.papers.survey.text.discourse import Role, Sentence, sentences
from boundkit.papers.survey.text.inlines import Inlines
from boundkit.papers.survey.text.limits import Limit
from boundkit.papers.survey.text.prose import Stated
from boundkit.papers.survey.text.regions import enclosing, is_in_algorithm, is_within, results_of
from boundkit.syntax.names import STARS
from boundkit.syntax.tex.links import Link, links_of
from boundkit.syntax.tex.reader import Latex
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import NO_USAGE, Usage


@dataclass(frozen=True)
class ReadSentence:
    """`quantifiers` are "for all" nodes whose bodies are yet to be filled.

    It `is_conditional` if what it asserts holds under a condition that was not read.
    `descriptions` pair a name with what the words say that it stands for, and `glosses` do so more widely.
    It `picks_letter` if it draws or picks a plain letter, which may then be another in the next round.
    """

    sentence: Sentence
    starts_paragraph: bool
    facts: tuple[Stated, ...]
    quantifiers: tuple[Node, ...]
    is_conditional: bool
    limits: tuple[Limit, ...]
    particular: frozenset[str]
    descriptions: tuple[tuple[str, str], ...]
    glosses: tuple[tuple[str, str], ...]
    picks_letter: bool

    @property
    def phrases(self) -> list[Limit]:
        """Its limits, other than its subject."""
        return [limit for limit in self.limits if not limit.is_subject]


@dataclass(frozen=True)
class ReadDisplay:
    """`expressions` are what it holds if it has no link."""

    display: Display
    is_marked: bool
    usage: Usage
    links: tuple[Link, ...]
    expressions: tuple[Node, ...] = ()


Read = ReadSentence | ReadDisplay


class _PendingDisplay:
    def __init__(self, shown: Shown) -> None:
        self.shown, self.usage = shown, NO_USAGE
        self.formula: Latex | str
        try:
            self.formula = Latex(shown.display.source.text, shown.display.source.macros, keeps_unknown=True)
            self.usage = self.formula.usage
        except Exception as error:
            self.formula = _cause(error)

    def read(self, usage: Usage, before: Node | None) -> ReadDisplay:
        read = ReadDisplay(self.shown.display, self.shown.is_marked, usage, ())
        try:
            if isinstance(self.formula, str):
                return replace(read, links=_unread(read.display.source, self.formula))
            if links := links_of(self.formula, usage, before):
                return replace(read, links=links)
            return replace(read, expressions=self.formula.read(usage))
        except Exception as error:
            return replace(read, links=_unread(read.display.source, _cause(error)))


def _cause(error: Exception) -> str:
    """A fault in reading one formula costs that formula alone."""
    return str(error) if isinstance(error, BoundkitError) else described_fault(error)


def _unread(source: Block, cause: str) -> tuple[Link, ...]:
    """A link for each relation sign that starts a row or stands outside all brackets."""
    places, depth = [], 0
    for match in re.finditer(r"\\[A-Za-z]+|\\.|.", source.text):
        text = match[0]
        depth = 0 if text in (r"\\", "&") else depth + (text in "{([") - (text in "})]")
        if depth <= 0 and re.fullmatch(r"[<>=]|\\([lg]eq?(slant)?|lesssim|gtrsim|coloneqq|triangleq)", text):
            places.append(match.start())
    return tuple(Link(place, None, cause) for place in places or [0])


class _PendingSentence:
    def __init__(self, sentence: Sentence, starts_paragraph: bool, inlines: Inlines) -> None:
        self.prose, self.starts_paragraph = prose.Prose(sentence, inlines), starts_paragraph
        self.usage = self.prose.usage

    def read(self, usage: Usage) -> ReadSentence:
        try:
            facts, quantifiers = self.prose.read(usage)
        except Exception:  # A fault in one sentence costs that sentence alone.
            facts, quantifiers = (), ()
        is_conditional = bool(facts) and self.prose.has_unread_condition(facts)
        wording = self.prose.wording(facts)
        return ReadSentence(
            self.prose.sentence,
            self.starts_paragraph,
            facts,
            quantifiers,
            is_conditional,
            wording.limits,
            wording.particular,
            tuple(self.prose.descriptions(wording)),
            self.prose.glosses(),
            self.prose.picks_letter(),
        )


def _unit(region: Region) -> Region:
    """The innermost section."""
    while region.parent and not isinstance(region.opened_by, Heading):
        region = region.parent
    return region


def _opening(region: Region, lead: tuple[Region, Sentence] | None) -> Role:
    """After "assume the following", the items of a list are assumed."""
    if lead and lead[0] is not region and lead[0] is enclosing(region):
        role = lead[1].roles.at(len(lead[1].words) - 1)
        is_announced = not lead[1].is_ended or "following" in lead[1].words
        if is_announced and role in (Role.ASSUMES, Role.RESTRICTS, Role.MENTIONS):
            return Role.ASSUMES if role is Role.RESTRICTS and lead[0].is_result else role
    return Role.ASSERTS


def read_formulas(entries: Iterable[tuple[Region, Shown | Prose]]) -> Iterator[tuple[Region, Read]]:
    pending: list[tuple[Region, _PendingDisplay | _PendingSentence]] = []
    inlines, lead = Inlines(), None
    for region, entry in entries:
        if isinstance(entry, Shown):
            pending.append((region, _PendingDisplay(entry)))
            continue
        if is_within(region, "figure", "tab", "wrapfig") and not is_in_algorithm(region):
            continue  # What a caption says holds of one experiment.
        for number, sentence in enumerate(sentences(entry.source)):
            is_first = entry.starts_paragraph and not number
            opened = replace(sentence, opening=_opening(region, lead)) if is_first else sentence
            pending.append((region, _PendingSentence(opened, is_first, inlines)))
            lead = (region, sentence) if region is enclosing(region) else lead
    usages: dict[Region, Usage] = {}
    for region, item in pending:
        usages[_unit(region)] = usages.get(_unit(region), NO_USAGE) | item.usage
    # Whether f_* is f^* is settled once, or a name would mean one in this section and the other in the next.
    stars = Usage(variants=frozenset(v for each in usages.values() for v in each.variants if v[1] in STARS))
    # So is whether the k of A^k may be an exponent.
    stars |= Usage(unraised=frozenset().union(*(each.unraised for each in usages.values())))
    scopes: dict[Region, Usage] = {}
    before: tuple[Region, Node] | None = None  # Where the last chain ended, if the next may go on from there.
    for region, item in pending:
        if region not in scopes:
            units = {_unit(each) for each in (region, *results_of(region))}
            scopes[region] = reduce(or_, (usages.get(unit, NO_USAGE) for unit in units), stars)
        if isinstance(item, _PendingSentence):
            yield region, item.read(scopes[region])
            if last := item.prose.last_term():
                before = region, last
            elif item.prose.sentence.changes_subject:
                before = None
        else:
            display = item.read(scopes[region], before[1] if before and before[0] is region else None)
            yield region, display
            before = (region, end) if (end := _end_of(display)) else None


def _end_of(display: ReadDisplay) -> Node | None:
    last = display.links[-1].node if display.links else None
    if last and shapes.is_comparison(shapes.core(last)):
        return shapes.core(last).args[1]
    return display.expressions[0] if len(display.expressions) == 1 else None
