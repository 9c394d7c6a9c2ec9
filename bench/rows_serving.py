"""Rows about drove inside another program."""

import zipfile

import rivals
from measuring import Runner, Sample, Word, execute
from rows_sparse import COST, SAME_ACCURACY
from setting import Setting
from table import Row


def one_request(setting: Setting) -> list[Row]:
    data = setting.sparse
    model = setting.scratch / "served.drove"

    def run() -> Sample:
        return execute([setting.arguments.build / "bench/serving", model]).json()

    setting.drove("train", data.train, "--epochs", 1, "-o", model)
    work = f"{data.name}, one row of 200 non-zeros from C, handle and all"
    return [Row(work, "request", Runner("drove", run), at_most=15e-6)]


def from_python(setting: Setting) -> list[Row]:
    data = setting.sparse
    build = setting.arguments.build
    package = setting.scratch / "package"

    def runner(name: str, who: Word) -> Runner:
        assert data.test is not None
        arguments: list[Word] = [data.train, data.test, COST, setting.threads, who]
        return rivals.python_script(
            name, "scikit-learn", "fit_in_python.py", *arguments
        )

    execute(["make", "-C", build, "wheel"])
    with zipfile.ZipFile(max(build.glob("drove-*.whl"))) as wheel:
        wheel.extractall(package)

    ours = runner("drove", package)
    work = f"{data.name}, fit of a matrix in Python"
    # scikit-learn's default, and LIBLINEAR's, which is enough to reach drove's objective.
    peers = [
        runner(f"dual LogisticRegression, tol={tolerance}", f"dual={tolerance}")
        for tolerance in (1e-4, 0.1)
    ]
    return [
        Row(work, "fit", ours, theirs, at_least=1.5, may_trail_by=SAME_ACCURACY)
        for theirs in peers
    ]
