"""Which result a proof is of. Where that cannot be told, it is of none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from boundkit.papers.parts import Opening

Result = TypeVar("Result")

_REFERENCE = re.compile(r"ref\*? ?\{([^}]*)\}")
_KINDS = {"th": "theorem", "le": "lemma", "pr": "proposition", "co": "corollary", "cl": "claim", "fa": "fact"}
_KIND = r"\b(theorem|thm|th|lemma|lem|proposition|prop|corollary|cor|claim|fact)s?\b"
_NAMED = re.compile(rf"{_KIND}[\s.~\\{{}}]*((?-i:[A-Z]\.?)?\d+(?:\.\d+)*|(?-i:[A-Z]+)\b)?", re.IGNORECASE)
# "We now prove Theorem 1", "the proof of the lemma"
_ANNOUNCES = re.compile(
    rf"\b(?:prove|proving|proof\s+of|show)\s+((?:the\s+|our\s+|main\s+)*(?:{_KIND}|\\ref).*)", re.I | re.S
)
_OPENS_WITH_NAME = re.compile(rf"\W*(?:proof\s+)?of\s+(?:the\s+)?({_KIND}|\\ref)[^.]*(\.\d+)*", re.IGNORECASE)
# Words that say how something is proved, and not what.
_MANNER = re.compile(r"(?i)\\\w+|#\d|\b(proof|sketch|outline|idea|of|a|the|short|direct|first|sketched)\b|\W")


def _kind(word: str) -> str:
    return _KINDS.get(word.lower().removeprefix("my")[:2], word.lower())


@dataclass
class Results(Generic[Result]):
    """The results stated so far. One is `due` from its statement to its proof or the next heading."""

    openings: dict[Result, Opening] = field(default_factory=dict)
    labelled: dict[str, Result] = field(default_factory=dict)
    proved: set[Result] = field(default_factory=set)
    due: Result | None = None

    def state(self, result: Result, opening: Opening) -> None:
        self.openings[result], self.due = opening, result

    def is_named_in(self, text: str) -> bool:
        return bool(_REFERENCE.search(text) or _NAMED.search(text))

    def named_in(self, text: str) -> Result | None:
        """The first result that the text names, by \\ref, by number, or as the only one of its kind."""
        reference, named = _REFERENCE.search(text), _NAMED.search(text)
        if reference and not (named and named[2] and named.start() < reference.start()):
            labels = reference[1].split(",")
            return self.labelled.get(labels[0].strip()) if len(labels) == 1 else None
        if not named:
            return None
        alike = [
            result for result, opening in self.openings.items() if _kind(opening.kind) == _kind(named[1])
        ]
        if named[2]:
            alike = [result for result in alike if named[2] in self.openings[result].numbers]
        elif self.due in alike and "main" not in text.lower():
            return self.due
        return alike[0] if len(alike) == 1 else None

    def proved_by(
        self, note: str, first_words: str, words_before: str, headings: Sequence[str]
    ) -> Result | None:
        """The result is named in the proof's title or first words, or by the text or heading before it."""
        if self.is_named_in(note):
            return self.named_in(note)
        if opening := _OPENS_WITH_NAME.match(first_words):
            return self.named_in(opening[0])
        if re.search(r"\bof\b", note) and _MANNER.sub("", note):  # "Proof of the main result"
            return self._only_unproved()
        sentence = re.split(r"(?<=[a-z}]{3})\.\s+(?=[A-Z])", words_before.strip())[-1]
        if announced := _ANNOUNCES.search(sentence):
            return self.named_in(announced[1])
        if self.due is not None:
            return self.due
        for heading in reversed(headings):
            if "proof" in heading.lower() and self.is_named_in(heading):
                return self.named_in(heading)
        return self._only_unproved()

    def _only_unproved(self) -> Result | None:
        unproved = [result for result in self.openings if result not in self.proved] or list(self.openings)
        return unproved[0] if len(unproved) == 1 else None
