"""A scikit-learn estimator that joins any model of the probabilities to a loss matrix."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from .inputs import Floats, encode, label_array, positions, read_weights, rows_of, show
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
        Its outcomes are the labels in `y`. Losses per case must be Series that share the index of `X`.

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
    ``cross_val_predict(..., method="predict_proba")`` renames the outcomes 0, ..., K - 1, so they no longer
    match the losses. Give it `estimator` itself, which has the same probabilities.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> loss = LossMatrix(by_action={"accept": {"good": 0, "bad": 5}, "reject": {"good": 1, "bad": 0}})
    >>> X, y = [[0]] * 4, ["good", "good", "good", "bad"]
    >>> rule = BayesClassifier(DummyClassifier(), loss).fit(X, y)
    >>> rule.predict([[0]]).tolist(), rule.score(X, y)
    (['reject'], -0.75)
    """

    def __init__(self, estimator: Any, loss: LossMatrix) -> None:
        self.estimator = estimator
        self.loss = loss

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, **params: Any) -> Self:
        """Fit a clone of the estimator, passing on any weights and `params`. The losses play no part."""
        for name in ("estimator_", "classes_", "actions_"):  # a failure must not leave an earlier fit in use
            self.__dict__.pop(name, None)
        require_loss_matrix(self.loss)
        require_predict_proba(self.estimator)
        self.loss.check_follows_rows(X)
        codes, counts = encode(y, self.loss.outcomes, "y"), read_weights(sample_weight)
        weights = {} if counts is None else {"sample_weight": sample_weight}
        rows_of({"X": X, "y": y, **weights})
        if counts is not None and (lost := np.setdiff1d(codes, codes[counts > 0])).size:
            raise ValueError(
                f"sample_weight is zero for every case of {show(self.loss.outcomes[k] for k in lost)}. "
                "Each outcome needs some weight, or its probability cannot be learnt."
            )
        fitted = clone(self.estimator).fit(X, y, **weights, **params)
        positions(fitted.classes_, self.loss.outcomes, "The classes that the estimator learnt")
        self.estimator_, self.classes_ = fitted, fitted.classes_
        self.actions_ = label_array(self.loss.actions)
        unnamed = isinstance(X, pd.DataFrame) and not hasattr(fitted, "feature_names_in_")
        self._columns = X.columns if unnamed and X.columns.is_unique else None
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return the estimator's probabilities, with shape (n, K) and columns in the order of `classes_`."""
        return self._probabilities(X).to_numpy(copy=True)

    def predict(self, X: Any) -> NDArray:
        """Return the best action for each case, with shape (n,)."""
        check_is_fitted(self)
        self.loss.check_follows_rows(X)
        return np.array(self.loss.decide(self._probabilities(X)))

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the mean loss, so that higher is better. This is not accuracy."""
        check_is_fitted(self)
        return self.loss.scorer()(self, X, y, sample_weight)

    def _probabilities(self, X: Any) -> pd.DataFrame:
        """Match columns by label even if the labels are not text, which scikit-learn pairs by position."""
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame) and self._columns is not None and self._columns.isin(X.columns).all():
            X = X[self._columns]
        return probabilities(self.estimator_, X)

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
