"""The facts about functions that the kernel trusts. Each holds wherever its terms are defined."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from boundkit.kernel.goal import Goal, RuleError
from boundkit.logic import props, terms
from boundkit.logic.props import Prop, eq, ge, gt, is_integer, le, lt, ne
from boundkit.logic.terms import PI, Term, atan, cos, erfc, exp, floor, log, log_factorial, num, sin


@dataclass(frozen=True)
class Statement:
    hypotheses: tuple[Prop, ...]
    conditions: tuple[Prop, ...]
    conclusion: Prop


def _fact(*conclusions: Prop, given: Sequence[Prop] = ()) -> Statement:
    conditions = props.domain(props.subterms_of([*given, *conclusions]))
    return Statement(tuple(given), conditions, props.all_of(*conclusions))


x, y = terms.var("x"), terms.var("y")
_LOG_BINOMIAL = log_factorial(x) - log_factorial(y) - log_factorial(x - y)
_STIRLING_ERROR = log_factorial(x) - x * log(x) + x - log(2 * PI * x) / 2
_W, _W_LOW = (terms.CONSTRUCTORS[branch](x) for branch in terms.LAMBERT)
_KL_INVERSE = terms.CONSTRUCTORS["kl_inverse"](x, y)
_INTEGERS = (is_integer(x), is_integer(y))

FACTS = {
    "exp.tangent": _fact(gt(exp(x), 1 + x), given=[ne(x)]),
    "exp.zero": _fact(eq(exp(x), 1), given=[eq(x)]),
    "exp.below": _fact(le(exp(x) * (1 - x), 1)),
    "exp.cubic": _fact(ge(exp(x), 1 + x + x**2 / 2 + x**3 / 6)),
    "exp.quadratic": _fact(le(exp(x), 1 + x + x**2 / 2), given=[le(x)]),
    "exp.pade_above": _fact(le(exp(x) * (2 - x), 2 + x), given=[ge(x)]),
    "exp.pade_below": _fact(ge(exp(x) * (2 - x), 2 + x), given=[le(x)]),
    "exp.increasing": _fact(gt(exp(x), exp(y)), given=[gt(x, y)]),
    "exp.equal": _fact(eq(exp(x), exp(y)), given=[eq(x, y)]),
    "exp.convex": _fact(ge(exp(x), exp(y) * (1 + x - y))),
    "log.tangent": _fact(lt(log(x), x - 1), given=[ne(x, 1)]),
    "log.one": _fact(eq(log(x)), given=[eq(x, 1)]),
    "log.below": _fact(ge(x * log(x), x - 1)),
    "log.pade_above": _fact(
        le(2 * (x - 1), log(x) * (x + 1)), le(2 * x * log(x), x**2 - 1), given=[ge(x, 1)]
    ),
    "log.pade_below": _fact(
        ge(2 * (x - 1), log(x) * (x + 1)), ge(2 * x * log(x), x**2 - 1), given=[le(x, 1)]
    ),
    "log.increasing": _fact(gt(log(x), log(y)), given=[gt(x, y)]),
    "log.equal": _fact(eq(log(x), log(y)), given=[eq(x, y)]),
    "log.concave": _fact(le(y * (log(x) - log(y)), x - y)),
    "log.above_exp": _fact(gt(log(x), y), given=[gt(x, exp(y))]),
    "log.below_exp": _fact(lt(log(x), y), given=[lt(x, exp(y))]),
    "log.at_exp": _fact(eq(log(x), y), given=[eq(x, exp(y))]),
    "power.positive": _fact(gt(x**y), given=[gt(x)]),
    "power.zero": _fact(eq(x**y), given=[eq(x), gt(y)]),
    "power.one": _fact(eq(x**y, 1), given=[eq(y)]),
    "power.sign": _fact(eq((x**y) ** 2, 1), given=[eq(x, -1)]),
    "floor.range": _fact(lt(x - 1, floor(x)), le(floor(x), x)),
    "floor.increasing": _fact(ge(floor(x), floor(y)), given=[ge(x, y)]),
    "binomial.empty": _fact(eq(terms.binomial(x, y)), given=[lt(x, y)]),
    "binomial.above": _fact(
        le(_LOG_BINOMIAL, x * log(x) - y * log(y) - (x - y) * log(x - y)), given=[gt(y), lt(y, x), *_INTEGERS]
    ),
    "binomial.below": _fact(ge(_LOG_BINOMIAL, y * log(x / y)), given=[gt(y), le(y, x), *_INTEGERS]),
    "factorial.small": _fact(ge(log_factorial(x), num(-1, 8)), le(log_factorial(x)), given=[le(x, 1)]),
    "factorial.large": _fact(ge(log_factorial(x)), le(log_factorial(x), x * log(x)), given=[ge(x, 1)]),
    "factorial.stirling": _fact(
        lt(1 / (12 * x) - 1 / (360 * x**3), _STIRLING_ERROR), lt(_STIRLING_ERROR, 1 / (12 * x))
    ),
    "factorial.increasing": _fact(ge(log_factorial(x), log_factorial(y)), given=[ge(x, y), ge(y, 1)]),
    "erfc.range": _fact(gt(erfc(x)), lt(erfc(x), 2)),
    "erfc.zero": _fact(eq(erfc(x), 1), given=[eq(x)]),
    "erfc.decreasing": _fact(lt(erfc(x), erfc(y)), given=[gt(x, y)]),
    "erfc.equal": _fact(eq(erfc(x), erfc(y)), given=[eq(x, y)]),
    "atan.range": _fact(lt(-PI / 2, atan(x)), lt(atan(x), PI / 2)),
    "atan.above": _fact(le(x, atan(x) * (1 + x**2)), le(atan(x), x), given=[ge(x)]),
    "atan.below": _fact(ge(x, atan(x) * (1 + x**2)), ge(atan(x), x), given=[le(x)]),
    "lambert.value": _fact(eq(_W * exp(_W), x), ge(_W, -1)),
    "lambert.low": _fact(eq(_W_LOW * exp(_W_LOW), x), le(_W_LOW, -1)),
    "kl.inverse": _fact(le(x, _KL_INVERSE), le(_KL_INVERSE, 1), le(2 * (_KL_INVERSE - x) ** 2, y)),
    "trig.circle": _fact(eq(sin(x) ** 2 + cos(x) ** 2, 1)),
    "sin.sum": _fact(eq(sin(x + y), sin(x) * cos(y) + cos(x) * sin(y))),
    "cos.sum": _fact(eq(cos(x + y), cos(x) * cos(y) - sin(x) * sin(y))),
    "sin.above": _fact(lt(x - x**3 / 6, sin(x)), lt(sin(x), x), given=[gt(x)]),
    "sin.below": _fact(ge(x - x**3 / 6, sin(x)), ge(sin(x), x), given=[le(x)]),
    "sin.arch": _fact(gt(sin(x)), given=[gt(x), lt(x, PI)]),
    "cos.taylor": _fact(le(1 - x**2 / 2, cos(x)), le(cos(x), 1 - x**2 / 2 + x**4 / 24)),
    "cos.arch": _fact(gt(cos(x)), given=[lt(-PI / 2, x), lt(x, PI / 2)]),
}


@dataclass(frozen=True)
class Instance:
    """A fact with terms for x and, if it has one, for y."""

    name: str
    arguments: tuple[Term, ...]

    @property
    def statement(self) -> Prop:
        return _instantiate(self)[1]

    def needs(self, goal: Goal) -> list[Prop]:
        """What makes the instance's terms defined."""
        new = [argument for argument in self.arguments if argument not in goal.parts]
        return [*(goal.needs(new) if new else ()), *_instantiate(self)[0]]


@lru_cache(maxsize=20_000)
def _instantiate(instance: Instance) -> tuple[list[Prop], Prop]:
    if instance.name not in FACTS:
        raise RuleError("no such fact")
    fact = FACTS[instance.name]
    values = dict(zip("xy", instance.arguments, strict=False))
    whole = props.implies(props.all_of(*fact.hypotheses), fact.conclusion)
    return [props.instantiate(prop, values) for prop in fact.conditions], props.instantiate(whole, values)
