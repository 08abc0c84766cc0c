"""What each hypothesis in words says, as a statement about terms."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

from boundkit.elaborate import functions, independence, linear, naming, sets, values
from boundkit.elaborate.context import Context, Frame, everywhere_in, provided
from boundkit.elaborate.families import family_of, indices_of, is_binder, occurrences, subjects_of
from boundkit.elaborate.premises import Role
from boundkit.elaborate.preparing import OF_FUNCTIONS
from boundkit.elaborate.shape_table import MEMBERS
from boundkit.elaborate.symbols import Property, Symbol
from boundkit.elaborate.values import UnreadError
from boundkit.logic import binders, probability, props, terms
from boundkit.logic.props import TRUE, Prop, all_of, ge
from boundkit.syntax import tree
from boundkit.syntax.node_kinds import WITH_CONSTANT
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node

_OF_MATRICES = ("symmetric", "positive semidefinite", "positive definite")
_OF_LAWS = (*independence.JOINT, "independent of", "measurable", "filtration", "density")
# "X_t is F_t-measurable", in a claim about one t, says nothing of X_{t+1}.
_AT_ONE_INDEX = ("measurable", "sub-gaussian", "subgradient", "independent of")
_LAST_INDICES = frozenset("TNK")  # A phrase about f_T is about the last member alone.


def hypothesis(context: Context, node: Node, prefix: Sequence[Node]) -> tuple[Prop, Role]:
    """The meaning of one statement under the "for all"s in `prefix`, and its role among the premises."""
    if node.kind == "declare" and node.text == "filtration":
        return independence.is_filtration(context, node.args[0]), "law"
    if node.kind == "declare" and node.text in independence.JOINT and not _is_index_by_index(node, prefix):
        return independence.joint_phrase(context, node, prefix), "law"
    if node.kind == "declare" and node.text in independence.JOINT:
        context.obstacles.append(f"'{to_text(node)}' may be meant at each index, or of all members together.")
    roles: list[Role] = ["stated"]

    def meaning(quantifiers: Sequence[Node], _: Node | None = None) -> Prop:
        if quantifiers:
            return sets.quantifier(
                context, quantifiers[0], partial(meaning, quantifiers[1:]), is_hypothesis=True
            )
        if node.kind not in ("declare", "draw"):
            return context.statement(node)
        prop = unfolded(context, node, _siblings(context, node, prefix))
        roles.append(_recorded(context, node))
        return prop

    if node.kind in ("declare", "draw"):
        node, quantifiers = _with_family(context, node, prefix)
        return meaning(quantifiers), roles[-1]
    return meaning(prefix), "stated"


def _is_index_by_index(phrase: Node, prefix: Sequence[Node]) -> bool:
    """Whether a phrase may relate only the variables at one value of its indices, as of X_i and Y_i."""
    members = phrase.args[0].args if phrase.args[0].kind == "tuple" else phrase.args[:1]
    each = [{letter for index in indices_of(member) for letter in index.names()} for member in members]
    letters, bound = set[str]().union(*each), {letter for binder in prefix for letter in binder.letters}
    families = [family_of(member) for member, own in zip(members, each, strict=True) if own]
    # "X_i, X_j" are a pair. "X_i, Y for all i" and "X_{t,a} for all a" leave several variables at each value.
    is_pair = len(set(families)) < len(families)
    leaves_several = letters & bound and any(own != letters & bound for own in each)
    if phrase.text != "rademacher" and (is_pair or leaves_several):
        return True
    is_shared = sum(map(len, each)) > len(letters)
    return is_shared and (phrase.text == "same law" or (phrase.text == "independent" and bool(prefix)))


def _with_family(context: Context, phrase: Node, prefix: Sequence[Node]) -> tuple[Node, list[Node]]:
    """A phrase about X_i is about each X_i."""
    subject = phrase.args[0]
    if is_binder(subject, "tuple"):
        phrase = Node(phrase.kind, (subject.args[0], *phrase.args[1:]), phrase.text)
        return phrase, [*prefix, tree.bind("forall", phrase, subject.letters, *subject.domain)]
    about = [*(subject.args if subject.kind == "tuple" else [subject])]
    if phrase.text == "independent of":
        about.append(phrase.args[1])
        if len({frozenset(tree.product(indices_of(each)).names()) for each in about}) > 1:
            context.obstacles.append(f"'{to_text(phrase)}' may be meant of each member, or of all together.")
    bound = {letter for quantifier in prefix for letter in quantifier.letters}
    letters = {letter for each in about for index in indices_of(each) for letter in index.names()} - bound
    if phrase.text in independence.JOINT and len(about) == 1:
        letters = set()  # The other indices tell the members of each family apart.
    fixed = letters.intersection(context.kinds.nodes[0].names() if phrase.text in _AT_ONE_INDEX else ())
    if fixed := fixed | letters & _LAST_INDICES:
        letters -= fixed
        if any(
            use.family == family_of(subject) and use.node != subject
            for use in occurrences(context.kinds.nodes[:1])
        ):
            context.obstacles.append(f"Say whether '{to_text(phrase)}' for all {', '.join(sorted(fixed))}.")
    return phrase, [*prefix, tree.bind("forall", phrase, sorted(letters))] if letters else [*prefix]


def _siblings(context: Context, phrase: Node, prefix: Sequence[Node]) -> list[Node]:
    """All that is said of the same subject, for the same indices."""

    def ranges(quantifiers: Sequence[Node]) -> list[Node]:
        return [clause for quantifier in quantifiers for clause in quantifier.domain]

    return [
        other
        for other, around in context.kinds.statements
        if other.kind == "declare" and other.args[0] == phrase.args[0] and ranges(around) == ranges(prefix)
        if [each.letters for each in around] == [each.letters for each in prefix]
    ]


def _is_sequence(context: Context, phrase: Node) -> bool:
    """Whether a monotone thing is a sequence, and no function."""
    family = family_of(phrase.args[0])
    is_applied = any(use.family.head == family and use.family.arguments for use in context.kinds.uses)
    return bool(family and family.places) and not is_applied and phrase.text.startswith("non")


def _recorded(context: Context, phrase: Node) -> Role:
    """Notes an adjective in the table of symbols, where it is one that an instance can be built to have."""
    subject, adjective = phrase.args[0], phrase.text
    if phrase.kind == "draw" or adjective in _OF_LAWS:
        return "law"
    symbol: Symbol | None = None
    if adjective in OF_FUNCTIONS - {"function"} and not _is_sequence(context, phrase):
        symbol = naming.callee(context, subject, 1)[0]
    elif adjective in (*_OF_MATRICES, "sub-gaussian", "convex set", "closed"):
        symbol = naming.symbol_of(context, subject)
    elif adjective in ("set", "finite", "set of functions", "possibly empty"):
        return "kind"
    if symbol is None:
        return "stated"
    constant = None
    if adjective in (*WITH_CONSTANT, "sub-gaussian"):
        indices = [context.value(index).term for index in indices_of(subject)] if symbol.indices else []
        names = [index.name if index.name.startswith("%") else context.fresh() for index in indices]
        constant = binders.function(names, context.term(phrase.args[1]))
        if not constant.variables <= context.symbols.keys():
            return "stated"
    naming.add_property(context, symbol, Property(adjective, constant, phrase))
    return "property"


def unfolded(context: Context, phrase: Node, siblings: Sequence[Node] = ()) -> Prop:
    subject, adjective = phrase.args[0], phrase.text
    if phrase.kind == "draw":
        return independence.has_law(context, phrase)
    if adjective in OF_FUNCTIONS - {"function"}:
        if _is_sequence(context, phrase):
            return functions.is_monotone_sequence(context, phrase)
        return functions.Function(context, subject, siblings).unfolded(phrase)
    match adjective:
        case "subgradient":
            return functions.is_subgradient(context, phrase)
        case "independent" | "iid" | "same law":
            joint = independence.joint_phrase(context, phrase, ())
            return provided(_are_distinct(context, subjects_of(phrase)), joint)
        case "independent of":
            both = probability.independent(*(independence.variable_of(context, each) for each in phrase.args))
            return provided(_are_distinct(context, phrase.args), both)
        case "measurable":
            return independence.is_measurable(context, *phrase.args)
        case "sub-gaussian":
            return independence.is_sub_gaussian(context, *phrase.args)
        case "density":
            return independence.has_density(context, phrase)
        case "set" | "set of functions" | "finite" | "convex set":
            return _of_set(context, subject, adjective)
        case "probability vector":
            vector = context.value(subject)
            return all_of(values.everywhere(ge, vector), props.eq(values.summed(vector), 1))
        case "symmetric":
            return linear.is_symmetric(context.value(subject))
        case "positive semidefinite" | "positive definite":
            matrix = context.value(subject)
            return all_of(
                linear.is_symmetric(matrix), values.is_positive(matrix, adjective == "positive definite")
            )
    if not context.is_assuming:
        raise UnreadError("it names a kind, which is no claim")
    return TRUE


def _are_distinct(context: Context, members: Sequence[Node]) -> Prop:
    """Nobody means X_i to be independent of X_j where i = j."""
    differ = (
        props.any_of(*map(props.ne, *(map(context.term, indices_of(each)) for each in pair)))
        for pair in combinations(members, 2)
        if indices_of(pair[0]) and family_of(pair[0]) == family_of(pair[1])
    )
    return all_of(*differ) if context.is_assuming else TRUE


def _of_set(context: Context, subject: Node, adjective: str) -> Prop:
    family, collection = family_of(subject), context.term(subject)
    shape = context.sizes(context.kinds.shapes.of(family, MEMBERS)) if family else ()
    x, y, t = context.variable(shape), context.variable(shape), context.variable().term
    has_member = binders.exists(x.term.name, TRUE, binders.member(x.term, collection))
    size = binders.size(collection)
    counted = all_of(props.gt(size), ge(size, 1))
    if family and context.kinds.says(family, "possibly empty"):
        has_member, counted = TRUE, ge(size)
    if adjective == "finite":
        return all_of(has_member, binders.is_finite_set(collection), counted)
    if adjective != "convex set":
        return has_member
    between = values.mapped(lambda a, b: terms.add(t * a, (1 - t) * b), x, y)
    is_convex = everywhere_in(Frame(t, all_of(ge(t), ge(1, t))), binders.member(between.term, collection))
    for point in (y, x):
        is_convex = binders.for_all(point.term.name, binders.member(point.term, collection), is_convex)
    return all_of(has_member, is_convex)
