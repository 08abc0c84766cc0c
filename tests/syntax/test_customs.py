"""Notation that a survey reads by custom, or by what the rest of the section shows."""

import pytest

import boundkit as bk
from boundkit.syntax.printer import to_text
from boundkit.syntax.tex.links import links_of
from boundkit.syntax.tex.reader import Latex
from boundkit.syntax.usage import NO_USAGE


def readings(latex, section=""):
    usage = Latex(section, {}, keeps_unknown=True).usage if section else NO_USAGE
    return [
        link.node and to_text(link.node) for link in links_of(Latex(latex, {}, keeps_unknown=True), usage)
    ]


@pytest.mark.parametrize(
    ("latex", "reading"),
    [
        (r"2 . \frac{a}{b} + (c . d)", "2*(a/b) + c*d"),
        (r"a \quad c", "a «a term follows»"),
        (r"A^{'} + A^{''} + x_{_i} + v^\bot", "A_prime + A_prime_prime + x_i + «v^{perp}»"),
        (r"Tr(A B) + Pr(X > 0) + UCB_i + RNN(x)", "trace(A*B) + Pr[X > 0] + UCB_i + RNN(x)"),
        (r"\mathbf{{Pr}}(X > 0) + \mathop{E}_{x \sim D} f(x)", "Pr[X > 0] + E_(x ~ D)[f(x)]"),
        (r"w^{ERM} + w^{abc} + w^{\text{hinge}}", "w_up_ERM + w_up_abc + w_up_hinge"),
        (r"\hat{\mathbb E}[X] + \tilde{\Pr}_n(A)", "E_(P_hat)[X] + Pr_(P_tilde, n)[A]"),
        (r"\mathbb E_{x \in S}[f(x)]", "E_(x ~ «x in S»)[f(x)]"),
        (r"\bar\nabla f(x) + \nabla_t^T x", "«bar{nabla} f (x)» + nabla_t^⊤*x"),
        (r"\mathrm{median}_i\, a_i^2", "«operatorname{median}_{i} a_{i}^{2}»"),
        (r"\lambda_{\max}(A + B) + \lambda_{\max}(a + b)", "lambda_max(A + B) + lambda_max(a + b)"),
        (r"\mathbf 1_n (a + b) + \mathbb 1_A (X - m)", "«1_{n}»*(a + b) + «1_{A} (X - m)»"),
        (r"c \log 2n + a t / m n - 2 u \odot v", "c*«log 2 n» + a*t*«1 / m n» - 2*«u odot v»"),
        (r"d y / d x", "«d y / d x»"),
        (r"1/n \sum_i a_i + \log(n)^2 + \log(1 + n)^2", "1/n*sum(a_i for i) + log(n)^2 + «log (1 + n)^{2}»"),
        (r"f \circ g(x) + (f \circ g)(y) + u \circ g(x)", "f(g(x)) + f(g(y)) + «u circ g (x)»"),
        (r"c - \min_w f(w) + \|w_1\| + g(w_t)", "c - min(f(w) for w) + ‖w_1‖ + g(w_t)"),
        (r"\min_w f(w) + \sum_j |w_j|", "min(f(w) + sum(|w_j| for j) for w)"),
        (r"\min_{i=2,\ldots,n} a_i + n", "min(a_i for i in {2, ..., n}) + n"),
        (r"\sum_{i=1:n} a_i + \sum_{j=1,2} b_j", "sum(a_i, (i, 1, n)) + sum(b_j for j in {1, 2})"),
        (r"\sum_{k \ne i, j} a_k", "sum(a_k for k in «{k != i, j}»)"),
        (r"\sum_{k_1=1}^n \sum_{k_2=1}^n k_1 k_2", "sum(sum(k_1*k_2, (k_2, 1, n)), (k_1, 1, n))"),
        (r"\Pr(A_1 \cup \dots \cup A_n)", "Pr[union(A_k for k in [n])]"),
        (r"f(x_1, \dots x_n)", "f(tuple(x_k for k in [n]))"),
        (r"(Z_n - Z_{n-1}) + \dots + (Z_1 - Z_0)", "sum(Z_k - Z_(k - 1), (k, 1, n))"),
        (r"x_n + x_{n-2} + \dots + x_1", "«x_{n} + x_{n - 2} + ... + x_{1}»"),
        (r"n + (n - 2) + \dots + 1", "«n + (n - 2) + ... + 1»"),
        (r"\int_0^1 dx\, [x^2]", "integral(x^2, (x, 0, 1))"),
        (r"\max_{a_t \in A} Q(a_{t-1}, a_t)", "max(Q(a_(t - 1), a_prime) for a_prime in A)"),
        (r"\max_{x_i} f(x) x_i", "«max_{x_{i}} f (x) x_{i}»"),
        (r"\int_A f(x) d\mu(x)", "integral(f(x) for x in «int_{A} d mu (x)»)"),
        (r"\frac1x \frac{dx}{dt} + B(x)^* y", "1/x*«frac{d x}{d t}» + «{B(x)}^{*}»*y"),
        (r"c^\top (I - P)^{-1} r + C^\top(t) x", "c^⊤*(I - P)^(-1)*r + C(t)^⊤*x"),
        (r"[x] + [n/2] + [a + b] c", "«[x]» + «[n / 2]» + (a + b)*c"),
        (r"f|_{x=0} + 1", "«f vert_{x = 0} + 1»"),
    ],
)
def test_customary_notation(latex, reading):
    assert readings(f"z = {latex}") == [f"z = {reading}"]


