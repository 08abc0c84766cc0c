"""Failures as the workflow commands that GitHub Actions turns into notes on a pull request's lines."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from boundkit.papers.steps import Outcome
from boundkit.papers.verification import Report
from boundkit.report.derivations import short_reasons, status_of

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def _in_repository(path: str) -> str:
    """GitHub wants the path from the repository's root, wherever the command was run."""
    file, root = Path(path).resolve(), Path(os.environ.get("GITHUB_WORKSPACE", "")).resolve()
    return (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()


def annotation(level: Literal["error", "warning"], path: str, line: int, title: str, message: str) -> str:
    properties = {"file": _in_repository(path), "line": str(line), "title": title}
    listed = ",".join(f"{name}={value.translate(_IN_PROPERTY)}" for name, value in properties.items())
    return f"::{level} {listed}::{message.translate(_IN_MESSAGE)}"


def annotations(report: Report) -> Iterator[str]:
    for step in report.steps:
        if not step.ok:
            yield annotation(
                "warning" if step.outcome is Outcome.UNKNOWN else "error",
                step.path,
                step.line,
                "boundkit",
                f"{status_of(step)}: {step.verdict.claim}\n{short_reasons(step)}",
            )
