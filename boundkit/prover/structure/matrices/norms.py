"""Bounds on a norm by the triangle inequality and by |Px| <= |P| |x|, along a decomposition into products."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.logic import props, terms
from boundkit.logic.matrices.algebra import combined
from boundkit.logic.matrices.words import Polynomial, Word
from boundkit.logic.polynomials import multiplied_out
from boundkit.logic.props import eq, ge, ne
from boundkit.logic.terms import HALF, ONE, ZERO, Term
from boundkit.prover.structure.matrices.arrays import Array
from boundkit.prover.structure.matrices.facts import Fact, lemma
from boundkit.prover.structure.matrices.forms import Forms, Norm

_MAX_FACTORS, _MAX_PRODUCTS = 5, 80

_u, _v, _w, _b, _k, _m = map(terms.var, ("u", "v", "w", "b", "k", "m"))
_PAIRED = (ge(_u), ge(_v), ge(_u**2 * _v**2, _b**2))
_INNER = Goal.of(_PAIRED, ge(_u * _v, abs(_b)))
_TRIANGLE = Goal.of(
    [*_PAIRED, ge(_w), eq(_w**2, _k**2 * _u**2 + 2 * _k * _m * _b + _m**2 * _v**2)],
    ge(abs(_k) * _u + abs(_m) * _v, _w),
)
_STRETCH = Goal.of([ge(_u), ge(_v), ge(_k), ge(_k**2 * _u**2, _v**2)], ge(_k * _u, _v))
_NAMES = {
    _INNER: "By the Cauchy–Schwarz inequality",
    _TRIANGLE: "By the triangle inequality",
    _STRETCH: "Since a matrix stretches by at most its norm",
}


@dataclass(frozen=True)
class Product:
    """`array` is the product of the matrices of some norms and of `base`."""

    norms: tuple[Norm, ...]
    base: Array
    array: Array


class Bounds:
    """`bases` are the vectors and matrices whose lengths may stand in a bound."""

    def __init__(self, forms: Forms, norms: Sequence[Norm], bases: Sequence[Array], slack: Term) -> None:
        self._forms, self._norms, self._bases = forms, norms, bases
        self._values = {norm.value for norm in norms}
        self._claimed = [self._norms_in(summand) for summand in terms.summands(multiplied_out(slack))]

    def _norms_in(self, product: Term) -> Term:
        powers = map(terms.split_exponent, terms.factors(product))
        return terms.mul(
            *(base**count for base, count in powers if base in self._values or base**HALF in self._values)
        )

    def _length(self, p: Array) -> Term:
        return self._forms.square(p) ** HALF

    def _instance(self, general: Goal, facts: Sequence[Fact], **values: Term) -> Fact:
        statement = self._forms.reader.statement(props.instantiate(general.conclusion, values))
        return lemma(
            self._forms.search, rules.Apply(general, tuple(values.items()), _NAMES[general]), facts, statement
        )

    def _pair(self, p: Array, q: Array) -> tuple[Fact, dict[str, Term]]:
        form = self._forms.euclidean(p.rows)
        values = {"u": self._length(p), "v": self._length(q), "b": self._forms.value(form, p, q)}
        return self._forms.cauchy_schwarz(form, p, q), values

    def inner(self, p: Array, q: Array) -> Fact:
        fact, values = self._pair(p, q)
        return self._instance(_INNER, [fact], **values)

    def _triangle(self, k: Term, p: Array, m: Term, q: Array) -> Fact:
        forms, whole, (fact, values) = self._forms, p.plus(q, m, k), self._pair(p, q)
        facts = [fact, forms.nonnegative(forms.euclidean(p.rows), whole)]
        return self._instance(_TRIANGLE, facts, **values, k=k, m=m, w=self._length(whole))

    def _stretches(self, product: Product) -> Iterator[Fact]:
        forms, p = self._forms, product.base
        for norm in reversed(product.norms):
            image = norm.matrix.times(forms.reader, p)
            squares = [forms.nonnegative(forms.euclidean(each.rows), each) for each in (p, image)]
            facts = [*squares, *norm.defined, forms.nonnegative(norm.form, p)]
            yield self._instance(_STRETCH, facts, k=norm.value, u=self._length(p), v=self._length(image))
            p = image

    def _products(self, target: Array, own: Term | None) -> list[Product]:
        """Those that may be a part of the target. Products of norms that the claim has come first."""
        endings = {word[start:] for word, _ in target.shares for start in range(len(word) + 1)}
        level = [Product((), base, base) for base in self._bases if base.columns is target.columns]
        found: list[Product] = []
        for _ in range(_MAX_FACTORS + 1):
            level = [p for p in level if any(word in endings for word, _ in p.array.shares) or not found]
            found += level
            level = [
                Product((norm, *p.norms), p.base, norm.matrix.times(self._forms.reader, p.array))
                for p in level[:_MAX_PRODUCTS]
                for norm in self._norms
                if norm.matrix.columns is p.array.rows and norm.value is not own
            ]

        def preference(product: Product) -> tuple[bool, int, int]:
            is_claimed = terms.mul(*(norm.value for norm in product.norms)) in self._claimed
            return not is_claimed, -len(product.base.shares), len(product.norms)

        usable = (p for p in found if p.array.rows is target.rows and (p.norms or p.array != target))
        return sorted(usable, key=preference)

    def _shares(self, target: Array, products: list[Product]) -> dict[int, Term] | None:
        """The target as a combination of the earliest products that span it, by Gaussian elimination."""
        pivots: list[tuple[Word, Polynomial, dict[int, Term]]] = []

        def reduced(rest: Polynomial, shares: dict[int, Term]) -> tuple[Polynomial, dict[int, Term]]:
            for word, row, row_shares in pivots:
                if word in rest:
                    factor = -rest[word] / row[word]
                    rest = combined([(ONE, rest), (factor, row)])
                    shares = {
                        k: shares.get(k, ZERO) + factor * row_shares.get(k, ZERO) for k in shares | row_shares
                    }
            return rest, shares

        for index, product in enumerate(products):
            row, shares = reduced(product.array.polynomial, {index: ONE})
            usable = [word for word in row if self._forms.reader.shows(ne(row[word]))]
            if usable:
                pivots.append((min(usable, key=lambda word: row[word].op != "num"), row, shares))
                rest, shares = reduced(target.polynomial, {})
                if not rest:
                    return {
                        k: own for k, share in shares.items() if (own := multiplied_out(-share)) is not ZERO
                    }
        return None

    def of(self, target: Array, own: Term | None = None) -> list[Fact]:
        """Facts that bound the length of a vector or a matrix. The norm `own` is not to be used."""
        products = self._products(target, own)
        shares = self._shares(target, products) or {}
        facts = [fact for index in shares for fact in self._stretches(products[index])]
        so_far: tuple[Term, Array] | None = None
        for index, share in shares.items():
            p = products[index].array
            if so_far:
                facts.append(self._triangle(*so_far, share, p))
            so_far = (ONE, so_far[1].plus(p, share, so_far[0])) if so_far else (share, p)
        if so_far and so_far[0] is not ONE:
            facts.append(self._triangle(*so_far, ZERO, so_far[1]))
        return facts
