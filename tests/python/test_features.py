from pathlib import Path

import drove
import numpy
import pandas
from numpy.testing import assert_allclose, assert_array_equal
from samples import PackageTest


def make_plays():
    """Each user has eight of the ten items of one of five genres."""
    draw = numpy.random.default_rng(0)
    rows = [
        (f"user {user}", user % 5 * 10 + item, draw.integers(1, 4))
        for user in range(100)
        for item in draw.permutation(10)[:8]
    ]
    return pandas.DataFrame(rows, columns=["user", "item", "plays"])


class Features(PackageTest):
    def test_text_and_crosses_come_from_a_frame(self):
        frame = pandas.DataFrame(
            {
                "note": ["Not good", "good, not bad", "not GOOD", "not bad", None] * 4,
                "shop": [1, 2] * 10,
                "day": ["mon", "mon", "tue", "tue"] * 5,
            }
        )
        liked = numpy.array([0, 1, 0, 1, 1] * 4)
        model = drove.Classifier(text="note", ngrams=2, cross=[("shop", "day")])

        assert_array_equal(model.fit(frame, liked).predict(frame), liked)
        self.assertLessEqual(
            {"note=not good", "shop=2 & day=tue"}, set(model.features_)
        )


class Losses(PackageTest):
    def test_a_loss_is_a_parameter_that_a_file_keeps(self):
        X = numpy.arange(40.0).reshape(-1, 1) % 8
        counts = 3 * 2 ** X[:, 0]
        model = drove.Regressor(loss="poisson", l2=0).fit(X, counts)

        assert_allclose([*model.coef_, model.intercept_], numpy.log([2, 3]), rtol=1e-4)
        assert_allclose(model.predict(X), counts, rtol=1e-4)
        with self.assertRaisesRegex(ValueError, "row 1: the label -3 is negative"):
            model.fit(X, -counts)

        drove.Regressor(quantile=0.9).fit(X, counts).save("model")
        kept = drove.load("model").get_params()
        self.assertEqual((kept["loss"], kept["quantile"]), ("quantile", 0.9))

    def test_the_squared_hinge_gives_no_probabilities(self):
        X = numpy.arange(20.0).reshape(-1, 1)
        model = drove.Classifier(loss="squared-hinge")

        self.assertFalse(hasattr(model, "predict_proba"))
        self.assertEqual(model.fit(X, X[:, 0] > 9).score(X, X[:, 0] > 9), 1)
        self.assertFalse(hasattr(model, "predict_proba"))


class Recommending(PackageTest):
    def test_a_frame_trains_the_model_that_its_file_does(self):
        plays = make_plays()
        plays.to_csv("plays.csv", index=False)
        for implicit, option in ((True, "--implicit"), (False, "--model=mf")):
            model = drove.Recommender(4, implicit=implicit)
            model.fit(plays[["user", "item"]], plays["plays"]).save("ours")
            self.program(f"train plays.csv {option} --rank 4 -o theirs")
            self.assertEqual(Path("ours").read_bytes(), Path("theirs").read_bytes())
            self.assertEqual(drove.load("theirs").recommend(), model.recommend())

    def test_layers_and_curricula_are_parameters(self):
        draw = numpy.random.default_rng(0)
        frame = pandas.DataFrame(draw.normal(size=(400, 3)), columns=["a", "b", "hard"])
        alike = frame.a * frame.b > 0
        model = drove.Classifier(
            hidden=(16, 8),
            batch_norm=True,
            dropout=0.1,
            weight_decay=0.01,
            activation="gelu",
            sampling="curriculum",
            difficulty="hard",
            batch=32,
        ).fit(frame, alike)

        assert_array_equal(model.features_, ["a", "b"])
        self.assertGreater(model.score(frame, alike), 0.9)
        with self.assertRaisesRegex(ValueError, 'no column "hard"'):
            model.fit(frame.to_numpy(), alike)

    def test_lists_hold_the_rest_of_the_genre(self):
        pairs = make_plays()[["user", "item"]].to_numpy()
        seen, held_out = numpy.delete(pairs, numpy.s_[::8], axis=0), pairs[::8]
        model = drove.Recommender(8).fit(seen)

        listed = model.recommend("user 3", seen=seen, top=3)
        had = {item for user, item in seen if user == "user 3"}
        self.assertEqual({int(row[1]) for row in listed}, set(range(30, 40)) - had)
        scores = model.predict([row[:2] for row in listed])
        assert_allclose(scores, [row[2] for row in listed], atol=1e-5)
        self.assertEqual({int(row[1]) // 10 for row in model.similar(12, top=9)}, {1})
        self.assertGreater(
            model.evaluate(held_out, seen=seen, top=3)["recall_at_n"], 0.9
        )

        with self.assertWarnsRegex(drove.DroveWarning, "never saw the user"):
            model.recommend("nobody")
        with self.assertRaisesRegex(ValueError, "2: -1 is not a count"):
            model.fit([(1, 1), (1, 2)], [1, -1])
