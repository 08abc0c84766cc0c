"""Which function shows which result. Results go by class name, so none is imported until it is shown."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, Literal

View = Literal["blocks", "plot", "document"]

_VIEWS: dict[str, dict[View, str]] = {
    "Formula": {"plot": "plots.curves:plot_formula"},
    "Bound": {"blocks": "pages.catalogue:bound_blocks", "plot": "plots.curves:plot_bound"},
    "Verdict": {"blocks": "pages.verdicts:verdict_blocks", "plot": "plots.curves:plot_verdict"},
    "Report": {
        "blocks": "pages.derivations:report_blocks",
        "plot": "plots.graph:plot_report",
        "document": "pages.derivations:report_document",
    },
    "Survey": {"blocks": "pages.survey:survey_blocks", "document": "pages.survey:survey_document"},
    "Audit": {
        "blocks": "pages.audit:audit_blocks",
        "plot": "pages.audit:plot_audit",
        "document": "pages.audit:audit_document",
    },
    "Comparison": {"blocks": "comparison:comparison_blocks", "plot": "plots.comparison:plot_comparison"},
    "ValueTable": {"blocks": "comparison:table_blocks"},
    "Measurements": {
        "blocks": "pages.simulations:measurements_blocks",
        "plot": "plots.runs:plot_measurements",
        "document": "pages.simulations:measurements_document",
    },
    "Sweep": {
        "blocks": "pages.simulations:sweep_blocks",
        "plot": "plots.runs:plot_sweep",
        "document": "pages.simulations:sweep_document",
    },
    "Collapse": {"blocks": "pages.models:collapse_blocks", "plot": "plots.models:plot_collapse"},
    "Run": {"blocks": "pages.models:run_blocks", "plot": "plots.models:plot_run"},
}


def view(result: object, kind: View) -> Callable[..., Any] | None:
    names = (_VIEWS.get(cls.__name__, {}).get(kind) for cls in type(result).__mro__)
    name = next(filter(None, names), None)
    return resolve_name(f"boundkit.report.{name}") if name else None


def rendered(result: object, kind: View, /, *args: object, **options: object) -> Any:
    function = view(result, kind)
    assert function, f"{type(result).__name__} has no {kind}."
    return function(result, *args, **options)
