"""What structured formulas and phrases are read as, and that their printed forms read back."""

import pytest
from support import cases

import boundkit as bk
from boundkit.syntax import tree
from boundkit.syntax.latex import to_latex
from boundkit.syntax.printer import to_text
from boundkit.syntax.reading import read_together
from boundkit.syntax.symbols import flat_name, from_flat
from boundkit.syntax.tex.links import links_of
from boundkit.syntax.tex.reader import Latex
from boundkit.syntax.usage import NO_USAGE

FORMULAS = [
    (r"x_{t+1} + w_{t,i} + x^{(i)} + S^{i,u} + x_t^*", "x_(t + 1) + w_t_i + x^[i] + S^(i, u) + x_t_star"),
    (r"\varGamma + \varDelta + \Delta", "Gamma + varDelta + Delta"),
    (r"\epsilon + \varepsilon + \theta^* + \theta_*", "epsilon + varepsilon + theta_star + theta_lowast"),
    (r"\sum_{j \ne i} a_j", "sum(a_j for j: j != i)"),
    (r"\sum_{i < j} a_i a_j", "sum(a_i*a_j for i, j: i < j)"),
    (r"\sum_{k \ge 1} 2^{-k}", "sum(2^(-k), (k, 1, oo))"),
    (r"\sup_{\|w\| \le B} \langle w, v \rangle", "sup(⟨w, v⟩ for ‖w‖ <= B)"),
    (r"\operatorname*{arg\,min}_{h \in \mathcal H} R(h)", "argmin(R(h) for h in H_cal)"),
    (r"\min\{x^2 : x > 1\}", "min(x^2 for x > 1)"),
    (r"\lim_{x \to 0^+} x \ln x", "limit(x*log(x) for x -> above(0))"),
    (
        r"\int_0^1 \frac{dx}{1 + x} + \int_0^1 dy\, y",
        "integral(1/(1 + x), (x, 0, 1)) + integral(y, (y, 0, 1))",
    ),
    (r"\frac{\mathrm d \sin x}{\mathrm dx} + f'(x)", "derivative(sin(x) for x -> x) + f'(x)"),
    (r"\nabla f(x)^T (y - x)", "∇f(x)^⊤*(y - x)"),
    (r"\mathbb E_{(x,y) \sim D} \ell(x, y)", "E_((x, y) ~ D)[ell(x, y)]"),
    (r"\mathbb E X \, \mathbb E_\sigma[Y \mid \mathcal F_{t-1}]", "E[X]*E_(sigma)[Y | F_cal_(t - 1)]"),
    (r"\Pr[\exists i \in [n]: X_i > t \mid A]", "Pr[X_i > t for some i in [n] | A]"),
    (
        r"\Pr(A \cap B^c) + \Pr[X > 0 \text{ or } Y > 0]",
        "Pr[intersection(A, complement(B))] + Pr[X > 0 or Y > 0]",
    ),
    (r"\mathbb E_1[R] + \mathbb E_{t-1}[X_t]", "E_(1)[R] + E_(t - 1)[X_t]"),
    (r"\mathbb E_{j \sim q_t}[\hat{X_t^{(j)}}]", "E_(j ~ q_t)[X_hat_t^[j]]"),
    (r"Q(A < B) + \mathbb P^n(X > t)", "Pr_(Q)[A < B] + Pr_(P^[n])[X > t]"),
    (r"\int g(x)\, dP(x) + \int_{x=1}^n x\,dx", "E_(x ~ P)[g(x)] + integral(x, (x, 1, n))"),
    (r"\Delta^T \mathbf R \mathbf f", "Delta^⊤*R_bold*f_bold"),
    (r"\operatorname{Tr} \exp(B) + \delta^{'} + f(x{,}y)", "trace(exp(B)) + delta_prime + f(x, y)"),
    (
        r"\mathbb P(\forall i: X_i > 0) + \Pr(\forall i: X_i > 1)",
        "Pr[X_i > 0 for all i] + Pr[X_i > 1 for all i]",
    ),
    (r"v = \min_x x^2 \text{ s.t. } x \ge 1", "v = min(x^2 for x >= 1)"),
    (r"\lim\inf_{n \to \infty} a_n", "liminf(a_n for n -> oo)"),
    (r"\Pr[a \\ &\le b] \ge c", "Pr[a <= b] >= c"),
    (r"\mathrm{Var}(X) + \mathrm{Cov}(X, Y) + d_{TV}(P, Q)", "Var[X] + Cov(X, Y) + TV(P, Q)"),
    (r"\mathbf 1\{x \ne y\} + |\mathcal H|", "1[x != y] + card(H_cal)"),
    (r"\begin{cases} x & \text{if } x > 0 \\ 0 & \text{otherwise} \end{cases}", "cases(x, x > 0, 0)"),
    (r"\|A\|_F + \operatorname{tr}(A B) + \|u\|_\infty", "norm(A, frobenius) + trace(A*B) + norm(u, oo)"),
    (r"\begin{vmatrix} a & b \\ c & d \end{vmatrix}", "det(matrix((a, b), (c, d)))"),
    (r"\Pi_{\mathcal K}(x - y)", "projection(K_cal, x - y)"),
    (r"x_1 + \dots + x_n", "sum(x_k, (k, 1, n))"),
    (r"1 + x + x^2 + \cdots + x^n", "sum(x^k, (k, 0, n))"),
    (r"A \preceq B \implies u^\top A u \le u^\top B u", "A ⪯ B implies u^⊤*A*u <= u^⊤*B*u"),
    (r"X \le t \text{ with probability at least } 1 - \delta", "Pr[X <= t] >= 1 - delta"),
    (r"X^2 \le 1 \quad \text{in expectation}", "E[X^2] <= E[1]"),
    (r"\forall x > 0 \ \exists y: y < x", "(y < x for some y) for all x > 0"),
]


