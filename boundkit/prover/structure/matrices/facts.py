"""Facts that are stated first, and derived only if a proof turns out to need them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.matrices import MatrixAlgebra
from boundkit.kernel.theorem import Proof
from boundkit.logic import props, terms
from boundkit.logic.props import Prop, conjuncts, eq, ge
from boundkit.logic.terms import HALF, Term
from boundkit.prover.search import DIRECT, Prover
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.search import StructureSearch, ground, with_atoms


@dataclass(frozen=True)
class Fact:
    """`bring(then, goal)` gives `then` the goal with something that MatrixAlgebra turns into `statement`."""

    statement: Prop
    bring: Callable[[Prover, Goal], Proof | None]


def with_facts(facts: Sequence[Fact], then: Prover, goal: Goal) -> Proof | None:
    for index, fact in enumerate(facts):
        if not set(conjuncts(fact.statement)) <= set(goal.hypotheses):
            return fact.bring(partial(with_facts, facts[index + 1 :], then), goal)
    return then(goal)


def simplified(search: StructureSearch, then: Prover, goal: Goal) -> Proof | None:
    (result,) = rules.premises(MatrixAlgebra(), goal)
    is_same = result.conclusion == goal.conclusion and set(result.hypotheses) <= set(goal.known)
    return then(goal) if is_same else search.by(MatrixAlgebra(), goal, then)


def by_algebra(search: StructureSearch, goal: Goal) -> Proof | None:
    """For a conclusion that is a hypothesis written in another way, or nearly."""
    if proof := search.by(rules.Evident(), goal):
        return proof
    if not any(relation.term.op == "forall" for relation in props.relations([goal.conclusion])):
        return simplified(search, partial(close, search, depth=DIRECT), goal)
    return search.prove(goal, 0)


def _with_named_roots(goal: Goal) -> tuple[Goal, dict[str, Term]]:
    """With a variable for each norm, so that what is inside it counts only where it is needed."""
    statements = (goal.conclusion, *ground(goal))
    roots = [
        p
        for p in props.subterms_of(statements)
        if not p.is_scalar and terms.split_exponent(p)[1] == HALF.value
    ]
    names = {root: terms.var(f"norm#{index}#") for index, root in enumerate(roots)}
    squares = {root.args[0]: x**2 for root, x in names.items() if root.args[0].op == "sum"}
    conclusion, *hypotheses = (
        props.map_terms(p, partial(with_atoms, values=names | squares)) for p in statements
    )
    for root, x in names.items():
        hypotheses += [ge(x), eq(x**2, with_atoms(root.args[0], names | squares))]
    return Goal.of(hypotheses, conclusion), {x.name: root for root, x in names.items()}


def _closed(search: StructureSearch, always: Sequence[Prop], goal: Goal) -> tuple[Proof, set[Prop]] | None:
    """A proof by real algebra, and the hypotheses that it takes."""
    general, roots = _with_named_roots(goal)
    needed = [prop for prop in general.hypotheses if props.instantiate(prop, roots) in always]
    if not (proof := close(search, general, always=needed)):
        return None
    taken = general.hypotheses
    if isinstance(proof.rule, rules.Apply):
        taken = tuple(props.instantiate(p, dict(proof.rule.values)) for p in proof.rule.general.hypotheses)
    direct = partial(close, search, depth=DIRECT)
    whole = search.by(rules.Apply(general, tuple(roots.items())), goal, lambda _: proof, direct, sides=direct)
    return (whole, {props.instantiate(prop, roots) for prop in taken}) if whole else None


def from_facts(
    search: StructureSearch, facts: Sequence[Fact], sure: Sequence[Fact], goal: Goal
) -> Proof | None:
    """Proves a goal that is simplified. The facts that are `sure` to be needed are tried together."""
    statements = [part for fact in (*sure, *facts) for part in conjuncts(fact.statement)]
    always = [part for fact in sure for part in conjuncts(fact.statement)]
    (supposed,) = rules.premises(MatrixAlgebra(), goal.assuming(*statements))
    if not (trial := _closed(search, always, supposed)):
        return None
    if supposed == goal:
        return trial[0]
    taken, needed = trial[1], []
    for fact in (*sure, *facts):
        if not taken.isdisjoint(conjuncts(fact.statement)):
            needed.append(fact)
            taken = taken.difference(conjuncts(fact.statement))

    def finish(informed: Goal) -> Proof | None:
        closed = _closed(search, list(trial[1]), informed)
        return closed[0] if closed else None

    return with_facts(needed, partial(simplified, search, finish), goal)


def lemma(search: StructureSearch, rule: rules.Apply, facts: Sequence[Fact], statement: Prop) -> Fact:
    """An instance of a statement about plain numbers, whose hypotheses some facts give."""

    def bring(then: Prover, goal: Goal) -> Proof | None:
        def forget(informed: Goal) -> Proof | None:
            return search.keeping([*goal.hypotheses, informed.hypotheses[-1]], informed, then)

        check = partial(by_algebra, search)
        by_real_algebra = partial(search.scalar.by, rules.Polynomial())
        return with_facts(
            facts, lambda known: search.by(rule, known, by_real_algebra, forget, sides=check), goal
        )

    return Fact(statement, bring)
