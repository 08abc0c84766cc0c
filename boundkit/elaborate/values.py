"""Numbers, vectors and matrices as terms, and the algebra between them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from boundkit.logic import binders, props, terms, vectors
from boundkit.logic.props import Prop
from boundkit.logic.terms import ONE, ZERO, Term

_MAX_EXPLICIT_ORDER = 4


class UnreadError(Exception):
    """A part of a formula has no meaning that is known here. The reason completes "... was not read: "."""


@dataclass(frozen=True)
class Value:
    """`shape` is empty for a number, a length for a vector, and rows and columns for a matrix."""

    term: Term
    shape: tuple[Term, ...] = ()
    is_row: bool = False

    def entry(self, *indices: Term) -> Term:
        term = self.term
        for index, length in zip(indices, self.shape, strict=True):
            term = terms.at(term, index, length)
        return term

    @property
    def number(self) -> Term:
        if self.shape:
            raise UnreadError("a vector or a matrix stands where a number should")
        return self.term

    @property
    def order(self) -> Term:
        if len(self.shape) != 2 or self.shape[0] is not self.shape[1]:
            raise UnreadError("it needs a square matrix")
        return self.shape[0]


def array(entry: Callable[..., Term], shape: Sequence[Term], is_row: bool = False) -> Value:
    def nested(*indices: Term) -> Term:
        if len(indices) == len(shape):
            return entry(*indices)
        return vectors.vector(lambda i: nested(*indices, i), shape[len(indices)])

    return Value(nested(), tuple(shape), is_row)


def mapped(change: Callable[..., Term], *values: Value) -> Value:
    """Entry by entry. The number 0 stands for the zero of any shape."""
    model = max(values, key=lambda value: len(value.shape))
    if not model.shape:
        return Value(change(*(value.term for value in values)))
    values = tuple(value if value != Value(ZERO) else zero_like(model) for value in values)
    if any((value.shape, value.is_row) != (model.shape, model.is_row) for value in values):
        raise UnreadError("the shapes of its parts differ")
    return array(lambda *at: change(*(value.entry(*at) for value in values)), model.shape, model.is_row)


def zero_like(model: Value) -> Value:
    return array(lambda *_: ZERO, model.shape, model.is_row)


def difference(left: Value, right: Value) -> Value:
    return mapped(lambda a, b: a - b, left, right)


def scaled(factor: Term, value: Value) -> Value:
    return mapped(lambda entry: factor * entry, value)


def listed(members: Sequence[Term]) -> Term:
    """The tuple of some terms."""

    def member(index: Term) -> Term:
        term = members[-1]
        for position in range(len(members) - 1, 0, -1):
            term = terms.choice(props.holds(props.eq(index, position)), members[position - 1], term)
        return term

    return vectors.vector(member, terms.num(len(members)))


def identity(order: Term) -> Value:
    return array(lambda i, j: props.holds(props.eq(i, j)), (order, order))


def transposed(value: Value) -> Value:
    if len(value.shape) == 2:
        return array(lambda i, j: value.entry(j, i), value.shape[::-1])
    return replace(value, is_row=not value.is_row) if value.shape else value


def product(left: Value, right: Value) -> Value:
    if not left.shape or not right.shape:
        number, other = (left, right) if not left.shape else (right, left)
        return scaled(number.term, other)
    if len(left.shape) == 1 and not left.is_row and right.is_row:
        return array(lambda i, j: left.entry(i) * right.entry(j), (*left.shape, *right.shape))
    if (len(left.shape) == 1 and not left.is_row) or right.is_row or left.shape[-1] is not right.shape[0]:
        raise UnreadError("the shapes of its factors do not fit")
    kept = len(left.shape) - 1

    def entry(*at: Term) -> Term:
        return vectors.coordinate_sum(
            lambda k: left.entry(*at[:kept], k) * right.entry(k, *at[kept:]), right.shape[0]
        )

    shape = (*left.shape[:-1], *right.shape[1:])
    return array(entry, shape, left.is_row and len(shape) == 1)


def summed(value: Value) -> Term:
    """The sum of all entries."""

    def total(*indices: Term) -> Term:
        if len(indices) == len(value.shape):
            return value.entry(*indices)
        return vectors.coordinate_sum(lambda i: total(*indices, i), value.shape[len(indices)])

    return total()


def inner(left: Value, right: Value) -> Term:
    return summed(mapped(terms.mul, left, right))


def length(value: Value) -> Term:
    """The Euclidean norm of the entries."""
    return inner(value, value) ** terms.HALF if value.shape else abs(value.term)


def trace(matrix: Value) -> Term:
    return vectors.coordinate_sum(lambda i: matrix.entry(i, i), matrix.order)


def everywhere(statement: Callable[[Term], Prop], value: Value) -> Prop:
    """That a statement holds of each entry."""

    def of_each(*indices: Term) -> Prop:
        if len(indices) == len(value.shape):
            return statement(value.entry(*indices))
        size = value.shape[len(indices)]
        if size.is_whole_number and size.value <= _MAX_EXPLICIT_ORDER:
            return props.all_of(*(of_each(*indices, terms.num(i + 1)) for i in range(int(size.value.p))))
        i = terms.unique_variable()
        return binders.for_all(i.name, binders.between(i, ONE, size), of_each(*indices, i))

    return of_each()


def equal(left: Value, right: Value) -> Prop:
    return everywhere(props.eq, difference(left, right))


def quadratic_form(matrix: Value, vector: Value) -> Term:
    return product(product(transposed(vector), matrix), vector).number


def is_positive(matrix: Value, is_strict: bool) -> Prop:
    """That a matrix is symmetric, and its quadratic form is positive, or else not negative."""
    x = Value(terms.unique_variable(), (matrix.order,))
    guard = props.gt(inner(x, x)) if is_strict else props.TRUE
    form = props.rel(">" if is_strict else ">=", quadratic_form(matrix, x))
    return binders.for_all(x.term.name, guard, form)


def explicit_rows(matrix: Value) -> list[list[Term]] | None:
    """The entries of a small square matrix whose order is a number."""
    if not (matrix.order.is_whole_number and matrix.order.value <= _MAX_EXPLICIT_ORDER):
        return None
    indices = [terms.num(i + 1) for i in range(int(matrix.order.value.p))]
    return [[matrix.entry(i, j) for j in indices] for i in indices]


def cofactor(rows: Sequence[Sequence[Term]], i: int, j: int) -> Term:
    minor = [[*row[:j], *row[j + 1 :]] for row in (*rows[:i], *rows[i + 1 :])]
    return determinant(minor) * (-1 if (i + j) % 2 else 1)


def determinant(rows: Sequence[Sequence[Term]]) -> Term:
    return terms.add(*(entry * cofactor(rows, 0, j) for j, entry in enumerate(rows[0]))) if rows else ONE


def from_rows(rows: Sequence[Sequence[Term]]) -> Value:
    return Value(listed(list(map(listed, rows))), (terms.num(len(rows)), terms.num(len(rows[0]))))
