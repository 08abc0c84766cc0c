"""Which of the facts in force a link is tried with: those on its symbols, those it names, and the nearest."""

from collections.abc import Iterable, Iterator, Sequence

from boundkit.papers.survey import shapes
from boundkit.papers.survey.discourse import Role
from boundkit.papers.survey.facts import Fact, is_running_text
from boundkit.papers.survey.reading import Question
from boundkit.syntax import tree
from boundkit.syntax.regime import states_order
from boundkit.syntax.tree import Node

_MOST_SETTINGS, _MOST_NAMED, _MOST_NEAR, _MOST_DEFINITIONS = 10, 4, 3, 4
_SHORT, _LARGEST_FACT = 20, 250
_VAGUE = ("approx", "to", "lesssim", "gtrsim", "asymp")


def is_exact(statement: Node) -> bool:
    """An order of growth or a vague relation says nothing of any one point."""
    return not states_order(statement) and not any(
        part.kind == "remarked" or (part.kind == "relation" and part.text in _VAGUE)
        for part in statement.walk()
    )


def _is_usable(fact: Fact, claim: Node) -> bool:
    """A copy of the link is no reason for it."""
    said, asked = shapes.core(fact.node), shapes.core(claim)
    is_copy = said.kind == asked.kind == "relation" and set(said.args) == set(asked.args)
    has_unread = any(part.kind == "unread" for part in said.args) and said.kind != "relation"
    is_given = fact.role is not Role.ASSERTS
    return (
        is_exact(fact.node)
        and fact.node.size <= _LARGEST_FACT
        and not has_unread
        and (is_given or not is_copy)
    )


def _is_example(fact: Fact) -> bool:
    """Outside results and proofs, n = 100 holds for a sentence or two."""
    said = shapes.core(fact.node)
    is_value = said.kind == "relation" and said.text == "=" and not said.args[1].names()
    return is_value and said.args[0].kind == "name" and is_running_text(fact.region)


def _names(claim: Node, facts: Iterable[Fact]) -> frozenset[str]:
    return frozenset(claim.names()).union(*(fact.names for fact in facts))


def _newest_of_each(facts: Iterable[Fact]) -> list[Fact]:
    unique: dict[Node, Fact] = {}
    for fact in facts:
        unique.setdefault(fact.node, fact)
    return list(unique.values())


def _settings(facts: Sequence[Fact], names: frozenset[str]) -> list[Fact]:
    """The kinds and ranges of the symbols."""
    return _newest_of_each(fact for fact in facts if _is_setting(fact, names))[:_MOST_SETTINGS]


def _is_setting(fact: Fact, names: frozenset[str]) -> bool:
    said = shapes.core(fact.node)
    if fact.subjects.isdisjoint(names) or shapes.has_unread(fact.node) or said.text in ("function", "set"):
        return False
    if said.kind == "member" and said.args[1].kind != "set":  # Of a set that the link does not speak of.
        return names.issuperset(said.args[1].names())
    return fact.subjects <= names or said.kind == "declare"


def _definitions(facts: Sequence[Fact], claim: Node, is_strict: bool) -> list[Fact]:
    """Those of the link's symbols, and of the symbols in those. If strict, only such as lead to its other
    symbols.
    """
    names, parts = set(claim.names()), set(claim.walk())
    wanted, found = shapes.changed_parts(claim) if is_strict else parts, list[Fact]()
    for _ in range(2):
        new = [f for f in facts if f.defines and f not in found and shapes.occurs(f.defines, wanted)]
        new = [f for f in _newest_of_each(new) if _is_plain(f, parts)]
        found += new
        wanted = {part for fact in new for part in shapes.core(fact.node).args[1].walk()} - parts
    defined = {shapes.head_of(fact.defines) for fact in found if fact.defines}

    def leads_on(fact: Fact) -> bool:
        symbol, value = shapes.core(fact.node).args
        own = set(value.names()) - set(symbol.names())
        return 2 * len(own - names - defined) <= len(own)

    return [fact for fact in found if not is_strict or leads_on(fact)][:_MOST_DEFINITIONS]


