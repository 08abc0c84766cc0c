"""The headings, `boundkit` blocks and displays of a Markdown file."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from boundkit.papers.parts import Block, Damage, Display, Heading, Label, Part, Prose, text_of
from boundkit.papers.statements import KEYWORDS
from boundkit.papers.tex.lexer import MARKER
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.engine.definitions import DEFINERS
from boundkit.syntax.tex.engine.formulas import formula_tokens
from boundkit.syntax.tex.source.macros import Macros, expander
from boundkit.syntax.tex.source.vocabulary import DISPLAYS

_MARKDOWN = MarkdownIt("commonmark").disable("inline")
_INLINE = re.compile(
    r"<!--+\s*(?i:boundkit)\s*:(?P<statements>.*?)(?:--+>|\Z)"
    rf"|(?P<misspelled>(?:<![-–—]+|^ {{0,3}}%+|/\*|# \()\s*(?i:bound-?kit)\W+(?:{'|'.join(KEYWORDS)})\b)"
    r"|<!--.*?(?:-->|\Z)|``[^\n]*?``|`[^`\n]*`|\\\$"
    r"|(?P<display>\$\$(?:(?!<!--)[^\0])*?\$\$|^ *\\\[(?![\w ,]*\\\])(?:(?!^ *\\\[)[^\0])*?\\\]"
    rf"|^ *\\begin\{{(?P<name>(?:{'|'.join(DISPLAYS)})\*?)\}}"
    r"(?:(?!^ *\\begin\{(?P=name)\})[^\0])*?\\end\{(?P=name)\})"
    r"|\$(?P<inline>(?:(?!<!--)[^$\0\n]|\n(?!\s*\n))*)\$(?!\$)",
    re.DOTALL | re.MULTILINE,
)
_QUOTED = re.compile(r"^[ \t]*(>[ \t]?)+", re.MULTILINE)
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w\"'#-]).*?\n(---|\.\.\.)[ \t]*(?=\n|\Z)", re.DOTALL)
# MkDocs indents the body of an admonition or a tab, and Markdown that of a footnote or a definition.
_INDENTS_BODY = re.compile(r"[ >]*(!!!|\?\?\?\+?|===) +\S|\[\^\w+\]:|: +\S")
_DIRECTIVE = re.compile(r"\{(?!\.|(boundkit|math|code.*|literalinclude|r|python)\b)[\w:-]+\}|ad-\w+")
_FENCE = re.compile(r"[\s>*+\d.):-]*(`{3,}|~{3,})\s*\{?\.?boundkit\b[^`]*$", re.IGNORECASE)
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_MAX_NESTING = 20


class _Piece(NamedTuple):
    """`start` and `column` order the pieces, and `end` is the line after it."""

    start: int
    column: int
    end: int
    kind: str
    content: str


def read_markdown(path: Path) -> Iterator[Part]:
    text = text_of(path)
    if front_matter := _FRONT_MATTER.match(text):
        text = "\n" * front_matter[0].count("\n") + text[front_matter.end() :]
    lines = text.split("\n")
    for _ in range(_MAX_NESTING):
        if not _unwrap(lines):
            break
    macros: Macros = {}
    after_block = -1
    for start, _, end, kind, content in sorted(_pieces(lines)):
        block = Block(str(path), start + 1, content, macros)
        if kind[0] == "h":
            yield Heading(int(kind[1:]), content)
        elif kind == "statements":
            after_block = end
            yield block
        elif kind == "prose":
            yield Prose(block, starts_paragraph=not content[0].islower())
        elif kind == "misspelled":
            cause = "This statement is not read. In Markdown, write it as <!-- boundkit: ... -->."
            yield Damage(str(path), start + 1, cause, may_hide_steps=True)
        elif kind == "stray":
            cause = "This block is indented as code, where it is not read. Indent it as the text around it."
            yield Damage(str(path), start + 1, cause, may_hide_steps=True)
        else:
            macros, has_more = _definitions(content, macros)
            if kind == "display" and has_more:
                is_adjacent = after_block >= 0 and not re.search(r"\w", "".join(lines[after_block:start]))
                after_block = -1
                yield Display(block, is_adjacent, tuple(_notes(block)), tuple(_labels(block)))


def _unwrap(lines: list[str]) -> bool:
    """Frees the content of admonitions, directives and HTML elements, line for line. Says if it did."""
    before = list(lines)
    for token in _MARKDOWN.parse("\n".join(lines)):
        start, end = token.map or (0, 0)
        if token.type == "fence" and _DIRECTIVE.match(token.info.strip()):
            lines[start] = lines[start].partition(token.markup)[0]
            lines[end - 1] = lines[end - 1].partition(token.markup)[0]
        elif token.type == "html_block" and not re.match(r"\s*<(!--|pre|script|style)", token.content):
            lines[start] = re.sub(
                r"^\s*<h([1-6])\b[^<>]*>", lambda tag: "#" * int(tag[1]) + " ", lines[start]
            )
            lines[start] = re.sub(r"<(?!!--)[^<>]*>?", "", lines[start])
        elif token.type == "paragraph_open":
            for opener in filter(lambda number: _INDENTS_BODY.match(lines[number]), range(start, end)):
                _dedent_after(lines, opener)
    return lines != before


def _dedent_after(lines: list[str], opener: int) -> None:
    margin = lines[opener][: len(lines[opener]) - len(lines[opener].lstrip(" >"))]
    lines[opener] = margin
    for number in range(opener + 1, len(lines)):
        if body := re.match(rf"{margin}(    |\t)", lines[number]):
            lines[number] = margin + lines[number][body.end() :]
        elif lines[number].strip(" >\t"):
            return


def _pieces(lines: list[str]) -> Iterator[_Piece]:
    prose, outline = list(lines), list(lines)
    for token in _MARKDOWN.parse("\n".join(lines)):
        if token.type == "fence" and token.map:
            start, end = token.map
            prose[start:end] = ["\0"] * (end - start)
            language = (re.sub("[,{:]", " ", token.info.lower()).split() or [""])[0].strip(".}")
            if kind := {"boundkit": "statements", "math": "display"}.get(language):
                yield _Piece(start + 1, 0, end, kind, token.content)
    text = "\n".join(prose)
    starts = list(accumulate((len(line) + 1 for line in prose), initial=0))
    words = list(text)
    for match in _INLINE.finditer(text):
        if match.lastgroup != "inline":
            words[match.start() : match.end()] = re.sub(r"[^\n]", "\0", match[0])
        if kind := match.lastgroup:
            start, end = (bisect_right(starts, offset) - 1 for offset in match.span(kind))
            content = _QUOTED.sub("", match[kind]) if _QUOTED.match(lines[start]) else match[kind]
            yield _Piece(start, match.start() - starts[start], end + 1, kind, content)
            if kind == "display":
                # A line of = or - in a display would otherwise underline a heading.
                outline[start + 1 : end] = [""] * max(0, end - start - 1)
    for paragraph in re.finditer(r"[^\0\s#](?:[^\0\n]|\n(?![ \t]*[\n#]))*", "".join(words)):
        start = bisect_right(starts, paragraph.start()) - 1
        yield _Piece(start, paragraph.start() - starts[start], start, "prose", paragraph[0])
    for token, following in pairwise([*_MARKDOWN.parse("\n".join(outline)), Token("end", "", 0)]):
        start, end = token.map or (0, 0)
        if token.type == "heading_open":
            yield _Piece(start, -1, start, token.tag, following.content)
        elif token.type in ("code_block", "paragraph_open"):
            yield from (_Piece(n, 0, n, "stray", "") for n in range(start, end) if _FENCE.match(prose[n]))


def _definitions(formula: str, macros: Macros) -> tuple[Macros, bool]:
    """A macro holds for the rest of the page. Also says whether the formula is more than definitions."""
    if not any(definer in formula for definer in DEFINERS):
        return macros, True
    with suppress(Refusal):  # The formula's reader reports this, if the formula is marked.
        tex = expander(formula, macros)
        typeset = [token.text for token in formula_tokens(tex)]
        return tex.table.snapshot(), not set(typeset) <= {"$", r"\[", r"\]"}
    return macros, True


def _labels(display: Block) -> Iterator[Label]:
    for match in _LABEL.finditer(display.text):
        yield Label(match[1], display.line_at(match.start()))


def _notes(display: Block) -> Iterator[Block]:
    for number, line in enumerate(display.text.split("\n"), display.first_line):
        if marker := MARKER.search(line):
            yield Block(display.path, number, line[marker.end() :], display.macros)