def _read(text, given=()):
    return read_together(text, given)[0]


@pytest.mark.parametrize(("latex", "typed"), FORMULAS)
def test_a_formula_is_read_and_reads_back(latex, typed):
    node = _read(f"${latex}$")
    assert to_text(node) == typed
    assert not any(part.kind == "unread" for part in node.walk())
    assert _read(to_text(node)) == node
    assert _read(f"${to_latex(node)}$") == node
    assert bk.parse(bk.parse(f"${latex}$").sympy).sympy == bk.parse(f"${latex}$").sympy


@pytest.mark.parametrize(
    ("phrase", "statements"),
    [
        (r"$a_t \ge 0$ for all $t \in [T]$", "a_t >= 0 for all t in [T]"),
        (r"\forall t, a_t, b_t \ge 0", "a_t >= 0 for all t; b_t >= 0 for all t"),
        (r"a_t \ge 0, \quad t = 1, \dots, T", "a_t >= 0 for all t in [T]"),
        (r"a_1, \dots, a_n > 0", "a_k > 0 for all k in [n]"),
        ("n, T are positive integers", "n > 0; T > 0; n is an integer; T is an integer"),
        ("a is a sequence", "a is a sequence"),
        (r"$\alpha^t$ is a sequence", "alpha^(t,) is a sequence"),
        ("$p$ is a probability vector", "p is a probability vector"),
        (r"$X_i, \sigma_i$ are independent", "X_i, sigma_i are independent"),
        ("X, X' are i.i.d.", "X, X_prime are i.i.d."),
        ("$X$ and $Y$ have the same law", "X, Y have the same law"),
        (r"$X$ is independent of $\mathcal{G}$", "X is independent of G_cal"),
        (r"X \sim \mathcal{N}(\mu, \sigma^2)", "X ~ Normal(mu, sigma^2)"),
        ("X is sigma-sub-Gaussian", "X is sigma-sub-Gaussian"),
        (r"$\mathcal{G}$ is a $\sigma$-algebra", "G_cal is a sigma-algebra"),
        (r"X_t is \mathcal{F}_t-measurable for all t", "X_t is F_cal_t-measurable for all t"),
        ("g is a random vector", "g is random; g is a vector"),
        (r"A \in \mathbb{R}^{m \times n}", "A in reals^(m, n)"),
        ("Let $f$ be convex and $L$-smooth", "f is convex; f is L-smooth"),
        ("f is mu-strongly convex on [0, 1]", "f is mu-strongly convex on [0, 1]"),
        (
            r"$\mathcal{K}$ is a closed convex set",
            "K_cal is a closed set; K_cal is a convex set; K_cal is a set",
        ),
        (r"$\mathcal{F}$ is a set of functions", "F_cal is a set of functions"),
        (r"$\mathcal{G} \subseteq \mathcal{H}$", "G_cal ⊆ H_cal"),
        (r"$S = (z_1, \dots, z_n)$", "S = tuple(z_k for k in [n])"),
        ("$Q_S$ is a distribution", "Q_S is a distribution"),
        ("$Q$ has density $q$ with respect to $P$", "Q has density q with respect to P"),
        ("$g$ is a subgradient of $f$ at $x$", "g is a subgradient of f at x"),
        ("f is twice differentiable", "f is twice differentiable"),
        (
            r"$\|\cdot\|$ is a norm and $\|\cdot\|_*$ is its dual",
            "‖dot‖ is a norm; norm(dot, dual) is its dual",
        ),
        (r"0 \le X \le 1 \text{ a.s.}", "0 <= X; X <= 1"),
    ],
)
def test_a_phrase_is_read(phrase, statements):
    assert "; ".join(map(to_text, read_together(0, phrase)[1])) == statements


