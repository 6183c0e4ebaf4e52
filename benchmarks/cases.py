"""The rows of the benchmark: their data, and the objective by which every answer is judged."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

CORRELATION = 0.7  # between neighbouring columns


@dataclass
class Case:
    """``work`` names the job. ``unit`` says that the columns are already standardised, so no peer need do it."""

    work: str
    X: Any
    y: np.ndarray
    unit: bool = False
    lams: np.ndarray = field(default_factory=lambda: np.zeros(1))
    l1_ratio: float = 0.0
    optimum: Any = None
    table: Any = None
    names: Any = None  # of the columns of X, as they are made from the table


def spread(X: Any) -> np.ndarray:
    """Each column's standard deviation, or 1 for a constant."""
    sd = np.sqrt((X * X).mean(axis=0) - X.mean(axis=0) ** 2) if sparse.issparse(X) else X.std(axis=0)
    return np.where(sd > 0, sd, 1)


def objectives(case: Case, coef: np.ndarray, intercept: np.ndarray) -> np.ndarray:
    """The objective at each lambda, written apart from the package."""
    values, sd, a = [], spread(case.X), case.l1_ratio
    coef = np.reshape(coef, (len(case.lams), -1, len(sd)))
    for lam, b, b0 in zip(case.lams, coef, np.reshape(intercept, coef.shape[:2]), strict=True):
        z = case.X @ b.T + b0
        if len(b) == 1:
            loss = np.logaddexp(0, z[:, 0] * (1 - 2 * case.y)).sum()
        else:
            loss = (logsumexp(z, axis=1) - z[np.arange(len(z)), case.y]).sum()
        values.append(loss + lam * (a * np.abs(b * sd).sum() + (1 - a) / 2 * ((b * sd) ** 2).sum()))
    return np.array(values)


def simulated(work: str, n: int, d: int, classes: int, units: str, seed: int) -> Case:
    """Correlated normal columns, of which up to 20 matter to a lasso and all matter otherwise."""
    rng = np.random.default_rng([seed, n, d])
    X = rng.normal(size=(d, n))
    for j in range(1, d):
        X[j] = CORRELATION * X[j - 1] + np.sqrt(1 - CORRELATION**2) * X[j]
    X = np.ascontiguousarray(X.T)
    X -= X.mean(axis=0)
    X /= X.std(axis=0)
    used = rng.permutation(d) < (20 if work == "path" else d)
    z = X @ (1.5 * rng.normal(size=(d, classes)) * used[:, None] / np.sqrt(used.sum()))
    y = (z + rng.normal(size=classes) / 2 + rng.gumbel(size=z.shape)).argmax(axis=1)
    if units == "mixed":
        X += rng.uniform(0, 5, d)
        X *= 10 ** rng.uniform(-2, 4, d)
    return Case(work, X, y, unit=units == "equal")


def sparse_path(seed: int) -> Case:
    """5,000 x 10,000, with 0.2% of entries filled."""
    rng = np.random.default_rng(seed)
    X = sparse.random_array(
        (5_000, 10_000), density=0.002, rng=rng, data_sampler=rng.standard_normal, format="csc"
    )
    z = X @ (2 * rng.normal(size=10_000) * (rng.random(10_000) < 0.05))
    return Case("path", X, (z + rng.logistic(size=5_000) > 0).astype(int))


def real(work: str, name: str) -> Case:
    """A data set, as numbers, with the table it came from."""
    import pandas as pd
    from sklearn.datasets import load_digits

    from course_utils import datasets

    if name == "digits":
        return Case(work, *load_digits(return_X_y=True))
    table, y = datasets.load(name, return_X_y=True)
    text = {column: table[column].astype(str) for column in table.select_dtypes("category")}
    table, pairs = table.assign(**text), {column for column in text if text[column].nunique() == 2}
    parts = [pd.get_dummies(table[[c]], drop_first=c in pairs) if c in text else table[[c]] for c in table]
    numbers = pd.concat(parts, axis=1)
    case = Case(
        work, np.ascontiguousarray(numbers.to_numpy(float)), np.unique(y.astype(str), return_inverse=True)[1]
    )
    if name == "bank_marketing":
        case.table, case.names = table, np.array(numbers.columns, dtype=str)
    return case


def scored(work: str, n: int, seed: int) -> Case:
    """Calibrated probabilities, in ``X``, with their outcomes."""
    rng = np.random.default_rng(seed)
    p = rng.beta(1, 3, n)
    return Case(work, p, (rng.random(n) < p).astype(int))


def _both_units(title: str, work: str, n: int, d: int, classes: int = 2) -> dict[str, Any]:
    return {
        f"{title}, {n:,} x {d:,}, {units} units": lambda seed, units=units: simulated(
            work, n, d, classes, units, seed
        )
        for units in ("equal", "mixed")
    }


ROWS = {
    **_both_units("Standard errors", "mle", 1_000, 20),
    **_both_units("Standard errors", "mle", 500_000, 50),
    **_both_units("Ridge", "ridge", 500_000, 50),
    **_both_units("Ridge", "ridge", 20_000, 500),
    "Lasso path, spam": lambda seed: real("path", "spam"),
    **_both_units("Lasso path", "path", 50_000, 100),
    **_both_units("Lasso path", "path", 200, 5_000),
    "Lasso path, sparse 5,000 x 10,000": sparse_path,
    "Ten-fold lasso, spam": lambda seed: real("cv", "spam"),
    "Multinomial ridge, digits": lambda seed: real("ridge", "digits"),
    **_both_units("Five-class ridge", "ridge", 100_000, 50, 5),
    "Multinomial lasso path, hpc_jobs": lambda seed: real("path", "hpc_jobs"),
    "Table with text: fit": lambda seed: real("table", "bank_marketing"),
    "Table with text: predict": lambda seed: real("predict", "bank_marketing"),
    "Table with text: predict one row": lambda seed: real("one row", "bank_marketing"),
    "Loss curve, 1,000,000": lambda seed: scored("curve", 1_000_000, seed),
    "Tuned threshold, 10,000 x 1,000 resamples": lambda seed: scored("tune", 10_000, seed),
}
