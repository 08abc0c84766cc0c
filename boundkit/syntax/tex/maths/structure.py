"""From tokens to atoms: pairs delimiters, attaches scripts, and applies fonts and accents."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from string import ascii_letters

from boundkit.syntax.names import GREEK, canonical_name
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds, limit_nesting
from boundkit.syntax.tex.maths.fonts import accented, in_font, upright_words
from boundkit.syntax.tex.source import symbols
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.macros import refuse_split_number
from boundkit.syntax.tex.source.tokens import Gap, Stream, Token

_LATIN, _DIGITS = frozenset(ascii_letters), frozenset("0123456789")
_BARS = {"|": r"\lvert", r"\|": r"\lVert"}
_CLOSINGS = frozenset(known.FENCES.values())
_TYPED_AS_LETTERS = {"Sigma": r"\sum", "Pi": r"\prod"}
_SET_SMALL = {r"\cup": r"\bigcup", r"\cap": r"\bigcap"}  # With limits, and with no operand before them.
_INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}


def to_atoms(tokens: Iterable[Token], keeps_unknown: bool = False) -> Row:
    """Brackets reach over the lines of a chain only if they all have partners that way."""
    tokens = list(tokens)
    row = _Setter(Stream(tokens), keeps_unknown, ends_at_links=True).row(None)
    if _is_broken(row) and not _is_broken(
        whole := _Setter(Stream(tokens), keeps_unknown, ends_at_links=False).row(None)
    ):
        return whole if any(_is_event(inner) for inner in all_rows(whole)) else row
    return row


def _is_broken(row: Row) -> bool:
    return any(atom.kind == "broken" for inner in all_rows(row) for atom in inner)


def _is_event(row: Row) -> bool:
    """Whether a bracket runs over lines that may hold a relation, as one after Pr or an upright name may."""
    return any(
        bracket.is_bracket
        and holds(bracket.parts[0], [r"\\"])
        and (atom.style or atom.symbol == known.PROBABILITY)
        for atom, bracket in pairwise(row)
    )


@dataclass
class _Open:
    """A delimiter that is not yet closed, and the atoms since."""

    token: Token
    atoms: list[Atom]


class _Setter:
    def __init__(self, stream: Stream, keeps_unknown: bool, ends_at_links: bool) -> None:
        self.keeps_unknown = keeps_unknown
        self.stream, self.ends_at_links, self.depth = stream, ends_at_links, 0

    def _descend(self) -> None:
        self.depth += 1
        limit_nesting(self.depth)

    def row(self, brace: Token | None, closing: str = "}") -> Row:
        """The atoms up to the end of the group that `brace` opened."""
        stack = [_Open(Token("", 0), [])]
        for token in self.stream:
            if brace and token.text == closing:
                break
            if token.text == r"\\" and self.ends_at_links and self._starts_link():
                self._close_all(stack)
            if token.text in ("^", "_", "'"):
                self._add_script(token, stack)
            else:
                self._add(token, stack)
        else:
            if brace:
                raise Refusal(f"this {brace.text} is never closed. Add its {closing}", brace.place)
        self._close_all(stack)
        return _finished(stack[0].atoms)

    def _starts_link(self) -> bool:
        """Whether the next line starts with & and a relation, which no bracket reaches over."""
        mark = self.stream.peek()
        if not self.stream.skip("&"):
            return False
        sign = self.stream.peek()
        self.stream.push([mark])
        return sign.text in known.RELATIONS

    def _close_all(self, stack: list[_Open]) -> None:
        """A bracket that is never closed spoils what follows it, but not the other links of a chain."""
        self._release_bars(stack)
        while len(stack) > 1:
            opened = stack.pop()
            self.depth -= 1
            cause = f"this {opened.token.text} is never closed. Add its partner"
            stack[-1].atoms.append(Atom("broken", cause, opened.token.place))
            self._release_bars(stack)

    def _add_script(self, token: Token, stack: list[_Open]) -> None:
        """In a survey, a misplaced script costs its side of a relation alone."""
        if token.text == "_" and stack[-1].token.text == "|" and not stack[-1].atoms:
            self.depth -= 1
            bar = stack.pop().token
            stack[-1].atoms.append(Atom("symbol", known.EVALUATED, bar.place))
        atoms, depth = stack[-1].atoms, self.depth
        if token.text == "_" and atoms and atoms[-1].symbol == r"\mid":
            atoms[-1] = replace(atoms[-1], text=known.EVALUATED)
        try:
            if not atoms:
                raise Refusal(f"{token.text} has nothing before it. Put it after its symbol", token.place)
            atoms[-1] = self._scripted(atoms[-1], token)
            if atoms[-1].symbol in _SET_SMALL and not (atoms[1:] and atoms[-2].ends_operand):
                atoms[-1] = replace(atoms[-1], text=_SET_SMALL[atoms[-1].text])
        except Refusal as refusal:
            if not self.keeps_unknown or not self.stream.peek().text:
                raise
            self.depth = depth
            atoms.append(Atom("broken", refusal.cause, refusal.place))

    def _add(self, token: Token, stack: list[_Open]) -> None:
        top, text = stack[-1], token.text
        last = top.atoms[-1] if top.atoms else None
        if text in _BARS and top.token.text in (text, _BARS[text]) and last and _may_end(top.atoms):
            # After \left|, a plain bar that follows an operand opens a factor, as in \left| 2|x| - 1 \right|.
            # So it does after \big|.
            is_partner = top.token.text == text and (bool(token.words) or not top.token.words)
            self._close(token, stack) if is_partner else self._open(token, stack)
        elif text in _BARS or text in known.FENCES:
            self._open(token, stack)
        elif text in _CLOSINGS:
            self._release_bars(stack, keeps_sided=text == r"\rvert")
            if text == r"\rvert" and stack[-1].token.text != r"\lvert":
                stack[-1].atoms.append(Atom("symbol", r"\mid", token.place))  # As in \left. A \right| B.
            elif text == r"\rVert" and stack[-1].token.text in ("(", "["):
                stack[-1].atoms.append(Atom("symbol", r"\|", token.place))  # As in KL(P \rVert Q).
            else:
                self._close(token, stack)
        elif (atom := self._atom(token)).kind != "group" or atom.parts[0]:
            top.atoms.append(atom)
        elif self.stream.peek().text in ("^", "_") and not (last and last.ends_operand):
            raise Refusal("a script before its symbol is not read. Put it after", token.place)

    def _open(self, token: Token, stack: list[_Open]) -> None:
        self._descend()
        stack.append(_Open(token, []))

    def _release_bars(self, stack: list[_Open], keeps_sided: bool = True) -> None:
        """A bar without a partner, as in P(A | B), is a symbol."""
        while stack[-1].token.text in (*_BARS, *(() if keeps_sided else (r"\lvert",))):
            bar = stack.pop()
            self.depth -= 1
            is_double = bar.token.text == "|" and bool(bar.atoms) and bar.atoms[0].symbol == "|"
            text = r"\|" if is_double else bar.token.text.replace(r"\lvert", "|")
            stack[-1].atoms += [Atom("symbol", text, bar.token.place), *bar.atoms[is_double:]]

    def _close(self, token: Token, stack: list[_Open]) -> None:
        opened = stack[-1]
        opening = _BARS.get(opened.token.text, opened.token.text)
        closing = known.FENCES[_BARS[token.text]] if token.text in _BARS else token.text
        is_interval = opening + closing in ("(]", "[)") and holds(opened.atoms, ",")
        if known.FENCES.get(opening) != closing and not is_interval:
            opened.atoms.append(
                Atom("broken", f"this {token.text} has no partner. Check the brackets", token.place)
            )
            if len(stack) > 1:
                self.depth -= 1
                stack[-2].atoms.append(stack.pop().atoms[-1])
            return
        stack.pop()
        self.depth -= 1
        inside = _finished(opened.atoms)
        if len(inside) == 1 and inside[0].kind == "group" and not inside[0].has_scripts:
            inside = inside[0].parts[0]
        fence = Atom("fence", f"{opening} {closing}", opened.token.place, opened.token.gap, (inside,))
        is_doubled = len(inside) == 1 and inside[0].text == fence.text == r"\lvert \rvert"
        if is_doubled and not inside[0].has_scripts:
            fence = replace(fence, text=r"\lVert \rVert", parts=inside[0].parts)
        stack[-1].atoms.append(fence)

    def _scripted(self, atom: Atom, script: Token) -> Atom:
        if script.text == "'":
            return replace(atom, primes=atom.primes + 1)
        if atom.sup if script.text == "^" else atom.sub:
            raise Refusal(f"this is a second {script.text} on one symbol. Use braces", script.place)
        row = self._argument(script)
        atom = replace(atom, sup=row) if script.text == "^" else replace(atom, sub=row)
        if atom.text in _TYPED_AS_LETTERS and atom.sup and holds(atom.sub[1:2], ["="]):
            # Settled here, since the reach of every operator around it depends on the letter that it binds.
            return replace(atom, kind="symbol", text=_TYPED_AS_LETTERS[atom.text])
        return atom

    def _argument(self, owner: Token) -> Row:
        token = self.stream.next()
        if token is None or token.text in (*"}^_'&", r"\\", *_BARS, *known.FENCES, *_CLOSINGS):
            self.stream.put_back([token] if token else [])
            raise Refusal(f"{owner.text} lacks its argument. Put that in braces", owner.place)
        self._descend()
        following = self.stream.peek()
        if token.text == "{" and following.text == owner.text == "_":
            self.stream.next()  # In x_{_i} the index is only set smaller.
            row = (*self._argument(following), *self.row(token))
        elif token.text == "{":
            row = self.row(token)
        elif token.text.isascii() and token.text.isdigit():
            refuse_split_number(token, following)
            row = (Atom("number", token.text, token.place),)
        elif token.text in known.SIGNS and following.text.isalnum() and not following.gap:
            raise Refusal(
                f"TeX raises or lowers the {token.text} alone. Put the whole script in braces", token.place
            )
        else:
            row = (self._atom(token),)
        self.depth -= 1
        return row

    def _atom(self, token: Token) -> Atom:
        text, place, gap = token.text, token.place, token.gap
        if text in _LATIN:
            return Atom("name", text, place, gap)
        if text == "}":
            raise Refusal("this } has no partner. Check the braces", place)
        if text == "{":
            self.stream.push([token])
            return Atom("group", "", place, gap, (self._argument(token),))
        if text in _DIGITS or (text == "." and self._digit_follows()):
            return Atom("number", self._numeral(token), place, gap)
        if text in known.LETTERS:
            return Atom("name", known.LETTERS[text], place, gap, style="variant" * (text in known.VARIANTS))
        if text.isalpha() and canonical_name(text) in GREEK:
            return Atom("name", canonical_name(text), place, gap)
        if text == "\ufffd":
            return Atom(
                "broken", "this character is not in the file's encoding. Name that with --encoding", place
            )
        if text == known.BROKEN:
            return Atom("broken", token.words, place, gap)
        if text == known.WORDS:
            return Atom("prose", token.words, place, gap, style="outside")
        if text in known.ALL_RELATIONS:
            return Atom("symbol", text, place, gap, style=token.words)
        if text == r"\text":
            return upright_words(token)
        if text == r"\sqrt":
            opening = self.stream.peek()
            self._descend()
            degree = (self.row(opening, "]"),) if self.stream.skip("[") else ()
            self.depth -= 1
            return Atom("command", text, place, gap, (self._argument(token), *degree))
        if text in known.ARITY:
            parts = tuple(self._argument(token) for _ in range(known.ARITY[text]))
            command = Atom("command", text, place, gap, parts)
            return in_font(command) if text in known.FONTS else accented(command)
        return (
            self._opaque(token)
            if self.keeps_unknown and _is_foreign(text)
            else Atom("symbol", text, place, gap)
        )

    def _opaque(self, token: Token) -> Atom:
        text, kind, parts = token.text, symbols.class_of(token.text), list[Row]()
        if closing := symbols.PAIRS.get(text):
            self._descend()
            text, kind, parts = f"{text} {closing}", symbols.ORDINARY, [self.row(token, closing)]
            self.depth -= 1
        elif kind in (symbols.RELATION, symbols.DELIMITER):
            return Atom("symbol", text, token.place, token.gap)
        while not kind and self.stream.peek().text == "{":
            parts.append(self._argument(token))
        return Atom("opaque", text, token.place, token.gap, tuple(parts), style=kind)

    def _digit_follows(self) -> bool:
        following = self.stream.peek()
        return not following.gap and following.text in _DIGITS

    def _numeral(self, first: Token) -> str:
        digits = [first.text]
        while True:
            if not self._digit_follows():
                point = self.stream.peek()
                if point.gap or "." in digits or not self.stream.skip("."):
                    return "".join(digits)
                if not self._digit_follows():
                    self.stream.push([point])
                    return "".join(digits)
                digits.append(".")
            digits += [digit.text for digit in [self.stream.next()] if digit]


def _is_foreign(text: str) -> bool:
    is_sign = bool(re.fullmatch(r"\\[A-Za-z@]+", text)) or not text.isascii() or text == "?"
    return is_sign and text not in known.SYMBOLS and text not in _INFIX


def _is_placeholder(atoms: list[Atom]) -> bool:
    """A dot, or a gradient that is known by its index alone."""
    return len(atoms) == 1 and (
        atoms[0].symbol == r"\cdot" or (atoms[0].symbol == r"\nabla" and bool(atoms[0].sub))
    )


def _may_end(atoms: list[Atom]) -> bool:
    """Whether a bar after these atoms closes, as in |x| and ||.||."""
    return atoms[-1].ends_operand or _is_placeholder(atoms)


def _finished(atoms: list[Atom]) -> Row:
    """The row with \\over applied, and without braces that group nothing."""
    if not any(atom.kind == "group" or atom.symbol in _INFIX for atom in atoms):
        return tuple(atoms)
    row = tuple(map(_unbraced, atoms, [None, *atoms], [*atoms[1:], None]))
    for n, atom in enumerate(row):
        if atom.symbol in _INFIX:
            if holds(row[n + 1 :], _INFIX) or holds(row, known.ALL_RELATIONS):
                raise Refusal(
                    f"it is unclear how far {atom.text} reaches. Put braces around its two parts", atom.place
                )
            return (Atom("command", _INFIX[atom.text], row[0].place, parts=(row[:n], row[n + 1 :])),)
    return row


def _unbraced(atom: Atom, before: Atom | None, after: Atom | None) -> Atom:
    if atom.kind != "group" or len(atom.parts[0]) != 1 or (before and before.symbol in known.ELEMENTARY):
        return atom
    inner = atom.parts[0][0]
    is_in_numeral = inner.symbol == "," and all(each and each.kind == "number" for each in (before, after))
    if (inner.sub and atom.sub) or (inner.sup and atom.has_scripts) or is_in_numeral:
        return atom
    scripts = {"sub": atom.sub or inner.sub, "sup": atom.sup or inner.sup}
    return replace(inner, gap=max(atom.gap, Gap.SPACE), primes=atom.primes + inner.primes, **scripts)  # type: ignore[arg-type]
