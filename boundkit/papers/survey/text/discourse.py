"""A sentence of a paper, and how it stands to its neighbours."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from typing import NamedTuple

from boundkit.papers.parts import Block
from boundkit.papers.sentences import FORMULA, REFERENCE, labels_in, sentences_in, without_formulas
from boundkit.papers.survey.text.roles import Role, Roles, may_follow_claim
from boundkit.syntax.phrases.reasons import speaks_of_chance

__all__ = ["Inline", "Role", "Sentence", "announces_result", "count_of_events", "generalises", "sentences"]

_RESULT = re.compile(r"\W*(Theorem|Lemma|Proposition|Corollary|Claim)\b[\s\dA-Z.]*(\(.*?\))?\s*([.:*]|$)")
_LEAD = r"(?i)\W*(?:(?:and|but|now|next|finally|first|second|then|so|we)\W+)*"
_OTHER_CASE = re.compile(
    _LEAD + r"(?:(?:in |the )?case\b|(?:the )?induct\w+ step|whereas|otherwise|else\b|if not\b"
    r"|conversely|in general|as for|turn to|suppose|assume|consider the case|in (?:both|either|all|any) case"
    r"|(?:in|for|on|with) (?:the|its) (?:other(?! hand)|converse|remaining|general|rest|complement))"
)
_NEW_PART = re.compile(
    _LEAD
    + r"(?:step\b|part\b|on the other hand|combining|putting|(?:in|for) the (?:first|second|lower|upper))"
)
_GOES_ON = re.compile(
    r"\W*(?:then|hence|thus|therefore|so|this|it follows|consequently|in this case)\b", re.I
)
# Any other start may turn to something else, so what was said in passing ends there.
_CONTINUES = re.compile(
    r"\W*(?-i:[a-z]+\b(?!\))|$)|\W*(?:by|since|because|as|from|we(?! (?:\w+ )?(?:return|turn|go back|move))"
    r"|note|notice|observe|recall|now|also"
    r"|moreover|indeed|further|besides|likewise|to do so|to this end|(?:more )?(?:clear|obvious|specifical"
    r"|formal|precise|concrete|name|additional|equivalent|explicit)ly"
    r"|furthermore|and|but|where|here|next|finally|similarly|again|let|define|denote|set|that is|due"
    r"|according"
    r"|thanks|(?!during|assum|suppos|turn|return)\w+ing|in (?:particular|addition|other words)|therefore"
    r"|for (?:all|any|each|every)|(?:(?:for|in) )?the (?:\w+ ){1,2}(?:term|sum|(?:in)?equality))\b",
    re.IGNORECASE,
)
_RETRACTS = re.compile(
    r"(?i)\b(?:is|be|was) (?:\w+ )?(?:wrong|incorrect|false|flawed|erroneous|mistaken)\b"
    r"|\bis not (?:true|correct)|\b(?:retract|withdraw|disprove|refute)s?\b|\bhas an? (?:gap|error|flaw)"
)
_GENERALISES = re.compile(
    r"(?i)\b(?:drop|remov|relax|lift)\w* th(?:e|is)\b|\bgeneral (?:case|problem|setting)"
)
_VARIES = re.compile(
    r"(?i)\bconstants?\b.*\b(?:(?:may|can|might) (?:change|differ|vary)|line to line)"
    r"|generic (?:\w+ )?constant"
)
_EXPLAINS = re.compile(
    r"\W*(?:where|since|because|as|by|using|with|for|here|due|provided|when|if|in which"
    r"|which (?:holds|follows)|(?:taking|setting|choosing|letting)(?= #\d+\W*$)"
    r"|(?:in )?the (?:\w+ ){1,3}(?:in)?equalit|(?:in )?the (?:\w+ ){1,2}(?:step|line))",
    re.IGNORECASE,
)


_QUANTIFIER = re.compile(r"^\s*\\forall\b(?!.*(?:[:;]|\\q?quad))", re.DOTALL)
_INHERITS = re.compile(
    r"(?:(?!REF|[Tt]hen).)*\b(?:(?:assumptions?|conditions?|hypothes[ie]s|setting|set-?up"
    r"|notation) (?:as )?(?:of|in|from)"
    r"|as in) (?:the )?(?:\w+\.? )?\(?REF"
)
_KIND = r"(?:\s+the)?(?:\s*\b\w+\.?)?[\s~(]*$"  # What may stand before a reference, as "the bound (" does.
_POINTS_AT = re.compile(
    r"(?i)\b(?:(?:(?:assum|hypothes|condition|setting|set-?up|notation|proof|side|term|[lr]hs|defin|choice)\w*"
    rf"|as) (?:of|in|from)|for){_KIND}"
)
_CONTRASTS = re.compile(
    r"(?i)\b(?:unlike|contrast (?:to|with)|as opposed to|instead of|rather than|compared? (?:to|with))"
    rf"(?: (?:that|those) of| in| \w+ing)?{_KIND}"
)
_PROVES = re.compile(rf"(?i)\b(?:prov(?:e|ing)|show|establish|verify|to see|(?<!the )proof of){_KIND}")
_STARTS = re.compile(rf"(?i)^\W*(?:now|next|finally|and|but)?,?{_KIND}")
_IS_TRUE = re.compile(r"\)?\s+(?:is true|holds|follows|is (?:proved|shown|obtained|a consequence))")
_THROUGHOUT = re.compile(
    r"(?i)\b(?:throughout(?! th(?:is|e) (?:sub)?(?:sec|proof))|henceforth|always assume|in the sequel"
    r"|(?:in|for) (?:the rest of |the remainder of )?th(?:is|e) (?:paper|work|chapter))\b"
)
_PART = re.compile(
    r"(?i)\b(?:terms?|parts?|summands?|sides?|[lr]hs|numerator|denominator|factors?|probability|is|are)\b"
    r"(?<!this is)|#"
)
# Words in brackets with no formula among them seldom bear on what the sentence states.
_ASIDE = re.compile(
    r" \((?!if|when|for|on|unless|in |with |w\.r|conditional|given|but|up to)(?:[^()#\s]+\s+){2,}[^()#\s]+\)"
)
_LONGEST = 2_000  # Characters outside formulas. Reading a sentence takes time quadratic in its length.
_PROVES_LAST = re.compile(
    r"(?i)\W*(?:indeed\b|(?:to|which we(?: \w+)?|we(?: \w+)?) (?:see|prove|show|verify|check)"
    r"(?: this| it| why| below| next| now|\W*$))"
)
_REPHRASES = re.compile(
    r"(?i)\W*(?:that is|i\.e|in other words|equivalently|rearrang|(?:this|which) (?:is|becomes|means|reads)"
    r"|multiply|divid|squaring|exponentiat|cancel|clearing|.*\bboth sides)"
)
_EXAMPLE = re.compile(
    r"(?i)\b(?:(?:counter-?)?example|for instance|illustrat|e\.g|such as|special case|intuition"
    r"|among others|one (?:can|could|may) (?:take|set|choose)|say,"
    r"|(?:an?|one|another) (?:\w+ )?(?:choice|option))"
)
_ON_EVENT = re.compile(
    r"(?i)\b(?:condition(?:ed|al|ing)? on|(?:under|assume|suppose)(?: that)? th\w+ (?:\w+ )?event"
    r"|set of measure|w\.p\b|^given #\d+, #)"
)
_UNCONDITIONS = re.compile(r"(?i)\b(?:(?:full|total|outer|unconditional) expectation|no longer condition)")
_SURELY = re.compile(r"(?i)\b(?:surely|always|deterministically|probability (?:one|1)\b|every sample path)")
_WITH_PROBABILITY = re.compile(r"(?i)\bwith (?:\w+ )?prob|\bw\.h\.p|\bw\.p\b")
_FOR_ALL = re.compile(r"(?i)\b(?:for (?:all|any|each|every)(?! fixed)|simultaneous|uniform)")
_OF_ONE = re.compile(
    r"(?i)\b(?:terminat|stops\b|the output #|is eliminated|(?:choose|take) #\d+ (?:large|small))"
    r"|\b(?:since|because|suppose)\b[^,;]* (?:in|at) (?:round|step|iteration|time) #"
)
_CLOSING = re.compile(r"(?<!\\)(?<!\\right)(?<!\.)[.,;:]\s*$")


def generalises(words: str) -> bool:
    """Whether a sentence or a heading gives up an assumption."""
    return bool(_GENERALISES.search(words))


def count_of_events(words: str) -> int:
    return len(_WITH_PROBABILITY.findall(words))


def announces_result(words: str) -> bool:
    """Such as "Theorem 2." in a heading or at the start of a paragraph, outside any environment."""
    return bool(_RESULT.match(words))


class Inline(NamedTuple):
    """A formula without its $ signs, and its offset in the sentence."""

    offset: int
    text: str


@dataclass(frozen=True)
class Sentence:
    """A display may cut a sentence, whose first part is then not `is_ended`.

    `opening` is the role that it starts in: an item of a list goes on as the words before the list did.
    """

    source: Block
    is_ended: bool
    opening: Role = Role.ASSERTS

    @cached_property
    def _parted(self) -> tuple[str, tuple[Inline, ...]]:
        formulas: list[Inline] = []

        def slot(match: re.Match[str]) -> str:
            text, before, after = match[0][1:-1], "", ""
            if closing := _CLOSING.search(text):
                text, after = text[: closing.start()], closing[0].strip()
            if (quantifier := _QUANTIFIER.match(text)) and not _has_body(text):
                text, before = text[quantifier.end() :], " for all "
            formulas.append(Inline(match.start(), text))
            return f"{before}#{len(formulas) - 1}{after}" + " " * match.string[match.end() :][:1].isdigit()

        blanked = without_formulas(self.source.text)
        source = re.sub("#", lambda mark: " " if blanked[mark.start()] == "#" else "#", self.source.text)
        words = FORMULA.sub(slot, source)
        words = re.sub(r"\\cite\{[^}]*\}", "", REFERENCE.sub("REF", words)).replace("~", " ")
        words = _ASIDE.sub(lambda aside: aside[0] if speaks_of_chance(aside[0]) else "", words)
        words = " ".join(words.split())
        return (words, tuple(formulas)) if len(words) <= _LONGEST else ("", ())

    @property
    def words(self) -> str:
        """With #0, #1, ... for its formulas, and REF for each reference."""
        return self._parted[0]

    @property
    def formulas(self) -> tuple[Inline, ...]:
        return self._parted[1]

    @cached_property
    def roles(self) -> Roles:
        return Roles(self.words, self.opening)

    @property
    def references(self) -> list[str]:
        """The labels that it refers to, other than to set them apart, as "unlike Lemma 1" does."""
        apart = {*self._labels_between(_CONTRASTS)}
        return [label for label in labels_in(self.source.text) if label not in apart]

    @property
    def reasons(self) -> list[str]:
        """The labels that it may argue from, unlike that in "the assumptions of Theorem 1"."""
        pointed_at = {*self._labels_between(_POINTS_AT), *self.proves}
        return [label for label in self.references if label not in pointed_at]

    @property
    def proves(self) -> list[str]:
        """The labels in "to prove (1)" and in "(1) holds because"."""
        return [*self._labels_between(_PROVES), *self._labels_between(_STARTS, _IS_TRUE)]

    def _labels_between(self, before: re.Pattern[str], after: re.Pattern[str] | None = None) -> Iterator[str]:
        text = self.source.text
        for match in REFERENCE.finditer(text):
            if before.search(text[: match.start()][-60:]) and (not after or after.match(text, match.end())):
                yield from labels_in(match[0])

    @property
    def inherited(self) -> list[str]:
        """The labels in "under the assumptions of Theorem 1"."""
        return self.references[:1] if _INHERITS.match(self.words) else []

    @property
    def holds_throughout(self) -> bool:
        return bool(_THROUGHOUT.search(self.words))

    @property
    def changes_subject(self) -> bool:
        """Whether a display that starts with a relation may be about something else than the last."""
        return bool(_PART.search(self.words))

    @property
    def states_problem(self) -> bool:
        return bool(re.match(r"(?:In this \w+, )?[Ww]e (?:consider|study|assume)\b", self.words))

    @property
    def proves_last(self) -> bool:
        """Whether it starts the proof of what was just claimed, as "to see this" does."""
        return bool(_PROVES_LAST.match(self.words))

    @property
    def rephrases(self) -> bool:
        return bool(_REPHRASES.match(self.words))

    @property
    def gives_example(self) -> bool:
        return bool(_EXAMPLE.search(self.words))

    @property
    def is_inductive(self) -> bool:
        return "induct" in self.words.lower()

    @cached_property
    def is_by_chance(self) -> bool:
        return speaks_of_chance(self.words) or bool(_ON_EVENT.search(self.words))

    @cached_property
    def chance_at(self) -> int | None:
        """Where it says "with probability". Under a "for all" before that, each value has its own event."""
        found = _WITH_PROBABILITY.search(self.words)
        return found.start() if found and not _SURELY.search(self.words) else None

    @property
    def is_about_one(self) -> bool:
        """Whether it speaks of one round or arm, or of an event that may be another for the next."""
        is_pointwise = self.chance_at is not None and not _FOR_ALL.search(self.words, self.chance_at)
        return is_pointwise or bool(_OF_ONE.search(self.words))

    @property
    def ends_in_contradiction(self) -> bool:
        words = self.words.lower()
        return bool(re.search("contradict|absurd|violat|impossible|against the", words)) and not re.search(
            "suppos(e|ing) |assum(e|ing) ", words
        )

    @property
    def opens_case(self) -> bool:
        """Whether what was assumed so far may no longer be."""
        return bool(_OTHER_CASE.match(self.words))

    @property
    def leaves_event(self) -> bool:
        is_otherwise = self.opens_case and re.search(r"(?i)otherwise|remaining|complement|if not", self.words)
        return bool(is_otherwise or _UNCONDITIONS.search(self.words))

    @property
    def is_sure(self) -> bool:
        """Whether it speaks of every outcome, of which a claim with high probability says nothing."""
        return bool(_SURELY.search(self.words))

    @property
    def picks_anew(self) -> bool:
        return bool(re.match(r"(?i)\W*(?:now|next|finally),? (?:let #\d+ be|fix|take|pick)\b", self.words))

    @property
    def opens_part(self) -> bool:
        """Whether what was assumed may no longer be, though what was derived still holds."""
        return bool(_NEW_PART.match(self.words))

    @property
    def opens_later_part(self) -> bool:
        """Such as "(b) If ...", in a result."""
        return bool(re.match(r"\((?:[b-e2-5]|ii+)\) (?:If|When|For|In)\b", self.words))

    @property
    def has_condition(self) -> bool:
        return bool(re.search(r"\b(?:[Ii]f|[Ww]hen)\b(?! we (?!assume|suppose|have))", self.words))

    @property
    def goes_on(self) -> bool:
        """Whether it draws a conclusion from the sentence before, under the same "if"."""
        return bool(_GOES_ON.match(self.words))

    @property
    def continues(self) -> bool:
        """Whether it is known to go on with the same argument."""
        return self.goes_on or bool(_CONTINUES.match(self.words))

    @property
    def continues_paragraph(self) -> bool:
        """A new paragraph goes on with the same case only if it draws a conclusion or gives a reason."""
        return self.continues and not re.match(
            r"(?i)\W*(?:now|next|finally|let|we (?:now|next))\b", self.words
        )

    @property
    def unsays_display(self) -> bool:
        """Whether it shows that the display before it was no claim, as "would give" and "or" do."""
        return not may_follow_claim(self.words)

    @property
    def retracts(self) -> bool:
        return bool(_RETRACTS.search(self.words))

    @property
    def generalises(self) -> bool:
        return generalises(self.words)

    @property
    def has_varying_constant(self) -> bool:
        return bool(_VARIES.search(self.words))

    @property
    def explains(self) -> bool:
        """Whether it gives the reasons for the display before it."""
        return bool(_EXPLAINS.match(self.words))

    @property
    def role_of_display(self) -> Role:
        """That of the display which this sentence leads up to."""
        if self.is_ended:
            return Role.ASSERTS
        return Role.MENTIONS if re.match(r"(?:or|implies)\b(?! equiv)", self.words) else self.roles.last


def _has_body(quantified: str) -> bool:
    """In "for all x > 0, f(x) > 0" a statement follows the range."""
    return len(re.findall(r"[<>=]|\\(?:[lg]eq?(?:slant)?|in)(?![a-z])", quantified)) > 1 or "(" in quantified


def sentences(prose: Block) -> Iterator[Sentence]:
    return starmap(Sentence, sentences_in(prose))
