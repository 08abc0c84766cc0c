"""Runs as flat records, and the CSV or JSON file in which a sweep keeps them."""

import csv
import hashlib
import io
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from boundkit.compression.scheme import Scheme
from boundkit.data.distributions import Population
from boundkit.elaborate.display import show
from boundkit.errors import BoundkitError
from boundkit.files import require_writable, write_together
from boundkit.runs.plans import Plan
from boundkit.simulation.comparison import compare
from boundkit.simulation.measurements import Estimate, Measurements

Record = dict[str, Any]

_ENDS = {"": "value", "_low": "low", "_high": "high"}
_PROBE = 64  # Examples on which a learner is tried, to tell it from another of the same name.


def as_record(m: Measurements) -> Record:
    record: Record = {name: m[name].value for name in m.parameters}
    record |= {name: int(record[name]) for name in record.keys() & {"n", "T", "k", "V", "n_0", "card_I"}}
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
    return record | m.setting_json()


def _digest(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return digest.hexdigest()[:12]


def _experiment(plan: Plan) -> str:
    """A name for all that decides a run but its point."""
    problem, parts = plan.problem, [json.dumps(plan.blank.setting_json())]
    if isinstance(problem, Scheme):
        return _digest(
            *parts, problem.concept.low, problem.concept.high, show(plan.blank.parameters["delta"])
        )
    if isinstance(problem, Population):
        parts.append(_digest(problem.X, problem.y, problem.probabilities))
    if plan.learner:
        (X, others), (y, _) = problem.draw(np.random.default_rng(0), 2, _PROBE)
        parts.append(_digest(plan.learner.fit(X, y)(others)))
    return _digest(*parts)


class SavedRuns:
    """The file is replaced whole, so it always holds just the finished runs. `run` identifies each."""

    def __init__(self, path: Path, first: Plan) -> None:
        if path.suffix.lower() not in (".csv", ".json"):
            raise BoundkitError(f"A sweep is saved as .csv or .json; got {path}. Change the ending.")
        require_writable(path.parent)
        self._path, self._is_csv, self._prefix = (
            path,
            path.suffix.lower() == ".csv",
            f"run-{_experiment(first)}-",
        )
        self._records = self._read()
        if not all(key.startswith(self._prefix) for key in self._records):
            raise self._refusal("it holds a sweep of another problem, learner, seed or number of samples")

    def _refusal(self, reason: str) -> BoundkitError:
        return BoundkitError(f"Cannot go on from {self._path}: {reason}. Move the file, or name another.")

    def _read(self) -> dict[str, Record]:
        try:
            text = self._path.read_text(encoding="utf-8-sig").strip()
            rows = csv.DictReader(io.StringIO(text)) if self._is_csv else json.loads(text or "[]")
            records = {str(row["run"]): dict(row) for row in rows}
            if text.strip("[]") and not records:
                raise KeyError("run")
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise self._refusal(str(error.strerror).lower()) from None
        except (ValueError, KeyError, TypeError, RecursionError, csv.Error):
            raise self._refusal("it is not a sweep as boundkit saves one") from None
        return records

    def _key(self, m: Measurements) -> str:
        return self._prefix + _digest(*(show(term) for name, term in m.parameters.items() if name != "B"))

    def find(self, plan: Plan) -> Measurements | None:
        if (record := self._records.get(self._key(plan.blank))) is None:
            return None
        try:
            numbers = {name: [float(record[name + suffix]) for suffix in _ENDS] for name in plan.names}
            if not all(0 <= number < np.inf for ends in numbers.values() for number in ends):
                raise ValueError
        except (KeyError, TypeError, ValueError):
            raise self._refusal(f"the row {record['run']} has lost a number") from None
        return replace(plan.blank, estimates={name: Estimate(*ends) for name, ends in numbers.items()})

    def add(self, m: Measurements) -> None:
        self._records[self._key(m)] = as_record(m) | {"run": self._key(m)}
        records, text = list(self._records.values()), io.StringIO()
        if self._is_csv:
            writer = csv.DictWriter(text, list({name: None for record in records for name in record}))
            writer.writeheader()
            writer.writerows(records)
        else:
            json.dump(records, text, indent=1)
        write_together(
            self._path.parent, {self._path.name: text.getvalue().encode(errors="backslashreplace")}
        )
