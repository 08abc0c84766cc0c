"""The triangle inequality, along the vectors whose norms stand on the larger side."""

from collections.abc import Iterator
from functools import partial

from boundkit.kernel import rules
from boundkit.kernel.coordinates import Coordinates
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import new_point
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, terms
from boundkit.logic.polynomials import apart, multiplied_out
from boundkit.logic.props import Prop, ge, variables_of
from boundkit.logic.terms import HALF, ONE, ZERO, Term
from boundkit.prover.search import DIRECT
from boundkit.prover.structure.closing import by_algebra
from boundkit.prover.structure.gram import new_stem
from boundkit.prover.structure.search import StructureSearch, atoms, ground, sides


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
