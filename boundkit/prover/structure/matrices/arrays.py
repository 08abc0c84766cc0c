"""The vectors and matrices that a goal is about."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from boundkit.logic import binders, matching, terms
from boundkit.logic.matrices import words
from boundkit.logic.matrices.algebra import combined
from boundkit.logic.matrices.reading import Indices, Reader, column, lengths
from boundkit.logic.matrices.words import Letter, Polynomial, Word
from boundkit.logic.terms import ONE, Term


@dataclass(frozen=True)
class Array:
    """A polynomial with its shape. A vector has no `columns`."""

    shares: frozenset[tuple[Word, Term]]
    rows: Term
    columns: Term | None

    @staticmethod
    def of(polynomial: Polynomial, rows: Term, columns: Term | None = None) -> "Array":
        return Array(frozenset(polynomial.items()), rows, columns)

    @staticmethod
    def vector(term: Term, length: Term) -> "Array":
        return Array.of({(Letter(term, length, None),): ONE}, length)

    @property
    def polynomial(self) -> Polynomial:
        return dict(sorted(self.shares, key=lambda pair: words.order(pair[0])))

    @property
    def length(self) -> int:
        return max((len(word) for word, _ in self.shares), default=0)

    def plus(self, other: "Array", share: Term = ONE, own: Term = ONE) -> "Array":
        return Array.of(
            combined([(own, self.polynomial), (share, other.polynomial)]), self.rows, self.columns
        )

    def times(self, reader: Reader, other: "Array") -> "Array":
        return Array.of(reader.algebra.times(self.polynomial, other.polynomial), self.rows, other.columns)

    def transposed(self, reader: Reader) -> "Array":
        assert self.columns
        return Array.of(reader.algebra.transposed(self.polynomial), self.columns, self.rows)


@lru_cache(maxsize=20_000)
def has_matrix(term: Term) -> bool:
    is_entry = term.op == "at" and term.args[0].op == "at"
    return is_entry or (not term.is_scalar and any(map(has_matrix, term.args)))


def matrix_letters(term: Term) -> Iterator[Letter]:
    for part in binders.all_parts(term):
        if part.op == "at" and part.args[0].op == "at" and matching.is_closed(whole := part.args[0].args[0]):
            yield Letter(whole, part.args[0].args[2], part.args[2])


def quadratic_part(reader: Reader, value_at: Callable[[Term], Term], length: Term) -> Polynomial | None:
    """The symmetric matrix P of a function x'Px + b'x + c, by polarisation."""
    indices = tuple(words.unit(terms.unique_variable(), length) for _ in "ij")
    i: Polynomial = {indices[:1]: ONE}
    j: Polynomial = {indices[1:]: ONE}
    both, first, second, neither = (value_at(column(p, length)) for p in (i | j, i, j, {}))
    return reader.polynomial((both - first - second + neither) / 2, indices)


def _array(reader: Reader, entry: Term, indices: Indices) -> Array | None:
    held = tuple(index for index in indices if index.term.name in entry.variables)
    polynomial = reader.polynomial(entry, held) if 0 < len(held) <= 2 else None
    shape = [index.rows or ONE for index in held]
    return Array.of(polynomial, *shape) if polynomial else None


def written_products(reader: Reader, term: Term, indices: Indices = ()) -> Iterator[tuple[Array, Array]]:
    """Each inner product as it is written. The vector that a matrix multiplies is paired with itself."""
    if term.op == "sum" and term.args[1] is ONE and term.args[2] in lengths(term):
        index = words.unit(terms.unique_variable(), term.args[2])
        body, indices = binders.body_at(term, index.term), (*indices, index)
        powers = [terms.split_exponent(f) for f in terms.factors(body) if index.term.name in f.variables]
        factors = [_array(reader, base, indices) for base, count in powers for _ in range(1 + (count == 2))]
        if len(factors) == 2:
            vectors = [factor for factor in factors if factor and not factor.columns]
            if vectors:
                yield vectors[0], vectors[-1]
            elif factors[0] and factors[1] and factors[0].rows is factors[1].rows and len(indices) == 2:
                yield factors[0], factors[1]
        yield from written_products(reader, body, indices)
    elif not term.is_scalar and term.op not in (*terms.STRUCTURED, *terms.SERIES):
        for arg in term.args:
            yield from written_products(reader, arg, indices)


def endings(reader: Reader, number: Term) -> Iterator[Array]:
    """Each vector that a chain ends in, from either side, and each matrix that a trace does."""
    word = reader.algebra.chains.get(number) or reader.algebra.cycles.get(number, ())
    is_trace = number in reader.algebra.cycles
    for whole in (word, words.transposed(word)):
        for turned in words.rotations(whole) if is_trace else [whole]:
            for start in range(len(turned) - 1, -1 if is_trace else 0, -1):
                part = turned[start:]
                yield Array.of({part: ONE}, part[0].rows or ONE, part[-1].columns)
    if is_trace and word[0].rows:
        yield Array.of({(): ONE}, word[0].rows, word[0].rows)
