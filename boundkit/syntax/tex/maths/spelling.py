"""Letters side by side that spell a word, which TeX prints as their product."""

import re
from itertools import groupby

from boundkit.syntax.names import GREEK, LABELS
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths.atoms import CONNECTIVES, Atom, Row
from boundkit.syntax.tex.source import vocabulary as known

_WORDS = known.words(
    "log exp sqrt min max sin cos tan abs floor ceil sup inf lim sum prod erf frac binom eps "
    "err loss risk gap regret Regret Risk Loss Err Reg Var var Cov poly dim opt OPT Rad sign sgn cost bias "
    "and for all where"
)
_SPELLED = re.compile("|".join(sorted((w for w in _WORDS | GREEK if len(w) > 2), key=len, reverse=True)))
_SHORT_WORDS = known.words("ln lg Pr VC oo if or in") | GREEK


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
