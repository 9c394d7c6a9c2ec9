"""Running one program once, and what is recorded of it."""

import json
import os
import shlex
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

TIMEOUT_SECONDS = 1800

Word = str | float | Path

# What one run measured, by name. Seconds: "epoch", "load", "total" (from file to model) and "fit"
# (all but loading). Also "memory" (peak, in megabytes), "threads", "objective", "gap", "accuracy"
# and "rmse".
Sample = dict[str, float]


class Failure(Exception):
    """A program that should have run did not."""


@dataclass(frozen=True)
class Runner:
    """One program with one set of options. Rows that share a runner share its runs."""

    name: str
    run: Callable[[], Sample]
    installed: bool = True


@dataclass(frozen=True)
class Finished:
    output: str = field(repr=False)
    seconds: float
    megabytes: float

    def json(self) -> dict[str, Any]:
        """The object that ends the output: some libraries print above it."""
        start = self.output.rfind("\n{") + 1
        return json.loads(self.output[start:])


def execute(
    command: Sequence[Word], environment: Mapping[str, str] | None = None
) -> Finished:
    """Waits with wait4, which gives the peak memory of this child and no other."""
    words = [str(word) for word in command]

    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        try:
            child = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                env=environment,
            )
        except OSError as error:
            raise Failure(f"{words[0]}: {error.strerror}") from error

        watchdog = threading.Timer(TIMEOUT_SECONDS, child.terminate)
        watchdog.daemon = True
        watchdog.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
        except KeyboardInterrupt:
            child.terminate()
            child.wait()
            raise
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        watchdog.cancel()

        output.seek(0)
        errors.seek(0)
        if child.returncode != 0:
            raise Failure(
                f"{shlex.join(words)}: status {child.returncode}\n{errors.read()}"
            )
        return Finished(output.read(), seconds, usage.ru_maxrss * 1024 / 1e6)
