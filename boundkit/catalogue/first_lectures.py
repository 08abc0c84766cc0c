"""What the first lectures of a course on learning theory prove."""

from boundkit.catalogue.concentration import CONFIDENCE, EMPIRICAL, LANGFORD
from boundkit.catalogue.entry import Entry

_OCCAM = 'Blumer, Ehrenfeucht, Haussler and Warmuth, "Occam\'s razor" (1987)'
_SAUER = 'Sauer, "On the density of families of sets" (1972)'
_GROWTH = "The number of ways in which a class of VC dimension at most V labels n points."
_EVERY = "With probability 1 - delta, the risk of every hypothesis"
_PRIOR = "Its weight is prior, among weights that sum to at most 1 and are fixed before the sample."

ENTRIES = (
    Entry(
        name="classic.halving",
        quantity="mistakes",
        title="Mistakes of the halving algorithm",
        bounds="The mistakes of the majority vote of the consistent hypotheses, if one of card_H is perfect.",
        citation='Littlestone, "Learning quickly when irrelevant attributes abound" (1988)',
        formula="log(card_H, 2)",
        given="card_H >= 1",
        integers="card_H",
    ),
    Entry(
        name="classic.perceptron",
        quantity="mistakes",
        title="Mistakes of the perceptron",
        bounds="The mistakes on points of norm at most R that a unit vector separates with the given margin.",
        citation='Novikoff, "On convergence proofs on perceptrons" (1962)',
        formula="(R/margin)^2",
        given="R >= 0, margin > 0",
        symbols={"margin": r"\gamma"},
    ),
    Entry(
        name="classic.finite_class",
        quantity="risk",
        title="Risk of a consistent hypothesis from a finite class",
        bounds=f"{_EVERY}, among card_H, that is consistent with n examples.",
        citation=_OCCAM,
        formula="(log(card_H) + log(1/delta))/n",
        given=f"{CONFIDENCE}, card_H >= 1",
        integers="n card_H",
    ),
    Entry(
        name="classic.finite_class.agnostic",
        quantity="risk",
        title="Risk of any hypothesis from a finite class",
        bounds=f"{_EVERY}, among card_H, with losses in [0, 1] and mean loss empirical on n examples.",
        citation="Hoeffding's inequality and the union bound",
        formula="empirical + sqrt((log(card_H) + log(1/delta))/(2*n))",
        given=f"{EMPIRICAL}, card_H >= 1",
        integers="n card_H",
    ),
    Entry(
        name="classic.occam",
        quantity="risk",
        title="Occam's razor for a consistent hypothesis",
        bounds=f"{_EVERY} that is consistent with n examples. {_PRIOR}",
        citation=_OCCAM,
        formula="(log(1/prior) + log(1/delta))/n",
        given=f"{CONFIDENCE}, 0 < prior <= 1",
        integers="n",
    ),
    Entry(
        name="classic.occam.agnostic",
        quantity="risk",
        title="Occam's razor for any hypothesis",
        bounds=f"{_EVERY} with losses in [0, 1] and mean loss empirical on n examples. {_PRIOR}",
        citation=f"{LANGFORD}, Theorem 4.1, relaxed by Hoeffding's inequality",
        formula="empirical + sqrt((log(1/prior) + log(1/delta))/(2*n))",
        given=f"{EMPIRICAL}, 0 < prior <= 1",
        integers="n",
    ),
    Entry(
        name="classic.sauer",
        quantity="growth",
        trivial="2^n",
        title="Sauer's lemma",
        bounds=_GROWTH,
        citation=_SAUER,
        formula="sum(binomial(n, i), (i, 0, V))",
        given="n >= 0, V >= 0",
        integers="n V",
    ),
    Entry(
        name="classic.sauer.power",
        quantity="growth",
        trivial="2^n",
        title="Sauer's lemma as a power",
        bounds=_GROWTH,
        citation=f"{_SAUER}, with the usual bound on the sum",
        formula="(e*n/V)^V",
        given="V >= 1, n >= V",
        integers="n V",
    ),
)
