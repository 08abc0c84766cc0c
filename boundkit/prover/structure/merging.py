"""Put the whole slack under one integral, and show the integrand's sign at each point.

A slack that is not linear in its integrals is replaced by its tangent there. That is how Jensen's
inequality, Hölder's and the log-sum inequality come out of one method.
"""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Integrate, new_point
from boundkit.kernel.quantifiers import Expand
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, matching, terms
from boundkit.logic.calculus import derivative, has_derivative
from boundkit.logic.polynomials import multiplied_out
from boundkit.logic.props import Prop, Rel, Sign, ge, gt
from boundkit.logic.ring import collected
from boundkit.logic.solving import roots
from boundkit.logic.terms import HALF, ONE, ZERO, Term
from boundkit.prover.search import DIRECT, first
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.search import (
    StructureSearch,
    atoms,
    ground,
    integrals_by_range,
    is_about_vectors,
    is_identity,
    is_opened,
    sides,
    universals,
    with_atoms,
)

_MAX_MULTIPLES, _MAX_CANCELLED = 12, 4


def tangent(slack: Term, integrals: list[Term]) -> tuple[dict[Term, Term], Term, bool] | None:
    """The slope of the slack in each integral, what that leaves of it, and whether it is linear."""
    unknowns = {atom: terms.var(f"t#{index}") for index, atom in enumerate(atoms(slack))}
    plain, back = with_atoms(slack, unknowns), {x: atom for atom, x in unknowns.items()}
    moving = [
        unknowns[integral]
        for integral in integrals
        if integral in unknowns and unknowns[integral].name in plain.variables
    ]
    if not moving or not all(has_derivative(plain, x.name) for x in moving):
        return None
    slopes = {x: derivative(plain, x.name) for x in moving}
    rest = collected(plain - terms.add(*(slope * x for x, slope in slopes.items())))
    is_linear = not any(x.name in slope.variables for x in moving for slope in slopes.values())
    shares = {back[x]: terms.replace(slope, back) for x, slope in slopes.items()}
    return shares, terms.replace(rest, back), is_linear


def _slack(goal: Goal) -> Term:
    return goal.conclusion.term if isinstance(goal.conclusion, Rel) else ZERO


def _weights(goal: Goal, over: Term) -> Iterator[tuple[Term, Term]]:
    """Integrals over the range that a hypothesis gives a value, as it does the sum of some probabilities."""
    for prop in ground(goal):
        if isinstance(prop, Rel) and prop.op == "=":
            found = [
                atom for atom in atoms(prop.term) if atom.op == over.op and binders.range_of(atom) is over
            ]
            line = tangent(prop.term, found) if len(found) == 1 else None
            if line and line[2]:
                yield found[0], -line[1] / line[0][found[0]]


def _spreads(goal: Goal, shares: dict[Term, Term], rest: Term, sign: Sign) -> Iterator[Integrate]:
    """Ways to share out the part of the slack that is no integral: by weights, evenly, or not at all."""
    integral = next(iter(shares))
    mass = binders.mass(integral)
    if rest is not ZERO:
        weights = _weights(goal, binders.range_of(integral))
        for weight, total in ((weight, total) for weight, total in weights if total is not ZERO):
            yield Integrate(
                tuple((shares | {weight: shares.get(weight, ZERO) + rest / total}).items()), ZERO, sign
            )
        for own in shares:
            if all(
                own in terms.factors(part) or own**2 in terms.factors(part) for part in terms.summands(rest)
            ):
                yield Integrate(
                    tuple((shares | {own: shares[own] + multiplied_out(rest / own)}).items()), ZERO, sign
                )
    if mass and (rest is not ZERO or sign == ">"):
        yield Integrate(
            tuple(shares.items()), collected(rest / mass) if rest.is_scalar else rest / mass, sign
        )
    if rest is ZERO or (sign != "=" and mass is not ONE and goal.shows(ge(rest))):
        yield Integrate(tuple(shares.items()), ZERO, ">=" if sign == ">" else sign)


