"""Classical lemmas, as general goals. Each is proved once in a process, and checked wherever it is used."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial

from boundkit.kernel import rules
from boundkit.kernel.facts import Instance
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Instantiate, Integrate
from boundkit.kernel.probability.distributions import Reweigh
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, domains, probability, props, terms
from boundkit.logic.props import Prop, all_of, ge, gt, le
from boundkit.logic.terms import HALF, ONE, Term, apply, exp, log
from boundkit.prover.proving import deepening
from boundkit.prover.search import Prover
from boundkit.prover.strategy import MAX_DEPTH
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.probability.bounding import (
    arithmetic,
    from_facts,
    having,
    pointwise,
    without_means,
)
from boundkit.prover.structure.probability.distributions import with_supports
from boundkit.prover.structure.probability.looking import newest_outcome
from boundkit.prover.structure.search import StructureSearch

Script = Callable[[StructureSearch, Goal], Proof | None]


def _by_search(search: StructureSearch, goal: Goal) -> Proof | None:
    return deepening(search.scalar, goal, MAX_DEPTH)


@dataclass(eq=False)
class Lemma:
    goal: Goal
    script: Script = _by_search
    _proof: Proof | None = field(default=None, init=False)

    def _proved(self, search: StructureSearch, goal: Goal) -> Proof | None:
        self._proof = self._proof or self.script(search, goal)
        return self._proof

    def at(self, search: StructureSearch, values: Mapping[str, Term], then: Prover | None = None) -> Prover:
        """Gives `then` the goal with the lemma's conclusion at some values."""
        rule = rules.Apply(self.goal, tuple(values.items()))
        needed = [props.instantiate(self.goal.conclusion, values)]
        rest = then or partial(arithmetic, search, needed)

        def side(goal: Goal) -> Proof | None:
            return without_means(search, goal) or search.prove(goal, 0)

        return lambda goal: search.by(rule, goal, partial(self._proved, search), rest, sides=side)


def _lemma(hypotheses: list[Prop], conclusion: Prop, script: Script = _by_search) -> Lemma:
    return Lemma(Goal.of(hypotheses, conclusion), script)


a, b, c, p, s, u, x = map(terms.var, "abcpsux")

# Hoeffding's lemma for a coin, and the bound that the multiplicative Chernoff bounds rest on.
COIN = _lemma([ge(p), le(p, 1)], le(log(1 - p + p * exp(s)), p * s + s**2 / 8))
RARE_COIN = _lemma([ge(p), le(p, 1)], le(log(1 - p + p * exp(s)), p * (exp(s) - 1)))
SOFT = _lemma([gt(b)], ge(exp(x) * exp(-a) / b, 1 + x - a - log(b)))
_LOG_RISES = _lemma([gt(x), le(x, a)], le(log(x), log(a)))
QUOTIENT = _lemma([gt(x), gt(a), gt(b), gt(c), le(b * x, a * c)], le(log(x), log(a) + log(c) - log(b)))
LOGS = _lemma([gt(x), le(log(x), a)], le(x, exp(a)))


def _by_tangents(search: StructureSearch, goal: Goal) -> Proof | None:
    tangents = tuple(Instance("exp.convex", (end, p * s)) for end in (terms.ZERO, s))
    return search.scalar.by(rules.Polynomial(tangents), goal)


_CHORD = _lemma([ge(p), le(p, 1)], le(exp(p * s), 1 - p + p * exp(s)), _by_tangents)


def _average(is_conditional: bool, body: Term) -> Term:
    """The mean of a term in x, under an arbitrary law, or in an arbitrary cell of one."""
    if is_conditional:
        return terms.bind("conditional", x.name, body, apply("key", x), terms.var("law"), terms.var("cell"))
    return terms.bind("mean", x.name, body, terms.var("law"))


def range_values(average: Term) -> dict[str, Term]:
    """What makes the range of a lemma's means that of this one."""
    if average.op == "mean":
        return {"law": average.args[1]}
    w = terms.unique_variable()
    key = binders.function([w.name], probability.key_at(average, w))
    return {"key": key, "law": average.args[2], "cell": average.args[3]}


@cache
def unit_interval(is_conditional: bool) -> Lemma:
    """By convexity, of all variables u in [0, 1] with one mean, the coin has the largest E exp(s*u)."""
    value = apply("u", x)
    centre, generating = _average(is_conditional, value), _average(is_conditional, exp(s * value))
    is_bounded = binders.for_all(x.name, binders.membership(centre, x), all_of(ge(value), le(value, 1)))

    def script(search: StructureSearch, goal: Goal) -> Proof | None:
        def below_chord(inside: Goal) -> Proof | None:
            (point,) = inside.variables - goal.variables
            return _CHORD.at(search, {"p": apply("u", terms.var(point))})(inside)

        law = Integrate(((centre, exp(s) - 1), (generating, -ONE)), ONE)
        return pointwise(search, search.named(law, "by convexity"), below_chord, partial(close, search), goal)

    return _lemma([*domains.of(centre), is_bounded], le(generating, 1 - centre + centre * exp(s)), script)


