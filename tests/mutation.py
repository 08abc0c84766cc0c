"""Runs the prover and the refuter apart on altered and generated claims. They must never both succeed.

`python tests/mutation.py COUNT` runs many; the test suite runs a few.
"""

import re
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import chain, cycle, islice
from random import Random
from unittest import mock

from support import cases, random_formula

from boundkit import worker
from boundkit.api.checking import declared_integers
from boundkit.elaborate.problem import Problem
from boundkit.kernel import rules
from boundkit.kernel.theorem import certify
from boundkit.prover import search
from boundkit.prover.decide import Decision
from boundkit.syntax.reading import read, read_hypotheses

SECONDS = 0.6
SOURCES = ("claims", "textbook", "harder", "outside")
DOMAINS = [
    "x > 0",
    "x >= 0",
    "0 < x < 1",
    "x >= 1",
    "-1 <= x <= 1",
    "x <= y",
    "y > 0",
    "y >= 1",
    "x != 0",
    "x*y >= 1",
]
SWAPS = [("<=", "<"), (">=", ">"), ("<=", ">="), (">=", "<="), (" > ", " >= "), (" < ", " <= ")]


def mutant(row, choices):
    """A constant, a direction or a strictness changed, or a hypothesis dropped."""
    texts, integers = [row["claim"], *row["given"]], row["integers"]
    place = choices.choice([0, choices.randrange(len(texts))])
    numbers = list(re.finditer(r"(?<![\w.])\d+(?![\w.])", texts[place]))
    swaps = [swap for swap in SWAPS if swap[0] in texts[place]]
    kind = choices.randrange(4)
    if kind < 2 and numbers:
        number, change = choices.choice(numbers), choices.choice(["+ 1", "- 1", "+ 1/1000", "- 1/1000", "/2"])
        texts[place] = f"{texts[place][: number.start()]}({number[0]} {change}){texts[place][number.end() :]}"
    elif kind == 3 and integers and choices.random() < 0.5:
        integers = integers[1:]
    elif kind == 3 and place:
        del texts[place]
    elif swaps:
        texts[place] = texts[place].replace(*choices.choice(swaps), 1)
    return texts[0], texts[1:], integers


def generated(choices):
    claim = choices.choice([" <= ", " <= ", " < ", " = ", " != "]).join(
        random_formula(choices, depth) for depth in (2, 2)
    )
    return claim, choices.sample(DOMAINS, choices.choice([1, 2, 3])), ["x"] * (choices.random() < 0.2)


def claims(count, seed):
    choices = Random(seed)
    true = [row for row in chain(*map(cases, SOURCES)) if row["truth"] and "limits" not in row]
    choices.shuffle(true)
    for index, row in enumerate(islice(cycle(true), count)):
        yield generated(choices) if index % 2 else mutant(row, choices), choices.random() < 0.5


def both(claim, given, integers, is_blind):
    """A blind prover is told that every subgoal looks true, so that only the kernel can stop it."""
    problem = Problem(read(claim), [*read_hypotheses(given), *declared_integers(integers)])
    rules.forget()
    decision, is_proved = Decision(problem, time.monotonic() + SECONDS), False
    with ExitStack() as patches, suppress(search.OutOfTimeError):
        users = [
            m
            for name, m in list(sys.modules.items())
            if name.startswith("boundkit") and hasattr(m, "plausible")
        ]
        for module in users if is_blind else ():
            patches.enter_context(mock.patch.object(module, "plausible", lambda *_, **__: True))
        if any(map(decision.prove, range(3))):
            is_proved = bool(
                certify(decision.hypotheses, problem.conditions, problem.conclusion, decision.proofs)
            )
    refuter, deadline = decision.refuter, time.monotonic() + SECONDS
    return is_proved, bool(refuter.glance(deadline) or refuter.climb(2, deadline))


def run(count, seed=0):
    """How often each of (proved, refuted) came out, and the claims that were both."""

    def one(case):
        try:
            return case, worker.run("mutation:both", *case[0], case[1], seconds=5)
        except worker.TimeLimitError:
            return case, (False, False)

    with ThreadPoolExecutor(worker.cores()) as pool:
        results = list(pool.map(one, claims(count, seed)))
    return Counter(outcome for _, outcome in results), [case for case, outcome in results if all(outcome)]


if __name__ == "__main__":
    outcomes, conflicts = run(int(sys.argv[1]), seed=1)
    print(
        f"proved {outcomes[True, False]}, refuted {outcomes[False, True]}, neither {outcomes[False, False]}"
    )
    print(f"both {len(conflicts)}", *conflicts, sep="\n")
    sys.exit(bool(conflicts))
