"""Which hypotheses a fact rests on, and which of them only give a letter its usual range."""

import re
from collections.abc import Sequence

from boundkit.elaborate.families import clauses_of, single_clauses
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.matching import plain_index
from boundkit.papers.survey.shapes import RUNNING
from boundkit.papers.survey.text.discourse import Role
from boundkit.papers.survey.text.facts import Fact
from boundkit.syntax import tree
from boundkit.syntax.domains import INTERVALS
from boundkit.syntax.tree import Node

SIZES = (*"dmnKMNT",)
_BARE_KINDS = (
    *("function", "vector", "matrix", "number", "set", "constant", "sequence"),
    *("random", "event", "distribution", "differentiable"),
)
_CUSTOMARY = RUNNING | {"delta", "epsilon", "varepsilon", *"dKNT"}  # Their usual ranges go without saying.
_ANY = re.compile(r"(?i)\b(?:any|all|every|each|arbitrary)\b")


def defined_by(fact: Fact) -> Node | None:
    """The left side of an equation that follows "let" or the like."""
    said = shapes.core(fact.node)
    return said.args[0] if fact.role is Role.DEFINES and (said.kind, said.text) == ("relation", "=") else None


def subject_of(condition: Node) -> str | None:
    """The t of t in [T], t >= 1 or t <= T."""
    if condition.kind in ("member", "range", "integer"):
        return condition.args[0].text
    is_limit = shapes.is_comparison(condition) and condition.text != "=" and condition.size == 3
    letters = [side.text for side in condition.args if side.text in RUNNING] if is_limit else []
    return min(letters, key=lambda letter: letter in "mn", default=None)  # Of i <= n, it is i.


def is_counting(condition: Node) -> bool:
    """Whether it only says that an index runs from 0 or 1 up to a size, as it must for its symbol."""
    condition = single_clauses(condition)[0]
    if condition.kind == "member":
        return condition.args[1].text == "naturals"
    lower = shapes.smaller_side(condition)
    if condition.text == "!=" or (lower and lower.text in SIZES and lower.text != subject_of(condition)):
        return False  # As t != m and t >= m do not.
    limits = [end for end in condition.args if end.text != subject_of(condition)]
    is_plain = all(end.text in ("0", "1", *SIZES) for end in limits)
    return is_plain and (condition.text not in ("<", ">") or all(end.text == "0" for end in limits))


def is_chosen_value(hypothesis: Fact) -> bool:
    return hypothesis.is_value and not hypothesis.is_notation


def introduces(hypothesis: Fact) -> bool:
    """Whether its letters are arbitrary but for what it says."""
    return hypothesis.region.is_result or bool(_ANY.search(hypothesis.words))


def selects(hypothesis: Fact, fact: Fact) -> bool:
    """Whether it picks out some values of the fact's index, as "for any t with x_t > 0" does."""
    is_passing = hypothesis.role is Role.RESTRICTS and not hypothesis.region.is_result
    indices = {x for side in hypothesis.node.args for x in shapes.index_letters(side)}
    is_indexed = not indices.isdisjoint(shapes.core(fact.node).names())
    return is_passing and shapes.has_two_sides(hypothesis.node) and is_indexed


def bears_on(hypothesis: Fact, fact: Fact) -> bool:
    """An "if" always does, unless it is the range of another letter. So does n >= 5 in a lemma."""
    said = shapes.core(hypothesis.node)
    if _is_bare_kind(said) or (defined_by(fact) and said.kind == "declare"):
        return False
    subjects = hypothesis.subjects or set(filter(None, [subject_of(hypothesis.node)]))
    is_condition = hypothesis.is_condition or (hypothesis.role is Role.RESTRICTS and not subjects)
    is_customary = bool(subjects & _CUSTOMARY) and all(
        side.text in ("0", "1", *SIZES, *subjects) for side in said.args
    )
    is_usual = said.kind not in ("relation", "declare") or is_range(said) or is_customary
    is_premise = fact.role is Role.ASSERTS and hypothesis.region.is_result and not is_usual
    is_alike = not fact.names.isdisjoint(subjects or hypothesis.names)
    return is_condition or is_premise or is_alike or selects(hypothesis, fact)


def is_about(condition: Node, letters: set[str]) -> bool:
    return any(side.kind == "name" and side.text in letters for side in condition.args)


def is_no_guess(condition: Node) -> bool:
    """Such as 1 >= 2 or T in [T - 1], which are simply false."""
    if condition.kind == "relation":
        return not condition.names() or not set(condition.args[0].names()).isdisjoint(
            condition.args[1].names()
        )
    element, last = condition.args[0], condition.args[-1]
    limits = last.args if (last.kind, last.text) == ("set", "range") else condition.args[1:]
    if len(limits) == 2 and element.kind == limits[0].kind == "number":
        return tree.value_of(element) < tree.value_of(limits[0])
    last = last.args[-1] if (last.kind, last.text) == ("set", "range") else last
    if element is last or set(element.names()).isdisjoint(last.names()):
        return False
    return plain_index(Node("add", (last, Node("negate", (element,))))).kind != "number"


def leaves_some_out(condition: Node, binders: Sequence[Node]) -> bool:
    """What holds up to a rank r is not guessed of all the n terms of a sum."""
    own = (c for binder in binders for c in clauses_of(binder) if c.args[:1] == condition.args[:1])
    ends = {name for clause in own for name in clause.args[-1].names()}
    other = {*condition.args[-1].names()} - ends
    return bool(ends & {*SIZES} and other & {*"krs"})


def is_range(condition: Node) -> bool:
    """Whether it says only which set a symbol is from, or gives its sign."""
    if condition.kind == "relation":
        return bool(shapes.subjects(condition)) and tree.number(0) in condition.args
    if condition.kind == "member" and condition.args[1].text in INTERVALS:
        return False
    return condition.kind in ("member", "range", "integer") and shapes.head_of(condition.args[0]) is not None


def is_all_of_space(clause: Node) -> bool:
    """As x in R^d is."""
    space = clause.args[1] if clause.kind == "member" else clause
    return (space.args[0] if space.text == "power" else space).text == "reals"


def _is_bare_kind(said: Node) -> bool:
    """That x is a vector or f a function holds wherever the fact makes sense."""
    is_space = (
        said.kind == "member" and said.args[1].kind == "set" and said.args[1].text in ("power", "reals")
    )
    return is_space or (said.kind == "declare" and said.text in _BARE_KINDS)
