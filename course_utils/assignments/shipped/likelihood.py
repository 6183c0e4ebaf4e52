"""Solutions, inputs and hints for `likelihood`: fitting to a table of counts, and how sure the fit is."""

from collections.abc import Iterator

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator
from scipy.optimize import brentq
from scipy.special import expit, logit

from course_utils.assignments.tasks import Assignment, Task

WRONG_CLASS = "You have modelled the other class. Here p is the probability that a loan goes bad."
SUM = "That is a sum. The task asks for the mean per loan."
PER_ROW = "You have divided by the number of rows, but a row is many loans."
ALIKE = "Your rows count alike, though some hold many more loans."
NO_OFFSET = "The offset is missing from the score."
SMALL = (
    np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]),
    np.array([1, 3, 4]),
    np.array([20, 15, 10]),
)


def table(rng: Generator, rows: int, d: int) -> tuple[Array, Array, Array]:
    """Draw a table in which every row has both outcomes, so that the estimate exists."""
    X = np.column_stack([np.ones(rows), rng.normal(size=(rows, d))])
    total = rng.integers(10, 80, rows)
    bad = rng.binomial(total, expit(X @ rng.uniform(-1, 1, d + 1) - 1)).clip(1, total - 1)
    return X, bad, total


def count_loss(beta: Array, X: Array, bad: Array, total: Array, offset: Array) -> float:
    z = X @ beta + offset
    return (total @ np.logaddexp(0, z) - bad @ z) / total.sum()


def count_gradient(beta: Array, X: Array, bad: Array, total: Array, offset: Array) -> Array:
    return X.T @ (total * expit(X @ beta + offset) - bad) / total.sum()


def points(rng: Generator) -> Iterator[tuple]:
    yield np.array([-2.0, 0.5]), *SMALL, np.array([0.0, 0.0, 0.5])
    for rows, d in ((5, 1), (8, 2), (30, 4)):
        X, bad, total = table(rng, rows, d)
        bad[0], bad[1] = 0, total[1]
        yield rng.normal(size=d + 1), X, bad, total, rng.normal(size=rows)
    yield np.array([-1.0, 1.0]) * rng.uniform(900, 1000), *SMALL, np.zeros(3)


def covariance(beta: Array, X: Array, total: Array, offset: Array | float = 0) -> Array:
    p = expit(X @ beta + offset)
    return np.linalg.inv(X.T * (total * p * (1 - p)) @ X)


def fit_counts(X: Array, bad: Array, total: Array, offset: Array) -> Array:
    beta = np.linalg.lstsq(X, logit((bad + 0.5) / (total + 1)) - offset)[0]
    for _ in range(100):
        step = covariance(beta, X, total, offset) @ count_gradient(beta, X, bad, total, offset) * total.sum()
        if np.abs(step).max() < 1e-10:
            break
        now = count_loss(beta, X, bad, total, offset)
        while count_loss(beta - step, X, bad, total, offset) > now + 1e-13:
            step /= 2
        beta = beta - step
    return beta


def tables(rng: Generator) -> Iterator[tuple]:
    yield *SMALL, np.array([0.0, 0.0, 0.5])
    for rows, d in ((8, 1), (12, 2), (40, 4)):
        yield *table(rng, rows, d), rng.uniform(-0.5, 0.5, rows)


def profile_interval(X: Array, bad: Array, total: Array, j: int, drop: float, refit: bool = True) -> list:
    none = np.zeros(len(X))
    best, others = fit_counts(X, bad, total, none), np.delete(X, j, axis=1)

    def excess(value: float) -> float:
        rest = fit_counts(others, bad, total, value * X[:, j]) if refit else np.delete(best, j)
        rise = count_loss(rest, others, bad, total, value * X[:, j]) - count_loss(best, X, bad, total, none)
        return total.sum() * rise - drop

    reach = 4 * wald_interval(X, bad, total, j, drop, centred=True)[1]
    return [brentq(excess, best[j] - reach, best[j]), brentq(excess, best[j], best[j] + reach)]


def wald_interval(X: Array, bad: Array, total: Array, j: int, drop: float, centred: bool = False) -> Array:
    best = fit_counts(X, bad, total, np.zeros(len(X)))
    half = np.sqrt(2 * drop * covariance(best, X, total)[j, j])
    return np.array([-half, half]) + (0 if centred else best[j])


