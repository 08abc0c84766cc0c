"""The algebra of words against NumPy, on random formulas and on matrices that meet the hypotheses."""

import math
from random import Random

import numpy as np
import pytest

from boundkit.elaborate import values
from boundkit.elaborate.values import Value
from boundkit.kernel import rules
from boundkit.kernel.goal import Goal, RuleError
from boundkit.kernel.matrices import Cholesky, Discriminant, MatrixAlgebra
from boundkit.logic import binders, props, terms
from boundkit.logic.matrices.reading import Reader
from boundkit.logic.props import TRUE, eq, ge, gt, is_integer
from boundkit.logic.terms import ONE, num

n, m, c, k = map(terms.var, "nmck")
A, S, V, W, Q = (Value(terms.var(name), (n, n)) for name in "ASVWQ")
X = Value(terms.var("X"), (m, n))
u, v, b = (Value(terms.var(name), (n,)) for name in "uvb")
IDENTITY, T, times = values.identity(n), values.transposed, values.product
SHIFTED = values.mapped(terms.add, S, times(u, T(u)))
SIGNS = [is_integer(n), ge(n, 1), is_integer(m), ge(m, 1), gt(c), binders.between(k, ONE, n)]
EQUATIONS = [
    values.equal(S, T(S)),
    values.equal(times(S, V), IDENTITY),
    values.equal(times(V, S), IDENTITY),
    values.equal(times(W, SHIFTED), IDENTITY),
    values.equal(times(SHIFTED, W), IDENTITY),
    values.equal(times(T(Q), Q), IDENTITY),
    values.equal(values.scaled(c, times(A, v)), b),
]


def world(seed):
    draw = np.random.default_rng(seed).uniform
    at = {name: draw(-1, 1, (3, 3)) for name in "AS"} | {name: draw(-1, 1, 3) for name in "uv"}
    at |= {
        "n": 3,
        "m": 2,
        "c": 1.5,
        "k": 2,
        "X": draw(-1, 1, (2, 3)),
        "Q": np.linalg.qr(draw(-1, 1, (3, 3)))[0],
    }
    at["S"] = at["S"] @ at["S"].T + np.eye(3)
    shifted = at["S"] + np.outer(at["u"], at["u"])
    return at | {"V": np.linalg.inv(at["S"]), "W": np.linalg.inv(shifted), "b": 1.5 * at["A"] @ at["v"]}


def value(term, at):
    if term.op in ("num", "var"):
        return at[term.name] if term.op == "var" else int(term.value.p) / int(term.value.q)
    if term.op in ("sum", "tuple"):
        members = [
            value(term.args[0], {**at, term.name: i + 1}) for i in range(int(value(term.args[-1], at)))
        ]
        return sum(members) if term.op == "sum" else np.array(members)
    args = [value(arg, at) for arg in term.args]
    match term.op:
        case "at":
            return args[0][int(args[1]) - 1]
        case "=":
            return float(args[0] == 0)
    return {"add": sum, "mul": math.prod, "pow": lambda a: a[0] ** a[1], "abs": lambda a: abs(a[0])}[term.op](
        args
    )


def matrix(choices, at, depth):
    """A square matrix, as a term and as NumPy has it."""
    if not depth:
        plain = [(each, at[each.term.name]) for each in (A, S, V, W, Q)]
        others = [(IDENTITY, np.eye(3)), (times(T(X), X), at["X"].T @ at["X"])]
        return choices.choice([*plain, *others, (times(u, T(b)), np.outer(at["u"], at["b"]))])
    (p, left), (q, right) = matrix(choices, at, depth - 1), matrix(choices, at, choices.randrange(depth))
    return choices.choice(
        [
            *[(times(p, q), left @ right)] * 3,
            (T(p), left.T),
            (values.difference(p, values.scaled(c, q)), left - 1.5 * right),
            (values.mapped(terms.mul, p, q), left * right),
            (values.mapped(abs, p), abs(left)),
        ]
    )


