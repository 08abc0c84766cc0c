"""A bound on a tail, turned into a bound that holds with probability 1 - delta."""

from typing import NamedTuple

from boundkit.api.solving import Question, solution_of
from boundkit.catalogue.lookup import entry_named, resolve, split_name
from boundkit.errors import BoundkitError
from boundkit.logic.props import Junction, Prop
from boundkit.numeric.evaluate import require_hypothesis
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.reading import read
from boundkit.syntax.tree import Node

_EPSILON, _DIGITS = "epsilon", 30


class Inverse(NamedTuple):
    """It is a bound where the `hypotheses` and the `provisos` hold."""

    formula: Node
    hypotheses: list[Node]
    provisos: tuple[Prop, ...]
    note: str


def stand_in(reference: Node) -> Node:
    """A formula that has the tail's variables and hypotheses, and the variables that its inverse adds."""
    added = (
        ["delta"] if entry_named(split_name(reference.text)[0]).is_tail_of_risk else ["delta", "empirical"]
    )
    return tree.call("max", reference, *map(tree.name, added))


def inverted(reference: Node, question: Question, index: int, timeout: float) -> Inverse:
    """The tail's threshold at the least epsilon at which the tail is at most delta, as a closed form.

    Formula `index` of the question is the tail's stand-in.
    """
    entry, x, delta = entry_named(split_name(reference.text)[0]), question.x, tree.name("delta")
    if not question.valued(delta).names():
        require_hypothesis(
            "The hypothesis 0 < delta <= 1", read("0 < delta <= 1"), {"delta": question.valued(delta)}
        )
    written = tree.relation(reference, "<=", delta)
    relation, hypotheses = question.valued(written), question.hypotheses[index]
    if x == "delta":
        hypotheses = [*hypotheses, *read("0 < delta <= 1").links()]
    if missing := [name for name in relation.names() if name not in (x, _EPSILON)]:
        raise BoundkitError(f"No value is given for {', '.join(missing)}, which {to_text(reference)} needs.")
    answer = solution_of(
        Question(_EPSILON, [written], [relation], [hypotheses], question.values), _DIGITS, timeout
    ).answer
    least = answer.pieces[0] if answer.pieces else None
    if least is None or least.low is None or any(_EPSILON in _names(prop) for prop in least.also):
        raise BoundkitError(
            f"No closed form was found for the epsilon at which {to_text(reference)} is delta. Tabulate it "
            f"with solve, and a list of values for {x}."
        )
    arguments = {argument.text: argument.args[0] for argument in reference.args}
    threshold, note = resolve(read(entry.threshold)).substitute(arguments), "is inverted at delta."
    if not entry.is_tail_of_risk and "empirical" in (x, *question.values):
        threshold = read("empirical + threshold").substitute({"threshold": threshold})
        note = "is inverted at delta, and added to empirical."
    elif not entry.is_tail_of_risk:
        note = "is inverted at delta. It bounds a deviation, which is the risk only if empirical is 0."
    epsilon = {_EPSILON: tree.expanded(least.low.substitute(answer.abbreviations))}
    remaining = [node.substitute(epsilon) for node in hypotheses]
    return Inverse(
        question.valued(threshold).substitute(epsilon), remaining, (*answer.provided, *least.also), note
    )


def _names(prop: Prop) -> set[str]:
    if isinstance(prop, Junction):
        return {name for part in prop.parts for name in _names(part)}
    return set(prop.term.variables)
