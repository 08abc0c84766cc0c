"""Steps as users write them. Each holds a pair ⟦true¦false⟧, which gives it a false twin."""

import re

import pytest

import boundkit as bk

MATRICES, VECTORS = "$A, B$ are matrices", "$u, v$ are vectors"
DEFINITE = "$A, B$ are positive definite"
STEPS = [
    (r"\int_0^\infty x^2 e^{-\lambda x} dx = ⟦2¦1⟧/\lambda^3", r"\lambda > 0"),
    (r"\int_t^\infty e^{-x^2/2} dx \le \frac{1}{⟦t¦2t⟧} e^{-t^2/2}", "t > 0"),
    (r"\int_a^b x \, dx = ⟦(b^2 - a^2)¦|b^2 - a^2|⟧/2",),
    (r"\int_0^\infty \min(1, 2 e^{-t}) dt = ⟦1¦2⟧ + \log 2",),
    (r"\int_{y > 0} y^{-2} \mathbb{1}[y \ge c] dy = ⟦1/c¦c⟧", "c > 0"),
    (r"\int_0^1 \int_0^1 (x - y)^2 dx dy = 1/⟦6¦3⟧",),
    (r"\int_0^1 f(c x) dx = ⟦\frac1c¦c⟧ \int_0^c f(x) dx", "$f$ is a function", "c > 0"),
    (r"\sum_{i=1}^n f(i) \le \int_{⟦0¦1⟧}^n f(x) dx", "$f$ is nonincreasing", r"n \ge 1"),
    (
        r"f(b) = f(a) + f'(a)(b - a) + \int_a^b (⟦b - t¦t - a⟧) f''(t) dt",
        "$f$ is twice differentiable",
        "a < b",
    ),
    (
        r"\sum_{k=0}^\infty \gamma^k r_k \le \frac{⟦1¦\gamma⟧}{1 - \gamma}",
        r"$r_s \le 1$ for all $s$",
        r"0 < \gamma < 1",
    ),
    (r"\sum_{k=⟦2¦1⟧}^\infty \frac{x^k}{k!} = e^x - 1 - x",),
    (r"\sum_{s=1}^\infty s^{-3/2} \le ⟦3¦2⟧",),
    (r"\inf_{\lambda > 0} e^{\lambda^2 - \lambda} = e^{-1/⟦4¦2⟧}",),
    (r"\lim_{n \to \infty} (1 + x/n)^n = ⟦e^x¦1⟧",),
    (r"\lim_{x \to 0} \frac{e^x - 1 - x}{x^2} = ⟦1/2¦1⟧",),
    (r"\nabla_u \|A u - v\|^2 = 2 ⟦A^\top¦A⟧ (A u - v)", "$A$ is a matrix", VECTORS),
    (
        r"(A + u u^\top)^{-1} u = \frac{A^{-1} u}{⟦1¦2⟧ + u^\top A^{-1} u}",
        "$A$ is positive definite",
        "$u$ is a vector",
    ),
    (r"|u^\top v| \le \|u\|_A \|v\|_{⟦A^{-1}¦A⟧}", "$A$ is positive definite", VECTORS),
    (r"A^{-1} - B^{-1} = ⟦A^{-1} (B - A)¦(B - A) A^{-1}⟧ B^{-1}", DEFINITE),
    (r"\|A B\|_{op} \le \|A\|_{op} \|⟦B¦A⟧\|_{op}", MATRICES),
    (r"\|A\|_{op} ⟦\le¦\ge⟧ \|A\|_F", "$A$ is a matrix"),
    (r"\mathrm{tr}(A B) \ge 0", "$A, B$ are ⟦positive semidefinite¦symmetric⟧"),
    (r"\|A u\| = \|u\|", "$A$ is a matrix", "$u$ is a vector", r"⟦A^\top¦A⟧ A = I"),
    (r"\int_0^\infty x^n e^{-c x} dx = n!/c^{⟦n + 1¦n⟧}", r"n \ge 0", "c > 0"),
    (r"\mathbb{E}[⟦|X|¦X⟧] = \int_0^\infty \Pr[|X| > t] dt", "X is random"),
    (r"\mathbb{E}[X^2] = \int_0^\infty ⟦2 t¦t⟧ \Pr[|X| > t] dt", "X is random"),
    (r"\mathbb{E}[X] \le ⟦a¦a/2⟧ + \int_a^\infty \Pr[X > t] dt", "X is random", "a > 0"),
    (r"\mathbb{E}[X] = \int_0^⟦2¦1⟧ \Pr[X \ge t] dt", "X is random", r"0 \le X \le 2"),
]


def checked(step, choice):
    claim, *given = (re.sub("⟦(.*?)¦(.*?)⟧", lambda pair: pair[choice], part) for part in step)
    return bk.check(claim, given=given, timeout=60 if choice == 1 else 1)


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step[0])
def test_a_step_is_proved_and_its_twin_is_not(step):
    assert checked(step, 1).status == "proved"
    assert checked(step, 2).status != "proved"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\frac{d}{dx} (x y) = y", ["y = x^2"]),
        (r"\lim_{n \to \infty} k/n = 0", ["k = n"]),
        (r"\lim_{x \to 0} |x|/x = 1", []),
        (r"\lim_{x \to 0} x \sqrt{-1 - x^2} = 0", []),
    ],
)
def test_a_limit_or_a_derivative_in_doubt_is_left_unread(claim, given):
    assert bk.check(claim, given=given).status == "unknown"


def test_the_moves_have_their_names():
    assert "fundamental theorem of calculus" in checked(STEPS[0], 1).explain()
    assert "Cauchy–Schwarz" in checked(STEPS[17], 1).explain()
