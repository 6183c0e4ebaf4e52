"""The estimator, and the inference that only a fit without a penalty supports."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc
from sklearn.utils.validation import check_is_fitted

from . import inference
from .base import FittedModel
from .data import check_flags, check_number, prepare, row_labels
from .errors import listing
from .mle import fit_unpenalised
from .objective import Problem
from .path import MAX_ITER, fit_penalised
from .threads import one_blas_thread


class LogisticModel(FittedModel):
    r"""Logistic regression for two or more classes, by maximum likelihood or with a penalty.

    It minimises

    .. math:: \sum_i w_i \, \text{log-loss}_i
              + \lambda \Big( \alpha \|\boldsymbol\beta\|_1 + \frac{1 - \alpha}{2} \|\boldsymbol\beta\|_2^2 \Big),

    leaving the intercept unpenalised. It returns the optimum or raises an error that says why it cannot.

    Parameters
    ----------
    lam : float
        :math:`\lambda`: scikit-learn's ``1 / C``, or ``n`` times glmnet's lambda. With 0 the fit is the
        maximum-likelihood estimate, and is limited to 5,000 coefficients.
    l1_ratio : float
        :math:`\alpha`: 0 for ridge, 1 for the lasso, and between them the elastic net.
    standardize : bool
        Penalise the slopes of columns scaled to a standard deviation of 1, so that units do not matter.
        Coefficients are reported in the columns' own units either way.
    fit_intercept : bool
        Without an intercept, columns keep as many levels as it takes for their order not to matter.
    firth : bool
        Use Firth's estimate, which is finite even under separation. For two classes and ``lam=0``.
    tol : float, optional
        The last step is the one that finds the objective within this fraction of its minimum. By default 1e-14
        for up to 10,000 entries in ``X``, rising to 1e-8 for ten million. A fit without a penalty always goes on
        to 1e-14, for the sake of its standard errors.
    max_iter : int
        The most Newton steps to take at one lambda.

    Attributes
    ----------
    classes_ : ndarray of shape (K,)
        The labels, sorted.
    coef_ : ndarray of shape (1, d) or (K, d)
        With two classes, for the log-odds of ``classes_[1]``. With more, each column sums to zero unless there
        is an L1 penalty.
    intercept_ : ndarray of shape (1,) or (K,)
        With more than two classes they sum to zero.
    terms_ : ndarray of shape (d,)
        The names of the columns of ``coef_``, such as ``"age"`` and ``"housing[rent]"``. A text or category
        column loses its first level if ``lam=0`` or it has only two.
    log_likelihood_ : float
        Without the penalty.
    aic_ : float
        :math:`2k - 2\ell` for :math:`k` free coefficients. Only after a maximum-likelihood fit.
    n_iter_ : int
        The Newton steps taken.

    Examples
    --------
    >>> from course_utils import datasets
    >>> X, y = datasets.load("credit_default", return_X_y=True)
    >>> model = LogisticModel().fit(X[["balance", "student"]], y)
    >>> model.summary()[["coef", "std_err"]].round(4)  # doctest: +NORMALIZE_WHITESPACE
    yes vs no        coef  std_err
    term
    intercept    -10.7495   0.3692
    balance        0.0057   0.0002
    student[yes]  -0.7149   0.1475
    """

    def __init__(
        self,
        lam: float = 0.0,
        l1_ratio: float = 0.0,
        *,
        standardize: bool = True,
        fit_intercept: bool = True,
        firth: bool = False,
        tol: float | None = None,
        max_iter: int = MAX_ITER,
    ) -> None:
        self.lam = lam
        self.l1_ratio = l1_ratio
        self.standardize = standardize
        self.fit_intercept = fit_intercept
        self.firth = firth
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n, d)
            Text and category columns of a DataFrame become indicators.
        y : array or Series of shape (n,)
            Class labels. A Series must have the same index as a DataFrame ``X``.
        sample_weight : array or Series of shape (n,), optional
            How many cases each row stands for.

        Raises
        ------
        SeparationError, CollinearityError
            If ``lam=0`` and the likelihood has no single maximum.
        ConvergenceError
            If ``max_iter`` steps do not reach the optimum.
        """
        self._forget()
        check_number("lam", self.lam, 0)
        check_number("l1_ratio", self.l1_ratio, 0, 1)
        if self.tol is not None:
            check_number("tol", self.tol, 1e-20, 1)
        check_flags(standardize=self.standardize, fit_intercept=self.fit_intercept, firth=self.firth)
        check_number("max_iter", self.max_iter, 1)
        penalised, max_iter, covariance = self.lam > 0, int(self.max_iter), None
        data = prepare(X, y, sample_weight, penalised, self.fit_intercept)
        if self.firth and (penalised or len(data.classes) > 2):
            raise ValueError("firth=True needs two classes and lam=0. Otherwise use lam > 0 alone.")
        with one_blas_thread():
            problem = Problem.of(
                data.X,
                data.y,
                data.w,
                penalised=penalised,
                standardize=self.standardize,
                intercept=self.fit_intercept,
            )
            if penalised:
                beta, loss, self.n_iter_ = fit_penalised(problem, self.lam, self.l1_ratio, self.tol, max_iter)
            else:
                beta, loss, covariance, self.n_iter_ = fit_unpenalised(
                    problem, data.encoding, firth=self.firth, tol=self.tol, max_iter=max_iter
                )
        self._store(data, problem, beta, loss, covariance, self.l1_ratio * penalised)
        if not (penalised or self.firth):
            self._n_free_, self._totals_ = int(problem.movable.sum()), np.bincount(data.y, data.w)
            self.aic_ = 2 * self._n_free_ - 2 * self.log_likelihood_
        return self

    def _check_unpenalised(self) -> None:
        check_is_fitted(self)
        if self._fit_.covariance is None:
            raise ValueError(
                "A penalised fit has no standard errors. Refit with lam=0, or use the bootstrap."
            )

    def covariance(self, baseline: Any = None) -> pd.DataFrame:
        r"""The covariance :math:`\mathbf{H}^{-1}` of the coefficients, labelled like the rows of :meth:`summary`."""
        self._check_unpenalised()
        index = self.summary(baseline).index
        return pd.DataFrame(self._contrasts(baseline)[1], index, index)

    def predict_interval(self, X: Any, level: float = 0.95, *, outcome: Any = None) -> pd.DataFrame:
        r"""A probability with its confidence interval, :math:`\sigma(\hat z \pm 1.96 \, \mathrm{se}(\hat z))`.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n, d)
        level : float
        outcome : class label, default ``classes_[1]``
            Whose probability. Required with more than two classes.

        Returns
        -------
        DataFrame
            A row per case, and the columns ``p``, ``ci_low`` and ``ci_high``.

        Examples
        --------
        >>> model = LogisticModel().fit([[-1], [0], [1], [2]], [0, 1, 0, 1])
        >>> model.predict_interval([[0.5]]).round(2).to_dict("records")
        [{'p': 0.5, 'ci_low': 0.1, 'ci_high': 0.9}]
        """
        self._check_unpenalised()
        k = 1 if outcome is None and len(self.classes_) == 2 else self._position(outcome, "outcome")
        columns = inference.probability_interval(self._fit_, self._matrix(X), k, level)
        return pd.DataFrame(columns, row_labels(X)).rename_axis(columns=f"P({self.classes_[k]})")


