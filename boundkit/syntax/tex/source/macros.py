"""Macros: their definitions, and their expansion. Nothing else of TeX is run."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.source.tokens import Gap, Stream, Token, braced, moved, spelled, tokenize
from boundkit.syntax.tex.source.vocabulary import ARITY, LETTERS, SYMBOLS, SYNONYMS


@dataclass(frozen=True)
class Macro:
    """`default` is that of an optional first argument. `body` is None where it is beyond this reader."""

    body: tuple[Token, ...] | None
    arity: int = 0
    default: tuple[Token, ...] | None = None
    takes_size: bool = False


Macros = Mapping[str, Macro]

_NEW_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
_DEFS = (r"\def", r"\gdef", r"\edef", r"\xdef")
_PAIRS = (r"\DeclarePairedDelimiter", r"\DeclarePairedDelimiterX")
_DOCUMENT_COMMANDS = (r"\NewDocumentCommand", r"\RenewDocumentCommand", r"\DeclareDocumentCommand")
_BUILT_IN = frozenset([*ARITY, *LETTERS, *SYMBOLS, *SYNONYMS, r"\sqrt"])
DEFINERS = frozenset([*_NEW_COMMANDS, *_DEFS, *_PAIRS, *_DOCUMENT_COMMANDS, r"\let", r"\DeclareMathOperator"])


def define(definer: Token, stream: Stream, macros: Macros) -> Macros:
    """Takes one definition from the stream."""
    stream.skip("*")
    name = spelled(stream.argument(definer))
    if definer.text in _NEW_COMMANDS:
        arity, default = _arity(stream), stream.optional()
        macro = Macro(tuple(stream.argument(definer)), arity, None if default is None else tuple(default))
    elif definer.text in _DEFS:
        parameters = "".join(token.text for token in stream.until("{", definer))
        body, arity = tuple(stream.until("}", definer)), len(parameters) // 2
        is_plain = parameters == "".join(f"#{n + 1}" for n in range(arity))
        # \edef would take the meanings that macros have now, and not where it is used.
        is_early = definer.text in _DEFS[2:] and any(token.text in macros for token in body)
        macro = Macro(body if is_plain and not is_early else None, arity)
    elif definer.text in _DOCUMENT_COMMANDS:
        kinds, body = [token.text for token in stream.argument(definer)], tuple(stream.argument(definer))
        macro = Macro(body if set(kinds) <= {"m"} else None, len(kinds))
    elif definer.text in _PAIRS:
        macro = _pair(definer, stream)
    elif definer.text == r"\let":
        stream.skip("=")
        meaning = stream.next() or definer
        macro = macros.get(meaning.text) or Macro((meaning._replace(is_final=True),))
    else:
        macro = Macro((Token(r"\operatorname", 0), *braced(stream.argument(definer), definer)))
    is_defined = name in macros or name in _BUILT_IN
    return macros if definer.text == r"\providecommand" and is_defined else {**macros, name: macro}


def _arity(stream: Stream) -> int:
    place, count = stream.peek().place, spelled(stream.optional() or []) or "0"
    if count not in tuple("0123456789"):
        raise Refusal("a macro takes 0 to 9 arguments. Correct the number in brackets", place)
    return int(count)


def _pair(definer: Token, stream: Stream) -> Macro:
    has_body = definer.text.endswith("X")
    arity = _arity(stream) if has_body else 1
    opening, closing = stream.argument(definer), stream.argument(definer)
    inside = stream.argument(definer) if has_body else tokenize("#1")
    body = (Token(r"\left", 0), *opening, *inside, Token(r"\right", 0), *closing)
    return Macro(body, arity, takes_size=True)


def call(macro: Macro, token: Token, stream: Stream) -> None:
    """Puts the macro's body on the stream, in place of its arguments."""
    if macro.body is None:
        raise Refusal(
            f"the definition of {token.text} is beyond this reader. Define it with \\newcommand", token.place
        )
    if macro.takes_size and not stream.skip("*"):
        stream.optional()
    arguments = []
    if macro.default is not None:
        given = stream.optional()
        arguments.append(moved(macro.default, token) if given is None else given)
    arguments += [stream.argument(token) for _ in range(macro.arity - len(arguments))]
    numbered = {str(n): argument for n, argument in enumerate(arguments, 1)}
    pieces, body = [], iter(moved(macro.body, token))
    for part in body:
        following = next(body, part) if part.text == "#" else None
        pieces.append([part] if following is None else numbered.get(following.text, [following]))
    for piece in reversed(pieces or [[]]):
        stream.push(piece)


def expand(text: str, macros: Macros) -> list[Token]:
    """The tokens without macros, in their usual spellings, and with braces around every argument."""
    written = list(tokenize(text))
    for before, token in pairwise(written):
        is_percentage = token.text[0] == "%" and before.text.isdigit() and not token.gap
        if is_percentage and text.find("\n", token.place) < 0:
            raise Refusal(r"% starts a comment. Write \% for a percentage", token.place)
    stream, tokens = Stream(token for token in written if token.text[0] != "%"), []
    for token in stream:
        if token.text in macros and not token.is_final:
            call(macros[token.text], token, stream)
        elif token.text in DEFINERS:
            macros = define(token, stream, macros)
        else:
            tokens.append(token._replace(text=SYNONYMS.get(token.text, token.text)))
            if tokens[-1].text in ARITY:
                _brace_arguments(tokens[-1], stream)
    return tokens


def _brace_arguments(command: Token, stream: Stream) -> None:
    stream.skip("*")
    arguments: list[Token] = []
    for remaining in reversed(range(ARITY[command.text])):
        first = stream.peek()
        argument = stream.argument(command)
        if first.text != "{" and not remaining:
            refuse_split_number(first, stream.peek())
            # In \hat\mathbf{w}, the inner command brings its own argument.
            if ARITY[command.text] == ARITY.get(SYNONYMS.get(first.text, first.text)) == 1:
                argument += braced(stream.argument(first), first)
        arguments += braced(argument, first._replace(gap=Gap.NONE))
    stream.push(arguments)


def refuse_split_number(taken: Token, following: Token) -> None:
    if taken.text.isdigit() and following.text.isdigit() and not following.gap:
        digits = taken.text + following.text
        raise Refusal(
            f"TeX takes one digit here, so {digits} prints as {taken.text} times {following.text}. "
            f"Write {{{digits}}}, or put \\cdot between them",
            taken.place,
        )
