"""From a formula with sequences, random variables, vectors or functions to its term."""

from boundkit.elaborate import (
    analysis,
    averages,
    binding,
    independence,
    linear,
    naming,
    norms,
    phrases,
    sets,
    values,
)
from boundkit.elaborate.context import Context, Frame, provided
from boundkit.elaborate.dependence import defined_from_letters, may_vary_unseen
from boundkit.elaborate.domains import DIMENSION_NODE
from boundkit.elaborate.families import bare, family_of, is_binder, occurrences
from boundkit.elaborate.lowering import RELATIONS, Lowering
from boundkit.elaborate.preparing import OF_FUNCTIONS, OF_SETS, is_draw
from boundkit.elaborate.quantifiers import as_relations
from boundkit.elaborate.values import UnreadError, Value
from boundkit.logic import binders, props, terms
from boundkit.logic.props import Prop, all_of, any_of, negation
from boundkit.logic.terms import MINUS_ONE, ONE
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node

# These are numbers, whatever is inside them.
_OF_ANY_SHAPE = ("norm", "inner", "trace", "det", "indicator", "KL", "TV", "cardinality", "probability")
# Their unfoldings take a gradient or a subgradient for granted, so they suit a hypothesis alone.
_OF_SLOPES = ("convex", "concave", "strongly convex", "smooth", "differentiable", "twice differentiable")
_SYMMETRIC = ("symmetric", "positive semidefinite", "positive definite")


