from pathlib import Path

import drove
import numpy
import pandas
from numpy.testing import assert_allclose, assert_array_equal
from samples import PackageTest


def make_frame(rows=400, seed=0):
    """The price depends on the size, the town and the zone, whose codes look like numbers."""
    draw = numpy.random.default_rng(seed)
    town, zone = draw.integers(3, size=(2, rows))
    frame = pandas.DataFrame(
        {
            "size": draw.uniform(20, 200, rows).round(1),
            "town": numpy.array(["Total", "#2", 'Le "Puy", é'])[town],
            "zone": numpy.array(["01", "02", "03"])[zone],
            "lift": draw.random(rows) < 0.5,
        }
    )
    price = 2 * frame["size"] + 50 * town + 80 * (zone == 1) + draw.normal(size=rows)
    return frame, price.round(2).rename("price")


class Frames(PackageTest):
    def test_a_frame_trains_the_model_that_its_file_does(self):
        frame, price = make_frame()
        frame.assign(price=price).to_csv("homes.csv", index=False)
        options = "--label price --categorical zone --case exact"
        self.program(f"train homes.csv {options} -o program.drove")
        model = drove.Regressor().fit(frame, price)
        model.save("package.drove")

        self.assertEqual(
            Path("package.drove").read_bytes(), Path("program.drove").read_bytes()
        )
        assert_array_equal(
            drove.load("program.drove").predict(frame[frame.columns[::-1]]),
            self.program_numbers("predict program.drove homes.csv"),
        )

    def test_coefficients_have_names(self):
        frame, price = make_frame()
        frame["zone"] = frame["zone"].astype(int).astype("category")
        model = drove.Regressor(l2=1e-6).fit(frame, price)
        weights = dict(zip(model.features_, model.coef_))

        self.assertAlmostEqual(weights["size"], 2, 1)
        self.assertAlmostEqual(weights["zone=2"] - weights["zone=1"], 80, delta=1)
        self.assertAlmostEqual(weights["town=#2"] - weights["town=Total"], 50, delta=1)

    def test_every_row_gets_its_own_prediction(self):
        frame, price = make_frame()
        model = drove.Regressor().fit(frame, price)
        together = model.predict(frame)
        alone = [model.predict(frame[row : row + 1])[0] for row in range(20)]
        empty = pandas.DataFrame(None, range(2), frame.columns)

        assert_array_equal(alone, together[:20])
        with self.assertWarnsRegex(drove.DroveWarning, "missing"):
            self.assertEqual(len(model.predict(empty)), 2)
        with self.assertRaisesRegex(ValueError, "town"):
            model.predict(frame.drop(columns="town"))

    def test_labels_and_weights_keep_their_meaning(self):
        frame, price = make_frame()
        frame = frame.rename(columns={"size": "label", "lift": "weight"})

        for labels in (["10", "9"], ["NA", "na"], [False, True]):
            y = numpy.array(labels)[(price > 300).astype(int)]
            model = drove.Classifier().fit(frame, y)
            likeliest = model.classes_[model.predict_proba(frame).argmax(axis=1)]
            self.assertGreater(model.score(frame, y), 0.9)
            assert_array_equal(likeliest, model.predict(frame))
            assert_array_equal(
                model.decision_function(frame) > 0, likeliest == model.classes_[1]
            )

        wrong = numpy.arange(len(price)) % 2
        model = drove.Regressor(l2=1e-6).fit(frame, price + 500 * wrong, 1 - wrong)
        assert_allclose(model.predict(frame), price, atol=10)

    def test_components_of_a_frame_use_every_column(self):
        numbers = numpy.random.default_rng(0).normal(size=(50, 3))
        frame = pandas.DataFrame(numbers, columns=["class", "target", "x"])

        self.assertEqual(drove.PCA(2).fit(frame).components_.shape, (2, 3))
