"""The side condition of every law of independence: that two terms read no member in common."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from boundkit.kernel.goal import Goal, RuleError
from boundkit.logic import dependence, distributions, probability
from boundkit.logic.dependence import Pattern, Reading
from boundkit.logic.props import TRUE, Prop, Rel, any_of, ne, variables_of
from boundkit.logic.terms import Term

Members = Sequence[Sequence[Pattern]]


@dataclass(frozen=True)
class _Source:
    """The member that a reading takes its value from. An index that is None may be any."""

    member: int
    indices: tuple[Term | None, ...]
    where: tuple[Prop, ...]
    guard: Prop = TRUE


def _source(reading: Reading, members: Members, drawn: frozenset[str]) -> _Source | None:
    for number, patterns in enumerate(members):
        for indices, guard in filter(None, (pattern.match(reading.value) for pattern in patterns)):
            if drawn.isdisjoint(variables_of(guard)):
                fixed = tuple(index if drawn.isdisjoint(index.variables) else None for index in indices)
                return _Source(number, fixed, reading.where, guard)
    return None


def _sources(
    goal: Goal, law: Term, drawn: frozenset[str], sides: Sequence[tuple[Term, list[Reading]]]
) -> Iterator[list[list[_Source]]]:
    """The sources of both sides, by each statement of independence that has them all."""
    if probability.law_name(law) == "sample" and goal.shows(distributions.is_valid(law)):
        yield [[_in_sample(each, outcome, law, drawn) for each in found] for outcome, found in sides]
    for fact in goal.hypotheses:
        if isinstance(fact, Rel) and (fact.op, fact.term.name) == (">", "@independent"):
            sources = [
                [_source(each, dependence.members(fact.term, outcome), drawn) for each in found]
                for outcome, found in sides
            ]
            if fact.term.args[0] is law and all(map(all, sources)):
                yield [list(filter(None, side)) for side in sources]


def _in_sample(reading: Reading, outcome: Term, law: Term, drawn: frozenset[str]) -> _Source:
    members = [[dependence.sample_members(outcome, law.args[1])]]
    source = _source(reading, members, drawn)
    # Where a member of the sample is defined, its index is in range.
    return _Source(0, source.indices if source else (None,), reading.where)


def _goals(goal: Goal, first: list[_Source], second: list[_Source]) -> list[Goal]:
    goals = [goal.asking(source.guard, *source.where) for source in (*first, *second) if source.guard != TRUE]
    for a, b in product(first, second):
        if a.member == b.member:
            differ = any_of(*(ne(i, j) for i, j in zip(a.indices, b.indices, strict=True) if i and j))
            goals.append(goal.asking(differ, *a.where, *b.where))
    return [each for each in dict.fromkeys(goals) if not each.shows(each.conclusion)]


def unshared(
    goal: Goal, law: Term, drawn: frozenset[str], first: tuple[Term, Term], second: tuple[Term, Term]
) -> list[Goal]:
    """The goals that two terms, each given with its outcome of the law, read different members of one
    statement of independence, or of a sample. `drawn` names these outcomes, and any drawn with them.
    """
    taken = goal.variables | drawn | first[0].variables | second[0].variables
    left = dependence.readings(*first, drawn, taken)
    taken = taken.union(*(each.value.variables | variables_of(*each.where) for each in left))
    right = dependence.readings(*second, drawn, taken)
    if not left or not right:
        return []
    sides = [(first[1], left), (second[1], right)]
    options = [_goals(goal, *sources) for sources in _sources(goal, law, drawn, sides)]
    if not options:
        raise RuleError("the variables are not known to be independent")
    return min(options, key=len)
