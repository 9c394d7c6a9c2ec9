"""scikit-learn's base classes where it is installed, and stand-ins where it is not."""

from typing import TYPE_CHECKING

try:
    from sklearn.base import (
        BaseEstimator,
        ClassifierMixin,
        RegressorMixin,
        TransformerMixin,
    )
    from sklearn.exceptions import DataConversionWarning, NotFittedError
except ImportError:
    if not TYPE_CHECKING:
        BaseEstimator = type("BaseEstimator", (), {})
        ClassifierMixin = type("ClassifierMixin", (), {})
        RegressorMixin = type("RegressorMixin", (), {})
        TransformerMixin = type("TransformerMixin", (), {})
        DataConversionWarning = type("DataConversionWarning", (UserWarning,), {})
        NotFittedError = type("NotFittedError", (ValueError, AttributeError), {})

__all__ = [
    "BaseEstimator",
    "ClassifierMixin",
    "DataConversionWarning",
    "NotFittedError",
    "RegressorMixin",
    "TransformerMixin",
]
