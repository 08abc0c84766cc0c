"""The regret of online learners."""

from boundkit.catalogue.entry import Entry

_EXPERTS = 'Cesa-Bianchi and Lugosi, "Prediction, Learning, and Games" (2006)'
_ZINKEVICH = 'Zinkevich, "Online convex programming and generalized infinitesimal gradient ascent" (2003)'
_HEDGE = "The regret of exponential weights against the best of N experts, after T rounds of losses in [0, 1]"
_DESCENT = (
    "The regret of projected gradient descent after T convex losses with gradients of norm at most G, on a "
    "convex set of diameter D"
)

ENTRIES = (
    Entry(
        name="classic.hedge",
        quantity="regret",
        trivial="T",
        title="Regret of Hedge",
        bounds=f"{_HEDGE}, at the rate eta.",
        citation=_EXPERTS,
        formula="log(N)/eta + eta*T/8",
        given="N >= 1, T >= 1, eta > 0",
        integers="N T",
    ),
    Entry(
        name="classic.hedge.tuned",
        quantity="regret",
        trivial="T",
        title="Regret of Hedge at its best rate",
        bounds=f"{_HEDGE}, at the rate sqrt(8*log(N)/T).",
        citation=_EXPERTS,
        formula="sqrt(T*log(N)/2)",
        given="N >= 1, T >= 1",
        integers="N T",
    ),
    Entry(
        name="classic.online_gradient_descent",
        quantity="regret",
        trivial="D*G*T",
        title="Regret of online gradient descent",
        bounds=f"{_DESCENT}, with steps of eta.",
        citation=f"{_ZINKEVICH}, for a constant step",
        formula="D^2/(2*eta) + eta*G^2*T/2",
        given="T >= 1, D >= 0, G >= 0, eta > 0",
        integers="T",
    ),
    Entry(
        name="classic.online_gradient_descent.tuned",
        quantity="regret",
        trivial="D*G*T",
        title="Regret of online gradient descent with its best step",
        bounds=f"{_DESCENT}, with steps of D/(G*sqrt(T)).",
        citation=f"{_ZINKEVICH}, for a constant step",
        formula="D*G*sqrt(T)",
        given="T >= 1, D >= 0, G >= 0",
        integers="T",
    ),
)
