"""Rows about raw text: from a file of words to a model."""

import itertools
import random
import re
import shutil
from pathlib import Path

from measuring import Runner, Sample, Word, execute
from setting import Data, Setting
from table import Row, Shown

OPTIONS = "--label 1 --text 2 --ngrams 2"
WORDS = 80000
WORDS_IN_TEXT = 220
SAME_ACCURACY = 0.004

# The quickest settings that were found to reach fastText's best accuracy on IMDB.
FASTTEXT_OPTIONS: list[Word] = ["-wordNgrams", 2, "-dim", 10, "-epoch", 3, "-lr", 1]


def write_texts(path: Path, rows: int, seed: int) -> Path:
    """Words follow Zipf's law, and each class favours a twentieth of them."""
    draw = random.Random(seed)
    words = [f"w{rank:x}" for rank in range(WORDS)]
    chances = [
        list(
            itertools.accumulate(
                (1.5 if rank % 20 == label else 1) / (rank + 3) for rank in range(WORDS)
            )
        )
        for label in (0, 1)
    ]

    with path.open("w") as file:
        for _ in range(rows):
            label = draw.randrange(2)
            text = draw.choices(words, cum_weights=chances[label], k=WORDS_IN_TEXT)
            print(label, " ".join(text), sep="\t", file=file)
    return path


def for_fasttext(source: Path, folder: Path) -> Path:
    """Shuffled, since fastText meets the lines in their order. Only offsets are held."""
    path = folder / f"fasttext-{source.name}"

    with source.open("rb") as lines, path.open("wb") as file:
        starts = [0, *itertools.accumulate(map(len, lines))][:-1]
        random.Random(1).shuffle(starts)
        for start in starts:
            lines.seek(start)
            file.write(b"__label__" + lines.readline().rstrip() + b"\n")
    return path


def fasttext(setting: Setting, data: Data) -> Runner:
    assert data.test is not None
    train, test = (
        for_fasttext(path, setting.scratch) for path in (data.train, data.test)
    )
    model = setting.scratch / "fasttext"
    command: list[Word] = ["fasttext", "supervised", "-input", train, "-output", model]
    command += [*FASTTEXT_OPTIONS, "-thread", setting.threads, "-verbose", 0]

    def run() -> Sample:
        trained = execute(command)
        scored = execute(["fasttext", "test", f"{model}.bin", test])
        return {
            "total": trained.seconds,
            "memory": trained.megabytes,
            "accuracy": float(re.findall(r"P@1\s+(\S+)", scored.output)[0]),
        }

    return Runner("fastText", run, shutil.which("fasttext") is not None)


def raw_text(setting: Setting) -> list[Row]:
    large = write_texts(setting.scratch / "texts.tsv", 25000, seed=1)
    small = write_texts(setting.scratch / "few-texts.tsv", 2500, seed=2)
    data = (
        Data(*setting.arguments.text) if setting.arguments.text else Data(large, small)
    )

    return [
        Row(
            f"{data.name}, raw words and pairs, file to model",
            "total",
            setting.train(data, OPTIONS, scored=True),
            fasttext(setting, data),
            at_least=3,
            may_trail_by=SAME_ACCURACY,
            shown=Shown.IN_README,
        ),
        Row(
            "25,000 texts, loading",
            "load",
            setting.train(Data(large), OPTIONS),
            setting.train(Data(small), OPTIONS, name="2,500 texts"),
            at_most=12,
        ),
    ]
