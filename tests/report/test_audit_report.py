import re

import pytest
from readers import assert_renders, assert_self_contained, compiled_text
from support import ROOT

from boundkit.report.pages.audit import parts_in
from boundkit.report.pages.results import Dependence, is_false

CHAPTERS = [
    "False statements",
    "Faulty proofs",
    "Open questions",
    "Each result",
    "Tails",
    "Proof.",
    "z3-solver",
]


@pytest.fixture(scope="module")
def out(audited, tmp_path_factory):
    return audited.write_report(tmp_path_factory.mktemp("audit")).parent


def test_the_page_has_the_findings_first_then_every_step(audited, out):
    page = assert_self_contained(out)
    assert sorted(CHAPTERS, key=page.text.index) == CHAPTERS
    steps = [name for name in page.values("id") if name.startswith("step-")]
    assert len(steps) == len(audited.report.steps) + len(audited.report.citations)
    assert all(words in page.text for words in ("0.471405", "seed 0"))
    assert page.tags.count("svg") == 12


def test_the_page_in_a_browser(out):
    assert_renders(out)


def test_the_appendix_compiles(out):
    text = compiled_text(out)
    assert all(words in text for words in (*CHAPTERS, "0.471405"))


def test_the_lost_factor_reaches_both_theorems(audited):
    edges = Dependence(parts_in(audited)).edges
    faulty = {(a.name, b.name) for (a, b), grounds in edges.items() if any(map(is_false, grounds))}
    assert {("Lemma 6", "Lemma 7"), ("Lemma 7", "Theorem 5"), ("Lemma 7", "Theorem 6")} <= faulty
    assert ("Lemma 5", "Theorem 5") in {(a.name, b.name) for a, b in edges} - faulty


def test_the_findings_page_says_what_the_audit_finds(audited):
    text = (ROOT / "docs" / "findings.md").read_text(encoding="utf-8")
    faults, _, holding = text.partition("## What holds\n")
    stated = {
        (s, n): status
        for s, n, status in re.findall(r"^\| (Gao and Zhou|Mehta), (.*?) \| (.*?) \|", faults, re.M)
    }
    for source, status, names in re.findall(r"^\| (Gao and Zhou|Mehta) \| (.*?) \| (.*) \|", holding, re.M):
        stated |= {(source, name): status for name in names.split(", ")}
    assert stated == {(result.source, result.name): result.finding for result in audited.results}
