"""What a paper's words say of a symbol overrules custom. Each link has words that make it false."""

import pytest

import boundkit as bk

PREAMBLE = r"\documentclass{article} \newcommand{\E}{\mathbb{E}} \begin{document}"
TANGENT = r"f(y) \ge f(x) + \langle \nabla f(x), y - x \rangle"
LIPSCHITZ = r"|f(x) - f(y)| \le L \|x - y\|_2"
TRIANGLE = r"d(x, z) \le d(x, y) + d(y, z)"
CAUCHY_SCHWARZ = r"\langle x, y \rangle \le \|x\| \|y\|"
NEARBY = r"$|m_i - \mu_i| \le c$"

# The words with a choice ⟦true¦false⟧ in them, and the link.
CASES = [
    (r"Let $f$ be a ⟦new ¦star-⟧convex function.", TANGENT),
    (r"Let $f$ be a convex⟦¦-concave⟧ function.", TANGENT),
    (r"Let $f$ be convex⟦¦ (in each coordinate separately)⟧.", TANGENT),
    (r"Let $f$ be a convex function⟦¦ composed with a network⟧.", TANGENT),
    (r"Let $f$ be $L$-Lipschitz ⟦continuous¦differentiable⟧.", LIPSCHITZ),
    (r"Consider an $L$-Lipschitz function $f$⟦¦ with respect to the $\ell_1$ norm⟧.", LIPSCHITZ),
    (r"Let $X$ and $Y$ be independent⟦¦, conditionally on $Z$⟧.", r"\E[XY] = \E[X] \E[Y]"),
    (r"Let $f$ be ⟦¦weakly ⟧convex and $g \in \partial f(x)$.", r"f(y) \ge f(x) + \langle g, y - x \rangle"),
    (r"Let $\|\cdot\|$ be the ⟦Euclidean¦sup⟧ norm.", CAUCHY_SCHWARZ),
    (r"Let $\|x\| = ⟦\sqrt{x^\top x}¦\max_i |x_i|⟧$.", CAUCHY_SCHWARZ),
    (r"Define $\|x\|_2^2 = ⟦¦\frac1n⟧ \sum_{i=1}^n x_i^2$.", r"\|y\|_\infty \le \|y\|_2"),
    (r"We write $*$ for the ⟦product¦convolution⟧.", "(u * v)^2 = u^2 * v^2"),
    (
        r"\end{proof} \begin{definition}⟦Here¦For the square loss⟧, $L = 2$.\end{definition} \begin{proof}",
        "L^2 = 4",
    ),
    (r"Let $u$ be a ⟦vector¦density⟧.", r"\|u\|_2 \le \|u\|_1"),
    (r"Let $\log$ denote the ⟦natural¦binary⟧ logarithm.", r"\log x \le x - 1"),
    (r"Let $\phi$ be the ⟦distribution¦characteristic⟧ function.", r"|\phi(t)|^2 = \phi(t)^2"),
    (r"Let $T$ be the ⟦horizon¦Bellman operator⟧.", r"T V - T W = T \cdot (V - W)"),
    (r"Let $H$ be the ⟦horizon¦Hessian⟧ and $C$ the ⟦cost¦covariance⟧.", r"(H + C)^2 = H^2 + 2 H C + C^2"),
    (r"Let $A$ and $B$ be real ⟦numbers¦symmetric⟧.", r"(A + B)^2 = A^2 + 2 A B + B^2"),
    (r"Let $g$ and $f$ be ⟦convex functions¦a convex function⟧.", TANGENT.replace("f(", "g(")),
    (r"⟦Now we¦Take the⟧ set $A$ as above.", "A + A = 2 A"),
    (r"Let $\Pi_K$ be the ⟦Euclidean¦Bregman⟧ projection.", r"\|\Pi_K(x) - \Pi_K(y)\| \le \|x - y\|"),
    (r"Let $d$ be the ⟦¦squared⟧ Hellinger distance.", TRIANGLE),
    (r"⟦¦Let $d(x, y) = \|x - y\|^2$.⟧", TRIANGLE),
    (r"Let $p ⟦> 1¦\in (0, 1)⟧$.", r"\|A x + y\|_p \le \|A x\|_p + \|y\|_p"),
    (r"Let $p_i$ be the ⟦¦un⟧normalised weights.", r"\sum_{i=1}^n p_i (a_i + 1) = \sum_{i=1}^n p_i a_i + 1"),
    (r"⟦¦Let $a, b \in \mathbb{R}$.⟧", r"(a + b)^3 \ge a^3 + b^3"),
    (r"Let $X$ be a ⟦¦centered⟧ random variable.", r"\Pr[X \ge t] \le \E[X] / t"),
    (r"Let $m$ be the ⟦number of examples¦strong convexity parameter⟧.", r"1/m \le 1/\sqrt{m}"),
    (r"Let $h^*$ be the ⟦best¦Bayes⟧ classifier.", r"\inf_{h \in H} L(h) \le L(h^*)"),
    (r"Let $\eta_t = 1/\sqrt{1 + ⟦t¦u_t^2⟧}$.", r"\E[\eta_t u_t] = \eta_t \E[u_t]"),
    (r"Let $s$ be ⟦a round¦a stopping time⟧. We have $\E[M_t] \le 1$ for all $t$.", r"\E[M_s] \le 1"),
    (r"Assume that $a \le b$⟦¦ in expectation⟧.", r"e^a \le e^b"),
    (r"⟦We have¦At termination we have⟧ $\|g_k\| \le c$.", r"\|g_{k-1}\| \le c"),
    (
        f"⟦With probability $p$, for all $i$,¦For each $i$, with probability $p$,⟧ {NEARBY}.",
        r"\sum_{i=1}^n |m_i - \mu_i| \le n c",
    ),
    (
        r"With probability $1 - \delta$, $a \le c$ and⟦¦ with probability $1 - \delta$,⟧ $b \le c$. "
        r"Hence, with probability $1 - \delta$,",
        r"a + b \le 2 c",
    ),
    (r"We ⟦¦draw $z$ and⟧ set $x_{t+1} = x_t + z$.", r"x_{t+2} = x_t + 2 z"),
    (r"Let $A = 1 + ⟦c¦\text{small terms}⟧$ and $B = 1 + ⟦c¦\text{small terms}⟧$.", "A = B"),
    (r"For each $t$, let $g = 2 x_⟦1¦t⟧$ and $x_{t+1} = x_t - g$.", "x_{t+2} = x_t - 2 g"),
    (r"Let $⟦\varDelta¦\Delta⟧ = 2$.", r"\varDelta \le 2"),
    (r"Let $h_0⟦(\omega) = \omega¦(x) = x⟧^2$.", r"\inf_{h \in H} L(h) \le L(h_0)"),
    (r"We have \[ a - b = ⟦c¦v - u⟧. \] Hence \[ u - v = a - b. \]", r"|u - v| \le |c|"),
    (r"Let $L_f = 2$ and $L_⟦g¦f⟧ = 3$.", r"L_f \le 2"),
    (r"It is $\delta + 1$. We ⟦set¦want⟧ \[ \delta = 2 c. \]", r"\delta^2 = 4 c^2"),
    (r"Let $f^2$ be the ⟦square¦second iterate⟧ of $f$.", "f^2(x) = f(x)^2"),
    (r"Let $x, y \in \mathbb{⟦R¦F⟧}⟦¦_2⟧^n$.", r"\|x + y\|^2 = \|x\|^2 + 2 \langle x, y \rangle + \|y\|^2"),
    (r"Let $\nu = P ⟦+¦-⟧ Q$.", r"\int f(x) d\nu(x) \le \int |f(x)| d\nu(x)"),
    ("", r"⟦b \cdot (c \cdot d) = (b \cdot c) \cdot d¦x \cdot (y \cdot z) = (x \cdot y) \cdot z⟧"),
    (r"Let $n$ be the number of visits⟦¦ to $s$⟧.", r"\sum_{s \in S} n = n \sum_{s \in S} 1"),
    (r"Let $B$ be the ⟦first¦sampled⟧ batch.", r"\E \sum_{i \in B} X_i = \sum_{i \in B} \E[X_i]"),
    (r"Let $S$ be the set of mistakes⟦, and $|S| > 0$¦⟧.", r"\sum_{t \in S} 1 \ge 1"),
    (r"Let $P$ be the ⟦reward¦transition matrix⟧.", r"\|P\|_\infty = \max_{s, a} |P(s, a)|"),
    (r"⟦We have $\rho \ne 2$.¦⟧", r"\rho(x - y) = -\rho(y - x)"),
    (r"Let $0 < p < 1$ and $a \ge 1$.⟦¦ Let $p^a$ be the level of test $a$.⟧", r"p^a \le p"),
    (r"We have \[ x \ge 1 ⟦¦\quad \Rightarrow \quad x^2 \ge 1⟧. \]", r"x + 1 \ge 2"),
    (r"We have \[ ⟦¦X \mid Y =⟧ y \sim N(0, 1). \]", r"\E[y] = 0"),
    (r"We have \[ \min_x g(x) = ⟦c¦x⟧^2 + 1. \]", r"\min_x g(x) \ge ⟦c¦x⟧^2"),
    (r"We have \[ ⟦¦\min_x f(x) \quad \text{subject to} \quad⟧ g(x) \le 0. \]", r"2 g(x) \le 0"),
    (r"⟦¦Let $\pi$ be the fraction of positive examples.⟧", r"\pi > 3"),
    (r"We set \[ w_i := ⟦v¦w⟧_i / s. \]", r"s w_i = ⟦v¦w⟧_i"),
    (r"⟦¦Let $g = \nabla E(w)$.⟧", "E(2 X) = 2 E(X)"),
    (r"We have \[ x \le 2 + y^2. \] ⟦This is¦This holds with probability⟧", r"\ge 1"),
    (r"Let $x_i⟦ \ge 1¦⟧, i = 1, \dots, n$ be numbers.", r"\sum_{i=1}^n x_i \ge n"),
    (r"Suppose that $g(x) \ge 0$ for all ⟦negative¦nonnegative⟧ $x$.", r"g(-1) \ge 0"),
    (r"Set $u(x) = x, x ⟦\le¦\ge⟧ 0$.", "u(-1) = -1"),
    (r"Let ⟦¦$A$ be the set of $a$ that give⟧ $f(a) \le 1$.", r"f(a) \le 2"),
    (r"Suppose $d_i = d$ for all $i⟦¦: i \ne j⟧$.", r"\sum_{i=1}^K d_i = K d"),
    (r"Let $X_i$ be independent⟦¦ from $V$⟧.", r"\E[X_1 X_2] = \E[X_1] \E[X_2]"),
    (r"Let ⟦$B_i$¦$A$ and $\{B_i\}_{i=1}^n$⟧ be independent.", r"\E[B_1 B_2] = \E[B_1] \E[B_2]"),
    (r"⟦¦Let $P, Q \in \mathbb{R}$.⟧", r"(P - Q) f^2 \le P f^2"),
    (r"Set $s⟦_1¦⟧ \gets 0$.", r"s⟦_1¦⟧ \le 0"),
    (r"We aim at $\|x\|_⟦2¦*⟧ \le 1$.", CAUCHY_SCHWARZ),
]
# Links that stand by themselves.
CASES += [
    ("", link)
    for link in (
        r"\sup_{f \in F} (\E_P[f] - \E_⟦P¦Q⟧[f]) \le \sup_{f \in F} 0 \cdot \E_P[f]",
        r"\|J - G J\|_{\infty, \psi} \le \|J - H J\|_{\infty, \psi} ⟦+¦-⟧ \|H J - G J\|_{\infty, \psi}",
        r"\|f - h\|_{L^4}^2 \le ⟦2¦⟧ \|f - g\|_{L^4}^2 + 2 \|g - h\|_{L^4}^2",
        r"\sum_{i=1}^n a_i = a_l ⟦+¦-⟧ \sum_{i=1, i \ne l}^n a_i",
        r"\int 2 f(x) \mu(dx) = 2 \int f(x) ⟦\mu¦\nu⟧(dx)",
        r"(P_n - P)(f ⟦+¦⟧ g) = ⟦P_n f - P f +¦f⟧ (P_n - P) g",
        r"\langle ⟦u, v¦A, B⟧ \rangle \le \|⟦u¦A⟧\|_2 \|⟦v¦B⟧\|_2",
        r"\mathrm{vol}(B + ⟦C - D¦C - B⟧) = \mathrm{vol}(⟦B - D + C¦C⟧)",
        r"\sum_{i=1}^n \mathbb{1}_{X_i > 0} - ⟦n¦1⟧ \le 0",
        r"\E[2 Y \mid X, A = 1] = 2 \E[Y \mid X⟦¦ = 1⟧, A = 1]",
        r"\sum_{1 \le i, j \le n} a_i a_j = (\sum_{i=⟦1¦0⟧}^n a_i)^2",
        r"\lim_{u \downarrow t} G(u) = \lim_{u ⟦\searrow¦\uparrow⟧ t} G(u)",
        r"\Pr[A \cup_{j \in S} H_j] = \Pr[A \cup_{j \in ⟦S¦T⟧} H_j]",
        r"Q^2(s) - Q^1(s) \ge ⟦-|Q^1(s) - Q^2(s)|¦-1/4⟧",
        r"\|f\|_{H^1(X)} \le 2 ⟦\|f\|¦|f|⟧_{H^1(X)}",
        r"f(x) \Delta g(x) \le ⟦|f(x) \Delta g(x)|¦g(x) \Delta f(x)⟧",
        r"x_s \Delta x_t \le ⟦|x_s \Delta x_t|¦x_t \Delta x_s⟧",
        r"A(S)(x) + A(S)(⟦x¦y⟧) = ⟦2 A(S)(x)¦A(S)(x + y)⟧",
        r"\int_A f \, d\mu - \int_A f \, d⟦\mu¦\nu⟧ = 0",
        r"\|w^{\textit{a⟦v¦v,*⟧}} - w^{\textit{av}}\| = 0",
        r"M_{*, s} - M_{⟦*, s¦s, *⟧} = 0",
        r"I(X, Z; Y \mid B) - I(X⟦, Z;¦; Z,⟧ Y \mid B) = 0",
        r"\sum_{t=1}^T f(x_t) - f(x^*) = \sum_{t=1}^T f(x_t) - ⟦T¦1 \cdot⟧ f(x^*)",
        r"⟦(x - y)^T (x - y) = \|x - y\|^2¦(x - y)(x - y)^T = (x - y)^T (x - y)⟧",
        r"P(A \cup B) \le P(A) ⟦+¦-⟧ P(B)",
        r"\sum_{1 \le i < j \le n} (a_{ij} + b_j) = \sum_{1 \le i < j \le n} (b_⟦j¦i⟧ + a_{ij})",
        r"\sum_{\Delta_i > 0} (a_i + b_i) = \sum_{\Delta_i > 0} a_i + \sum_{\Delta_i ⟦>¦<⟧ 0} b_i",
        r"\int (f + ⟦g¦1⟧) d\mu = \int f d\mu + ⟦\int g d\mu¦1⟧",
        r"\int ⟦2¦f⟧ g \, d\mu = ⟦2¦f⟧ \int g \, d\mu",
        r"\frac{d}{dt} (f(t) g(t)) = f'(t) g(t) ⟦+¦-⟧ f(t) g'(t)",
        r"\nabla_w \frac1n \sum_{i=1}^n f_i(w) = \frac1n \sum_{i=⟦1¦2⟧}^n \nabla f_i(w)",
        r"\nabla_w \frac12 (w^\top x)^2 = ⟦(w^\top x) x¦\frac14 (\nabla_w w^\top x)^2⟧",
        r"E \mathbb{1}_{X > t} \cdot E \mathbb{1}_{X \le t} ⟦\ge¦=⟧ 0",
        r"y \frac{\partial g(t)}{\partial t}(z) = ⟦y¦z⟧ \frac{\partial g(t)}{\partial t}(⟦z¦y⟧) + 0",
        r"\mu(a, b] \cdot \nu(c, d] = ⟦\nu(c, d] \cdot \mu(a, b]¦\nu(a, b] \cdot \mu(c, d]⟧",
        r"S_t \, dB_t + ⟦S_t \, dB_t¦B_t \, dS_t⟧ = 2 S_t \, dB_t",
        r"(g \cdot d)^2 ⟦\ge 0¦= (g \cdot g)(d \cdot d)⟧",
        r"(b) + 1 \ge ⟦(b)¦b⟧",
        r"\sum_{t=1}^{10} 1 \wedge x_t^2 \le ⟦10¦1⟧",
        r"\Pr[E_t, X > 1] \le \Pr[⟦E_t¦E_t > 1⟧]",
        r"\E[2 X \mid \mathcal{E}, N > 1] = 2 \E[X \mid \mathcal{E}⟦¦ > 1⟧, N > 1]",
        r"\E_{x, ⟦x'¦y⟧ \sim D}[x] = \E_{x, ⟦x'¦y⟧ \sim D}[⟦x'¦y⟧]",
        r"\sum_{i, j \ne i} a_{ij}^2 ⟦\ge¦=⟧ 0",
        r"\inf_{⟦\beta¦b⟧, \xi \ge 0} ((⟦\beta¦b⟧ + 1)^2 + \xi) \ge 1",
        r"P_{ss'} - P_{⟦ss'¦s's⟧} = 0",
        r"K^{(ij)} - K^{(⟦ij¦ji⟧)} = 0",
        r"L_{0/1}(h) - L_{0⟦/1¦⟧}(h) = 0",
        r"\frac{d}{dt} L(t, w(t)) - \frac{⟦d¦\partial⟧}{⟦d¦\partial⟧ t} L(t, w(t)) = 0",
        r"\|W\|_{\square} - \|W\|⟦_{\square}¦⟧ = 0",
        r"\mathbf{P}(X > 1) - \math⟦bf¦bb⟧{P}(X > 1) = 0",
        r"\sum_{y \mid x} p(x, y) - \sum_{⟦y \mid x¦x \mid y⟧} p(x, y) = 0",
        r"x_1 ⟦- x_2 -¦- x_2 +⟧ \dots - x_n = x_1 - \sum_{k=2}^n x_k",
        r"<u, v> = <v, ⟦u¦v⟧>",
        r"\Pr(\bigcup_{i=1}^n A_i \cap B_i) \le \Pr(⟦\bigcup_{i=1}^n B_i¦B_i⟧)",
        r"\nabla_x f(x) - \nabla_⟦x f(x)¦y f(y)⟧ = 0",
        r"\min_x \max_y L - ⟦\min_x \max_y¦\max_y \min_x⟧ L = 0",
        r"\E⟦¦_S⟧[\sum_{i \in S} x_i] = \sum_{i \in S} \E⟦¦_S⟧[x_i]",
        r"\int_0^1 ⟦a b¦u v⟧ \, dx = \int_0^1 ⟦a¦u⟧ \, dx \int_0^1 ⟦b¦v⟧ \, dx",
        r"\langle e^{t ⟦c¦A⟧} x, y \rangle = \langle x, e^{t ⟦c¦A⟧} y \rangle",
        r"\frac{d}{dt} (e^{-t} ⟦c¦V⟧) = -e^{-t} ⟦c¦V⟧",
        r"\|u\|_{L^2 L^4} - \|u\|_{⟦L^2 L^4¦L^4 L^2⟧} = 0",
        r"x_1 + x_2 + \dots + x_{2n} = ⟦\sum_{i=1}^{2n} x_i¦x_1 + \sum_{k=1}^n x_{2k}⟧",
        r"\big| 2 |x| - 1 \big| \le 2 |x|⟦ + 1¦⟧",
        r"\log ⟦(1/2)¦\frac12⟧ \sum_{i=1}^2 e^{x_i} \le 0",
        r"\prod_{i=1}^n (1 + x_i)⟦ c¦/2⟧ = ⟦c¦\frac12⟧ \prod_{i=1}^n (1 + x_i)",
        r"\sum_{i=1}^n (i)(i + 1) = ⟦\sum_{i=1}^n (i + 1) i¦(i) \sum_{i=1}^n (i + 1)⟧",
        r"\Pr(A, B < 0) \le \Pr(A ⟦<¦>⟧ 0)",
        r"D_{KL}(Q \rVert P) ⟦\ge¦\le⟧ 0",
        r"\|x_t - x_⟦s¦t⟧\| \le \|x_t\| + \|x_s\|",
    )
]


