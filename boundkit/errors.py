"""The errors that bad input and a stopped search raise."""

import os
import sys
from collections.abc import Iterable
from difflib import get_close_matches


class BoundkitError(ValueError):
    """Bad input. The message names the cause, the place and the remedy."""


class UnknownNameError(BoundkitError, KeyError):
    """Also a KeyError, so that `in` and `get` work on the mappings that raise it."""

    def __str__(self) -> str:
        return str(self.args[0])


class LocatedError(BoundkitError):
    """Bad input at a line of a file."""

    def __init__(self, path: str, line: int, reason: str) -> None:
        super().__init__(path, line, reason)
        self.path, self.line, self.reason = path, line, reason

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.reason}"


class StoppedError(Exception):
    """A worker gave no answer, through no fault of the input. The text is a sentence with the cause."""


class TimeLimitError(StoppedError):
    pass


def described_fault(error: BaseException) -> str:
    """A sentence on an unexpected exception, with the line of boundkit that it came from.

    With PYTHONDEVMODE=1, the whole traceback is printed too.
    """
    from traceback import extract_tb, print_exception

    if sys.flags.dev_mode:
        print_exception(error)
    package = os.path.dirname(__file__)
    ours = [frame for frame in extract_tb(error.__traceback__) if frame.filename.startswith(package)]
    where = f" ({os.path.relpath(ours[-1].filename, package)}:{ours[-1].lineno})" if ours else ""
    detail = " ".join(str(error).split())[:200].rstrip(".")
    return f"A fault in boundkit{where}: {type(error).__name__}{f': {detail}' if detail else ''}."


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to a mistyped one, or nothing."""
    nearest = get_close_matches(name, sorted(known), n=1)
    return f" Did you mean {nearest[0]}?" if nearest else ""
