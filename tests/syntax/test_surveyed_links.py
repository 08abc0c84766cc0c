"""A survey keeps as much of a link as has one reading, where `check` would refuse all of it."""

import pytest

import boundkit as bk
from boundkit.syntax.printer import to_text
from boundkit.syntax.tex.links import links_of
from boundkit.syntax.tex.reader import Latex
from boundkit.syntax.usage import NO_USAGE


def right_side(latex):
    (link,) = links_of(Latex(f"z = {latex}", {}), NO_USAGE)
    return link.node and to_text(link.node.args[1])


@pytest.mark.parametrize(
    ("latex", "reading"),
    [
        (r"b - \log n / m + e^{-d/kn}", "b - «log n / m» + exp(-d*«1 / k n»)"),
        (r"\sqrt{\log K / T} + e^{-d^2/2n}", "sqrt(log(K)/T) + exp(-d^2/(2*n))"),
        (r"\log 2/\delta + 1/2x", "log(2/delta) + «1 / 2 x»"),
        (r"\sqrt{\ln 1/\delta}", "sqrt(log(1/delta))"),
        (r"\frac1n \sum_i a_i - b_i", "1/n*sum(a_i - b_i for i)"),
        # The minus may cover one term or both, and so may a factor that comes again.
        (r"c - \sum_i a_i - b_i", "c + «- sum_{i} a_{i} - b_{i}»"),
        (r"c + h \sum_i a_i + h^2 b_i", "c + «h sum_{i} a_{i} + h^{2} b_{i}»"),
        (r"\prod_{i=1}^n (1 - a_i) x + c", "product(1 - a_i, (i, 1, n))*x + c"),
        (r"\prod_{i=1}^n a_i x + c", "«prod_{i = 1}^{n} a_{i} x» + c"),
        (
            r"[PV](s, a) + \frac{\partial f}{\partial x_i}(x)",
            "«[P V] (s, a)» + «frac{partial f}{partial x_{i}} (x)»",
        ),
        (r"\nabla_w L(w_t) + \nabla_w f(w_t, y)", "∇L(w_t) + «nabla_{w} f (w_{t}, y)»"),
        (r"L/2 \|x\|^2 + <a, b>", "L/2*‖x‖^2 + ⟨a, b⟩"),
        (r"OPT + exp(x) + Var[X] + aexp", "OPT + exp(x) + Var[X] + «a e x p»"),
        (r"\sum a_i + \sum_1^n b_j", "sum(a_i for i) + sum(b_j, (j, 1, n))"),
        (r"\sum a_{ij}", "«sum a_{i, j}»"),
        (r"K_h(x - y) + \sum_k w_k (x_k - y) + BR(t)", "K_h(x - y) + sum(w_k*(x_k - y) for k) + BR(t)"),
        (r"U^\top(x - y) + U(t) + D^{(2k)}", "«U^{⊤} (x - y)» + U(t) + «D^{(2 k)}»"),
        (r"\sup_{0 \le x, y < 1} f(x, y)", "sup(f(x, y) for 0 <= x, x < 1, 0 <= y, y < 1)"),
        (r"\sum_{i \le n, j \le m} a_{ij}", "sum(a_ij for i <= n, j <= m)"),
        (r"\sum_{i \le n, j \le m} a_j + x_{k T_0}", "sum(a_j for i <= n, j <= m) + x_(k*T_0)"),
        (r"\nabla_w L \cdot (w - v)", "«nabla_{w} L»*(w - v)"),
        (r"w(0)^T x + c (1 - a)^T x", "w(0)^⊤*x + c*(1 - a)^T*x"),
        (r"c.\text{vol}(A)", "c*vol(A)"),
        (
            r"\{x : x_i > 0 \text{ for } i \in A, x_i = 0 \text{ for } i \notin A\}",
            "{x for x: x_i > 0 for all i in A, not (i in A) implies x_i = 0}",
        ),
        (r"\sum_{\{u, v\} \in E} w(u, v)", "sum(w(u, v) for (u, v) in «{{u, v} in E}»)"),
        (r"\int f(x)\,dx", "integral(f(x) for x in «mathrm{dom}(x)»)"),
        (r"(f - g)(x) + (1 - a)(y)", "«(f - g) (x)» + (1 - a)*y"),
        (r"\bar{X^2} + \mathbb P^\gamma(X > 0)", "«bar{X^{2}}» + «Pr^{gamma} (X > 0)»"),
        (r"1 + \mathrm{tr} A B", "1 + «tr A B»"),
        (r"w(0)^\top x", "w(0)^⊤*x"),
        (r"u \odot v + c - f \circ g", "«u odot v» + c - «f circ g»"),
        (r"u \oplus v + c", "«u oplus v + c»"),
        (
            r"f^{-1}(x + y) + p(y \mid x) + p(a, b | c)",
            "f_inverse(x + y) + p_given(y, x) + p_given2(a, b, c)",
        ),
        (r"(\mathbf A \mathbf x)_i + (a + b)_n", "(A_bold*x_bold)_(i) + «(a + b)_{n}»"),
        (r"\frac{d^{n}}{dz^{n}} g(z) + 1", "«frac{d^{n}}{d z^{n}} g (z)» + 1"),
        (r"\lambda^T (A x - b) + \|x\|", "lambda^⊤*(A*x - b) + ‖x‖"),
        (r"\gamma^T x + \|x\|", "gamma^T*x + ‖x‖"),
        (r"p^{(k)} (X^{(k)})^2 + \mathbb E_{Z^n}[Z]", "p^[k]*(X^[k])^2 + E_(Z^[n])[Z]"),
        (r"1 + \text{number of } x", "1 + «number of x»"),
        (r"a^t + a^0 + b^t b + W^S(0)", "a^(t,) + a^(0,) + b^t*b + (W^(S,))(0)"),
        (r"\lambda^T b", "lambda^⊤*b"),
        (r"\lambda^T b + \sum_{t=1}^T t", "lambda^T*b + sum(t, (t, 1, T))"),
        (r"\mathbb E_{z_1, \dots, z_n \overset{iid}{\sim} D}[f(z_1)]", "E_(z, P_D_n)[f(z_1)]"),
        (r"p_i [w_i]_+ + \sum_{j \ne i}^n a_j", "p_i*max(w_i, 0) + sum(a_j for j in «{j != i}^{n}»)"),
        (r"\log n / m", "«log n / m»"),
        (r"a \pm b / cd", None),
        (r"a + (b / cd", None),
    ],
)
def test_only_the_doubtful_term_stays_unread(latex, reading):
    assert right_side(latex) == reading


