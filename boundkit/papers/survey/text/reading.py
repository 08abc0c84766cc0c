"""One pass over a paper: it collects the facts, and makes a question of each link."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from boundkit.papers.chains import end_to_end
from boundkit.papers.derivation import Place
from boundkit.papers.outline import Region
from boundkit.papers.parts import Block
from boundkit.papers.sentences import labels_in
from boundkit.papers.survey import shapes
from boundkit.papers.survey.findings import Finding, Link, Passage, SurveyedDisplay
from boundkit.papers.survey.text.dependence import Dependence
from boundkit.papers.survey.text.discourse import Role
from boundkit.papers.survey.text.explanations import (
    definitions_after,
    properties_meant,
    reasons_after,
    spans_about,
)
from boundkit.papers.survey.text.facts import Fact
from boundkit.papers.survey.text.formulas import Read, ReadDisplay, ReadSentence
from boundkit.papers.survey.text.glosses import Glossary, keys_in
from boundkit.papers.survey.text.meanings import as_meant
from boundkit.papers.survey.text.narration import Narration, around_algorithm
from boundkit.papers.survey.text.norms import DualNorms
from boundkit.papers.survey.text.regions import (
    enclosing,
    is_in_algorithm,
    is_in_proof,
    is_stipulated,
)
from boundkit.papers.survey.text.settling import (
    for_all_parameters,
    is_marked,
    of_link,
    quantified,
    settled,
    without_definitions,
)
from boundkit.papers.survey.text.tuning import tuned_values
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import Usage

_MOST_TOLD = 40
_MOST_CITED = 6  # How many of a proof's earlier references a link still has.


@dataclass(frozen=True)
class Question:
    """Is this link right? `named` are the facts that its reason points to, and `facts` all those in force.

    `goals` are the conclusions of the result in whose proof it stands. It `has_probability` if its sentence
    says with what probability it holds.
    """

    link: Link
    facts: tuple[Fact, ...]
    named: tuple[Fact, ...]
    usage: Usage
    goals: tuple[Fact, ...]
    glossary: Glossary
    has_probability: bool

    def without(self, claim: Fact) -> "Question":
        def others(facts: Sequence[Fact]) -> tuple[Fact, ...]:
            return tuple(each for each in facts if (each.node, each.role) != (claim.node, claim.role))

        return replace(self, facts=others(self.facts), named=others(self.named))


@dataclass
class Reading:
    """The links in `contents` that have a question are open until it is answered."""

    contents: list[SurveyedDisplay | Passage] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    formulas: list[Node] = field(default_factory=list)  # Every link and every fact of the prose, in order.


class _Display:
    """The links of one display. `after` are the sentences that explain it, and `norms` what its norm is."""

    def __init__(
        self,
        text: Narration,
        read: ReadDisplay,
        region: Region,
        after: Sequence[ReadSentence],
        norms: list[Fact],
    ) -> None:
        self.norms = norms
        self.text, self.ledger, self.read, self.region, self.after = text, text.ledger, read, region, after
        self.source, self.nodes = read.display.source, [link.node for link in read.links]
        for each in after:
            text.circumstances.enter(each, region, is_reason=True)
        said = [list(text.facts_in(each, region)) for each in after]
        # In a result, the words after a display belong to the conclusion.
        self.explained = [
            [(at, f) for at, f in facts if (f.defines or not region.is_result) and not _is_tried_value(f)]
            for facts in said
        ]
        is_conditional = after and re.match(r"\W*(?:if|when|provided|as long)", after[0].sentence.words)
        self.conditions = [f for _, f in said[0] if f.role is Role.RESTRICTS] if is_conditional else []
        self.quantifiers = [*(text.quantifiers if text.lead and not text.lead.is_ended else ())]
        self.quantifiers += (
            after[0].quantifiers if after and after[0].sentence.words.startswith("for") else ()
        )
        self.stated: list[Fact] = []
        self.questions: list[Question] = []

    def _fact(self, offset: int, node: Node, role: Role) -> Fact:
        words = self.text.lead.words if self.text.lead else ""
        fact = self.text.fact(self.source, offset, node, role, self.region, words)
        return replace(fact, hypotheses=(*fact.hypotheses, *self.conditions))

    def links(self, role: Role, cited: Sequence[str]) -> Iterator[Link]:
        is_step = is_in_proof(self.region) and not self.region.is_result
        beside: list[Fact] = []  # A note under a brace is for the next link too.
        for number, (offset, node, cause, notes, is_premise) in enumerate(self.read.links):
            line = self.source.line_at(offset)
            link = Link(self.source.path, line, node, Finding.OPEN, is_in_proof=is_step)
            if node is None:
                yield replace(link, finding=Finding.UNREAD, reason=cause)
                continue
            body, definitions = without_definitions(node)
            own = list(self._notes(offset, notes))
            reasons, beside = [*own, *beside], own
            own_role = self._role_of_link(role, node, self.nodes[number - 1] if number else None)
            own_role = Role.MENTIONS if is_premise else own_role
            for definition in definitions:
                self.ledger.add(self._fact(offset, definition, Role.DEFINES))
            fact = self._fact(offset, quantified(body, self.quantifiers), own_role)
            if own_role in (Role.ASSERTS, Role.MENTIONS):
                self.questions.append(self._question(link, number, fact, reasons, cited))
                yield self.questions[-1].link
            else:
                self.ledger.add(fact)
                yield replace(
                    link, finding=Finding.DEFINITION if own_role is Role.DEFINES else Finding.PREMISE
                )
            self.stated += [fact] if own_role is not Role.MENTIONS else []

    def _question(
        self, link: Link, number: int, own: Fact, reasons: Sequence[Fact], cited: Sequence[str]
    ) -> Question:
        ledger, region, node = self.ledger, self.region, link.node
        assert node
        sentences = [each for each in (self.text.lead, *(s.sentence for s in self.after)) if each]
        words = [node.reason.words if node.reason else "", *(each.words for each in sentences)]
        explained = [fact for facts in self.explained for _, fact in facts]
        named = [
            *reasons,
            *ledger.named(node.reason.labels if node.reason else (), region),
            *self._meant_for(number),
            *ledger.named([label for each in sentences for label in each.references], region),
            *ledger.named_in_words(" ".join(words), region),
            *explained,
            *self.text.lead_facts,
        ]
        # A link is no fact for the others of its chain: one slip would then vouch for its own undoing.
        *earlier, _ = _chains([*self.stated, own])
        in_force = ledger.in_force(region, own.names)
        facts = [*reversed(_claims(earlier)), *in_force, *ledger.named(cited, region)]
        meant = properties_meant(". ".join(words), node, [fact.node for fact in facts])

        def inferred(said: Node) -> Fact:
            return replace(own, node=said, role=Role.ASSERTS, hypotheses=(), is_inferred=True)

        tuned = list(map(inferred, tuned_values(sentences, node, facts)))
        named += (*map(inferred, meant), *self.norms, *tuned)
        facts += tuned
        valid = self.text.circumstances.valid_at(region)
        is_sure = bool(self.text.lead and self.text.lead.is_sure)

        def holding(candidates: Sequence[Fact]) -> tuple[Fact, ...]:
            unique = (fact for fact in dict.fromkeys(candidates) if not (is_sure and fact.is_by_chance))
            return tuple(f for f in unique if f.limits <= valid and ledger.is_about_same(f, in_force, region))

        glossary = self._glossary(node, [*explained, *facts])
        return Question(
            replace(link, node=as_meant(node, [*explained, *in_force], glossary)),
            holding(facts),
            holding(named),
            self.read.usage,
            () if region.is_result else ledger.being_proved(region),
            glossary,
            bool(self.text.lead and not self.text.lead.is_ended and self.text.lead.chance_at is not None),
        )

    def _glossary(self, link: Node, facts: Sequence[Fact]) -> Glossary:
        own = [gloss for each in self.after for gloss in each.glosses]
        words = self.ledger.glosses.at(self.region, keys_in(link), own)
        about = (f for f in (*facts, *self.ledger.notations.values()) if _tells_of(f, {*link.names()}))
        return Glossary(tuple(words), tuple(dict.fromkeys(fact.node for fact in about))[:_MOST_TOLD])

    def _notes(self, offset: int, notes: Sequence[Node]) -> Iterator[Fact]:
        """A label under a brace defines its letter for the rest of the proof, if that letter is new."""
        for note in notes:
            is_label = is_marked(note)
            fact = self._fact(offset, note, Role.DEFINES if is_label else Role.ASSERTS)
            if is_label:
                name, meaning = shapes.core(note).args
                head = shapes.head_of(name)
                is_known = head in self.ledger.introduced and name.kind == "name"
                if is_known or head in meaning.names() or not (head or name.kind == "unread"):
                    continue
                self.ledger.add(fact)
            yield fact

    def _role_of_link(self, role: Role, node: Node, before: Node | None) -> Role:
        """Only the first link of a chain defines or assumes. The rest of it works that out."""
        is_first = before is None or not _continues(before, node)
        is_range = role in (Role.ASSUMES, Role.RESTRICTS) and shapes.core(node).text != "="
        if not (is_first or is_range or role is Role.MENTIONS):
            role = Role.ASSERTS
        if is_first or is_marked(node):
            role = settled(role, node, self.region, self.text.lead, self.ledger.introduced)
        return of_link(role, node, self.text.lead)

    def _meant_for(self, number: int) -> Iterator[Fact]:
        for read, facts in zip(self.after, self.explained, strict=True):
            text = read.sentence.source.text
            for span in spans_about(text, self.nodes, number):
                yield from self.ledger.named(labels_in(text[span.start : span.stop]), self.region)
                yield from (fact for offset, fact in facts if offset in span)

    def completed(self, where: ReadDisplay | None) -> Iterator[Question]:
        """Each question, with the definitions that follow its link: in this display, or after a "where"."""
        later = [fact for fact in self.stated if fact.defines]
        for offset, node, *_ in where.links if where else ():
            if where and node and shapes.defined_symbol(node):
                later.append(
                    self.text.fact(where.display.source, offset, node, Role.DEFINES, self.region, "")
                )
        for question in self.questions:
            defined = {fact.defined_name for fact in question.facts}
            new = [fact for fact in later if fact.defined_name not in defined]
            yield replace(question, named=(*question.named, *new))

    def record(self) -> None:
        stated = [fact for fact in self.stated if not self.text.is_stating or fact.role is not Role.ASSERTS]
        self.text.last_claims = claims = _claims(list(_chains(stated)))
        self.text.is_idle_condition = not claims
        self.text.note_subject(stated)
        for fact in claims:
            self.ledger.add(fact)
        for label in self.read.display.labels:
            self.ledger.labelled[label.name] = list(dict.fromkeys([*reversed(claims), *stated]))


class _Reader:
    def __init__(self, items: Sequence[tuple[Region, Read]]) -> None:
        self.reading, self.text, self.duals = Reading(), Narration(Dependence(items)), DualNorms(items)
        self.last_role = Role.ASSERTS  # That of the last display, which an "and" carries on to the next.
        self.follows_display = False
        self.cited: dict[Region, list[str]] = {}

    def sentence(self, read: ReadSentence, inner: Region) -> None:
        self.text.sentence(read, inner)
        self.follows_display = False
        region, source = enclosing(inner), read.sentence.source
        if is_in_proof(region) and not read.sentence.roles.has_aim:
            self.cited[region] = [*read.sentence.references, *self.cited.get(region, [])][:_MOST_CITED]
        if region.is_result or is_stipulated(region):
            self._passage(source, region)

    def _passage(self, source: Block, region: Region) -> None:
        contents, place = self.reading.contents, Place(source.path, source.first_line, region.titles)
        if contents and isinstance(last := contents[-1], Passage) and last.place.section == place.section:
            contents[-1] = replace(
                last, source=replace(last.source, text=f"{last.source.text} {source.text}")
            )
        else:
            contents.append(Passage(place, source))

    def _role_of_display(self) -> Role:
        lead = self.text.lead
        is_listed = self.follows_display and self.last_role in (Role.MENTIONS, Role.SPECIFIES)
        if is_listed or (lead and not lead.is_ended and re.fullmatch(r"\W*and\W*", lead.words)):
            return self.last_role
        if lead and not lead.is_ended and self.text.is_rephrasing_aim:
            return Role.MENTIONS
        return lead.role_of_display if lead else Role.ASSERTS

    def display(
        self, read: ReadDisplay, inner: Region, after: Sequence[ReadSentence], where: ReadDisplay | None
    ) -> None:
        is_step = self.text.is_always_run(inner)
        region = around_algorithm(inner) if is_step else enclosing(inner)
        self.last_role, self.follows_display = Role.SPECIFIES if is_step else self._role_of_display(), True
        display, text = _Display(self.text, read, region, after, self.duals.at(region)), self.text
        text.has_aim = text.has_aim and self.last_role is Role.MENTIONS
        links = tuple(display.links(self.last_role, self.cited.get(region, [])))
        self.reading.questions += display.completed(where)
        display.record()
        place = Place(display.source.path, display.source.first_line, region.titles)
        self.reading.contents.append(
            SurveyedDisplay(place, display.source, read.is_marked, links, read.expressions)
        )
        text.lead, text.lead_facts = text.lead and replace(text.lead, is_ended=True), []


def _tells_of(fact: Fact, names: set[str]) -> bool:
    """Whether it says what one of the symbols is, or that one has mean 0, or what a notation means."""
    said = shapes.core(fact.node)
    is_given = fact.role is not Role.ASSERTS and said.text == "="
    subject = said.args[0].args[0] if is_given and said.args[0].text == "expectation" else said.args[0]
    if said.kind == "declare":
        return not names.isdisjoint(fact.names)
    if said.kind == "not":
        return not names.isdisjoint(shapes.subjects(said.args[0]))
    is_about = not names.isdisjoint(fact.subjects) or (is_given and shapes.head_of(subject) in names)
    return is_about or fact.defines_notation


def _is_tried_value(fact: Fact) -> bool:
    """The n = 5 of "which is increasing, and is checked for n = 5" is no condition of the link."""
    is_opening = re.match(r"\W*(?:for|if|when|provided)\b", fact.words)
    return fact.role is Role.RESTRICTS and fact.is_value and not is_opening


def _continues(before: Node, link: Node) -> bool:
    first, second = shapes.core(before), shapes.core(link)
    return first.kind == second.kind == "relation" and first.args[1] == second.args[0]


def _chains(facts: list[Fact]) -> Iterator[list[Fact]]:
    chain: list[Fact] = []
    for fact in facts:
        if chain and not _continues(chain[-1].node, fact.node):
            yield chain
            chain = []
        chain.append(fact)
    yield chain


def _claims(chains: Sequence[list[Fact]]) -> list[Fact]:
    """What the chains claim: link by link, and then from end to end."""
    claims = [fact for chain in chains for fact in chain if fact.role is Role.ASSERTS]
    for chain in chains:
        if ends := end_to_end([fact.node for fact in chain]):
            node = for_all_parameters(ends, chain[0].node) if chain[0].defines else ends
            is_named = chain[-1].role is Role.DEFINES and chain[0].role is Role.ASSERTS  # As in a <= b =: c.
            claims.append(replace(chain[-2 if is_named else -1], node=node))
    return claims


def read(items: Sequence[tuple[Region, Read]]) -> Reading:
    reader, last = _Reader(items), None
    for position, (inner, item) in enumerate(items):
        region = enclosing(inner)
        if region is not last:
            reader.text.move(last, region)
            reader.follows_display = False
        last = region
        if isinstance(item, ReadDisplay):
            after = list(reasons_after(items, position))
            reader.display(item, inner, after, definitions_after(items, position))
        elif is_in_algorithm(inner):
            reader.text.step(item, inner)
        else:
            reader.sentence(item, inner)
    formulas = [
        node
        for _, item in items
        for node in (
            [f.node for f in item.facts] if isinstance(item, ReadSentence) else [k.node for k in item.links]
        )
        if node
    ]
    return replace(reader.reading, formulas=formulas)
