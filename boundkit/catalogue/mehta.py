"""Mehta, Machine Learning Theory, Lecture 14: compression bounds."""

from boundkit.catalogue.entry import Entry

_LECTURE = "Mehta, Machine Learning Theory (CSC 482A/581B), Lecture 14"
_BOOSTED = {"T": "ceil(log(n)/(2*edge^2))", "k": "n_0*T"}
_WEAK_LEARNER = "n >= 2, n_0 >= 1, 0 < edge <= 1/2, 0 < delta <= 1"
_EDGE = {"edge": r"\gamma"}

ENTRIES = (
    Entry(
        name="mehta.theorem1",
        quantity="risk",
        title="Risk of a compression scheme",
        bounds="With probability 1 - delta, the risk of a consistent scheme that keeps k of n examples.",
        citation=f"{_LECTURE}, Theorem 1",
        formula="(k*log(n) + log(1/delta))/(n - k)",
        given="k >= 0, n > k, 0 < delta <= 1",
        integers="n k",
    ),
    Entry(
        name="mehta.theorem2",
        quantity="risk",
        title="Risk of a scheme with side information",
        bounds="With probability 1 - delta, the risk of a consistent scheme that keeps k of n examples "
        "and one of card_I messages.",
        citation=f"{_LECTURE}, Theorem 2",
        formula="(log(card_I) + k*log(n) + log(1/delta))/(n - k)",
        given="k >= 0, n > k, card_I >= 1, 0 < delta <= 1",
        integers="n k card_I",
    ),
    Entry(
        name="mehta.theorem3",
        quantity="probability",
        is_tail_of_risk=True,
        title="Tail of the risk of ERM in a VC class",
        bounds="P(risk > epsilon) for a consistent hypothesis from a class of VC dimension at most V.",
        citation=f"{_LECTURE}, Theorem 3 (quoted there from Lecture 7)",
        formula="2*(2*e*n/V)^V*exp(-n*epsilon/2)",
        given="V >= 1, n >= V, epsilon >= 0",
        integers="n V",
    ),
    Entry(
        name="mehta.majority",
        quantity="risk",
        title="Risk of the simple majority vote",
        bounds="With probability 1 - delta, the risk of an unweighted vote of T weak hypotheses, each "
        "learned from n_0 examples, if that vote is consistent.",
        citation=f"{_LECTURE}, section 1.2, with T rounded up",
        formula="(k*log(k) + k*log(n) + log(1/delta))/(n - k)",
        where=_BOOSTED,
        given=f"{_WEAK_LEARNER}, n > k",
        integers="n n_0",
        symbols=_EDGE,
    ),
    Entry(
        name="mehta.theorem4",
        quantity="risk",
        title="Risk of AdaBoost by resampling",
        bounds="With probability 1 - delta, the risk of AdaBoost after T rounds of a weak learner that "
        "has the given edge on n_0 examples.",
        citation=f"{_LECTURE}, the equation before Theorem 4, solved for epsilon with T rounded up",
        formula="2*(log(k!) + k*log(n) + T*log(2*e*(n - k)/T) + log(4/delta))/(n - k)",
        where=_BOOSTED,
        given=f"{_WEAK_LEARNER}, n - k >= T",
        integers="n n_0",
        symbols=_EDGE,
    ),
)
