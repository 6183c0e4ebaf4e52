"""The fitted coefficients with their uncertainty, and the tables that show them."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from ...arguments import check_level
from ..likelihood import per_class
from ..solver.block import Matrix
from ..solver.design import Design
from ..solver.newton import Optimum
from ..solver.objective import LogLoss
from ..tables.training_set import TrainingSet
from .covariance import robust_covariance, why_no_errors
from .profile import Profile


@dataclass
class Coefficients:
    """``beta`` has a row per class, and applies to the design's columns less ``shift``."""

    beta: np.ndarray
    shift: np.ndarray
    covariance: np.ndarray | None = None  # of beta.ravel(); a penalised fit has none
    df: int | None = None  # of Student's t, where that replaces the normal distribution
    profile: Profile | None = None  # after Firth's fit
    refusal: str | None = None  # why this fit cannot say how sure it is
    n_free: int | None = None  # the number of coefficients, if the likelihood can be compared with another
    class_totals: np.ndarray | None = None  # by which to tell that the other fit had the same cases

    def add_uncertainty(
        self, data: TrainingSet, loss: LogLoss, optimum: Optimum, inverse: np.ndarray, firth: bool
    ) -> None:
        """Keep what an unpenalised fit's tests and intervals need, given the ``inverse`` of its Hessian."""
        self.refusal = why_no_errors(data, firth)
        if self.refusal:
            return
        (movable,) = per_class(loss.movable).ravel().nonzero()
        if data.has_likelihood:
            covariance, self.n_free, self.class_totals = inverse, len(movable), np.bincount(data.y, data.w)
        else:
            covariance, self.df = robust_covariance(data, loss, optimum.last.z, inverse)
        self.covariance = np.zeros((self.beta.size, self.beta.size))
        self.covariance[movable[:, None], movable] = covariance
        if firth:
            second_class = slice(self.beta.shape[1], None)
            self.profile = Profile(loss, optimum.beta, self.covariance[second_class, second_class])

    def design(self, X: Matrix, w: np.ndarray) -> Design:
        """New rows, shifted as the training rows were."""
        return Design(X, w).shifted(self.shift)

    def check_uncertainty(self) -> None:
        """Refuse to go on if the standard errors would be wrong."""
        if self.refusal is not None:
            raise ValueError(self.refusal)

    def critical_value(self, level: float) -> float:
        """How many standard errors an interval reaches to each side."""
        check_level(level)
        return ndtri((1 + level) / 2) if self.df is None else stdtrit(self.df, (1 + level) / 2)

    def wald_columns(self, estimate: np.ndarray, std_err: np.ndarray, level: float) -> dict[str, np.ndarray]:
        """The tests against zero, and the intervals, of estimates that are roughly normal."""
        reach = self.critical_value(level) * std_err
        z = estimate / np.where(std_err > 0, std_err, np.nan)
        tail = ndtr(-np.abs(z)) if self.df is None else stdtr(self.df, -np.abs(z))
        return {
            "std_err": std_err,
            "z": z,
            "p_value": 2 * tail,
            "ci_low": estimate - reach,
            "ci_high": estimate + reach,
        }


def labelled(
    columns: dict[str, np.ndarray], classes: np.ndarray, terms: list[str], title: str
) -> pd.DataFrame:
    """A table with a row per term, or per class and term if there are several classes."""
    index = _index(tuple(terms)).rename("term")
    if len(classes) > 1:
        index = pd.MultiIndex.from_product([classes, terms], names=["class", "term"])
    header = _index(tuple(columns)).rename(title)
    return pd.DataFrame(np.array(list(columns.values())).T, index, header, copy=False)


@lru_cache(maxsize=8)
def _index(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)  # making one takes pandas longer than a Newton step on a small table
