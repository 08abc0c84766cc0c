"""Claims whose meaning is made first and then printed in an author's spelling, with their truth.

Nothing here imports the product's reader. Each term is a pair of closures: its exact value, and its text.
Run it to check many: `python tests/syntax/meanings.py COUNT [FIRST_SEED]`.
"""

import math
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from random import Random

import boundkit as bk

SUM, PRODUCT, POWER, ATOM = range(4)
# Letters that look alike stand side by side, with values of their own.
LETTERS = [
    *(("x", "x"), ("x'", "x_prime"), (r"\hat{x}", "x_hat"), (r"\eta", "eta"), (r"\lambda", "lambda")),
    *(
        (r"\beta_1", "beta_1"),
        (r"\beta_2", "beta_2"),
        (r"\epsilon_{\mathrm{gen}}", "epsilon_gen"),
        ("c", "c"),
    ),
    *((r"\epsilon", None), (r"\varepsilon", None), (r"\theta^*", None), (r"\theta_*", None), ("E", None)),
    *((r"\phi", None), (r"\varphi", None), ("L", "L"), ("p", "p"), ("T", "T")),
]
RELATIONS = {
    "<=": ([r"\le", r"\leq", r"\leqslant"], lambda a, b: a <= b),
    ">=": ([r"\ge", r"\geq"], lambda a, b: a >= b),
    "<": (["<"], lambda a, b: a < b),
    ">": ([">"], lambda a, b: a > b),
    "!=": ([r"\ne", r"\neq"], lambda a, b: a != b),
}
BRACKETS = [
    ("(", ")"),
    (r"\left(", r"\right)"),
    (r"\bigl(", r"\bigr)"),
    (r"\Big(", r"\Big)"),
    (r"\left[", r"\right]"),
]


@dataclass
class Term:
    """`is_open` if it would take in a factor that followed it, as a sum does."""

    value: Callable[[dict], Fraction]
    text: str
    level: int = ATOM
    is_open: bool = False


