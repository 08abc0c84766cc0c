"""Arithmetic of polynomials in words, modulo some that are known to be 0."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product

from boundkit.logic import terms
from boundkit.logic.matrices import words
from boundkit.logic.matrices.words import Letter, Polynomial, Word
from boundkit.logic.polynomials import multiplied_out
from boundkit.logic.props import Prop, ne
from boundkit.logic.ring import TooLargeError
from boundkit.logic.terms import ONE, ZERO, Term

_MAX_LENGTH, _MAX_WORDS, _MAX_DEPTH = 24, 400, 40
_MAX_LEARNT, _LONGEST_OVERLAP = 60, 6


def combined(parts: Iterable[tuple[Term, Polynomial]]) -> Polynomial:
    """The sum of some polynomials, each times a number."""
    total: Polynomial = {}
    for factor, polynomial in parts:
        for word, share in polynomial.items():
            total[word] = total.get(word, ZERO) + factor * share
    if len(total) > _MAX_WORDS:
        raise TooLargeError
    return {word: share for word, sum_ in total.items() if (share := multiplied_out(sum_)) is not ZERO}


def _weight(word: Word) -> tuple[int, int]:
    return sum(letter.is_matrix for letter in word), len(word)


class Algebra:
    """Each rule replaces a word by a polynomial that equals it. `relations` are 0, but give no rule.

    `chains` and `cycles` have the word of each number and each trace that has been written as a term.
    """

    def __init__(self, shows: Callable[[Prop], bool]) -> None:
        self._shows = shows
        self._symmetric: set[tuple[Term, Term | None, Term | None]] = set()
        self._rules: dict[Word, Polynomial] = {}
        self._reduced: dict[Word, Polynomial] = {}
        self.relations: list[Polynomial] = []
        self.chains: dict[Term, Word] = {}
        self.cycles: dict[Term, Word] = {}

    def _letter(self, letter: Letter) -> Letter:
        if letter[:3] in self._symmetric:
            return letter._replace(is_transposed=False, is_symmetric=True)
        return letter

    def reduced(self, word: Word, depth: int = 0) -> Polynomial:
        """A word with no rule left to apply, and with each number inside it moved into its share."""
        if word not in self._reduced:
            if len(word) > _MAX_LENGTH or depth > _MAX_DEPTH:
                raise TooLargeError
            self._reduced[word] = self._rewritten(tuple(map(self._letter, word)), depth + 1)
        return self._reduced[word]

    def _rewritten(self, word: Word, depth: int) -> Polynomial:
        for old, new in self._rules.items():
            for before, after in words.occurrences(old, word)[:1]:
                return combined(
                    (share, self.reduced(before + part + after, depth)) for part, share in new.items()
                )
        start = next((k for k, letter in enumerate(word) if letter.rows is None), len(word))
        for end in range(start, len(word)):
            if word[end].columns is None:
                chain = min(word[start : end + 1], words.transposed(word[start : end + 1]), key=words.order)
                self.chains[number := words.chain(chain)] = chain
                return combined([(number, self.reduced(word[:start] + word[end + 1 :], depth))])
        return {word: ONE}

    def times(self, *factors: Polynomial) -> Polynomial:
        """The product of polynomials whose shapes fit. A number is the share of the empty word."""
        result: Polynomial = {(): ONE}
        for factor in factors:
            pairs = product(result.items(), factor.items())
            result = combined((a * b, self.reduced(left + right)) for (left, a), (right, b) in pairs)
        return result

    def transposed(self, polynomial: Polynomial) -> Polynomial:
        return self.times({words.transposed(word): share for word, share in polynomial.items()})

    def number(self, *factors: Polynomial) -> Term:
        """A product that starts with a row and ends with a column."""
        return self.times(*factors).get((), ZERO)

    def trace(self, polynomial: Polynomial, order: Term, depth: int = 0) -> Term:
        return terms.add(*(share * self._trace(word, order, depth) for word, share in polynomial.items()))

    def _trace(self, word: Word, order: Term, depth: int) -> Term:
        if depth > _MAX_DEPTH:
            raise TooLargeError
        if not word:
            return order
        for rotated in words.rotations(word):
            if rotated[0].rows is None:
                return self.number({rotated: ONE})
        for rotated in words.rotations(word):
            if self.reduced(rotated) != {rotated: ONE}:
                return self.trace(self.reduced(rotated), rotated[0].rows or order, depth + 1)
        cycle = min(words.rotations(word) + words.rotations(words.transposed(word)), key=words.order)
        value = words.trace(cycle)
        self.cycles[value] = cycle
        return value

    def learn(self, zeros: list[Polynomial]) -> None:
        """Makes rules of polynomials that are 0, and of what follows where two rules overlap."""
        waiting = sorted(
            zeros, key=lambda zero: max(map(len, zero), default=0) > 1 and not self._defined(zero)
        )
        for _ in range(_MAX_LEARNT + 4 * len(zeros)):
            if not waiting:
                break
            zero = self.times(waiting.pop(0))
            if zero and zero not in self.relations:
                waiting += self._take(zero)
        self.relations = [zero for old in self.relations if (zero := self.times(old))]

    def _take(self, zero: Polynomial) -> list[Polynomial]:
        """Returns what is to be learnt next."""
        word, share = next(iter(zero.items()))
        if (
            len(word) == 1
            and zero == {word: share, words.transposed(word): -share}
            and self._shows(ne(share))
        ):
            self._symmetric.add(word[0][:3])
            return self._start_again()
        old = self._defined(zero) or self._leading(zero)
        if old is None:
            self.relations.append(zero)
            return []
        again = self._start_again() if len(old) == 1 else []
        is_new = words.transposed(old) != old
        self._rules[old] = {word: -share / zero[old] for word, share in zero.items() if word != old}
        self._reduced.clear()
        mirrored = {words.transposed(word): share for word, share in zero.items()}
        if is_new:
            self._rules[words.transposed(old)] = {words.transposed(w): s for w, s in self._rules[old].items()}
        return [*again, *([] if is_new else [mirrored]), *self._overlaps(old)]

    def _start_again(self) -> list[Polynomial]:
        """Takes back the rules for longer words, in which a letter may have changed."""
        longer = [old for old in self._rules if len(old) > 1 or self._letter(old[0]) != old[0]]
        again = [combined([(ONE, {old: ONE}), (-ONE, self._rules.pop(old))]) for old in longer]
        again, self.relations = [*again, *self.relations], []
        self._reduced.clear()
        return again

    def _defined(self, zero: Polynomial) -> Word | None:
        """A letter that stands by itself and nowhere else, the latest of a sequence first."""
        alone = (
            word for word in zero if len(word) == 1 and not word[0].is_unit and self._shows(ne(zero[word]))
        )
        for word in sorted(alone, key=lambda word: (zero[word].op != "num", -word[0].term.size)):
            own = word[0].term
            others = (letter.term for other in zero if other != word for letter in other)
            inside = (letter.term for chain in self._inside(zero) for letter in chain)
            if own not in (*others, *inside):
                return word
        return None

    def _inside(self, zero: Polynomial) -> Iterator[Word]:
        for part in terms.subterms(zero.values()):
            yield self.chains.get(part) or self.cycles.get(part, ())

    def _leading(self, zero: Polynomial) -> Word | None:
        heaviest, *others = sorted(zero, key=_weight, reverse=True)
        is_alone = all(_weight(other) < _weight(heaviest) for other in others)
        is_usable = len(heaviest) > 1 and words.is_connected(heaviest) and self._shows(ne(zero[heaviest]))
        return heaviest if is_alone and is_usable else None

    def _overlaps(self, new: Word) -> Iterator[Polynomial]:
        """Where one word ends as another starts, the two ways to rewrite their union agree."""
        for other in list(self._rules):
            for first, second in dict.fromkeys([(new, other), (other, new)]):
                for count in range(1, min(len(first), len(second))):
                    if first[-count:] == second[:count] and len(first + second) - count <= _LONGEST_OVERLAP:
                        one = self.times(self._rules[first], {second[count:]: ONE})
                        another = self.times({first[:-count]: ONE}, self._rules[second])
                        yield combined([(ONE, one), (-ONE, another)])

    def multiples(self, number: Term) -> Iterator[Term]:
        """Numbers that are 0: each relation, put where one of its words stands in a chain or a trace."""
        own = self.chains.get(number) or self.cycles.get(number)
        is_trace = number in self.cycles
        for whole in (own, words.transposed(own)) if own else ():
            for word, zero in product(words.rotations(whole) if is_trace else [whole], self.relations):
                for before, after in (
                    place for part in zero if part for place in words.occurrences(part, word)
                ):
                    multiple = self.times({before: ONE}, zero, {after: ONE})
                    yield self.trace(multiple, word[0].rows or ONE) if is_trace else multiple.get((), ZERO)
