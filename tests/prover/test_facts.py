from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest
from support import VALUES, NoValue, TooClose, oracle

from boundkit.elaborate.display import relation_tree
from boundkit.kernel.facts import FACTS
from boundkit.logic import props

GRID = [
    *VALUES,
    *(Fraction(k, 7) for k in range(-30, 50, 3)),
    *map(Fraction, (5, 6, 10, -10, "1e-4", "-1e-4", "1.0001")),
]


def outcomes(hypotheses, conclusion):
    statements = [list(map(relation_tree, props.relations(part))) for part in (hypotheses, [conclusion])]
    is_slow = any(part.op == "kl_inverse" for part in props.subterms_of([conclusion]))  # The oracle bisects.
    second = GRID[:: 5 if is_slow else 1] if "y" in props.variables_of(conclusion) else GRID[:1]
    for x, y in product(GRID, second):
        with suppress(NoValue):
            truths = [all(holds_or_ties(link, {"x": x, "y": y}) for link in links) for links in statements]
            if truths[0]:
                yield truths[1]


def holds_or_ties(link, values):
    try:
        return oracle(link, values)
    except TooClose:
        return link.text in ("=", "<=", ">=")


@pytest.mark.parametrize("name", FACTS)
def test_fact_holds_and_its_twin_fails(name):
    fact = FACTS[name]
    assert set(outcomes(fact.hypotheses, fact.conclusion)) == {True}
    twin = props.all_of(*map(props.negation, props.conjuncts(fact.conclusion)))
    assert False in set(outcomes(fact.hypotheses, twin))
