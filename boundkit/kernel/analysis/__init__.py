"""The laws of integrals over intervals and of series, and those by which they and suprema exist.

A "function" binder gives each formula in the running variable. Every function is taken to be measurable.
"""

from boundkit.kernel.analysis.conditions import between, exists, integral, integrand
from boundkit.kernel.analysis.existence import Bounded, Converges, Dominated
from boundkit.kernel.analysis.integrals import (
    Cut,
    Euler,
    Fundamental,
    Linear,
    Rectangles,
    Substitute,
    Tonelli,
)
from boundkit.kernel.analysis.series import CONVERGENT, KnownSum, PartialSums

__all__ = [
    "CONVERGENT",
    "AnalysisLaw",
    "Bounded",
    "Converges",
    "Cut",
    "Dominated",
    "Euler",
    "Fundamental",
    "KnownSum",
    "Linear",
    "PartialSums",
    "Rectangles",
    "Substitute",
    "Tonelli",
    "between",
    "exists",
    "integral",
    "integrand",
]

AnalysisLaw = (
    Bounded
    | Converges
    | Dominated
    | Linear
    | Cut
    | Fundamental
    | Euler
    | Substitute
    | Tonelli
    | Rectangles
    | PartialSums
    | KnownSum
)
