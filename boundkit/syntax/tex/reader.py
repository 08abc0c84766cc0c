"""The reader of LaTeX. It reads in two passes, since a name's use anywhere in scope settles its meaning."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from boundkit.syntax import tree
from boundkit.syntax.opaque import has_opaque, indicator, letters_of
from boundkit.syntax.refusal import Refusal, reading
from boundkit.syntax.tex.displays.clauses import has_relation
from boundkit.syntax.tex.displays.lines import Display, arrange
from boundkit.syntax.tex.maths.atoms import Atom, Row, all_rows, split
from boundkit.syntax.tex.maths.operands import Operands
from boundkit.syntax.tex.maths.rows import joined
from boundkit.syntax.tex.maths.sets import membership
from boundkit.syntax.tex.maths.structure import to_atoms
from boundkit.syntax.tex.maths.symbols import function_or_factor, refuse_lookalikes, usage_of
from boundkit.syntax.tex.maths.verbatim import verbatim
from boundkit.syntax.tex.source import vocabulary as known
from boundkit.syntax.tex.source.cleaning import clean
from boundkit.syntax.tex.source.macros import Macros, expand
from boundkit.syntax.tex.source.tokens import Gap
from boundkit.syntax.tree import Node
from boundkit.syntax.usage import Usage


class Latex:
    """The first pass. `usage` is what this formula shows of its names."""

    def __init__(self, text: str, macros: Macros) -> None:
        self.text = text
        with reading(text):
            self._atoms = to_atoms(clean(expand(text, macros)))
            self.usage = usage_of(self._atoms)

    def read(self, usage: Usage) -> tuple[Node, ...]:
        usage |= self.usage
        with reading(self.text):
            refuse_lookalikes(self._atoms, usage)
            display, operands = arrange(self._atoms), Operands(usage)
            if not display.statements:
                raise Refusal(r"there is no formula here. Write one, such as \log(1 + x) \le x", 0)
            items = list(_statements(operands, display.statements))
            if not any(item.is_statement for item in items):
                _refuse_unknown_function(items)
            return tuple(_with_remarks(operands, display, items))


def _statements(operands: Operands, rows: list[Row]) -> Iterator[Node]:
    """In a, b > 0 the relation holds of each name."""
    waiting: list[Row] = []
    for before, row in pairwise([(), *rows]):
        _refuse_shared_bounds(before, row)
        if not has_relation(row):
            waiting.append(row)
            continue
        sides = split(row, *known.ALL_RELATIONS)
        if waiting and len(sides) == 2 and all(len(subject) == 1 for subject in (*waiting, sides[0])):
            yield from (_chain(operands, subject + row[1:]) for subject in waiting)
        else:
            yield from (operands.expression(subject, 0) for subject in waiting)
        waiting = []
        yield _chain(operands, row)
    yield from (operands.expression(subject, 0) for subject in waiting)


def _refuse_shared_bounds(first: Row, second: Row) -> None:
    """0 < a, b < 1 may bound both a and b on both sides."""
    for signs in (("<", r"\le"), (">", r"\ge")):
        left, right = (split(row, *signs) for row in (first, second))
        if len(left) != 2 or len(right) != 2:
            continue
        (start, a), (b, end) = left, right
        # The ends of a range are numbers, or are tied as in gamma <= a, b <= 1 - gamma.
        is_range = _letters(start) <= (_letters(end) if "<" in signs else set())
        are_two = _is_quantity(a) and _is_quantity(b) and verbatim(a) != verbatim(b)
        if is_range and are_two and b[0].gap is not Gap.WIDE:
            raise Refusal(
                "in 0 < a, b < 1 each bound may hold of one name or of both. Write a chain for each name, "
                r"or put \quad after the comma",
                b[0].place,
            )


def _letters(row: Row) -> set[str]:
    return {atom.text for inner in all_rows(row) for atom in inner if atom.kind == "name"}


def _is_quantity(row: Row) -> bool:
    """A name, with or without its argument."""
    return len(row) in (1, 2) and row[0].kind == "name" and all(atom.is_bracket for atom in row[1:])


def _chain(operands: Operands, row: Row) -> Node:
    row = joined(row)
    signs = [atom for atom in row if atom.symbol in known.ALL_RELATIONS]
    for sign in signs:
        _refuse_vague(sign, operands.usage)
    sides = split(row, *known.ALL_RELATIONS)
    left, links = operands.expression(sides[0], signs[0].place), []
    for sign, side in zip(signs, sides[1:], strict=True):
        is_order = len(side) == 2 and side[1].is_bracket and side[0].kind == "name"
        if sign.text == r"\in" and not is_order:
            if sign is not signs[-1]:
                raise Refusal(r"a chain cannot go on after \in. State that by itself", sign.place)
            found = membership(operands, left, side, sign.place)
        else:
            right = operands.expression(side, sign.place)
            found, left = [_link(left, sign, right)], right
        links += [replace(link, place=sign.place) for link in found]
    return tree.conjunction(links)


def _link(left: Node, sign: Atom, right: Node) -> Node:
    match sign.text:
        case r"\lesssim":
            return tree.relation(left, "=", tree.call("O", right))
        case r"\gtrsim":
            return tree.relation(right, "=", tree.call("O", left))
        case r"\asymp":
            return tree.relation(left, "=", tree.call("Theta", right))
        case r"\in" if right.kind != "call":
            raise Refusal("this set is not read. Write an interval, or inequalities", sign.place)
        case ":=" | "=:":
            return Node(
                "relation", (left, right) if sign.text == ":=" else (right, left), "=", note="definition"
            )
    return tree.relation(left, known.RELATIONS.get(sign.text, "="), right)


def _refuse_vague(sign: Atom, usage: Usage) -> None:
    if sign.text in known.ORDER_RELATIONS and not usage.has_constants:
        cause = (
            f"{sign.text} hides a factor, which may be universal or depend on some variables. "
            "Name the constants that it may depend on or a limit, or write the factor"
        )
    elif sign.text in known.IMPLICATIONS:
        cause = "an implication is not read. Give its premise as a hypothesis, and check its conclusion"
    elif sign.text not in {*known.RELATIONS, *known.ORDER_RELATIONS, r"\in"}:
        cause = f"{sign.text} is no exact relation between numbers. Write an inequality or an equation"
    elif sign.sub or sign.primes or [atom.text for atom in sign.sup] not in ([], ["( )"]):
        cause = rf"a script on {sign.text} is not read. Use \overset for a remark"
    else:
        return
    raise Refusal(cause, sign.place)


def _refuse_unknown_function(expressions: list[Node]) -> None:
    """With nothing stated of it, f(1 - x) + f(x) may as well be f times 1 - x, plus f times x."""
    for part in (part for expression in expressions for part in expression.walk()):
        if part.note == "application" and part.args[0].text in ("f", "g", "h") and part.args[1].kind == "add":
            raise function_or_factor(part.args[0].text, part.place)


def _with_remarks(operands: Operands, display: Display, items: list[Node]) -> Iterator[Node]:
    names = {name for item in items for name in letters_of(item)}
    ranges = list(_statements(operands, display.ranges))
    if ranges and not all(names.intersection(node.names()) for node in ranges):
        items, ranges = [*items, *ranges], []
    conditions = [link for node in _conditions(operands, display.conditions, items) for link in node.links()]
    conditions += [_unread(row) for row in display.provisos]
    # "where a = ..." gives an abbreviation, whose own conditions are not assumed.
    for _ in list(conditions):
        for link in conditions:
            named = link.args[0]
            symbol = named.args[0] if named.note == "application" else named
            if link.text == "=" and symbol.kind == "name" and symbol.text not in link.args[1].names():
                value = {named: tree.defined(symbol.text, link.args[1])}.get
                conditions = [other for other in conditions if other is not link]
                items, ranges, conditions = (
                    [node.replace_outermost(value) for node in nodes] for nodes in (items, ranges, conditions)
                )
                break
    beside = (*conditions, *(link for node in ranges for link in node.links()))
    for item in items:
        yield Node("provided", (item, *beside), note="" if conditions else "listed") if beside else item


def _conditions(operands: Operands, rows: list[Row], items: list[Node]) -> Iterator[Node]:
    start = 0
    for end in (n + 1 for n, row in enumerate(rows) if has_relation(row)):
        group, start = rows[start:end], end
        try:
            yield from [node for node in _statements(operands, group) if node.is_statement]
        except Refusal:
            # "For all h in H" restricts no number, unless h stands as one.
            subjects = {atom.text for row in group for atom in split(row, r"\in")[0]}
            numbers = {part.text for item in items for part in item.replace_outermost(_hidden).walk()}
            if len(split(group[-1], r"\in")) != 2 or subjects & numbers:
                yield _unread(group[-1])


def _hidden(part: Node) -> Node | None:
    return tree.number(0) if part.kind in ("opaque", "sum", "product") and has_opaque(part) else None


def _unread(condition: Row) -> Node:
    """A condition that is not arithmetic. As an opaque hypothesis, it keeps the claim from being refuted."""
    return tree.relation(indicator(verbatim(condition)), "=", tree.number(1))
