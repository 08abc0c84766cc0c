"""The CSV or JSON file in which a sweep keeps its runs.

It is written in place and under a lock. So it keeps its links and permissions, a row costs the same however
many there are, and several sweeps can add to it at once.
"""

import csv
import io
import json
import os
import re
import secrets
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import FileIO
from pathlib import Path

from boundkit.errors import BoundkitError
from boundkit.files import require_writable
from boundkit.runs.records import Record

_KEY = re.compile(r"run-[0-9a-f]{12}-[0-9a-f]{12}")
_NO_SWEEP = "it is not a sweep as boundkit saves one, or is cut off before its first row"
_OTHER_LAYOUT = "its first line is not the header that boundkit wrote, as after a spreadsheet has saved it"
_RESTORE = "Save it with that header first, commas between cells and decimal points"
_MOVE = "Move the file, or name another"


def _csv_text(columns: Sequence[str], records: Iterable[Record], *, has_header: bool) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns)
    if has_header:
        writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _put(file: FileIO, start: int, content: bytes) -> None:
    file.seek(start)
    while content:
        content = content[file.write(content) :]
    file.truncate()
    os.fsync(file.fileno())


def _replace_from(file: FileIO, start: int, content: bytes) -> None:
    """After a full disk or Ctrl-C, the file is as it was."""
    file.seek(start)
    earlier = file.read()
    try:
        _put(file, start, content)
    except BaseException:
        _put(file, start, earlier)
        raise


class SweepFile:
    """`records` holds the rows by their column `run`, which must begin with `prefix`."""

    def __init__(self, path: Path, prefix: str) -> None:
        if path.suffix.lower() not in (".csv", ".json"):
            raise BoundkitError(f"A sweep is saved as .csv or .json; got {path}. Change the ending.")
        self._path, self._prefix, self._is_csv = path, prefix, path.suffix.lower() == ".csv"
        self.records: dict[str, Record] = {}
        self._columns: list[str] = []
        self._end = 0  # Of the last row, in bytes.
        self._version: tuple[int, ...] = ()
        # The copy's name is fixed beforehand, so that it is removed wherever a Ctrl-C falls.
        self._token = secrets.token_hex(8)
        if os.path.exists(path):
            with self._locked():
                pass
        else:
            require_writable(Path(os.path.realpath(path)).parent)

    def refusal(self, reason: str, remedy: str = _MOVE) -> BoundkitError:
        return BoundkitError(f"Cannot go on from {self._path}: {reason}. {remedy}.")

    def of_another_sweep(self) -> BoundkitError:
        return self.refusal("it holds a sweep of another problem, learner, seed, loss or number of samples")

    def add(self, record: Record) -> None:
        try:
            self._add(record)
        except (KeyboardInterrupt, SystemExit):
            self._add(record)  # The run is finished, so it is kept.
            raise

    def _add(self, record: Record) -> None:
        with self._locked(create=True) as file:
            is_new = record["run"] not in self.records
            self.records[record["run"]] = self.records.get(record["run"], {}) | record
            fits = record.keys() <= set(self._columns)
            if is_new and fits:
                self._append(file, record)
            else:
                self._rewrite(file)

    @contextmanager
    def _locked(self, create: bool = False) -> Iterator[FileIO]:
        """The file, with what others have added to it read."""
        import portalocker

        try:
            if create:
                Path(os.path.realpath(self._path)).parent.mkdir(parents=True, exist_ok=True)
            flags = (os.O_RDWR | os.O_CREAT) if create else os.O_RDONLY
            with FileIO(
                self._path,
                "r+" if create else "r",
                opener=lambda name, usual: os.open(name, usual | flags, 0o666),
            ) as file:
                # The lock lasts until the file is closed.
                portalocker.lock(file, portalocker.LOCK_EX if create else portalocker.LOCK_SH)
                if self._version_of(file) != self._version:
                    self._read(file.read())
                yield file
                self._version = self._version_of(file)
        except (OSError, portalocker.LockException) as error:
            raise self.refusal(
                str(error.strerror or error).lower(), "Make room, or name another file"
            ) from None

    @staticmethod
    def _version_of(file: FileIO) -> tuple[int, ...]:
        status = os.fstat(file.fileno())
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _read(self, content: bytes) -> None:
        text = content.decode("utf-8-sig", errors="replace").strip()
        rows = self._csv_rows(text) if self._is_csv else self._json_rows(text)
        if not all(row["run"].startswith(self._prefix) for row in rows):
            raise self.of_another_sweep()
        self.records |= {row["run"]: row for row in rows}
        self._end = len(content.rstrip() if self._is_csv else content.rstrip().removesuffix(b"]").rstrip())
        if len(self.records) > len(rows):
            self._columns = []  # It has lost rows since it was last read, so the next write is of them all.

    def _cut_off(self, line: int, remedy: str) -> BoundkitError:
        return self.refusal(
            f"it is cut off or damaged at line {line}", f"{remedy}; the other runs are then kept"
        )

    def _csv_rows(self, text: str) -> list[Record]:
        reader, rows = csv.DictReader(io.StringIO(text, newline=None)), []
        try:
            self._columns = list(reader.fieldnames or ())
            if text and "run" not in self._columns:
                raise self.refusal(_OTHER_LAYOUT, _RESTORE) if _KEY.search(text) else self.refusal(_NO_SWEEP)
            for row in reader:
                if None not in row and not any(cell and cell.strip() for cell in row.values()):
                    continue
                if None in row or None in row.values() or not _KEY.fullmatch(row["run"]):
                    raise self._cut_off(reader.line_num, "Delete that line")
                rows.append(row)
        except csv.Error:
            raise self.refusal(_NO_SWEEP) from None
        return rows

    def _json_rows(self, text: str) -> list[Record]:
        try:
            rows = json.loads(text or "[]")
        except json.JSONDecodeError as error:
            if re.match(r'\[\s*\{\s*"n":', text):
                raise self._cut_off(
                    error.lineno, "Delete the unfinished run, and end the list with ]"
                ) from None
            raise self.refusal(_NO_SWEEP) from None
        except (ValueError, RecursionError):
            raise self.refusal(_NO_SWEEP) from None
        if not isinstance(rows, list) or not all(
            isinstance(row, dict) and _KEY.fullmatch(str(row.get("run"))) for row in rows
        ):
            raise self.refusal(_NO_SWEEP)
        self._columns = list(dict.fromkeys(name for row in rows for name in row))
        return rows

    def _append(self, file: FileIO, record: Record) -> None:
        if self._is_csv:
            row, ending = "\r\n" + _csv_text(self._columns, [record], has_header=False).rstrip(), "\r\n"
        else:
            row, ending = ",\n" + textwrap.indent(json.dumps(record, indent=1), " "), "\n]"
        _replace_from(file, self._end, _encoded(row + ending))
        self._end += len(_encoded(row))

    def _rewrite(self, file: FileIO) -> None:
        """`run` comes last, so that a row that is cut off shows it."""
        records = list(self.records.values())
        columns = [*dict.fromkeys(name for record in records for name in record if name != "run"), "run"]
        text = _csv_text(columns, records, has_header=True) if self._is_csv else json.dumps(records, indent=1)
        content, real = _encoded(text), Path(os.path.realpath(self._path))
        # The copy outlives this only if the process is killed in the middle of the write.
        copy = real.with_name(f"{real.name}.{self._token}.copy")
        try:
            copy.touch(mode=0o600)
            copy.write_bytes(content)
            _replace_from(file, 0, content)
        finally:
            copy.unlink(missing_ok=True)
        self._read(content)
