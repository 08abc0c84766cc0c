import pytest

import boundkit as bk

SAMPLE = "given D is a distribution\ngiven c is a function\ngiven S = (z_1, ..., z_n)\ngiven 1 <= i <= n\n"


@pytest.mark.parametrize(
    ("setting", "term", "right", "wrong"),
    [
        ("given T >= 1\nlet B(T) = 1/eta + eta*T\nlet eta = 1/sqrt(T)", "B(4*T)", "4*sqrt(T)", "5*sqrt(T)"),
        ("let f(x) = (x - x_0)^2", "f(y)", "(y - x_0)^2", "(y - y_0)^2"),
        ("let f(x) = x_1*x_2", "f(y)", "y_1*y_2", "x_1*x_2"),
        ("integer t\nlet g(s) = sum(s*t, (t, 1, 2))", "g(t)", "3*t", "5"),
        ("let eta_t = 1/t", "sum(eta_s, (s, 1, 2))", "3/2", "2"),
        ("let eta = 2\nlet eta_0 = 3", "eta + eta_0", "5", "4"),
        ("let n_s = 100\ngiven n_t = 5", "n_t", "5", "100"),
        (SAMPLE + "let r(S) = c(z_i)", "r(S^(i, u))", "c(u)", "c(z_i)"),
    ],
)
def test_a_definition_captures_nothing(tmp_path, setting, term, right, wrong):
    path = tmp_path / "main.md"
    path.write_text(f"```boundkit\n{setting}\ncheck {term} = {right}\ncheck {term} = {wrong}\n```\n")
    report = bk.verify(path, timeout=30, jobs=1, cache=False)
    assert [step.verdict.status for step in report.steps] == ["proved", "refuted"]
