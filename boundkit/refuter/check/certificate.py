"""Certified truths and values of ground terms: exactly, with balls, or by the kernel."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypeAlias

from flint import arb, fmpq

from boundkit.certified import balls, integrals, special
from boundkit.certified.balls import NO_VALUE
from boundkit.certified.point import Point
from boundkit.logic import props, terms
from boundkit.logic.props import Prop, statement
from boundkit.logic.signs import Signs
from boundkit.logic.terms import ONE, ZERO, Term
from boundkit.refuter.check.grounding import Grounder
from boundkit.refuter.check.ranges import leaves
from boundkit.refuter.check.values import UnsupportedError, Value, conjuncts, negated

# Whether the kernel accepts a proof of a claim about numbers, from some hypotheses.
Proves: TypeAlias = Callable[[Sequence[Prop], Prop], bool]
# Points at which a "forall" may fail, or a "sup" may be nearly attained. They are not trusted.
Suggests: TypeAlias = Callable[[Term], Iterable[Value]]

_MAX_CASES, _HUGE = 200, 1e30
_MARGINS = (fmpq(1, 10**7), fmpq(1, 10**3), fmpq(1, 30))


class Certifier:
    """For defined terms without free variables. None, or a ball that is not finite, means "not sure"."""

    def __init__(self, proves: Proves, suggests: Suggests) -> None:
        self._proves, self._suggests = proves, suggests
        self._truths: dict[Term, bool | None] = {}
        self._enclosures: dict[Term, balls.Value] = {}
        self._attained: dict[Term, Term] = {}
        self._cases_left = _MAX_CASES

    def truth(self, term: Term) -> bool | None:
        if term not in self._truths:
            self._truths[term] = None
            with suppress(UnsupportedError):
                self._truths[term] = None if term.variables else self._truth(term)
        return self._truths[term]

    def _truth(self, term: Term) -> bool | None:
        match term.op:
            case "num":
                return term is ONE
            case "and" | "or":
                decisive, is_sure = term.op == "or", True
                for truth in map(self.truth, term.args):
                    if truth is decisive:
                        return decisive
                    is_sure = is_sure and truth is not None
                return not decisive if is_sure else None
            case "forall":
                return self._for_all(term)
            case "finite":
                if integrals.diverges(term.args[0]):
                    return False
                return balls.is_known(self.enclosure(term.args[0])) or None
        if term.op not in terms.RELATIONS:
            return None
        if (value := self.settled(term.args[0])).is_scalar:
            return Point().decide(statement(terms.truth(term.op, value)))
        sign = balls.sign(self.enclosure(value))
        return None if not sign or term.op == "integer" else sign in terms.ALLOWED[term.op]

    def settled(self, term: Term) -> Term:
        """The same value, with conditions decided, and suprema that are attained written out."""
        done: dict[Term, Term] = {}

        def visit(part: Term) -> Term:
            if part.is_scalar or part in done:
                return done.get(part, part)
            if part.op in terms.TRUTHS:
                if (truth := self.truth(part)) is None:
                    raise UnsupportedError("a condition is not decided")
                done[part] = ONE if truth else ZERO
            elif part.op == "choice":
                done[part] = visit(part.args[1 if visit(part.args[0]) is ONE else 2])
            elif part.op in terms.BINDERS:
                self.enclosure(part)
                done[part] = self._attained.get(part, part)
            else:
                done[part] = terms.rebuilt(part, *map(visit, part.args))
            return done[part]

        return visit(term)

    def enclosure(self, term: Term) -> balls.Value:
        if term.variables:
            return NO_VALUE
        if term.is_scalar:
            return Point().value(term)
        if term not in self._enclosures:
            self._enclosures[term] = NO_VALUE
            with suppress(UnsupportedError):
                self._enclosures[term] = self._enclosure(term)
        return self._enclosures[term]

    def _enclosure(self, term: Term) -> balls.Value:
        if term.op in ("area", "series"):
            return integrals.enclosure(term)
        if term.op == "sup":
            return self._supremum(term)
        if term.op in special.OPERATIONS:
            return special.apply(term.op, [self.enclosure(arg) for arg in term.args])
        is_condition = term.op == "choice" or term.op in terms.TRUTHS
        return self.enclosure(self.settled(term)) if is_condition else NO_VALUE

    def is_attained(self, supremum: Term) -> bool:
        self.enclosure(supremum)
        return supremum in self._attained

    def members(self, binder: Term) -> Iterable[tuple[Value, Term]]:
        """Suggested points that are certainly in the range, each with the body there."""
        for point in self._suggests(binder):
            body, guard = (Grounder({}).number(arg, {binder.name: point}) for arg in binder.args)
            if self.truth(guard):
                yield point, body

    def _for_all(self, binder: Term) -> bool | None:
        if self._holds(binder, lambda known, claim: False):
            return True
        if any(self.truth(body) is False for _, body in self.members(binder)):
            return False
        return self._holds(binder, self._proves) or None

    def _supremum(self, binder: Term) -> balls.Value:
        """A member's value bounds it from below, and the kernel from above."""
        reached = [(self.enclosure(body), body) for _, body in self.members(binder)]
        reached = [(low, body) for low, body in reached if abs(arb(low)) < _HUGE]
        if not reached:
            return NO_VALUE
        low, best = max(reached, key=lambda pair: arb(pair[0]).mid())
        x = terms.var("%member")
        body, guard = terms.opened(binder, x)

        def is_bound(bound: Term) -> bool:
            claim = terms.bind("forall", x.name, terms.truth(">=", bound - body), guard)
            return self._holds(claim, self._proves)

        if (best := self.settled(best)).size < 30 and _is_short(best) and is_bound(best):
            self._attained[binder] = best
            return low
        for margin in _MARGINS:
            step = margin * max(1, abs(arb(low)).upper().floor().unique_fmpz())
            high = (balls.exact((arb(low) + arb(0, 1 / _HUGE)).upper()) / step + fmpq(3, 2)).floor() * step
            if is_bound(terms.num(high)):
                return arb(low).union(arb(high))
        return NO_VALUE

    def _holds(self, claim: Term, proves: Proves) -> bool:
        self._cases_left = _MAX_CASES
        return self._follows((), claim, proves, 0)

    def _follows(self, known: tuple[Term, ...], claim: Term, proves: Proves, depth: int) -> bool:
        """Whether the claim holds at all values of its variables that meet the `known` truths."""
        self._cases_left -= 1
        if claim is ONE or ZERO in known or self._cases_left < 0:
            return self._cases_left >= 0
        if claim.op == "and":
            return all(self._follows(known, part, proves, depth) for part in claim.args)
        options = claim.args if claim.op == "or" else (claim,)
        if inner := next((option for option in options if option.op == "forall"), None):
            x = terms.var(f"%x{depth}")
            body, guard = terms.opened(inner, x)
            plain = {leaf: terms.var(f"%x{depth}_{i}") for i, leaf in enumerate(leaves(x, body, guard))}
            others = (negated(option) for option in options if option is not inner)
            known = (*known, *others, *conjuncts(terms.replace(guard, plain)))
            return self._follows(known, terms.replace(body, plain), proves, depth + 1)
        if condition := next(filter(None, map(_condition_in, (claim, *known))), None):
            settled = self.truth(condition)
            for outcome in (ONE, ZERO) if settled is None else (ONE if settled else ZERO,):
                case = () if settled is not None else (condition if outcome is ONE else negated(condition),)
                claim_there, *known_there = (terms.replace(t, {condition: outcome}) for t in (claim, *known))
                if not self._follows((*known_there, *case), claim_there, proves, depth):
                    return False
            return True
        return _by_kernel([statement(truth) for truth in known], statement(claim), proves)


