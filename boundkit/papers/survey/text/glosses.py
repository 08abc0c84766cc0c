"""What a paper's words say that each symbol and notation is, whether or not they give a fact.

"Let d be the relative entropy" gives no fact, but rules out the guess that d is a metric.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from boundkit.papers.outline import Region
from boundkit.papers.survey import shapes
from boundkit.papers.survey.text.inlines import AFTER_PREPOSITION, SLOT, Formulas, pattern
from boundkit.papers.survey.text.regions import (
    is_in_proof,
    is_running_text,
    is_setting,
    is_stipulated,
    outwards,
    results_of,
)
from boundkit.syntax.names import CONSTANTS
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node

# A gloss is about the name of a symbol, or about one of these notations.
LOG, BARS, INNER, MEAN, PROJECTION, INVERSE = (
    "<log>",
    "<bars>",
    "<inner>",
    "<mean>",
    "<projection>",
    "<inverse>",
)
STAR, CONSTRAINT, REUSE = "<star>", "<constraint>", "<reuse>"
NORM = "<norm>"  # The plain one. The key of any other goes on with its subscript.
_NOTATIONS = {
    LOG: r"\\log\b",
    BARS: r"(?:\\left ?)?(?:\||\\lvert) ?(?:\\cdot|[A-Z]) ?(?:\\right ?)?(?:\||\\rvert)$",
    MEAN: r"(?:\\operatorname ?\{)?\\mathb[bf] ?\{?E\}*_",
    PROJECTION: r"\\Pi_|.*[Pp]roj",
    INVERSE: r".*\^\{-1\}$",
}
_WORDS = (
    r"(?P<words>(?:(?! (?:and|where|let) #\d+ (?:is|are|be|denotes?|the|an?)\b)(?:[^;:.]|\.(?=\w| [a-z])))*)"
)
_GLOSSES = [
    pattern(
        r"(?P<about>RUN),? (?:is|are|be|denotes?|stands? for|lies?(?= outside)|(?=the |an? )) ?" + _WORDS
    ),
    pattern(r"\b(?:write|use) (?P<about>RUN) (?:for|to denote) " + _WORDS),
    pattern(r"\bdenote by (?P<about>RUN) " + _WORDS),
    pattern(r"\b(?:for (?:all|any|every|each)|an?|the) (?P<words>(?:[a-z-]+ ){1,3})(?P<about>RUN)"),
]
# Words that settle a notation without showing it.
_UNSHOWN = {
    LOG: re.compile(r"(?i)\blogarithms?\b[^.;]* base\b.*|\b(?:binary|base\W\S+) logarithms?"),
    NORM: re.compile(r"(?i)\b(?:banach|normed)(?: vector| linear)? space"),
    INNER: re.compile(r"(?i)\bcomplex (?:hilbert|inner|vector)"),
    CONSTRAINT: re.compile(r"(?i)\b(?:constrain|subject to|simplex|compact|project|feasible)\w*"),
    REUSE: re.compile(r"(?i)\b(?:markov(?:ian| chain)|without.replacement|(?:re)?shuffl|cyclic)\w*"),
    STAR: re.compile(r"(?i)\bconvol\w+"),
}
_ON_A_SET = re.compile(r"\s*[fF]\s*(?::|\\colon)[^R]*?\\(?:to|rightarrow)\b")  # As f: K -> R is.
_MOST_EARLIER = 20


def head_noun(words: str) -> str:
    """A pattern for a gloss that calls the thing itself so. "The size of the noise" is no noise."""
    return rf"(?:^|; )(?:(?!(?:of|for|with|in|on|at|that|which) )\S+ ){{0,4}}?(?:{words})"


def key_of(notation: Node) -> str:
    """That of a norm or an inner product."""
    return INNER if notation.text == "inner" else NORM + "".join(map(to_text, notation.args[1:]))


def key_of_power(power: Node) -> str:
    """x^k and x^(k + 1) share one, and x^2 has another."""
    base, exponent = power.args
    return f"{shapes.head_of(base)}^{exponent.text if exponent.kind == 'number' else 'k'}"


def _keys(formulas: Formulas, number: str) -> Iterator[str]:
    text = formulas.sentence.formulas[int(number)].text.strip()
    yield from (key for key, written in _NOTATIONS.items() if re.match(written, text))
    for item in formulas.listed(number):
        subject = item.args[0] if item.is_statement and item.args else item
        for each in subject.args if subject.kind == "tuple" else [subject]:
            if shapes.is_norm(each):
                yield key_of(each)
            elif head := shapes.head_of(each) or (each.kind == "constant" and each.text):
                yield head
            elif each.kind == "power" and shapes.head_of(each.args[0]):
                yield key_of_power(each)


def glosses_in(formulas: Formulas) -> Iterator[tuple[str, str]]:
    """Each key, with the words about it. A formula in those stands as it is written."""
    sentence = formulas.sentence
    for key, words in _UNSHOWN.items():
        yield from ((key, match[0].lower()) for match in words.finditer(sentence.words))
    yield from ((CONSTRAINT, each.text) for each in sentence.formulas if _ON_A_SET.match(each.text))
    for match in (match for each in _GLOSSES for match in each.finditer(sentence.words)):
        is_apposed = match.start("words") < match.start("about")
        if is_apposed or not AFTER_PREPOSITION.search(sentence.words[: match.start("about")]):
            said = SLOT.sub(lambda slot: f"${sentence.formulas[int(slot[1])].text}$", match["words"].lower())
            keys = (key for number in SLOT.findall(match["about"]) for key in _keys(formulas, number))
            yield from ((key, said.strip()) for key in keys if said.strip())


@dataclass(frozen=True)
class Glossary:
    """What is said of one link's symbols: in `words` by their keys, and in `facts` that may not be used."""

    words: tuple[tuple[str, str], ...] = ()
    facts: tuple[Node, ...] = ()

    def about(self, key: str | None) -> str:
        return "; ".join(words for each, words in self.words if each == key)

    def says(self, key: str | None, words: str) -> bool:
        return bool(re.search(words, self.about(key)))

    def values(self, head: str | None) -> Iterator[tuple[Node, Node]]:
        """Each symbol with that name that is set equal to something, and that something."""
        for said in map(shapes.core, self.facts):
            is_set = said.text == "=" or (said.kind == "member" and said.args[1].text.startswith("arg"))
            if is_set and shapes.head_of(said.args[0]) == head:
                yield said.args[0], said.args[1]


