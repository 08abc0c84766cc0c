"""What the readers of Markdown and TeX find in a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from boundkit.errors import BoundkitError, LocatedError
from boundkit.syntax.refusal import UnreadableError
from boundkit.syntax.tex.source.macros import Macros
from boundkit.watching import note_reading

MAX_FILE_BYTES = 10_000_000


@dataclass(frozen=True)
class Heading:
    level: int
    title: str


@dataclass(frozen=True)
class Opening:
    """An environment. A result has a `title`, and a proof may name its result in its `note`."""

    name: str
    title: str = ""
    is_result: bool = False
    note: str = ""


@dataclass(frozen=True)
class Closing:
    name: str


@dataclass(frozen=True)
class Label:
    name: str


@dataclass(frozen=True)
class Block:
    """Lines of statements."""

    path: str
    first_line: int
    text: str
    macros: Macros = field(compare=False)


@dataclass(frozen=True)
class Display:
    """`notes` are the statements inside it. It `is_adjacent` if no prose parts it from the block before."""

    source: Block
    is_adjacent: bool
    notes: tuple[Block, ...] = ()


Part = Heading | Opening | Closing | Label | Block | Display


@contextmanager
def located(path: str, line: int) -> Iterator[None]:
    """Puts the place before any message about bad input."""
    try:
        yield
    except BoundkitError as error:
        line += error.lines_in if isinstance(error, UnreadableError) else 0
        raise LocatedError(path, line, str(error)) from None


def text_of(path: Path) -> str:
    note_reading(path)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BoundkitError(f"{path} is larger than {MAX_FILE_BYTES:,} bytes. Split it.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BoundkitError(f"{path} is not UTF-8 text. Save it with that encoding.") from None
    except OSError as error:
        raise BoundkitError(f"Cannot read {path}: {error.strerror}.") from None
