"""Which facts the survey has for a link, and what it takes each display for. No prover runs here."""

import gzip

import pytest

from boundkit.errors import BoundkitError
from boundkit.papers.survey import read_paper
from boundkit.papers.survey.documents import papers_named
from boundkit.papers.survey.findings import SurveyedDisplay
from boundkit.syntax.printer import to_text

LINK = r"\[ f(x) + a + h + n + X + w_t \le 9 \]"


@pytest.fixture
def read(tmp_path):
    def of(body):
        (tmp_path / "a.tex").write_text(
            f"\\documentclass{{book}}\\begin{{document}}\n{body}\n\\end{{document}}"
        )
        return read_paper(next(papers_named(tmp_path / "a.tex")))[0]

    return of


def _under_conditions(fact, in_force):
    unmet = [to_text(each.node) for each in fact.hypotheses if each not in in_force]
    return " implies ".join([*unmet, to_text(fact.node)])


@pytest.fixture
def facts(read):
    """Those in force at a link after the text, each under its unmet conditions."""

    def of(before):
        question = read(f"{before} {LINK}").questions[-1]
        stated = (_under_conditions(fact, question.facts) for fact in question.facts)
        return {text for text in stated if not text.endswith("is a function")}

    return of


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (r"Let $f$ be convex, and let $h > 0$.", "f is convex; h > 0"),
        (r"Let $S = (z_1, \dots, z_n) \sim \mathcal D^n$.", "S = tuple(z_k for k in [n]); S ~ D_cal^n"),
        (r"Define the vector $v = a + b$.", "v is a vector; v = a + b"),
        (r"Let $f$ be smooth with parameter $L > 0$.", "f is L-smooth; L > 0"),
        (r"Let $f$ be a function whose gradient is $L$-Lipschitz.", "f is L-smooth"),
        (r"Let $(a_t)$ be a positive, decreasing sequence.", "a_t > 0 for all t; a_t >= a_(t + 1) for all t"),
        (r"The rewards $r_t$ lie in $[0, 1]$.", "0 <= r_t; r_t <= 1"),
        (r"Suppose that $f$ is bounded below by $c$.", "f(u) >= c for all u"),
        (r"By the $L$-smoothness of $f$, all is well.", "f is L-smooth"),
        (r"By the convexity of $f$ in its first argument, all is well.", ""),
        (r"We do not use the convexity of $f$.", ""),
        (r"Since $z$ minimizes $f$, all is well.", "z in argmin(f(u) for u)"),
        (r"Recall from Lemma 3 that $a \le h$.", "a <= h"),
        (r"It is easy to verify that $a \le h$.", "a <= h"),
        (r"It remains to verify that $a \le h$.", ""),
        (r"To show that $a \le h$, we write $c = a^2$.", "c = a^2"),
        (r"The bound is minimized at $h = 1/n$.", "h = 1/n"),
        (r"Take any vectors $x, y$, as before.", "x is a vector; y is a vector"),
        (r"Recall that $g_t \le G$ for all $t$, which bounds the sum.", "g_t <= G for all t"),
        (r"Suppose that $|g_t| \le G$ for every round $t \in [T]$.", "|g_t| <= G for all t in [T]"),
        (r"Assume $\forall t$, $g_t \le 1$.", "g_t <= 1 for all t"),
        (r"Let $f$ be a new, strictly convex loss.", "f is convex"),
        (r"We study an $L$-smooth function $f$ of one variable.", "f is L-smooth"),
        (r"Let $\{f_t\}_{t=1}^T$ be a sequence of convex functions.", "f_t is convex"),
        (r"The steps $a_t$ are decreasing.", "a_t >= a_(t + 1) for all t"),
        (r"Let $n$ be the number of arms.", "n >= 0; n is an integer"),
        (r"Let $a$ denote $2b$, and write $c$ for $b^2$.", "a = 2*b; c = b^2"),
        (r"We denote $b + 1$ by $a$.", "a = b + 1"),
        (r"Let $f$ be $L$-smooth and bounded from below by $c$.", "f is L-smooth; f(u) >= c for all u"),
        (r"Let Assumptions 1 and 2 hold and $h \le 1$.", "h <= 1"),
        (r"Let Assumption 1 hold or $h \le 1$.", ""),
        (r"Let $f$ be convex or bounded from below by $c$.", ""),
        (r"Since $a + b$ is at most $c$, all is well.", "a + b <= c"),
        (r"Let $f: \mathbb{R}^d \to \mathbb{R}$. Let $z$ be a minimizer of $f$.", "z in argmin(f(u) for u)"),
        (r"Let $z$ be a maximiser of $f$ over $K$.", "z in argmax(f(u) for u in K)"),
        (r"Let $a > 0$; we want to show that $a < 1$.", "a > 0"),
        (r"This is not tight, since $a \le 2.$ Hence $b \le 3$.", "a <= 2; b <= 3"),
        (r"If $a > 0$, then $b > a$.", "a > 0 implies b > a"),
        (r"The sum $\sum_i a_i$ is positive.", "sum(a_i for i) > 0"),
        (
            r"Assume $f$ is convex and $L$-Lipschitz over the convex set $K$.",
            "f is convex on K; f is L-Lipschitz on K; K is a convex set; K is a set",
        ),
        (r"Let $f$ be strongly convex with parameter $m$.", "f is m-strongly convex"),
        (r"Suppose $f$ has an $L$-Lipschitz gradient.", "f is L-smooth"),
        (r"Suppose $\nabla f$ is $L$-Lipschitz.", "f is L-smooth"),
        (r"Take the convex function $f(x) = 1/x, x > 0$.", "f is convex; f(x) = 1/x for all x > 0"),
        (r"Let $x^0 \in R^d$.", "x^(0,) in reals^d"),
        (r"\begin{proof}The case $n = 0$ is trivial.", ""),
        (r"For any $x$, let $y = 2x$.", "y = 2*x"),
        (r"For every $e_0$ there is an $n$ such that $n \ge 1/e_0$.", "n >= 1/e_0"),
        (r"Let $a \le 1/t$, then for all $t$ we have $b_t \le a$.", "a <= 1/t; b_t <= a for all t"),
        (r"The regret up to time $T$ is at most $c$.", ""),
        (r"Let $z$ be a minimizer of $f$.", "z in argmin(f(u) for u)"),
        (r"Denote by $z$ a global minimizer of $f$.", "z in argmin(f(u) for u)"),
        (
            r"Let $X$ be a random variable with mean $m$ and variance $v$.",
            "X is random; E[X] = m; Var[X] = v",
        ),
        (r"Let $X$ be a random variable taking values in $[0, 1]$.", "X is random; 0 <= X; X <= 1"),
        (r"Let $u$ be a unit vector.", "‖u‖ = 1; u is a vector"),
        (r"The $X_i$'s are independent.", "X_i are independent"),
        (r"Let $B$ be an upper bound on $|a|$.", "|a| <= B"),
        (r"The set $K$ is convex.", "K is a set; K is a convex set"),
        (r"Let $H$ be a finite hypothesis class.", "H is finite; H is a set"),
        (r"Let $g_t \in \partial f(x_t)$.", "g_t is a subgradient of f at x_t"),
        (r"Let $p \in \Delta_K$, the simplex.", "p in Delta_K; p in reals^K; p is a probability vector"),
        (r"Let $x \in \Delta_K$.", "x in Delta_K"),
        (r"We have $a < 1$ (otherwise there is nothing to prove).", "a < 1"),
        (r"Let $f$ be the negative entropy function.", ""),
        (r"We have $a < 1$ (with high probability).", ""),
        (r"Suppose $X$ has mean $m$, and let $v$ be the variance $s$.", "E[X] = m; v = s"),
        # None of these says that anything is so.
        (r"We remove the assumption that $x \le 1$.", ""),
        (r"In practice $x \le 1$.", ""),
        (r"We stop as soon as $x \le 1$.", ""),
        (r"At least one arm has $a_i \le 1$.", ""),
        (r"Let $S$ be the indices with $a_i \le 1$.", ""),
        (r"We distinguish the cases $x \le 1$ and $x > 5$.", ""),
        (r"Suppose $x \le 1$. This gives a contradiction.", ""),
        (r"The sum of $x$ and $y$ is positive.", ""),
        (r"Let $X \overset{d}{=} Y$.", ""),
        (r"Previous work requires $h \le 1$.", ""),
        (r"The problem is constrained. Let $z$ be a minimizer of $f$.", ""),
        (r"Let $f$ be a locally convex function.", ""),
        (r"Let $f$ be convex in its first argument.", "f(dot, z) is convex for all z"),
        (r"Let $x$ be a convex combination.", ""),
        (r"The gradient of $f$ is $L$-Lipschitz.", ""),
        (r"$X$ and $Y$ are independent given $Z$.", ""),
        (r"$X$ and $Y$ are pairwise independent variables.", ""),
        (r"A function $f$ is convex if its graph lies below its chords.", ""),
        (r"If $f$ is convex, the method converges.", ""),
        (r"If the method halts, $a \le 1$.", ""),
        (r"With high probability, $a \le 1$.", ""),
        (r"The event that $X > 0$ is rare.", ""),
        (r"Then $x > 0$ unless the method halts.", ""),
        (r"Either $a < 0$, or $a > 1$.", ""),
        (r"We have $a < 0$ or $a > 1$.", ""),
        (r"So $a < 1$ does not hold.", ""),
        (r"Sum from $t = 1$ to $t = T$.", ""),
        (r"Count the number of rounds with $a_t > 1$.", ""),
        (r"\begin{figure}\caption{Here $a = 2b$.}\end{figure}", ""),
    ],
)
def test_prose_gives_only_what_it_asserts(facts, words, expected):
    assert facts(f"{words} Now") == set(filter(None, expected.split("; ")))


