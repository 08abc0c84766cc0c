"""Equations among the hypotheses, solved for some unknowns. A search would never meet them by chance."""

from random import Random

import numpy as np

from boundkit.logic import solving, terms
from boundkit.logic.terms import ONE, ZERO, Term
from boundkit.refuter.check.values import TooLargeError, conjuncts, number
from boundkit.refuter.search import quantifiers
from boundkit.refuter.search.floats import Floats
from boundkit.refuter.search.shapes import parts
from boundkit.refuter.search.sketch import one_of
from boundkit.refuter.search.unknowns import Unknowns

_MAX_SIZE, _MAX_TRIED, _PARTS_A_STEP = 400, 6, 20
_ROUNDING = 1e-9


def solved(
    hypotheses: list[Term], unknowns: Unknowns, chance: Random, steps: int
) -> tuple[dict[str, Term], list[Term]]:
    """Values for some unknowns in terms of others, with no cycle, and the hypotheses that are left."""
    statements = dict.fromkeys(part for truth in hypotheses for part in conjuncts(truth) if part is not ONE)
    identities = {truth: found for truth in statements if (found := quantifiers.coefficients(truth))}
    left = [truth for truth in statements if not _is_equation(truth) and truth not in identities]
    waiting = sorted(filter(_is_equation, statements), key=lambda truth: -truth.size)
    waiting += [terms.truth("=", zero) for zeros in identities.values() for zero in zeros]
    values: dict[str, Term] = {}
    probe = _Probe(unknowns)
    bounded = {name for truth in left if len(truth.variables) == 1 for name in truth.variables}
    while waiting:
        truth = waiting.pop()
        while known := truth.variables & values.keys():
            truth = terms.substitute(truth, {name: values[name] for name in known})
        steps -= len(parts([truth])) * (4 + len(truth.variables)) // _PARTS_A_STEP
        if steps < 0:
            raise TooLargeError
        if truth.op == "and":
            waiting += truth.args
        elif truth.op == "=" and probe.vanishes(truth.args[0]):
            continue
        elif truth.op == "=" and (zeros := _vanishing(truth.args[0])) != [truth.args[0]]:
            waiting += [terms.truth("=", zero) for zero in zeros]
        elif _is_equation(truth) and (solution := _solution(truth, unknowns, chance, probe, bounded)):
            values[solution[0]] = solution[1]
        elif truth.op == "or" and _is_equation(truth):
            waiting.append(chance.choice(truth.args))
        elif truth is not ONE:
            left.append(truth)
    return values, left


class _Probe:
    """Tells whether a term is 0 whatever the unknowns are, as for an equation that follows from others."""

    def __init__(self, unknowns: Unknowns) -> None:
        self._unknowns, self._chance = unknowns, np.random.default_rng(0)

    def vanishes(self, term: Term) -> bool:
        names = sorted(term.variables)
        points = self._chance.uniform(0.1, 1, (len(names), 12)) * np.array([1] * 6 + [-1, 3] * 3)
        for row, name in enumerate(names):
            if self._unknowns[name].is_whole:
                points[row] = self._chance.integers(0, self._unknowns[name].options or 3, 12)
        floats = Floats(dict(zip(map(terms.var, names), points, strict=True)), {})
        with np.errstate(all="ignore"):
            has_value = np.isfinite(floats.value(term))
            is_zero = np.abs(floats.value(term)) < _ROUNDING
        return bool(np.any(has_value) and np.all(is_zero | ~has_value)) and not _may_jump(term)


def _may_jump(term: Term) -> bool:
    """Whether it may be 0 at almost all points without being so at all."""
    return any(part.op in terms.ALLOWED or part.op == "max" for part in parts([term]))


def consequent(truth: Term) -> Term | None:
    """The equations of a statement "if ..., then equations"."""
    options = (
        [option for option in truth.args if any(map(_is_equation, conjuncts(option)))]
        if truth.op == "or"
        else []
    )
    return options[0] if len(options) == 1 else None


def _is_equation(truth: Term) -> bool:
    return truth.op == "=" or (truth.op in ("and", "or") and all(map(_is_equation, truth.args)))


def _vanishing(term: Term) -> list[Term]:
    """Terms that must each be 0, if the term is a norm or a sum of squares."""
    core = terms.split_coefficient(term)[1]
    if core.op == "abs" or (core.op == "pow" and core.args[1].op == "num" and core.args[1].value > 0):
        return _vanishing(core.args[0])
    shares = [terms.split_coefficient(summand) for summand in terms.summands(term)]
    is_even = all(part.op == "abs" or terms.split_exponent(part)[1] == 2 for _, part in shares)
    if len(shares) > 1 and is_even and len({share > 0 for share, _ in shares}) == 1:
        return [zero for _, part in shares for zero in _vanishing(part)]
    return [term]


def _solution(
    truth: Term, unknowns: Unknowns, chance: Random, probe: _Probe, bounded: set[str]
) -> tuple[str, Term] | None:
    options = truth.args if truth.op == "or" else (truth,)
    if any(option.op != "=" for option in options):
        return None
    common = frozenset.intersection(*(option.variables for option in options))
    names = sorted(name for name in common if not unknowns[name].options)
    chance.shuffle(names)
    names.sort(key=lambda name: unknowns[name].is_whole or unknowns[name].is_positive)
    waits = any(unknowns[name].follows for name in names)
    best: tuple[tuple[bool, ...], str, list[Term]] | None = None
    for name in names:
        lines = [
            line for option in options if (line := _line(option.args[0], name, {})) and line[0] is not ZERO
        ]
        if len(lines) == len(options):
            is_bound = unknowns[name].is_whole or unknowns[name].is_positive
            # To make one factor of a product 0 is the dullest way out.
            is_dull = all(offset is ZERO and slope.variables for slope, offset in lines)
            is_fraction = any(slope.op != "num" for slope, _ in lines)
            cost = (
                is_bound,
                waits and not unknowns[name].follows,
                is_fraction,
                is_fraction and name in bounded,
                is_dull,
            )
            is_better = best is None or cost < best[0]
            if is_better and not any(slope.variables and probe.vanishes(slope) for slope, _ in lines):
                best = cost, name, [-offset / slope for slope, offset in lines]
            if best and not any(best[0]):
                break
    if best:
        return best[1], number(one_of(tuple(best[2]), unknowns))
    for name in names[:_MAX_TRIED] if truth.op == "=" and truth.size < _MAX_SIZE else ():
        if roots := solving.roots(truth.args[0], name):
            return name, number(one_of(roots, unknowns))
    return None


def _line(term: Term, x: str, known: dict[Term, tuple[Term, Term] | None]) -> tuple[Term, Term] | None:
    """The slope and the offset of a term that is linear in x, however it is bracketed."""
    if x not in term.variables:
        return ZERO, term
    if term.op == "var":
        return ONE, ZERO
    if term not in known:
        known[term] = None
        moving = [arg for arg in term.args if x in arg.variables]
        is_linear = {"add": True, "mul": len(moving) == 1, "choice": term.args[0] not in moving}.get(term.op)
        lines = {arg: line for arg in (moving if is_linear else ()) if (line := _line(arg, x, known))}
        if is_linear and lines.keys() == set(moving):
            offset = terms.rebuilt(term, *(lines[arg][1] if arg in lines else arg for arg in term.args))
            kept = {"mul": term.args, "choice": term.args[:1]}.get(term.op, ())
            slopes = [
                lines[arg][0] if arg in lines else arg if i < len(kept) else ZERO
                for i, arg in enumerate(term.args)
            ]
            known[term] = terms.rebuilt(term, *slopes), offset
    return known[term]
