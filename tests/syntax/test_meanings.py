"""Verdicts against truths that are known without the reader."""

from collections import Counter

import pytest
from support import cases
from syntax import meanings
from syntax.misleading import is_wrong

from boundkit.syntax.tex.maths import grammar


def test_no_spelling_changes_the_verdict():
    counts = Counter(meanings.outcome(*meanings.claim(seed), timeout=1) for seed in range(1000, 1030))
    assert not counts["WRONG"]
    assert counts["right"] >= 20


def test_the_generator_sees_a_misreading(monkeypatch):
    monkeypatch.setattr(grammar._Builder, "signed", lambda self, sign, operand: operand)
    claims = (meanings.claim(seed) for seed in range(2000, 2200))
    with_minus = (drawn for drawn in claims if drawn[2] and " - " in drawn[0] and "$" in drawn[0])
    assert any(meanings.outcome(*drawn, timeout=1) == "WRONG" for drawn in with_minus)


@pytest.mark.parametrize(
    "case", [c for c in cases("misleading") if c.get("quick")], ids=lambda c: c["claim"][:40]
)
def test_what_once_misled_the_reader(case):
    assert not is_wrong(case, timeout=0.3)
