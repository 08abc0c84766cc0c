"""Which statements have a bearing on which variables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from boundkit.logic.props import Prop, variables_of

Index: TypeAlias = defaultdict[str, list[Prop]]


def by_variable(statements: Iterable[Prop]) -> Index:
    """For each variable, the statements in which it occurs."""
    index: Index = defaultdict(list)
    for statement in statements:
        for name in variables_of(statement):
            index[name].append(statement)
    return index


def neighbourhoods(index: Index, names: Iterable[str]) -> Iterator[frozenset[str]]:
    """`names`, then these with all that share a statement with them, and so on until none is new."""
    newest = reached = frozenset(names)
    yield reached
    while newest := variables_of(*(prop for name in newest for prop in index[name])) - reached:
        reached |= newest
        yield reached


def linked(index: Index, names: Iterable[str]) -> frozenset[str]:
    """`names`, and the variables that some chain of statements ties to them."""
    *_, widest = neighbourhoods(index, names)
    return widest


def among(statements: Iterable[Prop], names: frozenset[str]) -> list[Prop]:
    """The statements that have no variable but `names`."""
    return [prop for prop in statements if variables_of(prop) <= names]
