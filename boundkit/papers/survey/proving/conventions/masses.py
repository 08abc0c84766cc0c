"""Symbols such as p_i and rho(h), which are probabilities that add up to 1."""

from collections.abc import Iterator, Sequence

from boundkit.elaborate.families import Family, clauses_of, family_of, is_binder, parts_of
from boundkit.elaborate.preparing import is_draw
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.conventions.convention import (
    Convention,
    in_each_part,
    is_over_all,
    letter_of,
    parts_in,
    said,
)
from boundkit.papers.survey.proving.matching import placed_parts, throughout
from boundkit.syntax import tree
from boundkit.syntax.tree import Node

_ONE, _SPACE = tree.number(1), tree.name("X_space")
_MASSES = ("p", "q", "P", "Q", "pi", "rho", "mu", "nu")


def densities(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """Where a law is applied to a point, its means and divergences are sums over such points."""
    claim = claim.rewrite(lambda part: tree.name("pi") if part.text == "pi" else part)
    applied = {part.args[0] for part in claim.walk() if part.kind == "apply" and len(part.args) == 2}
    drawn = [c.args[1] for part in claim.walk() if is_draw(part) for c in part.domain if c.kind == "draw"]
    compared = [arg for part in claim.walk() if part.text in ("KL", "TV") for arg in part.args]
    laws = [law for law in dict.fromkeys([*drawn, *compared]) if law in applied]
    if not compared and len(set(drawn) & applied) < 2:
        return
    taken = {part.text for part in parts_in([claim, *given])}
    model = next((part for part in claim.walk() if is_over_all(part) and {*part.walk()} & {*laws}), None)
    x = tree.name(tree.fresh_letter("x", taken))

    def total(letter: Node, body: Node) -> Node:
        if model is None:
            return tree.bind("sum", body, [letter.text], Node("member", (letter, _SPACE)))
        clauses = (clause.substitute({model.letters[0]: letter}) for clause in model.domain)
        return tree.bind("sum", body, [letter.text], *clauses)

    def rewritten(part: Node) -> Node:
        if part.text == "pi":
            return tree.name("pi")
        if part.text in ("KL", "TV") and part.kind == "operator" and {*part.args} <= {*laws}:
            p, q = (tree.apply(law, x) for law in part.args)
            if part.text == "KL":
                return total(x, tree.product([p, tree.call("log", Node("divide", (p, q)))]))
            gaps = total(x, tree.call("abs", Node("add", (p, Node("negate", (q,))))))
            return Node("divide", (gaps, tree.number(2)))
        match part.domain if is_binder(part, "expectation") and part.args[0].kind != "given" else ():
            case (Node("draw", (Node("name") as letter, law)),) if (
                law in laws and letter in part.args[0].walk()
            ):
                return total(letter, tree.product([tree.apply(law, letter), part.args[0]]))
        return part

    if laws:
        totals = tuple(tree.relation(total(x, tree.apply(law, x)), "=", _ONE) for law in laws)
        subject = laws[0] if len(laws) == 1 else Node("tuple", tuple(laws))
        yield Convention(said(subject, "is a probability mass function"), totals, in_each_part(rewritten))


def factors_of(body: Node) -> list[Node]:
    return [f for arg in body.args for f in factors_of(arg)] if body.kind == "multiply" else [body]


def _is_outcome(x: Node, weight: Node) -> bool:
    """The a of pi(a | s) is one, but not its s, nor the a of the value Q(s, a)."""
    is_conditional = "given" in (shapes.head_of(weight) or "") and weight.kind == "apply"
    if is_conditional:
        return weight.args[1] == x
    return x in parts_of(weight) and not (letter_of(weight) == "Q" and len(parts_of(weight)) > 1)


def masses(claim: Node, given: Sequence[Node]) -> Iterator[Convention]:
    """A p_i or a pi(a | s) that weights a sum adds up to 1, if all such sums have one range."""
    totals: dict[Family | None, dict[tuple[Node, ...], Node]] = {}
    for total, binders in placed_parts(shapes.core(claim)):
        x = tree.name(total.letters[0]) if is_binder(total, "sum") and len(total.letters) == 1 else None
        for weight in factors_of(total.args[0]) if x and x.text not in ("t", "k") else ():
            if family_of(weight) and letter_of(weight) in _MASSES and x and _is_outcome(x, weight):
                mass = tree.relation(tree.bind("sum", weight, total.letters, *total.domain), "=", _ONE)
                ranges = tuple(arg for clause in clauses_of(total) for arg in clause.args[1:])
                key = ranges if is_over_all(total) else (total,)
                totals.setdefault(family_of(weight), {}).setdefault(key, throughout(mass, binders))
    for (ranges, mass), *others in (list(each.items()) for each in totals.values()):
        total = shapes.core(mass).args[0]
        is_asked = total in shapes.core(claim).args or (ranges and ranges[0].kind == "bind")
        # Such a letter more often stands for a mean or a parameter.
        is_likely = letter_of(total.args[0]) not in ("mu", "nu", "rho") or total.args[0].kind == "apply"
        if not others and not is_asked and is_likely:
            yield Convention(said(total.args[0], "is a probability mass function"), (mass,))
