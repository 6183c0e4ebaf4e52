"""Rare levels, declared outcomes, gaps and other libraries' tables."""

import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_info, threadpool_limits

from course_utils import LogisticModel, LogisticModelCV, SeparationError, logistic_path
from course_utils.logistic.solver.threads import one_blas_thread
from course_utils.logistic.unpenalised import maximum_likelihood


@pytest.mark.parametrize("dtype", [str, "category", bool])
def test_a_rare_level_is_shrunk(table, dtype):
    X, y = table
    X["rare"] = X.index.isin(y.index[y == "good"][:2])
    X["rare"] = X["rare"].astype(dtype)
    model = LogisticModel(30).fit(X, y)
    assert 1 < model.summary()["odds_ratio"].iloc[-1] < 1.2
    levels = pd.get_dummies(X[["housing"]]).assign(
        phone=X["phone"] == "yes", rare=X["rare"].astype(str) == "True"
    )
    scaled = np.column_stack([X[["age", "income"]] / X[["age", "income"]].std(ddof=0), levels / 0.5])
    theirs = LogisticRegression(C=1 / 30, tol=1e-10).fit(scaled, y)
    assert_allclose(model.predict_proba(X), theirs.predict_proba(scaled), atol=1e-6)


@pytest.mark.parametrize("model", [LogisticModel(), LogisticModel(firth=True), LogisticModelCV([1], cv=2)])
def test_the_first_declared_category_is_the_baseline(table, model):
    X, y = table
    ill = y == "good"
    declared = pd.Categorical(np.where(ill, "case", "control"), ["never seen", "control", "case"])
    expected = model.fit(X, ill).summary(), model.marginal_effects(X)
    model.fit(X, declared)
    assert list(model.classes_) == ["case", "control"]
    assert (model.summary().columns.name, model.marginal_effects(X).columns.name) == (
        "case vs control",
        "P(case)",
    )
    assert_allclose(model.summary(), expected[0], atol=1e-5)
    assert_allclose(model.marginal_effects(X), expected[1], atol=1e-5)
    if hasattr(model, "predict_interval"):
        assert_allclose(model.predict_interval(X)["p"], model.predict_proba(X)[:, 0])


def test_the_reshape_that_the_message_shows_fits_grouped_counts():
    X, events, trials = pd.DataFrame({"dose": [0, 1]}), np.array([2, 6]), np.array([10, 10])
    with pytest.raises(ValueError, match="weighted by the counts") as error:
        LogisticModel().fit(X, events / trials, trials)
    code = str(error.value).split("counts: ")[1].rstrip(".")
    model = eval(code, globals(), {"X": X, "events": events, "trials": trials})
    assert_allclose(model.predict_proba(X)[:, 1], events / trials)


@pytest.mark.parametrize("library", ["polars", "arrow", "pandas with Arrow columns"])
def test_other_libraries_tables_give_the_same_fit(table, library):
    X, y = table
    X, y = X.reset_index(drop=True), y.reset_index(drop=True)
    X["housing"] = pd.Categorical(X["housing"], ["rent", "own", "free"])
    y, w = y.astype(pd.CategoricalDtype(["good", "bad"])), np.arange(400) % 3
    arrow = pa.Table.from_pandas(X.assign(y=y, w=w))
    if library == "polars":
        enums = {"housing": pl.Enum(["rent", "own", "free"]), "y": pl.Enum(["good", "bad"])}
        other = pl.from_arrow(arrow).cast(enums | {"phone": pl.Categorical})
    else:
        other = arrow if library == "arrow" else arrow.to_pandas(types_mapper=pd.ArrowDtype)
    columns = other.select(list(X)) if hasattr(other, "select") else other[list(X)]
    expected = LogisticModel(weight_type="counts").fit(X, y, w)
    model = LogisticModel(weight_type="counts").fit(columns, other["y"], other["w"])
    pd.testing.assert_frame_equal(model.summary(), expected.summary())
    assert_array_equal(model.predict_proba(other), expected.predict_proba(X))
    assert model.score(other, other["y"]) == expected.score(X, y)
    assert_array_equal(logistic_path(columns, other["y"], [1]).coef, logistic_path(X, y, [1]).coef)
    chosen = LogisticModelCV(cv=2, formula="age * housing")
    assert chosen.fit(other, other["y"], groups=other["w"]).lam_ == chosen.fit(X, y, groups=w).lam_


