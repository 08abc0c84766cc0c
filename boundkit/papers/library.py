"""Where the classical theorems stand. Each is a `claim`, or a `cite`, in a derivation in library/."""

import re
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "library"
_STATED = re.compile(r"^(?:claim|cite)\s*\((classic\.[\w.]+)\)", re.MULTILINE)


@cache
def files_by_theorem() -> dict[str, Path]:
    files = sorted(FOLDER.glob("*.md"))
    return {name: file for file in files for name in _STATED.findall(file.read_text(encoding="utf-8"))}
