"""Solutions, inputs and hints for `multinomial`: softmax from incomplete labels, and a crowded queue."""

from collections.abc import Iterator

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from course_utils.assignments.tasks import Assignment, Task

INTERCEPT = "You have penalised the intercepts."
MEAN = "The log-losses are summed here, not averaged."
SPLIT = (
    "You have shared the job equally among its possible classes. Does the model think them equally likely?"
)
TRANSPOSED = "The costs have changed places. Rows of `loss` are outcomes, and columns are actions."
POSSIBLE = np.array([[True, False, False], [False, True, True], [False, False, True], [False, True, False]])
SMALL = np.array([[1.0, -1.0], [1.0, 0.5], [1.0, 2.0], [1.0, 0.0]]), POSSIBLE
COSTS = np.array([[0.0, 1.0, 1.0], [2.0, 0.0, 1.0], [10.0, 5.0, 0.0]])


def log(rng: Generator, n: int, d: int, K: int) -> tuple[Array, Array]:
    """Draw jobs, of which a quarter have a second possible class. Each class is also seen for certain."""
    X = np.column_stack([np.ones(n), rng.normal(size=(n, d))])
    y = (X @ rng.normal(0, 0.7, (d + 1, K)) + rng.gumbel(size=(n, K))).argmax(axis=1)
    y[: 2 * K] = np.arange(2 * K) % K
    possible = np.eye(K, dtype=bool)[y]
    vague = np.arange(n - n // 4, n)
    possible[vague, (y[vague] + 1) % K] = True
    return X, possible


def set_log_proba(Z: Array, possible: Array) -> Array:
    return logsumexp(np.where(possible, Z, -np.inf), axis=1) - logsumexp(Z, axis=1)


def scores(rng: Generator) -> Iterator[tuple]:
    yield np.array([[0.0, 1.0, 2.0], [1.0, 0.0, -1.0]]), POSSIBLE[:2]
    for K in (3, 4, 5):
        yield rng.normal(0, 2, (12, K)), log(rng, 12, 1, K)[1]
    yield np.array([[-1.0, 0.0, 1.0], [1.0, -1.0, -1.0]]) * rng.uniform(900, 1000), POSSIBLE[:2]


def set_objective(B: Array, X: Array, possible: Array, lam: float) -> float:
    return -set_log_proba(X @ B, possible).sum() + lam / 2 * np.sum(B[1:] ** 2)


def set_gradient(B: Array, X: Array, possible: Array, lam: float) -> Array:
    Z = X @ B
    penalty = lam * np.vstack([np.zeros_like(B[0]), B[1:]])
    return X.T @ (softmax(Z, axis=1) - softmax(np.where(possible, Z, -np.inf), axis=1)) + penalty


def points(rng: Generator) -> Iterator[tuple]:
    yield np.array([[0.5, 0.0, -1.0], [-1.0, 0.5, 2.0]]), *SMALL, 2.0
    for d, K in ((1, 3), (3, 4), (2, 5)):
        yield rng.normal(size=(d + 1, K)), *log(rng, 16, d, K), rng.uniform(0.5, 5)


def fit_sets(X: Array, possible: Array, lam: float, on_intercept: float = 0) -> Array:
    def objective(flat: Array) -> tuple[float, Array]:
        B = flat.reshape(X.shape[1], -1)
        gradient = set_gradient(B, X, possible, lam)
        gradient[0] += on_intercept * B[0]
        return set_objective(B, X, possible, lam) + on_intercept / 2 * B[0] @ B[0], gradient.ravel()

    B = minimize(objective, np.zeros(X.shape[1] * possible.shape[1]), jac=True).x.reshape(X.shape[1], -1)
    return B - B[:, -1:]


def logs(rng: Generator) -> Iterator[tuple]:
    yield np.vstack([SMALL[0], [1.0, 1.5]]), POSSIBLE[[0, 1, 2, 3, 2]], 1.0
    for n, d, K in ((40, 1, 3), (80, 2, 4), (80, 3, 3)):
        yield *log(rng, n, d, K), rng.uniform(1, 5)


def queue_toll(P: Array, loss: Array, queue: int, capacity: int) -> float:
    risk = P @ loss
    advantage = np.delete(risk, queue, axis=1).min(axis=1) - risk[:, queue]
    return max(0, np.sort(advantage)[::-1][capacity]) if capacity < len(P) else 0


def crowds(rng: Generator) -> Iterator[tuple]:
    yield np.array([[0.1, 0.1, 0.8], [0.2, 0.4, 0.4], [0.5, 0.2, 0.3], [0.9, 0.1, 0.0]]), COSTS, 2, 1
    for K, capacity in ((3, 0), (3, 2), (4, 3), (4, 5), (3, 29), (4, 30)):
        loss = (np.tril(rng.uniform(2, 10, (K, K)), -1) + np.triu(np.ones((K, K)), 1))[:, ::-1]
        yield rng.dirichlet(np.ones(K) / 2, 30), loss, int(rng.integers(2)), capacity


assignment = Assignment(
    "multinomial",
    [
        Task(
            set_log_proba,
            scores,
            {
                "The probabilities of alternatives add. Their logarithms do not.": lambda Z, S: (
                    S * (Z - logsumexp(Z, axis=1, keepdims=True))
                ).sum(axis=1),
                "A score of 0 does not rule a class out. Which score gives probability 0?": lambda Z, S: (
                    logsumexp(Z * S, axis=1) - logsumexp(Z, axis=1)
                ),
                "That is the probability, not its logarithm.": lambda Z, S: np.exp(set_log_proba(Z, S)),
                "You have used the classes that are ruled out.": lambda Z, S: set_log_proba(Z, ~S),
                "Check the sign: the log of a probability is never positive.": lambda Z, S: (
                    -set_log_proba(Z, S)
                ),
            },
            points=2,
            from_scratch=True,
        ),
        Task(
            set_objective,
            points,
            {
                INTERCEPT: lambda B, X, S, lam: set_objective(B, X, S, lam) + lam / 2 * B[0] @ B[0],
                MEAN: lambda B, X, S, lam: set_objective(B, X, S, lam * len(X)) / len(X),
                "The penalty is twice what it should be.": lambda B, X, S, lam: set_objective(
                    B, X, S, 2 * lam
                ),
                "Check the sign of the log-likelihood.": lambda B, X, S, lam: -set_objective(B, X, S, -lam),
            },
            from_scratch=True,
        ),
        Task(
            set_gradient,
            points,
            {
                INTERCEPT: lambda B, X, S, lam: set_gradient(B, X, S, 0) + lam * B,
                MEAN: lambda B, X, S, lam: set_gradient(B, X, S, lam * len(X)) / len(X),
                "Check the sign of the log-likelihood's part.": lambda B, X, S, lam: (
                    -set_gradient(B, X, S, -lam)
                ),
                SPLIT: lambda B, X, S, lam: (
                    X.T @ (softmax(X @ B, axis=1) - S / S.sum(axis=1, keepdims=True))
                    + lam * np.vstack([0 * B[0], B[1:]])
                ),
            },
            points=3,
            from_scratch=True,
            tolerance=1e-5,
        ),
        Task(
            fit_sets,
            logs,
            {
                INTERCEPT: lambda X, S, lam: fit_sets(X, S, lam, on_intercept=lam),
                "The baseline should be the last class.": lambda *args: (B := fit_sets(*args)) - B[:, :1],
                "The fit is right. Now express it with the last class as the baseline.": lambda *args: (
                    (B := fit_sets(*args)) - B.mean(axis=1, keepdims=True)
                ),
                "Jobs with several possible classes are evidence too.": lambda X, S, lam: fit_sets(
                    X[S.sum(axis=1) == 1], S[S.sum(axis=1) == 1], lam
                ),
            },
            points=3,
            from_scratch=True,
            tolerance=2e-3,
        ),
        Task(
            queue_toll,
            crowds,
            {
                TRANSPOSED: lambda P, loss, queue, capacity: queue_toll(P, loss.T, queue, capacity),
                "That toll leaves a place empty. What does a job do when it is indifferent?": (
                    lambda P, loss, queue, capacity: queue_toll(P, loss, queue, capacity - 1)
                ),
            },
            points=3,
            from_scratch=True,
            tolerance=1e-4,
        ),
    ],
)
