"""Examples from a CSV file, as spreadsheets and people save it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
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

_TRUTHS = {"false": 0.0, "true": 1.0}
_MISSING = ("", "?", "na", "n/a", "#n/a", "nan", "null")
# What pandas and R call a column whose header was empty, when they have read it and save it again.
_NO_NAME = re.compile(r"(unnamed: \d+(\.\d+)*|\.\.\.\d+)?")
_INDEX_NAMES = ("index", "level_0")  # From pandas' reset_index.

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
        if all(cell.lower() in _TRUTHS for cell in self.cells):
            return np.array([_TRUTHS[cell.lower()] for cell in self.cells])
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
        """Numbers, or words. Spellings of one number, and of one word in either case, are one label."""
        # Of two words, one may well be NA: only beside two others does it mark a gap.
        keys = list(map(_key, self.cells))
        has_two = len(set(keys)) == 2
        for row, key in enumerate(keys):
            if key in _MISSING and not (key and has_two):
                raise self.fault(row, "has no label. Fill it in, or remove the row.")
        if self.points:
            labels: list[Any] = self._numeric_labels(points)
        else:
            labels = self._words(keys)
        if len(set(labels)) < 2:
            raise self.fault(0, f"has the one label {_shown(self.cells[0])} throughout. It needs two.")
        return labels

    def _numeric_labels(self, points: Sequence[str]) -> list[float]:
        return list(self.numbers([point for point in points if point in self.points] or self.points))

    def _words(self, keys: Sequence[str]) -> list[str]:
        spellings = dict(zip(keys[::-1], self.cells[::-1], strict=True))  # The first of each.
        if len(spellings) > 2 and 2 * sum(map(_is_number, self.cells)) > len(keys):
            self.numbers(list(_NUMBERS))  # Which names the cell that is no number.
        if sorted(spellings) != sorted(spellings, key=spellings.__getitem__):
            return list(keys)  # Case must not decide which label is 1.
        return [spellings[key] for key in keys]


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


def _are_rows(lines: Sequence[str], row: Sequence[str], delimiter: str) -> bool:
    """Whether lines that quotation marks have joined into one row would each make such a row alone."""
    return len(row) > 1 and all(line.count(delimiter) >= len(row) - 1 for line in lines if line.strip())


def _extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return max(place for place, cell in enumerate(cells, 1) if cell)


def _lines(path: Path, text: str, delimiter: str) -> Iterator[Line]:
    """The rows that are not empty, each with the line on which it starts."""
    reader = csv.reader(io.StringIO(f"{text}\n\n"), delimiter=delimiter, skipinitialspace=True)
    physical = text.split("\n")
    line, last = 1, len(physical) + 1
    try:
        for row in reader:
            if row and reader.line_num == last:  # An open quotation mark has swallowed all the rest.
                raise csv.Error("a cell runs to the end of the file")
            if reader.line_num > line and _are_rows(physical[line - 1 : reader.line_num], row, delimiter):
                raise csv.Error(f"a cell runs over the rows down to line {reader.line_num}")
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise BoundkitError(
            f"{path}:{line}: {error}. Look for a quotation mark that is not closed."
        ) from None


def _header(path: Path, text: str, label: str) -> tuple[str, Line]:
    """The delimiter and the header: the first of the widest rows that name the label. Titles precede it."""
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
    delimiter, (line, names) = max(named or rows, key=lambda row: (_extent(row[1][1]), -row[1][0]))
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
    needed = _extent(names)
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
    return delimiter, columns


def _is_filler(column: _Column) -> bool:
    """Whether the column has no name and no values, or numbers the rows as pandas and R do."""
    name, cells = _key(column.name), column.cells
    if name in _INDEX_NAMES:
        return set(cells) == set(map(str, range(len(cells))))
    are_row_numbers = all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)
    return bool(_NO_NAME.fullmatch(name)) and (are_row_numbers or not any(cells))


def _require_header(path: Path, columns: Sequence[_Column], labels: _Column) -> None:
    """Without a header, a label's value would be taken for its column's name."""
    names = [column.name for column in columns if column.name]
    is_from_pandas = len(columns) > 2 and names == list(map(str, range(len(names))))
    are_numbers = all(_is_number(name) for name in names if name != labels.name)
    if are_numbers and not is_from_pandas and _key(labels.name) in map(_key, set(labels.cells)):
        raise BoundkitError(
            f"{path} has {_shown(labels.name)} as a value in rows of numbers, and no column of that name. "
            "Give the name in the header as label, and add a header if there is none."
        )


def read_examples(
    path: Path, label: str, ignore: Sequence[object], decimal: str | None, encoding: str
) -> tuple[Floats, list[Any], tuple[str, ...]]:
    """The features, the labels, and the names of the features."""
    if decimal not in (None, *_NUMBERS):
        raise BoundkitError(f"decimal must be '.' or ','; got {decimal!r}.")
    label, left_out = _plain(str(label)), [_key(_plain(str(name))) for name in ignore]
    if not _key(label):
        raise BoundkitError("label must be the name of a column.")
    delimiter, columns = _columns(path, _text(path, encoding), label)
    names = [_key(column.name) for column in columns]
    for name in left_out:
        if name not in names:
            raise BoundkitError(f"{path} has no column {_shown(name)} to ignore.{suggestion(name, names)}")
    if names.count(_key(label)) > 1:
        raise BoundkitError(f"{path} has several columns named {_shown(label)}. Rename all but one.")
    features = [
        c
        for c, name in zip(columns, names, strict=True)
        if name not in (_key(label), *left_out) and not _is_filler(c)
    ]
    if not features:
        raise BoundkitError(
            f"{path} needs a column of numbers beside {_shown(label)}, set off by , ; | or a tab."
        )
    for column in features:
        if _NO_NAME.fullmatch(_key(column.name)):
            raise column.fault(0, "has values but no name. Name it in the header, or remove it.")
    labels = columns[names.index(_key(label))]
    _require_header(path, columns, labels)
    shown = {column.points[0] for column in features if len(column.points) == 1}
    numeric = [*features, labels] if labels.points else features
    has_commas = any("," in cell for column in numeric for cell in column.cells)
    if decimal or len(shown) == 1:
        points = [decimal] if decimal else list(shown)
    else:
        points = ["."] if delimiter == "," and not has_commas else list(_NUMBERS)
    X = np.column_stack([column.numbers(points) for column in features])
    return X, labels.labels(points), tuple(column.name for column in features)
