"""Separation and collinearity: always reported, never a false alarm."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import linprog

from course_utils import CollinearityError, ConvergenceError, LogisticModel, SeparationError, logistic_path


def overlaps(X, y):
    """Stiemke's theorem: there is no separation exactly when positive weights make the signed rows cancel."""
    A, unit = np.column_stack([np.ones(len(y)), X]), np.eye(y.max() + 1)
    rows = [
        np.kron(unit[own] - unit[k], a)
        for a, own in zip(A, y, strict=True)
        for k in range(len(unit))
        if k != own
    ]
    return linprog(
        np.zeros(len(rows)), A_eq=np.transpose(rows), b_eq=np.zeros(len(rows[0])), bounds=(1, None)
    ).success


@pytest.mark.parametrize("batch", range(4))
def test_separation_agrees_with_a_linear_program(batch, violation):
    rng, verdicts = np.random.default_rng(batch), []
    while len(verdicts) < 500:
        n, d, classes = rng.integers(6, 40), rng.integers(1, 5), rng.choice([2, 2, 3])
        X = (
            rng.integers(-2, 3, (n, d)) if rng.random() < 0.5 else rng.normal(size=(n, d))
        )  # whole numbers tie
        if rng.random() < 0.3:
            X[:, 0] = rng.random(n) < 0.2
        y = (rng.uniform(0, 2) * X @ rng.normal(size=(d, classes)) + rng.gumbel(size=(n, classes))).argmax(
            axis=1
        )
        if len(set(y)) < classes or np.linalg.matrix_rank(X - X.mean(axis=0)) < d:
            continue
        verdicts.append(overlaps(X, y))
        X = X * 10.0 ** rng.integers(-6, 7, d)
        if verdicts[-1]:
            model = LogisticModel().fit(X, y)
            assert violation(X, y, model.coef_, model.intercept_) < 1e-8
        else:
            with pytest.raises(SeparationError):
                LogisticModel().fit(X, y)
    assert 0.25 < np.mean(verdicts) < 0.75


@pytest.mark.parametrize("fit", [LogisticModel().fit, lambda X, y: logistic_path(X, y, [1, 0])])
def test_every_separating_level_is_named_even_the_reference(table, fit):
    X, y = table
    X.loc[y.index[y == "good"][:3], "housing"] = "barge"
    X.loc[y.index[y == "bad"][:2], "housing"] = "tent"
    with pytest.raises(SeparationError, match=r"for 5 of the 400.*lam > 0.*firth=True.*merge") as error:
        fit(X, y)
    assert "housing[barge]" in str(error.value)
    assert "housing[tent]" in str(error.value)
    assert "age" not in str(error.value)
    assert "housing[own]" not in str(error.value)
    assert np.isfinite(LogisticModel(firth=True).fit(X, y).summary()).all(axis=None)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_two_separated_cases_among_many(simulate, violation, kind):
    X, y = simulate(n=30_000)
    X[:, 2] = 0
    X[np.flatnonzero(y)[[11, 502]], 2] = 1
    with pytest.raises(SeparationError, match="by 'x2':"):
        LogisticModel().fit(kind(X), y)
    model = LogisticModel(1).fit(kind(X), y)
    pull = model.predict_proba(X[X[:, 2] == 1])[:, 0].sum()
    assert pull == pytest.approx(X[:, 2].var() * model.coef_[0, 2], rel=1e-2)


@pytest.mark.parametrize("overlap", [1e-1, 1e-3, 1e-6])
def test_near_separation_is_no_alarm(violation, overlap):
    x = np.append(np.linspace(-1, 1, 100), [overlap, -overlap])[:, None]
    y = np.append(x[:100, 0] > 0, [False, True])
    model = LogisticModel().fit(x, y)
    assert violation(x, y, model.coef_, model.intercept_) < 1e-12


@pytest.mark.parametrize("far", [1e3, 1e8, 1e12])
@pytest.mark.parametrize("columns", [[0], [0, 1]])
def test_a_far_outlier_on_its_own_side_changes_nothing(simulate, far, columns):
    X, y = simulate(strength=3)
    plain = LogisticModel().fit(X, y)
    outlier = np.zeros(4)
    outlier[columns] = far * np.sign(plain.coef_[0, columns])
    model = LogisticModel().fit(np.vstack([outlier, X]), np.append(1, y))
    np.testing.assert_allclose(model.summary(), plain.summary(), rtol=1e-5, atol=1e-9)


def test_all_redundancies_are_named_at_once(table):
    X, y = table
    X = X.assign(months=12 * X["age"], one=1.0, flat=X["housing"] == "rent")
    with pytest.raises(CollinearityError, match="lam > 0") as error:
        LogisticModel().fit(X, y)
    for part in ["constant: 'one'", ": 'age', 'months'\n", ": 'housing[rent]', 'flat'\n"]:
        assert part in str(error.value)
    assert LogisticModel(1).fit(X, y).summary().loc["one", "coef"] == 0


@pytest.mark.parametrize("firth", [False, True])
def test_a_full_set_of_dummies_is_collinear_with_the_intercept(table, firth):
    X, y = table
    dummies = pd.get_dummies(X["housing"])
    with pytest.raises(CollinearityError, match="'intercept', 'free', 'own', 'rent'"):
        LogisticModel(firth=firth).fit(dummies, y)
    assert list(LogisticModel(fit_intercept=False).fit(dummies, y).summary().index) == ["free", "own", "rent"]


def test_a_sum_rounded_to_single_precision_is_still_redundant(simulate):
    X, y = simulate()
    with pytest.raises(CollinearityError, match="'x0', 'x1', 'x4'"):
        LogisticModel().fit(np.column_stack([X, X[:, 0] + X[:, 1]]).astype("float32"), y)


def test_more_columns_than_rows(simulate):
    with pytest.raises(CollinearityError, match="31 coefficients but only 20 rows"):
        LogisticModel().fit(*simulate(n=20, d=30))


@pytest.mark.parametrize("lam", [0, 1])
def test_too_few_steps_is_an_error(simulate, lam):
    with pytest.raises(ConvergenceError, match="max_iter"):
        LogisticModel(lam, max_iter=1).fit(*simulate())


def test_complete_separation_by_hundreds_of_columns(simulate):
    X, _ = simulate(n=2000, d=200)
    with pytest.raises(SeparationError, match=r"and 100 more.* 2,000 of the 2,000"):
        LogisticModel().fit(X, X.sum(axis=1) > 0)
