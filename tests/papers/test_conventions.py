"""Steps as papers write them, with no word on what their symbols are. Each has a false twin."""

import pytest

import boundkit as bk

SMOOTH = r"Let $f$ be $L$-smooth, and let $x_{t+1} = x_t - \eta g_t$."
DESCENT = r"\E_t[f(x_{t+1})] \le f(x_t) - \eta \langle \nabla f(x_t), \E_t[g_t] \rangle + \frac{L \eta^2}{2} "
CENTRED = r"Assume that $\E[g_t] = \nabla f(x_t)$ and $\E\|g_t - \nabla f(x_t)\|^2 \le \sigma^2$."

# The words, the start of a link, and its true and its false ending.
STEPS = [
    ("", r"\E[\E_t[\|g_t\|^2]] = ", r"\E[\|g_t\|^2]", r"\E[\|\E_t[g_t]\|^2]"),
    ("", r"\E[X^2] ", r"\ge \E[\E[X \mid \mathcal F]^2]", r"\le \E[\E[X \mid \mathcal F]^2]"),
    (SMOOTH, DESCENT, r"\E_t\|g_t\|^2", r"\|\E_t[g_t]\|^2"),
    (CENTRED, r"\E\|g_t\|^2 \le \|\nabla f(x_t)\|^2", r" + \sigma^2", r" + \sigma^2/2"),
    (
        r"Assume that $\E_t[f(x_{t+1})] \le f(x_t) - c$.",
        r"\E[f(x_{t+1})] \le \E[f(x_t)] - ",
        "c",
        "2 c",
    ),
    (r"Let $a_t = \arg\max_{a \in [K]} U_t(a)$.", r"U_t(b) ", r"\le U_t(a_t)", r"\ge U_t(a_t)"),
    (r"Let $g = \arg\min_{h \in H} L(h)$.", r"L(g) - L(h^*) ", r"\le 0", r"\ge 0"),
    ("", r"\E[a_0 X_1] = ", r"a_0 \E[X_1]", r"a_0 \E[X_1] + \E[a_1^2] - \E[a_1]^2"),
    ("", r"\E\|u_n - v_n\| \le \E\|u_n - w_n\| ", r"+ \E\|w_n - v_n\|", r"- \E\|w_n - v_n\|"),
    (
        "",
        r"\E_\sigma \|\sum_{i=1}^n \sigma_i x_i\|^2 = ",
        r"\sum_{i=1}^n \|x_i\|^2",
        r"\|\sum_{i=1}^n x_i\|^2",
    ),
    (
        "",
        r"\E_S[\sup_{f \in F} \E_{S'}[R_{S'}(f) - R_S(f)]] ",
        r"\le \E_{S,S'}[\sup_{f \in F} (R_{S'}(f) - R_S(f))]",
        r"\ge \E_{S,S'}[\sup_{f \in F} (R_{S'}(f) - R_S(f))]",
    ),
    ("", r"\Pr[|X - \mu| \ge t] = \Pr[(X - \mu)^2 \ge ", r"t^2]", r"t]"),
    ("", r"\sum_a \pi(a|s) (Q(s,a) - V(s)) = \sum_a \pi(a|s) Q(s,a) ", "- V(s)", "+ V(s)"),
    ("", r"\sum_{i=1}^n (p_i - p_i a_i) = 1 - \sum_{i=1}^{", r"n} p_i a_i", r"n-1} p_i a_i"),
    (
        "",
        r"\E_{h \sim \pi} e^{f(h)} = \E_{h \sim \rho}[e^{f(h)} ",
        r"\frac{\pi(h)}{\rho(h)}]",
        r"\frac{\rho(h)}{\pi(h)}]",
    ),
    ("", r"\mathrm{KL}(p \| q) = \sum_x p(x) \log ", r"\frac{p(x)}{q(x)}", r"\frac{q(x)}{p(x)}"),
    ("", r"|V(s) - W(s)| ", r"\le \|V - W\|_\infty", r"\le \|V + W\|_\infty"),
    ("", r"\max_b |Q(s,b) - R(s,b)| ", r"\le \|Q - R\|_\infty", r"= \|Q - R\|_\infty"),
    ("", r"L(\hat h) - R(\hat h) ", r"\le \sup_{h \in H} |L(h) - R(h)|", r"\le \inf_{h \in H} |L(h) - R(h)|"),
    ("", r"\|A B x\| \le \|A\| \|B\| ", r"\|x\|", r"\|x\|^2"),
    ("", r"\|W^t x\| \le \|W^", r"t\| \|x\|", r"{t+1}\| \|x\|"),
    ("", r"\langle x, y \rangle \le \|x\|_{V^{-1}} ", r"\|y\|_V", r"\|y\|_{V^{-1}}"),
    (
        r"Assume that $\E[f(x_{t+1}) \mid \mathcal F_t] \le f(x_t) - c$.",
        r"\E[f(x_{t+1})] \le \E[f(x_t)] - ",
        "c",
        "2 c",
    ),
    (
        r"Assume that $\E[f(x_{t+1})] \le \rho \E[f(x_t)]$ for all $t$.",
        r"\E[f(x_T)] \le \rho^T ",
        "f(x_0)",
        "f(x_1)",
    ),
    (
        r"Assume that $W_{t+1} \le W_t (1 - a_t)$ for all $t$.",
        r"W_{T+1} \le W_1 \prod_{t=1}^",
        "T (1 - a_t)",
        "{T+1} (1 - a_t)",
    ),
    (
        r"Assume that $\ln \frac{W_{t+1}}{W_t} \le a_t$ for all $t$.",
        r"\ln \frac{W_{T+1}}{W_1} \le \sum_{t=",
        "1}^T a_t",
        "2}^T a_t",
    ),
    (
        "",
        r"\mathrm{tr}(V (I_n - A) V^\top) = \mathrm{tr}(V V^\top) ",
        r"- \mathrm{tr}(V A V^\top)",
        r"- \mathrm{tr}(A V V^\top)",
    ),
    (
        "",
        r"\langle f, g \rangle_{\mathcal H} \le \|f\|_{\mathcal H} ",
        r"\|g\|_{\mathcal H}",
        r"\|g\|_{\mathcal H}^2",
    ),
    ("", r"(1 - \epsilon)^m \le e^{-", r"\epsilon m}", r"2 \epsilon m}"),
    ("", r"x^\top A x \ge \lambda_", r"{\min}(A) \|x\|^2", r"{\max}(A) \|x\|^2"),
    ("", r"\|A x\| ", r"\le \sigma_{\max}(A) \|x\|", r"\ge \sigma_{\max}(A) \|x\|"),
    (r"Let $|x| < 1/2$.", r"\mathrm{KL}(1/2 + x \| 1/2) \ge ", "2 x^2", "3 x^2"),
    ("", r"d(x, z) \le d(x, y) ", "+ d(z, y)", "- d(z, y)"),
    ("", r"\|u - v\|_n \le \|u - w\|_n + \|v ", r"- w\|_n", r"+ w\|_n"),
    ("", r"\|\Pi_K(x) - \Pi_K(y)\| ", r"\le \|x - y\|", r"\ge \|x - y\|"),
    (
        r"Let $A \in \mathbb{R}^{d \times n}$.",
        r"c^\top x - (A x)^\top y = c^\top x ",
        r"- x^\top (A^\top y)",
        r"+ x^\top (A^\top y)",
    ),
    (
        "",
        r"\sum_{t=1}^T \sum_{s=1}^t \beta^{t-s} a_s = \sum_{s=1}^T a_s \sum_{t=",
        r"s}^T \beta^{t-s}",
        r"s+1}^T \beta^{t-s}",
    ),
    (
        "",
        r"2 \sqrt{\frac{d}{2n}} + \frac{1}{n} = O(\sqrt{\frac{d}{n}}",
        r" + \frac{1}{n})",
        r" \cdot \frac{1}{n})",
    ),
    (
        r"Let $f(x) = \frac{1}{n} \sum_{i=1}^n f_i(x)$.",
        r"\frac{1}{n} \sum_{i=1}^n \nabla f_i(w) = ",
        r"\nabla f(w)",
        r"n \nabla f(w)",
    ),
    ("", r"\sum_{i=1}^n |e_i(t)| \le ", r"\sqrt{n} \|e(t)\|", r"\|e(t)\|"),
    ("", r"\sum_{i=1}^d g_t(i)^2 = ", r"\|g_t\|_2^2", r"\|g_t\|_2"),
    ("", r"\sum_{t=0}^T \gamma^t \le ", r"\frac{1}{1 - \gamma}", r"\frac{\gamma}{1 - \gamma}"),
    ("", r"\binom{n}{k} \le ", r"(e n/k)^k", r"(n/k)^k"),
    (r"Let $c_2 > 2$ and $a \le b$.", r"c_1 a ", r"\le c_1 b", r"\ge c_1 b"),
    (r"Let $c_1 > -2$ and $a \le b$.", r"c_1^2 a \le c_1^2 b + ", r"c_1 + 2", r"c_1"),
    ("", r"\mathbb{V}\mathrm{ar}(X) = \E[X^2] ", r"- \E[X]^2", r"+ \E[X]^2"),
    ("", r"\mathbb{C}ov(X, Y) = \E[X Y] ", r"- \E[X] \E[Y]", r"+ \E[X] \E[Y]"),
    (r"Let $G(t) \buildrel \rm def \over = t^3 - t$.", r"\frac{dG(t)}{dt} = ", "3 t^2 - 1", "t^2 - 1"),
    (
        "",
        r"\langle g, x \rangle \le \frac{\eta}{2} \|g\|_*^2 + ",
        r"\frac{\|x\|^2}{2 \eta}",
        r"\frac{\|x\|^2}{4 \eta}",
    ),
    ("", r"O(\frac{d}{n^2} \cdot n) = ", r"O(\frac{d}{n})", r"O(\frac{d}{n^2})"),
    ("", r"a + O(\epsilon) + 2 O(\epsilon) \le a + ", r"O(\epsilon)", r"O(\epsilon^2)"),
    ("", r"\|X + Y\|_{\psi_2} ", r"\le \|X\|_{\psi_2} + \|Y\|_{\psi_2}", r"\le \|X\|_{\psi_2}"),
    ("", r"\|a + b\|_V^2 + \|a - b\|_V^2 ", r"\ge \|2 a\|_V^2 / 2", r"= 2 \|a\|_V^2 + 2 \|b\|_V^2"),
    ("", r"d_Y(x, z) \le d_Y(x, y) + ", "d_Y(y, z)", "d_X(y, z)"),
    (
        "",
        r"D_R(u, x) - D_R(u, y) - D_R(y, x) = \langle \nabla R(y) - \nabla R(x), ",
        r"u - y \rangle",
        r"u - x \rangle",
    ),
    ("", r"\sum_{n \ge r \ge 1} a_r = \sum_{r=", "1}^n a_r", "2}^n a_r"),
    ("", r"\|q^2 - q^1\| \le \|q^3 - q^1\| + ", r"\|q^2 - q^3\|", r"\|q^2 - q^4\|"),
    ("", r"p(w)^\top r - p(v)^\top r = ", r"(p(w) - p(v))^\top r", r"p(w - v)^\top r"),
    ("", r"{\textstyle \frac1n \sum_{i=1}^n} (x_i + 1) = \frac1n \sum_{i=1}^n x_i + ", "1", r"\frac1n"),
    ("", r"\Pr[\cup_{t=1}^T E_t] \le ", r"\sum_{t=1}^T \Pr[E_t]", r"\max_{t \in [T]} \Pr[E_t]"),
    (r"Let $k \ge b \log t$.", r"\frac{1}{k} \le \frac{", r"1}{b \log t}", r"1}{2 b \log t}"),
    ("", r"\Pr[X \ge t] \le ", r"e^{-\lambda t} \E[e^{\lambda X}]", r"e^{\lambda t}"),
    (
        r"Let $x_{t+1} = x_t - \eta \nabla f(x_t; z_t)$.",
        r"\|x_{t+1} - x_t\|^2 = \eta^2 \|\nabla f(x_t; ",
        r"z_t)\|^2",
        r"z_{t+1})\|^2",
    ),
    (
        r"Let $\ell(\cdot, z)$ be $G$-Lipschitz.",
        r"\ell(w, z) - \ell(v, ",
        r"z) \le G \|w - v\|",
        r"y) \le G \|w - v\|",
    ),
    (
        r"Let $\ell$ be $G$-Lipschitz in its first argument.",
        r"|\ell(a, y) - ",
        r"\ell(b, y)| \le G |a - b|",
        r"\ell(a, b)| \le G |y - b|",
    ),
    (
        r"Let $f(\cdot, z)$ be convex.",
        r"f(w, z) - f(u, z) \le \langle \nabla f(",
        r"w, z), w - u \rangle",
        r"u, z), w - u \rangle",
    ),
    (
        r"Let $f$ be $L$-smooth, and $y = x - \hat\nabla f(x)$.",
        r"f(y) \le f(x) - \langle \nabla f(x), \hat\nabla f(x) \rangle + \frac{L}{2} \|",
        r"\hat\nabla f(x)\|^2",
        r"\nabla f(x)\|^2",
    ),
    (
        r"Let $R$ be $1$-strongly convex with respect to $\|\cdot\|$.",
        r"R(u) - R(v) - \langle \nabla R(v), u - v \rangle \ge \frac12 ",
        r"\|u - v\|^2",
        r"\langle u - v, u - v \rangle",
    ),
    (
        r"Let $f$ be convex and $L$-smooth with minimizer $y$.",
        r"\|\nabla f(x)\|^2 \le ",
        r"2 L(f(x) - f(y))",
        r"L(f(x) - f(y))",
    ),
    (r"Let $y$ be a global minimum of $f$.", r"f(x) - f(z) \le ", r"f(x) - f(y)", r"f(y) - f(z)"),
    (r"Let $x = \arg\min_{v \in K} \|v - y\|$.", r"\|x - u\| ", r"\le \|y - u\|", r"\ge \|y - u\|"),
    (r"Assume that $K$ has diameter $D$.", r"\|x_1 - u\|^2 \le ", r"D^2", r"D^2/4"),
    (
        r"Let $X$ be $\sigma^2$-sub-Gaussian.",
        r"\E[e^{\lambda X}] \le e^{\lambda^2 ",
        r"\sigma^2/2}",
        r"\sigma^4/2}",
    ),
    (
        r"Let $\sigma > 0$, and let $X$ be $(\sigma + 2)$-sub-Gaussian.",
        r"\E[e^{\lambda X}] \le e^{\lambda^2 ",
        r"(\sigma + 2)^2/2}",
        r"\sigma^2/2}",
    ),
    (
        r"Let $s > 0$, and let $X$ be sub-Gaussian with variance proxy $s^4$.",
        r"\E[e^{\lambda X}] \le e^{\lambda^2 ",
        r"s^4/2}",
        r"s^8/2}",
    ),
    (
        r"Let $X$ be sub-Gaussian with variance proxy $v$.",
        r"\E[e^{\lambda X}] \le e^{\lambda^2 ",
        r"v/2}",
        r"v^2/2}",
    ),
    (r"Let $\E[X] = \mu$.", r"\E[(X - \mu)^2] = \E[X^2] ", r"- \mu^2", r"+ \mu^2"),
    (r"", r"\Pr[X \ge t] \le \frac{\E[X]}{", r"t}", r"t^2}"),
    (
        r"Let $m = \beta a + (1 - \beta) b$.",
        r"\|m\|^2 ",
        r"\le \beta \|a\|^2 + (1 - \beta) \|b\|^2",
        r"\le \beta \|a\|^2",
    ),
    (r"With probability $1 - \delta$, for all $h \in H$, $|e(h)| \le c$.", r"e(\hat h) \le ", "c", "c/2"),
    ("", r"3 \sigma \sqrt{n} \lesssim \sigma ", "n", r"\log n"),
]


