"""The sentences of a paper with the displays that stand in them, and statements made of those."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from boundkit.errors import BoundkitError
from boundkit.papers import wording
from boundkit.papers.outline import Shown
from boundkit.papers.parts import Block, Prose
from boundkit.papers.sentences import sentences_in
from boundkit.papers.statements import Statement
from boundkit.syntax.tex.reader import Latex
from boundkit.syntax.usage import NO_USAGE

_OPENER = re.compile(r"\s*(\\\[|\$\$|\\begin\{alignat\*?\}\{\d+\}|\\begin\{[^}]*\})?")
_CLOSER = re.compile(r"[\s.,]*(\\\]|\$\$|\\end\{[^}]*\})?\s*$")


@dataclass(frozen=True)
class Words:
    """A sentence, or a part of one between displays."""

    source: Block
    starts_paragraph: bool

    @property
    def is_new(self) -> bool:
        return self.starts_paragraph or self.source.text[:1].isupper()

    def after(self, start: int) -> "Words":
        text, line = self.source.text, self.source.first_line
        rest = replace(self.source, text=text[start:], first_line=line + text.count("\n", 0, start))
        return Words(rest, starts_paragraph=False)


Item = Words | Shown | Statement


def whole_sentences(entries: Iterable[Prose | Shown | Statement]) -> list[list[Item]]:
    """Each with the displays and the marks that stand in it."""
    sentences: list[list[Item]] = [[]]
    is_ended = True
    for entry in entries:
        if isinstance(entry, Prose):
            for number, (source, ends) in enumerate(sentences_in(entry.source)):
                words = Words(source, entry.starts_paragraph and not number)
                is_tied = not is_ended and wording.explains(source.text)
                sentences += [[]] if (is_ended or words.is_new) and not is_tied else []
                sentences[-1].append(words)
                is_ended = ends
            continue
        if isinstance(entry, Shown):
            follows_display = any(isinstance(item, Shown) for item in sentences[-1][-1:])
            sentences += [[]] if is_ended or follows_display else []
            is_ended = False
        sentences[-1].append(entry)
    return [sentence for sentence in sentences if sentence]


def implied_at(source: Block, keyword: str, offset: int = 0, body: str = "") -> Statement:
    line = source.line_at(offset)
    return Statement(source.path, line, source.macros, keyword, body, is_implied=True)


def unread_claim(source: Block, words: str, offset: int = 0) -> Statement:
    """A step that stays unknown. It shows the first comparison in the words, if they have one."""
    shown = wording.first_comparison(words)
    shown = shown if is_understood(shown, source, needs_statements=True) else "$0 = 0$"
    return replace(implied_at(source, "claim", offset, shown), remark=words)


def is_understood(text: str, source: Block, needs_statements: bool = False) -> bool:
    """Whether every word and formula of it is understood."""
    try:
        items = Latex(text, source.macros).read(NO_USAGE) if wording.has_formula(text) else ()
    except BoundkitError:
        return False
    if any(part.kind in ("unread", "remarked") for item in items for part in item.walk()):
        return False
    are_letters = not needs_statements and all(item.is_statement or item.kind == "name" for item in items)
    return bool(items) and (are_letters or all(item.is_statement for item in items))


def framed(display: Block, before: str, after: str) -> Block:
    """The display with some words of its sentence inside it. Every line stays where it is."""
    text = display.text
    start, end = _OPENER.match(text), _CLOSER.search(text)
    assert start and end
    before, after = (" ".join(wording.bare(words).split()) for words in (before, after))
    first = rf"\text{{{before}: }}" if before else ""
    last = rf"\quad\text{{{after}}}" if after else ""
    return replace(display, text=f"{start[0]}{first}{text[start.end() : end.start()]}{last}{end[0]}")
