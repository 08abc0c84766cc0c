"""Notation with two readings, of which the wrong one would give a wrong verdict."""

import re

import pytest

import boundkit as bk
from boundkit.errors import BoundkitError
from boundkit.syntax.printer import to_text
from boundkit.syntax.reading import read_together


@pytest.mark.parametrize(
    ("formula", "given", "expected"),
    [
        (r"\beta(a+b) = \beta a", r"\beta(m) > 0", "beta(a + b) = beta*a"),
        (r"\beta(a+b) = \beta a", r"\beta > 0", "beta*(a + b) = beta*a"),
        (r"e(t) \le e(t+1) + e^{x}(1+y)", (), "e(t) <= e(t + 1) + exp(x)*(1 + y)"),
        (r"e_i(t) \le \|e(0)\| + \pi(s_t)", (), "e_i(t) <= ‖e(0)‖ + pi(s_t)"),
        (r"\|e(k+1)\| \le 1", (), "‖e(k + 1)‖ <= 1"),
        (r"e(d+1)p \le e(n/k)^k", (), "e*(d + 1)*p <= e*(n/k)^k"),
        (r"$a(t,i) > 0$ for all $t$ and $i \in [K]$", (), "a(t, i) > 0 for all t, i: i in [K]"),
        (r"$a(x,i) > 0$ for all $x$ and $i$ in $[K]$", (), "a(x, i) > 0 for all x, i: i in [K]"),
        (r"$a(j,i) > 0$ for all $j$ and $i \in [K]$", (), "a(j, i) > 0 for all j in [K], i in [K]"),
        ("k > 0", "k >= E**2*n", "k > 0"),
    ],
)
def test_reading(formula, given, expected):
    assert to_text(read_together(formula, given)[0]) == expected


@pytest.mark.parametrize("given", [r"g = \gamma_t", r"\gamma_t = g", r"g = 2\gamma_t - \gamma_t"])
def test_a_name_for_one_member_does_not_make_a_sequence_constant(given):
    with pytest.raises(BoundkitError, match="g may change with t"):
        bk.check(r"\sum_{t=1}^T g = T\gamma_1", given=given, timeout=60)


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        (r"\sum_{t=1}^3 \gamma_t = 3\gamma_1", r"g = \gamma_t", "unknown"),
        (r"\sum_{t=1}^3 \gamma_t = 3g", r"$g = \gamma_t$ for all $t$", "proved"),
        (r"\sum_{t=1}^3 \eta_t = 3\eta", r"\eta_t = \eta", "proved"),
        (r"\mathbb{E}_P[X^2] \ge 0", "P is a distribution", "proved"),
        (r"\mathbb{E}_P[X^2] \ge 1", "P is a distribution", "unknown"),
    ],
)
def test_verdict(claim, given, status):
    assert bk.check(claim, given=given, timeout=60).status == status


@pytest.mark.parametrize(
    ("claim", "given", "reason"),
    [
        (r"\langle A, B \rangle \le \|A\|_2 \|B\|_2", "A, B are vectors", "may be a vector or not"),
        (r"\|A\|_\infty \le \|A\|_1", "A is a vector", "may be a vector or not"),
        (r"\mathrm{vol}(B + C - B) = \mathrm{vol}(C)", "B is a number", "a sum of sets"),
        (r"\langle A, B \rangle \le \|A\| \|B\|", "A, B are vectors", "may be a vector or not"),
        (
            r"\det \begin{pmatrix} A & B \\ B & A \end{pmatrix} = A^2 - B^2",
            "A, B are numbers",
            "may be a block",
        ),
        (
            r"\mathrm{tr}(\rho \sigma \rho) = \mathrm{tr}(\rho \rho \sigma)",
            r"$\rho, \sigma$ are matrices",
            "which factors",
        ),
        (r"(P - Q) f g = f \cdot (P - Q) g", "P, Q are numbers", "a difference of means"),
    ],
)
def test_a_kind_settles_what_has_two_meanings(claim, given, reason):
    assert bk.check(claim, given=given, timeout=60).status == "proved"
    with pytest.raises(BoundkitError, match=reason):
        bk.check(claim)


