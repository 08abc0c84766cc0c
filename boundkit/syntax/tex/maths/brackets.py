"""Whether a name before a bracket is a function or a factor, from how the scope uses that name."""

import re
from collections.abc import Iterator
from dataclasses import replace

from boundkit.syntax.domains import is_law
from boundkit.syntax.names import CONSTANTS, Spelling
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, split
from boundkit.syntax.tex.maths.reach import mentions
from boundkit.syntax.tex.maths.scripts import (
    family,
    flat,
    is_bold,
    is_set,
    is_upper_index,
    scripts_of,
)
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.usage import Usage, looks_like_count, looks_like_function

_NOT_ARITHMETIC = known.ALL_RELATIONS | {",", ";", ":", "|", r"\|", r"\mid", r"\cup", r"\cap", r"\circ"}
USUAL_FACTORS = frozenset([*"cCnmkT", "eta", "lambda", "alpha", "beta", "gamma", "epsilon", "delta", "mu"])
_FUNCTIONS = frozenset(["f", "F", "phi", "psi"])
_OFTEN_FUNCTIONS = frozenset([*"RLHJVQGU", "sigma", "Pi", "R_hat", "L_hat"])


def is_argument(function: Atom, bracket: Atom) -> bool:
    """Whether the bracket can only hold arguments, because a factor would not be written so."""
    inside = bracket.parts[0]
    is_label = function.text == "y" and len(inside) > 1  # The label y is a factor in y(w \cdot x + b).
    is_link = function.text == "sigma" and any(
        part.text in ("T", "T_sf", r"\top") for atom in inside for part in atom.sup
    )
    if is_link and _is_squared(function):  # Before matrices alone, it is a variance.
        is_link = any(atom.kind == "name" and re.match("[a-z](_|$)|theta|beta", atom.text) for atom in inside)
    has_set = len(inside) == 1 and is_set(inside[0])
    if holds(inside, _NOT_ARITHMETIC) or has_set or is_link or _is_eigenvalue(function, inside):
        return True
    if holds(function.sup, [r"\top"]) and inside and inside[0].text == "t" and not inside[0].has_scripts:
        return True  # As in x^T(t - s).
    if _repeats(function, inside) or is_label:
        return False
    if function.text == "e" and not function.sub:
        is_round = is_shift(inside) and inside[0].text == "t"
        return (not function.sup or _is_squared(function)) and (is_round or _needs_no_bracket(inside))
    if function.text in USUAL_FACTORS and _has_exponent(function) and not _is_squared(function):
        return False
    if len(inside) == 1 and inside[0].kind == "name" and not inside[0].has_scripts:
        return not (function.text == "pi" and bracket.sup)
    if looks_like_function(function.text) and not holds(inside[1:], known.SIGNS):
        return True
    is_raised = bracket.sup and not holds(bracket.sup, [r"\top"])  # A number is never transposed.
    if [atom.text for atom in inside] == ["0"] and not inside[0].sup and function.text != "E":
        return function.text not in USUAL_FACTORS or not _has_exponent(function)  # Nobody multiplies by (0).
    if [atom.kind for atom in inside] == ["number"] and not _has_exponent(function):
        return not is_raised and not inside[0].sup and function.text != "E"
    return _is_one_symbol(inside) and not bracket.sup and function.text != "E"


def _is_eigenvalue(function: Atom, inside: Row) -> bool:
    """As in lambda_max(A + B), where each term holds a capital."""
    if function.text not in ("lambda", "sigma") or not function.sub:
        return False
    terms = split(inside, *known.SIGNS)
    are_matrices = all(any(atom.kind == "name" and atom.text[0].isupper() for atom in term) for term in terms)
    is_ranked = function.sub[0].text in ("1", "i", "n") and all(len(term) == 1 for term in terms)
    return are_matrices and (is_ranked or scripts_of(function).name.endswith(("_max", "_min")))


def _needs_no_bracket(row: Row) -> bool:
    return _is_one_symbol(row) or (len(row) == 1 and row[0].kind == "number" and not row[0].sup)


def _is_constant(atom: Atom, bracket: Atom, scope: Usage) -> bool:
    """e_i is a letter. Beside an error e(t), the e of e^x (1 + x) is still Euler's."""
    if atom.text not in CONSTANTS or (atom.sub and atom.text != "E"):
        return False
    is_exponential = atom.text == "e" and _has_exponent(atom) and not _is_squared(atom)
    return atom.text not in scope.letters or (is_exponential and not _needs_no_bracket(bracket.parts[0]))


