"""Rademacher signs absorb any other signs, and may be put before the difference of a draw and its ghost."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Congruence, Integrate, new_point
from boundkit.kernel.probability.independence import Decouple, Draws, SameLaw
from boundkit.kernel.quantifiers import Use
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, matching, props, terms
from boundkit.logic.expansion import Expansion
from boundkit.logic.probability import law_name
from boundkit.logic.props import eq, holds
from boundkit.logic.terms import ONE, ZERO, Term, called
from boundkit.prover.search import Prover, first
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.probability import normalising
from boundkit.prover.structure.probability.bounding import Fact, having, pointwise
from boundkit.prover.structure.probability.independence import INDEPENDENCE
from boundkit.prover.structure.probability.looking import (
    averaged,
    law_of,
    marks_of,
    nested,
    newest_outcome,
    read_by,
    with_variables,
)
from boundkit.prover.structure.probability.rewriting import Rewriter
from boundkit.prover.structure.search import StructureSearch, atoms, sides


@dataclass(frozen=True)
class _Signed:
    """Nested means, in whose body the signs `name` stand at the outcome w, in a sum over `guard`."""

    draws: dict[Term, Term]
    body: Term
    w: Term
    name: str
    guard: Term

    def with_signs(self, sign: Callable[[Term], Term]) -> Term:
        i, w = terms.unique_variable(), terms.unique_variable()
        return terms.replace(self.body, {}, {self.name: binders.function([i.name, w.name], sign(i))})

    def sign(self, i: Term, outcome: Term) -> Term:
        return terms.apply(self.name, i, outcome)

    @property
    def is_alone(self) -> bool:
        """Whether nothing but the signs is read at their outcome."""
        return all(each.value.name == self.name for each in read_by(self.body, self.w))


def _signed(goal: Goal, average: Term) -> Iterator[_Signed]:
    draws, body = nested(goal, average)
    for total in (
        part
        for part in binders.all_parts(body)
        if part.op == "sum" and all(map(matching.is_closed, part.args[1:]))
    ):
        i = new_point(goal, body)
        guard = binders.between(i, *total.args[1:])
        for part in binders.all_parts(total):
            if (
                part.op == "apply"
                and len(part.args) == 2
                and part.args[0].name == total.name
                and part.args[1] in draws
            ):
                w = part.args[1]
                found = law_of(goal.assuming(guard), terms.apply(part.name, i, w), w, draws[w])
                if found and law_name(found[1]) == "rademacher":
                    yield _Signed(draws, body, w, part.name, binders.function([i.name], holds(guard)))
                    return


def _linearly(search: StructureSearch, goal: Goal) -> Proof | None:
    return search.expanded(goal, partial(close, search))


def _same_law(
    search: StructureSearch, law: SameLaw, reason: str, case: Callable[[Term], Term], then: Prover
) -> Prover:
    """`case` gives, at an index, a term that is 1 or -1, on which the test of the law depends."""
    rewriter = Rewriter.of(search, normalising.THOROUGH)

    def tested(i: Term, goal: Goal) -> Proof | None:
        if goal.conclusion.op != "=":
            return search.prove(goal, 0)
        if (sign := terms.split_coefficient(case(i))[1]).op == "num":
            return rewriter.equal(goal)
        up, down = (
            lambda inside, value=value: search.by(rules.Replace(sign, value), inside, rewriter.equal)
            for value in (ONE, -ONE)
        )
        return search.by(rules.Cases(eq(sign, 1)), goal, up, down)

    def prove(goal: Goal) -> Proof | None:
        i = new_point(goal, law.guard, *law.left.sequences, *law.right.sequences)
        return search.by(Use((law,), (reason,)), goal, then, sides=partial(tested, i))

    return prove


def _apart(signed: _Signed, body: Term, v: Term) -> Term:
    """The body with the outcome v for its signs."""
    return replace(signed, body=body).with_signs(lambda i: signed.sign(i, v))


def _decoupled(search: StructureSearch, signed: _Signed, bodies: list[Term], then: Prover) -> Prover:
    """Tells `then` that the signs in each body may be drawn by themselves, in a mean of their own."""
    others = {x: law for x, law in signed.draws.items() if x is not signed.w}
    v, space = terms.unique_variable(), signed.draws[signed.w]
    apart = (averaged(others, _apart(signed, body, v)) for body in bodies if not signed.is_alone)
    laws = [Decouple(binders.function([signed.w.name, v.name], body), space) for body in apart]
    return partial(search.using, [search.named(law, INDEPENDENCE) for law in laws], then=then)


def _inside(search: StructureSearch, prove: Prover, goal: Goal) -> Proof | None:
    """For an equation between two binders over one range, or else for `prove`."""
    pair = (
        [terms.split_coefficient(part)[1] for part in terms.summands(*sides(goal.conclusion))]
        if goal.conclusion.op == "="
        else []
    )
    if (
        len(pair) == 2
        and pair[0].op in ("mean", "sup")
        and binders.range_of(pair[0]) is binders.range_of(pair[1])
    ):
        return search.by(
            Use((Congruence(*pair),)), goal, partial(close, search), sides=partial(_inside, search, prove)
        )
    return prove(goal)


def _flipped(search: StructureSearch, goal: Goal, signed: _Signed, flip: Term) -> tuple[Term, Prover]:
    """The mean with flip(i)*sign(i) for each sign, and a prover for the equation between the two."""
    space, name, i, v = (
        signed.draws[signed.w],
        new_point(goal, signed.body, flip).name,
        terms.unique_variable(),
        terms.unique_variable(),
    )
    flipped = signed.with_signs(lambda i: called(flip, i) * signed.sign(i, signed.w))
    others = {x: law for x, law in signed.draws.items() if x is not signed.w}
    kept = others if signed.is_alone else {signed.w: space} | others

    def innermost(outcomes: dict[Term, Term], inside: Goal) -> Proof | None:
        """Goes under each mean but that over the signs."""
        if len(outcomes) < len(kept):
            x = [*kept][len(outcomes)]
            y = new_point(inside)
            both = [
                averaged(
                    {z: law for z, law in kept.items() if z not in outcomes}, terms.replace(side, outcomes)
                )
                for side in own
            ]
            alike = Integrate(((both[0], ONE), (both[1], -ONE)), ZERO, "=")
            return pointwise(
                search, alike, partial(innermost, outcomes | {x: y}), partial(close, search), inside
            )
        at_point = terms.replace(flip, outcomes)
        statistic = terms.replace(signed.with_signs(lambda i: terms.apply(name, i)), outcomes)
        left, right = (
            Draws((space,), (binders.function([i.name, v.name], factor * signed.sign(i, v)),))
            for factor in (ONE, called(at_point, i))
        )
        law = SameLaw(statistic, (name,), signed.guard, left, right)
        return _same_law(
            search,
            law,
            "since the signs are symmetric",
            partial(called, at_point),
            partial(_linearly, search),
        )(inside)

    own = [terms.bind("mean", v.name, _apart(signed, body, v), space) for body in (signed.body, flipped)]
    alike = eq(*(averaged(kept, side) for side in own)), partial(innermost, {})
    prove = partial(having, search, [alike], partial(_linearly, search))
    return averaged(signed.draws, flipped), _decoupled(search, signed, [signed.body, flipped], prove)


def _flips(search: StructureSearch, goal: Goal, signed: _Signed) -> Iterator[Term]:
    """Sequences of signs: -1 throughout, and factors beside the Rademacher ones whose square is 1."""
    i, flips = new_point(goal, signed.body), [ONE]
    outcomes = (binders.member(*pair) for pair in signed.draws.items())
    inside = goal.assuming(props.statement(called(signed.guard, i)), *outcomes)
    bodies = (nested(goal, atom)[1] for atom in atoms(*sides(goal.conclusion)))
    for total in (part for body in bodies for part in binders.all_parts(body) if part.op == "sum"):
        for factor in terms.factors(total.args[0]) if signed.name in total.variables else ():
            bound = {name for name in factor.variables if name[0] == "#"}
            if factor.op in ("apply", "at") and factor.name != signed.name and bound == {total.name}:
                flips.append(called(binders.function([total.name], factor), i))
    for flip in dict.fromkeys(flips):
        if search.prove(inside.asking(eq(flip**2, 1)), 0):
            yield from (binders.function([i.name], each) for each in (flip, -flip) if each is not ONE)


def _sequences(
    goal: Goal, draws: dict[Term, Term], body: Term, names: list[str]
) -> tuple[Term, list[Term]] | None:
    """The body as a statistic of some sequences, and each sequence's member at the index `names[-1]`."""
    members, i = list[Term](), terms.var(names[-1])
    for outcome in draws:

        def named(_: Goal, value: Term, outcome: Term = outcome) -> Term:
            if value.op == "at" and value.args[0] is outcome:
                index, member = value.args[1], terms.at(outcome, i, value.args[2])
            elif value.op == "apply" and len(value.args) == 2:
                index, member = value.args[0], terms.apply(value.name, i, outcome)
            else:
                return value
            if member not in members:
                members.append(member)
            return terms.apply(names[min(members.index(member), 1)], index)

        body = with_variables(goal, body, outcome, named)
    return (body, members) if len(members) == 2 and not any(x.name in body.variables for x in draws) else None


