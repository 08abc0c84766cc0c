"""The stock phrases of proofs. Each link has a choice ⟦true¦false⟧ in it, or in its words."""

import re

import pytest

import boundkit as bk

PREAMBLE = r"\documentclass{article} \newcommand{\E}{\mathbb{E}} \begin{document}"

REGRET = r"\[ R \le \frac{D^2}{\eta} + \eta T. \]"
TAIL = r"\[ \Pr[X \ge t] \le e^{-\lambda t + \lambda^2}. \]"

CASES = [
    (r"Let $X'$ be ⟦an independent¦a⟧ copy of $X$.", r"\E[X X'] = (\E X)^2"),
    (r"Let $X'$ be an independent copy of $X$⟦¦ given $Z$⟧.", r"\E[X X'] = (\E X)^2"),
    (r"Let $Y$ have the same distribution as $X$.", r"\E[Y^2] = \E[X^⟦2¦3⟧]"),
    (r"Let $X, Y$ be i.i.d.\ variables.", r"\Pr[X > b] \Pr[Y > b] = \Pr[X > b]^⟦2¦3⟧"),
    (r"Let $X$ be a ⟦¦shifted ⟧Bernoulli random variable with parameter $p$.", r"\E[X^2] = p"),
    (r"Let $X$ be Poisson with mean $\lambda$.", r"\E[X^2] = \lambda^2 ⟦+ \lambda¦⟧"),
    (r"Let $X$ be exponential with rate $\lambda$.", r"\E[X] = ⟦1/¦⟧\lambda"),
    (r"Let $X$ be Gaussian with mean $\mu$ and variance $v$.", r"\E[X^2] = \mu^2 + v⟦¦^2⟧"),
    (r"Let $g_1, \dots, g_n$ be i.i.d. standard Gaussians.", r"\E[g_i^4] = ⟦3¦1⟧"),
    (r"Let $U$ be uniformly distributed on $[⟦0¦1⟧, 3]$.", r"\E[U^2] = 3"),
    (r"Let $\sigma$ be uniform on $\{⟦-1¦0⟧, 1\}$.", r"\E[\sigma] = 0"),
    (r"Let $\xi_i$ be ⟦i.i.d. ¦⟧random signs.", r"\E(\sum_{i=1}^n \xi_i)^2 = n"),
    (r"Let $Y$ be ⟦an unbiased¦a biased⟧ estimator of $\theta$.", r"\E[Y + 1] = \E[\theta] + 1"),
    (r"Let $M_t$ be a ⟦super¦sub⟧martingale with respect to $F_t$.", r"\E[M_{t+1} \mid F_t] \le M_t"),
    (r"Let $M_t$ be a ⟦¦local ⟧martingale.", r"\E[M_{t+1}] = \E[M_t]"),
    (r"Let $D_t$ be a martingale difference sequence adapted to $F_t$.", r"\E[2 D_t \mid F_{t⟦-1¦⟧}] = 0"),
    (r"Let $A$ and $B$ be ⟦disjoint¦independent⟧ events.", r"\Pr[A \cup B] = \Pr[A] + \Pr[B]"),
    (r"Let $G$ be the event that $X > t$⟦¦ and $Y > t$⟧.", r"\Pr[G] = \Pr[X > t]"),
    (r"Let $U$ be an orthogonal ⟦¦projection ⟧matrix.", r"\|U x\|_2^2 = \|x\|_2^2"),
    (r"Let $P$ be ⟦an orthogonal¦a⟧ projection matrix.", r"\|P x\|_2^2 = x^\top P x"),
    (r"Let $w$ be the ⟦¦Bregman ⟧projection of $y$ onto $K$, and $u \in K$.", r"\|w - u\| \le \|y - u\|"),
    (r"Let $x_i$ have norm at most $R$.", r"\|x_i\|^2 \le R⟦^2¦⟧"),
    (r"Let $\ell : H \times Z \to [⟦0¦-1⟧, 1]$.", r"\ell(h, z)^2 \le \ell(h, z)"),
    (r"Suppose that $\ell$ takes values in $[0, ⟦1¦2⟧]$.", r"\ell(h, z)^2 \le \ell(h, z)"),
    (r"Let $X, Y$ be ⟦independent ¦⟧r.v.'s with mean $0$.", r"\E[X Y] = 0"),
    (r"Let $X, Y$ be drawn ⟦i.i.d. ¦⟧from $P$.", r"\E[X Y] = \E[X] \E[Y]"),
    (r"Let $X$ be a $[0, ⟦1¦2⟧]$-valued random variable.", r"\E[X^2] \le \E[X]"),
    (r"Let $X, Y$ be ⟦independent ¦⟧Poisson variables with mean $m$.", r"\E[X Y] = m^2"),
    (r"Let $f$ satisfy $\|f\|_⟦\infty¦2⟧ \le M$.", r"f(x)^2 \le M^2"),
    (r"Let $p, q \in \Delta(N)$.", r"\sum_{j=1}^N (p(j) ⟦-¦+⟧ q(j)) = 0"),
    (r"Let $\ell_t \in [0, ⟦1¦2⟧]^N$.", r"\sum_{i=1}^N \ell_t(i)^2 \le N"),
    (r"Suppose that $\hat b$ ⟦minimizes¦maximizes⟧ $Q(b)$.", r"Q(\hat b) \le Q(c)"),
    (r"Let $a_1 ⟦\ge a_2 \ge \dots \ge¦\ge a_3 \ge \dots \ge⟧ a_n$.", r"\sum_{i=1}^n a_i \le n a_1"),
    (r"Let $a_1 \ge \dots \ge a_n$.", r"\sum_{i=k}^n a_i x_i^2 ⟦\le¦\ge⟧ a_k \sum_{i=k}^n x_i^2"),
    (r"Let $a_1 ⟦\ge \dots \ge¦\le \dots \le⟧ a_n \ge 0$.", r"\sum_{i=1}^n |a_i| = \sum_{i=1}^n a_i"),
    (r"By ⟦convexity¦concavity⟧,", r"f((x + y)/2) \le (f(x) + f(y))/2"),
    (r"By ⟦¦pairwise ⟧independence of the $g_i$,", r"\E \prod_{i=1}^n e^{g_i} = \prod_{i=1}^n \E e^{g_i}"),
    ("", r"\E_{i \sim p} \ell_i = \sum_{j=1}^n p_j \ell_j⟦¦^2⟧"),
    ("", r"\E_{I_t \sim p_t} [\ell_t(I_t)] = \sum_{j=1}^n p_{t⟦¦-1⟧}(j) \ell_t(j)"),
    ("", r"\E_{a \sim \pi(\cdot | s)} [Q(s, a)] = \sum_a \pi(a | s⟦¦'⟧) Q(s, a)"),
    (
        r"Let $i$ be drawn uniformly from $\{1, \dots, n\}$.",
        r"\E_i [f_i(x)] = \frac{1}{⟦n¦m⟧} \sum_{j=1}^n f_j(x)",
    ),
    (r"Let $X, Y$ be independent r.v.'s with mean $a$⟦¦ and $b$⟧.", r"\E[X] = \E[Y]"),
    (r"Let $X$ and $Y$ be Poisson with means $a$⟦¦, $b$⟧.", r"\E[Y] = a"),
    (r"Let $X$ and $Y$ be drawn independently from $P$⟦¦ and $Q$⟧.", r"\E[X] = \E[Y]"),
    (r"Let $X$ be Poisson with mean $\lambda$⟦¦, truncated at $M$⟧.", r"\E[X] = \lambda"),
    (r"⟦Let¦Given $Z$, let⟧ $X'$ be an independent copy of $X$.", r"\E[X X'] = (\E X)^2"),
    (r"Let $G$ be the event that $X > t$⟦¦, and that $Y > t$⟧.", r"\Pr[G] = \Pr[X > t]"),
    (r"Suppose that $\hat b$ minimizes $Q(b)$⟦¦ for $b \in B$⟧.", r"Q(\hat b) \le Q(c)"),
    (r"Let $h : X \to \{0, 1\}$.⟦¦ Now let $h : X \to \mathbb{R}$.⟧", r"h(x)^2 = h(x)"),
    (r"Let $\ell : Z \to [0, 1]$.⟦¦ Now let $\ell$ be the hinge loss.⟧", r"\ell(z) \le 1"),
    (r"Let $f : [0, 1] \to [0, 1]$.", r"f(⟦1/2¦2⟧) \le 1"),
    (r"Assume $|f| \le 1$⟦¦ on $[-1, 1]$⟧.", r"f(2) \le 1"),
    (r"Let $b$ be drawn uniformly from $[0, ⟦2¦n⟧]$.", r"3 \E[b^2] = ⟦2¦n⟧^2"),
    (r"Let $f$ be ⟦smooth¦concave⟧. By convexity,", r"f((x + y)/2) \le (f(x) + f(y))/2"),
    (r"Let $X, Y$ be i.i.d.⟦¦ and let $u = X + 3Y$.⟧", r"\Pr[X > u] = \Pr[Y > u]"),
    (r"Let $D_t$ be a martingale difference sequence and $\tau$ a stopping time.", r"\E[D_⟦t¦\tau⟧] = 0"),
    (r"Let $⟦n > 1¦\Delta_n$ be a cell, $n > 1⟧$ and $p \in \Delta_n$.", r"\sum_{i=1}^n p_i = 1"),
    (r"Let $a_1 \ge \dots \ge a_r > 0$.", r"\sum_{i=1}^⟦r¦n⟧ |a_i| = \sum_{i=1}^⟦r¦n⟧ a_i"),
    (r"Let $p \in \Delta_n$.", r"\E_{i \sim p} \ell_i = \sum_{j=1}^⟦n¦k⟧ p_j \ell_j"),
    (
        r"Let $i$ be drawn uniformly from $\{1, \dots, n\}$ and $⟦z¦y⟧ = x - \nabla f_i(x)$.",
        r"\E_i [f_i(y)] = \frac1n \sum_{j=1}^n f_j(y)",
    ),
    (
        r"Let $X_1, \dots, X_n$ be i.i.d. with $\E[X_i] = 0$ and $\E[X_i^2] = v$.",
        r"\E[(X_1 + 1)^2] = v + ⟦1¦2⟧",
    ),
    (r"Let $v$ be a subgradient of $g$ at $x$.", r"g(y) \ge g(x) + v^T (⟦y - x¦x - y⟧)"),
    (rf"For any $\eta ⟦> 0¦\in (0, 1)⟧$, {REGRET} Setting $\eta = D/\sqrt{{T}}$,", r"R \le 2 D \sqrt{T}"),
    (rf"For any $\eta > 0$, {REGRET} Optimizing over $\eta$,", r"R \le ⟦2¦⟧ D \sqrt{T}"),
    (rf"Let $\lambda ⟦> 0¦\in (0, 1)⟧$. Then {TAIL} Minimizing this,", r"\Pr[X \ge t] \le e^{-t^2/4}"),
    (rf"Then {TAIL} The optimal choice is $\lambda^* = t/⟦2¦3⟧$, so,", r"\Pr[X \ge t] \le e^{-t^2/4}"),
    (r"Let $X_1, \dots, X_n \in [0, 1]$ be ⟦i.i.d.¦random⟧ variables.", r"\E[X_i^2] = \E[X_1^2]"),
    (
        r"Let $x^*$ be a minimizer of the $L$-smooth function $f$⟦¦ over $K$⟧.",
        r"\|\nabla f(x)\| \le L \|x - x^*\|",
    ),
    (
        r"Let $\delta \in (0, 1)$. For all $t > 0$, \[ \Pr[X \ge t] \le e^{-t}. \] So,",
        r"\Pr[X \ge \log(⟦1¦\hat\sigma⟧/\delta)] \le \delta⟦¦/\hat\sigma⟧",
    ),
    (
        r"Assume $\|\nabla f(u) - \nabla f(v)\| \le L \|u - v\|$ for all $u, v \in ⟦\mathbb{R}^d¦K⟧$.",
        r"f(y) \le f(x) + \langle \nabla f(x), y - x \rangle + \frac{L}{2} \|y - x\|^2",
    ),
    (
        r"Let $f_1, \dots, f_n$ be ⟦convex¦smooth⟧.",
        r"f_i(x) + \langle \nabla f_i(x), y - x \rangle \le f_i(y)",
    ),
    (
        r"Assume $\E_\xi \|\nabla F(x; \xi)\|^2 \le G^2$ for all $x$.",
        r"\sum_{t=1}^T \E \|\nabla F(x_{t⟦¦+1⟧}; \xi_t)\|^2 \le T G^2",
    ),
    (
        r"Assume $\sum_{i=1}^n \|\nabla f_i(x) - \nabla f(x)\|^2 \le c$ for ⟦all¦some⟧ $x$.",
        r"\sum_{i=1}^n \E \|\nabla f_i(x_t) - \nabla f(x_t)\|^2 \le c",
    ),
    (r"For all $h$, $\E[g(h)] \le 1$. Taking $h = ⟦3¦\hat w⟧$,", r"\E[g(⟦3¦\hat w⟧)] \le 1"),
    (rf"⟦We have¦Since $\eta \le 1/L$,⟧ {REGRET} Optimizing over $\eta$,", r"R \le 2 |D| \sqrt{T}"),
    (rf"We have {REGRET} Optimizing over $\eta ⟦> 0¦\le 1/L⟧$,", r"R \le 2 |D| \sqrt{T}"),
    (
        r"Assume $\E_\xi[g(x, \xi)] \le G$ for all $x$. Let $x_t = x_{t-1} - g(x_{t-1}, \xi_{t⟦-1¦⟧})$.",
        r"\E[g(x_t, \xi_t)] \le G",
    ),
    (
        r"Let $f : ⟦\mathbb{R}^d¦K⟧ \to \mathbb{R}$ be $L$-smooth. Let $z = \arg\min_x f(x)$.",
        r"\|\nabla f(y)\| \le L \|y - z\|",
    ),
    (r"Let $z = \arg\min_x f(x)$⟦¦ subject to $Ax = b$⟧.", r"f(z) \le f(y)"),
    (r"Use (1) with $t = a + b$. Now for $t = a - b$,", r"⟦t + b = a¦b t = 0⟧"),
    (r"Let $x(t)$ be the state.", r"x^\top(t - s) v = ⟦v^\top x(t - s)¦-x^\top(s - t) v⟧"),
    (
        r"Let $⟦A¦A(z)⟧$ be a matrix.",
        r"A^\top(z + h) v + A^\top(z - h) v = A^\top(z + y) v + A^\top(z - y) v",
    ),
    (r"Let $w = g_i$ and $⟦z¦y⟧ = w + 1$.", r"\E_{i \sim p}[y a_i] = \sum_{i=1}^n p_i y a_i"),
    (
        r"Assume $\E_{\xi \sim P}[g(x, \xi)] \le G$ for all $x$. Let $\xi_t \sim ⟦P¦Q⟧$.",
        r"\E[g(x_t, \xi_t)] \le G",
    ),
    ("", r"\mu_j \le \⟦max¦min⟧_i \mu_i"),
    ("", r"⟦t¦\alpha⟧^2 \le \sum_{i=1}^t i^2"),
]


