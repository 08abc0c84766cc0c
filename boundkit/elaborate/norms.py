"""Norms: the Euclidean one, those that a subscript names, and any norm at all."""

from collections.abc import Callable

from boundkit.elaborate import binding, naming, values
from boundkit.elaborate.context import Context, Need, array_sort
from boundkit.elaborate.families import Family, family_of, occurrences
from boundkit.elaborate.preparing import OF_FUNCTIONS
from boundkit.elaborate.symbols import NUMBER, Origin, Symbol
from boundkit.elaborate.values import UnreadError, Value
from boundkit.logic import binders, props, terms
from boundkit.logic.props import TRUE, Prop, all_of, eq, ge, gt
from boundkit.logic.terms import HALF, MINUS_ONE, ONE, Term
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node


def norm(context: Context, node: Node) -> Term:
    uses = occurrences(node.args[:1])
    if any(context.kinds.says(use.family, *OF_FUNCTIONS) and not use.family.arguments for use in uses):
        raise UnreadError("it is the norm of a function")
    value = context.value(node.args[0])
    subscript = node.args[1] if node.args[1:] else None
    name = subscript.text if subscript and subscript.kind in ("constant", "number") else ""
    if not value.shape:
        raise UnreadError("it is not the norm of a vector")
    if name == "frobenius":
        return values.length(value)
    if len(value.shape) == 2:
        if name not in ("operator", "2"):
            return _seminorm(context, node, value)
        x = context.variable(value.shape[1:])
        image = values.length(values.product(value, x))
        largest = binders.supremum(x.term.name, ge(1, values.inner(x, x)), image)
        context.assume("existence", props.statement(terms.finite(largest)), node)
        binding.attained(context, node, x, largest)
        return largest
    value = Value(value.term, value.shape)
    if subscript is None or name == "dual":
        return length(context, value, is_dual=name == "dual")
    if subscript.kind == "infinity":
        i = context.variable()
        inside = binders.between(i.term, ONE, value.shape[0])
        return binders.supremum(i.term.name, inside, abs(value.entry(i.term)))
    if any(_names_space(context, part) for part in subscript.walk()):
        return _seminorm(context, node, value)
    return _with_parameter(context, node, value, context.value(subscript))


def _names_space(context: Context, label: Node) -> bool:
    """H^1 and L^2 are no powers of a matrix, and ell^0 is not 1."""
    if label.kind != "power" or label.args[1].kind != "number":
        return False
    letter = label.args[0].text
    return letter in (*"CHLW", "ell") and not context.kinds.is_declared(Family(letter))


def _with_parameter(context: Context, node: Node, vector: Value, parameter: Value) -> Term:
    """The norm that a matrix gives, or the p-norm."""
    if parameter.shape:
        form = values.quadratic_form(parameter, vector)
        if (family := family_of(node.args[1])) and not _is_described(context, family):
            context.obstacles.append(f"Say whether {family.base} is positive semidefinite.")
        if any(context.kinds.is_declared(use.family) for use in occurrences(node.args[1:])):
            context.require(node, ge(form))
        else:
            context.assume("domain", ge(form), node)  # That it gives a norm is all that is said of it.
        return form**HALF
    p = parameter.term
    if p is terms.num(2):
        return values.length(vector)
    is_read = all(part.kind != "unread" for part in node.args[1].walk())
    is_exponent = p.op == "num" or (is_read and set(node.args[1].names()) <= set("pqr"))
    if not is_exponent:
        return _seminorm(context, node, vector)
    if context.shows(ge(0, p)):
        raise UnreadError("its subscript is not known to be a positive exponent")
    context.assume("domain", gt(p), node)
    if not context.shows(ge(p, 1)) and not context.shows(gt(1, p)):
        context.obstacles.append(f"Say whether {to_text(node.args[1])} >= 1.")
    return values.summed(values.mapped(lambda entry: abs(entry) ** p, vector)) ** (p**MINUS_ONE)


