"""From a formula as written to terms, with the domain conditions that simplifying would lose."""

from collections.abc import Callable, Mapping

from boundkit.errors import BoundkitError
from boundkit.logic import props, terms
from boundkit.logic.conditions import Condition, Range
from boundkit.logic.props import Prop, all_of, any_of, eq, ge, gt, is_integer, ne
from boundkit.logic.series import closed_form
from boundkit.logic.terms import HALF, MINUS_ONE, ZERO, Term, exp
from boundkit.syntax import tree
from boundkit.syntax.names import ORDERS
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node


def _require_moderate(power: Node, exponent: Term) -> None:
    for base, count in map(terms.split_exponent, terms.factors(exponent)):
        if base.op == "num" and base.value >= 2 and base.value.height_bits() * count > terms.MAX_EXACT_BITS:
            raise BoundkitError(
                f"The exponent in {to_text(power)} is too large: it has thousands of digits. Compare logs."
            )


def _decay(rate: Term, scale: Term) -> Term:
    # 0^t is 1 at t = 0 and 0 beyond, which gives exp(-rate/scale) its limit at scale = 0.
    at_limit = ZERO**scale
    return exp(-rate / (scale + at_limit)) * (1 - at_limit + at_limit * ZERO**rate)


def _real_root(node: Node, x: Term, degree: Term) -> Term:
    if not (degree.is_whole_number and degree.value > 0 and degree.value.p % 2):
        raise BoundkitError(
            f"{to_text(node)}: the degree must be 1, 3, 5 or the like. Write x^(1/k) for others."
        )
    return terms.maximum(x, ZERO) ** (1 / degree) - terms.maximum(-x, ZERO) ** (1 / degree)


_TOTAL_FUNCTIONS: Mapping[str, Callable[..., Term]] = {
    **{
        name: terms.CONSTRUCTORS[name]
        for name in ("exp", "abs", "max", "floor", "erfc", "sin", "cos", "atan")
    },
    "min": lambda *args: -terms.maximum(*(-arg for arg in args)),
    "ceil": lambda x: -terms.floor(-x),
    "erf": lambda x: 1 - terms.erfc(x),
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "tanh": lambda x: 1 - 2 / (exp(2 * x) + 1),
}
RELATIONS: Mapping[str, Callable[[Term, Term], Prop]] = {
    ">": gt,
    ">=": ge,
    "<": lambda left, right: gt(right, left),
    "<=": lambda left, right: ge(right, left),
    "=": eq,
    "!=": ne,
}


class Lowering:
    """Translates formulas, and gathers their conditions with inner ones first.

    `values` gives terms for some of the names, and `tail` the meaning of tail(t) in a model.
    """

    def __init__(
        self, values: Mapping[str, Term] | None = None, tail: Callable[[Term], Term] | None = None
    ) -> None:
        self._values = values or {}
        self._tail = tail
        self._conditions: dict[tuple[Prop, tuple[Range, ...]], Condition] = {}
        self._sums: dict[str, Range] = {}

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(self._conditions.values())

    def statement(self, node: Node) -> Prop:
        if node.kind == "and":
            return all_of(*[self.statement(link) for link in node.args])
        first, *others = [self.term(arg) for arg in node.args]
        if node.kind == "integer":
            return is_integer(first)
        if node.kind == "in":
            return any_of(*(eq(first, option) for option in others))
        return RELATIONS[node.text](first, *others)

    def term(self, node: Node) -> Term:
        if node.text in terms.SERIES and (span := tree.span_of(node)):
            return self._sum(node, *span)
        args = [self.term(arg) for arg in node.args]
        match node.kind:
            case "number":
                return terms.num(*tree.value_of(node).as_integer_ratio())
            case "name" if node.text in self._sums:
                return terms.var(self._sums[node.text].index)
            case "name":
                return self._values.get(node.text) or terms.var(node.text)
            case "constant":
                return terms.E if node.text == "e" else terms.PI
            case "defined":
                return args[0]
            case "add":
                return terms.add(*args)
            case "negate":
                return -args[0]
            case "multiply":
                return terms.mul(*args)
            case "divide":
                return args[0] * self._partial(node, "pow", args[1], MINUS_ONE)
            case "power":
                return self._power(node, *args)
            case "call":
                return self._call(node, *args)
        raise BoundkitError(f"{to_text(node)} cannot stand inside an expression.")

    def _power(self, node: Node, base: Term, exponent: Term) -> Term:
        _require_moderate(node, exponent)
        return self._partial(node, "pow", base, exponent)

    def _call(self, node: Node, *args: Term) -> Term:
        match node.text:
            case "sqrt":
                return self._partial(node, "pow", *args, HALF)
            case "real_root":
                return _real_root(node, *args)
            case "factorial":
                return exp(self._partial(node, "logfact", *args))
            case "binomial" | "binomial_tail" | "binomial_inverse" | "kl_inverse":
                return self._partial(node, node.text, *args)
            case "lambertw":
                if args[1:] not in ((), (ZERO,), (MINUS_ONE,)):
                    raise BoundkitError(f"{to_text(node)}: the real branches of lambertw are 0 and -1.")
                return self._partial(node, "lambert_low" if MINUS_ONE in args[1:] else "lambert", args[0])
            case "kl":
                return self._kl(node, *args)
            case order if order in ORDERS:
                raise BoundkitError(
                    f"{to_text(node)} has no value. An order of growth can stand only in a claim about "
                    "numbers, as in f = O(g) or f <= h + O(g)."
                )
            case "log":
                logarithm, *base = [self._partial(node, "log", arg) for arg in args]
                return logarithm * self._partial(node, "pow", *base, MINUS_ONE) if base else logarithm
            case "decay":
                self._require(node, all_of(*map(ge, args)))
                return _decay(*args)
            case "tail":
                if self._tail is None or self._sums:
                    raise BoundkitError("tail(t) is a measured quantity. Use it over models, outside sums.")
                return self._tail(*args)
        return _TOTAL_FUNCTIONS[node.text](*args)

    def _kl(self, node: Node, p: Term, q: Term) -> Term:
        self._require(node, all_of(ge(p), ge(1, p), ge(q), ge(1, q)))
        self._require(node, all_of(any_of(gt(q), eq(p)), any_of(gt(1, q), eq(p, 1))))
        # With 0^0 = 1, log(x^p) is p*log(x) and also 0 at x = p = 0.
        return terms.add(*(terms.log(a**a) - terms.log(b**a) for a, b in ((p, q), (1 - p, 1 - q))))

    def _sum(self, node: Node, letter: str, *ends: Node) -> Term:
        first, last = map(self.term, ends)
        self._require(node, all_of(is_integer(first), is_integer(last), ge(last + 1, first)))
        outer = self._sums
        # No user's name has a #. The number exceeds that of every sum in the body or the limits.
        span = Range(f"i#{sum(part.kind == 'bind' for part in node.walk())}", first, last)
        # An outer sum with the same letter is hidden, but its range still holds.
        self._sums = {(old.index if key == letter else key): old for key, old in outer.items()} | {
            letter: span
        }
        body = self.term(node.args[0])
        self._sums = outer
        return closed_form(terms.series(body, first, last, span.index, node.text))

    def _partial(self, node: Node, op: str, *args: Term) -> Term:
        self._require(node, props.operation_domain(op, *args))
        return terms.CONSTRUCTORS[op](*args)

    def _require(self, node: Node, requirement: Prop) -> None:
        ranges = tuple(self._sums.values())
        for part in props.conjuncts(requirement):
            self._conditions.setdefault((part, ranges), Condition(part, node, ranges))
