"""check(): sends a claim to the prover or to a family of models, under a time limit."""

import numbers
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from boundkit import worker
from boundkit.api.spare import Split, split
from boundkit.catalogue.lookup import hypotheses_in, resolve
from boundkit.elaborate.abstraction import abstracted
from boundkit.elaborate.ambiguities import refuse_ambiguous
from boundkit.elaborate.claims import claim_of
from boundkit.elaborate.customs import unstated
from boundkit.elaborate.definitions import Definitions
from boundkit.elaborate.families import is_binder
from boundkit.elaborate.idioms import limit_meant, regime_meant
from boundkit.elaborate.lemmas import Effort, Means
from boundkit.elaborate.notes import notes_in
from boundkit.elaborate.quantifiers import Settled, settle
from boundkit.elaborate.readings import Reading, customary_readings
from boundkit.errors import BoundkitError, suggestion
from boundkit.syntax import tree
from boundkit.syntax.domains import without_doubtful_zero
from boundkit.syntax.printer import to_text
from boundkit.syntax.reading import as_statement, assumed_by, one_or_many, read_name, read_together
from boundkit.syntax.regime import NO_LIMITS, Regime, states_order
from boundkit.syntax.symbols import flattened, from_flat, unflattened
from boundkit.syntax.tree import Node
from boundkit.verdict import Status, Verdict

DEFAULT_TIMEOUT = 10.0
_FALSE = (Status.REFUTED, Status.UNDEFINED)
_GROWTH = "boundkit.growth.decide:decide_growth"
_MAX_TIMEOUT = 1_000_000
_FIRST_SHARE = 1 / 3  # Of the time, for a try with fewer hypotheses.
_GRACE = 0.5  # Seconds past the limit in which the worker may still finish a step and say what it tried.


@dataclass(frozen=True)
class Subject:
    """What a claim is about: plain numbers, a family of models, or one built-in model."""

    family: str | None = None
    model: str | None = None
    parameters: Mapping[str, Node] = field(default_factory=dict)


NUMBERS = Subject()


def check(
    claim: object,
    *,
    given: object = (),
    integers: object = (),
    over: str | None = None,
    limits: Mapping[str, object] | None = None,
    constants: object = (),
    timeout: float = DEFAULT_TIMEOUT,
) -> Verdict:
    """Proves or refutes a claim about real numbers, or searches it `over` a family of models.

    The families are "learners", "adaboost", "functions" and "pairs".
    `given` lists the hypotheses and `integers` the variables that are whole. For an order of growth,
    `limits` sends variables to "oo" or 0, and the hidden constant may depend on `constants` alone.
    After `timeout` seconds the verdict is unknown.

    >>> check("log(1 + x) <= x", given=["x > -1"]).status
    <Status.PROVED: 'proved'>
    """
    regime = NO_LIMITS.extended(limits, constants)
    nodes, conditions = statement_of(claim, given, integers, regime)
    subject = NUMBERS if over in (None, "numbers") else Subject(family=str(over))
    names = {name for node in nodes for name in (*node.names(), *flattened(node).names())}
    if unknown := {*dict(regime.limits), *regime.constants} - names:
        name = min(unknown)
        raise BoundkitError(f"The claim and its hypotheses have no variable {name}.{suggestion(name, names)}")
    return with_conditions(judge(nodes[0], nodes[1:], subject, timeout, regime), conditions)


def statement_of(
    claim: object, given: object, integers: object, regime: Regime = NO_LIMITS
) -> tuple[list[Node], list[Node]]:
    """The claim and then its hypotheses, as trees; and those of the hypotheses that it brings by itself."""
    sources = one_or_many(given)
    stated, stated_given = read_together(claim, sources, regime.usage)
    written, definitions = claim_of(as_statement(stated), Definitions()), Definitions()
    for item in (*written.local, *written.lasting):
        definitions = definitions.then(definitions.of(resolve(item), stated_given, is_local=True))
    conditions = [*written.conditions, *catalogue_hypotheses([stated, *stated_given], stated_given)]
    hypotheses = [*stated_given, *conditions, *assumed_by([claim, *sources]), *declared_integers(integers)]
    notes = notes_in(written.formula)
    formula = tree.conjunction([*written.formula.links(), *notes]) if notes else written.formula
    nodes = [definitions.bind(resolve(node)) for node in (formula, *hypotheses)]
    return [*nodes, *definitions.about_members(nodes[0], nodes[1:])], conditions


def catalogue_hypotheses(formulas: Iterable[Node], stated: Container[Node]) -> list[Node]:
    """The hypotheses that the catalogue's entries bring, unless they are stated already."""
    brought = (unflattened(node) for formula in formulas for _, node in hypotheses_in(formula))
    return [node for node in dict.fromkeys(brought) if node not in stated and node.names()]


