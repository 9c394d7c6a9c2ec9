"""Runs the program in a scratch folder."""

import json
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["DROVE_BUILD"])
DROVE = BUILD / "drove"
TIMEOUT = 120


def command(words):
    return [DROVE, *(words.split() if isinstance(words, str) else words)]


def json_lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def write_table(path, rows=200, seed=1):
    """The animal is a cat where a exceeds b, and the price is linear in both."""
    draw = random.Random(seed)
    lines = ["a,b,price,animal"]
    for _ in range(rows):
        a, b = draw.random(), draw.random()
        lines.append(
            f"{a:.4f},{b:.4f},{1000 + 50 * a - 20 * b:.3f},{'cat' if a > b else 'dog'}"
        )
    Path(path).write_text("\n".join(lines) + "\n")


class ProgramTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(scratch.name)
        write_table("table.csv")

    def drove(self, words, status=0, **settings):
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **settings}
        run = subprocess.run(
            command(words), text=True, timeout=TIMEOUT, check=False, **settings
        )
        self.assertEqual(run.returncode, status, run.stderr)
        return run

    def result(self, words, **settings):
        return json.loads(self.drove(words + " --json", **settings).stdout)

    def refused(self, words, status, message, **settings):
        run = self.drove(words, status, **settings)
        self.assertRegex(run.stderr.splitlines()[-1], "^drove: ")
        self.assertIn(message, run.stderr.splitlines()[-1])
        return run

    def start(self, words, **settings):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(command(words), text=True, **pipes, **settings)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def await_line(self, process, start):
        seen = []
        for line in process.stderr:
            if line.startswith(start):
                return
            seen.append(line)
        self.fail(f"no line starts with {start!r}: {seen}")

    def start_and_hold(self, words):
        """A run that waits after its first epoch or pass, until release() opens its log."""
        os.mkfifo("held")
        process = self.start(words + " --log held")
        self.await_line(process, ("epoch", "pass"))
        return process

    def release(self, process, status=0):
        log = json_lines("held")
        output, messages = process.communicate(timeout=TIMEOUT)
        self.assertEqual(process.returncode, status, messages)
        os.remove("held")
        return log, output, messages

    def assert_files(self, *names):
        self.assertCountEqual(os.listdir(), names)
