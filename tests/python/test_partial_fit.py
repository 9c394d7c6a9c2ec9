"""partial_fit, against fit on all the rows and against the program's --update."""

import pickle
from pathlib import Path

import drove
import numpy
import pandas
from numpy.linalg import norm
from numpy.testing import assert_array_equal
from samples import PackageTest, make_rows
from scipy import sparse


def direction(model):
    return model.coef_ / norm(model.coef_)


class PartialFit(PackageTest):
    def test_batches_come_close_to_all_rows_at_once(self):
        for estimator, classes in ((drove.Classifier, 2), (drove.Regressor, 0)):
            X, y = make_rows(2000, classes=classes)
            model = estimator()
            for rows in numpy.split(numpy.arange(2000), 4):
                model = pickle.loads(pickle.dumps(model.partial_fit(X[rows], y[rows])))

            whole = direction(estimator().fit(X, y))
            last = direction(estimator().fit(X[rows], y[rows]))
            self.assertLess(norm(direction(model) - whole), norm(last - whole) / 2)

    def test_it_is_the_programs_update(self):
        X, y = make_rows(400, classes=0)
        numpy.save("new.npy", X[300:])
        numpy.save("values.npy", y[300:].astype(numpy.float32))
        drove.Regressor().fit(X[:300], y[:300]).save("old.drove")
        self.program(
            "train new.npy --labels values.npy --update old.drove -o new.drove"
        )
        drove.load("old.drove").partial_fit(X[300:], y[300:]).save("package.drove")

        self.assertEqual(
            Path("package.drove").read_bytes(), Path("new.drove").read_bytes()
        )

    def test_classes_and_sparse_columns_may_be_new(self):
        def rows_of(columns, width):
            return sparse.identity(width, format="csr")[columns * 20]

        model = drove.Classifier().partial_fit(rows_of([0, 1], 2), [9, 30] * 20)
        model.partial_fit(rows_of([2], 3), [10] * 20)

        assert_array_equal(model.classes_, [9, 10, 30])
        assert_array_equal(model.predict(numpy.identity(3)), [9, 30, 10])
        self.assertEqual(model.coef_.shape, (3, 3))
        with self.assertRaisesRegex(ValueError, "string and number"):
            model.partial_fit(rows_of([2], 3), ["ten"] * 20)

    def test_classes_may_be_named_before_they_occur(self):
        X, y = make_rows(900, classes=3)
        for absent in ([2], [1, 2]):
            early = ~numpy.isin(y[:100], absent)
            model = drove.Classifier()
            model.partial_fit(X[:100][early], y[:100][early], classes=[0, 1, 2])
            self.assertEqual(model.predict_proba(X).shape, (900, 3))

            model.partial_fit(X[100:], y[100:])
            whole = drove.Classifier().fit(X, y)
            self.assertGreater(model.score(X, y), whole.score(X, y) - 0.02)

    def test_a_frame_may_have_new_categories(self):
        old = pandas.DataFrame({"town": ["Oslo", "Rome"] * 20})
        new = pandas.DataFrame({"town": ["Bern"] * 20})
        model = drove.Classifier().fit(old, pandas.Series(["a", "c"] * 20, name="kind"))
        model.partial_fit(new, ["b"] * 20, sample_weight=[2] * 20)

        towns = pandas.DataFrame({"town": ["Oslo", "Bern", "Rome"]})
        assert_array_equal(model.predict(towns), ["a", "b", "c"])

    def test_a_recommender_learns_a_new_user(self):
        pairs = [(u, i) for u in range(40) for i in range(20) if u % 2 == i % 2]
        model = drove.Recommender(4).fit(pairs)
        new = [("ann", i) for i in range(1, 14, 2)]
        listed = model.partial_fit(new).recommend("ann", seen=new, top=3)

        self.assertCountEqual([item for _, item, _ in listed], ["15", "17", "19"])
