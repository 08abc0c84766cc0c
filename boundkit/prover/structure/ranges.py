"""Sums and products over ranges that differ: shifting and splitting them, and induction."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import permutations

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Exchange, Reindex, Split
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, matching, props, terms
from boundkit.logic.polynomials import multiplied_out
from boundkit.logic.props import Prop, Rel, eq, ge, is_integer
from boundkit.logic.terms import ZERO, Term
from boundkit.prover.search import DIRECT, Prover, first
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.preparing import instantiate
from boundkit.prover.structure.recursions import by_multiples
from boundkit.prover.structure.search import StructureSearch, atoms, ground, sides, universals

_RANGED = (*terms.SERIES, "series")
_MAX_CUTS = 12  # Two ends that are equal, but written differently, would cut each other for ever.


def _sums(goal: Goal) -> list[Term]:
    return [atom for atom in atoms(*sides(goal.conclusion, *ground(goal))) if atom.op in _RANGED]


def _cuts(total: Term) -> list[Term]:
    return [total.args[1] - 1, *total.args[2:]]


def _split(search: StructureSearch, then: Prover, goal: Goal, cuts_left: int = _MAX_CUTS) -> Proof | None:
    """Cuts each sum where another starts or ends, until any two ranges are the same or lie apart."""
    if not cuts_left:
        return None
    sums = _sums(goal)
    for total in sums:
        start, *end = _cuts(total)
        for cut in dict.fromkeys(cut for other in sums for cut in _cuts(other) if cut not in (start, *end)):
            is_related = any(not (cut - own).variables or cut.variables for own in (start, *end))
            if is_related and goal.shows(ge(cut, start)) and all(goal.shows(ge(last, cut)) for last in end):
                law = Split(total, cut)
                whole = (terms.mul if total.op == "product" else terms.add)(*law.parts)
                rest = partial(
                    search.replacing, [(total, whole)], partial(_split, search, then, cuts_left=cuts_left - 1)
                )
                return search.using([law], goal, rest)
    return then(goal)


@lru_cache(maxsize=4096)
def _reindexed(total: Term) -> Reindex | None:
    """So that the earliest member of a sequence is taken at the index itself."""
    x = terms.unique_variable()
    pairs = matching.arguments(binders.body_at(total, x))
    indices = [arg for _, arg in pairs if x.name in arg.variables]
    shifts = [index - x for index in indices if x.name not in (index - x).variables]
    if shifts:
        least = min(shifts, key=lambda shift: (shift.op != "num", shift.value if shift.op == "num" else 0))
        return None if least is ZERO else Reindex(total, -least)
    mirrored = [index + x for index in indices if x.name not in (index + x).variables]
    return Reindex(total, mirrored[0], reverses=True) if mirrored and total.op != "series" else None


def _aligned(search: StructureSearch, goal: Goal, depth: int, laws: list[Reindex]) -> Proof | None:
    def changed(aligned: Goal) -> Proof | None:
        return search.prove(aligned, depth) if set(_sums(aligned)) != set(_sums(goal)) else None

    pairs = [(law.whole, law.result) for law in laws]
    return search.using(laws, goal, partial(search.replacing, pairs, partial(_split, search, changed)))


def align(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """After this, a telescoping sum cancels."""
    laws = list(filter(None, (_reindexed(total) for total in _sums(goal))))
    is_worth_shifting = laws and len(_sums(goal)) > 1
    return (_aligned(search, goal, depth, laws) if is_worth_shifting else None) or _aligned(
        search, goal, 0 if laws else depth, []
    )


def exchange(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Takes a sum over a triangle by its columns, where the other side does or has no such sum."""
    sums = [atom for atom in atoms(*sides(goal.conclusion)) if atom.op == "sum"]
    doubles = (total for total in sums if total.height > 1 and len(sums) > 1)
    laws = search.usable(map(Exchange, doubles), goal)
    if len(laws) != 1:
        return None
    rest = partial(search.replacing, [(laws[0].whole, laws[0].result)], search.at(depth))
    return search.using(laws, goal, rest)


def _empty_or_not(
    search: StructureSearch, sums: Iterable[Term], if_empty: Prover, otherwise: Prover, goal: Goal
) -> Proof | None:
    for total in sums:
        if total.op in terms.SERIES and not goal.context.has_mass(total):
            is_empty = eq(total.args[2] + 1, total.args[1])
            if is_empty not in goal.hypotheses and props.negation(is_empty) not in goal.hypotheses:
                has_terms = partial(search.having, [ge(total.args[2], total.args[1])], otherwise)
                return search.by(rules.Cases(is_empty), goal, if_empty, has_terms)
    return None


