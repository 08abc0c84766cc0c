"""Whether a raised T is a transpose or an exponent."""

from dataclasses import replace

from boundkit.syntax.names import CONSTANTS
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds, split
from boundkit.syntax.tex.maths.brackets import USUAL_FACTORS
from boundkit.syntax.tex.maths.scripts import family, is_bold
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.usage import Usage, looks_like_vector

_DISCOUNTS = frozenset(["gamma", "rho", "kappa", "eta", "q", "r"])


def is_transpose(script: Row) -> bool:
    if len(script) != 1 or script[0].has_scripts:
        return False
    return script[0].text in (r"\top", "T_sf") or (script[0].text == "T" and bool(script[0].style))


def with_transposes(row: Row, usage: Usage, is_habit: bool) -> Row:
    """The row with \\top for each plain T that is one. With `is_habit`, every raised T is."""
    atoms = list(row)
    for at, atom in enumerate(row):
        if _has_plain_t(atom) and (
            _is_row_of_values(row, at, usage)
            or (not _is_scalar(atom, usage) and (is_habit or _is_evident(row, at, usage)))
        ):
            atoms[at] = replace(atom, sup=(*atom.sup[:-1], Atom("symbol", r"\top", atom.place)))
    return tuple(atoms)


def is_habit(formula: Row, usage: Usage) -> bool:
    """Whether T is no number in scope, and some raised T is evidently a transpose."""
    rows = all_rows(formula)
    found = (
        _has_plain_t(atom) and _is_evident(row, at, usage) for row in rows for at, atom in enumerate(row)
    )
    return "T" not in usage.bare and any(found)


def _has_plain_t(atom: Atom) -> bool:
    return (
        bool(atom.sup)
        and atom.sup[-1].text == "T"
        and not atom.sup[-1].has_scripts
        and all(part.symbol in ("*", r"\star", r"\prime") for part in atom.sup[:-1])
        and (atom.kind in ("name", "fence") or atom.text in (known.INDICATOR, known.MATRIX))
    )


def _is_evident(row: Row, at: int, usage: Usage) -> bool:
    """A plain T is an exponent in \\gamma^T R and (1 - \\eta)^T x, and a transpose in w^T x."""
    atom, following = row[at], row[at + 1 : at + 2]
    if _is_scalar(atom, usage) or (atom.kind == "fence" and not atom.is_bracket):
        return False
    is_gradient = atom.is_bracket and holds(row[max(at - 2, 0) : at], [r"\nabla"])
    is_known = any(is_bold(p) or (p.kind == "name" and usage.is_vector(family(p))) for p in _parts(atom))
    is_tuple = holds(_parts(atom), ",") and not (at and row[at - 1].kind == "name")
    is_known |= is_tuple or _is_beside_itself(row, at) or any(_is_block(p, usage) for p in _parts(atom))
    if is_gradient or is_known or atom.kind not in ("name", "fence") or holds(_parts(atom), [r"\nabla"]):
        return True
    if not following or not _is_factor(following[0]) or _is_scalar(following[0], usage):
        return False
    is_unused = "T" not in usage.bare | usage.limits
    is_before_vector = is_unused or any(
        part.kind == "name" and usage.is_vector(family(part)) for part in _parts(following[0])
    )
    if usage.is_lenient and is_before_vector and atom.kind == "name" and atom.text not in _DISCOUNTS:
        return "T" not in usage.bare or _suggests_vector(atom)
    if is_bold(following[0]) and atom.kind == "name" and atom.text not in USUAL_FACTORS | _DISCOUNTS:
        return "T" not in usage.bare or atom.text[0].isupper()
    # Where T is a number, only two letters of vectors side by side make it a transpose.
    sides = [any(map(_suggests_vector, _parts(side))) for side in (atom, *following)]
    return all(sides) if "T" in usage.bare else sides[0] or (sides[1] and len(atom.text) == 1)


def _is_row_of_values(row: Row, at: int, usage: Usage) -> bool:
    """In w(0)^T x and w(k + 1)^T x, the bracket is an argument, and no number that is raised."""
    if not at or not row[at].is_bracket or row[at - 1].kind != "name" or "T" in usage.bare:
        return False
    return family(row[at - 1]) in usage.applied and any(map(_suggests_vector, row[at + 1 : at + 2]))


def _is_beside_itself(row: Row, at: int) -> bool:
    """(x - y)(x - y)^T would have the exponent T + 1, if it were a power."""
    before = row[at - 1] if at else None
    return bool(before and before.is_bracket and verbatim((before,)) == verbatim((replace(row[at], sup=()),)))


def _is_block(atom: Atom, usage: Usage) -> bool:
    """The part of a matrix in the rows A and the columns B."""
    indices = [part.text for part in atom.sub if part.symbol != ","]
    return (
        len(indices) == 2
        and all(x[:1].isupper() for x in (atom.text, *indices))
        and usage.is_vector(atom.text)
    )


def _parts(atom: Atom) -> Row:
    return atom.parts[0] if atom.is_bracket else (atom,)


def _is_scalar(atom: Atom, usage: Usage) -> bool:
    """Such as e, (1 - x) or (a/b)."""
    terms = split(_parts(atom), *known.SIGNS)
    return any(
        (term and all(_is_numeric(part, usage) for part in term)) or holds(term, "/") for term in terms
    )


def _is_numeric(atom: Atom, usage: Usage) -> bool:
    if atom.text == "pi" and usage.is_vector(family(atom)):
        return False
    return atom.kind == "number" or atom.text in (*CONSTANTS, r"\frac", r"\sqrt")


def _is_factor(atom: Atom) -> bool:
    return atom.kind == "name" or atom.is_bracket or atom.symbol in (r"\nabla", known.INDICATOR)


def _suggests_vector(atom: Atom) -> bool:
    is_letter = atom.kind == "name" and looks_like_vector(atom.text)
    return is_letter or is_bold(atom) or atom.symbol == r"\nabla"
