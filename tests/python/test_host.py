"""The package as a guest in a Python process."""

import os
import signal
import subprocess
import sys
import threading
import time

import drove
from numpy.testing import assert_array_equal
from samples import PackageTest, make_rows

ENDLESS = {"model": "mlp", "epochs": 10**9}


class Host(PackageTest):
    def python(self, script):
        prelude = "import numpy; X = numpy.random.default_rng(0).normal(size=(3000, 8)); y = X[:, 0] > 0\n"
        subprocess.run([sys.executable, "-c", prelude + script], timeout=60, check=True)

    def test_failures_are_exceptions_that_leave_the_fitted_model(self):
        X, y = make_rows(classes=0)
        model = drove.Regressor().fit(X, y)
        before = model.predict(X)

        with self.assertRaisesRegex(FloatingPointError, "rate|--lr"):
            model.set_params(optimizer="sgd", lr=1e30).fit(X[:, :3], y)
        with self.assertRaisesRegex(ValueError, "class-weight"):
            model.set_params(class_wieght="balanced").fit(X, y)
        with self.assertRaisesRegex(OSError, "absent"):
            drove.load("absent.drove")
        assert_array_equal(model.predict(X), before)

    def test_the_library_s_warnings_are_warnings(self):
        with self.assertWarnsRegex(drove.DroveWarning, "momentum"):
            drove.Classifier(optimizer="sgd", momentum=0.5).fit(*make_rows())

    def test_python_runs_on_during_a_fit_and_ctrl_c_ends_it(self):
        def interrupt():
            time.sleep(0.3)
            os.kill(os.getpid(), signal.SIGINT)

        self.addCleanup(
            signal.signal,
            signal.SIGINT,
            signal.signal(signal.SIGINT, signal.default_int_handler),
        )
        threading.Thread(target=interrupt).start()
        with self.assertRaises(KeyboardInterrupt):
            drove.Classifier(checkpoint="run.checkpoint", **ENDLESS).fit(*make_rows())

        for thread in threading.enumerate():
            if thread is not threading.current_thread():
                thread.join(30)
                self.assertFalse(thread.is_alive())
        self.assertTrue(os.path.exists("run.checkpoint"))

    def test_a_forked_child_trains_and_scores(self):
        self.python(
            """
import drove, os, signal
from sklearn.cluster import KMeans

def work():
    model = drove.Classifier("mlp", epochs=2, threads=2).fit(X, y)
    return model.report_["threads"], [*model.predict(X)], [*model.predict(X[:1])]

KMeans(2, n_init=1).fit(X)  # leaves OpenMP workers of its own
threads, *expected = work()
assert threads == 2
if hasattr(drove._library.library, "kmp_get_blocktime"):
    threads = 1  # LLVM's OpenMP
if os.fork() == 0:
    signal.alarm(50)
    os._exit(work() != (threads, *expected))
assert os.wait()[1] == 0
"""
        )

    def test_numpy_is_the_only_requirement(self):
        self.python(
            """
import pickle, sys
sys.modules.update(sklearn=None, scipy=None, pandas=None)
import drove

model = pickle.loads(pickle.dumps(drove.Classifier(l2=1e-3).fit(X, y)))
assert model.score(X, y) > 0.95 and model.get_params()["l2"] == 1e-3
assert drove.PCA(3).fit_transform(X).shape == (3000, 3)
"""
        )
