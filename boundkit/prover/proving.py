"""The prover, for statements that are built as terms."""

from collections.abc import Sequence

from boundkit.kernel.goal import Goal
from boundkit.kernel.theorem import Proof, certify, obligations
from boundkit.logic.conditions import Condition
from boundkit.logic.props import Prop
from boundkit.prover import strategy
from boundkit.prover.search import Search


def deepening(search: Search, goal: Goal, max_depth: int) -> Proof | None:
    return next(filter(None, (search.prove(goal, depth) for depth in range(max_depth + 1))), None)


def is_theorem(
    search: Search,
    hypotheses: Sequence[Prop],
    claim: Prop,
    conditions: Sequence[Condition] = (),
    max_depth: int = strategy.MAX_DEPTH,
) -> bool:
    """Whether the kernel accepts a proof of the conditions and the claim. The hypotheses may be empty."""
    proofs = []
    for goal in obligations(hypotheses, conditions, claim):
        if not (proof := deepening(search, goal, max_depth)):
            return False
        proofs.append(proof)
    return bool(certify(hypotheses, conditions, claim, proofs))
