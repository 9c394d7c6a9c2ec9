"""drove for Python: scikit-learn estimators on arrays, sparse matrices and data frames.

    model = drove.Classifier(l2=1e-4).fit(X, y)
    model.save("model.drove")

A parameter is any option of `drove train`, with underscores for its hyphens.
"""

from ._estimators import PCA, Classifier, Regressor, load
from ._library import DroveWarning, version
from ._recommender import Recommender

__all__ = ["PCA", "Classifier", "DroveWarning", "Recommender", "Regressor", "load"]
__version__ = version()
