"""Firth's tests and intervals, against firthmodels and against the definition."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from firthmodels import FirthLogisticRegression
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import chi2

from course_utils import ConvergenceError, LogisticModel, likelihood_ratio_test, scratch
from course_utils.logistic.inference.profile import ConstrainedHessian
from course_utils.logistic.solver.hessian import Hessian
from course_utils.logistic.solver.newton import minimise
from course_utils.logistic.solver.objective import Penalty
from course_utils.logistic.tables.training_set import read_training_set
from course_utils.logistic.unpenalised.firth import FirthLoss


def coefficients(model):
    return np.column_stack([model.intercept_, model.coef_])


def least_loss(A, y, fixed, random_starts=0):
    """The least of Firth's objective with some coefficients held at given values."""
    free = [j for j in range(A.shape[1]) if j not in fixed]

    def objective(part):
        b = np.zeros(A.shape[1])
        b[free], b[list(fixed)] = part, list(fixed.values())
        p = expit(A @ b)
        return np.logaddexp(0, A @ b * (1 - 2 * y)).sum() - np.linalg.slogdet(A.T * (p * (1 - p)) @ A)[1] / 2

    line = np.linalg.lstsq(A, 2.0 * y - 1)[0][free]
    scattered = np.random.default_rng(0).normal(0, 20, (random_starts, len(free)))
    starts = 0 * line, 10 * line, *scattered  # it can have several minima
    return min(minimize(objective, start, jac="3-point", tol=1e-8).fun for start in starts)


def test_no_events_in_thirty_against_six():
    X, y = pd.DataFrame({"arm": ["control"] * 30 + ["treated"] * 30}), np.arange(60) < 6
    rows = LogisticModel(firth=True).fit(X, y)
    counts = LogisticModel(firth=True, weight_type="counts").fit(
        X.iloc[[0, 6, 59]], y[[0, 6, 59]], [6, 24, 30]
    )
    for model in (rows, counts, pickle.loads(pickle.dumps(rows))):
        found = model.summary().loc["arm[treated]", ["p_value", "odds_ratio_low", "odds_ratio_high"]]
        assert_allclose(found, [0.0093, 0.00047, 0.566], rtol=0.011)


@pytest.mark.parametrize(("seed", "n", "strength"), [(0, 40, 1), (1, 200, 2), (2, 60, 4)])
def test_profiles_match_firthmodels(simulate, seed, n, strength):
    X, y = simulate(seed, n=n, strength=strength)
    X[:, 0] += 3
    theirs = FirthLogisticRegression(max_iter=500, gtol=1e-6, xtol=1e-6).fit(X, y).lrt()
    summary = LogisticModel(firth=True).fit(X, y).summary(level=0.9).iloc[[1, 2, 3, 4, 0]]
    assert_allclose(summary["coef"], [*theirs.coef_, theirs.intercept_], rtol=1e-5)
    assert_allclose(summary["p_value"], theirs.lrt_pvalues_, rtol=1e-3, atol=1e-7)
    assert_allclose(
        summary[["ci_low", "ci_high"]], theirs.conf_int(0.1, method="pl", max_iter=500), rtol=1e-3
    )


@pytest.mark.parametrize("seed", range(3))
def test_profiles_meet_their_definition_under_separation(simulate, seed):
    X, _ = simulate(seed, n=30, d=2)
    y, A = X[:, 0] > 0, scratch.add_intercept(X)
    least = least_loss(A, y, {})
    for j, row in enumerate(LogisticModel(firth=True).fit(X, y).summary().itertuples()):
        rises = [2 * (least_loss(A, y, {j: value}, 12) - least) for value in (row.ci_low, row.ci_high, 0)]
        assert_allclose(chi2.sf(rises, 1), [0.05, 0.05, row.p_value], rtol=1e-3)


def test_the_other_baseline_mirrors_the_table(table):
    model = LogisticModel(firth=True).fit(*table)
    first, second = model.summary(), model.summary(baseline="good")
    assert_allclose(second[["ci_low", "ci_high"]], -first[["ci_high", "ci_low"]], atol=1e-5)


def test_the_likelihood_ratio_test_keeps_the_larger_models_penalty(table):
    X, y = table
    X, y = X[:50].assign(age=X["age"] + 50), y[:50]
    smaller, larger = (
        LogisticModel(firth=True).fit(X[columns], y) for columns in (["age"], ["housing", "age"])
    )
    A = scratch.add_intercept(pd.get_dummies(X[["age", "housing"]], drop_first=True) - [50, 0, 0])
    good = (y == "good").to_numpy()
    statistic = 2 * (least_loss(A, good, {2: 0, 3: 0}) - least_loss(A, good, {}))
    assert_allclose(likelihood_ratio_test(smaller, larger), [statistic, 2, chi2.sf(statistic, 2)], rtol=1e-5)
    with pytest.raises(ValueError, match="not nested"):
        likelihood_ratio_test(LogisticModel(firth=True).fit(X[["income"]], y), larger)
    with pytest.raises(ValueError, match="Only one of the models"):
        likelihood_ratio_test(LogisticModel().fit(X[["age"]], y), larger)