class Author:
    """Writes one claim, in LaTeX or typed, and gathers the hypotheses that fix the value of each symbol."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.is_typed = self.random.random() < 0.2
        self.pick = self.random.choice
        self.given, self.values = {}, {}

    def either(self, typed, *latex):
        return typed if self.is_typed else self.pick(latex)

    def bracket(self, term, level):
        if term.level >= level:
            return term.text
        opening, closing = ("(", ")") if self.is_typed else self.pick(BRACKETS)
        return f"{opening}{term.text}{closing}"

    def number(self, value):
        value = Fraction(value)
        size = (
            str(abs(value))
            if self.is_typed or value.denominator == 1
            else rf"\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
        )
        level = SUM if value < 0 else ATOM if value.denominator == 1 else PRODUCT
        return Term(lambda _: value, "-" * (value < 0) + size, level)

    def letter(self):
        latex, typed = self.pick([pair for pair in LETTERS if pair[1] or not self.is_typed])
        text = self.either(typed, latex)
        value = self.values.setdefault(text, self.pick([-3, -2, 2, 3, 5, Fraction(1, 2)]))
        self.given[text] = f"{text} = {self.number(value).text}"
        return Term(lambda _: Fraction(value), text, POWER if "^" in text or "'" in text else ATOM)

    def for_all(self, statement, letter):
        self.given[statement] = self.either(
            f"{statement} for all {letter}",
            f"${statement}$ for all ${letter}$",
            rf"\forall {letter}: {statement}",
            rf"{statement} \quad \forall {letter}",
            rf"{statement} \text{{ for every }} {letter}",
            f"for each ${letter}$, ${statement}$",
        )

    def member(self, bound):
        """A member of the sequence a_t = t^2 - 2, at a bound letter."""
        letter, shift = self.pick(bound), self.pick([0, 0, 1])
        self.for_all("a_t = t^2 - 2", "t")
        text = self.either(f"a_({letter} + 1)", f"a_{{{letter}+1}}") if shift else f"a_{letter}"
        return Term(lambda at: (at[letter] + shift) ** 2 - 2, text)

    def term(self, depth, bound=()):
        if depth <= 0:
            leaves = [self.letter, self.letter, lambda: self.number(self.pick([1, 2, 3, 4]))]
            if bound:
                letter = self.pick(bound)
                leaves += [lambda: Term(lambda at: at[letter], letter)] * 3
                leaves += [lambda: self.member([b for b in bound if b in "ijk"])] * any(
                    b in "ijk" for b in bound
                )
            return self.pick(leaves)()
        makers = [self.add, self.add, self.multiply, self.multiply, self.multiply, self.divide, self.power]
        if "u" not in bound:  # Under an integral or a derivative, terms stay polynomials.
            makers += [self.extreme, self.absolute, self.indicator, self.cases, self.applied]
            makers += [self.ranged] * 3 * (len(bound) < 2)
        if not bound:
            makers += [self.integral, self.derivative, self.mean, self.dotted]
        return self.pick(makers)(depth - 1, bound)

    def add(self, depth, bound):
        a, b, sign = self.term(depth, bound), self.term(depth, bound), self.pick([1, -1])
        text = f"{a.text} {'+' if sign > 0 else '-'} {self.bracket(b, PRODUCT)}"
        return Term(lambda at: a.value(at) + sign * b.value(at), text, SUM)

    def multiply(self, depth, bound):
        a, b = self.term(self.pick([0, depth]), bound), self.term(depth, bound)
        left, right = self.bracket(a, ATOM if a.is_open else PRODUCT), self.bracket(b, PRODUCT)
        is_numeral = right[0].isdigit() or (left[-1].isdigit() and "frac" in right[:10])
        sign = self.either("*", r" \cdot ", r" \times ", *[" ", " ", r"\,"] * (not is_numeral))
        return Term(
            lambda at: a.value(at) * b.value(at),
            left + sign + right,
            PRODUCT,
            b.is_open and b.level == PRODUCT,
        )

    def divide(self, depth, bound):
        a, b = self.term(depth, bound), self.term(self.pick([0, depth]), () if "u" in bound else bound)
        slashed = f"{self.bracket(a, ATOM if a.is_open else PRODUCT)}/{self.bracket(b, POWER)}"
        stacked = [rf"\{name}{{{a.text}}}{{{b.text}}}" for name in ("frac", "frac", "tfrac")]
        text = self.either(slashed, slashed, *stacked, rf"{{{a.text} \over {b.text}}}")
        return Term(lambda at: a.value(at) / b.value(at), text, PRODUCT, text == slashed)

    def power(self, depth, bound):
        a, exponent = self.term(depth, bound), self.pick([2, 2, 3])
        base = self.bracket(a, ATOM)
        return Term(
            lambda at: a.value(at) ** exponent,
            self.either(f"{base}^{exponent}", f"{base}^{exponent}", f"{base}^{{{exponent}}}"),
            POWER,
        )

    def absolute(self, depth, bound):
        a = self.term(depth, bound)
        text = self.either(
            f"abs({a.text})", rf"\left|{a.text}\right|", rf"\lvert {a.text}\rvert", f"|{a.text}|"
        )
        return Term(lambda at: abs(a.value(at)), text)

    def extreme(self, depth, bound):
        a, b, function = self.term(depth, bound), self.term(0, bound), self.pick([min, max])
        name, pair = function.__name__, f"{a.text}, {b.text}"
        text = self.either(
            f"{name}({pair})",
            rf"\{name}({pair})",
            rf"\{name}\{{{pair}\}}",
            rf"\{name}\left\{{{pair}\right\}}",
        )
        return Term(lambda at: function(a.value(at), b.value(at)), text, POWER)

    def relation(self, a, b):
        typed = self.pick(list(RELATIONS))
        spellings, holds = RELATIONS[typed]
        return Term(
            lambda at: holds(a.value(at), b.value(at)), f"{a.text} {self.either(typed, *spellings)} {b.text}"
        )

    def indicator(self, depth, bound):
        event = self.relation(self.term(0, bound), self.term(0, bound))
        forms = (r"\mathbf{1}\{%s\}", r"\mathbb{1}[%s]", r"\mathbb{I}(%s)", r"1_{\{%s\}}", r"\mathds{1}_{%s}")
        return Term(lambda at: Fraction(event.value(at)), self.either("1[%s]", *forms) % event.text, POWER)

    def cases(self, depth, bound):
        a, b, event = (
            self.term(depth, bound),
            self.term(0, bound),
            self.relation(self.term(0, bound), self.term(0)),
        )
        lines = self.pick(
            [r"%s & \text{if } %s \\ %s & \text{otherwise}", r"%s, & %s, \\ %s, & \text{else.}"]
        )
        forms = (
            rf"\begin{{cases}} {lines} \end{{cases}}",
            rf"\left\{{\begin{{array}}{{ll}} {lines} \end{{array}}\right.",
        )
        text = self.either("cases(%s, %s, %s)", *forms) % (a.text, event.text, b.text)
        return Term(lambda at: a.value(at) if event.value(at) else b.value(at), text, SUM)

    def applied(self, depth, bound):
        """f(s) = s^2 + 1, declared, under any letter that could be a factor too."""
        a, name = self.term(depth, bound), self.pick(["f", "g", "N", "R"])
        self.given[name] = self.either(
            f"{name} is a function", f"${name}$ is a function", f"let ${name}$ be a function"
        )
        self.for_all(f"{name}(s) = s^2 + 1", "s")
        return Term(
            lambda at: a.value(at) ** 2 + 1, name + self.either("(%s)", "(%s)", r"\left(%s\right)") % a.text
        )

    def ranged(self, depth, bound):
        letter = self.pick([k for k in "ijk" if k not in bound])
        body, last = self.term(depth, (*bound, letter)), self.pick([2, 3])
        name, function = self.pick([("sum", sum)] * 3 + [("prod", math.prod), ("max", max), ("min", min)])
        points = range(1, last + 1)
        scripts = [
            rf"_{{{letter} \in [{last}]}}",
            rf"_{{{letter} \in \{{1, \dots, {last}\}}}}",
            f"_{{{letter}=1}}^{{{last}}}",
        ]
        if name in ("sum", "prod"):
            scripts += [
                rf"_{{1 \le {letter} \le {last}}}",
                f"_{{0 < {letter} < {last + 1}}}",
                rf"\limits_{{{letter} = 1}}^{last}",
            ]
        typed = f"{name.replace('prod', 'product')}({body.text} for {letter} in [{last}])"
        if name == "sum" and self.random.random() < 0.25:
            points = [point for point in points if point != 2]
            scripts = [
                rf"_{{{letter} \in [{last}], {letter} \ne 2}}",
                rf"_{{\substack{{{letter}=1 \\ {letter} \neq 2}}}}^{{{last}}}",
            ]
            typed = f"{typed[:-1]}, {letter} != 2)"
        text = self.either(typed, f"\\{name}{self.pick(scripts)} {self.bracket(body, PRODUCT)}")
        return Term(
            lambda at: function(body.value(at | {letter: Fraction(k)}) for k in points), text, PRODUCT, True
        )

    def dotted(self, depth, bound):
        forms = [
            ("1 + 2 + %s + 5", 15),
            ("1^2 + 2^2 + %s + 4^2", 30),
            ("1 + 1/2 + %s + 1/4", Fraction(25, 12)),
            ("1 + 3 + %s + 7", 16),
            ("2 + 4 + %s + 8", 20),
            ("1 + 2 + 4 + %s + 16", 31),
            ("1 - 2 + 3 - %s + 7", 4),
        ]
        form, value = self.pick(forms)
        return Term(lambda _: Fraction(value), form % self.either("...", r"\dots", r"\cdots"), SUM)

    def _polynomial(self, depth):
        body = self.term(min(depth, 1), ("u",))
        return body, lambda at, u: body.value(at | {"u": Fraction(u)})

    def integral(self, depth, bound):
        body, f = self._polynomial(depth)
        inside, d = self.bracket(body, PRODUCT), self.pick([r"\, du", r"\,\mathrm{d}u", " du"])
        text = self.either(
            f"integral({body.text}, (u, 0, 2))", rf"\int_0^2 {inside}{d}", rf"\int_{{0}}^{{2}} {d}\, {inside}"
        )
        # Simpson's rule is exact for cubics.
        return Term(lambda at: (f(at, 0) + 4 * f(at, 1) + f(at, 2)) / 3, text, PRODUCT, True)

    def derivative(self, depth, bound):
        body, f = self._polynomial(depth)
        self.given["u"] = "u = 2"
        signs = (r"\frac{d}{du}", r"\frac{\mathrm{d}}{\mathrm{d}u}", r"\frac{\partial}{\partial u}")
        text = self.either(f"derivative({body.text}, u)", *(f"{sign} ({body.text})" for sign in signs))
        # This difference is exact up to the fourth degree.
        return Term(lambda at: (f(at, 0) - 8 * f(at, 1) + 8 * f(at, 3) - f(at, 4)) / 12, text, PRODUCT, True)

    def mean(self, depth, bound):
        self.given["X"] = self.either(
            "X ~ Bernoulli(1/3)", r"X \sim \mathrm{Bernoulli}(1/3)", r"$X \sim \operatorname{Ber}(\tfrac13)$"
        )
        c = self.letter()
        third = Fraction(1, 3)
        e = self.either("E", r"\mathbb{E}", r"\mathbb E", r"\operatorname{E}", r"\mathbf{E}")
        forms = [
            (f"{e}[(X + {c.text})^2]", lambda c: third * (1 + c) ** 2 + 2 * third * c**2),
            (f"{e}[X + {c.text}]^2", lambda c: (third + c) ** 2),
            (f"({e}[X] - {c.text})", lambda c: third - c),
            (self.either("Var(X)", r"\mathrm{Var}(X)", r"\operatorname{Var}[X]"), lambda c: 2 * third**2),
            (self.either("Pr[X > 0]", r"\Pr[X > 0]", r"\mathbb{P}\{X = 1\}", "P(X > 0)"), lambda c: third),
        ]
        if not self.is_typed:
            forms += [
                (rf"({e} X \, {e} X)", lambda c: third**2),
                (f"({e} X^2 + {c.text})", lambda c: third + c),
            ]
        text, value = self.pick(forms)
        return Term(lambda at: value(c.value(at)), text, POWER)

    def equation(self):
        """A term against its value, or against a value near it, alone or in a chain with reasons."""
        term, is_true = self.term(self.pick([1, 2, 2, 3])), self.random.random() < 0.5
        value = term.value({})
        right = self.number(
            value if is_true else self.pick([value + 1, 2 * value + (value == 0), -value - (value == 0)])
        )
        above = self.number(right.value({}) + 1).text
        forms = [
            f"{term.text} = {right.text}",
            rf"{term.text} &\overset{{(a)}}{{=}} {right.text} && \text{{(by algebra)}} \\ &< {above}",
            rf"0 &< 1 \quad \text{{(by Lemma 2)}} \quad \text{{and}} \quad {term.text} = {right.text}",
            rf"{above} &> {right.text} \tag{{1}} \\ &\stackrel{{\text{{def. of }} \eta}}{{=}} {term.text}.",
        ]
        return self.either(forms[0], *(f"${form}$" for form in [forms[0], *forms])), is_true

    def quantified(self):
        """A relation in k under a quantifier or a condition, whose truth is found by trying each k."""
        body = self.relation(self.term(1, ("m",)), self.term(0))
        first, last = self.pick([(1, 3), (0, 2), (1, 2)])
        points = list(range(first, last + 1))
        listed = ", ".join(map(str, points))
        domain = self.either(
            f"m in {{{listed}}}", rf"m \in \{{{listed}\}}", rf"m \in \{{{first}, \dots, {last}\}}"
        )
        truths = [body.value({"m": Fraction(point)}) for point in points]
        s = body.text
        if self.random.random() < 0.3:
            forms = (
                rf"\exists {domain}: {s}",
                rf"{s} \text{{ for some }} {domain}",
                f"there exists ${domain}$ such that ${s}$",
            )
            return self.either(f"{s} for some {domain}", *forms), any(truths)
        forms = (
            rf"\forall {domain}: {s}",
            rf"\forall {domain}, \quad {s}",
            rf"{s} \quad \forall {domain}",
            rf"{s}, \qquad {domain}",
            rf"{s} \quad \text{{for }} m = {listed}",
            rf"{s} \quad \text{{whenever ${domain}$}}",
            rf"{domain} \implies {s}",
            f"if ${domain}$, then ${s}$",
            f"${s}$ for every ${domain}$",
        )
        return self.either(f"{s} for all {domain}", *forms), all(truths)


def claim(seed):
    """A claim, its hypotheses, and whether it is true. One that divides by zero is drawn again."""
    for attempt in range(100):
        author = Author(f"{seed} {attempt}")
        try:
            text, is_true = author.quantified() if author.random.random() < 0.2 else author.equation()
        except ZeroDivisionError:
            continue
        given = [h if author.is_typed or "$" in h else f"${h}$" for h in author.given.values()]
        return text, given, is_true
    raise AssertionError("no claim was drawn")


def outcome(text, given, is_true, timeout=2):
    try:
        status = bk.check(text, given=given, timeout=timeout).status
    except bk.BoundkitError:
        return "refused"
    if status == "unknown":
        return "unknown"
    return "right" if status == ("proved" if is_true else "refuted") else "WRONG"


if __name__ == "__main__":
    count, start = (*map(int, sys.argv[1:]), 0)[:2]
    counts = Counter()
    for seed in range(start, start + count):
        drawn = claim(seed)
        counts[result := outcome(*drawn)] += 1
        if result != "right":
            print(seed, result, *drawn, flush=True)
    print(dict(counts))
