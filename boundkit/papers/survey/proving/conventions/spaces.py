"""Functions that stand as vectors, norms that name a space, and ranges that are cut short."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import partial

from boundkit.elaborate.families import Family, clauses_of, family_of, is_binder, occurrences
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.conventions.convention import (
    Convention,
    in_each_part,
    is_over_all,
    parts_in,
    said,
)
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.symbols import LOWER, indexed
from boundkit.syntax.tree import Node

_ONE, _TWO = tree.number(1), tree.number(2)
_HILBERT_SPACE = re.compile(r"H_(cal|bb)(_\w+)?|L(_|\^)2(\(.*\))?")


def _entry(array: Node, applied: Container[Family | None], *place: Node) -> Node | None:
    """V(x) - W(x) for V - W, if the link applies both."""
    if array.kind in ("add", "negate"):
        entries = [_entry(arg, applied, *place) for arg in array.args]
        return tree.with_args(array, list(filter(None, entries))) if all(entries) else None
    return tree.apply(array, *place) if family_of(array) in applied else None


def coordinates(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """Beside V(s), a V in a norm or an inner product is the vector of its values."""
    uses = list(occurrences([claim]))
    applied = {use.family.head for use in uses if use.family.arguments == 1}
    sums = [b for use in uses if use.family.arguments == 1 for b in use.binders]
    model = next(filter(is_over_all, reversed(sums)), None)
    x = tree.name(tree.fresh_letter("x", {part.text for part in parts_in([claim, *given])}))
    clauses = [clause.substitute({model.letters[0]: x}) for clause in model.domain] if model else []

    def rewritten(part: Node) -> Node:
        if part.kind != "operator" or len(part.args) != 2 or not (first := _entry(part.args[0], applied, x)):
            return part
        size = tree.call("abs", first)
        if part.text == "norm" and part.args[1].kind == "infinity":
            return tree.bind("sup", size, [x.text], *clauses)
        if part.text == "norm" and part.args[1] == _ONE and model:
            return tree.bind("sum", size, [x.text], *clauses)
        if part.text == "inner" and model and (second := _entry(part.args[1], applied, x)):
            return tree.bind("sum", tree.product([first, second]), [x.text], *clauses)
        return part

    for whole in (part for part in claim.walk() if rewritten(part) != part):
        subject = next(occurrences(whole.args[:1])).node
        yield Convention(said(subject, "is the vector of its values"), (), in_each_part(rewritten))
        return


def applied_vectors(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """Of a vector p with d coordinates, the p(i) of a sum from 1 to d is one of those."""
    spaces = (
        fact for fact in map(shapes.core, given) if fact.kind == "member" and fact.args[1].text == "power"
    )
    sizes = {family_of(fact.args[0]): fact.args[1].args[1:] for fact in spaces}
    vectors: dict[Family, Node] = {}
    for use in occurrences([claim]):
        ranges = (clause.args for binder in use.binders for clause in binder.domain if clause.kind == "range")
        if use.family.arguments == 1 and (use.node.args[1], _ONE, *sizes.get(use.family.head, ())) in ranges:
            vectors[use.family] = use.node.args[0]

    def rewritten(part: Node) -> Node:
        return _coordinate(*part.args) if part.kind == "apply" and family_of(part) in vectors else part

    for vector in list(vectors.values())[:1]:
        yield Convention(said(vector, "is the vector of its values"), (), in_each_part(rewritten))


def _coordinate(vector: Node, index: Node) -> Node:
    if vector.kind != "indexed":
        return indexed(vector, index)
    return indexed(*vector.args, index, places=vector.text + LOWER)


def _without_index(symbol: Node, letter: Node) -> Node | None:
    """The g_t of g_t(i), the e(t) of e_i(t) and the x^k of x_i^k. The x of x_i needs no convention."""
    head, arguments = (symbol.args[0], symbol.args[1:]) if symbol.kind == "apply" else (symbol, ())
    if arguments == (letter,):
        return head
    if head.kind != "indexed" or head.args[1] != letter or not (arguments or head.text[1:].strip(LOWER)):
        return None
    rest = indexed(head.args[0], *head.args[2:], places=head.text[1:])
    return tree.apply(rest, *arguments) if arguments else rest


def euclidean_norms(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """Beside a sum of g(i) from 1 to d, the norm of g is the root of the sum of their squares."""
    roots: dict[Node, Node] = {}
    for use in occurrences([claim]):
        for total in filter(is_over_all, use.binders):
            ends = [clause.args[2].text for clause in total.domain if clause.kind == "range"]
            is_counted = len(ends) == len(total.domain) == 1 and ends[0] in claim.names()
            whole = _without_index(use.node, tree.name(total.letters[0]))
            if whole and is_counted and total.letters[0] not in whole.names():
                square = Node("power", (use.node, _TWO))
                roots[whole] = tree.call("sqrt", tree.bind("sum", square, total.letters, *total.domain))

    def rewritten(part: Node) -> Node:
        is_euclidean = (part.kind, part.text) == ("operator", "norm") and part.args[1:] in ((), (_TWO,))
        return roots.get(part.args[0], part) if is_euclidean else part

    wholes = dict.fromkeys(part.args[0] for part in claim.walk() if rewritten(part) != part)
    if wholes:
        subject = Node("tuple", tuple(wholes)) if len(wholes) > 1 else next(iter(wholes))
        yield Convention(
            said(subject, "has the coordinates that are summed over"), (), in_each_part(rewritten)
        )


def tables(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """Beside Q(s, a), the sup norm of Q is over both arguments."""
    applied = {use.family.head for use in occurrences([claim]) if use.family.arguments == 2}
    taken = {part.text for part in parts_in([claim, *given])}
    letters = [tree.fresh_letter(letter, taken) for letter in "xy"]

    def rewritten(part: Node) -> Node:
        is_sup_norm = part.text == "norm" and part.args[1:] == (Node("infinity"),)
        entry = _entry(part.args[0], applied, *map(tree.name, letters)) if is_sup_norm else None
        return tree.bind("sup", tree.call("abs", entry), letters) if entry else part

    for whole in (part for part in claim.walk() if rewritten(part) != part):
        subject = next(occurrences(whole.args[:1])).node
        yield Convention(said(subject, "is the table of its values"), (), in_each_part(rewritten))
        return


def pointwise(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """f = (f_1 + ... + f_n)/n holds at each point, where the link applies these."""
    applied = {use.family.head for use in occurrences([claim]) if use.family.arguments == 1}
    x = tree.name(tree.fresh_letter("x", {part.text for part in parts_in([claim, *given])}))

    def at_x(node: Node) -> Node | None:
        if family_of(node):
            return tree.apply(node, x) if family_of(node) in applied else node
        return None

    for fact in (fact for fact in given if fact.text == "=" and family_of(fact.args[0]) in applied):
        if (value := fact.args[1].replace_outermost(at_x)) != fact.args[1] and _is_linear(fact.args[1]):
            everywhere = tree.bind("forall", tree.relation(tree.apply(fact.args[0], x), "=", value), [x.text])
            yield Convention(said(fact.args[0], "is a function"), (), partial(_in_place_of, fact, everywhere))


def _in_place_of(old: Node, new: Node, formula: Node) -> Node:
    return new if formula == old else formula


def _is_linear(node: Node) -> bool:
    is_operation = node.kind in ("add", "negate", "multiply", "divide") or is_binder(node, "sum")
    return all(map(_is_linear, node.args[: 1 if node.letters else None])) if is_operation else node.size < 4


def _label(part: Node) -> tuple[Node, ...] | None:
    """The subscript of a norm or an inner product."""
    operands = {"norm": 1, "inner": 2, "transpose": 1}.get(part.text) if part.kind == "operator" else None
    return None if operands is None else part.args[operands:]


def hilbert_space(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """The few vectors of a link lie in a Euclidean space, so one subscript throughout can be left off."""
    labels = {_label(part) for part in parts_in([claim, *given])} - {None}
    label = labels.pop() if len(labels) == 1 else None
    if not label or not all(label == _label(part) for part in claim.walk() if part.text == "norm"):
        return

    def rewritten(part: Node) -> Node:
        return replace(part, args=part.args[:-1]) if _label(part) else part

    if _HILBERT_SPACE.fullmatch(to_text(label[0])) or any(part.text == "inner" for part in claim.walk()):
        yield Convention(said(label[0], "names a Hilbert space"), (), in_each_part(rewritten))


def counted_from_one(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """Beside a sum from 1 to T, "for some t <= T" has the same range."""
    ranges = [c for part in claim.walk() if is_binder(part, "sum") for c in clauses_of(part)]
    spelt = {tree.relation(c.args[0], "<=", c.args[2]): c for c in ranges if c.kind == "range"}

    def rewritten(part: Node) -> Node:
        is_short = len(part.letters) == 1 and len(part.domain) == 1 and part.domain[0] in spelt
        return tree.bind(part.text, part.args[0], part.letters, spelt[part.domain[0]]) if is_short else part

    for binder in (part for part in claim.walk() if rewritten(part) != part):
        x, first, _ = spelt[binder.domain[0]].args
        yield Convention(said(x, f"is an index from {to_text(first)} on"), (), in_each_part(rewritten))
        return


def unstated_ranges(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """Beside a maximum over i of a_i, with no range, a lone a_j may be one of its terms."""
    extremes = [p for p in claim.walk() if is_binder(p, "max", "min", "sup", "inf") and not p.domain]
    lone = {use.family for use in occurrences([claim]) if not use.binders and use.node.kind == "indexed"}
    letters = {letter for part in extremes for letter in part.letters}
    if len(letters) != 1 or lone.isdisjoint(use.family for use in occurrences(extremes)):
        return
    x = tree.name(letters.pop())
    region = tree.name(tree.fresh_letter("I_range", {part.text for part in parts_in([claim, *given])}))

    def rewritten(part: Node) -> Node:
        is_bare = part.letters == (x.text,) and not part.domain
        return (
            tree.bind(part.text, part.args[0], part.letters, Node("member", (x, region))) if is_bare else part
        )

    yield Convention(said(region, "is the range that is left out"), (), in_each_part(rewritten))
