import csv
from pathlib import Path

from program import ProgramTest


class Recommending(ProgramTest):
    def setUp(self):
        super().setUp()
        Path("ratings.csv").write_text(
            "user,item,rating\n"
            "ann,big fish,5\nann,jaws,1\nbob,big fish,4\nbob,up,2\nbob,heat,3\n"
            "cy,big fish,5\ncy,up,4\n"
        )
        self.drove("train ratings.csv --model mf --rank 2 -o model")

    def lists(self, words):
        lines = self.drove(f"recommend model {words}").stdout.splitlines()
        return list(csv.reader(lines, delimiter=" "))

    def test_lists_have_the_predicted_scores_of_all_unseen_pairs(self):
        rows = self.lists("--seen ratings.csv")
        self.assertCountEqual(
            [f"{user} {item}" for user, item, _ in rows],
            ["ann up", "ann heat", "bob jaws", "cy jaws", "cy heat"],
        )
        pairs = "".join(f"{user},{item}\n" for user, item, _ in rows)
        predicted = self.drove("predict model -", input=pairs).stdout.split()
        for row, prediction in zip(rows, predicted, strict=True):
            self.assertAlmostEqual(float(row[2]), float(prediction), places=5)

    def test_a_new_user_gets_the_popular_items_not_yet_seen(self):
        Path("new.csv").write_text("dee,up,3\ndee,tron,3\n")
        run = self.drove("recommend model --user dee --seen new.csv --top 2")
        self.assertIn('never saw the user "dee"', run.stderr)
        self.assertRegex(run.stdout, '^dee "big fish" 1\ndee jaws 0.33+[0-9]*\n$')

    def test_json_and_a_file_hold_the_same_lists(self):
        rows = self.lists("--top 2")
        listed = self.result("recommend model --top 2")["recommendations"]
        self.assertEqual(
            [row[:2] for row in rows], [[row["user"], row["item"]] for row in listed]
        )
        self.assertEqual(self.result("recommend model --top 2 -o lists"), {"rows": 6})
        self.assertEqual(len(Path("lists").read_text().splitlines()), 6)

    def test_similar_items_are_the_others(self):
        self.assertCountEqual(
            [row[:2] for row in self.lists("--item up")],
            [["up", "big fish"], ["up", "jaws"], ["up", "heat"]],
        )

    def test_eval_counts_the_hits_of_the_lists(self):
        best = self.lists("--seen ratings.csv --user ann --top 1")[0][1]
        Path("test.csv").write_text(f"ann,{best},1\nann,tron,1\n")
        found = self.result("eval model test.csv --seen ratings.csv --top 1")
        keys = ("users", "precision_at_n", "recall_at_n", "ndcg_at_n")
        self.assertEqual([found[key] for key in keys], [1, 1, 0.5, 1])
        self.assertEqual(found["baseline_precision_at_n"], best == "up")
        printed = self.drove("eval model test.csv --seen ratings.csv").stdout
        self.assertRegex(printed, r"popularity\nprecision at 10 +0.1 +0.1\n")

    def test_refusals(self):
        self.drove("train table.csv -o other --epochs 1")
        self.refused("recommend other", 2, "only a factorisation recommends")
        self.refused("recommend model --item tron", 1, 'never saw the item "tron"')
        self.refused("recommend model --item up --user ann", 2, "not both")
        self.refused("recommend model --top 0", 2, "--top")
        self.refused(
            "recommend model --seen ratings.csv -o ratings.csv", 2, "overwrite"
        )
