"""The loss at each example, and its gradients: f(x, z) as a family of functions of x."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from boundkit.elaborate.families import is_derivative
from boundkit.papers.survey.proving.conventions.convention import Convention, in_each_part, parts_in, said
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.symbols import BRACKETED, PLACEHOLDER, indexed
from boundkit.syntax.tree import Node


def _function_in(part: Node) -> Node | None:
    """The f of f(x, z) and of its gradient there."""
    if part.kind != "apply" or len(part.args) != 3:
        return None
    head = part.args[0].args[0] if is_derivative(part.args[0]) else part.args[0]
    return head if head.kind == "name" else None


def _as_member(function: Node, place: int, part: Node) -> Node:
    if _function_in(part) != function:
        return part
    point, member = part.args[place], indexed(function, part.args[3 - place], places=BRACKETED)
    if point == PLACEHOLDER:
        return member
    return tree.apply(member if part.args[0] == function else tree.with_args(part.args[0], [member]), point)


def one_argument_at_a_time(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """What is said of f(., z) is said of each f^(z). The gradient of f(x, z) is that in x."""
    parts = list(parts_in([claim, *given]))
    for function in dict.fromkeys(filter(None, map(_function_in, claim.walk()))):
        uses = [part for part in parts if _function_in(part) == function]
        places = {use.args.index(PLACEHOLDER) for use in uses if PLACEHOLDER in use.args}
        places |= {1 for use in uses if use.args[0] != function}
        is_taken = any(p.kind == "indexed" and p.args[0] == function and BRACKETED in p.text for p in parts)
        if len(places) == 1 and not is_taken:
            place = places.pop()
            words = f"is a function of its {('first', 'second')[place - 1]} argument"
            yield Convention(said(function, words), (), in_each_part(partial(_as_member, function, place)))


def estimated_gradients(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """A gradient with a hat or a subscript is some vector. What is known of its function does not apply."""
    functions = {part.args[0] for part in parts_in(given) if part.text in tree.PROPERTIES_OF_FUNCTIONS}
    taken, new_names = {part.text for part in parts_in([claim, *given])}, dict[Node, str]()
    for function in sorted(functions, key=to_text):
        new_names[function] = tree.fresh_letter("c", taken | {*new_names.values()})

    def rewritten(part: Node) -> Node:
        if part.kind != "unread" or r"\nabla" not in part.text or functions.isdisjoint(part.args):
            return part
        # Each function becomes a new constant, so that the terms of two stay apart.
        args = (tree.name(new_names[arg]) if arg in functions else arg for arg in part.args)
        return replace(part, args=tuple(args))

    for estimate in (part for part in claim.walk() if rewritten(part) != part):
        yield Convention(said(estimate, "is a vector"), (), in_each_part(rewritten))
        return
