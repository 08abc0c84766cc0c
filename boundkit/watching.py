"""Which files a run has read, and whether one has changed since. Asking is cheap, so nothing need notify."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_SOURCES = (".md", ".tex", ".ltx")

Stamp = tuple[int, int, int] | None  # None for a file that is not there.


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _sources_under(folder: Path) -> Iterator[Path]:
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        yield from (Path(parent, name) for name in names if name.lower().endswith(_SOURCES))


class Watch:
    """Follows the files that are named or read, and the sources that come and go in a named folder."""

    def __init__(self, named: Iterable[Path]) -> None:
        paths = list(named)
        self._folders = [path for path in paths if path.is_dir()]
        self._listed = self._listing()
        self._stamps = {path: _stamp(path) for path in paths if path not in self._folders}

    def _listing(self) -> set[Path]:
        return {path for folder in self._folders for path in _sources_under(folder)}

    def note(self, path: Path) -> None:
        self._stamps.setdefault(path, _stamp(path))

    @property
    def count(self) -> int:
        return len({path.resolve() for path, stamp in self._stamps.items() if stamp})

    def has_changed(self) -> bool:
        is_edited = any(_stamp(path) != stamp for path, stamp in self._stamps.items())
        return is_edited or self._listing() != self._listed

    @contextmanager
    def recording(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Watch | None] = ContextVar("watch", default=None)


def note_reading(path: Path) -> None:
    """Call it before reading, or looking for, a user's file: then no edit can slip in unseen."""
    if watch := _current.get():
        watch.note(path)
