"""Checks each false structured step at 5 seconds, in a warm process.

python benchmarks/refuter.py [FILE ...]
"""

import json
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import boundkit as bk

CASES = Path(__file__).parent.parent / "tests" / "cases"
SECONDS = 5


def score(path: Path) -> None:
    rows = [row for row in map(json.loads, path.read_text("utf-8").splitlines()) if not row.get("truth")]
    statuses, times = Counter[str](), []
    for row in rows:
        start = time.perf_counter()
        verdict = bk.check(row["claim"], given=row["given"], timeout=SECONDS)
        times.append(time.perf_counter() - start)
        statuses[verdict.status] += 1
        if verdict.status != "refuted":
            print(f"  {row['id']}: {verdict.status}. {verdict.message.splitlines()[0]}")
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    print(f"{path.name}: {counts}, of {len(rows)}. Median {statistics.median(times):.3f} s.")


if __name__ == "__main__":
    bk.check("E[X] >= 0", given="X is random")
    for name in sys.argv[1:] or [CASES / "steps.jsonl", CASES / "false-steps.jsonl"]:
        score(Path(name))
