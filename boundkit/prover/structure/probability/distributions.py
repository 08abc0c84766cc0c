"""Steps that pass from a random variable to its law, and that compute means under the named laws."""

from collections.abc import Iterator
from functools import partial

from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Instantiate, new_point
from boundkit.kernel.probability.distributions import Density, Moment, Reweigh, Support, Transfer, Weigh
from boundkit.kernel.probability.independence import Regroup
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.distributions import density_ratio
from boundkit.logic.polynomials import multiplied_out
from boundkit.logic.probability import NAMED_LAWS, law_name
from boundkit.logic.solving import linear_form
from boundkit.logic.terms import ONE, ZERO, Term
from boundkit.prover.search import DIRECT, Prover, first
from boundkit.prover.structure.probability.independence import decoupled
from boundkit.prover.structure.probability.looking import (
    entered,
    law_of,
    marks,
    marks_of,
    newest_outcome,
    opened,
    read_by,
    stated,
    whole_variable,
)
from boundkit.prover.structure.probability.rewriting import Rewrite, Rewriter
from boundkit.prover.structure.search import StructureSearch, ground, sides, universals

OF_LAWS = frozenset(["@has_law", "@sample", "@dominated", *(f"@{name}" for name in NAMED_LAWS)])
_TWO_POINTS = ("bernoulli", "rademacher")
_MAX_POWER = 8


def _supports(goal: Goal) -> Iterator[Support]:
    drawn = (fact.args for fact in stated(goal, "@in"))
    parts = props.subterms_of([goal.conclusion, *ground(goal)])
    for x, law in drawn:
        if law_name(law):
            yield Support(x, law)
        for fact in stated(goal, "@dominated", law):
            if fact.args[0] is law:
                yield Support(x, law, fact.args[1])
        for value in (part for part in parts if part.op == "apply" and part.args[-1:] == (x,)):
            if (found := law_of(goal, value, x, law)) and _is_spoken_of(goal, found[1]):
                yield Support(x, law, found[1], found[0])


def with_supports(search: StructureSearch, then: Prover, goal: Goal) -> Proof | None:
    """Adds what the laws say of the outcomes at hand: that a Bernoulli variable is 0 or 1, for example."""
    if OF_LAWS.isdisjoint(marks_of(goal)):
        return then(goal)
    new = (law for law in _supports(goal) if not all(map(goal.shows, props.conjuncts(law.statement))))
    laws = [search.named(law, "by its law") for law in dict.fromkeys(new) if not law.conditions(goal)]
    return (
        search.using(laws, goal, lambda informed: with_supports(search, then, informed), DIRECT)
        if laws
        else then(goal)
    )


def _is_spoken_of(goal: Goal, law: Term) -> bool:
    """Whether more is known of a law than that some variables share it."""
    others = (term for term in sides(goal.conclusion, *goal.hypotheses) if "@has_law" not in marks(term))
    return bool(law_name(law)) or any(law.variables <= term.variables for term in others)


def _representative(goal: Goal, law: Term, space: Term) -> Term | None:
    """The first variable with a law: that is where all means of its like are taken."""
    for universal in universals(goal):
        if universal.args[0].op == ">" and universal.args[0].args[0].name == "@has_law":
            for index in (ONE, ZERO):
                fact = binders.body_at(universal, index).args[0]
                if fact.args[::2] == (space, law) and goal.context.admits(universal, index):
                    return fact.args[1]
    return next((fact.args[1] for fact in stated(goal, "@has_law") if fact.args[::2] == (space, law)), None)


def _variables(goal: Goal, average: Term) -> tuple[Term, Term, list[Term]]:
    w, body = opened(goal, average)
    values = (whole_variable(each.value) for each in read_by(body, w))
    return w, body, list(dict.fromkeys(values))


