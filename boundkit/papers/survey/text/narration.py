"""The facts of a paper's sentences, and how each sentence opens and ends the cases of an argument."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from boundkit.papers.outline import Region
from boundkit.papers.parts import Block, Heading
from boundkit.papers.sentences import without_formulas
from boundkit.papers.survey import shapes
from boundkit.papers.survey.text.circumstances import Circumstances, narrowed
from boundkit.papers.survey.text.dependence import Dependence
from boundkit.papers.survey.text.discourse import Role, Sentence, announces_result, generalises
from boundkit.papers.survey.text.facts import Fact
from boundkit.papers.survey.text.formulas import ReadSentence
from boundkit.papers.survey.text.ledger import Ledger
from boundkit.papers.survey.text.meanings import Description
from boundkit.papers.survey.text.regions import (
    enclosing,
    is_in_algorithm,
    is_in_proof,
    is_introduction,
    is_stipulated,
)
from boundkit.papers.survey.text.settling import has_defining_shape, is_bound, is_marked, settled
from boundkit.syntax.tree import Node

_LOSES_NOTHING = re.compile(r"(?i)without loss|w\.?l\.?o\.?g|(?:may|can) assume|induct")


class Narration:
    """`lead` is the sentence before the next display, and `lead_facts` are what it states."""

    def __init__(self, dependence: Dependence) -> None:
        self.ledger, self.circumstances, self._order = Ledger(dependence), Circumstances(), count()
        self.lead: Sentence | None = None
        self.lead_facts: list[Fact] = []
        self.quantifiers: tuple[Node, ...] = ()
        self.last_claims: list[Fact] = []
        # Between "Theorem." and "Proof." in plain text. What is asserted there is yet to be proved.
        self.is_stating = False
        self.has_aim = False  # Whether the last thing that was stated is yet to be shown.
        self.is_rephrasing_aim = False  # As in "We need a < b. That is, ...".
        self._passing: list[Fact] = []  # The claims of the prose, while the argument goes on from them.
        self.is_idle_condition = False  # Whether the last "if" governed nothing that was read.
        self._ranges: set[Fact] = set()
        self._branched: set[Region] = set()
        self._has_subject = False
        self._of_last_subject: list[Fact] = []
        self._of_part: list[Fact] = []  # What is given for one part of a result alone.

    def move(self, last: Region | None, region: Region) -> None:
        if last is not None:
            self._lapse(last)
            self._end_part()
            self.ledger.close(last)
            if is_in_proof(last) and not is_in_proof(region):
                self.ledger.on_trial.clear()
        self.lead, self.lead_facts, self.last_claims = None, [], []
        self.has_aim = False
        title = region.opened_by.title if isinstance(region.opened_by, Heading) else ""
        self.is_stating = announces_result(title)
        if region.parent and generalises(title):
            self.ledger.end_case(region.parent, is_certain=True)

    def _end_part(self) -> None:
        self.ledger.withdrawn.update(self._of_part)
        self._of_part = []

    def _lapse(self, region: Region) -> None:
        self.ledger.withdrawn.update(self._passing)
        self._passing = []
        self.circumstances.lapse(region)

    def fact(self, source: Block, offset: int, node: Node, role: Role, region: Region, words: str) -> Fact:
        line = source.line_at(offset)
        hypotheses = self.ledger.assumptions(region) if role is not Role.RESTRICTS else ()
        if role is not Role.ASSERTS:
            hypotheses = tuple(fact for fact in hypotheses if fact.role is Role.RESTRICTS)
        # The range of a "for all" is part of the statement, and no condition on it.
        general = _general_letters(node)
        hypotheses = tuple(f for f in hypotheses if not (f in self._ranges and general & f.names))
        fact = Fact(source.path, line, node, role, region, next(self._order), hypotheses, words=words)
        is_new = bool(fact.defines) and fact.defined_name not in self.ledger.introduced
        return self.circumstances.applied(fact, is_new)

    def facts_in(self, read: ReadSentence, region: Region) -> Iterator[tuple[int, Fact]]:
        """A condition comes first, since it covers what stands before it in the sentence too."""
        sentence = read.sentence
        for offset, node, role, is_range in sorted(read.facts, key=lambda s: s.role is not Role.RESTRICTS):
            role = settled(role, node, region, sentence, self.ledger.introduced)
            is_local = read.is_conditional and role is Role.ASSERTS and not region.is_result
            own_role = Role.RESTRICTS if is_local else role
            if own_role is Role.DEFINES and self.lead and not is_range and _is_case(node, region):
                own_role = Role.ASSUMES
            fact = self.fact(sentence.source, offset, node, own_role, region, sentence.words)
            if sentence.is_by_chance and role is not Role.RESTRICTS:
                fact = replace(fact, is_by_chance=True)
            if read.phrases and not is_stipulated(region):
                fact = narrowed(fact)
            if is_range:
                self._ranges.add(fact)
            yield offset, fact

    def sentence(self, read: ReadSentence, inner: Region) -> None:
        sentence, ledger, region = read.sentence, self.ledger, enclosing(inner)
        if read.starts_paragraph and announces_result(sentence.words):
            self.is_stating = True
        elif re.match(r"\W*Proof\b", sentence.words):
            self.is_stating = False
        self.is_rephrasing_aim = self.has_aim and sentence.rephrases
        self.is_rephrasing_aim |= any(ledger.is_being_proved(label, region) for label in sentence.reasons)
        self.has_aim = self.is_rephrasing_aim or sentence.roles.has_aim
        is_new = read.starts_paragraph or not self.lead or self.lead.is_ended or sentence.words[:1].isupper()
        if sentence.retracts or (sentence.unsays_display and not region.is_result):
            ledger.withdrawn.update(self.last_claims)
        if is_new or sentence.opens_case:
            self._start_sentence(read, region)
        if read.starts_paragraph:
            self._start_paragraph(region, is_item=inner is not region)
        if sentence.proves_last:
            ledger.suspended.update(self.last_claims)
        ledger.note_references(sentence.reasons, sentence.proves)
        self.circumstances.enter(read, region)
        self._describe(read, region)
        has_subject = any(limit.is_subject for limit in read.limits)
        if has_subject:
            ledger.suspended.update(self._of_last_subject)
        self._state(read, inner)
        self._has_subject = has_subject
        if has_subject:
            self._of_last_subject = []
        self.note_subject(self.lead_facts)
        self.lead, self.quantifiers = sentence, read.quantifiers
        if sentence.is_ended and not read.facts and sentence.words[:1].isupper() and is_in_proof(region):
            ledger.end_case(region, is_certain=not region.is_result)  # As after "then the claim is trivial".
        if sentence.ends_in_contradiction and sentence.is_ended and not region.is_result:
            ledger.end_supposition(region)
            self.circumstances.turn(region)
        for fact in ledger.hypotheses_of(sentence.inherited) if region.is_result else ():
            role = Role.ASSUMES if fact.role is Role.RESTRICTS else fact.role
            ledger.add(replace(fact, region=region, order=next(self._order), role=role))

    def note_subject(self, facts: Iterable[Fact]) -> None:
        """What "the perceptron sets" is not what "Winnow sets", in the same paragraph."""
        self._of_last_subject += [fact for fact in facts if self._has_subject and not fact.is_notation]

    def _start_paragraph(self, region: Region, is_item: bool) -> None:
        self._of_last_subject = []
        self.circumstances.start_paragraph(region)
        self.ledger.suspended.clear()
        self._end_part()
        if is_item and is_in_proof(region):
            self.circumstances.turn(region)

    def _start_sentence(self, read: ReadSentence, region: Region) -> None:
        sentence, ledger = read.sentence, self.ledger
        if read.starts_paragraph or not sentence.goes_on or self.is_idle_condition:
            for condition in ledger.end_restrictions(
                region, sentence.has_condition, sentence.opens_later_part
            ):
                if is_in_proof(region) and condition.is_condition:
                    self.circumstances.linger(condition)
        if region.is_result:
            ledger.note_assumptions(
                region, sentence.references, is_denied="without" in sentence.words.lower()
            )
            return
        is_break, is_turn = not sentence.continues, read.starts_paragraph and not sentence.continues_paragraph
        opens_case = sentence.opens_case or sentence.generalises or is_turn
        opens_case |= any(limit.is_fronted for limit in read.limits)
        if is_break or opens_case:
            self._lapse(region)
        if opens_case or sentence.opens_part:
            ledger.end_case(region, is_certain=is_in_proof(region) or sentence.generalises)
        if opens_case or (sentence.has_condition and not sentence.goes_on):
            self.circumstances.turn(region, is_condition=not opens_case)
        elif sentence.picks_anew:
            self.circumstances.end_phrases(region)
        if sentence.leaves_event:
            ledger.end_event(region)
            self.circumstances.leave_event(region)

    def _describe(self, read: ReadSentence, region: Region) -> None:
        if read.sentence.has_varying_constant:
            self.ledger.varying |= {each.text.strip() for each in read.sentence.formulas} & {*"cCK"}
        self.ledger.glosses.add(read.glosses, region)
        for name, words in read.descriptions:
            described = self.ledger.described.setdefault(region, [])
            described.append(Description(name, words, region, next(self._order)))

    def _state(self, read: ReadSentence, inner: Region) -> None:
        sentence, region = read.sentence, enclosing(inner)
        is_general = sentence.holds_throughout or (is_introduction(region) and sentence.states_problem)
        concluded = frozenset[str]().union(*(f.names for f in self.ledger.conclusions.get(region, [])))
        is_item = inner is not region and sentence.opening is Role.ASSERTS and not is_stipulated(region)
        is_later_part = (
            bool(concluded) and sentence.words[:1].isupper() and not sentence.words.startswith("Here")
        )
        self.lead_facts = []
        for _, fact in self.facts_in(read, region):
            if fact.role is Role.ASSERTS and (
                self.is_stating or self.is_rephrasing_aim or len(read.phrases) > 1
            ):
                continue
            is_supposed = fact.role is Role.ASSUMES or (region.is_result and fact.role is not Role.ASSERTS)
            is_choice = is_supposed and not fact.is_notation
            is_for_part = fact.role is Role.RESTRICTS or concluded & (fact.subjects or fact.names)
            if is_choice and (is_item or (is_later_part and is_for_part)):
                self._of_part.append(fact)
            self.ledger.add(fact, is_general)
            self.lead_facts.append(fact)
            if fact.role is Role.ASSUMES and is_in_proof(region) and not _LOSES_NOTHING.search(fact.words):
                self.circumstances.linger(fact)
        self.last_claims = [fact for fact in self.lead_facts if fact.role is Role.ASSERTS]
        if not region.is_result and not is_stipulated(region):
            self._passing += [fact for fact in self.last_claims if shapes.is_comparison(fact.node)]
        states = any(fact.role is not Role.RESTRICTS or fact.is_by_chance for fact in self.lead_facts)
        is_governing = states or not sentence.is_ended or not sentence.words[:1].isupper()
        self.is_idle_condition = not is_governing

    def is_always_run(self, inner: Region) -> bool:
        """Whether this is a place in an algorithm, before its first branch."""
        return is_in_algorithm(inner) and _outermost_box(inner) not in self._branched

    def step(self, read: ReadSentence, inner: Region) -> None:
        """A line of an algorithm defines what it assigns. After a branch, that holds only in some runs."""
        box, region, source = _outermost_box(inner), around_algorithm(inner), read.sentence.source
        if box in self._branched:
            return
        if branch := re.search(r"(?i)\b(if|else|otherwise|option)\b", without_formulas(source.text)):
            self._branched.add(box)
        for offset, node, role, _ in read.facts:
            is_count = node.text == "=" and node.args[0].kind == "name" and not node.args[1].names()
            is_kept = (has_defining_shape(node) and not is_count) or shapes.core(node).kind == "declare"
            if is_kept and role is not Role.RESTRICTS and (not branch or offset < branch.start()):
                fact = self.fact(source, offset, node, Role.DEFINES, region, read.sentence.words)
                self.ledger.add(replace(fact, hypotheses=(), limits=frozenset()))


def _outermost_box(region: Region) -> Region:
    while region.parent and is_in_algorithm(region.parent):
        region = region.parent
    return region


def around_algorithm(inner: Region) -> Region:
    """What an algorithm assigns holds in the text around its box."""
    return enclosing(_outermost_box(inner).parent or inner)


def _is_case(given: Node, region: Region) -> bool:
    """Within a proof, "let x <= 1" and "put x = 0" narrow a letter, and define nothing."""
    is_about_letter = len(given.names()) == 1 and any(side.kind == "name" for side in given.args)
    return (
        is_in_proof(region)
        and not region.is_result
        and is_bound(given)
        and is_about_letter
        and not is_marked(given)
    )


def _general_letters(node: Node) -> set[str]:
    is_general = (node.kind, node.text) == ("bind", "forall")
    return {*node.letters, *_general_letters(node.args[0])} if is_general else set()