def _is_short(value: Term) -> bool:
    return all(part.value.height_bits() < 16 for part in terms.subterms([value]) if part.op == "num")


def _condition_in(truth: Term) -> Term | None:
    """A comparison of plain numbers that stands inside a number, as that of a choice does."""
    numbers = (relation.term for relation in props.relations([statement(truth)]))
    parts = terms.subterms(numbers)
    return next((part for part in parts if part.op in terms.RELATIONS and part.args[0].is_scalar), None)


def _by_kernel(known: list[Prop], claim: Prop, proves: Proves) -> bool:
    """A hypothesis is used only once its terms are shown to be defined, and so is the claim."""

    def is_scalar(prop: Prop) -> bool:
        return all(relation.term.is_scalar for relation in props.relations([prop]))

    def shows(prop: Prop) -> bool:
        return Signs.given(tuple(usable)).shows(prop) or proves(tuple(usable), prop)

    usable: list[Prop] = []
    parts = props.conjuncts(props.all_of(*known))
    for prop in sorted(filter(is_scalar, parts), key=lambda prop: len(props.subterms_of([prop]))):
        if all(map(shows, props.domain(props.subterms_of([prop])))):
            usable.append(prop)
    return is_scalar(claim) and all(map(shows, (*props.domain(props.subterms_of([claim])), claim)))
