"""Three textbook proofs, each with one planted slip, kept as a user would keep them."""

import pytest
from support import ROOT

import boundkit as bk
from boundkit.testing import assert_verified


@pytest.mark.parametrize(
    ("name", "slip", "mended"),
    [
        ("hoeffding", r"2e^{-2n\eps^2} \le \delta", r"2e^{-2n\eps^2} \le 2\delta"),
        ("gradient-descent", r"\ln(T+1)", r"(1 + \ln T)"),
        ("pac-bayes", r"\frac{u}{2\lambda}", r"\frac{u}{\lambda}"),
    ],
)
def test_only_the_slip_is_refuted(tmp_path, name, slip, mended):
    path = ROOT / "tests" / "samples" / f"{name}.tex"
    text = path.read_text(encoding="utf-8")
    faults = [(step.line, step.verdict.status) for step in bk.verify(path, timeout=60).steps if not step.ok]
    assert faults == [(text[: text.index(slip)].count("\n") + 1, "refuted")]
    (tmp_path / "mended.tex").write_text(text.replace(slip, mended), encoding="utf-8")
    assert_verified(tmp_path / "mended.tex", timeout=60)


@pytest.mark.parametrize(
    ("relation", "variable", "given", "expected"),
    [
        (
            r"2e^{-2n\epsilon^2} \le \delta",
            "n",
            r"\epsilon > 0, 0 < \delta < 1",
            "n >= log(2/delta)/(2*epsilon^2)",
        ),
        (
            r"\frac{3GD\sqrt T}{2T} \le \epsilon",
            "T",
            r"G > 0, D > 0, T > 0, \epsilon > 0",
            "T >= 9*G^2*D^2/(4*epsilon^2)",
        ),
        (r"\sqrt{\frac{5 + \ln(40\sqrt n)}{2n}} \le 0.05", "n", r"n \ge 8, n \in \mathbb{Z}", "n >= 2522"),
    ],
)
def test_their_bounds_invert(relation, variable, given, expected):
    assert bk.solve(relation, variable, given=given, timeout=60).brief == expected
