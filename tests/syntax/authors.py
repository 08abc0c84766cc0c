"""Scores the LaTeX reader on labelled formulas. Run it to see each case that is refused or misread."""

import json
import sys
from collections import Counter
from pathlib import Path
from random import Random

import sympy as sp

import boundkit as bk
from boundkit.syntax import tree
from boundkit.syntax.rates import structured_parts
from boundkit.syntax.to_sympy import to_sympy

_SYMPY_NAMES = (
    "E pi log exp sqrt Abs Min Max floor ceiling factorial binomial Sum Product And Or Eq Ne "
    "sinh cosh tanh sin cos atan erf erfc real_root"
)


class _Symbols(dict):
    def __missing__(self, name):
        return sp.Symbol(name.removesuffix("_"))


def expected_reading(text):
    """The labels are in SymPy's syntax, where Q1, Q2, ... stand for the structured terms in their order."""
    known = _Symbols({name: getattr(sp, name) for name in _SYMPY_NAMES.split()})
    return sp.nsimplify(eval(text, {}, known), rational=True) if "Sum" not in text else eval(text, {}, known)


def _same(found, expected):
    if isinstance(expected, sp.And | sp.Or):
        pairs = type(found) is type(expected) and len(found.args) == len(expected.args)
        return pairs and all(any(_same(link, other) for link in found.args) for other in expected.args)
    if expected.is_Relational:
        found = found if found.func == expected.func or not found.is_Relational else found.reversed
        return found.func == expected.func and all(map(_same, found.args, expected.args))
    if not isinstance(found, sp.Expr) or found.free_symbols != expected.free_symbols:
        return False
    choices = Random(0)
    spans = (span for part in expected.atoms(sp.Sum, sp.Product) for span in part.limits)
    whole = {symbol for span in spans for end in span[1:] for symbol in end.free_symbols}
    # Min and Max need real arguments, and logarithms are positive past 1.
    shift = int(expected.has(sp.Min, sp.Max))
    for _ in range(2):
        point = {
            symbol: choices.randint(4, 7)
            if symbol in whole
            else shift + sp.Rational(choices.randint(1, 96), 97)
            for symbol in sorted(expected.free_symbols, key=str)
        }
        a, b = (complex(side.subs(point).doit().evalf(20)) for side in (found, expected))
        if not abs(a - b) <= 1e-11 * max(abs(a), abs(b)):
            return False
    return True


def _with_placeholders(node):
    def is_structured(part):
        inner = list(structured_parts(part))
        is_sum = part.kind == "bind" and any(set(part.letters) & set(each.names()) for each in inner)
        return is_sum or inner == [part]

    terms = {}

    def placeholder(part):
        if part.kind in ("tuple", "range") or not is_structured(part):
            return None
        return terms.setdefault(part, tree.name(f"Q{len(terms) + 1}"))

    return node.replace_outermost(placeholder)


def outcome(case):
    try:
        formula = bk.parse(f"${case['latex']}$")
    except bk.BoundkitError as error:
        return "refused rightly" if case["ambiguous"] else "refused", str(error)
    if case["ambiguous"]:
        return "misread", str(formula)
    if "reading" in case:
        return "read" if str(formula) == case["reading"] else "misread", str(formula)
    found = to_sympy(_with_placeholders(formula.tree))
    return "read" if _same(found, expected_reading(case["expected"])) else "misread", str(formula)


if __name__ == "__main__":
    cases = map(json.loads, Path(sys.argv[1]).read_text(encoding="utf-8").splitlines())
    counts = Counter()
    for case in (case for case in cases if case["id"].startswith(tuple(sys.argv[2:]) or "")):
        result, detail = outcome(case)
        counts[result] += 1
        if result in ("refused", "misread"):
            print(f"{case['id']} {result}: {case['latex']}\n    {detail}")
    print(dict(counts))
