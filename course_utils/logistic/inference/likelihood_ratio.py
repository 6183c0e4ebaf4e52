"""Testing whether a model's extra terms matter."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import linalg
from scipy.special import chdtrc
from sklearn.utils.validation import check_is_fitted

from ...arguments import listing
from ..solver.block import dense
from ..solver.stored_hessian import TINY
from ..solver.threads import one_blas_thread
from .profile import Profile

if TYPE_CHECKING:
    from ..model import LogisticModel

ROUNDING = 1e-9  # relative, in a log-likelihood or a total of weights
NESTING = 1e-6  # the share of a column's length that a larger model may fail to reproduce, through rounding
NOT_NESTED = "The first model must be a special case of the second, with fewer coefficients."


class LikelihoodRatioTest(NamedTuple):
    """The statistic, its degrees of freedom and its p-value."""

    statistic: float
    df: int
    p_value: float


def likelihood_ratio_test(
    smaller: "LogisticModel", larger: "LogisticModel", *, assume_nested: bool = False
) -> LikelihoodRatioTest:
    r"""Test whether the extra terms of ``larger`` matter: :math:`2(\ell_1 - \ell_0)` against :math:`\chi^2`.

    For Firth's fits, both likelihoods carry the penalty of the larger model, as Heinze and Schemper (2002) do.

    Parameters
    ----------
    smaller, larger : LogisticModel
        Two maximum-likelihood fits, or two of Firth's, to the same independent cases. The first is a special
        case of the second.
    assume_nested : bool
        Allow ``smaller`` to use a column that ``larger`` lacks, such as the sum of two that it has, or the same
        rows in another order.

    Examples
    --------
    >>> from course_utils import LogisticModel, datasets, likelihood_ratio_test
    >>> X, y = datasets.load("credit_default", return_X_y=True)
    >>> test = likelihood_ratio_test(LogisticModel().fit(X[["balance"]], y), LogisticModel().fit(X, y))
    >>> round(test.statistic, 1), test.df
    (24.9, 2)
    """
    for model in (smaller, larger):
        check_is_fitted(model)
        model._fit_.check_uncertainty()
        if model._fit_.n_free is None:
            raise ValueError(
                "The likelihood-ratio test needs maximum-likelihood fits or Firth's, with lam=0, to independent "
                "cases. With groups or sampling weights, use the tests in summary()."
            )
    small, large = smaller._fit_, larger._fit_
    assert small.n_free is not None and small.class_totals is not None
    assert large.n_free is not None and large.class_totals is not None
    same_classes = np.array_equal(smaller.classes_, larger.classes_)
    if not (same_classes and np.allclose(small.class_totals, large.class_totals, ROUNDING)):
        raise ValueError("The two models were fitted to different cases. Fit both to the same rows.")
    if (df := large.n_free - small.n_free) <= 0:
        raise ValueError(NOT_NESTED)
    if small.profile and large.profile:
        with one_blas_thread:
            statistic = large.profile.statistic(_constraints(small.profile, large.profile))
    elif small.profile or large.profile:
        raise ValueError("Only one of the models has firth=True. Fit both the same way.")
    else:
        statistic = 2 * (larger.log_likelihood_ - smaller.log_likelihood_)
        if statistic < ROUNDING * larger.log_likelihood_:
            raise ValueError(NOT_NESTED)
        if not assume_nested:
            _check_nested(smaller, larger)
    statistic = max(float(statistic), 0.0)
    return LikelihoodRatioTest(statistic, df, float(chdtrc(df, statistic)))


def _check_nested(smaller: "LogisticModel", larger: "LogisticModel") -> None:
    """Refuse models that their columns' names, or a sample of their rows, show not to be nested."""
    small, large = smaller._encoding_, larger._encoding_
    advice = "Compare their aic_, or pass assume_nested=True if you know that they are."
    if small.named and large.named and (extra := [name for name in small.inputs if name not in large.inputs]):
        raise ValueError(f"Only the smaller model has {listing(extra)}, so the two are not nested. {advice}")
    rows = smaller._sample_.rows, larger._sample_.rows
    if rows[0] is not None and rows[1] is not None and rows[0].shape[0] == rows[1].shape[0]:
        A, B = (dense(part).astype(float) for part in rows)
        if large.intercept:
            A, B = A - A[0], B - B[0]  # which also removes any large offset
        if _combinations(A, B) is None:
            raise ValueError(
                f"The two models are not nested, or their rows are in different orders. {advice}"
            )


def _combinations(A: np.ndarray, B: np.ndarray) -> np.ndarray | None:
    """The matrix M for which B M = A, or None if the columns of A are not combinations of those of B."""
    lengths = np.linalg.norm(B, axis=0) + TINY
    M = np.linalg.lstsq(B / lengths, A)[0] / lengths[:, None]
    return M if (np.linalg.norm(B @ M - A, axis=0) <= NESTING * np.linalg.norm(A, axis=0)).all() else None


def _constraints(smaller: Profile, larger: Profile) -> np.ndarray:
    """The matrix C for which ``C @ beta = 0`` restricts the larger model to the smaller."""

    def columns(profile: Profile) -> np.ndarray:
        """The design with its column of ones, for the movable coefficients, at unit length."""
        loss = profile.loss
        A = loss.design.scores(np.diag(1 / loss.length))
        return A[loss.movable[0]].T

    if not np.array_equal(smaller.loss.y, larger.loss.y):
        raise ValueError(
            "The two models were fitted to different cases. Fit both to the same rows, in one order."
        )
    small, large = columns(smaller), columns(larger)
    if (combinations := _combinations(small, large)) is None:
        raise ValueError(f"The two models are not nested. {NOT_NESTED}")
    C = np.zeros((large.shape[1] - small.shape[1], larger.beta.size))
    C[:, larger.loss.movable[0]] = linalg.null_space(combinations.T).T
    return C * larger.loss.length
