"""A failure loses nothing that the user had."""

import json
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from program import DROVE, TIMEOUT, ProgramTest, json_lines

SMALL = 1024  # clang's OpenMP runtime needs a file of this size
SPOILT_COUNTS = tempfile.TemporaryDirectory()


def tearDownModule():
    SPOILT_COUNTS.cleanup()


def limit_files_to(size):
    """The limit would also hit ThreadSanitizer's temporary file and gcov's counts."""
    no_counts = {"GCOV_PREFIX": SPOILT_COUNTS.name, "GCOV_ERROR_FILE": os.devnull}
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        "env": {**os.environ, "TMPDIR": "absent", **no_counts},
    }


class Outputs(ProgramTest):
    def test_a_bad_path_is_found_before_any_work(self):
        os.mkdir("folder.png")
        for option in "-o", "--log", "--plot", "--checkpoint":
            for path in "absent/file.png", "folder.png":
                run = self.refused(
                    f"train table.csv {option} {path}", 1, f"{path}: cannot write"
                )
                self.assertEqual(len(run.stderr.splitlines()), 1)

    def test_an_input_is_never_overwritten(self):
        self.drove("train table.csv -o model --epochs 1")
        os.symlink("table.csv", "link")
        for words in [
            "train table.csv -o ./table.csv",
            "train table.csv --log link",
            "train other --validate table.csv --checkpoint table.csv",
            "predict model table.csv -o model",
            "export model --format csv -o model",
            "pack table.csv -o link",
        ]:
            self.refused(words, 2, "would overwrite an input")
        with open("table.csv", encoding="utf-8") as table:
            self.refused(
                "train - -o table.csv", 2, "would overwrite an input", stdin=table
            )
        self.refused("train table.csv -o new --log ./new", 2, "the same file")
        self.drove("train table.csv --init model -o model --epochs 1")

    def test_the_kind_of_generated_data_is_not_taken_for_an_input(self):
        for rows in 5, 7:
            self.drove(f"generate sparse --rows {rows} -o sparse")
            self.assertEqual(len(Path("sparse").read_text().splitlines()), rows)

    def test_a_failed_write_leaves_the_old_file(self):
        self.drove("generate sparse --rows 1000 --features 300 -o rows")
        self.drove("train rows -o model --epochs 1")
        for words in [
            "train rows --epochs 1 -o",
            "train rows --epochs 1 --checkpoint",
            "predict model rows -o",
            "export model --format csv -o",
            "pack rows -o",
        ]:
            Path("old").write_text("precious")
            self.refused(f"{words} old", 1, "File too large", **limit_files_to(SMALL))
            self.assertEqual(Path("old").read_text(), "precious")
            self.assert_files("table.csv", "rows", "model", "old")

    def test_writes_to_standard_output_are_checked(self):
        self.drove("train table.csv -o model --epochs 1")
        Path("full").write_bytes(bytes(SMALL))
        for words in [
            "predict model table.csv",
            "eval model table.csv --json",
            "train table.csv --epochs 1",
            "topology",
            "train --help",
        ]:
            with open("full", "ab") as full:
                self.refused(
                    words, 1, "standard output", stdout=full, **limit_files_to(SMALL)
                )
        self.refused(
            "eval model table.csv", 1, "standard output", preexec_fn=lambda: os.close(1)
        )

    def test_a_full_log_does_not_cost_the_model(self):
        words = "train table.csv --epochs 200 --log log -o model"
        self.refused(words, 1, "log: cannot write", **limit_files_to(8192))
        self.assertGreater(self.result("eval model table.csv")["accuracy"], 0.9)

    def test_a_model_that_cannot_be_saved_is_kept_elsewhere(self):
        run = "train table.csv --epochs 3 -o folder/model"
        os.mkdir("folder")
        self.drove(run)
        expected = Path("folder/model").read_bytes()
        os.remove("folder/model")

        process = self.start_and_hold(run)
        os.rmdir("folder")
        _, _, messages = self.release(process, 1)
        rescued = re.search(
            r"folder/model: cannot write.* is in (\S+) instead", messages
        )
        self.assertEqual(Path(rescued[1]).read_bytes(), expected)

    def test_a_reader_that_leaves_does_not_cost_the_file(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        gone = {"stdout": writer, "stderr": writer}

        self.drove("train table.csv --epochs 3 -o model", 1, **gone)
        self.drove("tune table.csv --epochs 3 --l2 0.1,0.01 -o tuned", 1, **gone)
        self.drove("predict model table.csv --scores -o scores", **gone)
        self.assert_files("table.csv", "model", "tuned", "scores")
        self.drove("predict model table.csv", -signal.SIGPIPE, **gone)

    @unittest.skipUnless(shutil.which("gnuplot"), "needs gnuplot")
    def test_a_plot_that_does_not_fit_leaves_the_old_one(self):
        run = "train table.csv --epochs 3 --plot plot.png"
        self.drove(run)
        good = Path("plot.png").read_bytes()
        self.refused(run, 1, "plot.png: cannot write", **limit_files_to(len(good) // 2))
        self.assertEqual(Path("plot.png").read_bytes(), good)

    def test_a_failed_checkpoint_does_not_cost_the_model(self):
        os.mkdir("folder")
        run = "train table.csv --epochs 3 -o model --checkpoint folder/saved --json"
        process = self.start_and_hold(run)
        os.rmdir("folder")
        log, output, messages = self.release(process, 1)
        self.assertEqual(len(log), 3)
        self.assertIn("cannot write", json.loads(output)["checkpoint_error"])
        self.assertEqual(messages.count("training goes on"), 1)
        self.assertGreater(self.result("eval model table.csv")["accuracy"], 0.9)

    def test_a_run_that_never_starts_leaves_the_old_log(self):
        Path("log").write_text("precious")
        self.drove("train absent.csv --log log", 1)
        self.assertEqual(Path("log").read_text(), "precious")


class Interrupts(ProgramTest):
    def test_a_resumed_run_ends_as_an_unbroken_one(self):
        run = "train table.csv --model mlp --hidden 8 --batch 32 --epochs 5 -o model"
        self.drove(run)
        unbroken = Path("model").read_bytes()
        for number in signal.SIGINT, signal.SIGTERM:
            os.remove("model")
            process = self.start_and_hold(f"{run} --checkpoint saved --threads 1")
            process.send_signal(number)
            _, output, messages = self.release(process, 130)
            self.assertIn("--resume saved", messages)
            self.assertEqual((output, Path("model").exists()), ("", False))

            Path("log").write_text('{"epoch": 1}\n')
            self.drove(f"{run} --resume saved --checkpoint saved --threads 3 --log log")
            self.assertEqual(Path("model").read_bytes(), unbroken)
            self.assertEqual(
                [record["epoch"] for record in json_lines("log")], [1, 2, 3, 4, 5]
            )
        self.refused(f"{run} --resume saved --seed 99", 1, "seed")

    @unittest.skipIf(b"__tsan_init" in DROVE.read_bytes(), "it holds signals back")
    def test_with_no_work_to_save_a_signal_does_not_wait_for_the_run(self):
        """Both runs are stuck in opening a pipe, and would be for ever."""
        process = self.start_and_hold("train table.csv --threads 1 -o model")
        process.terminate()
        self.assertEqual(process.wait(TIMEOUT), 130)
        self.assertEqual(process.stderr.readlines()[-1], "drove: interrupted\n")

        process = self.start("train table.csv --checkpoint saved --resume held")
        self.await_line(process, "read")
        process.terminate()
        self.assertEqual(process.wait(TIMEOUT), 130)
        self.assert_files("table.csv", "held")

    def test_an_interrupt_while_reading_leaves_no_file(self):
        self.drove("train table.csv -o model --epochs 1")
        process = self.start("predict model - -o out --scores", stdin=subprocess.PIPE)
        self.await_line(process, "columns")
        while len(os.listdir()) == 2 and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
        process.stdin.close()  # ThreadSanitizer holds a signal back until the read returns
        self.assertEqual(process.wait(TIMEOUT), 130)
        self.assert_files("table.csv", "model")

    def test_the_checkpoint_loads_after_a_kill_at_any_moment(self):
        run = "train table.csv --model mlp --hidden 32 --epochs 1e8 --threads 1 --checkpoint saved"
        process = self.start_and_hold(run)
        process.send_signal(signal.SIGINT)
        self.release(process, 130)

        draw = random.Random(1)
        versions = set()
        for _ in range(100):
            process = self.start(f"{run} --resume saved")
            # This line comes only after the checkpoint has loaded.
            self.await_line(process, "model mlp")
            time.sleep(draw.uniform(0, 0.004))
            process.kill()
            process.communicate()
            versions.add(Path("saved").read_bytes())
        self.assertGreater(len(versions), 1)
        for name in set(os.listdir()) - {"table.csv", "saved"}:
            self.assertRegex(name, r"^\.drove-\d+-\d+\.tmp$")
