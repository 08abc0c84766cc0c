"""Steps that split a mean over independent parts, and that put a sample's members in a normal form."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal, RuleError
from boundkit.kernel.laws import new_point
from boundkit.kernel.probability.independence import Decouple, Factorise
from boundkit.kernel.probability.sources import unshared
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, props, terms
from boundkit.logic.polynomials import multiplied_out
from boundkit.logic.probability import law_name
from boundkit.logic.props import Prop, eq, gt, holds, ne, negation
from boundkit.logic.terms import ONE, Term
from boundkit.prover.structure.probability.looking import (
    marks_of,
    opened,
    read_by,
    whole_range,
    whole_variable,
)
from boundkit.prover.structure.probability.rewriting import Rewrite, Rewriter

INDEPENDENCE = "by independence"


def _has_independence(goal: Goal, average: Term) -> bool:
    return average.op == "mean" and (
        "@independent" in marks_of(goal) or law_name(average.args[1]) == "sample"
    )


def are_independent(rewriter: Rewriter, goal: Goal, law: Term, w: Term, first: Term, second: Term) -> bool:
    try:
        return all(map(rewriter.holds, unshared(goal, law, frozenset([w.name]), (first, w), (second, w))))
    except RuleError:
        return False


def _pieces(body: Term) -> list[Term]:
    """The factors, with an exponential split at each summand of its exponent."""
    pieces: list[Term] = []
    for factor in terms.factors(body):
        summands = terms.summands(multiplied_out(factor.args[0])) if factor.op == "exp" else ()
        pieces += [*map(terms.exp, summands)] or [factor]
    return pieces


def decoupled(rewriter: Rewriter, goal: Goal, average: Term, w: Term, v: Term, body: Term) -> Rewrite | None:
    """`body` is that of the mean, with v for its outcome w in some places."""
    law = Decouple(binders.function([w.name, v.name], body), average.args[1])
    return rewriter.by_laws(goal, average, law.sides[1], INDEPENDENCE, law)


def split_factors(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    """E[f(X) g(Y)] = E f(X) E g(Y)."""
    if not _has_independence(goal, average):
        return None
    w, body = opened(goal, average)
    first, *others = _pieces(body)
    tied = [first]
    for piece in tied:
        apart = [
            other for other in others if are_independent(rewriter, goal, average.args[1], w, piece, other)
        ]
        tied += [other for other in others if other not in apart]
        others = apart
    if not others:
        return None
    v = new_point(goal, average, w)
    return decoupled(
        rewriter, goal, average, w, v, terms.mul(*tied) * terms.replace(terms.mul(*others), {w: v})
    )


def split_product(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    """The mean of a product over a family, of the exponential of a sum, or of an event for every index."""
    if not _has_independence(goal, average):
        return None
    w, body = opened(goal, average)
    i = new_point(goal, average, w)
    if body.op in ("product", "forall"):
        factor, ends = (
            binders.body_at(body, i),
            body.args[1:] if body.op == "product" else whole_range(body, i),
        )
    elif body.op == "exp":
        summands = terms.summands(multiplied_out(body.args[0]))
        sums = [
            next((part for part in terms.factors(each) if part.op == "sum" and w.name in part.variables), ONE)
            for each in summands
        ]
        shares = [summand / total for summand, total in zip(summands, sums, strict=True)]
        if len({total.args[1:] for total in sums}) > 1 or any(w.name in share.variables for share in shares):
            return None
        exponent = terms.add(
            *(share * binders.body_at(total, i) for share, total in zip(shares, sums, strict=True))
        )
        factor, ends = terms.exp(exponent), sums[0].args[1:]
    else:
        return None
    if not ends or any(w.name in end.variables for end in ends):
        return None
    law = Factorise(
        binders.function([i.name, w.name], factor), ends[0], ends[1], average.args[1], body.op == "forall"
    )
    return rewriter.by_laws(goal, average, law.sides[1], INDEPENDENCE, law)


def _as_product(event: Term, w: Term) -> Term:
    """An indicator in terms of those of intersections."""
    stated = props.statement(event)
    if event.op == "and":
        return terms.mul(*event.args)
    if event.op == "or" or binders.denied(stated):
        return 1 - _as_product(holds(negation(stated)), w)
    if event.op not in (">", ">="):
        return event
    for share, part in map(terms.split_coefficient, terms.summands(event.args[0])):
        rest = event.args[0] - terms.num(share) * part
        if part.op not in ("sup", "max") or w.name in rest.variables:
            continue
        if share > 0:
            return 1 - _as_product(holds(negation(stated)), w)
        if part.op == "max":
            return terms.mul(*(terms.truth(event.op, rest + terms.num(share) * arg) for arg in part.args))
        i = terms.unique_variable()
        value, guard = terms.opened(part, i)
        return terms.bind("forall", i.name, terms.truth(event.op, rest + terms.num(share) * value), guard)
    return event


def split_event(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    """Writes a union, or a bound on a maximum, as an intersection of independent events."""
    if not _has_independence(goal, average) or average.args[0].op not in terms.TRUTHS:
        return None
    w, event = opened(goal, average)
    product = _as_product(event, w)
    whole = binders.with_body(average, w, product if product.op != "add" else 1 - product)
    if product is event or not (split_product(rewriter, goal, whole) or split_factors(rewriter, goal, whole)):
        return None
    return rewriter.with_body(average, w, product, rewriter.search.at(1))


def complement(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    """Where an event and its opposite both occur, one of them will do."""
    if average.args[0].op not in ("=", "!=", ">", ">="):
        return None
    w, event = opened(goal, average)
    opposite = holds(negation(props.statement(event)))
    if event.op in ("=", ">=") and binders.with_body(average, w, opposite) in goal.parts:
        return rewriter.with_body(average, w, 1 - opposite, rewriter.search.at(0))
    return None


def _open_pairs(goal: Goal, average: Term) -> Iterator[tuple[Term, Term]]:
    """A variable index, and another index of the same family, which it may or may not be."""
    w, body = opened(goal, average)
    values = [whole_variable(each.value) for each in read_by(body, w)]
    for first, second in combinations(dict.fromkeys(values), 2):
        is_alike = (first.op, first.name, len(first.args)) == (second.op, second.name, len(second.args))
        for pair in zip(first.args, second.args, strict=True) if is_alike else ():
            i, j = sorted(pair, key=lambda index: (index.op != "var", index.order))
            is_free = all(index.variables <= average.variables for index in pair)
            is_whole = all(goal.shows(props.is_integer(index)) for index in pair)
            if (
                is_free
                and is_whole
                and i.op == "var"
                and i.name not in j.variables
                and not goal.shows(ne(i, j))
            ):
                yield i, j


def split_diagonal(rewriter: Rewriter, goal: Goal, average: Term) -> Rewrite | None:
    """E[X_i X_j] is one thing where i = j, and another elsewhere."""
    if average.op != "mean":
        return None
    for i, j in _open_pairs(goal, average):
        for cases in ([ne(i, j)], [gt(i, j), gt(j, i)]):
            if all(rewriter.step(goal.assuming(case), average) for case in cases):
                values = [rewriter.normal(goal.assuming(case), average) for case in cases]
                shares = zip(cases, values, strict=True) if len(set(values)) > 1 else [(ne(i, j), values[0])]
                new = holds(eq(i, j)) * terms.replace(average, {i: j}) + terms.add(
                    *(holds(c) * v for c, v in shares)
                )
                return rewriter.shown(average, new, partial(_by_cases, rewriter, cases, i, j))
        return None
    return None


def _by_cases(rewriter: Rewriter, cases: list[Prop], i: Term, j: Term, goal: Goal) -> Proof | None:
    if not cases:
        return rewriter.search.by(rules.Replace(i, j), goal, rewriter.equal)
    rest = partial(_by_cases, rewriter, cases[1:], i, j)
    return rewriter.search.by(rules.Cases(cases[0]), goal, rewriter.equal, rest)
