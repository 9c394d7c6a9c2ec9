"""Recommender: a factorisation of users and items, and its top-N lists."""

import threading
from typing import Any

import numpy

from . import _library
from ._base import Estimator
from ._frames import Frame, Texts, check_frame
from ._handles import Handle, Options, c_text, read_report
from ._library import call, run_apart
from ._targets import Targets, check_values

Recommendation = tuple[str, str, float]


def check_pairs(X: Any) -> Frame:
    if hasattr(X, "iloc"):
        frame = check_frame(X)
        if frame.width == 2:
            return Frame(frame.count, ["user", "item"], frame.columns)
    elif (pairs := numpy.asarray(X, dtype=object)).shape[1:] == (2,):
        ids = [[spell_id(value) for value in column] for column in pairs.T]
        order = numpy.arange(len(pairs))
        return Frame(len(pairs), ["user", "item"], [Texts(order, part) for part in ids])
    raise ValueError("X must have two columns: the users and the items")


def check_feedback(X: Any, y: Any) -> Frame:
    pairs = check_pairs(X)

    if y is None:
        return pairs
    values = numpy.ascontiguousarray(check_values(y, pairs.count), float)
    return Frame(pairs.count, [*pairs.names, "value"], [*pairs.columns, values])


def spell_id(value: Any) -> str:
    """As in a file, where 7.0 is 7 and a missing id is empty."""
    if value is None or (isinstance(value, float) and numpy.isnan(value)):
        return ""
    if isinstance(value, (float, numpy.floating)) and value.is_integer():
        return str(int(value))
    return str(value)


class Recommender(Estimator):
    """Learns from pairs of a user and an item, which X holds as two columns.

    `y` is how often each user had the item, or with `implicit=False` the ratings. Ids come back as
    strings. Any option of `drove train` is a parameter, as for the other estimators.
    """

    def __init__(
        self,
        rank: int | None = None,
        *,
        implicit: bool = True,
        seed: int | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self.rank = rank
        self.implicit = implicit
        self.seed = seed
        self.threads = threads
        self.set_params(**options)

    def fit(self, X: Any, y: Any = None) -> "Recommender":
        self._model = self._train(check_feedback(X, y), Targets(), {"model": "mf"})
        return self

    def partial_fit(self, X: Any, y: Any = None) -> "Recommender":
        """Adds these pairs to what has been learnt. Users and items may be new."""
        self._model = self._update(check_feedback(X, y), Targets(), {"model": "mf"})
        return self

    def _check_more_rows(self, X: Any, may_widen: bool = False) -> Frame:
        self._fitted()
        return check_pairs(X)

    def predict(self, X: Any) -> numpy.ndarray:
        """Each pair's score, or its rating."""
        return self._predict(X, _library.VALUES)[:, 0]

    def recommend(
        self, user: Any = None, *, seen: Any = None, top: int = 10
    ) -> list[Recommendation]:
        """(user, item, score) for one user or for all, the best first, without the pairs `seen`."""
        return self._list(user, None, seen, top)

    def similar(self, item: Any, *, top: int = 10) -> list[Recommendation]:
        """(item, other item, cosine), the most alike first."""
        return self._list(None, spell_id(item), None, top)

    def evaluate(self, X: Any, *, seen: Any = None, top: int = 10) -> dict[str, float]:
        """Precision, recall and NDCG on the pairs of X, under the keys of `drove eval --json`."""
        model, options = self._fitted(), self._scoring_options()
        arguments = (
            model,
            pairs_as_data(check_pairs(X)),
            seen_as_data(seen),
            options,
            check_top(top),
        )
        report = run_apart(
            lambda _: read_report(Handle("report", "model_evaluate_top", *arguments))
        )

        options.warn()
        return report

    def _list(self, user: Any, item: Any, seen: Any, top: int) -> list[Recommendation]:
        model, options = self._fitted(), self._scoring_options()
        ids = [None if one is None else c_text(spell_id(one)) for one in (user, item)]
        arguments = model, seen_as_data(seen), options, check_top(top), *ids
        found: list[Recommendation] = []

        def gather(abandoned: threading.Event) -> None:
            def take(_: Any, subject: bytes, listed: bytes, score: float) -> int:
                found.append((subject.decode(), listed.decode(), score))
                return _library.INTERRUPTED if abandoned.is_set() else _library.OK

            call("model_recommend", *arguments, _library.Take(take), None)

        run_apart(gather)
        options.warn()
        return found


def check_top(top: int) -> int:
    if top < 1:
        raise ValueError(f"top is {top}, and a list needs at least 1 item")
    return top


def pairs_as_data(pairs: Frame) -> Handle:
    """Under their own ids, so that users whom the model never saw are kept."""
    return pairs.to_data(Targets(), Options({"implicit": True}), None)


def seen_as_data(seen: Any) -> Handle | None:
    return None if seen is None or len(seen) == 0 else pairs_as_data(check_pairs(seen))
