"""Values for a lemma's symbols under which its terms look like a goal's. Any values would be sound.

The lemma's symbols have names that start with ?. One that is applied gets a "function" binder.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import TypeAlias

from boundkit.logic import binders, terms
from boundkit.logic.terms import ZERO, Term

Values: TypeAlias = Mapping[str, Term]
_MAX_WAYS = 4  # Of fitting one part.
_ORDERS = (">", ">=")


def unknowns(term: Term) -> set[str]:
    return {name for name in term.variables if name[0] == "?"}


def is_flexible(pattern: Term) -> bool:
    """Whether it can be made to look like anything, as x - 1 and 1/x can."""
    if pattern.op in ("add", "mul") or (pattern.op == "pow" and pattern.args[1] is terms.MINUS_ONE):
        return any(map(is_flexible, pattern.args))
    is_unknown = pattern.op in ("var", "apply") and pattern.name[0] == "?"
    return is_unknown and all(arg.op in ("var", "num", "add") for arg in pattern.args)


def fits(
    pattern: Term, target: Term, values: Values, local: frozenset[str] = frozenset()
) -> Iterator[Values]:
    """`values` with more, for the unknowns in `pattern`. No value may hold the `local` bound variables.

    What has no unknown left always fits: the prover may yet bridge the difference.
    """
    pattern = terms.substitute(pattern, {name: values[name] for name in pattern.variables & values.keys()})
    if not unknowns(pattern):
        yield values
    elif pattern.op == "var":
        if local.isdisjoint((value := _without(target, local)).variables):
            yield {**values, pattern.name: value}
    elif pattern.op == "at" and pattern.args[0].name[:1] == "?" and pattern.args[1].name in local:
        whole, index, length = pattern.args
        if not unknowns(length):
            yield from fits(whole, terms.bind("tuple", index.name, target, length), values, local)
    elif pattern.op == "apply" and pattern.name[0] == "?":
        yield from islice(_function(pattern, target, values, local), _MAX_WAYS)
    elif pattern.op in ("add", "mul"):
        yield from islice(_unordered(pattern, target, values, local), _MAX_WAYS)
    elif pattern.op in terms.BINDERS:
        yield from _binder(pattern, target, values, local)
    elif pattern.op == "pow" and pattern.args[1] is terms.MINUS_ONE and target is not ZERO:
        yield from fits(pattern.args[0], 1 / target, values, local)
    elif _is_same_operation(pattern, target):
        yield from _in_turn(pattern.args, target.args, values, local)
        for scale in _scales(target) if pattern.op in _ORDERS else ():
            yield from fits(pattern.args[0], scale * target.args[0], values, local)
        if pattern.op in ("abs", "=", "!="):
            yield from fits(pattern.args[0], -target.args[0], values, local)


def _scales(inequality: Term) -> list[Term]:
    """An inequality about a sum may be one about its mean, or the other way round."""
    parts = (factor for part in terms.summands(inequality.args[0]) for factor in terms.factors(part))
    counts = dict.fromkeys(binders.mass(part) for part in parts if part.op == "sum")
    return [scale for count in counts if count and count is not ZERO for scale in (1 / count, count)]


def _is_same_operation(pattern: Term, target: Term) -> bool:
    if pattern.op in _ORDERS:
        return target.op in _ORDERS
    if pattern.op == "pow" and pattern.args[1].op == "num":
        return target.op == "pow" and target.args[1] is pattern.args[1]
    return (pattern.op, pattern.name, len(pattern.args)) == (target.op, target.name, len(target.args))


def _in_turn(
    patterns: Sequence[Term], targets: Sequence[Term], values: Values, local: frozenset[str]
) -> Iterator[Values]:
    if not patterns:
        yield values
        return
    for more in fits(patterns[0], targets[0], values, local):
        yield from _in_turn(patterns[1:], targets[1:], more, local)


def _without(term: Term, local: frozenset[str]) -> Term:
    """The value of a term whose local parts cancel, as in (X_1 + X_2)/2 - (X_1/2 + X_2/2 - m)."""
    if local.isdisjoint(term.variables) or term.op != "add":
        return term
    names = {part.name for part in binders.all_parts(term) if part.op == "apply" and local & part.variables}

    def cleared(part: Term) -> Term:
        if local.isdisjoint(part.variables):
            return part
        if part.op in terms.BINDERS:
            x = terms.unique_variable()
            return binders.with_body(part, x, cleared(binders.body_at(part, x)))
        return (
            ZERO
            if part.name in names
            else terms.rebuilt(part, *map(cleared, part.args))
            if part.args
            else part
        )

    moving = [part for part in terms.summands(term) if local & part.variables]
    return cleared(term) if len(moving) > 1 else term


def _function(pattern: Term, target: Term, values: Values, local: frozenset[str]) -> Iterator[Values]:
    slots = [terms.unique_variable() for _ in pattern.args]
    names = [slot.name for slot in slots]
    open_ = [arg for arg in pattern.args if unknowns(arg)]
    if not open_:
        body = terms.replace(
            target, {arg: slot for arg, slot in zip(pattern.args, slots, strict=True) if arg.op != "num"}
        )
        if local.isdisjoint(body.variables):
            yield {**values, pattern.name: binders.function(names, body)}
        return
    if target.op == "apply" and len(target.args) == len(slots):
        same = binders.function(names, terms.apply(target.name, *slots))
        yield from _in_turn(pattern.args, target.args, {**values, pattern.name: same}, local)
    for part in reversed(terms.subterms([target])):
        if part.variables and (part.op == "var" or not is_flexible(open_[0]) or part.op == "apply"):
            for more in fits(open_[0], part, values, local):
                if len(more) > len(values):
                    yield from fits(pattern, target, more, local)


def _unordered(pattern: Term, target: Term, values: Values, local: frozenset[str]) -> Iterator[Values]:
    """Takes the known parts of a sum or a product from the target, and tries the others in each place."""
    is_sum = pattern.op == "add"
    parts_of, joined = (terms.summands, terms.add) if is_sum else (terms.factors, terms.mul)
    open_ = [part for part in parts_of(pattern) if unknowns(part)]
    known = joined(*(part for part in parts_of(pattern) if part not in open_))
    rest = target - known if is_sum else target / known
    if len(open_) == 1:
        yield from fits(open_[0], rest, values, local)
        return
    for more in () if is_sum else _limits(open_, parts_of(rest), values, local):
        yield from fits(pattern, target, more, local)
    moving = [part for part in parts_of(rest) if local & part.variables]
    for part in sorted(
        open_, key=lambda part: (local.isdisjoint(part.variables), is_flexible(part), -part.size)
    ):
        places = [joined(*moving), *moving] if local & part.variables and moving else parts_of(rest)
        for place in dict.fromkeys(places):
            for more in fits(part, place, values, local):
                if len(more) > len(values):
                    yield from fits(pattern, target, more, local)


def _limits(
    patterns: Sequence[Term], targets: Sequence[Term], values: Values, local: frozenset[str]
) -> Iterator[Values]:
    """In sum/n, the limits of the sum tell n."""
    for pattern in (part for part in patterns if part.op == "sum" and any(map(unknowns, part.args[1:]))):
        for target in (part for part in targets if part.op == "sum"):
            found = _in_turn(pattern.args[1:], target.args[1:], values, local)
            yield from (more for more in found if len(more) > len(values))


def _binder(pattern: Term, target: Term, values: Values, local: frozenset[str]) -> Iterator[Values]:
    x = terms.unique_variable()
    for factor in (factor for factor in terms.factors(target) if factor.op == pattern.op):
        body, *rest = terms.opened(factor, x)
        own, *own_rest = terms.opened(pattern, x)
        if pattern.op == "mean" and not unknowns(own_rest[0]) and own_rest != rest:
            continue
        scale = target / factor
        bodies = [scale * body, body] if pattern.op in binders.INTEGRALS else [body]
        for inside in dict.fromkeys(bodies):
            yield from _in_turn([*own_rest[::-1], own], [*rest[::-1], inside], values, local | {x.name})
