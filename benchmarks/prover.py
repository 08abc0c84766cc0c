"""boundkit beside z3, cvc5 and SymPy: python benchmarks/prover.py [CASES.jsonl [TOOL...]]."""

import json
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median

import boundkit as bk
from boundkit import worker
from boundkit.api.checking import declared_integers
from boundkit.syntax.reading import read, read_hypotheses

SECONDS = 3


def ours(row):
    options = {key: row[key] for key in ("given", "integers", "limits", "constants") if key in row}
    return bk.check(row["claim"], timeout=SECONDS, **options).status


def peer(function):
    def run(row):
        given = [*read_hypotheses(row["given"]), *declared_integers(row["integers"])]
        try:
            return worker.run(f"peers:{function}", read(row["claim"]), given, SECONDS, seconds=SECONDS + 0.5)
        except (worker.StoppedError, RuntimeError) as error:
            print(
                f"{function} on {row['id']}: {str(error).strip().splitlines()[-1:] or 'stopped'}",
                file=sys.stderr,
            )
            return "unknown"

    return run


def score(tool, rows):
    """Each claim's status and seconds. A trivial claim first starts the worker, if it was stopped."""
    for row in rows:
        tool({"id": "start", "claim": "x <= x + 1", "given": [], "integers": []})
        started = time.perf_counter()
        yield tool(row), time.perf_counter() - started


def main(path=Path(__file__).parents[1] / "tests" / "cases" / "claims.jsonl", *names):
    rows = [json.loads(line) for line in Path(path).read_text().splitlines()]
    true = sum(row["truth"] for row in rows)
    print(f"| Tool | Proved, of {true} | Refuted, of {len(rows) - true} | Wrong | Median, s | Total, s |")
    print("|---|---|---|---|---|---|")
    tools = {"boundkit": ours, "z3": peer("with_z3"), "cvc5": peer("with_cvc5"), "SymPy": peer("with_sympy")}
    for name in names or tools:
        statuses, seconds = zip(*score(tools[name], rows), strict=True)
        counts = Counter((status, row["truth"]) for status, row in zip(statuses, rows, strict=True))
        wrong = counts["proved", False] + counts["refuted", True] + counts["undefined", True]
        found = f"{counts['proved', True]} | {counts['refuted', False]} | {wrong}"
        print(f"| {name} | {found} | {median(seconds):.3f} | {sum(seconds):.0f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
