"""Vectors and matrices, by their coordinates. A matrix is the tuple of its rows."""

from collections.abc import Callable

from boundkit.logic import terms
from boundkit.logic.terms import HALF, ONE, Term, at


def vector(coordinate: Callable[[Term], Term], length: Term) -> Term:
    i = terms.unique_variable()
    return terms.bind("tuple", i.name, coordinate(i), length)


def coordinate_sum(coordinate: Callable[[Term], Term], length: Term) -> Term:
    i = terms.unique_variable()
    return terms.bind("sum", i.name, coordinate(i), ONE, length)


def plus(u: Term, v: Term, length: Term) -> Term:
    return vector(lambda i: at(u, i, length) + at(v, i, length), length)


def scaled(factor: Term, u: Term, length: Term) -> Term:
    return vector(lambda i: factor * at(u, i, length), length)


def inner(u: Term, v: Term, length: Term) -> Term:
    return coordinate_sum(lambda i: at(u, i, length) * at(v, i, length), length)


def norm(u: Term, length: Term) -> Term:
    return inner(u, u, length) ** HALF


def entry(matrix: Term, i: Term, j: Term, rows: Term, columns: Term) -> Term:
    return at(at(matrix, i, rows), j, columns)
