"""LaTeX as tokens, and a stream of them that can take arguments as TeX does."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from boundkit.syntax.refusal import Refusal

MAX_EXPANSION = 500_000

_TOKEN = re.compile(
    r"(?P<space>[\s\u200b\ufeff]+)|(?P<raised>[⁰¹²³⁴-⁹⁻]+)|(?P<lowered>[₀-₉]+)|%[^\n]*|\\[A-Za-z@]+|\\.|.",
    re.DOTALL,
)


class RunawayError(Refusal):
    """An expansion that does not end."""


class Gap(IntEnum):
    """What stands before a token: nothing, a blank or a thin space, a printed word space, or a quad."""

    NONE = 0
    SPACE = 1
    WORD = 2
    WIDE = 3


class Token(NamedTuple):
    """`words` is the content of \\text, the shade of meaning of a synonym, or the size of a bar.

    A token that `is_final` is not looked up as a macro.
    """

    text: str
    place: int
    gap: Gap = Gap.NONE
    words: str = ""
    is_final: bool = False


def tokenize(text: str, start: int = 0) -> Iterator[Token]:
    gap = Gap.NONE
    for match in _TOKEN.finditer(text, start):
        if match.lastgroup == "space":
            gap = Gap.SPACE
            continue
        if match.lastgroup:
            script = "^" if match.lastgroup == "raised" else "_"
            for character in f"{script}{{{unicodedata.normalize('NFKC', match[0])}}}":
                yield Token(character, match.start())
        else:
            yield Token(match[0], match.start(), gap)
        gap = Gap.NONE


def made(text: str, at: Token) -> list[Token]:
    """Tokens that stand in for `at`."""
    return moved(list(tokenize(text)), at)


def moved(tokens: Sequence[Token], to: Token) -> list[Token]:
    return [token._replace(place=to.place, gap=token.gap if n else to.gap) for n, token in enumerate(tokens)]


def braced(tokens: Sequence[Token], at: Token) -> list[Token]:
    return [Token("{", at.place, at.gap), *tokens, Token("}", at.place)]


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(" " * bool(token.gap) + token.text for token in tokens).strip()


class Stream:
    """`end` is the offset reached in the source."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._source = iter(tokens)
        self._pending: list[Token] = []
        self._pushed = 0
        self.end = 0

    def __iter__(self) -> Iterator[Token]:
        return iter(self.next, None)

    def next(self) -> Token | None:
        if self._pending:
            return self._pending.pop()
        if token := next(self._source, None):
            self.end = token.place + len(token.text)
        return token

    def peek(self) -> Token:
        """The next token, or an empty one at the end."""
        if token := self.next():
            self._pending.append(token)
        return token or Token("", self.end, Gap.SPACE)

    def push(self, tokens: Sequence[Token]) -> None:
        self._pushed += len(tokens) + 1
        if self._pushed > MAX_EXPANSION:
            raise RunawayError(
                f"macros and nested arguments grow past {MAX_EXPANSION:,} tokens here. "
                "Look for a macro that uses itself",
                tokens[0].place if tokens else self.end,
            )
        self._pending += reversed(tokens)

    def put_back(self, tokens: Sequence[Token]) -> None:
        """Returns tokens that were only looked at."""
        self._pending += reversed(tokens)

    def skip(self, text: str) -> bool:
        return self.peek().text == text and bool(self.next())

    def argument(self, owner: Token) -> list[Token]:
        """One token, or the content of a group."""
        token = self.next()
        while token and token.text == "%":  # A comment is no argument.
            token = self.next()
        if token is None or token.text == "}":
            self.put_back([token] if token else [])
            raise Refusal(f"{owner.text} lacks an argument. Give it one in braces", owner.place)
        return self.until("}", token) if token.text == "{" else [token]

    def optional(self) -> list[Token] | None:
        opening = self.peek()
        return self.until("]", opening) if self.skip("[") else None

    def until(self, closing: str, opening: Token) -> list[Token]:
        tokens: list[Token] = []
        depth = 0
        for token in self:
            if token.text == closing and not depth:
                return tokens
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        self.put_back(tokens)
        raise Refusal(f"this {opening.text} is never closed. Add its {closing}", opening.place)
