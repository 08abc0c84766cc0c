"""Products and powers of vectors and matrices, and projections."""

from functools import reduce

from boundkit.elaborate import naming, values
from boundkit.elaborate.context import Context, array_sort
from boundkit.elaborate.families import bare, family_of
from boundkit.elaborate.symbols import Origin, Symbol
from boundkit.elaborate.values import UnreadError, Value
from boundkit.logic import binders, props, terms
from boundkit.logic.props import TRUE, Prop, all_of, ge, gt
from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.tree import Node

_MAX_POWER = 8


def _may_be_array(node: Node) -> bool:
    """An unread term, or one such as diag(v) or exp(t A), may be a matrix."""
    family = family_of(node)
    if family:
        return bool(family.arguments) and Spelling.of(family.base).is_word
    if (node.kind, node.text) == ("call", "exp"):
        return not {"A", "B", "H", "M", "Q"}.isdisjoint(node.names())
    is_linear = node.kind in ("add", "negate", "multiply", "defined", "power", "divide")
    return node.kind == "unread" or (is_linear and any(map(_may_be_array, node.args)))


def product(context: Context, node: Node) -> Value:
    factors = list(map(context.value, node.args))
    arrays = [factor for factor in factors if factor.shape]
    numbers = terms.mul(*(factor.term for factor in factors if not factor.shape))
    if not arrays:
        return Value(numbers)
    if any(_may_be_array(arg) and not factor.shape for arg, factor in zip(node.args, factors, strict=True)):
        raise UnreadError("a factor may be a matrix")
    if node.note == "dot" and len(arrays) == 2 and all(len(a.shape) == 1 and not a.is_row for a in arrays):
        return Value(numbers * values.inner(*arrays))
    result = arrays[0]
    for factor in arrays[1:]:
        if len(result.shape) == 1 and not result.is_row and not factor.is_row:
            raise UnreadError("a vector is multiplied by another")
        result = values.product(result, factor)
    return values.scaled(numbers, result)


def power(context: Context, node: Node, base: Value) -> Value:
    if len(base.shape) == 1 and node.args[1] == tree.name("T"):
        return values.transposed(base)
    order, exponent = base.order, context.term(node.args[1])
    if exponent.op != "num" or exponent.value.q > 2 or abs(exponent.value) > _MAX_POWER:
        return naming.unread_array(context, node, base.shape, "only small powers and square roots are known")
    is_definite = _says(context, node.args[0], "positive definite")
    if exponent.value.q == 2:
        base = _root(
            context, node, base, is_definite or _says(context, node.args[0], "positive semidefinite")
        )
    if exponent.value < 0:
        base = _inverse(context, node, base, is_definite)
    count = abs(int(exponent.value.p))
    return reduce(values.product, [base] * count) if count else values.identity(order)


def _says(context: Context, node: Node, adjective: str) -> bool:
    """Whether a phrase says so of a matrix, with no range of indices beside it."""
    family = family_of(bare(node))
    return any(
        (statement.kind, statement.text) == ("declare", adjective) and family_of(statement.args[0]) == family
        for statement, prefix in context.kinds.statements
        if family and not any(quantifier.domain for quantifier in prefix)
        if all(index.kind == "name" for index in statement.args[0].args[1:])
    )


def is_symmetric(matrix: Value) -> Prop:
    return values.equal(matrix, values.transposed(matrix))


def _inverse(context: Context, node: Node, matrix: Value, is_definite: bool) -> Value:
    if rows := values.explicit_rows(matrix):
        determinant, span = values.determinant(rows), range(len(rows))
        context.require(node, props.ne(determinant))
        return values.from_rows([[values.cofactor(rows, j, i) / determinant for j in span] for i in span])
    written = Node("power", (node.args[0], tree.number(-1)))
    inverse = context.derived(Origin("inverse", matrix.term), written, matrix.shape)
    x = context.variable(matrix.shape[:1])
    image = values.product(matrix, x)
    exists = binders.for_all(x.term.name, gt(values.inner(x, x)), gt(values.inner(image, image)))
    products = (values.product(matrix, inverse), values.product(inverse, matrix))
    facts = all_of(*(values.equal(each, values.identity(matrix.order)) for each in products))
    if is_definite:
        facts = all_of(facts, is_symmetric(inverse), values.is_positive(inverse, is_strict=True))
    context.assume_if(node, TRUE if is_definite else exists, "definition", facts)
    return inverse


def _root(context: Context, node: Node, matrix: Value, is_semidefinite: bool) -> Value:
    def is_positive(value: Value) -> Prop:
        return all_of(is_symmetric(value), values.is_positive(value, is_strict=False))

    root = context.derived(Origin("root", matrix.term), tree.call("sqrt", node.args[0]), matrix.shape)
    facts = all_of(is_positive(root), values.equal(values.product(root, root), matrix))
    context.assume_if(node, TRUE if is_semidefinite else is_positive(matrix), "definition", facts)
    return root


def projection(context: Context, node: Node) -> Value:
    """The nearest point of a closed convex set: no point of the set makes an acute angle there."""
    if not (_says(context, node.args[0], "closed") and _says(context, node.args[0], "convex set")):
        raise UnreadError("its set is not said to be closed and convex")
    collection, x = context.term(node.args[0]), context.value(node.args[1])
    if collection.op != "var":
        raise UnreadError("its set varies")
    written, sort = tree.operator("projection", node.args[0], tree.name("#0")), array_sort(x.shape)
    origin = Origin("projection", collection)
    symbol = context.made(
        origin, "projection", lambda name: Symbol(name, written, sort, arguments=(sort,), origin=origin)
    )
    nearest, y = Value(symbol.at(x.term), x.shape), context.variable(x.shape)
    angle = values.inner(values.difference(x, nearest), values.difference(y, nearest))
    is_obtuse = binders.for_all(y.term.name, binders.member(y.term, collection), ge(0, angle))
    context.assume("definition", all_of(binders.member(nearest.term, collection), is_obtuse), node)
    return nearest
