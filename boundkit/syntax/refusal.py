"""How a reader says what it cannot read, and where."""

from collections.abc import Iterator
from contextlib import contextmanager

from boundkit.errors import BoundkitError

MAX_LENGTH = 50_000


class Refusal(Exception):
    """A cause with its remedy, and the offset in the text that it concerns."""

    def __init__(self, cause: str, place: int) -> None:
        super().__init__(cause, place)
        self.cause, self.place = cause, place


class UnreadableError(BoundkitError):
    """`lines_in` counts the lines of the formula before the fault."""

    lines_in = 0


@contextmanager
def reading(text: str) -> Iterator[None]:
    """Turns a refusal into a message that quotes the text."""
    if len(text) > MAX_LENGTH:
        raise BoundkitError(f"The formula is longer than {MAX_LENGTH:,} characters. Split it into steps.")
    try:
        yield
    except Refusal as refusal:
        place = min(refusal.place, len(text.rstrip()))
        start = text.rfind("\n", 0, place) + 1
        line = text[max(start, place - 50) : place + 30].partition("\n")[0]
        error = UnreadableError(
            f"Cannot read '{' '.join(line.split())}' at column {place - start + 1}: {refusal.cause}."
        )
        error.lines_in = text.count("\n", 0, place)
        raise error from None
