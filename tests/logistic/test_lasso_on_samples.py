"""The lasso on small samples of real data, whose columns nearly repeat each other or are nearly empty."""

import numpy as np
import pandas as pd
import pytest

from course_utils import LogisticModel, datasets


def samples(name, n, seeds):
    X, y = datasets.load(name, return_X_y=True)
    X, y = pd.get_dummies(X).to_numpy(float), y.to_numpy()
    for seed in seeds:
        rows = np.random.default_rng(seed).choice(len(y), n, replace=False)
        yield X[rows], y[rows]


@pytest.mark.parametrize(
    ("name", "n", "lam", "seeds"),
    [
        pytest.param("parkinsons", 200, 4, range(100), id="coefficients that shut each other out"),
        pytest.param("hpc_jobs", 100, 0.05, range(150), id="ties between classes"),
    ],
)
def test_every_sample_reaches_its_optimum(violation, name, n, lam, seeds):
    for X, y in samples(name, n, seeds):
        model = LogisticModel(lam, l1_ratio=1).fit(X, y)
        assert violation(X, y, model.coef_, model.intercept_, lam, 1) < 1e-6
