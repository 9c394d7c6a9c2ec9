"""Small problems, and the program to compare with."""

import os
import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path

import drove
import numpy

PROGRAM = Path(os.environ["DROVE_BUILD"]) / "drove"


def make_rows(rows=300, width=6, classes=2, seed=0):
    """Noisy linear targets, as values or cut into classes of equal size."""
    draw = numpy.random.default_rng(seed)
    X = draw.normal(size=(rows, width)).astype(numpy.float32)
    X[draw.random(X.shape) < 0.3] = 0
    y = X @ numpy.linspace(-2, 2, width) + draw.normal(size=rows)
    return X, y.argsort().argsort() * classes // rows if classes else y


class PackageTest(unittest.TestCase):
    """Runs in a scratch folder. A warning that no test expects is a failure."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(scratch.name)
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error", drove.DroveWarning)

    def program(self, words):
        run = subprocess.run(
            [PROGRAM, *words.split()], text=True, capture_output=True, check=False
        )
        self.assertEqual(run.returncode, 0, run.stderr)
        return run.stdout

    def program_numbers(self, words):
        return numpy.loadtxt(self.program(words).splitlines(), dtype=numpy.float32)
