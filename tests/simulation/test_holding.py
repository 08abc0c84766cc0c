import json
import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import boundkit as bk
from boundkit.catalogue import lookup
from boundkit.simulation.measurements import Estimate

COIN, N = bk.problems.finite([0, 0], [0, 1]), 200
ESTIMATING = {"loss": "squared", "B": 1}


def mean(X, y):
    return lambda rows: np.full(len(rows), y.mean())


@pytest.fixture(scope="module")
def exact():
    """The mean of N coins has R = 1/4 + d^2 and R_S = 1/4 - d^2, where d is its distance from 1/2."""
    return bk.simulate(COIN, n=N, learner=mean, exact=True, **ESTIMATING)


@pytest.fixture(scope="module")
def sampled():
    return bk.simulate(COIN, n=N, learner=mean, samples=600, **ESTIMATING)


@pytest.fixture
def held():
    def hold(m, formula, quantity, given=(), **values):
        bk.define("mine.bound", formula, quantity=quantity, given=given)
        (row,) = m.compare("mine.bound", **values)
        return row.bounds["stated"]

    yield hold
    lookup.ENTRIES.pop("mine.bound", None)


def test_bousquet_and_elisseeff_take_the_measured_values(exact, sampled):
    beta, training = (2 * N - 1) / N**2, 1 / 4 - 1 / (4 * N)
    (row,) = exact.compare(["classic.bousquet_elisseeff"], delta=0.05)
    bound = row.bounds["stated"]
    assert (row.quantity, row.measured.value) == ("risk", pytest.approx(1 / 4 + 1 / (4 * N)))
    assert bound.value == pytest.approx(
        training + 2 * beta + (4 * N * beta + 1) * math.sqrt(math.log(20) / (2 * N))
    )
    assert bound.standing == "vacuous"
    for m in (exact, sampled):
        (row,) = m.compare(bk.bounds["classic.bousquet_elisseeff"], delta=0.1, beta="beta_uniform/2")
        assert row.bounds["stated"].standing == "holds"


@pytest.mark.parametrize(("factor", "standing"), [("1/2", "holds"), ("0.49", "violated"), ("202", "vacuous")])
def test_a_bound_on_a_mean(factor, standing, exact, held):
    assert held(exact, "c/n", "gap", c=factor).standing == standing


def test_a_bound_with_delta_is_judged_sample_by_sample(exact, sampled, held):
    """R - R_S = 2d^2 has the mean 1/(2N), and is above 0.9/N for one sample in six."""
    chance = sum(math.comb(N, k) for k in range(N + 1) if 2 * (k / N - 0.5) ** 2 > 0.9 / N) / 2**N
    for m in (exact, sampled):
        for formula, quantity in (("training_risk + 0.9/n + 0*delta", "risk"), ("0.9/n + 0*delta", "gap")):
            wrong, right = (held(m, formula, quantity, delta=delta) for delta in (0.05, 0.4))
            assert (wrong.standing, right.standing) == ("violated", "holds")
            assert wrong.looseness > 1
            assert wrong.failure.low - 1e-12 <= chance <= wrong.failure.high + 1e-12
    below_the_mean = held(exact, "0.4/n + 0*delta", "gap", delta=0.5)
    assert (below_the_mean.standing, below_the_mean.looseness < 1) == ("holds", True)


def test_a_sampled_worst_case_can_confirm_a_bound_and_never_refute_it(exact, sampled, held):
    assert held(exact, "beta_uniform/100", "gap").standing == "violated"
    assert held(sampled, "beta_uniform/100", "gap").standing == "inconclusive"
    assert held(sampled, "10*beta_uniform", "gap").standing == "holds"
    assert held(sampled, "0.1/n", "uniform stability").standing == "violated"
    assert held(sampled, "2/n", "beta_uniform").standing == "inconclusive"


def test_a_bound_need_not_grow_with_its_inputs(sampled, held):
    m = replace(sampled, estimates={"gap": Estimate(0.1, 0.1, 0.1), "eta": Estimate(0.3, 0.1, 0.9)})
    found = held(m, "abs(eta - 1/2)", "gap")
    assert (found.standing, found.low, found.high) == ("inconclusive", 0, pytest.approx(0.4))
    assert held(m, "eta/100", "gap").standing == "violated"
    assert held(m, "eta/100", "gap", given="eta <= 1/2").standing == "inconclusive"
    assert held(m, "eta/100", "gap", given="eta <= 1/5").standing == "hypotheses not met"