def number(choices, at):
    p, known = matrix(choices, at, 2)
    return choices.choice(
        [
            (values.trace(p), np.trace(known)),
            (values.inner(v, times(p, u)), at["v"] @ known @ at["u"]),
            (p.entry(k, ONE), known[1, 0]),
            (values.summed(p), known.sum()),
            (times(p, v).entry(k), (known @ at["v"])[1]),
            (values.length(times(p, b)) ** 2, np.linalg.norm(known @ at["b"]) ** 2),
        ]
    )


@pytest.mark.parametrize("equations", [[], EQUATIONS], ids=["alone", "with equations"])
def test_a_number_keeps_its_value(equations):
    known, changed = Goal.of([*SIGNS, *equations], TRUE).known, 0
    for seed in range(45):
        term, expected = number(Random(seed), at := world(seed))
        result = Reader.given(known).term(term)
        assert value(result, at) == pytest.approx(expected, abs=1e-8), term
        changed += result is not term
    assert changed > 22


def test_what_is_multiplied_in_is_true():
    goal = Goal.of([*SIGNS, *EQUATIONS], eq(values.inner(v, times(W, v))))
    (result,) = rules.premises(MatrixAlgebra(), goal)
    added = [prop for prop in result.hypotheses if prop not in goal.known and prop.op == "="]
    assert len(added) >= 2
    assert all(abs(value(prop.term, world(seed))) < 1e-9 for prop in added for seed in range(3))


def test_an_equation_for_some_entries_gives_no_rule():
    i = terms.var("i")
    for first, is_rewritten in ((ONE, True), (num(2), False)):
        equal = binders.for_all("i", binders.between(i, first, n), eq(u.entry(i), v.entry(i)))
        gap = Reader.given(Goal.of([*SIGNS, equal], TRUE).known).term(values.inner(u, u) - values.inner(v, v))
        assert (gap is terms.ZERO) == is_rewritten


def test_a_factor_that_may_be_zero_is_not_cancelled():
    for factor, is_rewritten in ((c, True), (c - 1, False)):
        vanishes = values.everywhere(eq, values.scaled(factor, u))
        square = Reader.given(Goal.of([*SIGNS, vanishes], TRUE).known).term(values.inner(u, u))
        assert (square is terms.ZERO) == is_rewritten


def test_a_discriminant_holds_just_where_its_quadratic_is_never_negative():
    outcomes = set()
    for a, half, square in np.ndindex(4, 5, 4):
        law = Discriminant(num(a - 1), num(half - 2), num(square - 1))
        conclusion = law.conditions(goal := Goal.of([], TRUE))[-1].conclusion
        points = ({law.variable(goal).name: num(t, 2)} for t in range(-8, 9))
        is_met = all(props.instantiate(conclusion, point) == TRUE for point in points)
        assert is_met == (law.statement == TRUE)
        outcomes.add(is_met)
    assert outcomes == {True, False}


def test_a_cholesky_factor_needs_symmetry_and_a_sign_and_a_new_name():
    goal, at = Goal.of(SIGNS, ge(values.trace(S))), world(0)
    *_, symmetry, sign, rest = rules.premises(Cholesky(S.term, n, "L"), goal)
    assert symmetry.conclusion == values.equal(S, T(S))
    (point,) = sign.variables - goal.variables
    assert value(sign.conclusion.term, at | {point: at["u"]}) == pytest.approx(at["u"] @ at["S"] @ at["u"])
    at["L"] = np.linalg.cholesky(at["S"]).T
    rows = binders.body_at(rest.hypotheses[-1].term, k)
    assert value(binders.body_at(rows, ONE).args[0], at) == pytest.approx(0, abs=1e-9)
    with pytest.raises(RuleError):
        rules.premises(Cholesky(S.term, n, "c"), goal)
