"""How one formula uses its names. Those of a scope together settle what a bracket or a script means."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from boundkit.syntax.names import CONSTANTS, NABLA
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds, split
from boundkit.syntax.tex.maths.brackets import is_argument, is_shift, values_in
from boundkit.syntax.tex.maths.customs import groups_in
from boundkit.syntax.tex.maths.primes import evident_transposes, lone_primes
from boundkit.syntax.tex.maths.reach import bound_by
from boundkit.syntax.tex.maths.scripts import (
    family,
    may_be_operation,
    may_be_raised_index,
    scripts_of,
    variants_in,
)
from boundkit.syntax.tex.maths.spelling import runs_of, spelled
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.usage import Usage


def _ends_in_prior(row: Row) -> bool:
    """The pi of KL(rho || pi) and of h ~ pi is a distribution."""
    return len(row) > 2 and row[-1].text == "pi" and row[-2].symbol in (r"\|", r"\sim") and not row[-1].sup


def usage_of(formula: Row) -> Usage:
    rows = all_rows(formula)
    atoms = [atom for row in rows for atom in row]
    pairs = [pair for row in rows for pair in pairwise(row) if pair[0].kind == "name" and pair[1].is_bracket]
    runs = {spelled(run) for row in rows for run in runs_of(row)}
    raised = {id(atom.sup[0]) for atom in atoms if len(atom.sup) == 1}
    heads = {id(atom) for atom, _ in pairs}
    bound = frozenset(letter for atom in atoms if atom.sub for letter in bound_by(atom))
    applied = frozenset(family(atom) for atom, bracket in pairs if is_argument(atom, bracket))
    alone = [atom for atom in atoms if atom.kind == "name" and id(atom) not in heads]
    vectors = frozenset(family(atom) for row in rows for atom in _vectors(row))
    # The norm of e(k + 1) is that of an error, and of no multiple of a number.
    normed = [atom.parts[0] for atom in atoms if atom.text == known.VECTOR_FENCES[0]]
    if any(len(row) == 2 and (row[0], row[1]) in pairs and _is_error(*row) for row in normed):
        applied |= {"e"}
    letters = bound | applied | (vectors & {"e", "pi"}) | {atom.text for atom in alone if atom.text == "E"}
    letters |= {"pi"} if any(map(_ends_in_prior, rows)) else set()
    return Usage(
        applied=applied,
        functions=frozenset(["E"] * any(map(_has_error_function, rows))),
        bare=frozenset(map(family, values_in(formula))),
        named=frozenset(scripts_of(atom).name for atom in alone),
        vectors=vectors,
        final=frozenset(map(family, [*(atom for row in rows for atom in _final(row)), *_divisors(atoms)])),
        unraised=frozenset(
            family(atom) for atom in atoms if atom.kind == "name" and not may_be_raised_index(atom.sup)
        ),
        iterated=frozenset(map(family, _iterated(formula, atoms))),
        numbered=frozenset(family(a) for a in atoms if a.kind == "name" and [p.text for p in a.sup] == ["1"]),
        slopes=frozenset(family(atom) for row in rows for atom in _slopes(row)),
        pointed=frozenset(family(atom) for atom, bracket in pairs if atom.sub and _is_point(bracket)),
        limits=frozenset(
            part.text for atom in atoms if atom.symbol in known.LARGE_OPERATORS for part in atom.sup
        ),
        introduced=frozenset(map(family, _introduced(formula))),
        letters=letters.intersection(CONSTANTS),
        bound=bound,
        words=frozenset(
            atom.text for atom in atoms if atom.style in ("word", "operator") and id(atom) not in raised
        ),
        runs=frozenset(word for word in runs if len(word) > 1),
        single=frozenset(word for word in runs if len(word) == 1),
        alone=frozenset(letter for word in runs if len(word) < 3 for letter in word),
        grouped=frozenset(group for row in rows for group in groups_in(row)),
        variants=variants_in(atoms),
        transposing_primes=frozenset(text for row in rows for text in evident_transposes(row)),
        has_italic_probability=any(atom.text == "P" and _holds_event(bracket) for atom, bracket in pairs),
        lone_primes=frozenset(text for row in rows for text in lone_primes(row)),
    )


def _slopes(row: Row) -> Iterator[Atom]:
    for sign, function, factor in zip(row, row[1:], row[2:], strict=False):
        if sign.symbol == r"\nabla" and not sign.has_scripts and function.sub and factor.kind == "name":
            yield function


def _is_point(bracket: Atom) -> bool:
    is_raised = any(part.kind == "name" and part.text != "T" for part in bracket.sup)
    return not is_raised and not holds(bracket.parts[0], known.SIGNS)


def _has_error_function(row: Row) -> bool:
    """The E of grad E(w) and of E(w) := ... is no mean."""
    spelled = " ".join(atom.text + "_" * atom.has_scripts for atom in row)
    return bool(re.search(r"\\(?:nabla|partial)_? E \( \)|(?:^| )E \( \) :=", spelled))


def _holds_event(bracket: Atom) -> bool:
    inside = split(bracket.parts[0], *known.CONDITIONAL)[0]
    is_complement = len(inside) == 1 and [part.text for part in inside[0].sup] == ["c"]
    return is_complement or holds(inside, [*known.RELATIONS, r"\cup", r"\cap", r"\in"])


def _final(row: Row) -> Iterator[Atom]:
    """The names that act on nothing. One alone in its row may be an operator that is spoken of."""
    for atom, following in zip(row, [*row[1:], None], strict=False):
        if atom.kind == "name" and len(row) > 1 and not (following and following.starts_operand):
            yield atom


def _divisors(atoms: Sequence[Atom]) -> Iterator[Atom]:
    """The names that are a whole denominator, which no operator is."""
    below = (atom.parts[1] for atom in atoms if atom.text == r"\frac")
    return (row[0] for row in below if len(row) == 1 and row[0].kind == "name")


def _iterated(formula: Row, atoms: Sequence[Atom]) -> Iterator[Atom]:
    """The x of x^0 and of x^1, and of an equation for x^{k+1}."""
    yield from (a for a in atoms if a.kind == "name" and [part.text for part in a.sup] in (["0"], ["1"]))
    for line in split(formula, r"\\"):
        start = [atom for atom in line[:4] if atom.symbol != "&"]
        is_next = bool(start) and re.fullmatch(r"[tk]\+1", "".join(part.text for part in start[0].sup))
        if is_next and start[0].kind == "name" and holds(start[1:2], ["=", ":="]):
            yield start[0]


def _introduced(formula: Row) -> Iterator[Atom]:
    for line in split(formula, r"\\"):
        atoms = [atom for atom in line[:4] if atom.symbol != "&"]
        is_equation = len(atoms) > 2 and atoms[1].symbol in ("=", ":=")
        # After x^+ = max(x, 0), the plus is an operation on any letter.
        if (
            is_equation
            and atoms[0].kind == "name"
            and may_be_operation(atoms[0])
            and atoms[2].text != r"\max"
        ):
            yield atoms[0]


def _is_error(atom: Atom, bracket: Atom) -> bool:
    return atom.text == "e" and not atom.has_scripts and is_shift(bracket.parts[0])


def _vectors(row: Row) -> Iterator[Atom]:
    """The names that are transposed, or are terms by themselves in a norm or an inner product."""
    for atom in row:
        is_transposed = [mark.text for mark in atom.sup] in ([r"\top"], ["T_sf"])
        if atom.kind == "name" and (is_transposed or atom.text.startswith(NABLA)):
            yield atom
        if atom.text in known.VECTOR_FENCES:
            terms = split(atom.parts[0], ",", *known.SIGNS)
            yield from (term[0] for term in terms if len(term) == 1 and term[0].kind == "name")
