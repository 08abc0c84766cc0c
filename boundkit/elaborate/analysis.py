"""Derivatives, gradients and limits. Each is computed, where the formula allows it."""

from collections.abc import Container, Sequence
from contextlib import suppress

from boundkit.elaborate import functions, naming, values
from boundkit.elaborate.context import Context, Frame, is_explicit
from boundkit.elaborate.families import Family, family_of, head_of, is_derivative, plain_letters
from boundkit.elaborate.lowering import RELATIONS
from boundkit.elaborate.quantifiers import as_relations, is_infinite
from boundkit.elaborate.values import UnreadError, Value
from boundkit.kernel.calculus import End
from boundkit.kernel.goal import RuleError
from boundkit.kernel.limits import Limits
from boundkit.logic import binders, props, terms
from boundkit.logic.differentials import Differentiation, Gradient, NoDerivativeError
from boundkit.logic.expansion import solved_for
from boundkit.logic.props import Junction, Prop, Rel, conjuncts
from boundkit.logic.signs import Signs
from boundkit.logic.terms import ZERO, Term
from boundkit.syntax.names import Spelling
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node

_ORDERS = {"differentiable": 1, "smooth": 1, "twice differentiable": 2}
_OF_CALCULUS = ("integral", "derivative", "gradient", "limit")


def _written_order(function: Node) -> int:
    return 1 + _written_order(function.args[0]) if is_derivative(function) else 0


def _order(context: Context, family: Family) -> int:
    """How many derivatives a function has everywhere, by a phrase or because they are written."""
    phrases = [
        phrase
        for phrase, _ in context.kinds.statements
        if phrase.kind == "declare" and family_of(phrase.args[0]) in (family, family.head)
    ]
    if any(map(functions.region_of, phrases)):
        return 0
    written = (_written_order(use.node.args[0]) for use in context.kinds.uses if use.family == family)
    return max([*written, *(_ORDERS.get(phrase.text, 0) for phrase in phrases)], default=0)


def note_gradients(context: Context, application: Node, family: Family) -> None:
    """Ties a function to its derivatives, if it is integrated or differentiated."""
    uses = (use for use in context.kinds.uses if use.family == family)
    if family.arguments != 1 or not any(
        binder.text in _OF_CALCULUS for use in uses for binder in use.binders
    ):
        return
    symbol = naming.callee(context, head_of(application), 1)[0]
    if len(symbol.arguments) != 1 or len(shape := symbol.arguments[0].shape) > 1:
        return
    for _ in range(_order(context, family)):
        if symbol.sort.shape:
            break
        slope = naming.gradient_of(context, symbol, shape, is_of_one=True)
        gradient = Gradient(symbol.name, slope.name, symbol.arity, len(symbol.indices), *shape)
        context.gradients.append(gradient)
        context.assume("definition", gradient.statement, application)
        symbol = slope


def slope_of_formula(context: Context, application: Node, family: Family) -> Value | None:
    """f'(u) or f''(u), where a hypothesis gives f by a formula, and u lies inside the range of that."""
    order = _written_order(application.args[0]) if family.arguments == 1 and not family.places else 0
    if not order or (function := naming.callee(context, head_of(application), 1)[0]).arity != 1:
        return None
    x = context.variable().term
    for universal in filter(None, map(binders.universal, context.universals)):
        formula = solved_for(props.statement(binders.body_at(universal, x)), function.at(x))
        edges = conjuncts(binders.membership(universal, x))
        sides = [edge.term for edge in edges if isinstance(edge, Rel) and edge.op in (">", ">=", "!=")]
        if not formula or len(sides) < len(edges) or function.sort.shape or function.arguments[0].shape:
            continue
        rules = Differentiation(x.name)
        with suppress(NoDerivativeError):
            conditions = [prop for side in sides for prop in rules.conditions(side, smooth=True)]
            conditions += [*edges, *(props.ne(side) for side in sides if x.name in side.variables)]
            for _ in range(order):
                conditions += rules.conditions(formula, smooth=True)
                formula = rules.slope(formula)
            point = {x.name: context.term(application.args[1])}
            for condition in conditions:
                _require_smooth(context, application, props.instantiate(condition, point), Frame(None))
            return Value(terms.substitute(formula, point))
    return None


def _moving_by_custom(context: Context, node: Node) -> set[str]:
    """A u beside u' varies, and so does a potential or a regret as time goes on."""
    lone = {name for name in plain_letters(node.args[0]) if not context.kinds.is_declared(Family(name))}
    written = context.kinds.nodes[0].names() if node.text == "derivative" else ()
    timed = {name for name in lone if name in ("R", "V") or Spelling.of(name).is_word}
    primed = {name for name in lone if f"{name}_prime" in written}
    return primed | timed if node.letters[0] in ("t", "T") else primed


def _refuse_hidden_dependence(context: Context, node: Node, signs: Container[str]) -> None:
    """In dy/dx, or in the limit of d/n where d = n^2, a letter varies although it is written by itself."""
    letter, inside = node.letters[0], set(node.args[0].names())
    ties = [
        set(link.names())
        for statement, prefix in context.kinds.statements
        for link in as_relations(statement)
        if link.kind == "relation"
        and link.text in signs
        and not any(letter in each.letters for each in prefix)
    ]
    moving = {letter}
    for _ in ties:
        moving = moving.union(*(names for names in ties if names & moving))
    moving |= _moving_by_custom(context, node)
    if letter not in inside or (inside & moving) - {letter}:
        raise UnreadError(f"its other letters may depend on {letter}")


