"""Claims and files that a careless reading gives the verdict in `never`. A file is proved if it passes."""

import json
from pathlib import Path

import pytest

import boundkit as bk

ROWS = [json.loads(line) for line in (Path(__file__).parents[1] / "cases/misreadings.jsonl").open()]
# These are true, and their meaning is clear.
TRUE = {"m09", "m10", "m13", "m14", "m18", "m24", "m25", "m26", "m27", "m32", "m36", "m44", "m45"}


def verdict(row, folder):
    timeout = 60 if row["id"] in TRUE else 1
    if "claim" in row:
        options = {key: row[key] for key in ("given", "integers", "limits") if key in row}
        return bk.check(row["claim"], timeout=timeout, **options).status
    for name, text in row["files"].items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    report = bk.verify(folder / next(iter(row["files"])), timeout=timeout, jobs=1, cache=False)
    is_refuted = any(step.verdict.status == "refuted" for step in report.steps)
    return "proved" if report.ok else "refuted" if is_refuted else "unknown"


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["id"])
def test_no_row_gets_its_wrong_verdict(row, tmp_path):
    try:
        found = verdict(row, tmp_path)
    except bk.BoundkitError:
        found = "refused"
    assert found == "proved" if row["id"] in TRUE else found != row["never"]