def _is_one_symbol(row: Row) -> bool:
    """x_t, x^{(t)}, x^t, or a value such as f(x): as a factor, none would need brackets."""
    if not row or row[0].kind != "name":
        return False
    power = scripts_of(row[0]).power
    if len(row) == 1:
        return not power or power[0].kind != "number"
    return len(row) == 2 and row[1].is_bracket and is_argument(row[0], row[1])


def _is_squared(atom: Atom) -> bool:
    return [part.kind for part in atom.sup] == ["number"]


def _may_be_applied(atom: Atom, bracket: Atom) -> bool:
    """The square before the bracket shows that lambda^2 (a + b) is a product."""
    return (
        not _is_squared(atom)
        or atom.text == "E"
        or looks_like_function(atom.text)
        or is_argument(atom, bracket)
    )


def _has_exponent(atom: Atom) -> bool:
    power = scripts_of(atom).power
    return bool(power) and not is_upper_index(power) and not holds(power, [r"\top"])


def _repeats(name: Atom, row: Row) -> bool:
    """As in p(1 - p)."""
    spelled = flat(name)
    atoms = (*row, *(values_in(row) if holds(row[1:], known.SIGNS) else ()))
    pairs = zip(atoms, [*row[1:], *[None] * len(atoms)], strict=False)
    return any(
        atom.kind == "name" and spelled and flat(atom) == spelled and not (after and after.is_bracket)
        for atom, after in pairs
    )


def _is_always_function(atom: Atom) -> bool:
    marks = set(atom.text.split("_")[1:])
    is_special = atom.text == "Gamma" or (atom.style == "word" and is_law(atom.text))
    return atom.style == "operator" or is_special or bool(marks & {"cal", "frak", "bb", "scr"})


def may_be_operator(atom: Atom, scope: Usage) -> bool:
    """For a survey: an E, a P, a word or a script letter that its section has only before an operand."""
    if atom.kind != "name" or not scope.is_lenient or (atom.sup and not is_upper_index(atom.sup)):
        return False
    is_usual = atom.text in ("E", "P", "P_bb", "Pi") or is_set(atom) or Spelling.of(atom.text).is_word
    is_usual = is_usual and not (atom.text == "E" and scope.is_function("E"))
    return is_usual and family(atom) not in scope.final and not scope.is_vector(family(atom))


def values_in(row: Row) -> Iterator[Atom]:
    """The names that stand as values. In a subscript, a norm or an argument, functions stand bare too."""
    is_prose = any(atom.kind == "prose" for atom in row)
    if (is_prose or holds(row, [r"\in", r"\circ", ":", r"\sim"])) and not holds(row, known.RELATIONS):
        return
    for before, atom, following in zip([None, *row], row, [*row[1:], None], strict=False):
        is_subject = following and (following.kind == "prose" or following.symbol in (r"\in", ":", r"\circ"))
        is_lone = is_subject and (not before or before.kind == "prose" or before.symbol in (",", r"\forall"))
        is_function = before and before.symbol == r"\nabla"
        is_head = following and following.is_bracket and _may_be_applied(atom, following)
        if (
            atom.kind == "name"
            and not is_head
            and not is_upper_index(atom.sup)
            and not is_lone
            and not is_function
        ):
            yield atom
        is_passed = atom.is_bracket and before and before.kind == "name" and is_argument(before, atom)
        is_hidden = is_passed or atom.text in known.VECTOR_FENCES
        is_mark = [part.text for part in atom.sup] == ["T"]  # It may be a transpose.
        for inner in filter(None, (*(() if is_hidden else atom.parts), () if is_mark else atom.sup)):
            yield from values_in(inner)


