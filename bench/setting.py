"""What every group of rows works with: the programs, the data, and drove as a runner."""

import math
import os
import shlex
import subprocess
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from measuring import Failure, Runner, Sample, Word, execute


@dataclass(frozen=True)
class Data:
    """A training file and a test file. IDX images have their labels in files of their own."""

    train: Path
    test: Path | None = None
    train_options: tuple[Word, ...] = ()
    test_options: tuple[Word, ...] = ()

    @property
    def name(self) -> str:
        return self.train.name


def count_bytes(path: Path, byte: bytes) -> int:
    with path.open("rb") as file:
        return sum(block.count(byte) for block in iter(lambda: file.read(1 << 20), b""))


class Setting:
    def __init__(self, arguments: Namespace, scratch: Path) -> None:
        self.arguments = arguments
        self.scratch = scratch
        self.threads: int = arguments.threads
        self.program: Path = arguments.build / "drove"
        self.highest: dict[str, float] = {}

    def drove(self, *words: Word) -> dict[str, Any]:
        return execute([self.program, *words, "--quiet", "--json"]).json()

    def limits(self) -> dict[str, Any]:
        return execute([self.arguments.build / "bench/limits", self.threads]).json()

    @cached_property
    def first_limits(self) -> dict[str, Any]:
        return self.limits()

    def limit(self, name: str, key: str, amount: float) -> Runner:
        """The machine as a rival: an epoch that is only `amount` of work, at the limit `key`.

        A disturbed measurement would lower the limit and flatter drove, so the highest yet counts.
        """

        def run() -> Sample:
            before = self.highest.get(key, self.first_limits[key])
            self.highest[key] = max(before, self.limits()[key])
            return {"epoch": amount / self.highest[key]}

        return Runner(name, run)

    def generate(self, name: str, shape: str, with_test: bool = False) -> Data:
        train = self.scratch / name
        test = self.scratch / f"test-{name}" if with_test else None

        if not train.exists():
            command: list[Word] = [
                self.program,
                "generate",
                *shape.split(),
                "-o",
                train,
            ]
            execute([*command, "--test", test] if test else command)
        return Data(train, test)

    @cached_property
    def sparse(self) -> Data:
        """Wide rows with a few frequent features, as in text."""
        if self.arguments.sparse:
            return Data(*self.arguments.sparse)
        shape = "sparse --rows 25000 --features 400000 --nonzeros 300"
        return self.generate("wide.svm", shape, with_test=True)

    @cached_property
    def narrow(self) -> Data:
        """So few features that all workers write the same cache lines."""
        if self.arguments.narrow:
            return Data(*self.arguments.narrow)
        shape = "sparse --rows 32000 --features 120 --nonzeros 14"
        return self.generate("narrow.svm", shape, with_test=True)

    @cached_property
    def ratings(self) -> Data:
        if self.arguments.ratings:
            return Data(*self.arguments.ratings)
        shape = "ratings --rows 5000000 --users 70000 --items 10000 --test-rows 100000"
        return self.generate("ratings.txt", shape, with_test=True)

    @cached_property
    def images(self) -> Data:
        folder: Path = self.arguments.images
        train = folder / "train-images-idx3-ubyte.gz"

        if not train.exists():
            raise Failure(
                f"{train} is missing: install dataset-fashion-mnist, or give --images"
            )
        return Data(
            train,
            folder / "t10k-images-idx3-ubyte.gz",
            ("--labels", folder / "train-labels-idx1-ubyte.gz"),
            ("--labels", folder / "t10k-labels-idx1-ubyte.gz"),
        )

    def train(
        self,
        data: Data,
        options: str,
        *,
        name: str = "drove",
        threads: Word | None = None,
        scored: bool = False,
        launcher: Sequence[Word] = (),
        program: Path | None = None,
    ) -> Runner:
        model = self.scratch / "model.drove"
        command = [*launcher, program or self.program, "train", data.train]
        command += data.train_options
        command += [*shlex.split(options), "--threads", threads or self.threads]
        command += ["-o", model, "--quiet", "--json"]

        def run() -> Sample:
            finished = execute(command)
            result = finished.json()
            rounds = result["epochs"] + result.get("passes", 0)
            sample = {
                "epoch": result["train_seconds"] / rounds,
                "load": result["load_seconds"],
                "fit": finished.seconds - result["load_seconds"],
                "objective": result["objective"],
                "gap": math.nan if result.get("gap") is None else result["gap"],
                "total": finished.seconds,
                "threads": result["threads"],
                "memory": finished.megabytes,
            }
            return {**sample, **self.score(model, data)} if scored else sample

        return Runner(name, run)

    def score(self, model: Path, data: Data) -> Sample:
        assert data.test is not None
        result = self.drove("eval", model, data.test, *data.test_options)
        key = "accuracy" if "accuracy" in result else "rmse"
        return {key: result[key]}


def beside_a_busy_process(runner: Runner) -> Runner:
    """The neighbour spins on the benchmark's own CPUs, for as long as its parent lives."""
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: pass"

    def run() -> Sample:
        with subprocess.Popen([sys.executable, "-c", spin]) as neighbour:
            try:
                return runner.run()
            finally:
                neighbour.kill()

    return Runner(runner.name, run)
