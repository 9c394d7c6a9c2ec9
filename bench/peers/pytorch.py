"""PyTorch on the MLP 784-256-10: pytorch.py FOLDER BATCH EPOCHS THREADS RANKS PRECISION

The images are float tensors in memory, the optimiser is fused, subnormals are flushed, and a short
trial picks the faster thread count. Several ranks use DistributedDataParallel over gloo on the
loopback interface, with one thread each; BATCH is then the whole minibatch, as it is in drove.
A PRECISION of bfloat16 turns on autocast.
"""

import gzip
import json
import os
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import torch
from torch import Tensor, distributed, nn

TRIAL_ROWS = 4096


def read_idx(path: Path, header: int) -> Tensor:
    content = bytearray(gzip.decompress(path.read_bytes()))
    return torch.frombuffer(content, dtype=torch.uint8, offset=header)


def read_set(folder: Path, name: str) -> tuple[Tensor, Tensor]:
    images = read_idx(folder / f"{name}-images-idx3-ubyte.gz", 16)
    labels = read_idx(folder / f"{name}-labels-idx1-ubyte.gz", 8)
    return images.view(len(labels), -1).float().div_(255), labels.long()


def new_model() -> nn.Module:
    torch.manual_seed(1)
    return nn.Sequential(nn.Linear(784, 256), nn.ReLU(inplace=True), nn.Linear(256, 10))


def train(
    model: nn.Module, images: Tensor, labels: Tensor, batch: int, epochs: int
) -> float:
    """Returns the seconds for an epoch. The rate falls linearly, as drove's does."""
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9, fused=True)
    autocasts = sys.argv[6] == "bfloat16"
    started = time.perf_counter()

    for epoch in range(epochs):
        batches = torch.randperm(len(labels)).split(batch)
        for step, rows in enumerate(batches):
            done = (epoch + step / len(batches)) / epochs
            optimizer.param_groups[0]["lr"] = 0.05 * (1 - done)
            optimizer.zero_grad()
            with torch.autocast("cpu") if autocasts else nullcontext():
                scores = model(images.index_select(0, rows))
                loss = nn.functional.cross_entropy(scores, labels[rows])
            loss.backward()
            optimizer.step()
    return (time.perf_counter() - started) / epochs


def choose_threads(images: Tensor, labels: Tensor, batch: int, most: int) -> None:
    """The trials also warm everything up."""

    def trial(threads: int) -> float:
        torch.set_num_threads(threads)
        rows = slice(TRIAL_ROWS)
        return min(
            train(new_model(), images[rows], labels[rows], batch, 1) for _ in range(3)
        )

    torch.set_num_threads(min(sorted({1, (most + 1) // 2, most}), key=trial))


def run_rank(rank: int, ranks: int, store: str) -> None:
    folder = Path(sys.argv[1])
    batch, epochs, threads = map(int, sys.argv[2:5])

    torch.set_flush_denormal(True)
    images, labels = (
        part[rank::ranks].contiguous() for part in read_set(folder, "train")
    )
    choose_threads(images, labels, batch // ranks, threads if ranks == 1 else 1)
    model = trained = new_model()

    if ranks > 1:
        distributed.init_process_group(
            "gloo", f"file://{store}", rank=rank, world_size=ranks
        )
        trained = nn.parallel.DistributedDataParallel(
            model, gradient_as_bucket_view=True, static_graph=True
        )
    seconds = train(trained, images, labels, batch // ranks, epochs)
    if ranks > 1:
        distributed.destroy_process_group()

    if rank == 0:
        images, labels = read_set(folder, "t10k")
        accuracy = (model(images).argmax(1) == labels).float().mean().item()
        print(json.dumps({"epoch": seconds, "accuracy": accuracy}))


def main() -> None:
    ranks = int(sys.argv[5])

    if ranks == 1:
        run_rank(0, 1, "")
        return

    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    with tempfile.TemporaryDirectory() as folder:
        torch.multiprocessing.spawn(run_rank, (ranks, f"{folder}/store"), ranks)


if __name__ == "__main__":
    main()
