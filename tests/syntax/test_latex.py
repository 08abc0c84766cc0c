import pytest

import boundkit as bk


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("n - k", "n - k"),
        ("-k + n", "-k + n"),
        ("a - (b - c)", "a - (b - c)"),
        ("k*log(n)/(n - k)", r"\frac{k \ln n}{n - k}"),
        ("log(m, 2)/m", r"\frac{\log_{2} m}{m}"),
        ("log(n)*x", r"\ln(n) x"),
        ("log(n)^2", r"(\ln n)^{2}"),
        ("2*3^x*5", r"2 \cdot 3^{x} \cdot 5"),
        ("2*(1/2)", r"2 \cdot \frac{1}{2}"),
        ("(x^2)^3", "(x^{2})^{3}"),
        ("(-x)^2*(-y)", "(-x)^{2} (-y)"),
        ("x^(T/2)", "x^{T/2}"),
        ("sqrt(a/b)", r"\sqrt{\frac{a}{b}}"),
        ("(n - k)!", "(n - k)!"),
        ("0 < gamma <= 1/2", r"0 < \gamma \le \frac{1}{2}"),
        ("p_hat + alpha_prime + epsilon_gen", r"\hat{p} + \alpha' + \epsilon_{\mathrm{gen}}"),
        ("h in {-1, 1}", r"h \in \{-1, 1\}"),
        ("lambertw(x, -1)", r"\operatorname{W}_{-1}(x)"),
        ("product(t, (t, 1, n))*O(kl(p, q))", r"\left( \prod_{t=1}^{n} t \right) O(\operatorname{kl}(p, q))"),
        ("1e-3*x", "10^{-3} x"),
    ],
)
def test_latex_keeps_the_order_and_the_meaning(text, latex):
    assert bk.parse(text).latex() == latex
