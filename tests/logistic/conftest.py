"""Simulated data, and a check of the optimality conditions that shares no code with the solver."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import softmax


@pytest.fixture(scope="session")
def simulate():
    def simulate(seed=0, n=300, d=4, classes=2, rho=0.4, strength=1.0):
        rng = np.random.default_rng(seed)
        X = np.sqrt(1 - rho) * rng.normal(size=(n, d)) + np.sqrt(rho) * rng.normal(size=(n, 1))
        z = strength * X @ rng.normal(size=(d, classes)) / np.sqrt(d)
        y = (z + rng.gumbel(size=z.shape)).argmax(axis=1)
        y[:classes] = range(classes)
        return X, y

    return simulate


@pytest.fixture
def table(simulate):
    X, y = simulate(n=400, d=2)
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(X, columns=["age", "income"], index=rng.permutation(400) + 1000)
    frame["housing"] = rng.choice(["own", "rent", "free"], 400)
    frame["phone"] = rng.choice(["no", "yes"], 400)
    return frame, pd.Series(np.array(["bad", "good"])[y], frame.index)


@pytest.fixture(scope="session")
def violation():
    def violation(X, y, coef, intercept, lam=0.0, l1_ratio=0.0, w=None, standardize=True, fit_intercept=True):
        """The largest breach of the optimality conditions, per case, in standardised units."""
        X = X.toarray() if sparse.issparse(X) else np.asarray(X, float)
        w = np.ones(len(y)) if w is None else w
        z = X @ coef.T + intercept
        p = softmax(np.column_stack([0 * z, z]) if len(coef) == 1 else z, axis=1)
        r = (w[:, None] * (p - (np.asarray(y)[:, None] == np.unique(y))))[:, -len(coef) :]
        mean = np.average(X, axis=0, weights=w)
        sd = np.sqrt(np.average((X - mean) ** 2, axis=0, weights=w))
        sd[np.ptp(X, axis=0) == 0] = 1
        s = sd if standardize else 1
        g = r.T @ (X - mean * fit_intercept) + lam * (1 - l1_ratio) * s**2 * coef
        l1 = lam * l1_ratio * s
        breach = np.where(coef != 0, np.abs(g + l1 * np.sign(coef)), np.maximum(np.abs(g) - l1, 0)) / sd
        return max(breach.max(), fit_intercept * np.abs(r.sum(axis=0)).max()) / w.sum()

    return violation
