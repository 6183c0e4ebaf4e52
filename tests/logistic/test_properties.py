"""Derivatives, optimality conditions and invariances, on seeded random problems."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import log_softmax
from threadpoolctl import threadpool_limits

from course_utils import LogisticModel, datasets, logistic_path, scratch
from course_utils.logistic.solver import design, hessian
from course_utils.logistic.solver.implicit_hessian import ImplicitHessian
from course_utils.logistic.tables.training_set import read_training_set
from course_utils.logistic.unpenalised import maximum_likelihood
from course_utils.logistic.unpenalised.firth import FirthLoss

seeds, class_counts = st.integers(0, 10**6), st.integers(2, 4)
l1_ratios, lams = st.sampled_from([0, 0.3, 1]), st.sampled_from([1e-3, 0.1, 3, 30])
settings = st.sampled_from([{}, {"lam": 2}, {"lam": 2, "l1_ratio": 1}, {"lam": 2, "l1_ratio": 0.5}])


def differences(f, beta):
    steps = 1e-5 * np.eye(beta.size).reshape(-1, *beta.shape)
    return np.array([np.ravel(f(beta + h) - f(beta - h)) / 2e-5 for h in steps])


@given(seeds, class_counts)
def test_derivatives(simulate, seed, classes):
    X, y = simulate(seed, n=30, d=3, classes=classes)
    rng = np.random.default_rng(seed)
    loss = read_training_set(X, y, rng.uniform(0.5, 2, 30), penalised=True).log_loss(standardize=True)
    beta = rng.normal(size=loss.scale.shape)
    point = loss.evaluate(beta)
    H = loss.hessian(point.z, loss.design)
    assert_allclose(
        point.gradient.ravel(), differences(lambda b: loss.evaluate(b).loss, beta).ravel(), atol=1e-6
    )
    assert_allclose(H, differences(lambda b: loss.evaluate(b).gradient, beta), atol=1e-6)
    implicit = ImplicitHessian(loss, point.z, budget=10)
    assert_allclose((implicit @ beta).ravel(), H @ beta.ravel(), atol=1e-10)
    if classes == 2:
        firth = FirthLoss(**vars(loss))
        assert_allclose(
            firth.evaluate(beta).gradient.T, differences(lambda b: firth.evaluate(b).loss, beta), atol=1e-6
        )


@given(seeds)
def test_the_solver_minimises_the_loss_that_the_lessons_derive(simulate, seed):
    X, y = simulate(seed, n=30, d=3)
    A, beta = scratch.add_intercept(X), 3 * np.random.default_rng(seed).normal(size=4)
    loss = read_training_set(X, y, None, penalised=False).log_loss(standardize=False)
    point = loss.evaluate(beta[None])
    assert point.loss == pytest.approx(scratch.log_loss(beta, A, y), rel=1e-12)
    assert_allclose(point.gradient[0], scratch.gradient(beta, A, y), atol=1e-12)
    assert_allclose(loss.hessian(point.z, loss.design), scratch.hessian(beta, A), atol=1e-12)


def test_a_plain_solver_stops_once_its_steps_are_below_tol(simulate):
    X, y = simulate(n=100, d=3)
    A = scratch.add_intercept(X)
    for trace in [
        scratch.newton(A, y, steps=999, tol=1e-5),
        scratch.proximal_gradient(A, y, lam=1, steps=999, tol=1e-5),
        scratch.coordinate_descent(A, y, lam=1, sweeps=999, tol=1e-5),
    ]:
        moves = np.abs(np.diff(trace.betas, axis=0)).max(axis=1)
        assert moves[-1] < 1e-5 <= moves[:-1].min()
    assert len(scratch.gradient_descent(A, y, rate=1e-9, steps=9, tol=1e-5).betas) == 10
    betas = scratch.gradient_descent(A, y, rate=0.02, steps=999, tol=1e-5).betas
    assert (
        np.abs(scratch.gradient(betas[-2], A, y)).max()
        < 1e-5
        < np.abs(scratch.gradient(betas[-3], A, y)).max()
    )


@given(
    seeds, class_counts, lams, l1_ratios, st.sampled_from([(80, 5), (30, 60)]), st.booleans(), st.booleans()
)
def test_optimality_conditions(
    simulate, violation, seed, classes, lam, l1_ratio, shape, standardize, intercept
):
    X, y = simulate(seed, *shape, classes, strength=3)
    rng = np.random.default_rng(seed)
    X, w = (X + 1) * rng.lognormal(size=shape[1]), rng.uniform(0.2, 3, len(y))
    model = LogisticModel(lam, l1_ratio, standardize=standardize, fit_intercept=intercept).fit(X, y, w)
    assert violation(X, y, model.coef_, model.intercept_, lam, l1_ratio, w, standardize, intercept) < 1e-6


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
@pytest.mark.parametrize(
    ("n", "d", "classes"), [(200, 8, 2), (200, 8, 3), (40, 300, 2), (40, 100, 3), (11_000, 12, 2)]
)
def test_every_point_of_a_path_is_optimal(simulate, violation, n, d, classes, l1_ratio):
    X, y = simulate(n=n, d=d, classes=classes, strength=2)
    path = logistic_path(X, y, l1_ratio=l1_ratio)
    assert path.coef.shape == (100, 1 if classes == 2 else classes, d)
    assert (np.diff(path.lams) < 0).all()
    for lam, coef, intercept in zip(path.lams, path.coef, path.intercept, strict=True):
        assert violation(X, y, coef, intercept, lam, l1_ratio) < 1e-4
    if l1_ratio:
        assert not path.coef[0].any()
        assert path.coef[1].any()


@given(seeds, class_counts, settings)
def test_units_and_row_order_do_not_matter(simulate, seed, classes, setting):
    X, y = simulate(seed, classes=classes)
    rng = np.random.default_rng(seed)
    units, order = 10.0 ** rng.integers(-12, 13, 4), rng.permutation(len(y))
    other = (X + 10.0 ** rng.integers(0, 7, 4)) * units
    first, second = LogisticModel(**setting).fit(X, y), LogisticModel(**setting).fit(other[order], y[order])
    assert_allclose(second.predict_proba(other), first.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("setting", [{}, {"firth": True}, {"lam": 5}, {"lam": 1, "l1_ratio": 1}])
def test_level_names_do_not_matter(table, setting, intercept):
    X, y = table
    setting = setting | {"fit_intercept": intercept}
    other = X.replace({"free": "zzz", "no": "zzz"})
    first, second = LogisticModel(**setting).fit(X, y), LogisticModel(**setting).fit(other, y)
    assert_allclose(second.predict_proba(other), first.predict_proba(X), atol=1e-7)


@given(seeds, class_counts, settings)
def test_weights_are_repeated_rows(simulate, seed, classes, setting):
    X, y = simulate(seed, classes=classes)
    w = np.random.default_rng(seed).integers(0, 4, len(y))
    weighted = LogisticModel(**setting, weight_type="counts").fit(X, y, w)
    repeated = LogisticModel(**setting).fit(X.repeat(w, axis=0), y.repeat(w))
    assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-6)
    assert_allclose(weighted.summary()["std_err"], repeated.summary()["std_err"], rtol=1e-6)
    assert_allclose(
        weighted.marginal_effects(X, w), repeated.marginal_effects(X.repeat(w, axis=0)), atol=1e-5
    )


@given(
    seeds, class_counts, settings, st.sampled_from([sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
)
def test_sparse_equals_dense(simulate, seed, classes, setting, kind):
    X, y = simulate(seed, classes=classes)
    X[X < 0.3] = 0
    X[:, 0] += 1e6
    first, second = LogisticModel(**setting).fit(X, y), LogisticModel(**setting).fit(kind(X), y)
    assert_allclose(second.predict_proba(kind(X)), first.predict_proba(X), atol=1e-6)
    assert_allclose(second.marginal_effects(kind(X)), first.marginal_effects(X), atol=1e-4)
    if not setting:
        assert_allclose(
            second.predict_interval(kind(X), outcome=1), first.predict_interval(X, outcome=1), atol=1e-6
        )


@given(seeds, l1_ratios)
def test_many_classes_sum_to_zero(simulate, seed, l1_ratio):
    X, y = simulate(seed, classes=3)
    for lam in (0, 1):
        model = LogisticModel(lam, l1_ratio).fit(X + 100, y)
        assert abs(model.intercept_.sum()) < 1e-9
        assert lam * l1_ratio > 0 or np.abs(model.coef_.sum(axis=0)).max() < 1e-12


def test_a_full_set_of_levels_stands_in_for_the_intercept(table):
    summaries = [LogisticModel(fit_intercept=flag).fit(*table).summary() for flag in (True, False)]
    assert_allclose(*summaries, rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_a_path_through_near_separation_is_within_a_millionth(seed):
    X, y = datasets.load("spam", return_X_y=True)
    rows = np.random.default_rng(seed).integers(len(y), size=4000)
    X, y = X.to_numpy()[rows], y.to_numpy()[rows] == "spam"
    path = logistic_path(X, y, l1_ratio=1)

    def objective(coef, intercept, lam):
        return np.logaddexp(0, (X @ coef[0] + intercept) * (1 - 2 * y)).sum() + lam * np.abs(coef[0]) @ X.std(
            axis=0
        )

    for i in range(69, 100, 5):
        tight = LogisticModel(path.lams[i], 1, tol=1e-14).fit(X, y)
        least = objective(tight.coef_, tight.intercept_, path.lams[i])
        assert objective(path.coef[i], path.intercept[i], path.lams[i]) == pytest.approx(least, rel=1e-6)


def test_the_plain_solvers_agree_with_the_fast_one(simulate):
    X, y = simulate(n=100, d=3, strength=2)
    A = scratch.add_intercept(X)
    for trace, lam, l1_ratio, atol in [
        (scratch.gradient_descent(A, y, rate=0.02, steps=400, lam=2), 2, 0, 1e-6),
        (scratch.stochastic_gradient_descent(A, y, rate=0.01, epochs=800, batch_size=20), 0, 0, 0.02),
        (scratch.newton(A, y, steps=8), 0, 0, 1e-8),
        (scratch.newton(A, y, steps=8, lam=2), 2, 0, 1e-6),
        (scratch.proximal_gradient(A, y, lam=6, steps=300), 6, 1, 1e-6),
        (scratch.coordinate_descent(A, y, lam=6, sweeps=100), 6, 1, 1e-6),
    ]:
        model = LogisticModel(lam, l1_ratio, standardize=False).fit(X, y)
        b = model.coef_[0]
        assert_allclose(trace.beta, [*model.intercept_, *b], atol=atol)
        penalty = lam * (np.abs(b).sum() if l1_ratio else b @ b / 2)
        assert trace.losses[-1] == pytest.approx(penalty - model.log_likelihood_, abs=atol)


def test_the_plain_functions_refuse_other_codings():
    with pytest.raises(ValueError, match="0 or a 1"):
        scratch.log_loss([0], np.ones((2, 1)), [-1, 1])
    with pytest.raises(ValueError, match="add_intercept"):
        scratch.newton(np.array([[2.0], [3.0]]), [0, 1], steps=1, lam=1)


@given(seeds, class_counts, st.booleans(), st.booleans())
def test_a_wide_path_that_skips_passes_misses_no_column(
    simulate, violation, seed, classes, standardize, weighted
):
    X, y = simulate(seed, n=40, d=400, classes=classes, strength=3)
    rng = np.random.default_rng(seed)
    X, w = (X + rng.uniform(-8, 8, 400)) * rng.lognormal(size=400), rng.lognormal(0, weighted, 40)
    path = logistic_path(X, y, l1_ratio=1, standardize=standardize, sample_weight=w)
    for lam, coef, intercept in zip(path.lams, path.coef, path.intercept, strict=True):
        assert violation(X, y, coef, intercept, lam, 1, w, standardize) < 1e-4


@pytest.mark.parametrize(
    ("seed", "data", "setting"),
    [
        (7, {"n": 300, "d": 100, "classes": 3, "rho": 0.9, "strength": 30}, {"standardize": False}),
        (5, {"n": 100, "d": 1000, "rho": 0.99, "strength": 8}, {}),
        (0, {"n": 100, "d": 1000, "rho": 0.99, "strength": 8}, {"l1_ratio": 1}),
        (4, {"n": 1000, "d": 40, "classes": 4, "rho": 0.99, "strength": 8}, {"l1_ratio": 1}),
    ],
    ids=["an old Hessian", "a rough solve", "a slope about to leave zero", "a lasso's kept Hessian"],
)
def test_nothing_hides_what_is_left_to_gain_on_a_path(simulate, seed, data, setting):
    X, y = simulate(seed, **data)
    X = (X + 3) * 10 ** np.random.default_rng(seed).uniform(-2, 3, data["d"])
    assert_path_is_optimal(X, y, setting)


@pytest.mark.parametrize(
    ("seed", "classes", "rho", "l1_ratio"), [(8, 4, 0.5, 0), (37, 3, 0, 0), (0, 2, 0.99, 1)]
)
def test_a_skewed_column_hides_nothing_on_a_path(simulate, seed, classes, rho, l1_ratio):
    X, y = simulate(seed, n=1000, d=20, classes=classes, rho=rho, strength=4)
    X[:, 0] = np.exp(2.5 * X[:, 0])
    assert_path_is_optimal(X, y, {"l1_ratio": l1_ratio}, every=1)


def assert_path_is_optimal(X, y, setting, every=3):
    path = logistic_path(X, y, **setting)

    def objective(coef, intercept, lam):
        z, b = X @ coef.T + intercept, coef * path.scale
        log_p = log_softmax(z if len(coef) > 1 else np.column_stack([0 * z, z]), axis=1)
        penalty = np.abs(b).sum() if setting.get("l1_ratio") else (b**2).sum() / 2
        return lam * penalty - log_p[np.arange(len(y)), y].sum()

    for lam, coef, intercept in zip(
        path.lams[::every], path.coef[::every], path.intercept[::every], strict=True
    ):
        tight = LogisticModel(lam, tol=1e-14, **setting).fit(X, y)
        least = objective(tight.coef_, tight.intercept_, lam)
        assert objective(coef, intercept, lam) == pytest.approx(least, rel=2e-7)


@pytest.mark.parametrize("classes", [3, 4, 6])
def test_a_lasso_leaves_a_class_at_zero_in_every_column(simulate, violation, classes):
    X, y = simulate(n=150, d=40, classes=classes, strength=8)
    path = logistic_path(X, y, l1_ratio=1)
    assert (path.coef == 0).any(axis=1).all()
    assert violation(X, y, path.coef[-1], path.intercept[-1], path.lams[-1], 1) < 1e-4


@pytest.mark.parametrize("l1_ratio", [0, 0.5])
@pytest.mark.parametrize("intercept", [True, False])
def test_many_classes_are_solved_without_a_stored_hessian(
    simulate, violation, monkeypatch, intercept, l1_ratio
):
    X, y = simulate(n=600, d=200, classes=8, strength=2)
    monkeypatch.setattr(hessian, "MOST_COEFFICIENTS", 0)
    model = LogisticModel(5, l1_ratio, fit_intercept=intercept).fit(X + 1, y)
    assert violation(X + 1, y, model.coef_, model.intercept_, 5, l1_ratio, fit_intercept=intercept) < 1e-5


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, lambda X: X.astype(np.float32)])
@pytest.mark.parametrize("classes", [2, 3])
def test_blocks_of_rows_give_what_the_whole_matrix_gives(simulate, monkeypatch, classes, layout):
    X, y = simulate(n=1500, d=4, classes=classes)
    X = layout(X + np.array([0, 3, 0, 1000]))

    def results():
        model = LogisticModel(weight_type="sampling").fit(X, y)
        return model.summary(), model.marginal_effects(X), model.predict_interval(X, outcome=1)

    whole = results()
    monkeypatch.setattr(design, "BLOCK_SIZE", 1000)
    for in_blocks, expected in zip(results(), whole, strict=True):
        assert_allclose(in_blocks, expected, rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize("unit", [1e-9, 1 / 20_000, 1e6])
def test_the_weights_units_do_not_stop_a_rare_level_short(simulate, unit):
    X, y = simulate(n=20_000, d=50)
    X[:, -1] = 0
    X[:2, -1] = y[:2] = 1
    tight = LogisticModel(1e-7, standardize=False, tol=1e-14).fit(X, y)
    model = LogisticModel(1e-7 * unit, standardize=False).fit(X, y, np.full(20_000, unit))
    assert model.coef_[0, -1] == pytest.approx(tight.coef_[0, -1], rel=0.01)


def test_a_constant_column_does_not_make_a_ridge_fit_copy_the_others(simulate):
    X, y = simulate(n=7000, d=400)
    X[:, 0] = 0
    tracemalloc.start()
    with threadpool_limits(1):
        LogisticModel(1).fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < X.nbytes / 2


def test_the_limit_without_a_penalty_counts_free_coefficients(simulate, monkeypatch):
    X, y = simulate(d=9, classes=3, rho=0.99)
    expected = LogisticModel().fit(X, y).summary()
    for module in (hessian, maximum_likelihood):
        monkeypatch.setattr(module, "MOST_COEFFICIENTS", 20)
    monkeypatch.setattr(hessian, "MOST_PRODUCTS", 3)
    assert_allclose(LogisticModel().fit(X, y).summary(), expected)
