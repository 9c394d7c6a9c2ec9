"""scikit-learn's PCA of sparse rows: scikit_pca.py TRAIN RANK

It gets float32 rows without their empty columns, and the check for infinities is off. The
objective is drove's: half the mean squared distance of a row from its projection.
"""

import json
import sys
import time

import numpy
import sklearn
from sklearn.datasets import load_svmlight_file
from sklearn.decomposition import PCA


def main() -> None:
    train, rank = sys.argv[1:]
    sklearn.set_config(assume_finite=True)

    started = time.perf_counter()
    rows, _ = load_svmlight_file(train, dtype=numpy.float32, zero_based=True)
    load_seconds = time.perf_counter() - started

    rows = rows[:, numpy.unique(rows.indices)]
    rows.indices = rows.indices.astype(numpy.int32)
    rows.indptr = rows.indptr.astype(numpy.int32)

    started = time.perf_counter()
    model = PCA(int(rank), svd_solver="arpack", random_state=0).fit(rows)
    fit_seconds = time.perf_counter() - started

    count = rows.shape[0]
    total = numpy.square(rows.data, dtype=float).sum() / count
    total -= numpy.square(model.mean_, dtype=float).sum()
    explained = numpy.square(model.singular_values_, dtype=float).sum() / count
    sample = {
        "fit": fit_seconds,
        "total": load_seconds + fit_seconds,
        "objective": (total - explained) / 2,
    }
    print(json.dumps(sample))


if __name__ == "__main__":
    main()
