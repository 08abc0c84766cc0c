"""Takes out of a formula what only sets it: sizes, spaces, labels, colours and annotations."""

import re
from collections.abc import Iterator

from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.tokens import Gap, Stream, Token, braced, made, spelled

_DIGRAPHS = {
    "<=": r"\le",
    ">=": r"\ge",
    "==": "=",
    ":=": ":=",
    "=:": "=:",
    r"\not=": r"\ne",
    r"\not\in": r"\notin",
    r"\not\le": ">",
    r"\not\ge": "<",
    r"\not<": r"\ge",
    r"\not>": r"\le",
}
_SIDED_BARS = {"|": "vert", r"\|": "Vert"}
_BRACES = (r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket")
_STACKS = (r"\stackrel", r"\overset", r"\underset")
_REFERENCES = (r"\ref", r"\eqref", r"\cref", r"\Cref", r"\autoref", r"\cite", r"\citep", r"\citet")
_WITH_COLUMNS = ("alignat", "alignedat", "array", "IEEEeqnarray")
_UNSEEN_IN_PROSE = frozenset([*"{}", r"\text", r"\textbf", *known.FONT_SWITCHES, *known.UNSEEN])
_JOINS = re.compile("and|where|if|when(ever)?|for( (all|any|every|each))?", re.IGNORECASE)
_RESTRICTS = re.compile(
    r"\b(if|when(ever)?|provided( that)?|assuming|for( all| any| every)?) ?\$", re.IGNORECASE
)
_LENGTH = re.compile(r"-?[\d.]+ ?(pt|em|ex|mm|cm|in|mu)|-? ?[\d.]*\\\w+")


def clean(tokens: list[Token]) -> Iterator[Token]:
    stream, gap, last = Stream(_without_dollars(tokens)), Gap.NONE, ""
    for token in stream:
        if token.text in (r"\hspace", r"\mspace"):
            stream.skip("*")
            is_backward = spelled(stream.argument(token)).startswith("-")
            gap = max(gap, Gap.SPACE if is_backward else Gap.WIDE)
        elif token.text in known.WIDE_SPACES:
            gap = Gap.WIDE
        elif token.text in known.THIN_SPACES:
            gap = max(gap, Gap.SPACE)
        elif (replacement := _replacement(token, stream, last)) is not None:
            gap = max(gap, token.gap)
            stream.push(replacement)
        else:
            if (pair := token.text + stream.peek().text) in _DIGRAPHS:
                stream.next()
                token = token._replace(text=_DIGRAPHS[pair])
            elif pair == "!=" and token.gap and not stream.peek().gap:
                raise Refusal(r"in LaTeX, != is a factorial and then =. Write \ne, or n! = ...", token.place)
            yield token._replace(gap=max(gap, token.gap))
            gap, last = Gap.NONE, token.text


def _without_dollars(tokens: list[Token]) -> list[Token]:
    """In $x > 0$ and $y > 0$, what stands outside the $ signs is prose that joins two formulas."""
    pieces: list[list[Token]] = [[]]
    depth, last = 0, Token("", 0)
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if token.text != "$" or depth:
            pieces[-1].append(token)
        elif last.text != "$" or token.gap:
            pieces.append([])
        last = token
    if len(pieces) == 1:
        return tokens
    joined: list[Token] = []
    for outside, inside in zip(pieces[::2], [*pieces[1::2], []], strict=False):
        words = spelled(outside).strip(" ,;.")
        if words and not _JOINS.fullmatch(words):
            raise Refusal(
                "this stands outside the $ signs. Put the whole formula between them", outside[0].place
            )
        if words:
            joined.append(outside[0]._replace(text=r"\text", words=f" {words} "))
        elif joined and inside:
            joined += made(r"\quad" if not outside else ",", inside[0])
        joined += inside
    return joined


def _replacement(token: Token, stream: Stream, last: str) -> list[Token] | None:
    """What stands for the token and its arguments, or None if the token stays."""
    text = token.text
    if text in known.UNSEEN:
        return []
    if text in known.UNSEEN_WITH_ARGUMENT or text in (r"\color", r"\textcolor"):
        stream.skip("*")
        stream.optional()
        return _remark(token, stream.argument(token))
    if text == r"\genfrac":
        return _general_fraction(token, stream)
    if text in known.SIZES:
        return _delimiter(token, stream)
    if text in known.TRANSPARENT:
        stream.optional()
        inside = stream.argument(token)
        if text == r"\substack":
            return [part._replace(text=",") if part.text == r"\\" else part for part in inside]
        has_switch = any(part.text in known.FONT_SWITCHES for part in inside[:1])
        return braced(inside, token) if last in ("^", "_") or text in known.FRAMES or has_switch else inside
    if text in _BRACES:
        inside = stream.argument(token)
        if stream.skip("_" if "under" in text else "^"):
            _skip_script(token, stream)
        return braced(inside, token)
    if text in _STACKS:
        return _stacked(token, stream.argument(token), stream.argument(token))
    if text in known.FONT_SWITCHES:
        return [
            *made(known.FONT_SWITCHES[text], token),
            *braced(stream.until("}", token), token),
            Token("}", token.place),
        ]
    if text in _REFERENCES:
        stream.optional()
        label = re.sub(r"[^A-Za-z0-9:-]", lambda other: f".{ord(other[0])}", spelled(stream.argument(token)))
        return [token._replace(text=r"\text", words=f"(see {label})")]
    if text in (r"\eqno", r"\leqno"):
        for _ in stream:
            pass
        return []
    if text == r"\textbf":
        inside = stream.argument(token)
        return [*made(r"\mathbf" if len(inside) == 1 else r"\text", token), *braced(inside, token)]
    if text in (r"\because", r"\triangleright", r"\vartriangleright", r"\rhd"):
        return [token._replace(text=r"\text", words="because ")]
    if text == r"\text" and not token.words:
        return _prose(token, stream.argument(token))
    if text in (r"\begin", r"\end"):
        return _environment(token, stream, last)
    if text in (r"\\", r"\MoveEqLeft", r"\displaybreak"):
        _skip_length(stream)
        return None if text == r"\\" else []
    if text in (r"\kern", r"\mkern", r"\hskip"):
        while stream.peek().text in tuple("-.0123456789"):
            stream.next()
        stream.argument(token), stream.argument(token)  # The two letters of the unit.
        return made(r"\,", token)
    return None


def _remark(token: Token, inside: list[Token]) -> list[Token]:
    """Words outside the formula are never assumed. If they restrict it, it cannot be refuted without them."""
    has_relation = any(part.text in known.ALL_RELATIONS for part in inside)
    if not has_relation or not _RESTRICTS.search("".join(" " * bool(t.gap) + t.text for t in inside)):
        return []
    proviso = token._replace(text=r"\text", words=f"under the condition in its {token.text[1:]}")
    return [*made(r"\quad", token), proviso, *made(r"\\" * token.text.endswith("intertext"), token)]


def _general_fraction(token: Token, stream: Stream) -> list[Token]:
    opening, closing, rule, _, above, below = (stream.argument(token) for _ in range(6))
    parts = [*braced(above, token), *braced(below, token)]
    if not re.fullmatch(r"0*\.?0+ ?[a-z]*", spelled(rule)):
        return [*opening, *made(r"\frac", token), *parts, *closing]
    if spelled([*opening, *closing]).replace(" ", "") != "()":
        raise Refusal(r"this \genfrac is neither a fraction nor a binomial. Name the quantity", token.place)
    return [*made(r"\binom", token), *parts]


def _skip_script(owner: Token, stream: Stream) -> None:
    command = stream.peek().text
    stream.argument(owner)
    for _ in range(known.ARITY.get(command, command == r"\text" or command in known.TRANSPARENT)):
        stream.argument(owner)


def _skip_length(stream: Stream) -> None:
    stream.skip("*")
    opening = stream.peek()
    if opening.text == "[" and not opening.gap:
        inside = stream.optional() or []
        if not (_LENGTH.fullmatch(spelled(inside)) or spelled(inside).isdigit()):
            stream.push([opening, *inside, Token("]", opening.place)])


def _delimiter(size: Token, stream: Stream) -> list[Token]:
    """A size that has a side says whether a bar opens or closes."""
    delimiter = stream.argument(size)
    sign = spelled(delimiter)
    side = "l" if size.text.endswith(("left", "l")) else "r" if size.text.endswith(("right", "r")) else ""
    if sign == ".":
        return []
    if sign in ("<", ">"):
        return made(r"\langle" if sign == "<" else r"\rangle", size)
    if sign in _SIDED_BARS and side:
        return made(f"\\{side}{_SIDED_BARS[sign]}", size)
    return made(r"\mid", size) if sign == "|" and size.text.endswith(("middle", "m")) else delimiter


def _stacked(token: Token, note: list[Token], base: list[Token]) -> list[Token]:
    if any(part.text in known.ALL_RELATIONS for part in base):
        is_definition = re.search(r"\b(def|triangle|Delta)\b", spelled(note)) and spelled(base) == "="
        return [token._replace(text=":=")] if is_definition else base
    if token.text == r"\underset" and re.search("min|max|sup|inf|lim|sum|prod|Pr|E|P", spelled(base)):
        return [*base, Token("_", token.place), *braced(note, token)]
    raise Refusal(f"{token.text} is read only on a relation or an operator. Use a subscript", token.place)


def _prose(token: Token, inside: list[Token]) -> list[Token]:
    """The words as single tokens, with any mathematics between them."""
    tokens: list[Token] = []
    words, is_math = "", False
    for part in [*inside, Token("$", token.place)]:
        if part.text in ("$", r"\(", r"\)"):
            if words.strip():
                tokens.append(token._replace(words=words))
            words, is_math = "", not is_math
        elif is_math:
            tokens.append(part)
        elif part.text in known.THIN_SPACES | known.WIDE_SPACES:
            words += " "
        elif part.text not in _UNSEEN_IN_PROSE:
            words += " " * bool(part.gap) + part.text
    return tokens


def _environment(token: Token, stream: Stream, last: str) -> list[Token]:
    name = spelled(stream.argument(token)).rstrip("*")
    is_matrix = name == "array" and token.text == r"\begin" and last in known.FENCES
    if is_matrix or name not in known.DISPLAYS | known.INNER_LAYOUTS:
        remedy = "State each case by itself, with its condition as a hypothesis"
        remedy = remedy if "cases" in name else "Write a formula in numbers"
        raise Refusal(f"the {name} environment is not read. {remedy}", token.place)
    if token.text == r"\begin":
        if name in known.INNER_LAYOUTS and (opening := stream.peek()).text == "[":
            inside = stream.optional() or []
            if spelled(inside) not in tuple("tbc"):
                stream.push([opening, *inside, Token("]", opening.place)])
        if name in _WITH_COLUMNS:
            stream.argument(token)
    return []
