"""The peers as runners. Those that are libraries run through the scripts in peers/, each of which
times itself, so that no interpreter's start is counted, and prints one JSON object."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from measuring import Failure, Runner, Sample, Word, execute
from setting import Data, Setting

SCRIPTS = Path(__file__).parent / "peers"
PYTHON = os.environ.get("PEER_PYTHON", "python3")
RSCRIPT = os.environ.get("PEER_RSCRIPT", "Rscript")

# These two hold OpenBLAS to an older, slower kernel.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
}


def check_named_programs() -> None:
    """A mistyped path would otherwise show as a peer that is not installed."""
    for variable in ("PEER_PYTHON", "PEER_RSCRIPT", "MPIRUN"):
        if variable in os.environ and shutil.which(os.environ[variable]) is None:
            raise Failure(f"{variable}={os.environ[variable]} names no program")


def version_from(command: Sequence[Word]) -> str | None:
    try:
        return execute(command, ENVIRONMENT).output.strip()
    except Failure:
        return None


def script(name: str, version: str | None, command: Sequence[Word]) -> Runner:
    def run() -> Sample:
        finished = execute(command, ENVIRONMENT)
        return {**finished.json(), "memory": finished.megabytes}

    return Runner(f"{name} {version}" if version else name, run, version is not None)


def python_script(name: str, package: str, file: str, *arguments: Word) -> Runner:
    ask = f"from importlib.metadata import version; print(version('{package}'))"
    version = version_from([PYTHON, "-c", ask])
    return script(name, version, [PYTHON, SCRIPTS / file, *arguments])


def pytorch(
    setting: Setting, batch: int, epochs: int, ranks: int = 1, autocast: bool = False
) -> Runner:
    name = "PyTorch" + (" DDP" if ranks > 1 else "") + (" autocast" if autocast else "")
    precision = "bfloat16" if autocast else "float32"
    arguments = [setting.arguments.images, batch, epochs, setting.threads, ranks]
    return python_script(name, "torch", "pytorch.py", *arguments, precision)


def pytorch_with_layers(setting: Setting, epochs: int) -> Runner:
    arguments = [setting.arguments.images, epochs, setting.threads]
    return python_script("PyTorch", "torch", "pytorch_layers.py", *arguments)


def scikit_learn(data: Data, l2: float, epochs: int) -> Runner:
    assert data.test is not None
    arguments: list[Word] = [data.train, data.test, l2, epochs]
    return python_script("scikit-learn", "scikit-learn", "scikit.py", *arguments)


def vowpal_wabbit(setting: Setting, data: Data) -> Runner:
    assert data.test is not None
    arguments = [data.train, data.test, setting.scratch]
    return python_script("Vowpal Wabbit", "vowpalwabbit", "wabbit.py", *arguments)


def libmf(setting: Setting, data: Data, rank: int, epochs: int) -> Runner:
    assert data.test is not None
    version = version_from([RSCRIPT, "-e", 'cat(format(packageVersion("recosystem")))'])
    command: list[Word] = [RSCRIPT, SCRIPTS / "libmf.R", data.train, data.test]
    command += [rank, epochs, setting.threads]
    return script("LIBMF in recosystem", version, command)


def liblinear(setting: Setting, data: Data, cost: float) -> Runner:
    model = setting.scratch / "model.liblinear"
    predictions = setting.scratch / "predictions"
    options: list[Word] = ["-q", "-s", 7, "-c", cost, "-B", 1]

    def run() -> Sample:
        assert data.test is not None
        trained = execute(["liblinear-train", *options, data.train, model])
        scored = execute(["liblinear-predict", data.test, model, predictions])
        right, rows = re.findall(r"\((\d+)/(\d+)\)", scored.output)[0]
        return {
            "total": trained.seconds,
            "memory": trained.megabytes,
            "accuracy": int(right) / int(rows),
        }

    return Runner("LIBLINEAR", run, shutil.which("liblinear-train") is not None)
