"""A scikit-learn estimator that joins any model of the probabilities to a loss matrix."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from .inputs import Floats, encode, label_array, positions, read_weights, rows_of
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
        require_loss_matrix(self.loss)
        require_predict_proba(self.estimator)
        self.loss.check_follows_rows(X)
        encode(y, self.loss.outcomes, "y")
        weights = {} if read_weights(sample_weight) is None else {"sample_weight": sample_weight}
        rows_of({"X": X, "y": y, **weights})
        fitted = clone(self.estimator).fit(X, y, **weights, **params)
        positions(fitted.classes_, self.loss.outcomes, "The classes that the estimator learnt")
        self.estimator_, self.classes_ = fitted, fitted.classes_
        self.actions_ = label_array(self.loss.actions)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return the estimator's probabilities, with shape (n, K) and columns in the order of `classes_`."""
        check_is_fitted(self)
        return probabilities(self.estimator_, X).to_numpy(copy=True)

    def predict(self, X: Any) -> NDArray:
        """Return the best action for each case, with shape (n,)."""
        check_is_fitted(self)
        self.loss.check_follows_rows(X)
        return np.array(self.loss.decide(probabilities(self.estimator_, X)))

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the mean loss, so that higher is better. This is not accuracy."""
        check_is_fitted(self)
        return self.loss.scorer()(self.estimator_, X, y, sample_weight)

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
