"""Whether a link that was not proved looks like a slip, or merely lacks a fact. This runs in a worker.

The clues in the paper give each small edit its odds. What the prover and the refuter make of the likeliest
edits gives further clues. A suspect must also fail on an instance.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from operator import itemgetter

from boundkit import clock
from boundkit.errors import BoundkitError
from boundkit.messages import Message
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.attempts import Attempt, Outcome, Trial, View
from boundkit.papers.survey.slips.odds import LEAST_ODDS, Candidate, models
from boundkit.prover.edits import Change
from boundkit.syntax import tree
from boundkit.syntax.tree import Node
from boundkit.verdict import Status

# The least scores of a false link that no missing fact is likely to mend. These are too rare to be fitted.
_WITHOUT_SYMBOLS, _OF_MENDED_EQUATION, _OF_SAME_TERMS = 20.0, 1.0, 0.1
_STRONG = 1.0
_TRIES_OF_TIME = 2
_ZERO = tree.number(0)


@dataclass(frozen=True)
class Explanation:
    clues: dict[str, float]
    reason: str
    repaired: Node | None = None
    least_score: float = -inf

    @property
    def score(self) -> float:
        return max(models().final.odds_of([self.clues])[0], self.least_score)


@dataclass(frozen=True)
class Suspicion:
    explanation: Explanation
    outcome: Outcome


def _is_substantial(fact: Node) -> bool:
    said = shapes.core(fact)
    return not shapes.subjects(fact) or (said.kind == "declare" and len(said.args) > 1) or said.kind == "draw"


def _is_telling(candidate: Candidate) -> bool:
    """Another letter often makes an inequality into a triviality, or into one of its facts."""
    return candidate.relation.text == "=" or candidate.change is not Change.LETTER


def _without_edits(claim: Node) -> tuple[float, str]:
    """The least score that a link has if it fails, and why."""
    relation = shapes.core(claim)
    if not claim.names() and all(part.kind not in ("unread", "set") for part in claim.walk()):
        return _WITHOUT_SYMBOLS, "It fails, and has no symbol that a missing fact could be about."
    left, right = (set(shapes.atoms(side)) for side in relation.args)
    if relation.text == "=" and left == right and all(side.size > 4 for side in relation.args):
        return _OF_SAME_TERMS, "It looks like a step of algebra, and its sides differ."
    return -inf, ""


def may_be_suspect(claim: Node, candidates: Sequence[Candidate]) -> bool:
    """Most links need no inquiry."""
    return bool(candidates) or _without_edits(claim)[0] > 0


class _Inquiry:
    """`is_refuted` says whether the link failed with the most facts that it was tried with."""

    def __init__(self, trial: Trial, is_refuted: bool) -> None:
        self.trial, self.relation = trial, shapes.core(trial.claim)
        self.attempt, self.is_refuted = Attempt(trial), is_refuted
        self.is_equation = self.relation.text == "="
        self._fails: dict[View, bool] = {}

    def _is_idle(self, candidate: Candidate) -> bool:
        """Whether an edited inequality holds by mere signs, or bounds a probability by more than 1."""
        relation = candidate.relation
        if not shapes.is_comparison(relation) or self.is_equation:
            return False
        sides, smaller = list(relation.args), int(">" in relation.text)
        if not sides[1 - candidate.side].names() and candidate.change is not Change.DIRECTION:
            return candidate.change is not Change.CONSTANT
        if sides[smaller].text == "probability":
            sides[smaller] = tree.number(1)
        elif sides[1 - smaller].names():
            sides[1 - smaller] = _ZERO
        else:
            return False
        claim = shapes.with_core(self.trial.claim, tree.with_args(relation, sides))
        return not Attempt(replace(self.trial, claim=claim)).whole().fails()

    def _tried(self, candidate: Candidate) -> Explanation | None:
        """Where the prover fails, an edit counts if it holds on many instances."""
        claim = shapes.with_core(self.trial.claim, candidate.relation)
        attempt, held = Attempt(replace(self.trial, claim=claim)), None
        for view in attempt.views():
            attempt.view = view
            if not self._fails_as_printed(view) or (usual := attempt.usual()).fails():
                continue
            if self._is_idle(candidate):
                return None
            clues = {"an edit holds": float(_is_telling(candidate))}
            if (whole := attempt.whole()).follows() and whole.proof():
                reason = f"It fails as printed, and is proved once {candidate.change} is changed."
                is_sure = self.is_equation and self.is_refuted and candidate.change is not Change.LETTER
                return Explanation(clues, reason, claim, _OF_MENDED_EQUATION if is_sure else -inf)
            if not held and usual.failure() is None and usual.was_met:
                words = "It fails as printed, but on no instance that was tried as "
                held = Explanation(clues, Message(words, claim, "."))
        return held

    def _fails_as_printed(self, view: View) -> bool:
        if view not in self._fails:
            self.attempt.view = view
            self._fails[view] = False
            with suppress(BoundkitError):
                self._fails[view] = self.attempt.usual().fails()
        return self._fails[view]

    def _mended(self, candidates: Sequence[Candidate]) -> Explanation | None:
        deadline = clock.now() + _TRIES_OF_TIME * self.trial.seconds
        for candidate in (*candidates[:1], *filter(_is_telling, candidates[1:])):
            with suppress(BoundkitError):
                if clock.now() < deadline and (found := self._tried(candidate)):
                    return found
        return None

    def explanation(self, candidates: Sequence[Candidate]) -> Explanation:
        """An edit that holds is the best, whatever else is as likely."""
        odds = candidates[0].odds if candidates else LEAST_ODDS
        clues = {"odds of the likeliest edit": odds, "it fails with all its facts": float(self.is_refuted)}
        least, reason = max(
            [_without_edits(self.trial.claim), *((each.least_score, each.reason) for each in candidates)],
            key=itemgetter(0),
        )
        if mended := self._mended(candidates):
            return replace(mended, clues=clues | mended.clues, least_score=max(least, mended.least_score))
        if candidates and (found := Explanation(clues, candidates[0].reason)).score >= least:
            return found
        return Explanation(clues, reason, least_score=least)

    def _failure(self, kept: Sequence[int], guesses: Sequence[Node]) -> Outcome | bool:
        """One that keeps to the usual ranges of its letters, and shows as much of the link as it can.

        Otherwise it says whether the link held on every instance tried.
        """
        attempt = self.attempt
        for view in (view for view in reversed(attempt.views()) if view is not View.NORMS):
            attempt.view = view
            with suppress(BoundkitError):
                usual = attempt.under(kept, [*guesses, *attempt.guesses.usual])
                failure = usual.failure()
                if failure is not None and failure.status is Status.REFUTED:
                    if view is not View.WRITTEN:
                        words = "With each term taken as a number of its own: "
                        failure = replace(failure, message=Message(words, failure.message))
                    return Outcome(failure, tuple(kept), tuple(guesses), terms=usual.terms)
                if failure is None and usual.was_met:
                    return True
        return False

    def with_counterexample(self, explanation: Explanation) -> Suspicion | None:
        """In the ranges of its letters: with the facts that the repair needs, or else all, or else none."""
        attempt = self.attempt
        ranges = [n for n, each in enumerate(self.trial.grounds) if not _is_substantial(each.statement)]
        if explanation.repaired:
            needed = Attempt(replace(self.trial, claim=explanation.repaired)).outcome()
            if isinstance(found := self._failure(sorted({*needed.used, *ranges}), attempt.guessed), Outcome):
                return Suspicion(explanation, replace(found, guesses=needed.guesses))
        if isinstance(held := self._failure(attempt.everything, attempt.guessed), Outcome):
            return Suspicion(explanation, held)
        # Where the facts are many, the few instances that meet them say little against strong clues.
        if held and explanation.score < _STRONG:
            return None
        found = len(ranges) < len(attempt.everything) and self._failure(ranges, attempt.guessed)
        return Suspicion(explanation, found) if isinstance(found, Outcome) else None


@clock.counting()
def evidence(trial: Trial, is_refuted: bool, candidates: tuple[Candidate, ...]) -> Suspicion | None:
    """Whatever its score. The weights are fitted to this."""
    inquiry = _Inquiry(trial, is_refuted)
    return inquiry.with_counterexample(inquiry.explanation(candidates))


@clock.counting()
def suspicion(trial: Trial, is_refuted: bool, candidates: tuple[Candidate, ...]) -> Suspicion | None:
    inquiry = _Inquiry(trial, is_refuted)
    explanation = inquiry.explanation(candidates)
    return inquiry.with_counterexample(explanation) if explanation.score > 0 else None
