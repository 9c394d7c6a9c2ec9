"""NumPy arrays and SciPy matrices as the library's rows. SciPy itself is never imported."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy

from ._handles import Handle, Model, Options, address, c_text
from ._targets import Targets, as_numbers, require_finite, warn_of_lost_digits

# Sparse rows are spread out for a dense model about so many values at a time.
BLOCK_VALUES = 1 << 22


@dataclass(frozen=True)
class Arrays:
    """values[count x width], or with `starts` the three arrays of CSR. Column j has the id j."""

    count: int
    width: int
    values: numpy.ndarray
    starts: numpy.ndarray | None = None
    ids: numpy.ndarray | None = None
    names = None

    def to_data(
        self, targets: Targets, options: Options, model: Model | None
    ) -> Handle:
        columns = [
            None if column is None else as_numbers(column, numpy.float32)
            for column in (targets.values, targets.weights)
        ]
        arrays = [self.starts, self.ids, self.values, *columns]
        classes = None

        if targets.labels is not None:
            labels = [c_text(label) for label in targets.labels]
            classes = (ctypes.c_char_p * (len(labels) + 1))(*labels, None)
        arguments = self.count, self.width, *map(address, arrays), classes
        return Handle("data", "data_borrow", *arguments, keeps=self.values)

    def to_sparse(self) -> "Arrays":
        if self.starts is not None:
            return self

        rows, ids = self.values.nonzero()
        starts = numpy.searchsorted(rows, numpy.arange(self.count + 1))
        return sparse_arrays(self.width, starts, ids, self.values[rows, ids])

    def to_dense(self, first: int, end: int) -> "Arrays":
        """Of the rows from `first` up to `end`."""
        if self.starts is None or self.ids is None:
            return Arrays(end - first, self.width, self.values[first:end])

        starts = self.starts[first : end + 1].astype(numpy.intp)
        entries = slice(starts[0], starts[-1])
        rows = numpy.repeat(numpy.arange(end - first), numpy.diff(starts))
        values = numpy.zeros((end - first, self.width), numpy.float32)
        values[rows, self.ids[entries]] = self.values[entries]
        return Arrays(end - first, self.width, values)

    def suited_to(self, model: Model) -> "Arrays":
        """Sparse or dense, as the model's training rows were."""
        if model.input == "sparse":
            return self.to_sparse()
        return self.to_dense(0, self.count)

    def blocks_for(self, model: Model) -> Iterator["Arrays"]:
        """The same in bounded memory."""
        if model.input == "sparse" or self.starts is None:
            yield self.suited_to(model)
            return

        rows = max(BLOCK_VALUES // self.width, 1)
        for first in range(0, self.count, rows):
            yield self.to_dense(first, min(first + rows, self.count))


def sparse_arrays(
    width: int, starts: numpy.ndarray, ids: numpy.ndarray, values: numpy.ndarray
) -> Arrays:
    ids = ids.view(numpy.uint32) if ids.dtype == numpy.int32 else ids

    return Arrays(
        len(starts) - 1,
        width,
        as_numbers(values, numpy.float32),
        as_numbers(starts, numpy.uintp),
        as_numbers(ids, numpy.uint32),
    )


def check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        raise ValueError(
            f"Expected a 2D array, got the shape {shape}. Reshape your data with "
            "reshape(-1, 1) for one feature, or reshape(1, -1) for one sample."
        )
    for size, what in zip(shape, ("sample", "feature")):
        if size == 0:
            raise ValueError(
                f"Found array with 0 {what}(s) (shape={shape}) "
                "while a minimum of 1 is required."
            )


def check_sparse(X: Any) -> Arrays:
    check_shape(X.shape)
    if X.shape[1] > 1 << 32:
        raise ValueError(f"X has {X.shape[1]} columns, and the limit is {1 << 32}")

    matrix = X.tocsr()
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()

    rows = sparse_arrays(matrix.shape[1], matrix.indptr, matrix.indices, matrix.data)
    require_finite(rows.values, "X")
    return rows


def check_dense(X: Any, for_training: bool) -> Arrays:
    array = numpy.asarray(X)
    check_shape(array.shape)

    values = as_numbers(array, numpy.float32)
    require_finite(values, "X")
    if for_training:
        warn_of_lost_digits(array, "X")
    return Arrays(values.shape[0], values.shape[1], values)
