"""A name as LaTeX: its letter, font, accents and labels."""

import re

from boundkit.syntax.names import FONTS, GREEK, NABLA, Spelling

_IN_TEXT = {
    "⟨": r"$\langle$",
    "⟩": r"$\rangle$",
    "⊤": r"$\top$",
    **{c: "\\" + c for c in "_{}"},
    **{c: f"${c}$" for c in "<>|"},
    **{c: f"\\{c}{{}}" for c in "^~"},
}
_LABEL_SIGNS = {
    "plus": "+",
    "minus": "-",
    **{word: f"\\{word}" for word in ("star", "infty", "dagger", "perp", "circ", "sharp")},
}


def name_to_latex(name: str) -> str:
    if re.search(r"[ -/:-@\[-^{-~]", name):
        # An opaque term, as the prover knows it.
        return r"\text{" + re.sub(r"[^\w ()\[\],.:;+*/='!-]|_", lambda c: _IN_TEXT.get(c[0], ""), name) + "}"
    spelling = Spelling.of(name)
    subscripts = [part for part in spelling.subscripts if part]
    if spelling.base == "card" and not spelling.marks and subscripts and len(subscripts[0]) == 1:
        inside = "_".join([subscripts[0], "cal", *subscripts[1:], *["prime"] * spelling.primes])
        return rf"\lvert{name_to_latex(inside)}\rvert"
    printed = _word(spelling.base)
    for mark in spelling.marks:
        printed = f"\\{FONTS.get(mark, mark)}{{{printed}}}"
    return with_scripts(printed, subscripts, spelling.primes)


def with_scripts(letter: str, labels: list[str], primes: int, lower: str = "", upper: str = "") -> str:
    """The letter with the labels of its name, and with its printed indices."""
    raised = ""
    if "up" in labels[:-1]:
        at = labels.index("up")
        raised, labels = (
            _LABEL_SIGNS.get(labels[at + 1]) or _word(labels[at + 1]),
            labels[:at] + labels[at + 2 :],
        )
    if "upstar" in labels or ((lower or upper) and "star" in labels):
        raised = (r"\star " if "upstar" in labels else "*") + raised
        labels = [label for label in labels if label not in ("star", "upstar")]
    labels = [{"lowast": "*", "lowstar": "star"}.get(label, label) for label in labels]
    parts = (_LABEL_SIGNS.get(label) or _word(label) for label in labels)
    if subscript := ",".join(filter(None, [*parts, lower])):
        letter += f"_{subscript}" if len(subscript) == 1 else f"_{{{subscript}}}"
    return letter + "'" * primes + (f"^{{{raised}{upper}}}" if raised or upper else "")


def _word(word: str) -> str:
    if word in GREEK or word == NABLA:
        return "\\" + word
    return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"
