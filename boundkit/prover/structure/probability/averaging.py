"""Taking the mean of both sides of a hypothesis about conditional means, as in "by the tower property"."""

from collections.abc import Iterator
from functools import partial

from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Integrate, new_point
from boundkit.kernel.probability.conditioning import Tower
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, terms
from boundkit.logic.probability import space_of
from boundkit.logic.props import Rel
from boundkit.logic.terms import Term
from boundkit.prover.search import DIRECT, first
from boundkit.prover.structure.preparing import at_once
from boundkit.prover.structure.probability.conditioning import agree, key_of
from boundkit.prover.structure.probability.looking import marks, marks_in
from boundkit.prover.structure.search import StructureSearch, atoms, sides, universals


def _split(summand: Term, x: Term) -> tuple[Term, Term]:
    """The factors that vary with the outcome, and the others."""
    varying = terms.mul(*(factor for factor in terms.factors(summand) if x.name in factor.variables))
    return varying, summand / varying


def _laws(goal: Goal, means: list[Term]) -> Iterator[tuple[Integrate, list[Tower]]]:
    """The mean of each hypothesis that has the conditional mean of what the conclusion averages."""
    x, y = new_point(goal), terms.unique_variable()
    inside = goal.context.assuming(binders.membership(means[0], x))
    mean_of = partial(binders.with_body, means[0], x)
    bodies = [binders.body_at(mean, x) for mean in means]
    conditional = (universal for universal in universals(goal) if "conditional" in marks(universal))
    for fact in dict.fromkeys(fact for each in conditional for fact in inside.instances(each, *bodies)):
        if not isinstance(fact, Rel) or fact.op not in (">=", "="):
            continue
        pairs = [_split(summand, x) for summand in terms.summands(fact.term)]
        towers = [
            Tower(binders.with_body(means[0], y, binders.body_at(body, y)), key_of(body))
            for body, _ in pairs
            if body.op == "conditional"
        ]
        if any(tower.outer in means for tower in towers):
            shares = tuple((mean_of(body), share) for body, share in pairs if body is not terms.ONE)
            constant = terms.add(*(share for body, share in pairs if body is terms.ONE))
            yield Integrate(shares, constant, "=" if fact.op == "=" else ">="), towers


def by_total_mean(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    asked = sides(goal.conclusion)
    means = [atom for atom in atoms(*asked) if atom.op == "mean"]
    if depth == DIRECT or not means or "conditional" in marks_in(goal.conclusion):
        return None

    def without_conditions(rest: Goal) -> Proof | None:
        plain = (prop for prop in rest.hypotheses if "conditional" not in marks_in(prop))
        return search.keeping(plain, rest, search.at(depth))

    def by_laws(law: Integrate, towers: list[Tower]) -> Proof | None:
        then = partial(search.replacing, [tower.sides[::-1] for tower in towers], without_conditions)
        named = [search.named(tower, "by the tower property") for tower in towers]
        return search.using([law, *named], goal, then, sides=partial(at_once, search))

    return first(by_laws(*pair) for pair in _laws(goal, means))


def by_tower(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """One side has a mean, and the other the mean of a conditional one of the same. That is not opened."""
    found = atoms(*sides(goal.conclusion)) if depth != DIRECT else []
    means = [atom for atom in found if atom.op in binders.PROBABILITIES]
    for nested in (mean for mean in means if mean.args[0].op == "conditional"):
        key = key_of(binders.body_at(nested, x := new_point(goal)))
        for law in (Tower(mean, key) for mean in means if mean is not nested and x.name not in key.variables):
            if nested in law.sides:
                then = partial(search.replacing, [(nested, law.outer)], search.at(depth))
                agreeing = partial(agree, search, space_of(nested))
                return search.using([search.named(law, "by the tower property")], goal, then, sides=agreeing)
    return None
