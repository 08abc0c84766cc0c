"""The formulas in a paper's sentences, each read when it is first asked for."""

import re
from contextlib import suppress

from boundkit.papers.survey.text.discourse import Sentence
from boundkit.syntax.ellipses import DOTS
from boundkit.syntax.phrases.pieces import Piece, Words
from boundkit.syntax.tex.reader import Latex
from boundkit.syntax.tex.source.macros import Macros
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import Usage


def pattern(words: str) -> re.Pattern[str]:
    """RUN stands for formulas that are listed together."""
    return re.compile(words.replace("RUN", r"#\d+(?:(?:,|,? and) #\d+(?![-\d]))*(?![-\d])"), re.IGNORECASE)


_LENIENT = Usage(is_lenient=True)
# What may follow a phrase, and leave it as it is.
ENDS = r"(?=[,.;:)]|$| (?:and|for|where|so|since|then|we|if|when|to (?:get|obtain))\b)"
_SECOND_OF_TWO = re.compile(r"#\d+(?:,|,? and) #(\d+)(?![-\d]| (?:is|are|be|an?|the)\b)")
SKIPS_STEPS = re.compile(r"(?:dots[bc]?|\.\.\.)\s*(?:[<>]|\\[lg]e)")  # As in a_1 >= ... >= a_n.
SLOT = re.compile(r"#(\d+)")
AFTER_PREPOSITION = pattern(
    r"\b(?:of|in|on|to|at|by|over|from|with|under|than|between|into|given)(?: (?:the|an?|any"
    r"|each)(?: [\w-]+){0,2}| (?:time|round|step|size|length))? $"
)
# Such as \{x_t\}_{t=1}^T, which stands for its members.
_FAMILY = re.compile(
    r"\s*(?:\\left)?(?:\\\{|\()([^=:|<>]+?)(?:\\right)?(?:\\\}|\))\s*_[^ ].{0,40}", re.DOTALL
)
_LIST_IN_SET = re.compile(r"([^=<>]*(?:dots|\.\.\.)[^=<>]*?)\\in\b")
ASSIGNS = re.compile(r"\\(?:gets|leftarrow)\b")


class Inlines:
    """The formulas of a paper's prose. Most are short and recur, so each is lexed once.

    `domains` holds the set that each function was last said to map from.
    """

    def __init__(self) -> None:
        self._lexed: dict[tuple[str, int], tuple[Latex | None, Macros]] = {}
        self.has_simplex = self.has_constraint = False  # Whether the words have occurred.
        self.has_other_delta = False  # Whether a Delta was said to be something else than a simplex.
        self.domains: dict[Node, Node | None] = {}

    def lexed(self, text: str, macros: Macros) -> Latex | None:
        key = text, id(macros) if macros else 0
        if key not in self._lexed:
            self._lexed[key] = None, macros
            with suppress(Exception):  # Prose is read for what it may add. Nothing in it is an error.
                family = _FAMILY.fullmatch(text)
                written = ASSIGNS.sub(":=", family[1] if family and "(" not in family[1] else text)
                self._lexed[key] = Latex(f"${written}$", macros), macros
        return self._lexed[key][0]


class Formulas:
    """Those of one sentence, by their numbers among its words, as they read in one `scope`."""

    def __init__(self, sentence: Sentence, inlines: Inlines, scope: Usage) -> None:
        self.sentence, self.inlines, self.scope = sentence, inlines, scope | _LENIENT
        self._items: dict[int, list[Node]] = {}

    def lexed(self, number: int) -> Latex | None:
        return self.inlines.lexed(self.sentence.formulas[number].text, self.sentence.source.macros)

    def listed(self, number: int | str) -> list[Node]:
        """The statements or the expressions of a formula."""
        number = int(number)
        if number not in self._items:
            self._items[number] = self.read(self.sentence.formulas[number].text)
        return self._items[number]

    def read(self, text: str) -> list[Node]:
        """Those of any LaTeX, as if the sentence had it."""
        with suppress(Exception):
            lexed = self.inlines.lexed(text, self.sentence.source.macros)
            return list(lexed.items(self.scope)) if lexed else []
        return []

    def subjects(self, number: int | str) -> list[Node]:
        """What the words may describe. In "X_1, ..., X_n in S" that is the list."""
        members = _LIST_IN_SET.match(self.sentence.formulas[int(number)].text)
        return self.read(members[1]) if members else self.listed(number)

    def has_one_for_each(self, words: str) -> bool:
        """As "with means $a$ and $b$" has, for two subjects."""
        return "respectively" in words or any(map(self.value, _SECOND_OF_TWO.findall(words)))

    def value(self, number: str) -> Node | None:
        items = self.listed(number)
        return items[0] if len(items) == 1 and not items[0].is_statement else None

    def pieces(self, words: str) -> list[Piece]:
        pieces: list[Piece] = []
        for position, part in enumerate(SLOT.split(words)):
            if position % 2:
                items = self.listed(part) or [DOTS]
                pieces += [piece for item in items for piece in (Words(",", 0), item)][1:]
            elif part.strip():
                pieces.append(Words(part, 0))
        return pieces
