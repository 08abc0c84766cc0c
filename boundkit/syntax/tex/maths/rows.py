"""Puts a row in order before it is read: line breaks, idle braces, and numerals."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, split
from boundkit.syntax.tex.maths.fonts import upright
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.tokens import Gap
from boundkit.syntax.usage import looks_like_function

_COMPOUNDS = (r"\arg\min", r"\arg\max", r"\lim\inf", r"\lim\sup")
_WITH_INITIAL = known.words("Var Cov Corr Pr Prob KL Tr Ent Exp")
_LOOSE = known.ALL_RELATIONS | {",", "&", r"\\"}


def tidied(row: Row) -> Row:
    row = _with_names(_with_initials(tuple(_numerals(joined(row)))))
    for atom in row:
        if atom.kind == "broken":
            raise Refusal(atom.text, atom.place)
    for at in range(len(row) - 1):
        _refuse_unclear_number(row[at : at + 4])
    bars = [at for at, atom in enumerate(row) if atom.text == r"\lvert \rvert"]
    for first, second in (pair for pair in pairwise(bars) if not holds(row[slice(*pair)], known.SIGNS)):
        if (
            second > first + 1
            and row[second - 1].ends_operand
            and holds(row[second].parts[0][:1], known.SIGNS)
        ):
            raise Refusal(r"these bars may be nested. Write them with \left and \right", row[second].place)
    if len(row) > 1 and row[-1].text == "( )" and row[-1].gap and row[-2].kind not in ("name", "symbol"):
        inside = row[-1].parts[0]
        if len(inside) == 1 and inside[0].kind == "number" and not (inside[0].sup or row[-1].has_scripts):
            raise Refusal(r"this may be a factor or an equation's number. Use \cdot, or \tag", row[-1].place)
    if len(row) > 1 and row[1].gap >= Gap.WORD and row[1].starts_operand and is_label(row[0], "[a-c]|i+|iv"):
        raise Refusal(r"this may be a factor or a label. Use \cdot, or \tag", row[0].place)
    if len(row) > 1 and row[-1].gap >= Gap.WORD and (row[-1].symbol == "!" or is_label(row[-1], "[A-Z]{2,}")):
        raise Refusal(r"this may be a remark. Put it in \text, or remove the space", row[-1].place)
    return row


def is_label(atom: Atom, pattern: str) -> bool:
    if atom.text != "( )" or atom.has_scripts or any(part.has_scripts for part in atom.parts[0]):
        return False
    return bool(re.fullmatch(pattern, "".join(part.text for part in atom.parts[0])))


def _with_initials(row: Row) -> Row:
    """\\mathbb{V}\\mathrm{ar} is one word. But \\mathbb{P}r may be a kernel times a reward."""
    for at, atom in enumerate(row):
        initial, _, font = (atom.style if atom.kind == "symbol" else atom.text).partition("_")
        for end in (at + 2, at + 3) if font in ("bb", "bold", "sf") else ():
            *first, last = letters = row[at:end]
            word = initial + "".join(letter.text for letter in letters[1:])
            is_whole = all(each.kind == "name" and each.gap < Gap.WORD for each in letters[1:])
            is_evident = last.style == "word" or (len(word) > 2 and font == "bb")
            if word in _WITH_INITIAL and is_whole and is_evident and not any(a.has_scripts for a in first):
                return (*row[:at], upright(word, atom, "word", scripts=last), *_with_initials(row[end:]))
    return row


def _with_names(row: Row) -> Row:
    """KL(Q \\| P) is no product of K and L, and \\arg\\min is one operator."""
    atoms: list[Atom] = []
    for atom in map(_as_letter_or_operator, row, [*row[1:], None]):
        if atoms and not atoms[-1].has_scripts and atoms[-1].symbol + atom.symbol in _COMPOUNDS:
            atom = replace(atom, text=atoms.pop().text + atom.text[1:])
        letters = atoms[-2:] if atom.is_bracket and holds(atom.parts[0], [r"\|", "|", ","]) else []
        word = "".join(letter.text for letter in letters if not letter.has_scripts and len(letter.text) == 1)
        if word in ("KL", "kl", "TV") and len(letters) == 2 and not letters[1].gap:
            atoms[-2:] = [replace(letters[0], text=word, style="word")]
        atoms.append(atom)
    return tuple(atoms)


def _as_letter_or_operator(atom: Atom, following: Atom | None) -> Atom:
    if atom.kind == "symbol":
        return _as_letter(atom, following)
    if not following or not following.starts_operand:
        return atom
    if atom.sub and (operator := known.OTHER_OPERATORS.get(atom.text.replace(" ", ""))):
        return replace(atom, kind="symbol", text=operator)
    is_accent = atom.kind == "command" and atom.text in known.ACCENTS
    if is_accent and len(atom.parts[0]) == 1 and not (atom.sub and atom.parts[0][0].sub):
        (inner,) = atom.parts[0]
        if inner.symbol == known.EXPECTATION or (inner.symbol == known.PROBABILITY and following.is_bracket):
            # A mean with an accent is one under a law of its own.
            law, scripts = Atom("name", f"P_{known.ACCENTS[atom.text]}", atom.place), atom.sub or inner.sub
            sub = (law, Atom("symbol", ",", atom.place), *scripts) if scripts else (law,)
            return replace(inner, sub=sub, sup=atom.sup or inner.sup, primes=atom.primes + inner.primes)
    return atom


def _as_letter(atom: Atom, following: Atom | None) -> Atom:
    """A P or an E in a font of its own is a letter where it acts on nothing, such as a matrix or a law."""
    if atom.symbol not in (known.PROBABILITY, known.EXPECTATION) or atom.style[:2] not in (
        "P",
        "P_",
        "E",
        "E_",
    ):
        return atom
    is_mean = atom.text == known.EXPECTATION
    acts = following and (following.is_bracket or (is_mean and following.starts_operand))
    return atom if acts or atom.style == "E_bb" else replace(atom, kind="name", text=atom.style, style="")


def without_idle_braces(row: Row) -> Row:
    """Braces do not print, so they may group only what would be read together without them."""
    if all(atom.kind != "group" for atom in row):
        return row
    atoms: list[Atom] = []
    for at, atom in enumerate(row):
        inside = without_idle_braces(atom.parts[0]) if atom.kind == "group" else ()
        before = atoms[-1].text if atoms else ","
        after = row[at + 1].text if at + 1 < len(row) else ","
        is_sum = holds(inside, known.SIGNS | known.ALL_RELATIONS)
        if inside and atom.has_scripts and len(inside) > 1 and not _is_value(inside):
            atoms.append(_unseen_braces(atom))
            continue
        if is_sum:
            is_free = before in _LOOSE | {"+"} or inside[0].symbol in known.SIGNS | known.ALL_RELATIONS
            if atom.has_scripts or not is_free or after not in _LOOSE | known.SIGNS | {"."}:
                atoms.append(_unseen_braces(atom))
                continue
        # Braces that end on a sum sign only set it smaller, and what it acts on follows them.
        is_open = holds(inside[-1:], known.LARGE_OPERATORS)
        is_unit = (
            atom.has_scripts
            or before in known.ELEMENTARY | {"/"}
            or (holds(inside, known.LARGE_OPERATORS | {"/"}) and not is_open)
        )
        if inside and (is_sum or not is_unit) and not holds(inside, ","):
            atoms += [replace(inside[0], gap=max(atom.gap, inside[0].gap, Gap.SPACE)), *inside[1:]]
        else:
            atoms.append(atom)
    return tuple(atoms)


def _is_value(row: Row) -> bool:
    """A power of f(x) is the same with braces or without. One of 2(1 + x) is not."""
    if not row[-1].is_bracket or row[0].kind == "number" or row[0].text == r"\frac":
        return False
    return bool(row[0].symbol) or looks_like_function(row[0].text) or not holds(row[-1].parts[0], known.SIGNS)


def _unseen_braces(group: Atom) -> Atom:
    cause = "braces do not print, so a reader sees no group here. Put round brackets in their place"
    return Atom("broken", cause, group.place)


def joined(row: Row) -> Row:
    """The row without alignment marks and line breaks, which stand next to an operator."""
    atoms: list[Atom] = []
    last: Atom | None = None
    is_broken = False
    for atom in without_idle_braces(row):
        if atom.symbol in ("&", r"\\"):
            is_broken |= atom.symbol == r"\\"
            continue
        if is_broken and last:
            if last.ends_operand and atom.starts_operand:
                raise Refusal(
                    r"this line does not say how it joins the last. Start it with \times or +", atom.place
                )
            if last.symbol == atom.symbol == "-":
                raise Refusal("a minus on both sides of a line break may be one or two. Keep one", atom.place)
        if not (is_broken and last and last.symbol == atom.symbol != ""):
            atoms.append(atom)
        last, is_broken = atom, False
    return tuple(atoms)


def _numerals(row: Row) -> Iterator[Atom]:
    """Joins 10{,}000, 10\\,000 and 0{,}5."""
    at = 0
    while at < len(row):
        atom, at = row[at], at + 1
        if atom.kind == "number" and len(atom.text) > 1 and atom.text[0] == "0" and atom.text[1] != ".":
            raise Refusal("a number starts with 0 here. Write thousands as 10{,}000 or 10000", atom.place)
        while atom.kind == "number" and not atom.has_scripts and "." not in atom.text and at < len(row):
            has_comma = row[at].kind == "group" and [part.text for part in row[at].parts[0]] == [","]
            following = row[at + has_comma : at + has_comma + 1]
            if not following or following[0].kind != "number":
                break
            is_thousand = len(following[0].text.partition(".")[0]) == 3 and atom.text != "0"
            if not is_thousand and (not has_comma or "." in following[0].text):
                break
            text = atom.text + ("" if is_thousand else ".") + following[0].text
            atom, at = replace(following[0], text=text, place=atom.place, gap=atom.gap), at + has_comma + 1
        yield atom


def _refuse_unclear_number(atoms: Row) -> None:
    first, second, *others = atoms
    if second.kind == "number" and first.sup and second.text[0] == "." and not second.gap:
        raise Refusal("TeX raises only the first digit. Put the whole exponent in braces", second.place)
    if first.has_scripts:
        return
    if first.kind == "name" and second.kind == "number" and not second.gap and not second.sup:
        raise Refusal(
            f"{second.text} may be a subscript or a factor. Write _{{{second.text}}}, or \\cdot", second.place
        )
    if first.kind != "number":
        return
    if second.kind == "number":
        raise Refusal(r"two numbers stand side by side. Join them, or put \cdot between them", second.place)
    is_numeric = all(len(part) == 1 and part[0].kind == "number" and not part[0].sup for part in second.parts)
    if second.text == r"\frac" and is_numeric:
        raise Refusal(
            r"this may be a mixed number or a product. Put + or \cdot before the fraction", second.place
        )
    exponent = others[1:] if others and others[0].symbol in known.SIGNS else others[:1]
    is_glued = not any(atom.gap or before.has_scripts for before, atom in pairwise(atoms))
    if second.text in ("e", "E") and is_glued and exponent and exponent[0].kind == "number":
        raise Refusal(
            r"this may be a power of ten or hold the constant e. Write 10^{...}, or add spaces", first.place
        )


def bracketed(row: Row) -> Atom:
    return Atom("fence", "( )", row[0].place, parts=(row,))


def listed(row: Row, *separators: str) -> list[Row]:
    """The members of a list, in which a comma may be missing on one side of the dots."""
    members = split(row, ",", *separators)
    if len(members) == 1 or not holds(row, [r"\dots"]):
        return members
    parted: list[Row] = []
    for member in members:
        if len(member) > 1 and member[0].symbol == r"\dots" and member[1].starts_operand:
            parted += [member[:1], member[1:]]
        elif len(member) > 1 and member[-1].symbol == r"\dots" and member[-2].ends_operand:
            parted += [member[:-1], member[-1:]]
        else:
            parted.append(member)
    return parted
