"""Every metric of `drove eval` against scikit-learn's, on the program's own predictions."""

import json

import numpy
import pandas
from numpy.testing import assert_allclose
from samples import PackageTest, make_rows
from sklearn import metrics
from sklearn.calibration import calibration_curve


def calibration_error(came_true, chances, weights):
    """calibration_curve takes no weights, so whole ones repeat their rows."""
    came_true, chances = came_true.repeat(weights), chances.repeat(weights)
    observed, promised = calibration_curve(came_true, chances, n_bins=10)
    rows = numpy.histogram(chances, numpy.linspace(0, 1, 11))[0]
    return numpy.average(abs(observed - promised), weights=rows[rows > 0])


class Metrics(PackageTest):
    def evaluate(self, classes):
        """Trains on some rows, and returns the targets, weights and metrics of others."""
        X, y = make_rows(900, classes=classes)
        frame = pandas.DataFrame(X[:, :3].round(0), columns=[*"abc"])  # many ties
        frame["w"] = 1 + numpy.arange(900) % 3
        frame["label"] = y
        frame[:400].to_csv("train.csv", index=False)
        frame[400:].to_csv("test.csv", index=False)
        self.program("train train.csv --weight w -o model")
        result = json.loads(self.program("eval model test.csv --json"))
        return y[400:], frame["w"].to_numpy()[400:], result

    def assert_metrics(self, result, expected):
        for name, value in expected.items():
            assert_allclose(result[name], value, rtol=1e-5, atol=1e-7, err_msg=name)

    def check_classes(self, y, weights, result, average):
        predicted = self.program_numbers("predict model test.csv").astype(int)
        chances = self.program_numbers("predict model test.csv --probabilities")
        guess = numpy.full_like(y, numpy.bincount(y, weights).argmax())
        weighted = {"sample_weight": weights}
        figures = metrics.precision_recall_fscore_support
        names = ("precision", "recall", "f1", "rows")

        self.assert_metrics(
            pandas.DataFrame(result["per_class"]),
            dict(zip(names, figures(y, predicted, **weighted))),
        )
        for prefix, labels in (("", predicted), ("baseline_", guess)):
            whole = figures(y, labels, average=average, zero_division=0, **weighted)
            expected = dict(zip(names[:3], whole))
            expected["accuracy"] = metrics.accuracy_score(y, labels, **weighted)
            self.assert_metrics(result, {prefix + k: v for k, v in expected.items()})
        self.assert_metrics(
            result,
            {
                "confusion": metrics.confusion_matrix(y, predicted, **weighted),
                "loss": metrics.log_loss(y, chances, **weighted),
            },
        )
        return predicted, chances

    def test_two_classes(self):
        y, weights, result = self.evaluate(2)
        chances = self.check_classes(y, weights, result, "binary")[1][:, 1]
        weighted = {"sample_weight": weights}
        precision = metrics.average_precision_score

        self.assert_metrics(
            result,
            {
                "auc": metrics.roc_auc_score(y, chances, **weighted),
                "average_precision": precision(y, chances, **weighted),
                "baseline_average_precision": precision(y, 0 * chances, **weighted),
                "calibration_error": calibration_error(y, chances, weights),
            },
        )

    def test_several_classes(self):
        y, weights, result = self.evaluate(4)
        predicted, chances = self.check_classes(y, weights, result, "macro")
        error = calibration_error(predicted == y, chances.max(axis=1), weights)

        self.assert_metrics(result, {"calibration_error": error})

    def test_values(self):
        y, weights, result = self.evaluate(0)
        predicted = self.program_numbers("predict model test.csv")
        median = numpy.full_like(y, numpy.median(y.repeat(weights)))
        weighted = {"sample_weight": weights}

        self.assert_metrics(
            result,
            {
                "mae": metrics.mean_absolute_error(y, predicted, **weighted),
                "baseline_mae": metrics.mean_absolute_error(y, median, **weighted),
                "rmse": metrics.mean_squared_error(y, predicted, **weighted) ** 0.5,
                "r2": metrics.r2_score(y, predicted, **weighted),
            },
        )
