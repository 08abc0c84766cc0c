"""The names of the measured quantities. docs/simulation.md defines them."""

import re
from collections.abc import Collection

from boundkit.errors import UnknownNameError, suggestion

OF_ANY_LEARNER = (
    "gap",
    "mean_square_gap",
    "bias",
    "beta_1",
    "beta_2",
    "eta",
    "beta_1_max",
    "beta_2_max",
    "eta_max",
    "risk_change",
    "beta_uniform",
    "cost_max",
)
OF_BOOSTING = ("zeta", "zeta_max", "eta_1")
_MEANS = ("risk", "training_risk", "gap", "mean_square_gap", "beta_1", "beta_2", "eta")
_WORST_CASES = ("beta_uniform", "beta_1_max", "beta_2_max", "eta_max")
OF_A_RUN = (*_MEANS, *_WORST_CASES)
OF_A_BOOSTED_RUN = (*_MEANS, "zeta", *_WORST_CASES, "zeta_max", "outside_band")
WORST_CASES = (*_WORST_CASES, "zeta_max")

QUANTITIES_OF = {
    "learners": (*OF_ANY_LEARNER, "epsilon_erm", "epsilon_cons", "n", "B"),
    "adaboost": (*OF_ANY_LEARNER, *OF_BOOSTING, "outside_band", "n", "B", "T", "gamma"),
    "functions": ("mean_deviation", "f_variance", "f_deviation_max", "f_change_max", "n", "B"),
    "pairs": ("X_mean", "Y_mean", "X_size", "Y_size"),
}
QUANTITIES = frozenset().union(*QUANTITIES_OF.values())


def tail_threshold(name: str) -> str | None:
    """The t in "tail(t)"."""
    match = re.fullmatch(r"tail\((.+)\)", str(name))
    return match[1] if match else None


def not_measured(name: str, known: Collection[str]) -> UnknownNameError:
    return UnknownNameError(
        f"{name} was not measured.{suggestion(str(name), known)} There are: {', '.join(known)}, tail(t)."
    )
