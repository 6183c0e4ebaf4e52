"""Tables and labels as people bring them, through every entry point."""

import copy
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from course_utils import CollinearityError, LogisticModel, LogisticModelCV, logistic_path

ENTRY_POINTS = {
    "model": lambda X, y, w=None: LogisticModel().fit(X, y, w).coef_,
    "path": lambda X, y, w=None: logistic_path(X, y, [2, 1], l1_ratio=1, sample_weight=w).coef,
    "cv": lambda X, y, w=None: LogisticModelCV([1], cv=3).fit(X, y, w).coef_,
}


@pytest.fixture(params=ENTRY_POINTS)
def fit(request):
    return ENTRY_POINTS[request.param]


@parametrize_with_checks([LogisticModel(1), LogisticModel(1, 0.5), LogisticModelCV([0.1, 1], cv=2)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_in_a_pipeline_a_search_and_a_pickle(simulate):
    X, y = simulate(strength=3)
    pipeline = make_pipeline(StandardScaler(), LogisticModel())
    search = GridSearchCV(pipeline, {"logisticmodel__lam": [1, 1e5]}, scoring="neg_log_loss").fit(X, y)
    assert_allclose(
        pickle.loads(pickle.dumps(search)).predict_proba(X), LogisticModel(1).fit(X, y).predict_proba(X)
    )


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["1.5", " ", "3", "4"], "looks like numbers.*' '"),
        (["1,5", "2,25", "3", "4,1"], "looks like numbers.*'1,5'"),
        (["$1,200", "$3", "?", "$7"], "looks like numbers"),
        ([f"id{i}" for i in range(400)], "400 different values.*'id0'"),
        ([f"{i:04}-{chr(65 + i % 26)}RF{chr(65 + i // 26)}O" for i in range(400)], "like an ID.*Drop it"),
        (["2020-01-05", "2021-03-04"], "dates, such as '2020-01-05'"),
        (["Jan-2020", "Feb-2021"], "dates"),
        ([f"{i} kg" for i in range(100)], "looks like numbers"),
        (["1", "2", "?", "n/a"], "looks like numbers"),
        (["5/1/2020", "4/3/2021"], "dates"),
        (list(pd.to_datetime(["2020-01-05", "2021-03-04"])), "dates"),
        (["Yes", "yes ", "no", "no"], "case or spaces: 'Yes', 'yes '"),
        (["a", "b", " ", "a"], "blank.*100 rows"),
        ([1, "a"], "all numbers or all text"),
        ([1.0, np.nan, np.inf, 2.0], "200 missing"),
        (["a", None, "b", "c"], "100 missing"),
    ],
)
def test_faulty_columns_are_all_named(table, fit, values, message):
    X, y = table
    X["first"] = X["second"] = values * (400 // len(values))
    with pytest.raises(ValueError, match=f"'first' .*{message}.*\n.*'second'"):
        fit(X, y)


def test_the_category_dtype_is_taken_at_its_word(table):
    X, y = table
    X["code"] = pd.Categorical(["2", "1", "a", "A"] * 100, ["2", "1", "a", "A"])
    assert list(LogisticModel().fit(X, y).terms_[-3:]) == ["code[1]", "code[a]", "code[A]"]


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_missing_values_in_a_matrix(simulate, fit, kind):
    X, y = simulate()
    model = LogisticModel(1e4, 1).fit(X, y)
    X[:3, 1], X[0, 3] = np.nan, -np.inf
    for call in (lambda: fit(kind(X), y), lambda: model.predict(kind(X))):
        with pytest.raises(ValueError, match=r"'x1' has 3 missing.*\n.*'x3' has 1 missing"):
            call()


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a"], "only one class"),
        (["Good", "good ", "bad", "bad"], "'Good', 'good '"),
        (["a", "b", None, "a"], "100 missing"),
        (["a", "b", " ", "a"], "blank"),
        ([0.1, 0.7], "continuous.*weighted by the counts"),
        ([[3, 7], [2, 8]], "1d array.*weighted by the counts"),
        (list(range(400)), "continuous"),
        (["a", 1], "mixes"),
        (["a", "b", np.nan, "a"], "100 missing"),
        ([min(i // 2, 30) for i in range(400)], "continuous"),
    ],
)
def test_faulty_labels(table, fit, labels, message):
    X, _ = table
    with pytest.raises(ValueError, match=message):
        fit(X, labels * (400 // len(labels)))


def test_any_spelling_of_the_labels_gives_the_same_fit(table, fit):
    X, y = table
    good = y == "good"
    for labels in (
        good,
        good.astype("boolean"),
        2 * good - 1,
        good.astype("Int64"),
        pd.Categorical(y, ["good", "bad", "x"]),
        list(y),
    ):
        assert_array_equal(fit(X, labels), fit(X, y))


def test_weights(table, fit):
    X, y = table
    with pytest.raises(ValueError, match="1 negative"):
        fit(X, y, np.append(-1, np.ones(399)))
    with pytest.raises(ValueError, match="one class"):
        fit(X, y, y == "good")
    X.iloc[0, 0], X.iloc[0, 2], y.iloc[0] = np.nan, "tent", "other"
    assert_array_equal(fit(X, y, np.arange(400) > 0), fit(X[1:], y[1:]))


def test_pandas_rows_are_never_paired_against_their_labels(table, fit):
    X, y = table
    w = pd.Series(np.arange(400) % 3 + 1, X.index)
    before = copy.deepcopy((X, y, w))
    assert_array_equal(fit(X, y.to_numpy(), list(w)), fit(X, y, w))
    with pytest.raises(ValueError, match="index of y"):
        fit(X, y.sort_index())
    with pytest.raises(ValueError, match="index of sample_weight"):
        fit(X, y, w[::-1])
    assert all(a.equals(b) for a, b in zip(before, (X, y, w), strict=True))
    with pytest.raises(ValueError, match="index of y"):
        fit(X, y.reset_index(drop=True))
    with pytest.raises(ValueError, match="index of y"):
        fit(X.set_axis([0, 1] * 200), y.set_axis([1, 0] * 200))


def test_predicting_matches_columns_and_levels_by_name(table):
    X, y = table
    model = LogisticModel().fit(X, y)
    other = X.iloc[:, ::-1].assign(
        extra="x", housing=pd.Categorical(X["housing"], ["rent", "tent", "own", "free"])
    )
    assert_array_equal(model.predict_proba(other), model.predict_proba(X))
    assert_allclose(model.predict_proba(other[5:6]), model.predict_proba(X)[5:6])
    assert model.score(X, y) == (model.predict(X) == y).mean()
    with pytest.raises(ValueError, match="none of the model"):
        model.score(X, y == "good")
    for bad, message in [
        (X.drop(columns="age"), "lacks the columns 'age'"),
        (X.assign(housing="tent"), "'housing' has the levels 'tent'"),
        (X.assign(housing="tent")[:1], "'housing' has the levels 'tent'"),
        (X.assign(age="?"), "'age' held numbers.*'\\?'"),
        (X.assign(age=np.nan, phone=None), "'age' has 400 missing.*\n.*'phone' has 400 missing"),
        (X.iloc[0], "double brackets"),
        (np.zeros(4), r"reshape\(1, -1\)"),
        (np.zeros((1, 4)), "must be a DataFrame"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(bad)


def test_a_declared_level_without_rows(table):
    X, y = table
    X["housing"] = pd.Categorical(X["housing"], ["barge", "free", "own", "rent"])
    with pytest.raises(CollinearityError, match=r"housing\[barge\].*remove_unused"):
        LogisticModel().fit(X, y)
    model = LogisticModel(1).fit(X, y)
    assert model.coef_[0, list(model.terms_).index("housing[barge]")] == 0
    assert np.isfinite(model.predict_proba(X.assign(housing="barge"))).all()


def test_a_penalised_summary_gives_contrasts_and_no_standard_errors(table):
    X, y = table
    model = LogisticModel(10).fit(X, y)
    assert list(model.terms_) == [
        "age",
        "income",
        "housing[free]",
        "housing[own]",
        "housing[rent]",
        "phone[yes]",
    ]
    cases = pd.DataFrame({"age": 0, "income": 0, "housing": ["free", "rent"], "phone": "no"})
    summary, (free, rent) = model.summary(), model.decision_function(cases)
    assert summary.columns.name == "good vs bad"
    assert_allclose(summary.loc[["intercept", "housing[rent]"], "coef"], [free, rent - free])
    assert summary[["std_err", "z", "p_value", "ci_low", "ci_high"]].isna().all(axis=None)
    with pytest.raises(ValueError, match="no standard errors"):
        model.predict_interval(X)


def test_a_failed_fit_leaves_no_model(table):
    X, y = table
    model = LogisticModel().fit(X, y)
    with pytest.raises(CollinearityError):
        model.fit(X.assign(one=1), y)
    with pytest.raises(NotFittedError):
        model.predict(X)


@pytest.mark.parametrize(
    "setting",
    [
        {"lam": -1},
        {"lam": np.inf},
        {"l1_ratio": 2},
        {"tol": 0},
        {"firth": "False"},
        {"lam": 1, "firth": True},
    ],
)
def test_faulty_settings(table, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        LogisticModel(**setting).fit(*table)


def test_timestamps_with_their_square_and_narrow_types(simulate):
    X, y = simulate(n=2000, d=1, strength=2)
    days = np.round(100 * X)
    seconds = 1.7e9 + 86_400 * days
    expected = LogisticModel().fit(np.hstack([days, days**2]), y).predict_proba(np.hstack([days, days**2]))
    for A in (
        np.hstack([seconds, seconds**2]),
        *(np.hstack([days, days**2]).astype(t) for t in ("float32", "int32")),
    ):
        assert_allclose(LogisticModel().fit(A, y).predict_proba(A), expected, atol=1e-8)


@pytest.mark.parametrize("classes", [2, 3])
def test_huge_scores(simulate, classes):
    X, y = simulate(classes=classes)
    model = LogisticModel().fit(X, y)
    log_p = model.predict_log_proba(1e4 * X)
    assert np.isfinite(log_p).all()
    assert log_p.min() < -1000
    assert_allclose(model.predict_proba(1e4 * X), np.exp(log_p))


def test_a_lasso_with_many_optima(simulate):
    X, y = simulate(strength=2)
    doubled = np.hstack([X, X, -3 * X[:, :1]])
    first, again = (LogisticModel(2, 1).fit(doubled, y) for _ in range(2))
    assert_array_equal(first.coef_, again.coef_)
    assert_allclose(first.predict_proba(doubled), LogisticModel(2, 1).fit(X, y).predict_proba(X), atol=1e-7)


def test_a_strong_lasso_gives_the_base_rate(table):
    X, y = table
    model = LogisticModel(1000, 1).fit(X, y)
    assert not model.coef_.any()
    assert_allclose(model.predict_proba(X)[:, 1], (y == "good").mean())


def test_a_path_may_end_at_zero(table):
    X, y = table
    path = logistic_path(X, y, [0, 5])
    assert_allclose(path.coef[0], LogisticModel(5).fit(X, y).coef_, atol=1e-6)
    assert_allclose(path.coef[1, :, path.terms != "housing[free]"].T, LogisticModel().fit(X, y).coef_)


@pytest.mark.parametrize("l1_ratio", [0, 1])
def test_a_hessian_too_large_to_store_is_done_without(l1_ratio):
    rng = np.random.default_rng(0)
    X = sparse.random_array((12_000, 10_000), density=1e-3, rng=rng, format="csr")
    y = X @ rng.normal(size=10_000) + rng.logistic(size=12_000) > 0
    tracemalloc.start()
    model = LogisticModel(0.5, l1_ratio, standardize=False).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6  # a dense X would take 960 MB, and the Hessian 800 MB
    b, g = model.coef_[0], X.T @ (model.predict_proba(X)[:, 1] - y)
    assert np.abs(g + 0.5 * (np.sign(b) if l1_ratio else b))[b != 0].max() < 1e-4
    assert np.abs(g[b == 0]).max(initial=0) < 0.5001
    with pytest.raises(ValueError, match="limited to 5,000 coefficients"):
        LogisticModel().fit(X[:, X.sum(axis=0) > 0], y)


def test_a_column_with_very_many_levels(simulate, violation):
    X, y = simulate(n=2000, d=1)
    table = pd.DataFrame({"x": X[:, 0], "shop": pd.Categorical(np.arange(2000) % 300)})
    model = LogisticModel(50).fit(table, y)
    scale = np.append(X.std(), np.full(300, 0.5))
    scaled = pd.get_dummies(table) / scale
    assert violation(scaled, y, model.coef_ * scale, model.intercept_, 50, standardize=False) < 1e-6


@pytest.mark.parametrize("kind", [np.asarray, pd.DataFrame])
@pytest.mark.parametrize("lam", [0, 1])
def test_a_tall_fit_does_not_copy_its_matrix(simulate, kind, lam):
    X, y = simulate(n=100_000, d=50)
    table = kind(X + 1000)
    tracemalloc.start()
    LogisticModel(lam).fit(table, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize(
    "fit", [LogisticModel().fit, LogisticModel(1).fit, LogisticModelCV(cv=3).fit, logistic_path]
)
@pytest.mark.parametrize("units", [1e-200, 1e200])
def test_numbers_whose_squares_do_not_exist_are_refused(simulate, units, fit, kind):
    X, y = simulate(d=2)
    with pytest.raises(ValueError, match=r"1' holds numbers such as \de[-+]200"):
        fit(kind(X * [1, units]), y)


@pytest.mark.parametrize("units", [1e-100, 1e100])
@pytest.mark.parametrize("setting", [{}, {"lam": 1}, {"lam": 1, "l1_ratio": 1}, {"firth": True}])
def test_units_just_short_of_that_make_no_difference(simulate, units, setting):
    X, y = simulate(d=2)
    fits = [LogisticModel(**setting).fit(X * [1, unit], y) for unit in (1, units)]
    assert_allclose(fits[1].coef_ * [1, units], fits[0].coef_, rtol=1e-6)


@pytest.mark.parametrize("labels", [[False, True], [0, 1], [0, 2], [1, 2], [-1, 0], [0, 1, 2], [0, 2, 3]])
def test_whole_number_labels_fit_as_text_does(simulate, labels):
    X, y = simulate(classes=len(labels))
    model = LogisticModel().fit(X, np.array(labels)[y])
    assert model.classes_.tolist() == labels
    assert model.predict(X).dtype == np.array(labels).dtype
    assert_allclose(model.coef_, LogisticModel().fit(X, np.array(list("abc"))[y]).coef_)
