"""Counterexamples as users get them. Each is checked again from `.witness`, with plain Python."""

import json
import math
import time
from collections import Counter

import numpy as np
import pytest
import structured_mutation
from hypothesis import given, settings
from support import cases

import boundkit as bk
from boundkit.api.checking import statement_of
from boundkit.certified import balls
from boundkit.elaborate.problem import Problem
from boundkit.prover.repair import find_repair
from boundkit.prover.structure.refuting import instance_verdict, refuter_for
from boundkit.strategies import instances
from boundkit.testing import assert_proved, assert_refuted


def hunt(claim, given, rounds):
    """The refuter alone. Its rounds are counted work, so the clock plays no part."""
    (stated, *hypotheses), _ = statement_of(claim, given, ())
    problem, deadline = Problem(stated, hypotheses), time.monotonic() + 1000
    with balls.precision(160):
        refuter = refuter_for(problem, deadline)
        found = next(filter(None, (refuter.round(deadline) for _ in range(rounds))), None)
        return refuter, None if found is None else instance_verdict(problem, found)


def test_every_false_step_is_refuted():
    false = [row for row in cases("steps") if not row["truth"]]
    verdicts = {row["id"]: hunt(row["claim"], row["given"], 4)[1] for row in false}
    assert len(verdicts) == 50
    assert [
        name for name, verdict in verdicts.items() if verdict is None or verdict.status != "refuted"
    ] == []
    assert json.dumps([verdict.instance.to_json() for verdict in verdicts.values()])


def mean(witness, value):
    return sum(p * value(outcome) for outcome, p in enumerate(witness["Pr"]))


def variance_fails(w):
    return sum(w["Pr"]) == 1 and mean(w, lambda o: w["X"][o] * w["Y"][o]) != (
        mean(w, w["X"].__getitem__) * mean(w, w["Y"].__getitem__)
    )


def recursion_fails(w):
    a, gamma = w["a"], w["gamma"]
    return (
        0 < gamma < 1
        and all(a(t + 1) == gamma * a(t) for t in range(1, 9))
        and a(w["T"]) != gamma ** w["T"] * a(1)
    )


def squaring_fails(w):
    A, B = (np.array(w[name], dtype=float) for name in "AB")
    lowest = [np.linalg.eigvalsh(matrix)[0] for matrix in (A, B - A, B @ B - A @ A)]
    return (A == A.T).all() and (B == B.T).all() and min(lowest[:2]) > -1e-12 and lowest[2] < -1e-9


def chord_fails(w):
    f, middle = w["f"], (w["x"] + w["y"]) / 2
    is_convex = all(f(k - 1) + f(k + 1) >= 2 * f(k) for k in range(-9, 10))
    return is_convex and f(middle) < (f(w["x"]) + f(w["y"])) / 2


def harmonic_fails(w):
    a = [w["a"][t] for t in range(1, w["T"] + 1)]
    return all(0 <= each <= 1 for each in a) and sum(each / t for t, each in enumerate(a, 1)) > 4


def stopping_fails(w):
    total = mean(w, lambda o: sum(w["X"][i][o] for i in range(1, w["N"][o] + 1)))
    return total != mean(w, w["N"].__getitem__) * mean(w, w["X"][1].__getitem__)


def pinsker_fails(w):
    P, Q = w["P"], w["Q"]
    return sum(abs(P[x] - Q[x]) for x in P) / 2 > sum(P[x] * math.log(P[x] / Q[x]) for x in P)


