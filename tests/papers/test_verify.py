import pytest

import boundkit as bk


@pytest.fixture
def verify(tmp_path):
    """Each argument is a heading or the content of a block."""

    def run(*parts, encode=str.encode):
        text = "\n".join(part if part.startswith("#") else f"```boundkit\n{part}\n```" for part in parts)
        (tmp_path / "proof.md").write_bytes(encode(text + "\n"))
        return bk.verify(tmp_path / "proof.md", timeout=30)

    return run


def statuses(report):
    return [step.verdict.status for step in report.steps]


def test_each_link_has_its_line(verify):
    report = verify("given x >= 1\ncheck 1 <= x  # easy\n\n        <= x^2 +\n  0\n        <= x")
    assert [(step.line, step.verdict.status) for step in report.steps] == [
        (3, "proved"),
        (5, "proved"),
        (7, "refuted"),
    ]
    assert (report.ok, report.exit_code) == (False, 1)


def test_statements_hold_to_the_end_of_their_section(verify):
    check = "check x^3 >= 0"
    report = verify("# Paper", "## A", "given x > 0", check, "### Inner", check, "## B", check)
    assert statuses(report) == ["proved", "proved", "refuted"]


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("let a = 1/x\ncheck a*x = 1", ["undefined"]),
        ("let a = 1/x\ngiven x > 0\ncheck a*x = 1", ["proved"]),
        ("let a = log(x)\ngiven a > 0\ncheck x > 1", ["undefined"]),
        ("given x > 0\nlet a = log(x)\ngiven a > 0\ncheck x > 1", ["proved"]),
        ("given x <= n\nlet n = 5\ncheck x <= 5", ["proved"]),
        ("let a = x\ngiven a > 0\nlet a = y\ncheck a > 0, x > 0", ["refuted", "proved"]),
        ("let a(t) = t\ncheck sum(a(t)*t, (t, 1, 3)) = 14", ["proved"]),
        ("check (x) - 1 < x\ncheck (negative) -x^2 <= 0", ["proved", "proved"]),
        ("cite (c) A book: a <= b\ncheck a <= b + 1\ncheck a <= b + 1 using c", ["refuted", "proved"]),
        ("check (wrong) x >= 1\ncheck x >= 0 using wrong", ["refuted", "refuted"]),
        (
            "given x > 0\nover learners\ncheck gap >= 0\nover numbers\ncheck x + gap > gap",
            ["survived", "proved"],
        ),
        ("model fair_coin(n=3, T=1, gamma=1/3)\ncheck zeta = 1/12, eta = 1/3", ["proved", "refuted"]),
    ],
)
def test_statements(verify, block, expected):
    assert statuses(verify(block)) == expected


@pytest.mark.parametrize(
    "block",
    [
        "let eta_t = 1/t\ncheck eta_1 = 1",
        "let eta_t = 1/t\ncheck eta_T = 1/T",
        "let eta_t = 1/t\nlet t = 3\ncheck eta_3 = 1/3",
        "let t = 3\nlet eta_t = 1/t\ncheck eta_3 = 1/3",
        "let a = 1/t\nlet eta_t = a\ncheck eta_1 = 1",
        "let eta_t = a\nlet a = 1/t\ncheck eta_1 = 1",
        "let a = eta_1\nlet eta_t = 1/t\ncheck a = 1",
        "given x = eta_1\nlet eta_t = 1/t\ncheck x = 1",
        "let w_t_i = i/t\ncheck w_1_i = i",
        "let eta_t = 2*a_t\ncheck eta_1 = 2*a_1",
    ],
)
def test_another_value_of_a_defined_sequence_is_no_free_variable(verify, block):
    assert verify(f"given T >= 1\n{block}").ok
    assert verify(f"given T >= 1\n{block} + 1").steps[0].verdict.status == "refuted"


@pytest.mark.parametrize(
    "definitions",
    [
        "let eta(t) = 1/t\nlet a = eta(1)",
        "given eta_0 = 1\nlet eta_t = eta_0/t\nlet a = eta_0",
        "let eta_1 = 1\nlet eta_t = 1/t\nlet a = eta_1",
        "let eta_t = 1/t\nlet eta_1 = 1\nlet a = eta_1",
        "given eta_1 = 1\nlet eta_2 = 2*c_2\nlet a = eta_1",
        "given eta_max = 1\nlet eta_t = 1/t\nlet a = eta_max",
        "given eta_1 = 1\nlet eta_t = 1/n\nlet a = eta_1",
    ],
)
def test_names_beside_a_defined_sequence(verify, definitions):
    assert statuses(verify(f"{definitions}\ncheck a = 1, a = 2")) == ["proved", "refuted"]


