"""Probability on an instance. An expectation is a sum over the draws that its body looks at."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, TypeVar

from boundkit.logic import terms
from boundkit.logic.probability import NAMED_LAWS
from boundkit.logic.terms import ONE, ZERO, Term, junction, truth
from boundkit.refuter.check import named
from boundkit.refuter.check.values import (
    Closure,
    Draw,
    FiniteLaw,
    NamedLaw,
    Outcome,
    SampleLaw,
    Scope,
    Space,
    UnsupportedError,
    Value,
    compared,
    coordinates,
    negated,
    number,
)

if TYPE_CHECKING:
    from boundkit.refuter.check.grounding import Grounder

Result = TypeVar("Result")


@dataclass(frozen=True)
class Branch:
    """One way for the finite draws to fall. Each other draw is a variable, with its law.

    `support` is 1 if the branch has a positive probability, and the variables are values of their laws.
    """

    probability: Term = ONE
    support: Term = ONE
    continuous: tuple[tuple[Term, NamedLaw], ...] = ()

    @property
    def variables(self) -> tuple[Term, ...]:
        return tuple(x for x, _ in self.continuous)

    def __mul__(self, other: "Branch") -> "Branch":
        support = junction("and", self.support, other.support)
        return Branch(self.probability * other.probability, support, self.continuous + other.continuous)


class _NotDrawnError(Exception):
    def __init__(self, outcome: Outcome, draw: Draw) -> None:
        self.outcome, self.draw = outcome, draw


def drawn(outcome: Value, draw: Draw) -> Value:
    if not isinstance(outcome, Outcome):
        raise UnsupportedError("a random variable is applied to no outcome")
    if draw in outcome.draws:
        return outcome.draws[draw]
    # This also stops a body that looks at infinitely many draws: its index is a new variable each time.
    if not all(_are_distinct(draw, other) for other in outcome.draws):
        raise UnsupportedError("two draws may be the same one")
    raise _NotDrawnError(outcome, draw)


def _are_distinct(first: Draw, second: Draw) -> bool:
    return first[0] != second[0] or compared("=", first[1], second[1]) is ZERO


def branches(
    grounder: "Grounder", law: Value, look: Callable[[Value], Result]
) -> list[tuple[Branch, Result]]:
    """What `look` gives on each branch. On a Space it starts again whenever it asks for a new draw."""
    if not isinstance(law, Space):
        return [(branch, look(value)) for branch, value in _atoms(grounder, law)]
    done: list[tuple[Branch, Result]] = []
    waiting = [(Branch(), Outcome({}))]
    while waiting:
        branch, outcome = waiting.pop()
        grounder.spend(1 + len(outcome.draws))
        try:
            done.append((branch, look(outcome)))
        except _NotDrawnError as error:
            if error.outcome is not outcome:
                raise
            source, indices = error.draw
            for more, value in reversed(_atoms(grounder, grounder.applied(law.sources[source], indices))):
                waiting.append((branch * more, Outcome({**outcome.draws, error.draw: value})))
    return done


def _atoms(grounder: "Grounder", law: Value) -> list[tuple[Branch, Value]]:
    if isinstance(law, FiniteLaw):
        grounder.require(junction("and", *(truth(">", weight) for weight in law.weights)))
        total = terms.add(*law.weights)
        return [(Branch(weight / total), atom) for atom, weight in zip(law.atoms, law.weights, strict=True)]
    if isinstance(law, SampleLaw):
        samples: list[tuple[Branch, tuple[Value, ...]]] = [(Branch(), ())]
        for _ in range(law.count):
            members = _atoms(grounder, law.law)
            samples = [(before * more, (*start, x)) for before, start in samples for more, x in members]
            grounder.spend(len(samples) * len(samples[0][1]))
        return list(samples)
    if not isinstance(law, NamedLaw):
        raise UnsupportedError("something that is no law is used as one")
    grounder.require(named.is_valid(law))
    if (masses := named.masses(law)) is None:
        x = grounder.generic()
        return [(Branch(ONE, named.support(law, x), ((x, law),)), x)]
    return [(Branch(mass, truth(">", mass)), value) for value, mass in masses if mass is not ZERO]


def _mean(grounder: "Grounder", parts: list[tuple[Branch, Term]]) -> Term:
    shares = []
    for branch, value in parts:
        draws, value = named.merged(list(branch.continuous), value)
        for x, law in reversed(draws):
            value, exists = named.mean(law, x, value)
            grounder.require(exists)
        # A branch of probability 0 adds nothing, even where the body has no value on it.
        is_possible = ONE if branch.support is ONE else truth(">", branch.probability)
        shares.append(terms.choice(is_possible, branch.probability * value, ZERO))
    return terms.add(*shares)


def expectation(grounder: "Grounder", binder: Term, scope: Scope) -> Term:
    body = binder.args[0]
    if binder.op == "mean":
        law = grounder.value(binder.args[1], scope)
        return _mean(
            grounder, branches(grounder, law, lambda x: grounder.number(body, {**scope, binder.name: x}))
        )
    key, law, value = binder.args[1], *(grounder.value(arg, scope) for arg in binder.args[2:])

    def in_cell(x: Value) -> tuple[Term, Term]:
        inner = {**scope, binder.name: x}
        is_inside = compared("=", grounder.value(key, inner), value)
        inside = ZERO if is_inside is ZERO else grounder.number(body, inner)
        return is_inside, terms.choice(is_inside, inside, ZERO)

    parts = branches(grounder, law, in_cell)
    if any(x.name in pair[0].variables for branch, pair in parts for x in branch.variables):
        raise UnsupportedError("the condition has a continuous law")
    cell, total = (_mean(grounder, [(branch, pair[side]) for branch, pair in parts]) for side in (0, 1))
    if not any(pair[0] is ONE and branch.support is ONE for branch, pair in parts):
        grounder.require(truth(">", cell))
    return total / cell


def built_in(grounder: "Grounder", name: str, args: list[Value]) -> Value:
    match name, args:
        case _ if name[1:] in NAMED_LAWS:
            return NamedLaw(name[1:], tuple(map(number, args)))
        case "@sample", [law, Term() as count]:
            if not count.is_whole_number or count.value < 0:
                raise UnsupportedError("the size of a sample is not known")
            return SampleLaw(law, int(count.value))
        case "@in", [Outcome(), Space()]:
            return ONE
        case "@in", [x, law]:
            return _is_outcome(grounder, x, law)
        case "@jointly", _:
            return tuple(args)
        case "@family", [Closure() as members]:
            return (members,)
        case "@independent", [Space() as space, *members]:
            return _are_independent(grounder, space, members)
        case "@has_law", [space, Closure() as variable, law]:
            return _has_law(grounder, space, variable, law)
        case "@density", [NamedLaw() as law, NamedLaw() as base, Term() as x] if _is_dense(law, base):
            return named.density(law, x) / named.density(base, x)
        case "@dominated", [NamedLaw() as law, NamedLaw() as base] if _is_dense(law, base):
            return ONE
        case "@density", [law, base, x]:
            above, below = _finite(grounder, law), _finite(grounder, base)
            return terms.choice(_is_atom(below, x), _mass(above, x) / _mass(below, x), ZERO)
        case "@dominated", [law, base]:
            above, below = _finite(grounder, law), _finite(grounder, base)
            parts = (junction("or", negated(branch.support), _is_atom(below, x)) for branch, x in above)
            return junction("and", *parts)
    raise UnsupportedError(f"{name} is not known")


def _is_dense(law: NamedLaw, base: NamedLaw) -> bool:
    """Whether both have positive densities on one support."""
    return law.name == base.name and law.name in ("normal", "exponential", "poisson")


def _finite(grounder: "Grounder", law: Value) -> list[tuple[Branch, Value]]:
    atoms = _atoms(grounder, law)
    if any(branch.continuous for branch, _ in atoms):
        raise UnsupportedError("the law is not finite")
    return atoms


def _mass(atoms: list[tuple[Branch, Value]], x: Value) -> Term:
    return terms.add(*(branch.probability * compared("=", x, atom) for branch, atom in atoms))


def _is_outcome(grounder: "Grounder", x: Value, law: Value) -> Term:
    if isinstance(law, SampleLaw):
        members = coordinates(x, law.count)
        return junction("and", *(_is_outcome(grounder, member, law.law) for member in members))
    if isinstance(law, NamedLaw) and named.masses(law) is None:
        return named.support(law, number(x))
    return _is_atom(_atoms(grounder, law), x)


def _is_atom(atoms: list[tuple[Branch, Value]], x: Value) -> Term:
    return junction(
        "or", *(junction("and", branch.support, compared("=", x, atom)) for branch, atom in atoms)
    )


def called(grounder: "Grounder", function: Value, x: Value) -> Value:
    if not isinstance(function, Closure):
        raise UnsupportedError("something that is no function is applied")
    return grounder.value(function.binder.args[0], {**function.scope, function.binder.name: x})


def _has_law(grounder: "Grounder", space: Value, variable: Closure, law: Value) -> Term:
    taken = branches(grounder, space, lambda outcome: called(grounder, variable, outcome))
    if not any(branch.continuous for branch, _ in taken):
        wanted = _finite(grounder, law)
        # Both add up to 1, so it is enough that they agree on the atoms of one.
        return junction("and", *(truth("=", _mass(taken, x) - _mass(wanted, x)) for _, x in wanted))
    if len(taken) == 1 and taken[0][0].continuous == ((taken[0][1], law),):
        return ONE
    raise UnsupportedError("the variable is not a draw from that law")


def _are_independent(grounder: "Grounder", space: Space, members: list[Value]) -> Term:
    """Functions of different draws are independent. Nothing else is taken to be."""
    looked_at = []
    for member in members:
        indices: list[Term] = []
        while isinstance(member, tuple):  # A family, at an arbitrary index.
            indices.append(grounder.generic())
            member = called(grounder, member[0], indices[-1])
        draws = _draws_of(grounder, space, member)
        is_own = all(index in draw[1] for draw in draws for index in indices)
        if indices and not (is_own and len({source for source, _ in draws}) == len(draws)):
            raise UnsupportedError("the members of a family may share a draw")
        looked_at.append(draws)
    if not all(_are_distinct(a, b) for one, other in combinations(looked_at, 2) for a in one for b in other):
        raise UnsupportedError("two variables may share a draw")
    return ONE


def _draws_of(grounder: "Grounder", space: Space, variable: Value) -> set[Draw]:
    """All that a variable may look at. If it holds functions, they do so at arbitrary arguments."""
    arguments: dict[Term, Term] = {}

    def open_up(value: Value) -> None:
        if isinstance(value, Closure):
            open_up(called(grounder, value, arguments.setdefault(value.binder, grounder.generic())))
        for member in value if isinstance(value, tuple) else ():
            open_up(member)

    def look(outcome: Value) -> list[Draw]:
        assert isinstance(outcome, Outcome)
        open_up(called(grounder, variable, outcome))
        return list(outcome.draws)

    return {draw for _, draws in branches(grounder, space, look) for draw in draws}
