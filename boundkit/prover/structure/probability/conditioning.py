"""Steps for conditional means: taking out what is known, and the tower property."""

from collections.abc import Iterator, Sequence
from functools import partial

from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Instantiate, new_point
from boundkit.kernel.probability.conditioning import Forget, PullOut, Tower
from boundkit.kernel.quantifiers import Use
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, dependence, matching, props, terms
from boundkit.logic.dependence import Pattern
from boundkit.logic.expansion import solved_for
from boundkit.logic.probability import innermost, is_measurability, key_at, space_of
from boundkit.logic.props import Prop, Rel, eq
from boundkit.logic.terms import Term
from boundkit.prover.search import DIRECT, Prover
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.probability import looking
from boundkit.prover.structure.probability.independence import INDEPENDENCE
from boundkit.prover.structure.probability.looking import (
    entered,
    given,
    marks,
    marks_in,
    marks_of,
    opened,
    outcome_of,
    read_by,
)
from boundkit.prover.structure.probability.rewriting import Rewrite, Rewriter, Step, averages
from boundkit.prover.structure.search import StructureSearch, ground, sides, universals

_MAX_CHAIN = 3


def _condition(law: Instantiate) -> Prop:
    """The equation under which an instance of measurability holds."""
    level = Instantiate(law.universal, law.values[:-1]).statement
    assert isinstance(level, Rel)
    return next(
        part for part in props.conjuncts(binders.membership(level.term, law.values[-1])) if part.op == "="
    )


def _chain(
    goal: Goal, wanted: Prop, space: Term, pair: Sequence[Term], steps: int
) -> list[Instantiate] | None:
    """The instances of measurability that lead, in turn, from the hypotheses to an equation."""
    if wanted in goal.hypotheses or wanted == props.TRUE:
        return []
    nearby = sides(
        wanted,
        *(prop for prop in goal.hypotheses if prop.op == "=" and pair[1].name in props.variables_of(prop)),
    )
    names = props.variables_of(wanted)
    for universal in filter(is_measurability, universals(goal)) if steps else ():
        if names.isdisjoint(innermost(universal).args[0].variables):
            continue
        for law in looking.instances(goal, universal, nearby, space, pair):
            if law.statement != wanted or (condition := _condition(law)) == wanted:
                continue
            if (before := _chain(goal, condition, space, pair, steps - 1)) is not None:
                return [*before, law]
    return None


def agree(search: StructureSearch, space: Term, goal: Goal) -> Proof | None:
    """Proves that a variable, or a coordinate of one, is the same at two outcomes of one cell."""
    outcomes = [fact.args[0] for fact in looking.stated(goal, "@in") if fact.args[1] is space]
    pair = [x for x in outcomes if x.name in props.variables_of(goal.conclusion)][-2:]
    if goal.conclusion.op != "=" or len(pair) < 2:
        return search.prove(goal, 0)
    value = looking.whole_variable(read_by(sides(goal.conclusion)[0], pair[1])[0].value)
    same = terms.replace(value, {pair[1]: pair[0]})
    chain = _chain(goal, eq(value, same), space, pair, _MAX_CHAIN)
    if chain is None:
        return search.prove(goal, 0)
    then: Prover = partial(search.replacing, [(value, same)], search.at(0))
    for law in reversed(chain):
        then = partial(search.using, [search.named(law, "since it is measurable")], then=then, depth=DIRECT)
    return then(goal)


def _is_known(key: Term, x: Term, w: Term, space: Term, cell: Goal, value: Term) -> bool:
    """Whether a variable at x is the same throughout the cell of w."""
    told = (pattern.match(value) for pattern in dependence.revealed(Pattern(terms.called(key, x)), x))
    if any(found and cell.shows(found[1]) for found in told):
        return True
    return _chain(cell, eq(value, terms.replace(value, {x: w})), space, (w, x), _MAX_CHAIN) is not None


def key_of(conditional: Term) -> Term:
    x = terms.unique_variable()
    return binders.function([x.name], key_at(conditional, x))