def test_a_pipeline_of_imputers_keeps_names_and_errors(table):
    X, y = table
    X.iloc[::7, 0], X.iloc[::9, 2] = np.nan, None
    fill = make_column_transformer(
        (SimpleImputer(strategy="median", add_indicator=True), make_column_selector(dtype_include="number")),
        remainder=SimpleImputer(strategy="constant", fill_value="unknown"),
        verbose_feature_names_out=False,
    )
    pipeline = make_pipeline(fill, LogisticModel()).set_output(transform="pandas").fit(X, y)
    filled = X.fillna({"age": X["age"].median(), "housing": "unknown"}).assign(
        missingindicator_age=X["age"].isna()
    )
    summary = pipeline[-1].summary()
    pd.testing.assert_frame_equal(summary, LogisticModel().fit(filled, y).summary().loc[summary.index])
    assert len(summary) == 8
    with pytest.raises(ValueError, match="'housing' has the levels 'tent'"):
        pipeline.predict(X.assign(housing="tent"))


def test_a_column_called_intercept_gets_a_row_of_its_own(table):
    X, y = table
    assert LogisticModel().fit(X.rename(columns={"age": "intercept"}), y).summary().index.is_unique


def test_a_pickle_holds_no_training_rows(simulate):
    X, y = simulate(n=100)
    stored = pickle.dumps(LogisticModel().fit(X, y))
    assert not any(value.tobytes() in stored for value in X[:, 0])


@pytest.mark.parametrize("dummies", [False, True])
@pytest.mark.parametrize("classes", [2, 10])
def test_rare_levels_are_found_to_separate_without_a_search(monkeypatch, classes, dummies):
    rng = np.random.default_rng(0)
    shops = np.append(rng.integers(1, 20, 19_000), rng.integers(20, 300, 999))
    X = pd.DataFrame({"shop": [f"s{j:03}" for j in [0, *shops]], "x": rng.normal(size=20_000)})
    monkeypatch.delattr(maximum_likelihood, "minimise")
    with pytest.raises(SeparationError, match=r"shop.s\d") as error:
        LogisticModel().fit(
            pd.get_dummies(X, drop_first=True) if dummies else X, rng.integers(classes, size=20_000)
        )
    assert "s005" not in str(error.value)
    assert "'x'" not in str(error.value)


def test_a_pure_reference_level_among_many_is_named():
    X = pd.DataFrame({"shop": pd.Categorical(np.arange(150).repeat(4))})
    with pytest.raises(SeparationError, match=r"by 'shop\[0\]': .* for 4 of the 600"):
        LogisticModel().fit(X, [0] * 4 + [0, 1] * 298)


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_overlapping_fits_leave_the_users_threads_as_they_were(simulate):
    X, y = simulate(n=40_000, d=15)
    with threadpool_limits(1):
        expected = LogisticModel(1).fit(X, y).coef_
    with threadpool_limits(2):
        with ThreadPoolExecutor(4) as pool:
            for coef in pool.map(lambda _: LogisticModel(1).fit(X, y).coef_, range(8)):
                assert_allclose(coef, expected, rtol=1e-9)
        assert threads() == {2}
        with one_blas_thread:
            LogisticModel(1).fit(X, y)
            assert threads() == {1}
        assert threads() == {2}


def test_alternating_rows_take_no_more_steps_than_shuffled_ones(simulate):
    X, y = simulate(n=44_000, d=5, strength=2)
    count = np.bincount(y).min()
    pairs = np.column_stack([np.flatnonzero(y)[:count], np.flatnonzero(1 - y)[:count]]).ravel()[:20_000]
    shuffled = np.random.default_rng(0).permutation(pairs)
    steps = [LogisticModel(1).fit(X[rows], y[rows]).n_iter_ for rows in (pairs, shuffled)]
    assert steps[0] <= steps[1] + 1


def test_a_fit_that_outlives_the_main_thread_finishes():
    script = """
import atexit, numpy as np, threadpoolctl, course_utils
X = np.random.default_rng(0).normal(size=(40_000, 15))
threadpoolctl.threadpool_limits(2)
atexit.register(lambda: print(course_utils.LogisticModel(1).fit(X, X[:, 0] > 0).coef_.argmax()))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "0\n"


def _slopes(X, y):
    with threadpool_limits(2):
        return LogisticModel(1).fit(X, y).coef_


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_does_not_wait_for_its_parents_threads(simulate):
    X, y = simulate(n=40_000, d=15)
    expected = _slopes(X, y)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_allclose(pool.apply_async(_slopes, (X, y)).get(timeout=60), expected)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_forked_during_a_fit_gets_the_users_threads():
    with threadpool_limits(2), one_blas_thread, multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(threads).get(timeout=60) == {2}
