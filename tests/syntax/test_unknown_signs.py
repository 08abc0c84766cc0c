"""In a survey, a sign of unknown meaning costs the terms that it may touch, and no others."""

import pytest

import boundkit as bk
from boundkit.syntax.printer import to_text
from boundkit.syntax.tex.links import links_of
from boundkit.syntax.tex.reader import Latex
from boundkit.syntax.usage import NO_USAGE


def readings(latex):
    return [link.node and to_text(link.node) for link in links_of(Latex(latex, {}, True), NO_USAGE)]


@pytest.mark.parametrize(
    ("latex", "reading"),
    [
        (r"a + \foo{x}{y} - b", "a + «macro foo{x}{y}» - b"),
        (r"a + \foo x - b", "a + «macro foo x - b»"),
        (r"a \foo b + c", "«a macro foo b + c»"),
        (r"x^\foo + 1", "«x^{macro foo}» + 1"),
        (r"c + \sum_i a_i + \foo", "c + «sum_{i} a_{i} + macro foo»"),
        (r"\sharp A + \aleph + 1", "«sharp A» + «aleph» + 1"),
        (r"\sqrt{a \ominus b + c} + 1", "sqrt(«a ominus b + c») + 1"),
        (r"a + \bigoplus_i x_i + c", "a + «bigoplus_{i} x_{i} + c»"),
        (r"\llbracket x \le y \rrbracket + 1", "«llbracket x <= y rrbracket» + 1"),
        (r"\underset{n}{x} + 1", "«macro underset{n}{x}» + 1"),
        (r"\int f + 1", "«int f + 1»"),
        (r"a_1 + a_3 + \dots + b", "«a_{1} + a_{3} + ... + b»"),
        (r"a \\ b", "«a ; b»"),
        (r"\infty", "«oo»"),
        (r"C_? + 1", "C_(«?») + 1"),
        (r"||\nabla_t||^2 + 1", "‖nabla_t‖^2 + 1"),
        (r"\int_0^1 x \,\textrm dx", "integral(x, (x, 0, 1))"),
        # These hold a relation, are incomplete, or stand for more than one value.
        (r"a \models b", None),
        (r"a \\ \foo b", None),
        (r"a + \foo +", None),
        (r"a + \dots", None),
        (r"\foo \pm 1", None),
        (r"\foo O(n)", None),
        (r"a \quad \foo", None),
    ],
)
def test_what_an_unknown_sign_costs(latex, reading):
    assert readings(f"z = {latex}") == [reading and f"z = {reading}"]


@pytest.mark.parametrize(
    ("latex", "links"),
    [
        (r"a &\le b \foo c \\ &\le d", ["a <= «b macro foo c»", "«b macro foo c» <= d"]),
        (r"a \le b \foo c \le d", [None, None]),
        (r"\foo \le \baz \le 1", [None, "«macro baz» <= 1"]),
        (r"a =_{(a)} b \le_{\text{Jensen}} c", ["a = b", "b <= c"]),
        (r"w = \arg\min_w f(w) + g(w)", ["w = argmin(f(w) + g(w) for w)"]),
        (r"z = \max_{i < n} a_i \quad \text{s.t. } a_i > 0", ["z = max(a_i for i < n, a_i > 0)"]),
        (r"w = \min_w f(w) + g(w)", [None]),
        (r"a \le_p b", ["a <= b «the sign has the script p»"]),
        (r"a =_{\text{law}} b", ["a = b «the sign has the script law»"]),
        (r"a \xlongequal{(1)} b \xlongequal{d} c", ["a = b", "b = c «d»"]),
        (
            r"\pushQED{\qed} a \le \textmd{err} \popQED",
            ["a <= err"],
        ),
    ],
)
def test_the_links_of_a_display(latex, links):
    assert readings(latex) == links


def test_a_survey_proves_only_what_holds_for_every_meaning(tmp_path):
    claims = {
        r"\foo + 1 \le \foo + 2": True,
        r"\foo + 1 \le \baz + 2": False,
        r"\foo{a}{bc} + 1 = \foo{ab}{c} + 1": False,
        r"\sum_{i=1}^n (1 + \foo) = n (1 + \foo)": False,
        r"x \le_{(a)} x + 1": True,
        r"x \le_K x + 1": False,
    }
    body = "".join(rf"\section{{s}}\begin{{proof}}We have \[{claim}\]\end{{proof}}" for claim in claims)
    (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    links = bk.survey(tmp_path / "paper.tex", cache=False).links
    assert [link.finding.is_proved for link in links] == list(claims.values())


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"\foo + 1 \le \foo + 2", "not defined"),
        (r"a \ominus b \le 1", "binary symbol"),
        (r"a \le_p b", "a script on"),
    ],
)
def test_a_check_stays_strict(latex, cause):
    with pytest.raises(bk.BoundkitError, match=cause):
        bk.check(latex)
