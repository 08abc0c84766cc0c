"""check(): sends a claim to the prover or to a family of models, under a time limit."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from boundkit import worker
from boundkit.catalogue.lookup import resolve
from boundkit.errors import BoundkitError, suggestion
from boundkit.syntax import tree
from boundkit.syntax.opaque import abstracted, letters_of, settle
from boundkit.syntax.printer import to_text
from boundkit.syntax.reading import as_claim, assumed_by, one_or_many, read_name, read_together
from boundkit.syntax.regime import NO_LIMITS, Regime, states_order
from boundkit.syntax.tree import Node
from boundkit.verdict import Status, Verdict

DEFAULT_TIMEOUT = 10.0
_MAX_TIMEOUT = 1_000_000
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
    sources, regime = one_or_many(given), NO_LIMITS.extended(limits, constants)
    stated, stated_given = read_together(claim, sources, regime.usage)
    stated, conditions = tree.split_conditions(stated)
    hypotheses = [*stated_given, *conditions, *assumed_by([claim, *sources]), *declared_integers(integers)]
    subject = NUMBERS if over in (None, "numbers") else Subject(family=str(over))
    nodes = [resolve(node) for node in (as_claim(stated), *hypotheses)]
    names = {letter for node in nodes for letter in letters_of(node)}
    for name in sorted({*dict(regime.limits), *regime.constants} - names):
        raise BoundkitError(f"The claim and its hypotheses have no variable {name}.{suggestion(name, names)}")
    return with_conditions(judge(nodes[0], nodes[1:], subject, timeout, regime), conditions)


def with_conditions(verdict: Verdict, conditions: Sequence[Node]) -> Verdict:
    """What a formula assumes by itself is echoed with it, since the user did not list that."""
    beside = f" for {to_text(tree.conjunction(conditions))}" if conditions else ""
    return replace(verdict, claim=verdict.claim + beside)


def declared_integers(names: object) -> list[Node]:
    listed = (name for source in one_or_many(names) for name in str(source).split(","))
    return [Node("integer", (tree.name(read_name(name)),)) for name in listed]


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


def judge(
    claim: Node, given: Sequence[Node], subject: Subject, timeout: float, regime: Regime = NO_LIMITS
) -> Verdict:
    """`check` for trees whose catalogue names have been resolved."""
    claim, *given = settle([claim, *given], dict(regime.limits))
    plain = abstracted([claim, *given])
    if plain.terms and subject != NUMBERS:
        raise BoundkitError(f"{plain.terms[0]} is not a measured quantity. Check this claim over numbers.")
    regime = replace(regime, terms=plain.terms)
    # A limit variable may stand only inside opaque terms, and must still be a variable of the problem.
    hidden = sorted(dict(regime.limits).keys() & letters_of(claim) - set(plain.nodes[0].names()))
    kept = [tree.relation(variable, "=", variable) for variable in map(tree.name, hidden)]
    verdict = _decided(
        plain.nodes[0], [*plain.nodes[1:], *plain.implied, *kept], subject, valid_timeout(timeout), regime
    )
    if plain.terms and verdict.status in (Status.REFUTED, Status.UNDEFINED):
        are = "are opaque terms" if plain.terms[1:] else "is an opaque term"
        message = (
            f"It does not follow from what is given. {verdict.message} That may never occur, because "
            f"{', '.join(plain.terms)} {are}: state what else is known."
        )
        verdict = Verdict(Status.UNKNOWN, verdict.claim, message)
    return replace(verdict, claim=to_text(claim), statement=(claim, tuple(given)))


def _decided(claim: Node, given: Sequence[Node], subject: Subject, seconds: float, regime: Regime) -> Verdict:
    details: tuple[object, ...]
    if subject.model:
        function, details = "boundkit.simulation.models.search:compute", (subject.model, subject.parameters)
    elif subject.family:
        function, details = "boundkit.simulation.models.search:search", (subject.family,)
    elif states_order(claim):
        function, details = "boundkit.growth.decide:decide_growth", (regime,)
    else:
        function, details = "boundkit.prover.decide:decide", ()
    try:
        verdict: Verdict = worker.run(function, claim, given, seconds, *details, seconds=seconds + _GRACE)
    except worker.TimeLimitError:
        verdict = Verdict(
            Status.UNKNOWN, to_text(claim), f"The search was stopped at the time limit of {seconds:g} s."
        )
    except worker.StoppedError as error:
        verdict = Verdict(Status.UNKNOWN, to_text(claim), str(error))
    return verdict
