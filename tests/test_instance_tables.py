import time

from boundkit.elaborate.problem import Problem
from boundkit.logic import terms
from boundkit.logic.probability import OUTCOMES
from boundkit.prover.structure.refuting import refuter_for
from boundkit.refuter.check.values import Space
from boundkit.refuter.tables import Tables
from boundkit.syntax.reading import read_together


def test_a_constant_family_is_shown_with_its_index():
    problem = Problem(*read_together(r"\sum_{i=1}^r f_i(x) \le 0", "f_i is a function"))
    refuter = refuter_for(problem, time.monotonic() + 60)
    instance = {**dict.fromkeys(problem.symbols, terms.ONE), OUTCOMES.name: Space({})}
    shown = Tables(refuter.question, instance, refuter.certifier).instance()
    assert "f_t(y)" in str(shown.tables)