def last_link(folder, text):
    path = folder / "paper.tex"
    path.write_text(rf"{PREAMBLE} \begin{{proof}} {text} \end{{proof}} \end{{document}}", encoding="utf-8")
    return bk.survey(path, jobs=1, cache=False).links[-1]


@pytest.mark.parametrize(("words", "link"), CASES, ids=range(len(CASES)))
def test_a_phrase_gives_its_facts_and_no_more(tmp_path, words, link):
    text = rf"{words} {'' if words.endswith(',') else 'Then'} \[ {link} \]"
    true, false = (last_link(tmp_path, re.sub("⟦(.*?)¦(.*?)⟧", side, text)) for side in (r"\1", r"\2"))
    assert true.finding.is_proved, (true, true.reason)
    assert not false.finding.is_proved, (false, false.uses, false.assumes)
    assert "A fault in boundkit" not in false.reason


def test_a_sum_whose_terms_have_another_index_is_suspect(tmp_path):
    def link(index):
        words = r"Let $x_{t+1} = x_t + g_t$ and $x_0 = 0$. Then"
        return last_link(tmp_path, rf"{words} \[ x_t = \sum_{{s=0}}^{{t-1}} g_{index} \]")

    assert link("s").finding != "suspect"
    assert link("t").finding == "suspect"
    assert link("t").counterexample


def test_a_sum_of_a_constant_term_is_not_suspect(tmp_path):
    assert last_link(tmp_path, r"\[ \sum_{s=1}^t g_t = t g_t \]").finding.is_proved
    assert last_link(tmp_path, r"\[ \sum_{s=1}^t g_s \le \sum_{s=1}^t c_n \]").finding == "open"
