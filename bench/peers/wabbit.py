"""One pass of Vowpal Wabbit, from file to model: wabbit.py TRAIN TEST SCRATCH

The LIBSVM files are first rewritten in its own format and shuffled, since one pass over sorted rows
learns nothing. That is not timed. A label above zero is the positive class.
"""

import json
import random
import sys
import time
from itertools import accumulate
from pathlib import Path

from vowpalwabbit import Workspace

HASH_BITS = (
    20  # a million weights: more would only add cache misses and time to save them
)


def convert(source: Path, target: Path) -> Path:
    if not target.exists():
        with source.open("rb") as lines, target.open("w") as output:
            starts = [0, *accumulate(map(len, lines))][:-1]
            random.Random(1).shuffle(starts)
            for start in starts:
                lines.seek(start)
                label, _, features = lines.readline().decode().strip().partition(" ")
                print(1 if float(label) > 0 else -1, "|", features, file=output)
    return target


def run(*arguments: str | Path) -> None:
    """Given a data file, a workspace passes over it as the vw program would."""
    Workspace(arg_list=["--quiet", *map(str, arguments)]).finish()


def main() -> None:
    scratch = Path(sys.argv[3])
    train = convert(Path(sys.argv[1]), scratch / "train.vw")
    test = convert(Path(sys.argv[2]), scratch / "test.vw")
    model = scratch / "model.vw"
    predictions = scratch / "predictions"

    started = time.perf_counter()
    run(
        "-d",
        train,
        "--loss_function=logistic",
        f"-b{HASH_BITS}",
        "-f",
        model,
        "--predict_only_model",
    )
    seconds = time.perf_counter() - started

    run("-d", test, "--testonly", "-i", model, "-p", predictions)
    with test.open() as rows, predictions.open() as scores:
        right = [
            (float(score) > 0) == (row[0] == "1") for row, score in zip(rows, scores)
        ]
    print(json.dumps({"total": seconds, "accuracy": sum(right) / len(right)}))


if __name__ == "__main__":
    main()
