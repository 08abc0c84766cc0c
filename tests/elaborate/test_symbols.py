"""What each symbol is taken for. A claim that is true in one reading only must not be proved in another."""

import pytest

import boundkit as bk
from boundkit.elaborate.display import show
from boundkit.elaborate.problem import Problem
from boundkit.syntax.reading import read_together


def problem(claim, *given):
    return Problem(*read_together(claim, given))


def status(claim, *given):
    return bk.check(claim, given=given, timeout=30).status


SAMPLE = "D is a distribution", r"$S = (z_1, \dots, z_m)$", r"$\ell, A$ are functions"


@pytest.mark.parametrize(
    ("left", "right", "given", "is_same"),
    [
        (r"\mathbb{E}\left[ X^{2} \right]", r"\mathbb E\bigl(X^2\bigr)", (), True),
        (r"\sum_{i=1}^n x_i", r"\sum_{t \in [n]} x_t", (), True),
        (r"\beta_1(n)", r"\beta_1", (), True),
        (r"\mathbb{E}[c]", "c", ["c is a constant"], True),
        (r"\mathbb{E}[c]", "c", (), False),
        (r"\mathbb{E}[X] \mathbb{E}[Y]", r"Y \mathbb{E}[X]", ["X is random"], False),
        (r"\mathbb{E}[X \mid \mathcal{F}]", r"\mathbb{E}[X]", ["X is random"], False),
        (r"\mathbb{E}_P[X]", r"\mathbb{E}_Q[X]", (), False),
        (r"\mathbb{E}[\mathbb{E}_t[X]]", r"\mathbb{E}_t[X]", (), False),
        (r"\mathbb{E}_{S \sim D^m}[\hat R(h)]", r"\hat R(h)", (), False),
        (r"\beta(n)", r"\beta(m)", (), False),
        (r"\sum_{i=1}^2 \Pr[\text{arm i wins}]", r"2 \Pr[\text{arm i wins}]", (), False),
        (r"\sum_{t=1}^2 \mathrm{err}(t)", r"2 \, \mathrm{err}(t)", (), False),
        (r"x^\top A y", r"y^\top A x", (), False),
    ],
)
def test_terms_are_one_only_where_they_are_one_quantity(left, right, given, is_same):
    first, second = problem(rf"${left} \le {right}$", *given).links[0].sides
    assert (first is second) == is_same


@pytest.mark.parametrize(
    ("claim", "given", "phrase"),
    [
        (r"R(A_S) \le 1", (), "'R is a function'"),
        (r"\mathbb{E}[XY] = \mathbb{E}[X] \mathbb{E}[Y]", ["X is random"], "'Y is random'"),
        (r"\Pr[A] \le 1/2", (), "'A is an event'"),
        (r"\|A B x\| = \|B A x\|", (), "a number, a vector or a matrix"),
        (r"\sum_i a_i \ge 0", (), "what i runs over"),
        (r"\sup_{p \in \Delta} \sum_{i=1}^n p_i \le 1", [r"$\Delta$ is a set"], "may depend on p"),
        (r"\mathbb{E}_{S \sim D^m}[\ell(\hat h, z_1)] \le 1", SAMPLE, "may depend on S"),
        (r"\frac{d}{dx}(x y) = y", ["y = x^2"], "may depend on the one that varies"),
    ],
)
def test_an_obstacle_names_what_is_missing(claim, given, phrase):
    assert any(phrase in obstacle for obstacle in problem(claim, *given).obstacles)


def test_a_hypothesis_with_no_bearing_leaves_a_claim_about_numbers():
    assert problem("x <= 1", "x < 0", "R(h) <= 1", "f is convex", "beta_1(n) > 0").is_scalar
    assert not problem("x <= 1", "x <= R(h)").is_scalar
    assert problem("x_i <= x_j").is_scalar
    assert not problem("x_i <= x_j", "i = j").is_scalar