@pytest.mark.parametrize(
    ("latex", "section", "settled", "otherwise"),
    [
        (r"\log K/\delta", r"\log\frac{K}{\delta}", "log(K/delta)", "«log K / delta»"),
        (r"\ln n t", r"\ln(nt)", "log(n*t)", "«ln n t»"),
        (r"t/mn", r"\frac{1}{mn}", "t/(m*n)", "t*«1 / m n»"),
        (r"p^t + \gamma^t", r"p > 0", "p^t + gamma^t", "p^(t,) + gamma^t"),
        (r"E_t f(x)", r"E_t > 0", "E_t*f(x)", "E_(t)[f(x)]"),
        (r"P_n f^2", r"P_n > 0", "P_n*f^2", "E_(P_n)[f^2]"),
        (r"\mathcal L V", r"\mathcal L > 0", "L_cal*V", "L_cal(V)"),
        (r"\eta/2G^2", r"\frac{\eta G^2}{2}", "eta/2*G^2", "eta/(2*G^2)"),
        (r"GDT", r"G + D + T", "G*D*T", "GDT"),
        (r"n^{\mathrm{VC}}", r"\mathrm{VC} > 0", "«n^{VC}»", "n_up_VC"),
        (r"N_t^{-1} + N_{ij}^{-1}", r"\|N\|", "N_t^(-1) + «N_ij^{- 1}»", "N_t^(-1) + N_ij^(-1)"),
    ],
)
def test_the_section_settles_a_reading(latex, section, settled, otherwise):
    assert readings(f"z = {latex}", section) == [f"z = {settled}"]
    assert readings(f"z = {latex}") == [f"z = {otherwise}"]


@pytest.mark.parametrize(
    ("latex", "links"),
    [
        (r"a &= b \\ \text{Markov's inequality} &\le c", ["a = b", "b <= c"]),
        (r"a &= b \\ \text{upper bound} &\le c", ["a = b", "«upper bound» <= c"]),
        (r"a = \text{(by Lemma 2)}\; b", ["a = b"]),
        (r"a \le b \;\;\;\; x > 0", ["a <= b", "x > 0"]),
        (r"a \le b \;\; x", ["a <= b*x"]),
        (r"a \le \dots \le b", ["a <= b"]),
        (r"a \le b. \; c \le d", ["a <= b", "c <= d"]),
        (r"a &= b \\ &\le c^2^3 \\ &\le d \\ &= e", ["a = b", None, None, "d = e"]),
        (r"a &= b \\ &\le \overset{x}{yz}", ["a = b", None]),
    ],
)
def test_what_stands_in_a_chain(latex, links):
    assert readings(latex) == links


def test_an_unread_term_follows_its_indices():
    def term(latex):
        return links_of(Latex(f"z = {latex}", {}), NO_USAGE)[0].node.args[1]

    later = {"t": term("t + 1")}
    assert term(r"x_t \odot y").substitute(later) == term(r"x_{t+1} \odot y")
    assert term(r"x_t \odot y").substitute(later) != term(r"x_t \odot y_{t+1}")
    assert term("x_t") not in term(r"\frac{\partial L}{\partial x_t}").walk()


def test_a_digit_is_never_a_macro(tmp_path):
    paper = tmp_path / "paper.tex"
    paper.write_text(r"\documentclass{article}\def1\x{}\begin{document}\[1 + 1 = 2\]\end{document}")
    (link,) = bk.survey(paper, jobs=1, cache=False).links
    assert link.reading == "1 + 1 = 2"


@pytest.mark.parametrize(
    ("claim", "never"),
    [
        ("[x] = x", "proved"),
        (r"\{x\} + \lfloor x \rfloor = x", "refuted"),
        ("f * g = f g", "proved"),
        ("C_5^2 = 10", "refuted"),
        (r"\sum_{i=1,3} i = 6", "refuted"),
        ("I_n^2 = I_n", "refuted"),
        (r"|z|^2 = z \bar z", "refuted"),
        (r"\Delta x_t = x_{t+1} - x_t", "refuted"),
        ("a^{b^2} = a^{(b^2)}", "refuted"),
        (r"\operatorname{Log} e = 1", "refuted"),
    ],
)
def test_a_second_custom_stops_a_verdict(claim, never):
    assert bk.check(f"${claim}$", timeout=0.2).status != never


