"""The values at which a claim fails, as data for programs and as tables for people."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from boundkit.messages import Message
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node

# A number or a formula; a list for a vector, a set or the outcomes; a dict by index, argument or atom.
Shown: TypeAlias = "Node | list[Shown] | dict[Key, Shown]"
Key: TypeAlias = "int | str | Node | tuple[Key, ...]"


@dataclass(frozen=True)
class ShownInstance:
    """The value of each symbol, and the same as tables."""

    values: Mapping[str, Shown]
    tables: Message

    def in_sympy(self) -> "Witness":
        from boundkit.syntax.to_sympy import to_sympy

        return Witness(_converted(dict(self.values), to_sympy, lambda key: key), self.tables.strip("\n"))

    def to_json(self) -> Any:
        return _converted(dict(self.values), to_text, _as_text)


class Witness(dict[str, Any]):
    """Maps each name to its value, and prints as a table."""

    def __init__(self, values: Mapping[str, Any], table: str) -> None:
        super().__init__(values)
        self._table = table

    def __str__(self) -> str:
        return self._table


def _as_text(key: Any) -> str:
    return f"({', '.join(map(_as_text, key))})" if isinstance(key, tuple) else str(key)


def _converted(shown: Any, leaf: Callable[[Node], Any], as_key: Callable[[Any], Any]) -> Any:
    if isinstance(shown, Node):
        return leaf(shown)
    if isinstance(shown, dict):
        return {as_key(_converted(k, leaf, as_key)): _converted(v, leaf, as_key) for k, v in shown.items()}
    if isinstance(shown, list | tuple):
        return type(shown)(_converted(part, leaf, as_key) for part in shown)
    return shown
