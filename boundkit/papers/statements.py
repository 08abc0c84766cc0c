"""The statement language, line by line. docs/derivations.md defines it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from boundkit.errors import BoundkitError, suggestion
from boundkit.papers.parts import Block, located
from boundkit.papers.wording import Mood
from boundkit.syntax.reading import Written, is_latex, written
from boundkit.syntax.tex.reader import Latex
from boundkit.syntax.tex.source.macros import Macros

_WITH_FORMULAS = ("given", "let", "check", "refute", "cite", "claim", "case")
KEYWORDS = (
    *_WITH_FORMULAS,
    "integer",
    "limit",
    "constant",
    "over",
    "model",
    "false",
    "bounds",
    "import",
    "induction",
    "end",
)
_STEPS = ("check", "refute", "cite", "claim")
_RELATION = re.compile(r"[<>=≤≥≠⩽⩾∈]|\\(?:[lg]eq?(?:slant)?|neq?|in|[lg]t|lesssim|gtrsim|asymp)(?![A-Za-z])")
_CONTINUES = re.compile(rf"{_RELATION.pattern}|!=|[-−+*/&]|\\(times|cdot)\b|(using|at)\s")
_IS_OPEN = re.compile(rf"({_RELATION.pattern}|[-−+*/,:(]|\\\\)\s*$")
# A name in brackets, unless what follows makes the brackets part of a formula.
_NAME = re.compile(
    rf"\s*\((?:(\w[\w.:-]*)\)(?:\s*$|\s+(?!in\b|{_RELATION.pattern})(?=[\w(|.$\\]))|(\w+)\)\s+(?=[-−]\S))"
)
_FACTOR = re.compile(r"\s*\((\w-\w+|\w+-\w|\d+[A-Za-z])\)\s+(?!\$|using\b)")
_USING = re.compile(r"(?<!\S)using\s+(?=[\w.:-])")
_USED = re.compile(r"[\w.:-]+")
_COMMA = re.compile(r"\s*,\s*(?=[\w.:-])")
_COLON = re.compile(r"\$[^$]*\$|\{[^{}]*\}|\\.|:=|=:|(:)")


@dataclass(frozen=True, eq=False)
class Statement:
    """`body` keeps its line breaks, so that an offset in it gives a line. A `display` stands for the body."""

    path: str
    line: int
    macros: Macros
    keyword: str
    body: str
    name: str | None = None
    using: tuple[str, ...] = ()
    values: tuple[str, ...] = ()  # For each name in `using`, what stands in its brackets.
    at: str | None = None
    citation: str = ""
    words_before: str = ""  # The prose that leads up to its display.
    words_after: str = ""  # The rest of that sentence, if the text was read.
    awaits_display: bool = False
    display: Block | None = None
    cited_links: tuple["Statement", ...] = ()
    # Under `check all`, the text implies statements, also of keywords that no author writes: see implied.py.
    is_implied: bool = False
    is_under_check_all: bool = False
    remark: str = ""  # Words that are part of its claim, and were not read.
    mood: Mood = Mood.TELLS
    is_brief: bool = False
    is_case: bool = False
    is_in_proof: bool = False

    @property
    def is_check_all(self) -> bool:
        return (self.keyword, self.body.strip(), self.name, self.using) == ("check", "all", None, ())

    @property
    def last_sentence(self) -> str:
        return re.split(r"[.!?]\s+(?=[A-Z])", self.words_before)[-1]

    @property
    def words_around(self) -> str:
        """Those that may give the reasons for its display."""
        return f"{self.last_sentence} {self.words_after}"

    @property
    def source(self) -> Block:
        return self.display or Block(self.path, self.line, self.body, self.macros)

    @cached_property
    def formula(self) -> Written | None:
        if self.display:
            return Latex(self.display.text, self.display.macros)
        return self.written(self.body) if self.keyword in (*_WITH_FORMULAS, "suppose") and self.body else None

    def written(self, text: str) -> Written:
        return Latex(text, self.macros) if self.is_implied or is_latex(text) else written(text)

    def line_of(self, offset: int) -> int:
        return self.source.line_at(offset)


def is_continued(statement: str, comment: str) -> bool:
    """Whether a TeX comment without the marker goes on with the statement above it. A rule of = does not."""
    is_link = _RELATION.match(comment.strip()) and not comment.rstrip().endswith(("=", "<", ">"))
    return bool(
        re.search(r"\w", comment)
        and (is_link or (_IS_OPEN.search(statement) and statement.strip()[-1] != ":"))
    )


def read_statements(block: Block) -> Iterator[Statement]:
    joined: list[tuple[int, list[str]]] = []
    for number, text in enumerate(block.text.split("\n"), block.first_line):
        line = re.sub(r"(^|\s)#(\s.*|$)|^\s*#.*", "", text).strip()
        if not line:
            continue
        if (
            joined
            and line.split()[0] not in KEYWORDS
            and (_CONTINUES.match(line) or _IS_OPEN.search(joined[-1][1][-1]))
        ):
            first, lines = joined[-1]
            lines += [*[""] * (number - first - len(lines)), line]
        else:
            joined.append((number, [line]))
    for number, lines in joined:
        with located(block.path, number):
            statement = _statement(block, number, "\n".join(lines))
        yield statement


def _statement(block: Block, line: int, text: str) -> Statement:
    keyword, body = re.split(r"(?=[\s(]|$)", text, maxsplit=1)
    if keyword not in KEYWORDS:
        raise BoundkitError(
            f"'{text.split()[0]}' starts no statement.{suggestion(keyword.lower(), KEYWORDS)} "
            f"A line starts with one of: {', '.join(KEYWORDS)}; or with a relation, to continue a chain."
        )
    if not body.strip() and (keyword == "cite" or keyword not in (*_WITH_FORMULAS, "end")):
        raise BoundkitError(f"Nothing follows '{keyword}'.")
    name = None
    is_factor = keyword != "cite" and is_latex(body) and _FACTOR.match(body)
    if keyword in _STEPS and (label := _NAME.match(body)) and not is_factor:
        name, body = label[1] or label[2], "\n" * label[0].count("\n") + body[label.end() :]
    start = (block.path, line, block.macros, keyword)
    if keyword == "cite":
        colon = max((match.start() for match in _COLON.finditer(body) if match[1]), default=0)
        source, fact = body[:colon], body[colon + 1 :]
        awaits = bool(source) and not fact.strip()
        source, fact = (source, fact) if awaits or (source and _RELATION.search(fact)) else (body, "")
        return Statement(
            *start, fact.rstrip(), name, citation=" ".join(source.split()), awaits_display=awaits
        )
    using, values, at = list[str](), list[str](), None
    while keyword in ("check", "refute", "false", "claim") and (match := _USING.search(body)):
        end = match.end()
        while used := _USED.match(body, end):
            end = _after_brackets(body, used.end())
            using.append(used[0])
            values.append(body[used.end() + 1 : end - 1])
            if not (comma := _COMMA.match(body, end)):
                break
            end = comma.end()
        body = body[: match.start()] + "\n" * body.count("\n", match.start(), end) + body[end:]
    if keyword == "refute":
        body, *point = re.split(r"(?<!\S)at\s", body, maxsplit=1)
        at = point[0] if point else None
    awaits = keyword in _WITH_FORMULAS and not body.strip()
    return Statement(*start, body, name, tuple(using), tuple(values), at, awaits_display=awaits)


def _after_brackets(text: str, start: int) -> int:
    """Where the round brackets that open at `start` end. With none there, `start`."""
    if not text.startswith("(", start):
        return start
    depth = 0
    for position, character in enumerate(text[start:], start + 1):
        depth += (character == "(") - (character == ")")
        if not depth:
            return position
    raise BoundkitError("The bracket after a name in 'using' is never closed.")
