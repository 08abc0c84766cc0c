"""Prove, refute, evaluate and simulate the bounds of learning theory."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from boundkit.api.checking import check
    from boundkit.api.comparing import Comparison, compare
    from boundkit.api.evaluation import Formula, evaluate, parse, tabulate
    from boundkit.api.solving import solve
    from boundkit.api.tables import ValueTable
    from boundkit.boosting.adaboost import adaboost
    from boundkit.catalogue.bound import Bound, bounds
    from boundkit.catalogue.own import define, load_bounds
    from boundkit.compression import schemes
    from boundkit.data import problems
    from boundkit.errors import BoundkitError
    from boundkit.papers.survey import Survey, survey
    from boundkit.papers.verification import Report, Step, verify
    from boundkit.runs.simulate import simulate
    from boundkit.runs.sweep import Sweep, sweep
    from boundkit.simulation.measurements import Estimate, Measurements
    from boundkit.simulation.models.collapse import collapse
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
    "api.evaluation": ("Formula", "evaluate", "parse", "tabulate"),
    "api.tables": ("ValueTable",),
    "boosting.adaboost": ("adaboost",),
    "simulation.models.collapse": ("collapse",),
    "simulation.measurements": ("Estimate", "Measurements"),
    "runs.simulate": ("simulate",),
    "runs.sweep": ("Sweep", "sweep"),
    "verdict": ("Status", "Verdict"),
}
_MODULES = {"problems": "boundkit.data.problems", "schemes": "boundkit.compression.schemes"}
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
    "ValueTable",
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
    "tabulate",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(_MODULES[name])
    if name == "__version__":
        return import_module("importlib.metadata").version("boundkit")
    for home, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"boundkit.{home}"), name))
    raise AttributeError(f"module 'boundkit' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
