"""Runs the prover and the refuter apart on altered structured steps. They must never both succeed.

`python tests/structured_mutation.py COUNT [SEED]` alters each true step COUNT times; the suite runs a few.
"""

import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from random import Random

from support import cases

from boundkit import worker
from boundkit.api.checking import statement_of
from boundkit.elaborate.problem import Problem
from boundkit.errors import BoundkitError
from boundkit.kernel import rules
from boundkit.kernel.theorem import certify
from boundkit.prover.edits import edits
from boundkit.prover.search import OutOfTimeError
from boundkit.prover.structure.decide import StructuredDecision
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text

SECONDS, ROUNDS = 2.0, 2
# What is left of an adjective that is dropped.
WEAKER = {
    **dict.fromkeys(["independent", "rademacher", "sub-gaussian", "measurable"], "random"),
    **dict.fromkeys(["convex", "concave", "nondecreasing", "nonincreasing"], "function"),
    **dict.fromkeys(["smooth", "lipschitz", "strongly convex"], "function"),
    **dict.fromkeys(["symmetric", "positive semidefinite", "positive definite"], "matrix"),
    "filtration": "sigma-algebra",
}


def altered(node):
    """Each statement that differs a little, as a list of statements."""
    if node.kind == "relation":
        nearby = list(dict.fromkeys(part for part in node.walk() if part.kind in ("name", "number")))
        others = [replace(node, text=sign) for sign in ("=", "<", ">") if node.text in ("<=", ">=")]
        return [[new] for new in (*(edit.relation for edit in edits(node, nearby)), *others)]
    if node.kind == "and":
        return [
            [*node.args[:i], *new, *node.args[i + 1 :]]
            for i, part in enumerate(node.args)
            for new in weakened(part)
        ]
    if (node.kind, node.text) == ("bind", "forall"):
        at_one = node.args[0].substitute(dict.fromkeys(node.letters, tree.number(1)))
        inner = [
            [replace(node, args=(part, *node.args[1:])) for part in new] for new in altered(node.args[0])
        ]
        return inner + [[at_one]] * (1 + len(inner) // 3)
    if node.kind == "declare" and node.text == "iid":
        return [[replace(node, text=adjective)] for adjective in ("independent", "same law")]
    if node.kind in ("declare", "draw") and (weaker := WEAKER.get(node.text or "independent")):
        subjects = node.args[0].args if node.args[0].kind == "tuple" else node.args[:1]
        return [[replace(node, kind="declare", args=(subject,), text=weaker) for subject in subjects]]
    return []


def weakened(hypothesis):
    changed = altered(hypothesis)
    is_kind = hypothesis.kind in ("declare", "draw", "integer", "member")
    return changed if is_kind else changed + [[]] * (1 + len(changed) // 2)


def mutants(count, seed, share=1.0):
    """Half change the claim, and half a hypothesis."""
    choices = Random(seed)
    for row in cases("steps"):
        if row["truth"] and choices.random() < share:
            (claim, *given), _ = statement_of(row["claim"], row["given"], ())
            for _ in range(count):
                places = [place for place, node in enumerate(given) if weakened(node)]
                if places and choices.random() < 0.5:
                    place = choices.choice(places)
                    yield (
                        claim,
                        (*given[:place], *choices.choice(weakened(given[place])), *given[place + 1 :]),
                    )
                elif options := altered(claim):
                    yield choices.choice(options)[0], tuple(given)


def both(claim, given):
    problem = Problem(claim, given)
    if problem.is_scalar:
        return False, False
    rules.forget()
    decision, is_proved = StructuredDecision(problem, time.monotonic() + SECONDS), False
    with suppress(OutOfTimeError):
        if any(map(decision.prove, range(2))):
            is_proved = bool(
                certify(problem.hypotheses, problem.conditions, problem.conclusion, decision.proofs)
            )
    deadline = time.monotonic() + SECONDS
    refuter = StructuredDecision(problem, deadline).refuter
    is_refuted = any(refuter.round(deadline) for _ in range(ROUNDS)) or refuter.undefined(deadline)
    return is_proved, bool(is_refuted)


def run(count, seed=0, share=1.0):
    """How often each of (proved, refuted) came out, and the mutants that were both or met a fault."""
    outcomes, faults = Counter(), []
    for claim, given in dict.fromkeys(mutants(count, seed, share)):
        text = f"{to_text(claim)} given {'; '.join(map(to_text, given))}"
        try:
            outcome = worker.run("structured_mutation:both", claim, given, seconds=10 * SECONDS)
        except (worker.TimeLimitError, BoundkitError):
            outcome = False, False
        except worker.StoppedError as error:
            faults.append(f"{error} On {text}")
            continue
        outcomes[outcome] += 1
        if all(outcome):
            faults.append(f"Both proved and refuted: {text}")
    return outcomes, faults


if __name__ == "__main__":
    outcomes, faults = run(*map(int, sys.argv[1:]))
    print(
        f"proved {outcomes[True, False]}, refuted {outcomes[False, True]}, neither {outcomes[False, False]}"
    )
    print(f"both {outcomes[True, True]}", *faults, sep="\n")
    sys.exit(bool(faults))
