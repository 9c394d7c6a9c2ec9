import os
import random
from pathlib import Path

from program import ProgramTest

KEPT = Path(os.environ["DROVE_SOURCE"]) / "tests/store/version-2"
TRAIN = "train train.txt --implicit --rank 8"


class Implicit(ProgramTest):
    def setUp(self):
        """Each user has twelve of the fifteen items of one of eight genres, and two are held out."""
        super().setUp()
        draw = random.Random(1)
        with open("train.txt", "w") as train, open("test.txt", "w") as test:
            for user in range(160):
                for place, item in enumerate(draw.sample(range(15), 12)):
                    print(user, user % 8 * 15 + item, file=test if place < 2 else train)

    def test_the_genre_is_found_in_each_mode(self):
        for options in ("", "--mode hogwild --threads 3", "--model mf --holdout 0.1"):
            self.drove(f"{TRAIN} {options} -o model")
            found = self.result("eval model test.txt --seen train.txt --top 5")
            self.assertGreater(found["recall_at_n"], 0.9, options)
            self.assertLess(found["baseline_recall_at_n"], 0.2)
        similar = self.drove("recommend model --item 17").stdout.splitlines()
        self.assertEqual({int(line.split()[1]) // 15 for line in similar}, {1})

    def test_any_team_and_packed_data_give_the_same_file(self):
        self.drove("pack train.txt --implicit -o pack")
        self.drove("train pack --rank 8 --epochs 2 -o expected")
        for threads in (1, 3, 7, 64):
            self.drove(f"{TRAIN} --epochs 2 --threads {threads} -o model")
            self.assertEqual(Path("model").read_bytes(), Path("expected").read_bytes())

    def test_a_count_of_one_is_the_same_as_none(self):
        lines = Path("train.txt").read_text().splitlines()
        Path("counts.csv").write_text(
            "user,item,plays\n"
            + "".join(f"{line.replace(' ', ',')},1\n" for line in lines)
        )
        self.drove(f"{TRAIN} --epochs 2 -o pairs")
        self.drove("train counts.csv --implicit --rank 8 --epochs 2 -o counts")
        self.assertEqual(Path("pairs").read_bytes(), Path("counts").read_bytes())

    def test_a_kept_model_still_recommends(self):
        """It was trained on ann with a, and on bob and cy with a and b, and on dee with c."""
        run = self.drove(
            ["recommend", KEPT / "implicit.model", "--user", "ann", "--seen", "-"],
            input="ann a\n",
        )
        self.assertEqual(
            [line.split()[1] for line in run.stdout.splitlines()], ["b", "c"]
        )

    def test_refusals(self):
        self.refused(
            "train - --implicit",
            1,
            ':2: the count "-3" is negative',
            input="1 1 2\n2 2 -3\n",
        )
        self.refused("train - --implicit", 1, "at least two items", input="1 1\n2 1\n")
        self.refused(f"{TRAIN} --model svm", 2, "leave out --model svm")
        self.refused("train train.txt --model mf", 1, "--implicit needs none")
