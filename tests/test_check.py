import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from support import TooClose, as_fractions, cases, oracle

import boundkit as bk
from boundkit import worker
from boundkit.syntax.reading import read, read_hypotheses

# True, and beyond the tactics. They must stay unknown or become proved.
UNPROVED = {
    "kearns-saul",
    "dp-kl-bound",
    "bonami-two-point",
}


@pytest.mark.parametrize("row", cases("claims") + cases("textbook"), ids=lambda row: row["id"])
def test_textbook_steps(row):
    is_hard = row["id"] in UNPROVED
    verdict = bk.check(
        row["claim"], given=row["given"], integers=row["integers"], timeout=2 if is_hard else 60
    )
    assert verdict.status in ({"proved", "unknown"} if is_hard else {"proved" if row["truth"] else "refuted"})
    if verdict.status == "refuted":
        values = as_fractions(verdict.witness)
        assert all(values[name].denominator == 1 for name in row["integers"])
        for statement, truth in [
            (read(row["claim"]), False),
            *((h, True) for h in read_hypotheses(row["given"])),
        ]:
            with suppress(TooClose):
                assert oracle(statement, values) == truth


@pytest.mark.parametrize(
    "row", [row for row in cases("reported") if row["kind"] == "check"], ids=lambda row: row["id"]
)
def test_reported_failures_of_other_tools(row):
    expected = {"true": "proved", "false": "refuted"}.get(row["expected"], row["expected"])
    assert (
        bk.check(row["input"]["claim"], given=row["input"]["given"], integers=row["input"]["integers"]).status
        == expected
    )


@pytest.mark.parametrize(
    ("claim", "given", "integers", "status"),
    [
        ("x/x = 1", [], [], "undefined"),
        ("x/x = 1", ["x != 0"], [], "proved"),
        ("exp(log(x)) = x", [], [], "undefined"),
        ("0*log(x) = 0", ["x >= 0"], [], "undefined"),
        ("sqrt(x)^2 = x", ["x >= 0"], [], "proved"),
        ("sqrt(x^2) = x", [], [], "refuted"),
        ("1/(x^2 - 2)^2 > 0", [], [], "undefined"),
        ("x > 0", ["log(x) > -5"], [], "proved"),
        ("1/x <= 1", ["x^2 >= 1"], [], "proved"),
        ("1/x >= 0", ["x^2 >= 1"], [], "refuted"),
        ("-1/x >= 1", ["x >= -1", "x != 0"], [], "refuted"),
        ("x^x > 0", ["x >= 0"], [], "proved"),
        ("0^x = 0", ["x >= 0"], [], "refuted"),
        ("0^x = 0", ["x > 0"], [], "proved"),
        ("x^0 = 1", [], [], "proved"),
        ("(-1)^n <= 1", [], ["n"], "proved"),
        ("(-1)^n <= 1", [], [], "undefined"),
        ("(-1)^n = 1", [], ["n"], "refuted"),
        ("(-1)^(2*n) = 1", [], ["n"], "proved"),
        ("(-2)^n != 0", [], ["n"], "proved"),
        ("n^2 >= n", [], ["n"], "proved"),
        ("n^2 >= n", [], [], "refuted"),
        ("n! >= 1", ["n >= 0"], ["n"], "proved"),
        ("n! >= 1", ["n >= 0"], [], "refuted"),
        ("k! <= k^k", ["k >= 1"], ["k"], "proved"),
        ("sin(pi*n) = 0", [], ["n"], "proved"),
        ("sin(pi*n) = 0", [], [], "refuted"),
        ("floor(x) + floor(y) <= floor(x + y)", [], [], "proved"),
        ("floor(x) + floor(y) = floor(x + y)", [], [], "refuted"),
        ("floor(x) < x", [], [], "refuted"),
        ("binomial(n, k) >= 1", ["n >= 0", "k >= 0"], ["n", "k"], "refuted"),
        ("binomial(n, k) >= 0", ["n >= 0", "k >= 0"], [], "undefined"),
        ("h^2 = 1", ["h in {-1, 1}"], [], "proved"),
        ("h^2 = 1", ["h in {-1, 0, 1}"], [], "refuted"),
        ("x > 0", ["x^2 = 2"], [], "refuted"),
        ("x^2 != 2", [], [], "refuted"),
        ("x <= 10^400", [], [], "refuted"),
        ("log(n) <= n^(1/100)", ["n >= 10^6"], [], "refuted"),
        ("0 <= x <= x^2", ["x >= 1"], [], "proved"),
        ("0 <= x <= x^2", ["x >= 0"], [], "refuted"),
        ("e^pi > pi^e", [], [], "proved"),
        ("sqrt(3 + 2*sqrt(2)) = 1 + sqrt(2)", [], [], "proved"),
        ("sum(t, (t, 1, n)) <= 100", ["n >= 1"], ["n"], "refuted"),
        ("sum(1/t, (t, 0, n)) >= 0", ["n >= 1"], ["n"], "undefined"),
    ],
)
def test_poles_jumps_and_integers(claim, given, integers, status):
    verdict = bk.check(claim, given=given, integers=integers, timeout=60)
    assert verdict.status == status
    assert bool(verdict) == (status == "proved")


