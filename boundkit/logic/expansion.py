"""The normal form of structured terms, by linearity and by exchanging integrals.

Each finite sum and expectation is multiplied out and split, its constant factors are taken out, and nested
ones are put in one order. So terms that are equal by linearity come out the same.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from boundkit.logic import binders, domains, props, terms
from boundkit.logic.contexts import Context
from boundkit.logic.normal import Normaliser
from boundkit.logic.polynomials import apart, multiplied_out
from boundkit.logic.props import Prop, Rel, gt, ne
from boundkit.logic.series import closed_form
from boundkit.logic.solving import linear_form
from boundkit.logic.terms import ONE, ZERO, Term

# A series or a Lebesgue integral is not split, since its parts may diverge.
SPLIT = ("sum", "total", "mean", "conditional")
_MAX_NESTED = 5


class Options(NamedTuple):
    """`definitions` are "for all" equations of the context, each with the name of the function that it
    defines, or with none if it gives integrals their values. Integrals over the range `outermost` are moved
    outside the others. Unless it `splits`, only the insides of integrals are rewritten.
    """

    definitions: tuple[tuple[str, Term], ...] = ()
    outermost: Term | None = None
    splits: bool = True


USUAL = Options()


class Expansion:
    """Rewrites a term to one with the same value, wherever it is defined and the context holds."""

    def __init__(self, context: Context, options: Options) -> None:
        self._context, self._options = context, options
        self._done: dict[Term, Term] = {}

    @staticmethod
    @lru_cache(maxsize=4096)
    def given(context: Context, options: Options = USUAL) -> "Expansion":
        return Expansion(context, options)

    def _within(self, context: Context) -> "Expansion":
        return Expansion.given(context, self._options)

    def statement(self, prop: Prop) -> Prop:
        return props.map_terms(prop, self.term)

    def term(self, term: Term) -> Term:
        if term.is_scalar and not term.height:
            return term
        if term not in self._done:
            self._done[term] = self._binder(term) if term.op in terms.BINDERS else self._operation(term)
        return self._done[term]

    def _operation(self, term: Term) -> Term:
        if term.op == "finite":
            # Its inside is not known to be finite, and so can be rewritten only as a whole.
            binder = term.args[0]
            return terms.finite(self._factored(binder)[2])
        if term.op == "choice":
            return self._choice(*term.args)
        args = list(map(self.term, term.args))
        if term.op == "pow" and not args[1].is_whole_number:
            # A sum of squares stays whole under its root, where it evidently is not negative.
            whole = Expansion.given(self._context, self._options._replace(splits=False)).term(term.args[0])
            args[0] = min(
                args[0], whole, key=lambda base: (len(terms.summands(multiplied_out(base))), base.height)
            )
        if term.op in ("apply", "at"):
            return self._defined(terms.rebuilt(term, *map(multiplied_out, args)))
        result = terms.rebuilt(term, *args)
        if result.op == ">=" and (opposite := -result.args[0]).op in (*terms.RELATIONS, "and", "or"):
            result = props.holds(props.negation(props.statement(opposite)))
        if result.op in terms.RELATIONS:
            return self._decided(result)
        base, exponent = terms.split_exponent(result)
        if base.op == "abs" and (exponent / 2).q == 1:
            return base.args[0] ** terms.num(exponent)
        return base if base.op in terms.TRUTHS and exponent > 0 else result

    def _decided(self, truth: Term) -> Term:
        stated = props.statement(truth)
        if self._context.shows(stated):
            return ONE
        return ZERO if self._context.shows(props.negation(stated)) else truth

    def _choice(self, condition: Term, then: Term, otherwise: Term) -> Term:
        condition = self.term(condition)
        if condition.op == "num":
            return self.term(then if condition is ONE else otherwise)
        stated = props.statement(condition)
        cases = (self._context.assuming(stated), self._context.assuming(props.negation(stated)))
        return terms.choice(
            condition, self._within(cases[0]).term(then), self._within(cases[1]).term(otherwise)
        )

    def _defined(self, value: Term) -> Term:
        """An application or an integral, by its definition."""
        definitions = self._options.definitions
        for index, (name, universal) in enumerate(definitions):
            if name == (value.name if value.op == "apply" else "") and value.op in ("apply", *SPLIT):
                for instance in self._context.instances(universal, value):
                    if (meaning := solved_for(instance, value)) is not None:
                        others = self._options._replace(
                            definitions=definitions[:index] + definitions[index + 1 :]
                        )
                        return Expansion.given(self._context, others).term(meaning)
        return value

    def _opened(self, binder: Term) -> tuple[Term, Context, Term]:
        """A new variable, what is known of it, and the body in normal form."""
        x, inside = self._context.entered(binder)
        body, expansion = binders.body_at(binder, x), self._within(inside)
        if binder.op == "forall":
            return x, inside, props.holds(expansion.statement(props.statement(body)))
        body = expansion.term(body)
        return x, inside, body if body.is_scalar else Normaliser(inside.shows).rewrite(body)

    def _binder(self, binder: Term) -> Term:
        if binder.op in ("sup", "series", "area"):
            offset, factor, core = self._factored(binder)
            is_constant = core.op == "sup" and core.args[0] is ZERO
            return offset + (ZERO if is_constant else factor * core)
        if binder.op == "product" and binder.is_scalar:
            return binder
        x, inside, body = self._opened(binder)
        if binder.op == "product" and x.name not in body.variables and self._context.has_mass(binder):
            return body ** (binders.mass(binder) or ZERO)
        if binder.op == "product" and inside.shows(gt(body)):
            return terms.exp(self.term(terms.bind("sum", x.name, terms.log(body), *binder.args[1:])))
        if binder.op not in SPLIT:
            return binders.with_body(binder, x, multiplied_out(body) if binder.op == "tuple" else body)
        if not self._options.splits:
            base, exponent = terms.split_exponent(body)
            bases = [multiplied_out(way * base) for way in ((1, -1) if (exponent / 2).q == 1 else (1,))]
            return terms.in_order(binders.with_body(binder, x, base**exponent) for base in bases)[0]
        shares = apart(body, x.name)
        ranges = [binder]
        result = terms.add(
            *(share * self._integral(binder, x, part, ranges) for part, share in shares.items())
        )
        # Over an empty range, a factor that has been taken out may have no value.
        if all(map(self._context.has_mass, ranges)) or all(map(self._context.shows, domains.of(result))):
            return result
        return binders.with_body(binder, x, body)

    def _factored(self, binder: Term) -> tuple[Term, Term, Term]:
        """(offset, factor, core): the binder is offset + factor*core, and is finite just if the core is."""
        x, _, body = self._opened(binder)
        shares = apart(body, x.name)
        offset = shares.pop(ONE, ZERO) if binder.op == "sup" else ZERO
        factor = ONE
        if shares:
            leading = shares[terms.in_order(shares)[0]]
            if binder.op != "sup":
                options = [leading] if self._context.shows(ne(leading)) else []
            else:
                options = [size for size in (leading, -leading) if self._context.shows(gt(size))]
            factor = options[0] if options else ONE
        # The range of a Lebesgue integral may be empty. That of a supremum is not, where it is finite.
        if binder.op == "area" and not all(map(self._context.shows, domains.of(factor))):
            factor = ONE
        rest = terms.add(*(multiplied_out(share / factor) * part for part, share in shares.items()))
        return offset, factor, binders.with_body(binder, x, rest)

    def _integral(self, binder: Term, x: Term, monomial: Term, ranges: list[Term]) -> Term:
        """The integral of a product whose factors all hold x. `ranges` gathers those that are exchanged."""
        if monomial is ONE:
            return binders.mass(binder) or ZERO
        if binder.op in ("sum", "total") and (value := self._point_mass(binder, x, monomial)) is not None:
            return value
        nest, factors = [(binder, x)], list(terms.factors(monomial))
        while binder.op in SPLIT and len(nest) < _MAX_NESTED and (inner := _movable(factors, nest)):
            y = terms.var(terms.fresh_name(monomial.variables | {z.name for _, z in nest} | binder.variables))
            factors = list(terms.factors(terms.mul(*factors, 1 / inner, binders.body_at(inner, y))))
            nest.append((inner, y))
            ranges.append(inner)
        nested = terms.in_order(_nested(order, factors) for order in self._orders(nest, factors))[0]
        return terms.mul(*map(self._defined, terms.factors(nested)))

    def _orders(
        self, nest: list[tuple[Term, Term]], factors: list[Term]
    ) -> Iterator[tuple[tuple[Term, Term], ...]]:
        """The orders of some integrals, outermost first, that differ only among those over one range.

        Sums come first, then inner products, and then expectations, as hypotheses usually have them.
        """
        lengths = {
            part.args[2] for factor in factors for part in binders.all_parts(factor) if part.op == "at"
        }

        def rank(pair: tuple[Term, Term]) -> tuple[object, ...]:
            over = binders.range_of(pair[0])
            is_mean, is_inner = over.op in binders.PROBABILITIES, over.args[-1] in lengths
            return over is not self._options.outermost, is_mean, is_inner, over.order

        ranks = sorted(map(rank, nest))
        return (order for order in permutations(nest) if list(map(rank, order)) == ranks)

    def _point_mass(self, binder: Term, x: Term, monomial: Term) -> Term | None:
        """The sum of 1[x = a]*f(x) is f(a), and that of 1[x != a]*f(x) is what that leaves."""
        for factor in terms.factors(monomial):
            line = linear_form(factor.args[0], x.name) if factor.op in ("=", "!=") else None
            if not line or line[0].op != "num" or not self._context.admits(binder, -line[1] / line[0]):
                continue
            rest = monomial / factor
            there = self.term(terms.substitute(rest, {x.name: -line[1] / line[0]}))
            return there if factor.op == "=" else self.term(binders.with_body(binder, x, rest)) - there
        return None


def _movable(factors: list[Term], nest: list[tuple[Term, Term]]) -> Term | None:
    """An integral among the factors, whose range does not depend on the variables around it."""
    around = {x.name for _, x in nest}
    for base, exponent in map(terms.split_exponent, factors):
        is_factor = base.op in SPLIT and exponent > 0 and exponent.q == 1
        if is_factor and around.isdisjoint(binders.range_of(base).variables):
            return base
    return None


def _nested(order: tuple[tuple[Term, Term], ...], factors: list[Term]) -> Term:
    """The integrals in that order, with each factor as far out as it can stand."""
    for binder, x in reversed(order):
        moving = terms.mul(*(factor for factor in factors if x.name in factor.variables))
        factors = [factor for factor in factors if x.name not in factor.variables]
        integral = (binders.mass(binder) or ZERO) if moving is ONE else binders.with_body(binder, x, moving)
        factors += terms.factors(closed_form(integral) if integral.is_scalar else integral)
    return terms.mul(*factors)


def solved_for(equation: Prop, unknown: Term) -> Term | None:
    """The value that an equation gives to a part of it which stands once, times a number."""
    if isinstance(equation, Rel) and equation.op == "=":
        for share, part in map(terms.split_coefficient, terms.summands(equation.term)):
            if part is unknown:
                return unknown - equation.term / terms.num(share)
    return None