class Glosses:
    """Those of a paper so far. A notation keeps its meaning beyond its section, and a letter need not."""

    def __init__(self) -> None:
        self._said: dict[str, list[tuple[Region, str]]] = {}

    def add(self, glosses: Iterable[tuple[str, str]], region: Region) -> None:
        for key, words in glosses:
            self._said.setdefault(key, []).append((region, words))

    def at(
        self, region: Region, keys: Iterable[str], own: Sequence[tuple[str, str]]
    ) -> Iterator[tuple[str, str]]:
        """What the last place to speak of each key says. The `own` glosses follow the display."""
        around = {each for home in (region, *results_of(region)) for each in outwards(home)}
        for key in keys:
            earlier = self._said.get(key, [])[-_MOST_EARLIER:]
            seen = [(place, words) for place, words in earlier if place in around or _lasts(place, key)]
            yield from (
                (key, words) for place, words in seen if place is seen[-1][0] or not is_running_text(place)
            )
            yield from (pair for pair in own if pair[0] == key)


def _lasts(place: Region, key: str) -> bool:
    is_open = is_stipulated(place) or (is_running_text(place) and not is_in_proof(place))
    return is_open and (key.startswith("<") or is_stipulated(place) or is_setting(place))


def keys_in(link: Node) -> list[str]:
    norms = map(key_of, filter(shapes.is_norm, link.walk()))
    powers = (key_of_power(part) for part in link.walk() if part.kind == "power")
    return list(dict.fromkeys([*link.names(), *norms, *powers, *CONSTANTS, *_NOTATIONS, *_UNSHOWN]))
