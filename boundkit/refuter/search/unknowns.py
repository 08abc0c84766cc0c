"""The numbers of an instance that are still to be found."""

from collections.abc import Mapping
from dataclasses import dataclass

from boundkit.logic import terms
from boundkit.logic.terms import Term


@dataclass(frozen=True)
class Unknown:
    """With `options`, it is one of the whole numbers from 0 that are below that."""

    is_whole: bool = False
    is_positive: bool = False
    options: int = 0


class Unknowns(dict[str, Unknown]):
    """`pinned` gives some of them a value from the start."""

    def __init__(self, pinned: Mapping[str, Term] | None = None) -> None:
        super().__init__()
        self._pinned = pinned or {}

    def new(self, *, is_whole: bool = False, is_positive: bool = False, options: int = 0) -> Term:
        name = f"?{len(self)}"
        self[name] = Unknown(is_whole or options > 0, is_positive, options)
        return terms.ZERO if options == 1 else self._pinned.get(name, terms.var(name))
