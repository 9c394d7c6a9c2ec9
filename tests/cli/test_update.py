"""train --update, against training on all the rows at once."""

import csv
import json
import os
import random
import shutil
import struct
from pathlib import Path

from program import ProgramTest

KEPT = Path(os.environ["DROVE_SOURCE"]) / "tests/store"


def write_lines(path, lines):
    Path(path).write_text("\n".join(lines) + "\n")


def make_visits(rows, shops, seed):
    """Whether a visit ends in a sale depends on the shop and on the hour."""
    draw = random.Random(seed)
    lines = []
    for _ in range(rows):
        shop, hour = draw.choice(shops), draw.randrange(24)
        sold = (shop % 5 - 2) + (hour - 12) / 6 + draw.gauss(0, 1.5) > 0
        lines.append(f"s{shop},{hour},{'yes' if sold else 'no'}")
    return lines


def make_answers(rows, classes, seed):
    """Thirty common features, of which each class has four of its own more often."""
    draw = random.Random(seed)
    lines = []
    for _ in range(rows):
        label = draw.choice(classes)
        held = [
            j for j in range(30) if draw.random() < (0.9 if j // 4 == label else 0.4)
        ]
        lines.append(" ".join([str(label), *(f"{j + 1}:1" for j in held)]))
    return lines


def header_of(path):
    contents = Path(path).read_bytes()
    return json.loads(contents[8 : 8 + struct.unpack("<Q", contents[:8])[0]])


class Update(ProgramTest):
    def write_visits(self):
        old, new = make_visits(2000, range(30), 1), make_visits(300, range(20, 40), 2)
        test = make_visits(2000, range(40), 3)
        for name, lines in {
            "old": old,
            "new": new,
            "all": old + new,
            "test": test,
        }.items():
            write_lines(f"{name}.csv", ["shop,hour,label", *lines])

    def weights(self, model):
        lines = self.drove(f"export {model} --format csv").stdout.splitlines()
        return {name: float(value) for name, value in csv.reader(lines[1:])}

    def figure(self, model, data, name="loss"):
        return self.result(f"eval {model} {data}")[name]

    def test_an_update_comes_close_to_training_on_all_rows(self):
        self.write_visits()
        for options in ("", "--model svm", "--l1 1e-3", "--l2 1e-2", "--epochs 20"):
            with self.subTest(options):
                self.drove(f"train old.csv -o old {options}")
                self.drove(f"train all.csv -o all {options}")
                self.drove("train new.csv --update old -o new")
                old, whole, new = (
                    self.figure(model, "test.csv") for model in ("old", "all", "new")
                )
                self.assertLess(new, whole + (old - whole) / 4)

    def test_least_squares_of_separate_groups_is_exact(self):
        """The Hessian is diagonal here, so nothing is lost."""
        write_lines("old.svm", ["3 1:1", "-3 1:-1", "5 2:2", "-5 2:-2"] * 5)
        write_lines("new.svm", ["7 1:1", "-7 1:-1", "2 9:1", "-2 9:-1"] * 3)
        Path("all.svm").write_text(
            Path("old.svm").read_text() + Path("new.svm").read_text()
        )
        exact = "--tolerance 1e-9"

        for penalty in ("", "--l2 0.3", "--l1 0.05"):
            self.drove(f"train old.svm -o model --model linear {penalty} {exact}")
            self.drove(f"train new.svm --update model -o model {exact}")
            self.drove(f"train all.svm -o all --model linear {penalty} {exact}")
            weights = self.weights("model")
            for name, expected in self.weights("all").items():
                self.assertAlmostEqual(weights[name], expected, 3, (penalty, name))

    def test_rows_count_by_their_weights_across_updates(self):
        write_lines("old.csv", ["x,w,y", *["1,2,10", "-1,2,-10"] * 10])
        write_lines("new.csv", ["x,w,y", *["1,6,20", "-1,6,-20"] * 10])
        self.drove("train old.csv --weight w --task regress --l2 0 -o model")
        self.drove("train new.csv --update model -o model")

        self.assertAlmostEqual(self.weights("model")["x"], 17.5, 1)

    def test_the_file_is_the_same_on_any_team(self):
        self.write_visits()
        files = set()
        for threads in (1, 3, 7, 64):
            self.drove(f"train old.csv -o model --threads {threads}")
            self.drove(f"train new.csv --update model -o model --threads {threads}")
            files.add(Path("model").read_bytes())
        self.assertEqual(len(files), 1)

    def test_only_finished_linear_models_keep_their_curvature(self):
        for options in ("", "--epochs 2", "--model mlp --hidden 4"):
            self.drove(f"train table.csv -o model {options}")
            self.assertEqual("evidence.weights" in header_of("model"), options == "")

    def test_new_classes_categories_and_columns_are_learnt(self):
        write_lines("old.csv", ["town,label", *["Oslo,cat", "Rome,eel"] * 20])
        new = ["size,label,Town", *["1,dog,Bern", "2,CAT,OSLO", "3,dog,Bern"] * 10]
        write_lines("new.csv", new)
        write_lines("ask.csv", ["town,size", "Oslo,2", "Bern,2", "Rome,2"])
        self.drove("train old.csv -o model")
        run = self.drove("train - --update model -o model", input="\n".join(new))

        self.assertIn('"size" is new', run.stderr)
        self.assertNotIn("ignored", run.stderr)
        result = self.result("predict model ask.csv")
        self.assertEqual(result["labels"], ["cat", "dog", "eel"])
        self.assertEqual(result["predictions"], ["cat", "dog", "eel"])

    def test_a_batch_of_one_class_does_not_take_over(self):
        for kind, old, new in (
            ("logistic", [0, 1], [1]),
            ("logistic", [0, 1], [2]),
            ("logistic", [0, 1, 3], [2]),
            ("svm", [0, 1], [1]),
            ("svm", [0, 1, 3], [2]),
        ):
            with self.subTest((kind, old, new)):
                rows = make_answers(1500, old, 1), make_answers(400, new, 2)
                write_lines("old.svm", rows[0])
                write_lines("new.svm", rows[1])
                write_lines("all.svm", rows[0] + rows[1])
                write_lines("test.svm", make_answers(2000, sorted({*old, *new}), 3))
                self.drove(f"train all.svm --model {kind} -o all")
                self.drove(f"train old.svm --model {kind} -o model")
                self.drove("train new.svm --update model -o model")

                whole = self.figure("all", "test.svm", "accuracy")
                updated = self.figure("model", "test.svm", "accuracy")
                self.assertGreater(updated, whole - 0.05)

    def test_least_squares_of_one_feature_with_an_offset_is_exact(self):
        """The curvature about the old rows' mean is the whole Hessian here."""
        draw = random.Random(1)
        lines = [f"{x * x / 9 + draw.random():.3f} 1:{x}" for x in range(20, 60)]
        for name, rows in (("old", lines[:25]), ("new", lines[25:]), ("all", lines)):
            write_lines(f"{name}.svm", rows)

        for penalty in ("--l2 0", "--l2 30", "--l1 10 --l2 0"):
            self.drove(f"train old.svm -o model --model linear {penalty}")
            self.assertTrue(
                self.result("train new.svm --update model -o model")["converged"]
            )
            self.drove(f"train all.svm -o all --model linear {penalty}")
            weights = self.weights("model")
            for name, expected in self.weights("all").items():
                self.assertAlmostEqual(weights[name] / expected, 1, 3, (penalty, name))

    def test_kept_models_can_be_updated(self):
        for name in ("sparse", "table", "ratings"):
            shutil.copy(KEPT / f"version-1/{name}.model", "old")
            shutil.copy(KEPT / f"version-1/{name}.data", "rows")
            first = self.drove("train rows --update old -o new")
            second = self.drove("train rows --update new -o new")

            self.assertIn("is taken to have seen", first.stderr)
            self.assertNotIn("is taken to have seen", second.stderr)
            self.assertLess(self.figure("new", "rows"), self.figure("old", "rows"))

        # It was trained with --l2 0 on the rows (1, 1) and (3, 5).
        shutil.copy(KEPT / "version-2/evidence.model", "old")
        write_lines("new.svm", ["3 1:5", "9 1:7"])
        self.drove("train new.svm --update old -o new")
        self.assertAlmostEqual(self.weights("new")["1"], 1.1, 3)

    def test_a_resumed_update_is_the_same_and_cannot_be_applied_twice(self):
        self.write_visits()
        self.drove("train old.csv -o old --epochs 5")
        self.drove("train new.csv --update old -o whole --checkpoint saved")
        self.drove("train new.csv --update old -o resumed --resume saved")

        self.assertEqual(Path("whole").read_bytes(), Path("resumed").read_bytes())
        self.refused(
            "train new.csv --update whole -o new --resume saved", 1, "updated model"
        )

    def test_the_popular_items_are_those_of_all_rows(self):
        write_lines(
            "old.txt", [f"{u} {i}" for u in range(9) for i in "ab"[: 2 - u // 6]]
        )
        write_lines("new.txt", [f"{u} c" for u in range(7)] + ["8 d"])
        self.drove("train old.txt --implicit -o model")
        self.drove("train new.txt --update model -o model")
        lines = self.drove("recommend model --user nobody --top 4").stdout.splitlines()

        self.assertEqual([line.split()[1] for line in lines], [*"acbd"])

    def test_one_class_in_another_spelling_is_enough(self):
        write_lines("old.svm", ["+1 1:1", "-1 2:1"] * 20)
        write_lines("new.svm", ["1.0 7:1"] * 5)
        self.drove("train old.svm -o model")
        self.drove("train new.svm --update model -o model")

        self.assertEqual(self.figure("model", "old.svm", "accuracy"), 1)
        self.assertGreater(self.weights("model")["7"], 0.5)

    def test_new_words_and_crosses_are_learnt(self):
        old = [
            "a,p,very good,yes",
            "a,q,not good,no",
            "b,p,not good,no",
            "b,q,good,yes",
        ]
        new = ["c,p,not bad,yes", "c,q,very bad,no"]
        write_lines("old.csv", ["u,v,review,label", *old * 20])
        write_lines("new.csv", ["u,v,review,label", *new * 20])
        self.drove("train old.csv --text review --ngrams 2 --cross u:v -o old")
        self.drove("train new.csv --update old -o new")
        before, after = self.weights("old"), self.weights("new")

        self.assertGreater(after["review=not bad"], 0.1)
        self.assertLess(after["u=c & v=q"], -0.1)
        for name in ("review=not good", "review=good", "u=b & v=q", "u=a"):
            self.assertAlmostEqual(after[name], before[name], delta=0.05)

    def test_a_network_and_a_factorisation_gain_and_do_not_forget(self):
        self.write_visits()
        self.drove(
            "generate ratings --rows 30000 --users 300 --items 60 -o all.txt --test test.txt"
        )
        ratings = Path("all.txt").read_text().splitlines()
        is_new = [
            i % 20 == 0 or int(r.split()[0]) % 5 == 0 for i, r in enumerate(ratings)
        ]
        for name, side in (("old.txt", False), ("new.txt", True)):
            write_lines(name, [r for r, new in zip(ratings, is_new) if new == side])

        for kind, suffix in (("mlp --hidden 8", "csv"), ("mf", "txt")):
            self.drove(f"train old.{suffix} -o old --model {kind}")
            self.drove(f"train new.{suffix} --update old -o updated")
            self.drove(f"train new.{suffix} --init old -o started")
            old, updated, started = (
                self.figure(model, f"test.{suffix}")
                for model in ("old", "updated", "started")
            )
            self.assertLess(updated, min(old, started), kind)

    def test_options_that_would_change_the_columns_are_warned_of(self):
        rows = ["a,p,r,1,2,very good,yes", "b,q,s,3,1,not good,no"] * 10
        write_lines("old.csv", ["t,u,v,x,w,review,label", *rows])
        first = "--text review --ngrams 2 --cross u:t --weight w --categorical v"
        self.drove(f"train old.csv {first} -o model")
        update = "train old.csv --update model"
        warm_start = "train old.csv --init model"

        self.assertNotIn("warning", self.drove(f"{update} {first}").stderr)
        self.assertNotIn("warning", self.drove(f"{warm_start} {first}").stderr)
        self.assertRegex(
            self.drove(f"{warm_start} --drop absent --text v").stderr,
            'no column "absent".*\n.*--text has no effect',
        )
        for options, warning in {
            "--drop x": '--drop has no effect on the column "x"',
            "--weight x": '--weight has no effect on the column "x"',
            "--categorical x": '--categorical has no effect on the column "x"',
            "--text v": '--text has no effect on the column "v"',
            "--text review --ngrams 3": "stays 2",
            "--cross u:v": "--cross adds no crosses",
        }.items():
            self.assertIn(warning, self.drove(f"{update} {options}").stderr)
            self.assertIn(warning, self.drove(f"{warm_start} {options}").stderr)

    def test_validation_rows_may_lack_a_dropped_column(self):
        write_lines("old.csv", ["x,note,y", *["1,a,10", "-1,b,-10"] * 10])
        write_lines("new.csv", ["x,y", *["1,10", "-1,-10"] * 10])

        for dropped in ("note", "2"):
            options = f"--drop {dropped} --task regress --l2 0 --validate new.csv"
            result = self.result(f"train old.csv {options}")
            self.assertLess(result["validation_rmse"], 0.01)

    def test_new_rows_without_the_weights_are_warned_of(self):
        write_lines("old.csv", ["x,w,y", *["1,200,10", "-1,200,-10"] * 10])
        write_lines("new.csv", ["x,y", *["1,20", "-1,-20"] * 10])
        self.drove("train old.csv --weight w --task regress -o model")

        self.assertIn("weighs 1", self.drove("train new.csv --update model").stderr)

    def test_a_warm_start_points_here(self):
        self.drove("train table.csv -o model")
        self.assertIn("--update", self.drove("train table.csv --init model").stderr)

    def test_what_cannot_be_updated_is_refused(self):
        self.drove("train table.csv -o model")
        self.drove("train table.csv -o components --model pca")
        write_lines("rows.svm", ["1 1:1", "0 2:1"])
        write_lines("short.csv", ["a,animal", "0.5,cat"])

        self.refused(
            "train table.csv --update components -o new", 2, "cannot be updated"
        )
        self.refused(
            "train table.csv --update model --init model -o new", 2, "choose one"
        )
        self.refused(
            "train table.csv --update model --model svm -o new", 2, "--model differs"
        )
        self.refused("train rows.svm --update model -o new", 1, "trained on a table")
        self.refused("train short.csv --update model -o new", 1, 'no column "b"')
