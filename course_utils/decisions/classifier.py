"""A scikit-learn estimator that joins any model of the probabilities to a loss matrix."""

from collections.abc import Hashable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from ..arguments import listing, read_weights, shared_index, to_pandas
from .damage import ColumnRecord, refuse_standardised, with_gaps
from .inputs import Floats, encode, label_array, positions
from .loss_matrix import LossMatrix, require_loss_matrix
from .probability import probabilities, require_predict_proba


class BayesClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    r"""Estimate probabilities with any classifier, then take the action of least expected loss.

    .. math:: a(\mathbf{x}) = \arg\min_a \sum_y \hat P(y \mid \mathbf{x}) \, L(y, a)

    Parameters
    ----------
    estimator : classifier
        Anything with ``predict_proba``, a pipeline included. It is cloned before fitting; wrap it in
        ``sklearn.frozen.FrozenEstimator`` to keep one that is already fitted.
    loss : LossMatrix
        Its outcomes are the labels in `y`. Losses that differ by case are expressions or functions, worked
        out from the `X` given to ``predict`` or ``score``, which may have columns that the estimator does
        not use. So put a pipeline inside this class, where its steps cannot rescale those columns.

    Attributes
    ----------
    estimator_ : classifier
        The fitted clone.
    classes_ : array of shape (K,)
        The outcomes, in the order of the columns of ``predict_proba``.
    actions_ : array of shape (A,)
        The values that ``predict`` can return.

    Notes
    -----
    A new table is refused, with the column's name, if a column has clearly lost over a fifth of its values,
    has turned from numbers into text or back, or spells a known level in another case or with other spaces.
    Fewer gaps, and new levels, are the estimator's to handle or refuse.

    ``cross_val_predict(..., method="predict_proba")`` renames the outcomes 0, ..., K - 1, so they no longer
    match the losses. Give it `estimator` itself, which has the same probabilities.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from course_utils import BayesClassifier, LossMatrix
    >>> loss = LossMatrix(by_action={"accept": {"good": 0, "bad": 5}, "reject": {"good": 1, "bad": 0}})
    >>> X, y = [[0]] * 4, ["good", "good", "good", "bad"]
    >>> rule = BayesClassifier(DummyClassifier(), loss).fit(X, y)
    >>> rule.predict([[0]]).tolist(), rule.score(X, y)
    (['reject'], -0.75)
    """

    def __init__(self, estimator: Any, loss: LossMatrix) -> None:
        self.estimator = estimator
        self.loss = loss

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: Any = None, **params: Any
    ) -> Self:
        """Fit a clone of the estimator, passing on any weights, groups and `params`. The losses play no part.

        In a pipeline, weights and groups go to the last step, and to each earlier step that takes them.
        """
        for name in ("estimator_", "classes_", "actions_"):  # a failure must not leave an earlier fit in use
            self.__dict__.pop(name, None)
        require_loss_matrix(self.loss)
        require_predict_proba(self.estimator)
        self.loss.check_reusable()
        by_row = {"sample_weight": sample_weight, "groups": groups}
        codes = encode(y, self.loss.outcomes, "y")
        index, X = shared_index({"X": X, "y": y, **by_row}), to_pandas(X)
        if isinstance(X, pd.DataFrame) and index is not None:
            X = X.set_axis(index)  # a table from another library has no row labels of its own
        if (lost := np.setdiff1d(codes, codes[read_weights(sample_weight, len(codes)) > 0])).size:
            raise ValueError(
                f"sample_weight is zero for every case of {listing(self.loss.outcomes[k] for k in lost)}. "
                "Each outcome needs some weight, or its probability cannot be learnt."
            )
        columns = dict(X.items()) if isinstance(X, pd.DataFrame) else {}
        refuse_standardised(columns, self.loss.columns_used() or set())
        given = {name: values for name, values in by_row.items() if values is not None}
        fitted = clone(self.estimator).fit(X, y, **_route(self.estimator, given), **params)
        positions(fitted.classes_, self.loss.outcomes, "The classes that the estimator learnt")
        self.estimator_, self.classes_ = fitted, fitted.classes_
        self.actions_ = label_array(self.loss.actions)
        self._columns = {name: ColumnRecord.of(values) for name, values in columns.items()}
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return the estimator's probabilities, with shape (n, K) and columns in the order of `classes_`."""
        check_is_fitted(self)
        X = to_pandas(X)
        if not isinstance(X, pd.DataFrame):
            return np.asarray(self.estimator_.predict_proba(X))
        for name, values in X.items():
            if name in self._columns and self._uses(name) and (damage := self._columns[name].damage(values)):
                raise ValueError(
                    f"Column {name!r} {damage}. Mend it, or read this file as the first was read."
                )
        # scikit-learn pairs columns by position unless their labels are text.
        if self._columns and not hasattr(self, "feature_names_in_") and set(self._columns) <= set(X):
            X = X[list(self._columns)]
        try:
            return probabilities(self.estimator_, X).to_numpy(copy=True)
        except (TypeError, ValueError) as error:
            if gaps := with_gaps(X):  # scikit-learn's own message names no column
                raise ValueError(f"{error}\nThe columns with missing values are {gaps}.") from error
            raise

    def _uses(self, name: Hashable) -> bool:
        """Say whether the estimator or the losses may read a column."""
        in_losses = self.loss.columns_used()
        return in_losses is None or name in in_losses or name in getattr(self, "feature_names_in_", [name])

    def predict(self, X: Any) -> NDArray:
        """Return the best action for each case, with shape (n,)."""
        proba = self.predict_proba(X)
        return self.loss.for_rows(X).decide(proba, classes=self.classes_)

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the mean loss, so that higher is better. This is not accuracy."""
        check_is_fitted(self)
        return self.loss.scorer()(self, X, y, sample_weight)

    @property
    def n_features_in_(self) -> int:
        """The number of columns that the estimator was fitted to."""
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> NDArray:
        """The names of those columns, if they had any."""
        return self.estimator_.feature_names_in_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags


def _route(estimator: Any, by_row: dict[str, Any]) -> dict[str, Any]:
    """Address arguments of ``fit`` to a pipeline's steps, unless scikit-learn's own routing is on."""
    if not isinstance(estimator, Pipeline) or get_config()["enable_metadata_routing"]:
        return by_row
    *earlier, (last, model) = estimator.steps
    routed = {f"{last}__{key}": values for key, values in _route(model, by_row).items()}
    for name, step in earlier:
        routed |= {f"{name}__{key}": values for key, values in by_row.items() if has_fit_parameter(step, key)}
    return routed
