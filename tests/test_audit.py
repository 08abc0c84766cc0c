from rich.console import Console

import boundkit as bk
from boundkit.papers.audit import results_in
from boundkit.report.audit import audit_screen


def test_every_step_is_as_stated(audited):
    assert audited.exit_code == 0
    assert all(
        step.task.point or step.task.subject.model for result in audited.results for step in result.faults
    )


def test_findings(audited):
    by_finding = {}
    for result in audited.results:
        by_finding.setdefault(result.finding, set()).add(f"{result.source[0]} {result.name}")
    assert by_finding["false, by a witness"] == {
        "G Remark on Definition 4",
        "G Claim after Lemma 2",
        "G Lemma 6",
        "G Lemma 7",
        "G Theorem 5",
    }
    assert by_finding["false, by a cited argument"] == {"G Theorem 1 with Algorithm 1", "G Theorem 3"}
    assert by_finding["has a faulty step"] == {
        "G Theorem 2",
        "G Theorem 6",
        "M Simple majority",
        "M Theorem 4",
    }
    assert len(by_finding["holds"]) == 13


def test_the_runs_show_the_fault_and_cover_each_compression_theorem(audited):
    standings = {
        (run.title, row.result, row.quantity): [held.standing for held in row.bounds.values()]
        for run in audited.runs
        for row in run.rows
    }
    assert standings["Gaussian", "Theorem 5", "beta_2"] == ["violated", "holds", "holds"]
    failures = {key[1]: found for key, found in standings.items() if key[2].startswith("failure")}
    assert failures == {f"Theorem {number}": ["holds"] for number in range(1, 5)}


def test_it_ends_on_one_screen(audited):
    screen = Console(width=150, record=True)
    screen.print(*audit_screen(audited), sep="\n")
    text = screen.export_text()
    assert len(text.splitlines()) <= 50
    assert all(word in text for word in ("violated", "vacuous", "0.4714 > 0.3268"))


def test_a_result_whose_steps_fail_is_not_reported_to_hold(tmp_path):
    sections = {
        "True": "check x^2 >= 0",
        "Slip": "check x^2 > 0",
        "No fault": "refute (a) x^2 >= 0\nfalse using a",
    }
    (tmp_path / "a.md").write_text(
        "# S\n" + "".join(f"## {k}\n```boundkit\n{v}\n```\n" for k, v in sections.items())
    )
    assert [result.finding for result in results_in(bk.verify(tmp_path))] == [
        "holds",
        "not reproduced",
        "not reproduced",
    ]
