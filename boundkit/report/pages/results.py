"""The results of a derivation, and what each rests on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from boundkit.papers.derivation import Citation, Place, Task
from boundkit.papers.steps import Step
from boundkit.papers.verification import Report
from boundkit.report.pages.blocks import Badge, Tone
from boundkit.verdict import Status

Ground: TypeAlias = Step | Citation


@dataclass(frozen=True, eq=False)
class Part:
    """One result: a theorem or a section, with the steps and citations that stand in it."""

    source: str
    name: str
    badge: Badge
    steps: Sequence[Step]
    citations: Sequence[Citation]
    anchor: str

    @property
    def contents(self) -> list[Ground]:
        items: list[Ground] = [*self.steps, *self.citations]
        return sorted(items, key=lambda item: place_of(item).line)


def place_of(ground: Ground) -> Place:
    return _key(ground).place


def _key(ground: Ground) -> Task | Citation:
    return ground if isinstance(ground, Citation) else ground.task


def is_false(ground: Ground) -> bool:
    return isinstance(ground, Step) and ground.verdict.status in (Status.REFUTED, Status.UNDEFINED)


def _badge(steps: Sequence[Step]) -> Badge:
    statuses = {step.verdict.status for step in steps}
    if any(map(is_false, steps)):
        return Badge("has a faulty step", Tone.BAD)
    if not all(step.ok for step in steps):
        return Badge("not settled", Tone.DOUBTFUL)
    if not steps:
        return Badge("cited", Tone.DOUBTFUL)
    return (
        Badge("no fault found", Tone.QUIET)
        if Status.SURVIVED in statuses
        else Badge("steps proved", Tone.GOOD)
    )


def parts_of(report: Report) -> list[Part]:
    """A result is the innermost section or environment, and a proof belongs to its theorem."""
    groups: dict[tuple[str, tuple[str, ...]], list[Ground]] = {}
    grounds: list[Ground] = [*report.steps, *report.citations]
    paths = list(dict.fromkeys(place_of(ground).path for ground in grounds))
    for ground in sorted(grounds, key=lambda g: (paths.index(place_of(g).path), place_of(g).line)):
        place = place_of(ground)
        titles = tuple(title for _, title in place.section if title.lower() != "proof")
        groups.setdefault((place.path, titles), []).append(ground)
    parts = []
    for number, ((path, titles), group) in enumerate(groups.items(), 1):
        steps = [item for item in group if isinstance(item, Step)]
        citations = [item for item in group if isinstance(item, Citation)]
        name = titles[-1] if titles else "Before any heading"
        parts.append(Part(path, name, _badge(steps), steps, citations, f"result-{number}"))
    return parts


class Dependence:
    """A ground is a step that is not proved, or a citation.

    A result rests on its own grounds, on those behind the steps that it is `using`, and on all those of a
    result that one of its citations begins by naming.
    """

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts
        self._steps = {step.task: step for part in parts for step in part.steps}
        self._homes = {_key(item): part for part in parts for item in part.contents}
        self._used = {used for task in self._steps for used in task.uses}
        self._by_name = {(part.source, part.name.partition(":")[0].strip()): part for part in parts}

    def _named(self, citation: Citation) -> list[Part]:
        """The results in `cite Lemma 1 and Lemma 2, by a union bound`; none in `cite Lemma 1 of [3]`."""
        home = self._homes[citation]
        found: list[Part] = []
        for phrase in re.split(r",\s*(?:and\s+)?|\s+and\s+", citation.text):
            if (part := self._by_name.get((home.source, phrase))) is None:
                return found if phrase[:1].islower() else []
            found += [part] * (part is not home)
        return found

    def own(self, part: Part) -> list[Ground]:
        # A search that nothing builds on is a test of the result, not a part of its proof.
        doubtful = (
            s
            for s in part.steps
            if not s.verdict and (s.task in self._used or s.verdict.status is not Status.SURVIVED)
        )
        return [*doubtful, *part.citations]

    def _beneath(self, item: Task | Citation) -> Iterator[Task | Citation]:
        if isinstance(item, Task):
            yield from item.uses
        else:
            yield from (key for part in self._named(item) for key in self._argument(part))

    def _argument(self, part: Part) -> list[Task | Citation]:
        return [*(s.task for s in part.steps if s.verdict.status is not Status.SURVIVED), *part.citations]

    def _grounds(self, items: Sequence[Task | Citation]) -> list[Ground]:
        seen, waiting = dict.fromkeys(items), list(items)
        while waiting:
            new = [item for item in self._beneath(waiting.pop()) if item not in seen]
            seen.update(dict.fromkeys(new))
            waiting += new
        found = (item if isinstance(item, Citation) else self._steps[item] for item in seen)
        return [g for g in found if isinstance(g, Citation) or not g.verdict]

    @cached_property
    def edges(self) -> dict[tuple[Part, Part], list[Ground]]:
        """For each (earlier result, result that uses it), the grounds that are passed on."""
        passed: dict[tuple[Part, Part], list[Task | Citation]] = {}
        for item, part in self._homes.items():
            for used in self._beneath(item):
                if self._homes[used] is not part:
                    passed.setdefault((self._homes[used], part), []).append(used)
        return {pair: self._grounds(items) for pair, items in passed.items()}