def test_a_level_of_three_cases_among_forty_thousand():
    level = np.where(np.isin(np.arange(40_000), [1, 2, 3]), "rare", "usual")
    y = (np.arange(40_000) % 5 == 0) & (level == "usual")
    model = LogisticModel(firth=True).fit(pd.DataFrame({"level": level}), y)
    half_added = [np.log(0.5 / 3.5), np.log(8000.5 / 31_997.5)]
    assert_allclose(
        model.decision_function(pd.DataFrame({"level": ["rare", "usual"]})), half_added, rtol=1e-5
    )


def test_changing_the_table_afterwards_changes_no_interval(simulate):
    X, y = simulate(n=40)
    X = np.asfortranarray(X)
    model = LogisticModel(firth=True).fit(X, y)
    before = model.summary()
    X[:] = 0
    assert model.summary().equals(before)


def test_a_probabilitys_interval_is_the_profile_of_its_log_odds(simulate):
    X, y = simulate(n=40, d=2, strength=3)
    X += 100
    model, case = LogisticModel(firth=True).fit(X, y), X[[3]]
    centred_on_case = LogisticModel(firth=True).fit(X - case, y).summary().loc["intercept"]
    expected = expit(centred_on_case[["coef", "ci_low", "ci_high"]].to_numpy())
    assert_allclose(model.predict_interval(X[[0, 3, 3]]).iloc[2], expected, rtol=1e-4)
    assert_allclose(model.predict_interval(case, outcome=0).iloc[0], 1 - expected[[0, 2, 1]], rtol=1e-4)


def test_a_far_outlier_does_not_flatten_the_slope():
    for seed in range(60):
        rng = np.random.default_rng(seed)
        x = rng.lognormal(0, 2, (100, 1))
        y = rng.random(100) < expit(x[:, 0] - 1)
        plain, firth = (LogisticModel(firth=flag).fit(x, y).coef_[0, 0] for flag in (False, True))
        assert 0.7 * plain < firth < plain


def test_under_separation_the_lower_of_two_minima_is_kept(simulate):
    for seed in range(60):
        X, y = simulate(seed, n=20, d=5, strength=8)
        loss = read_training_set(X, y, None, penalised=False).log_loss(standardize=True)
        firth, model = FirthLoss(**vars(loss)), LogisticModel(firth=True).fit(X, y)
        start = firth.evaluate(loss.base_rate())
        from_base_rate = minimise(firth, Penalty(), Hessian(firth, exact=True), start, 1e-14)
        assert firth.evaluate(coefficients(model)).loss < from_base_rate.loss + 1e-9


def objective(betas, x, y):
    """Firth's objective for the column or columns `x`, at each row of `betas`."""
    A = scratch.add_intercept(x)
    z = betas @ A.T
    information = np.einsum("bi,ij,ik->bjk", expit(z) * expit(-z), A, A)
    determinant = np.linalg.det(information).clip(1e-300)
    return np.logaddexp(0, z * (1 - 2 * y)).sum(axis=1) - np.log(determinant) / 2


def with_outlier(slope, seed):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(0, 2, 30)
    return x, rng.random(30) < expit(slope * x - 1)


def separated(n, seed):
    x = np.random.default_rng(seed).normal(size=n)
    return x, x > np.quantile(x, 0.9)


@pytest.mark.parametrize(
    ("slope", "seed"),
    [
        (0, 2),
        (0, 66),
        (0, 28),
        (0.2, 9),
        (0.2, 20),
        (0.2, 285),
        (0.2, 384),
        (1, 34),
        (1, 7),
        (1, 3),
        (1, 92),
        (1, 413),
    ],
)
def test_with_an_outlier_no_point_of_a_grid_beats_the_fit(slope, seed):
    x, y = with_outlier(slope, seed)
    model, sizes = LogisticModel(firth=True).fit(x[:, None], y), np.geomspace(1e-3, 10, 100)
    grid = np.reshape(np.meshgrid(np.linspace(-5, 3, 60), [*-sizes, *sizes]), (2, -1)).T
    assert objective(coefficients(model), x, y)[0] <= objective(grid, x, y).min() + 1e-9


