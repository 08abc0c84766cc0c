"""Common steps, within the counted effort that a survey gives one try. Each has a false twin."""

from contextlib import suppress

import pytest

import boundkit as bk
from boundkit import clock
from boundkit.elaborate.problem import Problem
from boundkit.kernel import rules
from boundkit.prover.decide import Decision
from boundkit.prover.search import OutOfTimeError
from boundkit.prover.structure.decide import StructuredDecision
from boundkit.syntax.reading import read_together

SECONDS = 0.24
N = "n is an integer; n >= 1"

# A claim, its hypotheses, and the text to change with what it becomes.
STEPS = {
    "equal events in a denominator": (
        r"c/(1 + \Pr[\sum_{i=1}^n X_i \ge 2 k]) = c/(1 + \Pr[\sum_{i=1}^n (X_i - 1)/2 \ge k - n/2])",
        f"{N}; X_i are random",
        "k - n/2",
        "k + n/2",
    ),
    "inside a mean and a maximum": (
        r"\mathbb{E}[\max_{i \in [n]} e^{\langle u_i, X\rangle}]"
        r" \le \mathbb{E}[\max_{i \in [n]} e^{\|u_i\| \|X\|}]",
        f"{N}; u_i are vectors; X is a random vector",
        r"\le",
        r"\ge",
    ),
    "inside a logarithm and a sum": (
        r"-\log \sum_{i=1}^n e^{\langle u_i, v\rangle} \ge -\log \sum_{i=1}^n e^{\|u_i\| \|v\|}",
        f"{N}; u_i, v are vectors",
        r"\|v\|",
        r"\|v\|^2",
    ),
    "two parts at once": (
        r"\sqrt{\mathbb{E}[X^2]} + \log \mathbb{E}[e^{X+Y}]"
        r" \le \sqrt{\mathbb{E}[X^2 + Y^2]} + \log \mathbb{E}[e^{|X| + |Y|}]",
        "X, Y are random",
        "X^2 + Y^2",
        "Y^2",
    ),
    "a power of an average": (
        r"(\frac{1}{n} \sum_{i=1}^n a_i)^p \le \frac{1}{n} \sum_{i=1}^n a_i^p",
        f"{N}; $a_i > 0$ for all $i$; p >= 1",
        "p >= 1",
        "p > 0",
    ),
    "tower": (
        r"\mathbb{E}[\|M x\|^2 \mid F] = \mathbb{E}[\mathbb{E}[\|M x\|^2 \mid G] \mid F]",
        "M is a random matrix; x is a random vector; F, G are random; F is G-measurable",
        "F is G",
        "G is F",
    ),
    "a telescoping sum that may be empty": (
        r"1/a_1 + \sum_{t=1}^{n-1} (1/a_{t+1} - 1/a_t) \le 1/a_n",
        rf"{N}; $a_{{t+1}} > 0$ for all $t \in [n-1]$; $a_t > 0$ for all $t \in [n]$",
        r"\le 1/a_n",
        r"\le 1/a_1",
    ),
    "union bound": (
        r"\Pr[\max_{i \in [n]} |X_i| > \sqrt{\log n}] \le \sum_{i=1}^n \Pr[|X_i| > \sqrt{\log n}]",
        f"{N}; X_i are random",
        r"\Pr[|X_i|",
        r"\Pr[X_i",
    ),
    "Hölder for a product": (
        r"|u^\top (A - B) v| \le \|u\|_1 \|(A - B) v\|_\infty",
        "A, B are matrices; u, v are vectors",
        r"\|u\|_1",
        r"\|v\|_1",
    ),
    "Frobenius under a mean": (
        r"\mathbb{E}[\|A - B\|_{op}^2] \le \mathbb{E}[\|A - B\|_F^2]",
        "A is a random matrix; B is a matrix",
        r"\le",
        r"\ge",
    ),
    "symmetric part": (r"\|(A + A^\top)/2\|_{op} \le \|A\|_{op}", "A is a matrix", "/2", "/1"),
    "any norm": (
        r"f(v) - f(u) \ge \langle \nabla f(u), v - u\rangle + \frac{m}{2} \|u - v\|^2",
        r"$\|\cdot\|$ is a norm; f is m-strongly convex; m > 0",
        "{2}",
        "{1}",
    ),
    "a power of a sum": (r"|a - b|^p \le 2^{p-1} (|a|^p + |b|^p)", "p >= 1", "p >= 1", "p > 0"),
    "a power of three terms": (r"|a + b + c|^p \le 3^{p-1} (|a|^p + |b|^p + |c|^p)", "p >= 1", "3^", "2^"),
    "moments of a sum": (
        r"\mathbb{E}[|X - Y|^p] \le 2^{p-1} (\mathbb{E}[|X|^p] + \mathbb{E}[|Y|^p])",
        "p >= 1; X, Y are random",
        "{p-1}",
        "{p-2}",
    ),
    "Jensen for a power": (r"|\mathbb{E}[X]|^p \le \mathbb{E}[|X|^p]", "X is random; p >= 1", ">= 1", "> 0"),
    "a product from its recursion": (
        r"W_n = W_0 \prod_{t=1}^n (1 + b g_t)",
        rf"{N}; $W_t = W_{{t-1}} (1 + b g_t)$ for all $t$",
        "W_0",
        "W_1",
    ),
    "logarithms of a hypothesis": (
        r"-a \log(N)/n \le \log N + \sum_{k=1}^n \log m_k",
        rf"{N}; N > 0; $m_k > 0$ for all $k$; e^{{-a \log(N)/n}} \le N \prod_{{k=1}}^n m_k",
        r"\log N +",
        r"-\log N +",
    ),
    "a density": (
        r"\mathbb{E}[g(X)] = \frac{1}{\sqrt{2\pi}} \int_{-\infty}^\infty g(x) e^{-x^2/2} dx",
        r"X \sim N(0, 1); g is a function",
        "x^2/2",
        "x^2",
    ),
}


