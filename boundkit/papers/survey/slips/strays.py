"""A sum over one letter of terms in another, as in the sum over s of x_t. Authors seldom mean that."""

from collections.abc import Iterator

from boundkit.elaborate.families import clauses_of, is_binder
from boundkit.messages import Message
from boundkit.papers.survey import shapes
from boundkit.papers.survey.proving.matching import placed_parts
from boundkit.syntax import tree
from boundkit.syntax.tree import Node

_COUNTERS = shapes.RUNNING - {"m", "n"}  # Those two are mostly sizes.


def _strays(relation: Node) -> Iterator[tuple[Node, str]]:
    """Each binder whose letter is idle, with a counter in its body that nothing runs over."""
    for binder, around in placed_parts(relation):
        if not is_binder(binder, "sum", "product", "sup", "inf", "max", "min") or len(binder.letters) != 1:
            continue
        body = binder.args[0]
        if binder.letters[0] in body.names() or shapes.has_unread(binder):
            continue
        slots = (slot for part in body.walk() if shapes.head_of(part) for slot in shapes.slots_of(part))
        indices = {name for slot in slots for name in slot.names()}.intersection(body.names(), _COUNTERS)
        loose = indices.difference(*(outer.letters for outer in around))
        if strays := [letter for letter in loose if not _is_meant(relation, binder, letter)]:
            yield binder, min(strays)


def _is_meant(relation: Node, binder: Node, letter: str) -> bool:
    """The i of a sum over N(i), an arm's i among rounds t, or one term that is compared with all of them."""
    # An upper limit does not count: the t of a sum of g_t over s < t is the commonest slip.
    sets = (clause.args[1] for clause in clauses_of(binder) if clause.kind == "member")
    if any(letter in each.names() for each in sets) or (binder.letters[0], letter) == ("t", "i"):
        return True
    return any(
        other.args[0].substitute({other.letters[0]: tree.name(letter)}) == binder.args[0]
        for other in relation.walk()
        if is_binder(other, binder.text) and other.letters and other.letters[0] in other.args[0].names()
    )


def without_stray_index(relation: Node) -> tuple[Node, Message] | None:
    """The relation with each such counter bound, and what was odd about it."""
    strays = dict(_strays(relation))
    if not strays:
        return None

    def mended(part: Node) -> Node | None:
        if part not in strays:
            return None
        body = part.args[0].substitute({strays[part]: tree.name(part.letters[0])})
        return tree.with_args(part, [body, *part.args[1:]])

    binder, stray = next(iter(strays.items()))
    own = tree.name(binder.letters[0])
    reason = Message("In ", binder, ", the terms have ", tree.name(stray), " and no ", own, ".")
    return relation.replace_outermost(mended), reason
