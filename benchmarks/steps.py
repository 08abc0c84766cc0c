"""Checks each step with sums, expectations, vectors and the like at 5 seconds, in a warm process.

python benchmarks/steps.py [FILE ...]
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
OPTIONS = ("given", "integers", "limits", "constants")


def steps_of(path):
    """An erratum is two steps: the mistake and its correction."""
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        if "wrong" in row:
            yield row | {"claim": row["wrong"], "truth": False}
            yield row | {"claim": row["right"], "truth": True, "given": row.get("given_right", row["given"])}
        else:
            yield row


def outcome(row):
    try:
        verdict = bk.check(row["claim"], timeout=SECONDS, **{key: row[key] for key in OPTIONS if key in row})
    except bk.BoundkitError as error:
        return "refused", str(error)
    return "crashed" if "A fault in boundkit" in verdict.message else verdict.status, verdict.message


def score(path):
    totals, decided, times, wrong = Counter(), Counter(), [], 0
    for row in steps_of(path):
        bk.check("E[X] >= 0", given="X is random")  # Starts the worker, if the time limit has ended it.
        start = time.perf_counter()
        status, message = outcome(row)
        times.append(time.perf_counter() - start)
        truth = bool(row.get("truth"))
        is_decided = status in (("proved",) if truth else ("refuted", "undefined"))
        wrong += not is_decided and status in ("proved", "refuted", "undefined")
        for family in {"all", row.get("family", "all")}:
            totals[family, truth] += 1
            decided[family, truth] += is_decided
        if not is_decided:
            print(f"  {row['id']} ({truth}): {status}. {message.splitlines()[0][:150]}", flush=True)
    for family in sorted({family for family, _ in totals}):
        proved, caught = (f"{decided[family, truth]}/{totals[family, truth]}" for truth in (True, False))
        print(f"{path.name}, {family}: {proved} proved, {caught} caught")
    print(f"{path.name}: {wrong} wrong. Median {statistics.median(times):.3f} s.")


if __name__ == "__main__":
    for name in sys.argv[1:] or [CASES / "steps.jsonl", CASES / "errata.jsonl"]:
        score(Path(name))
