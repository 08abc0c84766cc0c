"""Laws, and statements about random variables.

A random variable is a function of an outcome. Those that are declared random share the law OUTCOMES, so
E[X] is the mean of X(w) for w drawn from it, and Pr[A] is the mean of an indicator.
"""

from collections.abc import Callable

from boundkit.logic import binders, terms, vectors
from boundkit.logic.props import Prop, all_of, eq, gt, holds
from boundkit.logic.terms import Term

OUTCOMES = terms.var("Omega#")
# The laws that have names, with their parameters. That of the normal law is its variance.
NAMED_LAWS = {
    "normal": ("mean", "variance"),
    "bernoulli": ("p",),
    "binomial": ("n", "p"),
    "uniform": ("a", "b"),
    "exponential": ("rate",),
    "poisson": ("rate",),
    "rademacher": (),
}


def mean(value: Callable[[Term], Term], law: Term) -> Term:
    x = terms.unique_variable()
    return terms.bind("mean", x.name, value(x), law)


def space_of(average: Term) -> Term:
    """The law of a mean, which may be conditional."""
    return average.args[1 if average.op == "mean" else 2]


def key_at(conditional: Term, outcome: Term) -> Term:
    return terms.opened(conditional, outcome)[1]


def named_law(name: str, *parameters: Term) -> Term:
    return terms.apply(f"@{name}", *parameters)


def sample(law: Term, count: Term) -> Term:
    """The law of a tuple of `count` independent draws."""
    return terms.apply("@sample", law, count)


def replaced(sample: Term, index: Term, value: Term, count: Term) -> Term:
    """The sample with `value` for one member."""
    return vectors.vector(
        lambda j: terms.choice(holds(eq(j, index)), value, terms.at(sample, j, count)), count
    )


def has_law(variable: Term, law: Term, space: Term = OUTCOMES) -> Prop:
    """`variable` is a "function" binder of the outcome. Two variables with one law are alike in law."""
    return gt(terms.apply("@has_law", space, variable, law))


def family(index: str, variable: Term) -> Term:
    """The random variables for every value of `index`, as one member of `independent`.

    For two indices, `variable` is a family itself. For those of a range alone, it is
    choice(the index is in the range, its value, 0), since a constant is independent of everything.
    """
    return terms.apply("@family", binders.function([index], variable))


def jointly(*values: Term) -> Term:
    """The number that stands for several values. A "function" binder gives a symbol at all its arguments."""
    return terms.apply("@jointly", *values)


def independent(*members: Term, space: Term = OUTCOMES) -> Prop:
    """That some random variables, and all members of some families, are mutually independent.

    A sigma-algebra counts as the random variable that tells which of its cells an outcome lies in.
    """
    return gt(terms.apply("@independent", space, *members))


def is_measurable(variable: Term, key: Term, space: Term = OUTCOMES) -> Prop:
    """That outcomes which agree in `key` agree in `variable`. Both are "function" binders of the outcome."""
    w, v = terms.unique_variable(), terms.unique_variable()
    in_cell = all_of(binders.member(v, space), eq(terms.called(key, v), terms.called(key, w)))
    agree = binders.for_all(v.name, in_cell, eq(terms.called(variable, v), terms.called(variable, w)))
    return binders.for_all(w.name, binders.member(w, space), agree)


def innermost(universal: Term) -> Term:
    return innermost(universal.args[0]) if universal.args[0].op == "forall" else universal


def is_measurability(universal: Term) -> bool:
    """Whether a "for all" has the form of `is_measurable`. Its instances matter only inside a cell."""
    body, guard = innermost(universal).args
    kinds = sorted(part.args[0].name if part.op == ">" else part.op for part in guard.args)
    return body.op == "=" and guard.op == "and" and kinds == ["=", "@in"]


def density(law: Term, base: Term, x: Term) -> Term:
    """The density of `law` with respect to `base`, where `is_dominated` holds. It is never negative."""
    return terms.apply("@density", law, base, x)


def is_dominated(law: Term, base: Term) -> Prop:
    return gt(terms.apply("@dominated", law, base))


def law_name(law: Term) -> str | None:
    """A key of NAMED_LAWS, or "sample"."""
    name = law.name[1:] if law.op == "apply" and law.name[0] == "@" else None
    return name if name in NAMED_LAWS or name == "sample" else None
