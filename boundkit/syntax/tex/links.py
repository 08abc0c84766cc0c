"""A display as a survey reads it: each relation by itself, with the facts that stand beside it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, cast

from boundkit.errors import BoundkitError
from boundkit.syntax.finishing import finished, lone_letters
from boundkit.syntax.phrases.qualifiers import provided
from boundkit.syntax.phrases.reasons import Effect, is_plain, only_argues, states_condition
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tex.maths import statements
from boundkit.syntax.tex.maths.atoms import Row
from boundkit.syntax.tex.maths.customs import as_meant
from boundkit.syntax.tex.maths.habits import usage_of
from boundkit.syntax.tex.maths.operands import Operands
from boundkit.syntax.tex.maths.parts import parted
from boundkit.syntax.tex.maths.scripts import distinguished
from boundkit.syntax.tex.maths.structure import to_atoms
from boundkit.syntax.tex.reader import Latex, singly, with_doubts
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.cleaning import clean
from boundkit.syntax.tex.source.tokens import Gap, Token
from boundkit.syntax.tex.source.words import Aside
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import Usage


class Link(NamedTuple):
    """One relation of a display: the offset of its sign, and its reading or else why it has none.

    `facts` are stated in its reason, or under its braces. It `is_premise` if an arrow leads on from it.
    """

    place: int
    node: Node | None
    cause: str = ""
    facts: tuple[Node, ...] = ()
    is_premise: bool = False


def links_of(formula: Latex, usage: Usage, before: Node | None = None) -> tuple[Link, ...]:
    """One that cannot be read does not cost the others. A chain may go on from `before`."""
    usage |= formula.usage | Usage(is_lenient=True)
    try:
        items, beside = formula.statements(usage, before)
    except (Refusal, BoundkitError) as error:
        cause = error.cause if isinstance(error, Refusal) else str(error)
        places = [atom.place for atom in formula.atoms if atom.symbol in known.ALL_RELATIONS]
        return tuple(Link(place, None, cause) for place in places)
    links: list[Node] = []
    for item in items:
        if item.is_statement:
            links += singly(item)
        elif links and not _is_label(item):
            # As in a = b \quad c, where c may be a factor.
            doubt = Aside(item.place, "a term follows", effect=Effect.UNKNOWN, may_continue=True)
            earlier = [link.place for link in links if link.place < item.place] or [links[-1].place]
            beside.setdefault(earlier[-1], []).append(doubt)
    if not _has_leading_arrow(formula.atoms):
        return tuple(_link(link, beside.get(link.place, ()), usage) for link in links)
    found: dict[int, Link] = {}
    for link in links:
        for step, is_premise in _steps(link):
            read = _link(step, beside.get(link.place, ()), usage)
            found.setdefault(step.place, read._replace(is_premise=is_premise))
    return tuple(found.values())


def _has_leading_arrow(formula: Row) -> bool:
    """Whether it is a derivation, in which "implies" starts a line or stands apart."""
    pairs = pairwise(atom for atom in formula if atom.symbol != "&")
    return any(b.symbol == r"\Rightarrow" and (a.symbol == r"\\" or b.gap is Gap.WIDE) for a, b in pairs)


def _steps(item: Node) -> Iterator[tuple[Node, bool]]:
    """Each relation of an implication by itself, and whether it is a premise. The others rest on those."""
    if item.kind != "implies" or any(link.kind != "relation" for side in item.args for link in side.links()):
        yield item, False
        return
    premises, conclusions = (side.links() for side in item.args)
    yield from ((premise, True) for premise in premises)
    for link in conclusions:
        yield replace(provided(link, premises), place=link.place, reason=item.reason), False


def _is_label(item: Node) -> bool:
    return item.kind in ("unread", "remarked")


def _link(item: Node, asides: Sequence[Aside], usage: Usage) -> Link:
    facts, conditions, doubts = list[Node](), list[Node](), list[Aside]()
    for aside in asides:
        stated = [list(_stated(written, usage)) for written in aside.stated]
        found = [fact for each in stated for fact in each]
        is_read = bool(stated) and all(stated)
        if is_read and aside.effect is Effect.RESTRICTS and states_condition(aside.words):
            conditions += found
            continue
        facts += found if aside.effect is not Effect.UNKNOWN or is_plain(aside.words) else []
        if effect := _effect(aside, is_read):
            doubts.append(aside._replace(effect=effect))
    if item.note == "definition" and _is_update(*item.args):
        doubts.append(Aside(item.place, "an update in place", effect=Effect.UNKNOWN))
    try:
        item = _without_plain_remarks(item)
        item = replace(provided(item, conditions), reason=item.reason) if conditions else item
        item = with_doubts(item, doubts)
        if refusal := statements.refusal_in(item):
            raise refusal
        return Link(item.place, finished([item], usage)[0], facts=tuple(facts))
    except Refusal as refusal:
        return Link(item.place, None, refusal.cause)


def _is_update(symbol: Node, value: Node) -> bool:
    """As w := w - g is. But a := a_1 + a_2 is a definition."""
    return symbol.text in lone_letters(value) if symbol.kind == "name" else symbol in value.walk()


def _effect(aside: Aside, is_read: bool) -> Effect | None:
    """A survey calls no link false, so words need only stop it where they may say something of the link."""
    if aside.may_continue:
        return Effect.UNKNOWN
    if aside.leads and aside.words and not only_argues(aside.words):
        return Effect.RESTRICTS  # Running text between two lines may suppose anything.
    is_harmless = aside.effect in (Effect.NONE, Effect.SUPPOSES) or aside.claim
    if is_harmless or (is_plain(aside.words) and (is_read or aside.effect is Effect.UNKNOWN)):
        return None if len(aside.words) > 3 or aside.effect is not Effect.UNKNOWN else Effect.RESTRICTS
    return Effect.RESTRICTS


def _without_plain_remarks(item: Node) -> Node:
    """What is proved without some words holds with them too. A formula among them may be part of the link."""
    if item.kind != "remarked":
        return item
    body, *remarks = item.args
    if any(part.kind != "name" for remark in remarks for part in remark.args):
        return item
    conditions = [remark for remark in remarks if remark.args or not is_plain(remark.text)]
    return replace(provided(body, conditions) if conditions else body, reason=item.reason)


def _stated(written: Sequence[Token] | Row, usage: Usage) -> Iterator[Node]:
    with suppress(Refusal, BoundkitError):
        is_token = isinstance(written[0], Token)
        row = to_atoms(clean(cast(list[Token], written), [])) if is_token else cast(Row, written)
        row = as_meant(distinguished(row, usage.variants), usage_of(row), usage)
        items = statements.read(Operands(row, usage_of(row), usage), list(parted(row)))
        links = [link for item in items if item.is_statement for link in singly(item)]
        if not any(link.kind == "remarked" or statements.refusal_in(link) for link in links):
            yield from (part for link in finished(links, usage) for part in link.links())
