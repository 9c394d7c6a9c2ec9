"""What eval shows and draws, and tune --metric."""

import csv
import random
from pathlib import Path

from program import ProgramTest, write_table


def write_rare(path, rows, seed):
    """One row in twelve is a fraud, and the features tell only so much."""
    draw = random.Random(seed)
    lines = ["a,b,label"]
    for _ in range(rows):
        fraud = draw.random() < 1 / 12
        a, b = draw.gauss(1.5 * fraud, 1), draw.gauss(0, 1)
        lines.append(f"{a:.3f},{b:.3f},{'fraud' if fraud else 'sound'}")
    Path(path).write_text("\n".join(lines) + "\n")


class Judging(ProgramTest):
    def setUp(self):
        super().setUp()
        write_rare("rare.csv", 600, 1)
        write_rare("test.csv", 300, 2)

    def test_eval_shows_the_rare_class(self):
        self.drove("train rare.csv -o model")
        predicted = self.drove("predict model test.csv").stdout.split()
        with open("test.csv") as file:
            pairs = list(zip((row["label"] for row in csv.DictReader(file)), predicted))
        found, missed = (pairs.count(("fraud", label)) for label in ("fraud", "sound"))
        text = self.drove("eval model test.csv").stdout

        recall = f"{found / (found + missed):.3f}"
        self.assertRegex(
            text, rf"\nfraud +[\d.]+ +{recall} +[\d.]+ +{found + missed}\n"
        )
        self.assertRegex(text, rf"predicted +fraud +sound\nfraud +{found} +{missed}\n")

    def test_of_many_classes_the_worst_are_shown(self):
        lines = [f"c{k} {k + 1}:1" for k in range(60)]
        Path("many.svm").write_text("\n".join(lines * 3) + "\n")
        Path("test.svm").write_text("\n".join([*lines, "c59 1:1"]) + "\n")
        self.drove("train many.svm -o model")
        text = self.drove("eval model test.svm").stdout

        self.assertRegex(text, r"40 classes of lowest f1.*\n.*\nc0 .*\nc59 ")
        self.assertEqual(len(self.result("eval model test.svm")["confusion"]), 60)

    def test_each_task_has_its_curves(self):
        self.drove("generate sparse --rows 200 --features 20 --classes 3 -o three.svm")
        for data, options, titles in (
            ("rare.csv", "", ["ROC", "precision and recall", "calibration"]),
            ("rare.csv", "--model svm", ["ROC", "precision and recall"]),
            ("three.svm", "", ["recall by class", "calibration"]),
            ("table.csv", "--label price", ["absolute error"]),
        ):
            self.drove(f"train {data} -o model {options}")
            self.drove(f"eval model {data} --plot curves.svg")
            figure = Path("curves.svg").read_text()
            for title in titles:
                self.assertIn(title, figure)
            self.assertEqual("calibration" in figure, "calibration" in titles)
            self.assertNotIn("no data", figure)

        self.drove("train table.csv -o model --model pca")
        self.refused("eval model table.csv --plot curves.svg", 2, "no curves")

    def test_tune_selects_on_what_eval_reports(self):
        search = (
            "tune rare.csv --validate test.csv --class-weight none,balanced -o best"
        )

        for metric, weighting in (
            ("accuracy", "none"),
            ("calibration_error", "none"),
            ("recall:fraud", "balanced"),
        ):
            result = self.result(f"{search} --metric {metric}")
            figures = self.result("eval best test.csv")
            figures["recall:fraud"] = figures["per_class"][0]["recall"]
            best = result["trials"][result["best_trial"]]
            self.assertEqual(result["best"], {"class-weight": weighting})
            self.assertAlmostEqual(best["metric"], figures[metric], 6)

    def test_the_metric_is_measured_on_each_trial_s_own_validation_rows(self):
        write_table("table.csv")
        for rows in ("--folds 3", "--holdout 0.3"):
            words = f"tune table.csv --label price --l2 1e-3,1 --metric rmse {rows}"
            for trial in self.result(words)["trials"]:
                self.assertAlmostEqual(trial["metric"] / trial["rmse"], 1, 4)

    def test_a_metric_that_does_not_apply_is_refused(self):
        self.refused("tune rare.csv --metric mae", 2, "choose from loss, accuracy, auc")
        self.refused("tune rare.csv --metric f1:theft", 2, "no such class")
        self.refused("tune rare.csv --metric auc:fraud", 2, "take a class")
        words = "tune rare.csv --model svm --l2 1,2 --metric calibration-error"
        self.refused(words, 2, "undefined for this svm model")

    def test_implicit_feedback_is_offered_no_metric_of_pca(self):
        with open("pairs.txt", "w") as pairs:
            pairs.writelines(f"{i % 7} {i % 11}\n" for i in range(30))
        run = self.refused("tune pairs.txt --implicit --metric recall", 2, "from loss")
        self.assertNotIn("explained_variance", run.stderr)