@pytest.mark.parametrize("operator", [r"\sum_{i=1}^n", r"\prod_{i=1}^n", r"\max_{i}", r"\mathbb{E}"])
@pytest.mark.parametrize(
    "operand",
    [
        *(
            r"\mathbb{1}_{X_i > 0}",
            r"\mathbb{1}\{X_i > 0\}",
            r"\mathbb{I}_{A_i}",
            r"\nabla_i",
            r"\nabla f_i(x)",
        ),
        *(r"\mathbb{P}(A_i)", r"\mathbb{E} X_i", "x_i!", r"\log x_i", r"\|x_i\|_2", "x_i'", r"\det A_i"),
    ],
)
def test_an_operator_stops_at_a_term_without_its_letter(operator, operand):
    left = read_together(f"{operator} {operand} - q \\le 0", ())[0].args[0]
    assert (left.kind, to_text(left.args[-1])) == ("add", "-q")


@pytest.mark.parametrize(
    ("meant", "false"),
    [
        (
            r"\sum_{i=1}^n \sum_{j > i} a_{ij} = \sum_{1 \le i < j \le n} a_{ij}",
            r"\sum_{i=1}^n \sum_{j=i}^n a_{ij} = \sum_{1 \le i < j \le n} a_{ij}",
        ),
        (r"x_t + \dots + x_s = \sum_{i=s}^t x_i", r"x_1 + \dots + x_s = \sum_{i=2}^s x_i"),
        (r"\frac{d}{dt} (e^t u) = e^t u + e^t u'", r"\frac{d}{dt} (e^t u) = e^t u + e^t v"),
        (
            r"\mathbb{E}_{t \sim \mathrm{Unif}[1, 2]}[a_t] = (a_1 + a_2)/2",
            r"\mathbb{E}_{t \sim \mathrm{Unif}[1, 2]}[t] = 1",
        ),
        (
            r"\begin{pmatrix} n \\ k \end{pmatrix} = \begin{pmatrix} n \\ n - k \end{pmatrix}",
            r"\begin{pmatrix} a \\ b \end{pmatrix} = \begin{pmatrix} a \\ a - b \end{pmatrix}",
        ),
    ],
)
def test_what_is_true_by_another_custom_is_not_refuted(meant, false):
    assert bk.check(meant, timeout=1).status not in ("refuted", "undefined")
    assert bk.check(false, timeout=60).status == "refuted"


def test_a_line_after_a_comma_may_start_with_a_minus():
    assert bk.check(r"\begin{align} & x \le |x|, \\ & -x \le |x| \end{align}").status == "proved"
    assert bk.check(r"\begin{align} & x \le |x|, \\ & -x \le x \end{align}").status != "proved"


def test_a_list_of_values_after_a_short_claim_may_be_its_condition():
    assert bk.check(r"|m| \ne c, \qquad m \in \{1, 2\}", given="c = 1/2").status != "refuted"
    assert bk.check(r"|m| \ne c", given="c = 1/2").status == "refuted"


@pytest.mark.parametrize(
    ("claim", "given", "reason"),
    [
        (r"A ⟦\subseteq¦\subset⟧ B", ["A, B are sets", r"A \subseteq B"], "proper subset"),
        (r"\max_⟦s¦\tau⟧ \mathbb{E}[X_⟦s¦\tau⟧] \le \max_t \mathbb{E}[X_t]", [], "may be random"),
        ("x > y", [r"x ⟦\nleq y¦> y⟧", r"⟦x > 0¦\mathbf{u} \nleq \mathbf{v}⟧"], "struck order"),
    ],
)
def test_a_sign_or_a_letter_that_may_say_something_else_is_refused(claim, given, reason):
    def checked(choice):
        claimed, *supposed = (re.sub("⟦(.*?)¦(.*?)⟧", lambda m: m[choice], text) for text in (claim, *given))
        return bk.check(claimed, given=supposed, timeout=60)

    assert checked(1).status == "proved"
    with pytest.raises(BoundkitError, match=reason):
        checked(2)


