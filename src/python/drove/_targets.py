"""Labels, values and weights, checked. Refusals are worded as scikit-learn's are."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy

from ._library import DroveWarning
from ._scikit import DataConversionWarning

# A float32 should tell at least this many levels apart within a column's range.
LEAST_LEVELS = 1000


@dataclass(frozen=True)
class Targets:
    """Any of them may be absent. With `labels`, the values are indices into those."""

    values: numpy.ndarray | None = None
    labels: list[str] | None = None
    weights: numpy.ndarray | None = None
    name: str | None = None  # of the column that the values came from


def as_numbers(array: numpy.ndarray, dtype: type) -> numpy.ndarray:
    """Contiguous, and a copy only where it has to be. What overflows becomes infinite."""
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    with numpy.errstate(over="ignore"):
        return numpy.require(array, dtype, ("C", "A", "E"))


def require_finite(numbers: numpy.ndarray, name: str) -> None:
    if not numpy.isfinite(numbers).all():
        raise ValueError(
            f"Input {name} contains NaN, infinity or a value too large for float32"
        )


def warn_of_lost_digits(numbers: numpy.ndarray, name: str) -> None:
    """For columns whose differences are small beside their size, as a clock's are."""
    if numbers.dtype.kind not in "fiu" or numbers.dtype == numpy.float32:
        return

    least, most = numbers.min(axis=0).astype(float), numbers.max(axis=0).astype(float)
    step = numpy.maximum(-least, most) * numpy.finfo(numpy.float32).eps
    lost = numpy.flatnonzero((least < most) & (most - least < LEAST_LEVELS * step))

    if lost.size > 0:
        where = f"column {lost[0]} of {name}" if numbers.ndim == 2 else name
        warnings.warn(
            f"{where} varies too little for float32 to carry; subtract its offset first",
            DroveWarning,
            stacklevel=2,
        )


def check_column(y: Any, rows: int) -> numpy.ndarray:
    if y is None:
        raise ValueError("this model requires y to be passed, but the target y is None")

    column = numpy.asarray(y)
    if column.ndim == 2 and column.shape[1] == 1:
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected",
            DataConversionWarning,
            stacklevel=2,
        )
        column = column[:, 0]
    if column.shape != (rows,):
        raise ValueError(
            f"y should be a 1d array of {rows} samples, but its shape is {column.shape}"
        )
    return column


def check_values(y: Any, rows: int) -> numpy.ndarray:
    values = as_numbers(check_column(y, rows), numpy.float64)

    require_finite(values, "y")
    return values


def check_labels(y: Any, rows: int) -> numpy.ndarray:
    labels = check_column(y, rows)

    if labels.dtype.kind == "O":
        if not all(isinstance(label, str) for label in labels):
            raise ValueError(
                "Unknown label type: y holds objects that are not all text; "
                "is a label missing?"
            )
    elif labels.dtype.kind == "f":
        require_finite(labels, "y")
        if (labels != numpy.trunc(labels)).any():
            raise ValueError("Unknown label type: continuous; use a Regressor")
    elif labels.dtype.kind not in "biuU":
        raise ValueError(f"Unknown label type: {labels.dtype}")
    return labels


def unite_classes(some: numpy.ndarray, others: numpy.ndarray) -> numpy.ndarray:
    if (some.dtype.kind in "OU") != (others.dtype.kind in "OU"):
        raise ValueError("Mix of label input types (string and number)")
    return numpy.union1d(some, others)


def check_weights(sample_weight: Any, rows: int) -> numpy.ndarray | None:
    if sample_weight is None:
        return None

    weights = as_numbers(numpy.asarray(sample_weight), numpy.float64)
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, not ({rows},)")
    require_finite(weights, "sample_weight")
    if (weights < 0).any():
        raise ValueError("Negative values in data passed as sample_weight")
    if not weights.any():
        raise ValueError("sample_weight is zero for every sample")
    return weights


def spell_label(label: Any) -> str:
    """As a model file names the class."""
    return str(int(label) if isinstance(label, (float, numpy.floating)) else label)


def classes_of_labels(labels: list[str]) -> numpy.ndarray:
    """A model file's labels, as integers or reals if all of them are such."""
    for number in (int, float):
        try:
            classes = numpy.array([number(label) for label in labels])
        except ValueError:
            continue
        if len(set(classes)) == len(labels) and "_" not in "".join(labels):
            return classes
    return numpy.array(labels)
