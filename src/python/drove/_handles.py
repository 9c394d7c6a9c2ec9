"""The library's handles, as objects that destroy them."""

import ctypes
import itertools
import os
import threading
import warnings
import weakref
from collections.abc import Iterable, Mapping
from ctypes import byref, c_size_t, c_void_p
from typing import Any

import numpy

from . import _library
from ._library import DroveWarning, call, library

Report = dict[str, Any]


def address(array: numpy.ndarray | None) -> int | None:
    return None if array is None else array.ctypes.data


def c_text(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a zero byte")
    return text.encode(errors="surrogateescape")


def read_report(report: Any) -> Report:
    items: Report = {}

    while name := library.drove_report_name(report, len(items)):
        text = library.drove_report_text(report, name)
        number = library.drove_report_number(report, name)
        items[name.decode()] = number if text is None else text.decode()
    return items


class Handle:
    """Made by `function`. What it `keeps` is memory that the library reads, and outlives it."""

    def __init__(
        self, kind: str, function: str, *arguments: Any, keeps: Any = None
    ) -> None:
        self._as_parameter_ = c_void_p()
        self.keeps = keeps
        call(function, byref(self._as_parameter_), *arguments)

        destroy = getattr(library, f"drove_{kind}_destroy")
        weakref.finalize(self, destroy, self._as_parameter_).atexit = False


def spell_option(value: Any, separator: str = ",") -> str:
    """As on the command line: (64, 32) is 64,32 and [("a", "b"), ("c", "d")] is a:b,c:d."""
    if isinstance(value, (bool, numpy.bool_)):
        return "true" if value else "false"
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        return separator.join(spell_option(item, ":") for item in value)
    return str(value)


class Options(Handle):
    """From parameters, of which None leaves the default. Holds its warnings until `warn`."""

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        heard: list[bytes] = []
        hear = _library.Hear(lambda _, message: heard.append(message))

        super().__init__("options", "options_new", keeps=hear)
        self.heard = heard
        self.parameters = parameters
        library.drove_options_on_warning(self, hear, None)
        for name, value in parameters.items():
            if value is not None:
                self.set(name, value)

    def set(self, name: str, value: Any) -> None:
        option = c_text(name.replace("_", "-"))
        call("options_set", self, option, c_text(spell_option(value)))

    def warn(self) -> None:
        for message in self.heard:
            warnings.warn(message.decode(errors="replace"), DroveWarning, stacklevel=4)


class Model(Handle):
    def __init__(self, function: str, *arguments: Any) -> None:
        super().__init__("model", function, *arguments)
        self.description = read_report(Handle("report", "model_describe", self))
        self.input: str = self.description["input"]
        self.features = int(self.description["features"])

    def __reduce__(self) -> tuple[Any, ...]:
        contents = self.to_bytes()
        return Model, ("model_from_bytes", contents, len(contents))

    def to_bytes(self) -> bytes:
        start, size = c_void_p(), c_size_t()

        call("model_to_bytes", self, byref(start), byref(size))
        try:
            return bytes((ctypes.c_char * size.value).from_address(start.value or 0))
        finally:
            library.free(start)

    def save(self, path: str | os.PathLike[str]) -> None:
        call("model_save", self, c_text(os.fsdecode(path)))

    def labels(self) -> list[str]:
        labels = (library.drove_model_label(self, k) for k in itertools.count())
        present = itertools.takewhile(lambda label: label is not None, labels)
        return [label.decode() for label in present]

    def feature_names(self) -> list[str]:
        room = ctypes.create_string_buffer(256)
        names: list[str] = []

        while len(names) < self.features:
            length = library.drove_model_feature_name(self, len(names), room, len(room))
            if length + 1 < len(room):
                names.append(room.value.decode())
            else:
                room = ctypes.create_string_buffer(2 * len(room))
        return names

    def tensor_names(self) -> list[str]:
        return self.description["tensors"].split(",")

    def tensor(self, name: str) -> numpy.ndarray:
        shape = (c_size_t * 2)()

        call("model_copy_tensor", self, c_text(name), shape, None, 0)
        values = numpy.empty(tuple(shape))
        call(
            "model_copy_tensor", self, c_text(name), shape, address(values), values.size
        )
        return values

    def width(self, kind: int) -> int:
        return library.drove_model_width(self, kind)

    def predict(
        self, data: Handle, rows: int, options: Options, kind: int
    ) -> numpy.ndarray:
        results = numpy.empty((rows, max(self.width(kind), 1)), numpy.float32)

        call("model_predict", self, data, options, kind, address(results), results.size)
        return results

    def evaluate(self, data: Handle, options: Options) -> Report:
        return read_report(Handle("report", "model_evaluate", self, data, options))


def train(
    data: Handle, options: Options, abandoned: threading.Event
) -> tuple[Model, Report]:
    watch = _library.Watch(
        lambda *_: _library.INTERRUPT if abandoned.is_set() else _library.CONTINUE
    )
    trainer = Handle("trainer", "trainer_new", options, keeps=(options, watch))

    library.drove_trainer_on_progress(trainer, watch, None)
    model = Model("trainer_fit", trainer, data, None)
    return model, read_report(library.drove_trainer_report(trainer))
