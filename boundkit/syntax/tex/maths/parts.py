"""A row as formulas and the words, punctuation and wide gaps between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from boundkit.syntax.phrases.pieces import Words, normalised
from boundkit.syntax.phrases.reasons import is_led
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.tokens import Gap

_IN_WORDS = {
    **{mark: mark for mark in ",;:"},
    ".": ";",
    r"\forall": "for all",
    r"\exists": "there exists",
    r"\Rightarrow": "implies",
    r"\Leftrightarrow": "iff",
    r"\Leftarrow": "is implied by",
}
_JUNCTIONS = {r"\land": "and", r"\lor": "or"}
_EVENT_JUNCTIONS = {**_JUNCTIONS, r"\wedge": "and", r"\vee": "or"}
_LEVELS = {r"\ge": "at least", r"\le": "at most", ">": "greater than", "<": "less than"}
_KEYWORD = re.compile(
    r"[,;:]|(and|or|for|if|iff|when|whenever|where|with|provided|assuming|given|such that|st|so|then|"
    r"hence|thus|therefore|let|suppose|assume|is|are|be|has|have|wp|whp|as|ae|almost|eventually|"
    r"in expectation|implies|is implied by|subject to|"
    r"on|under|there|holds?|valid|which|uniformly|simultaneously|otherwise|else|mod|modulo|ie|that is|we)\b"
)


@dataclass(frozen=True)
class Part:
    """It `is_apart` after a quad or in a new column, and `is_aside` in any column after the second.

    One that `is_aligned` has an & of its own, as a second statement on the line does.
    """

    piece: Row | Words
    is_apart: bool = False
    is_aside: bool = False
    is_aligned: bool = False

    @property
    def row(self) -> Row:
        return () if isinstance(self.piece, Words) else self.piece

    @property
    def words(self) -> str:
        return self.piece.text if isinstance(self.piece, Words) else ""

    @property
    def place(self) -> int:
        return self.piece.place if isinstance(self.piece, Words) else self.piece[0].place


def has_relation(row: Row) -> bool:
    return holds(row, known.ALL_RELATIONS)


def is_keyword(words: str) -> bool:
    """Whether the words start as a phrase of the grammar does."""
    return bool(_KEYWORD.match(normalised(words)))


def _is_words(atom: Atom, after_operand: bool, is_apart: bool, following: Atom | None) -> bool:
    """Whether upright text is prose, or the name of a quantity."""
    if atom.kind == "name" and atom.style == "word" and len(atom.text) > 1 and not atom.has_scripts:
        is_applied = following and (following.is_bracket or following.symbol not in ("", ",", ".", "&"))
        return after_operand and is_apart and not is_applied
    if atom.kind != "prose":
        return False
    said = normalised(atom.text)
    if atom.style == "outside" or not said or is_keyword(said) or is_led(said):
        return True
    if after_operand and not (is_apart or " " in said or atom.text.strip()[0] in "([-"):
        raise Refusal(rf"'{said}' may be a factor or a remark. Put \cdot or \quad before it", atom.place)
    return after_operand


def _is_remark(bracket: Atom, before: Atom | None) -> bool:
    """Whether a bracket starts with prose, and is no argument of the name before it."""
    first = (
        bracket.parts[0][0] if bracket.is_bracket and bracket.parts[0] and not bracket.has_scripts else None
    )
    if first is None or (before and (not before.ends_operand or before.symbol == known.PROBABILITY)):
        return False
    is_prose = first.kind == "prose" and (is_led(first.text) or is_keyword(first.text))
    return is_prose or (first.symbol == r"\forall" and before is not None and before.kind != "name")


def _is_glued(rest: Row) -> bool:
    """Whether an operand follows with no space, and is no letter of an abbreviation such as a.s."""
    is_operand = bool(rest) and rest[0].starts_operand and rest[0].kind != "prose" and not rest[0].gap
    return is_operand and len(rest) == 2 and rest[1].symbol != "."


def parted(row: Row, is_awaited: bool = False, is_event: bool = False) -> Iterator[Part]:
    """`is_awaited` says that the line before ended in an operator."""
    junctions = _EVENT_JUNCTIONS if is_event else _JUNCTIONS
    atoms: list[Atom] = []
    start, said = Part(()), ""
    marks, is_marked, has_words = 0, False, False
    for at, atom in enumerate(row):
        following = next((later for later in row[at + 1 : at + 3] if later.symbol != "&"), None)
        if atom.symbol == "&":
            marks, is_marked = marks + 1, marks > 0 or bool(following and following.kind == "prose")
            continue
        is_apart, is_marked = is_marked or atom.gap is Gap.WIDE, False
        after_operand = atoms[-1].ends_operand if atoms else not is_awaited and (is_apart or not following)
        is_subject = not atoms and (
            atom.has_scripts or bool(following and following.symbol in known.RELATIONS)
        )
        after_operand = after_operand and bool(atoms or marks or at) and not is_subject
        words = "subject to" if atom.text == "subjectto" else _IN_WORDS.get(atom.symbol, "")
        if atom.symbol in junctions and has_relation(tuple(atoms)) and has_relation(row[at:]):
            words = junctions[atom.text]
        elif not atoms and re.search("(probability|wp)$", said):
            words = words or _LEVELS.get(atom.symbol, "")
        if (
            not words
            and not (is_subject and "see ref" in atom.text)
            and _is_words(atom, after_operand, is_apart or has_words, following)
        ):
            words = atom.text
        if atom.symbol == "." and has_relation(tuple(atoms)) and _is_glued(row[at + 1 : at + 3]):
            raise Refusal(r"this full stop may be a product. Write \cdot, or add a space", atom.place)
        is_minus = is_apart and after_operand and atom.symbol == "-" and has_relation(tuple(atoms))
        if is_minus and (marks > 1 or has_relation(row[at:])):
            raise Refusal("this minus may continue the formula or start another. Remove the gap", atom.place)
        is_remark = not words and _is_remark(atom, atoms[-1] if atoms else None)
        if atoms and (words or is_remark or (is_apart and after_operand and atom.starts_operand)):
            yield replace(start, piece=tuple(atoms))
            atoms = []
        if not atoms:
            start = Part((), is_apart or is_remark, marks > 1)
        elif is_apart and atom.symbol in known.ALL_RELATIONS:
            start = replace(start, is_aligned=True)
        said = normalised(words)
        has_words |= atom.kind == "prose" and bool(words)
        if words or is_remark:
            yield replace(start, piece=Words(words, atom.place) if words else (atom,))
        else:
            atoms.append(atom)
    if atoms:
        yield replace(start, piece=tuple(atoms))
