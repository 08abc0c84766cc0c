"""A formula's tokens with its macros applied. The engine that applies them is in ../engine."""

from functools import lru_cache
from itertools import pairwise

from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.engine.expander import Expander
from boundkit.syntax.tex.engine.formulas import formula_tokens, is_unknown, spelled_out
from boundkit.syntax.tex.engine.meanings import UNKNOWN_TEXT, Macros
from boundkit.syntax.tex.engine.primitives import PRIMITIVES, package_meanings
from boundkit.syntax.tex.source.foreign import unknown_macro
from boundkit.syntax.tex.source.tokens import Gap, Stream, Token, braced, tokenize
from boundkit.syntax.tex.source.vocabulary import ARITY, SHADES, SYNONYMS

UNDECODED = "a byte here is not UTF-8. Save the file as UTF-8, or name its encoding with --encoding"

__all__ = ["UNDECODED", "Macros", "expand", "expander", "refuse_split_number"]


def expander(text: str, macros: Macros) -> Expander:
    """An engine that is about to read the formula."""
    tex = Expander(_written(text), PRIMITIVES, package_meanings("latex"))
    tex.table.meanings.update(macros)
    return tex


def _written(text: str) -> list[Token]:
    """Its tokens, without comments."""
    written = list(tokenize(text))
    for token in written:
        if token.text == "\ufffd":
            raise Refusal(UNDECODED, token.place)
    for before, token in pairwise(written):
        is_percentage = token.text[0] == "%" and before.text.isdigit() and not token.gap
        if is_percentage and text.find("\n", token.place) < 0:
            raise Refusal(r"% starts a comment. Write \% for a percentage", token.place)
    return [token for token in written if token.text[0] != "%"]


@lru_cache(maxsize=4096)
def _is_inert(text: str) -> bool:
    """Whether the engine would hand the token on as it is, unless the author has defined it."""
    tables = package_meanings("latex"), PRIMITIVES.commands, PRIMITIVES.expandable
    return not text.startswith((r"\if", r"\@")) and not any(text in table for table in tables)


def expand(text: str, macros: Macros, keeps_unknown: bool = False) -> list[Token]:
    """The tokens without macros, in their usual spellings, and with braces around every argument."""
    typeset = _written(text)
    # A document's formulas come with their macros applied already.
    if macros or not all(_is_inert(token.text) for token in typeset):
        typeset = _typeset(expander(text, macros), keeps_unknown)
    stream, tokens = Stream(typeset), []
    for token in stream:
        token = token._replace(words=SHADES[token.text]) if token.text in SHADES else token
        tokens.append(token._replace(text=SYNONYMS[token.text]) if token.text in SYNONYMS else token)
        if tokens[-1].text in ARITY:
            _brace_arguments(tokens[-1], stream)
    return tokens


def _typeset(tex: Expander, keeps_unknown: bool) -> list[Token]:
    typeset: list[Token] = []
    for token in formula_tokens(tex):
        if is_unknown(tex, token):
            if keeps_unknown and token.text != UNKNOWN_TEXT:
                typeset.append(unknown_macro(token.text, token))
                continue
            name = "a macro here" if token.text == UNKNOWN_TEXT else token.text
            raise Refusal(
                f"the definition of {name} is beyond this reader, or depends on a condition that it cannot "
                r"decide. Define it plainly, with \newcommand",
                token.place,
            )
        typeset += spelled_out(token)
    return typeset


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