def transfer(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    """The mean of a function of one variable depends on its law alone."""
    if average.op != "mean" or "@has_law" not in marks_of(goal):
        return None
    (w, body, values), space = _variables(goal, average), average.args[1]
    is_one = len(values) == 1 and values[0].variables <= body.variables
    if not is_one or not (found := law_of(goal, values[0], w, space)):
        return None
    (variable, law), x = found, terms.unique_variable()
    function = binders.function([x.name], terms.replace(body, {values[0]: x}))
    to_law = Transfer(function, variable, law, space)
    if _is_spoken_of(goal, law):
        return rewriter.by_laws(goal, average, to_law.sides[1], "by its law", to_law)
    if (first := _representative(goal, law, space)) in (None, variable):
        return None
    back = Transfer(function, first, law, space)
    return rewriter.by_laws(goal, average, back.sides[0], "since they have the same law", to_law, back)


def _draw_apart(
    rewriter: Rewriter, goal: Goal, average: Term, names: tuple[str, ...] | None
) -> Rewrite | None:
    if average.op != "mean" or not {"@has_law", "@independent"} <= marks_of(goal):
        return None
    (w, body, values), space = _variables(goal, average), average.args[1]
    v = new_point(goal, average, w)
    for value in values if len(values) > 1 else ():
        found = law_of(goal, value, w, space) if value.variables <= body.variables else None
        if found and (names is None or law_name(found[1]) in names):
            apart = terms.replace(body, {value: terms.replace(value, {w: v})})
            if rewrite := decoupled(rewriter, goal, average, w, v, apart):
                return rewrite
    return None


def draw_coin_apart(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    """Gives an independent variable with two values a mean of its own, which can then be written out."""
    return _draw_apart(rewriter, goal, average, _TWO_POINTS)


def draw_apart(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    """Gives any independent variable with a law a mean of its own."""
    return _draw_apart(rewriter, goal, average, None)


def by_law(search: StructureSearch, goal: Goal) -> Proof | None:
    """For a conclusion which states independence or domination."""
    wanted = sides(goal.conclusion)[0]
    laws: list[Regroup | Density] = []
    if wanted.name == "@independent":
        laws += [
            Regroup(wanted, source) for source in (*map(props.gt, stated(goal, "@independent")), props.TRUE)
        ]
    elif wanted.name == "@dominated":
        laws.append(Density(*wanted.args))
    return first(search.using([law], goal, search.at(DIRECT)) for law in laws)


def put_in_density(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    if average.op != "mean" or "@density" not in marks(average):
        return None
    (x, body), search = opened(goal, average), rewriter.search
    for density in (part for part in terms.subterms([body]) if part.name == "@density"):
        law, ratio = Density(*density.args[:2]), density_ratio(*density.args)
        if not ratio or density.args[::2] != (average.args[1], x) or not rewriter.allows(goal, law):
            continue

        def at_a_point(
            inside: Goal, law: Density = law, density: Term = density, known: Term = ratio[0]
        ) -> Proof | None:
            y, formula = newest_outcome(inside, law.law), props.holds(props.conjuncts(law.statement)[1])
            value = Instantiate(formula, (y,))
            pair = (terms.replace(density, {x: y}), terms.replace(known, {x: y}))
            put_in = partial(search.using, [value], then=partial(search.replacing, [pair], search.at(0)))
            return search.using([search.named(law, "by the two densities")], inside, put_in)

        return rewriter.with_body(average, x, terms.replace(body, {density: ratio[0]}), at_a_point)
    return None


def undo_weights(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    """A mean that is weighted by a density is one under the law that has it."""
    if average.op != "mean" or "@density" not in marks(average):
        return None
    x, body = opened(goal, average)
    for weight, power in map(terms.split_exponent, terms.factors(body)):
        if power >= 1 and weight.name == "@density" and weight.args[1:] == (average.args[1], x):
            law = Reweigh(binders.function([x.name], body / weight), *weight.args[:2])
            return (
                rewriter.by_laws(goal, average, law.sides[0], "by a change of measure", law)
                if law.sides[1] is average
                else None
            )
    return None


def lower_powers(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    """B^2 is B if B is 0 or 1, and is 1 if B is a sign."""
    w, body, inside = entered(goal, average)
    for factor in terms.factors(body):
        base, power = terms.split_exponent(factor)
        if (
            base.op != "apply"
            or power.q != 1
            or power < 2
            or not any(fact.op in ("=", "or") for fact in inside.context.facts(base))
        ):
            continue
        for square in (base, ONE):
            if rewriter.holds(inside.asking(props.eq(base**2, square))):
                return rewriter.with_body(average, w, body / base**2 * square, rewriter.search.at(0))
    return None


def _power_and_tilt(body: Term, x: Term) -> tuple[int, Term] | None:
    """For x^power * exp(tilt*x)."""
    power, tilt = 0, ZERO
    for factor in terms.factors(body):
        base, exponent = terms.split_exponent(factor)
        line = linear_form(multiplied_out(factor.args[0]), x.name) if factor.op == "exp" else None
        if base is x and exponent.q == 1 and 0 < exponent <= _MAX_POWER:
            power = int(exponent.p)
        elif line and line[1] is ZERO:
            tilt = line[0]
        else:
            return None
    return power, tilt


def compute(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    """Writes out a mean over a few values, and looks up a moment or the moment generating function."""
    if average.op != "mean" or (name := law_name(average.args[1])) not in NAMED_LAWS:
        return None
    if name in _TWO_POINTS or (name == "binomial" and average.args[1].args[0].op == "num"):
        return weigh(rewriter, goal, average)
    x, body = opened(goal, average)
    if not (shape := _power_and_tilt(body, x)):
        return None
    law = Moment(average.args[1], *shape)
    return rewriter.by_laws(goal, average, law.sides[1], f"by the moments of the {name} law", law)


def weigh(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    """Writes a mean as a sum against the masses, or an integral against the density."""
    if average.op != "mean" or (name := law_name(average.args[1])) not in NAMED_LAWS:
        return None
    law = Weigh(average)
    return rewriter.by_laws(goal, *law.sides, f"by the definition of the {name} law", law)