def _seminorm(context: Context, node: Node, value: Value) -> Term:
    """Of a norm that is not named exactly, only homogeneity and the triangle inequality are known."""
    label = node.args[1] if node.args[1:] else tree.name("")
    is_moment = any(map(context.random.varies, (use.family for use in occurrences([node]))))
    exponent = label.args[1] if label.kind == "power" else tree.number(1)
    is_quasi = exponent.kind == "divide" or context.shows(gt(1, context.term(exponent)))  # As L^(1/2) is.
    if is_moment or is_quasi or "psi" in to_text(label).lower() or label == tree.number(0):
        raise UnreadError("it is not said which norm is meant")
    is_fixed = label.kind in ("constant", "infinity") or (not label.text and label.kind == "name")
    # The label L^2 L^4 is no product.
    is_term = label.kind != "multiply" and exponent != tree.number(0) and not _names_space(context, label)
    index = terms.ZERO if is_fixed else context.term(label) if is_term else naming.unread(context, label, "")

    def made(name: str) -> Symbol:
        which = context.variable().term
        laws = _laws(context, value.shape, lambda x: terms.apply(name, which, x.term))
        context.frames[0].needs += [Need(_for_all(law, which), None, "definition") for law in laws]
        subscript = node.args[1:] if is_fixed else [tree.name("#0")]
        written = tree.operator("norm", tree.name("#1"), *subscript)
        arguments = (NUMBER, array_sort(value.shape))
        return Symbol(name, written, NUMBER, arguments=arguments, origin=Origin("unread"), is_known=False)

    context.obstacles.append(f"It is not said which norm {to_text(node)} is.")
    size = context.made(("seminorm", value.shape, label if is_fixed else None), "norm", made).at(
        index, value.term
    )
    context.assume("kind", ge(size), node)
    return size


def _for_all(claim: Prop, *variables: Term) -> Prop:
    for variable in reversed(variables):
        claim = binders.for_all(variable.name, TRUE, claim)
    return claim


def _laws(context: Context, shape: tuple[Term, ...], size: Callable[[Value], Term]) -> list[Prop]:
    x, y, c = context.variable(shape), context.variable(shape), context.variable().term
    return [
        _for_all(ge(size(x)), x.term),
        _for_all(eq(size(values.scaled(c, x)), abs(c) * size(x)), c, x.term),
        _for_all(ge(size(x) + size(y), size(values.mapped(terms.add, x, y))), x.term, y.term),
        _for_all(ge(size(x) + size(y), size(values.difference(x, y))), x.term, y.term),
    ]


def _is_described(context: Context, matrix: Family) -> bool:
    """Whether more is said of a matrix than that it is one, or is symmetric."""
    statements = (node for node, _ in context.kinds.statements if node.text not in ("matrix", "symmetric"))
    return any(use.family == matrix for use in occurrences(s for s in statements if s.kind != "member"))


def length(context: Context, value: Value, is_dual: bool = False) -> Term:
    """The norm of the scope, which is Euclidean unless a phrase or a dual norm says otherwise."""
    if not context.kinds.has_any_norm or not value.shape:
        return values.length(value)
    return _any_norm(context, value.shape, is_dual).at(value.term)


def _any_norm(context: Context, shape: tuple[Term, ...], is_dual: bool) -> Symbol:
    def made(name: str) -> Symbol:
        x, y = context.variable(shape), context.variable(shape)

        def size(vector: Value) -> Term:
            return terms.apply(name, vector.term)

        laws = _laws(context, shape, size)
        laws.insert(1, _for_all(props.any_of(gt(size(x)), eq(values.inner(x, x))), x.term))
        origin = Origin("norm")
        if is_dual:
            primal = _any_norm(context, shape, is_dual=False)
            laws.append(_for_all(ge(size(x) * primal.at(y.term), abs(values.inner(x, y))), x.term, y.term))
            origin = Origin("dual norm", terms.var(primal.name))
        context.assume("definition", all_of(*laws))
        written = tree.operator(
            "norm", tree.name("#0"), *([Node("constant", text="dual")] if is_dual else [])
        )
        return Symbol(name, written, NUMBER, arguments=(array_sort(shape),), origin=origin)

    if not any(statement.text in ("norm", "dual norm") for statement, _ in context.kinds.statements):
        context.obstacles.append("Say that ||.|| is a norm, and ||.||_* its dual.")
    return context.made(("norm", shape, is_dual), "norm", made)
