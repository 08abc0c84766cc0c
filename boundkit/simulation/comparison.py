"""Measured quantities beside the bounds of Gao and Zhou and of Mehta."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from boundkit.catalogue.lookup import resolve
from boundkit.simulation.measurements import Estimate, Kind, Measurements
from boundkit.simulation.standings import Held, Row, Standing, bound_in, held, largest_possible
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
_WORST = {name: f"{name}_max" for name in ("beta_1", "beta_2", "eta", "zeta")}
_NOT_APPLICABLE = Held(Standing.NOT_APPLICABLE)


@lru_cache(maxsize=256)
def _tree(formula: str) -> Node:
    return resolve(read(formula))


def _bound(formula: str, m: Measurements, **values: str) -> Estimate:
    return bound_in(_tree(formula).substitute({name: _tree(value) for name, value in values.items()}), m)


def _expected(result: str, quantity: str, formulas: Sequence[str], m: Measurements) -> Row:
    bounds = (held(_bound(formula, m), m[quantity], largest_possible(m, quantity)) for formula in formulas)
    return Row(result, quantity, m[quantity], dict(zip(VARIANTS, bounds, strict=True)))


def compare_tail(m: Measurements, t: object) -> list[Row]:
    """Theorems 6 and 4 take worst-case stabilities, which only an exact run gives."""
    theorems = {Kind.ADABOOST: {6: _THEOREM_6, 4: _THEOREM_4}, Kind.LEARNER: {4: _THEOREM_4}}.get(m.kind, {})
    rows, tail = [], m.tail(t)
    for number, formulas in theorems.items():
        bounds = (
            held(_bound(f, m, t=str(t), **_WORST), tail, 1) if m.exact else _NOT_APPLICABLE for f in formulas
        )
        rows.append(Row(f"Theorem {number}", f"tail({t})", tail, dict(zip(VARIANTS, bounds, strict=True))))
    return rows


def _compression(m: Measurements) -> Iterator[Row]:
    delta, quantile = m["delta"], m["risk_quantile"]
    for number, epsilon in m.epsilons.items():
        result, failure = f"Theorem {number}", f"failure_{number}"
        # Theorem 4 sets half of delta aside for a weak learner that fails.
        if epsilon is None or m["inconsistent"].low > (delta.value / 2 if number == 4 else 0):
            yield Row(result, "risk_quantile", quantile, {"stated": _NOT_APPLICABLE})
            continue
        yield Row(result, "risk_quantile", quantile, {"stated": held(Estimate(*[epsilon] * 3), quantile, 1)})
        yield Row(result, failure, m[failure], {"stated": held(delta, m[failure], 0 if epsilon >= 1 else 1)})


def compare(m: Measurements) -> list[Row]:
    """The bounds that the run is held against, or else the usual ones. Tails are at twice the gap."""
    if m.against:
        return m.against.rows(m)
    if m.kind is Kind.COMPRESSION:
        return list(_compression(m))
    rows = [_expected("Theorem 5", *pair, m) for pair in _THEOREM_5.items() if m.kind is Kind.ADABOOST]
    tails = compare_tail(m, f"{2 * m['gap'].value:.2g}") if m.tail_at else []
    return [*rows, *tails[:-1], _expected("Theorem 2", "gap", _THEOREM_2, m), *tails[-1:]]
