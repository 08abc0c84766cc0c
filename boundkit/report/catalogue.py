"""The catalogue as text."""

from collections.abc import Iterable
from textwrap import fill, indent

from boundkit.api.tables import aligned
from boundkit.catalogue.bound import Bound
from boundkit.papers.library import Theorem


def listing(bounds: Iterable[Bound]) -> str:
    rows = [(bound.name, bound.entry.title, " ".join(bound.variables)) for bound in bounds]
    return "\n".join(aligned(rows))


def fields(bound: Bound) -> dict[str, str]:
    described = bound.to_json()
    corrected = {"Printed": described["printed"], "Why they differ": described["reason"]}
    labelled = {
        "Formula": described["expr"],
        **(corrected if bound.is_corrected else {}),
        "Bounds": described["bounds"],
        "Quantity": described["quantity"],
        "Hypotheses": ", ".join(described["hypotheses"])
        + (f"; integers: {', '.join(bound.integers)}" if bound.integers else ""),
        "Source": bound.citation,
    }
    return {label: text for label, text in labelled.items() if text}


def description(bound: Bound) -> str:
    lines = (f"{label + ':':17}{text}" for label, text in fields(bound).items())
    return "\n".join([f"{bound.name}: {bound.entry.title}", "", *lines])


def theorem_text(theorem: Theorem) -> str:
    standing = "an axiom, taken on trust" if theorem.is_axiom else "proved by the kernel"
    heading = f"using {theorem.name}: {theorem.title}, {standing}"
    return "\n\n".join(filter(None, [heading, fill(theorem.remark, 80), indent(theorem.statement, "    ")]))
