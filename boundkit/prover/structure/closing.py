"""Closing a structured goal as one about plain numbers, with an unknown for each of its atoms."""

from collections.abc import Sequence
from functools import lru_cache, partial

from boundkit.certified.point import Point
from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.smt import Settings
from boundkit.kernel.theorem import Proof
from boundkit.logic import props, relevance, terms
from boundkit.logic.props import Prop, variables_of
from boundkit.logic.solving import linear_form
from boundkit.logic.terms import Term
from boundkit.prover.search import DIRECT, Prover
from boundkit.prover.structure.search import StructureSearch, atoms, ground, sides, with_atoms

_ALGEBRAIC = frozenset(["num", "var", "add", "mul", "abs", "max"])
_FEW, _MAX_ROUNDS, _ADDED = 6, 12, 3
_MAX_FACTS = 60
_SETTINGS = (Settings(), Settings(integers=True), Settings(seed=1), Settings(effort=300_000, seed=2))


def _with_evident_facts(goal: Goal) -> list[Prop]:
    """The hypotheses about numbers, with what is evident of their atoms and of those of the conclusion."""
    statements = dict.fromkeys(ground(goal))
    seen = atoms(*sides(goal.conclusion, *statements))
    facts = dict.fromkeys(fact for atom in seen for fact in goal.context.facts(atom))
    newer = [atom for atom in atoms(*sides(*facts)) if atom not in seen]
    facts |= dict.fromkeys(
        fact for atom in newer for fact in goal.context.facts(atom) if atoms(*sides(fact))[:1] == [atom]
    )
    usable = [fact for fact in facts if goal.shows(fact)]
    return [*statements, *usable[:_MAX_FACTS]]


def _plain(statements: Sequence[Prop], names: dict[Term, Term]) -> list[Prop]:
    return [props.map_terms(prop, lambda term: with_atoms(term, names)) for prop in statements]


@lru_cache(maxsize=1024)
def abstracted(goal: Goal) -> tuple[Goal, dict[Term, Term]]:
    """A goal about plain numbers of which this one is an instance, and the variable for each atom."""
    hypotheses = _with_evident_facts(goal)
    unknowns = [atom for atom in atoms(*sides(goal.conclusion, *hypotheses)) if not atom.is_scalar]
    names = {atom: terms.var(f"u#{index}") for index, atom in enumerate(unknowns)}
    conclusion, *plain = _plain([goal.conclusion, *hypotheses], names)
    if variables_of(conclusion):
        near = relevance.linked(relevance.by_variable(plain), variables_of(conclusion))
        plain = relevance.among(plain, near)
    return Goal.of(plain, conclusion), names


def _is_algebraic(prop: Prop) -> bool:
    return all(
        part.op in _ALGEBRAIC or not part.variables or (part.op == "pow" and part.args[1].op == "num")
        for part in props.subterms_of([prop])
    )


def _is_hopeless(goal: Goal) -> bool:
    """Whether the slack falls without end along an atom of which nothing is known."""
    for slack in sides(goal.conclusion) if goal.conclusion.op in (">", ">=", "=") else ():
        for name in sorted(slack.variables - variables_of(*goal.hypotheses)):
            if (line := linear_form(slack, name)) and 0 not in goal.signs.of(line[0]):
                return True
    return False


def _by_need(goal: Goal, always: Sequence[Prop], settings: Settings) -> tuple[Goal, bool | None]:
    """Takes hypotheses as z3's counterexamples break them. Says too whether those taken are enough."""

    def with_bounds(chosen: Sequence[Prop]) -> Goal:
        names = variables_of(goal.conclusion, *chosen)
        bounds = (p for p in goal.hypotheses if len(variables_of(p)) == 1 and variables_of(p) <= names)
        return Goal.of([*chosen, *bounds], goal.conclusion)

    def cost(prop: Prop) -> tuple[int, int]:
        return len(variables_of(prop) - smaller.variables), sum(term.size for term in sides(prop))

    smaller = with_bounds([p for p in goal.hypotheses if p in always or len(goal.hypotheses) <= _FEW])
    for _ in range(_MAX_ROUNDS):
        answer = rules.Polynomial(settings=settings).answer(smaller)
        if answer.model is None:
            return smaller, answer.is_unsatisfiable or None
        point = Point({x: terms.num(answer.model.get(terms.var(x), 0)) for x in goal.variables})
        broken = [
            prop for prop in goal.hypotheses if prop not in smaller.hypotheses and not point.glance(prop)
        ]
        if not broken:
            return smaller, False
        smaller = with_bounds([*smaller.hypotheses, *sorted(broken, key=cost)[:_ADDED]])
    return smaller, None


def _algebraic_proof(search: StructureSearch, general: Goal, always: Sequence[Prop]) -> Proof | bool | None:
    """A proof by z3; False if it has a counterexample to the algebraic part; and otherwise None."""
    # To z3 a function is one more unknown, which is enough where the conclusion has the same one.
    asked = variables_of(general.conclusion)
    alike = (
        []
        if _is_algebraic(general.conclusion)
        else [p for p in general.hypotheses if variables_of(p) & asked]
    )
    always = [*always, *(prop for prop in alike if not _is_algebraic(prop))]
    algebraic = Goal.of(
        (p for p in general.hypotheses if p in always or _is_algebraic(p)), general.conclusion
    )
    for settings in _SETTINGS[: 2 + search.level]:
        smaller, is_enough = _by_need(algebraic, always, settings)
        if is_enough is not None:
            return is_enough and search.scalar.by(rules.Polynomial(settings=settings), smaller)
    return None


def _as_instance(
    search: StructureSearch, goal: Goal, proof: Proof, names: dict[Term, Term], rest: Prover
) -> Proof | None:
    values = tuple((x.name, atom) for atom, x in names.items() if x.name in proof.goal.variables)
    return search.by(rules.Apply(proof.goal, values), goal, lambda _: proof, rest, sides=rest)


def by_algebra(search: StructureSearch, goal: Goal, always: Sequence[Prop]) -> Proof | None:
    """`close` by z3 alone."""
    general, names = abstracted(goal)
    proof = _algebraic_proof(search, general, _plain(always, names))
    return _as_instance(search, goal, proof, names, search.at(DIRECT)) if isinstance(proof, Proof) else None


def close(search: StructureSearch, goal: Goal, depth: int = 0, always: Sequence[Prop] = ()) -> Proof | None:
    """`always` are hypotheses that are surely needed."""
    if evident := search.by(rules.Evident(), goal):
        return evident
    general, names = abstracted(goal)
    if _is_hopeless(general):
        return None
    is_algebraic = _is_algebraic(general.conclusion)
    proof = _algebraic_proof(search, general, _plain(always, names)) if is_algebraic else None
    if proof is False and all(map(_is_algebraic, general.hypotheses)):
        return None
    if not isinstance(proof, Proof):
        proof = search.scalar_proof(general, DIRECT if depth == DIRECT else search.level)
    rest = search.at(DIRECT) if depth != DIRECT else partial(search.by, rules.Evident())
    return _as_instance(search, goal, proof, names, rest) if proof else None
