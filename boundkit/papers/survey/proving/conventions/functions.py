"""Functions that are known by their names: eigenvalues, a metric, divergences, a projection."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations

from boundkit.elaborate.families import is_binder
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.conditions import is_all_of_space
from boundkit.papers.survey.proving.conventions.convention import Convention, in_each_part, parts_in, said
from boundkit.papers.survey.proving.matching import placed_parts, throughout
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node

_TWO = tree.number(2)
_EXTREMES = {
    "lambda_min": "the least eigenvalue",
    "lambda_max": "the greatest eigenvalue",
    "sigma_max": "the greatest singular value",
}
_METRICS = ("d", "dist")
_DIVERGENCES = ("D", "B", "D_cal", "B_cal")
_MOST_POINTS = 5


def _values(claim: Node, names: Sequence[str], arguments: int) -> dict[Node, tuple[Node, ...]]:
    """Where the link applies one of the named functions, with the binders around that."""
    return {
        part: binders
        for part, binders in placed_parts(shapes.core(claim))
        if part.kind == "apply" and shapes.head_of(part) in names and len(part.args) == 1 + arguments
    }


def extreme_eigenvalues(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """lambda_min(A) |v|^2 <= v^T A v for each v, and |A v| <= sigma_max(A) |v|."""
    v = tree.name(tree.fresh_letter("v", {part.text for part in parts_in([claim, *given])}))
    length = tree.operator("norm", v, _TWO)
    for value, binders in _values(claim, [*_EXTREMES], 1).items():
        name, matrix = value.args[0].text, value.args[1]
        if name not in _EXTREMES:  # With a further index, it may be another eigenvalue.
            continue
        if name.startswith("lambda"):
            size = tree.product([tree.operator("transpose", v), matrix, v])
            bound = tree.product([value, Node("power", (length, _TWO))])
        else:
            size, bound = (
                tree.operator("norm", tree.product([matrix, v]), _TWO),
                tree.product([value, length]),
            )
        law = tree.bind(
            "forall", tree.relation(size, ">=" if name.endswith("min") else "<=", bound), [v.text]
        )
        yield Convention(said(value, f"is {_EXTREMES[name]}"), (throughout(law, binders),))


def stationary_points(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """The gradient of a smooth function is 0 at a minimiser, unless a constraint goes unwritten."""
    smooth = {fact.args[0] for fact in given if fact.text in ("smooth", "differentiable")}
    gradients = {part.args[0] for part in claim.walk() if (part.kind, part.text) == ("operator", "gradient")}
    points = [fact.args for fact in given if fact.kind == "member" or fact.text == "="]
    points += dict.fromkeys((part, part.args[0]) for part in claim.walk() if part.kind == "defined")
    for point, best in points:
        stated = tuple(fact for fact in given if fact.args == (point, best))
        if is_binder(best, "argmin") and all(map(is_all_of_space, best.domain)):
            for function in smooth & gradients:
                if best.args[0] == tree.apply(function, *map(tree.name, best.letters)):
                    slope = tree.apply(tree.operator("gradient", function), point)
                    is_flat = tree.relation(slope, "=", tree.number(0))
                    yield Convention(said(slope, "is 0"), (is_flat,), rest_on=stated)


def metric(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """d(x, y) is symmetric and obeys the triangle inequality, among the points of the link."""
    distances = [value for value, binders in _values(claim, _METRICS, 2).items() if not binders]
    # These subscripts name divergences.
    distances = [
        d
        for d in distances
        if not re.search(r"chi|KL|psi|phi|\b[fFR]\b", to_text(d.args[0]).replace("_", " "))
    ]
    points = list(dict.fromkeys(point for value in distances for point in value.args[1:]))
    if len({value.args[0] for value in distances}) != 1 or not 3 <= len(points) <= _MOST_POINTS:
        return
    name = distances[0].args[0]

    def between(x: Node, y: Node) -> Node:
        """One spelling for both orders."""
        return tree.apply(name, *sorted((x, y), key=points.index))

    def symmetric(formula: Node) -> Node:
        return formula.replace_outermost(lambda part: between(*part.args[1:]) if part in distances else None)

    triangles = (
        tree.relation(between(x, z), "<=", Node("add", (between(x, y), between(y, z))))
        for x, y, z in permutations(points, 3)
        if points.index(x) < points.index(z)
    )
    yield Convention(said(name, "is a metric"), tuple(triangles), symmetric)


def bregman_divergences(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """Beside the gradient of R, D_R(x, y) is R(x) - R(y) - <grad R(y), x - y>."""
    slopes = {part.args[0] for part in claim.walk() if (part.kind, part.text) == ("operator", "gradient")}
    heads = (part.args[0] for part in claim.walk() if part.kind == "apply" and len(part.args) == 3)
    for head in dict.fromkeys(heads):
        if head.kind == "indexed" and head.args[0].text in _DIVERGENCES and {*head.args[1:]} <= slopes:
            change = partial(_as_bregman, head)
            yield Convention(said(head, "is a Bregman divergence"), (), in_each_part(change))


def _as_bregman(head: Node, part: Node) -> Node:
    if part.kind != "apply" or part.args[0] != head or len(part.args) != 3:
        return part
    function, (x, y) = head.args[1], part.args[1:]
    step = Node("add", (x, Node("negate", (y,))))
    tangent = tree.operator("inner", tree.apply(tree.operator("gradient", function), y), step)
    lower = (Node("negate", (each,)) for each in (tree.apply(function, y), tangent))
    return Node("add", (tree.apply(function, x), *lower))


def _as_projection(part: Node) -> Node:
    if (part.kind, part.text) != ("bind", "argmin") or [c.kind for c in part.domain] != ["member"]:
        return part
    (x, region), body = part.domain[0].args, part.args[0]
    size = body.args[0] if body.kind == "power" and body.args[1] == _TWO else body
    gap = size.args[0] if (size.kind, size.text) == ("operator", "norm") else size
    is_euclidean = gap is not size and size.args[1:] in ((), (_TWO,))
    if not is_euclidean or gap.kind != "add" or len(gap.args) != 2 or gap.args[1].kind != "negate":
        return part
    ends = [gap.args[0], gap.args[1].args[0]]
    others = [end for end in ends if x.text not in end.names()]
    return tree.operator("projection", region, *others) if x in ends and others else part


def nearest_points(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """The x in K that minimises |x - y| is the projection of y."""
    for optimum in (part for part in parts_in([claim, *given]) if _as_projection(part) != part):
        yield Convention(said(optimum, "is a Euclidean projection"), (), in_each_part(_as_projection))
        return


def centred_noise(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """Many authors call only a variable with mean 0 sub-Gaussian. Then the link does not speak of a mean."""
    means = [part.args[0] for part in parts_in([claim, *given]) if is_binder(part, "expectation")]
    for fact in given:
        noise = shapes.core(fact).args[0] if shapes.core(fact).text == "sub-gaussian" else None
        if noise and all(shapes.head_of(body) != shapes.head_of(noise) for body in means):
            is_centred = tree.relation(tree.bind("expectation", noise), "=", tree.number(0))
            yield Convention(said(noise, "is sub-Gaussian about 0"), (shapes.with_core(fact, is_centred),))


def _is_number(node: Node) -> bool:
    """No number can be added to a distribution."""
    return not node.names() or (node.kind == "add" and any(map(_is_number, node.args)))


def divergence_of_coins(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """KL(1/2 + x, 1/2) is that of two Bernoulli distributions."""

    def rewritten(part: Node) -> Node:
        is_of_numbers = (part.kind, part.text) == ("operator", "KL") and any(map(_is_number, part.args))
        return tree.call("kl", *part.args) if is_of_numbers else part

    if found := [part for part in claim.walk() if rewritten(part) != part]:
        yield Convention(said(found[0], "is that of two coins"), (), in_each_part(rewritten))
