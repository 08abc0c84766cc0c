"""The values at which a "for all" or a binder is likely to matter: those at which its functions occur.

In `for all t: a(t + 1) >= 0`, beside a term a(T), that is t = T - 1. Any value would be sound.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

from boundkit.logic import terms
from boundkit.logic.terms import Term

# A function, and which of its arguments. For membership and coordinates, also the set or the length.
# The last index of a sum counts as one too.
Slot: TypeAlias = tuple[str, int, Term | None]


def is_closed(term: Term) -> bool:
    """Whether a part that was found under binders holds none of their variables."""
    return not any(name[0] == "#" for name in term.variables)


def _own_arguments(term: Term) -> Iterable[tuple[Slot, Term]]:
    if term.op == "at":
        return [(("@at", place, term.args[2]), term.args[place]) for place in (0, 1)]
    if term.op == "apply" and term.name == "@in":
        return [(("@in", 0, term.args[1]), term.args[0])]
    if term.op in terms.SERIES:
        return [(("@last", 0, None), term.args[2])]
    if term.op == "tuple" and term.args[0].op == "choice" and term.args[0].args[0].op == "=":
        # The place of a replaced member, from its equation j - i = 0 or i - j = 0.
        own, equation = terms.var(term.name), term.args[0].args[0].args[0]
        return [(("@replaced", 0, None), place) for place in (own - equation, own + equation)]
    if term.op == "apply":
        return [((term.name, place, None), arg) for place, arg in enumerate(term.args)]
    return []


@lru_cache(maxsize=50_000)
def arguments(term: Term) -> tuple[tuple[Slot, Term], ...]:
    """What stands in each slot, also under binders, unless it holds their variables."""
    if term.is_scalar:
        return ()
    own = [(slot, arg) for slot, arg in _own_arguments(term) if is_closed(arg)]
    return tuple(dict.fromkeys([*own, *(pair for arg in term.args for pair in arguments(arg))]))


@lru_cache(maxsize=20_000)
def patterns(binder: Term) -> tuple[tuple[Slot, Term], ...]:
    """The slots that hold the binder's variable plus a constant, each with that constant."""
    x = terms.var(terms.fresh_name(binder.variables))
    inside = terms.opened(binder, x)[: terms.BINDERS[binder.op]]
    pairs = (pair for part in inside for pair in arguments(part) if x.name in pair[1].variables)
    found = [(slot, arg - x) for slot, arg in pairs if x.name not in (arg - x).variables]
    # Every vector has coordinates, so that slot says little where a function is applied too.
    applied = [(slot, shift) for slot, shift in found if slot[:2] != ("@at", 0)]
    return tuple(dict.fromkeys(applied or found))


def points(binder: Term, nearby: Iterable[Term]) -> list[Term]:
    wanted = patterns(binder)
    found = (pair for term in nearby for pair in arguments(term))
    return list(dict.fromkeys(arg - shift for slot, arg in found for own, shift in wanted if own == slot))
