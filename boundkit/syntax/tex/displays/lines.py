"""The lines of a display as statements, and the remarks beside them as conditions or as nothing."""

import re
from collections import Counter
from dataclasses import dataclass, field

from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.displays.clauses import (
    CONDITION,
    PROVISO,
    PUNCTUATION,
    REASON,
    Clause,
    clauses_of,
    gives_value,
    has_relation,
    with_lists,
    words_of,
)
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds, split
from boundkit.syntax.tex.maths.rows import without_idle_braces
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.tokens import Gap

MAX_CLAUSES = 1_000

_BREAKS = (*PUNCTUATION, r"\\", "&", r"\forall")
_INFERENCE = re.compile(
    r"for some|or\b|otherwise|unless|iff|if and only|only if|except|is (false|not)|fails|does not",
    re.IGNORECASE,
)
_ALSO = ("", "and", "as well as")
_INEQUALITIES = ("<", ">", r"\le", r"\ge", r"\ne", r"\in")


@dataclass
class Display:
    """`provisos` are conditions in words. `ranges` follow the statements with no word before them."""

    statements: list[Row] = field(default_factory=list)
    conditions: list[Row] = field(default_factory=list)
    ranges: list[Row] = field(default_factory=list)
    provisos: list[Row] = field(default_factory=list)


def arrange(formula: Row) -> Display:
    breaks = [
        atom for atom in formula if atom.symbol in _BREAKS or atom.gap is Gap.WIDE or atom.kind == "prose"
    ]
    if len(breaks) > MAX_CLAUSES:
        raise Refusal(
            f"it has more than {MAX_CLAUSES:,} lines, columns and clauses. Split it",
            breaks[MAX_CLAUSES].place,
        )
    display = Display()
    lines = [line for line in split(without_idle_braces(formula), r"\\") if line]
    starts = (next((atom.symbol for atom in line if atom.symbol != "&"), "") for line in lines)
    is_chain, columns = not known.ALL_RELATIONS.isdisjoint(starts), 1
    is_restricted = False
    for line in lines:
        last = display.statements[-1] if display.statements else ()
        first, *others = clauses_of(line, is_awaited=bool(last) and not last[-1].ends_operand)
        if last and first.atoms and _continues(last, first.atoms, line):
            if columns > 1:
                raise Refusal(
                    "it is unclear which column this line continues. Use one display each", line[0].place
                )
            display.statements[-1] += (Atom("symbol", r"\\", line[0].place), *first.atoms)
            first = Clause(())
        before, restrictions = len(display.statements), _restrictions(display)
        _sort([first, *with_lists(others)], display, is_chain)
        added = len(display.statements) - before
        new = _restrictions(display) - restrictions
        if added and is_restricted and new.keys() != restrictions.keys():
            raise _own_conditions(line[0])
        if added:
            columns = added if any(clause.is_aside for clause in others) else 1
        is_restricted |= bool(first.atoms or before) and bool(new)
    return display


def _restrictions(display: Display) -> Counter[tuple[str, ...]]:
    """The conditions so far as they are written, without abbreviations."""
    rows = (
        row for row in (*display.conditions, *display.ranges) if has_relation(row) and not gives_value(row)
    )
    return Counter(tuple(atom.text for inner in all_rows(row) for atom in inner) for row in rows)


def _own_conditions(atom: Atom) -> Refusal:
    return Refusal(
        "it is unclear which claim each condition belongs to. Give each claim a display of its own",
        atom.place,
    )


def _continues(statement: Row, atoms: Row, line: Row) -> bool:
    if not statement[-1].ends_operand or not has_relation(atoms) or not has_relation(statement):
        return True
    if atoms[0].symbol != "-":
        return not atoms[0].starts_operand
    if not holds(line, "&"):
        raise Refusal("this line may continue the last or start anew. Align the lines with &", atoms[0].place)
    return line[0].symbol == "&"


def _is_range(row: Row) -> bool:
    """Such as x > 0, 0 < p \\le 1/2 or p \\in (0, 1): it bounds a bare variable."""
    sides = split(row, *_INEQUALITIES)
    if (
        len(sides) < 2
        or holds(row, known.ALL_RELATIONS - set(_INEQUALITIES))
        or any(len(s) > 3 for s in sides)
    ):
        return False
    variable = sides[1] if len(sides) == 3 or all(atom.kind == "number" for atom in sides[0]) else sides[0]
    is_size = len(variable) == 1 and variable[0].text == r"\lvert \rvert" and len(variable[0].parts[0]) == 1
    return is_size or (len(variable) == 1 and variable[0].kind == "name" and not variable[0].sup)