def algorithm(lines):
    return (
        rf"\begin{{algorithm}}\begin{{algorithmic}}{lines}\end{{algorithmic}}\end{{algorithm}}\section{{B}}"
    )


UPDATE = r"\State $w_{t+1} \gets w_t - g_t$"


@pytest.mark.parametrize(
    ("before", "fact", "is_in_force"),
    [
        (algorithm(UPDATE), "w_(t + 1) = w_t - g_t", True),
        (algorithm(rf"\If{{$g_t > 0$}} {UPDATE} \EndIf"), "w_(t + 1) = w_t - g_t", False),
        (algorithm(r"\State $n \gets n + 1$"), "n = n + 1", False),
        (r"\section{Setting} Assume that $f$ is convex. \section{B}", "f is convex", True),
        (r"\section{Introduction} We study a convex function $f$. \section{B}", "f is convex", True),
        (r"\section{Introduction} Others use a convex function $f$. \section{B}", "f is convex", False),
        (r"\section{A} Throughout, let $f$ be convex. \section{B}", "f is convex", True),
        (r"\section{A} Assume that $f$ is convex. \section{B}", "f is convex", False),
        (r"\chapter{A}\section{Setting} Assume that $f$ is convex. \chapter{B}", "f is convex", False),
        (
            r"\begin{lemma}\label{a}Let $a < 1$. Then $b < 1$.\end{lemma}"
            r"\begin{lemma}Under the assumptions of Lemma \ref{a}, $c < 1$.\end{lemma}\begin{proof}",
            "a < 1",
            True,
        ),
        (
            r"\begin{lemma}Assume the following:\begin{itemize}\item $a + b < 1$. \item $b < c$.\end{itemize}"
            r"Then $c < 1$.\end{lemma}\begin{proof}",
            "a + b < 1",
            True,
        ),
        (r"\begin{lemma}The step size $h = 1/L$ gives $a < h$.\end{lemma}\begin{proof}", "h = 1/L", True),
        (r"\begin{lemma}The step size $h = 1/L$ gives $a < h$.\end{lemma}\begin{proof}", "a < h", False),
        (r"\begin{lemma}There is a point with $f(x) < 1$.\end{lemma}\begin{proof}", "f(x) < 1", False),
        (r"\begin{lemma}There is a constant $a < 1$ that works.\end{lemma}\begin{proof}", "a < 1", False),
        (r"\begin{lemma}Then $f(x) = x^2$ is convex.\end{lemma}\begin{proof}", "f(x) = x^2", True),
        (r"\begin{lemma}Then $f(x) = x^2$ is convex.\end{lemma}\begin{proof}", "f is convex", False),
        (r"\begin{lemma}Choosing $h = 1$ gives $a < h$. So $b < h$.\end{lemma}\begin{proof}", "a < h", False),
        (r"\begin{lemma}The runs for $h > 0$ satisfy $a < h$.\end{lemma}\begin{proof}", "a < h", False),
        (r"\begin{lemma}There is $a$ for $h > 0$ such that $a < h$.\end{lemma}\begin{proof}", "a < h", False),
        (
            r"\begin{lemma}If $a_i < 1$ for each $i$, then $b < 1$.\end{lemma}\begin{proof}",
            "a_i < 1 for all i",
            True,
        ),
        (r"\begin{lemma}Then the error $a \le 1$.\end{lemma}\begin{proof}", "a <= 1", False),
    ],
)
def test_how_far_a_fact_reaches(facts, before, fact, is_in_force):
    assert (fact in facts(before)) == is_in_force


