"""Hypotheses from a sentence of a paper's prose, of which most is no mathematics."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from boundkit.errors import BoundkitError
from boundkit.syntax.reading import as_hypotheses
from boundkit.syntax.tex.reader import Latex
from boundkit.syntax.tex.source.macros import Macros
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import NO_USAGE, Usage

_MATHS = re.compile(r"\$+[^$]+\$+|\\\(.*?\\\)", re.DOTALL)
_NOUN = r"(?:\b(?:an?|any|the|all|each|every|some|two) )?((?:(?:#\d+-)?[a-z][a-z-]* ){0,3}?(?:{})s?) "
_NOUNS = (
    "function|vector|matrix|matrice|sequence|random variable|event|integer|distribution|filtration|set|"
    "real number|scalar"
)
_APPOSITION = re.compile(_NOUN.replace("{}", _NOUNS) + r"(#\d+(?:(?:, | and |, and )#\d+)*)(?![-\d])")
# These make what follows them a case, a denial or a wish, and so no fact.
_DOUBTS = re.compile(
    r"\b(not|no|never|unless|otherwise|either|or|whether|fails?|false|cannot|would|might|may|only|except|"
    r"some|exists?|probability|expectation|large|small|case|want|wish|show|prove|claim|contradiction)\b|n't"
)
_CLAUSE_END = re.compile(r"[;.]\s|,\s(?=[a-z]+ (?!#))")
_ASSERTS = re.compile(
    r"(^|\b(since|because|as|where|let|fix|choose|choosing|take|taking|set|setting|define|suppose|assume|have|"
    r"using|and|so|thus|hence|(fact|know|recall|note|observe|assume|suppose|assumption|implies) that),? )$"
)
_DECLARES = re.compile(r"#\d+(?:(?:, | and )#\d+)* (?:is|are|be) ")
_QUALIFIES = re.compile(r"\b(for|if|when|whenever|provided|on|under|as long|such that|where)\b")


class Understood(NamedTuple):
    """`is_whole` says that nothing of the sentence was left over."""

    facts: tuple[Node, ...]
    is_whole: bool


class Prose:
    """The whole sentence, if it is in the grammar of hypotheses, and else those of its clauses that are."""

    def __init__(self, sentence: str, macros: Macros) -> None:
        self._formulas = _MATHS.findall(sentence)
        positions = iter(range(len(self._formulas)))
        words = _MATHS.sub(lambda _: f"#{next(positions)}", re.sub(r"#|(?<=[$)])(?=\d)", " ", sentence))
        words = " ".join(words.replace("~", " ").split()).rstrip(".: ")
        self._macros = macros
        self._whole = self._written(words)
        self._clauses = [[*filter(None, map(self._written, tries))] for tries in _clauses(words)]
        self.usage = NO_USAGE
        for written in filter(None, [self._whole, *(each for tries in self._clauses for each in tries)]):
            self.usage |= written.usage

    def _written(self, words: str) -> Latex | None:
        text = re.sub(r"#(\d+)", lambda slot: self._formulas[int(slot[1])], words)
        try:
            return Latex(text, self._macros) if "#" in words else None
        except BoundkitError:
            return None

    def read(self, usage: Usage) -> Understood:
        usage |= self.usage
        if whole := _facts(self._whole, usage):
            return Understood(whole, True)
        found = (
            next(filter(None, (_facts(written, usage) for written in tries)), ()) for tries in self._clauses
        )
        return Understood(tuple(dict.fromkeys(fact for facts in found for fact in facts)), False)


def _facts(written: Latex | None, usage: Usage) -> tuple[Node, ...]:
    try:
        return as_hypotheses(written.read(usage)) if written else ()
    except BoundkitError:
        return ()


def _clauses(words: str) -> Iterator[list[str]]:
    """For each clause, the stretches of it that may be a phrase, the longest first."""
    for apposition in _APPOSITION.finditer(words):
        adjectives = apposition[1].split()
        if not _DOUBTS.search(apposition[1]):
            yield [f"{apposition[2]} are {' '.join(adjectives[start:])}" for start in range(len(adjectives))]
    for clause in _CLAUSE_END.split(words):
        if _DOUBTS.search(clause.lower()):
            continue
        lead, mark, rest = clause.partition("#")
        lead, stretch = lead.lower(), mark + rest
        # "The loss $l$ is convex" declares, whatever its noun. "The event that $X > 0$" asserts nothing.
        is_declaration = _DECLARES.match(stretch) and not re.search(r"\b(that|which)\b", lead)
        is_asserted = _ASSERTS.search(lead) or is_declaration
        is_plain = not _QUALIFIES.search(lead.removesuffix("where "))
        yield [clause, *(_beginnings(stretch) if is_asserted and is_plain else ())]


def _beginnings(stretch: str) -> Iterator[str]:
    """The stretch, and shorter ones that leave out no word that qualifies it."""
    yield stretch
    words = stretch.split()
    for end in range(min(len(words) - 1, 12), 0, -1):
        rest = " ".join(words[end:])
        if _QUALIFIES.search(rest):
            return
        if words[end - 1].endswith(",") or words[end] in (
            "and",
            "with",
            "of",
            "that",
            "which",
            "be",
            "is",
            "so",
            "to",
        ):
            yield " ".join(words[:end]).rstrip(",")
