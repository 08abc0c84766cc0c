"""For a survey: a nabla that acts on nothing, and an accent over a raised index, only name a symbol."""

import re
from dataclasses import replace

from boundkit.syntax.names import NABLA
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds
from boundkit.syntax.tex.maths.scripts import INDEX, ROUNDS
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.usage import looks_like_function

_TRANSPOSES = ([r"\top"], ["T"], ["T_sf"])


def with_marked_symbols(formula: Row) -> Row:
    atoms = [atom for row in all_rows(formula) for atom in row]
    has_mark = any(atom.symbol == r"\nabla" or atom.text in known.ACCENTS for atom in atoms)
    raised = {(atom.text, atom.sup[0].text) for atom in atoms if atom.sup}
    return marked if has_mark and (marked := _marked(formula, raised)) != formula else formula


def _marked(row: Row, raised: set[tuple[str, str]]) -> Row:
    """A formula that has a script both under an accent and after it, as `raised` shows, tells them apart."""
    done: list[Atom] = []  # From the right, so that both factors of an outer product are seen as symbols.
    for atom in reversed(row):
        rest = tuple(later for later in done[:-5:-1] if later.symbol not in ("&", r"\\"))
        if (estimate := _as_estimate(atom)) and (estimate.text, estimate.sup[0].text) not in raised:
            atom = estimate
        atom = _as_gradient(atom, rest) or atom
        if atom.sup or (atom.parts and atom.text not in known.ACCENTS):
            parts = (
                atom.parts if atom.text in known.ACCENTS else tuple(_marked(p, raised) for p in atom.parts)
            )
            atom = replace(atom, parts=parts, sup=_marked(atom.sup, raised))
        done.append(atom)
    return tuple(reversed(done))


def _under_accent(atom: Atom) -> Atom | None:
    """The one atom under an accent, with the scripts of both."""
    if atom.kind != "command" or atom.text not in known.ACCENTS or len(atom.parts[0]) != 1:
        return None
    (inner,) = atom.parts[0]
    if (inner.sub and atom.sub) or (inner.sup and atom.sup) or atom.primes:
        return None
    return replace(
        inner, sub=inner.sub or atom.sub, sup=inner.sup or atom.sup, place=atom.place, gap=atom.gap
    )


def _as_gradient(atom: Atom, rest: Row) -> Atom | None:
    """The gradient of round t. With a 2 above it may be a Hessian, and with an x below a divergence."""
    sign = _under_accent(atom) or atom
    if sign.symbol != r"\nabla" or not sign.sub or sign.primes:
        return None
    is_transposed = [part.text for part in sign.sup] in _TRANSPOSES
    if (sign.sup and not is_transposed) or not (sign.sub[0].text in ROUNDS or sign.sub[0].kind == "number"):
        return None
    operand = rest[holds(rest[:1], known.TIMES) :][:2]
    is_value = len(operand) == 2 and operand[0].kind == "name" and operand[1].is_bracket
    if is_value and looks_like_function(operand[0].text):
        return None
    is_outer = bool(rest and rest[0].text.startswith(NABLA) and rest[0].sup)
    if rest and rest[0].starts_operand and not (is_transposed or is_outer):
        return None
    name = NABLA if sign is atom else f"{NABLA}_{known.ACCENTS[atom.text]}"
    return replace(sign, kind="name", text=name, sup=(Atom("symbol", r"\top", atom.place),) * is_transposed)


def _as_estimate(atom: Atom) -> Atom | None:
    """The t of a hat over l^t is no exponent of l hat. A bar over X^k is left alone, as a moment."""
    letter = _under_accent(atom) if atom.text in (r"\hat", r"\tilde") else None
    if not letter or letter.kind != "name" or letter.text == "e" or not atom.parts[0][0].sup:
        return None
    first, *shift = letter.sup
    script = "".join(part.text + "_" * part.has_scripts for part in letter.sup)
    if not re.fullmatch(r"[ijkst]([-+]1)?|\*|\\star", script):
        return None
    first = first if first.symbol else replace(first, style=INDEX)
    return replace(letter, text=f"{letter.text}_{known.ACCENTS[atom.text]}", sup=(first, *shift))
