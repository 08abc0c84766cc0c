"""Notation that is easily read in the wrong way, or needlessly left unread. Each has a false twin."""

import re

import pytest

import boundkit as bk
from boundkit.syntax.printer import to_text
from boundkit.syntax.tex.links import links_of
from boundkit.syntax.tex.reader import Latex
from boundkit.syntax.usage import NO_USAGE


def right_sides(latex, section=""):
    usage = Latex(section, {}, keeps_unknown=True).usage if section else NO_USAGE
    links = links_of(Latex(f"z = {latex}", {}, keeps_unknown=True), usage)
    return [link.node and to_text(link.node.args[1]) for link in links]


def is_proved(folder, link, words=""):
    paper = folder / "paper.tex"
    paper.write_text(rf"\documentclass{{article}} \begin{{document}} {words} \[ {link} \] \end{{document}}")
    return bk.survey(paper, jobs=1, cache=False).links[-1].finding.is_proved


# The words, and a link with a choice ⟦true¦false⟧ in it.
TWINS = [
    ("", r"\sup_h a(h) - \sup_g ⟦a(g) = 0¦b(h) = \sup_h (a(h) - \sup_g b(h))⟧"),
    ("", r"\sum_{i=1}^n a_i + \sum_{j=1}^n ⟦a_j = 2 \sum_{i=1}^n a_i¦a_i = (1 + n) \sum_{i=1}^n a_i⟧"),
    ("", r"<u, u> + 2 <u, v> - <v, v> = \|u + v\|^2 - ⟦2¦3⟧ \|v\|^2"),
    ("", r"\sum_{t=1}^T <u_t, v> - c = \sum_{t=1}^T (<v, u_t>⟦) - c¦ - c)⟧"),
    ("", r"\nabla_t^\top (x - u) = \langle \nabla_⟦t¦s⟧, x - u \rangle"),
    ("", r"\|\hat\nabla_t + \nabla_{t-1}\| \le \|⟦\hat¦⟧\nabla_t\| + \|\nabla_{t-1}\|"),
    ("", r"\nabla_⟦x (x^\top c) = c¦t f_s(x_t) - \nabla_t f_s(x_t + c) = 0⟧"),
    ("", r"\sum_i \nabla \ell_i a + \sum_i \nabla \ell_i (b - a) = \sum_i \nabla \ell_i ⟦b¦a⟧"),
    ("", r"\|x - \pi\|^2 ⟦= (x - \pi)^T (x - \pi)¦\le \pi^2 + \|x\|^2⟧"),
    ("", r"\|\mathbf{w_{t+1} - w^*}\| = \|\mathbf{w}^* - \mathbf{w}_{t⟦+¦-⟧1}\|"),
    ("", r"\hat{l_i^t} \hat{l_i^t} = ⟦(\hat{l_i^t})^2¦\hat{l}_i^{2t}⟧"),
    ("", r"[x^2 + c]_a^b = ⟦b^2 - a^2¦a^2 - b^2⟧"),
    ("", r"c x^3 \big|_{x=1}^{2} = ⟦7¦8⟧ c"),
    ("", r"\Pr[E_n \text{ and } X \le t] \le \Pr[⟦X¦E_n⟧ \le t]"),
    ("", r"\Pr[X \le t \text{ ⟦and¦or⟧ } E_n] \le \Pr[X \le t]"),
    ("", r"\prod_{k=1}^2 1 + \frac{1}{k} = ⟦3¦2⟧"),
    ("", r"2 \sum_{i=1}^n \frac{a_i}{i!} + \frac{b_i}{i!} = \sum_{i=1}^n \frac{2 a_i + ⟦2¦⟧ b_i}{i!}"),
    (r"Let $\delta > 0$.", r"\log 2/\delta = ⟦\log 2 - \log \delta¦\frac{\log 2}{\delta}⟧"),
    ("", r"T^* V - T^* W = ⟦T^*(V) - T^*(W)¦T^* \cdot (V - W)⟧"),
    (r"Let $\|z\| \le 1$.", r"M_t^z N_t^z = ⟦N_t^z M_t^z¦(M_t N_t)^z⟧"),
    ("", r"⟦\int_a^b 1 dx¦b - a⟧ = [x]_a^b"),
    ("", r"\int_0^1 ⟦1 dx = [x - c]_0^1¦[x]_{-1}^1 dx = 2⟧"),
    ("", r"(\nabla_i \nabla_j - ⟦\nabla_i \nabla_j¦\nabla_j \nabla_i⟧) V = 0"),
    ("", r"\widetilde{x^k} = ⟦\widetilde{x^k} + 0¦\tilde{x}^k⟧"),
    ("", r"\widehat{f^*} = ⟦\widehat{f^*} + 0¦\hat{f}^*⟧"),
    ("", r"\mathcal{L}_t^p = \mathcal{L}_t \mathcal{L}_t^{p⟦-¦+⟧1}"),
    ("", r"g_{1:t}^p g_{1:t} = g_{1:t}^{p⟦+¦-⟧1}"),
    ("", r"\max_a r(a) + c \max_b Q(a, b) = \max_a (r(a) + c \max_b Q(⟦a, b¦b, a⟧))"),
    ("", r"\sum_{i=1}^3 x_i^2 + ⟦2¦3⟧ \sum_{j=1}^{i-1} x_i x_j = (\sum_{i=1}^3 x_i)^2"),
]