def test_a_step_serves_only_where_its_hypotheses_hold(verify):
    report = verify(
        "# A", "given x > 1\ncheck (big) x^2 > x\ncite (c) A book: y <= x",
        "# B", "check x^2 > x using big\ncheck y <= x using c",
        "# C", "given x > 2\ncheck y <= x^2 using big, c",
    )  # fmt: skip
    assert statuses(report) == ["proved", "refuted", "unknown", "proved"]


def test_a_citation_brings_its_hypotheses_along(verify):
    first = "given y > 1\ncite (c) A book: x >= y\ncheck (s) x > 1 using c"
    assert statuses(verify("# A", first, "# B", "check x > 0 using s")) == ["proved", "unknown"]


def test_what_rests_on_a_citation_is_marked(verify):
    report = verify(
        "cite (c) Smith: a <= b\ncheck (s) a < b + 1 using c\ncheck a < b + 2 using s\ncheck a <= a"
    )
    assert [step.rests_on for step in report.steps] == [report.citations, report.citations, ()]
    assert report.citations[0].text == "Smith"


@pytest.mark.parametrize(
    ("statement", "exit_code"),
    [
        ("refute x^2 >= x", 0),
        ("refute x^2 >= x at x = 1/3", 0),
        ("refute x^2 >= x at x = 2", 1),
        ("given x > 1/2\nrefute x^2 >= x at x = 1/3", 1),
        ("refute x^2 >= 0", 1),
        ("refute log(x) >= 0 at x = -1", 1),
    ],
)
def test_refute(verify, statement, exit_code):
    report = verify(statement)
    assert report.exit_code == exit_code
    assert (report.steps[0].verdict.status == "refuted") == (exit_code == 0)
    assert (report.steps[0].verdict.status == "proved") == (statement == "refute x^2 >= 0")


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ("chek x > 0", r"proof.md:2: .*Did you mean check"),
        ("given x > 0\ncheck 2x > 0", "proof.md:3: .*operator"),
        ("given x > 0", "nothing to check"),
        ("cite A book", "nothing to check"),
        ("check x > 0 using a", "No earlier step"),
        ("refute (a) x > 0\ncheck x > 0 using a", "cannot serve"),
        ("refute 0 < x < 1", "one link"),
        ("refute x > 0 at y = 1", "no free variable y"),
        ("let x = x + 1", "defined by itself"),
        ("let e = 1", "constant"),
        ("given x > 1, x < 0\ncheck x > 5", "proof.md:3: .*contradict"),
        ("model coin\ncheck n > 0", "no model"),
        ("model fair_coin\ncheck n > 0", "n=..."),
        ("over learner", "Did you mean learners"),
        ("<= 3", "starts no statement"),
        ("check (a) 1 > 0\nfalse using a", "naming a refute"),
    ],
)
def test_bad_input(verify, block, cause):
    with pytest.raises(bk.BoundkitError, match=cause):
        verify(block)


@pytest.mark.parametrize(
    "page",
    [
        "It costs $5.\n<!-- boundkit: check 1 > 2 -->\nand not $6.",
        "A shell's $$ is its id.\n\n<!-- boundkit: check 1 > 2 -->\n\n$$ x $$",
        "```{boundkit}\ncheck 1 > 2\n```",
    ],
)
def test_no_statement_is_passed_over(verify, page):
    assert statuses(verify(f"# Page\n{page}", "check 1 < 2")) == ["refuted", "proved"]


def test_a_file_as_windows_saves_it(verify):
    block = "given 0 < γ ≤\u00a01/2\ncheck γ·(1 − γ)\n\t≤ 1/4"
    report = verify(block, encode=lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert [(step.line, step.ok) for step in report.steps] == [(4, True)]
    with pytest.raises(bk.BoundkitError, match="UTF-8"):
        verify(block, encode=lambda text: text.encode("utf-16"))
