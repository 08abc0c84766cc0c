import pytest

import boundkit as bk


@pytest.mark.parametrize(
    ("term", "low", "high"),
    [
        (r"\Pr[X > t]", True, True),
        (r"\mathbb{P}_{S \sim D}\{\exists h: R(h) > \epsilon\}", True, True),
        ("P(X > t)", True, True),
        (r"\mathbb{E}[\mathbf{1}\{y \ne z\}]", True, True),
        (r"\sup_h \Pr[h(x) \ne y]", True, True),
        (r"\mathbb{E}[|X| \mid Y]", True, False),
        (r"\mathbb{E}(X - \mu)^2", True, False),
        (r"\mathbb{E}[X]^2", True, False),
        (r"\|w - u\|_1", True, False),
        (r"\mathrm{KL}(Q \| P)", True, False),
        (r"\sum_{t=1}^T x_t^2", True, False),
        (r"\sum_i \Pr[A_i]", True, False),
        (r"\mathbb{E}[X]", False, False),
        (r"\mathbb{E}[X^3]", False, False),
        (r"\mathbb{E}[|X| - |Y|]", False, False),
        (r"\langle w, x \rangle", False, False),
        (r"\sup_h R(h)", False, False),
        (r"\mathbb{P}_n(f)", False, False),
        (r"\mathbb{P}_n(f - g)", False, False),
        (r"\mathbb{P}(f^2)", False, False),
        (r"\mathbb{P}(A^c \cap B)", True, True),
        (r"\mathbb{P}_\theta(E_t)", True, True),
        (r"\mathbf{1}_A", True, True),
        (r"\mathbb{I}(X; Y)", False, False),
        (r"\mathbf{1}^\top (x - y)", False, False),
        (r"\mathrm{Var}(X)", True, False),
        (r"\mathrm{Var}(X, Y)", False, False),
        ("(x - y)^T (x - y)", True, False),
        (r"\int_1^0 x^2 \, dx", False, True),
        (r"\operatorname{sgn}(x)", False, False),
        ("R(A_S)", False, False),
    ],
)
def test_notation_implies_its_range_and_no_other(term, low, high):
    statuses = [
        bk.check(f"${term} {bound}$", timeout=3 if holds else 0.3).status
        for bound, holds in ((">= 0", low), ("<= 1", high))
    ]
    assert [status == "proved" for status in statuses] == [low, high]


