"""PyTorch on the MLP 784-512-256-10 with batch norm, GELU, dropout and AdamW:
pytorch_layers.py FOLDER EPOCHS THREADS

The images are float tensors in memory, the optimiser is fused and subnormals are flushed. The
rate, its linear fall and the batch are drove's defaults.
"""

import json
import sys
import time
from pathlib import Path

import torch
from pytorch import TRIAL_ROWS, read_set
from torch import Tensor, nn

RATE = 0.003
BATCH = 128


def new_model() -> nn.Module:
    torch.manual_seed(1)
    layers: list[nn.Module] = []

    for inputs, outputs in ((784, 512), (512, 256)):
        layers += [nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs)]
        layers += [nn.GELU(), nn.Dropout(0.2)]
    return nn.Sequential(*layers, nn.Linear(256, 10))


def train(model: nn.Module, images: Tensor, labels: Tensor, epochs: int) -> float:
    """Returns the seconds for an epoch."""
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.01, fused=True)
    started = time.perf_counter()

    for epoch in range(epochs):
        batches = torch.randperm(len(labels)).split(BATCH)
        for step, rows in enumerate(batches):
            done = (epoch + step / len(batches)) / epochs
            optimizer.param_groups[0]["lr"] = RATE * (1 - done)
            optimizer.zero_grad()
            scores = model(images.index_select(0, rows))
            nn.functional.cross_entropy(scores, labels[rows]).backward()
            optimizer.step()
    return (time.perf_counter() - started) / epochs


def main() -> None:
    folder = Path(sys.argv[1])
    epochs, threads = map(int, sys.argv[2:4])

    torch.set_flush_denormal(True)
    torch.set_num_threads(threads)
    images, labels = read_set(folder, "train")
    train(new_model(), images[:TRIAL_ROWS], labels[:TRIAL_ROWS], 1)  # to warm up

    model = new_model()
    seconds = train(model, images, labels, epochs)
    images, labels = read_set(folder, "t10k")
    accuracy = (model.eval()(images).argmax(1) == labels).float().mean().item()
    print(json.dumps({"epoch": seconds, "accuracy": accuracy}))


if __name__ == "__main__":
    main()
