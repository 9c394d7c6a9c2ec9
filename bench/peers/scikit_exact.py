"""scikit-learn's LogisticRegression: scikit_exact.py SOLVER TOLERANCE L2 TABLE | IMAGES LABELS

A table is standardised and images are divided by 255, as drove does it. Rows are float32, and the
check for infinities is off. The objective is worked out afterwards, in double precision.
"""

import gzip
import json
import sys
import time
from typing import Any

import numpy
import pandas
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import scale


def read_idx(path: str, header: int) -> Any:
    with gzip.open(path) as file:
        return numpy.frombuffer(file.read(), numpy.uint8, offset=header)


def read(paths: list[str]) -> tuple[Any, Any]:
    if len(paths) == 2:
        labels = read_idx(paths[1], 8)
        pixels = read_idx(paths[0], 16).reshape(len(labels), -1)
        return pixels / numpy.float32(255), labels

    cells = pandas.read_csv(paths[0], dtype=numpy.float32).to_numpy()
    return cells[:, :-1], cells[:, -1]


def main() -> None:
    solver, tolerance, l2, *paths = sys.argv[1:]
    sklearn.set_config(assume_finite=True)

    started = time.perf_counter()
    rows, labels = read(paths)
    loaded = time.perf_counter()

    rows = scale(rows) if len(paths) == 1 else rows
    cost = 1 / (float(l2) * len(labels))
    model = LogisticRegression(
        C=cost, solver=solver, tol=float(tolerance), max_iter=10000
    )
    model.fit(rows, labels)
    ended = time.perf_counter()

    loss = log_loss(labels, model.predict_proba(rows.astype(numpy.float64)))
    penalty = float(l2) / 2 * numpy.square(model.coef_, dtype=numpy.float64).sum()
    times = {"fit": ended - loaded, "total": ended - started}
    print(json.dumps({**times, "objective": float(loss + penalty)}))


if __name__ == "__main__":
    main()
