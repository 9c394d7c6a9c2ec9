import csv
import math
import os
import random
from pathlib import Path

from program import ProgramTest

KEPT = Path(os.environ["DROVE_SOURCE"]) / "tests/store/version-2"
OPTIONS = "--label liked --text note --ngrams 2 --cross shop:day"


def write_notes(path, rows=300, seed=1, numbers=1000):
    """A note is liked if "not" and "good" are not neighbours, unless shop and day disagree."""
    draw = random.Random(seed)
    with open(path, "w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["shop", "note", "day", "price", "liked"])
        for _ in range(rows):
            shop, day, is_good = (draw.randrange(2) for _ in range(3))
            words = ["Not bad,\nGOOD", "not good, bad"][not is_good]
            note = f'{words} "caf\u00e9" {draw.randrange(numbers)}'
            liked = is_good and shop == day
            table.writerow([shop, note, day, draw.random(), ["no", "yes"][liked]])


class Features(ProgramTest):
    def setUp(self):
        super().setUp()
        write_notes("notes.csv")

    def weights(self, model):
        lines = self.drove(f"export {model} --format csv -o -").stdout.splitlines()
        return {name: float(weight) for name, weight in csv.reader(lines[1:])}

    def test_pairs_tell_what_words_and_columns_alone_cannot(self):
        write_notes("notes.csv", numbers=30)
        write_notes("test.csv", seed=2, numbers=30)
        self.drove(f"train notes.csv {OPTIONS} -o model")
        self.assertGreater(self.result("eval model test.csv")["accuracy"], 0.95)
        self.drove("train notes.csv --label liked --text note -o words")
        self.assertLess(self.result("eval words test.csv")["accuracy"], 0.85)

        weights = self.weights("model")
        self.assertLess(weights["note=not good"], 0)
        self.assertGreater(weights["shop=1 & day=1"], weights["shop=1 & day=0"])
        self.assertIn("note=caf\u00e9", weights)
        self.assertIn("note=", self.drove("inspect model --top 20").stdout)

    def test_any_team_and_packed_data_give_the_same_file(self):
        write_notes("notes.csv", rows=12000)
        self.drove(f"pack notes.csv {OPTIONS} -o pack")
        self.drove("train pack --epochs 1 -o expected")
        for threads in (1, 3, 64):
            self.drove(
                f"train notes.csv {OPTIONS} --epochs 1 --threads {threads} -o model"
            )
            self.assertEqual(Path("model").read_bytes(), Path("expected").read_bytes())
        self.assertEqual(
            self.drove("predict model pack --scores").stdout,
            self.drove("predict model notes.csv --scores").stdout,
        )

    def test_data_that_was_packed_with_other_words_is_refused(self):
        write_notes("other.csv", seed=2)
        self.drove(f"pack other.csv {OPTIONS} -o pack")
        self.drove(f"train notes.csv {OPTIONS} --epochs 1 -o model")
        self.refused("predict model pack", 1, "words or crosses of its own")

    def test_cross_all_takes_whole_numbers_for_categories_if_it_must(self):
        run = self.drove(
            "train notes.csv --label liked --cross all --epochs 1 -o model"
        )
        self.assertIn("2 columns of whole numbers are read as categories", run.stderr)
        self.assertRegex(run.stderr, '"note" is left out.*--text')
        self.assertEqual(sum("&" in name for name in self.weights("model")), 4)

    def test_a_kept_model_scores_by_the_formula(self):
        """It was trained on "good good plot", "good plot" and "bad"."""
        model = KEPT / "text-and-cross.model"
        weights = self.weights(model)
        values = {"good": 1 + math.log(2), "plot": 1, "good plot": 1}
        values = {term: tf * (1 + math.log(4 / 3)) for term, tf in values.items()}
        values["bad"] = 1 + math.log(4 / 2)
        expected = sum(
            weights[name] for name in ("(intercept)", "a=x", "b=p", "a=x & b=p")
        )
        for term, value in values.items():
            expected += weights[f"t={term}"] * 4 * value / math.hypot(*values.values())
        row = "t,b,a\nGood plot; bad new GOOD,p,x\n"
        score = self.drove(["predict", model, "-", "--scores"], input=row).stdout
        self.assertAlmostEqual(float(score), expected, places=5)

    def test_a_text_alone_on_its_line_is_not_cut_into_columns(self):
        self.drove("train notes.csv --label liked --text note --drop 1,3,4 -o model")

        def scores(text):
            return self.drove("predict model - --scores", input=text).stdout

        expected = scores('x,note\n1,not good\n1,"good, 7"\n')
        self.assertEqual(len(expected.split()), 2)
        self.assertEqual(scores("Note\nnot good\ngood, 7\n"), expected)
        self.assertEqual(scores("not good\ngood 7\n"), expected)

    def test_refusals(self):
        train = "train notes.csv --label liked"
        self.refused(f"{train} --ngrams 2", 2, "--ngrams needs --text")
        self.refused(f"{train} --cross shop", 2, "give two columns as A:B")
        self.refused(f"{train} --cross shop:shop", 2, "with itself")
        self.refused(f"{train} --cross shop:dya", 2, 'no column "dya"')
        self.refused(f"{train} --text note --cross shop:note", 2, "both name")
        self.refused(f"{train} --drop day --cross all", 2, "two columns of categories")
        self.refused("train - --text t", 1, "has no words", input="t,y\n?!,0\n,1\n")
        self.drove(f"{train} --text note --epochs 1 -o model")
        self.refused("predict model -", 1, '"note"', input="shop,day,price\n1,1,1\n")
