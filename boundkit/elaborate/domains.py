"""What a bound letter runs over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from boundkit.elaborate.context import Context, Frame, Need, is_explicit
from boundkit.elaborate.families import Family, clauses_of, indices_of, occurrences, single_clauses
from boundkit.elaborate.quantifiers import as_relations
from boundkit.elaborate.symbols import Origin, Sort, Symbol
from boundkit.elaborate.values import Value
from boundkit.logic import props
from boundkit.logic.props import Prop, all_of
from boundkit.logic.terms import Term
from boundkit.syntax import tree
from boundkit.syntax.domains import INTERVALS
from boundkit.syntax.tree import Node

DIMENSION_NODE = Node("constant", text="dimension")  # The dimension that nobody named, in a formula.


def one_letter_at_a_time(binder: Node) -> Node:
    """Nested binders. Each clause goes to the innermost letter in it."""
    clauses, nested = clauses_of(binder), binder.args[0]
    for letter in reversed(binder.letters):
        own = [clause for clause in clauses if letter in clause.names() or letter == binder.letters[0]]
        clauses = [clause for clause in clauses if clause not in own]
        nested = tree.bind(binder.text, nested, [letter], *own)
    return nested


def with_ranges(binder: Node) -> Node:
    """For a sum over 1 <= i < j <= n, the same with the range from 1 to n for each letter."""
    clauses = clauses_of(binder)
    for letter in binder.letters:
        if not any(own_clause(clause, letter) for clause in clauses):
            first, last = (_end(letter, clauses, binder.letters, sign) for sign in (">", "<"))
            if first and (last or len(clauses) == 1):
                used = (first[1], last[1] if last else None)
                clauses = [clause for clause in clauses if clause not in used]
                clauses.append(
                    Node("range", (tree.name(letter), first[0], last[0] if last else Node("infinity")))
                )
    return tree.bind(binder.text, binder.args[0], binder.letters, *clauses)


def _end(
    letter: str, clauses: Sequence[Node], letters: Sequence[str], sign: str
) -> tuple[Node, Node | None] | None:
    """A limit on a letter, and the clause that says just that, if one does."""
    opposite = {"<": ">", ">": "<"}[sign]
    for clause in (clause for clause in clauses if clause.kind == "relation"):
        left, right = clause.args
        for side, other, wanted in ((left, right, sign), (right, left, opposite)):
            if side != tree.name(letter) or not clause.text.startswith(wanted):
                continue
            if set(letters).isdisjoint(other.names()):
                step = tree.number(1 if sign == ">" else -1)
                return other if "=" in clause.text else Node("add", (other, step)), clause if len(
                    letters
                ) == 1 else None
            rest = [each for each in clauses if each != clause]
            if other.kind == "name" and (further := _end(other.text, rest, letters, sign)):
                return further[0], None
    return None


def own_clause(clause: Node, letter: str) -> bool:
    return clause.kind in ("range", "member", "in") and clause.args[0] == tree.name(letter)


def scope_clause(context: Context, binder: Node) -> Node | None:
    """The range that the scope gives the letter of a binder which states none."""
    kinds, letter = context.kinds, binder.letters[0]
    x = tree.name(letter)
    for use in occurrences(binder.args[:1]):
        if (whole := kinds.whole_of(use.family)) and x in (
            indices := indices_of(use.node)[len(whole.places) :]
        ):
            sizes = kinds.shapes.of(whole) or (kinds.samples[whole.base],)
            return Node("range", (x, tree.number(1), sizes[indices.index(x)] or DIMENSION_NODE))
    stated = [single_clauses(node)[0] for node, prefix in kinds.statements if not prefix]
    stated += filter(lambda clause: _is_whole_domain(context, clause), quantified_clauses(context))
    own = {clause for clause in stated if own_clause(clause, letter) and not is_space(clause)}
    if not own and binder.text in ("sum", "product"):
        limited = with_ranges(
            tree.bind("sum", x, [letter], *(node for node in stated if node.kind == "relation"))
        )
        own = {clause for clause in limited.domain if own_clause(clause, letter)}
        own = {clause for clause in own if clause.args[2].kind != "infinity"}
    return own.pop() if len(own) == 1 and len(_ranges_beside(context, binder)) <= 1 else None


def quantified_clauses(context: Context) -> list[Node]:
    """Those of the "for all"s of the hypotheses."""
    return [
        clause for _, prefix in context.kinds.statements for each in prefix for clause in clauses_of(each)
    ]


def _is_whole_domain(context: Context, clause: Node) -> bool:
    """What holds on an interval, or on a subset, need not be meant of all that a letter runs over."""
    if clause.kind != "member":
        return True
    subsets = (node.args[0] for node, _ in context.kinds.statements if node.text == "subseteq")
    # Who names the set under one sum, and not under another, means two ranges.
    sums = (part for node in context.kinds.nodes for part in node.walk() if part.text == "sum")
    if any(clause in part.domain for part in sums):
        return False
    return clause.args[1] not in subsets and clause.args[1].text not in INTERVALS


def _places_of(binder: Node) -> list[tuple[Family, int]]:
    """Where its letter stands as an index in its body."""
    x = tree.name(binder.letters[0])
    uses = (use for use in occurrences(binder.args[:1]) if x in indices_of(use.node))
    return [(use.family, indices_of(use.node).index(x)) for use in uses]


def _ranges_beside(context: Context, binder: Node) -> set[tuple[Node, ...]]:
    """The ranges that hypotheses give any letter, where it stands as the binder's letter does."""
    places = _places_of(binder)
    return {
        clause.args[1:]
        for use in context.kinds.uses
        for position, index in enumerate(indices_of(use.node))
        if (use.family, position) in places
        for quantifier in use.binders
        for clause in clauses_of(quantifier)
        if quantifier.text == "forall" and own_clause(clause, index.text) and not is_space(clause)
    }