@pytest.mark.parametrize(
    ("body", "findings"),
    [
        (r"Then the method with input $n$ satisfies \[ R + 1 \le n \]", "open"),
        (r"Taking expectations, we get \[ a + b \le c \]", "open"),
        (r"We apply the assumed bound to obtain that \[ a + b \le c \]", "open"),
        (r"We treat the case when the arm leaves: \[ a + b \le c \]", "open"),
        (r"Choose $b$ such that \[ a + b \le c \]", "a premise"),
        (r"Consider \[ a + b \le c \]", "open"),
        (r"Assume that \[ a + b \le c \] and \[ a + c \le d \]", "a premise; a premise"),
        (r"Let $x_1 > 0$. We will show that the update rule \[ x_{t+1} = x_t / 2 \]", "a definition"),
        (r"We define the regret as \[ R^{\mathrm{dyn}} = a - b \]", "a definition"),
        (r"\begin{proof} Hence \[ R = a - b \]\end{proof}", "open"),
        (r"Let $r > 0$. We define the reward by \[ r = a - b \]", "a definition"),
        (
            r"Let $r, q > 0$. We use the following notation: \[ r = a \] \[ q = b \]",
            "a definition; a definition",
        ),
        (r"Let $r > 0$. The reward is then given by \[ r = a - b \]", "open"),
        (r"Taking the trace provides us with \[ a + b = c \]", "open"),
        (r"Define \[ E = \{ X > 1 \} \]", "a definition"),
    ],
)
def test_what_a_display_is_taken_for(read, body, findings):
    displays = [item for item in read(body).contents if isinstance(item, SurveyedDisplay)]
    assert "; ".join(link.finding for display in displays for link in display.links) == findings


