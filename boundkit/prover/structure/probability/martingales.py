"""Azuma's method: bound E exp(Y_n) by conditioning on the past, one increment at a time."""

from collections.abc import Callable, Iterator
from functools import partial

from boundkit.kernel import rules
from boundkit.kernel.goal import Goal
from boundkit.kernel.laws import Integrate, Split, new_point
from boundkit.kernel.probability.conditioning import Tower
from boundkit.kernel.quantifiers import Generalise
from boundkit.kernel.theorem import Proof
from boundkit.logic import binders, matching, props, terms
from boundkit.logic.expansion import Expansion
from boundkit.logic.polynomials import apart, multiplied_out
from boundkit.logic.props import eq, ge, is_integer, le
from boundkit.logic.terms import ONE, ZERO, Term, exp, log
from boundkit.prover.structure.closing import close
from boundkit.prover.structure.probability import conditioning, lemmas
from boundkit.prover.structure.probability.bounding import Bound, from_facts, having, pointwise
from boundkit.prover.structure.probability.looking import entered, given, marks_of, opened
from boundkit.prover.structure.probability.rewriting import Rewriter
from boundkit.prover.structure.search import StructureSearch

Cumulant = Callable[[Goal, Term], Bound | None]


def by_peeling(search: StructureSearch, cumulant: Cumulant, goal: Goal, generating: Term) -> Bound | None:
    return None
