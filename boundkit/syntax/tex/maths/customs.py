"""For a survey: what has two readings in TeX, but one by custom or by the rest of its section."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, zip_longest

from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, holds, split
from boundkit.syntax.tex.maths.marks import with_marked_symbols
from boundkit.syntax.tex.maths.rows import bracketed
from boundkit.syntax.tex.maths.spelling import may_be_word, with_words_joined
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.tokens import Gap
from boundkit.syntax.usage import Usage

_LOGARITHMS = (r"\log", r"\ln")
_SIZES = ("t", "T", "n", "m")  # In log n/m the quotient may be meant.
_TOTALS = (r"\sum", r"\int", known.EXPECTATION)


def as_meant(formula: Row, own: Usage, scope: Usage) -> Row:
    """The formula with its italic words joined, and a dot for each full stop that multiplies."""
    formula = with_marked_symbols(formula)
    has_stop = any(holds(row[:-1], ".") for row in all_rows(formula))
    fenced = (atom.parts[0] for row in all_rows(formula) for atom in row if atom.is_bracket)
    if (
        not has_stop
        and not any(holds(row, [r"\\"]) for row in fenced)
        and not holds(formula, [r"\int"])
        and not any(may_be_word(run, scope) for run in own.runs)
    ):
        return formula

    def changed(row: Row, is_raised: bool = False) -> Row:
        atoms = (
            replace(atom, parts=tuple(map(changed, atom.parts)), sup=changed(atom.sup, True))
            if (atom.parts or atom.sup) and atom.text not in known.FONTS
            else atom
            for atom in row
        )
        row = _with_leading_d(_with_abbreviations(tuple(map(_on_one_line, atoms))))
        return _with_dots(with_words_joined(row, scope, is_raised))

    return changed(formula)


def _on_one_line(atom: Atom) -> Atom:
    """Within brackets, a line that starts with an & and a round bracket goes on with a long product."""
    row = atom.parts[0] if atom.is_bracket else ()
    for at in range(1, len(row) - 2):
        if [part.text for part in row[at : at + 3]] == [r"\\", "&", "( )"] and row[at - 1].ends_operand:
            is_arithmetic = not holds(row, [",", *known.ALL_RELATIONS])
            return (
                _on_one_line(replace(atom, parts=((*row[:at], *row[at + 2 :]),))) if is_arithmetic else atom
            )
    return atom


def _with_abbreviations(row: Row) -> Row:
    """In italics too, a.s. and s.t. are words."""
    for at in (at for at in range(len(row) - 3) if row[at + 1].symbol == "."):
        words = "".join(atom.text + "_" * atom.has_scripts for atom in row[at : at + 4])
        if words in ("a.s.", "a.e.", "s.t.", "i.e.", "w.p."):
            return (
                *row[:at],
                replace(row[at], kind="prose", text=words),
                *_with_abbreviations(row[at + 4 :]),
            )
    return row


def _with_leading_d(row: Row) -> Row:
    """In an integral, mu(dx) is d mu(x)."""
    atoms: list[Atom] = []
    for atom, after in zip_longest(row, row[1:]):
        inside = atom.parts[0] if atom.text == "( )" and not atom.has_scripts else ()
        is_pair = [part.kind for part in inside] == ["name", "name"]
        is_differential = is_pair and inside[0].text == "d" and not inside[0].has_scripts
        is_after_body = len(atoms) > 2 and atoms[-1].kind == "name" and atoms[-2].symbol != r"\int"
        is_last = after is None or not after.starts_operand  # Otherwise its d may be a dimension.
        if is_differential and is_after_body and is_last and holds(atoms, [r"\int"]):
            atoms.insert(-1, inside[0])
            atom = replace(atom, parts=(inside[1:],), gap=Gap.NONE)
        atoms.append(atom)
    return tuple(atoms)


def _with_dots(row: Row) -> Row:
    """Between two relations on one line, a full stop may end a sentence instead."""
    if holds(row, [r"\forall", r"\exists"]):
        return row
    atoms = list(row)
    for at, (before, stop, after) in enumerate(zip(row, row[1:], row[2:], strict=False), 1):
        if stop.symbol != "." or not before.ends_operand or not after.starts_operand or after.gap is Gap.WIDE:
            continue
        left, right = split(row[:at], r"\\")[-1], split(row[at:], r"\\")[0]
        is_parted = holds(left, known.ALL_RELATIONS) and holds(right, known.ALL_RELATIONS)
        is_parted = is_parted and after.gap is not Gap.NONE
        has_words = any(atom.kind == "prose" for atom in (before, after, *(after.parts or [()])[0][:1]))
        is_abbreviation = before.kind == after.kind == "name" and holds(row[at + 2 : at + 3], ".")  # a.s.
        is_number = before.kind == after.kind == "number" and not before.has_scripts
        if not (is_parted or has_words or is_abbreviation or is_number):
            atoms[at] = replace(stop, text=r"\cdot")
    return tuple(atoms)


def groups_in(row: Row) -> Iterator[str]:
    """The denominators and the arguments of logarithms whose ends are plain to see, and what is halved."""
    for at, atom in enumerate(row):
        before = row[at - 1].symbol if at else ""
        if atom.text == r"\frac":
            yield from [_key("/", atom.parts[1])] if len(atom.parts[1]) > 1 else []
            yield from [f"{_key('log', atom.parts[0])} {_key('/', atom.parts[1])}"] * (before in _LOGARITHMS)
            if [part.kind for part in atom.parts[1]] == ["number"]:
                factors = (*atom.parts[0], *row[at + 1 : at + 2])
                yield from (_key(f"over {atom.parts[1][0].text}", pair) for pair in pairwise(factors))
        elif atom.is_bracket and not atom.has_scripts and before in ("/", *_LOGARITHMS):
            inside = atom.parts[0]
            if before != "/" and len(inside) == 1 and inside[0].text == r"\frac":
                yield from groups_in((row[at - 1], *inside))
            else:
                yield _key("/" if before == "/" else "log", inside)


def _key(sign: str, row: Row) -> str:
    spelled = (
        atom.text
        + "'" * atom.primes
        + "".join(f"{_key(f'{{{n}', part)}}}" for n, part in enumerate(atom.rows) if part)
        for atom in row
    )
    return " ".join([sign, *spelled])


def with_customary_brackets(row: Row, scope: Usage) -> Row:
    """Brackets where the section has them elsewhere, or as nearly every author means them."""
    for at in reversed(range(len(row) - 1)):
        if row[at].symbol in _LOGARITHMS:
            row = _over_delta(_as_elsewhere(row, at, "log", scope), at)
    for at in reversed(range(1, len(row) - 1)):
        if row[at].symbol == "/":
            row = _after_slash(_as_elsewhere(row, at, "/", scope), at, scope)
    for at in range(len(row) - 1):
        if row[at].symbol in known.ELEMENTARY and _is_power_of_value(row[at], row[at + 1]):
            row = (
                *row[:at],
                replace(row[at], sup=row[at + 1].sup),
                replace(row[at + 1], sup=()),
                *row[at + 2 :],
            )
    return row


def _as_elsewhere(row: Row, at: int, sign: str, scope: Usage) -> Row:
    """log 2n is log(2n), and t/mn is t/(mn), if all the rest of the term is grouped so in the section."""
    end = next((n for n in range(at + 1, len(row)) if row[n].symbol in known.SIGNS), len(row))
    rest = row[at + 1 : end]
    is_grouped = len(rest) > 1 and not rest[0].is_bracket and _key(sign, rest) in scope.grouped
    return (*row[: at + 1], bracketed(rest), *row[end:]) if is_grouped else row


def _over_delta(row: Row, at: int) -> Row:
    """log 2/delta and log 2|H|/delta, as a union bound gives them."""
    slash = next((n for n in range(at + 1, len(row)) if row[n].symbol), len(row))
    above, end = row[at + 1 : slash], slash + 2
    if not above or [atom.text for atom in row[slash:end]] != ["/", "delta"] or row[end - 1].sup:
        return row
    is_count = above[0].kind == "number" or above[0].text == r"\lvert \rvert"
    is_plain = all(atom.kind in ("number", "name") or atom.text == r"\lvert \rvert" for atom in above)
    is_last = end == len(row) or row[end].symbol in known.SIGNS
    return (
        (*row[: at + 1], bracketed(row[at + 1 : end]), *row[end:])
        if is_count and is_plain and is_last
        else row
    )


def _after_slash(row: Row, at: int, scope: Usage) -> Row:
    """log(1/delta), log(K)/T, a/(2n), (L/2) ||x||^2 and (1/n) sum."""
    end = next((n for n in range(at + 1, len(row)) if row[n].symbol), len(row))
    above, below = row[at - 1], row[at + 1 : end]
    is_log = at > 1 and row[at - 2].symbol in _LOGARITHMS and not above.is_bracket
    is_weight = len(below) == 1 and above.kind == "number" and holds(row[end : end + 1], _TOTALS)
    is_halved = len(below) > 1 and below[0].kind == "number" and below[1].text in known.VECTOR_FENCES
    is_last = end == len(row) or row[end].symbol in known.SIGNS
    # In a/2b the b stands above the line if it does so elsewhere, as in \frac{ab}{2}.
    is_above = len(below) > 1 and _key(f"over {below[0].text}", (above, below[1])) in scope.grouped
    if not is_log and (is_weight or (is_last and (is_halved or is_above))):
        return (*row[: at + 2], Atom("symbol", r"\cdot", row[at + 2].place), *row[at + 2 :])
    if not below or not is_last:
        return row
    if is_log and len(below) == 1:
        if above.text == "1" and not above.has_scripts:
            return (*row[: at - 1], bracketed(row[at - 1 : end]), *row[end:])
        if below[0].text in _SIZES and above.text not in {*_SIZES} - {below[0].text}:
            return (*row[: at - 1], bracketed((above,)), *row[at:])
    is_multiple = [atom.kind for atom in below] == ["number", "name"] and not below[1].gap
    if not is_log and is_multiple and not below[0].has_scripts and above.text != "1":
        return (*row[: at + 1], bracketed(below), *row[end:])
    return row


def _is_power_of_value(function: Atom, bracket: Atom) -> bool:
    """log(n)^2 and sin(x/2)^2: for log n^2 nobody needs brackets, and nobody squares an angle."""
    is_power = (
        bracket.text == "( )" and [atom.kind for atom in bracket.sup] == ["number"] and not function.sup
    )
    if not is_power:
        return False
    inside = bracket.parts[0]
    is_one = len(inside) == 1 and inside[0].kind == "name" and not inside[0].sup
    return is_one or function.symbol in (r"\sin", r"\cos")
