"""Examples from a CSV file, as spreadsheets and people save it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np

from boundkit.data.arrays import Floats
from boundkit.errors import BoundkitError, suggestion

MAX_CHARACTERS = 100_000_000
_PIECE = 2**16  # Characters. A read sets aside memory for all that it asks for.
_HEADER_WITHIN = 100  # Rows.
_DELIMITERS = ",;\t|"
_PASTED = {
    "\u00a0\u2007\u2009\u202f": " ",
    "\u2010\u2011\u2012\u2013\u2212": "-",
    "\u200b\u200e\u200f\ufeff": "",
}
_NUMBERS = {
    point: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group} '’]\d\d\d)++|\d++)(?:[{point}]\d*+)?|[{point}]\d++)"
        r"(?:[eE][+-]?\d++)?",
        re.ASCII,
    )
    for point, group in (".,", ",.")
}

Line = tuple[int, list[str]]


def _key(text: str) -> str:
    return " ".join(text.split()).casefold()


def _shown(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:40]}...")


def _plain(text: str) -> str:
    for characters, plain in _PASTED.items():
        for character in characters:
            text = text.replace(character, plain)
    return text


def _is_number(cell: str) -> bool:
    return any(number.fullmatch(cell) for number in _NUMBERS.values())


def _number(cell: str, point: str) -> float:
    return float(re.sub(rf"[^\d{point}eE+-]", "", cell).replace(",", "."))


@dataclass
class _Column:
    path: Path
    name: str
    lines: Sequence[int]
    cells: Sequence[str]

    def fault(self, row: int, words: str) -> BoundkitError:
        return BoundkitError(f"{self.path}:{self.lines[row]}: column {_shown(self.name)} {words}")

    @cached_property
    def points(self) -> list[str]:
        """The decimal marks with which every cell is a number."""
        return [point for point, number in _NUMBERS.items() if all(map(number.fullmatch, self.cells))]

    def numbers(self, points: Sequence[str]) -> Floats:
        """`points` are the decimal marks that the file leaves possible."""
        allowed = [point for point in self.points if point in points]
        if not allowed:
            usual = max(points, key=lambda point: sum(map(bool, map(_NUMBERS[point].fullmatch, self.cells))))
            row, cell = next(
                (i, cell) for i, cell in enumerate(self.cells) if not _NUMBERS[usual].fullmatch(cell)
            )
            found = f"has {_shown(cell)}, which is not a number like 1{usual}5" if cell else "is empty"
            raise self.fault(
                row, f"{found}. Put a number there, remove the row, or leave the column out with ignore."
            )
        values, *others = map(self._read, allowed)
        for row in np.flatnonzero(values != others[0])[:1] if others else ():
            raise self.fault(
                row,
                f"has {_shown(self.cells[row])}, where the mark may set off decimals or thousands. "
                "Give the decimal mark as decimal: '.' or ','.",
            )
        for row in np.flatnonzero(~np.isfinite(values))[:1]:
            raise self.fault(row, f"has {_shown(self.cells[row])}, which is too large. Rescale the column.")
        return values

    def _read(self, point: str) -> Floats:
        with suppress(ValueError):  # Which only marks between thousands raise.
            if point == "." or not any("." in cell for cell in self.cells):
                cells = self.cells if point == "." else [cell.replace(",", ".") for cell in self.cells]
                return np.array(list(map(float, cells)))
        return np.array([_number(cell, point) for cell in self.cells])

    def labels(self, points: Sequence[str]) -> list[Any]:
        """Spellings of one number, and of one word in either case, are one label."""
        if "" in self.cells:
            raise self.fault(self.cells.index(""), "has no label. Fill it in, or remove the row.")
        point = next((point for point in (*points, *_NUMBERS) if point in self.points), None)
        meanings: dict[str, object] = {}
        first_rows: dict[object, int] = {}
        for row, cell in enumerate(self.cells):
            if cell not in meanings:
                value = _number(cell, point) if point else None
                meanings[cell] = _key(cell) if value is None or not isfinite(value) else value
                first_rows.setdefault(meanings[cell], row)
            if len(first_rows) > 2:
                first, second, third = (_shown(self.cells[each]) for each in first_rows.values())
                raise self.fault(row, f"has a third label, {third}, after {first} and {second}. Keep two.")
        if len(first_rows) < 2:
            raise self.fault(0, f"has the one label {_shown(self.cells[0])} throughout. It needs two.")
        spelt = {key: self.cells[row] if isinstance(key, str) else key for key, row in first_rows.items()}
        if all(isinstance(key, str) for key in spelt) and sorted(spelt, key=str) != sorted(
            spelt, key=lambda key: str(spelt[key])
        ):
            spelt = {key: key for key in spelt}  # Case must not decide which label is 1.
        return [spelt[meanings[cell]] for cell in self.cells]


def _text(path: Path, encoding: str) -> str:
    try:
        with path.open(encoding=str(encoding)) as file:
            text = "".join(islice(iter(partial(file.read, _PIECE), ""), MAX_CHARACTERS // _PIECE + 1))
    except UnicodeError:
        raise BoundkitError(
            f"{path} is not text in {encoding}. Save it as 'CSV UTF-8', or give its encoding, such as cp1252."
        ) from None
    except (OSError, LookupError, ValueError) as error:
        raise BoundkitError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    if len(text) > MAX_CHARACTERS:
        raise BoundkitError(f"{path} has more than {MAX_CHARACTERS:,} characters. Use fewer rows, or arrays.")
    return _plain(text)


def _lines(path: Path, text: str, delimiter: str) -> Iterator[Line]:
    """The rows that are not empty, each with the line on which it starts."""
    reader = csv.reader(io.StringIO(f"{text}\n\n"), delimiter=delimiter, skipinitialspace=True)
    line, last = 1, text.count("\n") + 2
    try:
        for row in reader:
            if row and reader.line_num == last:  # An open quotation mark has swallowed all the rest.
                raise csv.Error("a cell runs to the end of the file")
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise BoundkitError(
            f"{path}:{line}: {error}. Look for a quotation mark that is not closed."
        ) from None


def _header(path: Path, text: str, label: str) -> tuple[str, Line]:
    """The delimiter and the header: the fullest early row that names the label. Those above it are titles."""
    start = "\n".join(
        text.split("\n", 10 * _HEADER_WITHIN)[:-1] if text.count("\n") >= 10 * _HEADER_WITHIN else [text]
    )
    rows: list[tuple[str, Line]] = []
    for delimiter in _DELIMITERS:
        with suppress(BoundkitError):  # A wrong delimiter can leave a quotation mark open.
            rows.extend((delimiter, line) for line in islice(_lines(path, start, delimiter), _HEADER_WITHIN))
    if not rows:
        next(_lines(path, text, ","), None)  # Which names the fault, if there is one.
        raise BoundkitError(f"{path} has no rows. It needs a header, and a row for each example.")
    named = [row for row in rows if _key(label) in map(_key, row[1][1])]
    delimiter, (line, names) = max(named or rows, key=lambda row: (sum(map(bool, row[1][1])), -row[1][0]))
    if not named:
        listed = ", ".join(map(_shown, names[:12])) + ", ..." * (len(names) > 12)
        raise BoundkitError(
            f"{path} has no column {_shown(label)}.{suggestion(label, names)} Line {line}, taken for its "
            f"header, has: {listed}."
        )
    return delimiter, (line, names)


def _columns(path: Path, text: str, label: str) -> tuple[str, list[_Column]]:
    delimiter, (start, names) = _header(path, text, label)
    body = [(line, cells) for line, cells in _lines(path, text, delimiter) if line > start and cells != names]
    if not body:
        raise BoundkitError(
            f"{path} has no rows below its header, on line {start}. Add a row for each example."
        )
    needed = max(place for place, name in enumerate(names) if name) + 1
    for line, cells in body:
        if len(cells) < needed or any(cells[needed:]):
            raise BoundkitError(
                f"{path}:{line}: the row has {len(cells)} cells, and the header on line {start} has "
                f"{needed}. Remove the row if it is no example, and put quotation marks around a cell with "
                f"{delimiter!r}."
            )
    lines, by_column = [line for line, _ in body], zip(*(cells for _, cells in body), strict=False)
    columns = [
        _Column(path, name, lines, cells) for name, cells in zip(names[:needed], by_column, strict=False)
    ]
    return delimiter, [column for column in columns if column.name or not _is_filler(column.cells)]


def _is_filler(cells: Sequence[str]) -> bool:
    """Whether a column with no name is empty, or numbers the rows as pandas and R do."""
    return not any(cells) or (all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells))


def read_examples(
    path: Path, label: str, ignore: Sequence[object], decimal: str | None, encoding: str
) -> tuple[Floats, list[Any]]:
    if decimal not in (None, *_NUMBERS):
        raise BoundkitError(f"decimal must be '.' or ','; got {decimal!r}.")
    label, left_out = _plain(str(label)), [_key(_plain(str(name))) for name in ignore]
    if not _key(label):
        raise BoundkitError("label must be the name of a column.")
    delimiter, columns = _columns(path, _text(path, encoding), label)
    names = [_key(column.name) for column in columns]
    for name in (name for name in left_out if name not in names):
        raise BoundkitError(f"{path} has no column {_shown(name)} to ignore.{suggestion(name, names)}")
    if names.count(_key(label)) > 1:
        raise BoundkitError(f"{path} has several columns named {_shown(label)}. Rename all but one.")
    features = [c for c, name in zip(columns, names, strict=True) if name not in (_key(label), *left_out)]
    if not features:
        raise BoundkitError(
            f"{path} needs a column of numbers beside {_shown(label)}, set off by , ; | or a tab."
        )
    for column in (column for column in features if not column.name):
        raise column.fault(0, "has values but no name. Name it in the header, or remove it.")
    labels = columns[names.index(_key(label))]
    if all(_is_number(column.name) for column in features) and _key(label) in map(_key, set(labels.cells)):
        raise BoundkitError(
            f"{path} has {_shown(label)} as a value in rows of numbers, and no column of that name. Give the "
            "name in the header as label, and add a header if there is none."
        )
    shown = {column.points[0] for column in features if len(column.points) == 1}
    has_commas = any("," in cell for column in features for cell in column.cells)
    if decimal or len(shown) == 1:
        points = [decimal] if decimal else list(shown)
    else:
        points = ["."] if delimiter == "," and not has_commas else list(_NUMBERS)
    X = np.column_stack([column.numbers(points) for column in features])
    return X, labels.labels(points)
