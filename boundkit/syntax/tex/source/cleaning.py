"""Takes out of a formula what only sets it, and sets aside the notes that stand outside its lines."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from boundkit.syntax.phrases.reasons import Effect, effect_between_lines, effect_of
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.environments import environment
from boundkit.syntax.tex.source.tokens import Gap, Stream, Token, braced, made, spelled
from boundkit.syntax.tex.source.words import Aside, aside, prose, reference, without_dollars

_DIGRAPHS = {
    "<=": r"\le",
    ">=": r"\ge",
    "==": "=",
    ":=": ":=",
    "=:": "=:",
    r"\mid\mid": r"\|",
    r"\not=": r"\ne",
    r"\not\in": r"\notin",
    r"\not\le": ">",
    r"\not\ge": "<",
    r"\not<": r"\ge",
    r"\not>": r"\le",
}
_SIDED_BARS = {"|": "vert", r"\|": "Vert"}
_BRACES = (r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket")
_BOXES = {r"\raisebox": 1, r"\scalebox": 1, r"\rotatebox": 1, r"\resizebox": 2, r"\makebox": 0}
_OVERSTRUCK = {"I": tuple("ENPR"), "1": ("1",)}
_HOLD_NEXT_SIGN = frozenset("^_.0123456789")  # What follows is a script, or the rest of a numeral.
_LONE = ("'", r"\lVert", r"\rVert", r"\lvert", r"\rvert")
_BETWEEN_LINES = (r"\intertext", r"\shortintertext", r"\noalign", r"\footnote")
_DEFINES = re.compile(r"(def|defn|[:.]|\\(triangle|Delta|vartriangle))\.?", re.IGNORECASE)
_OPERATOR = re.compile("[Mm]in|[Mm]ax|[Ss]up|inf|lim|sum|prod|cup|cap|Var|E|P")
_WORD, _WIDE = 5, 15  # In mu. Thin spaces of nearly a quad part two formulas, as a quad does.
_LONGEST_NAME = 12
_NAME = re.compile(r"\\?[A-Za-z]+( ?_ ?\w+)?")
_SIZE_IN_WORDS = re.compile(
    r"(is )?((at (most|least)|(less|greater) than|equals?) .*|(non-?)?(positive|negative|zero))"
)
_LENGTH = re.compile(r"-?[\d.]+ ?(pt|em|ex|mm|cm|in|mu)|-? ?[\d.]*\\\w+")


def clean(tokens: list[Token], asides: list[Aside], keeps_unknown: bool = False) -> Iterator[Token]:
    """The tokens that carry meaning. Tags, references and notes on relations are added to `asides`."""
    stream, gap, last = Stream(without_dollars(tokens, asides)), Gap.NONE, ""
    width = 0
    struck = [token for token in tokens if token.text.endswith("cancel")]
    if len(struck) == 1:  # Two may cancel each other. One alone is 0, or is to be left out.
        asides.append(
            Aside(struck[0].place, "a term is struck out", effect=Effect.UNKNOWN, may_continue=True)
        )
    replaced = _replacement_or_fault if keeps_unknown else _replacement
    for token in stream:
        if token.text in (r"\hspace", r"\mspace"):
            stream.skip("*")
            is_backward = spelled(stream.argument(token)).startswith("-")
            gap = max(gap, Gap.SPACE if is_backward else Gap.WIDE)
        elif token.text in known.WIDE_SPACES:
            gap = Gap.WIDE
        elif token.text in known.THIN_SPACES:
            width += known.THIN_SPACES[token.text]
            gap = max(gap, Gap.WIDE if width >= _WIDE else Gap.WORD if width >= _WORD else Gap.SPACE)
        elif (replacement := replaced(token, stream, last, asides)) is not None:
            gap = max(gap, token.gap)
            stream.push(replacement)
        else:
            pair = token.text + stream.peek().text
            if pair in _DIGRAPHS and not (pair == ">=" and stream.peek().gap):  # As in <u, v> = 0.
                stream.next()
                token = token._replace(text=_DIGRAPHS[pair], words="negated" * (token.text == r"\not"))
            elif pair == "!=" and token.gap and not stream.peek().gap:
                raise Refusal(r"in LaTeX, != is a factorial and then =. Write \ne, or n! = ...", token.place)
            yield token._replace(gap=gap) if gap > token.gap else token
            gap, width, last = Gap.NONE, 0, token.text


def _replacement_or_fault(token: Token, stream: Stream, last: str, asides: list[Aside]) -> list[Token] | None:
    """A command that is refused costs its side of a relation, unless its end cannot be told."""
    try:
        return _replacement(token, stream, last, asides)
    except Refusal as refusal:
        if token.text not in (*known.STACKS, r"\genfrac"):
            raise
        return [token._replace(text=known.BROKEN, words=refusal.cause)]


def _replacement(token: Token, stream: Stream, last: str, asides: list[Aside]) -> list[Token] | None:
    """What stands for the token and its arguments, or None if the token stays."""
    text = token.text
    if text in (r"\square", r"\Box") and (last in ("_", "^", "{") or stream.peek().text[:1].isalnum()):
        return None  # Only elsewhere does it end a proof.
    if text in known.UNSEEN:
        return []
    if text in _OVERSTRUCK and stream.peek().text == r"\!" and last not in _HOLD_NEXT_SIGN:
        return _overstruck(token, stream)
    if text[0] not in "\\.{":
        return None
    if text.startswith("\\"):
        for reader in (_noted, _worded):
            if (found := reader(token, stream, last, asides)) is not None:
                return found
    if text in known.UNSEEN_WITH_ARGUMENT:
        stream.skip("*")
        stream.optional()
        stream.argument(token)
        return []
    if text == "." and stream.peek().text == "." and not stream.peek().gap:
        while stream.skip("."):
            pass
        return made(r"\dots", token)
    if text in _BOXES:
        return _boxed(token, stream)
    if text == "{" and last == "^" and stream.peek().text == "'":
        primes = []
        while stream.skip("'"):
            primes += made(r"\prime", token)
        stream.push(primes)
        return None
    if text == "{" and stream.peek().text in _LONE and (lone := stream.next()):
        # Braces around one such sign only change its spacing.
        if stream.skip("}"):
            return [lone]
        stream.push([lone])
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
    if text in (r"\begin", r"\end"):
        return environment(token, stream, last)
    if text in (r"\\", r"\MoveEqLeft", r"\displaybreak"):
        _skip_length(stream)
        return None if text == r"\\" else []
    if text in (r"\kern", r"\mkern", r"\hskip", r"\mskip"):
        while stream.peek().text in tuple("-.0123456789"):
            stream.next()
        stream.argument(token), stream.argument(token)  # The two letters of the unit.
        return made(r"\,", token)
    return None


def _noted(token: Token, stream: Stream, last: str, asides: list[Aside]) -> list[Token] | None:
    """The commands that put a note beside, over or under a part of the formula."""
    text = token.text
    if text in (r"\tag", r"\eqno", r"\leqno"):
        stream.skip("*")
        note = stream.argument(token) if text == r"\tag" else list(stream)
        found, has_relation = aside(note, token.place), any(part.text in known.ALL_RELATIONS for part in note)
        asides.append(found._replace(effect=effect_of(found.words, has_relation)))
        return []
    if text in _BETWEEN_LINES:
        note = stream.argument(token)
        found, has_relation = aside(note, token.place), any(part.text in known.ALL_RELATIONS for part in note)
        effect = effect_between_lines(found.words, has_relation and text != r"\footnote")
        asides.append(found._replace(effect=effect, leads=text != r"\footnote"))
        return made(r"\\" * text.endswith("intertext"), token)
    if text in (r"\xrightarrow", r"\xRightarrow"):
        notes = [*(stream.optional() or []), *stream.argument(token)]
        asides.append(aside(notes, token.place))
        return made(r"\to" if text == r"\xrightarrow" else r"\Rightarrow", token)
    if text in _BRACES:
        stream.optional(), stream.optional()  # The sizes of a bracket.
        inside = stream.argument(token)
        if stream.skip("_" if "under" in text else "^"):
            asides.append(_brace_note(token, inside, stream))
        return braced(inside, token)
    if text == r"\xlongequal":
        below, above = stream.optional() or [], stream.argument(token)
        return _stacked(token, [*above, *below], made("=", token), asides)
    if text == r"\buildrel":
        note = stream.until(r"\over", token)
        return _stacked(token, note, stream.argument(token), asides)
    if text == r"\stackon":
        stream.optional()
        base = stream.argument(token)
        return _stacked(token, list(clean(stream.argument(token), [])), base, asides)
    if text in known.STACKS:
        return _stacked(token, stream.argument(token), stream.argument(token), asides)
    return None


def _worded(token: Token, stream: Stream, last: str, asides: list[Aside]) -> list[Token] | None:
    """The commands that make words, or change the font."""
    text = token.text
    if text in (r"\pmod", r"\mod"):
        return [*made(r"\text{ modulo }", token), *stream.argument(token)]
    if text in known.FONT_SWITCHES:
        font = made(known.FONT_SWITCHES[text], token)
        try:
            return [*font, *braced(stream.until("}", token), token), Token("}", token.place)]
        except Refusal:
            if stream.peek().text != "{":
                raise
            return font  # Whoever writes \bf{A} outside any group means \mathbf{A}.
    if text in known.REFERENCES | known.CITATIONS:
        return [token._replace(text=r"\text", words=f"({reference(token, stream, asides)})")]
    if text == r"\textbf":
        inside = stream.argument(token)
        return [*made(r"\mathbf" if len(inside) == 1 else r"\text", token), *braced(inside, token)]
    if text in (r"\because", r"\triangleright", r"\vartriangleright", r"\rhd"):
        return [token._replace(text=known.WORDS, words="because")]
    if text == r"\text" and not token.words:
        if stream.peek().text.isalpha():  # The blank after the command's name is no part of the word.
            stream.push([letter._replace(gap=Gap.NONE) for letter in stream.argument(token)])
        words = prose(token, stream.argument(token), asides)
        return braced(words, token) if last in ("^", "_") else words
    return None


def _overstruck(stroke: Token, stream: Stream) -> list[Token] | None:
    """I\\!R and 1\\!\\!1 are blackboard letters, made by backing one sign over another."""
    spaces = []
    while stream.peek().text == r"\!" and (space := stream.next()):
        spaces.append(space)
    if stream.peek().text in _OVERSTRUCK[stroke.text]:
        return [*made(r"\mathbb", stroke), *braced(stream.argument(stroke), stroke)]
    stream.put_back(spaces)
    return None


def _boxed(token: Token, stream: Stream) -> list[Token]:
    """A box that moves or scales its content, which is text."""
    sizes = [spelled(stream.argument(token)) for _ in range(_BOXES[token.text])]
    while stream.optional():
        pass
    inside = stream.argument(token)
    is_turned = token.text == r"\rotatebox" or (token.text == r"\scalebox" and sizes[0].startswith("-"))
    if is_turned and any(part.text in known.ALL_RELATIONS for part in inside):
        raise Refusal("a relation that is turned may mean its reverse. Write the sign itself", token.place)
    if token.text == r"\raisebox" and any(part.text == r"\wedge" for part in inside):
        return [token._replace(text=known.BROKEN, words=r"a raised wedge may be a caret. Write ^, or \min")]
    return [*made(r"\text", token), *braced(inside, token)]


def _general_fraction(token: Token, stream: Stream) -> list[Token]:
    opening, closing, rule, _, above, below = (stream.argument(token) for _ in range(6))
    parts = [*braced(above, token), *braced(below, token)]
    if not re.fullmatch(r"0*\.?0+ ?[a-z]*", spelled(rule)):
        return [*opening, *made(r"\frac", token), *parts, *closing]
    if spelled([*opening, *closing]).replace(" ", "") != "()":
        raise Refusal(r"this \genfrac is neither a fraction nor a binomial. Name the quantity", token.place)
    return [*made(r"\binom", token), *parts]


def _brace_note(brace: Token, inside: list[Token], stream: Stream) -> Aside:
    """The note under a brace. If it gives that part a name, later lines may use the name."""
    command = stream.peek().text
    note = stream.argument(brace)
    for _ in range(known.ARITY.get(command, command == r"\text" or command in known.TRANSPARENT)):
        note += stream.argument(brace)
    found = aside(note, brace.place)
    if not note:
        return found
    if _states_relation(note) or _SIZE_IN_WORDS.fullmatch(found.words):
        effect = (
            Effect.RESTRICTS if "=" in found.words and re.search("[A-Za-z]", found.words) else Effect.NONE
        )
        claim = [*braced(inside, brace), *note]
        return found._replace(effect=effect, claim=spelled(claim), stated=(claim,))
    if spelled(note[: len(inside)]) == spelled(inside) and _states_relation(note[len(inside) :]):
        return found._replace(claim=spelled(note))
    if name := _name_in(note, brace):
        found = found._replace(stated=([*name, brace._replace(text=":="), *braced(inside, brace)],))
    is_name = _NAME.fullmatch(found.words) and note[0].text != r"\text"
    is_condition = (
        any(part.text in known.ALL_RELATIONS for part in note[1:]) and note[0].text not in known.RELATIONS
    )
    if is_name or is_condition or "=" in found.words:
        return found._replace(effect=Effect.RESTRICTS)
    # Any other formula may be the name or the value of what the brace holds.
    return found._replace(effect=Effect.NONE if note[0].text in (r"\text", "(") else Effect.SUPPOSES)


def _name_in(note: list[Token], brace: Token) -> list[Token]:
    """The T_1 or the (I) under a brace, without any sign that says that it is a definition."""
    signs = (":", "=", ":=", "=:", r"\triangleq")
    name = list(dropwhile(lambda part: part.text in signs, note))
    while name and name[-1].text in signs:
        name.pop()
    is_short = len(aside(name, brace.place).words) <= _LONGEST_NAME or len(name) < len(note)
    return name if is_short and not any(part.text in known.ALL_RELATIONS for part in name) else []


def _states_relation(note: list[Token]) -> bool:
    """Whether a note starts with a sign that compares, and is no definition."""
    try:
        first, *rest = [part.text for part in clean(note, []) if part.text not in ("{", "(")] or [""]
    except Refusal:
        return any(part.text in known.RELATIONS for part in note)
    if first in (":=", "=:"):  # As in =: A \le 1.
        return not known.RELATIONS.keys().isdisjoint(rest)
    return first in known.ALL_RELATIONS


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
    if sign == "|" and size.text.endswith(("middle", "m")):
        return made(r"\mid", size)
    return [part._replace(words=size.text) for part in delimiter] if sign in _SIDED_BARS else delimiter


def _stacked(token: Token, note: list[Token], base: list[Token], asides: list[Aside]) -> list[Token]:
    if signs := [part for part in base if part.text in known.ALL_RELATIONS]:
        found = aside(note, signs[0].place)
        if _DEFINES.fullmatch(found.words) and spelled(base) == "=":
            return [signs[0]._replace(text=":=")]
        if signs[0].text == r"\sim" and re.fullmatch(r"i\W*i\W*d\W*", found.words):
            return made(r"\text{ are iid drawn from }", token)
        # Over =, a bare d or p says in which sense the sides are equal.
        is_sense = re.fullmatch(r"(\\mathcal ?)?\+? ?[cCdDpPL]|a\W*[se]\W*|law|dist\w*\.?", found.words)
        asides.append(found._replace(effect=Effect.UNKNOWN if is_sense else effect_of(found.words)))
        return base
    if token.text == r"\underset" and _OPERATOR.search(spelled(base)):
        return [*base, Token("_", token.place), *braced(note, token)]
    raise Refusal(f"{token.text} is read only on a relation or an operator. Use a subscript", token.place)
