"""What the scripts of a letter are: labels that belong to its name, indices, or an exponent."""

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from typing import NamedTuple

from boundkit.syntax.names import ACCENTS, FONTS, GREEK, LABELS, STARS, VARIANT_LETTERS, Spelling, is_label
from boundkit.syntax.symbols import JOINED, LOWER
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, split
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.usage import family_of

ROUNDS = (*"ijknstT", "tau")  # The usual letters that count.
INDEX = "index"  # The style of a raised letter that is known to be no exponent.
_STARS = ("*", r"\star")
_SIGNS = {"+": "plus", "-": "minus", r"\dagger": "dagger", r"\perp": "perp", r"\circ": "circ"}
_SIGNS |= {r"\sharp": "sharp", r"\infty": "infty"}
_IN_WORDS = str.maketrans({"*": "star", "+": "plus"})
_SUBSCRIPT_WORDS = {**_SIGNS, **{command: command[1:] for command in known.EXTREMES}}
_RAISED_INDEX = re.compile(r"[01cefgouvwABCFGPQSUVWXYZ]|theta|phi|psi|([h-nrstzKT]|tau|ell)([-+][0-9])?")
# An upright d, e or T is a differential, a constant or a transpose, and no second symbol.
_UPRIGHT_MEANINGS = frozenset("deiT")


class Scripts(NamedTuple):
    """`indices` are the lower ones, each with its place. `power` is what is left of the superscript."""

    name: str
    indices: list[tuple[str, Row]]
    power: Row


def bare(atom: Atom) -> Atom:
    return replace(atom, sub=(), sup=(), primes=0)


def scripts_of(atom: Atom, bound: Set[str] = frozenset()) -> Scripts:
    """A word in italics that holds a `bound` letter counts as indices, unless it is a usual label."""
    if not atom.has_scripts:
        return Scripts(atom.text, [], ())
    if (
        len(atom.sub) == 1
        and not atom.sup
        and not atom.primes
        and _is_plain(atom.sub[0])
        and not atom.sub[0].style
    ):
        return Scripts(atom.text, [(LOWER, atom.sub)], ())  # Most others are such.
    labels: list[str] = []
    indices: list[tuple[str, Row]] = []
    pieces = split(atom.sub, ",") if atom.sub else []
    for piece in pieces:
        # A_{*, i} is a column and A_{i, *} a row, and a name does not show where its label stood.
        is_column = piece is pieces[0] and holds(piece, (*_STARS, *_SIGNS)) and len(pieces) == 2
        if (label := _label(piece, bound)) and not (is_column and not _label(pieces[1], bound)):
            labels.append(label)
        else:
            indices += _indices(piece)
    power, primes = atom.sup, atom.primes
    while power and power[0].symbol in (*_STARS, r"\prime") and not power[0].has_scripts:
        primes += power[0].symbol == r"\prime"
        labels += [power[0].style or "star"] * (power[0].symbol in _STARS)
        power = power[1:]
    if atom.text != "e" and (label := _raised_label(power)):
        labels, power = ["up", label, *labels], ()
    labels.sort(key=lambda label: label in STARS.values())
    return Scripts("_".join([atom.text, *labels, *["prime"] * primes]), indices, power)


def _word(atom: Atom) -> str:
    """The label that an upright word spells."""
    if atom.has_scripts or not (atom.kind == "prose" or (atom.kind == "name" and atom.style == "word")):
        return ""
    has_letter = atom.kind == "prose" and re.search(r"\b[b-z]\b", atom.text)
    word = re.sub("[^A-Za-z0-9]", "", atom.text.translate(_IN_WORDS))
    return word if len(word) > 1 and not has_letter else ""


def _label(row: Row, bound: Set[str]) -> str:
    if len(row) == 1 and row[0].symbol and not row[0].has_scripts:
        return (
            (row[0].style or "star") if row[0].symbol in _STARS else _SUBSCRIPT_WORDS.get(row[0].symbol, "")
        )
    if len(row) == 1:
        word = _word(row[0])
        return "" if _is_upright_pair(row[0]) and not bound.isdisjoint(word) else word
    word = "".join(atom.text for atom in row)
    is_italic_word = (
        all(map(_is_plain, row)) and all(atom.text not in GREEK for atom in row) and is_label(word)
    )
    return word if is_italic_word and (word in LABELS or bound.isdisjoint(word)) else ""


