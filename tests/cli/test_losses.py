import csv
import math
import os
import random
import statistics
from pathlib import Path

from program import ProgramTest

KEPT = Path(os.environ["DROVE_SOURCE"]) / "tests/store/version-2"
MODES = ("sync", "hogwild", "locked", "local", "downpour")


def pinball(predicted, y):
    return 0.8 * (y - predicted) if y > predicted else 0.2 * (predicted - y)


def half_deviance(mean, y):
    return (y * math.log(y / mean) if y else 0) - y + mean


def huber(threshold):
    def loss(predicted, y):
        miss = abs(predicted - y)
        return miss**2 / 2 if miss < threshold else threshold * (miss - threshold / 2)

    return loss


def write_rows(path, rows):
    lines = [f"{a},{b},{y}\n" for a, b, y in rows]
    Path(path).write_text("a,b,y\n" + "".join(lines))


class Losses(ProgramTest):
    def setUp(self):
        """Counts near 40 exp(a - b / 2), a tenth of them 0, and whether they are large."""
        super().setUp()
        draw = random.Random(1)
        self.rows = []
        for _ in range(601):
            a, b = round(draw.uniform(-1, 1), 3), round(draw.uniform(-1, 1), 3)
            size = 40 * math.exp(a - b / 2) * draw.uniform(0.8, 1.2)
            self.rows.append((a, b, round(size) * (draw.random() > 0.1)))
        self.targets = [y for _, _, y in self.rows]
        write_rows("counts.csv", self.rows)
        write_rows("sizes.csv", [(a, b, int(y > 40)) for a, b, y in self.rows])

        middle = statistics.median(self.targets)
        threshold = statistics.median(abs(y - middle) for y in self.targets)
        self.formulas = {
            "--loss poisson": half_deviance,
            "--quantile 0.8": pinball,
            "--loss huber": huber(threshold),
        }
        self.jobs = [f"counts.csv {options}" for options in self.formulas]
        self.jobs.append("sizes.csv --loss squared-hinge")

    def predictions(self, words):
        return [float(line) for line in self.drove(f"predict {words}").stdout.split()]

    def exported(self, model):
        lines = self.drove(f"export {model} --format csv -o -").stdout.splitlines()
        return [float(row[1]) for row in list(csv.reader(lines))[1:]]

    def test_eval_has_the_formula_and_the_best_constant(self):
        for options, formula in self.formulas.items():
            trained = self.result(
                f"train counts.csv {options} --validate counts.csv -o model"
            )
            found = self.result("eval model counts.csv")
            losses = map(formula, self.predictions("model counts.csv"), self.targets)
            least = min(
                statistics.fmean(formula(guess / 4, y) for y in self.targets)
                for guess in range(80, 400)
            )
            self.assertAlmostEqual(found["loss"] / statistics.fmean(losses), 1, 4)
            self.assertAlmostEqual(found["baseline_loss"] / least, 1, 3)
            self.assertAlmostEqual(trained["validation_loss"] / found["loss"], 1, 4)
            self.assertAlmostEqual(trained["validation_rmse"] / found["rmse"], 1, 4)

    def test_the_squared_hinge_has_its_formula_and_no_probabilities(self):
        for model in ("svm", "mlp"):
            self.drove(f"train sizes.csv --loss squared-hinge --model {model} -o model")
            signs = [1 if y > 40 else -1 for y in self.targets]
            scores = self.predictions("model sizes.csv --scores")
            losses = [max(0, 1 - y * z) ** 2 for y, z in zip(signs, scores)]
            found = self.result("eval model sizes.csv")
            self.assertAlmostEqual(found["loss"], statistics.fmean(losses), 4)
            self.assertAlmostEqual(found["baseline_loss"], statistics.pvariance(signs))
            self.refused("predict model sizes.csv --probabilities", 2, "probabilities")

    def test_penalties_and_exported_weights_are_in_the_units_of_the_data(self):
        Path("counts.svm").write_text(
            "".join(f"{y} 1:{a} 2:{b}\n" for a, b, y in self.rows)
        )
        for options, formula in self.formulas.items():
            trained = self.result(
                f"train counts.svm {options} --l2 0.002 --l1 0.03 -o model"
            )
            of_a, of_b, bias = self.exported("model")
            link = math.exp if "poisson" in options else float
            objective = 0.001 * (of_a**2 + of_b**2) + 0.03 * (abs(of_a) + abs(of_b))
            objective += statistics.fmean(
                formula(link(bias + of_a * a + of_b * b), y) for a, b, y in self.rows
            )
            self.assertAlmostEqual(trained["objective"] / objective, 1, 5, options)
            self.assertLessEqual(trained["gap"], 1e-3)

    def test_the_default_penalty_is_reported_as_one_would_give_it(self):
        for job in self.jobs:
            first = self.result(f"train {job}")
            again = self.result(f"train {job} --l2 {first['l2']}")
            self.assertAlmostEqual(again["objective"] / first["objective"], 1, 6)

    def test_an_update_ends_near_the_model_of_all_rows(self):
        write_rows("old.csv", self.rows[:400])
        write_rows("new.csv", self.rows[400:])
        for options, l2 in (("--loss poisson", 10), ("--quantile 0.8", 0.003)):
            self.drove(f"train counts.csv {options} --l2 {l2} -o whole")
            self.drove(f"train old.csv {options} --l2 {l2} -o old")
            self.drove("train new.csv --update old -o updated")
            for found, true in zip(self.exported("updated"), self.exported("whole")):
                self.assertAlmostEqual(found / true, 1, delta=0.05, msg=options)

    def test_wide_rows_reach_the_optimum_of_a_kink(self):
        draw = random.Random(2)
        effects = [draw.gauss(0, 1) for _ in range(3000)]
        with open("wide.svm", "w") as file:
            for _ in range(1500):
                ids = sorted({int(3000 * draw.random() ** 3) for _ in range(20)})
                y = round(sum(effects[j] for j in ids) + draw.gauss(0, 1))
                print(y, *(f"{j + 1}:1" for j in ids), file=file)
        found = self.result("train wide.svm --quantile 0.9")
        self.assertLessEqual(found["gap"], 1e-3)
        self.assertLess(found["passes"], 300)

    def test_sgd_comes_close_in_every_mode(self):
        for job in self.jobs:
            optimum = self.result(f"train {job}")["objective"]
            for options in [f"--mode {mode}" for mode in MODES] + ["--optimizer sgd"]:
                found = self.result(f"train {job} {options} --threads 3")
                self.assertLess(found["objective"], 1.1 * optimum, f"{job} {options}")

    def test_networks_beat_the_constant_by_far(self):
        for job in self.jobs:
            for options in ("", "--optimizer momentum", "--optimizer lbfgs"):
                self.drove(f"train {job} --hidden 8 {options} -o model")
                found = self.result(f"eval model {job.split()[0]}")
                self.assertLess(found["loss"], 0.6 * found["baseline_loss"], job)

    def test_any_team_gives_the_same_file(self):
        for job in self.jobs:
            self.drove(f"train {job} --threads 1 -o expected")
            for threads in (3, 7, 64):
                self.drove(f"train {job} --threads {threads} -o model")
                self.assertEqual(
                    Path("model").read_bytes(), Path("expected").read_bytes()
                )

    def test_a_quantile_has_its_share_of_the_rows_under_it(self):
        for share in (0.2, 0.5, 0.9):
            self.drove(f"train counts.csv --quantile {share} -o model")
            pairs = zip(self.predictions("model counts.csv"), self.targets)
            self.assertAlmostEqual(
                statistics.fmean(y < z for z, y in pairs), share, delta=0.01
            )

    def test_outliers_hardly_move_huber_and_the_median(self):
        rows = [(a, b, 3 * a - b) for a, b, _ in self.rows]
        write_rows("wild.csv", rows + [(1, 1, 1e6)] * 10)
        for loss in ("huber", "quantile"):
            self.drove(f"train wild.csv --loss {loss} -o model")
            for found, true in zip(self.exported("model"), (3, -1, 0)):
                self.assertAlmostEqual(found, true, delta=0.15)

    def test_a_negative_count_is_refused_at_its_line(self):
        write_rows("bad.csv", [*self.rows[:5], (0, 0, -2)])
        self.drove("train counts.csv --loss poisson -o model")
        self.drove("pack bad.csv --task regress -o pack")
        for words in (
            "train bad.csv --loss poisson",
            "train counts.csv --loss poisson --validate bad.csv",
            "train bad.csv --init model",
            "train bad.csv --update model",
            "eval model bad.csv",
        ):
            self.refused(words, 1, "bad.csv:7: the label -2 is negative")
        self.refused("train pack --loss poisson", 1, "row 6: the label -2 is negative")
        self.assertEqual(len(self.predictions("model bad.csv")), 6)

    def test_large_counts_lose_no_offset(self):
        write_rows("large.csv", [(a, b, 10**9 + y) for a, b, y in self.rows])
        self.drove("train large.csv --loss poisson -o model")
        self.assertAlmostEqual(self.exported("model")[-1], math.log(1e9), 5)
        self.drove("pack large.csv --task regress -o pack")
        self.refused("train pack --loss poisson", 1, "pack them with --loss poisson")

    def test_a_loss_that_does_not_suit_is_refused(self):
        self.drove("train counts.csv --quantile 0.8 -o model")
        for words, cause in (
            ("counts.csv --loss huber --quantile 0.3", "is for --loss quantile"),
            ("counts.csv --quantile 1", "--quantile"),
            ("counts.csv --loss poisson --model svm", "is for a model of values"),
            ("counts.csv --loss huber --model pca", "is for a model of values"),
            ("counts.csv --loss huber --model mf", "cannot take --loss huber"),
            ("sizes.csv --loss squared-hinge --model logistic", "for --model svm"),
            ("counts.csv --init model --loss huber", "--loss differs"),
            ("counts.csv --init model --quantile 0.3", "--quantile differs"),
        ):
            self.refused(f"train {words}", 2, cause)

    def test_naming_the_usual_loss_changes_nothing(self):
        for plain, named in (("", "--loss logistic"), ("--model svm", "--loss hinge")):
            self.drove(f"train sizes.csv {plain} -o expected")
            self.drove(f"train sizes.csv {named} -o model")
            self.assertEqual(Path("model").read_bytes(), Path("expected").read_bytes())

    def test_a_kept_model_still_predicts_counts(self):
        """It was fitted to y = 2^x."""
        Path("x.csv").write_text("x\n0\n5\n")
        run = self.drove(["predict", KEPT / "poisson.model", "x.csv"])
        self.assertEqual([round(float(y), 2) for y in run.stdout.split()], [1, 32])