@pytest.mark.parametrize(
    ("claim", "given", "needed"),
    [
        (r"\eta_T \le 1", [r"$\eta_t > 0$ for all $t$"], r"$\eta_t = 1/t$ for all $t$"),
        (r"\sum_{t=1}^T a_t \ge 0", [], r"a_t \ge 0"),
        (r"\sum_{i=1}^k p_i \le 1", [], "p is a probability vector"),
        (r"\eta_T \le \eta_1", ["T >= 1"], r"$\eta_t$ is nonincreasing"),
        (r"\Pr[A] \le \Pr[B]", ["A, B are events"], r"A \subseteq B"),
        (r"\mathbb{E}[X] = \mathbb{E}[Y]", ["X, Y are random"], "X, Y have the same law"),
        (
            r"\mathbb{E}[\sigma_1 X] = 0",
            ["X is random", r"$\sigma_i$ are random"],
            r"$\sigma_i$ are Rademacher",
        ),
        (
            r"\mathbb{E}[X \mid \mathcal{G}] = X",
            ["X is random", r"$\mathcal{G}$ is a sigma-algebra"],
            r"$X$ is $\mathcal{G}$-measurable",
        ),
        (r"f(y) \ge f(x) + \langle g, y - x \rangle", ["f is a function"], "g is a subgradient of f at x"),
        (r"f(x) - f(y) \le L |x - y|", ["f is a function", "L > 0"], "f is L-Lipschitz"),
        (r"f(x) \le f(x + 1)", ["f is a function"], "f is nondecreasing"),
        (r"x^\top A x \ge 0", ["A is a matrix"], "A is positive semidefinite"),
        (
            r"R(g) \le R(h)",
            [r"$\mathcal{H}$ is a set", r"h \in \mathcal{H}", "R is a function"],
            r"g \in \arg\min_{k \in \mathcal{H}} R(k)",
        ),
        (r"f(x) \le c", [r"f(x) = c - b^\top x", "f is a function"], r"b^\top x \ge 0"),
        (r"\sum_{j \in [n] \setminus \{1\}} a_j \le \sum_{j=1}^n a_j", ["n >= 1"], r"a_1 \ge 0"),
        (r"f(a, b, c) \le 1", ["f is a function"], r"$f(x, y, z) \le 1$ for all $x, y, z$"),
    ],
)
def test_a_phrase_says_what_it_should(claim, given, needed):
    assert status(claim, *given, needed) == "proved"
    assert status(claim, *given) == "refuted"


def test_a_property_on_a_set_says_nothing_outside_it():
    assert status(r"f((x + y)/2) \le (f(x) + f(y))/2", r"$f$ is convex on $[0, 1]$") == "refuted"


def test_an_implication_does_not_make_its_terms_defined():
    assert status("x > 0", r"$\log x \le 5$ if $x > 0$") == "refuted"
    assert status("x > 0", r"$y = 1$ if $\log x \le 5$") == "refuted"


def test_a_sum_needs_values_only_where_its_condition_holds():
    assert status(r"\sum_{i=1}^n \sum_{j \ne i} \frac{a_j^2}{(i - j)^2} \ge 0") == "proved"
    assert status(r"\sum_{i=1}^n \sum_{j=1}^n \frac{a_j^2}{(i - j)^2} \ge 0") == "undefined"


def test_the_letter_of_a_for_all_is_its_own():
    assert status(r"x \le 1 \text{ for all } x", "x < 0") == "unknown"
    assert status(r"\log x \le x \text{ for all } x > 0", "x > 0") == "proved"


def test_a_counterexample_does_not_hang_on_whether_0_is_natural():
    assert status("1/n <= 1", r"n \in \mathbb{N}") == "unknown"
    assert status("n <= 1", r"n \in \mathbb{N}") == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "E[X^2] >= E[X]^2",
        "‖v‖*‖u‖ >= ⟨v, u⟩",
        "sum(a_i, (i, 1, n)) >= Pr[X > t]",
        "E_(z ~ D)[f(z)] >= inf(f(x) for x in K)",
    ],
)
def test_terms_are_shown_in_their_authors_notation(text):
    elaborated = problem(text)
    assert show(elaborated.conclusion, elaborated.symbols) == text


def test_a_letter_that_may_change_with_the_sample_is_refused():
    with pytest.raises(bk.BoundkitError, match="h may change with S"):
        problem(r"\mathbb{E}_{S \sim D^m}[\ell(h, z_1)] \le 1", *SAMPLE, "h = A(S)")


@pytest.mark.parametrize(
    ("given", "true", "false"),
    [
        (r"X_i \sim \mathcal{N}(\mu_i, 1)", r"\mathbb{E}[X_1] = \mu_1", r"\mathbb{E}[X_1] = \mathbb{E}[X_2]"),
        (r"X_n \sim \mathcal{N}(\mu(n), 1)", r"\mathbb{E}[X_n] = \mu(n)", r"\mathbb{E}[X_1] = \mu(n)"),
        (r"X_i \sim \mathrm{Bernoulli}(p_i)", r"\mathbb{E}[X_i] = p_i", r"\mathbb{E}[X_{i+1}] = p_i"),
        ("$f_i$ is $L_i$-Lipschitz", r"f_i(x) - f_i(y) \le L_i |x - y|", r"f_1(x) - f_1(y) \le L_i |x - y|"),
    ],
)
def test_a_parameter_varies_with_the_index_of_its_subject(given, true, false):
    assert status(true, given) == "proved"
    assert bk.check(false, given=given, timeout=2).status != "proved"
