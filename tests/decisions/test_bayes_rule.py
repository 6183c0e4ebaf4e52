"""The Bayes rule against brute force, in exact arithmetic."""

import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from course_utils import LossMatrix, loss_curve


@st.composite
def problems(draw):
    """Whole losses and probabilities in sixteenths: ties are common, and sums are exact."""
    K, A, n = draw(st.integers(2, 4)), draw(st.integers(2, 4)), draw(st.integers(1, 5))
    shape = (K, A, n) if draw(st.booleans()) else (K, A)
    losses = draw(arrays(int, shape, elements=st.integers(-4, 4), fill=st.nothing()))
    cuts = draw(arrays(int, (n, K - 1), elements=st.integers(0, 16), fill=st.nothing()))
    return losses, np.diff(np.sort(cuts), prepend=0, append=16) / 16


def matrix(losses):
    return LossMatrix(by_outcome={k: dict(enumerate(row)) for k, row in enumerate(losses)})


def risks(losses, p):
    return np.array([p[i] @ (losses[:, :, i] if losses.ndim == 3 else losses) for i in range(len(p))])


@settings(max_examples=300)
@given(problems())
def test_decide_takes_the_first_action_of_least_expected_loss(problem):
    losses, p = problem
    loss, risk = matrix(losses), risks(losses, p)
    np.testing.assert_array_equal(loss.expected_loss(p), risk)
    np.testing.assert_array_equal(loss.decide(p), risk.argmin(axis=1))
    if p.shape[1] == 2:
        for k in (0, 1):
            np.testing.assert_array_equal(loss.decide(p[:, k], outcome=k), risk.argmin(axis=1))


@settings(max_examples=150)
@given(problems(), st.integers(0, 3), st.integers(0, 3))
def test_a_capacity_gives_the_best_of_all_allowed_assignments(problem, capped, places):
    losses, p = problem
    risk = risks(losses, p)
    n, A = risk.shape
    capped %= A
    plans = np.array([plan for plan in itertools.product(range(A), repeat=n) if plan.count(capped) <= places])
    actions = matrix(losses).decide(p, capacity={capped: places})
    assert np.sum(actions == capped) <= places
    assert risk[range(n), actions].sum() == risk[range(n), plans].sum(axis=1).min()


def test_a_capacity_favours_the_earlier_of_equal_cases():
    assert LossMatrix.binary(fp=1, fn=1).decide([0.7, 0.9, 0.7], capacity={1: 2}).tolist() == [1, 1, 0]


@given(problems(), st.integers(-1000, 1000), st.sampled_from([2.0**-40, 3, 1e6]))
def test_shifting_a_row_or_scaling_changes_no_decision(problem, shift, scale):
    losses, p = problem
    changed = losses.copy()
    changed[-1] += shift
    np.testing.assert_array_equal(matrix(changed * scale).decide(p), matrix(losses).decide(p))


@given(st.floats(1e-3, 1e3), st.floats(1e-3, 1e3), st.booleans())
def test_the_tie_rule_holds_to_the_last_bit(fp, fn, swap):
    table = [("accept", {"good": 0, "bad": fn}), ("reject", {"good": fp, "bad": 0})]
    loss = LossMatrix(by_action=dict(table[::-1] if swap else table))
    first, second = loss.actions
    favours, other = ("good", "bad") if swap else ("bad", "good")

    def around(t):
        return np.array([np.nextafter(t, 0), t, np.nextafter(t, 1)])

    p = around(loss.threshold(favours))
    assert loss.decide(p, outcome=favours).tolist() == [first, first, second]
    assert loss.decide(pd.DataFrame({other: 1 - p, favours: p})).tolist() == [first, first, second]
    assert loss.decide(around(loss.threshold(other)), outcome=other).tolist() == [second, first, first]


def test_rounding_does_not_break_a_tie_among_many_outcomes():
    loss = LossMatrix(by_action={"first": {0: 0, 1: 0, 2: 1}, "second": {0: 1, 1: 1, 2: 0}, "third": 0.5})
    assert loss.decide([[0.5 - 0.4, 0.4, 0.5], [0.3, 0.2, 0.5]]).tolist() == ["first", "first"]


@settings(max_examples=100)
@given(arrays(int, (2, 4), elements=st.integers(0, 6), fill=st.nothing()), st.integers(0, 1))
def test_regions_agree_with_a_fine_grid(losses, k):
    steps = 2 * 27720  # every crossing, a fraction with a denominator up to 12, is on the grid
    grid = np.arange(steps + 1)
    best = (np.outer(grid, losses[k]) + np.outer(steps - grid, losses[1 - k])).argmin(axis=1)
    for action, (low, high, chosen) in matrix(losses).regions(k).iterrows():
        p = grid[best == action] / steps
        assert chosen == (len(p) > 0)
        expected = [p.min(), p.max()] if chosen else [np.nan, np.nan]
        np.testing.assert_allclose([low, high], expected, atol=1.01 / steps)


@pytest.mark.parametrize("n", [20_000, 200_000])
def test_memory_is_proportional_to_the_input(n):
    rng = np.random.default_rng(0)
    p = rng.random(n)
    y = np.array(["good", "bad"], dtype=object)[(rng.random(n) < p).astype(int)]
    loss = LossMatrix(by_action={"accept": {"good": 0, "bad": 5}, "reject": {"good": 1, "bad": 0}})
    tracemalloc.start()
    try:
        loss.decide(p, outcome="bad", capacity={"reject": n // 10})
        loss_curve(y, p, loss, outcome="bad")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 16 * p.nbytes
