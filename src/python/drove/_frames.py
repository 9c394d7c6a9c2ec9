"""pandas frames as the library's named columns. pandas itself is never imported."""

import ctypes
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy

from ._arrays import check_shape
from ._handles import Handle, Model, Options, address, c_text, spell_option
from ._library import Column
from ._targets import Targets, as_numbers

# Options that give a column another part to play than that of a category.
ROLES = ("categorical", "text", "drop", "weight", "difficulty")


class Texts:
    """A C string for each row: the word that its code indexes, or NULL for a code of -1."""

    def __init__(self, codes: numpy.ndarray, words: Sequence[str]) -> None:
        encoded = [c_text(word) for word in words]

        self.strings = (ctypes.c_char_p * (len(words) + 1))(*encoded, None)
        self.pointers = numpy.frombuffer(bytes(self.strings), numpy.uintp)[codes]


def is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True


def unused_name(wanted: str, names: Sequence[str]) -> str:
    while wanted in names:
        wanted += "_"
    return wanted


@dataclass(frozen=True)
class Frame:
    count: int
    names: list[str]
    columns: list[numpy.ndarray | Texts]

    # Those whose type says that they hold categories, where the library might see numbers or ids.
    categorical: Sequence[str] = ()

    @property
    def width(self) -> int:
        return len(self.names)

    def declare_categories(self, options: Options) -> None:
        given = {role: options.parameters.get(role) for role in ROLES}
        lists = {
            role: spell_option(value).split(",")
            for role, value in given.items()
            if value is not None
        }
        named = {name.strip() for names in lists.values() for name in names}

        # A list of names cannot hold one with a comma, so that goes by its number.
        added = [
            str(self.names.index(name) + 1) if "," in name else name
            for name in self.categorical
            if name not in named
        ]
        if added:
            options.set("categorical", lists.get("categorical", []) + added)

    def to_data(
        self, targets: Targets, options: Options, model: Model | None
    ) -> Handle:
        columns = dict(zip(self.names, self.columns))

        def add(role: str, wanted: str, column: numpy.ndarray | Texts) -> None:
            name = unused_name(wanted, list(columns))
            columns[name] = column
            options.set(role, name)

        if targets.weights is not None:
            add("weight", "weight", targets.weights)
        if targets.values is not None and targets.labels is not None:
            add("label", targets.name or "label", Texts(targets.values, targets.labels))
        elif targets.values is not None:
            add("label", targets.name or "label", targets.values)
        if model is None:
            self.declare_categories(options)

        table = (Column * len(columns))()
        for entry, (name, column) in zip(table, columns.items()):
            entry.name = c_text(name)
            if isinstance(column, Texts):
                entry.texts = address(column.pointers)
            else:
                entry.numbers = address(column)
        arguments = self.count, len(table), table, model, options
        return Handle("data", "data_from_columns", *arguments)

    def suited_to(self, model: Model) -> "Frame":
        return self

    def blocks_for(self, model: Model) -> Iterator["Frame"]:
        yield self


def holds_numbers(dtype: Any) -> bool:
    return dtype.kind in "biufc"


def is_table(X: Any) -> bool:
    """A frame of numbers whose columns have no names is only an array."""
    if not (hasattr(X, "columns") and hasattr(X, "iloc")):
        return False
    has_names = any(isinstance(name, str) for name in X.columns)
    return has_names or not all(map(holds_numbers, X.dtypes))


def check_frame(X: Any) -> Frame:
    check_shape(X.shape)
    names = [str(name) for name in X.columns]
    columns: list[numpy.ndarray | Texts] = []
    categorical = []

    if len(set(names)) < len(names):
        raise ValueError("the columns of X must have different names")

    for name, (_, series) in zip(names, X.items()):
        if series.dtype == object:
            series = series.infer_objects()
        if holds_numbers(series.dtype):
            dtype = complex if series.dtype.kind == "c" else float
            numbers = series.to_numpy(dtype, na_value=numpy.nan)
            columns.append(as_numbers(numbers, numpy.float64))
            continue

        codes, values = series.factorize()
        words = [str(value) for value in values]
        digits = all(isinstance(value, str) and is_number(value) for value in values)
        columns.append(Texts(codes, words))
        if series.dtype.name == "category" or (words and digits):
            categorical.append(name)
    return Frame(len(X), names, columns, categorical)


def frame_of_array(X: Any, names: Sequence[str]) -> Frame:
    """For a model of named columns that is given their values without the names."""
    array = numpy.asarray(X)

    check_shape(array.shape)
    if array.shape[1] != len(names):
        raise ValueError(f"X has {array.shape[1]} features, not {len(names)}")
    columns = [as_numbers(column, numpy.float64) for column in array.T]
    return Frame(len(array), list(names), list(columns))
