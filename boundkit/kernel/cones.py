"""The sign of a polynomial on a cone, from the signs of its coefficients."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from flint import fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx

from boundkit.kernel.goal import Goal, require
from boundkit.logic.props import ge, gt
from boundkit.logic.ring import Ring
from boundkit.logic.terms import Term

_MAX_LEVELS = 7

# For each coordinate of a cell, the forms that are positive along its edge.
Edges = tuple[frozenset[int], ...]


@dataclass(frozen=True)
class Subdivide:
    """Where the linear `forms` are at least 0, the conclusion is a quotient of polynomials of evident sign.

    There is one more form than there are unknowns, and they are independent, so they serve as coordinates.
    A homogeneous polynomial in them without a negative coefficient is at least 0. If it has one, the cone
    is cut into cells by the order of the coordinates, with their differences as new coordinates, and so on.
    `limit` caps the number of monomials that are looked at.
    """

    forms: tuple[Term, ...]
    limit: int

    def premises(self, goal: Goal) -> list[Goal]:
        relation = goal.inequality
        ring = Ring([relation.term, *self.forms])
        cone = _Cone(ring, self.forms, self.limit)
        above, below = ring.quotient(relation.term)
        # The denominator is not 0 where the term is defined, so only its factors of odd degree matter.
        number, factors = below.factor()
        for factor in (cone.in_coordinates(factor) for factor, count in factors if count % 2):
            sign = 1 if factor(*[1] * len(self.forms)) > 0 else -1
            require(cone.is_nonnegative(sign * factor), "the sign of the denominator is not evident")
            number *= sign
        positive = frozenset(i for i, form in enumerate(self.forms) if goal.signs.shows(gt(form)))
        numerator = cone.in_coordinates(above * number)
        require(cone.is_nonnegative(numerator, positive if relation.op == ">" else None), "a cell is left")
        return goal.in_turn([*goal.needs(self.forms), *map(ge, self.forms)])


class _Cone:
    def __init__(self, ring: Ring, forms: Sequence[Term], limit: int) -> None:
        size, self._left = len(forms), limit
        require(size == len(ring.generators) + 1 > 1, "one form more than there are unknowns is needed")
        self._context = fmpq_mpoly_ctx.get(("y", size), "lex")
        self._coordinates = self._context.gens()
        matrix = fmpq_mat(size, size)
        for row, form in enumerate(forms):
            above, below = ring.quotient(form)
            require(below.is_one() and above.total_degree() <= 1, "a form is not linear")
            for powers, share in above.terms():
                matrix[row, [*powers, 1].index(1)] = share  # The last column is for the constant.
        require(matrix.det() != 0, "the forms are not independent")
        self._unknowns = [
            sum(share * y for share, y in zip(row, self._coordinates, strict=True))
            for row in matrix.inv().tolist()
        ]

    def in_coordinates(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """The same values, as a homogeneous polynomial in the forms."""
        degree = polynomial.total_degree()
        homogeneous = {(*powers, degree - sum(powers)): share for powers, share in polynomial.terms()}
        return self._context.from_dict(homogeneous).compose(*self._unknowns)

    def is_nonnegative(self, polynomial: fmpq_mpoly, positive: frozenset[int] | None = None) -> bool:
        """With `positive`, whether it is above 0 wherever those forms are."""
        used = [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]
        if not used:
            return bool(polynomial.leading_coefficient() > 0 if polynomial else positive is None)
        edges = tuple(frozenset([index] if positive is not None else []) for index in used)
        return self._on_cell(polynomial, used, edges, positive and positive & frozenset(used), _MAX_LEVELS)

    def _on_cell(
        self,
        polynomial: fmpq_mpoly,
        used: list[int],
        edges: Edges,
        positive: frozenset[int] | None,
        levels: int,
    ) -> bool:
        self._left -= len(polynomial) + 20
        degree, size = polynomial.total_degree(), len(self._coordinates)
        on_edges = [polynomial[tuple(degree * (j == i) for j in range(size))] for i in used]
        if min(on_edges) < 0 or self._left < 0:
            return False
        if min(polynomial.coeffs()) > 0:
            # It vanishes only between edges on which it does, or where every used coordinate is 0.
            at_zeros = [edge for edge, value in zip(edges, on_edges, strict=True) if not value]
            has_no_zero = not at_zeros and len(used) == size
            if positive is None or has_no_zero or positive.difference(*at_zeros):
                return True
        return levels > 0 and all(
            self._on_cell(piece, used, its_edges, positive, levels - 1)
            for piece, its_edges in self._pieces(polynomial, used, edges)
        )

    def _pieces(
        self, polynomial: fmpq_mpoly, used: list[int], edges: Edges
    ) -> Iterator[tuple[fmpq_mpoly, Edges]]:
        """The barycentric subdivision. Of cells that symmetry makes alike, only one is given."""
        y, seen = self._coordinates, []
        for order in permutations(range(len(used))):
            renamed = list(y)
            for rank, place in enumerate(order):
                renamed[used[place]] = y[used[rank]]
            piece = polynomial.compose(*renamed)
            its_edges = tuple(
                frozenset().union(*(edges[p] for p in order[: k + 1])) for k in range(len(used))
            )
            if (piece, its_edges) in seen:
                continue
            seen.append((piece, its_edges))
            # Each coordinate is the next one plus a difference. The scale keeps the cells from thinning.
            for rank, index in enumerate(used):
                following = y[used[rank + 1]] if rank + 1 < len(used) else 0
                piece = piece.compose(*y[:index], y[index] / (rank + 1) + following, *y[index + 1 :])
            yield piece, its_edges
