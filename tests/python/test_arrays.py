import pickle
from pathlib import Path

import drove
import numpy
from numpy.testing import assert_allclose, assert_array_equal
from samples import PackageTest, make_rows
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, Ridge

EXACT = {"scale": "none", "batch": "all", "optimizer": "nesterov", "epochs": 3000}


class Coefficients(PackageTest):
    def test_weighted_logistic_regression_agrees_with_scikit_learn(self):
        for classes, form in ((2, numpy.asarray), (3, sparse.csr_matrix)):
            X, y = make_rows(classes=classes)
            weights = 1 + 3.0 * (X[:, 0] > 0)
            peer = LogisticRegression(C=1 / (0.05 * weights.sum()), tol=1e-9)
            peer.fit(X.astype(float), y, weights)
            ours = drove.Classifier(l2=0.05, **EXACT).fit(form(X), y, weights)

            assert_allclose(ours.coef_, peer.coef_, atol=3e-3)
            assert_allclose(ours.intercept_, peer.intercept_, atol=3e-3)
            assert_allclose(ours.predict_proba(X), peer.predict_proba(X), atol=3e-3)

    def test_least_squares_agrees_with_scikit_learn(self):
        X, y = make_rows(classes=0)
        peer = Ridge(alpha=0.1 * len(y)).fit(X, y)
        ours = drove.Regressor(l2=0.1, **EXACT).fit(X, y)

        assert_allclose(ours.coef_, peer.coef_, atol=3e-3)
        self.assertAlmostEqual(ours.score(X, y), peer.score(X, y), 3)

    def test_coefficients_are_in_the_units_of_the_data(self):
        X, y = make_rows(classes=0)
        X = X * [1, 10, 100, 1, 1, 0.01] + 5
        model = drove.Regressor().fit(X, 50 * y + 1000)

        assert_allclose(X @ model.coef_ + model.intercept_, model.predict(X), rtol=1e-4)

    def test_components_agree_with_scikit_learn(self):
        X = make_rows()[0] * [1, 5, 1, 3, 1, 1] + 2
        peer = PCA(2).fit(X)
        ours = drove.PCA(2).fit(X)

        assert_allclose(
            abs(ours.components_ @ peer.components_.T), numpy.eye(2), atol=0.03
        )
        self.assertAlmostEqual(ours.score(X), peer.explained_variance_ratio_.sum(), 2)

    def test_a_network_has_tensors_and_no_coefficients(self):
        model = drove.Classifier("mlp", hidden=(8, 4), epochs=20).fit(*make_rows())

        self.assertFalse(hasattr(model, "coef_"))
        self.assertEqual(model.get_tensors()["weights.1"].shape, (8, 4))


class Forms(PackageTest):
    def test_every_form_of_a_matrix_scores_alike(self):
        X, y = make_rows()
        half = sparse.csr_matrix(X[:, ::-1] / 2)
        repeated = (numpy.repeat(half.data, 2), 5 - numpy.repeat(half.indices, 2))
        forms = [
            X.tolist(),
            numpy.asfortranarray(X, dtype=">f8"),
            sparse.csc_matrix(X),
            sparse.csr_matrix((*repeated, 2 * half.indptr), X.shape),
        ]

        for trained_on in (X, sparse.coo_matrix(X)):
            model = drove.Classifier().fit(trained_on, y)
            for form in forms:
                assert_array_equal(
                    model.decision_function(form), model.decision_function(X)
                )

    def test_labels_come_back_as_they_were_given(self):
        X, y = make_rows(classes=3)
        expected = drove.Classifier().fit(X, y).predict(X)

        for labels in (
            ["10", "9", "é"],
            [2**60, 2**60 + 1, 2**60 + 2],
            [-1.0, 0.0, 4.0],
        ):
            labels = numpy.array(labels)
            model = drove.Classifier().fit(X, labels[y])
            assert_array_equal(model.predict(X), labels[expected])

    def test_a_clock_that_float32_cannot_carry_is_warned_of(self):
        X, y = make_rows()
        with self.assertWarnsRegex(drove.DroveWarning, "column 2 of X"):
            drove.Classifier().fit(X + [0, 0, 1e7, 0, 0, 0], y)


class Files(PackageTest):
    def test_the_program_and_the_package_write_the_same_file(self):
        X, y = make_rows()
        dump_svmlight_file(X, y, "rows.svm")
        self.program("train rows.svm -o program.drove --l2 1e-3")
        X, y = load_svmlight_file("rows.svm", zero_based=True)
        drove.Classifier(l2=1e-3).fit(X, y).save(Path("package.drove"))

        self.assertEqual(
            Path("package.drove").read_bytes(), Path("program.drove").read_bytes()
        )

    def test_the_program_predicts_the_words_of_a_saved_model(self):
        X, y = make_rows(classes=3)
        model = drove.Classifier().fit(X, numpy.array(["low", "mid", "high"])[y])
        model.save("model.drove")
        numpy.save("rows.npy", X)

        printed = self.program("predict model.drove rows.npy").split()
        assert_array_equal(printed, model.predict(X))
        assert_array_equal(printed, drove.load("model.drove").predict(X))

    def test_a_model_of_the_program_scores_the_same_here(self):
        X, y = make_rows()
        dump_svmlight_file(X, 2 * y - 1, "rows.svm", zero_based=False)
        self.program("train rows.svm -o model.drove --model svm")
        model = drove.load("model.drove")
        X, _ = load_svmlight_file("rows.svm", zero_based=True)

        assert_array_equal(model.classes_, [-1, 1])
        self.assertFalse(hasattr(model, "predict_proba"))
        assert_array_equal(
            model.decision_function(X),
            self.program_numbers("predict model.drove rows.svm --scores"),
        )
        with self.assertWarnsRegex(drove.DroveWarning, "zero_based=True"):
            model.predict(X[:, 1:])

    def test_a_pickle_keeps_the_model_and_its_options(self):
        X, y = make_rows(classes=0)
        model = drove.Regressor("mlp", hidden=8, epochs=20).fit(X, y)
        copy = pickle.loads(pickle.dumps(model))

        assert_array_equal(copy.predict(X), model.predict(X))
        self.assertEqual(copy.get_params(), model.get_params())
