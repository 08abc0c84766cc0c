"""The last pass of both readers: what can be settled only once a whole formula has been read."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

from boundkit.syntax import tree
from boundkit.syntax.domains import spelled_out
from boundkit.syntax.ellipses import DOTS, unclear
from boundkit.syntax.node_kinds import EXTREMES
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import Usage

_ORDER_SIGNS = ("lesssim", "gtrsim", "asymp")
_HOLD_STATEMENTS = ("and", "or", "not", "implies", "iff", "provided", "remarked", "bind", "given", "cases")
_HOLD_ANYTHING = ("operator", "unread", "declare", "member", *_HOLD_STATEMENTS)
_HOLD_INFINITY = ("set", "range", "at", "operator", "unread")


def finished(items: Sequence[Node], usage: Usage) -> tuple[Node, ...]:
    outside = {letter for item in items for letter in _without_pairs(item).names()}
    done = [spelled_out(_settled(item, frozenset(), outside, usage)) for item in items]
    for item in done:
        _refuse_misplaced(item, None)
        _refuse_problem_statement(item, usage)
        _refuse_alternatives(item)
    return tuple(done)


def _refuse_alternatives(item: Node) -> None:
    """The conditions "x < -1, x > 1" are not meant to hold together, nor "if x >= 0" and "if x <= 0"."""
    lists = [(part.args[1:], True) for part in item.walk() if part.kind == "provided"]
    sides = (arg for part in item.walk() if part.kind in ("cases", "iff") for arg in part.args)
    lists += [(side.args, False) for side in sides if side.kind == "and"]
    for conditions, may_touch in lists:
        relations = [each for each in conditions if each.kind == "relation"]
        for one, other in permutations(dict.fromkeys(relations), 2):
            low, high = _numeral(one.args[1]), _numeral(other.args[1])
            if one.args[0] != other.args[0] or low is None or high is None:
                continue
            are_opposite = one.text + other.text == "==" or (one.text[0], other.text[0]) == ("<", ">")
            if are_opposite and (low < high or (low == high and may_touch)):
                raise Refusal(r"these may be alternatives. Write \text{or}, or use cases", other.place)


def _numeral(node: Node) -> Fraction | None:
    size = node.args[0] if node.kind == "negate" else node
    return tree.value_of(size) * (1 if size is node else -1) if size.kind == "number" else None


def _refuse_problem_statement(item: Node, usage: Usage) -> None:
    """In "min_x f(x) = g(x)" and "max_x f(x) = 2 subject to x <= 1", the last x belongs to the extreme."""
    claim, *conditions = item.args if item.kind == "provided" else [item]
    constrained = {x for each in conditions if each.text != "=" for x in lone_letters(each)}
    for side in claim.args if claim.kind == "relation" else ():
        if side.kind != "bind" or side.text not in EXTREMES:
            continue
        is_named = side.args[0].kind == "apply" and claim.text == "=" and usage.is_lenient
        stray = lone_letters(claim) if is_named else constrained - lone_letters(claim)
        if letters := stray.intersection(side.letters):
            raise Refusal(
                f"{min(letters)} stands outside the {side.text} over it. Put constraints below {side.text}, "
                "and define its function separately",
                side.place,
            )


def lone_letters(node: Node) -> set[str]:
    """The free letters, but not the x of x_t."""
    bare = node.rewrite(lambda part: Node("tuple", part.args[1:]) if part.kind == "indexed" else part)
    return set(bare.replace_outermost(_without_remarks).names())


def _without_pairs(node: Node) -> Node:
    return node.replace_outermost(lambda part: tree.number(0) if part.note == "pair" else None)


def _settled(node: Node, bound: frozenset[str], outside: set[str], usage: Usage) -> Node:
    if node.note == "pair":
        node = _pair(node, bound, outside)
    elif node.note == "reaching" and usage.is_lenient and node.text.startswith("arg"):
        pass  # Nobody adds a term in the letter to the point that attains an extreme.
    elif node.note == "reaching" and (bound | outside).intersection(node.letters):
        raise Refusal(
            f"it is unclear how far this {node.text} reaches, since {node.letters[0]} stands outside too. "
            "Put brackets around what it acts on",
            node.place,
        )
    elif node.kind == "unread" and r"\text" in node.text:
        # Words such as "the ith arm" may speak of any letter that is bound around them.
        return replace(node, args=(*node.args, *map(tree.name, sorted(bound.difference(node.names())))))
    inside = bound.union(node.letters)
    return tree.with_args(node, [_settled(arg, inside, outside, usage) for arg in node.args])


def _pair(node: Node, bound: frozenset[str], outside: set[str]) -> Node:
    """Under i != j or i < j, a letter that stands outside the binder is not one that it runs over."""
    body, _, clause, *constraints = node.args
    left, right = (side.text for side in clause.args)
    indices = {index.text for part in body.walk() if part.kind == "indexed" for index in part.args[1:]}
    if left in bound and right not in bound and right in body.names():
        letters = [right]
    elif right in indices and right not in bound | outside and left.islower() and left < right:
        letters = [left, right]
    else:
        letters = [left]
    return replace(tree.bind(node.text, body, letters, clause, *constraints), place=node.place)


def _refuse_misplaced(node: Node, parent: Node | None) -> None:
    if node == DOTS and not (parent and parent.kind == "unread"):
        raise unclear(node.place)
    if node.kind == "infinity" and not (parent and parent.kind in _HOLD_INFINITY):
        raise Refusal("infinity is not a real number. Leave a variable unbounded instead", node.place)
    is_event = parent and (parent.kind, parent.text, len(parent.args)) == ("set", "list", 1)
    if node.is_statement and parent and parent.kind not in _HOLD_ANYTHING and not is_event:
        raise Refusal("a relation cannot stand inside a term. Check the brackets", node.links()[0].place)
    for arg in node.args:
        is_end = node.kind == "negate" and arg.kind == "infinity"
        is_limit = arg.kind == "infinity" and node.text == "to"
        if not is_limit:
            _refuse_misplaced(arg, parent if is_end else node)


def refuse_vague(item: Node, usage: Usage) -> None:
    """A relation that has no exact meaning cannot be checked."""
    for link in (part for part in item.replace_outermost(_without_remarks).walk() if part.kind == "relation"):
        if link.text in _ORDER_SIGNS and not usage.has_constants:
            raise Refusal(
                f"\\{link.text} hides a factor, which may be universal or depend on some variables. "
                "Name the constants that it may depend on or a limit, or write the factor",
                link.place,
            )
        if link.text in ("approx", "to"):
            raise Refusal(
                "this is no exact relation between numbers. Write an inequality or an equation", link.place
            )


def _without_remarks(part: Node) -> Node | None:
    return tree.number(0) if part.kind == "unread" else None
