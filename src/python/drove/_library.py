"""The functions of drove.h, with failures as exceptions.

ctypes releases the interpreter lock for the length of each call.
"""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future
from ctypes import CFUNCTYPE, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any, TypeVar

from ._fork import ForkGuard

Result = TypeVar("Result")

# How long Ctrl-C waits for the library to stop, before it leaves that to happen in the background.
PATIENCE_SECONDS = 1.0

EXCEPTIONS: dict[int, type[BaseException]] = {
    1: ValueError,  # DROVE_BAD_OPTION
    2: ValueError,  # DROVE_BAD_INPUT
    3: OSError,  # DROVE_SYSTEM
    4: MemoryError,  # DROVE_NO_MEMORY
    5: FloatingPointError,  # DROVE_DIVERGED
    6: KeyboardInterrupt,  # DROVE_INTERRUPTED
}

OK, INTERRUPTED = 0, 6  # drove_status
VALUES, CLASSES, PROBABILITIES, SCORES = range(4)  # drove_prediction
CONTINUE, STOP, INTERRUPT = range(3)  # drove_verdict

Hear = CFUNCTYPE(None, c_void_p, c_char_p)
Watch = CFUNCTYPE(c_int, c_void_p, c_void_p)
Take = CFUNCTYPE(c_int, c_void_p, c_char_p, c_char_p, ctypes.c_float)


class DroveWarning(UserWarning):
    """What the program would print as a warning."""


class Error(ctypes.Structure):
    _fields_ = (("status", c_int), ("message", ctypes.c_char * 1020))


class Column(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("numbers", c_void_p), ("texts", c_void_p))


# Functions that return a status, by their arguments before the last, which is the error.
FALLIBLE: dict[str, list[Any]] = {
    "options_new": [c_void_p],
    "options_set": [c_void_p, c_char_p, c_char_p],
    "data_borrow": [c_void_p, c_size_t, c_size_t, *[c_void_p] * 6],
    "data_from_columns": [c_void_p, c_size_t, c_size_t, *[c_void_p] * 3],
    "trainer_new": [c_void_p] * 2,
    "trainer_fit": [c_void_p] * 4,
    "model_load": [c_void_p, c_char_p],
    "model_save": [c_void_p, c_char_p],
    "model_from_bytes": [c_void_p, c_char_p, c_size_t],
    "model_to_bytes": [c_void_p] * 3,
    "model_describe": [c_void_p] * 2,
    "model_copy_tensor": [c_void_p, c_char_p, c_void_p, c_void_p, c_size_t],
    "model_predict": [*[c_void_p] * 3, c_int, c_void_p, c_size_t],
    "model_evaluate": [c_void_p] * 4,
    "model_evaluate_top": [*[c_void_p] * 5, c_size_t],
    "model_recommend": [*[c_void_p] * 3, c_size_t, c_char_p, c_char_p, Take, c_void_p],
}

# The other functions, by their result and then their arguments.
INFALLIBLE: dict[str, list[Any]] = {
    "version": [c_char_p],
    "options_on_warning": [None, c_void_p, Hear, c_void_p],
    "trainer_on_progress": [None, c_void_p, Watch, c_void_p],
    "trainer_report": [c_void_p, c_void_p],
    "report_name": [c_char_p, c_void_p, c_size_t],
    "report_text": [c_char_p, c_void_p, c_char_p],
    "report_number": [c_double, c_void_p, c_char_p],
    "model_label": [c_char_p, c_void_p, c_size_t],
    "model_width": [c_size_t, c_void_p, c_int],
    "model_feature_name": [c_size_t, c_void_p, c_size_t, c_char_p, c_size_t],
    **{
        f"{handle}_destroy": [None, c_void_p]
        for handle in ("options", "data", "trainer", "model", "report")
    },
}


def open_library() -> ctypes.CDLL:
    opened = ctypes.CDLL(str(Path(__file__).with_name("libdrove.so")))

    for name, arguments in FALLIBLE.items():
        getattr(opened, f"drove_{name}").argtypes = [*arguments, c_void_p]
    for name, (result, *arguments) in INFALLIBLE.items():
        getattr(opened, f"drove_{name}").restype = result
        getattr(opened, f"drove_{name}").argtypes = arguments
    opened.free.restype = None
    opened.free.argtypes = [c_void_p]
    return opened


library = open_library()
fork_guard = ForkGuard(library)


def call(name: str, *arguments: Any) -> None:
    """Calls a function of FALLIBLE."""
    error = Error()

    if getattr(library, f"drove_{name}")(*arguments, ctypes.byref(error)) != 0:
        raise EXCEPTIONS[error.status](error.message.decode(errors="replace"))


def version() -> str:
    return library.drove_version().decode()


def run_apart(work: Callable[[threading.Event], Result]) -> Result:
    """Runs `work` on a thread of its own, and sets its event if the caller is interrupted.

    The calling thread only waits, so Python's signal handlers run at once. And libgomp's workers
    belong to the thread that starts them and end with it, so a forked child finds none to wait for.
    """
    abandoned = threading.Event()
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            fork_guard.enter()
            outcome.set_result(work(abandoned))
        except BaseException as failure:  # noqa: BLE001 (the caller raises it)
            outcome.set_exception(failure)
        fork_guard.leave()

    thread = threading.Thread(target=run, name="drove")
    try:
        thread.start()
        return outcome.result()
    finally:
        abandoned.set()
        if thread.is_alive():
            thread.join(PATIENCE_SECONDS)
