"""The solutions of statements in one variable, as a chart of the line."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import cmp_to_key
from itertools import combinations, islice, pairwise

from flint import fmpq

from boundkit.certified import balls
from boundkit.certified.point import Point
from boundkit.logic import terms
from boundkit.logic.props import Junction, Prop, all_of, domain, map_terms, relations
from boundkit.logic.ring import TooLargeError
from boundkit.logic.solving import linear_form
from boundkit.logic.terms import ZERO, Term
from boundkit.solver.charting import Charter
from boundkit.solver.roots import closed_roots
from boundkit.solver.spans import SPARE_BITS, Chart, End, Line, Span, merged

_MOST_JUMPS = 40


def _exact_zeros(term: Term, line: Line) -> Iterator[Term]:
    if line.is_integer:
        form = linear_form(term, line.x)
        yield from [-form[1] / form[0]] if form and all(part.op == "num" for part in form) else ()
        return
    for root in closed_roots(term, line.x):
        point = Point({line.x: root})
        if not balls.is_known(point.value(root)) or not point.is_real():
            continue
        is_defined = all(map(point.glance, domain(terms.subterms([term]))))
        simpler = point.simplified(root)
        if simpler.op == "num" or (
            is_defined and not balls.sign(point.value(term)) and point.simplified(term) is ZERO
        ):
            yield simpler if simpler.size < root.size else root


def _order(first: Term, second: Term) -> int:
    return balls.sign(Point().value(first - second)) or 0


def _cells(statements: Iterable[Prop], line: Line, jumps: Iterable[Term] = ()) -> Iterator[Span]:
    """The line, cut at 0, at `jumps`, and at the zeros and kinks that have a closed form."""
    changing = [relation.term for relation in relations(statements)]
    for part in terms.subterms(changing):
        changing += part.args if part.op == "abs" else ()
        changing += (a - b for a, b in combinations(part.args, 2)) if part.op == "max" else ()
    found = (root for term in changing for root in _exact_zeros(term, line))
    cuts = sorted(terms.in_order({ZERO, *found, *jumps}), key=cmp_to_key(_order))
    ends = [End(), End(cuts[0]), *(End(cut) for before, cut in pairwise(cuts) if _order(before, cut)), End()]
    for low, high in pairwise(ends):
        for span in [Span(low, high), *([Span.point(high.place)] if high.place else [])]:
            if kept := span.integers() if line.is_integer else span:
                yield kept


def _chart(prop: Prop, line: Line, span: Span) -> Chart:
    if place := span.only_point:
        return [(span, Point({line.x: place}).decide(prop))]
    signs = line.signs_on(span)
    if signs.shows(prop) or signs.excludes(prop):
        return [(span, signs.shows(prop))]
    if not isinstance(prop, Junction):
        return Charter(prop, line, span).chart()
    decisive = prop.op == "or"
    chart: Chart = [(span, not decisive)]
    for part in prop.parts:
        # Where an earlier part is undecided, a later one can still settle the whole.
        chart = merged(
            (piece, found if truth is not None or found is decisive else None)
            for whole, truth in chart
            for piece, found in ([(whole, truth)] if truth is decisive else _chart(part, line, whole))
        )
    return chart


def _with_plain_constants(term: Term) -> Term:
    """A floor of a number, or a power of 0, as the number that it is."""
    fixed = (
        part
        for part in terms.subterms([term])
        if not part.variables and (part.op == "floor" or ZERO in part.args)
    )
    values = {part: Point().value(part) for part in fixed}
    return terms.replace(
        term, {part: terms.num(value) for part, value in values.items() if type(value) is fmpq}
    )


def _jumps(whole: Prop, line: Line, chart: Chart) -> Iterator[Term]:
    """The exact places at which a floor jumps within an undecided sliver, which no halving would find."""
    parts = terms.subterms(relation.term for relation in relations([whole]))
    rounded = [part.args[0] for part in parts if part.op == "floor" and part.variables == {line.x}]
    for span, truth in chart:
        if rounded and truth is None and line.is_sliver(span, SPARE_BITS):
            low, high = span.places
            for inside in rounded:
                value = Point({line.x: low}, span.bits).value(terms.floor(inside + terms.HALF))
                roots = _exact_zeros(inside - terms.num(value), line) if type(value) is fmpq else ()
                yield from (root for root in roots if _order(low, root) <= 0 <= _order(high, root))


def chart_of(statements: Sequence[Prop], line: Line) -> Chart:
    """Where all the statements hold. The terms of each must be defined where the earlier ones hold."""
    whole = map_terms(all_of(*statements), _with_plain_constants)

    def charted(jumps: Iterable[Term] = ()) -> Chart:
        return merged(pair for cell in _cells([whole], line, jumps) for pair in _chart(whole, line, cell))

    try:
        chart = charted()
        jumps = list(islice(_jumps(whole, line, chart), _MOST_JUMPS))
        finer = charted(jumps) if jumps else chart
        return finer if time.monotonic() < line.deadline else chart
    except TooLargeError:
        return [(Span(End(), End()), None)]
