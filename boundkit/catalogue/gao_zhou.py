"""Gao and Zhou, "Approximation Stability and Boosting"."""

from dataclasses import replace

from boundkit.catalogue.entry import Entry

_PAPER = 'Gao and Zhou, "Approximation Stability and Boosting"'
BAND = "T >= 1, 0 < gamma <= 1/2"
IN_BAND = "for T rounds whose errors lie in, or are clipped to, [gamma, 1 - gamma]"
RATES = {
    **{name: rf"\{name}(n)" for name in ("beta_1", "beta_2", "eta", "zeta")},
    **{f"epsilon_{kind}": rf"\epsilon_{{\mathrm{{{kind}}}}}(n)" for kind in ("erm", "gen", "cons")},
}
_BETAS = {"beta_1": "gao_zhou.theorem5.beta_1", "beta_2": "gao_zhou.theorem5.beta_2"}
_BUILT_ON_BETA_2 = "It is built on gao_zhou.theorem5.beta_2, whose printed form is false."

_ENTRIES = (
    Entry(
        name="gao_zhou.theorem1.beta",
        quantity="uniform stability",
        title="Kutin and Niyogi's stability, as quoted",
        bounds="The change in AdaBoost's cost when one example is replaced, for a base learner with L1 "
        "stability lambda and large n. A quotation: it is no guarantee for the paper's Algorithm 1.",
        citation=f"{_PAPER}, Theorem 1",
        formula="2/n*sum(2^(t^2 + 1)*(lambda + 1)^t/epsilon_star^(2*t - 1), (t, 1, T))",
        given="n >= 1, T >= 1, lambda >= 0, epsilon_star > 0",
        integers="n T",
    ),
    Entry(
        name="gao_zhou.theorem1.delta",
        quantity="probability",
        title="Its failure probability, as quoted",
        bounds="The probability that gao_zhou.theorem1.beta is exceeded. A quotation, like that entry.",
        citation=f"{_PAPER}, Theorem 1",
        formula="exp(-n*epsilon_star^2/2)",
        given="n >= 1, epsilon_star > 0",
        integers="n",
    ),
    Entry(
        name="gao_zhou.lemma1",
        quantity="beta_1",
        trivial="2*B",
        title="Empirical stability of an approximate ERM",
        bounds="beta_1, for costs in [-B, B] and a learner within epsilon_erm of the least empirical risk.",
        citation=f"{_PAPER}, Lemma 1",
        formula="2*epsilon_erm + 2*B/n",
        given="n >= 1, B >= 0, epsilon_erm >= 0",
        integers="n",
    ),
    Entry(
        name="gao_zhou.theorem2",
        quantity="gap",
        trivial="2*B",
        title="Generalisation from approximation stability",
        bounds="The gap E|R - R_S|, for costs in [-B, B] and expected stabilities beta_1 and beta_2.",
        citation=f"{_PAPER}, Theorem 2",
        formula="B/sqrt(n) + sqrt(3*beta_1*B/2 + 4*beta_2*B + 3*B^2/sqrt(n))",
        given="n >= 1, B >= 0, beta_1 >= 0, beta_2 >= 0",
        integers="n",
    ),
    Entry(
        name="gao_zhou.theorem3",
        quantity="gap",
        trivial="2*B",
        title="Generalisation of a stable approximate ERM",
        bounds="The gap E|R - R_S|, for a learner within epsilon_erm of ERM with expected stability beta_2.",
        citation=f"{_PAPER}, section 5.2 (the proof of Theorem 3)",
        formula="sqrt(3*epsilon_erm*B + 4*beta_2*B + 3*B^2/sqrt(n) + 3*B^2/n) + B/sqrt(n)",
        given="n >= 1, B >= 0, epsilon_erm >= 0, beta_2 >= 0",
        integers="n",
    ),
    Entry(
        name="gao_zhou.theorem4",
        quantity="probability",
        threshold="epsilon + beta_2",
        measured={"beta_1": "beta_1_max", "beta_2": "beta_2_max"},
        title="Tail of the gap from worst-case stability",
        bounds="P(|R - R_S| >= epsilon + beta_2), where beta_1 and beta_2 are worst-case stabilities. "
        "Expected stabilities are not valid inputs.",
        citation=f"{_PAPER}, Theorem 4",
        formula="2*decay(2*epsilon^2, n*(beta_1 + 2*beta_2)^2)",
        given="n >= 1, epsilon >= 0, beta_1 >= 0, beta_2 >= 0",
        integers="n",
    ),
    Entry(
        name="gao_zhou.lemma2",
        quantity="uniform stability",
        title="Uniform stability from L1 stability",
        bounds="The change in any cost when one example is replaced, for a learner with L1 stability lambda.",
        citation=f"{_PAPER}, proof of Lemma 2",
        formula="2*lambda/n",
        given="n >= 1, lambda >= 0",
        integers="n",
    ),
    Entry(
        name="gao_zhou.lemma3",
        quantity="cost",
        title="Largest cost B of AdaBoost",
        bounds=f"The cost exp(-y*H(x)), {IN_BAND}.",
        citation=f"{_PAPER}, Lemma 3",
        formula="((1 - gamma)/gamma)^(T/2)",
        given=BAND,
        integers="T",
    ),
    Entry(
        name="gao_zhou.lemma4",
        quantity="beta_2",
        title="Validation stability of a consistent approximate ERM",
        bounds="beta_2, from the rates of generalisation, of consistency and of approach to ERM.",
        citation=f"{_PAPER}, Lemma 4",
        formula="epsilon_gen + 4*epsilon_cons + 2*n*epsilon_erm",
        given="n >= 1, epsilon_gen >= 0, epsilon_cons >= 0, epsilon_erm >= 0",
        integers="n",
    ),
    Entry(
        name="gao_zhou.theorem5.beta_1",
        quantity="beta_1",
        trivial="1",
        title="Empirical stability of AdaBoost",
        bounds=f"beta_1, {IN_BAND}. zeta bounds the change in a round's unclipped error.",
        citation=f"{_PAPER}, Theorem 5 and Lemma 5",
        formula="zeta*T/sqrt(gamma*(1 - gamma))",
        given=f"{BAND}, zeta >= 0",
        integers="T",
    ),
    Entry(
        name="gao_zhou.theorem5.beta_2",
        quantity="beta_2",
        trivial="B",
        title="Validation stability of AdaBoost",
        bounds=f"beta_2, {IN_BAND}. eta bounds the base learner's CV stability in every round.",
        citation=f"{_PAPER}, Theorem 5 and Lemma 7",
        formula="B*T*(eta*log((1 - gamma)/gamma) + zeta/(2*gamma*(1 - gamma)))",
        printed="B*T/2*(eta*log((1 - gamma)/gamma) + zeta/(gamma*(1 - gamma)))",
        reason="Lemma 6 loses a factor of 2: where two predictions in {-1, 1} differ, they differ by 2. "
        "With T = 1, gamma = 1/3 and n = 3, the printed form is below the true beta_2.",
        where={"B": "gao_zhou.lemma3"},
        given=f"{BAND}, zeta >= 0, eta >= 0",
        integers="T",
    ),
    Entry(
        name="gao_zhou.theorem5",
        quantity="gap",
        trivial="B",
        title="Generalisation of AdaBoost",
        bounds=f"The gap E|R - R_S| in the exponential cost, {IN_BAND}.",
        citation=f"{_PAPER}, Theorem 5",
        formula="gao_zhou.theorem2",
        reason=f"{_BUILT_ON_BETA_2} The printed rate is true all the same, by sharp.generalization.",
        where={"B": "gao_zhou.lemma3", **_BETAS},
        given=f"n >= 1, {BAND}, zeta >= 0, eta >= 0",
        integers="n T",
    ),
    Entry(
        name="gao_zhou.theorem6",
        quantity="probability",
        threshold="epsilon + gao_zhou.theorem5.beta_2",
        measured={"eta": "eta_max", "zeta": "zeta_max"},
        title="Tail of AdaBoost's gap",
        bounds=f"P(|R - R_S| >= epsilon + beta_2), {IN_BAND}. eta and zeta are worst-case values over "
        "samples and rounds.",
        citation=f"{_PAPER}, Theorem 6",
        formula="gao_zhou.theorem4",
        reason=_BUILT_ON_BETA_2,
        where=_BETAS,
        given=f"n >= 1, {BAND}, zeta >= 0, eta >= 0, epsilon >= 0",
        integers="n T",
    ),
)
ENTRIES = tuple(replace(entry, symbols=RATES) for entry in _ENTRIES)
