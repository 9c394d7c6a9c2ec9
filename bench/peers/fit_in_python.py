"""Logistic regression on a matrix in memory: fit_in_python.py TRAIN TEST COST THREADS WHO

WHO is "dual=TOLERANCE", for scikit-learn's fastest solver on wide rows, or the folder of the
unpacked wheel. Each gets the matrix as scikit-learn loads it.
"""

import importlib
import json
import sys
import time
from typing import Any

import numpy
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression


def make_estimator(who: str, cost: float, rows: int, threads: int) -> Any:
    if who.startswith("dual="):
        tolerance = float(who.removeprefix("dual="))
        return LogisticRegression(C=cost, solver="liblinear", dual=True, tol=tolerance)
    sys.path.insert(0, who)
    drove = importlib.import_module("drove")
    return drove.Classifier(l2=1 / (cost * rows), threads=threads)


def main() -> None:
    train, test, cost, threads, who = sys.argv[1:]
    rows, labels = load_svmlight_file(train, zero_based=True)
    rows.indices = rows.indices.astype(numpy.int32)
    rows.indptr = rows.indptr.astype(numpy.int32)
    model = make_estimator(who, float(cost), len(labels), int(threads))

    started = time.perf_counter()
    model.fit(rows, labels)
    seconds = time.perf_counter() - started

    signs = numpy.where(labels == model.classes_[1], 1, -1)
    losses = numpy.logaddexp(0, -signs * model.decision_function(rows))
    objective = losses.mean() + (model.coef_**2).sum() / (2 * float(cost) * len(labels))

    rows, labels = load_svmlight_file(test, zero_based=True)
    rows.resize(len(labels), model.n_features_in_)
    accuracy = model.score(rows, labels)
    print(json.dumps({"fit": seconds, "objective": objective, "accuracy": accuracy}))


if __name__ == "__main__":
    main()
