"""The values at which a claim fails, as data for programs and as tables for people."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from boundkit.messages import Message
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node


@dataclass(frozen=True)
class ShownFunction:
    """Its variables are its arguments, or their coordinates."""

    variables: tuple[Node, ...]
    body: Node

    def __str__(self) -> str:
        return f"({', '.join(map(to_text, self.variables))}) -> {to_text(self.body)}"


# A number; a list for a vector, a set or the outcomes; a dict by index, argument or atom.
Shown: TypeAlias = "Node | ShownFunction | list[Shown] | dict[Key, Shown]"
Key: TypeAlias = "int | str | Node | tuple[Key, ...]"


@dataclass(frozen=True)
class ShownInstance:
    """The value of each symbol, and the same as tables."""

    values: Mapping[str, Shown]
    tables: Message

    def in_sympy(self) -> "Witness":
        return self._witness(_in_sympy)

    def in_fractions(self) -> "Witness":
        """With an int or a Fraction for each number that is rational."""

        def plain(leaf: Node | ShownFunction) -> Any:
            value = _in_sympy(leaf)
            return (
                value if not value.is_Rational else int(value) if value.q == 1 else Fraction(value.p, value.q)
            )

        return self._witness(plain)

    def _witness(self, leaf: Callable[[Node | ShownFunction], Any]) -> "Witness":
        return Witness(_converted(dict(self.values), leaf, lambda key: key), self.tables.strip("\n"))

    def to_json(self) -> Any:
        return _converted(dict(self.values), _as_text, _as_text)


class Witness(dict[str, Any]):
    """Maps each name to its value, and prints as a table."""

    def __init__(self, values: Mapping[str, Any], table: str) -> None:
        super().__init__(values)
        self._table = table

    def __str__(self) -> str:
        return self._table


def _in_sympy(leaf: Node | ShownFunction) -> Any:
    import sympy

    from boundkit.syntax.to_sympy import to_sympy

    if isinstance(leaf, Node):
        return to_sympy(leaf)
    variables = {to_sympy(x): sympy.Symbol(to_text(x)) for x in leaf.variables}
    return sympy.Lambda(tuple(variables.values()), to_sympy(leaf.body).xreplace(variables))


def _as_text(part: Any) -> str:
    if isinstance(part, tuple):
        return f"({', '.join(map(_as_text, part))})"
    return to_text(part) if isinstance(part, Node) else str(part)


def _converted(shown: Any, leaf: Callable[[Any], Any], as_key: Callable[[Any], Any]) -> Any:
    if isinstance(shown, Node | ShownFunction):
        return leaf(shown)
    if isinstance(shown, dict):
        return {as_key(_converted(k, leaf, as_key)): _converted(v, leaf, as_key) for k, v in shown.items()}
    if isinstance(shown, list | tuple):
        return type(shown)(_converted(part, leaf, as_key) for part in shown)
    return shown
