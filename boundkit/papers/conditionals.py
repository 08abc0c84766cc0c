"""TeX's conditionals. Those whose value the document states are followed, and no other is evaluated."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.source.tokens import Stream, Token, spelled

_OPENER = re.compile(r"\\if(?!f$|def(?!ined)|undef)")
_SETTER = re.compile(r"\\(\w+?)(true|false)")


def _flag_set_by(command: str) -> str:
    setter = _SETTER.fullmatch(command)
    return rf"\if{setter[1]}" if setter else ""


@dataclass
class Conditionals:
    """`followed` has an entry for each open conditional: whether its value is known."""

    values: dict[str, bool] = field(default_factory=lambda: {r"\iftrue": True, r"\iffalse": False})
    followed: list[bool] = field(default_factory=list)

    @property
    def is_in_doubt(self) -> bool:
        return not all(self.followed)

    def follow(self, token: Token, stream: Stream) -> None:
        """Takes from the stream any branch that TeX would skip after this command."""
        text = token.text
        if text == r"\newif":
            self.values[spelled(stream.argument(token))] = False
        elif text in self.values:
            if self.values[text] or self._skipped(token, stream) == r"\else":
                self.followed.append(True)
        elif (flag := _flag_set_by(text)) in self.values:
            self.values[flag] = text.endswith("true")
            self.forget([text] * self.is_in_doubt)
        elif self._opens(token, stream):
            self.followed.append(False)
        elif text == r"\else" and self.followed[-1:] == [True]:
            self._skipped(token, stream)
            self.followed.pop()
        elif text == r"\fi" and self.followed:
            self.followed.pop()

    def forget(self, commands: Iterable[str]) -> None:
        """These may or may not be run, so the flags that they set have no known value."""
        for command in commands:
            self.values.pop(_flag_set_by(command), None)

    def _opens(self, token: Token, stream: Stream) -> bool:
        """Commands such as \\ifthenelse take their branches in braces, and have no \\fi."""
        return token.text in self.values or bool(_OPENER.match(token.text) and stream.peek().text != "{")

    def _skipped(self, start: Token, stream: Stream) -> str:
        """The command that ends the branch."""
        depth = 1
        for token in stream:
            depth += self._opens(token, stream) - (token.text == r"\fi")
            if not depth or (token.text == r"\else" and depth == 1):
                return token.text
        raise Refusal(rf"this {start.text} is never closed. Add its \fi", start.place)
