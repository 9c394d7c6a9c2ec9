"""drove's objective at a LIBLINEAR model: liblinear_objective.py TRAIN MODEL LOSS L2 L1

The model has two classes and was trained with -B 1. LIBLINEAR penalises that bias, and this does not.
"""

import json
import sys
from pathlib import Path

import numpy
from sklearn.datasets import load_svmlight_file


def main() -> None:
    train, model, loss, l2, l1 = sys.argv[1:]
    header, _, numbers = Path(model).read_text().partition("\nw\n")
    fields = dict(line.split(" ", 1) for line in header.splitlines())
    weights = numpy.array(numbers.split(), dtype=float)
    weights, bias = weights[:-1], weights[-1]

    rows, labels = load_svmlight_file(train, zero_based=False)
    signs = numpy.where(labels == float(fields["label"].split()[0]), 1, -1)
    margins = signs * (rows @ weights + bias)
    is_hinge = loss == "svm"
    losses = numpy.maximum(1 - margins, 0) if is_hinge else numpy.logaddexp(0, -margins)

    penalty = float(l2) / 2 * weights @ weights + float(l1) * numpy.abs(weights).sum()
    print(json.dumps({"objective": float(losses.mean() + penalty)}))


if __name__ == "__main__":
    main()
