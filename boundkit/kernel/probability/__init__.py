"""The laws of probability. Like those of laws.py, each states a fact wherever its conditions hold."""

from boundkit.kernel.probability.conditioning import Forget, PullOut, Tower
from boundkit.kernel.probability.distributions import Density, Moment, Reweigh, Support, Transfer, Weigh
from boundkit.kernel.probability.independence import Decouple, Factorise, Redraw, Regroup, SameLaw

OfIndependence = Decouple | Factorise | SameLaw | Redraw | Regroup
OfDistributions = Support | Transfer | Moment | Weigh | Reweigh | Density
ProbabilityLaw = OfIndependence | Tower | PullOut | Forget | OfDistributions
