"""The rules for matrices: their algebra, and two facts about quadratic forms that are never negative."""

from collections.abc import Callable
from dataclasses import dataclass

from boundkit.kernel.goal import Goal, require
from boundkit.kernel.laws import new_point
from boundkit.logic import binders, props, terms, vectors
from boundkit.logic.matrices.reading import Reader
from boundkit.logic.polynomials import multiplied_out
from boundkit.logic.props import Prop, all_of, eq, ge
from boundkit.logic.terms import ONE, Term

_ROUNDS, _MAX_MULTIPLES = 3, 24


@dataclass(frozen=True)
class MatrixAlgebra:
    """Writes each product of vectors and matrices in a standard way, modulo the hypotheses that are
    equations between them. Those that give no rule for that are multiplied into the products that occur.
    """

    def premises(self, goal: Goal) -> list[Goal]:
        reader = Reader.given(goal.known)
        conclusion, *hypotheses = map(reader.statement, (goal.conclusion, *goal.known))
        zeros: dict[Prop, None] = {}
        for _ in range(_ROUNDS if reader.algebra.relations else 0):
            parts = props.subterms_of([conclusion, *zeros, *hypotheses])
            multiples = (zero for part in parts for zero in reader.algebra.multiples(part))
            zeros |= dict.fromkeys(eq(multiplied_out(reader.term(zero))) for zero in multiples)
            zeros = dict.fromkeys(list(zeros)[:_MAX_MULTIPLES])
        return [Goal.of([*hypotheses, *zeros], conclusion)]


@dataclass(frozen=True)
class Discriminant:
    """If a + 2*b*t + c*t^2 is negative for no t, then a and c are not, and b^2 <= a*c."""

    a: Term
    b: Term
    c: Term

    @property
    def statement(self) -> Prop:
        return all_of(ge(self.a), ge(self.c), ge(self.a * self.c, self.b**2))

    def variable(self, goal: Goal) -> Term:
        return new_point(goal, self.a, self.b, self.c)

    def conditions(self, goal: Goal) -> list[Goal]:
        t = self.variable(goal)
        defined = goal.in_turn(goal.needs([self.a, self.b, self.c]))
        return [*defined, goal.asking(ge(self.a + 2 * self.b * t + self.c * t**2))]


@dataclass(frozen=True)
class Cholesky:
    """A symmetric matrix whose quadratic form is never negative is L'L, for a new square matrix L."""

    matrix: Term
    order: Term
    factor: str

    def premises(self, goal: Goal) -> list[Goal]:
        order, x = self.order, new_point(goal, terms.var(self.factor))
        require(self.factor not in goal.variables and self.factor[0] != "#", "the factor is not new")
        require(self.matrix.variables | order.variables <= goal.variables, "a variable is new")

        def entry(matrix: Term, i: Term, j: Term) -> Term:
            return vectors.entry(matrix, i, j, order, order)

        def for_all_entries(other: Callable[[Term, Term], Term]) -> Prop:
            i, j = terms.unique_variable(), terms.unique_variable()
            equal = eq(entry(self.matrix, i, j), other(i, j))
            return binders.for_all(
                i.name,
                binders.between(i, ONE, order),
                binders.for_all(j.name, binders.between(j, ONE, order), equal),
            )

        def product(i: Term, j: Term) -> Term:
            factor = terms.var(self.factor)
            return vectors.coordinate_sum(lambda k: entry(factor, k, i) * entry(factor, k, j), order)

        image = vectors.vector(lambda i: vectors.inner(terms.at(self.matrix, i, order), x, order), order)
        is_symmetric = for_all_entries(lambda i, j: entry(self.matrix, j, i))
        return [
            *goal.in_turn(
                [*goal.needs([self.matrix, order]), props.is_integer(order), ge(order, 1), is_symmetric]
            ),
            goal.asking(ge(vectors.inner(x, image, order))),
            goal.assuming(for_all_entries(product)),
        ]
