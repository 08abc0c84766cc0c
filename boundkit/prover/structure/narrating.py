"""The structured steps of a proof in words. Facts that the rest of the proof never uses are left out."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import TypeAlias

from boundkit.kernel import analysis, laws, rules
from boundkit.kernel.coordinates import Coordinates
from boundkit.kernel.goal import Goal
from boundkit.kernel.matrices import Cholesky, MatrixAlgebra
from boundkit.kernel.quantifiers import Attain, Expand, Generalise, Law, Use, Witness
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.matrices.reading import Reader
from boundkit.logic.props import TRUE, Prop, conjuncts
from boundkit.logic.terms import Term
from boundkit.prover.structure.search import atoms, sides

Piece: TypeAlias = str | Term | Prop
Line: TypeAlias = tuple[int, list[Piece]]
Narrator: TypeAlias = Callable[[Proof, int], Iterator[Line]]

_USUAL_REASONS: dict[type, str] = {
    laws.Instantiate: "by hypothesis",
    laws.Integrate: "term by term",
    laws.UpperBound: "since a supremum bounds each value",
    laws.LeastBound: "since a supremum is the least bound",
    laws.OneTerm: "since no term is negative",
    laws.Split: "by splitting the range",
    laws.Reindex: "by a change of index",
    laws.Exchange: "by exchanging the two sums",
    laws.Congruence: "since their insides are equal",
    laws.Vanish: "since the integrand vanishes almost everywhere",
    analysis.Bounded: "since the body is bounded",
    analysis.Converges: "by continuity, and by comparison with a power at any open end",
    analysis.Dominated: "by comparison",
    analysis.Linear: "by linearity",
    analysis.Cut: "by splitting the interval",
    analysis.Fundamental: "by the fundamental theorem of calculus",
    analysis.Euler: "by Euler's integral for the factorial",
    analysis.Substitute: "by a change of variable",
    analysis.Tonelli: "by Tonelli's theorem",
    analysis.Rectangles: "by comparing the sum with an integral",
    analysis.PartialSums: "as the limit of the partial sums",
    analysis.KnownSum: "by a known series",
}


def _least(proof: Proof) -> tuple[Prop, ...]:
    """The hypotheses of a scalar goal, without those that z3 does not need."""
    kept = proof.goal.hypotheses
    if isinstance(proof.rule, rules.Polynomial):
        for hypothesis in kept[::-1]:
            fewer = tuple(other for other in kept if other != hypothesis)
            kept = fewer if proof.rule.answer(Goal(fewer, proof.goal.conclusion)).is_unsatisfiable else kept
    return kept


@lru_cache(maxsize=4096)
def used(proof: Proof) -> frozenset[Prop]:
    """The hypotheses that a proof seems to use."""
    goal, change = proof.goal, None
    below = frozenset().union(*map(used, proof.premises))
    match proof.rule:
        case rules.Apply(_, _, reason) if reason:
            return used(proof.premises[-1])
        case rules.Apply(general, values) if general.is_scalar:
            return frozenset(props.instantiate(prop, dict(values)) for prop in _least(proof.premises[-2]))
        case rules.Apply(_, values):
            return frozenset(props.instantiate(prop, dict(values)) for prop in used(proof.premises[-2]))
        case Expand() as rule:
            change = rule.expansion(goal).term
        case MatrixAlgebra():
            below |= {p for p in goal.hypotheses if Reader.given(goal.known).statement(p) in below}
        case rules.Replace(old, new):
            change = partial(terms.replace, replacements={old: new})
            below |= {props.eq(old, new)}
        case _ if not proof.premises:
            asked = set(atoms(*sides(goal.conclusion)))
            return frozenset(prop for prop in goal.hypotheses if asked.issuperset(atoms(*sides(prop))))
    if change:
        below |= {p for p in goal.hypotheses if below.intersection(conjuncts(props.map_terms(p, change)))}
    return below


def _law(law: Law, reason: str, proofs: list[Proof], narrate: Narrator, indent: int) -> Iterator[Line]:
    if not reason and isinstance(law, laws.Integrate) and law.shares[0][0].op in binders.PROBABILITIES:
        reason = "by monotonicity of the expectation" if law.sign != "=" else "outcome by outcome"
    reason = reason or _USUAL_REASONS.get(type(law), "by a law of the kernel")
    yield indent, [reason[0].upper() + reason[1:], ": ", law.statement, "."]
    is_pointwise = isinstance(law, laws.Integrate | laws.LeastBound | laws.Congruence)
    if is_pointwise and proofs and proofs[-1].goal.conclusion != TRUE:
        yield indent + 1, ["At each point, ", proofs[-1].goal.conclusion, ":"]
        yield from narrate(proofs[-1], indent + 2)


def _use(proof: Proof, rule: Use, narrate: Narrator, indent: int) -> Iterator[Line]:
    rest, start = proof.premises[-1], 0
    for law, reason in zip(rule.laws, rule.reasons or [""] * len(rule.laws), strict=True):
        end = start + len(law.conditions(proof.goal))
        if used(rest).intersection(conjuncts(law.statement)):
            yield from _law(law, reason, list(proof.premises[start:end]), narrate, indent)
        start = end
    if not isinstance(rest.rule, rules.Evident):
        yield from narrate(rest, indent)


def narrated(proof: Proof, narrate: Narrator, indent: int) -> Iterator[Line] | None:
    """The lines for a structured step, or None if it is a step about plain numbers."""

    def then(*words: Piece) -> Iterator[Line]:
        if words:
            yield indent, list(words)
        yield from narrate(proof.premises[-1], indent)

    goal = proof.goal
    rest = proof.premises[-1].goal.conclusion if proof.premises else TRUE
    match proof.rule:
        case Use() as rule:
            return _use(proof, rule, narrate, indent)
        case Generalise():
            return then("At an arbitrary point, it remains to show ", rest, ".")
        case Witness(_, x) if x not in props.variables_of(*used(proof.premises[-1])):
            return then()
        case Witness(hypothesis, x):
            return then("Let ", terms.var(x), " be a point that shows ", hypothesis, ".")
        case Attain(supremum, x):
            return then("Let ", terms.var(x), " attain ", supremum, ".")
        case Expand() if rest == goal.conclusion:
            return then()
        case Expand() if rest == TRUE:
            return _said(indent, "By linearity, both sides are the same.")
        case Expand():
            return then("By linearity, it remains to show ", rest, ".")
        case MatrixAlgebra() if rest == goal.conclusion:
            return then()
        case MatrixAlgebra() if rest == TRUE:
            return _said(indent, "By matrix algebra, both sides are the same.")
        case MatrixAlgebra():
            return then("By matrix algebra, it remains to show ", rest, ".")
        case Cholesky(matrix, _, factor):
            return then("Write ", matrix, " as LᵀL, where L is ", terms.var(factor), ".")
        case Coordinates():
            words = (
                "By Gram and Schmidt, which gives Cauchy–Schwarz, this is real algebra in a few coordinates."
            )
            return _said(indent, words)
        case rules.Weaken():
            return then()
        case rules.Apply(_, _, reason) as rule if reason:
            return then(reason, ": ", rule.statement, ".")
        case rules.Apply(general, values) if not goal.is_scalar and (general.is_scalar or values):
            lines = narrate(proof.premises[-2], indent)
            return ((depth, [_at(piece, dict(values)) for piece in pieces]) for depth, pieces in lines)
        case rules.Replace() if not goal.is_scalar and rest == goal.conclusion:
            return then()
    return None


def _at(piece: Piece, values: dict[str, Term]) -> Piece:
    if isinstance(piece, str):
        return piece
    return terms.substitute(piece, values) if isinstance(piece, Term) else props.instantiate(piece, values)


def _said(indent: int, words: str) -> Iterator[Line]:
    yield indent, [words]
