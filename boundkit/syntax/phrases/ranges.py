"""Tells the items that continue a qualifier from those that may be claims of their own."""

from collections.abc import Sequence

from boundkit.syntax.domains import subjects_of
from boundkit.syntax.names import GREEK, Spelling
from boundkit.syntax.phrases.qualifiers import Qualifier, Role
from boundkit.syntax.symbols import is_symbol
from boundkit.syntax.tree import Node

_INDICES, _ROUNDS = frozenset([*"ijklmn", "ell"]), frozenset([*"rst", "tau"])


def is_range(item: Node) -> bool:
    """Such as x > 0, 0 < p <= 1/2, |x| < 1 or p in (0, 1): it bounds a bare letter by something short."""
    sides = [side for link in item.links() for side in link.args]
    is_short = item.kind == "member" or all(side.size <= 5 for side in sides)
    bounded = subjects_of(item) or [s.args[0] for s in sides[:1] if s.kind == "call" and s.text == "abs"]
    is_bare = bool(bounded) and all(map(is_symbol, bounded))
    return item.is_statement and item.kind not in ("declare", "draw") and is_short and is_bare


def is_equation(item: Node) -> bool:
    return item.kind == "relation" and item.text == "=" and item.args[0].kind in ("name", "indexed", "apply")


def count_of_unranged(formulas: Sequence[Node], has_and: bool) -> int:
    """How many of the first letters are unlike the last: t in "t and i in [K]", none in "i and j in [K]"."""
    *letters, last = formulas
    subjects = subjects_of(last) if last.is_statement else []
    if not subjects or any(node.kind != "name" for node in (*letters, subjects[0])):
        return 0
    is_counted = last.kind == "member" and last.args[1].text == "range"
    if len(last.names()) == 1 and not is_counted and not has_and:
        return 0  # As in "n, t >= 1".

    def sort_of(letter: Node) -> tuple[bool, ...]:
        base = Spelling.of(letter.text).base
        is_parameter = has_and and base in GREEK and base not in _INDICES | _ROUNDS
        return base in _INDICES, base in _ROUNDS, is_parameter

    return max((n for n, each in enumerate(letters, 1) if sort_of(each) != sort_of(subjects[0])), default=0)


def belongs(item: Node, role: Role, is_and: bool, letters: set[str], names: set[str]) -> bool:
    """Whether a further item continues a qualifier of `letters`, beside statements about `names`."""
    is_relevant = not names or not (names | letters).isdisjoint(item.names())
    if role in (Role.FOR_ALL, Role.FOR_SOME):
        subjects = subjects_of(item)
        is_letter = bool(subjects) and all(subject.kind == "name" for subject in subjects)
        return is_letter and is_relevant and (is_range(item) or not item.is_statement)
    if role is Role.LISTED:
        return is_range(item) and is_relevant
    if item.kind in ("declare", "integer", "draw") or is_equation(item) or is_range(item):
        return True
    return is_and and role is Role.IF and item.is_statement


def bounds(items: Sequence[Node]) -> set[tuple[Node, str]]:
    """Each letter that the items bound, with the side from which they do."""
    found: set[tuple[Node, str]] = set()
    for link in (link for item in items for link in item.links()):
        if (link.kind == "member" and link.args[1].args) or (link.kind, link.text) == ("relation", "="):
            found |= {(link.args[0], "<"), (link.args[0], ">")}
        elif link.kind == "relation" and link.text[0] in "<>":
            opposite = "<" if link.text[0] == ">" else ">"
            pairs = ((link.args[0], link.text[0], link.args[1]), (link.args[1], opposite, link.args[0]))
            found |= {(side, sign) for side, sign, limit in pairs if is_symbol(side) and not limit.names()}
    return found


def is_second_case(qualifier: Qualifier, earlier: Sequence[Qualifier]) -> bool:
    """After "and" or "also", a condition starts a further claim: "for x > 1 and for x < 0"."""
    if qualifier.role is Role.FOR_ALL:
        return not earlier or any(qualifier.letters & other.letters for other in earlier)
    return qualifier.role in (Role.FOR, Role.IF)