@pytest.mark.parametrize(
    ("make", "setting", "seed"),
    [
        (with_outlier, 0, 2),
        (with_outlier, 0.2, 3),
        (with_outlier, 1, 5),
        (separated, 30, 11),
        (separated, 300, 2),
    ],
)
def test_a_profile_follows_the_lowest_of_several_minima(make, setting, seed):
    x, y = make(setting, seed)
    summary = LogisticModel(firth=True).fit(x[:, None], y).summary()
    least, sizes = objective(summary[["coef"]].to_numpy().T, x, y)[0], np.geomspace(1e-4, 1e3, 10_000)
    for j, row in enumerate(summary.itertuples()):
        grids = [
            np.insert(np.c_[[*-sizes, *sizes]], j, held, axis=1) for held in (row.ci_low, row.ci_high, 0)
        ]
        rises = [2 * (objective(grid, x, y).min() - least) for grid in grids]
        assert_allclose(chi2.sf(rises, 1), [0.05, 0.05, row.p_value], rtol=0.01, atol=1e-9)


@pytest.mark.parametrize(("slope", "seed"), [(0.2, 53), (0.2, 103), (1, 182), (1, 200)])
def test_an_interval_reaches_zero_if_its_test_accepts_zero(slope, seed):
    x, y = with_outlier(slope, seed)
    summary = LogisticModel(firth=True).fit(x[:, None], y).summary()
    assert list(summary["p_value"] > 0.05) == list(summary["ci_low"] * summary["ci_high"] < 0)


def skewed(seed, n, d):
    """Two of the columns have values up to thousands of times their median."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    X[:, :2] = np.exp(4 * X[:, :2])
    return X, rng.random(n) < expit(X @ rng.normal(size=d))


@pytest.mark.parametrize("seed", [2, 16, 34, 82, 84])
def test_on_many_rows_with_skewed_columns_the_plain_estimate_does_not_beat_the_fit(seed):
    X, y = skewed(seed, 3000, 3)
    firth, plain = (coefficients(LogisticModel(firth=flag).fit(X, y)) for flag in (True, False))
    assert objective(firth, X, y)[0] < objective(plain, X, y)[0]


@pytest.mark.parametrize("seed", [26, 86, 295, 1062, 1066, 1099, 2058, 2272, 2419, 90321, 90381, 90423])
def test_with_two_skewed_columns_no_mix_of_flat_and_steep_slopes_beats_the_fit(seed):
    X, y = skewed(seed, 60, 3)
    least = objective(coefficients(LogisticModel(firth=True).fit(X, y)), X, y)[0]
    steep = coefficients(LogisticModel(lam=1, standardize=False).fit(X, y))[0]
    for flattening in product([1, 0.3, 0.03, 1e-4], repeat=2):
        units = steep * [1, *flattening, 1]
        found = minimize(lambda b, u=units: objective((b * u)[None], X, y)[0], np.ones(4))
        assert least <= found.fun + 1e-6


@pytest.mark.parametrize("seed", [22, 299, 649])
def test_with_two_skewed_columns_every_profile_has_ends(seed):
    summary = LogisticModel(firth=True).fit(*skewed(seed, 100, 5)).summary()
    assert ((summary["ci_low"] < summary["coef"]) & (summary["coef"] < summary["ci_high"])).all()


def test_a_profile_that_beats_the_estimate_says_so(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(FirthLoss, "may_have_other_minima", lambda *_: False)
        model = LogisticModel(firth=True).fit(*skewed(22, 100, 5))
        with pytest.raises(ConvergenceError, match=r"missed the highest.*logs of very skewed columns"):
            model.summary()


@pytest.mark.parametrize("seed", [26, 66])
def test_with_few_rows_to_a_column_every_profile_has_ends(simulate, seed):
    summary = LogisticModel(firth=True).fit(*simulate(seed, n=12, d=8, strength=8)).summary()
    assert ((summary["ci_low"] < summary["coef"]) & (summary["coef"] < summary["ci_high"])).all()
    assert list(summary["p_value"] > 0.05) == list(summary["ci_low"] * summary["ci_high"] < 0)


def test_a_step_keeps_its_constraint_where_the_hessian_is_nearly_singular(simulate):
    X, y = simulate(n=12, d=6)
    loss, C = read_training_set(X, y, None, penalised=False).log_loss(standardize=True), np.eye(7)[[3]]
    hessian, far_out = ConstrainedHessian(loss, C), loss.evaluate(np.full((1, 7), 30.0))
    hessian.move_to(far_out, Penalty())
    assert hessian.solve(-far_out.gradient, loss.movable)[0, 3] == pytest.approx(0, abs=1e-9)
