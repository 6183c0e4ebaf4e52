"""What every fitted model can do: predict, and describe itself."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..arguments import listing, read_weights, shared_index
from .inference.coefficients import Coefficients, labelled
from .inference.contrasts import Contrasts
from .inference.derived_columns import SampleRows, check_columns_move_alone
from .inference.effects import Effects
from .likelihood import class_probabilities, per_class
from .solver.block import Block, Matrix
from .solver.newton import Optimum
from .solver.objective import LogLoss
from .solver.threads import one_blas_thread
from .tables.columns import as_table
from .tables.labels import as_vector
from .tables.training_set import TrainingSet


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

    def _store(self, data: TrainingSet, loss: LogLoss, optimum: Optimum, lasso: bool) -> None:
        reported, encoding = loss.reported(optimum.beta, lasso), data.encoding
        self.classes_, self.coef_, self.intercept_ = data.classes, reported[:, 1:], reported[:, 0]
        self.terms_ = np.array(encoding.names, dtype=object)
        self.log_likelihood_, self.n_iter_ = -float(optimum.loss), optimum.n_iter
        self.n_features_in_ = len(encoding.inputs)
        if encoding.named and all(isinstance(name, str) for name in encoding.inputs):
            self.feature_names_in_ = np.array(list(encoding.inputs), dtype=object)
        self._encoding_, self._baseline_, self._sample_ = encoding, data.baseline, SampleRows(data.X)
        uneven = data.weighted and (np.ptp(data.w) > 0 or not data.kept.all())
        self._weighted_rows_ = len(data.kept) if uneven else None
        self._fit_ = Coefficients(per_class(optimum.beta), loss.shift)

    def _check_fitted(self) -> None:
        if not hasattr(self, "coef_"):  # scikit-learn's own check takes as long as a small prediction
            check_is_fitted(self)

    def _matrix(self, X: Any) -> Matrix:
        self._check_fitted()
        return self._encoding_.apply(as_table(X), type(self).__name__)

    def _scores(self, X: Any) -> np.ndarray:
        return Block(self._matrix(X)).scores(np.column_stack([self.intercept_, self.coef_]))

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
        predicted = self.predict(X)
        shared_index({"X": X, "y": y, "sample_weight": sample_weight})
        truth = pd.Series(as_vector(y, "y"))
        if not truth.isin(self.classes_).any():
            raise ValueError(f"y has none of the model's classes, {listing(self.classes_)}.")
        right = predicted == truth.to_numpy()
        return float(np.average(right, weights=read_weights(sample_weight, len(predicted))))

    def _contrasts(self, baseline: Any) -> Contrasts:
        self._check_fitted()
        self._fit_.check_uncertainty()
        position = self._baseline_ if baseline is None else self._position(baseline, "baseline")
        return Contrasts(self._fit_, self._encoding_, position)

    def _labelled(self, columns: dict[str, np.ndarray], contrasts: Contrasts) -> pd.DataFrame:
        others = self.classes_[contrasts.others]
        title = f"{others[0] if len(others) == 1 else 'each class'} vs {self.classes_[contrasts.baseline]}"
        return labelled(columns, others, contrasts.names, title)

    def summary(self, baseline: Any = None, level: float = 0.95) -> pd.DataFrame:
        r"""The coefficients and odds ratios, with their tests and intervals.

        These are Wald's, :math:`\hat\beta \pm z \, \mathrm{se}`. After Firth's fit the p-values and intervals come
        from the profile of the penalised likelihood, which takes three more searches for each term.

        Parameters
        ----------
        baseline : class label, optional
            The coefficients describe the log-odds of each other class against this one. By default it is the
            first declared category of ``y``, or else ``classes_[0]``.
        level : float
            The coverage of the intervals.

        Returns
        -------
        DataFrame
            A row per term, or per (class, term) with more than two classes, and the columns ``coef``,
            ``std_err``, ``z``, ``p_value``, ``ci_low``, ``ci_high``, ``odds_ratio``, ``odds_ratio_low`` and
            ``odds_ratio_high``. Its corner names the classes compared. A level is compared with its column's
            reference level, which has no row. The intercept's ``odds_ratio`` is the odds when all terms are zero.
            After a penalised fit only ``coef`` and ``odds_ratio`` are filled in, since the usual formulas for
            the rest would be wrong.

        Examples
        --------
        >>> from course_utils import LogisticModel
        >>> model = LogisticModel().fit([[-1], [0], [1], [2]], [0, 1, 0, 1])
        >>> model.summary()["odds_ratio"].round(2).to_dict()
        {'intercept': 0.64, 'x0': 2.48}
        """
        contrasts, fit = self._contrasts(baseline), self._fit_
        (coef,) = contrasts(fit.beta)
        std_err = coef * np.nan if fit.covariance is None else np.sqrt(contrasts.covariance().diagonal())
        columns = {"coef": coef} | fit.wald_columns(coef, std_err, level)
        if fit.profile is not None:
            second_class = np.eye(fit.beta.size)[fit.beta.shape[1] :]
            columns |= fit.profile.table(contrasts(second_class).T, level)
        with np.errstate(over="ignore"):
            columns["odds_ratio"] = np.exp(coef)
            columns["odds_ratio_low"] = np.exp(columns["ci_low"])
            columns["odds_ratio_high"] = np.exp(columns["ci_high"])
        return self._labelled(columns, contrasts)

    def marginal_effects(
        self, X: Any, sample_weight: ArrayLike | None = None, level: float = 0.95
    ) -> pd.DataFrame:
        r"""Average marginal effects: how much each column moves the probability, on average over ``X``.

        For a number this is the mean derivative, :math:`\frac1n \sum_i p_i (1 - p_i) \beta_j` with two classes.
        For a level, or a boolean column, it is the mean change on moving every case from the reference to it.
        A column moves through every term of the ``formula`` that uses it.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n, d)
        sample_weight : array or Series of shape (n,), optional
            The weights of the average. To average over the rows of a weighted fit, they must be given again.
        level : float

        Returns
        -------
        DataFrame
            A row per column or level, with ``effect`` and its Wald test and interval. The effect is on the
            probability of the class that :meth:`summary` models, or of each class if there are more than two.

        Raises
        ------
        ValueError
            If a column of the table is a power, logarithm or product of others. Use ``formula`` for those.

        Examples
        --------
        >>> from course_utils import LogisticModel
        >>> model = LogisticModel().fit([[-1], [0], [1], [2]], [0, 1, 0, 1])
        >>> model.marginal_effects([[0.5]])["effect"].round(3).to_dict()  # p = 1/2: a quarter of the slope
        {'x0': 0.227}
        """
        self._check_fitted()
        self._fit_.check_uncertainty()
        table = as_table(X)
        shared_index({"X": X, "sample_weight": sample_weight})
        if sample_weight is None and table.shape[0] == self._weighted_rows_:
            raise ValueError(
                "The fit had weights, and so must an average over its rows. Pass sample_weight= again."
            )
        with one_blas_thread:
            effects = Effects(self._fit_, self._encoding_, table, read_weights(sample_weight, table.shape[0]))
            check_columns_move_alone(self._encoding_, self._sample_, effects.matrix)
            names, effect, std_err = effects.table()
        two_classes = len(self.classes_) == 2
        shown = [1 - self._baseline_] if two_classes else slice(None)
        effect, std_err = effect[shown].ravel(), std_err[shown].ravel()
        columns = {"effect": effect} | self._fit_.wald_columns(effect, std_err, level)
        title = f"P({self.classes_[shown][0] if two_classes else 'class'})"
        return labelled(columns, self.classes_[shown], names, title)
