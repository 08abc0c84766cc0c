"""From a question to its link's finding."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from boundkit import worker
from boundkit.errors import BoundkitError, StoppedError, described_fault
from boundkit.papers.survey import shapes
from boundkit.papers.survey.findings import Finding, Link
from boundkit.papers.survey.proving.attempts import Ground, Outcome, Trial
from boundkit.papers.survey.proving.instances import Instance
from boundkit.papers.survey.proving.orders import with_explicit_constant
from boundkit.papers.survey.proving.selection import Selection, is_exact, selections
from boundkit.papers.survey.slips.corpus import Corpus
from boundkit.papers.survey.slips.odds import candidates
from boundkit.papers.survey.slips.rounding import is_rounded
from boundkit.papers.survey.slips.suspects import Suspicion, may_be_suspect
from boundkit.papers.survey.text.discourse import Role, count_of_events
from boundkit.papers.survey.text.facts import Fact
from boundkit.papers.survey.text.reading import Question
from boundkit.syntax.regime import states_order
from boundkit.syntax.tree import Node
from boundkit.verdict import Status

# A call makes many tries, each within its own time. This only ends one that hangs.
_TRIES_A_CALL, _SPARE_SECONDS = 30, 5
_ON_EVENTS = "It holds on the events where these facts do. The probability of those was not checked."
_NEEDS_UNION_BOUND = "It holds where several events all do, but the union bound over them was not checked."
_LARGEST_LINK, _MOST_UNSETTLED = 600, 2


@dataclass(frozen=True)
class Unproved:
    """`facts` are the most with which the link was seen to fail, and `is_refuted` says if those were all."""

    link: Link
    facts: Selection
    trial: Trial
    is_refuted: bool


def answer(question: Question, corpus: Corpus, seconds: float) -> Link:
    """A fault in one link costs that link alone."""
    try:
        link = _answer(question, corpus, seconds)
        while link.finding.is_proved and (claim := next(_doubtful(question, link, seconds), None)):
            question = question.without(claim)
            link = _answer(question, corpus, seconds)
        return link
    except CancelledError:
        raise
    except (BoundkitError, StoppedError) as error:
        return replace(question.link, reason=str(error))
    except Exception as error:
        return replace(question.link, reason=described_fault(error))


def _doubtful(question: Question, link: Link, seconds: float) -> Iterator[Fact]:
    """The claims that a proof took, and should not have."""
    yield from _false_laws(question, link, seconds)
    used = {use.node for use in link.uses}
    for fact in dict.fromkeys((*question.named, *question.facts)):
        if fact.node in used and fact.role is Role.ASSERTS and _restates_goal(fact, question, seconds):
            yield fact


def _restates_goal(claim: Fact, question: Question, seconds: float) -> bool:
    """Whether it says the same as the conclusion that is being proved, as 2 R <= 6 does of R <= 3."""
    given = tuple(fact for fact in question.facts if fact.role is not Role.ASSERTS)

    def gives(one: Fact, other: Fact) -> bool:
        supposed = replace(one, role=Role.ASSUMES, hypotheses=())
        link = replace(question.link, node=other.node)
        found = by_proof(replace(question, link=link, facts=given, named=(supposed,)), seconds)
        return isinstance(found, Link) and any(use.node == one.node for use in found.uses)

    alike = (goal for goal in question.goals if goal.names & claim.names)
    return any(gives(claim, goal) and gives(goal, claim) for goal in alike)


def _false_laws(question: Question, link: Link, seconds: float) -> Iterator[Fact]:
    """Those such as "since exp(x) <= 1 + x" that the proof took, and that fail under the other facts."""
    used = {use.node: use.instances for use in link.uses}
    for law in (fact for fact in (*question.named, *question.facts) if fact.stands_alone):
        for instance in used.pop(law.node, ()):
            own = replace(question.without(law), link=replace(link, node=instance))
            *_, facts = selections(own)
            outcome: Outcome = _run("proving.attempts:attempt", _trial(own, facts, seconds), seconds=seconds)
            if outcome.verdict.status is Status.REFUTED:
                yield law


def _subtracts_from_itself(claim: Node) -> bool:
    """|x_t - x_t| <= c is true, but is not what was meant. An equation may well work such a term out."""
    smaller = shapes.smaller_side(shapes.core(claim))
    sizes = (part for part in smaller.walk() if part.text in ("norm", "abs")) if smaller else ()
    return any(
        inside.kind == "add" and inside.args[1:] == (Node("negate", inside.args[:1]),)
        for inside in (size.args[0] for size in sizes if size.args)
    )


def _ground(instance: Instance) -> Ground:
    definition = shapes.core(instance.fact.node) if instance.is_general else None
    return Ground(instance.statement, instance.ranges, definition)


def _trial(question: Question, facts: Selection, seconds: float) -> Trial:
    assert question.link.node
    return Trial(question.link.node, tuple(map(_ground, facts)), question.usage, question.glossary, seconds)


def by_proof(question: Question, seconds: float) -> Link | Unproved:
    """The link with its finding, unless it may yet be suspect."""
    link, claim = question.link, question.link.node
    assert claim
    if states_order(claim) and (explicit := with_explicit_constant(claim)) and is_exact(explicit):
        found = by_proof(replace(question, link=replace(link, node=explicit)), seconds)
        if isinstance(found, Link) and found.finding.is_proved:
            return replace(found, node=claim)
    if not is_exact(claim) or is_rounded(shapes.core(claim)):
        return replace(link, reason="It is approximate, or comes with words that were not read.")
    if _subtracts_from_itself(claim):
        return replace(link, reason="It subtracts a term from itself, which may be a slip.")
    if claim.size > _LARGEST_LINK:
        return replace(link, reason="It is too long to be tried.")
    tried: list[tuple[Selection, Outcome]] = []
    every = list(selections(question))
    for facts in every:
        # A try that settles nothing is slow.
        is_quick = sum(outcome.verdict.status is Status.UNKNOWN for _, outcome in tried) == _MOST_UNSETTLED
        trial = replace(_trial(question, facts, seconds), is_last=facts is every[-1], is_quick=is_quick)
        outcome: Outcome = _run("proving.attempts:attempt", trial, seconds=seconds)
        if outcome.verdict:
            return _proved(question, facts, outcome)
        tried += [] if is_quick else [(facts, outcome)]
    last = next((outcome for _, outcome in reversed(tried) if outcome.is_understood), tried[0][1])
    link = replace(link, reason=last.verdict.message)
    is_qualified = any(
        part.kind == "provided" and any(map(shapes.has_unread, part.args[1:])) for part in claim.walk()
    )
    # It is no suspect if it follows from facts of which merely no instance was found.
    follows = any(outcome.verdict.status is Status.UNKNOWN and outcome.used for _, outcome in tried)
    if not shapes.has_two_sides(shapes.core(claim)) or is_qualified or follows:
        return link
    failed = [facts for facts, outcome in tried if outcome.verdict.status is Status.REFUTED]
    facts = failed[-1] if failed else tried[0][0]
    return Unproved(link, facts, _trial(question, facts, seconds), last.verdict.status is Status.REFUTED)


def _proved(question: Question, facts: Selection, outcome: Outcome) -> Link:
    by_chance = [fact for position in outcome.used if (fact := facts[position].fact).is_by_chance]
    events = sum(count_of_events(words) for _, words in {(fact.region, fact.words) for fact in by_chance})
    if question.has_probability and events > 1:
        return replace(question.link, reason=_NEEDS_UNION_BOUND)
    found = _with_outcome(question.link, Finding.PROVED, facts, outcome)
    finding = Finding.GUESSED if found.guesses else Finding.PROVED
    return replace(found, finding=finding, reason=_ON_EVENTS if by_chance else "")


def _answer(question: Question, corpus: Corpus, seconds: float) -> Link:
    if isinstance(unproved := by_proof(question, seconds), Link):
        return unproved
    edits = candidates(corpus, unproved.trial.claim)
    if not may_be_suspect(unproved.trial.claim, edits):
        return unproved.link
    asked = unproved.trial, unproved.is_refuted, edits
    found: Suspicion | None = _run("slips.suspects:suspicion", *asked, seconds=seconds)
    if found is None:
        return unproved.link
    suspect = _with_outcome(unproved.link, Finding.SUSPECT, unproved.facts, found.outcome)
    why = found.explanation
    return replace(suspect, reason=why.reason, repaired=why.repaired, suspicion=why.score)


def _run(function: str, *args: object, seconds: float) -> Any:
    return worker.run(f"{__package__}.{function}", *args, seconds=_SPARE_SECONDS + _TRIES_A_CALL * seconds)


def _with_outcome(link: Link, finding: Finding, facts: Selection, outcome: Outcome) -> Link:
    taken = [facts[position] for position in outcome.used]
    # Which function a bare "by convexity" speaks of is a guess.
    guessed = [each for each in taken if each.fact.is_inferred and each.fact.role is Role.ASSERTS]
    used = [each for each in taken if each not in guessed]
    uses = tuple(
        replace(
            fact.use,
            is_definition=any(each.is_general for each in used if each.fact is fact),
            instances=tuple(each.statement for each in used if each.fact is fact),
        )
        for fact in dict.fromkeys(each.fact for each in used)
    )
    return replace(
        link,
        finding=finding,
        uses=uses,
        guesses=(*outcome.guesses, *(each.statement for each in guessed)),
        verdict=outcome.verdict,
        terms=outcome.terms,
    )


def reconsidered(questions: Sequence[Question], links: Sequence[Link]) -> Iterator[tuple[int, Question]]:
    """Each question whose answer took a suspect link as a fact, without the suspect links."""
    doubted = {(link.path, link.line) for link in links if link.finding is Finding.SUSPECT}

    def trusted(facts: Sequence[Fact]) -> tuple[Fact, ...]:
        # A hypothesis may stand on the line of a suspect link.
        return tuple(f for f in facts if f.role is not Role.ASSERTS or (f.path, f.line) not in doubted)

    for number, (question, link) in enumerate(zip(questions, links, strict=True)):
        if any((use.path, use.line) in doubted for use in link.uses):
            yield number, replace(question, facts=trusted(question.facts), named=trusted(question.named))


def without_repeats(links: Sequence[Link]) -> Iterator[Link]:
    """A slip in the middle of a chain breaks the links on both its sides. Only the first is listed."""
    yield from links[:1]
    for before, link in pairwise(links):
        if before.finding is link.finding is Finding.SUSPECT and before.node and link.node:
            first, second = shapes.core(before.node), shapes.core(link.node)
            mended = shapes.core(link.repaired).args[0] if link.repaired else None
            if first.args[1] == second.args[0] != mended and (before.repaired or not link.repaired):
                reason = f"It starts from the side that looks wrong at line {before.line}."
                link = Link(
                    link.path, link.line, link.node, Finding.OPEN, reason=reason, is_in_proof=link.is_in_proof
                )
        yield link
