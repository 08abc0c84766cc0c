"""The lines of a display as one sentence: continued lines are joined, and reasons are set aside."""

from dataclasses import replace

from boundkit.syntax.phrases.pieces import NEW_LINE, Words
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.displays.remarks import without_reasons
from boundkit.syntax.tex.maths.atoms import Atom, Row, holds, split
from boundkit.syntax.tex.maths.parts import Part, has_relation, is_keyword, parted
from boundkit.syntax.tex.maths.rows import is_label, without_idle_braces
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.tokens import Gap
from boundkit.syntax.tex.source.words import Aside

MAX_CLAUSES = 1_000

_BREAKS = (",", ";", ".", r"\\", "&", r"\forall")
_CONTINUING = known.ALL_RELATIONS - known.IMPLICATIONS


def as_lines(formula: Row) -> Row:
    """For a survey: without the brace before a system, or a last sign that leads on to the next display."""
    shown = [atom for atom in formula if atom.symbol not in _BREAKS]
    if [atom.text for atom in shown] == [known.CASES]:
        return shown[0].parts[0]
    if len(shown) > 1 and shown[-1].symbol in known.RELATIONS and holds(shown[:-1], known.RELATIONS):
        return formula[: formula.index(shown[-1])]
    return formula


def arrange(formula: Row, asides: list[Aside]) -> list[Part]:
    """The parts of the sentence. What stands beside the lines of a chain comes after its last link."""
    _limit_clauses(formula)
    rows = split(without_idle_braces(formula), r"\\")
    lines = [_without_label(line) for line in rows if not _is_blank(line)]
    starts = (next((atom.symbol for atom in line if atom.symbol != "&"), "") for line in lines)
    is_chain = not _CONTINUING.isdisjoint(starts)
    sentence: list[Part] = []
    open_at: int | None = None  # Where the statement stands that the next line may continue.
    has_columns = False
    for line in lines:
        last = sentence[open_at].row if open_at is not None else ()
        is_awaited = bool(last) and not last[-1].ends_operand
        parts = list(without_reasons(list(parted(line, is_awaited)), is_chain, asides))
        if not parts:
            continue
        # After a comma, a line that starts with a minus and has a relation is a claim of its own.
        is_new = sentence and sentence[-1].words == "," and has_relation(parts[0].row)
        is_new = is_new and holds(parts[0].row[:1], "-")
        if open_at is not None and parts[0].row and not is_new and _continues(last, parts, line):
            if has_columns:
                raise Refusal(
                    "it is unclear which column this line continues. Use one display each", line[0].place
                )
            joined = (*last, Atom("symbol", r"\\", line[0].place), *parts.pop(0).row)
            sentence[open_at] = replace(sentence[open_at], piece=joined)
        else:
            if sentence and parts[0].row:
                parts[0] = replace(parts[0], is_apart=False)
                if not is_keyword(sentence[-1].words) or sentence[-1].words in ",;":
                    sentence.append(Part(Words(NEW_LINE, line[0].place)))
            has_columns = sum(part.is_aligned and has_relation(part.row) for part in parts[1:]) > 0
            has_columns |= len(parts) > 2 and parts[1].words.strip() == "and" and has_relation(parts[2].row)
            if (main := _main_statement(parts)) is not None:
                open_at = len(sentence) + main
        sentence += parts
    while sentence and not sentence[-1].row and not sentence[-1].words.strip(" ,;."):
        sentence.pop()
    return sentence


def _without_label(line: Row) -> Row:
    """An (a) or a (ii) in a column of its own numbers the line. Before a relation, it names a term."""
    is_apart = len(line) > 2 and line[1].symbol == "&" and Gap.WIDE in (line[1].gap, line[2].gap)
    is_number = is_apart and is_label(line[0], "[a-e]|i+|iv|[0-9]") and line[2].symbol not in _CONTINUING
    return line[1:] if is_number else line


def _is_blank(line: Row) -> bool:
    """A line of dots leaves out steps, and no part of any."""
    return all(atom.symbol in ("&", r"\dots") for atom in line)


def _limit_clauses(formula: Row) -> None:
    breaks = [
        atom for atom in formula if atom.symbol in _BREAKS or atom.gap is Gap.WIDE or atom.kind == "prose"
    ]
    if len(breaks) > MAX_CLAUSES:
        raise Refusal(
            f"it has more than {MAX_CLAUSES:,} lines, columns and clauses. Split it",
            breaks[MAX_CLAUSES].place,
        )


def _main_statement(parts: list[Part]) -> int | None:
    """In "for all x: A" and "A => B" it is the last formula, and in "A for x > 0" the first."""
    formulas = [at for at, part in enumerate(parts) if part.row]
    if not formulas:
        return None
    arrows = [at for at, part in enumerate(parts) if part.words in ("implies", "iff")]
    if arrows:
        return next((at for at in formulas if at > arrows[-1]), None)
    return formulas[-1] if formulas[0] else 0


def _continues(statement: Row, parts: list[Part], line: Row) -> bool:
    atoms = parts[0].row
    if not statement[-1].ends_operand or atoms[0].symbol in _CONTINUING:
        return True
    if not has_relation(atoms) and len(parts) > 1 and len(atoms) == 1 and atoms[0].kind == "name":
        return False  # The first of a list, or the subject of a phrase.
    if not has_relation(atoms) or not has_relation(statement):
        return True
    if atoms[0].symbol != "-":
        return not atoms[0].starts_operand
    if not holds(line, "&"):
        raise Refusal("this line may continue the last or start anew. Align the lines with &", atoms[0].place)
    return line[0].symbol == "&"
