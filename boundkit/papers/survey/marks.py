"""A patch that adds the marks under which `verify` checks the links that a survey proved."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from itertools import count
from pathlib import Path

from boundkit.papers.survey import shapes
from boundkit.papers.survey.findings import Link, Survey, SurveyedDisplay, Use
from boundkit.syntax.printer import to_text


def _can_be_marked(link: Link) -> bool:
    """A statement cannot spell what was not read."""
    grounds = (*link.guesses, *(use.node for use in link.uses))
    return link.finding.is_proved and not any(shapes.has_unread(node) for node in grounds)


class _Marker:
    """Collects the statements to put before each line of one file."""

    def __init__(self, names: Iterator[str]) -> None:
        self.before = defaultdict[int, list[str]](list)
        self._names, self._last_end = names, 0

    def _grounds(self, links: Sequence[Link], line: int) -> str:
        """States the guesses and facts, and returns the `using` for those that are cited.

        A relation of the paper is cited, so that it holds for this display alone, as it may in the paper.
        """
        statements, cited = self.before[line], []
        uses: dict[Use, None] = dict.fromkeys(use for link in links for use in link.uses)
        for use in uses:
            if use.is_definition:
                statements.append(f"let {to_text(shapes.core(use.node))}")
            elif shapes.core(use.node).kind in ("relation", "implies") and ":" not in use.reading:
                cited.append(next(self._names))
                statements.append(f"cite ({cited[-1]}) Stated in the text: {use.reading}")
            else:
                statements.append(f"given {use.reading}")
        guesses = dict.fromkeys(guess for link in links for guess in link.assumes)
        statements += [f"given {guess}  # guessed" for guess in guesses]
        return f" using {', '.join(cited)}" if cited else ""

    def mark(self, display: SurveyedDisplay, lines: list[str]) -> None:
        source = display.source
        first, is_free = source.first_line, source.first_line > self._last_end
        self._last_end = first + source.text.count("\n")
        proved = list(filter(_can_be_marked, display.links))
        if display.is_marked or not proved or not is_free:
            return
        is_markdown = source.path.endswith(".md")
        start = first - (is_markdown and first > 1 and bool(re.match(r"\W*(```|~~~)", lines[first - 2])))
        others = [link for link in display.links if link not in proved]
        rows = [link.line for link in display.links]
        can_cite = not is_markdown and all(
            link.node and link.line > first and rows.count(link.line) == 1 and link.node.note != "definition"
            for link in others
        )
        if others and not can_cite:
            # `check` would take the whole display, so each proved link is repeated instead.
            for link in proved:
                if link.node and not shapes.has_unread(link.node):
                    using = self._grounds([link], start)
                    self.before[start].append(f"check {link.reading}{using}")
            return
        using = self._grounds(proved, start)
        self.before[start].append(f"check{using}")
        for link in others:
            self.before[link.line].append("cite Not proved by the survey")


def _marked(lines: list[str], before: dict[int, list[str]], is_markdown: bool) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        margin = line[: len(line) - len(line.lstrip(" \t>" if is_markdown else " \t"))]
        ending = "\r\n" if lines[0].endswith("\r\n") else "\n"
        for statement in before.get(number, ()):
            comment = f"<!-- boundkit: {statement} -->" if is_markdown else f"% boundkit: {statement}"
            yield f"{margin}{comment.encode().decode('latin-1')}{ending}"
        yield line


def _from_here(path: str, root: str) -> str:
    """The path from the current folder or, for a paper that is elsewhere, from its root's."""
    start = Path.cwd() if Path(root).resolve().is_relative_to(Path.cwd()) else Path(root).parent
    return Path(os.path.relpath(path, start)).as_posix()


def patch(survey: Survey) -> bytes:
    """A unified diff, for `patch -p1` or `git apply`. Every byte of the files stays as it is."""
    taken = b" ".join(survey.texts.values())
    names = (f"fact{number}" for number in count(1) if f"(fact{number})".encode() not in taken)
    pieces = []
    for path, content in sorted(survey.texts.items()):
        lines = [line.decode("latin-1") for line in content.splitlines(keepends=True)]
        marker = _Marker(names)
        displays = (display for display in survey.displays if display.source.path == path)
        for display in sorted(displays, key=lambda display: display.source.first_line):
            marker.mark(display, lines)
        name = os.fsencode(_from_here(path, survey.roots[0])).decode("latin-1") + "\t" * (" " in path)
        marked = list(_marked(lines, marker.before, path.endswith(".md")))
        for line in unified_diff(lines, marked, f"a/{name}", f"b/{name}"):
            pieces.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(pieces).encode("latin-1")