@pytest.mark.parametrize(
    ("left", "right", "is_same"),
    [
        (r"\mathbb{E}\left[ X^{2} \right]", r"\mathbb E\bigl(X^2\bigr)", True),
        (r"\mathbb{E}[X^2]", "E[X^2]", True),
        (r"\Pr[X \geq t]", r"\mathbb{P}\{X \ge t\}", True),
        (r"R\left(A_{S}\right)", "R(A_S)", True),
        (r"\sum_{i=1}^n x_i", r"\sum_{j=1}^{n} x_j", True),
        (r"\sum_{i=1}^n x_i", "sum(x_t, (t, 1, n))", True),
        (r"\beta_1(n)", "beta_1", True),
        (r"\mathbb{E}[X^2]", r"\mathbb{E}[X]^2", False),
        (r"\mathbb{E}(X - a)^2", r"\mathbb{E}[X - a]^2", False),
        (r"\mathbb{E}_P[X]", r"\mathbb{E}_Q[X]", False),
        (r"\Pr[X \ge t]", r"\Pr[X > t]", False),
        (r"\|x\|_1", r"\|x\|_2", False),
        (r"\|\mathbf{x}\|", r"\|x\|", False),
        (r"\|\textbf{x}\|", r"\|x\|", False),
        (r"C_{\ref{a}}", r"C_{\ref{b}}", False),
        (r"\hat{\mathbb{E}}[X] \hat{\mathbb{E}}[Y]", r"\hat{\mathbb{E}}[1] \hat{\mathbb{E}}[XY]", False),
        (r"\text{gen-err}(a + b)", r"\text{gen-err}(a) + \text{gen-err}(b)", False),
        (r"\sigma(w^\top x + b)", r"\sigma \cdot (w^\top x + b)", False),
        (r"V^\pi V^\pi", r"V^{2\pi}", False),
        (r"\beta(n)", r"\beta(m)", False),
        (r"\beta(n + 1)", r"\beta(n) \cdot (n + 1)", False),
        (r"\sum_{j=1}^n x_i", r"\sum_{i=1}^n x_i", False),
        ("n*x_i", r"\sum_{i=1}^n x_i", False),
        ("n*x_i", "sum(x_i, (i, 1, n))", False),
        ("n x_{ij}", r"\sum_{i=1}^n x_{ij}", False),
        (r"n \, \mathrm{err}(t)", r"\sum_{t=1}^n \mathrm{err}(t)", False),
        (r"\sum_{i=1}^n \sum_{j=1}^n x_{ij}", r"\sum_{i=1}^n \sum_{j=1}^n x_{ii}", False),
        (r"\sum_{i=1}^2 \sum_{j=1}^i x_j", r"\sum_{i=1}^2 1 \cdot \sum_{j=1}^2 x_j", False),
        (r"2 \sum_{i=1}^2 \sum_{j=1}^i x_j", r"\sum_{i=1}^4 \sum_{j=1}^i x_j", False),
    ],
)
def test_terms_are_equal_only_where_they_are_one_quantity(left, right, is_same):
    verdict = bk.check(
        f"{left} <= c", given=[f"{right} <= c", "n >= 1"], integers="n", timeout=3 if is_same else 0.3
    )
    assert (verdict.status == "proved") == is_same


def test_what_does_not_follow_names_the_missing_phrase():
    verdict = bk.check(r"\Pr[X > t] \le \delta/2", given=[r"\Pr[X > t] \le \delta"])
    assert (verdict.status, verdict.witness) == ("unknown", None)
    assert "X is random" in verdict.message
    assert bk.check(r"\log \mathbb{E}[X] \le \mathbb{E}[X]").status == "unknown"
    assert "e^" in bk.check(r"\log \mathbb{E}[e^X] \le \mathbb{E}[e^X]").explain().replace("exp(", "e^")


def test_names_are_resolved_over_claim_and_hypotheses_together():
    product = r"T(1 - \gamma) = T - T\gamma"
    assert bk.check(product).status == "proved"
    assert bk.check(product, given="T is a function").status != "proved"
    assert bk.check(r"\beta(n) \le 1", given="beta <= 2").status == "refuted"
    assert bk.check(bk.parse(r"\beta(n) \le 1"), given=bk.parse(r"\beta(m) \le 1")).status == "unknown"
    assert bk.check(r"\mathrm{err}(t) \le 2", given="err(t) <= 1").status == "proved"


@pytest.mark.parametrize("rate", [r"\beta(n)", "x_n"])
def test_what_depends_on_a_limit_variable_is_opaque(rate):
    setting = {"limits": {"n": "oo"}, "given": [f"0 <= {rate} <= 2/n", "n >= 1"]}
    assert bk.check(f"{rate} = O(1/n)", **setting).status == "proved"
    assert bk.check(f"{rate} = O(1/n^2)", **setting).status == "unknown"
    assert bk.check(f"{rate} = O(1)", limits={"n": "oo"}).status == "unknown"


def test_a_cardinality_is_a_count():
    assert bk.check(r"|\mathcal{H}|^2 \ge |\mathcal{H}|").status == "proved"
    assert bk.check(r"|\mathcal{H}| \ge 1").witness == {"card_H": 0}


def test_a_model_has_no_opaque_terms():
    with pytest.raises(bk.BoundkitError, match="not a measured quantity"):
        bk.check(r"\mathbb{E}[X] \le \beta_1(n)", over="learners")
