"""Case splits that let the other tactics see inside, and equations between terms of one shape."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, starmap

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Congruence, Vanish, new_point
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, matching, props, terms
from boundkit.logic.props import Prop, Rel, eq, ge, gt, negation
from boundkit.logic.terms import Term
from boundkit.prover.search import DIRECT
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.preparing import at_once, expand
from boundkit.prover.structure.ranges import has_recursion
from boundkit.prover.structure.search import (
    StructureSearch,
    atoms,
    ground,
    is_opened,
    is_over_coordinates,
    sides,
)

_PATIENT = 2  # The level from which guesses that seldom help are made too.
_BY_BOUNDS = frozenset(["sup", "forall", "series", "area"])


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


def by_inclusion(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """One event implies one of some others. With sums or suprema in them, that needs a proof of its own."""
    shares = (
        [terms.split_coefficient(part) for part in terms.summands(goal.inequality.term)]
        if goal.is_inequality
        else []
    )
    events = {
        way: [props.statement(part) for share, part in shares if part.op in terms.TRUTHS and way * share > 0]
        for way in (1, -1)
    }
    if len(events[-1]) != 1 or not events[1] or not any(map(_has_binder, sides(*events[1], *events[-1]))):
        return None
    (cause,), done = events[-1], partial(close, search)

    def unless(effects: list[Prop], rest: Goal) -> Proof | None:
        if effects:
            return search.by(rules.Cases(effects[0]), rest, done, partial(unless, effects[1:]))
        return search.by(rules.Have(negation(cause)), rest, search.at(depth), done)

    def implied(rest: Goal) -> Proof | None:
        return search.by(rules.Have(events[1][0]), rest, search.at(depth), done)

    return unless(events[1], goal) or search.by(rules.Cases(cause), goal, implied, done)


def _may_be_squeezed(goal: Goal) -> bool:
    """Whether the halves of an equation may have proofs of their own. Most often they repeat its search."""
    asked = [atom for atom in atoms(*sides(goal.conclusion)) if atom.op in terms.BINDERS]
    bounded = atoms(*sides(*(prop for prop in ground(goal) if prop.op == ">=" and prop.term.op == "add")))
    inner = (part.op for atom in asked for part in binders.all_parts(atom))
    return has_recursion(goal) or not set(asked).isdisjoint(bounded) or not _BY_BOUNDS.isdisjoint(inner)


def both_ways(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """An equation as two inequalities, a disequation or a disjunction as one of its cases."""
    conclusion = goal.conclusion
    if conclusion.op == "=" and search.level < _PATIENT and not _may_be_squeezed(goal):
        return None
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


def _may_be_null(goal: Goal) -> Iterator[Term]:
    """Integrals that an event is measured against, and those under a root, which has no tangent at 0."""
    for mean in (atom for atom in atoms(*sides(goal.conclusion)) if atom.op == "mean"):
        events = (part for part in binders.all_parts(mean) if part.op in terms.RELATIONS)
        yield from (part for event in events for part in atoms(event) if matching.is_closed(part))
    for part in props.subterms_of([goal.conclusion]):
        if part.op == "pow" and not part.args[1].is_whole_number:
            yield part.args[0]


def null_integrals(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """An integral that may vanish is a case of its own."""
    for base in _may_be_null(goal) if depth >= 1 else ():
        is_open = base.op in binders.INTEGRALS and not any(
            search.prove(goal.asking(sign), DIRECT) for sign in (gt(base), ge(-base))
        )
        if is_open and goal.shows(ge(base)) and not is_opened(goal, [base]):
            return search.by(
                rules.Cases(gt(base)), goal, search.at(depth), partial(_vanishing, search, base, depth)
            )
    return None


def _vanishing(search: StructureSearch, null: Term, depth: int, goal: Goal) -> Proof | None:
    """The integrals beside it may vanish too, and an event beside it may be certain."""
    x = new_point(goal)
    others = [
        atom for atom in atoms(*sides(goal.conclusion)) if binders.range_of(atom) is binders.range_of(null)
    ]
    events = [other for other in others if other.args[0].op in terms.TRUTHS]
    others += [binders.with_body(event, x, 1 - binders.body_at(event, x)) for event in events]

    def with_zeros(rest: Goal) -> Proof | None:
        laws = search.usable(
            (Vanish(null, other) for other in others if other is not null), rest, partial(at_once, search)
        )
        pairs = [(integral, terms.ZERO) for integral in (*(law.other for law in laws), null)]
        return search.using(laws, rest, partial(expand, search, partial(_zeroed, search, pairs, depth)))

    return search.having([eq(null)], with_zeros, goal)


def _zeroed(search: StructureSearch, pairs: list[tuple[Term, Term]], depth: int, goal: Goal) -> Proof | None:
    return close(search, goal) or search.replacing(pairs, search.at(depth), goal)


def _is_polynomial(term: Term) -> bool:
    """In symbols and their coordinates. Two of these in normal form are equal only by some hypothesis."""
    if term.op == "pow":
        return term.args[1].is_whole_number and term.args[1].value > 0 and _is_polynomial(term.args[0])
    is_plain = term.op in ("num", "var", "add", "mul", "apply", "at", "tuple") or is_over_coordinates(term)
    return is_plain and all(map(_is_polynomial, term.args))


def _has_equation(*whole: Term) -> bool:
    return any(part.op == "=" for term in whole for part in binders.all_parts(term))


def congruences(goal: Goal, depth: int) -> Iterator[Congruence]:
    """Pairs of terms that may be equal because their insides are."""
    equations = (p for p in goal.hypotheses if p.op == "=" or _has_equation(*sides(p)))
    equated = props.variables_of(*equations)

    def may_be_equal(a: Term, b: Term) -> bool:
        if (a - b).op == "num" or not (has_equations or a.args or b.args):
            return False
        is_free = equated.isdisjoint(a.variables | b.variables)
        return depth >= _PATIENT or not (is_free and _is_polynomial(a) and _is_polynomial(b))

    found = [part for part in props.subterms_of([goal.conclusion, *ground(goal)]) if not part.is_scalar]
    has_equations = any(prop.op == "=" for prop in goal.hypotheses)
    asked = props.subterms_of([goal.conclusion])
    for left, right in combinations(found, 2):
        if left.op != right.op or left.op in terms.TRUTHS or (depth < _PATIENT and left not in asked):
            continue
        if left.op in terms.BINDERS:
            is_alike = binders.range_of(left) is binders.range_of(right) and left.op not in binders.INTEGRALS
        else:
            differing = [(a, b) for a, b in zip(left.args, right.args, strict=False) if a is not b]
            is_alike = (
                left.op == "apply" and left.name == right.name and all(starmap(may_be_equal, differing))
            )
        if is_alike:
            yield Congruence(left, right)
