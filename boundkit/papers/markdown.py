"""The headings, `boundkit` blocks and displays of a Markdown file."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from boundkit.papers.parts import Block, Display, Heading, Part, text_of
from boundkit.papers.tex import MARKER
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.source.macros import DEFINERS, Macros, define
from boundkit.syntax.tex.source.tokens import Stream, tokenize
from boundkit.syntax.tex.source.vocabulary import DISPLAYS

_MARKDOWN = MarkdownIt("commonmark").disable("inline")
_INLINE = re.compile(
    r"<!--\s*boundkit\s*:(?P<statements>.*?)(?:-->|\Z)|<!--.*?(?:-->|\Z)|``[^\n]*?``|`[^`\n]*`|\\\$"
    r"|(?P<display>\$\$(?:(?!<!--)[^\0])*?\$\$|^ *\\\[(?![\w ,]*\\\])(?:(?!^ *\\\[)[^\0])*?\\\]"
    rf"|^ *\\begin\{{(?P<name>(?:{'|'.join(DISPLAYS)})\*?)\}}"
    r"(?:(?!^ *\\begin\{(?P=name)\})[^\0])*?\\end\{(?P=name)\})"
    r"|\$(?P<inline>(?:(?!<!--)[^$\0\n]|\n(?!\s*\n))*)\$(?!\$)",
    re.DOTALL | re.MULTILINE,
)
_QUOTED = re.compile(r"^[ \t]*(>[ \t]?)+", re.MULTILINE)


def read_markdown(path: Path) -> Iterator[Part]:
    text = text_of(path)
    lines = text.split("\n")
    macros: Macros = {}
    after_block = -1
    for start, end, kind, content in sorted(_pieces(lines)):
        block = Block(str(path), start + 1, content, macros)
        if kind[0] == "h":
            yield Heading(int(kind[1:]), content)
        elif kind == "statements":
            after_block = end
            yield block
        else:
            macros, has_more = _definitions(content, macros)
            if kind == "display" and has_more:
                is_adjacent = after_block >= 0 and not re.search(r"\w", "".join(lines[after_block:start]))
                after_block = -1
                yield Display(block, is_adjacent, tuple(_notes(block)))


def _pieces(lines: list[str]) -> Iterator[tuple[int, int, str, str]]:
    """The first line of each piece, the line after it, its kind and its content."""
    prose, outline = list(lines), list(lines)
    for token in _MARKDOWN.parse("\n".join(lines)):
        if token.type == "fence" and token.map:
            start, end = token.map
            prose[start:end] = ["\0"] * (end - start)
            if kind := {"boundkit": "statements", "math": "display"}.get(
                (token.info.lower().split() or [""])[0].strip("{.}")
            ):
                yield start + 1, end, kind, token.content
    starts = list(accumulate((len(line) + 1 for line in prose), initial=0))
    for match in _INLINE.finditer("\n".join(prose)):
        if kind := match.lastgroup:
            start, end = (bisect_right(starts, offset) - 1 for offset in match.span(kind))
            is_quoted = _QUOTED.match(lines[start])
            yield start, end + 1, kind, _QUOTED.sub("", match[kind]) if is_quoted else match[kind]
            if kind == "display":
                # A line of = or - in a display would otherwise underline a heading.
                outline[start + 1 : end] = [""] * max(0, end - start - 1)
    for token, following in pairwise([*_MARKDOWN.parse("\n".join(outline)), Token("end", "", 0)]):
        if token.type == "heading_open" and token.map:
            yield token.map[0], token.map[0], token.tag, following.content


def _definitions(formula: str, macros: Macros) -> tuple[Macros, bool]:
    """A macro holds for the rest of the page. Also says whether the formula is more than definitions."""
    if not any(definer in formula for definer in DEFINERS):
        return macros, True
    stream, has_more = Stream(token for token in tokenize(formula) if token.text[0] != "%"), False
    with suppress(Refusal):  # The formula's reader reports this, if the formula is marked.
        for token in stream:
            if token.text in DEFINERS:
                macros = define(token, stream, macros)
            elif token.text != "$":
                has_more = True
        return macros, has_more
    return macros, True


def _notes(display: Block) -> Iterator[Block]:
    for number, line in enumerate(display.text.split("\n"), display.first_line):
        if marker := MARKER.search(line):
            yield Block(display.path, number, line[marker.end() :], display.macros)
