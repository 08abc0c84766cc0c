"""The mathematics of a paper's displays and sentences, read with what its section shows of each name."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from boundkit.errors import BoundkitError, described_fault
from boundkit.papers.outline import Region, Shown
from boundkit.papers.parts import Block, Display, Heading, Prose
from boundkit.papers.survey.discourse import Role, Sentence, sentences
from boundkit.papers.survey.facts import results_of
from boundkit.syntax.tex import prose
from boundkit.syntax.tex.reader import Latex, Link
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import NO_USAGE, Usage


class Stated(NamedTuple):
    offset: int
    node: Node
    role: Role


@dataclass(frozen=True)
class ReadSentence:
    """`quantifiers` are "for all" nodes whose bodies are yet to be filled."""

    sentence: Sentence
    starts_paragraph: bool
    facts: tuple[Stated, ...]
    quantifiers: tuple[Node, ...]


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
            self.formula = Latex(shown.display.source.text, shown.display.source.macros)
            self.usage = self.formula.usage
        except Exception as error:
            self.formula = _cause(error)

    def read(self, usage: Usage) -> ReadDisplay:
        read = ReadDisplay(self.shown.display, self.shown.is_marked, usage, ())
        try:
            if isinstance(self.formula, str):
                return replace(read, links=_unread(read.display.source, self.formula))
            if links := self.formula.links(usage):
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
    def __init__(self, sentence: Sentence, starts_paragraph: bool) -> None:
        self.sentence, self.starts_paragraph, self.usage = sentence, starts_paragraph, NO_USAGE
        self.phrases: list[tuple[int, prose.Prose]] = []
        for offset, text in sentence.phrases():
            with suppress(Exception):  # Prose is read for what it may add. Nothing in it is an error.
                self.phrases.append((offset, prose.Prose(text, sentence.source.macros)))
                self.usage |= self.phrases[-1][1].usage

    def read(self, usage: Usage) -> ReadSentence:
        facts, quantifiers = list[Stated](), list[Node]()
        for offset, phrase in self.phrases:
            if (role := self.sentence.role_at(offset)) is not Role.MENTIONS:
                with suppress(Exception):
                    facts += [
                        Stated(offset, link, role) for f in phrase.read(usage).facts for link in f.links()
                    ]
        for listed in self.sentence.quantifiers():
            with suppress(Exception):
                (node,) = Latex(f"$0 = 0$ for all {listed}", self.sentence.source.macros).read(usage)
                while (node.kind, node.text) == ("bind", "forall"):
                    quantifiers.insert(0, node)
                    node = node.args[0]
        return ReadSentence(self.sentence, self.starts_paragraph, tuple(facts), tuple(quantifiers))


def _unit(region: Region) -> Region:
    """The innermost section."""
    while region.parent and not isinstance(region.opened_by, Heading):
        region = region.parent
    return region


def read_formulas(entries: Iterable[tuple[Region, Shown | Prose]]) -> Iterator[tuple[Region, Read]]:
    pending: list[tuple[Region, _PendingDisplay | _PendingSentence]] = []
    for region, entry in entries:
        if isinstance(entry, Shown):
            pending.append((region, _PendingDisplay(entry)))
        else:
            for number, sentence in enumerate(sentences(entry.source)):
                pending.append((region, _PendingSentence(sentence, entry.starts_paragraph and not number)))
    usages: dict[Region, Usage] = {}
    for region, item in pending:
        usages[_unit(region)] = usages.get(_unit(region), NO_USAGE) | item.usage
    for region, item in pending:
        usage = NO_USAGE
        for unit in {_unit(each) for each in (region, *results_of(region))}:
            usage |= usages.get(unit, NO_USAGE)
        yield region, item.read(usage)
