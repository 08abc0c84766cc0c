"""Reads sums over coordinates as words, and writes each number that is a word in one standard way.

An entry A[i, j] is the chain e_i' A e_j. A sum over i joins the two chains that end in e_i, or closes one to
a trace. Any other factor that holds one or two such indices becomes a letter of its own.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import product
from typing import TypeAlias

from boundkit.logic import binders, props, terms, vectors
from boundkit.logic.contexts import Context
from boundkit.logic.matrices import words
from boundkit.logic.matrices.algebra import Algebra, combined
from boundkit.logic.matrices.words import Letter, Polynomial, Word, unit
from boundkit.logic.polynomials import multiplied_out
from boundkit.logic.props import Prop, all_of, conjuncts, ge, is_integer
from boundkit.logic.ring import TooLargeError
from boundkit.logic.terms import ONE, ZERO, Term

Indices: TypeAlias = tuple[Letter, ...]  # The unit vector of each index that is still to be summed over.
Products: TypeAlias = dict[tuple[Word, ...], Term]  # Products of chains that hold such indices, with shares.
_MAX_POWER, _MAX_PRODUCTS = 4, 4000


class NoWordError(Exception):
    """A factor holds more indices than a matrix has."""


@lru_cache(maxsize=20_000)
def lengths(term: Term) -> frozenset[Term]:
    """Those of the tuples whose members are taken in a term."""
    own = frozenset(term.args[2:] if term.op == "at" else ())
    return own if term.is_scalar else own.union(*map(lengths, term.args))


@lru_cache(maxsize=20_000)
def _has_equation(term: Term) -> bool:
    return term.op == "=" or (not term.is_scalar and any(map(_has_equation, term.args)))


def _times(first: Products, second: Products) -> Products:
    if len(first) * len(second) > _MAX_PRODUCTS:
        raise TooLargeError
    return _total({left + right: a * b} for (left, a), (right, b) in product(first.items(), second.items()))


def _total(parts: Iterable[Products]) -> Products:
    total: Products = {}
    for chains, share in (pair for part in parts for pair in part.items()):
        key = tuple(sorted(chains, key=words.order))
        total[key] = total.get(key, ZERO) + share
    return total


def _ending_in(index: Letter, chains: Iterable[Word]) -> tuple[list[Word], list[Word]]:
    """The chains that hold a unit vector, each turned so as to end in it, and the other chains."""
    turned = [
        chain if chain[-1] == index or chain[0] != index.transposed else words.transposed(chain)
        for chain in chains
    ]
    return [chain for chain in turned if chain[-1] == index], [
        chain for chain in turned if chain[-1] != index
    ]


class Reader:
    """Results have the value of what was read, wherever that is defined and the hypotheses hold."""

    def __init__(self, signs: tuple[Prop, ...], equations: tuple[Term, ...]) -> None:
        self.shows = Context.given(signs).shows
        self.algebra = Algebra(self.shows)
        self.made: dict[Letter, None] = {}  # The matrices that were made letters of their own.
        self._read: dict[tuple[Term, Indices], Products] = {}
        self.algebra.learn([zero for universal in equations if (zero := self._zero(universal))])
        self._read.clear()

    @staticmethod
    def given(hypotheses: Iterable[Prop]) -> "Reader":
        """With the rules that the equations between vectors and between matrices give."""
        signs, equations = [], []
        for prop in hypotheses:
            if all(relation.term.is_scalar for relation in props.relations([prop])):
                signs.append(prop)
            elif (universal := binders.universal(prop)) and _is_about_entries(universal):
                equations.append(universal)
        return _reader(tuple(signs), tuple(equations))

    def is_length(self, length: Term) -> bool:
        return self.shows(all_of(is_integer(length), ge(length, 1)))

    def _new_index(self, length: Term, about: Term, indices: Indices) -> Letter:
        taken = about.variables | {index.term.name for index in indices}
        return unit(terms.var(terms.fresh_name(taken, "%i")), length)

    def _zero(self, statement: Term, indices: Indices = ()) -> Polynomial | None:
        """What a "for all" over one or two coordinates says to be 0."""
        if statement.op == "=":
            return self.polynomial(statement.args[0], indices)
        for length in (
            terms.in_order(lengths(statement)) if statement.op == "forall" and len(indices) < 2 else ()
        ):
            index = self._new_index(length, statement, indices)
            guard, whole = binders.membership(statement, index.term), binders.between(index.term, ONE, length)
            if set(conjuncts(guard)) == set(conjuncts(whole)) and self._is_fixed(length, indices):
                return self._zero(binders.body_at(statement, index.term), (*indices, index))
        return None

    def _is_fixed(self, length: Term, indices: Indices) -> bool:
        return not _held(length, indices) and self.is_length(length)

    def polynomial(self, entry: Term, indices: Indices) -> Polynomial | None:
        """The vector or the matrix with this entry at one or two indices, if each of its terms is a word."""
        try:
            products = self._products(entry, indices)
        except NoWordError:
            return None
        parts = []
        for chains, share in products.items():
            if multiplied_out(share) is ZERO:
                continue
            word: Word = ()
            for place, index in enumerate(indices):
                own, rest = _ending_in(index, chains)
                if len(own) != 1 or own[0][0] == index.transposed:
                    return None
                if place == 0 and indices[1:] and own[0][0] == indices[1].transposed:
                    word, chains = words.transposed(own[0][1:-1]), tuple(rest)
                    break
                word += words.transposed(own[0][:-1]) if place == 0 else own[0][:-1]
                chains = tuple(rest)
            if chains:
                return None
            parts.append((share, self.algebra.reduced(word)))
        return combined(parts)

    def term(self, term: Term) -> Term:
        return self._products(term, ()).get((), ZERO)

    def statement(self, prop: Prop) -> Prop:
        return props.map_terms(prop, lambda term: multiplied_out(self.term(term)))

    def _products(self, term: Term, indices: Indices) -> Products:
        indices = _held(term, indices)
        if term.is_scalar and not indices:
            return {(): term}
        if (term, indices) not in self._read:
            self._read[term, indices] = self._operation(term, indices)
        return self._read[term, indices]

    def _operation(self, term: Term, indices: Indices) -> Products:
        base, count = terms.split_exponent(term)
        if term.op == "add":
            return _total(self._products(arg, indices) for arg in term.args)
        if term.op == "mul":
            return reduce(_times, (self._products(arg, indices) for arg in term.args))
        if indices and count.q == 1 and 1 < count <= _MAX_POWER:
            return reduce(_times, [self._products(base, indices)] * int(count))
        is_over_coordinates = (
            term.op == "sum"
            and term.args[1] is ONE
            and (term.args[2] in lengths(term) or _has_equation(term))
        )
        if is_over_coordinates and self._is_fixed(term.args[2], indices):
            with suppress(NoWordError):
                return self._sum(term, indices)
        if chain := self._member(term, indices) or self._identity(term, indices):
            return self._chain(chain, indices)
        if indices or term.op in (*terms.STRUCTURED, *terms.SERIES):
            return self._own_letter(term, indices)
        return {(): terms.rebuilt(term, *(multiplied_out(self.term(arg)) for arg in term.args))}

    def _chain(self, chain: Word, indices: Indices) -> Products:
        if chain[-1] in indices or chain[0].transposed in indices:
            return {(chain,): ONE}
        return {(): self.algebra.number({chain: ONE})}

    def _member(self, term: Term, indices: Indices) -> Word | None:
        if term.op != "at":
            return None
        whole, last = term.args[0], unit(*term.args[1:])
        if whole.op == "at":
            whole, first = whole.args[0], unit(*whole.args[1:])
            chain: Word = (first.transposed, Letter(whole, first.rows, last.rows), last)
        else:
            first, chain = last, (Letter(whole, last.rows, None).transposed, last)
        are_plain = all(
            end.rows and not _held(end.rows, indices) and (end in indices or not _held(end.term, indices))
            for end in (first, last)
        )
        return chain if are_plain and not _held(whole, indices) else None

    def _identity(self, term: Term, indices: Indices) -> Word | None:
        """That one index is another, which runs over the same range or is evidently in it."""
        for index, way in product(indices if term.op == "=" else (), (1, -1)):
            assert index.rows
            other = unit(index.term + way * term.args[0], index.rows)
            is_free = (
                not _held(other.term, indices)
                and other.term.is_scalar
                and not props.domain(terms.subterms([other.term]))
            )
            if other in indices or (is_free and self.shows(binders.between(other.term, ONE, index.rows))):
                return other.transposed, index
        return None

    def _own_letter(self, term: Term, indices: Indices) -> Products:
        if len(indices) > 2:
            raise NoWordError
        if not indices:
            return {(): term}

        def tabulated(*order: Letter) -> Term:
            return reduce(
                lambda body, i: terms.bind("tuple", i.term.name, body, i.rows or ONE), order[::-1], term
            )

        if len(indices) == 1:
            return {((Letter(tabulated(*indices), indices[0].rows, None).transposed, indices[0]),): ONE}
        i, j = min(indices, indices[::-1], key=lambda order: tabulated(*order).order)
        letter = Letter(tabulated(i, j), i.rows, j.rows, is_symmetric=tabulated(i, j) is tabulated(j, i))
        self.made[letter] = None
        return {((i.transposed, letter, j),): ONE}

    def _sum(self, term: Term, indices: Indices) -> Products:
        length = term.args[2]
        index = self._new_index(length, term, indices)
        parts = []
        for chains, share in self._products(binders.body_at(term, index.term), (*indices, index)).items():
            own, rest = _ending_in(index, chains)
            closed = [chain for chain in own if chain[0] == index.transposed]
            summed: Products
            if not own:
                summed = {(): length}
            elif len(own) == len(closed) == 1:
                summed = {(): self.algebra.trace(self.algebra.reduced(own[0][1:-1]), length)}
            elif len(own) == 2 and not closed:
                summed = self._chain(own[0][:-1] + words.transposed(own[1][:-1]), indices)
            else:
                body = terms.mul(*map(words.entry, own))
                whole = terms.bind("sum", index.term.name, body, ONE, length)
                summed = self._own_letter(whole, _held(whole, indices))
            parts.append(_times({tuple(rest): share}, summed))
        return _total(parts)


def _held(term: Term, indices: Indices) -> Indices:
    return tuple(index for index in indices if index.term.name in term.variables)


def _is_about_entries(universal: Term) -> bool:
    while universal.op == "forall":
        universal = universal.args[0]
    return universal.op == "=" and bool(lengths(universal))


_reader = lru_cache(maxsize=256)(Reader)


def column(polynomial: Polynomial, length: Term) -> Term:
    """The term for a polynomial whose words are columns."""
    return vectors.vector(lambda i: words.polynomial_entry(polynomial, i), length)