@pytest.mark.parametrize(
    "phrase",
    ["$f$ is nice", "X, Y are pairwise independent", "$f$ is convex in $x$", r"x > 0 \text{ for large } n"],
)
def test_a_phrase_that_is_not_understood_is_bad_input(phrase):
    with pytest.raises(bk.BoundkitError):
        read_together(0, phrase)


def test_typical_steps_are_read_whole():
    steps = cases("steps")
    for step in steps:
        claim, given = read_together(step["claim"], step["given"])
        assert not any(
            part.kind in ("unread", "remarked") for node in (claim, *given) for part in node.walk()
        )
    assert len(steps) == 150


@pytest.mark.parametrize(
    ("claim", "given", "reading"),
    [
        (r"\eta (f'(x))^2 \ge 0", "eta < 0", "eta*f'(x)^2 >= 0"),
        ("$N(1 - x) > 0$", "N is a function", "N(1 - x) > 0"),
        ("$N(1 - x) > 0$", "N > 0", "N*(1 - x) > 0"),
        ("$L(w) > 0$", "L > 0", "L(w) > 0"),
        ("$h'(x) > 0$", r"h' \in \mathcal H", "h_prime(x) > 0"),
        (r"\alpha^{t+1} > 0", r"$\alpha^t$ is a sequence", "alpha^(t + 1,) > 0"),
        (r"\eta E \le 1", "E >= 1", "eta*E <= 1"),
    ],
)
def test_the_scope_settles_a_bracket_or_a_script(claim, given, reading):
    assert to_text(_read(claim, given)) == reading


def test_substitution_does_not_capture():
    total = _read(r"\sum_{t=1}^t c \, x_t")
    assert total.names() == ("c", "x", "t")
    changed = total.substitute({"c": tree.name("t"), "t": tree.name("n")})
    assert to_text(changed) == "sum(t*x_(t_prime), (t_prime, 1, n))"


@pytest.mark.parametrize("name", ["beta_1", "w_t_i", "x_ij", "epsilon_gen", "x_hat_t_star_prime", "x_1_max"])
def test_a_plain_name_survives_its_indices(name):
    assert flat_name(from_flat(name)) == name


def test_a_link_is_read_where_its_display_is_not():
    text = r"a &\le b \tag{by \eqref{eq:b}} \\ &\le c && \text{(Jensen)} \\ &= \frac{\undefined}{2} \\ &< (d"
    first, second, third, fourth = links_of(Latex(text, {}), NO_USAGE)
    assert (to_text(first.node), first.node.reason.labels) == ("a <= b", ("eq:b",))
    assert (to_text(second.node), second.node.reason.words) == ("b <= c", "(Jensen)")
    assert third.node is None and "undefined" in third.cause and text[third.place] == "="
    assert fourth.node is None
