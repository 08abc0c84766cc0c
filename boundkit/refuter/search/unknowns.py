"""The numbers of an instance that are still to be found."""

from dataclasses import dataclass

from boundkit.logic import terms
from boundkit.logic.terms import Term
from boundkit.refuter.check.values import TooLargeError

_MAX_UNKNOWNS = 600


@dataclass(frozen=True)
class Unknown:
    """With `options`, it is one of the whole numbers from 0 that are below that.

    One that `follows` from the others, as an entry of an inverse does, is solved for first.
    """

    is_whole: bool = False
    is_positive: bool = False
    options: int = 0
    follows: bool = False


class Unknowns(dict[str, Unknown]):
    def new(
        self, *, is_whole: bool = False, is_positive: bool = False, options: int = 0, follows: bool = False
    ) -> Term:
        if len(self) >= _MAX_UNKNOWNS:
            raise TooLargeError
        name = f"?{len(self)}"
        self[name] = Unknown(is_whole or options > 0, is_positive, options, follows)
        return terms.ZERO if options == 1 else terms.var(name)