@lru_cache(maxsize=4096)
def _by_atoms(term: Term) -> dict[Term, Term]:
    """The share of each product of atoms."""
    shares: dict[Term, Term] = {}
    for summand in terms.summands(multiplied_out(term)):
        heavy = terms.mul(*(factor for factor in terms.factors(summand) if not factor.is_scalar))
        shares[heavy] = shares.get(heavy, ZERO) + summand / heavy
    return shares


def _cancelling(slack: Term, hypothesis: Term) -> Iterator[Term]:
    """Multiples of a hypothesis that take a part out of the slack, its constant part first."""
    own, other = _by_atoms(slack), _by_atoms(hypothesis)
    yield from (own[part] / other[part] for part in terms.in_order(other) if part in own)


def by_cancelling(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Takes the hypotheses that cancel most out of a slack in inner products. A square is often left."""
    slack, hypotheses = (
        _slack(goal),
        [prop for prop in ground(goal) if isinstance(prop, Rel) and prop.op == ">="],
    )
    hypotheses = [prop for prop in hypotheses if len(_by_atoms(prop.term)) > 1]
    ranges = [binders.range_of(atom) for atom in atoms(slack) if atom.op == "sum" and is_about_vectors(atom)]
    for _ in range(_MAX_CANCELLED) if ranges and goal.conclusion.op == ">=" else ():
        rests = [
            multiplied_out(slack - multiple * prop.term)
            for prop in hypotheses
            for multiple in dict.fromkeys(_cancelling(slack, prop.term))
            if goal.shows(ge(multiple))
        ]
        rest = min(rests, key=_weight, default=slack)
        if _weight(rest) >= _weight(slack):
            break
        slack = rest
        if not _weight(slack)[0] and (proof := _merge(search, goal, slack, ranges[0], 0, True)):
            return proof
    return None


def _weight(slack: Term) -> tuple[int, int]:
    """How many parts of it are no inner products, and how many are."""
    products = sum(part.op == "sum" for part in _by_atoms(slack))
    return len(_by_atoms(slack)) - products, products


def _at_the_mean(goal: Goal, shares: dict[Term, Term], over: Term) -> Iterator[Term]:
    """Where a hypothesis gives the mean of a quantity, the slope of the integrand at that value."""
    x, t = new_point(goal), terms.var("t#")
    bodies = (
        share * binders.body_at(own, x) for own, share in shares.items() if binders.range_of(own) is over
    )
    integrand = terms.add(*bodies)
    for integral, total in _weights(goal, over):
        plain = with_atoms(integrand, {binders.body_at(integral, x): t})
        if x.name not in plain.variables and has_derivative(plain, t.name):
            yield with_atoms(derivative(plain, t.name), {t: total / (binders.mass(over) or ONE)})


def _slacks(goal: Goal, over: Term) -> Iterator[Term]:
    """The slack, less a multiple of one hypothesis about integrals over the range."""
    for prop in ground(goal):
        if not isinstance(prop, Rel) or prop.op not in (
            (">", ">=", "=") if goal.conclusion.op != "=" else ("=",)
        ):
            continue
        groups = [group for group in integrals_by_range(prop.term) if binders.range_of(group[0]) is over]
        if not groups or is_identity(goal, prop) or (prop.op != "=" and prop.term in groups[0]):
            continue
        slopes = (tangent(_slack(goal), atoms(_slack(goal))) or ({}, ZERO, False))[0]
        usual = [way * size for size in dict.fromkeys([ONE, *slopes.values()]) for way in (1, -1)]
        usual = [*_at_the_mean(goal, slopes, over), *usual]
        for multiple in dict.fromkeys([*_cancelling(_slack(goal), prop.term), *usual]):
            if prop.op == "=" or goal.shows(ge(multiple)):
                yield _slack(goal) - multiple * prop.term


def _name_of_tangent(slack: Term, integrals: list[Term]) -> str:
    functions = (part for part in terms.subterms([slack]) if part.op in ("exp", "log", "pow"))
    names = {part.op for part in functions if any(atom in integrals for atom in atoms(part))}
    if len(names) != 1:
        return "by a tangent, as in Hölder's inequality"
    return f"by Jensen's inequality for {names.pop().replace('pow', 'a power')}"


def _merge(
    search: StructureSearch, goal: Goal, slack: Term, over: Term, depth: int, linear: bool
) -> Proof | None:
    """`depth` is that of the pointwise goal. The slack must be linear, or else must not be."""
    sign = goal.conclusion.op
    assert sign in (">", ">=", "=")
    integrals = [atom for atom in atoms(slack) if atom.op == over.op and binders.range_of(atom) is over]
    line = tangent(slack, integrals)
    if not line or line[2] != linear or (sign == "=" and not linear):
        return None
    laws, pointwise = _spreads(goal, line[0], line[1], sign), search.at_point(goal, depth)
    if not linear:
        laws = (search.named(law, _name_of_tangent(slack, integrals)) for law in laws)
    return first(search.using([law], goal, partial(close, search), sides=pointwise) for law in laws)


def _ranges(goal: Goal) -> list[Term]:
    if not isinstance(goal.conclusion, Rel) or goal.conclusion.op not in (">", ">=", "="):
        return []
    groups = sorted(integrals_by_range(_slack(goal)), key=len, reverse=True)
    return [binders.range_of(group[0]) for group in groups if not is_opened(goal, group)]


def _is_entangled(goal: Goal, over: Term) -> bool:
    """Whether the rest of the slack seems tied to the integrals, as the ends of a telescoping sum are."""
    found = [atom for atom in atoms(_slack(goal)) if atom.op == "apply" or atom.op in binders.INTEGRALS]
    own = [atom for atom in found if binders.range_of(atom) is over]
    if all(map(is_about_vectors, own)):
        # Inner products can be compared coordinate by coordinate only with one another.
        return not all(
            any(atom in own for atom in atoms(part)) for part in terms.summands(multiplied_out(_slack(goal)))
        ) and not any(
            slot[:2] == ("@at", 1) for term in universals(goal) for slot, _ in matching.patterns(term)
        )
    inside = {slot for atom in own for slot, _ in matching.patterns(atom) if slot[0] != "@at"}
    others = [atom for atom in found if atom not in own]
    inside |= {
        slot for term in universals(goal) for slot, shift in matching.patterns(term) if shift is not ZERO
    }
    return any(slot in inside for atom in others for slot, _ in matching.arguments(atom)) or any(
        part.op == over.op and part.args[1:] == over.args[1:]
        for atom in others
        for part in binders.all_parts(atom)
    )


def pointwise(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """For a slack that is linear in the integrals over some range."""
    ranges = [over for over in _ranges(goal) if not _is_entangled(goal, over)]
    return first(_merge(search, goal, _slack(goal), over, 0, True) for over in ranges)


def over_range(search: StructureSearch, goal: Goal, integral: Term) -> Proof | None:
    """`pointwise`, over the range of one integral."""
    over = binders.range_of(integral)
    return _merge(search, goal, _slack(goal), over, 0, True) if over in _ranges(goal) else None


def pointwise_with_guesses(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Guesses at a point help only where an integrand has structure of its own."""
    nested = [atom for atom in atoms(_slack(goal)) if atom.op in binders.INTEGRALS and atom.height > 1]
    for over in _ranges(goal) if depth >= 1 else ():
        inner_depth = depth if over in map(binders.range_of, nested) else 0
        if proof := _merge(search, goal, _slack(goal), over, inner_depth, True):
            return proof
    return None


def isolated(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Solves for an integral that stands once under a function, as in log(S) <= c, and bounds it so."""
    unknown = terms.var("t#")
    for integral in atoms(_slack(goal)) if depth >= 1 and goal.is_inequality else ():
        is_integral = integral.op in binders.INTEGRALS and not is_opened(goal, [integral])
        if not is_integral or _is_linear_in(goal.conclusion, integral):
            continue
        ends = roots(with_atoms(_slack(goal), {integral: unknown}), unknown.name)[:2]
        for claim in (ge(way * (end - integral)) for end in ends if end is not ZERO for way in (1, -1)):
            is_simpler = _is_linear_in(claim, integral) or integral**HALF in goal.parts
            suffices = is_simpler and claim not in goal.hypotheses and close(search, goal.assuming(claim))
            if suffices and (
                proof := search.by(
                    rules.Have(claim), goal, search.at(depth), partial(close, search), sides=search.at(DIRECT)
                )
            ):
                return proof
    return None


def linearised(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """With log(u) <= u - 1 and exp(u) >= 1 + u, which are sharp for a small step."""
    if depth < 1 or not goal.is_inequality:
        return None
    slack = _slack(goal)
    functions = [
        part for part in terms.subterms([slack]) if part.op in ("log", "exp") and integrals_by_range(part)
    ]
    lines = {f: f.args[0] - 1 if f.op == "log" else f.args[0] + 1 for f in functions}
    claim = ge(with_atoms(slack, lines))
    ranges = [binders.range_of(group[0]) for group in integrals_by_range(*sides(claim))]
    if (
        not functions
        or not all(_is_linear_in(claim, over) for over in ranges)
        or not close(search, goal.assuming(claim))
    ):
        return None
    return search.by(
        rules.Have(claim), goal, search.at(depth), partial(close, search), sides=search.at(DIRECT)
    )


def _is_linear_in(claim: Prop, integral: Term) -> bool:
    alike = [atom for atom in atoms(*sides(claim)) if binders.range_of(atom) is binders.range_of(integral)]
    line = isinstance(claim, Rel) and tangent(claim.term, alike)
    return bool(line and line[2])


def by_tangent(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    ranges = _ranges(goal) if depth >= 1 else []
    return first(_merge(search, goal, _slack(goal), over, depth - 1, False) for over in ranges)


def by_power_tangent(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Jensen's inequality for a power that is a letter. It has a tangent only where its base is not 0."""
    for power in terms.subterms([_slack(goal)]) if goal.is_inequality else ():
        if power.op == "pow" and power.args[1].variables and goal.shows(ge(power.args[1], 1)):
            base, means = power.args[0], integrals_by_range(power.args[0])
            if means and goal.shows(ge(base)) and (over := binders.range_of(means[0][0])) in _ranges(goal):
                inside = partial(_merge, search, slack=_slack(goal), over=over, depth=0, linear=False)
                return search.by(rules.Cases(gt(base)), goal, inside, partial(close, search))
    return None


def with_hypotheses(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    for over in _ranges(goal) if depth >= 1 else []:
        for slack in islice(_slacks(goal, over), _MAX_MULTIPLES * depth):
            if proof := _merge(search, goal, slack, over, depth - 1, True) or _merge(
                search, goal, slack, over, depth - 1, False
            ):
                return proof
    return None


def other_order(search: StructureSearch, goal: Goal, depth: int) -> Proof | None:
    """Brings an inner integral to the outside first."""
    if depth < 1 or not _ranges(goal):
        return None
    outer = [atom for atom in atoms(_slack(goal)) if atom.op in binders.INTEGRALS]
    inner = (
        part
        for atom in outer
        for part in binders.all_parts(atom.args[0])
        if part.op in ("sum", "total", "mean")
    )
    ranges = (
        binders.range_of(part)
        for part in inner
        if all(not name.startswith("#") for arg in part.args[1:] for name in arg.variables)
    )
    for over in dict.fromkeys(ranges):

        def merged(reordered: Goal, over: Term = over) -> Proof | None:
            if reordered.conclusion == goal.conclusion or not _ranges(reordered):
                return None
            slack = _slack(reordered)
            return _merge(search, reordered, slack, over, depth - 1, True) or _merge(
                search, reordered, slack, over, depth - 1, False
            )

        if proof := search.expanded(goal, merged, Expand((), over)):
            return proof
    return None