def profiles(rng: Generator) -> Iterator[tuple]:
    yield *SMALL, 1, 1.92
    # Harder on Newton's method than the random tables, so that a fragile answer fails in practice too.
    wide = np.column_stack([np.ones(4), [-4.0, -1.0, 1.0, 4.0]])
    yield wide, np.array([1, 3, 8, 15]), np.full(4, 20), 1, 1.92
    for rows, d, j in ((8, 1, 0), (12, 2, 1), (12, 3, 3)):
        X = np.column_stack([np.ones(rows), rng.uniform(-1, 1, (rows, d))])
        total = rng.integers(40, 80, rows)
        bad = rng.binomial(total, expit(X @ rng.uniform(-0.5, 0.5, d + 1))).clip(1, total - 1)
        yield X, bad, total, j, rng.uniform(1, 3)


def cut_off(beta: Array, cov: Array, x: Array, j: int, t: float) -> list[float]:
    at = x.copy()
    at[j] += (logit(t) - x @ beta) / beta[j]
    return [at[j], np.sqrt(at @ cov @ at) / abs(beta[j])]


def fits(rng: Generator) -> Iterator[tuple]:
    yield np.array([-4.0, 0.2]), np.array([[0.04, -0.002], [-0.002, 0.0004]]), np.array([1.0, 3.0]), 1, 0.1
    for d, sign in ((1, 1), (2, -1), (3, 1), (3, -1)):
        root, x = rng.normal(size=(d + 1, d + 3)) / 10, np.append(1, rng.normal(size=d))
        beta = np.append(rng.normal(), sign * rng.uniform(0.3, 1.5, d))
        yield beta, root @ root.T, x, int(rng.integers(1, d + 1)), rng.uniform(0.05, 0.4)


assignment = Assignment(
    "likelihood",
    [
        Task(
            count_loss,
            points,
            {
                SUM: lambda b, X, bad, n, o: count_loss(b, X, bad, n, o) * n.sum(),
                PER_ROW: lambda b, X, bad, n, o: count_loss(b, X, bad, n, o) * n.mean(),
                "Check the sign: a loss is minus the log-likelihood.": lambda *args: -count_loss(*args),
                WRONG_CLASS: lambda b, X, bad, n, o: count_loss(b, X, n - bad, n, o),
                NO_OFFSET: lambda b, X, bad, n, o: count_loss(b, X, bad, n, 0 * o),
                ALIKE: lambda b, X, bad, n, o: count_loss(b, X, bad / n, n / n, o),
            },
            points=2,
            from_scratch=True,
        ),
        Task(
            count_gradient,
            points,
            {
                SUM: lambda b, X, bad, n, o: count_gradient(b, X, bad, n, o) * n.sum(),
                PER_ROW: lambda b, X, bad, n, o: count_gradient(b, X, bad, n, o) * n.mean(),
                "Check the sign: the gradient points to where the loss rises.": lambda *args: (
                    -count_gradient(*args)
                ),
                WRONG_CLASS: lambda b, X, bad, n, o: count_gradient(b, X, n - bad, n, o),
                NO_OFFSET: lambda b, X, bad, n, o: count_gradient(b, X, bad, n, 0 * o),
                ALIKE: lambda b, X, bad, n, o: count_gradient(b, X, bad / n, n / n, o),
            },
            points=2,
            from_scratch=True,
            tolerance=1e-5,
        ),
        Task(
            fit_counts,
            tables,
            {
                WRONG_CLASS: lambda X, bad, n, o: fit_counts(X, n - bad, n, o),
                NO_OFFSET: lambda X, bad, n, o: fit_counts(X, bad, n, 0 * o),
                ALIKE: lambda X, bad, n, o: fit_counts(X, bad / n, n / n, o),
            },
            points=3,
            from_scratch=True,
            tolerance=2e-3,
        ),
        Task(
            profile_interval,
            profiles,
            {
                "That is the Wald interval, which takes the log-likelihood to be a parabola.": wald_interval,
                "When one coefficient is held at a new value, the others must be fitted again.": (
                    lambda X, bad, n, j, drop: profile_interval(X, bad, n, j, drop, refit=False)
                ),
                "`drop` is a fall in the log-likelihood itself, not in twice it.": (
                    lambda X, bad, n, j, drop: profile_interval(X, bad, n, j, drop / 2)
                ),
            },
            points=3,
            from_scratch=True,
            tolerance=2e-3,
        ),
        Task(
            cut_off,
            fits,
            {
                "t is a probability, and the score is not.": lambda b, cov, x, j, t: cut_off(
                    b, cov, x, j, expit(t)
                ),
                WRONG_CLASS: lambda b, cov, x, j, t: cut_off(b, cov, x, j, 1 - t),
                "The estimates are correlated: use all of `cov`.": lambda b, cov, x, j, t: cut_off(
                    b, np.diag(np.diag(cov)), x, j, t
                ),
                "That is a variance, not a standard error.": lambda *args: np.power(cut_off(*args), [1, 2]),
            },
            points=2,
            tolerance=1e-4,
        ),
    ],
)
