"""The normal form of means, and the tactics that try another form."""

from collections.abc import Iterator
from functools import partial

from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Integrate
from boundkit.kernel.probability.conditioning import Tower
from boundkit.kernel.quantifiers import Expand, Law
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, matching
from boundkit.logic.probability import mean, space_of
from boundkit.logic.props import Rel, eq
from boundkit.logic.terms import ONE, Term
from boundkit.prover.search import DIRECT, Prover, first
from boundkit.prover.structure import merging, preparing
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.probability import conditioning, distributions, independence, looking, samples
from boundkit.prover.structure.probability.bounding import having, pointwise
from boundkit.prover.structure.probability.looking import entered, marks, marks_of
from boundkit.prover.structure.probability.rewriting import Rewriter, Step, averages
from boundkit.prover.structure.search import StructureSearch, atoms, ground, sides, universals

SPLITTING: tuple[Step, ...] = (
    independence.split_factors,
    independence.split_product,
    samples.single_out,
)
_CONDITIONAL: tuple[Step, ...] = (conditioning.pull_out, conditioning.forget)
_BY_LAWS: tuple[Step, ...] = (
    *_CONDITIONAL,
    *SPLITTING,
    independence.split_event,
    independence.complement,
    samples.absorb_draw,
    distributions.undo_weights,
    distributions.put_in_density,
    distributions.transfer,
    distributions.compute,
    distributions.lower_powers,
    distributions.draw_coin_apart,
)
_BY_HYPOTHESIS = conditioning.by_hypothesis(_BY_LAWS)
USUAL = (*_BY_LAWS, _BY_HYPOTHESIS, conditioning.through_condition, independence.split_diagonal)
THOROUGH = (*USUAL, distributions.draw_apart, distributions.weigh)
CONCERNS = frozenset(["@independent", "conditional", *distributions.OF_LAWS])


def _normalised(rewriter: Rewriter, then: Prover, goal: Goal) -> Proof | None:
    """New means may call for new instances of the hypotheses, which need rewriting in their turn."""
    search = rewriter.search
    again = partial(
        preparing.instantiate, search, partial(preparing.expand, search, partial(rewriter.rewritten, then))
    )
    return rewriter.rewritten(lambda rewritten: close(search, rewritten, DIRECT) or again(rewritten), goal)


def in_normal_form(search: StructureSearch, then: Prover, goal: Goal) -> Proof | None:
    rewriter = Rewriter.of(search, USUAL)
    return _normalised(rewriter, then, goal) if rewriter.changes(goal) else None


def written_out(search: StructureSearch, then: Prover, goal: Goal) -> Proof | None:
    """With a mean for each independent variable, and sums and integrals for those under named laws."""
    thorough, usual = Rewriter.of(search, THOROUGH), Rewriter.of(search, USUAL)
    differs = any(
        thorough.normal(goal, part) is not usual.normal(goal, part)
        for part in averages(*sides(goal.conclusion))
    )
    return _normalised(thorough, then, goal) if differs else None


def merged(search: StructureSearch, depth: int, goal: Goal) -> Proof | None:
    """For means that have been put in one form, which the usual steps would undo."""
    tactics = (close, merging.pointwise, merging.by_tangent, merging.with_hypotheses)
    return first(tactic(search, goal, depth) for tactic in tactics)


def conditioned(search: StructureSearch, key: Term, space: Term) -> Rewriter:
    return Rewriter(search, (*_CONDITIONAL, _BY_HYPOTHESIS, conditioning.conditioning_on(key, space)))


def by_conditioning(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Writes every mean as that of a conditional one, and compares those."""
    if "conditional" not in marks_of(goal):
        return None
    parts = [part for term in sides(goal.conclusion, *ground(goal)) for part in binders.all_parts(term)]
    written = [(conditioning.key_of(part), space_of(part)) for part in parts if part.op == "conditional"]
    means = [part for part in averages(*sides(goal.conclusion)) if part.op in binders.PROBABILITIES]
    near = [(key, space_of(part)) for part in means for key in conditioning.keys_near(goal, part)]
    for key, space in dict.fromkeys([*written, *near]):
        rewriter = conditioned(search, key, space)
        is_new = matching.is_closed(key) and any(rewriter.step(goal, part) for part in means)
        if is_new and (proof := rewriter.rewritten(partial(merged, search, depth), goal)):
            return proof
    return None


def _averaged_hypotheses(search: StructureSearch, goal: Goal, average: Term) -> Iterator[Law]:
    """From E[Y | G] <= Z at each outcome, that E Y <= E Z."""
    w, body, inside = entered(goal, average)
    for universal in (term for term in universals(goal) if "conditional" in marks(term)):
        for law in looking.instances(inside, universal, [body], average.args[1], [w]):
            fact = law.statement
            if (
                isinstance(fact, Rel)
                and fact.op in (">", ">=")
                and (whole := binders.with_body(average, w, fact.term)).op == "mean"
            ):
                yield Integrate(((whole, ONE),))
                for part in (atom for atom in atoms(fact.term) if atom.op == "conditional"):
                    tower = Tower(
                        mean(partial(binders.body_at, part), average.args[1]), conditioning.key_of(part)
                    )
                    yield search.named(tower, "by the tower property")


def by_averaging(search: StructureSearch, goal: Goal) -> Proof | None:
    means = [
        atom
        for atom in atoms(*sides(goal.conclusion))
        if atom.op == "mean" and "conditional" in marks_of(goal)
    ]
    laws = search.usable((law for part in means for law in _averaged_hypotheses(search, goal, part)), goal)
    return search.using(laws, goal, partial(search.expanded, then=partial(close, search))) if laws else None


def by_renaming(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """The argument by which stability bounds the gap between a risk and its estimate."""
    found = [part for part in averages(*sides(goal.conclusion)) if "@sample" in marks(part)]
    sums = [part for part in found if part.op == "sum"]
    alike = [part for part in sums if part.args[1:] == sums[0].args[1:]]
    if sums and goal.is_inequality and (line := merging.tangent(goal.inequality.term, alike)) and line[2]:
        # Each member of the sample is renamed by itself.
        law = Integrate(tuple(line[0].items()), line[1] / (binders.mass(sums[0]) or ONE))
        rename = partial(search.expanded, then=lambda each: by_renaming(search, each, depth))
        return (
            pointwise(search, law, rename, partial(close, search), goal)
            if goal.context.has_mass(sums[0])
            else None
        )
    usual = Rewriter.of(search, USUAL)
    for sample, renamed in samples.renamings(goal, [part for part in found if part.op == "mean"]):
        facts = [(eq(old, new), usual.equal) for old, new in renamed.items()]
        sample_first = Expand((), binders.range_of(mean(abs, sample)))
        finish = partial(search.expanded, then=partial(merged, search, depth), rule=sample_first)
        if proof := having(search, facts, partial(search.replacing, [*renamed.items()], finish), goal):
            return proof
    return None
