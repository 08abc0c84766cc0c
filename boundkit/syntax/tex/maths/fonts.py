"""What a font, an accent or \\text makes of its argument: a name, an operator or prose."""

import re
from dataclasses import replace

from boundkit.syntax.names import GREEK
from boundkit.syntax.tex.maths.atoms import CONNECTIVES, Atom, Row
from boundkit.syntax.tex.maths.scripts import is_bold, is_upper_index
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.tokens import Token

_OPERATOR_NAMES = {
    **dict.fromkeys(["E_bb", "E_bold", "E_sf", "E", "Ex"], known.EXPECTATION),
    **dict.fromkeys(["P_bb", "P_bold", "P_sf", "P", "Pr", "Prob", "Pr_bold"], known.PROBABILITY),
    **dict.fromkeys(["1_bb", "1_bold", "I_bb"], known.INDICATOR),
    **{name[1:]: name for name in known.ELEMENTARY | known.EXTREMES},
    **{name: f"\\{name.lower()}" for name in ("Sup", "Argmin", "Argmax", "ArgMin", "ArgMax")},
    **{name: f"\\{name}" for name in ("arg", "argmin", "argmax", "lim", "det")},
}


def upright(word: str, like: Atom, style: str, scripts: Atom | None = None) -> Atom:
    if scripts:
        return replace(upright(word, like, style), sub=scripts.sub, sup=scripts.sup, primes=scripts.primes)
    word = word.removesuffix("_sf") if len(word.removesuffix("_sf")) > 1 else word
    if word in _OPERATOR_NAMES:
        return Atom("symbol", _OPERATOR_NAMES[word], like.place, like.gap, style=word)
    if CONNECTIVES.fullmatch(word) and style == "word":
        return Atom("prose", word, like.place, like.gap)
    return Atom("name", word, like.place, like.gap, style=style)


def upright_words(token: Token) -> Atom:
    prose = Atom("prose", token.words, token.place, token.gap)
    if re.fullmatch(r"[0-9]+", token.words):
        return replace(prose, kind="number")
    return upright(token.words, prose, "word") if re.fullmatch("[A-Za-z][A-Za-z0-9]*", token.words) else prose


def in_font(command: Atom) -> Atom:
    row, font = command.parts[0], known.FONTS[command.text]
    if len(row) == 1 and row[0].kind == "group" and not row[0].has_scripts:
        return in_font(replace(command, parts=row[0].parts))
    style = "operator" if command.text == r"\operatorname" else "word"
    last = row[-1] if row else command
    is_word = all(
        (atom.kind == "number" or (atom.kind == "name" and len(atom.text) == 1))
        and (atom is last or not atom.has_scripts)
        for atom in row
    )
    word = "".join(atom.text for atom in row)
    if len(row) == 1 and row[0].kind in ("name", "number") and font:
        letter, mark, accents = word.partition("_")
        marked = f"{letter}_{font}{mark}{accents}"
        atom = (
            upright(marked, command, "variant" * (command.text == r"\mathscr"))
            if marked in _OPERATOR_NAMES or last.kind == "name"
            else last
        )
    elif len(row) == 1 and row[0].kind == "name" and len(word) > 1 and style == "operator":
        return replace(row[0], style=row[0].style or style, gap=command.gap)
    elif len(row) == 1 and (row[0].kind == "symbol" or word.endswith("_bb")):
        return replace(row[0], gap=command.gap)
    elif [atom.symbol for atom in row] in ([r"\arg", r"\min"], [r"\arg", r"\max"]):
        return replace(last, text=r"\arg" + last.text[1:], gap=command.gap)
    elif font not in ("", "sf") and len(row) == 2 and is_word and word not in ("Pr", "KL"):
        return replace(
            command,
            kind="group",
            text="",
            parts=(tuple(in_font(replace(command, parts=((atom,),))) for atom in row),),
        )
    elif is_word and word[:1].isalpha() and "." not in word:
        if style == "word" and any(part.gap for part in row[1:]) and word not in _OPERATOR_NAMES:
            return Atom("prose", "".join(" " * bool(a.gap) + a.text for a in row), command.place, command.gap)
        atom = upright(word, command, style)
    elif style == "word" and re.fullmatch(r"([a-z]\.){2,3}", word):  # s.t., a.s., i.i.d.
        return Atom("prose", word, command.place, command.gap)
    elif not font and all(atom.kind not in ("name", "opaque") or atom.text in GREEK for atom in row):
        return replace(command, kind="group", text="")
    elif font == "bold" and _is_expression(row):
        return replace(command, kind="group", text="", parts=(_in_bold(command, row),))
    else:
        return command
    return replace(atom, sub=last.sub, sup=last.sup, primes=last.primes)


def _is_expression(row: Row) -> bool:
    """Sums and products of letters. A bold 1 may be a vector, and the t of a bold x(t) is the plain t."""
    shape = "".join("a" if atom.kind == "name" and not atom.has_scripts else " " for atom in row)
    if not row or "aaa" in shape:  # A word.
        return False
    return all(
        (atom.kind == "name" and atom.style in ("", "variant") and atom.text not in ("E", "P"))
        or (atom.symbol in (*known.SIGNS, r"\cdot") and len(row) > 1)
        or (atom.text == "( )" and not (before and before.kind == "name") and _is_expression(atom.parts[0]))
        for before, atom in zip([None, *row], row, strict=False)
    )


def _in_bold(command: Atom, row: Row) -> Row:
    return tuple(
        in_font(replace(command, parts=((atom,),), place=atom.place, gap=atom.gap))
        if atom.kind == "name" and not is_bold(atom)
        else replace(atom, parts=tuple(_in_bold(command, part) for part in atom.parts))
        for atom in row
    )


def accented(command: Atom) -> Atom:
    match command.parts:
        case ((Atom(kind="symbol", style="P_bold" | "E_bold") as letter,),) if command.text in known.ACCENTS:
            matrix = replace(letter, kind="name", text=letter.style, style="")
            return accented(replace(command, parts=((matrix,),)))
        # A bar over X^2 is no square of a bar, but a raised index may stand under the accent or beside it.
        case ((Atom(kind="name") as name,),) if command.text in known.ACCENTS and (
            not name.sup or (is_upper_index(name.sup) and name.sup[0].is_bracket)
        ):
            text = f"{name.text}_{known.ACCENTS[command.text]}"
            return replace(name, text=text, place=command.place, gap=command.gap)
    return command
