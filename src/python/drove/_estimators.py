"""Classifier, Regressor and PCA, and the way from a model file to one of them."""

import os
from typing import Any, ClassVar

import numpy

from . import _library
from ._arrays import Arrays
from ._base import Estimator, Rows
from ._handles import Model, c_text
from ._library import run_apart
from ._recommender import Recommender
from ._scikit import ClassifierMixin, RegressorMixin, TransformerMixin
from ._targets import (
    Targets,
    check_column,
    check_labels,
    check_values,
    check_weights,
    classes_of_labels,
    spell_label,
    unite_classes,
    warn_of_lost_digits,
)


def name_of(y: Any) -> str | None:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) else None


class Supervised(Estimator):
    def __init__(
        self,
        model: str | None = None,
        *,
        l2: float | None = None,
        l1: float | None = None,
        seed: int | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self.model = model
        self.l2 = l2
        self.l1 = l1
        self.seed = seed
        self.threads = threads
        self.set_params(**options)


class Classifier(ClassifierMixin, Supervised):
    """Logistic regression, or with `model` "svm" or "mlp".

    Any option of `drove train` is a parameter, with underscores for its hyphens, and None leaves
    its default. After `fit`, `report_` holds what `drove train --json` prints.
    """

    _fixed: ClassVar[dict[str, str]] = {"task": "classify"}

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "Classifier":
        rows = self._check_rows(X)
        classes, indices = numpy.unique(
            check_labels(y, rows.count), return_inverse=True
        )
        labels = [spell_label(label) for label in classes]
        weights = check_weights(sample_weight, rows.count)

        if len(classes) < 2:
            raise ValueError("y has only one class, and a classifier needs two")

        model = self._train(rows, Targets(indices, labels, weights, name_of(y)), {})
        self._adopt_classes(model, classes, labels)
        self._adopt(model, rows)
        return self

    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None
    ) -> "Classifier":
        """Adds these rows to what has been learnt. Classes and features may be new.

        `classes` names classes that the rows of an array do not have yet.
        """
        rows = self._check_added_rows(X)
        given = check_labels(y, rows.count)
        named = numpy.unique(given)
        spellings = self._spellings()

        if classes is not None and isinstance(rows, Arrays):
            named = unite_classes(named, check_labels(classes, len(classes)))
        united = unite_classes(named, self.classes_) if spellings else named
        if len(united) < 2:
            raise ValueError("y has only one class, and a classifier needs two")

        def spell(some: numpy.ndarray) -> list[str]:
            return [spellings.get(label, spell_label(label)) for label in some]

        weights = check_weights(sample_weight, rows.count)
        targets = Targets(named.searchsorted(given), spell(named), weights, name_of(y))
        model = self._update(rows, targets, {})
        self._adopt_classes(model, united, spell(united))
        self._adopt_update(model, rows)
        return self

    def _spellings(self) -> dict[Any, str]:
        """What the model, if there is one, calls each class."""
        if not self.__sklearn_is_fitted__():
            return {}
        labels = self._model.labels()
        return {label: labels[k] for label, k in zip(self.classes_, self._places)}

    def _adopt_classes(
        self, model: Model, classes: numpy.ndarray, labels: list[str]
    ) -> None:
        """The model may have its classes in another order: "9" before "10"."""
        places = {label: place for place, label in enumerate(model.labels())}
        lost = [label for label in labels if label.strip() not in places]

        if lost and not places.keys() >= set(labels):
            raise ValueError(f"the label {lost[0]!r} was read as missing or as another")
        self._places = numpy.array(
            [places.get(label, places.get(label.strip())) for label in labels]
        )
        self.classes_ = classes

    def _by_class(self, columns: numpy.ndarray) -> numpy.ndarray:
        """From the model's order to that of `classes_`. One column is the second class's margin."""
        if columns.shape[1] == 1:
            return columns if self._places[1] == 1 else -columns
        return columns[:, self._places]

    def predict(self, X: Any) -> numpy.ndarray:
        places = self._predict(X, _library.CLASSES)[:, 0].astype(numpy.intp)
        return self.classes_[numpy.argsort(self._places)[places]]

    def decision_function(self, X: Any) -> numpy.ndarray:
        scores = self._by_class(self._predict(X, _library.SCORES))
        return scores[:, 0] if scores.shape[1] == 1 else scores

    @property
    def predict_proba(self) -> Any:
        """predict_proba(X): each class's probability. An SVM has no such method."""
        if self.__sklearn_is_fitted__():
            has_them = self._model.width(_library.PROBABILITIES) > 0
        else:
            loss = getattr(self, "loss", None)
            has_them = self.model != "svm" and "hinge" not in str(loss)
        if not has_them:
            raise AttributeError("an SVM gives no probabilities; use decision_function")

        def predict_proba(X: Any) -> numpy.ndarray:
            chances = self._by_class(self._predict(X, _library.PROBABILITIES))
            return chances / chances.sum(axis=1, keepdims=True)

        return predict_proba

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy."""
        predicted = self.predict(X)
        right = predicted == check_column(y, len(predicted))
        return float(numpy.average(right, weights=sample_weight))

    @property
    def coef_(self) -> numpy.ndarray:
        return self._by_class(self._coefficients().T).T

    @property
    def intercept_(self) -> numpy.ndarray:
        return self._by_class(self._linear_tensor("intercepts"))[0]


class Regressor(RegressorMixin, Supervised):
    """Least squares, or with `model` "mlp", or `loss` "huber", "quantile" or "poisson".

    Any option of `drove train` is a parameter, with underscores for its hyphens, and None leaves
    its default. After `fit`, `report_` holds what `drove train --json` prints.
    """

    _fixed: ClassVar[dict[str, str]] = {"task": "regress"}

    def _check_targets(self, rows: Rows, y: Any, sample_weight: Any) -> Targets:
        values = check_values(y, rows.count)

        if isinstance(rows, Arrays):
            warn_of_lost_digits(values, "y")
        weights = check_weights(sample_weight, rows.count)
        return Targets(values, None, weights, name_of(y))

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "Regressor":
        rows = self._check_rows(X)
        targets = self._check_targets(rows, y, sample_weight)

        self._adopt(self._train(rows, targets, {}), rows)
        return self

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> "Regressor":
        """Adds these rows to what has been learnt. Features may be new."""
        rows = self._check_added_rows(X)
        targets = self._check_targets(rows, y, sample_weight)

        self._adopt_update(self._update(rows, targets, {}), rows)
        return self

    def predict(self, X: Any) -> numpy.ndarray:
        return self._predict(X, _library.VALUES)[:, 0]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R2, which for a constant y is 1 if the predictions are exact and otherwise 0."""
        predicted = self.predict(X)
        values = check_values(y, len(predicted))
        mean = numpy.average(values, weights=sample_weight)
        error = numpy.average((values - predicted) ** 2, weights=sample_weight)
        variance = numpy.average((values - mean) ** 2, weights=sample_weight)
        return float(1 - error / variance if variance > 0 else error == 0)

    @property
    def coef_(self) -> numpy.ndarray:
        return self._coefficients()[0]

    @property
    def intercept_(self) -> float:
        return float(self._linear_tensor("intercepts")[0, 0])