def with_conditions(verdict: Verdict, conditions: Sequence[Node]) -> Verdict:
    """What a formula assumes by itself is echoed with it, since the user did not list that."""
    conditions = [node for node in conditions if node.note != "reason"]
    beside = f" for {to_text(tree.conjunction(conditions))}" if conditions else ""
    return replace(verdict, claim=verdict.claim + beside)


def declared_integers(names: object) -> list[Node]:
    listed = (name for source in one_or_many(names) for name in str(source).split(","))
    return [Node("integer", (from_flat(read_name(name)),)) for name in listed]


def valid_timeout(timeout: object) -> float:
    if (
        isinstance(timeout, bool)
        or not isinstance(timeout, numbers.Real)
        or not 0 < float(timeout) <= _MAX_TIMEOUT
    ):
        raise BoundkitError(
            f"timeout must be a number of seconds above 0 and at most {_MAX_TIMEOUT:,}; got {timeout!r}."
        )
    return float(timeout)


def judge_using(claim: Node, given: Sequence[Node], timeout: float, means: Means, effort: Effort) -> Verdict:
    """`judge` for a claim about numbers, with lemmas to be applied at whatever values fit."""
    # A lemma's hypotheses may be met by any variable that is tied to the claim.
    lemmas = [node for lemma in means.lemmas for node in (lemma.claim, *lemma.values)]
    lemmas += (node for lemma in means.lemmas if lemma.is_fixed for node in lemma.given)
    given = split(claim, given, timeout, [*means.facts, *lemmas], unrelated_only=True).kept
    verdict = _in_worker("boundkit.prover.using.decide:decide_using", claim, given, timeout, means, effort)
    return replace(verdict, claim=to_text(claim), statement=(claim, tuple(given)))


def judge(
    claim: Node,
    given: Sequence[Node],
    subject: Subject,
    timeout: float,
    regime: Regime = NO_LIMITS,
    effort: Effort = Effort.FULL,
) -> Verdict:
    """`check` for trees whose catalogue names have been resolved. Plain numbers get the full `effort`."""
    seconds = valid_timeout(timeout)
    if subject != NUMBERS:
        return _judged(claim, given, subject, seconds, regime, effort)
    moving = [tree.name(name) for name in (*dict(regime.limits), *regime.constants)]
    parts = split(claim, given, seconds, moving, unrelated_only=states_order(claim))
    verdict = _without_far(parts, seconds * _FIRST_SHARE, regime, effort)
    if verdict is None and parts.spare:
        verdict = _without_spare(parts, seconds, regime, effort)
    return _judged(claim, given, subject, seconds, regime, effort) if verdict is None else verdict


def _without_spare(parts: Split, seconds: float, regime: Regime, effort: Effort) -> Verdict | None:
    """None if a counterexample could not be made to meet the spare hypotheses."""
    verdict = _judged(parts.claim, parts.kept, NUMBERS, seconds, regime, effort)
    if verdict.status not in _FALSE:
        return verdict
    if doubts := unstated(parts.claim, [*parts.kept, *parts.examples()]):
        return replace(_in_doubt(verdict.claim, doubts), statement=verdict.statement)
    return parts.completed(verdict, seconds)


def _without_far(parts: Split, seconds: float, regime: Regime, effort: Effort) -> Verdict | None:
    """A summary of the far hypotheses serves for a counterexample, and to show that all can be met."""
    if summarised := parts.summarised(seconds):
        with suppress(BoundkitError):  # A contradiction is reported in the user's own hypotheses.
            verdict = _without_spare(summarised, seconds, regime, effort)
            if verdict is not None and verdict.status in _FALSE:
                return verdict
            if verdict:
                return _judged(parts.claim, parts.near, NUMBERS, seconds, regime, effort) or None
    return None


def _judged(
    claim: Node, given: Sequence[Node], subject: Subject, seconds: float, regime: Regime, effort: Effort
) -> Verdict:
    text = to_text(claim)
    if remarks := [remark for part in claim.walk() if part.kind == "remarked" for remark in part.args[1:]]:
        message = f"The remark {to_text(remarks[0])} was not read, and may be part of the claim."
        return Verdict(Status.UNKNOWN, text, message)
    refuse_ambiguous(claim, given)
    settled = settle(claim, given, dict(regime.limits))
    if settled.claim.kind == claim.kind:
        text = to_text(settled.claim)
    if subject != NUMBERS and not settled.is_scalar:
        terms = abstracted(settled.claim, settled.given).terms or [text]
        raise BoundkitError(f"{terms[0]} is not a measured quantity. Check this claim over numbers.")
    statement = settled.claim, settled.given
    if states_order(claim):
        regime = regime_meant(regime, given)
    if states_order(claim) and not settled.is_scalar:
        settled, regime = _for_growth(settled, regime)
    if effort is not Effort.FULL and not settled.is_scalar:
        verdict = _in_worker("boundkit.prover.using.decide:decide_quickly", *statement, seconds, effort)
    else:
        verdict = _decided(settled.claim, settled.given, subject, seconds, regime)
    if verdict.status in _FALSE:
        if doubts := [*settled.doubts, *(unstated(claim, given) if subject == NUMBERS else ())]:
            verdict = _in_doubt(text, doubts)
        elif any(part.note == "or zero" for node in (claim, *given) for part in node.walk()):
            verdict = _without_zero(claim, given, subject, seconds, regime)
        elif subject == NUMBERS and (readings := customary_readings(settled.claim, settled.given)):
            verdict = _under_readings(settled, readings, seconds, regime)
    if verdict.status is Status.UNKNOWN and subject == NUMBERS:
        verdict = _near_limit(claim, given, seconds) or verdict
    return replace(verdict, claim=text, statement=statement)


