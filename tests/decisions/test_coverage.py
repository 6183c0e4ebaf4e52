"""How often the intervals of compare_policies hold the truth, and how wide they are."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from course_utils import LossMatrix, compare_policies, datasets

SEED, REPEATS = 0, 150
FP, MEAN_FN, MISSED, FLAGGED = 5, 100, 0.3, 0.2  # the policy misses 30% of events and flags 20% of the rest


def simulate(n, rate, skew, design):
    """The share of samples in which each of three intervals holds the truth."""
    rng = np.random.default_rng(SEED)
    share = rate if design == "random" else rate / 4  # the other designs oversample the events
    never, model = share * MEAN_FN, share * MISSED * MEAN_FN + (1 - share) * FLAGGED * FP
    hits = []
    for _ in range(REPEATS):
        y = rng.random(n) < rate
        fn = MEAN_FN * rng.lognormal(-(skew**2) / 2, skew, n)
        actions = rng.random(n) < np.where(y, 1 - MISSED, FLAGGED)
        weights = np.where(y, share / rate, (1 - share) / (1 - rate)) * rng.lognormal(0, 0.5, n)
        options = {
            "random": {},
            "prior": {"population_prior": share},
            "weights": {"sample_weight": weights, "weight_type": "sampling"},
        }[design]
        loss = LossMatrix.binary(fp=FP, fn=fn if skew else MEAN_FN)
        table = compare_policies(y, {"model": actions}, loss, reference="always 0", **options).to_numpy()
        low, high = np.transpose([table[0, 1:3], table[0, 4:], table[1, 1:3]])
        truth = np.array([model, model - never, never])
        hits.append((low - 1e-9 <= truth) & (truth <= high + 1e-9))
    return np.mean(hits, axis=0)


@pytest.mark.parametrize("design", ["random", "prior", "weights"])
@pytest.mark.parametrize("skew", [0, 1, 2])
@pytest.mark.parametrize(("n", "rate"), [(2500, 0.004), (100, 0.1), (500, 0.3)])
def test_intervals_cover_9_times_in_10_when_10_events_are_expected(n, rate, skew, design):
    assert simulate(n, rate, skew, design).min() >= 0.9


@pytest.mark.parametrize(
    ("n", "skew", "most"), [(250, 0, 1.05), (5000, 0, 1.01), (1000, 0.5, 1.15), (5000, 1, 1.25)]
)
def test_ordinary_data_get_about_the_usual_width(n, skew, most):
    rng, ratios = np.random.default_rng(SEED), []
    for _ in range(20):
        y = rng.random(n) < 0.3
        actions = rng.random(n) < np.where(y, 1 - MISSED, FLAGGED)
        loss = LossMatrix.binary(fp=1, fn=5 * rng.lognormal(0, skew, n))
        row = compare_policies(y, {"model": actions}, loss).loc["model"]
        usual = 2 * stats.norm.ppf(0.975) * pd.Series(loss.realized_loss(y, actions)).sem()
        ratios.append((row["ci_high"] - row["ci_low"]) / usual)
    assert 1 <= np.median(ratios) <= most


@pytest.mark.parametrize("half", [0, 1])
def test_policies_that_differ_on_few_real_loans_get_about_the_usual_width(half):
    loans = datasets.load("lending_club")
    p = (loans["loan_status"] == "bad").groupby(loans["sub_grade"].str[0]).transform("mean")[half::2]
    loans, y = loans[half::2], loans["loan_status"][half::2]
    accept = {"good": "(0.04 - interest_rate / 100) * amount", "bad": "0.9 * amount"}
    loss = LossMatrix(by_action={"accept": accept, "reject": 0}).for_rows(loans)
    row = compare_policies(y, {"rule": loss.decide(p, outcome="bad")}, loss, reference="always accept").loc[
        "rule"
    ]
    gaps = loss.bayes_loss(y, p, outcome="bad") - loss.realized_loss(y, ["accept"] * len(y))
    assert 1 < (row["diff_ci_high"] - row["diff_ci_low"]) / (2 * 1.96 * gaps.sem()) < 1.3


@pytest.mark.parametrize("expected_disagreements", [0.5, 1, 2, 4])
def test_a_gap_is_covered_when_the_policies_seldom_disagree(expected_disagreements):
    n, rate, rng = 400, 0.3, np.random.default_rng(SEED)
    share, loss = expected_disagreements / n, LossMatrix.binary(fp=1, fn=5)
    truth, hits = share * ((1 - rate) * 1 - rate * 5), []
    for _ in range(REPEATS):
        table = compare_policies(
            rng.random(n) < rate, {"rare": rng.random(n) < share}, loss, reference="always 0"
        )
        hits.append(table.loc["rare", "diff_ci_low"] <= truth <= table.loc["rare", "diff_ci_high"])
        assert not table.loc["always 0", "diff":].any()
    assert np.mean(hits) >= 0.9