@pytest.mark.parametrize(
    ("between", "reading"),
    [
        ("", "b <= c"),
        ("and, by convexity,", "b <= c"),
        ("so that $2d$", "2*d <= c"),
        ("while the second term", None),
    ],
)
def test_a_chain_goes_on_in_the_next_display(read, between, reading):
    (link,) = read(rf"\[ a \le b \] {between} \[ \le c \]").contents[-1].links
    assert (link.reading or None) == reading


@pytest.mark.parametrize(
    "reasons",
    [
        r"where the first inequality uses $p < 1$, and the second \eqref{q}.",
        r"where (b) follows from \eqref{q}, and (a) from $p < 1$.",
    ],
)
def test_each_link_gets_its_own_reason_first(read, reasons):
    chain = r"\[ a = b \overset{(a)}{\le} c \overset{(b)}{\le} d \]"
    questions = read(rf"\[ q < 2 \label{{q}} \] So {chain} {reasons}").questions
    assert [to_text(question.named[0].node) for question in questions[-2:]] == ["p < 1", "q < 2"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF-1.5\0", "is a PDF"),
        ("a.gz", gzip.compress(b"%PDF-1.5\0", mtime=0), "is a PDF"),
        ("a.zip", b"", "empty"),
    ],
)
def test_what_holds_no_sources_is_named_for_what_it_is(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BoundkitError, match=cause):
        next(papers_named(tmp_path / name))


def test_a_sentence_past_the_limit_is_passed_over(facts):
    assert facts("Let $a > 0$ " + "and so on " * 10 + "hold. Now") == {"a > 0"}
    assert facts("Let $a > 0$ " + "and so on " * 300 + "hold. Now") == set()


@pytest.mark.parametrize(
    ("words", "is_particular", "is_by_chance"),
    [
        (r"Let $a_t \le 1$.", False, False),
        (r"Let $a_t \le 1$ for some $t$.", True, False),
        (r"Let $t$ be the first round. So $a_t \le 1$.", True, False),
        ("Let $t$ be the first round.\n\n" + r"So $a_t \le 1$.", False, False),
        (r"For odd $t$ we have \[ a_t \le 1 \]", True, False),
        (r"We have \[ a_t \le 1 \] for large $t$.", True, False),
        (r"Assume by induction that $a_t \le 1$.", True, False),
        (r"Let $a_t \le 1$ with probability $1/2$.", True, True),
        (r"\begin{proof}We work on the event $A$. There, \[ a_t \le 1 \]", False, True),
    ],
)
def test_a_fact_knows_what_limits_it(read, words, is_particular, is_by_chance):
    (fact,) = (f for f in read(f"{words} Then {LINK}").questions[-1].facts if to_text(f.node) == "a_t <= 1")
    assert ("t" in fact.particular, fact.is_by_chance) == (is_particular, is_by_chance)


@pytest.mark.parametrize(
    ("body", "reading"),
    [
        (r"\[ \sum_t h a_t = 0 \] with $h = 1/t$.", "sum(h*a_t for t) = 0 «where h depends on t»"),
        (r"\[ \sum_t h a_t = 0 \] with $h = 1/T$.", "sum(h*a_t for t) = 0"),
        (r"Let $z \in \mathbb{C}$. Then \[ z^2 \ge 0 \]", "z^2 >= 0 «of numbers that are not real»"),
    ],
)
def test_a_link_keeps_what_no_try_may_leave_out(read, body, reading):
    assert read(body).questions[-1].link.reading == reading
