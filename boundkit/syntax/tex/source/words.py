"""The words in a formula: those in \\text, those outside its $ signs, and its tags and references."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from boundkit.syntax.phrases.reasons import Effect
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.tokens import Gap, Stream, Token, made, spelled

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.atoms import Row

_DOLLARS = ("$", r"\(", r"\)")
_UNSEEN = frozenset([*"{}", r"\text", r"\textbf", r"\mathrm", *known.FONT_SWITCHES, *known.UNSEEN])
_UNSEEN |= known.TRANSPARENT | {r"\theequation", r"\sc", r"\em", r"\ac", r"\acs", r"\gls"}


class Aside(NamedTuple):
    """Words that stand beside a link. They go with the link before them, or with the next if one `leads`.

    Under a brace, a note such as `\\le 1` makes a `claim` about what the brace holds.
    `stated` are the formulas among the words, as tokens or as atoms. A survey takes them for facts.
    """

    place: int
    words: str
    labels: tuple[str, ...] = ()
    effect: Effect = Effect.NONE
    leads: bool = False
    claim: str = ""
    stated: tuple["Sequence[Token] | Row", ...] = ()
    may_continue: bool = False  # The formula may go on among the words.


def reference(command: Token, stream: Stream, asides: list[Aside]) -> str:
    """A \\ref or a \\cite as words. Its labels are noted."""
    stream.skip("*")
    while stream.optional():
        pass
    written = spelled(stream.argument(command))
    if command.text in known.REFERENCES:
        asides.append(Aside(command.place, "", tuple(label.strip() for label in written.split(","))))
    # As one word, so that no word of a label counts as prose.
    return "see ref" + re.sub(r"[^A-Za-z0-9]", lambda other: str(ord(other[0])), written)


def aside(tokens: list[Token], place: int) -> Aside:
    """A note outside the formula, with its mathematics as it is spelled."""
    noted: list[Aside] = []
    flat = [token._replace(text="~") if token.text in _DOLLARS else token for token in tokens]
    words = "".join(token.words for token in prose(Token(r"\text", place), flat, noted))
    labels = tuple(label for note in noted for label in note.labels)
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        pieces.append([]) if token.text in _DOLLARS else pieces[-1].append(token)
    formulas = pieces[1::2] or pieces
    stated = tuple(each for each in formulas if any(part.text in known.RELATIONS for part in each[1:]))
    return Aside(place, words.strip(), labels, stated=stated)


def prose(token: Token, inside: list[Token], asides: list[Aside]) -> list[Token]:
    """The words as single tokens, with any mathematics between them."""
    tokens: list[Token] = []
    words, is_math = "", False
    stream = Stream([*inside, Token("$", token.place)])
    for part in stream:
        if part.text in _DOLLARS:
            if words.strip():
                tokens.append(token._replace(words=words + " " * bool(part.gap)))
            words, is_math = "", not is_math
            token = token._replace(place=max(token.place, part.place))
        elif is_math:
            tokens.append(part)
        elif part.text in known.REFERENCES | known.CITATIONS:
            words += f" {reference(part, stream, asides)} "
        elif part.text in known.UNSEEN_WITH_ARGUMENT:
            stream.argument(part)
        elif part.text in known.THIN_SPACES or part.text in known.WIDE_SPACES:
            words += " "
        elif part.text in known.SHAPES and not words and (first := stream.next()):
            stream.put_back([first._replace(gap=Gap.NONE)])  # TeX skips the blank after a command.
        elif part.text not in _UNSEEN:
            words += " " * bool(part.gap) + part.text
    return tokens


def without_dollars(tokens: list[Token], asides: list[Aside]) -> list[Token]:
    """In $x > 0$ and $y > 0$, what stands outside the $ signs is prose."""
    pieces: list[list[Token]] = [[]]
    depth, last = 0, Token("", 0)
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if token.text not in _DOLLARS or depth:
            pieces[-1].append(token)
        elif last.text != "$" or token.gap or token.text != "$":
            pieces.append([])
        last = token
    if len(pieces) == 1:
        return tokens
    joined: list[Token] = []
    for outside, inside in zip(pieces[::2], [*pieces[1::2], []], strict=False):
        if outside and spelled(outside) in (",", ";", ":", "."):
            joined += outside
        elif outside:
            joined += prose(Token(known.WORDS, outside[0].place), outside, asides)
        elif joined and inside:
            joined += made(r"\quad", inside[0])
        joined += inside
    return joined
