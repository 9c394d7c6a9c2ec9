"""Scores LIBSVM rows with a linear model or an MLP, using NumPy alone.

    python3 scores.py MODEL DATA

It prints what `drove predict` does: with --scores for classes, and otherwise the values.
"""

import json
import sys
from pathlib import Path

import numpy as np

Tensors = dict[str, np.ndarray]


def read_model(path: str) -> tuple[dict[str, str], Tensors]:
    """safetensors.safe_open does the same, where that package is installed."""
    content = Path(path).read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    metadata = header.pop("__metadata__")

    tensors = {}
    for name, entry in header.items():
        first, end = entry["data_offsets"]
        kind = {"F32": "<f4", "U32": "<u4", "U8": "u1"}[entry["dtype"]]
        values = np.frombuffer(content[start + first : start + end], kind)
        tensors[name] = values.reshape(entry["shape"])
    return metadata, tensors


def read_rows(path: str, ids: np.ndarray) -> np.ndarray:
    column_of = {int(feature): column for column, feature in enumerate(ids)}
    lines = Path(path).read_text().splitlines()
    rows = np.zeros((len(lines), len(ids)))
    for row, line in zip(rows, lines):
        for feature, value in (word.split(":") for word in line.split() if ":" in word):
            if int(feature) in column_of:
                row[column_of[int(feature)]] = float(value)
    return rows


def score(metadata: dict[str, str], tensors: Tensors, rows: np.ndarray) -> np.ndarray:
    if "scaling.scale" in tensors:
        rows = (rows - tensors["scaling.shift"]) * tensors["scaling.scale"]
    else:
        rows = rows * tensors["scaling.factor"]

    architecture = json.loads(metadata["architecture"])
    last = f".{len(architecture['hidden'])}" if architecture["kind"] == "mlp" else ""
    for layer in range(len(architecture["hidden"])):
        rows = rows @ tensors[f"weights.{layer}"] + tensors[f"bias.{layer}"]
        rows = (
            np.tanh(rows)
            if architecture["activation"] == "tanh"
            else np.maximum(rows, 0)
        )

    outputs = rows @ tensors[f"weights{last}"] + tensors[f"bias{last}"]
    return tensors["scaling.target_shift"] + tensors["scaling.target_scale"] * outputs


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    metadata, tensors = read_model(sys.argv[1])
    rows = read_rows(sys.argv[2], tensors["schema.ids"])
    np.savetxt(sys.stdout, score(metadata, tensors, rows), fmt="%.9g")


if __name__ == "__main__":
    main()
