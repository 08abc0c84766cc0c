"""One link with one selection of facts, before the prover and refuter of `check`. This runs in a worker."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import takewhile

from boundkit import clock
from boundkit.elaborate.ambiguities import refuse_ambiguous
from boundkit.elaborate.definitions import Definitions
from boundkit.elaborate.families import is_binder
from boundkit.elaborate.labels import is_scalar
from boundkit.elaborate.quantifiers import as_relations
from boundkit.elaborate.ranges import Range, range_of
from boundkit.errors import BoundkitError
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.conventions import applied, conventions_for
from boundkit.papers.survey.proving.deciding import Try
from boundkit.papers.survey.proving.generalising import Generalisation
from boundkit.papers.survey.proving.guesses import Guesses, guesses_for
from boundkit.papers.survey.proving.matching import rewritten
from boundkit.papers.survey.proving.meanings import Meanings
from boundkit.papers.survey.proving.memberships import COUNTS
from boundkit.papers.survey.proving.objections import Objections
from boundkit.papers.survey.proving.sorts import Sorts
from boundkit.papers.survey.proving.triangles import WithOneNorm, guesses_about, label_of_triangle
from boundkit.papers.survey.text.glosses import Glossary
from boundkit.prover.edits import Change, edits
from boundkit.syntax import tree
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import Usage
from boundkit.verdict import Status, Verdict

_UNKNOWN = Verdict(Status.UNKNOWN, "", "No proof was found.")
_FAILED = Verdict(Status.REFUTED, "", "It does not follow from the facts that were found.")
_EMPTIED = replace(_UNKNOWN, message="Its facts make the smaller side 0, so one of them may have a slip.")
_SIGN_IN_DOUBT = Verdict(
    Status.UNKNOWN, "", "It holds under guessed signs, but those could hide a slip in it."
)
# Nearly every proof is found in this share of the time, and a search that finds none takes all of it.
_EARLY_SHARE = 0.6
_LEAST_SECONDS, _TRIES_TO_PRUNE = 0.05, 2
# These say what a symbol is. Without one, the link could be proved as a claim about something else.
_KINDS = ("vector", "matrix", "symmetric", "positive semidefinite", "positive definite", "probability vector")


class View(Enum):
    """How much of a link's structure the prover sees. With less, it is quicker and is less often misled."""

    NUMBERS = auto()  # Each part that is not arithmetic is a number of its own.
    TOTALS = auto()  # Sums, means and suprema of such numbers are kept.
    NORMS = auto()  # So is one norm, as any norm of unknown vectors.
    WRITTEN = auto()


@dataclass(frozen=True)
class Ground:
    """A fact as a link takes it, with the `ranges` that must be guessed for it to apply.

    `definition` is the fact as stated, if it is written out wherever its symbol occurs.
    """

    statement: Node
    ranges: tuple[Node, ...] = ()
    definition: Node | None = None


@dataclass(frozen=True)
class Trial:
    """It `is_last` if no trial with more facts follows. One that `is_quick` takes the least view alone."""

    claim: Node
    grounds: tuple[Ground, ...]
    usage: Usage
    glossary: Glossary
    seconds: float
    is_last: bool = True
    is_quick: bool = False


@dataclass(frozen=True)
class Outcome:
    """`used` holds the positions of the facts that the proof or the counterexample took.

    `terms` says what the names of a generalisation stand for.
    """

    verdict: Verdict
    used: tuple[int, ...] = ()
    guesses: tuple[Node, ...] = ()
    is_understood: bool = True
    terms: Mapping[str, Node] = field(default_factory=dict)


def _opened(trial: Trial) -> tuple[Node, list[Node]]:
    """The claim, and its conditions. A "for all" gives its range, unless a fact speaks of its letter."""
    claim, conditions = trial.claim, list[Node]()
    taken = {name for ground in trial.grounds for name in ground.statement.names()}
    while True:
        if (claim.kind, claim.text) == ("bind", "forall") and taken.isdisjoint(claim.letters):
            conditions += claim.domain
        elif claim.kind == "provided":
            # A condition that was not read cannot help a proof.
            conditions += [condition for condition in claim.args[1:] if condition.kind != "unread"]
        elif claim.kind == "implies":
            conditions += claim.args[0].links()
            claim = claim.args[1]
            continue
        else:
            return claim, [link for condition in conditions for link in as_relations(condition)]
        claim = claim.args[0]


