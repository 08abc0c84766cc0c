"""From a structured claim to its verdict."""

from contextlib import suppress

from boundkit.elaborate.problem import Problem
from boundkit.kernel.theorem import Proof, certify, obligations
from boundkit.prover.explain import pack
from boundkit.prover.search import OutOfTimeError, Search
from boundkit.prover.strategy import tactics_for
from boundkit.prover.structure import strategy
from boundkit.verdict import Status, Verdict


class StructuredDecision:
    """Alternates between the refuter and ever deeper searches for a proof."""

    def __init__(self, problem: Problem, deadline: float) -> None:
        self.problem, self.deadline = problem, deadline
        self.scalar = Search(tactics_for, deadline)
        self.goals = obligations(problem.hypotheses, problem.conditions, problem.conclusion)
        self.proofs: list[Proof] = []

    def verdict(self, max_level: int = strategy.MAX_LEVEL) -> Verdict:
        problem = self.problem
        with suppress(OutOfTimeError):
            for level in range(max_level + 1):
                if self.prove(level):
                    theorem = certify(problem.hypotheses, problem.conditions, problem.conclusion, self.proofs)
                    packed = pack(problem.stated, theorem)
                    return Verdict(
                        Status.PROVED, problem.text, "The kernel accepted the proof.", proof=packed
                    )
        return Verdict(Status.UNKNOWN, problem.text, "No tactic found a proof.")

    def prove(self, level: int) -> bool:
        """The search for a proof alone."""
        while len(self.proofs) < len(self.goals):
            if not (proof := strategy.prove(self.goals[len(self.proofs)], level, self.scalar, self.deadline)):
                return False
            self.proofs.append(proof)
        return True