def _without_signs(search: StructureSearch, goal: Goal, signed: _Signed) -> tuple[Term, Prover] | None:
    """The mean with 1 for each sign, and a prover that swaps a draw with its ghost where the sign is -1."""
    space, plain = signed.draws[signed.w], signed.with_signs(lambda _: ONE)
    kept = {x: law for x, law in signed.draws.items() if x.name in plain.variables}
    names = [f"{stem}#sequence" for stem in ("draw", "ghost", "index")]
    if not (found := _sequences(goal, kept, plain, names)):
        return None
    (statistic, (draw, ghost)), i, v = found, terms.var(names[-1]), terms.unique_variable()
    unsigned, signs_outermost = (
        averaged(kept, plain),
        averaged({v: space} | kept, _apart(signed, signed.body, v)),
    )

    def drawn(*members: Term) -> Draws:
        return Draws(
            tuple(kept.values()),
            tuple(binders.function([i.name, *(x.name for x in kept)], each) for each in members),
        )

    def at_fixed_signs(inside: Goal) -> Proof | None:
        outcome = newest_outcome(inside, space)
        stays = holds(eq(signed.sign(i, outcome), 1))
        swapped = drawn(terms.choice(stays, draw, ghost), terms.choice(stays, ghost, draw))
        law = SameLaw(statistic, (names[0], names[1]), signed.guard, drawn(draw, ghost), swapped)
        alike = (
            eq(law.sides[1], binders.body_at(signs_outermost, outcome)),
            partial(_inside, search, search.at(0)),
        )
        finish = partial(having, search, [alike], partial(_linearly, search))
        return _same_law(
            search, law, "by swapping draws with their ghosts", lambda i: signed.sign(i, outcome), finish
        )(inside)

    law = Integrate(((signs_outermost, ONE),), -unsigned, "=")
    prove = partial(pointwise, search, law, at_fixed_signs, partial(_linearly, search))
    return unsigned, _decoupled(search, signed, [signed.body], prove)


def _equations(search: StructureSearch, goal: Goal) -> Iterator[Fact]:
    """Between means of the conclusion, or one of them and the opposite signs' where the others hint at it."""
    present, expansion = atoms(*sides(goal.conclusion)), Expansion.given(goal.context)
    for average in (atom for atom in present if atom.op == "mean"):
        for signed in _signed(goal, average):
            flipped = (_flipped(search, goal, signed, flip) for flip in _flips(search, goal, signed))
            for other, prove in filter(None, (*flipped, _without_signs(search, goal, signed))):
                new = expansion.term(other)
                if new is not average and any(atom.op == "mean" and atom in present for atom in atoms(new)):
                    yield eq(average, new), prove


def by_symmetry(search: StructureSearch, others: Prover, goal: Goal) -> Proof | None:
    if "@rademacher" not in marks_of(goal) or not isinstance(goal.conclusion, props.Rel):
        return None
    return first(having(search, [fact], others, goal) for fact in dict(_equations(search, goal)).items())
