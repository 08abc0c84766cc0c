"""A formula as TeX sets it: rows of atoms, each with its scripts. No meaning is given to them yet."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

from boundkit.errors import BoundkitError
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.symbols import BINARY, OPERATOR
from boundkit.syntax.tex.source.tokens import Gap

MAX_NESTING = 50
_symbol_of = attrgetter("symbol")

Kind = Literal[
    "name",  # text: a letter or a word, with its font and accents, as in p_hat
    "number",
    "symbol",  # text: an operator, a relation or punctuation
    "command",  # text: \frac, \binom, \sqrt or an accent; parts: its arguments
    "fence",  # text: both delimiters, with a space between; parts: the content
    "group",  # parts: what stands in braces
    "prose",  # text: the words
    "opaque",  # text: a sign of unknown meaning, in a survey; parts: its arguments; style: its class, if any
    "broken",  # text: why this part cannot be read
]
Row = tuple["Atom", ...]


# Atoms are never changed. They are not frozen, since that makes them four times as slow to build.
@dataclass(slots=True, unsafe_hash=True)
class Atom:
    """`style` is "word" or "operator" for an upright name, and "variant" for a letter such as \\varphi.

    Prose that stands outside the $ signs has the style "outside".
    """

    kind: Kind
    text: str
    place: int
    gap: Gap = Gap.SPACE
    parts: tuple[Row, ...] = ()
    sub: Row = ()
    sup: Row = ()
    primes: int = 0
    style: str = ""
    symbol: str = field(init=False, compare=False, repr=False)  # Its text, if it is of that kind.
    has_scripts: bool = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        self.symbol = self.text if self.kind == "symbol" else ""
        self.has_scripts = bool(self.sub or self.sup or self.primes)

    @property
    def rows(self) -> tuple[Row, ...]:
        return (*self.parts, self.sub, self.sup)

    @property
    def is_bracket(self) -> bool:
        return self.kind == "fence" and self.text in ("( )", "[ ]", r"\{ \}")

    @property
    def ends_operand(self) -> bool:
        if self.style in ("P_bold", "E_bold") and not self.sub:
            return True  # It may be a matrix.
        if self.kind == "opaque":
            return self.style not in (BINARY, OPERATOR)
        if self.sub and self.symbol in _WHOLE_WITH_SUBSCRIPT:
            return True
        return self.kind != "symbol" or self.text in _LAST_SYMBOLS

    @property
    def starts_operand(self) -> bool:
        if self.kind == "opaque":
            return self.style != BINARY
        return self.kind != "symbol" or self.text in _OPERAND_SYMBOLS


_LAST_SYMBOLS = frozenset(["!", r"\%", r"\infty", r"\dots", r"\emptyset", known.EVALUATED, known.INDICATOR])
# The gradient of round t, and the law of the i-th problem.
_WHOLE_WITH_SUBSCRIPT = frozenset([r"\nabla", known.PROBABILITY])
_OPERAND_SYMBOLS = (
    known.ELEMENTARY
    | known.LARGE_OPERATORS
    | known.OTHER_FUNCTIONS
    | {known.PROBABILITY, known.INDICATOR, r"\int", r"\nabla", r"\partial"}
)
CONNECTIVES = re.compile(
    r"[Aa]nd|or|[Ff]or|[Ii]f|[Ww]hen|[Ww]here|[Ww]ith|[Ss]ince|[Bb]y|[Ss]o|[Tt]hen|as|whenever|[Bb]ecause|is|are|"
    r"otherwise|else|iff|on|in|mod|[Ll]et|[Ss]uppose|[Aa]ssum(e|ing)|[Tt]hus|[Hh]ence|[Tt]herefore|provided|"
    r"[Gg]iven|using|unless|once|const"
)


def split(row: Sequence[Atom], *separators: str) -> list[Row]:
    pieces: list[list[Atom]] = [[]]
    for atom in row:
        if atom.symbol in separators:
            pieces.append([])
        else:
            pieces[-1].append(atom)
    return list(map(tuple, pieces))


def holds(row: Sequence[Atom], symbols: Iterable[str]) -> bool:
    """Whether one of the symbols stands in the row, outside its brackets."""
    return not set(map(_symbol_of, row)).isdisjoint(symbols)


def all_rows(row: Row) -> list[Row]:
    rows = [row]
    for atom in row:
        if atom.parts or atom.has_scripts:
            for inner in filter(None, atom.rows):
                rows += all_rows(inner)
    return rows


def limit_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise BoundkitError(f"The formula is nested more than {MAX_NESTING} deep. Split it into steps.")
