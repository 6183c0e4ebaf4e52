"""Cross-validation, against the same thing done by hand."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold, PredefinedSplit, StratifiedKFold

from course_utils import LogisticModel, LogisticModelCV, LossMatrix

LAMS = [300, 30, 10, 3, 0.1]


def by_hand(X, y, l1_ratio, measure, formula=None):
    folds = list(StratifiedKFold(4, shuffle=True, random_state=0).split(X, y))
    return np.array(
        [
            [
                measure(
                    LogisticModel(lam * 0.75, l1_ratio, formula=formula).fit(X.iloc[a], y.iloc[a]),
                    X.iloc[b],
                    y.iloc[b],
                )
                for lam in LAMS
            ]
            for a, b in folds
        ]
    )


@pytest.mark.parametrize("l1_ratio", [0, 1])
def test_log_loss_and_both_rules(table, l1_ratio):
    X, y = table
    losses = by_hand(X, y, l1_ratio, lambda model, X, y: log_loss(y, model.predict_proba(X)))
    mean, std_err = losses.mean(axis=0), losses.std(axis=0, ddof=1) / 2
    model = LogisticModelCV(LAMS[::-1], l1_ratio, cv=4, rule="1se").fit(X, y)
    assert_allclose(model.cv_results_[["lam", "mean_loss", "std_err"]].T, [LAMS, mean, std_err], atol=1e-6)
    assert model.lam_min_ == LAMS[mean.argmin()]
    assert model.lam_ == max(np.array(LAMS)[mean <= mean.min() + std_err[mean.argmin()]])
    assert_array_equal(model.coef_, LogisticModel(model.lam_, l1_ratio).fit(X, y).coef_)


@pytest.mark.parametrize("formula", [None, "age + housing"])
def test_decision_losses_come_from_the_held_out_rows(table, formula):
    X, y = table
    X["stake"] = np.linspace(0.5, 3, 400)
    loss = LossMatrix(by_action={"accept": {"good": 0, "bad": "stake"}, "reject": {"good": 1, "bad": 0}})

    def mean_loss(model, X, y):
        accept = model.predict_proba(X)[:, 0] * X["stake"] <= model.predict_proba(X)[:, 1]
        return np.where(accept, X["stake"] * (y == "bad"), y == "good").mean()

    model = LogisticModelCV(LAMS, formula=formula, cv=4, loss=loss).fit(X, y)
    assert_allclose(model.cv_results_["mean_loss"], by_hand(X, y, 0, mean_loss, formula).mean(axis=0))


def test_losses_that_cannot_follow_their_rows_are_refused(table):
    X, y = table
    with pytest.raises(ValueError, match='fn="amount"'):
        LogisticModelCV(loss=LossMatrix.binary(fp=1, fn=X["age"].abs())).fit(X, 1 * (y == "bad"))


def test_a_rare_level_breaks_no_fold_and_a_rare_class_is_named(table):
    X, y = table
    X.iloc[0, 2] = "tent"
    assert np.isfinite(LogisticModelCV(LAMS).fit(X, y).cv_results_).all(axis=None)
    y.iloc[:3] = "odd"
    with pytest.raises(ValueError, match="'odd' has only 3 rows"):
        LogisticModelCV(LAMS).fit(X, y)
    with pytest.raises(ValueError, match="'odd' is too rare"):
        LogisticModelCV(LAMS, cv=PredefinedSplit(np.arange(400) < 200)).fit(X, y)


@pytest.mark.parametrize("cv", [4, GroupKFold(4)])
def test_groups_stop_copies_from_leaking(cv):
    rng = np.random.default_rng(0)
    X, y, groups = (
        a.repeat(5, axis=0) for a in (rng.normal(size=(40, 60)), np.arange(40) % 2, np.arange(40))
    )
    assert LogisticModelCV([0.1, 1e4], cv=4).fit(X, y).lam_ == 0.1
    assert LogisticModelCV([0.1, 1e4], cv=cv).fit(X, y, groups=groups).lam_ == 1e4


def test_rare_events_keep_their_signal():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 3))
    y = X[:, 0] - 4.5 + rng.logistic(size=3000) > 0
    assert LogisticModelCV(l1_ratio=1, cv=3).fit(X, y).coef_[0, 0] > 0.6


def test_parallel_folds_give_the_same_result(table):
    first, second = (LogisticModelCV(LAMS, n_jobs=n_jobs).fit(*table).cv_results_ for n_jobs in (None, 2))
    assert_allclose(first, second)


def test_whole_number_weights_do_not_leak_between_folds():
    rng = np.random.default_rng(0)
    X, y, w = rng.normal(size=(200, 60)), rng.integers(2, size=200), rng.integers(500, 3000, 200)
    model = LogisticModelCV(cv=5).fit(X, y, w)
    assert model.cv_results_["mean_loss"].min() == pytest.approx(np.log(2), abs=0.03)


@pytest.mark.parametrize("l1_ratio", [0, 1])
@pytest.mark.parametrize("huge", [9999, 1e8, "log-normal"])
def test_a_skewed_column_gets_its_slope(huge, l1_ratio):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5000, 3))
    if huge == "log-normal":
        X[:, 0] = np.exp(3 * X[:, 0]) - 1
    else:
        X[:10, 0] = huge
    y = 2 * X[:, 0] + rng.logistic(size=5000) > 0
    slope = LogisticModelCV(l1_ratio=l1_ratio, cv=3).fit(X, y).coef_[0, 0]
    assert slope == pytest.approx(LogisticModel().fit(X, y).coef_[0, 0], rel=0.05)
    assert slope == pytest.approx(2, abs=0.2)


def test_the_default_grid_goes_on_while_the_loss_falls():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 3)) * (
        rng.random((600, 1)) < 0.4
    )  # mostly zeros, so the median shows no spread
    X[:6, 0] = 1e4
    y = 3 * X[:, 0] + rng.logistic(size=600) > 0
    model = LogisticModelCV(cv=3).fit(X, y)
    assert len(model.cv_results_) == len(model.path_.lams) > 100
    assert model.coef_[0, 0] == pytest.approx(LogisticModel().fit(X, y).coef_[0, 0], rel=0.15)
    assert len(LogisticModelCV([10, 1], cv=3).fit(X, y).cv_results_) == 2


@pytest.mark.parametrize("seed", range(3))
def test_a_lasso_on_a_year_and_its_powers(seed):
    rng = np.random.default_rng(seed)
    year = rng.integers(1990, 2025, 1000).astype(float)
    y = ((year - 2005) / 10) ** 2 - 1 + rng.logistic(size=1000) > 0
    model = LogisticModelCV(l1_ratio=1, cv=3).fit(year[:, None] ** np.arange(1, 5), y)
    quadratic = LogisticModel().fit((year[:, None] - 2005) ** np.arange(1, 3), y)
    assert model.log_likelihood_ == pytest.approx(quadratic.log_likelihood_, abs=3)


@pytest.mark.parametrize("l1_ratio", [0, 1])
def test_the_default_lambdas_reach_a_weak_direction(l1_ratio):
    rng = np.random.default_rng(0)
    u = rng.normal(size=400)
    y, year = 2 * u**2 - 2 + rng.logistic(size=400) > 0, 2010 + 3 * u
    for X, standardize in [
        (np.column_stack([year, year**2]), True),
        (np.column_stack([1e5 * u, 1e-3 * u**2]), False),
    ]:
        model = LogisticModelCV(l1_ratio=l1_ratio, cv=3, standardize=standardize).fit(X, y)
        assert model.log_likelihood_ > LogisticModel().fit(X, y).log_likelihood_ - 3


def test_tied_decision_losses_are_settled_by_log_loss(table):
    X, y = table
    model = LogisticModelCV(LAMS, loss=LossMatrix.binary(fp=1, fn=5000)).fit(X, 1 * (y == "bad"))
    assert model.cv_results_["mean_loss"].nunique() == 1
    assert model.lam_ == LogisticModelCV(LAMS).fit(X, y).lam_ != LAMS[0]
    with pytest.raises(ValueError, match="outcomes 0, 1, but y has the classes 'bad', 'good'"):
        model.fit(X, y)


def test_a_table_of_counts_keeps_its_signal():
    X, y = pd.DataFrame({"dose": list("abcdefghijkl") * 2}), np.repeat([1, 0], 12)
    events = np.linspace(60, 940, 12)
    w = np.append(events, 1000 - events)
    with pytest.raises(ValueError, match=r"table of counts.*weight_type='counts'"):
        LogisticModelCV().fit(X, y, w)
    model = LogisticModelCV(weight_type="counts").fit(X, y, w)
    assert_allclose(model.predict_proba(X)[:12, 1], events / 1000, atol=0.01)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"lams": [1, 0]}, "must be positive"),
        ({"lams": [1, -1]}, "none negative"),
        ({"rule": "best"}, "'min' or '1se'"),
        ({"loss": "log_loss"}, "must be a LossMatrix"),
        ({"cv": 1}, "2 or more folds"),
        ({"cv": [(range(200), range(200, 300))], "rule": "1se"}, "too few for rule='1se'"),
    ],
)
def test_a_bad_setting_is_named(simulate, setting, message):
    with pytest.raises(ValueError, match=message):
        LogisticModelCV(**setting).fit(*simulate())
