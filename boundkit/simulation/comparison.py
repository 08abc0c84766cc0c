"""Measured quantities beside the bounds on them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from boundkit.catalogue.lookup import resolve
from boundkit.elaborate.display import show
from boundkit.numeric.evaluate import exact_value
from boundkit.simulation.measurements import Estimate, Kind, Measurements, to_float
from boundkit.syntax.reading import read
from boundkit.syntax.tree import Node

VARIANTS = ("printed", "corrected", "sharp")
_BETA_1 = ("gao_zhou.theorem5.beta_1.printed", "gao_zhou.theorem5.beta_1", "sharp.beta_1")
_BETA_2 = ("gao_zhou.theorem5.beta_2.printed", "gao_zhou.theorem5.beta_2", "sharp.beta_2")
_THEOREM_5 = {
    "beta_1": _BETA_1,
    "beta_2": _BETA_2,
    "gap": (
        "gao_zhou.theorem5.printed",
        "gao_zhou.theorem5",
        "sharp.generalization(B=gao_zhou.lemma3, beta_1=sharp.beta_1, beta_2=sharp.beta_2)",
    ),
}
_THEOREM_2 = ("gao_zhou.theorem2.printed", "gao_zhou.theorem2", "sharp.generalization")
_TAIL = "gao_zhou.theorem4(epsilon=max(t - {1}, 0), beta_1={0}, beta_2={1})"
_THEOREM_4 = (_TAIL.format("beta_1", "beta_2"),) * len(VARIANTS)
_THEOREM_6 = tuple(map(_TAIL.format, _BETA_1, _BETA_2))
_ROUNDING = 1e-9


class Standing(StrEnum):
    HOLDS = "holds"
    VIOLATED = "violated"
    VACUOUS = "vacuous"
    INCONCLUSIVE = "inconclusive"
    NOT_APPLICABLE = "hypotheses not met"


@dataclass(frozen=True)
class Held:
    """A bound at its measured inputs, and at the ends of their intervals. `looseness` is bound/measured."""

    standing: Standing
    value: float | None = None
    low: float | None = None
    high: float | None = None
    looseness: float | None = None


@dataclass(frozen=True)
class Row:
    result: str
    quantity: str
    measured: Estimate
    bounds: Mapping[str, Held]  # By variant.


_NOT_APPLICABLE = Held(Standing.NOT_APPLICABLE)


def _hold(bound: Estimate, measured: Estimate, trivial: float) -> Held:
    """`trivial` is what the range of the quantity already gives."""
    if measured.low > bound.high * (1 + _ROUNDING):
        standing = Standing.VIOLATED
    elif bound.low >= trivial:
        standing = Standing.VACUOUS
    else:
        standing = Standing.HOLDS if measured.high <= bound.low * (1 + _ROUNDING) else Standing.INCONCLUSIVE
    looseness = bound.value / measured.value if measured.value else None
    return Held(standing, bound.value, bound.low, bound.high, looseness)


@cache
def _tree(formula: str) -> Node:
    return resolve(read(formula))


def _bound(formula: str, m: Measurements, suffix: str = "", **given: object) -> Estimate:
    """The bounds grow with their measured inputs, so the ends of the intervals bracket the true bound."""
    node = _tree(formula)
    fixed = {name: show(term) for name, term in m.parameters.items()} | given

    def at(end: str) -> float:
        values = {
            name: fixed[name] if name in fixed else getattr(m[name + suffix], end) for name in node.names()
        }
        return to_float(exact_value(node, values))

    value = at("value")
    return Estimate(value, value, value) if m.exact else Estimate(value, at("low"), at("high"))


def _expected(result: str, quantity: str, formulas: Sequence[str], m: Measurements) -> Row:
    trivial = 1 if quantity == "beta_1" else m["B"].value
    held = (_hold(_bound(formula, m), m[quantity], trivial) for formula in formulas)
    return Row(result, quantity, m[quantity], dict(zip(VARIANTS, held, strict=True)))


def compare_tail(m: Measurements, t: object) -> list[Row]:
    """Theorems 6 and 4 take worst-case stabilities, which only an exact run gives."""
    theorems = {Kind.ADABOOST: {6: _THEOREM_6, 4: _THEOREM_4}, Kind.LEARNER: {4: _THEOREM_4}}.get(m.kind, {})
    rows, tail = [], m.tail(t)
    for number, formulas in theorems.items():
        held = (_hold(_bound(f, m, "_max", t=t), tail, 1) if m.exact else _NOT_APPLICABLE for f in formulas)
        rows.append(Row(f"Theorem {number}", f"tail({t})", tail, dict(zip(VARIANTS, held, strict=True))))
    return rows


def _compression(m: Measurements) -> Iterator[Row]:
    delta, quantile = m["delta"], m["risk_quantile"]
    for number, epsilon in m.epsilons.items():
        result, failure = f"Theorem {number}", f"failure_{number}"
        # Theorem 4 sets half of delta aside for a weak learner that fails.
        if epsilon is None or m["inconsistent"].low > (delta.value / 2 if number == 4 else 0):
            yield Row(result, "risk_quantile", quantile, {"stated": _NOT_APPLICABLE})
            continue
        yield Row(result, "risk_quantile", quantile, {"stated": _hold(Estimate(*[epsilon] * 3), quantile, 1)})
        yield Row(result, failure, m[failure], {"stated": _hold(delta, m[failure], 0 if epsilon >= 1 else 1)})


def compare(m: Measurements) -> list[Row]:
    """Each bound that is about this run. Tails are taken at twice the gap."""
    if m.kind is Kind.COMPRESSION:
        return list(_compression(m))
    rows = [_expected("Theorem 5", *pair, m) for pair in _THEOREM_5.items() if m.kind is Kind.ADABOOST]
    tails = compare_tail(m, f"{2 * m['gap'].value:.2g}") if m.tail_at else []
    return [*rows, *tails[:-1], _expected("Theorem 2", "gap", _THEOREM_2, m), *tails[-1:]]