def is_applied(atom: Atom, bracket: Atom, own: Usage, scope: Usage) -> bool:
    """`own` is the usage of the formula that the name stands in, and `scope` that of all around it too."""
    inside, key = bracket.parts[0], family(atom)
    if holds(atom.sup, [r"\top"]) and bracket.sup:
        return False  # As in c^T (I - P)^{-1}.
    if scope.is_lenient and [part.symbol for part in bracket.sup] == [r"\top"] and atom.text[0].islower():
        bracket = replace(bracket, sup=())  # The transpose of a multiple is the multiple of the transpose.
    if scope.is_function(key) or is_argument(atom, bracket):
        return True
    if _repeats(atom, inside) or _is_constant(atom, bracket, scope):
        return False
    is_lone = len(inside) == 1 and inside[0].kind == "name" and not inside[0].has_scripts
    is_named = atom.text in _FUNCTIONS and not atom.sup and key not in own.bare and not scope.is_vector(key)
    if scope.is_lenient and not bracket.sup and (is_lone or is_named):
        return True  # What holds for every function holds for a multiple too.
    is_both = key in scope.bare and (key in scope.applied or (is_set(atom) and key not in own.bare))
    if is_both and _moves_a_square(atom, bracket) and not may_be_operator(atom, scope):
        raise function_or_factor(flat(atom) or atom.text, atom.place)
    if _is_always_function(atom) and (key not in own.bare or may_be_operator(atom, scope)):
        return True
    name = flat(atom) or atom.text
    # As in v^T (y - x).
    is_row = holds(atom.sup, [r"\top"]) and atom.text not in _FUNCTIONS and not is_shift(inside)
    for usage in (own, scope):
        is_function, is_value = key in usage.applied, key in usage.bare or usage.is_vector(key)
        is_value |= is_row
        if is_function and (not is_value or is_shift(inside) or (_is_one_symbol(inside) and not bracket.sup)):
            return True
        if is_value and not is_function:
            # Applied elsewhere in scope, it may be here too. What holds of any function holds of a multiple.
            if key in scope.applied and bracket.sup:
                continue
            return key in scope.applied
        if is_value and scope.is_lenient and not bracket.sup:
            return True
        if is_value:
            raise Refusal(
                f"{name} is used both as a function and as a value, so this may be either. "
                r"Put \cdot after a factor, or declare the function",
                atom.place,
            )
    if is_bold(atom):
        return False
    if (
        bracket.sup
        and _is_one_symbol(inside)
        and not (len(inside) == 1 and inside[0].sup and atom.has_scripts)
    ):
        if Spelling.of(name).base in USUAL_FACTORS or (name[0].islower() and not atom.has_scripts):
            raise function_or_factor(name, atom.place)
        return True
    needs_bracket = holds(inside[1:], [*known.SIGNS, *known.LATTICE]) or bracket.sup or _has_exponent(atom)
    is_earlier = is_shift(inside) and not bracket.sup and looks_like_count(name)
    # Nothing shows sigma or R to be a number, and sigma(x + y) or R(h + g) is as likely a value.
    is_moved = atom.text in _OFTEN_FUNCTIONS and not bracket.sup and not _has_exponent(atom)
    has_number = any(term[0].kind == "number" for term in split(inside, *known.SIGNS) if term)
    is_moved = is_moved and (not has_number or atom.text == "sigma")
    is_moved |= scope.is_lenient and _may_be_kernel(atom, bracket)
    if needs_bracket and not looks_like_function(name) and not is_earlier and not is_moved:
        return False
    # What holds for every function holds for a multiple too, and an unknown function is never refuted.
    if scope.is_lenient and not bracket.sup:
        return True
    if [part.kind for part in inside] == ["number", "name"] or [part.symbol for part in inside] == [r"\cdot"]:
        return True
    raise function_or_factor(name, atom.place)


def _moves_a_square(atom: Atom, bracket: Atom) -> bool:
    """A multiple is a function too, but as a value sigma^2 (a + b) would have its bracket squared."""
    inside = bracket.parts[0]
    is_before_sum = _is_squared(atom) and holds(inside[1:], known.SIGNS) and not is_shift(inside)
    return is_before_sum or (is_set(atom) and _is_squared(bracket) and not _is_one_symbol(inside))


def _may_be_kernel(atom: Atom, bracket: Atom) -> bool:
    """A kernel K_h or a loss rho stands only before brackets, while a constant soon stands by itself too."""
    inside = bracket.parts[0]
    if _has_exponent(atom) or not holds(inside[1:], known.SIGNS):
        return False
    if atom.text.removeprefix("var") in USUAL_FACTORS:
        return is_shift(inside) and not bracket.sup
    is_weight = atom.text.islower() and len(atom.sub) == 1 and mentions(inside, atom.sub[0].text)
    are_matrices = all(part.text[0].isupper() for part in (atom, *inside) if part.kind == "name")
    return not is_weight and not are_matrices


def is_shift(row: Row) -> bool:
    """As in N_i(t - 1), the count of an arm in another round."""
    return bool(re.fullmatch(r"[tnsmk][-+]1", "".join(atom.text for atom in row)))


def function_or_factor(name: str, place: int) -> Refusal:
    return Refusal(
        f"{name} before a bracket may be a function or a factor. Put \\cdot after a factor; for a function, "
        f"give the hypothesis '{name} is a function', or write it with \\operatorname",
        place,
    )
