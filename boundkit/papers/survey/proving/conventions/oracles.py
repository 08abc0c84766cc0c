"""A stochastic oracle: what is assumed of E_xi[g(x, xi)] at each x, taken at the iterate of a round."""

from collections.abc import Iterator, Sequence

from boundkit.elaborate.families import is_binder, occurrences, parts_of
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.conditions import is_about, is_all_of_space
from boundkit.papers.survey.proving.conventions.convention import Convention, said
from boundkit.papers.survey.proving.matching import instance, match, placed_parts, throughout
from boundkit.syntax import tree
from boundkit.syntax.tree import Node


def _points(fact: Node) -> set[str]:
    """The letters that it holds for on all of space."""
    letters = {"x"}.intersection(fact.names())  # Authors leave out "for all x".
    while is_binder(fact, "forall"):
        letters |= {
            x for x in fact.letters if all(is_all_of_space(c) for c in fact.domain if is_about(c, {x}))
        }
        fact = fact.args[0]
    return letters - shapes.RUNNING


def _is_drawn_after(draw: Node, point: Node) -> bool:
    """xi_t is drawn once x_t is known, while x_(t + 1) and a point with no round may depend on it."""
    rounds, members = {*parts_of(draw)}, [use.node for use in occurrences([point])]
    members = [member for member in members if member not in rounds]
    return bool(members) and all(
        shapes.head_of(member) != shapes.head_of(draw)
        and {*parts_of(member)} <= rounds
        and any(index.text in ("t", "k") for index in parts_of(member))
        for member in members
    )


def fresh_draws(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    for fact in given:
        assumed, points = shapes.core(fact), _points(fact)
        oracle = assumed.args[0] if shapes.is_comparison(assumed) else assumed
        if len(points) != 1 or not is_binder(oracle, "expectation") or len(oracle.domain) != 1:
            continue
        (x,), noise = points, oracle.domain[0].args[0].text
        draws = (each for each in (*oracle.domain, *map(shapes.core, given)) if each.kind == "draw")
        laws = {shapes.head_of(each.args[1]) for each in draws if shapes.head_of(each.args[0]) == noise}
        if noise not in shapes.NOISES or len(laws) > 1:
            continue
        for mean, binders in placed_parts(shapes.core(claim)):
            values: dict[str, Node] = {}
            if not is_binder(mean, "expectation") or mean.letters:
                continue
            is_alike = match(oracle.args[0], mean.args[0], frozenset([x, noise]), values) and len(values) == 2
            if (
                is_alike
                and shapes.head_of(values[noise]) == noise
                and _is_drawn_after(values[noise], values[x])
            ):
                bound = instance(assumed.args[1], values)
                bound = (
                    tree.with_args(mean, [bound, *mean.args[1:]]) if x in assumed.args[1].names() else bound
                )
                meant = throughout(tree.with_args(assumed, [mean, bound]), binders)
                yield Convention(
                    said(values[noise], "is drawn afresh in its round"), (meant,), rest_on=(fact,)
                )
