"""Prior shift and the cost of miscalibration, against cases where the truth is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from course_utils import LossMatrix, adjust_prior, miscalibration_cost, probabilities


def test_adjusting_equals_bayes_theorem_with_the_new_prior():
    X = pd.DataFrame({"x": np.random.default_rng(0).normal(size=60)}, index=range(60, 0, -1))
    y = pd.Series(["a", "b", "b", "c", "c", "c"] * 10, X.index)
    before = probabilities(GaussianNB().fit(X, y), X)
    expected = probabilities(GaussianNB(priors=[0.7, 0.2, 0.1]).fit(X, y), X)
    priors = {"sample_prior": y.value_counts(normalize=True), "population_prior": {"c": 0.1, "a": 0.7}}
    pd.testing.assert_frame_equal(adjust_prior(before, **priors), expected)
    np.testing.assert_allclose(adjust_prior(before.to_numpy(), classes=list("abc"), **priors), expected)
    assert before.equals(probabilities(GaussianNB().fit(X, y), X))


def test_a_vector_keeps_its_form():
    p = pd.Series([0, 0.3, 1], index=list("xyz"), name="bad")
    expected = p.replace(0.3, 0.05)
    pd.testing.assert_series_equal(adjust_prior(p, sample_prior=0.3, population_prior=0.05), expected)
    for sample in [0.3, {"bad": 0.3}, {"bad": 0.3, "good": 0.7}]:
        named = adjust_prior(p, sample_prior=sample, population_prior=0.05, outcome="bad")
        pd.testing.assert_series_equal(named, expected)
    assert adjust_prior(0.3, sample_prior=0.3, population_prior=0.05) == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("proba", "prior", "message"),
    [
        ([0.5], 0, "strictly between"),
        ([0.5], np.nan, "strictly between"),
        ([1.5], 0.3, "outside"),
        ([0.5], {"good": 0.7, "bad": 0.3}, "outcome="),
        (pd.DataFrame({"good": [0.5], "bad": [0.5]}), 0.3, "dictionary"),
        (pd.DataFrame({"good": [0.5], "bad": [0.5]}), {"good": 0.7, "bad": 0.7}, "sum to 1"),
    ],
)
def test_faulty_priors_are_refused(proba, prior, message):
    with pytest.raises(ValueError, match=message):
        adjust_prior(proba, sample_prior=prior, population_prior=prior)


@pytest.mark.parametrize("K", [2, 3])
def test_miscalibration_costs_what_the_true_probabilities_would_save(K):
    rng = np.random.default_rng(0)
    truth = rng.dirichlet(np.ones(K), 20_000)
    y = rng.multinomial(1, truth).argmax(axis=1)
    loss = LossMatrix(by_outcome={k: {a: (a != k) * 4**k for a in range(K)} for k in range(K)})
    timid = 0.3 * truth + 0.7 / K
    saving = (loss.realized_loss(y, loss.decide(timid)) - loss.realized_loss(y, loss.decide(truth))).mean()
    result = miscalibration_cost(y, timid, loss)
    assert 0 < result["ci_low"] < saving < result["ci_high"]
    assert result["cost"] == pytest.approx(result["mean_loss"] - result["recalibrated_loss"])
    assert abs(miscalibration_cost(y, truth, loss)["cost"]) < 0.01


def test_true_probabilities_are_not_charged_for_luck():
    rng, loss = np.random.default_rng(0), LossMatrix.binary(fp=1, fn=pd.Series(np.full(200, 5)))
    costs = [
        miscalibration_cost(pd.Series(rng.random(200) < p), p, loss)["cost"] for p in rng.random((30, 200))
    ]
    assert np.mean(costs) < 0


def test_recalibrating_needs_a_few_cases_of_each_outcome():
    with pytest.raises(ValueError, match="fewer of 1"):
        miscalibration_cost([0] * 9 + [1], [0.1] * 10, LossMatrix.binary(fp=1, fn=5))


def test_a_misspelt_prior_is_not_taken_for_the_other_outcome():
    with pytest.raises(ValueError, match="'Bad'"):
        adjust_prior([0.3], sample_prior={"bad": 0.3}, population_prior={"Bad": 0.05}, outcome="bad")
    both = {"bad": 0.3, "good": 0.7}
    adjusted = adjust_prior([0.3], sample_prior=both, population_prior={"good": 0.95}, outcome="bad")
    assert adjusted == pytest.approx([0.05])


@pytest.mark.parametrize("columns", [[0, 1], [False, True]])
def test_a_row_or_the_first_column_is_not_read_as_the_probability_of_one(columns):
    proba, loss = (
        pd.DataFrame([[0.9, 0.1], [0.8, 0.2], [0.3, 0.7]], columns=columns),
        LossMatrix.binary(fp=1, fn=1),
    )
    with pytest.raises(ValueError, match="outcome=0"):
        loss.decide(proba.iloc[:, 0])
    with pytest.raises(ValueError, match="one case's row"):
        loss.decide(proba.iloc[2])
    assert (
        loss.decide(proba.iloc[:, 0], outcome=0).tolist()
        == loss.decide(proba.iloc[:, 1]).tolist()
        == [0, 0, 1]
    )
    assert loss.decide(proba.iloc[:2, 1]).tolist() == [0, 0]
