"""One line of a display as clauses, which punctuation, wide gaps and words part from each other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import CONNECTIVES, Atom, Row, holds
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.tokens import Gap

PUNCTUATION = (",", ";", ".")
CONDITION = re.compile(
    r"(and |valid |which holds )?(for( (all|any|every|each))?|if|when(ever)?|provided( that)?|"
    r"as (long|soon) as|assuming( that)?|given|such that|s\.t\.?|where|with)(?!\w)",
    re.IGNORECASE,
)
PROVISO = re.compile(
    r"(with |in )(high )?probab|w\W*(h\W*)?p\b|a\.\W*[se]\b|i\.\W*o\b|almost|eventually|infinitely|"
    r"asymptotically|in (expectation|distribution|the limit)|(under|up to|uniformly|conditioned)\b|"
    r"on( the)?( event| set|$)",
    re.IGNORECASE,
)
REASON = re.compile(r"(by|since|because|as|using|from|due|see|via|cf|recall|applying)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Clause:
    """`lead` is the prose before it. It `is_apart` after a quad, and `is_aside` in a later column.

    One that `is_aligned` has an & of its own, as a second statement on the line does.
    """

    atoms: Row
    lead: Atom | None = None
    is_apart: bool = False
    is_aside: bool = False
    is_aligned: bool = False


def has_relation(row: Sequence[Atom]) -> bool:
    return holds(row, known.ALL_RELATIONS)


def gives_value(row: Row) -> bool:
    return len(row) > 2 and row[0].kind == "name" and row[1].symbol == "=" and not has_relation(row[2:])


def words_of(atom: Atom) -> str:
    return atom.text.strip(" ,;:.()[]") if atom.kind == "prose" else ""


def _is_remark(atom: Atom, after_operand: bool, is_apart: bool) -> bool:
    if atom.symbol in (r"\forall", r"\exists"):
        return True
    if atom.kind != "prose":
        return False
    words = words_of(atom)
    is_keyword = CONNECTIVES.fullmatch(words) or any(p.match(words) for p in (CONDITION, PROVISO, REASON))
    if (
        is_keyword
        or not words
        or (after_operand and (is_apart or " " in words or atom.text.strip()[0] in "(["))
    ):
        return True
    if after_operand:
        raise Refusal(rf"'{words}' may be a factor or a remark. Put \cdot or \quad before it", atom.place)
    return False


def clauses_of(line: Row, is_awaited: bool) -> Iterator[Clause]:
    """`is_awaited` says that the last line ended in an operator."""
    clause: Clause = Clause(())
    atoms: list[Atom] = []
    marks, is_marked = 0, False
    pending = list(reversed(line))
    while pending:
        atom = pending.pop()
        if atom.symbol == "&":
            marks, is_marked = marks + 1, marks > 0 or bool(pending and pending[-1].kind == "prose")
            continue
        is_apart, is_marked = is_marked or atom.gap is Gap.WIDE, False
        after_operand = atoms[-1].ends_operand if atoms else not is_awaited and (is_apart or not pending)
        inside = atom.parts[0] if atom.is_bracket and not atom.has_scripts else ()
        if inside and (not atoms or atoms[-1].ends_operand) and _is_remark(inside[0], False, False):
            pending += reversed([replace(inside[0], gap=Gap.WIDE), *inside[1:]])
            continue
        is_leading = line[0].kind == "prose" or bool(clause.lead and clause.lead.symbol == r"\forall")
        is_separator = atom.symbol in PUNCTUATION or (atom.symbol == ":" and is_leading)
        is_remark = not is_separator and _is_remark(atom, after_operand, is_apart)
        is_minus = is_apart and after_operand and atom.symbol == "-" and has_relation(atoms)
        if is_minus and (marks > 1 or has_relation(pending)):
            raise Refusal("this minus may continue the formula or start another. Remove the gap", atom.place)
        if is_separator or is_remark or (is_apart and atoms and after_operand and atom.starts_operand):
            yield replace(clause, atoms=tuple(atoms))
            clause, atoms = Clause((), atom if is_remark else None), []
        if not atoms and not is_separator and (is_remark or not clause.lead):
            clause = replace(clause, is_apart=is_apart, is_aside=marks > 1)
        elif is_apart and atom.symbol in known.ALL_RELATIONS:
            clause = replace(clause, is_aligned=True)
        if not is_separator and not is_remark:
            atoms.append(atom)
    yield replace(clause, atoms=tuple(atoms))


def with_lists(clauses: list[Clause]) -> Iterator[Clause]:
    """In t = 1, \\dots, T the variable takes each of the values."""
    at = 0
    while at < len(clauses):
        clause, later = clauses[at], clauses[at + 1 :]
        values = [
            c.atoms for c in takewhile(lambda c: c.atoms and not (c.lead or has_relation(c.atoms)), later)
        ]
        following = later[len(values) :][:1]
        are_subjects = all(len(row) == 1 and row[0].kind == "name" for row in values) and any(
            c.atoms and not c.lead for c in following
        )
        if values and gives_value(clause.atoms) and not are_subjects:
            variable, sign, *first = clause.atoms
            listed = (*first, *(atom for row in values for atom in (replace(sign, text=","), *row)))
            options = Atom("fence", r"\{ \}", sign.place, parts=(listed,))
            clause, at = (
                replace(clause, atoms=(variable, replace(sign, text=r"\in"), options)),
                at + len(values),
            )
        yield clause
        at += 1
