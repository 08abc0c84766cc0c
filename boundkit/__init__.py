"""Prove, refute, evaluate and simulate the bounds of learning theory."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from boundkit.api.checking import check
    from boundkit.api.comparing import Comparison, compare
    from boundkit.api.evaluation import Formula, evaluate, parse
    from boundkit.api.solving import solve
    from boundkit.catalogue.bound import Bound, bounds
    from boundkit.catalogue.own import define, load_bounds
    from boundkit.errors import BoundkitError
    from boundkit.models import problems, schemes
    from boundkit.models.adaboost import adaboost
    from boundkit.models.collapse import collapse
    from boundkit.models.measurements import Estimate, Measurements
    from boundkit.models.simulate import simulate
    from boundkit.models.sweep import Sweep, sweep
    from boundkit.papers.survey import Survey, survey
    from boundkit.papers.verification import Report, Step, verify
    from boundkit.solver.solution import Solution
    from boundkit.verdict import Status, Verdict

# Each name is imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "catalogue.bound": ("Bound", "bounds"),
    "catalogue.own": ("define", "load_bounds"),
    "api.checking": ("check",),
    "api.comparing": ("Comparison", "compare"),
    "solver.solution": ("Solution",),
    "api.solving": ("solve",),
    "papers.survey": ("Survey", "survey"),
    "papers.verification": ("Report", "Step", "verify"),
    "errors": ("BoundkitError",),
    "api.evaluation": ("Formula", "evaluate", "parse"),
    "models.adaboost": ("adaboost",),
    "models.collapse": ("collapse",),
    "models.measurements": ("Estimate", "Measurements"),
    "models.simulate": ("simulate",),
    "models.sweep": ("Sweep", "sweep"),
    "verdict": ("Status", "Verdict"),
}
__all__ = [
    "Bound",
    "BoundkitError",
    "Comparison",
    "Estimate",
    "Formula",
    "Measurements",
    "Report",
    "Solution",
    "Status",
    "Step",
    "Survey",
    "Sweep",
    "Verdict",
    "adaboost",
    "bounds",
    "check",
    "collapse",
    "compare",
    "define",
    "evaluate",
    "load_bounds",
    "parse",
    "problems",
    "schemes",
    "simulate",
    "solve",
    "survey",
    "sweep",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name in ("problems", "schemes"):
        return import_module(f"boundkit.models.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version("boundkit")
    for home, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"boundkit.{home}"), name))
    raise AttributeError(f"module 'boundkit' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
