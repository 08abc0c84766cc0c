"""One link with one selection of facts, before the prover and refuter of `check`. This runs in a worker."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from boundkit.elaborate.abstraction import abstracted
from boundkit.elaborate.definitions import Definitions
from boundkit.elaborate.labels import is_scalar
from boundkit.errors import BoundkitError
from boundkit.papers.survey import shapes
from boundkit.papers.survey.deciding import Try
from boundkit.papers.survey.guesses import Guesses, guesses_for
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import Usage
from boundkit.verdict import Status, Verdict

_UNKNOWN = Verdict(Status.UNKNOWN, "", "No proof was found.")
_LEAST_SECONDS = 0.05
# These say what a symbol is. Without one, the link could be proved as a claim about something else.
_KINDS = ("vector", "matrix", "symmetric", "positive semidefinite", "positive definite", "probability vector")


@dataclass(frozen=True)
class Trial:
    """`definitions` holds the positions of the facts that are written out wherever their symbols occur."""

    claim: Node
    facts: tuple[Node, ...]
    definitions: tuple[int, ...]
    usage: Usage
    seconds: float


@dataclass(frozen=True)
class Outcome:
    """`used` holds the positions of the facts that the proof or the counterexample took.

    `terms` stand in the verdict as variables, each named by its text.
    """

    verdict: Verdict
    used: tuple[int, ...] = ()
    guesses: tuple[Node, ...] = ()
    is_understood: bool = True
    terms: tuple[Node, ...] = ()


def _opened(trial: Trial) -> tuple[Node, list[Node]]:
    """The claim, and its conditions. A "for all" gives its range, unless a fact speaks of its letter."""
    claim, conditions = trial.claim, list[Node]()
    taken = {name for fact in trial.facts for name in fact.names()}
    while True:
        is_general = (claim.kind, claim.text) == ("bind", "forall") and taken.isdisjoint(claim.letters)
        if is_general and all(clause.kind == "relation" for clause in claim.domain):
            conditions += claim.domain
        elif claim.kind == "provided":
            # A condition that was not read cannot help a proof.
            conditions += [condition for condition in claim.args[1:] if condition.kind != "unread"]
        else:
            return claim, conditions
        claim = claim.args[0]


def _unfolded(trial: Trial, kept: Sequence[int]) -> tuple[Node, list[Node]]:
    """The claim and the kept facts. A definition that cannot be written out stays an equation."""
    definitions, facts = Definitions(), []
    claim, conditions = _opened(trial)
    for position in kept:
        fact = trial.facts[position]
        if position in trial.definitions:
            with suppress(BoundkitError):
                extended = definitions.then(definitions.of(shapes.core(fact)))
                extended.bind(claim)
                definitions = extended
                continue
        facts.append(fact)
    return definitions.bind(claim), [definitions.bind(fact) for fact in (*facts, *conditions)]


class Attempt:
    def __init__(self, trial: Trial) -> None:
        self.trial, self.everything = trial, tuple(range(len(trial.facts)))
        self.claim, self.given = _unfolded(trial, self.everything)
        self.guesses: Guesses = guesses_for(self.claim, self.given, trial.usage)
        # Whether each part that is not arithmetic stands as a number of its own.
        self.is_abstract = False
        self.guessed = (*self.guesses.defined, *self.guesses.signs, *self.guesses.kinds)

    @property
    def terms(self) -> tuple[Node, ...]:
        """The parts that are not arithmetic."""
        return tuple(dict.fromkeys(atom for node in (self.claim, *self.given) for atom in shapes.atoms(node)))

    def under(self, kept: Sequence[int], guesses: Sequence[Node], seconds: float = 0) -> Try:
        claim, given = _unfolded(self.trial, kept)
        given += [*guesses, *self.guesses.cautions]
        if self.is_abstract:
            plain = abstracted(claim, list(filter(self.guesses.is_number, given)))
            claim, given = plain.claim, list(plain.given)
        return Try(claim, given, seconds or self.trial.seconds)

    def whole(self, seconds: float = 0) -> Try:
        """With every fact, and with every guess that fits the symbols."""
        with suppress(BoundkitError):
            return self.under(self.everything, self.guessed, seconds)
        self.guessed = self.guesses.defined
        return self.under(self.everything, self.guessed, seconds)

    def outcome(self) -> Outcome:
        """Many steps only rearrange their terms, and the prover for numbers is the quickest to see that."""
        is_arithmetic = shapes.is_comparison(self.claim) and self.guesses.is_number(self.claim)
        if (
            is_arithmetic
            and not is_scalar(self.claim)
            and not any(c.text in _KINDS for c in self.guesses.cautions)
        ):
            self.is_abstract = True
            with suppress(BoundkitError):
                if (outcome := self._outcome()).verdict:
                    return outcome
            self.is_abstract = False
        return self._outcome()

    def _outcome(self) -> Outcome:
        whole = self.whole()
        if self.is_abstract and whole.fails():
            return Outcome(_UNKNOWN)
        if not self.is_abstract and (failure := whole.failure()) is not None:
            return Outcome(failure, self.everything, self.guessed)
        start = time.process_time()
        if not whole.follows():
            return Outcome(_UNKNOWN)
        return self._minimal(
            whole, min(self.trial.seconds, _LEAST_SECONDS + 2 * (time.process_time() - start))
        )

    def _minimal(self, best: Try, seconds: float) -> Outcome:
        """The proof without the guesses and facts that it does not need."""
        used, guesses = list(self.everything), list(self.guessed)

        def holds_with(facts: list[int], guessed: list[Node]) -> bool:
            nonlocal best, used, guesses
            with suppress(BoundkitError):
                fewer = self.under(facts, guessed, seconds)
                if (
                    (facts, guessed) != (used, guesses)
                    and not fewer.fails()
                    and fewer.follows(best.level + 1)
                ):
                    best, used, guesses = fewer, facts, guessed
                    return True
            return False

        firm = [position for position in used if self._gives_kind(self.trial.facts[position])]
        if not holds_with(firm, []):
            if not holds_with(used, []):
                holds_with(used, [guess for guess in guesses if guess in self.guesses.defined])
                for guess in reversed(list(guesses)) if len(guesses) > 1 else ():
                    holds_with(used, [other for other in guesses if other != guess])
            if not (guesses and holds_with(firm, guesses)):
                for position in sorted(set(used) - set(firm), key=lambda n: (-self.trial.facts[n].size, n)):
                    holds_with([other for other in used if other != position], guesses)
        best.seconds = self.trial.seconds
        return Outcome(
            best.proof(), tuple(used), tuple(guesses), terms=self.terms if self.is_abstract else ()
        )

    def _gives_kind(self, fact: Node) -> bool:
        said = shapes.core(fact)
        is_array = said.text in _KINDS or (said.kind == "member" and said.args[1].text == "power")
        is_random = said.kind == "draw" or (said.kind == "declare" and said.text == "random")
        return (is_array or is_random) and not shapes.subjects(fact).isdisjoint(self.claim.names())


def attempt(trial: Trial) -> Outcome:
    try:
        return Attempt(trial).outcome()
    except BoundkitError as error:
        return Outcome(replace(_UNKNOWN, message=str(error)), is_understood=False)