class Elaborator(Context):
    """What cannot be read becomes an unknown function of its letters, and blocks a refutation."""

    def value(self, node: Node) -> Value:
        needs = self.frames[-1].needs
        count = len(needs)
        try:
            return self._value(node)
        except UnreadError as error:
            if self._may_be_array(node):
                raise
            del needs[count:]
            return Value(naming.unread(self, node, str(error)))

    def _may_be_array(self, node: Node) -> bool:
        if node.kind in ("operator", "bind") and node.text in _OF_ANY_SHAPE:
            return False
        if family := family_of(node):
            return bool(self.kinds.shapes.of(family)) or (
                node.kind == "apply" and node.args[0].kind == "operator"
            )
        return node.kind == "matrix" or node.text == "transpose" or any(map(self._may_be_array, node.args))

    def statement(self, node: Node) -> Prop:
        needs = self.frames[-1].needs
        count = len(needs)
        try:
            return self._statement(node)
        except UnreadError as error:
            del needs[count:]
            return props.gt(naming.unread(self, node, str(error)))

    def _value(self, node: Node) -> Value:
        if family := family_of(node):
            if node.kind == "apply":
                if slope := analysis.slope_of_formula(self, node, family):
                    return slope
                analysis.note_gradients(self, node, family)
            return naming.symbol_value(self, node, family)
        match node.kind:
            case "defined":
                return self.value(node.args[0])
            case "add" | "negate" | "multiply" | "divide" | "power":
                return self._arithmetic(node)
            case "call" if node.text == "abs" and sets.is_set(self, node.args[0]):
                return Value(sets.cardinality(self, node, node.args[0]))
            case "constant" if node == DIMENSION_NODE:
                return Value(self.sizes([None])[0])
            case "number" | "constant" | "call":
                return Value(Lowering.term(self, node))
            case "unread" if shape := self.sizes(self.kinds.shapes.of_unread(node)):
                return naming.unread_array(self, node, shape)
            case "indexed":
                return naming.part_of(self, node)
            case "operator":
                return self._operator(node)
            case "bind":
                return self._binder(node)
            case "cases":
                return self._cases(node, node.args)
            case "tuple":
                return Value(values.listed([self.value(arg).term for arg in node.args]))
            case "matrix":
                rows = [list(map(self.term, row.args)) for row in node.args]
                if len(rows[0]) == 1:
                    return Value(values.listed([row[0] for row in rows]), (terms.num(len(rows)),))
                return values.from_rows(rows)
        raise UnreadError

    def _arithmetic(self, node: Node) -> Value:
        self._refuse_arithmetic_of_others(node)
        if node.kind == "add":
            return values.mapped(terms.add, *map(self.value, node.args))
        if node.kind == "multiply":
            return linear.product(self, node)
        first = self.value(node.args[0])
        if node.kind == "negate":
            return values.scaled(MINUS_ONE, first)
        if node.kind == "divide":
            return values.scaled(self._partial(node, "pow", self.term(node.args[1]), MINUS_ONE), first)
        if first.shape:
            return linear.power(self, node, first)
        return Value(self._power(node, first.term, self.term(node.args[1])))

    def _refuse_arithmetic_of_others(self, node: Node) -> None:
        """For a set, A - A is not 0, and for a function, f^(-1) is not 1/f."""
        operands = [family for family in map(family_of, node.args) if family and not family.arguments]
        if node.kind in ("add", "negate", "multiply") and any(self.kinds.says(f, *OF_SETS) for f in operands):
            raise UnreadError("it is arithmetic of sets")
        is_inverse = node.kind == "power" and node.args[1] == tree.number(-1)
        if is_inverse and any(self.kinds.says(family, *OF_FUNCTIONS) for family in operands):
            raise UnreadError("it may be an inverse function")

    def _operator(self, node: Node) -> Value:
        match node.text:
            case "norm":
                return Value(norms.norm(self, node))
            case "inner" if len(node.args) == 2 and (left := self.value(node.args[0])).shape:
                return Value(values.inner(left, self.value(node.args[1])))
            case "transpose" if (inside := self.value(node.args[0])).shape:
                return values.transposed(inside)
            case "trace":
                return Value(values.trace(self.value(node.args[0])))
            case "det" if rows := values.explicit_rows(self.value(node.args[0])):
                return Value(values.determinant(rows))
            case "projection":
                return linear.projection(self, node)
            case "indicator":
                return Value(props.holds(sets.event(self, node.args[0])))
            case "covariance":
                return averages.average(self, node)
            case "KL" | "TV":
                return Value(averages.divergence(self, node))
            case "cardinality":
                return Value(sets.cardinality(self, node, node.args[0]))
        raise UnreadError

    def _binder(self, node: Node) -> Value:
        if node.text in ("derivative", "gradient") and may_vary_unseen(self.kinds, node):
            raise UnreadError("its other letters may depend on the one that varies")
        if not is_draw(node) and (hidden := defined_from_letters(self.kinds, node)):
            raise UnreadError(f"{' and '.join(hidden)} may depend on the letter that it binds")
        match node.text:
            case "sum" | "product":
                return binding.total(self, node)
            case "integral":
                return binding.integral(self, node)
            case "sup" | "inf" | "max" | "min" | "argmax" | "argmin":
                return binding.extreme(self, node)
            case "derivative" | "gradient":
                return analysis.derivative(self, node)
            case "limit" | "limsup" | "liminf":
                return Value(analysis.limit(self, node))
            case "expectation" | "probability" | "variance":
                return averages.average(self, node)
            case "tuple":
                first, last = map(self.term, node.domain[0].args[1:])
                self.require(node, binding.whole_range(self, node, first, last, 0))
                i, size = self.variable().term, last - first + 1
                with self.within(
                    Frame(i, binders.between(i, ONE, size)), {node.letters[0]: Value(i + first - 1)}
                ):
                    member = self.value(node.args[0]).term
                return Value(terms.bind("tuple", i.name, member, size))
        raise UnreadError

    def _cases(self, node: Node, rest: tuple[Node, ...]) -> Value:
        """The first case that applies. Where none does, the formula has no value."""
        if len(rest) == 1:
            return self.value(rest[0])
        condition = sets.event(self, rest[1])
        with self.within(Frame(None, condition)):
            then = self.value(rest[0])
        if not rest[2:]:
            self.require(node, condition)
            return then
        if node.note == "unordered":
            self._require_agreement(node, then, condition, rest[2:])
        with self.within(Frame(None, negation(condition))):
            otherwise = self._cases(node, rest[2:])
        return values.mapped(lambda a, b: terms.choice(props.holds(condition), a, b), then, otherwise)

    def _require_agreement(self, node: Node, value: Value, condition: Prop, later: tuple[Node, ...]) -> None:
        """Two cases that overlap must agree there. But after "x <= 0", a case "x <= 1" takes what is left."""
        for other, written in zip(later[::2], later[1::2], strict=False):
            with self.within(Frame(None, condition)):
                also = sets.event(self, written)
                if self.shows(also) or self.shows(negation(also)):
                    continue
                with self.within(Frame(None, also)):
                    self.require(node, values.equal(value, self.value(other)))

    def _statement(self, node: Node) -> Prop:
        def part(arg: Node) -> Prop:
            return sets.event(self, arg)

        match node.kind:
            case "and" | "or":
                return (all_of if node.kind == "and" else any_of)(*map(part, node.args))
            case "not":
                return negation(part(node.args[0]))
            case "implies":
                return self._implication(*node.args)
            case "iff":
                left, right = map(part, node.args)
                return all_of(props.implies(left, right), props.implies(right, left))
            case "bind":
                return sets.quantifier(self, node, part)
            case "integer":
                return props.is_integer(self.term(node.args[0]))
            case "in":
                element, *options = map(self.value, node.args)
                return any_of(*(values.equal(element, option) for option in options))
            case "range":
                return all_of(*map(self.statement, as_relations(node)))
            case "member":
                return sets.contains(self, node.args[1], self.value(node.args[0]))
            case "declare" if node.text in _OF_SLOPES:
                raise UnreadError("it can be a hypothesis by itself, but no claim or condition")
            case "declare" | "draw":
                return phrases.unfolded(self, node)
            case "relation":
                return self._relation(node)
        raise UnreadError

    def _implication(self, premise: Node, conclusion: Node) -> Prop:
        """As a hypothesis, it says nothing where its premise has no value."""
        with self.within(Frame(None)) as before:
            condition = sets.event(self, premise)
            defined = [need.prop for need in before.needs if not need.role] if self.is_assuming else []
            before.needs = [need for need in before.needs if need.role or need.prop not in defined]
        with self.within(Frame(None, condition := all_of(*defined, condition))):
            return provided(condition, sets.event(self, conclusion), may_be_partial=self.is_assuming)

    def _relation(self, node: Node) -> Prop:
        left, right = node.args[::-1] if node.text in ("supseteq", "succeq", "succ") else node.args
        if node.text in ("subseteq", "supseteq"):
            if (family := family_of(left)) and self.random.is_sigma_algebra(family):
                return independence.is_measurable(self, left, right)
            return sets.included(self, left, right)
        if node.text in ("preceq", "succeq", "prec", "succ"):
            self._doubt_unless_symmetric(node)
            gap = values.difference(self.value(right), self.value(left))
            return values.is_positive(gap, is_strict=not node.text.endswith("eq"))
        if node.text == "=" and (equation := self._equation(left, right)) is not None:
            return equation
        if node.text not in RELATIONS:
            raise UnreadError("its sign does not compare two numbers")
        first, second = self.side(left), self.side(right)
        if not first.shape and not second.shape:
            return RELATIONS[node.text](first.term, second.term)
        if node.text not in ("=", "!="):
            raise UnreadError("vectors and matrices have several orders")
        return values.equal(first, second) if node.text == "=" else negation(values.equal(first, second))

    def side(self, node: Node) -> Value:
        try:
            return self.value(node)
        except UnreadError as error:
            return Value(naming.unread(self, node, str(error)))

    def sides(self, link: Node) -> tuple[Value, ...]:
        """Both sides, if a link compares two values of one shape."""
        if link.kind != "relation" or link.text not in RELATIONS or any(map(self._is_no_number, link.args)):
            return ()
        left, right = map(self.side, link.args)
        return (left, right) if left.shape == right.shape else ()

    def _is_no_number(self, node: Node) -> bool:
        return (
            self.random.is_event(node) or sets.is_set(self, node) or is_binder(bare(node), "argmin", "argmax")
        )

    def _equation(self, left: Node, right: Node) -> Prop | None:
        """An equation between things other than numbers, vectors and matrices."""
        for point, optimum in ((left, bare(right)), (right, bare(left))):
            if is_binder(optimum, "argmin", "argmax") and not is_binder(bare(point), "argmin", "argmax"):
                return sets.is_optimal(self, optimum, self.value(point))
        if self._is_no_number(left) or self._is_no_number(right):
            return all_of(sets.included(self, left, right), sets.included(self, right, left))
        if right.kind == "tuple" and left.kind != "tuple" and (vector := self.value(left)).shape:
            if vector.shape != (terms.num(len(right.args)),):
                raise UnreadError("the dimensions differ")
            return values.equal(vector, Value(self.value(right).term, vector.shape))
        return None

    def _doubt_unless_symmetric(self, node: Node) -> None:
        for use in occurrences([node]):
            is_matrix = len(self.kinds.shapes.of(use.family)) == 2 and use.node != tree.name("I")
            if is_matrix and not self.kinds.says(use.family, *_SYMMETRIC):
                self.obstacles.append(f"Say whether {to_text(use.node)} is symmetric.")
