"""A word is a product of vectors and matrices, its letters. The empty word is the identity."""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

from boundkit.logic import props, terms, vectors
from boundkit.logic.terms import Term


class Letter(NamedTuple):
    """`term` stands for a matrix or a vector or, if it `is_unit`, is the index of a unit vector.

    `rows` and `columns` are the letter's own, after any transposition. A column has no `columns`.
    """

    term: Term
    rows: Term | None
    columns: Term | None
    is_transposed: bool = False
    is_symmetric: bool = False
    is_unit: bool = False

    @property
    def is_matrix(self) -> bool:
        return self.rows is not None and self.columns is not None

    @property
    def transposed(self) -> "Letter":
        if self.is_symmetric:
            return self
        return Letter(self.term, self.columns, self.rows, not self.is_transposed, False, self.is_unit)

    def entry(self, i: Term | None, j: Term | None) -> Term:
        if self.is_transposed:
            return self.transposed.entry(j, i)
        assert i and self.rows
        if self.is_unit:
            return props.holds(props.eq(i, self.term))
        row = terms.at(self.term, i, self.rows)
        return terms.at(row, j, self.columns) if j and self.columns else row


Word: TypeAlias = tuple[Letter, ...]
Polynomial: TypeAlias = dict[Word, Term]  # The share of each word. All have one shape.


def unit(index: Term, length: Term) -> Letter:
    return Letter(index, length, None, is_unit=True)


def transposed(word: Word) -> Word:
    return tuple(letter.transposed for letter in reversed(word))


def rotations(word: Word) -> list[Word]:
    return [word[start:] + word[:start] for start in range(len(word))]


def order(word: Word) -> list[tuple[object, ...]]:
    return [(letter.term.order, letter.is_transposed, letter.is_unit) for letter in word]


def is_connected(word: Word) -> bool:
    """Whether no column is followed by a row, as it is in an outer product."""
    return all(letter.columns is not None for letter in word[:-1])


def occurrences(part: Word, word: Word) -> list[tuple[Word, Word]]:
    """What stands before and after each occurrence."""
    starts = range(len(word) - len(part) + 1)
    return [(word[:k], word[k + len(part) :]) for k in starts if word[k : k + len(part)] == part]


def entry(word: Word, i: Term | None = None, j: Term | None = None) -> Term:
    """As a term. There is no index where the word starts with a row, or ends with a column."""
    if not word:
        assert i and j
        return props.holds(props.eq(i, j))
    first, rest = word[0], word[1:]
    if not rest:
        return first.entry(i, j)
    if first.is_unit and first.rows is None:
        return entry(rest, first.term, j)
    if word[-1].is_unit and word[-1].columns is None:
        return entry(word[:-1], i, word[-1].term)
    if first.columns is None:
        return first.entry(i, None) * entry(rest, None, j)
    return vectors.coordinate_sum(lambda k: first.entry(i, k) * entry(rest, k, j), first.columns)


@lru_cache(maxsize=4096)
def chain(word: Word) -> Term:
    """The number that a word is which starts with a row and ends with a column."""
    return entry(word)


@lru_cache(maxsize=4096)
def trace(word: Word) -> Term:
    assert word[0].rows
    return vectors.coordinate_sum(lambda i: entry(word, i, i), word[0].rows)


def polynomial_entry(polynomial: Polynomial, i: Term | None, j: Term | None = None) -> Term:
    return terms.add(*(share * entry(word, i, j) for word, share in polynomial.items()))
