"""`hindsight calc` against textbook cases and R's meta-analyses."""

import json

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scored_files import limits

CELLS = ("--tp", 42, "--fp", 5, "--fn", 8, "--tn", 45)
TABLES = "study,tp,fp,fn,tn\nA,47,101,9,738\nB,126,272,51,1543\nC,19,12,10,192\nD,36,78,0,276\n"


@pytest.fixture(scope="module")
def textbook(shared):
    return json.loads((shared / "vectors/textbook.json").read_text())


@pytest.fixture
def calc(hindsight):
    return lambda *flags: json.loads(hindsight.run("calc", *flags, "--format", "json").stdout)


def test_rates_and_intervals_of_four_cells(calc, textbook):
    for case in textbook["tables"]:
        flags = [part for cell in ("tp", "fp", "fn", "tn") for part in (f"--{cell}", case[cell])]
        got = calc(*flags)["metrics"]
        for key in case.keys() & got.keys():
            assert got[key]["value"] == approx(case[key], rel=1e-9)
        for key in ("recall", "specificity", "precision"):
            assert limits(got[key]) == approx(case[f"{key}_wilson"], abs=1e-9)
        exact = calc(*flags, "--interval", "clopper-pearson")["metrics"]["recall"]
        assert limits(exact) == approx(case["recall_clopper_pearson"], abs=1e-9)


def test_predictive_values_from_rates(calc, textbook):
    for case in textbook["at_prevalence"]:
        flags = [f"--{key}={case[key]}" for key in ("recall", "specificity", "prevalence")]
        answer = calc(*flags)
        row = next(r for r in answer["predictive_values"] if r["prevalence"] == case["prevalence"])
        for key in ("precision", "npv"):
            assert answer["metrics"][key] == {"value": approx(case[key], abs=1e-9)}
            assert row[key]["value"] == approx(case[key], abs=1e-9)


def test_chains_and_hanley_mcneil(calc, textbook):
    for case in textbook["post_test"]:
        got = calc("--pre-test", case["pre_test"], "--results", *case["likelihood_ratios"])
        assert got["chain"]["post_test"]["value"] == approx(case["post_test"])
    case = textbook["hanley_mcneil"]
    got = calc(*[f"--{key}={case[key]}" for key in ("auc", "positives", "negatives")])["auc"]
    assert [got["standard_error"], *limits(got)] == approx(
        [case["standard_error"], *case["interval"]]
    )


def test_results_of_the_test_itself_and_a_second_test(calc):
    got = calc(
        *CELLS,
        *("--pre-test", 0.2, "--results", "positive", "negative"),
        *("--second-sensitivity", 0.9, "--second-specificity", 0.8),
    )
    odds = 0.25 * 8.4 * 0.16 / 0.9
    assert got["chain"]["post_test"]["value"] == approx(odds / (1 + odds))
    assert [got["series"]["recall"], got["series"]["specificity"]] == approx([0.756, 0.98])
    assert [got["parallel"]["recall"], got["parallel"]["specificity"]] == approx([0.984, 0.72])
    assert got["metrics"]["lr_positive"]["reading"] == "moderate evidence for a positive"


def test_zero_cells_give_a_value_or_a_reason(calc):
    got = calc("--tp", 10, "--fp", 0, "--fn", 0, "--tn", 20)
    assert got["metrics"]["lr_positive"] == {"value": None, "reason": "no negative is flagged"}
    assert got["metrics"]["lr_negative"]["value"] == 0 < got["metrics"]["lr_negative"]["upper"]
    assert got["predictive_values"][0]["precision"]["lower"] < 0.01
    empty = calc("--tp", 0, "--fp", 0, "--fn", 0, "--tn", 0)
    assert all(estimate["reason"] for estimate in empty["metrics"].values())


def test_text_gives_the_same_figures(hindsight):
    assert "0.840 (0.715 to 0.917)  wilson" in hindsight.run("calc", *CELLS).stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "give four cells"),
        (CELLS[:6], "go together"),
        (("--sensitivity", 95, "--specificity", 0.9), "not a percentage"),
        (("--tp", -1, *CELLS[2:]), "--tp must be a count"),
        (("--tp", "nan", *CELLS[2:]), "--tp must be a count"),
        (("--pre-test", 0.1, "--results", "maybe"), "--results takes"),
    ],
)
def test_wrong_usage_is_named(hindsight, flags, message):
    assert message in hindsight.run("calc", *flags, status=2).stderr