@pytest.mark.parametrize(
    ("claim", "is_proved"),
    [
        (r"\sum_{\{u,v\} \in E} (a_u - a_v)^2 \ge 0", True),
        (r"\sum_{\{u,v\} \in E} a_u = \sum_{(u,v) \in E} a_u", False),
        (r"\sum_{i}^{n} a_i = \sum_{i}^{m} a_i", False),
        (r"\mathbb E_{t-1}[2X] = 2 \mathbb E_{t-1}[X]", True),
        (r"\mathbb E_1[X] = \mathbb E_2[X]", False),
        (r"Q^n(X > 2) \le Q^n(X > 1)", True),
        (r"Q^n(X > 1) = Q^m(X > 1)", False),
        (r"Q(X > 1) = \Pr(X > 1)", False),
    ],
)
def test_different_domains_and_laws_stay_apart(claim, is_proved):
    verdict = bk.check(f"${claim}$", timeout=5 if is_proved else 0.3)
    assert verdict.status == ("proved" if is_proved else "unknown")


@pytest.mark.parametrize(
    ("latex", "reading", "facts"),
    [
        (r"a \le \underbrace{b + c}_{T_1} + \underbrace{d}_{\le 1}", "a <= b + c + d", "T_1 = b + c; d <= 1"),
        (r"a \le b \tag{for $h = 1/L$}", "a <= b for h = 1/L", ""),
        (r"a \le b \quad \text{(since $x \ge 0$)}", "a <= b", "x >= 0"),
        (r"a \le b \quad \text{par convexite}", "a <= b", ""),
        (r"a \le b \quad \text{by Jensen, for large } n", "a <= b «by Jensen, for large n»", ""),
        (r"a \overset{d}{=} b", "a = b «d»", ""),
    ],
)
def test_the_formulas_in_a_reason_are_facts_and_its_plain_words_are_harmless(latex, reading, facts):
    (link,) = links_of(Latex(latex, {}), NO_USAGE)
    assert (to_text(link.node), "; ".join(map(to_text, link.facts))) == (reading, facts)


def test_a_line_may_end_in_a_bold_p():
    links = links_of(Latex(r"A &= I - \mathbf{P}, \\ B &= C", {}), NO_USAGE)
    assert [to_text(link.node) for link in links] == ["A = I - P_bold", "B = C"]


def test_each_line_with_an_arrow_is_a_claim_of_its_own():
    assert bk.check(r"x > 0 \iff 2x > 0 \\ y > 0 \iff 3y > 0").status == "proved"
    assert bk.check(r"x > 0 \implies 2x > 0 \\ y > 0 \implies x y > 0").status == "refuted"


@pytest.mark.parametrize(
    ("line", "reading"),
    [
        (r"(a) \qquad & x > 1", "x > 1"),
        (r"(a) & > 1", "a_part > 1"),
        (r"(n) & x > 1", "n*x > 1"),
    ],
)
def test_a_label_is_no_factor(line, reading):
    (link,) = links_of(Latex(line, {}), NO_USAGE)
    assert to_text(link.node) == reading