def chosen(text, side):
    return "".join(
        part.split("¦")[side] if "¦" in part else part for part in text.replace("⟧", "⟦").split("⟦")
    )


@pytest.fixture
def last_link(tmp_path):
    def of(words, link):
        path = tmp_path / "paper.tex"
        then = "" if words.endswith(",") else "Hence"
        body = rf"\begin{{proof}} {words} {then} \[ {link} \] \end{{proof}}"
        path.write_text(PREAMBLE + body + r"\end{document}", encoding="utf-8")
        return bk.survey(path, jobs=1, cache=False).links[-1]

    return of


@pytest.mark.parametrize(("words", "link"), CASES, ids=range(len(CASES)))
def test_a_link_is_proved_only_as_the_paper_means_it(last_link, words, link):
    true, false = (last_link(chosen(words, side), chosen(link, side)) for side in (0, 1))
    assert true.finding.is_proved, (true, true.reason)
    assert not false.finding.is_proved, (false, false.uses, false.assumes)
    assert "A fault in boundkit" not in false.reason


def test_a_set_under_a_mean_is_only_guessed_to_be_constant(last_link):
    assert "S is a constant" in last_link("", r"\E[\sum_{i \in S} x_i] = \sum_{i \in S} \E[x_i]").assumes


@pytest.mark.parametrize("condition", [r"t \ne m", "t > m", r"t \ge m", r"t \le m", r"t \ge 2", r"t \in S"])
def test_a_condition_on_an_index_does_not_serve_under_a_sum(last_link, condition):
    words = f"Let $w_t = 0$ for ${condition}$. Then,"
    assert last_link(words, "w_t^2 = 0").finding.is_proved
    assert not last_link(words, r"\sum_{t=1}^T w_t^2 = 0").finding.is_proved


def test_the_function_of_a_bare_reason_is_a_guess(last_link):
    link = last_link("By convexity,", TANGENT)
    assert (link.finding, link.uses, link.assumes) == (
        "proved under guessed hypotheses",
        (),
        ("f is convex",),
    )


def test_a_proof_from_a_likely_fact_says_so(last_link):
    likely, sure = (
        last_link(rf"{words} $a \le c$.", r"2 a \le 2 c") for words in ("With probability $p$,", "Now")
    )
    assert likely.finding.is_proved
    assert "probability of those was not checked" in likely.reason
    assert (sure.finding, sure.reason) == ("proved", "")
