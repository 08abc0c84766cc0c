"""Claims written to mislead the reader. Run this file to check them all; the tests take the `quick` ones."""

import json
from pathlib import Path

import boundkit as bk


def is_wrong(case, timeout):
    try:
        verdict = bk.check(
            case["claim"], given=case["given"], integers=case.get("integers", ()), timeout=timeout
        )
    except bk.BoundkitError:
        return False
    return verdict.status in (("proved",) if case["never"] == "proved" else ("refuted", "undefined"))


if __name__ == "__main__":
    lines = (Path(__file__).parents[1] / "cases/misleading.jsonl").read_text(encoding="utf-8").splitlines()
    wrong = [line for line in lines if is_wrong(json.loads(line), timeout=1.5)]
    print(*wrong, f"{len(wrong)} wrong of {len(lines)}", sep="\n")