def _narrows(display: Display, row: Row) -> bool:
    """Whether a range after a claim says where that holds. After another range it is one more of a list."""
    is_listed = row[-1].text == r"\{ \}"
    return _is_range(split(row, ",")[-1]) and (is_listed or not all(map(_is_range, display.statements)))


def _is_tag(row: Row) -> bool:
    """An equation's number, or the name of a rule."""
    inside = row[0].parts[0] if row[0].is_bracket else row
    if len(row) > 1 or row[0].has_scripts or not inside or has_relation(inside):
        return False
    if row[0].is_bracket and not holds(inside, known.OPERATIONS - {"*"}) and len(inside) <= 3:
        return all(not atom.parts and not atom.has_scripts for atom in inside)
    return all(atom.kind == "prose" or atom.style == "word" for atom in inside)


def _sort(clauses: list[Clause], display: Display, is_chain: bool) -> None:
    is_condition = False
    is_leading = not display.statements and not clauses[0].atoms
    for n, clause in enumerate(clauses):
        atoms, lead = clause.atoms, clause.lead
        words = words_of(lead) if lead else ""
        if lead and (lead.symbol == r"\exists" or _INFERENCE.match(words)):
            raise Refusal(f"'{words or lead.text}' is not read. State each claim by itself", lead.place)
        if lead and (PROVISO.match(words) or (words == "as" and holds(atoms, [r"\to"]))):
            display.provisos.append((lead, *atoms))
            continue
        condition = CONDITION.match(words)
        if lead and (condition or lead.symbol):
            is_condition = True
            if condition and len(words[condition.end() :].strip()) > 1:
                display.provisos.append((lead, *atoms))
                continue
        elif lead and words not in _ALSO:
            _refuse_more(lead, [atom for later in clauses[n:] for atom in later.atoms], clause.is_apart)
            return
        elif is_leading and is_condition and has_relation(atoms):
            is_last = not any(has_relation(later.atoms) for later in clauses[n + 1 :])
            is_condition = _is_range(atoms) and not is_last
        if not atoms:
            continue
        if n and clause.is_apart and not lead and display.statements and _is_tag(atoms):
            word = (atoms[0].parts[0] if atoms[0].is_bracket else atoms)[0]
            display.provisos += [(word,)] if PROVISO.match(word.text) else []
            continue
        is_beside = n > 0 and clause.is_apart and not lead and not is_condition
        is_bracketed = len(atoms) == 1 and atoms[0].is_bracket and has_relation(atoms[0].parts[0])
        if is_bracketed:
            atoms = atoms[0].parts[0]
        is_new = clause.is_apart and not lead and not is_leading and has_relation(atoms)
        if is_condition and is_new and not (_is_range(atoms) or holds(atoms, ["=", ":="])):
            raise _own_conditions(atoms[0])
        if is_condition:
            display.conditions.append(atoms)
        elif is_beside and is_bracketed and (is_chain or not _is_range(split(atoms, ",")[-1])):
            continue  # Beside a link of a chain, this is its reason, which must not be assumed.
        elif is_chain and n and clause.is_aside and not clause.is_aligned and has_relation(atoms):
            continue
        elif (is_beside or display.ranges) and not clause.is_aligned and _narrows(display, atoms):
            display.ranges += split(atoms, ",")
        elif is_beside and not has_relation(atoms) and not any(has_relation(c.atoms) for c in clauses[n:]):
            raise Refusal(
                r"this may be a factor or a remark. Put \cdot before it, or use \text", atoms[0].place
            )
        else:
            display.statements.append(atoms)


def _refuse_more(remark: Atom, rest: list[Atom], is_apart: bool) -> None:
    """A reason is passed over with its mathematics. Other words may lead on to a further claim."""
    is_reason = (
        REASON.match(words_of(remark))
        or remark.text.strip()[0] in "(["
        or (is_apart and not has_relation(rest))
    )
    resumes = any(atom.gap is Gap.WIDE and atom.symbol in known.ALL_RELATIONS for atom in rest)
    if rest and (
        resumes or rest[0].symbol in known.ALL_RELATIONS | known.OPERATIONS - {"-"} or not is_reason
    ):
        raise Refusal(
            f"the formula goes on after '{words_of(remark)}'. End the line there, or split the display",
            remark.place,
        )