def _unfolded(trial: Trial, kept: Sequence[int]) -> tuple[Node, list[Node]]:
    """The claim and the kept facts. A definition that cannot be written out stays an equation."""
    definitions, facts, done = Definitions(), list[Node](), set[Node]()
    claim, conditions = _opened(trial)
    for ground in (trial.grounds[position] for position in kept):
        if ground.definition and ground.definition not in done:
            with suppress(BoundkitError):
                extended = definitions.then(definitions.of(ground.definition))
                if extended.bind(claim) != definitions.bind(claim) or ground.statement == ground.definition:
                    definitions = extended
                    done.add(ground.definition)
        if ground.definition not in done:
            facts += [ground.statement, *ground.ranges]
    meanings = Meanings(trial.glossary, trial.claim)
    claim, *given = (meanings.rewritten(definitions.bind(each)) for each in (claim, *facts, *conditions))
    return claim, given


class Attempt:
    def __init__(self, trial: Trial) -> None:
        self.trial, self.everything = trial, tuple(range(len(trial.grounds)))
        self.claim, self.given = _unfolded(trial, self.everything)
        refuse_ambiguous(self.claim, self.given)
        objections = Objections(trial.glossary, trial.claim)
        self._conventions = conventions_for(self.claim, self.given, objections.allow)
        self.claim, self.given = applied(self._conventions, self.claim, self.given)
        self.guesses: Guesses = guesses_for(self.claim, self.given, trial.usage, objections.allow)
        cautions = (*Meanings(trial.glossary, self.claim).cautions(), *objections.cautions())
        self.guesses = replace(self.guesses, cautions=(*self.guesses.cautions, *cautions))
        customary = (convention.guess for convention in self._conventions)
        self.guessed = (*customary, *self.guesses.defined, *self.guesses.signs, *self.guesses.kinds)
        self.view, label = View.WRITTEN, label_of_triangle(self.claim)
        self._label = label if all(map(objections.allow, guesses_about(label or ()))) else None
        self._sorts = Sorts([self.claim, *self.given, *self.guesses.cautions], trial.usage)

    def views(self) -> list[View]:
        """Those that show more than the one before, from the least."""
        formulas = (self.claim, *self.given)
        if all(map(is_scalar, formulas)):
            return [View.WRITTEN]
        has_totals = any(part.kind == "bind" or part.text == "indicator" for part in self.claim.walk())
        is_shown = {View.TOTALS: has_totals, View.NORMS: self._label is not None}
        return [view for view in View if is_shown.get(view, True)]

    def under(self, kept: Sequence[int], guesses: Sequence[Node], seconds: float = 0) -> Try:
        taken = {each.guess: each for each in self._conventions if each.guess in guesses}
        claim, given = applied(taken.values(), *_unfolded(self.trial, kept))
        guesses = [guess for guess in guesses if guess not in taken]
        seconds = seconds or self.trial.seconds
        if self.view is View.WRITTEN:
            return Try(claim, [*given, *guesses, *self.guesses.cautions], seconds)
        claim = rewritten(claim, given)
        sorts = self._sorts
        if self.view is not View.NUMBERS:  # What is random depends on the guesses.
            sorts = Sorts([claim, *given, *guesses, *self.guesses.cautions], self.trial.usage)
        if self.view is View.NORMS and self._label is not None:
            general: Generalisation = WithOneNorm(claim, [*given, *guesses], sorts, self._label)
        else:
            general = Generalisation(claim, [*given, *guesses], sorts, self.view is View.TOTALS)
        return Try(general.claim, general.given, seconds, general.terms)

    def whole(self, seconds: float = 0) -> Try:
        """With every fact, and with every guess that fits the symbols."""
        with suppress(BoundkitError):
            return self.under(self.everything, self.guessed, seconds)
        self.guessed = self.guesses.defined
        return self.under(self.everything, self.guessed, seconds)

    def usual(self) -> Try:
        """With its letters in their usual ranges too, as a counterexample should have them."""
        return self.under(self.everything, [*self.guessed, *self.guesses.usual])

    def outcome(self) -> Outcome:
        outcome, guessed = Outcome(_UNKNOWN, is_understood=False), self.guessed
        for view in self.views()[: 1 if self.trial.is_quick else None]:
            self.view, self.guessed = view, guessed
            try:
                outcome = self._outcome()
            except BoundkitError as error:
                if not outcome.is_understood:
                    outcome = Outcome(replace(_UNKNOWN, message=str(error)), is_understood=False)
            if outcome.verdict:
                break
        return outcome

    def _outcome(self) -> Outcome:
        is_last = self.trial.is_last and self.view is View.WRITTEN
        whole = self.whole(self.trial.seconds * (1 if is_last else _EARLY_SHARE))
        if whole.fails():
            return Outcome(_FAILED)
        start = clock.now()
        if not (whole.follows(1) if self._lacks_a_fact() else whole.follows()):
            return Outcome(_UNKNOWN)
        return self._minimal(whole, min(self.trial.seconds, _LEAST_SECONDS + 2 * (clock.now() - start)))

    def _lacks_a_fact(self) -> bool:
        """Whether symbols come or go of which nothing is known. Then only a short search is worth making.

        An inequality may drop a term, or bring in one parameter.
        """
        claim = shapes.core(self.claim)
        if not shapes.is_comparison(claim):
            return False
        spoken_of = {name for fact in self.given if len(fact.names()) > 1 for name in fact.names()}
        left, right = ({*side.names()} - spoken_of - COUNTS for side in claim.args)
        return len(left ^ right) > (claim.text != "=")

    def _minimal(self, best: Try, seconds: float) -> Outcome:
        """The proof without the guesses and facts that it does not need, as far as time allows."""
        used, guesses = list(self.everything), list(self.guessed)
        first, deadline = (best, used, guesses), clock.now() + _TRIES_TO_PRUNE * self.trial.seconds

        def holds_with(facts: list[int], guessed: list[Node]) -> bool:
            nonlocal best, used, guesses
            if (facts, guessed) == (used, guesses) or clock.now() > deadline:
                return False
            with suppress(BoundkitError):
                fewer = self.under(facts, guessed, seconds)
                is_same = fewer.is_same_as(best)
                if is_same or (not fewer.fails() and fewer.follows(best.level + 1)):
                    best, used, guesses = best if is_same else fewer, facts, guessed
                    return True
            return False

        firm = [position for position in used if self._gives_kind(self.trial.grounds[position].statement)]
        if not holds_with(firm, []):
            if not holds_with(used, []):
                for kind in (self.guesses.signs, self.guesses.kinds):
                    holds_with(used, [guess for guess in guesses if guess not in kind])
            if not (guesses and holds_with(firm, guesses)):
                sizes = {n: self.trial.grounds[n].statement.size for n in set(used) - set(firm)}
                for position in sorted(sizes, key=lambda n: (-sizes[n], n)):
                    holds_with([other for other in used if other != position], guesses)
            for guess in reversed(list(guesses)) if len(guesses) > 1 else ():
                holds_with(used, [other for other in guesses if other != guess])
        if self._hides_a_slip(used, guesses, best.level, seconds):
            return Outcome(_SIGN_IN_DOUBT)
        if self._is_emptied(used, guesses, best.level, seconds):
            return Outcome(_EMPTIED)
        outcome = self._proved(best, used, guesses)
        # With fewer kinds, the refuter may be unable to build an instance of the hypotheses.
        outcome = outcome if outcome.verdict or best is first[0] else self._proved(*first)
        # And a guessed sign may contradict the facts, as a > 0 does a <= X and E[X] = 0.
        unsigned = [guess for guess in guesses if guess not in self.guesses.signs]
        if not outcome.verdict and unsigned != guesses and (fewer := self.under(used, unsigned)).follows():
            return self._proved(fewer, used, unsigned)
        return outcome

    def _hides_a_slip(self, used: Sequence[int], guesses: Sequence[Node], level: int, seconds: float) -> bool:
        """Whether the guessed signs do more than the author meant them to.

        (a - b)^2 <= (a + b)^2 holds for positive letters, but with one sign turned it holds for any.
        And "A iff B" says little where the signs alone give B, as does Pr[A] <= exp(z) where they give z > 0.
        """
        others, said = [g for g in guesses if g not in self.guesses.signs], shapes.core(self.trial.claim)
        if len(others) == len(guesses):
            return False
        if said.kind in ("iff", "implies"):
            return self._holds_as(said.args[1], used, guesses, level, seconds)
        if (smaller := shapes.smaller_side(said)) is None:
            return False

        def bounds_by_one(claim: Node) -> bool:
            certain = claim.rewrite(
                lambda p: tree.call("max", p, tree.number(1)) if is_binder(p, "probability") else p
            )
            return is_binder(smaller, "probability") and self._holds_as(
                certain, used, guesses, level, seconds
            )

        if bounds_by_one(said):
            return True
        turned = (edit.relation for edit in edits(said, ()) if edit.change is Change.SIGN)
        deadline = clock.now() + self.trial.seconds
        in_time = takewhile(lambda _: clock.now() < deadline, turned)
        # No author meant a tail bound that is above 1.
        return any(self._holds_as(o, used, others, level, seconds) and not bounds_by_one(o) for o in in_time)

    def _is_emptied(self, used: Sequence[int], guesses: Sequence[Node], level: int, seconds: float) -> bool:
        """Whether equations make the size that the link bounds 0, as u = v and a slipped u = -v do."""
        said = shapes.core(self.trial.claim)
        equations = sum(shapes.core(self.trial.grounds[n].statement).text == "=" for n in used)
        if equations < 2 or (smaller := shapes.smaller_side(said)) is None:
            return False
        if Range.NONNEGATIVE not in range_of(smaller) or not all(side.names() for side in said.args):
            return False
        return self._holds_as(tree.relation(smaller, "<=", tree.number(0)), used, guesses, level, seconds)

    def _holds_as(
        self, other: Node, used: Sequence[int], guesses: Sequence[Node], level: int, seconds: float
    ) -> bool:
        edited = copy(self)
        edited.trial = replace(self.trial, claim=shapes.with_core(self.trial.claim, other))
        with suppress(BoundkitError):
            tried = edited.under(used, guesses, seconds)
            return not tried.fails() and tried.follows(level + 1)
        return False

    def _proved(self, found: Try, used: Sequence[int], guesses: Sequence[Node]) -> Outcome:
        found.seconds = self.trial.seconds
        ranges = (each for position in used for each in self.trial.grounds[position].ranges)
        of_norm = guesses_about(self._label or ()) if self.view is View.NORMS else []
        listed = tuple(dict.fromkeys([*guesses, *self.guesses.firm, *ranges, *of_norm]))
        return Outcome(found.proof(), tuple(used), listed, terms=found.terms)

    def _gives_kind(self, fact: Node) -> bool:
        said = shapes.core(fact)
        is_array = said.text in _KINDS or (said.kind == "member" and said.args[1].text == "power")
        if (said.kind, said.text) == ("declare", "norm"):
            return True
        is_random = said.kind == "draw" or (said.kind == "declare" and said.text == "random")
        return (is_array or is_random) and not shapes.subjects(fact).isdisjoint(self.claim.names())


@clock.counting()
def attempt(trial: Trial) -> Outcome:
    try:
        return Attempt(trial).outcome()
    except BoundkitError as error:
        return Outcome(replace(_UNKNOWN, message=str(error)), is_understood=False)
