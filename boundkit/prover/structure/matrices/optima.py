"""Where a quadratic function of a vector is largest, over all vectors or over an ellipsoid."""

from collections.abc import Callable, Iterator

from boundkit.kernel.goal import Goal
from boundkit.logic import binders, props, terms
from boundkit.logic.matrices import words
from boundkit.logic.matrices.reading import Reader, column
from boundkit.logic.matrices.words import Polynomial
from boundkit.logic.terms import HALF, ONE, Term
from boundkit.prover.structure.matrices.arrays import has_matrix, matrix_letters, quadratic_part
from boundkit.prover.structure.search import sides


def _solutions(goal: Goal, reader: Reader, matrix: Polynomial, right: Polynomial) -> Iterator[Polynomial]:
    """The vector that the matrix takes to `right`, if a matrix of the goal is its inverse up to a factor."""
    letters = dict.fromkeys(letter for term in sides(*goal.hypotheses) for letter in matrix_letters(term))
    size = next((word[0].rows for word in matrix if word), None)
    for word in ((), *((letter,) for letter in letters if letter.rows is letter.columns is size)):
        product = reader.algebra.times(matrix, {word: ONE})
        if product.keys() == {()}:
            yield reader.algebra.times({word: 1 / product[()]}, right)


def _linear_part(reader: Reader, value_at: Callable[[Term], Term], length: Term) -> Polynomial | None:
    i = words.unit(terms.unique_variable(), length)
    forward, backward = (value_at(column({(i,): way}, length)) for way in (ONE, -ONE))
    return reader.polynomial((forward - backward) / 2, (i,))


def maximisers(goal: Goal, supremum: Term, x: Term) -> Iterator[Term]:
    body, guard = binders.body_at(supremum, x), binders.membership(supremum, x)
    sizes = {part.args[2] for part in binders.all_parts(body) if part.op == "at" and part.args[0] is x}
    is_polynomial = all(
        part.op != "pow" or part.args[1].is_whole_number
        for part in terms.subterms([body])
        if x.name in part.variables
    )
    if not has_matrix(supremum) or len(sizes) != 1 or not is_polynomial:
        return
    reader, length = Reader.given(goal.known), sizes.pop()

    def as_function(term: Term) -> Callable[[Term], Term]:
        return lambda point: terms.substitute(term, {x.name: point})

    if not (slope := _linear_part(reader, as_function(body), length)):
        return
    if curvature := quadratic_part(reader, as_function(-2 * body), length):
        yield from (column(point, length) for point in _solutions(goal, reader, curvature, slope))
    for edge in (term for term in sides(*props.conjuncts(guard)) if x.name in term.variables):
        radius = terms.add(*(part for part in terms.summands(edge) if x.name not in part.variables))
        base, count = terms.split_exponent(radius - edge)
        is_norm = count == HALF.value
        shape = quadratic_part(reader, as_function(base if is_norm else radius - edge), length)
        for direction in _solutions(goal, reader, shape, slope) if shape and radius.op != "add" else ():
            reach = reader.algebra.number(reader.algebra.transposed(slope), direction) ** HALF
            scale = (radius if is_norm else radius**HALF) / reach
            yield column({word: scale * share for word, share in direction.items()}, length)
