"""Derivatives of terms that hold finite sums, and functions that are known to have a gradient."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from boundkit.logic import binders, calculus, terms, vectors
from boundkit.logic.props import Prop, Rel, conjuncts, gt
from boundkit.logic.terms import ZERO, Term


class NoDerivativeError(Exception):
    """The rules of differentiation do not reach some part of a term."""


@dataclass(frozen=True)
class Gradient:
    """The function `name` is everywhere differentiable in its argument at `place`, with that `gradient`.

    The argument is a vector of some `length`, or a number if that is 0.
    """

    name: str
    gradient: str
    arity: int
    place: int
    length: Term = ZERO

    @property
    def statement(self) -> Prop:
        arguments = [terms.unique_variable() for _ in range(self.arity)]
        names = [argument.name for argument in arguments]
        pair = (binders.function(names, terms.apply(f, *arguments)) for f in (self.name, self.gradient))
        return gt(terms.apply("@gradient", *pair, terms.num(self.place), self.length))


def gradients_in(hypotheses: Iterable[Prop]) -> Iterator[Gradient]:
    for prop in hypotheses:
        if isinstance(prop, Rel) and prop.term.name == "@gradient":
            value, slope, place, length = prop.term.args
            while value.op == slope.op == "function":
                value, slope = value.args[0], slope.args[0]
            if value.op == slope.op == "apply" and place.is_whole_number:
                found = Gradient(value.name, slope.name, len(value.args), int(place.value), length)
                if found.statement == prop:
                    yield found


class Differentiation:
    """In the variable x. Both methods raise NoDerivativeError where they do not apply."""

    def __init__(self, x: str, gradients: Iterable[Gradient] = ()) -> None:
        self._x = x
        self._gradients = {(gradient.name, gradient.arity): gradient for gradient in gradients}

    def slope(self, term: Term) -> Term:
        """Defined and right wherever the term is defined and `conditions(term, smooth=True)` hold."""
        if self._x not in term.variables:
            return ZERO
        if term.op in ("sum", "total"):
            i, body = self._opened(term)
            return binders.with_body(term, i, self.slope(body))
        if term.op == "apply":
            gradient, point = self._moving_argument(term)
            outer, length = terms.apply(gradient.gradient, *term.args), gradient.length
            if length is ZERO:
                return outer * self.slope(point)
            return vectors.coordinate_sum(
                lambda i: terms.at(outer, i, length) * self.slope(terms.at(point, i, length)), length
            )
        if term.op not in calculus.DIFFERENTIABLE:
            raise NoDerivativeError
        return calculus.slope(term, *map(self.slope, term.args))

    def conditions(self, term: Term, smooth: bool) -> tuple[Prop, ...]:
        """As calculus.regularity: for continuity or, with `smooth`, for a derivative."""
        if self._x not in term.variables:
            return ()
        if term.op == "apply":
            gradient, point = self._moving_argument(term)
            if gradient.length is ZERO:
                return self.conditions(point, smooth)
            if point.op != "tuple" or point.args[1] is not gradient.length:
                raise NoDerivativeError
            return self._at_each_index(point, smooth)
        if term.op in ("sum", "total"):
            return self._at_each_index(term, smooth)
        if term.op not in calculus.DIFFERENTIABLE and (smooth or term.op != "max"):
            raise NoDerivativeError
        inner = (prop for arg in term.args for prop in self.conditions(arg, smooth))
        own = () if term.op == "max" else conjuncts(calculus.regular(term, smooth))
        return tuple(dict.fromkeys([*inner, *own]))

    def _opened(self, binder: Term) -> tuple[Term, Term]:
        if any(self._x in end.variables for end in binder.args[1:]):
            raise NoDerivativeError
        i = terms.unique_variable()
        return i, binders.body_at(binder, i)

    def _at_each_index(self, binder: Term, smooth: bool) -> tuple[Prop, ...]:
        i, body = self._opened(binder)
        inside = binders.membership(binder, i)
        return tuple(binders.for_all(i.name, inside, prop) for prop in self.conditions(body, smooth))

    def _moving_argument(self, application: Term) -> tuple[Gradient, Term]:
        gradient = self._gradients.get((application.name, len(application.args)))
        moving = [place for place, arg in enumerate(application.args) if self._x in arg.variables]
        if gradient is None or moving != [gradient.place]:
            raise NoDerivativeError
        return gradient, application.args[gradient.place]
