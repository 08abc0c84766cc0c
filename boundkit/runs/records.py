"""A run as a flat record, and back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from boundkit.simulation.comparison import compare
from boundkit.simulation.measurements import Estimate, Kind, Measurements, SampleRisks, plain

Record = dict[str, Any]

_ENDS = {"": "value", "_low": "low", "_high": "high"}
_WHOLE = ("n", "T", "k", "V", "n_0", "card_I")
_NOT_IN_EARLY_FILES = ("risk", "training_risk", "beta_uniform")  # Version 0.1.0 measured no learner's.
_SAMPLE_RISKS = "sample_risks"


def as_record(m: Measurements) -> Record:
    record: Record = {name: int(m[name].value) if name in _WHOLE else m[name].value for name in m.parameters}
    record |= {name: plain(value) for name, value in m.settings.items()}
    for name, estimate in m.estimates.items():
        record |= {name + suffix: getattr(estimate, end) for suffix, end in _ENDS.items()}
    for row in compare(m):
        for variant, held in row.bounds.items():
            column = f"{row.result.lower().replace(' ', '')}_{row.quantity}_{variant}"
            record |= {
                column: held.value,
                f"{column}_standing": str(held.standing),
                f"{column}_looseness": held.looseness,
            }
    return record | m.setting_json() | ({"loss": m.loss} if m.loss else {})


def sample_risks_of(m: Measurements) -> Record:
    """The risks of single samples, as one cell, if the bounds need them. An exact run has too many."""
    if m.exact or not (m.sample_risks and m.against and m.against.needs_sample_risks):
        return {}
    return {_SAMPLE_RISKS: " ".join(map(str, np.column_stack(m.sample_risks[:2]).ravel().tolist()))}


def from_record(record: Record, blank: Measurements, names: Sequence[str]) -> Measurements:
    """Raises KeyError, TypeError or ValueError if a number is missing or damaged."""
    estimates = {}
    for name in names:
        cells = [record.get(name + suffix) for suffix in _ENDS]
        may_lack = name in _NOT_IN_EARLY_FILES and blank.kind is not Kind.COMPRESSION
        if may_lack and all(cell in (None, "") for cell in cells):
            continue
        numbers = [float(record[name + suffix]) for suffix in _ENDS]
        if not all(0 <= number < np.inf for number in numbers):
            raise ValueError(name)
        estimates[name] = Estimate(*numbers)
    pairs = np.array(str(record.get(_SAMPLE_RISKS) or "").split(), float).reshape(-1, 2)
    return replace(blank, estimates=estimates, sample_risks=SampleRisks(*pairs.T) if len(pairs) else None)
