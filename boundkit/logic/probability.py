"""Laws, and statements about random variables.

A random variable is a function of an outcome. Those that are declared random share the law OUTCOMES, so
E[X] is the mean of X(w) for w drawn from it, and Pr[A] is the mean of an indicator.
"""

from boundkit.logic import binders, terms
from boundkit.logic.props import Prop, gt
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


def named_law(name: str, *parameters: Term) -> Term:
    return terms.apply(f"@{name}", *parameters)


def sample(law: Term, count: Term) -> Term:
    """The law of a tuple of `count` independent draws."""
    return terms.apply("@sample", law, count)


def has_law(variable: Term, law: Term, space: Term = OUTCOMES) -> Prop:
    """`variable` is a "function" binder of the outcome. Two variables with one law are alike in law."""
    return gt(terms.apply("@has_law", space, variable, law))


def family(index: str, variable: Term) -> Term:
    """The random variables for every whole value of `index`, as one member of `independent`."""
    return terms.apply("@family", binders.function([index], variable))


def independent(*members: Term, space: Term = OUTCOMES) -> Prop:
    """That some random variables, and all members of some families, are mutually independent.

    A sigma-algebra counts as the random variable that tells which of its cells an outcome lies in.
    """
    return gt(terms.apply("@independent", space, *members))


def density(law: Term, base: Term, x: Term) -> Term:
    """The density of `law` with respect to `base`, where `is_dominated` holds. It is never negative."""
    return terms.apply("@density", law, base, x)


def is_dominated(law: Term, base: Term) -> Prop:
    return gt(terms.apply("@dominated", law, base))
