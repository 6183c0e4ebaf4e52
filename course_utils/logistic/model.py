"""The estimator, and the inference that only a fit without a penalty supports."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import pandas as pd
from numpy.typing import ArrayLike

from ..arguments import WeightType, check_flags, check_number, shared_index
from .fitted_model import FittedModel
from .inference.intervals import probability_interval
from .solver.newton import MAX_ITER
from .solver.penalised import fit_penalised
from .solver.threads import one_blas_thread
from .tables.training_set import read_training_set
from .unpenalised.firth import fit_firth
from .unpenalised.maximum_likelihood import fit_maximum_likelihood

SMALLEST_TOL = 1e-20  # the square of an error of 1e-10 in the coefficients


@dataclass(repr=False, eq=False)  # it writes __init__; scikit-learn does the printing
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
    formula : str, optional
        A right-hand side on the columns of ``X``, such as ``"bs(age, df=4) * sex + np.log(income)"``. It may use
        splines, transforms, interactions and ``C(town, contr.treatment('York'))`` for a reference level.
    weight_type : {"counts", "sampling"}, optional
        What a ``sample_weight`` of 3 means: three separate cases, or one case that stands for three. The fit is
        the same, but standard errors, tests and intervals need to know. ``"sampling"`` gives sandwich errors,
        even without weights.
    standardize : bool
        Penalise the slopes of number columns scaled to a standard deviation of 1, so that units do not matter.
        Every level and boolean is scaled as if half the cases had it, so that a rare one is shrunk the most.
        Coefficients are reported in the columns' own units either way.
    fit_intercept : bool
        Without an intercept, columns keep as many levels as it takes for their order not to matter.
    firth : bool
        Use Firth's estimate, which is finite even under separation. For two classes and ``lam=0``. The model
        keeps a copy of its data, for the profile intervals.
    tol : float, optional
        The last step is the one that finds the objective within this fraction of its minimum. By default 1e-14
        for up to 10,000 entries in ``X``, rising to 1e-8 for a million. A fit without a penalty always goes on
        to 1e-14, for the sake of its standard errors.
    max_iter : int
        The most Newton steps in one search. A lasso on many columns, or Firth's fit, may make several searches.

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
        column loses its first level if ``lam=0`` or, outside an interaction, if it has only two.
    log_likelihood_ : float
        Without the penalty.
    aic_ : float
        :math:`2k - 2\ell` for :math:`k` free coefficients. Only after a maximum-likelihood fit to
        independent cases.
    n_iter_ : int
        The Newton steps taken.

    Examples
    --------
    >>> from course_utils import LogisticModel, datasets
    >>> X, y = datasets.load("credit_default", return_X_y=True)
    >>> model = LogisticModel().fit(X[["balance", "student"]], y)
    >>> model.summary()[["coef", "std_err"]].round(4)  # doctest: +NORMALIZE_WHITESPACE
    yes vs no        coef  std_err
    term
    intercept    -10.7495   0.3692
    balance        0.0057   0.0002
    student[yes]  -0.7149   0.1475
    """

    lam: float = 0.0
    l1_ratio: float = 0.0
    _: KW_ONLY
    formula: str | None = None
    weight_type: WeightType = None
    standardize: bool = True
    fit_intercept: bool = True
    firth: bool = False
    tol: float | None = None
    max_iter: int = MAX_ITER

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n, d)
            Text and category columns of a DataFrame become indicators.
        y : array or Series of shape (n,)
            Class labels. A Series must have the same index as a DataFrame ``X``.
        sample_weight : array or Series of shape (n,), optional
            How many cases each row stands for. See ``weight_type``.
        groups : array or Series of shape (n,), optional
            Labels for rows that are not independent, such as one patient's visits. Standard errors are then
            clustered by group. With fewer than 30 groups, tests and intervals use Student's t.

        Raises
        ------
        SeparationError, CollinearityError
            If ``lam=0`` and the likelihood has no single maximum.
        ConvergenceError
            If the solver cannot reach the optimum.
        """
        self._forget()
        self._check_settings()
        penalised, max_iter = self.lam > 0, int(self.max_iter)
        data = read_training_set(
            X, y, sample_weight, penalised, groups, self.weight_type, self.formula, self.fit_intercept
        )
        if self.firth and (penalised or len(data.classes) > 2):
            raise ValueError("firth=True needs two classes and lam=0. Otherwise use lam > 0 alone.")
        with one_blas_thread:
            loss, inverse = data.log_loss(self.standardize), None
            if penalised:
                optimum = fit_penalised(loss, self.lam, self.l1_ratio, self.tol, max_iter)
            elif self.firth:
                optimum, inverse = fit_firth(data, loss, self.tol, max_iter)
            else:
                optimum, inverse = fit_maximum_likelihood(data, loss, self.tol, max_iter)
            self._store(data, loss, optimum, lasso=penalised and self.l1_ratio > 0)
            if inverse is not None:
                self._fit_.add_uncertainty(data, loss, optimum, inverse, self.firth)
        if self._fit_.n_free is not None and not self.firth:
            self.aic_ = 2 * self._fit_.n_free - 2 * self.log_likelihood_
        return self

    def _check_settings(self) -> None:
        check_number("lam", self.lam, 0)
        check_number("l1_ratio", self.l1_ratio, 0, 1)
        check_number("max_iter", self.max_iter, 1)
        if self.tol is not None:
            check_number("tol", self.tol, SMALLEST_TOL, 1)
        check_flags(standardize=self.standardize, fit_intercept=self.fit_intercept, firth=self.firth)

    def _check_covariance(self) -> None:
        self._check_fitted()
        self._fit_.check_uncertainty()
        if self._fit_.covariance is None:
            raise ValueError(
                "A penalised fit has no standard errors. Refit with lam=0, or use the bootstrap."
            )

    def covariance(self, baseline: Any = None) -> pd.DataFrame:
        r"""The covariance of the coefficients, :math:`\mathbf{H}^{-1}` or a sandwich, labelled like :meth:`summary`."""
        self._check_covariance()
        contrasts = self._contrasts(baseline)
        index = self._labelled({"coef": contrasts(self._fit_.beta)[0]}, contrasts).index
        return pd.DataFrame(contrasts.covariance(), index, index)

    def predict_interval(self, X: Any, level: float = 0.95, *, outcome: Any = None) -> pd.DataFrame:
        r"""A probability with its confidence interval, :math:`\sigma(\hat z \pm 1.96 \, \mathrm{se}(\hat z))`.

        After Firth's fit the interval comes from the profile, at the cost of two searches for each distinct row.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n, d)
        level : float
        outcome : class label, optional
            Whose probability: by default the class that :meth:`summary` models. Required with more than two.

        Returns
        -------
        DataFrame
            A row per case, and the columns ``p``, ``ci_low`` and ``ci_high``.

        Examples
        --------
        >>> from course_utils import LogisticModel
        >>> model = LogisticModel().fit([[-1], [0], [1], [2]], [0, 1, 0, 1])
        >>> model.predict_interval([[0.5]]).round(2).to_dict("records")
        [{'p': 0.5, 'ci_low': 0.1, 'ci_high': 0.9}]
        """
        self._check_covariance()
        default = outcome is None and len(self.classes_) == 2
        k = 1 - self._baseline_ if default else self._position(outcome, "outcome")
        columns = probability_interval(self._fit_, self._matrix(X), k, level)
        return pd.DataFrame(columns, shared_index({"X": X})).rename_axis(columns=f"P({self.classes_[k]})")
