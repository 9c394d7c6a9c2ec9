"""scikit-learn's own checks, and its tools."""

import functools
import unittest
import warnings

import drove
from samples import PackageTest, make_rows
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

# These want weights to equal repeated or removed rows to seven digits. drove computes in float32,
# stops at a tolerance, and takes its default penalty from the number of rows.
EXCEPTIONS = {
    "check_sample_weights_invariance(zeros)",
    "check_sample_weight_equivalence_on_dense_data",
    "check_sample_weight_equivalence_on_sparse_data",
}


def checks_of(estimator):
    """What check_estimator runs, one check at a time."""
    if hasattr(estimator_checks, "estimator_checks_generator"):
        return list(estimator_checks.estimator_checks_generator(estimator))
    return list(estimator_checks.check_estimator(estimator, generate_only=True))


def name_of(check):
    keywords = {}
    while isinstance(check, functools.partial):
        keywords.update(check.keywords)
        check = check.func
    return check.__name__ + (f"({keywords['kind']})" if "kind" in keywords else "")


class Checks(unittest.TestCase):
    def check(self, estimator):
        checks = checks_of(estimator)
        excused = 0

        for instance, check in checks:
            with self.subTest(name_of(check)), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                try:
                    check(instance)
                except AssertionError:
                    if name_of(check) not in EXCEPTIONS:
                        raise
                    excused += 1
        print(f"{estimator}: {len(checks)} checks, {excused} excused")
        self.assertGreater(len(checks), 30)
        self.assertLessEqual(20 * excused, len(checks))

    def test_classifier(self):
        self.check(drove.Classifier())

    def test_regressor(self):
        self.check(drove.Regressor())

    def test_pca(self):
        self.check(drove.PCA())


class Tools(PackageTest):
    def test_any_option_is_a_parameter(self):
        model = clone(
            drove.Classifier(class_weight="balanced").set_params(base_batch=8)
        )

        self.assertEqual(model.get_params()["class_weight"], "balanced")
        self.assertEqual(model.get_params()["base_batch"], 8)

    def test_a_pipeline_is_searched_in_two_processes(self):
        X, y = make_rows()
        pipeline = make_pipeline(StandardScaler(), drove.PCA(), drove.Classifier())
        grid = {"pca__rank": [1, 6], "classifier__scale": ["none", "standard"]}
        search = GridSearchCV(
            pipeline, grid, cv=3, n_jobs=2, scoring="roc_auc", error_score="raise"
        ).fit(X, y)

        self.assertEqual(search.best_params_["pca__rank"], 6)
        self.assertGreater(search.best_score_, 0.9)
