"""Case splits that let the other tactics see inside, and equations between terms of one shape."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Congruence, Vanish
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.props import Prop, Rel, eq, ge, gt, negation
from boundkit.logic.terms import Term
from boundkit.prover.search import DIRECT
from boundkit.prover.structure.search import StructureSearch, atoms, ground, integrals_by_range, sides


def _has_binder(term: Term) -> bool:
    return any(atom.op in terms.BINDERS for atom in atoms(term))


def open_absolute_values(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """An absolute value or a maximum of integrals hides them from linearity."""
    for part in props.subterms_of([goal.conclusion]):
        if part.op in ("abs", "max") and _has_binder(part) and part in _outside_atoms(goal):
            larger, *others = part.args if part.op == "max" else (part.args[0], -part.args[0])
            other = terms.maximum(*others)
            cases = (
                partial(search.replacing, [(part, value)], search.at(depth)) for value in (larger, other)
            )
            return search.by(rules.Cases(ge(larger, other)), goal, *cases)
    return None


def _outside_atoms(goal: Goal) -> set[Term]:
    inside = {
        part
        for atom in atoms(*sides(goal.conclusion))
        if atom.op in ("apply", "at")
        for part in terms.subterms([atom])
    }
    return set(props.subterms_of([goal.conclusion])) - inside


def _conditions(goal: Goal) -> Iterator[Prop]:
    for part in props.subterms_of([goal.conclusion, *ground(goal)]):
        if part.op == "choice":
            yield props.statement(part.args[0])
        elif part.op == "forall":
            yield gt(part)


def split_conditions(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Splits on the condition of a choice, and on a "for all" that stands as an indicator."""
    for condition in _conditions(goal):
        if not goal.shows(condition) and not goal.shows(negation(condition)):
            settled = [search.at(depth)] * 2
            if universal := binders.universal(condition):
                settled = [
                    partial(_with_value, search, universal, value, depth) for value in (terms.ONE, terms.ZERO)
                ]
            return search.by(rules.Cases(condition), goal, *settled)
    return None


def _with_value(search: StructureSearch, truth: Term, value: Term, depth: int, goal: Goal) -> Proof | None:
    """Writes the conclusion with a known value for an indicator, and keeps the hypothesis that gives it."""
    claim = props.map_terms(goal.conclusion, lambda term: terms.replace(term, {truth: value}))
    if claim == goal.conclusion:
        return search.prove(goal, depth)
    return search.by(rules.Have(claim), goal, search.at(depth), partial(search.by, rules.Polynomial()))


def both_ways(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """An equation as two inequalities, a disequation or a disjunction as one of its cases."""
    conclusion = goal.conclusion
    if isinstance(conclusion, Rel):
        ways = {
            "=": [props.all_of(ge(conclusion.term), ge(-conclusion.term))],
            "!=": [gt(conclusion.term), gt(-conclusion.term)],
        }.get(conclusion.op, [])
    else:
        ways = list(conclusion.parts)
    for way in ways:
        if proof := search.by(rules.Have(way), goal, search.at(depth), search.at(DIRECT)):
            return proof
    return None


def null_integrals(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """A root has no tangent at 0, so an integral under one that may vanish is a case of its own."""
    for part in props.subterms_of([goal.conclusion]) if depth >= 1 else ():
        base = part.args[0] if part.op == "pow" and not part.args[1].is_whole_number else None
        if (
            base
            and base.op in binders.INTEGRALS
            and goal.shows(ge(base))
            and not goal.shows(gt(base))
            and eq(base) not in goal.hypotheses
        ):
            return search.by(rules.Cases(eq(base)), goal, partial(_vanishing, search, base), search.at(depth))
    return None


def _vanishing(search: StructureSearch, null: Term, goal: Goal) -> Proof | None:
    group = next(group for group in integrals_by_range(null, *sides(goal.conclusion)) if null in group)
    laws = search.usable((Vanish(null, other) for other in group if other is not null), goal)
    pairs = [(integral, terms.ZERO) for integral in (*(law.other for law in laws), null)]
    return search.using(laws, goal, partial(search.replacing, pairs, search.at(0)))


def congruences(goal: Goal) -> Iterator[Congruence]:
    """Pairs of terms that may be equal because their insides are."""
    found = [part for part in props.subterms_of([goal.conclusion, *ground(goal)]) if not part.is_scalar]
    has_equations = any(prop.op == "=" for prop in goal.hypotheses)
    for left, right in combinations(found, 2):
        if left.op != right.op or left.op in terms.TRUTHS:
            continue
        if left.op in terms.BINDERS:
            is_alike = binders.range_of(left) is binders.range_of(right) and left.op not in binders.INTEGRALS
        else:
            differing = [(a, b) for a, b in zip(left.args, right.args, strict=False) if a is not b]
            is_alike = (
                left.op == "apply"
                and left.name == right.name
                and all((a - b).op != "num" and (has_equations or a.args or b.args) for a, b in differing)
            )
        if is_alike:
            yield Congruence(left, right)