@pytest.mark.parametrize(
    ("cases", "status"),
    [
        (r"x & x \ge 0 \\ -x & x \le 0", "proved"),
        (r"x & x \ge 0 \\ -x & x \le 1", "undefined"),
        (r"-x & x \le 0 \\ x & x \le 1 \\ x & \text{otherwise}", "proved"),
        (r"-x & x \le 0 \\ 1 & x \le 1 \\ x & \text{otherwise}", "refuted"),
    ],
)
def test_cases_that_overlap_must_agree_unless_they_are_nested(cases, status):
    assert bk.check(rf"|x| = \begin{{cases}} {cases} \end{{cases}}", timeout=60).status == status


@pytest.mark.parametrize(
    "slope",
    [r"\frac{\partial L}{\partial @}", r"\frac{\mathrm{d}L}{\mathrm{d}@}", r"\partial_@ L", r"\nabla_@ L"],
)
def test_derivatives_in_two_letters_differ_where_the_letters_agree(slope):
    in_x, in_y = slope.replace("@", "x"), slope.replace("@", "y")
    assert bk.check(f"{in_x} = {in_x}", given="x = y", timeout=60).status == "proved"
    assert bk.check(f"{in_x} = {in_y}", given="x = y", timeout=1).status != "proved"


@pytest.mark.parametrize(
    ("claim", "false"),
    [
        ("$P^2(x, y) = P^2(x, y)$", "$P^2(x, y) = (P(x, y))^2$"),
        (
            r"\mathbb{E}_{X_i}[2 X_j] = 2 \mathbb{E}_{X_i}[X_j]",
            r"\mathbb{E}_{X_i}[X_j] = \mathbb{E}_{X_j}[X_j]",
        ),
    ],
)
def test_a_script_keeps_its_meaning(claim, false):
    assert bk.check(claim, timeout=60).status == "proved"
    assert bk.check(false, timeout=1).status != "proved"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\|g_t - M_t\|^2 = \|g_t\|^2 ⟦-¦+⟧ 2 \langle g_t, M_t \rangle + \|M_t\|^2", []),
        (r"\min_{1 \le \tau \le T} \mathbb{E}[X_\tau] ⟦\le¦\ge⟧ \frac1T \sum_{t=1}^T \mathbb{E}[X_t]", []),
        (r"\det \begin{pmatrix} M & 0 \\ 0 & m \end{pmatrix} = M ⟦¦+⟧ m", ["0 < m < M"]),
        (r"\mathrm{tr}(A/(n s^2 t)) = \mathrm{tr}(A)/(n s⟦^2¦⟧ t)", ["n, s, t > 0", "A is a matrix"]),
        (r"\begin{cases} 0 & x < a \\ 1 & x < b \\ 2 & \text{otherwise} \end{cases} ⟦= 0¦= 1⟧", ["x < a"]),
        (r"\begin{cases} 0 & x = 0 \\ 1 & y = 0 \\ 2 & \text{otherwise} \end{cases} \le ⟦2¦1⟧", []),
    ],
)
def test_what_the_formula_itself_settles_is_not_refused(claim, given):
    true, false = (re.sub("⟦(.*?)¦(.*?)⟧", choice, claim) for choice in (r"\1", r"\2"))
    assert bk.check(true, given=given, timeout=60).status == "proved"
    assert bk.check(false, given=given, timeout=1).status in ("refuted", "unknown")


@pytest.mark.parametrize(
    ("claim", "given", "reason"),
    [
        (r"\langle A, \rho \rangle \le \|A\| \|\rho\|", [], "may be a vector or not"),
        (r"\sup_{0 \le \tau \le T} \mathbb{E}[X_\tau] \le \sup_t \mathbb{E}[X_t]", [], "may be random"),
        (r"\det \begin{pmatrix} A & B \\ B & A \end{pmatrix} = A^2 - B^2", ["0 < A < B"], "may be a block"),
    ],
)
def test_what_only_looks_settled_is_refused(claim, given, reason):
    with pytest.raises(BoundkitError, match=reason):
        bk.check(claim, given=given)
