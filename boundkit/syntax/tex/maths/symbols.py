"""The names that atoms spell, and whether a name before a bracket is a function or a factor."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from boundkit.syntax.names import CONSTANTS, GREEK, LABELS, Spelling
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import CONNECTIVES, Atom, Row, all_rows, holds, split
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.usage import Usage, family_of, looks_like_count, looks_like_function

_STARS = ("*", r"\star")
_SUBSCRIPT_WORDS = {"*": "star", r"\star": "star", **{command: command[1:] for command in known.EXTREMES}}
_NOT_ARITHMETIC = known.ALL_RELATIONS | {",", ";", ":", "|", r"\|", r"\mid", r"\cup", r"\cap", r"\circ"}
_WORDS = known.words(
    "log exp sqrt min max sin cos tan abs floor ceil sup inf lim sum prod erf frac binom eps "
    "err loss risk gap regret Regret Risk Loss Err Reg Var var Cov poly dim opt OPT Rad sign sgn cost bias "
    "and for all where"
)
_SPELLED = re.compile("|".join(sorted((w for w in _WORDS | GREEK if len(w) > 2), key=len, reverse=True)))
_SHORT_WORDS = known.words("ln lg Pr VC oo if or in") | GREEK


def bare(atom: Atom) -> Atom:
    return replace(atom, sub=(), sup=(), primes=0)


def name_and_power(atom: Atom) -> tuple[str | None, Row]:
    """The variable that a name spells, if its subscript is a label, and what is left of its superscript."""
    parts = [_label(piece) for piece in split(atom.sub, ",")] if atom.sub else []
    power, primes = atom.sup, atom.primes
    while power and power[0].symbol in (*_STARS, r"\prime") and not power[0].has_scripts:
        primes += power[0].symbol == r"\prime"
        parts += ["star"] * (power[0].symbol in _STARS)
        power = power[1:]
    if not all(parts):
        return None, atom.sup
    return "_".join([atom.text, *parts, *["prime"] * primes]), power


def _label(row: Row) -> str:
    if any(atom.has_scripts for atom in row):
        return ""
    if len(row) == 1 and row[0].symbol:
        return _SUBSCRIPT_WORDS.get(row[0].symbol, "")
    if len(row) > 1 and any(atom.kind == "name" and len(atom.text) > 1 for atom in row):
        return ""
    word = "".join(atom.text.strip() if atom.kind in ("name", "number", "prose") else "?" for atom in row)
    return word if word.isascii() and word.isalnum() else ""


def plain_name(atom: Atom) -> str | None:
    """The name of an atom that is a variable and nothing more."""
    name, power = name_and_power(atom) if atom.kind == "name" else (None, ())
    return None if power else name


def is_vector(atom: Atom) -> bool:
    return atom.kind == "name" and not {"bold", "vec"}.isdisjoint(atom.text.split("_")[1:])


def is_set(atom: Atom) -> bool:
    return atom.kind == "name" and atom.text.endswith("_cal")


def family(atom: Atom) -> str:
    name, _ = name_and_power(atom)
    return family_of(name or f"{atom.text}_t")


def mentions(row: Row, variable: str) -> bool:
    """Whether the variable stands in the row, before any operator that binds it anew."""
    for atom in row:
        if variable in bound_by(atom):
            return False
        name = name_and_power(atom)[0] if atom.kind == "name" else None
        if name and variable in (name, *Spelling.of(name).indices):
            return True
        if any(mentions(inner, variable) for inner in ((atom.sup,) if name else atom.rows)):
            return True
    return False


def bound_by(operator: Atom) -> set[str]:
    """The variables that a sum, a supremum or an expectation runs over."""
    if operator.symbol not in known.LARGE_OPERATORS and operator.symbol != known.PROBABILITY:
        return set()
    names = set()
    for condition in split(split(operator.sub, ":")[0], ","):
        sides = split(condition, *known.ALL_RELATIONS)
        is_between = len(sides) > 2 or (len(sides) == 2 and all(atom.kind == "number" for atom in sides[0]))
        side = (sides[1:-1] or sides[1:]) if is_between else sides[:1]
        atoms = (atom for row in side for inner in all_rows(row) for atom in inner)
        names |= {name for atom in atoms if (name := plain_name(atom))}
    return names


def _is_argument(function: Atom, bracket: Atom) -> bool:
    """Whether the bracket can only hold arguments, because a factor would not be written so."""
    inside = bracket.parts[0]
    is_margin = function.text == "y" and len(inside) > 1  # The label y is a factor in y(w \cdot x + b).
    has_no_number = any(is_set(atom) or (is_vector(atom) and not is_margin) for atom in inside)
    is_link = function.text == "sigma" and any(
        part.text in ("T", "T_sf", r"\top") for a in inside for part in a.sup
    )
    if holds(inside, _NOT_ARITHMETIC) or has_no_number or is_link:
        return True
    if _repeats(function, inside):
        return False
    name = name_and_power(function)[0]
    if (name is None or looks_like_function(name)) and not holds(inside[1:], known.SIGNS):
        return True
    if [atom.kind for atom in inside] in (["number"], ["number", "name"]) and not _has_exponent(function):
        return not bracket.sup and name not in CONSTANTS
    is_iterate = (
        len(inside) == 1 and inside[0].kind == "name" and [a.kind for a in inside[0].sup[:1]] == ["name"]
    )
    if is_iterate and not bracket.sup and name not in CONSTANTS:
        return True
    is_nested = len(inside) == 2 and inside[1].is_bracket and _is_argument(inside[0], inside[1])
    return (len(inside) == 1 or is_nested) and inside[0].kind == "name" and not _has_exponent(inside[0])


def _has_exponent(atom: Atom) -> bool:
    power = name_and_power(atom)[1]
    return bool(power) and not power[0].is_bracket


def _repeats(name: Atom, row: Row) -> bool:
    """As in p(1 - p)."""
    spelled = name_and_power(name)[0]
    atoms = (*row, *(_numbers(row) if holds(row[1:], known.SIGNS) else ()))
    return any(atom.kind == "name" and spelled and name_and_power(atom)[0] == spelled for atom in atoms)


def _is_always_function(atom: Atom) -> bool:
    marks = set(atom.text.split("_")[1:])
    return atom.style == "operator" or atom.text == "Gamma" or bool(marks & {"cal", "frak", "bb"})


def usage_of(formula: Row) -> Usage:
    rows = list(all_rows(formula))
    pairs = (pair for row in rows for pair in pairwise(row) if pair[0].kind == "name" and pair[1].is_bracket)
    return Usage(
        applied=frozenset(family(atom) for atom, bracket in pairs if _is_argument(atom, bracket)),
        bare=frozenset(map(family, _numbers(formula))),
        variants=frozenset(v for row in rows for atom in row if atom.kind == "name" for v in _variants(atom)),
    )


def _numbers(row: Row) -> Iterator[Atom]:
    """The names that stand as numbers. In a subscript, a norm or an argument, functions stand bare too."""
    if holds(row, [r"\in", r"\circ", ":"]) and not holds(row, known.RELATIONS):
        return
    for before, atom, following in zip([None, *row], row, [*row[1:], None], strict=False):
        if atom.kind == "name" and not (following and following.is_bracket):
            yield atom
        is_argument = (
            atom.is_bracket and before and (before.kind == "name" or before.symbol == known.EXPECTATION)
        )
        is_hidden = is_argument or atom.text in (r"\lVert \rVert", r"\langle \rangle")
        for inner in filter(None, (atom.sup,) if is_hidden else (*atom.parts, atom.sup)):
            yield from _numbers(inner)


def _variants(atom: Atom) -> Iterator[tuple[str, str]]:
    name = name_and_power(atom)[0] or atom.text
    spelling = Spelling.of(name)
    if spelling.marks != Spelling.of(atom.text).marks:
        yield name, "variant"  # D_{cal} beside \mathcal{D}
    elif spelling.base in known.VARIANTS.values() or is_set(atom):
        yield name, "variant" if atom.style == "variant" else "usual"
    elif "star" in spelling.subscripts:
        yield name, "variant" if holds(atom.sub, _STARS) else "usual"
    elif spelling.marks:
        yield name, "usual"


def refuse_lookalikes(formula: Row, usage: Usage) -> None:
    """Two symbols that would get one name, such as \\phi and \\varphi, or x^* and x_*."""
    for atom in (atom for row in all_rows(formula) for atom in row if atom.kind == "name"):
        for name, _ in _variants(atom):
            if {(name, "variant"), (name, "usual")} <= usage.variants:
                raise Refusal(f"two different symbols would both be named {name}. Rename one", atom.place)


def is_applied(atom: Atom, bracket: Atom, usage: Usage) -> bool:
    inside, key = bracket.parts[0], family(atom)
    if _is_argument(atom, bracket) or (key in usage.applied and plain_name(atom) not in CONSTANTS):
        return True
    if _repeats(atom, inside) or atom.text in CONSTANTS:
        return False
    if _is_always_function(atom):
        return True
    name = name_and_power(atom)[0] or atom.text
    needs_bracket = holds(inside[1:], [*known.SIGNS, *known.LATTICE]) or bracket.sup or _has_exponent(atom)
    if key in usage.bare or (
        needs_bracket and not looks_like_function(name) and not _is_earlier(name, bracket)
    ):
        return False
    raise function_or_factor(name, atom.place)


def _is_earlier(name: str, bracket: Atom) -> bool:
    """As in N_i(t - 1), the count of an arm in another round."""
    is_shift = re.fullmatch(r"[tns][-+]1", "".join(atom.text for atom in bracket.parts[0]))
    return bool(is_shift) and not bracket.sup and looks_like_count(name)


def function_or_factor(name: str, place: int) -> Refusal:
    return Refusal(
        f"{name} before a bracket may be a function or a factor. Put \\cdot after a factor; for a function, "
        "write it with \\operatorname, or apply it to a single letter in a hypothesis",
        place,
    )


def refuse_spelled_words(row: Row) -> None:
    """Letters side by side are factors, unless they spell what should have had a backslash."""
    run = 0

    def run_of(pair: tuple[Atom | None, Atom]) -> int:
        nonlocal run
        before, atom = pair
        run += not (
            before and _is_letter(before) and _is_letter(atom) and not atom.gap and not before.has_scripts
        )
        return run

    for _, pairs in groupby(zip([None, *row], row, strict=False), run_of):
        (before, first), *others = pairs
        if not _is_letter(first):
            continue
        letters = first.text + "".join(atom.text for _, atom in others)
        found = _SPELLED.search(letters)
        if word := found[0] if found else letters * (letters in _SHORT_WORDS or _is_pronounceable(letters)):
            is_command = f"\\{word}" in known.SYMBOLS | known.LETTERS.keys() | {r"\sqrt", r"\frac", r"\binom"}
            mend = (
                f"\\{word}"
                if is_command
                else f"\\{'text' if CONNECTIVES.fullmatch(word) else 'mathrm'}{{{word}}}"
            )
            raise Refusal(
                f"{word} is set as the product {' '.join(word)}. Write {mend}, or put spaces between factors",
                first.place,
            )
        if before and before.sub and first.place == before.sub[0].place + 1 and _is_letter(before.sub[0]):
            subscript = before.sub[0].text + letters
            is_last_plain = not (others[-1][1] if others else first).has_scripts
            if subscript in LABELS | _WORDS or (
                is_last_plain and re.fullmatch("[ijk]{2}|[a-z]{3,}", subscript)
            ):
                raise Refusal(
                    f"TeX lowers only one letter of {subscript}. Write _{{{subscript}}}, or put a space",
                    before.sub[0].place,
                )


def _is_letter(atom: Atom) -> bool:
    return atom.kind == "name" and len(atom.text) == 1 and not atom.style


def _is_pronounceable(letters: str) -> bool:
    return bool(re.fullmatch("[A-Za-z][a-z]{3,}", letters) and re.search("[aeiou]", letters[1:]))
