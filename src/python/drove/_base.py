"""What the estimators share: parameters, the way from X to the library, and the fitted model."""

import os
import tempfile
import threading
import warnings
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy

from ._arrays import Arrays, check_dense, check_sparse
from ._frames import Frame, check_frame, frame_of_array, is_table
from ._handles import Model, Options, train
from ._library import DroveWarning, run_apart
from ._scikit import BaseEstimator, NotFittedError
from ._targets import Targets

Rows = Arrays | Frame

# So few rows are scored on the calling thread, which takes less time than starting another.
FEW_ROWS = 16

SCORING_OPTIONS = ("threads", "isa")


class Estimator(BaseEstimator):
    # Options that make the estimator what it is.
    _fixed: ClassVar[dict[str, str]] = {}

    _model: Model

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The named parameters, and any other option that has been given."""
        return {
            name: value
            for name, value in sorted(vars(self).items())
            if not name.startswith("_") and not name.endswith("_")
        }

    def set_params(self, **parameters: Any) -> "Estimator":
        """Takes any option. The library checks names and values in `fit`."""
        for name, value in parameters.items():
            if name.startswith("_") or name.endswith("_") or hasattr(type(self), name):
                raise ValueError(f"Invalid parameter {name!r}: it is no option")
            setattr(self, name, value)
        return self

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        given = [f"{k}={v!r}" for k, v in self.get_params().items() if v is not None]
        return f"{type(self).__name__}({', '.join(given)})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that the program and the C library read."""
        self._fitted().save(path)

    @property
    def features_(self) -> numpy.ndarray:
        """What each row of a tensor belongs to: "17", "age", "sex=female"."""
        return numpy.array(self._fitted().feature_names(), dtype=object)

    def get_tensors(self) -> dict[str, numpy.ndarray]:
        """Every tensor of the model, by name."""
        model = self._fitted()
        return {name: model.tensor(name) for name in model.tensor_names()}

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet")
        return self._model

    def _linear_tensor(self, name: str) -> numpy.ndarray:
        model = self._fitted()

        if name not in model.tensor_names():
            kind = model.description["model"]
            raise AttributeError(f"an {kind} model has no {name}; see get_tensors()")
        return model.tensor(name)

    def _coefficients(self) -> numpy.ndarray:
        """[outputs x columns of X], or for a frame [outputs x features_]."""
        weights = self._linear_tensor("coefficients").T
        if self._model.input != "sparse":
            return weights

        ids = self._model.tensor("ids")[:, 0].astype(numpy.intp)
        width = getattr(self, "n_features_in_", ids.max(initial=-1) + 1)
        spread = numpy.zeros((len(weights), width))
        spread[:, ids] = weights
        return spread

    def _check_rows(self, X: Any) -> Rows:
        """For training afresh."""
        if is_table(X):
            return check_frame(X)
        return check_sparse(X) if hasattr(X, "tocsr") else check_dense(X, True)

    def _check_named_rows(self, X: Any) -> Frame:
        if hasattr(X, "iloc"):
            return check_frame(X)
        if not hasattr(self, "feature_names_in_") or hasattr(X, "tocsr"):
            raise ValueError("the model was trained on named columns; give it a frame")
        warnings.warn(
            "X has no column names, so they are taken to be those of the training frame",
            DroveWarning,
            stacklevel=2,
        )
        return frame_of_array(X, list(self.feature_names_in_))

    def _check_more_rows(self, X: Any, may_widen: bool = False) -> Rows:
        """For the fitted model."""
        model = self._fitted()
        if model.input in ("table", "ratings"):
            return self._check_named_rows(X)

        rows = check_sparse(X) if hasattr(X, "tocsr") else check_dense(X, False)
        width = getattr(self, "n_features_in_", rows.width)
        widens = may_widen and model.input == "sparse" and rows.width > width
        if rows.width != width and not widens:
            raise ValueError(
                f"X has {rows.width} features, but {type(self).__name__} is expecting "
                f"{width} features as input"
            )
        if not hasattr(self, "n_features_in_"):
            warn_of_shifted_ids(rows, model)
        return rows

    def _train(self, rows: Rows, targets: Targets, more: Mapping[str, Any]) -> Model:
        parameters = {**self.get_params(), **more}

        for name, value in self._fixed.items():
            if parameters.get(name) not in (None, value):
                raise ValueError(f"the {name} of a {type(self).__name__} is {value}")
            parameters[name] = value

        # A frame's values have been through a program, so their letter case is meant.
        if isinstance(rows, Frame) and parameters.get("case") is None:
            parameters["case"] = "exact"

        options = Options(parameters)
        model, report = run_apart(
            lambda abandoned: train(
                rows.to_data(targets, options, None), options, abandoned
            )
        )
        options.warn()
        self.report_ = report
        return model

    def _check_added_rows(self, X: Any) -> Rows:
        """For partial_fit."""
        if not self.__sklearn_is_fitted__():
            return self._check_rows(X)
        return self._check_more_rows(X, may_widen=True).suited_to(self._model)

    def _update(self, rows: Rows, targets: Targets, more: Mapping[str, Any]) -> Model:
        """A model of these rows and of all that the fitted one has learnt, if there is one."""
        if not self.__sklearn_is_fitted__():
            return self._train(rows, targets, more)

        with tempfile.NamedTemporaryFile(prefix="drove-") as old:
            old.write(self._model.to_bytes())
            old.flush()
            # A saved network has its batch normalisation folded in.
            options = {"update": old.name, "init": None, "batch_norm": None}
            return self._train(rows, targets, {**more, **options})

    def _adopt_update(self, model: Model, rows: Rows) -> None:
        """A sparse model from a file has no width, and an update gives it none."""
        has_no_width = self.__sklearn_is_fitted__() and not hasattr(
            self, "n_features_in_"
        )
        if has_no_width and model.input == "sparse":
            self._model = model
        else:
            self._adopt(model, rows)

    def _adopt(self, model: Model, rows: Rows) -> None:
        self._model = model
        self.n_features_in_ = rows.width
        self.__dict__.pop("feature_names_in_", None)
        if rows.names is not None:
            self.feature_names_in_ = numpy.array(rows.names, dtype=object)

    def _scoring_options(self) -> Options:
        return Options({name: getattr(self, name, None) for name in SCORING_OPTIONS})

    def _predict(self, X: Any, kind: int) -> numpy.ndarray:
        """[rows x width], as float64."""
        rows = self._check_more_rows(X)
        model = self._model
        options = self._scoring_options()

        def score(_: threading.Event | None) -> list[numpy.ndarray]:
            return [
                model.predict(
                    block.to_data(Targets(), options, model), block.count, options, kind
                )
                for block in rows.blocks_for(model)
            ]

        if rows.count <= FEW_ROWS:
            options.set("threads", 1)
        blocks = score(None) if rows.count <= FEW_ROWS else run_apart(score)

        # A column that was all zeros in training has no weight, and that is no news.
        if model.input != "sparse" or not hasattr(self, "n_features_in_"):
            options.warn()
        return numpy.concatenate(blocks, dtype=numpy.float64)


def warn_of_shifted_ids(rows: Arrays, model: Model) -> None:
    """scikit-learn's reader of LIBSVM files moves id 1 to column 0, unless it is told not to."""
    first = rows.values[:, 0] if rows.ids is None else rows.ids == 0

    if model.input == "sparse" and first.any() and model.tensor("ids").all():
        warnings.warn(
            "X has values in column 0, and the model has no id 0. Column j is the id j: "
            "give load_svmlight_file zero_based=True",
            DroveWarning,
            stacklevel=2,
        )