def pull_out(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    if average.op != "conditional" or not (w := outcome_of(average)):
        return None
    (x, body, cell), key, space = entered(goal, average), key_of(average), space_of(average)
    v = terms.unique_variable()

    def moved(inside: Goal, value: Term) -> Term:
        return terms.replace(value, {x: v}) if _is_known(key, x, w, space, inside, value) else value

    known = looking.with_variables(cell, body, x, moved)
    if v.name not in known.variables:
        return None
    law = PullOut(binders.function([x.name, v.name], known), key, w, space)
    rule = Use((law,), ("by taking out what is known",))
    return Rewrite(*law.sides, rule, partial(agree, rewriter.search, space))


def forget(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    if average.op != "conditional" or marks_of(goal).isdisjoint(["@independent", "@sample"]):
        return None
    law = Forget(average)
    return rewriter.by_laws(goal, *law.sides, INDEPENDENCE, law)


def _equations(goal: Goal, average: Term) -> Iterator[tuple[Prop, tuple[Instantiate, ...]]]:
    """The hypotheses that may give a mean its value, each with the instance that states it."""
    outcomes = list(filter(None, [outcome_of(average)])) if average.op == "conditional" else []
    for universal in universals(goal):
        if innermost(universal).args[0].op == "=" and average.op in marks(innermost(universal).args[0]):
            for law in looking.instances(goal, universal, [average], space_of(average), outcomes):
                yield law.statement, (law,)
    yield from ((prop, ()) for prop in ground(goal) if prop.op == "=" and average.op in marks_in(prop))


def by_hypothesis(others: Sequence[Step]) -> Step:
    """The step that puts in a mean's value from a hypothesis, which the other steps bring to normal form."""

    def step(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
        search = rewriter.search
        plain = Rewriter.of(search, tuple(others))
        for equation, laws in _equations(goal, average):
            normal = props.map_terms(equation, partial(plain.normal, goal))
            value = solved_for(normal, average)
            # The largest mean is the one that the equation defines.
            if value is None or any(other.order >= average.order for other in averages(value)):
                continue
            finish = partial(search.expanded, then=partial(plain.rewritten, partial(close, search)))
            return rewriter.shown(average, value, partial(search.using, laws, then=finish))
        return None

    return step


def keys_near(goal: Goal, average: Term) -> Iterator[Term]:
    """What hypotheses about the variables in a mean are conditional on."""
    (w, body, inside), space = entered(goal, average), space_of(average)
    v, names = new_point(inside), {looking.whole_variable(each.value).name for each in read_by(body, w)}
    for universal in universals(goal):
        if names.isdisjoint(universal.variables):
            continue
        if "conditional" in marks(universal):
            for statement in _opened_near(inside, universal, body, space, w):
                found = (part for part in binders.all_parts(statement) if part.op == "conditional")
                keys = (
                    binders.function([w.name], part.args[3])
                    for part in found
                    if matching.is_closed(part.args[3])
                )
                yield from (key for key in keys if key.variables <= goal.variables | average.variables)
        elif "@independent" in marks_of(goal) and is_measurability(universal):
            for law in looking.instances(inside, universal, [body], space, (w, v)):
                parts = terms.summands(*sides(_condition(law)))
                key = terms.split_coefficient(next(part for part in parts if w.name in part.variables))[1]
                yield binders.function([w.name], key)


def _opened_near(goal: Goal, level: Term, body: Term, space: Term, w: Term) -> Iterator[Term]:
    """Like looking.instances, but a variable that has no likely value stays bound."""
    if level.op != "forall":
        yield level
        return
    is_outcome = binders.member(w, space) in props.conjuncts(binders.membership(level, w))
    admitted = (value for value in matching.points(level, [body]) if goal.context.admits(level, value))
    for value in [w] if is_outcome else admitted if matching.patterns(level) else [terms.unique_variable()]:
        yield from _opened_near(goal, binders.body_at(level, value), body, space, w)


def tower(rewriter: Rewriter, average: Term, key: Term) -> Rewrite:
    law = Tower(average, key)
    rule = Use((law,), ("by the tower property",))
    return Rewrite(*law.sides, rule, partial(agree, rewriter.search, space_of(average)))


def through_condition(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    """E[W D] is 0 if W is known where the mean of D is 0, and likewise whenever a variable then drops out."""
    if average.op != "mean" or "conditional" in marks(average):
        return None
    w, body, inside = entered(goal, average)

    def variables(term: Term) -> set[Term]:
        return {looking.whole_variable(each.value) for each in read_by(term, w)}

    for key in dict.fromkeys(keys_near(goal, average)):
        value = rewriter.normal(inside, given(average, key, w))
        lost, gained = variables(body) - variables(value), variables(value) - variables(body)
        is_simpler = lost and {each.name for each in lost}.isdisjoint(each.name for each in gained)
        if "conditional" not in marks(value) and is_simpler:
            return tower(rewriter, average, key)
    return None


def conditioning_on(key: Term, its_space: Term) -> Step:
    """The step that writes each mean as that of a conditional one."""

    def step(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
        (x, body), space = opened(goal, average), space_of(average)
        w = new_point(goal, average, x)
        if space is not its_space:
            return None
        in_cell = [
            binders.member(w, space),
            binders.member(x, space),
            eq(terms.called(key, x), terms.called(key, w)),
        ]
        cell = goal.assuming(*in_cell)
        unknown = []

        def note(inside: Goal, value: Term) -> Term:
            if not _is_known(key, x, w, space, inside, value):
                unknown.append(value)
            return value

        looking.with_variables(cell, body, x, note)
        if average.op == "conditional":
            is_coarser = key_of(average) is not key and _is_known(key, x, w, space, cell, key_at(average, x))
            return tower(rewriter, average, key) if unknown and is_coarser else None
        return tower(rewriter, average, key) if unknown else None

    return step
