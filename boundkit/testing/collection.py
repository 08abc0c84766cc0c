"""Derivation files as pytest's tests, one to a step."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from boundkit.api.checking import valid_timeout
from boundkit.errors import BoundkitError
from boundkit.papers.derivation import Task, read_derivation
from boundkit.papers.files import standing_alone
from boundkit.papers.parts import located
from boundkit.papers.steps import Checker, Step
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
            raise self.CollectError(str(error)) from None
        if not tasks and self.session.isinitpath(self.path):
            raise self.CollectError(f"{self.path} has nothing to check. Mark a step with check or refute.")
        # A step that is selected alone checks those that it uses, and no others.
        self.step = cache(lambda task: Checker(timeout, self.step).step(task))
        for task in tasks:
            file = Path(task.place.path)
            where = f"line {task.place.line}" + f" of {file.name}" * (file.resolve() != self.path.resolve())
            name = f"{where}: {task.name or to_text(task.claim)[:_LONGEST_NAME]}"
            yield StepItem.from_parent(self, name=name, task=task, file=self)


class StepItem(pytest.Item):
    def __init__(self, *, task: Task, file: DerivationFile, **others: Any) -> None:
        super().__init__(**others)
        self.task, self.file = task, file

    def runtest(self) -> None:
        try:
            with located(self.task.place.path, self.task.place.line):
                step: Step = self.file.step(self.task)
        except BoundkitError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if not step.ok:
            pytest.fail(step_failure(step), pytrace=False)

    def reportinfo(self) -> tuple[str, int, str]:
        return self.task.place.path, self.task.place.line - 1, f"the step at {self.task.place}"
