"""What convex, smooth, Lipschitz and monotone unfold to. docs/hypotheses.md lists the same inequalities."""

from collections.abc import Callable, Iterator, Sequence

from boundkit.elaborate import naming, norms, sets, values
from boundkit.elaborate.context import Context, Frame, everywhere_in
from boundkit.elaborate.families import family_of, is_derivative
from boundkit.elaborate.values import UnreadError, Value
from boundkit.logic import props
from boundkit.logic.props import TRUE, Prop, all_of, ge
from boundkit.logic.terms import ZERO, Term
from boundkit.syntax.domains import INTERVALS
from boundkit.syntax.node_kinds import WITH_CONSTANT
from boundkit.syntax.tree import Node

_CURVED = ("convex", "concave", "strongly convex")
_DIFFERENTIABLE = ("smooth", "differentiable", "twice differentiable")


def region_of(phrase: Node) -> Node | None:
    """The set on which a function has a property, unless it has it everywhere."""
    rest = phrase.args[2:] if phrase.text in WITH_CONSTANT else phrase.args[1:]
    return rest[0] if rest else None


class Function:
    """A function of one argument. `phrases` are all that is said of it at the same indices."""

    def __init__(self, context: Context, head: Node, phrases: Sequence[Node] = ()) -> None:
        self._context, self._head = context, head
        named = family_of(head)
        applied = {use.family.arguments for use in context.kinds.uses if use.family.head == named} - {0}
        if named is None or not applied <= {1}:
            raise UnreadError("it is not about a function of one argument")
        family = named._replace(arguments=1)
        self._shape = context.sizes(context.kinds.shapes.of(family, len(family.places)))
        self._everywhere = {phrase.text: phrase for phrase in phrases if not region_of(phrase)}
        self._has_written_slope = any(
            use.family == family and is_derivative(use.node.args[0]) for use in context.kinds.uses
        )
        self.is_differentiable = self._has_written_slope or bool(self._everywhere.keys() & _DIFFERENTIABLE)

    def at(self, x: Value) -> Term:
        return naming.called(self._context, self._head, [x]).number

    def slope(self, x: Value) -> Value:
        return naming.called(self._context, self._head, [x], ["gradient"])

    def gap(self, x: Value, y: Value, slope: Value | None = None) -> Term:
        """How far f(y) lies above the tangent at x."""
        return self.at(y) - self.at(x) - values.inner(slope or self.slope(x), values.difference(y, x))

    def for_all(self, region: Node | None, count: int, claim: Callable[..., Prop], *points: Value) -> Prop:
        """That a claim holds of any `count` points of a region."""
        if len(points) == count:
            return claim(*points)
        x = self._context.variable(self._shape)
        frame = Frame(x.term, sets.contains(self._context, region, x) if region else TRUE, not region)
        with self._context.within(frame):
            inside = self.for_all(region, count, claim, *points, x)
        return everywhere_in(frame, inside)

    def _squared(self, value: Value, is_dual: bool = False) -> Term:
        if self._context.kinds.has_any_norm:
            return norms.length(self._context, value, is_dual) ** 2
        return values.inner(value, value)

    def _constant(self, adjective: str) -> Term:
        return self._context.term(self._everywhere[adjective].args[1])

    def unfolded(self, phrase: Node) -> Prop:
        region = region_of(phrase)
        constant = self._context.term(phrase.args[1]) if phrase.text in WITH_CONSTANT else ZERO
        if phrase.text in _CURVED:
            return all_of(*self._curved(region, -1 if phrase.text == "concave" else 1, constant))
        if phrase.text == "smooth":
            return all_of(*self._smooth(region, constant))
        if phrase.text == "lipschitz":
            return all_of(*self._lipschitz(region, constant))
        if phrase.text in ("nondecreasing", "nonincreasing"):
            return all_of(*self._monotone(region, 1 if phrase.text == "nondecreasing" else -1))
        if phrase.text in _DIFFERENTIABLE and not self._has_written_slope:
            # This is true of any gradient, but an instance meets it only if its function has one.
            return self.for_all(region, 1, lambda x: ge(values.inner(self.slope(x), self.slope(x))))
        return TRUE

    def _curved(self, region: Node | None, sign: int, modulus: Term) -> Iterator[Prop]:
        def above_tangent(x: Value, y: Value) -> Prop:
            return ge(sign * self.gap(x, y), modulus * self._squared(values.difference(y, x)) / 2)

        def below_chord(x: Value, y: Value) -> Prop:
            t = self._context.variable().term
            between = values.mapped(lambda a, b: t * a + (1 - t) * b, x, y)
            slack = sign * (t * self.at(x) + (1 - t) * self.at(y) - self.at(between))
            least = modulus * t * (1 - t) * self._squared(values.difference(y, x)) / 2
            return everywhere_in(Frame(t, all_of(ge(t), ge(1, t))), ge(slack, least))

        # At the edge of a region there may be no subgradient, as for -sqrt(x) at 0.
        if region is None or self.is_differentiable:
            yield self.for_all(region, 2, above_tangent)
        if region is not None:
            yield self.for_all(region, 2, below_chord)

    def _smooth(self, region: Node | None, constant: Term) -> Iterator[Prop]:
        def steps(x: Value, y: Value) -> tuple[Value, Value]:
            return values.difference(y, x), values.difference(self.slope(y), self.slope(x))

        def lipschitz_gradient(x: Value, y: Value) -> Prop:
            step, change = steps(x, y)
            return ge(constant**2 * self._squared(step), self._squared(change, is_dual=True))

        def between_parabolas(x: Value, y: Value) -> Prop:
            most = constant * self._squared(values.difference(y, x)) / 2
            return all_of(ge(most, self.gap(x, y)), ge(self.gap(x, y), -most))

        def interpolated(sign: int, modulus: Term, x: Value, y: Value) -> Prop:
            step, change = steps(x, y)
            extra = modulus * (constant * self._squared(step) - 2 * values.inner(change, step))
            return ge(
                2 * (constant - modulus) * sign * self.gap(x, y), self._squared(change, is_dual=True) + extra
            )

        yield self.for_all(region, 2, lipschitz_gradient)
        if region is None or self._is_convex(region):
            yield self.for_all(region, 2, between_parabolas)
        if region is not None:
            return
        yield ge(constant)
        if "strongly convex" in self._everywhere and not self._context.kinds.has_any_norm:
            modulus = self._constant("strongly convex")
            yield ge(constant, modulus)
            yield self.for_all(None, 2, lambda x, y: interpolated(1, modulus, x, y))
        for adjective, sign in (("convex", 1), ("concave", -1)):
            if adjective in self._everywhere:
                yield self.for_all(None, 2, lambda x, y, sign=sign: interpolated(sign, ZERO, x, y))

    def _is_convex(self, region: Node) -> bool:
        family = family_of(region)
        if family:
            return self._context.kinds.says(family, "convex set")
        return region.kind == "set" and region.text in INTERVALS

    def _lipschitz(self, region: Node | None, constant: Term) -> Iterator[Prop]:
        def is_close(x: Value, y: Value) -> Prop:
            distance = norms.length(self._context, values.difference(x, y))
            return ge(constant * distance, abs(self.at(x) - self.at(y)))

        yield self.for_all(region, 2, is_close)
        if region is None:
            yield ge(constant)
            if self.is_differentiable or not self._everywhere.keys().isdisjoint(_CURVED):
                yield self.for_all(
                    None, 1, lambda x: ge(constant**2, self._squared(self.slope(x), is_dual=True))
                )

    def _monotone(self, region: Node | None, sign: int) -> Iterator[Prop]:
        def is_ordered(x: Value) -> Prop:
            y = self._context.variable()
            inside = sets.contains(self._context, region, y) if region else TRUE
            frame = Frame(y.term, all_of(inside, ge(y.term, x.number)))
            return everywhere_in(frame, ge(sign * (self.at(y) - self.at(x))))

        yield self.for_all(region, 1, is_ordered)
        if region is None and self.is_differentiable:
            yield self.for_all(None, 1, lambda x: ge(sign * self.slope(x).number))


def is_subgradient(context: Context, phrase: Node) -> Prop:
    slope, point = context.value(phrase.args[0]), context.value(phrase.args[2])
    function = Function(context, phrase.args[1])
    return function.for_all(None, 1, lambda y: ge(function.gap(point, y, slope)))


def is_monotone_sequence(context: Context, phrase: Node) -> Prop:
    """a_s <= a_t for s <= t, where the phrase is about a_t and t is bound."""
    subject = phrase.args[0]
    if subject.kind != "indexed" or len(subject.args) != 2 or subject.args[1].text not in context.letters:
        raise UnreadError("it is not about a sequence")
    s, t = context.term(subject.args[1]), context.variable()
    guard = props.instantiate(context.frames[-1].guard, {s.name: t.term})
    frame = Frame(t.term, all_of(guard, ge(t.term, s)))
    first = context.term(subject)
    with context.within(frame, {subject.args[1].text: t}):
        rise = context.term(subject) - first
    return everywhere_in(frame, ge(rise if phrase.text == "nondecreasing" else -rise))