def _by_rescaling(is_conditional: bool, coin: Lemma, search: StructureSearch, goal: Goal) -> Proof | None:
    """Moves the range [a, b] to [0, 1], unless it is one point."""
    value, width = apply("u", x), b - a
    unit = (value - a) / width
    centre, generating = _average(is_conditional, unit), _average(is_conditional, exp(c * width * unit))
    values = {"u": binders.function([x.name], unit), "s": c * width}
    coin_mean = 1 - centre + centre * exp(c * width)
    in_logs = props.instantiate(coin.goal.conclusion, {"p": centre, "s": c * width})
    assert isinstance(in_logs, props.Rel)
    facts = [
        (ge(centre), search.at(0)),
        (le(centre, 1), search.at(0)),
        (le(generating, coin_mean), unit_interval(is_conditional).at(search, values)),
        (in_logs, coin.at(search, {"p": centre, "s": c * width})),
        (le(log(generating), log(coin_mean)), _LOG_RISES.at(search, {"x": generating, "a": coin_mean})),
    ]
    rescaled = (le(log(generating), in_logs.term + log(coin_mean)), from_facts(search, facts))
    wide = partial(having, search, [rescaled], partial(search.expanded, then=partial(close, search)))

    def at_the_point(inside: Goal) -> Proof | None:
        variable = apply("u", newest_outcome(inside, terms.var("law")))
        return search.by(rules.Replace(variable, a), inside, partial(close, search))

    def narrow(inside: Goal) -> Proof | None:
        means = {_average(is_conditional, value): a, _average(is_conditional, exp(c * value)): exp(c * a)}
        then: Prover = partial(search.replacing, list(means.items()), partial(close, search))
        for average, constant in means.items():
            then = partial(
                pointwise, search, Integrate(((average, ONE),), -constant, "="), at_the_point, then
            )
        return then(inside)

    return search.by(rules.Cases(gt(b, a)), goal, wide, narrow)


@cache
def bounded_variable(is_conditional: bool, is_rare: bool) -> Lemma:
    """Hoeffding's lemma. With `is_rare`, the bound that is better where the mean is near the lower end."""
    value = apply("u", x)
    centre, generating = _average(is_conditional, value), _average(is_conditional, exp(c * value))
    is_bounded = binders.for_all(x.name, binders.membership(centre, x), all_of(ge(value, a), le(value, b)))
    script = partial(_by_rescaling, is_conditional, RARE_COIN if is_rare else COIN)
    if is_rare:
        exponent = c * a + (centre - a) * (exp(c * (b - a)) - 1) / (b - a)
        return _lemma([*domains.of(centre), is_bounded, gt(b, a)], le(log(generating), exponent), script)
    return _lemma(
        [*domains.of(centre), is_bounded], le(log(generating), c * centre + c**2 * (b - a) ** 2 / 8), script
    )


AT_EVERY_RATE = binders.for_all(s.name, gt(s), le(x, a / s + s * c))


def _at_best_rate(search: StructureSearch, goal: Goal) -> Proof | None:
    def at(rate: Term) -> Prover:
        law = Instantiate(props.holds(AT_EVERY_RATE), (rate,))
        return lambda inside: search.using([law], inside, partial(close, search))

    def positive(inside: Goal) -> Proof | None:
        return search.by(rules.Cases(gt(a)), inside, at(2 * a / x), at(x / (2 * c + 1)))

    return search.by(rules.Cases(gt(x)), goal, positive, partial(close, search))


BEST_RATE = _lemma([ge(a), ge(c), AT_EVERY_RATE], le(x, 2 * (a * c) ** HALF), _at_best_rate)


@cache
def change_of_measure() -> Lemma:
    """The inequality of Donsker and Varadhan."""
    law, base, value = terms.var("P"), terms.var("Q"), apply("f", x)
    density = probability.density(law, base, x)
    gain, divergence = (terms.bind("mean", x.name, body, law) for body in (value, log(density)))
    generating = terms.bind("mean", x.name, exp(value), base)
    reweigh = Reweigh(binders.function([x.name], exp(value) / density), law, base)
    tilted, moved = reweigh.sides

    def script(search: StructureSearch, goal: Goal) -> Proof | None:
        tangent = Integrate(((tilted, 1 / generating), (gain, -ONE), (divergence, ONE)), log(generating) - 1)
        laws = (
            search.named(reweigh, "by a change of measure"),
            Integrate(((generating, ONE), (moved, -ONE))),
        )

        def at_a_point(inside: Goal) -> Proof | None:
            y = newest_outcome(inside, law)
            values = {"x": apply("f", y), "a": log(generating), "b": probability.density(law, base, y)}
            return with_supports(search, SOFT.at(search, values), inside)

        jensen = search.named(tangent, "by Jensen's inequality for log")
        return search.using(
            laws, goal, partial(pointwise, search, jensen, at_a_point, partial(close, search))
        )

    return _lemma([probability.is_dominated(law, base)], le(gain, divergence + log(generating)), script)