@pytest.mark.parametrize("name", ["meta_auditc.csv", "meta_dementia.csv"])
@pytest.mark.parametrize(("rule", "r_name"), [("all", "if0all"), ("affected", "only0")])
def test_pooling_matches_metafor(calc, shared, name, rule, r_name):
    known = json.loads((shared / "data/reference.json").read_text())["meta"][name][r_name]
    got = calc("--tables", shared / "data" / name, "--zero-cells", rule)["pooled"]
    effects, dor = got["random_effects"], known["log_dor"]["values"]
    assert limits(effects["log_odds_ratio"]) == approx(dor["ci95"])
    assert [
        effects["tau_squared"]["value"],
        100 * effects["i_squared"]["value"],
        effects["cochran_q"]["p"],
    ] == approx([dor["tau2"], dor["I2_percent"], dor["Q_p"]])
    fit, bivariate = got["bivariate"], known["bivariate"]["values"]
    assert [fit[key]["value"] for key in ("recall", "specificity", "correlation")] == approx(
        [bivariate["sens"], bivariate["spec"], bivariate["rho"]], abs=1e-4
    )
    lower, upper = limits(fit["logit_recall"])
    assert (upper - lower) / 3.919928 == approx(bivariate["se"][0], abs=1e-4)
    names = ("lambda", "theta", "beta", "theta_variance", "alpha_variance")
    assert [fit["hsroc"][key] for key in names] == approx(
        list(known["hsroc"]["values"].values()), abs=1e-4
    )


def test_tables_that_agree_have_no_curve(calc, hindsight):
    path = hindsight.write("same.csv", "tp,fp,fn,tn\n" + "40,10,10,40\n" * 4)
    got = calc("--tables", path)["pooled"]
    assert got["random_effects"]["diagnostic_odds_ratio"]["value"] == approx(16)
    assert got["bivariate"]["recall"]["value"] == approx(0.8)
    assert got["bivariate"]["hsroc"]["value"] is None


def test_a_spreadsheet_export_gives_the_clean_result(calc, hindsight):
    saved = (
        "\ufeffMy review\n\n" + TABLES.upper().replace(",", ";") + ";;;;\nTotal;228;463;70;2749\n"
    )
    messy = hindsight.write("messy.csv", saved.replace("\n", "\r\n"))
    assert calc("--tables", messy) == calc("--tables", hindsight.write("clean.csv", TABLES))


@pytest.mark.parametrize(
    ("cell", "message"),
    [("n/a", "not a count"), ("", "not a count"), ('"1,543"', "--decimal-mark"), ("1,543", "more")],
)
def test_a_bad_row_fails_with_its_line(hindsight, cell, message):
    path = hindsight.write("bad.csv", TABLES.replace("1543", cell))
    error = hindsight.run("calc", "--tables", path, status=1).stderr
    assert "bad.csv:3" in error
    assert message in error


def test_the_spread_between_tables_has_its_q_profile_interval(calc, hindsight):
    tables = hindsight.write("tables.csv", TABLES.replace(",0,", ",60,"))
    tp, fp, fn, tn = np.loadtxt(tables, delimiter=",", skiprows=1, usecols=range(1, 5)).T
    effects, variances = np.log(tp * tn / fp / fn), 1 / tp + 1 / fp + 1 / fn + 1 / tn
    between = calc("--tables", tables)["pooled"]["random_effects"]["tau_squared"]
    for limit, tail in zip(limits(between), (0.025, 0.975), strict=True):
        weights = 1 / (variances + limit)
        q = weights @ (effects - np.average(effects, weights=weights)) ** 2
        assert stats.chi2.sf(q, 3) == approx(tail)


def test_a_reading_says_when_its_ratio_may_be_one(calc):
    ratio = calc("--tp", 0, "--fp", 3, "--fn", 7, "--tn", 90)["metrics"]["lr_positive"]
    assert ratio["reading"].endswith("the interval includes 1")
