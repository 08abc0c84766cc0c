"""The words of a sentence that may limit what it states, and that were not read.

English limits a statement with a preposition or a conjunction, and there are few of those. Such a phrase is
a limit unless each of its words is accounted for, or it speaks of the text, as "for the second term" does.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from boundkit.papers.survey.text.discourse import Role, Sentence
from boundkit.papers.survey.text.inlines import SKIPS_STEPS, SLOT
from boundkit.syntax.phrases.reasons import speaks_of_chance

_CONDITIONS = "if|when(?:ever)?|provided|assuming|once|unless|until|while|wherever"
_PREPOSITIONS = (
    "for|in|on|at|under|within|inside|outside|near|around|during|after|before|given|except|up to|beyond"
)
_CONNECTIVES = "and|but|then|so|hence|thus|therefore|now|next|finally|first|also|however|moreover|similarly"
_PHRASE = (
    r"\b(?: we| one| it| there)?[^,;:()]*?"
    r"(?=[,;:()]|\.?$| (?:we|one|it|there|then|since|because|where|which|and (?!#))\b)"
)
# Where a phrase bears on a whole clause: at its start, and after its formula.
_ATTACHED = re.compile(
    rf"(?i)(?:(?P<front>^\W*(?:(?:{_CONNECTIVES})\W+)*)|[,;:(] ?|\b(?:{_CONNECTIVES}|that|have|holds) "
    rf"|#(?P<after>\d+) )(?=(?P<phrase>(?:{_CONDITIONS}|{_PREPOSITIONS}){_PHRASE}))"
)
_ACCOMPANIED = re.compile(r"With(?:out)? (?!th(?:is|ese|at)\b)[a-z -]+(?=,)")  # As in "With noise,".
_IS_CONDITION = re.compile(rf"(?i)(?:{_CONDITIONS})\b")
_SUPPOSES = re.compile(
    rf"(?i)^\W*(?:(?:{_CONNECTIVES}|we|let us|let's)\W+)*"
    r"(?P<phrase>(?:suppose|assume|consider|case|let the [a-z ]+ be"
    r"|(?:start with|begin with|treat|handle) the [\w -]+ (?:case|setting|regime))\b.*)"
)
_NAMES_CASE = re.compile(r"\bthe [\w-]+ (?:case|setting|regime)\b")
_PLAIN = re.compile(
    r"(?i)\b(?:for|in|on|at|given|all|any|each|every|the|this|that|these|our|an?|and|of|with|such|satisfying"
    r"|some|fix|fixed|let|be|consider|now|arbitrary|two|positive|non-?negative|real|matrix|matrices|index"
    r"|indices"
    r"|(?:integer|number|constant|scalar|round|time|step|iteration|epoch|episode|point|vector|function|set"
    r"|arm"
    r"|action|state|coordinate|node|edge|agent|player|expert|sample|probability|pair|sequence|value"
    r"|parameter)s?)\b|#\d+|\W"
)
_OF_THE_TEXT = re.compile(
    r"(?i)REF|^if we (?!assume|suppose|have|are)|^(?:after|on|in|for) \w+ing(?: the| #|$)|^in (?:(?:this"
    r"|our|that|which) case|view|light)"
    r"|\b(?:particular|addition|fact|words|hand|summary|conclusion|total|turn|general|order|most|least"
    r"|simplicity"
    r"|convenience|brevity|ease|short|example|instance|algebra|choice|rule|paper|chapter|above|following"
    r"|sequel|loss of|nutshell|essence|detail|what follows|conciseness|completeness|clarity"
    r"|(?:term|sum|side|(?:in)?equalit|equation|expression|line|proof|lemma|theorem|section|assumption"
    r"|definition"
    r"|notation|calculation|computation|same|(?:first|second|third|last) step)\w*)\b"
)
# A sentence that starts with none of these has a subject of its own, such as "bad rounds".
_ARGUES = re.compile(
    r"(?i)\b(?:we|us|one|it|its|this|these|that|there|their|by|REF|proof|step|case|impl\w+|follows?|bound(?:s|ed)?"
    r"|identity|formula|argument|estimate|expansion|induct\w+|linear\w*|\w*(?:convex|concav|smooth|monoton"
    r"|lipschitz|optimality|independen|symmetr|union|cauchy|jensen|taylor)\w*|last|left|right|first|second"
    r"|other|algorithm|regret|expectation|probability|integral|derivative|gradient|function)\b"
)
_SUBJECT = re.compile(r"[A-Z][^#:]*")
_STATES = re.compile(r"[<>=]|\\(?:[lg]eq?|in)\b")
_INTRODUCES = re.compile(r"(?i)(?:for|given) (?:all|any|each|every|an?) .*#")
_QUANTIFIES = re.compile(r"(?i)\b(?:all|any|each|every|over|of|induction on)(?: \w+){0,2} $")
_SPECIAL = (
    "odd|even|prime|large|small|sufficiently|first|last|smallest|largest|least|earliest|latest|best|worst"
    "|optimal|particular|certain|special|many|most(?<!at most)|few|several"
)
_SINGLES_OUT = re.compile(
    rf"(?i)\b(?:some|there (?:is|are|exists?)(?: [a-z]+){{0,2}}|{_SPECIAL})(?: [a-z-]+){{0,2}} #(\d+)"
    r"|\b(?:pick|choose|fix)(?:ing)? #(\d+) (?:with|such that|so that)"
)
_ONE_ROUND = re.compile(r"(?i)the (?:first|last|final|best|optimal|fixed) (?:iterate|round|arm|point)")
_NAMED_THING = re.compile(r"(?i)\bthe ((?:[a-z]+ ){1,2})#(\d+) (?:has|is|satisfies)\b")
_STARTS_AFRESH = re.compile(
    r"(?i)\b(?:redefine|there (?:is|exists?)(?: [a-z]+){0,3}|for (?:all|any|each|every|general|arbitrary)"
    r"|for some constant"
    r"|instead(?: [a-z]+){0,3}|(?:a (?:fresh|new|different)|another)(?: [a-z]+){0,2}) #(\d+)"
)
_CHANGES = re.compile(
    r"(?i)\b(?:we (?:now |then )?(?:update|reset|increment|overwrite)|a fresh) #(\d+)(?= to [a-z]|[,.]|$)"
    r"|#(\d+) (?:is )?now (?:the|an?) "
)
# The descriptions of a letter that is bound anew, and of one of which nothing that was said still holds.
ANOTHER, CHANGED = "another", "changed"
_INTRODUCTION = re.compile(
    r"(?i)(?:\blet #(\d+) (?:be|denote)|#(\d+) (?:(?:now )?(?:denotes|stands for)"
    r"|is(?= (?:chosen|picked|set) (?:by an? |arbitrarily|adversarially)))) "
    r"((?:[^,;:.]|, (?=possibly|but not|not ))*)"
)
_RECEIVED = re.compile(r"\b(?:sees|receives|observes|is given) (an? (?:[a-z]+ ){1,2})#(\d+)")


@dataclass(frozen=True)
class Limit:
    """One that `is_fronted` opens its sentence, and may hold for the next ones too.

    One that `introduces` only says what a letter stands for, as "for any suboptimal arm i" does.
    One that `is_subject` says what the sentence is about, as "bad rounds contribute" does.
    """

    words: str
    is_fronted: bool = False
    introduces: bool = False
    is_subject: bool = False

    @property
    def is_universal(self) -> bool:
        """Such as "every optimal policy"."""
        return self.words.startswith(("every ", "each ", "any ", "all "))

    @property
    def is_condition(self) -> bool:
        return bool(_IS_CONDITION.match(self.words))


class Wording:
    """What a sentence leaves unread. `read` holds the numbers of the formulas that gave a fact."""

    def __init__(self, sentence: Sentence, read: Container[int]) -> None:
        self._sentence, self._words, self._read = sentence, sentence.words, read
        self._phrases = list(self._unread_phrases())

    def _slots(self, words: str) -> list[int]:
        return [int(number) for number in SLOT.findall(words)]

    def _gave_fact(self, words: str) -> bool:
        return any(number in self._read for number in self._slots(words))

    def _unread_phrases(self) -> Iterator[tuple[str, bool]]:
        for match in _ATTACHED.finditer(self._words):
            phrase = match["phrase"]
            if match["after"] and int(match["after"]) not in self._read:
                continue  # It belongs to a noun.
            # The clause's own statement may follow with no comma, as in "for odd t a_t = 0".
            is_read = self._gave_fact(phrase) or self._leads_to_display(match.end("phrase"))
            if not (_IS_CONDITION.match(phrase) and is_read) and not _is_harmless(phrase):
                yield phrase, match["front"] is not None and not self._words[:1].islower()
        if (company := _ACCOMPANIED.match(self._words)) and not _is_harmless(company[0]):
            yield company[0], True
        if one := _ONE_ROUND.match(self._words):
            yield one[0], False
        supposed = _SUPPOSES.match(self._words)
        is_unread = _NAMES_CASE.search(self._words) or not self._gave_fact(self._words)
        if supposed and self._sentence.is_ended and is_unread:
            yield from [(supposed["phrase"], True)] if not _is_harmless(supposed["phrase"]) else []

    def _leads_to_display(self, end: int) -> bool:
        return not self._sentence.is_ended and end == len(self._words.rstrip(":"))

    @property
    def limits(self) -> tuple[Limit, ...]:
        formulas = self._sentence.formulas
        phrases = tuple(
            Limit(
                SLOT.sub(lambda slot: formulas[int(slot[1])].text, phrase).lower().rstrip("."),
                is_fronted,
                bool(_INTRODUCES.match(phrase)),
            )
            for phrase, is_fronted in self._phrases
        )
        subject = "" if any(limit.is_fronted for limit in phrases) else self._unread_subject()
        return (*phrases, Limit(subject, is_fronted=True, is_subject=True)) if subject else phrases

    def _unread_subject(self) -> str:
        """The words that lead up to a statement, unless they are known to argue for it."""
        sentence, start = self._sentence, _SUBJECT.match(self._words)
        states = self._gave_fact(self._words) or not sentence.is_ended
        if not (start and states) or sentence.continues or sentence.opens_case or sentence.has_condition:
            return ""
        is_given = sentence.roles.at(start.end()) in (Role.DEFINES, Role.ASSUMES, Role.RESTRICTS)
        is_read = is_given or _ARGUES.search(start[0]) or _is_harmless(start[0])
        return "" if is_read else start[0].lower().strip()

    def _letters(self, number: int) -> set[str]:
        """The t of "t", of "t > 0" and of "s, t in S"."""
        sides = _STATES.split(self._sentence.formulas[number].text)
        parts = (part.strip(" \\") for side in sides[:2] for part in side.split(","))
        return {part for part in parts if part.isalpha()}

    @property
    def particular(self) -> frozenset[str]:
        """The letters of which it says something that was not read, as "for some t" does."""
        numbers = [int(match[match.lastindex or 0]) for match in _SINGLES_OUT.finditer(self._words)]
        numbers += [int(match[2]) for match in _NAMED_THING.finditer(self._words) if _PLAIN.sub("", match[1])]
        numbers += [number for phrase, _ in self._phrases for number in self._slots(phrase)]
        clauses = (self._words[start:end] for start, end in self._sentence.roles.conditions)
        numbers += [
            number for words in clauses if not self._gave_fact(words) for number in self._slots(words)
        ]
        numbers += [number for number, said in self.introductions.items() if not self._is_read(number, said)]
        if not self._gave_fact(self._words) and not _is_harmless(self._words):
            # In "n_t is the count at round t", the t only explains the other formula.
            slots = list(SLOT.finditer(self._words))
            is_alone = len(slots) == 1 and not _QUANTIFIES.search(self._words[: slots[0].start()])
            numbers += self._slots(self._words) if is_alone else []
        # The r of a_1 >= ... >= a_r > 0 is where the chain ends.
        chains = (each.text for each in self._sentence.formulas if SKIPS_STEPS.search(each.text))
        ends = (letter for text in chains for letter in re.findall(r"_\{?([a-z])\b", text))
        return frozenset(letter for number in numbers for letter in self._letters(number)).union(ends)

    def _is_read(self, number: int, description: str) -> bool:
        is_definite = description.startswith("the ") or re.search(
            r"\b(?:that|which|with|where|enough|satisf\w+)\b", description
        )
        is_bare = not _STATES.search(self._sentence.formulas[number].text)
        return not is_definite and (not _PLAIN.sub("", description) or (number in self._read and is_bare))

    @property
    def introductions(self) -> dict[int, str]:
        """What it says that a formula stands for, as in "let h be the step size"."""
        return {int(match[1] or match[2]): match[3] for match in _INTRODUCTION.finditer(self._words)}

    @property
    def fresh_letters(self) -> dict[int, str]:
        """Such as the c of "there is c", the x of "for every x", and the g of "it receives a gradient g"."""
        received = {int(number): words for words, number in _RECEIVED.findall(self._words)}
        changed = (int(match[1] or match[2]) for match in _CHANGES.finditer(self._words))
        afresh = map(int, _STARTS_AFRESH.findall(self._words))
        return received | dict.fromkeys(afresh, ANOTHER) | dict.fromkeys(changed, CHANGED)


def _is_harmless(phrase: str) -> bool:
    return not _PLAIN.sub("", phrase) or bool(_OF_THE_TEXT.search(phrase)) or speaks_of_chance(phrase)
