"""From formulas in one variable to their solutions in certified numbers."""

from collections.abc import Iterator, Sequence

from boundkit.certified import balls
from boundkit.certified.point import Point
from boundkit.elaborate.display import term_tree
from boundkit.elaborate.lowering import Lowering
from boundkit.errors import BoundkitError
from boundkit.logic import terms
from boundkit.logic.props import Prop, Rel, all_of, conjuncts, variables_of
from boundkit.logic.solving import linear_form
from boundkit.numeric.digits import decimal
from boundkit.solver.numbers import chart_of
from boundkit.solver.pieces import Answer, Piece
from boundkit.solver.spans import SPARE_BITS, Chart, End, Line, Span
from boundkit.solver.styling import Styler
from boundkit.syntax import tree
from boundkit.syntax.printer import to_text
from boundkit.syntax.tree import Node


def statements_of(nodes: Sequence[Node]) -> list[Prop]:
    """Each formula after what makes it defined."""
    statements: list[Prop] = []
    for node in nodes:
        stated = (lowering := Lowering()).statement(node)
        for condition in lowering.conditions:
            if (needed := condition.without_index(statements)) is None:
                raise BoundkitError(
                    f"Cannot tell where {to_text(condition.source)} has a value for every index. "
                    "Add hypotheses that make this plain."
                )
            if not variables_of(needed) and Point().decide(needed) is False:
                raise BoundkitError(
                    f"{to_text(condition.source)} has no real value. Choose values inside its domain."
                )
            statements.append(needed)
        statements.append(stated)
    return statements


def forces_whole(statements: Sequence[Prop], x: str) -> bool:
    """Whether only a whole x can meet the statements, as where x or x/2 is the last index of a sum."""
    wholes = (
        prop for prop in conjuncts(all_of(*statements)) if isinstance(prop, Rel) and prop.op == "integer"
    )
    forms = filter(None, (linear_form(prop.term, x) for prop in wholes))
    return any(
        (terms.ONE / slope).is_whole_number and (start / slope).is_whole_number for slope, start in forms
    )


def require_possible(hypotheses: Sequence[Node], line: Line) -> None:
    if all(truth is False for _, truth in chart_of(statements_of(hypotheses), line)):
        listed = ", ".join(map(to_text, hypotheses))
        raise BoundkitError(f"The hypotheses contradict each other: no point has {listed}. Correct one.")


def answer_in_numbers(statements: Sequence[Prop], line: Line, source: Node) -> Answer:
    """The last statement is the relation. `source` is the formula whose style the ends follow."""
    chart, styler = chart_of(statements, line), Styler(source, [Point()])

    def node_at(end: End, way: int) -> Node | None:
        if end.place is None or end.is_delicate or line.is_integer:
            return _checked_style(styler, end.place) if end.place else None
        return decimal(end.place, line.digits, way)

    def piece(span: Span, way: int) -> Piece:
        low, high = node_at(span.low, way), node_at(span.high, -way)
        if (
            way > 0
            and low
            and high
            and not Point().decide(Lowering().statement(tree.relation(low, "<=", high)))
        ):
            low, high = map(term_tree, span.places)
        return Piece(low, span.low.is_closed, high, span.high.is_closed)

    found: dict[str, list[Piece]] = {"pieces": [], "undecided": [], "crossings": []}
    for kind, span in _sorted_out(chart, line, all_of(*statements[-1:])):
        found[kind].append(piece(span, 1 if kind == "pieces" else -1))
    return Answer(tuple(found["pieces"]), tuple(found["undecided"]), tuple(found["crossings"]))


def _checked_style(styler: Styler, place: terms.Term) -> Node:
    if place.op != "num":
        styled = styler(place)
        term = (lowering := Lowering()).term(styled)
        if (
            Point().first_unmet(lowering.conditions) is None
            and Point().simplified(term - place) is terms.ZERO
        ):
            return styled
    return term_tree(place)


def _sorted_out(chart: Chart, line: Line, relation: Prop) -> Iterator[tuple[str, Span]]:
    """A sliver between a true part and a false one is only the rounding of an end."""
    truths = [None, *(truth for _, truth in chart), None]
    for (span, truth), before, after in zip(chart, truths, truths[2:], strict=False):
        if truth:
            yield "pieces", span
        elif truth is None and not (line.is_sliver(span, SPARE_BITS) and {before, after} == {True, False}):
            is_crossing = False
            if line.is_sliver(span, SPARE_BITS) and isinstance(relation, Rel) and relation.op == "=":
                points = (Point({line.x: place}, span.bits + line.bits) for place in span.places)
                is_crossing = {balls.sign(point.value(relation.term)) for point in points} == {1, -1}
            yield "crossings" if is_crossing else "undecided", span