@pytest.mark.parametrize(
    "claim",
    ["C_1^2 = 10", "I_t^2 = I_t", "|z|^2 = z w", "a * b = a", r"0 \le x \; y \le x^2", r"\sum_{i=1,2} i = 4"],
)
def test_their_plain_twins_are_still_refuted(claim):
    assert bk.check(f"${claim}$").status == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        r"x \% 2 \le 1",
        r"\max(0,5; 1) = 1",
        r"det(AB) = det A \, det B",
        r"\sqrt x \le x \; x \ge 1",
        r"x^2 \le x ~ 0 \le x \le 1",
        r"(i) \ x \le x + 1",
        r"x \le 2 x^2 \ (CS)",
        r"|e^{it} - 1| \le |t|",
        r"\log \frac1n \sum_{i=1}^n e^{x_i} \le c",
        r"\log \sum_{i=1}^n e^{x_i} \cdot c \le 0",
        r"x_2 + \dots + x_{2n} \le c",
        r"x_1 + x_2 + \dots + x_{2^n} \le c",
        r"x_{t_1} + \dots + x_{t_2} \le c",
        r"a_{11} + \dots + a_{nn} \le c",
        r"|2|x| - 1| \le 2|x|",
        r"{2(1 + x)}^2 = 2(1 + x)^2",
        r"x^2 = 1 \iff x = 1, x = -1",
        r"\begin{align} |x| &= 2x \quad \text{if } x \ge 0 \\ &= -3x \quad \text{if } x \le 0 \end{align}",
        r"\sum_{t=1}^{10} x_t^2 \wedge 1 \le 1",
        r"\bigcup_{k=1}^K |X_k| > t",
        r"e^{2 \pi j y} \ge 1 + 2 \pi j y",
        r"Y_i^1 = Y_i",
        r"Q^2(s) - Q^1(s) \ge -1/4",
        r"\sum_{t=1}^T f(x_t) - f(x^*) \le c",
        r"2 c > c.\log(n) > 0",
        r"\max_{x \in [0, 2]} x = 2 \quad \text{subject to} \quad x \le 1",
        r"(u \cdot v)(w \cdot x) = (u \cdot w)(v \cdot x)",
    ],
)
def test_two_customs_are_refused(claim):
    with pytest.raises(bk.BoundkitError):
        bk.check(f"${claim}$")


def test_a_hypothesis_on_the_line_of_a_suspect_still_holds(tmp_path):
    paper = tmp_path / "paper.tex"
    paper.write_text(r"Let $A$ and $B$ be matrices. Then \[(A + B)(A - B) = A^2 - B^2.\]")
    (link,) = bk.survey(paper, jobs=1, cache=False).links
    assert not link.finding.is_proved


@pytest.mark.parametrize(
    ("latex", "section", "reading"),
    [
        ("X'y", "X'X", "X^⊤*y"),
        ("x'Ax", "", "x^⊤*A*x"),
        ("(y - Xb)'(y - Xb)", "", "(y - X*b)^⊤*(y - X*b)"),
        ("f'(x) y", "X'X", "f'(x)*y"),
        ("X'y", "", "X_prime*y"),
        ("X'X", "X - X'", "X_prime*X"),
        ("C'C", "", "C_prime*C"),
    ],
)
def test_a_prime_is_a_transpose_only_where_the_section_shows_it(latex, section, reading):
    assert readings(f"{latex} = 0", section) == [f"{reading} = 0"]


@pytest.mark.parametrize(("right", "is_proved"), [(r"(X\beta)'X\beta", True), (r"\beta'XX'\beta", False)])
def test_factors_with_primes_for_transposes_do_not_commute(right, is_proved):
    given = [r"X \in \mathbb{R}^{n \times n}", r"\beta \in \mathbb{R}^n"]
    assert bool(bk.check(rf"\beta'X'X\beta = {right}", given=given)) is is_proved


def test_a_law_before_a_function_may_be_its_mean():
    assert bk.check(r"P_n f^2 \ge (P_n f)^2").status == "unknown"
    assert bk.check(r"Q_n c^2 \ge (Q_n c)^2").status == "refuted"


def test_differentials_are_not_refuted_as_products():
    assert bk.check(r"dx\,dy = r\,dr\,d\theta").status == "unknown"
    assert bk.check(r"cx\,cy = r\,cr\,c\theta").status == "refuted"


def test_a_term_with_another_value_each_time_does_not_cancel():
    assert bk.check(r"\mathrm{err}(n) - \mathrm{err}(n) = 0")
    with pytest.raises(bk.BoundkitError, match="another value each time"):
        bk.check(r"\mathrm{poly}(n) - \mathrm{poly}(n) = 0")
