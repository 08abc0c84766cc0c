"""The tactic for goals with matrices in them."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, islice

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Instantiate, UpperBound, new_point
from boundkit.kernel.matrices import Cholesky
from boundkit.kernel.theorem import Proof
from boundkit.logic import matching, props, terms
from boundkit.logic.matrices.reading import Reader
from boundkit.logic.matrices.words import Letter, unit
from boundkit.logic.props import Rel, ge
from boundkit.logic.terms import ONE, Term
from boundkit.prover.search import DIRECT, DeadEndError, Prover, first
from boundkit.prover.structure import merging, suprema
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.matrices.arrays import Array, endings, has_matrix, written_products
from boundkit.prover.structure.matrices.facts import Fact, by_algebra, from_facts, simplified
from boundkit.prover.structure.matrices.forms import Form, Forms, Norm
from boundkit.prover.structure.matrices.norms import Bounds
from boundkit.prover.structure.matrices.optima import maximisers
from boundkit.prover.structure.search import (
    StructureSearch,
    atoms,
    ground,
    integrals_by_range,
    sides,
    universals,
)

_MAX_INSTANCES, _MAX_ARRAYS, _MAX_FACTS = 24, 14, 60
_MAX_GROWTH = 3  # How much longer than those of the goal the words of a fact may be.
Pairs = Sequence[tuple[Array, Array]]


def _detach(search: StructureSearch, then: Prover, goal: Goal) -> Proof | None:
    """What defines an inverse or a root is stated under the condition that it exists."""
    vacuous = [u for u in universals(goal) if all(u.name not in arg.variables for arg in u.args)]
    laws = search.usable((Instantiate(u, (terms.ZERO,)) for u in vacuous), goal, search.at(DIRECT))
    spent = {props.gt(law.universal) for law in laws}

    def rest(informed: Goal) -> Proof | None:
        return search.keeping((prop for prop in informed.hypotheses if prop not in spent), informed, then)

    return search.using(laws, goal, rest, DIRECT)


def _is_over_coordinates(universal: Term) -> bool:
    """Whether its variable is a vector or an index of one, and nothing else."""
    return all(slot[0] == "@at" for slot, _ in matching.patterns(universal))


def _instantiate(search: StructureSearch, rounds: int, then: Prover, goal: Goal) -> Proof | None:
    """Takes hypotheses about every member of a sequence, or every point, at those that occur."""
    nearby = sides(goal.conclusion, *ground(goal))
    nearby += [term for term in universals(goal) if _is_over_coordinates(term)]
    laws = (
        Instantiate(universal, (value,))
        for universal in universals(goal)
        if rounds and not _is_over_coordinates(universal)
        for value in matching.points(universal, nearby)
        if goal.context.admits(universal, value)
    )
    usable = search.usable(islice(laws, _MAX_INSTANCES), goal, search.at(DIRECT))
    return (
        search.using(usable, goal, partial(_instantiate, search, rounds - 1, then), DIRECT)
        if usable
        else then(goal)
    )


class _Candidates:
    """The facts that may bear on a simplified goal. `written` are the inner products as they first stood."""

    def __init__(self, search: StructureSearch, goal: Goal, written: Pairs, asked: Pairs) -> None:
        self.goal, self.forms, self.asked = goal, Forms(search, goal), asked
        self.known = dict.fromkeys(atoms(*sides(goal.conclusion, *ground(goal))))
        self.own = list(dict.fromkeys(array for pair in (*asked, *written) for array in pair))
        self.stated = self.forms.stated()
        self.norms: list[Norm] = [
            n for atom in self.known if atom.op == "sup" for n in self.forms.operator_norms(atom)
        ]
        matrices = [p for p, q in written if p == q and p.columns]
        matrices += [
            p for p in self.arrays() if p.columns and p.length == 1 and self.forms.square(p) in self.known
        ]
        for p in {self.forms.square(p): p for p in matrices}.values():
            self.norms += self.forms.frobenius_norms(p)

    def arrays(self) -> list[Array]:
        found = (array for atom in self.known for array in endings(self.forms.reader, atom))
        return list(dict.fromkeys([*self.own, *found]))

    def by_norms(self) -> list[Fact]:
        """For each norm and inner product of the conclusion, bounds in terms of the other norms."""
        forms, slack = self.forms, terms.add(*sides(self.goal.conclusion))
        bases = [
            p for p in self.arrays() if p.length <= 1 or forms.square(p) ** terms.HALF in self.goal.parts
        ]
        bases = [p for p in bases if p.length <= 1 or not any(p == image for image, _ in self._attained())]
        bounds = Bounds(forms, self.norms, bases, slack)
        facts = [
            fact
            for image, own in self._attained()
            if own in atoms(slack) and not self._is_on_larger_side(own)
            for fact in bounds.of(image, own)
        ]
        for p, q in dict.fromkeys(self.asked):
            if p != q:
                facts += [bounds.inner(p, q), *bounds.of(p), *bounds.of(q)]
            elif not set(atoms(square := forms.square(p))).isdisjoint(atoms(slack)):
                facts += [] if self._is_on_larger_side(square) else bounds.of(p, square**terms.HALF)
        return facts

    def _is_on_larger_side(self, size: Term) -> bool:
        """Whether the slack grows with it. A bound on it is then no help, and is slow to derive."""
        if not self.goal.is_inequality:
            return False
        ours, its = (merging.tangent(whole, atoms(size)) for whole in (self.goal.inequality.term, size))
        ratios = (
            {ours[0].get(atom, terms.ZERO) / share for atom, share in its[0].items()} if ours and its else ()
        )
        return len(ratios) == 1 and self.goal.shows(ge(*ratios))

    def _attained(self) -> Iterator[tuple[Array, Term]]:
        """Each vector whose length is known to be an operator norm."""
        for p in self.own:
            length = self.forms.square(p) ** terms.HALF
            for value in dict.fromkeys(norm.value for norm in self.norms):
                if props.eq(value, length) in self.goal.hypotheses:
                    yield p, value

    def by_forms(self, widely: bool) -> list[Fact]:
        """Those about the products that occur or, `widely`, also about those that these bring in."""
        forms, arrays = self.forms, self.arrays()[:_MAX_ARRAYS]
        euclidean = [forms.euclidean(rows) for rows in dict.fromkeys(p.rows for p in arrays)]
        every = [*self.stated, *euclidean, *(norm.form for norm in self.norms)]
        algebra = forms.reader.algebra
        longest = max(
            (len(algebra.chains.get(atom) or algebra.cycles.get(atom, ())) for atom in self.known), default=0
        )
        fitting = [
            (form, p)
            for form in every
            for p in arrays
            if p.rows is form.matrix.rows and 2 * p.length + form.matrix.length <= longest + _MAX_GROWTH
        ]
        known = set(self.known)
        if widely:
            for form, p in fitting:
                own = set(atoms(forms.value(form, p, p)))
                known |= own if p.length <= 2 or not own.isdisjoint(self.known) else set()
        singles = [(form, p) for form, p in fitting if known.issuperset(atoms(forms.value(form, p, p)))]
        facts = [forms.nonnegative(form, p) for form, p in singles]
        facts += [forms.positive(form, p) for form, p in singles if form.definite and not p.columns]
        for form in self.stated if widely else ():  # Some vector is not 0.
            facts.append(
                forms.nonnegative(form, Array.of({(unit(ONE, form.matrix.rows),): ONE}, form.matrix.rows))
            )
        for (form, p), (other, q) in combinations(singles, 2):
            if form is other and p.columns is q.columns and known.issuperset(atoms(forms.value(form, p, q))):
                facts.append(forms.cauchy_schwarz(form, p, q))
        return [fact for fact in facts if fact.statement != props.TRUE][:_MAX_FACTS]


def _factorise(
    search: StructureSearch, stated: list[Form], traced: set[Letter], then: Prover, goal: Goal
) -> Proof | None:
    """Under a trace, a positive semidefinite matrix is written as a square."""
    for index, form in enumerate(stated):
        (word, _), *others = form.matrix.shares
        if not others and len(word) == 1 and word[0] in traced and word[0].is_symmetric:
            rule = Cholesky(word[0].term, form.matrix.rows, terms.fresh_name(goal.variables, "L#"))
            x = Array.vector(new_point(goal, terms.var(rule.factor)), form.matrix.rows)
            is_positive = partial(Forms(search, goal).nonnegative(form, x).bring, partial(by_algebra, search))
            return search.by(
                rule, goal, is_positive, partial(_factorise, search, stated[index + 1 :], traced, then)
            )
    return then(goal)


def _is_open_supremum(goal: Goal, atom: Term) -> bool:
    """Unlike an operator norm, it has no named point at which it is attained."""
    return atom.op == "sup" and not any(
        prop.op == "=" and atom in atoms(*sides(prop)) for prop in goal.hypotheses
    )


def _at_maximisers(search: StructureSearch, then: Prover, goal: Goal) -> Proof | None:
    for supremum in (atom for atom in atoms(*sides(goal.conclusion)) if _is_open_supremum(goal, atom)):
        laws = (UpperBound(supremum, point) for point in maximisers(goal, supremum, new_point(goal)))
        if usable := search.usable(laws, goal):
            return search.using(usable, goal, partial(simplified, search, then))
    return None


def _term_by_term(search: StructureSearch, goal: Goal) -> Proof | None:
    """Sums over rounds or samples, and expectations, before linearity mixes them with those over entries."""
    reader = Reader.given(goal.known)
    for group in integrals_by_range(*sides(goal.conclusion)):
        is_word = group[0] in reader.algebra.chains or group[0] in reader.algebra.cycles
        if (
            not is_word
            and all(map(has_matrix, group))
            and (proof := merging.over_range(search, goal, group[0]))
        ):
            return proof
    return None


def _inequality(search: StructureSearch, goal: Goal) -> Proof | None:
    reader = Reader.given(goal.known)
    asked = [pair for term in sides(goal.conclusion) for pair in written_products(reader, term)]
    written = [*asked, *(pair for term in sides(*ground(goal)) for pair in written_products(reader, term))]

    def attempt(plain: Goal) -> Proof | None:
        if proof := close(search, plain, DIRECT):
            return proof
        candidates = _Candidates(search, plain, written, asked)
        bounds = candidates.by_norms() if candidates.norms else []
        if bounds and (proof := from_facts(search, [], bounds, plain)):
            return proof
        stages = (candidates.by_forms(widely) for widely in (False, True))
        return first(from_facts(search, facts, [], plain) for facts in stages)

    def again(factored: Goal) -> Proof | None:
        return _inequality(search, factored) if factored.variables != goal.variables else None

    if proof := simplified(search, attempt, goal) or _at_maximisers(search, attempt, goal):
        return proof
    if any(_is_open_supremum(goal, atom) for atom in atoms(*sides(goal.conclusion))):
        return suprema.bound_each_point(search, goal, 0)
    traces = [
        reader.algebra.cycles.get(atom, ()) for atom in atoms(*map(reader.term, sides(goal.conclusion)))
    ]
    traced = {letter for word in traces for letter in word}
    return _factorise(search, Forms(search, goal).stated(), traced, again, goal) if traced else None


def _claim(search: StructureSearch, goal: Goal) -> Proof | None:
    claim = goal.conclusion
    if any(slot[:2] == ("@at", 1) for term in sides(claim) for slot, _ in matching.arguments(term)):
        # Forms and norms say little of one entry.
        return simplified(search, lambda plain: close(search, plain) or _term_by_term(search, plain), goal)
    if not (isinstance(claim, Rel) and claim.op == "="):
        return _inequality(search, goal)
    if proof := simplified(search, lambda plain: close(search, plain) or _term_by_term(search, plain), goal):
        return proof
    both, each = props.all_of(ge(claim.term), ge(-claim.term)), partial(_inequality, search)
    return search.by(
        rules.Have(both), goal, lambda rest: search.by(rules.Each(), rest, each, each), search.at(DIRECT)
    )


def _is_all_words(goal: Goal) -> bool:
    """Whether it is about products and operator norms alone."""
    reader = Reader.given(goal.known)
    found = atoms(*map(reader.term, sides(goal.conclusion)))
    spelt = [
        reader.algebra.chains.get(atom) or reader.algebra.cycles.get(atom)
        for atom in found
        if atom.op != "sup"
    ]
    is_plain = all(
        word and all(letter.term.op != "tuple" and not letter.is_unit for letter in word) for word in spelt
    )
    return is_plain and any(map(has_matrix, found)) and all(map(_is_over_coordinates, universals(goal)))


def by_words(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    is_existence = any(term.op == "finite" for term in sides(goal.conclusion))
    if depth == DIRECT or is_existence or not any(map(has_matrix, sides(goal.conclusion, *goal.hypotheses))):
        return None
    proof = _instantiate(search, 2, partial(_detach, search, partial(_claim, search)), goal)
    if not proof and depth == 0 and _is_all_words(goal):
        raise DeadEndError  # Going down to the entries is slow, and seldom helps.
    return proof