def derivative(context: Context, node: Node) -> Value:
    """In a number, or as a gradient. Each entry of that is the slope along a unit vector."""
    if [clause.kind for clause in node.domain] != ["at"] or node.domain[0].text:
        raise UnreadError("it is not a two-sided derivative in one variable")
    letter, point = node.letters[0], context.value(node.domain[0].args[1])
    _refuse_hidden_dependence(context, node, ["="])
    if point.shape and node.text != "gradient":
        raise UnreadError("a derivative in a vector may be a row or a column")
    with context.within(Frame(None), {letter: point}) as at_point:
        context.value(node.args[0])
    x, step = context.variable(point.shape), context.variable().term
    with context.within(Frame(x.term), {letter: x}) as nearby:
        body = context.value(node.args[0])
        is_plain = not any(
            need.role and x.term.name in props.variables_of(need.prop) for need in nearby.needs
        )
        nearby.needs.clear()
    if (point.shape and body.shape) or not is_plain:
        raise UnreadError("the rules of differentiation do not reach it")
    rules = Differentiation(step.name, context.gradients)

    def along(entry: Term, direction: Value) -> Term:
        moved = values.mapped(lambda start, way: start + step * way, point, direction)
        return terms.substitute(entry, {x.term.name: moved.term})

    def unit(*place: Term) -> Value:
        return values.array(lambda *at: terms.mul(*map(props.holds, map(props.eq, at, place))), point.shape)

    def slope(entry: Term, *place: Term) -> Term:
        return terms.substitute(rules.slope(along(entry, unit(*place))), {step.name: ZERO})

    try:
        whole = along(values.summed(values.mapped(terms.exp, body)), context.variable(point.shape))
        for condition in rules.conditions(whole, smooth=True):
            _require_smooth(context, node, props.instantiate(condition, {step.name: ZERO}), at_point)
        if point.shape:
            return values.array(lambda *place: slope(body.term, *place), point.shape)
        return values.mapped(slope, body)
    except NoDerivativeError:
        raise UnreadError("the rules of differentiation do not reach it") from None


def _require_smooth(context: Context, node: Node, condition: Prop, at_point: Frame) -> None:
    context.require(node, condition)
    if not context.shows(condition) and not Signs([need.prop for need in at_point.needs]).shows(condition):
        context.obstacles.append(f"{to_text(node)} may exist at more points than its rules show.")


def _holds_near(known: Sequence[Prop], prop: Prop, x: Term, end: End) -> bool:
    """Whether a statement holds at every x close enough to an end."""
    cases = prop.parts if isinstance(prop, Junction) and prop.op == "or" else ()
    if fixed := [part for part in cases if x.name not in props.variables_of(part)]:
        others = props.any_of(*(part for part in cases if part != fixed[0]))
        return _holds_near([*known, props.negation(fixed[0])], others, x, end)
    limits = Limits.given(known, props.holds(prop), end.place or x)
    return limits.eventually(props.instantiate(prop, {x.name: end.near(limits.h)}))


def _slope_at(context: Context, quotient: Term, x: Term, point: Term) -> Term | None:
    """The limit of a difference quotient of functions that are differentiable everywhere."""
    rules, rise = Differentiation(x.name, context.gradients), quotient * (x - point)
    with suppress(NoDerivativeError):
        if not rules.conditions(rise, smooth=True) and terms.substitute(rise, {x.name: point}) is ZERO:
            return terms.substitute(rules.slope(rise), {x.name: point})
    return None


def limit(context: Context, node: Node) -> Term:
    """Also an upper or a lower limit, where the limit itself exists."""
    if [clause.kind for clause in node.domain] != ["at"]:
        raise UnreadError("it is not a limit in one variable")
    _refuse_hidden_dependence(context, node, RELATIONS)
    (_, place), side = node.domain[0].args, node.domain[0].text
    if is_infinite(place):
        ends = [End(None, -1 if place.kind == "infinity" else 1, is_open=True)]
    else:
        ways = {"+": [1], "-": [-1]}.get(side, [1, -1])
        ends = [End(context.term(place), way, is_open=True) for way in ways]
    x = context.variable().term
    with context.within(Frame(x), {node.letters[0]: Value(x)}) as nearby:
        body = context.term(node.args[0])
        moving = [need for need in nearby.needs if x.name in props.variables_of(need.prop)]
        fixed = [need for need in nearby.needs if need not in moving]
        nearby.needs.clear()
    context.frames[-1].needs += fixed
    known = [*context.known, *(part for frame in context.frames for part in conjuncts(frame.guard))]
    # As for x*log(x) at 0, a limit is taken from the sides on which the formula has a value.
    defined = [end for end in ends if all(_holds_near(known, need.prop, x, end) for need in moving)]
    first = next((need.prop for need in moving if need.role is None), props.TRUE)
    if not defined or not all(
        end in defined or _holds_near(known, props.negation(first), x, end) for end in ends
    ):
        return _not_found(context, node, body, "its formula is not known to have a value near the point")
    if not is_explicit(body) and (point := ends[0].place) and (slope := _slope_at(context, body, x, point)):
        return slope
    try:
        found = {end.limit(body, x.name, Limits.given(known, body, end.place or x)) for end in defined}
    except RuleError:
        return _not_found(context, node, body, "no finite limit was found")
    if len(found) > 1:
        return _not_found(context, node, body, "its limits from the two sides may differ")
    return found.pop()


def _not_found(context: Context, limit: Node, body: Term, reason: str) -> Term:
    """The limit of an arbitrary function is taken to exist. That of an explicit formula must be shown to."""
    if not is_explicit(body):
        raise UnreadError(reason)
    exists = Node("unread", (limit,), r"#0\text{ is finite}")
    context.require(limit, props.gt(naming.unread(context, exists, reason)))
    return naming.unread(context, limit, reason)