def _is_upright_pair(atom: Atom) -> bool:
    """As in x_{\\mathrm{ij}}, which may be two indices."""
    return atom.kind == "name" and bool(re.fullmatch("[a-z]{2}", _word(atom))) and atom.text not in LABELS


def _raised_label(row: Row) -> str:
    if len(row) > 2 and all(map(_is_plain, row)) and (word := "".join(a.text for a in row)).lower() in LABELS:
        return word
    if len(row) != 1 or row[0].has_scripts:
        return ""
    return _SIGNS.get(row[0].symbol, "") or _word(row[0])


def _is_plain(atom: Atom) -> bool:
    is_letter = atom.kind == "name" and (len(atom.text) == 1 or atom.text in GREEK)
    return (is_letter or atom.kind == "number") and not atom.has_scripts


def _indices(row: Row) -> list[tuple[str, Row]]:
    """a_{ij} and a_{1j} have two indices, and a_{2t} one."""
    if len(row) == 1 and _is_upright_pair(row[0]):
        row = tuple(replace(row[0], text=letter, style="") for letter in row[0].text)
    is_multiple = len(row) == 2 and row[0].kind == "number" and row[0].text not in "01"
    # So has P_{ss'}, and so has a_{i_1 i_2}.
    is_alike = len({atom.text for atom in row}) == 1 or all(atom.sub for atom in row)
    are_letters = all(_is_plain(replace(atom, sub=() if is_alike else atom.sub, primes=0)) for atom in row)
    if len(row) < 2 or is_multiple or not are_letters:
        return [(LOWER, row)]
    return [(JOINED if position else LOWER, (atom,)) for position, atom in enumerate(row)]


def flat(atom: Atom) -> str | None:
    """The name with its lower indices, if those are letters or numerals: x_t for x_t^2."""
    if not atom.has_scripts:
        return atom.text
    scripts = scripts_of(atom)
    if not all(len(index) == 1 and _is_plain(index[0]) for _, index in scripts.indices):
        return None
    written = "".join(("" if place == JOINED else "_") + index[0].text for place, index in scripts.indices)
    return Spelling.of(scripts.name).with_indices(written) if written else scripts.name


def plain_name(atom: Atom) -> str | None:
    """The name of an atom that is a variable and nothing more."""
    return flat(atom) if atom.kind == "name" and not scripts_of(atom).power else None


def family(atom: Atom) -> str:
    if not atom.has_scripts:
        return family_of(atom.text)
    return family_of(flat(atom) or Spelling.of(scripts_of(atom).name).with_indices("_t"))


def is_bold(atom: Atom) -> bool:
    return atom.kind == "name" and not {"bold", "vec"}.isdisjoint(atom.text.split("_")[1:])


def is_set(atom: Atom) -> bool:
    return atom.kind == "name" and not {"cal", "scr"}.isdisjoint(atom.text.split("_")[1:])


def is_upper_index(script: Row) -> bool:
    """A superscript that is no exponent: x^{(t)}, S^{i,u}, V^\\pi."""
    if holds(script, ","):
        return True
    if len(script) != 1:
        return False
    only = script[0]
    if only.text in ("( )", "[ ]") and not only.has_scripts:
        inside = only.parts[0]
        is_shift = len(inside) == 3 and inside[0].kind == "name" and inside[1].symbol in known.SIGNS
        # An exponent such as 2k needs no brackets.
        return is_shift or holds(inside, ",") or len(inside) == 1 or all(map(_is_plain, inside))
    return only.kind == "name" and only.text.partition("_")[0] == "pi"


def may_be_raised_index(script: Row) -> bool:
    """As in x^t, x^{t+1} and x^1."""
    return bool(_RAISED_INDEX.fullmatch("".join(atom.text + "_" * atom.has_scripts for atom in script)))


