"""A mean over one draw from a finite law, which the link also writes as a weighted sum."""

from collections.abc import Iterator, Sequence
from functools import partial

from boundkit.elaborate.families import family_of, is_binder, occurrences, parts_of
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.conventions.convention import (
    Convention,
    is_over_all,
    said,
)
from boundkit.papers.survey.proving.conventions.masses import factors_of
from boundkit.syntax import tree
from boundkit.syntax.tree import Node

_ZERO, _ONE = tree.number(0), tree.number(1)


def _draw(mean: Node, given: Sequence[Node]) -> tuple[Node, ...]:
    """What it averages over, and the law of that: from E_{I ~ p}, or from E_I and a fact I ~ p."""
    (clause,) = mean.domain
    if clause.kind == "draw":
        return clause.args
    subject = clause.args[0]
    if subject.kind == "unread":
        return subject.args if subject.text == r"#0 \sim #1" else ()
    draws = (fact for fact in map(shapes.core, given) if fact.kind == "draw")
    return next((fact.args for fact in draws if fact.args[0] == subject), ())


def _size(law: Node) -> Node | None:
    """The n of a uniform law on 1, ..., n."""
    match law.args if law.text == "uniform" else ():
        case (Node("unread", (size,), "[#0]"),):
            return size
        case (Node("set", (first, size), "range"),) if first == _ONE:
            return size
    return None


def _is_mass_of(law: Node, weight: Node, letter: Node) -> bool:
    """As p_t(i) and p_{t,i} are of p_t, and pi(a | s) is of pi(. | s)."""
    if not (head := shapes.head_of(weight)) or parts_of(weight).count(letter) != 1:
        return False
    others = tuple(part for part in parts_of(weight) if part != letter)
    if law.kind == "unread":
        is_given = law.text == r"#0 (\cdot | #1)" and head == f"{shapes.head_of(law.args[0])}_given"
        return is_given and weight.args[1] == letter and others == (*parts_of(law.args[0]), law.args[1])
    return head == (shapes.head_of(law) or law.text) and others == parts_of(law)


def _masses(claim: Node, law: Node) -> Node | None:
    """The sum of the law's masses, with the range that the link gives it."""
    if size := _size(law):
        letter = tree.fresh_letter("j", {part.text for part in claim.walk()})
        return tree.summation(Node("divide", (_ONE, size)), letter, _ONE, size)
    for total in filter(is_over_all, claim.walk()):
        for weight in factors_of(total.args[0]):
            if _is_mass_of(law, weight, tree.name(total.letters[0])):
                return tree.with_args(total, [weight, *total.args[1:]])
    return None


def _as_sum(claim: Node, mean: Node, drawn: Node, masses: Node) -> Node | None:
    """A symbol that the link has under the mean alone may depend on the draw unseen. Then there is none."""
    letter = tree.name(masses.letters[0])
    body = mean.args[0].replace_outermost({drawn: letter}.get)
    known = {use.family for use in occurrences([claim]) if mean not in use.binders} | {family_of(letter)}
    is_captured = letter != drawn and letter.text in mean.names()
    uses = list(occurrences([body]))
    is_later = any(index.args[1:] == (_ONE,) for use in uses for index in parts_of(use.node))
    if (
        drawn not in mean.args[0].walk()
        or is_later
        or is_captured
        or any(u.family not in known for u in uses)
    ):
        return None
    return tree.with_args(masses, [tree.product([masses.args[0], body]), *masses.args[1:]])


def _in_place_of(old: Node, new: Node, formula: Node) -> Node:
    return formula.replace_outermost({old: new}.get)


def as_sums(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    for mean in dict.fromkeys(part for part in claim.walk() if is_binder(part, "expectation")):
        draw = _draw(mean, given) if len(mean.domain) == 1 and mean.args[0].kind != "given" else ()
        masses = _masses(claim, draw[1]) if draw else None
        if not masses or not (total := _as_sum(claim, mean, draw[0], masses)):
            continue
        weight, rewrite = masses.args[0], partial(_in_place_of, mean, total)
        if _size(draw[1]):
            yield Convention(said(draw[0], "is all that the mean is over"), (), rewrite)
        else:
            signs = tree.bind("forall", tree.relation(weight, ">=", _ZERO), masses.letters, *masses.domain)
            facts = tree.relation(masses, "=", _ONE), signs
            yield Convention(said(weight, "is the mass function of its law"), facts, rewrite)