class LikelihoodRatioTest(NamedTuple):
    """The statistic, its degrees of freedom and its p-value."""

    statistic: float
    df: int
    p_value: float


def likelihood_ratio_test(
    smaller: LogisticModel, larger: LogisticModel, *, assume_nested: bool = False
) -> LikelihoodRatioTest:
    r"""Test whether the extra terms of ``larger`` matter: :math:`2(\ell_1 - \ell_0)` against :math:`\chi^2`.

    Parameters
    ----------
    smaller, larger : LogisticModel
        Maximum-likelihood fits to the same cases, the first a special case of the second.
    assume_nested : bool
        Allow ``smaller`` to have a column that ``larger`` lacks, such as the sum of two that it has. Arrays have
        no names to check, so there the nesting is always the caller's word.

    Examples
    --------
    >>> from course_utils import datasets
    >>> X, y = datasets.load("credit_default", return_X_y=True)
    >>> test = likelihood_ratio_test(LogisticModel().fit(X[["balance"]], y), LogisticModel().fit(X, y))
    >>> round(test.statistic, 1), test.df
    (24.9, 2)
    """
    for model in (smaller, larger):
        check_is_fitted(model)
        if not hasattr(model, "aic_"):
            raise ValueError(
                "The likelihood-ratio test needs maximum-likelihood fits: lam=0 and firth=False."
            )
    if not (
        np.array_equal(smaller.classes_, larger.classes_)
        and np.allclose(smaller._totals_, larger._totals_, 1e-12)
    ):
        raise ValueError("The two models were fitted to different cases. Fit both to the same rows.")
    names = [{column.name for column in model._encoding_.columns} for model in (smaller, larger)]
    df, statistic = larger._n_free_ - smaller._n_free_, 2 * (larger.log_likelihood_ - smaller.log_likelihood_)
    if df <= 0 or statistic < 1e-9 * larger.log_likelihood_:
        raise ValueError("The first model must be a special case of the second, with fewer coefficients.")
    if (
        smaller._encoding_.named
        and larger._encoding_.named
        and not assume_nested
        and (extra := names[0] - names[1])
    ):
        raise ValueError(
            f"Only the smaller model has {listing(sorted(extra, key=str))}, so the two are not nested. Compare their "
            "aic_, or pass assume_nested=True if those columns are combinations of the larger model's."
        )
    return LikelihoodRatioTest(max(statistic, 0.0), df, float(chdtrc(df, max(statistic, 0.0))))