@pytest.mark.parametrize(("words", "link"), TWINS)
def test_only_the_true_twin_is_proved(tmp_path, words, link):
    true, false = (re.sub("⟦(.*?)¦(.*?)⟧", choice, link) for choice in (r"\1", r"\2"))
    assert is_proved(tmp_path, true, words)
    assert not is_proved(tmp_path, false, words)


@pytest.mark.parametrize(
    ("latex", "reading"),
    [
        (r"\sum_i a_i + b_i \sum_j c_j", "sum(a_i + b_i*sum(c_j for j) for i)"),
        (r"\exp(-<u, v>) + <u, v>^2", "exp(-⟨u, v⟩) + ⟨u, v⟩^2"),
        (r"\nabla_t \nabla_t^T + \tilde{\nabla}_1", "nabla_t*nabla_t^⊤ + nabla_tilde_1"),
        (r"\nabla_\theta \log p_\theta(x)", "gradient(log(p_theta(x)) for theta -> theta)"),
        (r"\|x\|_{\text{\upshape op}}", "norm(x, operator)"),
        (r"\hat{w^*} + \tilde{x^{k+1}}", "w_hat_star + x_tilde^(k + 1,)"),
        (r"[-e^{-c t}]_0^\infty", "limit(-exp(-c*t) for t -> oo) - (-exp(-c*0))"),
        (r"r^2 t \big|_1^2 - \int_1^2 r\,dr", "2^2*t - 1^2*t - integral(r, (r, 1, 2))"),
        (r"\Pr[A \text{ or } B] + \Pr[X > 0, E]", "Pr[union(A, B)] + Pr[intersection(X > 0, E)]"),
        (r"\Pr[X \text{ and } Y > 0]", "Pr[X > 0 and Y > 0]"),
        (r"\Pr[\exists i, j, s.t. X_{ij} > t]", "Pr[X_ij > t for some i, j]"),
        (r"\left[(1 - a) \right. \\ & \left. (1 + b)\right]", "(1 - a)*(1 + b)"),
        (r"\sigma^2 (X^\top X)^{-1}", "sigma^2*(X^⊤*X)^(-1)"),
        (r"\sigma^2(w^\top x)", "sigma(w^⊤*x)^2"),
        (r"\Pr[X > 0 \mid E \text{ and } Y > 0]", "Pr[X > 0 | E, Y > 0]"),
        (r"X_+ + I_-", "X_plus + I_minus"),
        (r"\log 2|H|/\delta + ln 1/\delta", "log(2*|H|/delta) + log(1/delta)"),
        (r"a_{1:t}^s + \mathcal{S}^{d-1}", "a_(«1 : t»)^(s,) + S_cal^(d - 1,)"),
        (r"(\Sigma_{A,B} K)^T + \|\Sigma\|", "(Sigma_A_B*K)^⊤ + ‖Sigma‖"),
        (
            r"p_1 \cdot (\sum_{k=1}^m w_k) + \dots + p_n \cdot (\sum_{k=1}^m w_k)",
            "sum(p_j*sum(w_k, (k, 1, m)), (j, 1, n))",
        ),
    ],
)
def test_what_has_one_reading(latex, reading):
    assert right_sides(latex) == [reading]


@pytest.mark.parametrize(
    ("latex", "section"),
    [
        (r"\max_a r(a) + \sup_b q(a)", ""),
        (r"\nabla_t f_t(x_t)", ""),
        (r"\nabla_t^2", ""),
        (r"\nabla_x \cdot F", ""),
        (r"\nabla_w (y - X w)^\top S (y - X w)", ""),
        (r"\mathbf{x(t) - y}", ""),
        (r"\mathbf{1 - p}", ""),
        (r"\bar{X^k}", ""),
        (r"\hat{\sigma^2}", ""),
        (r"1 - e^{-x} \big|_0^1", ""),
        (r"[u v]_a^b", ""),
        (r"[x t]_a^b", ""),
        (r"[f(t)]_{t=1}^T", ""),
        (r"[x + c]_1^2", ""),
        (r"[x - \eta f(x)]_0^B", ""),
        (r"[x \log x]_0^1", ""),
        (r"\Pr[X = A \text{ or } B]", ""),
        (r"\Pr[X \in S \text{ or } E]", ""),
        (r"X_+", "X > 0"),
        (r"\prod_{k=1}^n a + \frac{c}{k}", ""),
        (r"\frac12 \sum_i \frac{a_i}{3} + \frac{b_i}{2}", ""),
        (r"\log n/\delta", ""),
        (r"\sum_{d_i > 0} \frac{a_i}{d_i}", ""),
        (r"\sigma^2 (X^T X + I)", r"\sigma(x) < \sigma"),
        (r"\mathcal{B} (\min\{a, b\})^2", r"\mathcal{B} > 0"),
        (r"\mathbb{E}_s + A", ""),
        (r"T \raisebox{1ex}{$\wedge$} (d + 1)", ""),
    ],
)
def test_what_has_two_readings_stays_unread(latex, section):
    (reading,) = right_sides(latex, section)
    assert reading is None or "«" in reading


def test_a_gradient_at_a_point_is_no_factor():
    formula = r"\nabla f_i v + \nabla f_i (x + y)"
    assert right_sides(formula) == ["«nabla f_i»*v + «nabla f_i»*(x + y)"]
    assert right_sides(formula, "f_i(x) > 0") == ["«nabla f_i»*v + ∇f_i(x + y)"]


def test_two_relations_are_no_inner_product():
    assert right_sides("a < b, c > -1") == ["a", "b", "-1"]
