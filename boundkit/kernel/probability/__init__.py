"""The laws of probability. Like those of laws.py, each states a fact wherever its conditions hold."""

from boundkit.kernel.probability.conditioning import Forget, PullOut, Tower
from boundkit.kernel.probability.distributions import Moment, Reweigh, Support, Transfer, Weigh
from boundkit.kernel.probability.independence import Decouple, Factorise, Redraw, SameLaw

OfIndependence = Decouple | Factorise | SameLaw | Redraw
ProbabilityLaw = OfIndependence | Tower | PullOut | Forget | Support | Transfer | Moment | Weigh | Reweigh
