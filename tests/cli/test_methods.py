import json
import math
import os
import struct
from pathlib import Path

from program import ProgramTest

KEPT = Path(os.environ["DROVE_SOURCE"]) / "tests/store/version-2"
LAYERS = "--hidden 6,5 --batch-norm --dropout 0.1 --weight-decay 0.01 --epochs 3"
CURRICULUM = "--sampling curriculum --difficulty hard --epochs 4 --label animal"


def read_model(path):
    """The metadata, and each F32 tensor as a flat list."""
    content = Path(path).read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    metadata = header.pop("__metadata__")
    tensors = {}
    for name, form in header.items():
        first, end = form["data_offsets"]
        if form["dtype"] == "F32":
            values = content[start + first : start + end]
            tensors[name] = [value for (value,) in struct.iter_unpack("<f", values)]
    return metadata, tensors


def add_column(name, cell_of_row, path="graded.csv"):
    header, *rows = Path("table.csv").read_text().splitlines()
    lines = [f"{name},{header}"]
    lines += [f"{cell_of_row(i)},{row}" for i, row in enumerate(rows)]
    Path(path).write_text("\n".join(lines) + "\n")


class Layers(ProgramTest):
    def test_a_file_holds_a_plain_network_and_only_gelu_needs_version_2(self):
        for activation, version in (("relu", "1"), ("gelu", "2")):
            self.drove(f"train table.csv {LAYERS} --activation {activation} -o model")
            metadata, tensors = read_model("model")
            stems = {name.split(".")[0] for name in tensors}
            self.assertEqual(stems, {"weights", "bias", "scaling"})
            self.assertEqual(metadata["version"], version)
            self.assertIn("batch-norm", metadata["options"])

    def test_a_kept_gelu_model_predicts_by_the_formula(self):
        """It has one feature, three hidden units and no scaling."""
        _, tensors = read_model(KEPT / "gelu.model")
        inputs = [-3, -0.5, 0.25, 2]
        rows = "x\n" + "".join(f"{x}\n" for x in inputs)
        run = self.drove(["predict", KEPT / "gelu.model", "-"], input=rows)

        for x, found in zip(inputs, run.stdout.split(), strict=True):
            expected = tensors["bias.1"][0]
            for k in range(3):
                z = x * tensors["weights.0"][k] + tensors["bias.0"][k]
                gate = math.erfc(-z / math.sqrt(2)) / 2
                expected += z * gate * tensors["weights.1"][k]
            self.assertAlmostEqual(float(found), expected, delta=1e-4)

    def test_dropout_applies_to_a_saved_model(self):
        self.drove("train table.csv --hidden 6 --epochs 1 -o first")
        again = "train table.csv --init first --epochs 1"
        self.assertNotEqual(
            self.result(f"{again} --dropout 0.5")["objective"],
            self.result(again)["objective"],
        )

    def test_tune_searches_them(self):
        lists = "--dropout 0,0.9 --weight-decay 0.001,0.01 --activation relu,gelu"
        run = self.drove(f"tune table.csv --hidden 6 --batch-norm --epochs 9 {lists}")
        self.assertRegex(run.stdout.splitlines()[-1], "--dropout 0( |$)")


class Difficulty(ProgramTest):
    def test_the_column_orders_the_rows_and_is_no_feature(self):
        add_column("hard", lambda i: i % 7)
        add_column("hard", lambda i: -(i % 7), "reversed.csv")
        first = self.result(
            f"train graded.csv {CURRICULUM} --validate table.csv -o model"
        )
        second = self.result(f"train reversed.csv {CURRICULUM}")

        self.assertEqual(first["features"], 3)
        self.assertNotEqual(first["objective"], second["objective"])
        self.assertEqual(self.result("eval model table.csv")["rows"], 200)

    def test_only_the_order_of_the_numbers_counts(self):
        add_column("hard", lambda i: i % 7)
        add_column("hard", lambda i: i % 7 / 8 - 3 if i % 7 < 6 else "NA", "same.csv")
        for options in ("", "--text a"):
            self.drove(f"train graded.csv {CURRICULUM} {options} -o first")
            self.drove(f"train same.csv {CURRICULUM} {options} --threads 3 -o second")
            self.assertEqual(Path("first").read_bytes(), Path("second").read_bytes())

    def test_a_column_that_cannot_serve_is_refused(self):
        add_column("hard", lambda i: "very" if i == 150 else i)
        self.refused(f"train graded.csv {CURRICULUM}", 1, '"very" in the column "hard"')
        self.refused(f"train table.csv {CURRICULUM}", 2, 'no column "hard"')

        self.drove("train table.csv --epochs 1 -o model")
        self.refused(f"train table.csv {CURRICULUM} --init model", 2, '"hard"')

    def test_a_checkpoint_knows_its_difficulties(self):
        add_column("hard", lambda i: i)
        self.drove(f"train graded.csv {CURRICULUM} --checkpoint saved")
        add_column("hard", lambda i: -i)
        self.refused(f"train graded.csv {CURRICULUM} --resume saved", 1, "fingerprint")


class Weights(ProgramTest):
    def test_validation_weighs_rows_as_eval_does(self):
        add_column("w", lambda i: (0, 1, 30)[i % 3])
        train = "train graded.csv --weight w --l2 1 --validate graded.csv -o model"
        for options, metric in (
            ("--label price", "rmse"),
            ("--label animal", "accuracy"),
            ("--label animal --class-weight balanced", "accuracy"),
        ):
            trained = self.result(f"{train} {options}")
            judged = self.result("eval model graded.csv")
            self.assertAlmostEqual(trained[f"validation_{metric}"], judged[metric], 4)

    def test_batch_norm_warns_of_weight_0(self):
        for least, layers, warns in ((0, LAYERS, 1), (1, LAYERS, 0), (0, "", 0)):
            add_column("w", lambda i, least=least: least if i == 150 else 2)
            run = self.drove(f"train graded.csv --weight w {layers}")
            self.assertEqual(run.stderr.count("rows of weight 0"), warns)


class Scale(ProgramTest):
    def test_downpour_stands_beside_the_other_modes(self):
        modes = "--mode sync,hogwild,local,downpour --fetch 1,5 --batch 2"
        words = f"scale table.csv {modes} --threads 4 --simulate --epochs 2 --repeats 1"
        *others, often, seldom = self.result(words)["settings"]

        self.assertEqual([row["mode"] for row in others], ["sync", "hogwild", "local"])
        self.assertEqual({row["bytes_per_epoch"] for row in others}, {None})
        self.assertEqual((often["fetch"], seldom["fetch"], seldom["push"]), (1, 5, 5))
        self.assertGreater(seldom["staleness"], 2 * often["staleness"])
        self.assertGreater(often["bytes_per_epoch"], 3 * seldom["bytes_per_epoch"])
        self.assertIn("downpour, fetch 5", self.drove(words).stdout)
