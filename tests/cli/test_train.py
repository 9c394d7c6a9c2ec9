import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
import time
from pathlib import Path

from program import ProgramTest, command, json_lines

STEADY = "--optimizer momentum --schedule constant --lr 0.5 --epochs 4"


class Results(ProgramTest):
    def test_json_has_the_promised_keys(self):
        result = self.result("train table.csv -o model --epochs 3 --threads 3 --l2 0")
        expected = {
            "rows": 200,
            "features": 3,
            "model": "logistic",
            "mode": "sync",
            "threads": 3,
        }
        self.assertEqual({key: result[key] for key in expected}, expected)
        self.assertEqual((result["epochs"], len(result["cpus"])), (3, 3))
        self.assertIn(result["isa"], ["scalar", "avx2", "avx512", "neon"])
        self.assertGreater(min(result["load_seconds"], result["train_seconds"]), 0)
        self.assertAlmostEqual(
            result["objective"], self.result("eval model table.csv")["loss"], 6
        )

    def test_the_models_shape_is_told(self):
        self.assertEqual(
            self.result("train table.csv --model mlp --hidden 4,3")["hidden"], "4,3"
        )
        self.assertIn(
            "model pca, rank 2",
            self.drove("train table.csv --model pca --rank 2").stderr,
        )

    def test_ratings_read_as_a_table_get_advice(self):
        rows = (f"{i % 90} {i * 7 % 60} {i % 11 / 2}\n" for i in range(300))
        Path("triples").write_text("".join(rows))
        self.assertIn("give --model mf", self.drove("train triples").stderr)
        self.assertNotIn(
            "give --model", self.drove("train triples --model linear").stderr
        )

    def test_standard_input_gives_the_files_model(self):
        self.drove("train table.csv -o from-file")
        self.drove("train - -o from-pipe", input=Path("table.csv").read_text())
        self.assertEqual(Path("from-file").read_bytes(), Path("from-pipe").read_bytes())

    def test_a_run_that_diverges_writes_no_model(self):
        words = "train table.csv --label price --optimizer sgd --lr 1000 -o model"
        self.assertEqual(self.refused(words, 1, "--lr").stdout, "")
        self.assert_files("table.csv")

    def test_the_gradient_can_be_checked_first(self):
        result = self.result(
            "train table.csv --model mlp --hidden 3 --epochs 1 --check-gradient"
        )
        self.assertLess(result["gradient_difference"], 1e-2)

    def test_watching_a_run_does_not_change_it(self):
        self.drove("train table.csv --epochs 5 -o plain --quiet")
        self.drove("train table.csv --epochs 5 -o watched --log log --checkpoint saved")
        self.assertEqual(Path("plain").read_bytes(), Path("watched").read_bytes())


class Placement(ProgramTest):
    def test_workers_run_where_topology_says(self):
        planned = [
            worker["cpu"] for worker in self.result("topology --threads 2")["workers"]
        ]
        self.assertEqual(
            self.result("train table.csv --threads 2 --epochs 1")["cpus"], planned
        )

    def test_a_column_that_is_new_to_a_warm_start_is_named(self):
        with open("table.csv") as old, open("wider.csv", "w") as new:
            new.write("age," + next(old))
            new.writelines(f"{number % 7},{line}" for number, line in enumerate(old))
        self.drove("train table.csv -o model")

        warm = "train wider.csv --init model --epochs 1"
        self.assertIn('the column "age" is ignored', self.drove(warm).stderr)
        self.assertNotIn("ignored", self.drove(warm + " --drop age").stderr)
        self.assertNotIn("ignored", self.drove("eval model wider.csv").stderr)

    def test_nothing_runs_outside_the_callers_binding(self):
        cpu = max(os.sched_getaffinity(0))
        bound = {"preexec_fn": lambda: os.sched_setaffinity(0, {cpu})}
        self.assertEqual(
            self.result("train table.csv --epochs 1", **bound)["cpus"], [cpu]
        )
        result = self.result("train table.csv --epochs 1 --threads 3", **bound)
        self.assertEqual(result["cpus"], [cpu] * 3)

    def test_topology_fills_cores_before_their_second_threads(self):
        machine = {"env": {**os.environ, "HWLOC_SYNTHETIC": "package:2 core:2 pu:2"}}
        for policy, packages in {
            "compact": [0, 0, 1, 1],
            "scatter": [0, 1, 0, 1],
        }.items():
            workers = self.result(f"topology --pin {policy}", **machine)["workers"]
            self.assertEqual([worker["package"] for worker in workers], packages)
            self.assertCountEqual([worker["core"] for worker in workers], range(4))
        self.assertIn("packages 2", self.drove("topology", **machine).stdout)


