"""What the readers of Markdown and TeX find in a file."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from boundkit.errors import BoundkitError, LocatedError
from boundkit.syntax.refusal import UnreadableError
from boundkit.syntax.tex.source.macros import Macros
from boundkit.watching import note_reading

MAX_FILE_BYTES = 10_000_000
_ENCODING = ContextVar("encoding", default="utf-8-sig")


@dataclass(frozen=True)
class Heading:
    level: int
    title: str


@dataclass(frozen=True)
class Opening:
    """An environment. A result has a `title` and a `kind`, and a proof may name its result in its `note`.

    `numbers` are those that LaTeX may print for a result: one, if the document declares how it is counted.
    """

    name: str
    title: str = ""
    is_result: bool = False
    note: str = ""
    is_proof: bool = False
    kind: str = ""
    numbers: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Closing:
    name: str


# What \qed leaves. It closes no environment that the author wrote.
END_OF_PROOF = Closing("typed proof")


@dataclass(frozen=True)
class Label:
    name: str
    line: int = 0


@dataclass(frozen=True)
class Restatement:
    """A result is printed again, as before its proof in an appendix."""

    label: str


@dataclass(frozen=True)
class Block:
    """Lines of text. `branches` identifies the conditionals around it that could not be decided."""

    path: str
    first_line: int
    text: str
    macros: Macros = field(compare=False)
    branches: tuple[int, ...] = ()

    def line_at(self, offset: int) -> int:
        return self.first_line + self.text.count("\n", 0, offset)


@dataclass(frozen=True)
class Display:
    """`notes` are the statements inside it. It `is_adjacent` if no prose parts it from the block before."""

    source: Block
    is_adjacent: bool
    notes: tuple[Block, ...] = ()
    labels: tuple[Label, ...] = ()


@dataclass(frozen=True)
class Prose:
    """Part of a paragraph: words, formulas between $ signs, \\ref{label} and \\cite{key}."""

    source: Block
    starts_paragraph: bool = False


@dataclass(frozen=True)
class Damage:
    """Something that could not be read. If it `may_hide_steps`, no check of the document is complete."""

    path: str
    line: int
    message: str
    may_hide_steps: bool


Part = Heading | Opening | Closing | Label | Restatement | Block | Display | Prose | Damage


@contextmanager
def located(path: str, line: int) -> Iterator[None]:
    """Puts the place before any message about bad input."""
    try:
        yield
    except BoundkitError as error:
        line += error.lines_in if isinstance(error, UnreadableError) else 0
        raise LocatedError(path, line, str(error)) from None


@contextmanager
def decoding(encoding: str | None) -> Iterator[None]:
    """Within this, files are read in that encoding."""
    try:
        is_utf8 = encoding is None or codecs.lookup(encoding).name == "utf-8"
        b"?".decode(encoding or "ascii", "replace")
    except (LookupError, TypeError):
        raise BoundkitError(f"There is no encoding {encoding!r}. Name one such as latin-1.") from None
    before = _ENCODING.set("utf-8-sig" if is_utf8 else str(encoding))
    try:
        yield
    finally:
        _ENCODING.reset(before)


def text_of(path: Path) -> str:
    note_reading(path)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BoundkitError(f"{path} is larger than {MAX_FILE_BYTES:,} bytes. Split it.")
        text = path.read_text(encoding=_ENCODING.get(), errors="replace")
    except OSError as error:
        raise BoundkitError(f"Cannot read {path}: {error.strerror}.") from None
    if "\0" in text:  # As in UTF-16, where no mark would be found.
        raise BoundkitError(f"{path} is not UTF-8 text. Save it so, or name its encoding with --encoding.")
    return text