def test_undefined_names_the_missing_hypothesis():
    verdict = bk.check("log(x) <= x - 1")
    assert "x > 0" in verdict.message
    assert verdict.witness == {"x": 0}


def test_refutation_is_simple_and_shows_both_sides():
    verdict = bk.check("(a + b)^2 <= a^2 + b^2")
    assert verdict.witness == {"a": 1, "b": 1}
    assert verdict.sides == ("4", "2")


@pytest.mark.parametrize(
    ("claim", "given", "repair"),
    [
        ("log(1 + x) < x", "x > -1", "with <= in place of <"),
        ("log(1 + x) >= 2*x/(2 + x)", "x > -1", "given x >= 0"),
        ("a*b <= a^2/4 + b^2/2", [], "as a*b <= a^2/2 + b^2/2"),
    ],
)
def test_repairs(claim, given, repair):
    assert repair in bk.check(claim, given=given).repair


def test_no_repair_is_offered_unproved():
    assert bk.check("x = x + 1").repair is None


def test_explanation_gives_steps_and_equality():
    verdict = bk.check(
        "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)^2", given="0 < p < 1, 0 < q < 1"
    )
    assert "derivative" in verdict.explain()
    assert verdict.explain().endswith(("Equality holds where q = p.", "Equality holds where p = q."))
    assert r"\ln" in verdict.explain(latex=True)
    assert "Equality" not in bk.check("x^2 + 1 >= x").explain()


def test_unknown_is_neither_true_nor_witnessed():
    (row,) = (row for row in cases("claims") if row["id"] == "bonami-two-point")
    verdict = bk.check(row["claim"], given=row["given"], timeout=1)
    assert verdict.status == "unknown"
    assert not verdict
    assert verdict.witness is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"given": ["x > 1", "x < 0"]}, "contradict"),
        ({"given": ["0 < x < 1"], "integers": ["x"]}, "contradict"),
        ({"given": ["exp(x) < x"]}, "contradict"),
        ({"given": ["sqrt(x) >= 0", "x < 0"]}, "contradict"),
        ({"given": ["0 < e < 1"]}, "constant"),
        ({"integers": ["pi"]}, "constant"),
        ({"given": ["x + 1"]}, "states nothing"),
        ({"timeout": 0}, "timeout"),
        ({"over": "learner"}, "Did you mean learners"),
        ({"over": "learners"}, "x is not a measured quantity"),
    ],
)
def test_bad_input(arguments, cause):
    with pytest.raises(bk.BoundkitError, match=cause):
        bk.check("x >= 0", **arguments)


def test_a_proof_over_hypotheses_that_may_be_empty_is_unknown():
    verdict = bk.check(
        "x > 0", given=["x > 1", "x^3 + y^3 = z^3", "y > 0"], integers=["x", "y", "z"], timeout=3
    )
    assert verdict.status == "unknown"


def test_a_stuck_worker_ends_itself():
    with pytest.raises(worker.TimeLimitError):
        worker.run("builtins:pow", 9, 9**10, seconds=0.3)
    assert worker.run("builtins:pow", 2, 3, seconds=5) == 8


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(4) as pool:
        verdicts = list(pool.map(lambda c: bk.check(f"x^2 + {c} >= 4*x"), range(8)))
    assert list(map(bool, verdicts)) == [c >= 4 for c in range(8)]


SCRIPT = """
import boundkit as bk
from boundkit import worker
for claim in {claims}:
    verdict = bk.check(claim, given=["0 < p < 1", "0 < q < 1"], timeout=60)
print(verdict, bk.check("cosh(x) <= exp(x^2/2)", timeout=60).explain())
print(worker.run("os:getpid", seconds=5))
"""


def test_a_script_without_a_guard_is_repeatable_and_leaves_nothing(tmp_path):
    outputs = []
    for seed, earlier in (("1", []), ("2", ["p*log(p/q) >= p - q", "p < q"])):
        (tmp_path / "script.py").write_text(SCRIPT.format(claims=[*earlier, "p*log(p/q) >= 1.01*(p - q)"]))
        done = subprocess.run(
            [sys.executable, "script.py"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
            text=True,
            check=True,
        )
        text, pid = done.stdout.rstrip().rsplit("\n", 1)
        outputs.append(text)
        if os.name == "posix":
            with pytest.raises(ProcessLookupError):
                os.kill(int(pid), 0)
    assert outputs[0] == outputs[1]
    assert outputs[0].startswith("refuted")
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]
