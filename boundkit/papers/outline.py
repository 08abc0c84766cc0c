"""A document's statements, each with the display that it marks and the region in which it holds."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from boundkit.errors import BoundkitError
from boundkit.papers.parts import Block, Closing, Display, Heading, Label, Opening, Part, located
from boundkit.papers.statements import Statement, read_statements
from boundkit.syntax.usage import NO_USAGE, Usage

MAX_DEPTH = 100
_ENVIRONMENT_LEVEL = 7
_REFERENCE = re.compile(r"ref\*? ?\{([^}]*)\}")
_KIND = re.compile(r"\b(theorem|lemma|proposition|corollary|claim)\b", re.IGNORECASE)


@dataclass(eq=False)
class Region:
    """A section or an environment. A proof has its `result`. `titles` holds each heading with its level."""

    parent: "Region | None" = None
    titles: tuple[tuple[int, str], ...] = ()
    opened_by: Heading | Opening | None = None
    result: "Region | None" = None
    _own: Usage = NO_USAGE
    _within: Usage = NO_USAGE

    def _around(self) -> list["Region"]:
        regions = [self]
        for region in regions:
            regions += [outer for outer in (region.parent, region.result) if outer and outer not in regions]
        return regions

    def note(self, usage: Usage) -> None:
        self._own |= usage
        for region in self._around():
            region._within |= usage

    @property
    def usage(self) -> Usage:
        """Of every statement that a statement here can meet: those around this region and those within."""
        usage = self._within
        for region in self._around():
            usage |= region._own
        return usage


@dataclass(frozen=True)
class Shown:
    display: Display
    is_marked: bool


Entry = tuple[Region, Statement | Shown | None]


@dataclass
class _Outliner:
    regions: list[Region] = field(default_factory=lambda: [Region()])
    labelled: dict[str, Region] = field(default_factory=dict)
    results: list[Region] = field(default_factory=list)
    last_result: Region | None = None
    is_proof_due: bool = False
    display_end: tuple[str, int] | None = None
    waiting: tuple[Statement, Region] | None = None
    citation: Statement | None = None

    def entries(self, parts: Iterable[Part]) -> Iterator[Entry]:
        for part in parts:
            here = self.regions[-1]
            if isinstance(part, Display):
                yield from self._displayed(part)
            elif isinstance(part, Label):
                if here is self.last_result:
                    self.labelled[part.name] = here
            elif isinstance(part, Block):
                for statement in read_statements(part):
                    yield from self._stated(statement)
            else:
                yield from self._cited()
                if isinstance(part, Closing):
                    self._close(part)
                else:
                    yield self._open(part), None
        yield from self._cited()
        self._expect_no_display()

    def _cited(self) -> Iterator[Entry]:
        if self.citation:
            yield self.regions[-1], self.citation
        self.citation = None

    def _stated(self, statement: Statement) -> Iterator[Entry]:
        yield from self._cited()
        if statement.awaits_display:
            self._expect_no_display()
            if (statement.path, statement.line) == self.display_end:
                with located(statement.path, statement.line):
                    raise BoundkitError(
                        f"This '{statement.keyword}' stands after a display, and would mark the next one. "
                        "Put it on a line of its own, before the display that it is for."
                    )
            self.waiting = statement, self.regions[-1]
        elif statement.keyword == "cite" and not statement.body:
            self.citation = statement  # It marks a display only if one follows at once.
        else:
            yield self.regions[-1], statement

    def _displayed(self, display: Display) -> Iterator[Entry]:
        here, marker = self.regions[-1], self.waiting[0] if self.waiting else None
        if not marker and self.citation and display.is_adjacent:
            marker, self.citation = self.citation, None
        yield from self._cited()
        notes = tuple(statement for block in display.notes for statement in read_statements(block))
        if (
            not marker
            and notes
            and notes[0].awaits_display
            and notes[0].line <= display.source.first_line + 1
        ):
            marker, notes = notes[0], notes[1:]  # It stands at the head of its display.
        for note in notes:
            if (
                note.keyword != "cite"
                or note.body
                or note.awaits_display
                or not marker
                or marker.keyword != "check"
            ):
                with located(note.path, note.line):
                    raise BoundkitError(
                        "Inside a display only `cite TEXT` may stand, for one link of a checked chain. "
                        "Put other statements before the display."
                    )
        yield here, Shown(display, bool(marker))
        if marker:
            yield here, replace(marker, display=display.source, cited_links=notes)
        self.waiting = None
        self.display_end = display.source.path, display.source.first_line + display.source.text.count("\n")

    def _expect_no_display(self) -> None:
        if self.waiting:
            statement = self.waiting[0]
            with located(statement.path, statement.line):
                raise BoundkitError(
                    f"Nothing follows '{statement.keyword}'. Add a formula, or put it before a display."
                )

    def _open(self, part: Heading | Opening) -> Region:
        if isinstance(part, Heading):
            self._expect_no_display()
            self.is_proof_due = False
            while self.regions[1:] and getattr(self.regions[-1].opened_by, "level", part.level) >= part.level:
                self.regions.pop()
        parent = self.regions[-1]
        if len(self.regions) > MAX_DEPTH:
            raise BoundkitError(f"Environments are nested more than {MAX_DEPTH} deep. Close them.")
        title = (part.level if isinstance(part, Heading) else _ENVIRONMENT_LEVEL, part.title)
        region = Region(parent, (*parent.titles, title) if part.title else parent.titles, part)
        if isinstance(part, Opening) and part.is_result:
            self.results.append(region)
            self.last_result, self.is_proof_due = region, True
        elif isinstance(part, Opening) and "proof" in part.name.lower():
            region.result, self.is_proof_due = self._proved_by(part), False
            if region.result and region.result not in self.regions:
                region.titles += region.result.titles[-1:]
        self.regions.append(region)
        return region

    def _proved_by(self, proof: Opening) -> Region | None:
        """The result that a proof names, in its title or else in a heading "Proof of ..." above it."""
        around = self.regions[-1].opened_by
        heading = around.title if isinstance(around, Heading) and not self.is_proof_due else ""
        naming = proof.note or (heading if "proof" in heading.lower() else "")
        if labels := _REFERENCE.findall(naming):
            return next((self.labelled[label] for label in labels if label in self.labelled), None)
        if not (kind := _KIND.search(naming)):
            return self.last_result
        alike = [result for result in self.results if result.titles[-1][1][:3].lower() == kind[1][:3].lower()]
        if self.is_proof_due and self.last_result in alike:
            return self.last_result
        return alike[0] if len(alike) == 1 else None

    def _close(self, part: Closing) -> None:
        names = [getattr(region.opened_by, "name", None) for region in self.regions]
        while part.name in names:
            region = self.regions.pop()
            self.last_result = region.result or self.last_result
            if self.waiting and self.waiting[1] is region:
                self._expect_no_display()
            if names.pop() == part.name:
                return


def outline(parts: Iterable[Part]) -> Iterator[Entry]:
    """A region comes first with None, as it is entered."""
    outliner = _Outliner()
    yield outliner.regions[0], None
    yield from outliner.entries(parts)
