"""What every fitted model can do: predict, and describe itself."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from . import inference
from .data import Data, aligned, read_weights, row_labels
from .design import scores
from .encoding import as_table
from .errors import listing
from .likelihood import class_probabilities, per_class
from .objective import Problem


class FittedModel(ClassifierMixin, BaseEstimator):
    """The methods that :class:`LogisticModel` and :class:`LogisticModelCV` share."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _forget(self) -> None:
        """Drop an earlier fit, so that a failure cannot leave it to be mistaken for the new one."""
        for name in [name for name in vars(self) if name.endswith("_") and not name.startswith("__")]:
            delattr(self, name)

    def _store(
        self,
        data: Data,
        problem: Problem,
        beta: np.ndarray,
        loss: float,
        covariance: np.ndarray | None,
        l1_ratio: float,
    ) -> None:
        reported = problem.reported(beta, l1_ratio)
        self.classes_, self.coef_, self.intercept_ = data.classes, reported[:, 1:], reported[:, 0]
        self.terms_ = np.array(data.encoding.terms, dtype=object)
        self.log_likelihood_ = -float(loss)
        self.n_features_in_ = len(data.encoding.columns)
        if data.encoding.named and all(isinstance(column.name, str) for column in data.encoding.columns):
            self.feature_names_in_ = np.array([column.name for column in data.encoding.columns], dtype=object)
        self._encoding_ = data.encoding
        self._fit_ = inference.Fit(per_class(beta), covariance, problem.shift[0])
        self._has_intercept_ = bool(problem.movable[-1, 0])

    def _matrix(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._encoding_.apply(as_table(X), type(self).__name__)

    def _scores(self, X: Any) -> np.ndarray:
        return scores(self._matrix(X), np.column_stack([self.intercept_, self.coef_]))

    def _position(self, label: Any, name: str) -> int:
        classes = self.classes_.tolist()
        if label not in classes:
            raise ValueError(f"{name} must be one of the classes {listing(classes)}, not {label!r}.")
        return classes.index(label)

    def decision_function(self, X: Any) -> np.ndarray:
        """The scores: the log-odds of ``classes_[1]``, shape (n,), or with more classes shape (n, K)."""
        z = self._scores(X)
        return z[0] if len(z) == 1 else z.T

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities, shape (n, K), with columns in the order of ``classes_``."""
        return class_probabilities(self._scores(X)).T

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """The logarithms of the probabilities, shape (n, K), finite even where those round to 0."""
        return log_softmax(per_class(self._scores(X)), axis=0).T

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest class, shape (n,). That is the best action only if all errors cost the same."""
        likeliest = per_class(self._scores(X)).argmax(axis=0)
        return self.classes_[likeliest]

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy of :meth:`predict`: the share of cases that it gets right."""
        predicted, index = self.predict(X), row_labels(X, y, sample_weight)
        truth = pd.Series(aligned(y, "y", index, len(predicted)))
        if not truth.isin(self.classes_).any():
            raise ValueError(f"y has none of the model's classes, {listing(self.classes_.tolist())}.")
        right = predicted == truth.to_numpy()
        return float(np.average(right, weights=read_weights(sample_weight, index, len(predicted))))

    def _contrasts(self, baseline: Any) -> tuple[np.ndarray, np.ndarray | None, np.ndarray, list[str], str]:
        check_is_fitted(self)
        k = 0 if baseline is None else self._position(baseline, "baseline")
        beta, terms, covariance = inference.contrasts(self._fit_, self._encoding_, k)
        others, shown = np.delete(self.classes_, k), np.ones(beta.shape, bool)
        if not (self._has_intercept_ or self._encoding_.references()):
            shown[:, 0], terms = False, terms[1:]
        if covariance is not None:
            covariance = covariance[np.ix_(shown.ravel(), shown.ravel())]
        title = f"{others[0] if len(others) == 1 else 'each class'} vs {self.classes_[k]}"
        return beta[shown], covariance, others, terms, title

    def summary(self, baseline: Any = None, level: float = 0.95) -> pd.DataFrame:
        r"""The coefficients, with Wald tests and intervals :math:`\hat\beta \pm z \, \mathrm{se}`.

        Parameters
        ----------
        baseline : class label, default ``classes_[0]``
            The coefficients describe the log-odds of each other class against this one.
        level : float
            The coverage of the intervals.

        Returns
        -------
        DataFrame
            A row per term, or per (class, term) with more than two classes, and the columns ``coef``,
            ``std_err``, ``z``, ``p_value``, ``ci_low``, ``ci_high`` (for ``coef``) and ``odds_ratio``. Its corner
            names the classes compared. A level is compared with its column's reference level, which has no row.
            The intercept's ``odds_ratio`` is the odds when all terms are zero. After a penalised fit only
            ``coef`` and ``odds_ratio`` are filled in, since the usual formulas for the rest would be wrong.

        Examples
        --------
        >>> from course_utils import LogisticModel
        >>> model = LogisticModel().fit([[-1], [0], [1], [2]], [0, 1, 0, 1])
        >>> model.summary()["odds_ratio"].round(2).to_dict()
        {'intercept': 0.64, 'x0': 2.48}
        """
        coef, covariance, classes, terms, title = self._contrasts(baseline)
        std_err = np.full(len(coef), np.nan) if covariance is None else np.sqrt(covariance.diagonal())
        with np.errstate(over="ignore"):
            columns = inference.wald_table("coef", coef, std_err, level) | {"odds_ratio": np.exp(coef)}
        return inference.labelled(columns, classes, terms, title)

    def marginal_effects(
        self, X: Any, sample_weight: ArrayLike | None = None, level: float = 0.95
    ) -> pd.DataFrame:
        r"""Average marginal effects: how much each term moves the probability, on average over ``X``.

        For a number this is the mean derivative, :math:`\frac1n \sum_i p_i (1 - p_i) \beta_j` with two classes.
        For a level, or a boolean column, it is the mean change on moving every case from the reference to it.
        Each column counts as free to move alone, even if it is the square of another.

        Returns
        -------
        DataFrame
            Like :meth:`summary`, with ``effect`` for ``coef``: on the probability of ``classes_[1]``, or of each
            class if there are more than two.

        Examples
        --------
        >>> from course_utils import LogisticModel
        >>> model = LogisticModel().fit([[-1], [0], [1], [2]], [0, 1, 0, 1])
        >>> model.marginal_effects([[0.5]])["effect"].round(3).to_dict()  # p = 1/2: a quarter of the slope
        {'x0': 0.227}
        """
        matrix = self._matrix(X)
        w = read_weights(sample_weight, row_labels(X), matrix.shape[0])
        effect, std_err, terms = inference.average_effects(self._fit_, self._encoding_, matrix, w)
        shown = slice(-len(self.coef_), None)
        columns = inference.wald_table("effect", effect[shown].ravel(), std_err[shown].ravel(), level)
        title = f"P({self.classes_[1] if len(self.coef_) == 1 else 'class'})"
        return inference.labelled(columns, self.classes_[shown], terms, title)
