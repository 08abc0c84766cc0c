"""How a term depends on an outcome: which random variables it reads, and where."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from boundkit.logic import binders, props, terms
from boundkit.logic.props import TRUE, Prop, all_of, conjuncts, negation, statement, variables_of
from boundkit.logic.terms import ONE, Term


@dataclass(frozen=True)
class Reading:
    """A random variable at the outcome, or the outcome itself. Its value matters only `where` all hold.

    The variables of the binders around it are free in both, under new names.
    """

    value: Term
    where: tuple[Prop, ...]


def readings(term: Term, outcome: Term, drawn: frozenset[str], taken: frozenset[str]) -> list[Reading]:
    """Two outcomes that agree in all of these give the term one value.

    No `where` holds a variable in `drawn`, which has the outcome. No new name is among those `taken`.
    """

    def fixed(condition: Prop) -> tuple[Prop, ...]:
        return tuple(part for part in conjuncts(condition) if drawn.isdisjoint(variables_of(part)))

    def walk(part: Term, where: tuple[Prop, ...], taken: frozenset[str]) -> Iterator[Reading]:
        if outcome.name not in part.variables:
            return
        if (others := _other_arguments(part, outcome)) is not None:
            yield Reading(part, where)
            inside = [(arg, where) for arg in others]
        elif part.op in terms.BINDERS:
            x = terms.var(terms.fresh_name(taken, "r#"))
            body, *rest = terms.opened(part, x)
            inside = [(body, where + fixed(binders.membership(part, x))), *((arg, where) for arg in rest)]
            taken |= {x.name}
        elif part.op == "choice":
            condition = statement(part.args[0])
            cases = (where, where + fixed(condition), where + fixed(negation(condition)))
            inside = list(zip(part.args, cases, strict=True))
        else:
            # A factor does not matter where an indicator beside it is 0.
            indicators = [arg for arg in part.args if part.op == "mul" and arg.op in terms.TRUTHS]
            inside = [(arg, where + fixed(all_of(*map(statement, indicators)))) for arg in part.args]
        for arg, there in inside:
            yield from walk(arg, there, taken)

    return list(dict.fromkeys(walk(term, (), taken | term.variables)))


def _other_arguments(term: Term, outcome: Term) -> list[Term] | None:
    """For the outcome, a function of it, or a coordinate of either: what else it takes."""
    if term is outcome:
        return []
    if term.op == "apply" and term.name[0] != "@" and outcome in term.args:
        return [arg for arg in term.args if arg is not outcome]
    inner = _other_arguments(term.args[0], outcome) if term.op == "at" else None
    return None if inner is None else [*inner, *term.args[1:]]


@dataclass(frozen=True)
class Pattern:
    """The random variables `value`, for all values of `variables` that meet the guard.

    Those of them that are `indices` tell the members of a family apart.
    """

    value: Term
    variables: tuple[Term, ...] = ()
    indices: tuple[Term, ...] = ()
    guard: Prop = TRUE

    def match(self, value: Term) -> tuple[tuple[Term, ...], Prop] | None:
        """The indices and the guard at which the value is this, or is a coordinate of it."""
        found: dict[Term, Term] = {}
        if self._fits(self.value, value, found) and len(found) == len(self.variables):
            guard = props.map_terms(self.guard, lambda term: terms.replace(term, found))
            return tuple(found[index] for index in self.indices), guard
        return self.match(value.args[0]) if value.op == "at" else None

    def _fits(self, pattern: Term, value: Term, found: dict[Term, Term]) -> bool:
        if pattern in self.variables:
            return found.setdefault(pattern, value) is value
        if not any(x.name in pattern.variables for x in self.variables):
            return pattern is value
        return (
            pattern.op in ("apply", "at")
            and (pattern.op, pattern.name, len(pattern.args)) == (value.op, value.name, len(value.args))
            and all(self._fits(own, arg, found) for own, arg in zip(pattern.args, value.args, strict=True))
        )


def revealed(whole: Pattern, outcome: Term) -> Iterator[Pattern]:
    """The random variables whose values can be told from that of the whole."""
    value, variables, guard = whole.value, whole.variables, whole.guard
    if value.op == "apply" and value.name == "@jointly":
        parts = [(arg, variables, guard) for arg in value.args]
    elif value.op == "choice" and outcome.name not in value.args[0].variables:
        condition = statement(value.args[0])
        cases = zip(value.args[1:], (condition, negation(condition)), strict=True)
        parts = [(branch, variables, all_of(guard, case)) for branch, case in cases]
    elif value.op in ("function", "tuple") and outcome.name not in binders.range_of(value).variables:
        x = terms.unique_variable()
        parts = [(binders.body_at(value, x), (*variables, x), all_of(guard, binders.membership(value, x)))]
    else:
        yield whole
        return
    for part, its_variables, its_guard in parts:
        yield from revealed(Pattern(part, its_variables, whole.indices, its_guard), outcome)


@lru_cache(maxsize=4096)
def members(independence: Term, outcome: Term) -> tuple[tuple[Pattern, ...], ...]:
    """What each member of a statement of independence reveals at the outcome."""

    def patterns(member: Term, indices: tuple[Term, ...]) -> Iterator[Pattern]:
        if member.op == "function":
            yield from revealed(Pattern(terms.called(member, outcome), indices, indices), outcome)
        elif member.op == "apply" and member.name == "@family":
            index = terms.unique_variable()
            yield from patterns(terms.called(member.args[0], index), (*indices, index))

    return tuple(tuple(patterns(member, ())) for member in independence.args[1:])


def sample_members(outcome: Term, count: Term) -> Pattern:
    i = terms.unique_variable()
    return Pattern(terms.at(outcome, i, count), (i,), (i,), binders.between(i, ONE, count))
