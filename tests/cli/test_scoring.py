import csv
import math
import os
import subprocess
from pathlib import Path

from program import ProgramTest, command, write_table


def column(name):
    with open("table.csv", encoding="utf-8") as file:
        return [row[name] for row in csv.DictReader(file)]


class Scoring(ProgramTest):
    def lines(self, words):
        return self.drove(words).stdout.splitlines()

    def test_labels_are_the_users_own_and_eval_counts_the_same(self):
        self.drove("train table.csv -o model --epochs 1")
        labels = self.lines("predict model table.csv")
        right = sum(guess == truth for guess, truth in zip(labels, column("animal")))
        self.assertEqual((len(labels), set(labels)), (200, {"cat", "dog"}))
        self.assertAlmostEqual(
            self.result("eval model table.csv")["accuracy"], right / 200
        )
        self.assertRegex(
            self.drove("eval model table.csv").stdout, rf"accuracy +{right / 200:g} "
        )

    def test_a_row_that_gets_no_prediction_is_named(self):
        self.drove("train table.csv -o model --drop price --epochs 1")
        for row in (",", '""'):
            run = self.drove("predict model -", input=f"a,b\n1,2\n{row}\n3,4\n")
            self.assertIn(":3: a row of empty cells is skipped", run.stderr)
        run = self.drove("predict model -", input="a,b\n1,2\n\n3,4\n,\n")
        self.assertEqual((len(run.stdout.split()), run.stderr), (2, ""))

    def test_values_are_in_the_files_units(self):
        self.drove("train table.csv --label price -o model")
        values = self.lines("predict model table.csv --label price")
        gaps = [
            float(guess) - float(truth) for guess, truth in zip(values, column("price"))
        ]
        rmse = math.sqrt(sum(gap * gap for gap in gaps) / 200)
        self.assertLess(rmse, 1)
        self.assertAlmostEqual(
            self.result("eval model table.csv --label price")["rmse"], rmse, 3
        )
        self.refused("eval model table.csv --label animal", 2, "not trained to predict")
        self.refused("predict model table.csv --probabilities", 2, "no classes")

    def test_probabilities_are_the_sigmoid_of_the_scores(self):
        self.drove("train table.csv -o model --epochs 1")
        run = self.drove("predict model table.csv --probabilities")
        self.assertIn("columns: cat, dog", run.stderr)
        scores = self.lines("predict model table.csv --scores")
        self.assertEqual(len(run.stdout.splitlines()), 200)
        for line, score in zip(run.stdout.splitlines(), scores):
            cat, dog = map(float, line.split())
            self.assertAlmostEqual(dog, 1 / (1 + math.exp(-float(score))), 6)
            self.assertAlmostEqual(cat + dog, 1, 6)

    def test_json_and_files_hold_the_same_predictions(self):
        self.drove("train table.csv -o model --epochs 1")
        labels = self.lines("predict model table.csv")
        expected = {"predictions": labels, "labels": ["cat", "dog"], "rows": 200}
        self.assertEqual(self.result("predict model table.csv"), expected)
        self.assertEqual(self.result("predict model table.csv -o out"), {"rows": 200})
        self.assertEqual(Path("out").read_text().splitlines(), labels)

        lines = self.lines("predict model table.csv --probabilities")
        self.assertEqual(
            self.result("predict model table.csv --probabilities")["predictions"],
            [[float(word) for word in line.split()] for line in lines],
        )

    def test_kept_columns_stay_beside_their_rows_and_stay_text(self):
        self.drove("train table.csv -o model --drop price")
        ids = ["007", "-5", "=1+1", 'a, "b"\nc', "", "Total", "#9"] * 6000
        with open("new.csv", "w", newline="") as file:
            rows = ([name, i % 2, 1 - i % 2, i] for i, name in enumerate(ids))
            csv.writer(file).writerows([["@id", "a", "b", "n"], *rows])

        for threads in (1, 3):
            words = f"predict model - --keep n,@id --threads {threads} -o out.csv"
            self.drove(words, input=Path("new.csv").read_text())
            with open("out.csv", newline="") as file:
                header, *rows = csv.reader(file)
            self.assertEqual(header, ["n", "'@id", "prediction"])
            for i, (row, name) in enumerate(zip(rows, ids, strict=True)):
                expected = [str(i), name.replace("=", "'="), "cat" if i % 2 else "dog"]
                self.assertEqual(row, expected)

        header, first = self.lines("predict model table.csv --keep 3 --probabilities")[
            :2
        ]
        self.assertEqual(header, "price,cat,dog")
        self.assertAlmostEqual(sum(map(float, first.split(",")[1:])), 1, 6)
        self.refused("predict model table.csv --keep id", 2, 'no column "id"')

    def test_only_eval_needs_labels(self):
        self.drove("train table.csv -o model --drop price")
        Path("new.csv").write_text("B,A\n0.1,0.9\n0.9,0.1\n")
        self.assertEqual(self.lines("predict model new.csv"), ["cat", "dog"])
        self.refused("eval model new.csv", 1, "animal")

    def test_a_packed_file_stands_in_for_its_source(self):
        self.drove("pack table.csv --drop price -o table.pack")
        self.drove("train table.pack -o packed")
        self.drove("train table.csv --drop price -o model")
        self.assertEqual(Path("packed").read_bytes(), Path("model").read_bytes())
        self.assertEqual(
            self.result("eval model table.pack"), self.result("eval model table.csv")
        )

    def test_exported_weights_are_the_tables_formula(self):
        self.drove("train table.csv --label price --drop animal --l2 0 -o model")
        self.assertEqual(
            self.result("export model --format csv -o out"), {"features": 2}
        )
        lines = self.lines("export model --format csv")
        self.assertEqual(Path("out").read_text().splitlines(), lines)
        weights = dict(csv.reader(lines))
        for name, expected in {"a": 50, "b": -20, "(intercept)": 1000}.items():
            self.assertAlmostEqual(float(weights[name]), expected, delta=0.1)

    def test_predictions_come_out_before_the_input_ends(self):
        """So the rows are not kept. The pipe is fed until a prediction appears."""
        write_table("more.csv", rows=5000)
        header, rows = Path("more.csv").read_bytes().split(b"\n", 1)
        self.drove("train table.csv -o model --epochs 1")
        with (
            open("out", "wb") as out,
            subprocess.Popen(
                command("predict model - --threads 1"),
                stdin=subprocess.PIPE,
                stdout=out,
            ) as process,
        ):
            process.stdin.write(header + b"\n")
            rounds = 0
            while os.path.getsize("out") == 0 and rounds < 500:
                process.stdin.write(rows)
                rounds += 1
        self.assertLess(rounds, 500)
        self.assertEqual(
            (process.returncode, os.path.getsize("out")), (0, rounds * 5000 * 4)
        )
