"""Derivation files as pytest's tests, one to a step."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import pytest

from boundkit.api.checking import valid_timeout
from boundkit.errors import BoundkitError
from boundkit.papers.derivation import Task, read_derivation
from boundkit.papers.files import standing_alone
from boundkit.papers.parts import located
from boundkit.papers.steps import Checker, Step
from boundkit.papers.verification import checked
from boundkit.report.streams import as_text
from boundkit.syntax.printer import to_text
from boundkit.testing.failures import step_failure

_LONGEST_NAME = 60


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() not in (".md", ".tex", ".ltx"):
        return None
    if not parent.session.isinitpath(file_path) and not _is_wanted(file_path, parent.config.rootpath):
        return None
    return DerivationFile.from_parent(parent, path=file_path)


def _is_wanted(path: Path, root: Path) -> bool:
    """A TeX file that a document in its folder or above includes is checked with that document."""
    if path.suffix.lower() == ".md":
        return b"boundkit" in path.read_bytes().lower()
    folders = [folder for folder in path.parents if folder == path.parent or folder.is_relative_to(root)]
    try:
        return path in _standing_alone(
            tuple(
                file for folder in folders for file in sorted([*folder.glob("*.tex"), *folder.glob("*.ltx")])
            )
        )
    except BoundkitError:
        return True  # Collecting the file that is at fault reports it.


@cache
def _standing_alone(papers: tuple[Path, ...]) -> list[Path]:
    return standing_alone(list(papers))


class DerivationFile(pytest.File):
    def collect(self) -> Iterator["StepItem"]:
        try:
            timeout = valid_timeout(self.config.getoption("boundkit_timeout"))
            tasks = read_derivation(self.path).tasks
        except BoundkitError as error:
            raise self.CollectError(as_text(str(error))) from None
        if not tasks and self.session.isinitpath(self.path):
            raise self.CollectError(f"{self.path} has nothing to check. Mark a step with check or refute.")
        # A step that is selected alone checks those that it uses, and no others.
        self.step = cache(lambda task: checked(Checker(timeout, self.step), task))
        for task, name in zip(tasks, _test_names(tasks), strict=True):
            yield StepItem.from_parent(self, name=name, task=task, file=self)


def _digest(*texts: str) -> str:
    return sha256(repr(texts).encode()).hexdigest()[:6]


def _title(task: Task) -> str:
    claim = to_text(task.claim)
    if len(claim) > _LONGEST_NAME:
        claim = f"{claim[:_LONGEST_NAME]}... {_digest(claim)}"
    return as_text(f"{task.name}: {claim}" if task.name else claim).replace("::", ":")


def _test_names(tasks: Sequence[Task]) -> Iterator[str]:
    """A name tells what the step says, and not where it stands, so that --lf finds it after an edit above.

    Steps that say the same are told apart by their setting, and failing that by their order.
    """
    titles = list(map(_title, tasks))
    counts, seen = Counter(titles), Counter[str]()
    for task, name in zip(tasks, titles, strict=True):
        if counts[name] > 1:
            setting = (*task.hypotheses, *(fact for used in task.uses for fact in used.facts))
            name += f" ({_digest(task.keyword, *map(to_text, setting))})"
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} #{seen[name]}"


class StepItem(pytest.Item):
    def __init__(self, *, task: Task, file: DerivationFile, **others: Any) -> None:
        super().__init__(**others)
        self.task, self.file = task, file

    def runtest(self) -> None:
        try:
            with located(self.task.place.path, self.task.place.line):
                step: Step = self.file.step(self.task)
        except BoundkitError as error:
            raise pytest.fail.Exception(as_text(str(error)), pytrace=False) from None
        if not step.ok:
            pytest.fail(as_text(step_failure(step)), pytrace=False)

    def reportinfo(self) -> tuple[str, int, str]:
        return self.task.place.path, self.task.place.line - 1, f"the step at {self.task.place}"
