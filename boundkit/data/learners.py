"""Users' own learners: scikit-learn classifiers and plain functions."""

import copy
import inspect
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boundkit.data.arrays import Classes, Floats, Integers, canonical_order
from boundkit.data.distributions import Example
from boundkit.errors import BoundkitError

Hypothesis = Callable[[Floats], Integers]  # -1 or 1 at each row.

_FORMS = "a scikit-learn classifier, or a function of (X, y) or (X, y, weights) that returns a classifier"


def _takes(function: Callable[..., object], *arguments: object, **named: object) -> bool:
    try:
        inspect.signature(function).bind(*arguments, **named)
    except (TypeError, ValueError):
        return False
    return True


def _weight_parameter(function: Callable[..., object]) -> str | None:
    """The parameter that is named for weights, or else a third one that has no default."""
    parameters = inspect.signature(function).parameters
    third = [
        p.name for p in list(parameters.values())[2:3] if p.default is p.empty and p.kind < p.VAR_POSITIONAL
    ]
    return next(
        (name for name in ("sample_weight", "weights", "w", *third) if name in list(parameters)[2:]), None
    )


@dataclass(frozen=True)
class Learner:
    """It sees the user's own labels, and each sample in one fixed order, which makes it symmetric."""

    source: Any
    name: str
    weight_parameter: str | None
    classes: Classes

    @staticmethod
    def of(source: Any, classes: Classes) -> "Learner":
        if inspect.isclass(source) and hasattr(source, "fit") and _takes(source):
            source = source()
        fit = getattr(source, "fit", source)
        if not callable(fit) or not (
            _takes(fit, 0, 0) or _takes(fit, 0, 0, 0) or _takes(fit, 0, 0, weights=0)
        ):
            raise BoundkitError(f"A learner must be {_FORMS}; got {source!r}.")
        is_estimator = hasattr(source, "get_params")
        name = (
            " ".join(repr(source).split())
            if is_estimator
            else getattr(source, "__name__", type(source).__name__)
        )
        if is_estimator:
            from sklearn.base import clone

            unseeded = [k for k, v in source.get_params().items() if k.endswith("random_state") and v is None]
            source = clone(source).set_params(**dict.fromkeys(unseeded, 0))
        return Learner(source, name, _weight_parameter(fit), classes)

    def __reduce__(self) -> tuple[Any, ...]:
        """pickle alone cannot send a lambda, or a function from the user's script."""
        import cloudpickle

        try:
            return _unpickled, (
                cloudpickle.dumps(self.source),
                self.name,
                self.weight_parameter,
                self.classes,
            )
        except Exception as error:
            raise BoundkitError(
                f"{self.name} cannot be sent to other processes ({error}). Use jobs=1."
            ) from error

    @contextmanager
    def _blamed(self, action: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise BoundkitError(
                f"The learner {self.name} failed {action}: {type(error).__name__}: {error}"
            ) from error

    def fit(self, X: Floats, signs: Integers, weights: Floats | None = None) -> Hypothesis:
        """A learner that takes no weights gets a sample in which rows are repeated in proportion to them."""
        order, options = canonical_order(X, signs), {}
        is_estimator = hasattr(self.source, "fit")
        if self.weight_parameter and (weights is not None or not is_estimator):
            options[self.weight_parameter] = (
                np.full(len(X), 1 / len(X)) if weights is None else weights[order]
            )
        elif weights is not None:
            marks = (np.arange(len(X)) + 0.5) / len(X)
            order = order[np.searchsorted(np.cumsum(weights[order])[:-1], marks)]
        X, signs = X[order], signs[order]
        if hasattr(self.source, "get_params") and (signs == signs[0]).all():  # Many refuse a single class.
            return lambda rows: np.full(len(rows), signs[0])
        y = self.classes[(signs + 1) // 2]
        with self._blamed(f"on a sample of {len(X)}"):
            if is_estimator:
                fitted = copy.deepcopy(self.source)
                fitted.fit(X, y, **options)
            else:
                fitted = self.source(X, y, **options)
        if not callable(predict := getattr(fitted, "predict", fitted)):
            raise BoundkitError(
                f"The learner {self.name} must return a function from rows to labels, or an object with "
                f"predict; it returned {type(fitted).__name__}."
            )
        return lambda rows: self._signs(predict, rows)

    def _signs(self, predict: Callable[[Floats], Any], rows: Floats) -> Integers:
        with self._blamed("to predict"):
            labels = np.asarray(predict(rows.copy())).ravel()
        if len(labels) != len(rows):
            raise BoundkitError(
                f"The learner {self.name} must predict a label for each of {len(rows)} rows; it gave "
                f"{len(labels)}."
            )
        is_negative, is_positive = (labels == label for label in self.classes)
        for stray in labels[~(is_negative | is_positive)][:1].tolist():
            first, second = self.classes.tolist()
            raise BoundkitError(
                f"The learner {self.name} must predict {first!r} or {second!r} at every row, ties included; "
                f"it gave {stray!r}."
            )
        return np.where(is_positive, 1, -1)

    def on_examples(
        self, examples: Sequence[Example], counts: Sequence[int]
    ) -> Callable[[NDArray[Any] | None], list[int]]:
        """For exact runs: from the weight of each distinct example, if any, the label that it gets."""
        X, signs = (np.array(part) for part in zip(*examples, strict=True))
        rows = np.repeat(np.arange(len(X)), counts)

        def learn(weights: NDArray[Any] | None) -> list[int]:
            each = (
                None
                if weights is None
                else np.array([float(weights[row] / counts[row]) for row in rows.tolist()])
            )
            return list(map(int, self.fit(X[rows], signs[rows], each)(X)))

        return learn


def _unpickled(source: bytes, *rest: Any) -> Learner:
    return Learner(pickle.loads(source), *rest)
