"""Products with a transpose or of two vectors, which are numbers although their factors are not."""

from boundkit.syntax.names import CONSTANTS
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, split
from boundkit.syntax.tex.maths.symbols import is_applied, is_vector
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.usage import Usage, looks_like_vector


def inner_product_end(row: Row, at: int, usage: Usage) -> int | None:
    """Where a product such as w^\\top x or \\nabla f(x)^T (y - x) ends, if one starts at `at`."""
    if _is_dot_product(row[at : at + 3]):
        return at + 3
    is_gradient = row[at].symbol == r"\nabla"
    head = at + is_gradient
    if head + 1 < len(row) and row[head].kind == "name" and row[head + 1].is_bracket:
        is_value = _is_transposed(row, head + 1) and (
            is_gradient or is_applied(row[head], row[head + 1], usage)
        )
        head += is_value
    if head == len(row) or not _is_transposed(row, head):
        return None
    end = next((n for n in range(head + 1, len(row)) if not _is_factor(row[n])), len(row))
    if end == head + 1:
        raise Refusal("a transpose is not a number. Put it in a product or a norm", row[head].place)
    return end


def _is_transposed(row: Row, at: int) -> bool:
    """A plain T is an exponent in \\gamma^T R and (1 - \\eta)^T x, and may be a transpose in w^T x."""
    atom, following = row[at], row[at + 1 : at + 2]
    if len(atom.sup) != 1 or not (atom.kind in ("name", "fence") or atom.symbol == known.INDICATOR):
        return False
    mark = atom.sup[0]
    if mark.text != "T":
        return mark.text in (r"\top", "T_sf")
    if mark.style or is_vector(atom) or atom.symbol:
        return True
    if mark.has_scripts or not following or not _is_factor(following[0]):
        return False
    parts = [part for side in (atom, *following) for part in (side.parts[0] if side.is_bracket else (side,))]
    is_scalar = any(_is_scalar(side) for side in (atom, *following))
    return not is_scalar and any(map(_suggests_vector, parts))


def _is_dot_product(atoms: Row) -> bool:
    if len(atoms) < 3 or atoms[1].symbol != r"\cdot":
        return False
    return all(any(map(is_vector, side.parts[0] if side.is_bracket else (side,))) for side in atoms[::2])


def _is_scalar(atom: Atom) -> bool:
    """Such as e, (1 - x) or (a/b)."""
    terms = split(atom.parts[0], *known.SIGNS) if atom.is_bracket else [(atom,)]
    return any((term and all(map(_is_numeric, term))) or holds(term, "/") for term in terms)


def _is_numeric(atom: Atom) -> bool:
    return atom.kind in ("number", "command") or atom.text in CONSTANTS


def _is_factor(atom: Atom) -> bool:
    return atom.kind == "name" or atom.is_bracket or atom.symbol in (r"\nabla", known.INDICATOR)


def _suggests_vector(atom: Atom) -> bool:
    is_letter = atom.kind == "name" and looks_like_vector(atom.text)
    return is_letter or is_vector(atom) or atom.symbol == r"\nabla"