class Progress(ProgramTest):
    def on_terminal(self, words, columns=60, **variables):
        screen, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        variables = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
        shown = b""
        with subprocess.Popen(
            command(words), stdout=terminal, stderr=terminal, env=variables
        ):
            os.close(terminal)
            try:
                while part := os.read(screen, 4096):
                    shown += part
            except OSError:  # how a terminal says that its program has ended
                pass
        os.close(screen)
        return shown.decode()

    def test_a_pipe_gets_plain_lines(self):
        messages = self.drove("train table.csv --epochs 4").stderr
        self.assertIn("model logistic", messages)
        self.assertEqual(
            len(re.findall(r"epoch \d/4 +loss .* examples/s\n", messages)), 4
        )
        self.assertNotIn("\033", messages)
        self.assertEqual(
            self.drove("train table.csv --label animal --quiet").stderr, ""
        )

    def test_a_terminal_gets_a_bar_that_fits_and_is_erased(self):
        shown = self.on_terminal("train table.csv --epochs 4")
        bars = re.findall(r"(epoch \d/4  \[[#.]+\][^\r]*)(\r\033\[K)?", shown)
        self.assertTrue(any("s left" in bar for bar, _ in bars), shown)
        self.assertTrue(all(len(bar) < 60 and erased for bar, erased in bars), shown)

    def test_no_color_is_honoured(self):
        colour = r"\033\[[0-9;]*m"
        self.assertRegex(self.on_terminal("train absent"), colour)
        self.assertNotRegex(self.on_terminal("train absent", NO_COLOR="1"), colour)
        self.assertNotIn(
            "\033", self.on_terminal("train table.csv --epochs 2", TERM="dumb")
        )

    def test_a_files_control_characters_are_not_printed(self):
        self.assertNotIn("\033", self.drove(["train", "\033[2J"], 1).stderr)

    def test_the_log_has_a_record_for_each_epoch(self):
        result = self.result(f"train table.csv {STEADY} --holdout 0.25 --log log")
        log = json_lines("log")
        self.assertEqual([record["epoch"] for record in log], [1, 2, 3, 4])
        self.assertEqual({record["rate"] for record in log}, {0.5})
        self.assertAlmostEqual(log[-1]["validation_loss"], result["validation_loss"], 6)
        self.assertAlmostEqual(log[-1]["seconds"], result["train_seconds"], 6)
        for key in "loss", "gradient_norm":
            self.assertLess(log[-1][key], log[0][key])

    def test_the_plot_shows_a_long_run_and_its_validation(self):
        self.drove(
            "train table.csv --epochs 3000 --batch all --holdout 0.25 --plot curve.svg"
        )
        picture = Path("curve.svg").read_text()
        for text in "table.csv", "seconds of training", "validation", "accuracy":
            self.assertIn(text, picture)
        self.assertNotIn("no data", picture)


class Control(ProgramTest):
    def steer(self, text):
        process = self.start_and_hold(
            f"train table.csv {STEADY} --control orders -o model"
        )
        Path("orders").write_text(text, encoding="utf-8")
        time.sleep(0.03)  # the file is read at most every 0.02 s
        log, _, messages = self.release(process)
        os.remove("orders")
        return [(record["rate"], record["momentum"]) for record in log], messages

    def test_rate_and_momentum_follow_the_file(self):
        for text in [
            "lr 0.25\nmomentum 0.5\n",
            "\ufeff# slower\r\nLR = 0.25\r\n--momentum=.5 # was 0.9",
            '{"lr": 0.25, "momentum": 0.5}',
        ]:
            self.assertEqual(self.steer(text)[0], [(0.5, 0.9)] + [(0.25, 0.5)] * 3)

    def test_a_slip_is_a_warning_and_changes_nothing(self):
        for text in "momentum 0,5", "lr fast", "speed 3", "lr -1", "lr", "#" * 5000:
            log, messages = self.steer(text)
            self.assertEqual(log, [(0.5, 0.9)] * 4)
            self.assertEqual(messages.count("warning: orders"), 1, messages)

    def test_stop_saves_the_model_unless_it_is_left_over(self):
        self.assertEqual(len(self.steer("stop")[0]), 1)
        self.assertGreater(self.result("eval model table.csv")["accuracy"], 0.8)

        Path("orders").write_text("stop")
        self.assertEqual(
            self.result(f"train table.csv {STEADY} --control orders")["epochs"], 4
        )
