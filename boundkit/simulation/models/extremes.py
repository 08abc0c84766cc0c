"""The models on which bounds tend to be tight, which a search tries besides those that it draws.

They come as ladders: one rule at growing sizes. The first rungs are small, so a counterexample is too.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import TypeAlias

from flint import fmpq

from boundkit.simulation.models.families import Model, adaboost_model, learner_model, listed, table_learner
from boundkit.simulation.models.variables import function_model, pair_model
from boundkit.simulation.stability import Counts, average

Focus: TypeAlias = Mapping[str, Sequence[fmpq]]  # More values to try for n, T, gamma and B.
Ladder: TypeAlias = Iterable[Model]

_ONE, _HALF = fmpq(1), fmpq(1, 2)
_CHANCES = (_HALF, fmpq(1, 4), fmpq(1, 1000))  # Of the first of two examples.
_SIZES = (1, 2, 3, 4, 9, 32, 101, 256)
_SPACES = (3, 4, 6, 12, 32, 101, 201)
_SIGNS = [[fmpq(a), fmpq(b)] for a, b in ((1, -1), (-1, 1), (1, 1), (-1, -1))]

# Learners on two examples, as the number of a hypothesis in _SIGNS.
_RULES: Mapping[str, Callable[[Counts], int]] = {
    "always h1": lambda sample: 0,
    "the least training risk": lambda sample: int(sample[0] > sample[1]),
    "the largest training risk": lambda sample: int(sample[0] <= sample[1]),
    "h2 if z1 occurs an odd number of times, else h1": lambda sample: sample[0] % 2,
    "h2 if z1 occurs, else h1": lambda sample: int(sample[0] > 0),
}


def _with_focus(usual: Iterable[int], focus: Focus, name: str) -> list[int]:
    return sorted({*usual, *map(int, focus.get(name, ()))})


def _by_rule(words: str, chance: fmpq, bound: fmpq, n: int) -> Model:
    probabilities, costs = [chance, 1 - chance], [[bound * sign for sign in signs] for signs in _SIGNS[:2]]
    description = (
        f"Examples (z1, z2) with probabilities {listed(probabilities)}; n = {n}, B = {bound}. "
        f"Costs: h1 = {listed(costs[0])}, h2 = {listed(costs[1])}. Learner: {words}."
    )
    return learner_model(description, probabilities, n, bound, costs, _RULES[words])


def _memoriser(bound: fmpq, size: int) -> Model:
    description = (
        f"{size} equally likely examples; n = 1, B = {bound}. The learner's cost is {-bound} at the example "
        f"that it saw, and {bound} at the others."
    )
    costs = [[-bound if other == seen else bound for other in range(size)] for seen in range(size)]
    return learner_model(description, [fmpq(1, size)] * size, 1, bound, costs, lambda sample: sample.index(1))


def learners(focus: Focus) -> Iterator[Ladder]:
    """Every learner with costs B and -B on two examples, up to n = 2; then some rules at larger sizes."""
    for bound in (*focus.get("B", ()), _ONE):
        for n, chance in ((1, _HALF), (1, _CHANCES[-1]), (2, _HALF)):
            for choices in product(range(len(_SIGNS)), repeat=n + 1):
                used = sorted(set(choices))
                costs = [[bound * sign for sign in _SIGNS[number]] for number in used]
                yield [table_learner([chance, 1 - chance], n, bound, costs, list(map(used.index, choices)))]
        for words, chance in product(_RULES, _CHANCES):
            yield map(partial(_by_rule, words, chance, bound), _with_focus(_SIZES, focus, "n"))
        yield map(partial(_memoriser, bound), _SPACES)


def _coin(chance: fmpq, gamma: fmpq, rounds: int, n: int) -> Model:
    return adaboost_model({((0.0,), -1): chance, ((0.0,), 1): 1 - chance}, n, rounds, gamma)


def adaboost(focus: Focus) -> Iterator[Ladder]:
    """One value of x with a random label. Its errors reach 0 and 1/2, and its stump flips."""
    gammas = (*focus.get("gamma", ()), fmpq(1, 3), fmpq(1, 10), fmpq(499, 1000), fmpq(1, 250))
    sizes = _with_focus(_SIZES, focus, "n")
    for rounds, chance, gamma in product(_with_focus((1, 2), focus, "T"), (_HALF, fmpq(1, 10**5)), gammas):
        yield map(partial(_coin, chance, gamma, rounds), sizes)


def _sum_of_signs(chance: fmpq, bound: fmpq, n: int) -> Model:
    values = [bound, -bound]
    return function_model(
        [chance, 1 - chance], values, n, "their sum", lambda sample: average(sample, values)
    )


def functions(focus: Focus) -> Iterator[Ladder]:
    for bound, chance in product((*focus.get("B", ()), _ONE), _CHANCES):
        yield map(partial(_sum_of_signs, chance, bound), _with_focus(_SIZES, focus, "n"))


def pairs(focus: Focus) -> Iterator[Ladder]:
    """X is 1, 0 or -1 at each of two outcomes, and Y is X, or X raised to 0."""
    for X in product(map(fmpq, (1, 0, -1)), repeat=2):
        yield from ([pair_model([_HALF, _HALF], X, Y)] for Y in (X, [max(x, fmpq(0)) for x in X]))