def _is_plain(definition: Fact, parts: set[Node]) -> bool:
    """Whether writing it out brings in nothing that the prover could only carry along."""
    return all(
        part in parts or not (part.kind in ("unread", "matrix") or part.text in ("argmin", "argmax", "set"))
        for part in shapes.core(definition.node).args[1].walk()
    )


def _closeness(fact: Fact, changed: set[Node], names: frozenset[str]) -> float:
    """How much of what the link changes the fact speaks of, less what else it brings in."""
    shared = [part for part in changed & fact.parts if part.size > 1]
    changed_names = {part.text for part in changed if part.kind == "name"}
    own = fact.names - ({*shapes.core(fact.node).names()} & {*"ijkst"})
    if not shared and not (own & changed_names and own <= names):
        return 0
    if any(part.kind == "unread" and part not in changed for part in shapes.core(fact.node).walk()):
        return 0
    largest = max((part.size for part in shared), default=1)
    return (largest + len(own & changed_names)) / (1 + 2 * len(own - names))


def _nearest(facts: Sequence[Fact], claim: Node, most: int) -> list[Fact]:
    changed, names = shapes.changed_parts(claim), frozenset(claim.names())
    scores = {fact: _closeness(fact, changed, names) / (1 + age / 20) for age, fact in enumerate(facts)}
    return _newest_of_each(sorted((f for f in facts if scores[f] > 0.5), key=lambda f: -scores[f]))[:most]


def unmet_hypotheses(fact: Fact, in_force: Sequence[Fact]) -> list[Fact]:
    """What was assumed of the fact's symbols where it was stated, and is not assumed here."""
    here = {each.node for each in in_force}
    return [h for h in fact.hypotheses if h.node not in here and (h.subjects or h.names) & fact.names]


def statement_of(fact: Fact, in_force: Sequence[Fact]) -> Node:
    """The fact as it holds here: under those of its hypotheses that are not in force."""
    unmet = [h.node for h in unmet_hypotheses(fact, in_force) if not _is_bare_kind(h.node)]
    return Node("implies", (tree.conjunction(unmet), fact.node)) if unmet else fact.node


def _is_bare_kind(node: Node) -> bool:
    """That x is a vector or f a function holds wherever the fact makes sense."""
    said = shapes.core(node)
    is_space = (
        said.kind == "member" and said.args[1].kind == "set" and said.args[1].text in ("power", "reals")
    )
    return is_space or (
        said.kind == "declare" and said.text in ("function", "vector", "matrix", "number", "set")
    )


def selections(question: Question) -> Iterator[tuple[Fact, ...]]:
    """Ever more facts to try the link with."""
    claim = question.link.node
    assert claim
    facts = [fact for fact in question.facts if _is_usable(fact, claim) and not _is_example(fact)]
    named = [fact for fact in question.named if _is_usable(fact, claim)]
    everything = [*named, *facts]
    pointed = [
        *_definitions(everything, claim, is_strict=True),
        *_nearest([fact for fact in named if not fact.subjects and not fact.defines], claim, _MOST_NAMED),
    ]
    others = [fact for fact in facts if not fact.subjects and not fact.defines and fact not in pointed]
    near = [*pointed, *_nearest(others, claim, _MOST_NEAR)]
    names = _names(claim, near)
    # Short hypotheses such as eta <= 1/L are what most inequalities between constants rest on.
    short = (f for f in others if f.role is not Role.ASSERTS and f.names <= names and f.node.size <= _SHORT)
    hypotheses = [fact for fact in short if shapes.is_comparison(fact.node)][:_MOST_NEAR]
    near += _definitions(everything, claim, is_strict=False) if near == pointed else []
    near += hypotheses
    tried = []
    for chosen in ([], pointed, near):
        selection = tuple(_newest_of_each([*_settings(everything, _names(claim, chosen)), *chosen]))
        if selection not in tried:
            tried.append(selection)
            yield selection
