"""scikit-learn's loader and SGDClassifier: scikit.py TRAIN TEST L2 EPOCHS

Rows are float32, and the check for infinities is off.
"""

import json
import sys
import time

import numpy
import sklearn
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import SGDClassifier


def main() -> None:
    train, test, l2, epochs = sys.argv[1:]
    sklearn.set_config(assume_finite=True)

    started = time.perf_counter()
    rows, labels = load_svmlight_file(train, dtype=numpy.float32, zero_based=True)
    load_seconds = time.perf_counter() - started

    # The loader gives 64-bit indices, which the classifier does not take.
    rows.indices = rows.indices.astype(numpy.int32)
    rows.indptr = rows.indptr.astype(numpy.int32)
    model = SGDClassifier("log_loss", alpha=float(l2), max_iter=int(epochs), tol=None)

    started = time.perf_counter()
    model.fit(rows, labels)
    epoch_seconds = (time.perf_counter() - started) / int(epochs)

    del rows
    rows, labels = load_svmlight_file(test, dtype=numpy.float32, zero_based=True)
    rows.resize(len(labels), model.n_features_in_)
    accuracy = model.score(rows, labels)
    print(
        json.dumps({"load": load_seconds, "epoch": epoch_seconds, "accuracy": accuracy})
    )


if __name__ == "__main__":
    main()
