from contextlib import suppress
from random import Random

import pytest
from brute_force import HYPOTHESES, Undefined, World, c, draw_binder, draw_term, m, n

from boundkit.kernel.goal import Goal
from boundkit.logic import binders, domains, terms
from boundkit.logic.expansion import Expansion
from boundkit.logic.props import TRUE, eq, ge, gt, le, lt

CONTEXT = Goal.of(HYPOTHESES, TRUE).context
i, j = terms.var("i"), terms.var("j")


def cases(count, draw=draw_binder):
    """Terms, each in the worlds where it has a value."""
    for seed in range(count):
        term = draw(Random(seed))
        for world in map(World, range(3 * seed, 3 * seed + 3)):
            with suppress(Undefined):
                value = world.value(term)
                if abs(value) < 1e6:
                    yield term, world, value


def test_the_name_of_a_bound_variable_does_not_matter():
    def double(first, second):
        inner = terms.bind("sum", second.name, terms.apply("g", first, second), terms.ONE, first)
        return terms.bind("sum", first.name, inner, terms.ONE, n)

    assert double(i, j) is double(j, i)
    assert double(i, j).variables == {"g", "n"}


def test_substitution_captures_nothing():
    total = terms.bind("sum", "i", terms.apply("a", i) * c, terms.ONE, n)
    for outside in (i, terms.var(total.name)):
        moved = terms.substitute(total, {"c": outside})
        assert outside.name in moved.variables
        assert moved is not terms.bind("sum", "i", terms.apply("a", i) * i, terms.ONE, n)


def test_substitution_keeps_the_value():
    new, compared = terms.bind("sum", "i", terms.apply("p", i) * 0 + 1, terms.ONE, n) + 1, 0
    for term, world, _ in cases(150):
        with suppress(Undefined):
            expected = world.value(term, world.values | {"m": world.value(new)})
            assert world.value(terms.substitute(term, {m.name: new})) == pytest.approx(expected)
            compared += 1
    assert compared > 200


@pytest.mark.parametrize("draw", [draw_binder, draw_term])
def test_expansion_keeps_the_value_and_stays_defined(draw):
    changed = 0
    for term, world, value in cases(300, draw):
        expanded = Expansion.given(CONTEXT).term(term)
        assert world.value(expanded) == pytest.approx(value, abs=1e-6), (term, expanded)
        changed += expanded is not term
    assert changed > 150


def test_a_factor_without_a_value_stays_inside_a_sum_that_may_be_empty():
    def expanded(last):
        return Expansion.given(CONTEXT).term(terms.bind("sum", "i", terms.apply("a", i) / c, terms.ONE, last))

    assert expanded(n).op == "sum"
    assert expanded(m).op == "mul"


def test_domain_conditions_hold_just_where_a_term_has_a_value():
    outcomes = []
    for seed in range(300):
        term, world = draw_binder(Random(seed)), World(seed)
        try:
            is_defined = world.value(term) is not None
        except Undefined:
            is_defined = False
        assert all(world.truth(condition) for condition in domains.of(term)) == is_defined, term
        outcomes.append(is_defined)
    assert 30 < sum(outcomes) < 290


def test_what_is_evident_is_true():
    shown = 0
    for term, world, _ in cases(300):
        for claim in (gt(term), ge(term), lt(term), le(term), le(term, 1), eq(term)):
            if CONTEXT.shows(claim):
                assert world.truth(claim), claim
                shown += 1
    assert shown > 100


def test_a_hypothesis_holds_only_on_its_range():
    context = CONTEXT.assuming(
        binders.for_all("i", binders.between(i, terms.ONE, m), ge(terms.apply("a", i)))
    )
    assert context.shows(ge(terms.apply("a", m)))
    assert not context.shows(ge(terms.apply("a", m + 1)))
    assert context.shows(ge(terms.bind("sum", "i", terms.apply("a", i + 1), terms.ONE, m - 1)))
    assert not context.shows(ge(terms.bind("sum", "i", terms.apply("a", i + 1), terms.ONE, m)))