def empty_range(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    sums = _sums(goal) if depth >= 1 else []
    return _empty_or_not(search, sums, search.at(depth - 1), search.at(depth), goal)


def empty_telescope(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Sums of the same terms, one step apart, can be cut to cancel only if they have a term."""
    sums = [atom for atom in atoms(*sides(goal.conclusion)) if atom.op in terms.SERIES]
    shifted = (
        total
        for total, other in permutations(sums, 2)
        if other.args == (total.args[0], total.args[1] + 1, total.args[2] + 1)
    )
    return _empty_or_not(search, shifted, search.at(0), search.at(depth), goal)


def _levels(goal: Goal) -> Iterator[Term]:
    """Each "for all", and those directly inside it: a recursion may hold at every outcome."""
    for level in universals(goal):
        while level.op == "forall":
            yield level
            level = level.args[0]


def _counters(goal: Goal) -> Iterator[tuple[str, int]]:
    """Whole variables at which a sum ends or a recursion is taken, each with its least value."""
    found = atoms(*sides(goal.conclusion))
    places = [part.args[2] for atom in found for part in binders.all_parts(atom) if part.op in terms.SERIES]
    recursive = {
        slot for term in _levels(goal) for slot, shift in matching.patterns(term) if shift is not ZERO
    }
    places += [arg for atom in found for slot, arg in matching.arguments(atom) if slot in recursive]
    dimensions = {part.args[2] for atom in found for part in binders.all_parts(atom) if part.op == "at"}
    for name in dict.fromkeys(
        name for place in places for name in sorted(place.variables) if "#" not in name
    ):
        n = terms.var(name)
        least = next((start for start in (3, 2, 1, 0) if goal.shows(ge(n, start))), None)
        if n not in dimensions and least is not None and goal.shows(is_integer(n)):
            yield name, least


def _stronger(goal: Goal, relation: Rel, n: Term) -> Iterator[Prop]:
    """The claim with a term that it throws away kept, or for every value of a variable."""
    summands = terms.summands(multiplied_out(relation.term))
    sums = [
        (atom, summand / atom) for summand in summands for atom in terms.factors(summand) if atom.op == "sum"
    ]
    ranged = [(total, share) for total, share in sums if n.name in total.args[2].variables]
    for total, _ in ranged[:1]:
        start, end = total.args[1:]
        # A potential that stands at the first index must be left over after the last.
        opening = terms.add(*(part for part in summands if _moved(part, start, end + 1) is not part))
        yield props.rel(relation.op, relation.term - _moved(opening, start, end + 1))
    lasts = (
        part
        for total, share in ranged
        for part in terms.summands(share * binders.body_at(total, total.args[2]))
    )
    beyond = [
        part for part in lasts if any(arg is ranged[0][0].args[2] + 1 for _, arg in matching.arguments(part))
    ]
    yield props.rel(relation.op, relation.term - terms.add(*beyond))
    assumed = props.variables_of(*goal.hypotheses)
    for name in sorted(
        {arg.name for _, arg in matching.arguments(relation.term) if arg.op == "var"} - assumed
    ):
        yield binders.for_all(name, props.TRUE, relation)


def _moved(term: Term, old: Term, new: Term) -> Term:
    """The term with another index for each member of a sequence at `old`."""
    found = (part for part in binders.all_parts(term) if part.op == "apply" and part.args[:1] == (old,))
    return terms.replace(
        term,
        {part: terms.apply(part.name, new, *part.args[1:]) for part in found if matching.is_closed(part)},
    )


def has_recursion(goal: Goal) -> bool:
    """A hypothesis that has one member alone, as a_(t + 1) > 0 does, is none."""
    found = map(matching.patterns, _levels(goal))
    return any(slots[1:] and any(shift is not ZERO for _, shift in slots) for slots in found)


def by_recursion(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """An induction whose step is found without a search."""
    if depth == DIRECT or not has_recursion(goal):
        return None

    def remainder(rest: Goal) -> Proof | None:
        """Most often it vanishes once the last term of each sum stands apart."""
        return _split(search, search.at(DIRECT), rest) or search.prove(rest, 0)

    # An equation needs no multiples: it follows by putting in the recursion and the hypothesis.
    is_equation = goal.conclusion.op == "="
    peeled = partial(instantiate, search, partial(_split, search, search.at(DIRECT)))
    step = peeled if is_equation else partial(by_multiples, search, remainder)
    inductions = (rules.Induct(name, least) for name, least in _counters(goal))
    return first(
        search.by(rule, goal, search.at(0), step, sides=search.at(DIRECT), last_first=True)
        for rule in inductions
    )


def unroll(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Where a hypothesis is a recursion, or a sum holds partial sums, induction is the first thing to try."""
    slots = (
        slot
        for total in atoms(*sides(goal.conclusion))
        if total.op == "sum"
        for slot, _ in matching.patterns(total)
    )
    is_recursive = depth >= 1 and (has_recursion(goal) or any(slot[0] == "@last" for slot in slots))
    with search.limited(search.budget):
        return induct(search, goal, depth) if is_recursive else None
    return None


def induct(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    relation = goal.conclusion
    if depth < 1 or not isinstance(relation, Rel):
        return None
    for name, least in _counters(goal):
        by_induction = partial(_by_induction, search, rules.Induct(name, least), depth - 1)
        claims = _stronger(goal, relation, terms.var(name)) if goal.is_inequality else ()
        stronger = (
            search.by(rules.Have(claim), goal, by_induction, search.at(0))
            for claim in claims
            if claim != relation
        )
        if proof := first(stronger) or by_induction(goal):
            return proof
    return None


def _by_induction(search: StructureSearch, rule: rules.Induct, depth: int, goal: Goal) -> Proof | None:
    def step(after: Goal) -> Proof | None:
        """Where the slack only grows, all that came before cancels."""
        slacks = sides(after.conclusion, after.hypotheses[-1])
        if after.is_inequality and _sums(Goal((), after.conclusion)):
            growth = rules.Have(ge(slacks[0], slacks[-1]))
            peeled = partial(_split, search, search.at(depth))
            alone = partial(search.keeping, after.hypotheses[:-1], then=peeled)
            if proof := search.by(growth, after, alone, partial(close, search)):
                return proof
        return search.prove(after, depth)

    return search.by(rule, goal, search.at(depth), step, sides=search.at(DIRECT), last_first=True)
