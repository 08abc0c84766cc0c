"""Hypothesis strategies for small models. Simple choices come first, so counterexamples shrink."""

from functools import cache, lru_cache
from itertools import product
from math import comb
from operator import mul
from typing import Any

from flint import fmpq
from hypothesis import strategies as st

from boundkit.data.arrays import Classes, Floats
from boundkit.data.distributions import Example, Population
from boundkit.data.parameters import whole
from boundkit.data.problems import finite
from boundkit.errors import BoundkitError
from boundkit.simulation.models.extremes import Focus
from boundkit.simulation.models.families import Model, adaboost_model, table_learner
from boundkit.simulation.models.variables import function_model, pair_model
from boundkit.simulation.stability import Counts, average, multisets

_WEIGHTS = st.sampled_from([1, 1, 1, 2, 3, 5, 10, 100, 1000])
_LEVELS = st.sampled_from(
    [fmpq(*ratio) for ratio in [(1, 1), (-1, 1), (0, 1), (1, 1), (-1, 1), (1, 2), (-1, 2), (9, 10)]]
)
_PICKS = st.sampled_from([None, None, min, max])
_PARAMETERS = {"B": "1 1 2 1/2 10 1/10", "T": "1 2 3 4", "gamma": "1/3 1/4 1/5 1/10 2/5 1/6 9/20 1/2 1/100"}
# (examples, n), from the fewest samples up.
_SIZES = sorted(
    [
        *((2, n) for n in (*range(1, 9), 10, 12)),
        *((3, n) for n in range(1, 5)),
        *((4, n) for n in range(1, 4)),
    ],
    key=lambda size: size[0] * comb(sum(size) - 1, size[1]),
)
_LARGEST_N = max(n for _, n in _SIZES)


@lru_cache(maxsize=256, typed=True)  # Hypothesis takes long to validate a new strategy.
def _one_of(*choices: Any) -> st.SearchStrategy[Any]:
    return st.sampled_from(choices)


def _parameter(name: str, focus: Focus | None) -> st.SearchStrategy[fmpq]:
    return _one_of(*(focus or {}).get(name, ()), *map(fmpq, _PARAMETERS[name].split()))


def _sizes(focus: Focus | None) -> st.SearchStrategy[tuple[int, int]]:
    more = [(2, int(n)) for n in (focus or {}).get("n", ()) if n > _LARGEST_N]
    return _one_of(*_SIZES, *more * 4)


@cache
def _distributions(size: int) -> st.SearchStrategy[list[fmpq]]:
    return st.lists(_WEIGHTS, min_size=size, max_size=size).map(lambda ws: [fmpq(w, sum(ws)) for w in ws])


@st.composite
def learners(draw: st.DrawFn, focus: Focus | None = None) -> Model:
    """Symmetric learners with costs in [-B, B], each with a distribution on a few examples."""
    size, n = draw(_sizes(focus))
    probabilities, bound = draw(_distributions(size)), draw(_parameter("B", focus))
    costs = st.lists(_LEVELS, min_size=size, max_size=size)
    hypotheses = [[level * bound for level in draw(costs)] for _ in range(draw(_one_of(2, 3, 4, 6)))]
    numbers = range(len(hypotheses))
    # Arbitrary tables are seldom stable, so those that minimise or maximise the training risk come too.
    if pick := draw(_PICKS):

        def extreme(sample: Counts) -> int:
            return pick(numbers, key=lambda number: average(sample, hypotheses[number]))

        choices = list(map(extreme, multisets(n, size)))
    else:
        count = comb(n + size - 1, n)
        choices = draw(st.lists(_one_of(*numbers), min_size=count, max_size=count))
    return table_learner(probabilities, n, bound, hypotheses, choices)


@cache
def _examples(size: int) -> st.SearchStrategy[list[Example]]:
    """Distinct examples on a small grid, so that ties and conflicting labels are common."""

    @cache
    def on_grid(width: int) -> st.SearchStrategy[list[Example]]:
        points = product(map(float, range(4 if width == 1 else 2)), repeat=width)
        grid = [(x, y) for x in points for y in (1, -1)]
        return st.lists(st.sampled_from(grid), min_size=size, max_size=size, unique=True).map(sorted)

    return st.sampled_from([1, 1, 1, 2]).flatmap(on_grid)


@st.composite
def adaboost_runs(draw: st.DrawFn, focus: Focus | None = None) -> Model:
    """Clipped AdaBoost with stumps on a small distribution."""
    size, n = draw(_sizes(focus))
    distribution = dict(zip(draw(_examples(size)), draw(_distributions(size)), strict=True))
    return adaboost_model(
        distribution, n, int(draw(_parameter("T", focus))), draw(_parameter("gamma", focus))
    )


@st.composite
def distributions(draw: st.DrawFn, max_size: int = 4) -> Population:
    """Populations of up to `max_size` weighted examples, at most 8, on which `simulate` can be exact."""
    size = draw(st.integers(1, whole(max_size, "max_size", 8)))
    X, y = zip(*draw(_examples(size)), strict=True)
    return finite(X, y, list(map(str, draw(_distributions(size)))))


@st.composite
def samples(draw: st.DrawFn, problem: Population | None = None, max_size: int = 12) -> tuple[Floats, Classes]:
    """Arrays X and y of up to `max_size` examples from a population, or from one that is drawn too."""
    population = draw(distributions(8)) if problem is None else problem
    if not isinstance(population, Population):
        raise BoundkitError(
            "samples() takes a population, such as problems.finite(X, y) or gaussian().population()."
        )
    most = whole(max_size, "max_size", 1_000)
    rows = draw(st.lists(st.integers(0, population.size - 1), min_size=1, max_size=most))
    return population.X[rows], population.classes[population.codes[rows]]


@st.composite
def functions(draw: st.DrawFn, focus: Focus | None = None) -> Model:
    """A sum, a sum that is cut off, or any table: a symmetric function of draws from a few values."""
    (size, n), bound = draw(_sizes(focus)), draw(_parameter("B", focus))
    probabilities, values = draw(_distributions(size)), [bound * draw(_LEVELS) for _ in range(size)]
    if draw(st.booleans()):
        table = {sample: draw(_LEVELS) for sample in multisets(n, size)}
        words = (
            f"given by how often each is drawn: {', '.join(f'{s} -> {value}' for s, value in table.items())}"
        )
        return function_model(probabilities, values, n, words, table.__getitem__)
    most = bound * draw(st.sampled_from(range(n, -n, -1)))
    words = f"their sum, or {most} if that is less"
    return function_model(probabilities, values, n, words, lambda sample: min(average(sample, values), most))


@st.composite
def pairs(draw: st.DrawFn, focus: Focus | None = None) -> Model:
    size = draw(st.integers(1, 5))
    values = st.lists(st.builds(mul, _LEVELS, _parameter("B", focus)), min_size=size, max_size=size)
    return pair_model(draw(_distributions(size)), draw(values), draw(values))