def _in_doubt(text: str, doubts: Sequence[str]) -> Verdict:
    return Verdict(Status.UNKNOWN, text, " ".join(["It does not follow from what is given.", *doubts]))


def _under_readings(settled: Settled, readings: Sequence[Reading], seconds: float, regime: Regime) -> Verdict:
    """There must be a counterexample whichever is meant, as with x^* a minimiser and with x^* a maximiser."""
    for reading in readings:
        doubted = _in_doubt(to_text(settled.claim), [reading.doubt])
        try:
            verdict = _decided(settled.claim, [*settled.given, *reading.hypotheses], NUMBERS, seconds, regime)
        except BoundkitError:  # The custom contradicts the hypotheses.
            return doubted
        if verdict.status not in _FALSE:
            return doubted
    return verdict


def _near_limit(claim: Node, given: Sequence[Node], seconds: float) -> Verdict | None:
    """A proof of a claim "for large n", with a threshold that may depend on all the other variables."""
    limits = dict(filter(None, map(limit_meant, given)))
    if len(limits) != 1 or states_order(claim) or limits.keys().isdisjoint(claim.names()):
        return None
    settled = settle(claim, given, limits)
    is_tied = any(node.names()[1:] and not limits.keys().isdisjoint(node.names()) for node in settled.given)
    if is_tied or not settled.is_scalar or any(is_binder(part, "forall") for part in claim.walk()):
        return None  # The other variables may not be fixed.
    names = {name for node in (settled.claim, *settled.given) for name in node.names()}
    regime = Regime(tuple(limits.items()), tuple(sorted(names - limits.keys())))
    verdict = _in_worker(_GROWTH, settled.claim, settled.given, seconds, regime)
    return verdict if verdict.status is Status.PROVED else None


def _without_zero(
    claim: Node, given: Sequence[Node], subject: Subject, seconds: float, regime: Regime
) -> Verdict:
    """Authors differ on whether N and R_+ hold 0, so a counterexample must do without it."""
    narrowed = judge(
        without_doubtful_zero(claim), list(map(without_doubtful_zero, given)), subject, seconds, regime
    )
    if narrowed.status in _FALSE:
        return narrowed
    message = "It fails at 0, which N and R_+ hold for some authors only. Write the range, as in n >= 1."
    return Verdict(Status.UNKNOWN, narrowed.claim, message)


def _for_growth(settled: Settled, regime: Regime) -> tuple[Settled, Regime]:
    """An order of growth is decided with a variable for each part that is not arithmetic."""
    plain = abstracted(settled.claim, settled.given)
    # A limit variable may stand only inside those parts, and must still be a variable of the problem.
    hidden = sorted({*settled.claim.names()}.intersection(dict(regime.limits)) - {*plain.claim.names()})
    kept = [tree.relation(variable, "=", variable) for variable in map(tree.name, hidden)]
    unknown = ", ".join(plain.terms) or "the hypotheses in words"
    doubt = f"Of {unknown}, an order of growth uses only the stated bounds."
    return Settled(plain.claim, (*plain.given, *kept), (*settled.doubts, doubt)), replace(
        regime, terms=plain.terms
    )


def _decided(claim: Node, given: Sequence[Node], subject: Subject, seconds: float, regime: Regime) -> Verdict:
    details: tuple[object, ...]
    if subject.model:
        function, details = "boundkit.simulation.models.search:compute", (subject.model, subject.parameters)
    elif subject.family:
        function, details = "boundkit.simulation.models.search:search", (subject.family,)
    elif states_order(claim):
        function, details = _GROWTH, (regime,)
    else:
        function, details = "boundkit.prover.decide:decide", ()
    return _in_worker(function, claim, given, seconds, *details)


def _in_worker(
    function: str, claim: Node, given: Sequence[Node], seconds: float, *details: object
) -> Verdict:
    try:
        verdict: Verdict = worker.run(function, claim, given, seconds, *details, seconds=seconds + _GRACE)
    except worker.TimeLimitError:
        verdict = Verdict(
            Status.UNKNOWN, to_text(claim), f"The search was stopped at the time limit of {seconds:g} s."
        )
    except worker.StoppedError as error:
        verdict = Verdict(Status.UNKNOWN, to_text(claim), str(error))
    return verdict
