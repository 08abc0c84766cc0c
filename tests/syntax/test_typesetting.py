import shutil
import subprocess
from contextlib import suppress
from random import Random

import pytest
import sympy as sp
from support import ROOT, NoValue, TooClose, cases, close, oracle, random_formula, random_values

import boundkit as bk
from boundkit.syntax.reading import read

CLEAR = [
    case["latex"]
    for case in (*cases("latex"), *cases("latex-authors"))
    if not (case["ambiguous"] or case.get("unread"))
]
NAMES = ["x", "f", "d", "E_1", "O", "eps", "x1", "p_hat_t_prime", "Gamma", "W_0", "card_H", "phi"]


def test_a_power_of_a_word_does_not_print_as_an_index():
    assert str(bk.parse(bk.parse("err_S^t").latex())) == "err_S^t"


def test_random_formulas_read_back_equal():
    choices, compared = Random(2), 0
    for _ in range(700):
        names = choices.sample(NAMES, 2)
        formula, values = bk.parse(random_formula(choices, 4, names)), random_values(choices, names)
        again = read(f"${formula.latex()}$")
        assert set(again.names()) == set(formula.variables)
        with suppress(NoValue, TooClose):
            assert close(oracle(formula.tree, values), oracle(again, values)), formula.latex()
            compared += 1
    assert compared > 200


@pytest.mark.parametrize(
    "text",
    [
        "product(t*x, (t, 1, n))*y + sum(t + 1, (t, 1, n))^2 + x^product(t, (t, 1, n))",
        "sum(sum(i*j, (j, 1, i))*x, (i, 1, n)) - sum(-1, (i, 0, n))",
        "kl(p, q) + kl_inverse(p, c) + binomial_tail(n, k, p) + binomial_inverse(n, k, p)",
        "lambertw(x)*lambertw(x, -1) + O(n)*o(1) + Omega(n) + Theta(n)^2",
        "d/(d*x) + x^eps + ||x|| + 2.5e-3*x + log(m, 2)/m",
        "h in {-1, 1}, 0 < a, b < 1",
    ],
)
def test_every_construct_reads_back(text):
    assert bk.parse(f"${bk.parse(text).latex()}$").sympy == bk.parse(text).sympy


def _structure(formula):
    return [
        (part.kind, part.text) for part in formula.tree.walk() if part.kind in ("bind", "operator", "apply")
    ]


def test_what_authors_wrote_reads_back():
    for latex in CLEAR:
        formula = bk.parse(f"${latex}$")
        again = bk.parse(f"${formula.latex()}$")
        assert again.latex() == formula.latex()
        assert _structure(again) == _structure(formula)


@pytest.mark.parametrize("name", bk.bounds)
def test_the_catalogue_reads_back(name):
    bound = bk.bounds[name]
    for as_printed, expr in ((False, bound.expr), (True, bound.printed)):
        symbols = {sp.Symbol(old): bk.parse(f"${new}$").sympy for old, new in bound.entry.symbols.items()}
        expected = expr.xreplace(symbols)
        found = bk.parse(f"${bound.latex(as_printed=as_printed)}$").sympy
        assert found == expected or sp.expand(found - expected) == 0


def test_symbols_are_renamed():
    assert bk.parse("mehta.theorem1").latex(symbols={"n": "m", r"\delta": r"\alpha"}) == (
        r"\frac{k \ln m + \ln \frac{1}{\alpha}}{m - k}"
    )
    assert bk.parse("x^2*y").latex(symbols={"x": "a + b"}) == "(a + b)^{2} y"
    assert bk.parse("x^2*x").latex(symbols={"x": "s^2"}) == "(s^2)^{2} s^2"
    for symbols, cause in (({"delt": "a"}, "Did you mean delta"), ({"n": "k"}, "would not tell n")):
        with pytest.raises(bk.BoundkitError, match=cause):
            bk.parse("mehta.theorem1").latex(symbols=symbols)


@pytest.mark.parametrize(
    ("formula", "values", "ending"),
    [
        ("2*x^2/n", {"x": -3, "n": 4}, r"\frac{2 x^{2}}{n} = \frac{2 (-3)^{2}}{4} = 4.5"),
        ("x*y", {"x": 2, "y": "1/3"}, r"x y = 2 \cdot \frac{1}{3} \approx 0.6667"),
        ("exp(-n)", {"n": 100}, r"e^{-100} \approx 3.72 \cdot 10^{-44}"),
        ("mehta.theorem1", {"n": 1000, "k": 4, "delta": 0.1}, r"{1000 - 4} \le 0.03006"),
    ],
)
def test_a_worked_line(formula, values, ending):
    assert bk.parse(formula).latex(values=values).endswith(ending)


def test_a_worked_line_keeps_to_the_hypotheses():
    with pytest.raises(bk.BoundkitError, match="n > k"):
        bk.parse("mehta.theorem1").latex(values={"n": 4, "k": 4, "delta": 0.1})


def test_a_chain_is_aligned_and_reads_back():
    formula = bk.parse("1 - x <= exp(-x) < 1, y > 0")
    assert formula.align().splitlines()[1:3] == [r"  1 - x &\le e^{-x} \\", r"  &< 1 \\"]
    assert bk.parse(formula.align()).sympy == formula.sympy


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_everything_compiles(tmp_path):
    theorems = [bk.parse(name + form).theorem() for name in bk.bounds for form in ("", ".printed")]
    displays = [rf"\[ {bk.parse(f'${latex}$').latex()} \]" for latex in CLEAR]
    preamble = (
        r"\documentclass{article}\usepackage{amsmath,amssymb}\newtheorem{theorem}{Theorem}\begin{document}"
    )
    chains = bk.verify(ROOT / "examples" / "hedge.tex").align()
    proof = bk.check(r"\sqrt{\|x_1\|} \le 1 + \|x_1\| + \Pr_{X \sim P}[X > t^2]").explain(latex=True)
    text = "\n\n".join([preamble, *theorems, *displays, chains, proof, r"\end{document}"])
    (tmp_path / "all.tex").write_text(text, encoding="utf-8")
    for source in (tmp_path / "all.tex", ROOT / "examples" / "hedge.tex"):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", source]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-1500:]
