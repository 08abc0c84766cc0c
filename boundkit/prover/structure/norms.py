"""Norms: the triangle inequality along the vectors on the larger side, Hölder's, and homogeneity."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, product

from boundkit.kernel import rules
from boundkit.kernel.coordinates import Coordinates
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Instantiate, Integrate, UpperBound, new_point
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, terms
from boundkit.logic.polynomials import apart, multiplied_out
from boundkit.logic.props import Prop, ge, variables_of
from boundkit.logic.terms import HALF, ONE, ZERO, Term
from boundkit.prover.search import DIRECT
from boundkit.prover.structure.closing import by_algebra, close
from boundkit.prover.structure.gram import new_stem
from boundkit.prover.structure.search import StructureSearch, atoms, ground, sides, universals


def _vectors(goal: Goal, x: Term, *statements: Prop) -> dict[Term, Term]:
    """The integrals of squares that stand under a root, each with what is squared."""
    rooted = (
        atom
        for atom in atoms(*sides(*statements))
        if atom.op in binders.INTEGRALS and atom**HALF in goal.parts
    )
    squares = {atom: terms.split_exponent(binders.body_at(atom, x)) for atom in rooted}
    return {atom: base for atom, (base, exponent) in squares.items() if exponent == 2}


def _detours(start: Term, others: list[Term], x: Term) -> Iterator[tuple[Term, Term]]:
    """Each vector that cancels a part of what is left of the first, and what is left after it."""
    left, unused = start, list(others)
    while left is not ZERO:
        shares = apart(left, x.name)
        options = [
            (other, multiplied_out(shares[part] / share * other))
            for other in unused
            for part, share in apart(other, x.name).items()
            if part in shares
        ]
        if not options:
            return
        other, step = min(options, key=lambda option: multiplied_out(left - option[1]).size)
        unused.remove(other)
        left = multiplied_out(left - step)
        yield step, left


def by_triangle(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    x = new_point(goal)
    asked = _vectors(goal, x, goal.conclusion)
    known = asked | _vectors(goal, x, *ground(goal))
    for square, start in asked.items() if len(known) > 1 and goal.is_inequality else ():
        others = [
            vector
            for other, vector in known.items()
            if other is not square and binders.range_of(other) is binders.range_of(square)
        ]
        steps = [(step, left) for step, left in _detours(start, others, x) if left is not ZERO]
        if steps and (proof := _having(search, square, x, steps, goal)):
            return proof
    return None


def _having(
    search: StructureSearch, over: Term, x: Term, steps: list[tuple[Term, Term]], goal: Goal
) -> Proof | None:
    if not steps:
        return search.expanded(
            goal, lambda rest: by_algebra(search, rest, [p for p in rest.hypotheses if _has_root(p)])
        )
    norms = [binders.with_body(over, x, vector**2) ** HALF for vector in (*steps[0], terms.add(*steps[0]))]
    claim = ge(norms[0] + norms[1], norms[2])

    def in_the_plane(alone: Goal) -> Proof | None:
        rule = Coordinates(((binders.range_of(over), x.name),), steps[0], new_stem(alone), ONE)
        return search.by(
            rule, alone, partial(search.expanded, then=lambda rest: by_algebra(search, rest, rest.hypotheses))
        )

    def lemma(asked: Goal) -> Proof | None:
        plain = [
            p for p in asked.hypotheses if not atoms(*sides(p)) and variables_of(p) <= variables_of(claim)
        ]
        return search.keeping(plain, asked, in_the_plane)

    rest = partial(_having, search, over, x, steps[1:])
    return search.by(rules.Have(claim), goal, lemma, rest, sides=search.at(DIRECT))


def _has_root(prop: Prop) -> bool:
    return any(part.op == "pow" and part.args[1] is HALF for part in terms.subterms(sides(prop)))


def _sizes(op: str, goal: Goal, x: Term) -> Iterator[tuple[Term, Term]]:
    """The sums or the suprema of absolute values, each with what stands between the bars."""
    for atom in atoms(*sides(goal.conclusion, *ground(goal))):
        if atom.op == op and atom.args[0].op == "abs":
            yield atom, binders.body_at(atom, x).args[0]


def by_holder(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Beside |u|_1 and |v|_oo, bounds <u, v>, however the claim has written that."""
    if depth == DIRECT or not goal.is_inequality:
        return None
    x, asked = new_point(goal), atoms(goal.inequality.term)
    largest = {}
    for (total, u), (supremum, v) in product(_sizes("sum", goal, x), _sizes("sup", goal, x)):
        if binders.membership(total, x) == binders.membership(supremum, x) and (
            total in asked or supremum in asked
        ):
            for way in (ONE, -ONE):
                law = Integrate(((total, supremum), (binders.with_body(total, x, u * v), way)))
                largest[search.named(law, "by Hölder's inequality")] = supremum

    def at_point(supremum: Term, rest: Goal) -> Proof | None:
        if x.name not in rest.variables:
            return search.prove(rest, DIRECT)
        return search.using([UpperBound(supremum, x)], rest, partial(close, search, depth=DIRECT), DIRECT)

    finish = partial(search.expanded, then=partial(close, search))
    if not largest or not finish(goal.assuming(*(law.statement for law in largest))):
        return None
    laws = [law for law in largest if search.usable([law], goal, partial(at_point, largest[law]))]
    return search.using(laws, goal, finish)


def _scalings(goal: Goal, x: Term) -> Iterator[Instantiate]:
    """That |c u| = |c| |u|, for two vectors whose norms occur."""
    found = atoms(*sides(goal.conclusion, *ground(goal)))
    norms = [atom for atom in found if atom.name.startswith("norm#") and atom.args[-1].op == "tuple"]
    for one, other in combinations(norms, 2):
        u, v = (apart(binders.body_at(norm.args[-1], x), x.name) for norm in (one, other))
        ratios = {v[part] / u[part] for part in u} if one.name == other.name and u.keys() == v.keys() else ()
        for law in universals(goal) if len(ratios) == 1 else ():
            if one.name in law.variables and law.args[0].op == "forall" and law.args[0].args[0].op == "=":
                yield Instantiate(law, (*ratios, one.args[-1]))


def by_scaling(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """For any norm, of which |u - v| and |v - u| are two values."""
    laws = search.usable(_scalings(goal, new_point(goal)), goal, search.at(DIRECT))
    laws = [search.named(law, "since a norm is homogeneous") for law in laws]
    return search.using(laws, goal, partial(search.expanded, then=partial(close, search))) if laws else None
