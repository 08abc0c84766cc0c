"""Whether a link that was not proved looks like a slip, or merely lacks a fact. This runs in a worker.

It looks like one if a small edit makes it provable, if a part of it seems miscopied, if it points against
its chain, or if it is an identity that fails while no fact could be missing.
A suspect must also fail on an instance.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from boundkit.elaborate.abstraction import abstracted
from boundkit.errors import BoundkitError
from boundkit.messages import Message
from boundkit.papers.survey import shapes
from boundkit.papers.survey.attempts import Attempt, Outcome, Trial
from boundkit.papers.survey.deciding import Try
from boundkit.papers.survey.echoes import Echo, Surroundings
from boundkit.prover.edits import Change, Edit
from boundkit.syntax import tree
from boundkit.syntax.tree import Node
from boundkit.verdict import Status

# The odds at which an echo is worth a try at a proof, and at which it makes a suspect by itself.
_PLAUSIBLE, _LIKELY = 2.5, 4.4
# What a proved repair adds to them, and what other grounds are worth on the same scale.
_FALSE_NUMBERS, _PROVED, _AGAINST_CHAIN, _SURVIVED, _FAILED_IDENTITY = 9.0, 6.0, 5.5, 5.0, 4.0
_ZERO = tree.number(0)
_MOST_ECHOES, _MOST_EDITS, _TRIES_OF_TIME = 3, 24, 1.5


@dataclass(frozen=True)
class Suspicion:
    score: float
    reason: str
    outcome: Outcome
    repaired: Node | None = None


@dataclass(frozen=True)
class _Repair:
    edit: Edit
    claim: Node
    score: float
    is_proved: bool

    @property
    def reason(self) -> str:
        if self.is_proved:
            return f"It fails as printed, and is proved once {self.edit.change} is changed."
        return Message("It fails as printed, but on no instance that was tried as ", self.claim, ".")


def _priority(edit: Edit) -> tuple[bool, bool, bool, int]:
    """The right side before the left, and on each the signs and numerals first."""
    is_plain = edit.old.kind == "number" or edit.change in (Change.SIGN, Change.LETTER)
    return not is_plain, not edit.side, edit.change is not Change.SIGN, len(edit.path)


class _Inquiry:
    def __init__(self, trial: Trial, neighbours: Sequence[Node], has_failed: bool) -> None:
        self.trial, self.has_failed = trial, has_failed
        self.relation = shapes.core(trial.claim)
        self.surroundings = Surroundings(self.relation, neighbours)
        self.echoes = self.surroundings.echoes()
        self.attempt = Attempt(trial)

    def _loose_names(self) -> set[str]:
        """Those on one side only, of which no fact says more than a range. Most likely a fact is missing."""
        left, right = (set(side.names()) for side in shapes.core(self.attempt.claim).args)
        spoken_of = {name for fact in self.attempt.given if _is_substantial(fact) for name in fact.names()}
        return (left ^ right) - spoken_of

    def _candidates(self) -> Iterator[tuple[Edit, float]]:
        yield from ((echo.edit, echo.odds) for echo in self.echoes[:_MOST_ECHOES] if echo.odds > _PLAUSIBLE)
        edits, loose = self.surroundings.edits, self._loose_names()
        is_converse = any(set(shapes.core(fact).args) == set(self.relation.args) for fact in self.trial.facts)
        yield from ((edit, 1) for edit in edits[:1] if edit.change is Change.DIRECTION and not is_converse)
        if not self.has_failed or len(loose) > (2 if self.relation.text == "=" else 3):
            return
        blind = [edit for edit in edits if edit.path and self._is_worth_trying(edit, loose)]
        yield from ((edit, 0) for edit in sorted(blind, key=_priority)[:_MOST_EDITS])

    def _is_worth_trying(self, edit: Edit, loose: set[str]) -> bool:
        own, other = self.surroundings.own[edit.side], self.surroundings.own[1 - edit.side]
        if edit.old.kind == edit.new.kind == "name":  # A letter that stands once, for no reason.
            is_alike = (
                len({("bold" in name.text, name.text[0].isupper()) for name in (edit.old, edit.new)}) == 1
            )
            around = self.surroundings.around
            is_stray = own[edit.old] == 1 and edit.old not in other and edit.old not in around
            is_usual = edit.new in other and other[edit.new] + own[edit.new] + around[edit.new] > 1
            return is_stray and is_usual and is_alike and self.relation.text == "="
        if self.surroundings.is_copied(edit) or edit.old.kind == "unread":
            return False
        if self.relation.text == "=":
            return all(own[name] + other[name] > 1 for name in map(_name, loose))
        # Many edits loosen an inequality enough. One that spoils a part in common use is not the author's.
        is_common = self.surroundings.around[edit.path[-1][0]] > 1
        return edit.change is not Change.INDEX and not is_common

    def _is_loose(self, edit: Edit) -> bool:
        """Whether the edit makes an inequality true by the mere sign of its side, as squaring does."""
        relation = edit.relation
        if relation.text == "=":
            return False
        if not relation.args[1 - edit.side].names():
            return edit.change is not Change.CONSTANT
        sides = (relation.args[0], _ZERO) if edit.side == 0 else (_ZERO, relation.args[1])
        against_zero = shapes.with_core(self.trial.claim, replace(relation, args=sides))
        is_larger = edit.side == int("<" in relation.text)
        # A larger side that is positive is the usual case, and says nothing.
        return not is_larger and not Attempt(replace(self.trial, claim=against_zero)).whole().fails()

    def _tried(self, edit: Edit, odds: float) -> _Repair | None:
        """Where the prover fails, an edit counts if it holds on many instances, and no fact seems missing."""
        claim, is_closed = shapes.with_core(self.trial.claim, edit.relation), len(self._loose_names()) < 2
        with suppress(BoundkitError):
            attempt = Attempt(replace(self.trial, claim=claim))
            whole = attempt.whole()
            usual = attempt.under(attempt.everything, [*attempt.guessed, *attempt.guesses.usual])
            if usual.fails() or (not odds and self._is_loose(edit)):
                return None
            if whole.follows() and whole.proof():
                return _Repair(edit, claim, _PROVED + odds, is_proved=True)
            if self.has_failed and (odds > 0 or self.relation.text == "=" or is_closed) and usual.survives():
                return _Repair(edit, claim, _SURVIVED + odds, is_proved=False)
        return None

    def repair(self) -> _Repair | None:
        """No author writes a = a, so an edit that makes the sides alike explains nothing."""
        deadline, tried = time.process_time() + _TRIES_OF_TIME * self.trial.seconds, set[Node]()
        for edit, odds in self._candidates():
            relation = edit.relation
            if time.process_time() > deadline:
                break
            is_new = relation not in tried and relation.args[0] != relation.args[1]
            if is_new and (repair := self._tried(edit, odds)):
                return repair
            tried.add(relation)
        return None

    def is_failed_identity(self) -> bool:
        """Both sides are sizeable formulas in the same terms, as after a step of algebra."""
        left, right = (set(shapes.atoms(side)) for side in self.relation.args)
        is_sizeable = all(side.size > 4 for side in self.relation.args)
        return self.has_failed and self.relation.text == "=" and left == right and is_sizeable

    def counterexample(self) -> Outcome | None:
        """One that keeps to the usual ranges of its letters. Where the link holds on those, it is no
        suspect.
        """
        attempt = self.attempt
        with suppress(BoundkitError):
            attempt.whole()
            usual = attempt.under(attempt.everything, [*attempt.guessed, *attempt.guesses.usual])
            failure = usual.failure()
            if failure is not None and failure.status is Status.REFUTED:
                return Outcome(failure, attempt.everything, attempt.guessed)
            if usual.follows():
                return None
            if self.has_failed and usual.problem.is_scalar:
                return None
        plain = abstracted(shapes.core(attempt.claim), [*attempt.given, *attempt.guessed])
        failure = Try(plain.claim, plain.given, self.trial.seconds).failure() if plain.terms else None
        if failure is None or failure.status is not Status.REFUTED:
            return None
        message = Message("With each term taken as a number of its own: ", failure.message)
        return Outcome(
            replace(failure, message=message), attempt.everything, attempt.guessed, terms=attempt.terms
        )

    def simpler(self, outcome: Outcome, repaired: Node) -> Outcome:
        """A counterexample under only those facts and guesses that the repair needs."""
        with suppress(BoundkitError):
            needed = Attempt(replace(self.trial, claim=repaired)).outcome()
            failure = self.attempt.under(
                needed.used, [*outcome.guesses, *self.attempt.guesses.usual]
            ).failure()
            if needed.verdict and failure is not None and failure.status is Status.REFUTED:
                return Outcome(failure, needed.used, needed.guesses)
        return outcome


def _name(text: str) -> Node:
    return Node("name", text=text)


def _is_substantial(fact: Node) -> bool:
    said = shapes.core(fact)
    return not shapes.subjects(fact) or (said.kind == "declare" and len(said.args) > 1) or said.kind == "draw"


def _miscopied(echo: Echo) -> Message:
    return Message("It has ", echo.written, " where the formulas around it have ", echo.usual, ".")


def suspicion(trial: Trial, neighbours: tuple[Node, ...], has_failed: bool) -> Suspicion | None:
    """`has_failed` says that the refuter found an instance with all the trial's facts."""
    inquiry, repaired = _Inquiry(trial, neighbours, has_failed), None
    reason: str
    if repair := inquiry.repair():
        score, reason, repaired = repair.score, repair.reason, repair.claim if repair.is_proved else None
    elif has_failed and not trial.claim.names() and not shapes.has_unread(trial.claim):
        score, reason = _FALSE_NUMBERS, "It fails, and has no symbol that a missing fact could be about."
    elif inquiry.echoes and inquiry.echoes[0].odds > _LIKELY:
        score, reason = min(inquiry.echoes[0].odds, _PROVED), _miscopied(inquiry.echoes[0])
    elif inquiry.surroundings.is_against_chain():
        score, reason = _AGAINST_CHAIN, "It points the other way than the rest of its chain."
    elif inquiry.surroundings.is_against_neighbours():
        score, reason = _SURVIVED, "The formulas around it bound its left side from the other direction."
    elif inquiry.is_failed_identity():
        score, reason = _FAILED_IDENTITY, "It looks like a step of algebra, and its sides differ."
    else:
        return None
    outcome = inquiry.counterexample()
    if outcome and repaired:
        outcome = inquiry.simpler(outcome, repaired)
    return Suspicion(score, reason, outcome, repaired) if outcome else None
