"""Structured terms, drawn at random and valued by plain loops that share no code with the product."""

import math
from fractions import Fraction
from random import Random

from boundkit.logic import binders, terms
from boundkit.logic.probability import OUTCOMES
from boundkit.logic.props import Junction, eq, ge, gt, holds, ne

GRID = range(-2, 7)  # Every guard that is drawn keeps its variable among these.
OUTCOME_WEIGHTS = {0: Fraction(1, 6), 1: Fraction(1, 3), 2: Fraction(1, 2)}
SET = terms.var("H")
n, m, d, c = map(terms.var, "nmdc")


class Undefined(Exception):
    pass


class World:
    """Values for the variables, and a table for each function. The function p is positive."""

    def __init__(self, seed):
        choices = Random(seed)
        self.seed = seed
        self.members = choices.sample(range(4), choices.randint(1, 3))
        self.values = {"n": choices.randint(0, 3), "m": choices.randint(1, 3), "d": choices.randint(1, 2)}
        self.values |= {"c": Fraction(choices.randint(-2, 4), 2), SET.name: "set", OUTCOMES.name: "law"}

    def table(self, name, args):
        if name == "@in":
            return int(args[0] in (self.members if args[1] == "set" else OUTCOME_WEIGHTS))
        if name == "@finite":
            return 1
        choices = Random(f"{self.seed}{name}{spelled(args)}")
        return Fraction(choices.randint(1 if name == "p" else -3, 4), 2)

    def value(self, term, values=None):
        values = self.values if values is None else values
        if term.op == "num":
            return Fraction(int(term.value.p), int(term.value.q))
        if term.op == "var":
            return values[term.name]
        if term.op in terms.BINDERS:
            return self.bound(term, values)
        if term.op == "finite":
            return int(bool(self.range(term.args[0], values)))
        if term.op == "choice":
            return self.value(term.args[1 if self.value(term.args[0], values) else 2], values)
        args = [self.value(arg, values) for arg in term.args]
        if term.op == "apply":
            return self.table(term.name, args)
        if term.op == "at":
            if args[1] not in range(1, int(args[2]) + 1):
                raise Undefined
            return args[0][int(args[1]) - 1] if isinstance(args[0], tuple) else self.table("at", args)
        try:
            result = OPERATIONS[term.op](*args)
        except (ZeroDivisionError, ValueError):
            raise Undefined from None
        if isinstance(result, complex):
            raise Undefined
        return result

    def meets(self, guard, values):
        try:
            return self.value(guard, values)
        except Undefined:
            return False

    def range(self, term, values):
        """Each member, with its weight."""
        if term.op in ("sup", "forall"):
            return {x: 1 for x in GRID if self.meets(term.args[1], values | {term.name: x})}
        if term.op == "total":
            return dict.fromkeys(self.members, 1)
        if term.op == "mean":
            return OUTCOME_WEIGHTS
        ends = [self.value(end, values) for end in term.args[1:]]
        first, last = [1, *ends][-2:]
        if first % 1 or last % 1 or last < first - 1:
            raise Undefined
        return dict.fromkeys(range(int(first), int(last) + 1), 1)

    def bound(self, term, values):
        weighted = [
            w * self.value(term.args[0], values | {term.name: x}) for x, w in self.range(term, values).items()
        ]
        if term.op == "sup" and not weighted:
            raise Undefined
        return {"sup": max, "forall": all, "product": math.prod, "tuple": tuple}.get(term.op, sum)(weighted)

    def truth(self, prop, values=None):
        if isinstance(prop, Junction):
            return (all if prop.op == "and" else any)([self.truth(part, values) for part in prop.parts])
        return bool(OPERATIONS[prop.op](self.value(prop.term, values)))

    def satisfies(self, goal):
        """At every value on the grid of a variable that the world lacks."""
        new = sorted(x for x in goal.variables if x.startswith(("x#", "%")))
        assert len(new) <= 1
        for values in [self.values | {new[0]: x} for x in GRID] if new else [self.values]:
            try:
                if all(self.truth(h, values) for h in goal.hypotheses) and not self.truth(
                    goal.conclusion, values
                ):
                    return False
            except Undefined:
                continue
        return True


def spelled(value):
    return (
        [spelled(part) for part in value] if isinstance(value, list | tuple) else f"{float(value) + 0.0:.7f}"
    )


def cleaned(value):
    return 0 if abs(value) < 1e-9 else value


OPERATIONS = {
    "add": lambda *args: cleaned(sum(args)),
    "mul": lambda *args: math.prod(args),
    "pow": lambda base, exponent: Fraction(base) ** exponent,
    "exp": lambda x: math.exp(min(x, 200)),
    "log": lambda x: cleaned(math.log(x)),
    "abs": abs,
    "max": max,
    "floor": math.floor,
    ">": lambda x: int(x > 0),
    ">=": lambda x: int(x >= 0),
    "=": lambda x: int(x == 0),
    "!=": lambda x: int(x != 0),
    "integer": lambda x: int(x % 1 == 0),
    "and": lambda *args: int(all(args)),
    "or": lambda *args: int(any(args)),
}

# What is true in every world.
HYPOTHESES = (
    *(binders.between(x, terms.num(least), terms.num(3)) for x, least in ((n, 0), (m, 1), (d, 1))),
    binders.is_finite_set(SET),
    gt(binders.size(SET)),
    binders.for_all(
        "i",
        binders.between(terms.var("i"), terms.num(-2), terms.num(6)),
        gt(terms.apply("p", terms.var("i"))),
    ),
)


def draw_binder(choices, indices=(), depth=2, op=None):
    x = terms.var(f"i{len(indices)}")
    op = op or choices.choice(["sum", "sum", "sum", "mean", "mean", "total", "sup", "product"])
    body = draw_term(choices, (*indices, x), depth)
    last = choices.choice([n, m, m + 1, *indices[-1:]])
    if op == "sup":
        return binders.supremum(
            x.name, choices.choice([binders.between(x, terms.ONE, last), binders.member(x, SET)]), body
        )
    ends = {"mean": [OUTCOMES], "total": [SET]}.get(op, [terms.num(choices.choice([0, 1, 1])), last])
    return terms.bind(op, x.name, body, *ends)


def draw_term(choices, indices=(), depth=3):
    def part():
        return draw_term(choices, indices, depth - 1)

    def index():
        return choices.choice([*indices, *indices[-1:] * 2, m]) + choices.choice([0, 0, 0, 1])

    if depth <= 0:
        leaves = [
            lambda: terms.apply(choices.choice("abp"), index()),
            lambda: terms.apply(choices.choice("abp"), index()),
            lambda: terms.apply("g", index(), index()),
            lambda: choices.choice([c, 1 / c, n, terms.num(2), index()]),
            lambda: holds(choices.choice([eq, ne, ge])(index(), index())),
        ]
        return choices.choice(leaves)()
    shapes = [
        lambda: part() + part(),
        lambda: part() - 2 * part(),
        lambda: part() * part(),
        lambda: part() * part(),
        lambda: part() ** choices.choice([2, 2, -1]),
        lambda: choices.choice([abs, terms.log])(part()),
        lambda: terms.exp(draw_term(choices, indices, 0) + draw_term(choices, indices, 0)),
        lambda: terms.choice(holds(gt(draw_term(choices, indices, 0))), part(), part()),
        *[lambda: draw_binder(choices, indices, depth - 1)] * 4,
    ]
    return choices.choice(shapes)()
