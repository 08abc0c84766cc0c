"""Which symbols a link takes to be known under a mean: those that it also writes outside of one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from boundkit.elaborate.families import Family, Occurrence, head_of, indices_of, occurrences
from boundkit.elaborate.randomness import is_average, split_given, subscripts_of
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.conventions.convention import letter_of, marks_of
from boundkit.papers.survey.proving.matching import throughout
from boundkit.syntax import tree
from boundkit.syntax.names import Spelling
from boundkit.syntax.tree import Node

_RANDOM_BY_CUSTOM = ("X", "Y", "Z")
_PARAMETERS = ("lambda", "eta", "gamma", "alpha", "beta", "delta", "L", "c", "C")
_LEVELS = ("a", "b", "s", "t", "u", "epsilon")
_OBJECTIVES = ("f", "F")
_SIGNS = {"sigma", "sigma_bold", "epsilon", "varepsilon"}
_EVENTS = ("A", "B", "E", *_RANDOM_BY_CUSTOM)


def conditioned(mean: Node, key: Node) -> Node:
    """The mean without its subscript, and given one more thing."""
    (body,), keys = split_given(mean)
    return replace(mean, args=(Node("given", (body, *keys, key)), *mean.args[1:2]))


def unconditioned(mean: Node) -> Node:
    return replace(mean, args=(split_given(mean)[0][0], *mean.args[1:2]))


def kind_of(mean: Node) -> tuple[Node, ...]:
    """Its subscripts and its conditions."""
    return (*subscripts_of(mean), *_keys(mean))


def _keys(mean: Node) -> tuple[Node, ...]:
    return split_given(mean)[1]


def means_in(formula: Node) -> list[Node]:
    return [part for part in formula.walk() if part.kind == "bind" and is_average(part)]


def _symbols(formula: Node) -> list[Occurrence]:
    """Without the letters that are only indices."""
    uses = [use for use in occurrences([formula]) if use.is_free]
    indices = {name for use in uses for index in indices_of(use.node) for name in index.names()}
    return [use for use in uses if use.node.kind != "name" or use.node.text not in indices]


def _is_later(symbol: Node) -> bool:
    """x_{t+1} is what a round brings about."""
    return any(index.kind == "add" and index.args[-1].kind == "number" for index in indices_of(symbol))


def _is_estimate(symbol: Node) -> bool:
    return "hat" in marks_of(symbol)


def _is_new_noise(symbol: Node, keys: tuple[Node, ...], means: Sequence[Node]) -> bool:
    """xi_t, g_t and an estimate in round t are what a mean is over, unless it is given that round."""
    indices = indices_of(symbol.args[0] if symbol.kind == "apply" else symbol)
    letter = letter_of(symbol)
    is_noise = letter in ("xi", "zeta", "g", "I") or (letter in ("ell", "r") and _is_estimate(symbol))
    rounds = [index for key in keys for index in indices_of(key)]
    if any(index.text == "T" for index in indices) and any(index.text == "t" for index in rounds):
        return True  # The last round is yet to come.
    is_over_others = any(x.names() and x.text not in "tk" for mean in means for x in subscripts_of(mean))
    is_now = any(index.kind == "name" and index not in rounds for index in indices)
    return is_noise and is_now and not is_over_others and (letter != "g" or symbol.kind != "apply")


def _known(claim: Node, keys: tuple[Node, ...]) -> list[Occurrence]:
    """The symbols outside the means with these conditions, but not on a side with other means alone.

    There are none if they would leave nothing random under a mean: then E[X] <= X would follow.
    """
    own = [mean for mean in means_in(claim) if _keys(mean) == keys]
    sides = [side for side in shapes.core(claim).args if not means_in(side) or {*own} & {*means_in(side)}]
    outside = [use for side in sides for use in _symbols(side) if {*own}.isdisjoint(use.binders)]
    averaged = {subscript for mean in own for subscript in subscripts_of(mean)}
    outside = [
        use
        for use in outside
        if averaged.isdisjoint([use.node, *use.node.args[1:]] if use.node.kind != "indexed" else [use.node])
        and not any(_is_later(each.node) for each in occurrences([use.node]))
        and not _is_new_noise(use.node, keys, own)
        and (keys or Spelling.of(use.family.base).base not in _RANDOM_BY_CUSTOM)
    ]
    nodes = {use.node for use in outside}
    functions = {use.family for use in outside if use.family.arguments}
    for body in (split_given(mean)[0][0] for mean in own):
        inside = _symbols(body)
        is_known = all(use.node in nodes or use.family in functions for use in inside)
        if is_known and any(use.node.kind != "name" or _is_estimate(use.node) for use in inside):
            return []
    return outside


def _is_sigma_algebra(keys: tuple[Node, ...]) -> bool:
    return len(keys) == 1 and Spelling.of(shapes.head_of(keys[0]) or "x").base in ("F", "G", "H")


def measurable(claim: Node, given: Sequence[Node]) -> Iterator[Node]:
    """What stands beside a conditional mean is known there.

    So is what stays on both sides of a link that puts in the value of such a mean.
    """
    found = [
        (use, keys[0])
        for keys in filter(_is_sigma_algebra, dict.fromkeys(map(_keys, means_in(claim))))
        for use in _known(claim, keys)
    ]
    left, right = ([*map(_inside, shapes.core(claim).args), [], []])[:2]
    for mean in (mean for fact in given for mean in means_in(fact) if _is_sigma_algebra(_keys(mean))):
        averaged = {use.family for use in _symbols(split_given(mean)[0][0])}
        stay = (use for use in left if use.node in {each.node for each in right})
        if not averaged.isdisjoint(use.family for use in (*left, *right)):
            found += [(use, _keys(mean)[0]) for use in stay if use.family not in averaged]
    for use, key in found:
        if use.node.kind != "name" and use.node != key and not _is_later(use.node):
            yield throughout(Node("declare", (use.node, key), "measurable"), use.binders)


def _inside(claim: Node) -> list[Occurrence]:
    return [use for use in _symbols(claim) if any(map(is_average, use.binders))]


def _member(use: Occurrence) -> object:
    """The same for the a_i of one sum, the a_j of another, and a_{I_t}."""
    indices = indices_of(use.node)
    return use.family, *(None if i.text in use.bound or i.kind == "indexed" else i for i in indices)


def _in_part(formulas: Sequence[Node], known: list[Occurrence]) -> set[Family]:
    """The sequences of which one member is known, as x_t is, and another is not."""
    members = set(map(_member, known))
    unknown = (use for formula in formulas for use in _inside(formula) if _member(use) not in members)
    return {use.family for use in known} & {use.family for use in unknown}


def _is_in_a_round(use: Occurrence) -> bool:
    """Unlike x_0, and f_t(x)."""
    return use.node.kind == "indexed" and any(index.names() for index in indices_of(use.node))


def known_in_part(claim: Node) -> tuple[Node, ...]:
    """Such members, in a link with one kind of mean."""
    known = [use for mean in means_in(claim)[:1] for use in _known(claim, _keys(mean))]
    families = _in_part([claim], known)
    return tuple(dict.fromkeys(use.node for use in known if use.family in families and _is_in_a_round(use)))


def constants(claim: Node, given: Sequence[Node]) -> Iterator[Node]:
    """The symbols that stand both inside and outside its means, and letters such as lambda and x^*."""
    inside = {use.family for formula in (claim, *given) for use in _inside(formula)}
    for keys in dict.fromkeys(map(_keys, means_in(claim))):
        known = _known(claim, keys)
        partly = _in_part([claim, *given], known)
        for use in known:
            is_free = not any(map(is_average, use.binders))
            if use.family in inside - partly and (_is_fixed(use.family) if keys else is_free):
                yield Node("declare", (head_of(use.node),), "constant")
    for fact in map(shapes.core, given):  # The mu of E[X] = mu.
        if fact.text == "=" and is_average(fact.args[0]) and not kind_of(fact.args[0]):
            yield from [Node("declare", (fact.args[1],), "constant")] * (fact.args[1].kind == "name")
    # Any sequence may be random by itself, so nothing is lost if its round is not.
    rounds = (name for use in _inside(claim) for index in indices_of(use.node) for name in index.names())
    for name in (name for name in rounds if name in ("t", "k", "T", "K") and name in claim.names()):
        yield Node("declare", (tree.name(name),), "constant")
    yield from (Node("declare", (level,), "constant") for level in _levels(claim))
    for use in _inside(claim):
        is_parameter = use.node.text in _PARAMETERS or use.node.text.endswith("_star")
        is_function = bool(use.family.arguments) and use.family.base in _OBJECTIVES and _is_fixed(use.family)
        mean = [binder for binder in use.binders if is_average(binder)][-1]
        is_alone = all(each.family == use.family for each in _symbols(mean.args[0]))
        if (is_parameter or is_function) and not is_alone and use.node not in subscripts_of(mean):
            yield Node("declare", (head_of(use.node),), "constant")


def _levels(claim: Node) -> Iterator[Node]:
    """The b of Pr[X > b]."""
    events = (mean.args[0] for mean in means_in(claim) if mean.text == "probability")
    for event in filter(shapes.is_comparison, (link for each in events for link in each.links())):
        for level, other in (event.args, event.args[::-1]):
            is_random = any(name[0] in _RANDOM_BY_CUSTOM for name in other.names())
            yield from [level] if is_random and level.kind == "name" and level.text in _LEVELS else []


def _is_fixed(family: Family) -> bool:
    """A function with no index is the same in every round, and so is a plain letter."""
    spelling = Spelling.of(family.base)
    return not family.places and "hat" not in spelling.marks and spelling.base not in _EVENTS


def signs(claim: Node) -> Iterator[Node]:
    """The sigma_i under E_sigma are Rademacher."""
    for mean in means_in(claim):
        letters = {shapes.head_of(each) for each in subscripts_of(mean)} & _SIGNS
        factors = (arg for part in mean.args[0].walk() if part.kind == "multiply" for arg in part.args)
        for factor in factors:
            if factor.kind == "indexed" and shapes.head_of(factor) in letters:
                yield Node("declare", (factor,), "rademacher")
