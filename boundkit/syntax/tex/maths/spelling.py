"""Letters side by side that spell a word, which TeX prints as their product."""

import re
from collections.abc import Iterator
from itertools import pairwise

from boundkit.syntax.names import GREEK, LABELS
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import CONNECTIVES, Atom, Row, holds
from boundkit.syntax.tex.maths.fonts import upright
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.usage import Usage

_WORDS = known.words(
    "log exp sqrt min max sin cos tan abs floor ceil sup inf lim sum prod erf frac binom eps det "
    "err loss risk gap regret Regret Risk Loss Err Reg Var var Cov poly dim opt OPT Rad sign sgn cost bias "
    "and for all where"
)
_SPELLED = re.compile("|".join(sorted((w for w in _WORDS | GREEK if len(w) > 2), key=len, reverse=True)))
_QUANTITIES = _WORDS - known.words("sqrt abs floor ceil lim sum prod frac binom eps and for all where")
_FUNCTIONS = known.words("ln Pr tr Tr diag rank trace vol Vol KL")
_SHORT_WORDS = known.words("ln lg Pr VC oo if or in") | GREEK


def refuse_spelled_words(row: Row) -> None:
    """Letters side by side are factors, unless they spell what should have had a backslash."""
    for run in runs_of(row):
        first, letters = run[0], spelled(run)
        before = next((atom for atom, following in pairwise(row) if following is first), None)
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
            is_last_plain = not run[-1].has_scripts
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


def runs_of(row: Row) -> Iterator[Row]:
    """The letters in italics that touch each other. Only the last of a run has scripts."""
    start = 0
    for at, atom in enumerate(row):
        if not _is_letter(atom):
            start = at + 1
        elif atom.has_scripts or at + 1 == len(row) or row[at + 1].gap or not _is_letter(row[at + 1]):
            yield row[start : at + 1]
            start = at + 1


def spelled(run: Row) -> str:
    return "".join(atom.text for atom in run)


def may_be_word(letters: str, scope: Usage) -> bool:
    """Whether it is a usual word, or has a letter that the scope never uses by itself."""
    is_usual = letters in _QUANTITIES or letters in _FUNCTIONS
    is_new = len(letters) > 2 and not scope.alone.issuperset(letters)
    is_new |= len(letters) == 2 and letters.isupper() and not scope.single.issuperset(letters.lstrip("EP"))
    return is_usual or (is_new and not re.search("log|ln|exp|sqrt|m(ax|in)$|^(sin|cos)", letters))


def with_words_joined(row: Row, scope: Usage, is_raised: bool = False) -> Row:
    """For a survey, exp, Tr and UCB as their author means them, where nothing else touches their letters."""
    words = {}
    for run in runs_of(row):
        word, last = spelled(run), run[-1]
        if not may_be_word(word, scope):
            continue
        brackets = [after for atom, after in pairwise(row) if atom is last and after.is_bracket]
        is_applied = bool(brackets)
        is_evident = word in _QUANTITIES or (word in _FUNCTIONS and is_applied)
        is_evident |= word == "ln" and "l" not in scope.single and last is not row[-1]
        is_placed = (
            is_applied or last.sub or (not last.sup and (word.isupper() or (is_raised and run == row)))
        )
        if len(word) == 2:  # In LD(a + b), the bracket is as likely a factor.
            is_placed = is_applied and not holds(brackets[0].parts[0], known.SIGNS)
        is_name = _is_pronounceable(word) or (is_placed and scope.bound.isdisjoint(word))
        if is_evident or (is_name and not ("d" in word and holds(row, [r"\int"]))):
            words[id(run[0])] = len(run), upright(word, run[0], "word", scripts=last)
    atoms: list[Atom] = []
    at = 0
    while at < len(row):
        length, atom = words.get(id(row[at]), (1, row[at]))
        atoms.append(atom)
        at += length
    return tuple(atoms)