def may_be_operation(atom: Atom) -> bool:
    """x^+ may be a positive part, \\dot x a derivative and n^{\\mathrm{VC}} a power, or else new letters."""
    raised = _raised_label(atom.sup)
    is_part = len(atom.sub) == 1 and atom.sub[0].symbol in known.SIGNS
    is_special = "dot" in atom.text.split("_")[1:] or (atom.text, atom.style) == ("i", "word")
    return atom.text != "e" and (is_special or is_part or bool(raised and raised.lower() not in LABELS))


def variants(atom: Atom) -> Iterator[tuple[str, str]]:
    """How an atom is set, in each respect that its name does not show."""
    letter = Spelling.of(atom.text)
    if letter.base in VARIANT_LETTERS or is_set(atom):
        yield _shape_key(atom), "variant" if atom.style == "variant" else "usual"
    elif len(atom.text) == 1 and atom.text not in _UPRIGHT_MEANINGS:
        yield atom.text, "upright" if atom.style == "word" else "usual"
    for place, script in (("_", atom.sub), ("^", atom.sup)):
        for star in (part for part in script if part.symbol in _STARS):
            yield _star_key(atom), place + star.text
    if way := _pair_way(atom.sub):
        yield f"the indices of {atom.text}", way
    if letter.marks:
        yield atom.text, "mark"
    if len(atom.sub) == 1 and (word := _word(atom.sub[0])) in (*ACCENTS, *FONTS):
        yield f"{atom.text}_{word}", "label"


def _pair_way(script: Row) -> str:
    """How two indices are written: a_{i,j} or a_{ij}. In a_{12} and a_{2j} there may be one."""
    if len(script) == 3 and script[1].symbol == ",":
        return "parted"
    if len(script) == 2 and all(map(_is_plain, script)):
        return "joined" if len(_indices(script)) == 2 else "doubtful"
    return "doubtful" if len(script) == 1 and re.fullmatch("[1-9]{2}", script[0].text) else ""


def _parted(script: Row) -> Row:
    first, second = (
        script if len(script) == 2 else (replace(script[0], text=digit) for digit in script[0].text)
    )
    return first, Atom("symbol", ",", first.place), second


def _shape_key(atom: Atom) -> str:
    return atom.text if is_set(atom) else Spelling.of(atom.text).base


def _star_key(atom: Atom) -> str:
    return f"{atom.text} with {len(scripts_of(atom).indices)} indices"


def variants_in(atoms: Iterable[Atom]) -> frozenset[tuple[str, str]]:
    return frozenset(variant for atom in atoms if atom.kind == "name" for variant in variants(atom))


def distinguished(row: Row, seen: Set[tuple[str, str]]) -> Row:
    """The row with a name of its own for each symbol that shares one with another in its scope."""
    return tuple(_distinguished(atom, seen) for atom in row)


def _distinguished(atom: Atom, seen: Set[tuple[str, str]]) -> Atom:
    if len(atom.sub) == 1 and atom.sub[0].kind == "name" and len(atom.sub[0].text) == 1:
        atom = replace(atom, sub=(replace(atom.sub[0], style=""),))  # An upright index is that index.
    if atom.parts or atom.has_scripts:
        parts = tuple(distinguished(part, seen) for part in atom.parts)
        atom = replace(
            atom, parts=parts, sub=distinguished(atom.sub, seen), sup=distinguished(atom.sup, seen)
        )
    if atom.kind != "name":
        return atom
    text, sub, sup = atom.text, atom.sub, atom.sup
    for key, way in variants(atom):
        if way == "variant" and (key, "usual") in seen:
            text = text.replace("_cal", "_scr") if is_set(atom) else "var" + text
        elif way == "upright" and (key, "usual") in seen:
            text += "_rm"
        elif way in ("joined", "doubtful"):
            is_pair = (key, "parted") in seen or (way == "doubtful" and (key, "joined") in seen)
            sub = _parted(sub) if is_pair else sub
        elif way == "label" and (key, "mark") in seen:
            sub = (replace(sub[0], text=sub[0].text.upper()),)
        elif way in STARS and way != next(first for first in STARS if (key, first) in seen or first == way):
            sub, sup = (
                tuple(
                    replace(part, style=STARS[way]) if place + part.symbol == way else part for part in script
                )
                for place, script in (("_", sub), ("^", sup))
            )
    return replace(atom, text=text, sub=sub, sup=sup)
