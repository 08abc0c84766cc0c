"""What the words around a formula take from its generality: a case, a letter singled out, an event."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from boundkit.papers.outline import Region
from boundkit.papers.survey import shapes
from boundkit.papers.survey.text.discourse import Role
from boundkit.papers.survey.text.facts import Fact
from boundkit.papers.survey.text.formulas import ReadSentence
from boundkit.papers.survey.text.limits import Limit
from boundkit.papers.survey.text.regions import is_in_proof, is_running_text, is_stipulated, results_of

_EXAMPLE = Limit("in an example", is_fronted=True)


@dataclass
class _Passage:
    """`inherited` are the limits that every claim takes on, and `passing` those of one statement."""

    particular: frozenset[str] = frozenset()
    inherited: set[Limit] = field(default_factory=set)
    valid: set[Limit] = field(default_factory=set)
    passing: set[Limit] = field(default_factory=set)
    is_by_chance: bool = False
    reasons: frozenset[str] = frozenset()


class Circumstances:
    """They last to the end of a proof or a result, and in running text to the end of the paragraph.

    A limit ends sooner, where the text turns to another case.
    """

    def __init__(self) -> None:
        self._passages: defaultdict[Region, _Passage] = defaultdict(_Passage)
        self._inductive: Region | None = None
        self._lingering: set[Limit] = set()
        self._own: set[Limit] = set()  # The limits of the sentence that is being read.
        self._is_about_one = False  # Whether that sentence holds at its own indices alone.

    def start_paragraph(self, region: Region) -> None:
        if is_running_text(region) and not is_in_proof(region):
            self._passages.pop(region, None)
        passage = self._passages[region]
        passage.inherited = {limit for limit in passage.inherited if limit.is_fronted or region.is_result}

    def turn(self, region: Region, is_condition: bool = False) -> None:
        """A new "if" ends only the earlier ones, since it may stand within a case."""
        passage = self._passages[region]
        passage.valid = {limit for limit in passage.valid if is_condition and not limit.is_condition}
        passage.inherited &= passage.valid

    def end_phrases(self, region: Region) -> None:
        """The limits in words end, such as "during the burn-in". What was supposed in a formula does not."""
        passage = self._passages[region]
        passage.valid = {limit for limit in passage.valid if limit in self._lingering}
        passage.inherited &= passage.valid

    def linger(self, condition: Fact) -> None:
        """The claims after a condition may rest on it, whatever letters they have.

        After an "if" that lasts for the paragraph, and after a supposition until the next case.
        """
        is_supposed = condition.role is Role.ASSUMES
        limit = Limit(f"{'supposing' if is_supposed else 'if'} line {condition.line} holds", is_supposed)
        passage = self._passages[condition.region]
        self._lingering.add(limit)
        passage.inherited.add(limit)
        passage.valid.add(limit)

    def leave_event(self, region: Region) -> None:
        self._passages[region].is_by_chance = False

    def lapse(self, region: Region) -> None:
        """The limits of single statements end."""
        passage = self._passages[region]
        passage.valid = passage.valid - passage.passing

    def enter(self, read: ReadSentence, region: Region, is_reason: bool = False) -> None:
        """A sentence `is_reason` if it follows a display, whose links are yet to be read."""
        passage, sentence = self._passages[region], read.sentence
        is_statement = region.is_result or is_stipulated(region)
        limits = [limit for limit in read.limits if not (limit.introduces and is_statement)]
        if is_reason or is_statement:
            limits = [limit for limit in limits if not limit.is_subject or limit.is_universal]
        lasting = {limit for limit in limits if limit.is_fronted or region.is_result}
        if sentence.gives_example and not is_reason and not is_statement and not is_in_proof(region):
            lasting.add(_EXAMPLE)
        self._is_about_one = sentence.is_about_one or read.picks_letter
        self._own = {*limits} | (self._own if is_reason else set())
        passage.inherited |= lasting
        passage.passing |= self._own - lasting
        passage.valid |= lasting | self._own
        passage.reasons |= {*sentence.reasons}
        passage.particular |= read.particular
        passage.is_by_chance |= sentence.is_by_chance
        if sentence.is_inductive or not is_reason:
            self._inductive = region if sentence.is_inductive else None

    def applied(self, fact: Fact, is_new: bool) -> Fact:
        """What is derived under a hypothesis is as particular as that, and holds on the same event.

        It `is_new` if it defines a symbol that has not occurred before.
        """
        region = fact.region
        passage = self._passages[region]
        particular = passage.particular.union(*(h.particular for h in fact.hypotheses))
        is_at_one_point = any(x.words.startswith(("at ", "the ")) and not x.is_subject for x in self._own)
        if is_at_one_point or (self._inductive is region and fact.role is not Role.DEFINES):
            particular |= fact.names
        if self._is_about_one:
            particular |= shapes.RUNNING | shapes.slot_letters(fact.node)
        # What an algorithm is said to do holds in its analysis too.
        phrases = {limit for limit in self._own if not (limit.is_subject and fact.role is Role.DEFINES)}
        is_fronted = any(limit.is_fronted for limit in phrases)
        if fact.role is Role.ASSERTS:
            limits = self._own.union(
                *(self._passages[each].inherited for each in (region, *results_of(region)))
            )
        elif is_stipulated(region) and fact.is_value and not fact.is_notation:
            limits = phrases  # As in "for the square loss, L = 2".
        elif region.is_result or is_stipulated(region) or (is_new and (fact.is_notation or not is_fronted)):
            limits = passage.inherited & {_EXAMPLE}
        else:
            limits = phrases | (passage.inherited & {_EXAMPLE})
        is_by_chance = (fact.role is Role.ASSERTS or fact.is_value) and (
            passage.is_by_chance or any(h.is_by_chance and not h.defines for h in fact.hypotheses)
        )
        return replace(
            fact,
            particular=particular & fact.names,
            limits=frozenset(limits),
            is_by_chance=is_by_chance,
            reasons=passage.reasons if fact.role is Role.ASSERTS else frozenset(),
        )

    def valid_at(self, region: Region) -> set[Limit]:
        """The limits that hold here."""
        around = (each for each in region.around() if is_in_proof(each))
        return {x for each in (region, *around, *results_of(region)) for x in self._passages[each].valid}


def narrowed(fact: Fact) -> Fact:
    """A relation that holds at its own letters alone, since words that were not read limit its "for all"."""
    node = fact.node
    if shapes.core(node).kind != "relation":
        return fact
    while (node.kind, node.text) == ("bind", "forall") and not node.domain:
        node = node.args[0]
    return replace(fact, node=node, particular=frozenset(node.names()))
