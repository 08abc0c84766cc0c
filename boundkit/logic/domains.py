"""All that a term needs to be defined, under its binders too."""

from collections.abc import Iterable
from functools import lru_cache

from boundkit.logic import binders, props, terms
from boundkit.logic.props import TRUE, Prop, all_of, conjuncts, ge, is_integer
from boundkit.logic.signs import Signs
from boundkit.logic.terms import Term


def conditions(parts: Iterable[Term]) -> tuple[Prop, ...]:
    """The conditions of each of some subterms. With children first, each is defined if the earlier hold."""
    return tuple(dict.fromkeys(prop for part in parts for prop in _of_operation(part) if prop != TRUE))


def of(*whole: Term) -> tuple[Prop, ...]:
    return conditions(terms.subterms(whole))


@lru_cache(maxsize=20_000)
def _of_operation(term: Term) -> tuple[Prop, ...]:
    if term.op == "finite":
        return _inside(term.args[0])
    if term.op in terms.BINDERS:
        # An expectation is taken to exist. A supremum, a series or an integral must be shown to.
        return (*_inside(term), props.statement(terms.finite(term)))
    if term.op == "choice":
        x, condition = terms.fresh_name(term.variables), props.statement(term.args[0])
        branches = zip((condition, props.negation(condition)), term.args[1:], strict=True)
        return tuple(prop for case, branch in branches for prop in _wherever(x, case, of(branch)))
    return conjuncts(props.operation_domain(term.op, *term.args))


def _inside(binder: Term) -> tuple[Prop, ...]:
    x = terms.var(terms.fresh_name(binder.variables))
    body, *rest = terms.opened(binder, x)
    outside = binder.args[terms.BINDERS[binder.op] :]
    key: tuple[Prop, ...] = ()
    if binder.op == "conditional":
        can_occur = binders.exists(x.name, binders.membership(binder, x), TRUE)
        key = (*_wherever(x.name, binders.member(x, rest[1]), of(rest[0])), can_occur)
    within = _wherever(x.name, binders.membership(binder, x), of(body))
    return (*of(*outside), *conjuncts(_of_range(binder.op, *outside)), *key, *within)


def _of_range(op: str, *outside: Term) -> Prop:
    match op, outside:
        case "sum" | "product", (first, last):
            return all_of(is_integer(first), is_integer(last), ge(last + 1, first))
        case "series", (first,):
            return is_integer(first)
        case "tuple", (length,):
            return all_of(is_integer(length), ge(length, 1))
        case "total", (collection,):
            return binders.is_finite_set(collection)
    return TRUE


def _wherever(x: str, guard: Prop, required: Iterable[Prop]) -> tuple[Prop, ...]:
    signs = Signs.given(conjuncts(guard))
    return tuple(binders.for_all(x, guard, prop) for prop in required if not signs.shows(prop))