@pytest.fixture(scope="module")
def links(tmp_path_factory):
    """Those of one paper, with a section for each step."""
    sections = (
        f"\\section{{A}} \\begin{{proof}} {words} Hence \\[ {start}{ending} \\] \\end{{proof}}"
        for words, start, *endings in STEPS
        for ending in endings
    )
    path = tmp_path_factory.mktemp("conventions") / "paper.tex"
    text = "\n".join([r"\documentclass{article} \newcommand{\E}{\mathbb{E}} \begin{document}", *sections])
    path.write_text(text + r"\end{document}", encoding="utf-8")
    found = bk.survey(path, jobs=1, cache=False).links
    assert len(found) == 2 * len(STEPS)
    return found


@pytest.mark.parametrize("number", range(len(STEPS)))
def test_a_step_is_proved_and_its_twin_is_not(links, number):
    true, false = links[2 * number : 2 * number + 2]
    assert true.finding.is_proved, true
    assert not false.finding.is_proved, (false, false.assumes)


def test_a_convention_is_listed_only_where_it_is_needed(links):
    assert links[0].assumes == ("«E_t is the mean given the past»",)
    assert links[16].assumes == ()


def test_only_the_least_eigenvalue_itself_bounds_a_quadratic_form(tmp_path):
    displays = (
        rf"\section{{A}} \begin{{proof}} Hence \[ {value}(A) \|v\|^2 \le v^\top A v \] \end{{proof}}"
        for value in (r"\lambda_{\min}", r"\lambda_{\min,t}")
    )
    path = tmp_path / "paper.tex"
    text = "\n".join([r"\documentclass{article} \begin{document}", *displays, r"\end{document}"])
    path.write_text(text, encoding="utf-8")
    plain, indexed = bk.survey(path, jobs=1, cache=False).links
    assert plain.finding.is_proved, plain
    assert not indexed.finding.is_proved
    assert "A fault in boundkit" not in indexed.reason