def test_a_value_beyond_the_range_is_vacuous_whatever_its_interval(sampled, held):
    m = replace(sampled, estimates={"gap": Estimate(0.1, 0.1, 0.1), "eta": Estimate(0.5, 0.4, 0.6)})
    assert [held(m, f"{c}*eta", "gap").standing for c in (2.02, 1.98)] == ["vacuous", "holds"]


def test_tails(exact, held):
    (row,) = exact.compare("gao_zhou.theorem4", epsilon=0.01)
    assert row.measured == exact.tail(0.01 + exact["beta_2_max"].value)
    assert held(exact, "2*exp(-n*epsilon)", "probability", epsilon=0.01).standing == "holds"
    assert held(exact, "2*exp(-2*n*epsilon)", "probability", epsilon=0.01).standing == "violated"
    assert (
        exact.compare("mehta.theorem3", V=1, epsilon=0.2)[0].bounds["stated"].standing == "hypotheses not met"
    )


def test_an_entry_by_name_is_the_usual_row():
    m = bk.simulate(COIN, n=1, T=1, gamma="1/3", exact=True)
    (named,), usual = m.compare("gao_zhou.theorem5.beta_2"), m.compare()[1]
    assert named.bounds == {variant: usual.bounds[variant] for variant in ("printed", "corrected")}
    assert (
        m.compare("classic.hoeffding.risk", delta=0.1)[0].bounds["stated"].note
        == "It is for losses from 0 to 1."
    )
    scheme = bk.simulate(bk.schemes.rectangles(), n=200, samples=200, against="classic.stable_compression")
    assert scheme.compare()[0].bounds["stated"].standing == "holds"


@pytest.mark.parametrize(
    ("bound", "values", "cause"),
    [
        ("classic.bousquet_elisseeff", {}, "No value is given for delta"),
        ("classic.bousquet_elisseeff", {"delta": 2}, "hypothesis .* fails"),
        ("classic.bousquet_elisseeff", {"delta": 0.1, "Beta": 1}, "mean beta"),
        ("classic.halving", {"card_H": 2}, "bounds the mistakes, which is not measured"),
        ("1/n", {}, "not the name of a bound"),
        ("mine.nothing", {}, "catalogue has no"),
        ([], {}, "Name a bound"),
    ],
)
def test_refusals(bound, values, cause, exact):
    with pytest.raises(bk.BoundkitError, match=cause):
        exact.compare(bound, **values)


def test_the_command_with_a_learner_that_prints_and_warns(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n0,0\n0,1\n")
    (tmp_path / "b.toml").write_text(
        '[[bound]]\nname = "mine.gap"\nformula = "c*shrink/n"\nquantity = "gap"\n'
    )
    (tmp_path / "mine.py").write_text(
        "import warnings\nprint('imported')\n"
        "def mean(X, y, shrink, note):\n"
        "    print('fitted')\n"
        "    with warnings.catch_warnings():\n"
        "        warnings.warn('noted ' + note)\n"
        "    return lambda rows: [shrink * y.mean()] * len(rows)\n"
    )
    line = "--data a.csv --label y --learner mine:mean --loss squared --B 1 --n 4 --exact --json --out r"
    line += " --bounds b.toml --against mine.gap c=0.4 --param shrink=1/2,1 --param note=exit(9)"
    command = [sys.executable, "-m", "boundkit", "simulate", *line.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    runs = json.loads(done.stdout)["runs"]
    assert [run["parameters"] for run in runs] == [{"shrink": s, "note": "exit(9)"} for s in (0.5, 1)]
    (row,) = runs[1]["comparison"]
    assert (row["measured"]["value"], row["bounds"]["stated"]["standing"]) == (1 / 8, "violated")
    assert done.stderr.count("noted exit(9)") == 1
    assert "mine.gap" in (tmp_path / "r/report.html").read_text(encoding="utf-8")
