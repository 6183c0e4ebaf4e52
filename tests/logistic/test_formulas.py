"""Formulas, against statsmodels and against moving a column by hand."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose, assert_array_equal

from course_utils import LogisticModel, LogisticModelCV, datasets, likelihood_ratio_test

CURVED = "bs(age, df=4) * sex + np.log(income)"


@pytest.fixture
def people():
    rng, n = np.random.default_rng(0), 1500
    X = pd.DataFrame(
        {
            "id": [f"p{i}" for i in range(n)],
            "age": rng.integers(20, 81, n),
            "income": rng.lognormal(10, 1, n),
            "sex": rng.choice(["f", "m"], n),
            "town": rng.choice(["a", "b", "c"], n),
            "rooms": rng.integers(1, 4, n),
            "unused": np.nan,
        },
        rng.permutation(n),
    )
    z = 1 - ((X["age"] - 55 + 10 * (X["sex"] == "m")) / 20) ** 2 + np.log(X["income"]) / 2 - 5
    return X, 1 * (z + rng.logistic(size=n) > 0)


@pytest.mark.parametrize(
    "formula",
    [
        CURVED,
        "age + I(age**2)",
        "sex * town * age",
        "age:sex",
        "sex:town",
        "town / age",
        "(age + sex + town)**2",
        "cr(age, df=4, constraints='center')",
        "C(rooms) + center(age)",
    ],
)
def test_fits_match_statsmodels(people, formula):
    X, y = people
    ours, theirs = (
        LogisticModel(formula=formula).fit(X, y),
        smf.logit(f"y ~ {formula}", X.assign(y=y)).fit(disp=0),
    )
    assert_allclose(ours.predict_proba(X)[:, 1], theirs.predict(), atol=1e-7)
    assert ours.aic_ == pytest.approx(theirs.aic)


@pytest.mark.parametrize("call", ["C(town, contr.treatment('b'))", "C(town, Treatment('b'))"])
def test_terms_are_named_and_the_reference_can_be_chosen(people, call):
    X, y = people
    summary = LogisticModel(formula=f"age * {call}").fit(X, y).summary()
    assert list(summary.index) == ["intercept", "age", "town[a]", "town[c]", "age:town[a]", "age:town[c]"]
    theirs = smf.logit("y ~ age * C(town, Treatment('b'))", X.assign(y=y)).fit(disp=0)
    assert_allclose(np.sort(summary["coef"]), np.sort(theirs.params), rtol=1e-6)
    assert_allclose(np.sort(summary["std_err"]), np.sort(theirs.bse), rtol=1e-6)


@pytest.mark.parametrize("lam", [0, 5])
def test_a_formula_of_plain_columns_is_the_plain_fit(people, lam):
    X, y = people
    X = X[["age", "sex", "town"]].rename(columns={"age": "age in years"})
    plain = LogisticModel(lam).fit(X, y).summary()
    for formula in ["`age in years` + sex + town", "."]:
        pd.testing.assert_frame_equal(LogisticModel(lam, formula=formula).fit(X, y).summary(), plain)


@pytest.mark.parametrize(
    "model", [LogisticModel(formula=CURVED), LogisticModelCV([1, 10], formula=CURVED, cv=2)]
)
def test_knots_and_levels_are_kept_for_new_rows_and_in_a_pickle(people, model):
    X, y = people
    expected = model.fit(X, y).predict_proba(X)
    loaded, some = pickle.loads(pickle.dumps(model)), ((X["sex"] == "m") & (X["age"] < 30)).to_numpy()
    assert_allclose(loaded.predict_proba(X[some].iloc[:, ::-1].reset_index(drop=True)), expected[some])
    assert_allclose(loaded.predict_proba(X[:1]), expected[:1])
    assert_array_equal(loaded.predict_proba(X.assign(age=95)), loaded.predict_proba(X.assign(age=80)))


@pytest.mark.parametrize("l1_ratio", [0, 1])
def test_a_penalised_interaction_ignores_spelling_and_shows_contrasts(people, l1_ratio):
    X, y = people
    other = X.replace({"f": "z", "a": "z"})
    first, second = (LogisticModel(3, l1_ratio, formula="age * sex * town").fit(t, y) for t in (X, other))
    assert_allclose(first.predict_proba(X), second.predict_proba(other), atol=1e-6)
    coef = first.summary()["coef"]
    assert list(coef.index) == list(LogisticModel(formula="age * sex * town").fit(X, y).summary().index)
    for sex, town in [("f", "a"), ("m", "a"), ("m", "c")]:
        value = {"intercept": 1, "age": 40, f"sex[{sex}]": 1, f"town[{town}]": 1}
        by_hand = sum(b * np.prod([value.get(f, 0) for f in term.split(":")]) for term, b in coef.items())
        assert first.decision_function(X[:1].assign(age=40, sex=sex, town=town)) == pytest.approx(by_hand)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("age + unused", "'unused' has 1,500 missing"),
        ("bs(unused, df=4)", "'unused' has 1,500 missing"),
        ("np.log(rooms - 1)", r"'np.log\(rooms - 1\)' is infinite or undefined.*log1p"),
        ("age + age^2", r"I\(age\*\*2\)"),
        ("sex + age**2", r"I\(age\*\*2\)"),
        (". - id - unused - Age", "uses 'Age'"),
        ("age + id", "'id' .* like an ID"),
        ("np.log(agee)", "uses 'agee'"),
        ("y ~ age", "right-hand side"),
        ("age +", "cannot be read"),
        ("np.log(sex)", "cannot be worked out"),
        ("I(age - age.mean())", "depends on the other rows"),
        ("I(income > income.median())", "depends on the other rows"),
        ("C(town, contr.treatment('z'))", "'z' is not among the levels"),
        ("C(town, contr.sum)", "compared with a reference"),
    ],
)
def test_faulty_formulas(people, formula, message):
    with pytest.raises(ValueError, match=message):
        LogisticModel(1, formula=formula).fit(*people)


def test_faulty_new_rows_are_refused_by_name(people):
    X, y = people
    model = LogisticModel(formula=f"{CURVED} + C(rooms)").fit(X, y)
    for change, message in [
        ({"age": np.nan}, "'age' has 1,500 missing"),
        ({"sex": "F"}, "'sex' has the levels 'F'"),
        ({"rooms": 7}, "'rooms' has the levels 7"),
        ({"income": 0}, r"'np.log\(income\)' has 1,500 missing or infinite"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(X.assign(**change))


def test_a_formula_may_leave_out_the_intercept_or_everything_else(people):
    X, y = people
    assert list(LogisticModel(formula="0 + age").fit(X, y).summary().index) == ["age"]
    null = LogisticModel(formula="1").fit(X, y)
    assert_allclose(null.predict_proba(X)[:, 1], y.mean())
    theirs = smf.logit("y ~ age + town", X.assign(y=y)).fit(disp=0)
    test = likelihood_ratio_test(null, LogisticModel(formula="age + town").fit(X, y))
    assert_allclose(test, [theirs.llr, 3, theirs.llr_pvalue], rtol=1e-5)


def test_a_line_is_nested_in_its_spline_but_a_logarithm_is_not(people):
    curve = LogisticModel(formula=CURVED).fit(*people)
    assert likelihood_ratio_test(LogisticModel(formula="sex * age").fit(*people), curve).df == 7
    with pytest.raises(ValueError, match="not nested"):
        likelihood_ratio_test(LogisticModel(formula="income").fit(*people), curve)


@pytest.mark.parametrize("classes", [2, 3])
def test_marginal_effects_go_through_every_term(people, classes):
    X, y = people
    y = y + (classes - 2) * (X["rooms"] == 1)
    model = LogisticModel(formula="(age + I(age**2)) * sex + np.log(income) * C(town, Treatment('c'))").fit(
        X, y
    )

    def mean(**change):
        return model.predict_proba(X.assign(**change)).mean(axis=0)[-1]

    effects = model.marginal_effects(X)["effect"]
    effects = effects if classes == 2 else effects[2]
    expected = {
        "age": (mean(age=X["age"] + 1e-4) - mean(age=X["age"] - 1e-4)) / 2e-4,
        "sex[m]": mean(sex="m") - mean(sex="f"),
        "income": (mean(income=X["income"] + 0.01) - mean(income=X["income"] - 0.01)) / 0.02,
        "town[a]": mean(town="a") - mean(town="c"),
        "town[b]": mean(town="b") - mean(town="c"),
    }
    assert effects.to_dict() == pytest.approx(expected, rel=1e-4)


def test_the_standard_error_of_an_effect_is_the_delta_methods(people):
    X, y = people
    theirs = smf.logit("y ~ age * sex + I(age**2)", X.assign(y=y)).fit(disp=0)

    def effects(params):
        def mean(**change):
            theirs._results.params = params
            return theirs.predict(X.assign(**change)).mean()

        return np.array(
            [(mean(age=X["age"] + 0.01) - mean(age=X["age"] - 0.01)) / 0.02, mean(sex="m") - mean(sex="f")]
        )

    params, covariance = theirs.params.to_numpy(), theirs.cov_params().to_numpy()
    steps = 1e-4 * np.sqrt(covariance.diagonal())
    J = np.transpose([(effects(params + h) - effects(params - h)) / (2 * h.sum()) for h in np.diag(steps)])
    ours = LogisticModel(formula="age * sex + I(age**2)").fit(X, y).marginal_effects(X)
    assert_allclose(ours["std_err"], np.sqrt(np.diag(J @ covariance @ J.T)), rtol=1e-4)


def test_a_spline_has_its_inner_slope_at_the_end_of_its_range(people):
    X, y = people
    model, oldest = LogisticModel(formula="bs(age, df=4)").fit(X, y), X[X["age"] == 80][:1]
    slope = (model.predict_proba(oldest) - model.predict_proba(oldest.assign(age=80 - 1e-5)))[0, 1] / 1e-5
    assert model.marginal_effects(oldest).loc["age", "effect"] == pytest.approx(slope, rel=1e-3)


@pytest.mark.parametrize("formula", ["I(age > 65)", "np.floor(age / 10)", "np.where(age > 65.5, 1, 0)"])
def test_a_step_has_no_slope(people, formula):
    X, y = people
    with pytest.raises(ValueError, match="'age' enters the formula through a step"):
        LogisticModel(formula=formula).fit(X, y).marginal_effects(X)


@pytest.mark.parametrize(
    "made",
    [
        "age**2",
        "(age - 40) ** 2 / 100",
        "age**3",
        "(age - 40) ** 3",
        "log(income)",
        "sqrt(age)",
        "age * income",
        "(age - 50) * (income - 1e4)",
        "age * (sex == 'm')",
    ],
)
def test_a_column_made_from_others_has_no_effect_of_its_own(people, made):
    X, y = people
    X = X[["age", "income", "sex"]].assign(made=X.eval(made).round(2 if "log" in made else 4))
    model = LogisticModel().fit(X, y)
    for call in (model, X), (model, X[:1]), (pickle.loads(pickle.dumps(model)), X):
        with pytest.raises(ValueError, match=r"'made'.*formula="):
            call[0].marginal_effects(call[1])


@pytest.mark.parametrize(
    "name", ["german_credit", "spam", "card_default", "credit_default", "bank_marketing"]
)
def test_real_columns_are_not_taken_for_derived_ones(name):
    X, y = datasets.load(name, return_X_y=True)
    X, y = X[::5], y[::5]
    assert np.isfinite(LogisticModel(10).fit(X, y).marginal_effects(X)["effect"]).all()


@pytest.mark.parametrize("limits", [(20, 45), (55, 80)])
def test_a_spline_on_a_capped_column_keeps_its_knots_apart(people, limits):
    X, y = people
    X["age"] = X["age"].clip(*limits)
    model = LogisticModel(formula="bs(age, df=6)").fit(X, y)
    knots = list(np.linspace(*limits, 5)[1:-1].tolist())
    assert model.aic_ == pytest.approx(
        smf.logit(f"y ~ bs(age, knots={knots})", X.assign(y=y)).fit(disp=0).aic
    )


@pytest.mark.parametrize(
    ("first", "second"), [("net pay", "net_pay"), ("net pay", "net-pay"), ("net pay 2", "net pay")]
)
def test_columns_with_like_names_are_never_taken_for_each_other(simulate, first, second):
    numbers, y = simulate(d=2)
    plain = pd.DataFrame(numbers * [1, 10] + [0, 5], columns=["a", "b"])
    X = plain.set_axis([first, second], axis=1)
    expected = LogisticModel(1, formula="scale(a) + scale(b) + bs(a, df=4) + bs(b, df=4)").fit(plain, y)
    terms = f"scale(`{first}`) + scale(`{second}`) + bs(`{first}`, df=4) + bs(`{second}`, df=4)"
    assert_allclose(LogisticModel(1, formula=terms).fit(X, y).coef_, expected.coef_)
    with pytest.raises(ValueError, match=f"'{first}', '{second}' are too alike"):
        LogisticModel(formula=f"I(`{first}` + 2 * `{second}`)").fit(X, y)
