"""Lists, sums and products with dots in them, as binders. Only a count in steps of one is ever guessed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from boundkit.syntax import tree
from boundkit.syntax.refusal import Refusal
from boundkit.syntax.tree import Node

DOTS = Node("unread", text=r"\dots")
_HOLE = tree.name("#")
_ZERO, _ONE = tree.number(0), tree.number(1)


def unclear(place: int) -> Refusal:
    return Refusal(r"this ellipsis leaves the terms to be guessed. Write the \sum or \prod", place)


def without_dots(items: Sequence[Node], binder: str) -> list[Node]:
    """The items, with each run such as x_1, x_2, ..., x_n as one binder."""
    try:
        return _counted_up(items, binder)
    except Refusal:
        if binder != "sum":
            raise
        # A sum may count down to a numeral, as in (Z_n - Z_{n-1}) + ... + (Z_1 - Z_0).
        terms = _counted_up(items[::-1], binder)[::-1]
        if any(term not in items and term.domain[0].args[1].kind != "number" for term in terms):
            raise
        return terms


def _counted_up(items: Sequence[Node], binder: str) -> list[Node]:
    done: list[Node] = []
    pending = list(items)
    while pending:
        item = pending.pop(0)
        if item != DOTS:
            done.append(item)
        elif not done or not pending:
            raise unclear(item.place)
        else:
            done = _continued(done, pending.pop(0), pending[:1], binder, item.place)
    return done


def _fitting(before: list[Node], last: Node) -> Iterator[tuple[Node, Node, Node, int]]:
    """Each general term, with its first and last value and how many of the terms before the dots it gives."""
    for pattern, start, end in _patterns(before[-1], last):
        first, count = start, 1
        while count < len(before) and _instance(pattern, _previous(first)) == _simplified(before[-count - 1]):
            first, count = _previous(first), count + 1
        yield pattern, first, end, count


def _continued(before: list[Node], last: Node, after: list[Node], binder: str, place: int) -> list[Node]:
    fitting = list(_fitting(before, last))
    for pattern, first, end, count in fitting:
        # x_1 + ... + x_{2n - 1} may have every term, or the odd ones.
        if not _is_shift(end) and any(other[0] != pattern and other[3] >= count for other in fitting):
            break
        earlier = before[-count - 1 : -count]
        is_range = binder == "set" and pattern == _HOLE and not earlier and end.kind != "number"
        if after and _skips(last, after[0], _instance(pattern, Node("add", (end, _ONE)))):
            break
        if is_range or (_is_evident(pattern, first, count, earlier) and _is_plain_run(first, end, count)):
            taken = {letter for node in (*before, last) for letter in node.names()}
            taken |= {letter for part in pattern.walk() for letter in part.letters}
            letter = next((k for k in "kjilm" if k not in taken), None) or tree.fresh_letter("k", taken)
            body = pattern.replace_outermost({_HOLE: tree.name(letter)}.get)
            run = tree.summation(body, letter, first, end, binder)
            return [*before[:-count], replace(run, note="dots") if first.names() else run]
    raise unclear(place)


def _is_evident(pattern: Node, first: Node, count: int, earlier: list[Node]) -> bool:
    """x_1 + ... + x_n is evident, and 1 + 2 + ... + n. In 2 + ... + n and x_1 + x_3 + ... the step is not."""
    indices = (index for part in pattern.walk() if part.kind == "indexed" for index in part.args[1:])
    is_index = any(_HOLE in index.walk() and _is_shift(index) for index in indices)
    if earlier and (not is_index or _differences(pattern, earlier[0]).keys() == {_HOLE}):
        return False
    if is_index or pattern == _HOLE:
        return is_index or count > 1 or first in (_ZERO, _ONE) or first.kind != "number"
    return count > 1 or (first in (_ZERO, _ONE) and pattern.kind != "power")


def _is_plain_run(first: Node, end: Node, count: int) -> bool:
    """Dots stand for something, so x_{t_1} + ... + x_{t_2} has more than two terms."""
    if first.kind == end.kind == "indexed" and first.args[0] == end.args[0]:
        return False  # As from a_{11} to a_{nn}.
    return count > 1 or _simplified(Node("add", (first, _ONE))) != _simplified(end)


def _is_shift(index: Node) -> bool:
    """A sum of letters and numerals, which moves by one when a letter does."""
    if index.kind in ("add", "negate"):
        return all(map(_is_shift, index.args))
    return _is_count(index)


def _skips(last: Node, after: Node, expected: Node) -> bool:
    """Whether a term of the same form follows that is not the next, as in ... + x_{n-2} + x_n."""
    differences = _differences(last, after).items()
    is_shifted = all(
        _is_count(one) and _is_count(other) and one.names() == other.names() != ()
        for one, other in differences
    )
    return bool(differences) and is_shifted and _simplified(after) != expected


def _patterns(first: Node, last: Node) -> Iterator[tuple[Node, Node, Node]]:
    """A general term, with the values of its letter at which it is `first` and `last`."""
    differences = _differences(last, first)
    if len(differences) == 1:
        ((end, start),) = differences.items()
        is_descending = start.names() and not end.names()
        is_end = _is_count(end) or any(part.kind == "indexed" and end in part.args for part in last.walk())
        if is_end and _is_count(start) and not is_descending and not _descends(start, end):
            yield _with_hole(last, first), start, end
    for end in dict.fromkeys(part for part in last.walk() if _is_count(part) and part.names()):
        pattern = last.replace_outermost({end: _HOLE}.get)
        for start in map(tree.number, range(4)):
            if _instance(pattern, start) == _simplified(first):
                yield pattern, start, end


def _descends(start: Node, end: Node) -> bool:
    """As from t to t - k, or from 5 to 1."""
    if start.kind == end.kind == "number":
        return tree.value_of(start) >= tree.value_of(end)
    return end.kind == "add" and end.args[1].kind == "negate" and end.args[0] in start.walk()


def _is_count(node: Node) -> bool:
    if node.kind == "add":
        return len(node.args) == 2 and all(map(_is_count, node.args))
    if node.kind == "negate":
        return _is_count(node.args[0])
    return node.kind in ("name", "indexed") or (node.kind == "number" and node.text.isdigit())


def _is_alike(one: Node, other: Node) -> bool:
    return (one.kind, one.text, len(one.args)) == (other.kind, other.text, len(other.args))


def _differences(one: Node, other: Node) -> dict[Node, Node]:
    """The parts of `one` for which `other` has something else. A part with two stand-ins counts twice."""
    if not _is_alike(one, other):
        return {one: other}
    found: dict[Node, Node] = {}
    for pair in zip(one.args, other.args, strict=True):
        for part, stand_in in _differences(*pair).items():
            if found.setdefault(part, stand_in) != stand_in:
                found[one] = other
    return found


def _with_hole(one: Node, other: Node) -> Node:
    if not _is_alike(one, other):
        return _HOLE
    return tree.with_args(one, list(map(_with_hole, one.args, other.args)))


def _previous(count: Node) -> Node:
    if count.kind == "number":
        return tree.number(tree.value_of(count) - 1)
    if count.kind == "add" and count.args[1].kind == "number":
        shift = tree.value_of(count.args[1]) - 1
        return Node("add", (count.args[0], tree.number(shift))) if shift else count.args[0]
    return Node("add", (count, tree.number(-1)))


def _instance(pattern: Node, value: Node) -> Node:
    return _simplified(pattern.replace_outermost({_HOLE: value}.get))


def _simplified(node: Node) -> Node:
    """As an author writes the first terms: x for x^1, and 1 for 1/1."""

    def simplify(part: Node) -> Node:
        if part.kind == "power" and (part.args[1] == _ZERO or part.args[0] == _ONE):
            return _ONE
        if part.kind in ("power", "divide") and part.args[1] == _ONE:
            return part.args[0]
        if part.kind == "call" and part.text in ("sqrt", "factorial") and part.args == (_ONE,):
            return _ONE
        if part.kind == "add":
            return _with_numerals_added(part)
        if part.kind == "multiply" and _ZERO in part.args:
            return _ZERO
        if part.kind == "multiply":
            return tree.product([factor for factor in part.args if factor != _ONE])
        return part

    return node.rewrite(simplify)


def _with_numerals_added(total: Node) -> Node:
    terms = [term for part in total.args for term in (part.args if part.kind == "add" else [part])]
    others, constant = list[Node](), Fraction(0)
    for term in terms:
        numeral = term.args[0] if term.kind == "negate" else term
        if numeral.kind == "number":
            constant += tree.value_of(numeral) * (1 if numeral is term else -1)
        else:
            others.append(term)
    others += [tree.number(constant)] if constant or not others else []
    return Node("add", tuple(others)) if len(others) > 1 else others[0]


def listed_set(members: Sequence[Node]) -> Node:
    """{a, b}, {1, ..., n}, {0, 1, ...} or {x_1, ..., x_n}."""
    if DOTS not in members:
        return Node("set", tuple(members), "list")
    if members[-1] == DOTS:
        members = [*members, tree.name("#end")]
    runs = without_dots(members, "set")
    if len(runs) > 1 or (span := tree.span_of(runs[0])) is None:
        raise unclear(members[members.index(DOTS)].place)
    letter, first, last = span
    last = Node("infinity") if last.text == "#end" else last
    if runs[0].args[0] == tree.name(letter):
        return Node("set", (first, last), "range")
    return tree.summation(runs[0].args[0], letter, first, last, "set")


def listed_tuple(members: Sequence[Node]) -> Node:
    """(x, y) or (z_1, ..., z_n)."""
    runs = without_dots(members, "tuple")
    if DOTS in members and len(runs) > 1:
        raise unclear(members[members.index(DOTS)].place)
    return runs[0] if DOTS in members else Node("tuple", tuple(members))
