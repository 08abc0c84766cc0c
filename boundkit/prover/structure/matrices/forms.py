"""Quadratic forms that are never negative: the Euclidean one, those of hypotheses, and those of norms.

That |Px| <= N|x| is the form of N^2 I - P'P. A form of a matrix is the sum of those of its columns.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations, starmap

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Instantiate, Integrate, UpperBound, new_point
from boundkit.kernel.matrices import Discriminant
from boundkit.kernel.quantifiers import Expand, Generalise
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, matching, props, terms, vectors
from boundkit.logic.matrices import words
from boundkit.logic.matrices.algebra import combined
from boundkit.logic.matrices.reading import Reader, column, lengths
from boundkit.logic.matrices.words import Polynomial
from boundkit.logic.polynomials import multiplied_out
from boundkit.logic.props import TRUE, ge, gt
from boundkit.logic.terms import HALF, ONE, ZERO, Term
from boundkit.prover.search import Prover
from boundkit.prover.structure.matrices.arrays import Array, quadratic_part
from boundkit.prover.structure.matrices.facts import Fact, by_algebra, from_facts, simplified, with_facts
from boundkit.prover.structure.search import StructureSearch, universals


@dataclass(frozen=True)
class Form:
    """`matrix` is symmetric. `everywhere` says that the form is never negative, unless that is evident."""

    matrix: Array
    everywhere: Fact | None = None
    definite: Term | None = None  # The hypothesis that it is positive but at 0.


@dataclass(frozen=True)
class Norm:
    """|matrix x| <= value |x|, which `form` says. `defined` is what gives the value, if that is a root."""

    matrix: Array
    value: Term
    form: Form
    defined: tuple[Fact, ...] = ()


class Forms:
    """The facts about forms that hold in one goal, and in all that assume more."""

    def __init__(self, search: StructureSearch, goal: Goal) -> None:
        self.search, self.goal, self.reader = search, goal, Reader.given(goal.known)
        self._check = partial(by_algebra, search)
        self.value = cache(self._value)

    def euclidean(self, length: Term) -> Form:
        return Form(Array.of({(): ONE}, length, length))

    def _value(self, form: Form, p: Array, q: Array) -> Term:
        self.search.keep_time()
        algebra = self.reader.algebra
        product = algebra.times(algebra.transposed(p.polynomial), form.matrix.polynomial, q.polynomial)
        return multiplied_out(algebra.trace(product, p.columns) if p.columns else product.get((), ZERO))

    def square(self, p: Array) -> Term:
        return self.value(self.euclidean(p.rows), p, p)

    def nonnegative(self, form: Form, p: Array) -> Fact:
        return Fact(ge(self.value(form, p, p)), partial(self._nonnegative, form, p))

    def _nonnegative(self, form: Form, p: Array, then: Prover, goal: Goal) -> Proof | None:
        search = self.search
        if form.everywhere is None:

            def row(i: Term) -> Term:
                if not p.columns:
                    return words.polynomial_entry(p.polynomial, i) ** 2
                return vectors.coordinate_sum(
                    lambda j: words.polynomial_entry(p.polynomial, i, j) ** 2, p.columns
                )

            return search.by(
                rules.Have(ge(vectors.coordinate_sum(row, p.rows))), goal, then, sides=self._check
            )
        if not p.columns:
            universal = binders.universal(form.everywhere.statement)
            assert universal
            law = search.named(Instantiate(universal, (column(p.polynomial, p.rows),)), self._reason(form))
            return form.everywhere.bring(
                lambda known: search.using([law], known, then, sides=self._check), goal
            )
        j = new_point(goal)
        one = p.times(self.reader, Array.of({(words.unit(j, p.columns),): ONE}, p.columns))
        total = terms.bind("sum", j.name, self.value(form, one, one), ONE, p.columns)
        summed = search.named(Integrate(((total, ONE),)), "column by column")
        return search.using([summed], goal, then, sides=partial(self._from, j, self.nonnegative(form, one)))

    def _reason(self, form: Form) -> str:
        is_norm = any(
            part.op in ("sup", "sum") for part in terms.subterms([form.matrix.polynomial.get((), ZERO)])
        )
        return "by the bound that the norm sets" if is_norm else "since the matrix is positive semidefinite"

    def _from(self, variable: Term, fact: Fact, goal: Goal) -> Proof | None:
        """Of a law's conditions, only the one in its own variable needs the fact."""
        if variable.name in props.variables_of(goal.conclusion):
            return fact.bring(self._check, goal)
        return self._check(goal)

    def cauchy_schwarz(self, form: Form, p: Array, q: Array) -> Fact:
        law = Discriminant(self.value(form, p, p), self.value(form, p, q), self.value(form, q, q))

        def bring(then: Prover, goal: Goal) -> Proof | None:
            t = law.variable(goal)
            named = self.search.named(law, "by the Cauchy–Schwarz inequality")
            return self.search.using(
                [named], goal, then, sides=partial(self._from, t, self.nonnegative(form, p.plus(q, t)))
            )

        return Fact(self.reader.statement(law.statement), bring)

    def positive(self, form: Form, p: Array) -> Fact:
        """That a definite form is positive at a vector, unless that is 0."""
        search, is_proper = self.search, gt(self.square(p))
        statement = props.implies(is_proper, gt(self.value(form, p, p)))
        assert form.definite
        law = search.named(
            Instantiate(form.definite, (column(p.polynomial, p.rows),)),
            "since the matrix is positive definite",
        )

        def proper(goal: Goal) -> Proof | None:
            return search.using([law], goal, self._check, sides=self._check)

        def by_cases(goal: Goal) -> Proof | None:
            return search.by(rules.Cases(is_proper), goal, proper, self._check, sides=self._check)

        return Fact(
            statement,
            lambda then, goal: search.by(rules.Have(statement), goal, by_cases, then, sides=self._check),
        )

    def _derived(self, matrix: Array, prove: Callable[[Array, Goal], Proof | None]) -> Fact:
        """That a form is never negative, by a proof at an arbitrary vector. It is made at most once."""
        search, x = self.search, terms.var(terms.fresh_name(self.goal.variables, "v#"))
        point = Array.vector(x, matrix.rows)
        statement = binders.for_all(x.name, TRUE, ge(self.value(Form(matrix), point, point)))

        @cache
        def proof_of(goal: Goal) -> Proof | None:
            return search.by(Generalise(x.name), goal, partial(simplified, search, partial(prove, point)))

        def bring(then: Prover, goal: Goal) -> Proof | None:
            if statement in (TRUE, *goal.hypotheses):
                return then(goal)
            alone = partial(search.keeping, self.goal.hypotheses, then=proof_of)
            return search.by(rules.Have(statement), goal, alone, then, sides=self._check)

        return Fact(statement, bring)

    def _matrix_of(self, value_at: Callable[[Term], Term], length: Term) -> Array | None:
        """The symmetric matrix of a function of a vector, if that is a quadratic form."""
        reader = self.reader
        polynomial = quadratic_part(reader, value_at, length)
        if not polynomial:
            return None
        matrix, x = Array.of(polynomial, length, length), Array.vector(point := new_point(self.goal), length)
        return (
            matrix
            if multiplied_out(reader.term(value_at(point)) - self.value(Form(matrix), x, x)) is ZERO
            else None
        )

    def of_hypothesis(self, universal: Term) -> Form | None:
        x = new_point(self.goal)
        body, guard = binders.body_at(universal, x), binders.membership(universal, x)
        sizes = {p.args[2] for p in binders.all_parts(body) if p.op == "at" and p.args[0] is x}
        if body.op not in (">", ">=") or len(sizes) != 1 or not self.reader.is_length(length := sizes.pop()):
            return None
        if guard not in (TRUE, gt(vectors.inner(x, x, length))):
            return None
        if not (
            matrix := self._matrix_of(lambda point: terms.substitute(body.args[0], {x.name: point}), length)
        ):
            return None
        if guard == TRUE:
            return Form(matrix, Fact(gt(universal), lambda then, goal: then(goal)))
        definite = Form(matrix, definite=universal)

        def at(point: Array, goal: Goal) -> Proof | None:
            vanishes = self.cauchy_schwarz(self.euclidean(length), point, matrix.times(self.reader, point))
            return from_facts(self.search, [], [self.positive(definite, point), vanishes], goal)

        return Form(matrix, self._derived(matrix, at), universal)

    def _norm(self, matrix: Array, value: Term, prove: Callable[[Array, Goal], Proof | None]) -> Norm:
        assert matrix.columns
        gram = matrix.transposed(self.reader).times(self.reader, matrix)
        gap = Array.of(
            combined([(value**2, {(): ONE}), (-ONE, gram.polynomial)]), matrix.columns, matrix.columns
        )
        return Norm(matrix, value, Form(gap, self._derived(gap, prove)))

    def operator_norms(self, supremum: Term) -> Iterator[Norm]:
        """For the supremum of |Px| over the unit ball: that it bounds P, and P's transpose."""
        search, reader, x = self.search, self.reader, new_point(self.goal)
        guard, body = binders.membership(supremum, x), binders.body_at(supremum, x)
        sizes = [n for n in lengths(supremum) if ge(1, vectors.inner(x, x, n)) in props.conjuncts(guard)]
        if not sizes or not (matrix := self._multiplier(body, x, sizes[0])):
            return

        def bounded(point: Array, goal: Goal) -> Proof | None:
            size = self.square(point)
            direction = column(point.plus(point, ZERO, size**-HALF).polynomial, point.rows)
            back = matrix.transposed(reader).times(reader, matrix.times(reader, point))
            vanishes = self.cauchy_schwarz(self.euclidean(point.rows), point, back)
            finish = partial(simplified, search, partial(from_facts, search, [], []))
            scaled = partial(search.using, [UpperBound(supremum, direction)], then=finish, sides=self._check)
            return search.by(rules.Cases(gt(size)), goal, scaled, partial(from_facts, search, [], [vanishes]))

        yield (own := self._norm(matrix, supremum, bounded))
        if (mirrored := matrix.transposed(reader)) != matrix:

            def by_duality(point: Array, goal: Goal) -> Proof | None:
                image = mirrored.times(reader, point)
                pairing = self.cauchy_schwarz(self.euclidean(point.rows), point, matrix.times(reader, image))
                return from_facts(search, [], [pairing, self.nonnegative(own.form, image)], goal)

            yield self._norm(mirrored, supremum, by_duality)

    def _multiplier(self, body: Term, x: Term, length: Term) -> Array | None:
        """P, if the body is |Px|."""
        total, count = terms.split_exponent(body)
        if total.op != "sum" or count != HALF.value:
            return None
        i, j = words.unit(terms.unique_variable(), total.args[2]), words.unit(terms.unique_variable(), length)
        square = terms.substitute(binders.body_at(total, i.term), {x.name: column({(j,): ONE}, length)})
        share, rest = terms.split_coefficient(square)
        powers = [terms.split_exponent(factor) for factor in terms.factors(rest)]
        if share < 0 or any(power.q != 1 or power.p % 2 for _, power in powers):
            return None
        entry = terms.mul(terms.num(share) ** HALF, *(base ** (power / 2) for base, power in powers))
        polynomial = self.reader.polynomial(entry, (i, j))
        return Array.of(polynomial, total.args[2], length) if polynomial else None

    def frobenius_norms(self, whole: Array) -> Iterator[Norm]:
        """|Px|^2 is the inner product of P with the outer product of Px and x."""
        reader = self.reader
        for matrix in dict.fromkeys([whole, whole.transposed(reader)]):

            def bounded(point: Array, goal: Goal, matrix: Array = matrix) -> Proof | None:
                image, algebra = matrix.times(reader, point), reader.algebra
                outer: Polynomial = algebra.times(image.polynomial, algebra.transposed(point.polynomial))
                pairing = self.cauchy_schwarz(
                    self.euclidean(matrix.rows), matrix, Array.of(outer, matrix.rows, point.rows)
                )
                squares = [self.nonnegative(self.euclidean(p.rows), p) for p in (point, image)]
                return with_facts(
                    [pairing, *squares],
                    partial(simplified, self.search, partial(from_facts, self.search, [], [])),
                    goal,
                )

            norm = self._norm(matrix, self.square(whole) ** HALF, bounded)
            yield replace(norm, defined=(self.nonnegative(self.euclidean(whole.rows), whole),))

    def _of_outer_products(self, letter: words.Letter) -> Form | None:
        """A sum or a mean of outer products. With that outermost, its form is evidently not negative."""
        total = letter.term.args[0].args[0]
        if not (letter.is_symmetric and letter.rows and total.op in binders.INTEGRALS):
            return None
        if not all(map(matching.is_closed, total.args[1:])):
            return None
        i = terms.unique_variable()
        rule = Expand(outermost=binders.range_of(letter.entry(i, i)))
        matrix, x = (
            Array.of({(letter,): ONE}, letter.rows, letter.rows),
            Array.vector(new_point(self.goal), letter.rows),
        )

        def prove(_: Array, goal: Goal) -> Proof | None:
            return self.search.expanded(goal, partial(self.search.by, rules.Evident()), rule)

        is_positive = prove(x, self.goal.asking(ge(self.value(Form(matrix), x, x))))
        return Form(matrix, self._derived(matrix, prove)) if is_positive else None

    def _product(self, first: Form, second: Form) -> Form | None:
        """If P + Q = cI, then c PQ = QPQ + PQP. So a <= A <= b gives (A - a)(b - A) >= 0."""
        reader, size = self.reader, first.matrix.rows
        if size is not second.matrix.rows or first.matrix.plus(second.matrix).length:
            return None
        matrix = first.matrix.times(reader, second.matrix)

        def prove(x: Array, goal: Goal) -> Proof | None:
            p, q = (form.matrix.times(reader, x) for form in (first, second))
            total = first.matrix.plus(second.matrix).polynomial.get((), ZERO)
            usual = [self.nonnegative(first, q), self.nonnegative(second, p)]
            flat = [self.cauchy_schwarz(form, x, p) for form in (first, second, self.euclidean(size))]
            cases = (partial(from_facts, self.search, [], facts) for facts in (usual, flat))
            return self.search.by(rules.Cases(gt(total)), goal, *cases)

        return Form(matrix, self._derived(matrix, prove))

    def stated(self) -> list[Form]:
        """Those of the hypotheses, and those that follow from them at once."""
        found = sorted(
            filter(None, map(self.of_hypothesis, universals(self.goal))), key=lambda f: bool(f.definite)
        )
        forms = list({form.matrix: form for form in found}.values())
        derived = [
            *map(self._of_outer_products, list(self.reader.made)),
            *starmap(self._product, combinations(forms, 2)),
        ]
        return [*forms, *filter(None, derived)]