class PCA(TransformerMixin, Estimator):
    """The first `rank` principal components. Sparse rows stay sparse.

    Any option of `drove train` is a parameter, with underscores for its hyphens, and None leaves
    its default. A frame's columns are standardised, unless `scale` is "none".
    """

    _fixed: ClassVar[dict[str, str]] = {"model": "pca"}

    def __init__(
        self,
        rank: int | None = None,
        *,
        seed: int | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self.rank = rank
        self.seed = seed
        self.threads = threads
        self.set_params(**options)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "PCA":
        rows = self._check_rows(X)
        targets = Targets(weights=check_weights(sample_weight, rows.count))

        self._adopt(self._train(rows, targets, {}), rows)
        return self

    def transform(self, X: Any) -> numpy.ndarray:
        return self._predict(X, _library.VALUES)

    def fit_transform(
        self, X: Any, y: Any = None, sample_weight: Any = None
    ) -> numpy.ndarray:
        return self.fit(X, y, sample_weight).transform(X)

    def score(self, X: Any, y: Any = None) -> float:
        """The share of the variance of X that the components explain."""
        rows = self._check_more_rows(X).suited_to(self._model)
        model, options = self._model, self._scoring_options()
        report = run_apart(
            lambda _: model.evaluate(rows.to_data(Targets(), options, model), options)
        )
        return report["explained_variance"]

    def get_feature_names_out(self, input_features: Any = None) -> numpy.ndarray:
        count = self._fitted().width(_library.VALUES)
        return numpy.array([f"pca{k}" for k in range(count)], dtype=object)

    @property
    def components_(self) -> numpy.ndarray:
        """[rank x features], in the data's own units."""
        return self._coefficients()


def loss_of(model: Model) -> dict[str, Any]:
    """The parameters that a refit needs to minimise the same loss."""
    names = {"loss_function": "loss", "quantile": "quantile"}
    facts = model.description
    return {name: facts[key] for key, name in names.items() if key in facts}


def load(path: str | os.PathLike[str]) -> Classifier | Regressor | PCA | Recommender:
    """A fitted estimator from a model file, whichever of drove's programs wrote it."""
    model = Model("model_load", c_text(os.fsdecode(path)))
    kind, task = model.description["model"], model.description["task"]
    estimator: Classifier | Regressor | PCA | Recommender

    if task == "classify":
        labels = model.labels()
        classes = classes_of_labels(labels)
        order = numpy.argsort(classes)
        estimator = Classifier(kind, **loss_of(model))
        estimator._adopt_classes(model, classes[order], [labels[k] for k in order])
    elif kind == "pca":
        estimator = PCA(model.width(_library.VALUES))
    elif model.input == "ratings":
        estimator = Recommender(implicit=task == "none")
    else:
        estimator = Regressor(kind, **loss_of(model))

    estimator._model = model
    if model.input == "dense":
        estimator.n_features_in_ = model.features
    return estimator