def decision_on(claim, given):
    rules.forget()
    problem = Problem(*read_together(claim, given))
    return (Decision if problem.is_scalar else StructuredDecision)(problem, clock.now() + SECONDS)


@clock.counting()
def follows(step):
    claim, given = step.split("\n")
    decision = decision_on(claim, given.split("; "))
    with suppress(OutOfTimeError):
        return decision.prove(0) or decision.prove(1)
    return False


@pytest.mark.parametrize("name", STEPS)
def test_a_step_is_proved_soon_and_its_twin_is_not(name):
    claim, given, old, new = STEPS[name]
    step = f"{claim}\n{given}"
    assert old in step
    assert follows(step)
    assert not follows(step.replace(old, new, 1))
    verdict = bk.check(claim, given=given.split("; "), timeout=60)
    assert verdict.status == "proved"
    assert "#" not in verdict.explain()


@clock.counting()
def test_the_first_round_lets_an_undeclared_letter_vary():
    false, true = (rf"\mathbb{{E}}[X^2] {sign} (\mathbb{{E}}[X])^2" for sign in (r"\le", r"\ge"))
    assert decision_on(false, []).refuter.round(clock.now() + SECONDS)
    assert not decision_on(true, []).refuter.round(clock.now() + SECONDS)


def test_an_event_of_an_undeclared_letter_has_an_instance():
    size = r"\|e_X\|_{var}"  # A term that is not read must stay a constant, while Y varies.
    parts = (rf"\Pr[{event}] \mathbb{{E}}[{size} \mid {event}]" for event in ("Y > 1", r"Y \le 1"))
    claim = rf"\mathbb{{E}}[{size}] = " + " + ".join(parts)
    assert bk.check(claim, given="X is random", timeout=60).status == "proved"
    assert bk.check(claim.replace("+", "-"), given="X is random", timeout=2).status != "proved"


def test_an_implication_whose_condition_needs_a_domain_is_used():
    given = ["1/sqrt(T) > 0 implies R <= D"]
    assert bk.check("R <= D", given=[*given, "T > 0"]).status == "proved"
    assert bk.check("R <= D", given=[*given, "T > -1"]).status != "proved"
