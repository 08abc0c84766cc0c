"""A letter with its scripts: which of them are its indices, and which is an exponent."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from boundkit.syntax import tree
from boundkit.syntax.names import CONSTANTS, RAISED_INDICES, Spelling
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.symbols import BRACKETED, UPPER, indexed
from boundkit.syntax.tex.maths import (
    sets,
    transposes,
)
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds, split
from boundkit.syntax.tex.maths.brackets import USUAL_FACTORS
from boundkit.syntax.tex.maths.scripts import (
    INDEX,
    ROUNDS,
    family,
    is_set,
    is_upper_index,
    may_be_operation,
    may_be_raised_index,
    plain_name,
    scripts_of,
)
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tree import Node

if TYPE_CHECKING:
    from boundkit.syntax.tex.maths.operands import Operands

_RATES = ("gamma", "rho")  # The k-th power of one is common, even beside its power 0.
_SPACES = (*"CHLSW", "ell")  # Beside the space L^1, an L^2 may still be a square.
_OFTEN_RAISED = frozenset([*_RATES, *"dnqtN", "lambda", "sigma", "R_bb"])


def symbol(operands: "Operands", atom: Atom, is_applied: bool = False) -> tuple[Node, Row]:
    """A name with its indices, and the rest of its superscript. On a function, a letter is an index."""
    name, indices, power = scripts_of(atom, operands.usage.bound)
    is_index = is_upper_index(power) or (is_applied and [part.kind for part in power] == ["name"])
    if power and name != "e" and (is_index or _is_raised_index(operands, atom, name, power)):
        is_bracketed = len(power) == 1 and power[0].text == "( )"
        rows = split(power[0].parts[0] if is_bracketed else power, ",")
        indices, power = [*indices, *((BRACKETED if is_bracketed else UPPER, row) for row in rows)], ()
    if (atom.sub or is_applied) and _is_no_exponent(power):
        raise Refusal("this superscript may be a label or an exponent. Put a label below", atom.place)
    if not all(row for _, row in indices):
        raise Refusal("an index is missing. Check the commas", atom.place)
    nodes = [read_index(operands, row) for _, row in indices]
    node = indexed(tree.name(name), *nodes, places="".join(place for place, _ in indices))
    return Node(node.kind, node.args, node.text, atom.place), power


def read_index(operands: "Operands", row: Row) -> Node:
    if len(row) == 1 and plain_name(row[0]) in CONSTANTS:
        return tree.name(row[0].text)  # In V^pi and x_e, neither letter is a constant.
    # x_{(1)} is the least of the x_i, and not the first.
    is_rank = len(row) == 1 and row[0].is_bracket
    return verbatim(row) if is_rank or _is_tag(row) else operands.anything(row)


def _is_tag(row: Row) -> bool:
    """Such as the scripts of L_{0/1}, A_{m x n}, n_{+j} and K^{(ij)}, which are not to be computed."""
    spelled = "".join(atom.text for atom in row)
    is_tag = re.match(r"0[-/]1$|\+|ij|ji|jk|kj|kl|lk", spelled) or holds(row, [r"\times", r"\cdot"])
    return len(row) > 1 and bool(is_tag) and not (row[0].kind == "number" and row[1].symbol == r"\cdot")


def _is_raised_index(operands: "Operands", atom: Atom, name: str, power: Row) -> bool:
    """A sequence may be declared with a raised index, and a vector has no powers."""
    if transposes.is_transpose(power):
        return False
    if operands.usage.is_lenient and (is_numbered(operands, atom, power) or _is_label(operands, atom, power)):
        return True
    if operands.usage.is_lenient and _is_always_raised(operands, atom) and may_be_raised_index(power):
        return power[0].text != "T" or "T" in operands.usage.bare | operands.usage.limits
    is_iterate = operands.usage.is_lenient and family(atom) in operands.usage.iterated
    if is_iterate and power[0].text in ("t", "k", "s", "T", "K") and name not in _RATES:
        return True
    is_lowercase = Spelling.of(name).base.islower()
    is_round = is_iterate and [part.kind for part in power] == ["number"]
    return name in operands.usage.raised or (
        operands.is_vector(atom) and is_lowercase and (power[0].kind == "name" or is_round)
    )


def _is_label(operands: "Operands", atom: Atom, power: Row) -> bool:
    """No exponent is a vector or a set, and neither a sphere S^{d-1} nor a history a_{1:t} has powers."""
    first = power[0]
    if first.kind != "name" or first.text == "T":
        return False
    if first.style == INDEX or (len(power) == 1 and is_set(first) and is_set(atom)):
        return True
    if atom.text in ("S_cal", "S_bb") and holds(power, "-"):
        return True
    is_point = len(power) == 1 and operands.is_vector(first) and first.text not in ROUNDS
    is_event = atom.text[0].isupper() and first.text[0].isupper() and power[-1].is_bracket
    is_whole = (is_set(atom) or holds(atom.sub, ":")) and not _stands_unraised(operands.formula, atom)
    return bool(atom.sub) and (is_point or is_event or is_whole)


def _stands_unraised(formula: Row, atom: Atom) -> bool:
    others = (other for row in all_rows(formula) for other in row if other.text == atom.text)
    return any(not other.sup and verbatim(other.sub) == verbatim(atom.sub) for other in others if other.sub)


def is_numbered(operands: "Operands", atom: Atom, power: Row) -> bool:
    """Nobody writes a power 0 or 1, so beside Q^1 the 2 of Q^2 is a label too."""
    has_labels = family(atom) in operands.usage.numbered and family(atom) not in (*_RATES, *_SPACES)
    return _is_no_exponent(power) or ([part.kind for part in power] == ["number"] and has_labels)


def _is_no_exponent(power: Row) -> bool:
    return "".join(part.text + "_" * part.has_scripts for part in power) in ("0", "1", "+1")


def _is_always_raised(operands: "Operands", atom: Atom) -> bool:
    """A symbol that its section never has by itself has no powers either."""
    is_number = atom.text in _OFTEN_RAISED or (not atom.sub and atom.text in USUAL_FACTORS)
    is_matrix = atom.text[0].isupper() and operands.is_vector(atom)
    return (
        not is_number and family(atom) not in operands.usage.unraised and not is_matrix and not is_set(atom)
    )


def _may_be_power(operands: "Operands", atom: Atom) -> bool:
    """Where x is a number too, x^\\pi and x^{(n + 1)} may be its powers, and so may \\gamma^{(t)}."""
    if not is_upper_index(atom.sup) or holds(atom.sup, ",") or atom.text == "e":
        return False
    inside = atom.sup[0].parts[0] if atom.sup[0].kind == "fence" else ()
    if len(inside) > 1 and not holds(inside, [",", *known.SIGNS]):
        return True  # Nothing shows the (2k) of x^{(2k)} to be an index.
    is_plain_index = atom.sup[0].kind == "fence" and [bool(p.sup) for p in atom.sup[0].parts[0]] == [False]
    is_number = family(atom) in operands.usage.bare and atom.text not in operands.usage.raised
    return is_number and (not is_plain_index or atom.text in USUAL_FACTORS)


def _has_label(operands: "Operands", atom: Atom) -> bool:
    """A raised word that stands nowhere else is no exponent."""
    word = atom.sup[0] if len(atom.sup) == 1 and not atom.sup[0].symbol else None
    if not word or word.kind not in ("name", "prose") or may_be_operation(replace(atom, sup=())):
        return False
    return word.text not in operands.usage.words


def _is_signed_capital(operands: "Operands", atom: Atom) -> bool:
    """X_+ is no positive part, if the section has no X."""
    is_signed = len(atom.sub) == 1 and atom.sub[0].symbol in known.SIGNS and atom.text[0].isupper()
    is_known = atom.text in operands.usage.named | operands.usage.applied
    return is_signed and not is_known and not may_be_operation(replace(atom, sub=()))


def value(operands: "Operands", atom: Atom) -> Node:
    if numbers := sets.numbers(operands, atom):
        return numbers
    if atom.sup and atom.sup[0].text == "c" and len(atom.sup) == 1 and operands.usage.is_event(family(atom)):
        return sets.read(operands, (atom,))
    node, power = symbol(operands, atom)
    is_named = operands.usage.is_lenient and (
        _has_label(operands, atom)
        or _is_signed_capital(operands, atom)
        or family(atom) in operands.usage.introduced
    )
    if (may_be_operation(atom) or _may_be_power(operands, atom)) and not (
        is_named or operands.is_vector(atom)
    ):
        return operands.raised(verbatim((replace(atom, sup=()) if power else atom,)), power)
    is_entry = len(node.args) > 2 or not (operands.usage.is_lenient or operands.is_vector(atom))
    if (
        atom.sub
        and is_entry
        and holds(power, ["-", r"\top"])
        and atom.text[0].isupper()
        and operands.usage.is_vector(atom.text)
    ):
        return verbatim((atom,))  # An entry of the inverse or of the transpose.
    if Spelling.of(atom.text).is_word and len(power) == 1 and plain_name(power[0]) in RAISED_INDICES:
        raise Refusal(
            f"{power[0].text} may be an index of {atom.text} or its exponent. Write an index as a "
            "subscript, or put the base of a power in brackets",
            power[0].place,
        )
    # A function e(t) has no powers without its argument, so e^x beside it is the exponential.
    is_exponential = node.text == "e" and "e" in operands.usage.applied - operands.usage.bound and bool(power)
    is_constant = node.text in ("e", "pi") and (
        node.text not in operands.usage.letters
        or atom.style == "word"
        or (is_exponential and not transposes.is_transpose(power))
    )
    return operands.raised(Node("constant", text=node.text) if is_constant else node, power)