@pytest.mark.parametrize(
    ("claim", "given", "fails", "true_twin"),
    [
        ("E[X*Y] = E[X]*E[Y]", ["X, Y are random"], variance_fails, "E[X + Y] = E[X] + E[Y]"),
        (
            "a_T = gamma^T*a_1",
            ["a_(t + 1) = gamma*a_t for all t >= 1", "0 < gamma < 1", "T >= 1"],
            recursion_fails,
            "a_T = gamma^(T - 1)*a_1",
        ),
        (
            r"A^2 \preceq B^2",
            ["A, B are positive semidefinite", r"A \preceq B"],
            squaring_fails,
            r"A \preceq 2 B",
        ),
        ("f((x + y)/2) >= (f(x) + f(y))/2", ["f is convex"], chord_fails, "f((x + y)/2) <= (f(x) + f(y))/2"),
        (
            "sum(a_t/t for t in [T]) <= 4",
            ["0 <= a_t <= 1 for all t in [T]", "T >= 1"],
            harmonic_fails,
            "sum(a_t/t for t in [T]) <= 1 + log(T)",
        ),
        (
            "E[sum(X_i for i in [N])] = E[N]*E[X_1]",
            ["X_i are i.i.d.", "N is random", "N in [2]"],
            stopping_fails,
            "E[sum(X_i for i in [2])] = 2*E[X_1]",
        ),
        (
            r"\mathrm{TV}(P, Q) \le \mathrm{KL}(P \Vert Q)",
            ["P, Q are distributions"],
            pinsker_fails,
            r"\mathrm{TV}(P, Q)^2 \le \mathrm{KL}(P \Vert Q)/2",
        ),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_witness_fails_the_claim_and_its_true_twin_has_none(claim, given, fails, true_twin):
    assert fails(hunt(claim, given, 6)[1].witness)
    refuter, verdict = hunt(true_twin, given, 2)
    assert verdict is None
    assert refuter.meets_hypotheses(math.inf)


def test_the_instance_is_the_smallest_and_prints_as_a_table():
    verdict = assert_refuted("sum(a_t^2 for t in [T]) <= sum(a_t for t in [T])^2", timeout=60)
    assert verdict.witness["T"] == 2
    assert sorted(verdict.witness["a"].values()) == [-1, 1]
    assert [line.split()[0] for line in str(verdict.witness).splitlines()] == ["T", "a_1,"]
    assert verdict.sides == ("2", "0")


def test_a_failed_assertion_gives_a_line_that_passes():
    with pytest.raises(AssertionError) as failure:
        assert_proved(r"\sum_{t=1}^T \mathbb{E}[X_t] \le c", given=["$X_t$ are i.i.d.", "c > 0"], timeout=60)
    line = str(failure.value).splitlines()[-1].strip()
    assert line.startswith("assert_refuted(")
    assert eval(line).status == "refuted"


@pytest.mark.parametrize(
    ("claim", "given", "words"),
    [
        ("E[log(X)] <= log(E[X])", ["X is random"], "no real value"),
        (r"\sum_{k=1}^\infty \frac{1}{k} \le 100", [], "no finite value"),
        (r"\sup_{x \in \mathbb{R}} x^2 \ge 0", [], "no finite value"),
    ],
)
def test_a_term_without_a_value_makes_the_claim_undefined(claim, given, words):
    verdict = bk.check(claim, given=given, timeout=60)
    assert verdict.status == "undefined"
    assert words in verdict.message


def test_an_undeclared_function_is_never_refuted():
    verdict = bk.check("sum(R(a_t) for t in [T]) <= 1", timeout=60)
    assert verdict.status == "unknown"
    assert "R is a function" in verdict.message
    assert "False" not in verdict.message
    assert bk.check("sum(R(a_t) for t in [T]) <= 1", given="R is a function", timeout=60).status == "refuted"


def test_hypotheses_that_nothing_meets_prove_nothing():
    with pytest.raises(bk.BoundkitError, match="contradict"):
        bk.check("E[X] >= 1", given=["X is random", "X >= 1", "X <= 0"], timeout=60)


@pytest.mark.parametrize(
    ("claim", "given", "repair"),
    [
        ("Var[X + Y] = Var[X] + Var[Y] + Cov(X, Y)", ["X, Y are random"], "+ 2*Cov(X, Y)"),
        ("Var[X - Y] = Var[X] + Var[Y] + 2*Cov(X, Y)", ["X, Y are random"], "- 2*Cov(X, Y)"),
        ("E[X^2] <= E[X]^2", ["X is random"], "E[X^2] >= E[X]^2"),
        ("sum(a_(t + 1) - a_t for t in [T]) = a_T - a_1", [], "a_(T + 1) - a_1"),
        ("E[X*Y] = E[X]*E[Y]", ["X, Y are random"], "X, Y are independent"),
        ("(a - 2)^2 + (a + 2) = 2*a^2 + 8", [], "(a + 2)^2"),
    ],
)
def test_a_slip_is_repaired(claim, given, repair):
    (stated, *hypotheses), _ = statement_of(claim, given, ())
    assert repair in find_repair(stated, hypotheses, {name: bk.parse("0").tree for name in "a"}, 100)


def test_drawn_instances_meet_the_hypotheses_and_vary():
    sizes = Counter()
    hypotheses = ["X is random", "E[X] = 0", "p_i >= 0 for all i in [n]", "sum(p_i for i in [n]) = 1"]

    @settings(max_examples=20, derandomize=True, deadline=None, database=None)
    @given(instances("sum(p_i^2 for i in [n]) <= E[X^2]", given=hypotheses))
    def run(drawn):
        assert sorted(drawn["p"]) == list(range(1, drawn["n"] + 1))
        assert sum(drawn["p"].values()) == sum(drawn["Pr"]) == 1
        assert min(drawn["p"].values()) >= 0
        assert mean(drawn, drawn["X"].__getitem__) == 0
        sizes[drawn["n"], len(drawn["X"])] += 1

    run()
    assert len(sizes) >= 4


def test_the_prover_and_the_refuter_never_both_succeed():
    outcomes, faults = structured_mutation.run(1, share=0.12)
    assert not faults
    assert outcomes[False, True] >= 3