def is_space(clause: Node) -> bool:
    return clause.kind == "member" and any(
        part.kind == "set" and part.text == "reals" for part in clause.walk()
    )


def unstated_set(context: Context, binder: Node) -> Term:
    """The set that a letter runs over, where nobody says which. Letters that index one sequence share it."""
    letter = binder.letters[0]
    places = _places_of(binder)
    key = min(context.kinds.letters_at(places[0])) if places else letter
    context.obstacles.append(f"Say what {letter} runs over.")
    written = Node("indexed", (tree.name("range"), tree.name(key)), "_")
    return context.made(
        ("range", key),
        "range",
        lambda name: Symbol(name, written, Sort("set"), origin=Origin("unread"), is_known=False),
    ).at()


def doubt_start(context: Context, letter: str, clauses: Sequence[Node]) -> None:
    """Under t <= T, an index starts at 1 or at 0, and is not every lower integer."""
    if _end(letter, clauses, [letter], "<") and not _end(letter, clauses, [letter], ">"):
        context.obstacles.append(f"Say where {letter} starts.")


def bound_value(context: Context, binder: Node, letter: str) -> Value:
    is_counter = any(clause.kind == "range" and own_clause(clause, letter) for clause in binder.domain)
    return context.variable(() if is_counter else context.sizes(context.kinds.shapes.of(Family(letter))))


def guard_of(context: Context, clauses: Sequence[Node], x: Term, letters: dict[str, Value]) -> Prop:
    """What the clauses say of x. It is met only where its terms are defined."""
    parts = []
    with context.within(Frame(x, is_inhabited=True, absorbs=lambda condition: True)) as frame:
        for clause in clauses:
            if clause.kind == "range" and clause.args[0].text in letters:
                # The ends of a range stand outside its binder.
                own = tree.name(context.fresh())
                inside = {name: value for name, value in letters.items() if name != clause.args[0].text}
                inside[own.text] = letters[clause.args[0].text]
                clause = tree.conjunction(as_relations(replace(clause, args=(own, *clause.args[1:]))))
            else:
                inside = letters
            with context.within(Frame(None), inside):
                parts.append(context.statement(clause))
    return all_of(frame.guard, *parts)


@dataclass(frozen=True)
class Quantified:
    frame: Frame
    body: Prop


def quantified(
    context: Context, binder: Node, body: Callable[[], Prop], is_hypothesis: bool = False
) -> Quantified:
    """A statement under a "for all" or an "exists" of one letter.

    An index with no range is whole. A hypothesis with no range holds only where its formula makes sense.
    """
    (letter,), clauses = binder.letters, clauses_of(binder)
    x = bound_value(context, binder, letter)
    guard = guard_of(context, clauses, x.term, {letter: x})
    is_ranged = any(own_clause(clause, letter) for clause in clauses)
    is_whole = not is_ranged and (
        letter in context.kinds.whole_in(binder.args[0]) or context.kinds.says(Family(letter), "integer")
    )
    if is_whole and not is_hypothesis:
        doubt_start(context, letter, clauses)
    frame = Frame(x.term, all_of(props.is_integer(x.term), guard) if is_whole else guard, not clauses)
    if is_hypothesis and not clauses:
        frame.absorbs = lambda condition: is_explicit(props.holds(condition))
    with context.within(frame, {letter: x}):
        stated, before = body(), frame.guard
        if is_whole and any(need.prop.op == "!=" and frame.absorbs(need.prop) for need in _about(frame)):
            frame.guard = all_of(frame.guard, props.ge(x.term))  # 1/t is not meant for negative t either.
    if frame.guard != before:
        _assume_members_exist(context, binder, frame)
    return Quantified(frame, stated)


def _about(frame: Frame) -> list[Need]:
    assert frame.x is not None
    return [
        need for need in frame.needs if need.role is None and frame.x.name in props.variables_of(need.prop)
    ]


def _assume_members_exist(context: Context, binder: Node, frame: Frame) -> None:
    """After eta_t = 1/t for all t, whoever writes eta_T means a T for which that says something."""
    assert frame.x is not None
    places = _places_of(binder)
    for use in context.kinds.uses:
        for position, index in enumerate(indices_of(use.node)):
            is_free = index.kind == "name" and index.text not in (*use.bound, *context.letters)
            if is_free and (use.family, position) in places:
                context.assume("kind", props.instantiate(frame.guard, {frame.x.name: context.term(index)}))
