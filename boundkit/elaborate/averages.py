"""Expectations, probabilities, variances, laws and divergences."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from boundkit.elaborate import sets, values
from boundkit.elaborate.context import Context, Frame
from boundkit.elaborate.families import Family, bare, family_of, indices_of, occurrences, plain_letters
from boundkit.elaborate.preparing import is_draw, sample_size
from boundkit.elaborate.randomness import split_given, subscripts_of
from boundkit.elaborate.symbols import NUMBER, Origin, Symbol
from boundkit.elaborate.values import UnreadError, Value
from boundkit.logic import binders, probability, props, terms
from boundkit.logic.probability import OUTCOMES
from boundkit.logic.props import Prop, all_of, ge, gt
from boundkit.logic.terms import ONE, ZERO, Term
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node

Body = Callable[[], Value]


def average(context: Context, node: Node) -> Value:
    """E, Pr, Var and Cov."""
    bodies, keys = split_given(node)
    if node.text in ("variance", "covariance"):
        return _covariance(context, node, bodies, keys)
    events = [key for key in keys if context.random.is_event(key)]
    keys = tuple(key for key in keys if key not in events)

    def body() -> Value:
        if node.text == "probability":
            return Value(props.holds(sets.event(context, bodies[0])))
        return context.value(bodies[0])

    def condition() -> Prop:
        return all_of(*(sets.event(context, event) for event in events))

    def on_event() -> Value:
        with context.within(Frame(None, met := condition())) as case:
            value = body()
        if case.is_total:
            return values.scaled(props.holds(met), value)
        return values.mapped(lambda entry: terms.choice(props.holds(met), entry, ZERO), value)

    if node.text == "expectation":
        context.assumed_to_exist.append(node)
    if not events:
        return _mean(context, node, keys, body)
    chance = _mean(context, node, keys, lambda: Value(props.holds(condition()))).number
    context.assume("domain", gt(chance), node)
    return values.scaled(1 / chance, _mean(context, node, keys, on_event))


def _covariance(context: Context, node: Node, bodies: Sequence[Node], keys: Sequence[Node]) -> Value:
    def mean(body: Node) -> Node:
        body = Node("given", (body, *keys)) if keys else body
        if node.kind == "operator":
            return tree.bind("expectation", body)
        return replace(node, text="expectation", args=(body, *node.args[1:]))

    centred = [Node("add", (body, Node("negate", (mean(body),)))) for body in bodies]
    count = len(context.assumed_to_exist)
    product = Node("multiply", tuple(centred)) if centred[1:] else Node("power", (centred[0], tree.number(2)))
    result = Value(context.term(mean(product)))
    context.assumed_to_exist[count:] = [node]
    return result


def _mean(context: Context, node: Node, keys: Sequence[Node], body: Body) -> Value:
    if is_draw(node):
        if keys:
            raise UnreadError("a draw is conditioned on a variable")
        return _drawn(context, node.domain, body)
    is_plain = context.random.is_plain(node)
    law, only = _named_law(context, node), _averaged_letters(context, node, keys) if is_plain else None
    unstated = None if is_plain or law is not OUTCOMES else _unstated_law(context, node)

    def key() -> Term | None:
        parts = [context.value(each).term for each in keys]
        parts += [unstated(context.outcome)] if unstated else []
        return probability.jointly(*parts) if parts[1:] else next(iter(parts), None)

    (w, frame), cell = context.drawn_from(law), key()
    with context.within(frame), context.at_outcome(w, only):
        inside, own = body(), key()
    if own is None or cell is None:
        return values.mapped(lambda entry: terms.bind("mean", w.name, entry, law), inside)
    return values.mapped(lambda entry: terms.bind("conditional", w.name, entry, own, law, cell), inside)


def _averaged_letters(context: Context, node: Node, keys: Sequence[Node]) -> list[str] | None:
    """E_sigma averages over sigma alone. None stands for all that is random."""
    letters = [family.base for subscript in subscripts_of(node) if (family := family_of(subscript))]
    for subscript in subscripts_of(node):
        # The i of E_{sigma_i} stands for every index if the body runs over it, and else for one.
        running = {x for part in node.args[0].walk() for x in part.letters}.difference(context.letters)
        running -= {*plain_letters(node.args[0])}
        indices = (i for i in indices_of(subscript) if i.kind in ("name", "number", "add"))
        is_one = any(running.isdisjoint(i.names()) for i in indices)
        members = {use.node for use in occurrences(node.args[:1]) if use.family == family_of(subscript)}
        if is_one and not members <= {*subscripts_of(node)}:
            raise UnreadError(f"it may average over {to_text(subscript)} alone")
    inside = {use.family for use in occurrences(node.args[:1]) if use.family.base not in context.letters}
    others = {family for family in inside if context.random.varies(family) and family.base not in letters}
    if not letters or not others:
        return None
    if keys or not all(context.random.is_independent(letters, family) for family in others):
        raise UnreadError(f"{' and '.join(letters)} is not known to be independent of the rest")
    return letters


def _named_law(context: Context, node: Node) -> Term:
    """The P of E_P[X], which is a law on the outcomes that X is a function of."""
    subscripts = subscripts_of(node)
    if len(subscripts) != 1 or family_of(subscripts[0]) not in context.kinds.laws:
        return OUTCOMES
    law, x = context.term(subscripts[0]), context.variable().term
    context.obstacles.append(f"Say what is drawn from which law in {to_text(node)}.")
    context.assume("kind", binders.for_all(x.name, binders.member(x, law), binders.member(x, OUTCOMES)))
    return law


def _unstated_law(context: Context, node: Node) -> Callable[[Term], Term]:
    """E_t or E_theta is a mean over some outcomes: those at which this unknown key is as at the present one.

    The key depends on the present outcome too, so that the tower rule does not hold of it.
    """
    subscripts = subscripts_of(node)
    arguments = [*(context.value(subscript).term for subscript in subscripts), context.outcome]
    # E_x and E_y differ even where x = y, since each may bind its letter.
    running = {*context.letters, *context.kinds.whole_letters}
    letters = tuple(
        each.text if each.kind == "name" and each.text not in running else "" for each in subscripts
    )
    written = Node("tuple", tuple(tree.name(f"#{n}") for n in range(len(letters))))
    symbol = context.made(
        ("key", letters),
        "key",
        lambda name: Symbol(
            name,
            written if letters[1:] else written.args[0],
            arguments=(NUMBER,) * len(arguments),
            is_random=True,
            origin=Origin("unread"),
            is_known=False,
        ),
    )
    context.obstacles.append(f"Say what is drawn from which law in {to_text(node)}.")
    return lambda outcome: symbol.at(*arguments, outcome)


def _drawn(context: Context, clauses: Sequence[Node], body: Body) -> Value:
    if not clauses:
        return body()
    if clauses[0].kind != "draw":
        raise UnreadError("it both draws a letter and averages over something else")
    subject, written = clauses[0].args
    members = subject.args if subject.kind == "tuple" else (subject,)
    if any(member.kind != "name" for member in members):
        raise UnreadError("what it draws is not a letter")
    is_interval = bare(written).text == "uniform" and len(bare(written).args) == 2
    indices = (index for use in context.kinds.uses for index in indices_of(use.node))
    if is_interval and (subject.text in tuple("ijk") or subject in indices):
        raise UnreadError(f"{subject.text} may be drawn from the whole numbers only")
    shapes = [context.sizes(context.kinds.shapes.of(Family(member.text))) for member in members]
    law = law_of(context, written, is_of_numbers=shapes == [()])
    x, frame = context.drawn_from(law)
    count = terms.num(len(members))
    letters = {
        member.text: Value(terms.at(x, terms.num(n), count) if subject.kind == "tuple" else x, shape)
        for n, (member, shape) in enumerate(zip(members, shapes, strict=True), 1)
    }
    with context.within(frame, letters):
        inside = _drawn(context, clauses[1:], body)
    return values.mapped(lambda entry: terms.bind("mean", x.name, entry, law), inside)


def law_of(context: Context, node: Node, is_of_numbers: bool = True) -> Term:
    node = bare(node)
    if size := sample_size(node):
        return probability.sample(law_of(context, node.args[0]), *context.sizes([size]))
    if family_of(node):
        return context.term(node)
    names = probability.NAMED_LAWS.get(node.text) if node.kind == "operator" else None
    if names is None or len(names) != len(node.args) or not is_of_numbers:
        raise UnreadError(f"the law {to_text(node)} is not known")
    if node.text == "normal" and "I" in node.args[1].names():
        raise UnreadError("its I may be an identity matrix")
    parameters = list(map(context.term, node.args))
    context.require(node, _parameter_range(node.text, *parameters))
    return probability.named_law(node.text, *parameters)


def _parameter_range(law: str, *parameters: Term) -> Prop:
    *others, last = parameters
    match law:
        case "bernoulli" | "binomial":
            return all_of(*map(props.is_integer, others), *map(ge, parameters), ge(1, last))
        case "uniform":
            return gt(last, others[0])
    return gt(last) if law == "exponential" else ge(last)


def divergence(context: Context, node: Node) -> Term:
    """KL and TV. That KL(P || Q) is finite says that P has a density with respect to Q."""
    if any(context.kinds.shapes.of(family) for arg in node.args if (family := family_of(arg))):
        return _of_vectors(context, node)
    first, second = (law_of(context, arg) for arg in node.args)
    if node.text == "TV":
        return _total_variation(context, node, first, second)
    if all(family_of(bare(arg)) for arg in node.args):
        context.assume("law", probability.is_dominated(first, second), node)
        context.assumed_to_exist.append(node)
    else:
        context.require(node, probability.is_dominated(first, second))
    x = context.variable().term
    return terms.bind("mean", x.name, terms.log(probability.density(first, second, x)), first)


def _of_vectors(context: Context, node: Node) -> Term:
    """Of two probability vectors, with 0 log 0 = 0."""
    if not all(
        (family := family_of(arg)) and context.kinds.says(family, "probability vector") for arg in node.args
    ):
        raise UnreadError("it is not known to be between laws")
    p, q = map(context.value, node.args)
    if node.text == "TV":
        return values.summed(values.mapped(lambda a, b: abs(a - b), p, q)) / 2
    is_dominated = values.mapped(lambda a, b: props.holds(props.any_of(gt(b), props.eq(a))), p, q)
    context.assume("domain", values.everywhere(props.statement, is_dominated), node)
    return values.summed(
        values.mapped(lambda a, b: terms.choice(props.holds(gt(a)), a * terms.log(a / b), ZERO), p, q)
    )


def _total_variation(context: Context, node: Node, first: Term, second: Term) -> Term:
    divergences = {part.args for each in context.kinds.nodes for part in each.walk() if part.text == "KL"}
    x = context.variable().term
    for law, base, written in ((first, second, node.args), (second, first, node.args[::-1])):
        if written in divergences and all(family_of(bare(arg)) for arg in written):
            context.assume("law", probability.is_dominated(law, base), node)
            return terms.bind("mean", x.name, abs(probability.density(law, base, x) - ONE), base) / 2
    half = Node("divide", (Node("add", node.args), tree.number(2)))
    base = context.derived(Origin("mixture", values.listed(terms.in_order([first, second]))), half).term
    context.assume(
        "definition", all_of(*(probability.is_dominated(law, base) for law in (first, second))), node
    )
    gap = probability.density(first, base, x) - probability.density(second, base, x)
    return terms.bind("mean", x.name, abs(gap), base) / 2
