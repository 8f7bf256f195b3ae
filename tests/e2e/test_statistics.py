"""Metrics, comparisons and classes against scikit-learn, statsmodels and R's published figures."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scored_files import DAY, START, Scored, cells, limits, read_columns, simulated
from sklearn import metrics
from statsmodels.stats.contingency_tables import Table2x2, mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

RAW = {"kind": "raw"}
LATER = ("--as-of", "2026-12-01")


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads((shared / "data/reference.json").read_text())


def test_every_metric_matches_an_independent_library(hindsight):
    score, y = simulated(1, 3000, slope=0.8, shift=0.3)
    flag = score >= 0.5
    amount = np.arange(3000) % 97
    fields = {"fields": {"amount": "amount"}}
    view = Scored(hindsight, score, y, columns={"amount": amount}, predictions=fields).view()
    got = view["metrics"]
    tp, fp, fn, tn = cells(view)
    fit = sm.Logit(y, sm.add_constant(np.log(score / (1 - score)))).fit(disp=0)
    tenth = (score * 10).astype(int)
    bins = [
        (np.mean(tenth == k), score[tenth == k].mean(), y[tenth == k].mean()) for k in range(10)
    ]
    expected = {
        "precision": metrics.precision_score(y, flag),
        "recall": metrics.recall_score(y, flag),
        "specificity": metrics.recall_score(y, flag, pos_label=0),
        "npv": metrics.precision_score(y, flag, pos_label=0),
        "fpr": flag[y == 0].mean(),
        "accuracy": metrics.accuracy_score(y, flag),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, flag),
        "f1": metrics.f1_score(y, flag),
        "mcc": metrics.matthews_corrcoef(y, flag),
        "prevalence": y.mean(),
        "flag_rate": flag.mean(),
        "lr_positive": metrics.class_likelihood_ratios(y, flag)[0],
        "lr_negative": metrics.class_likelihood_ratios(y, flag)[1],
        "diagnostic_odds_ratio": tp * tn / (fp * fn),
        "youden_j": metrics.balanced_accuracy_score(y, flag, adjusted=True),
        "auc": metrics.roc_auc_score(y, score),
        "average_precision": metrics.average_precision_score(y, score),
        "brier": metrics.brier_score_loss(y, score),
        "brier_reliability": sum(w * (p - o) ** 2 for w, p, o in bins),
        "brier_resolution": sum(w * (o - y.mean()) ** 2 for w, _, o in bins),
        "brier_uncertainty": y.var(),
        "log_loss": metrics.log_loss(y, score),
        "ece": sum(w * abs(p - o) for w, p, o in bins),
        "calibration_slope": fit.params[1],
        "calibration_intercept": fit.params[0],
        "value_recall": (amount * y * flag).sum() / (amount * y).sum(),
    }
    assert {key: got[key]["value"] for key in got} == approx(expected, abs=1e-8)
    table = Table2x2([[tp, fn], [fp, tn]])
    newcombe = confint_proportions_2indep(tp, tp + fn, fp, fp + tn, method="newcomb")
    assert limits(got["recall"]) == approx(proportion_confint(tp, tp + fn, method="wilson"))
    assert limits(got["lr_positive"]) == approx(table.riskratio_confint())
    assert limits(got["diagnostic_odds_ratio"]) == approx(table.oddsratio_confint())
    assert limits(got["youden_j"]) == approx(newcombe)
    assert limits(got["calibration_slope"]) == approx(fit.conf_int()[1], abs=1e-5)


@pytest.mark.parametrize(
    "name", ["scores_card_fraud.csv", "scores_nfl_two_models.csv", "scores_credit_default.csv"]
)
def test_two_models_on_real_scores(hindsight, shared, reference, name):
    data, known = read_columns(shared / "data" / name), reference["binary"][name]
    models = {model: data[model] for model in ("score_a", "score_b")}
    report = Scored(hindsight, models, data["label"], champion="score_a").report()
    sketched = known["n"] > 8192
    for model in models:
        view = next(v for v in report["views"] if (v["model"], v["basis"]) == (model, "observed"))
        got, tolerance = view["metrics"], 2e-5 if sketched else 1e-9
        for key in ("auc", "average_precision", "brier", "log_loss"):
            error = abs(got[key]["value"] - known["metrics"]["values"][model][key])
            assert error <= min(got[key].get("error_bound", 0), 2e-4) + 1e-9
        assert limits(got["auc"]) == approx(known["delong"]["values"][model]["ci95"], abs=tolerance)
        fit = known["calibration"]["values"][model]
        assert got["calibration_slope"]["value"] == approx(fit["slope"], abs=1e-4)
        assert got["calibration_intercept"]["value"] == approx(fit["joint_intercept"], abs=1e-4)

    got = next(c for c in report["comparisons"] if c["basis"] == "observed")
    assert (got["champion"], got["challenger"], got["rows"]) == ("score_a", "score_b", known["n"])
    delong = known["paired_delong"]["values"]["score_b_vs_score_a"]
    assert got["auc_difference"]["value"] == approx(delong["auc_difference"], abs=tolerance)
    assert got["auc_difference"]["z"] == approx(delong["z"], rel=0.01 if sketched else 1e-6)
    for key, figure in (("idi", "idi"), ("continuous_nri", "nri")):
        expected = known[key]["values"]
        assert [got[key]["value"], got[key]["z"]] == approx([expected[figure], expected["z"]])


@pytest.mark.parametrize("pair", ["s100b_vs_ndka", "s100b_vs_wfns", "ndka_vs_wfns"])
def test_paired_delong_on_clinical_markers(hindsight, shared, reference, pair):
    data = read_columns(shared / "data/asah.csv")
    first, second = pair.split("_vs_")
    models = {first: data[first], second: data[second]}
    got = Scored(hindsight, models, data["label"], champion=second, score=RAW).comparison()
    known, auc = reference["asah"]["paired_delong"]["values"][pair], got["auc_difference"]
    assert [auc["value"], auc["z"], auc["p"]] == approx(
        [known["auc_difference"], known["z"], known["p"]], abs=1e-9
    )
    assert got["idi"] == {"value": None, "reason": "the scores are not probabilities"}


def two_models(rows):
    old, y = simulated(2, rows)
    noise = np.random.default_rng(3).normal(0, 0.6, rows)
    return old, 1 / (1 + (1 / old - 1) * np.exp(noise)), y


def test_paired_tests_match_statsmodels_and_read_silence(hindsight):
    old, new, y = two_models(2000)
    reported = [1 if label else None for label in y]
    got = Scored(
        hindsight,
        {"old": old, "new": new},
        reported,
        champion="old",
        labels={"silence": "negative"},
    ).comparison()
    a, b = old >= 0.5, new >= 0.5
    for key, rows, sign in (
        ("recall_difference", y == 1, 1),
        ("specificity_difference", y == 0, -1),
    ):
        assert got[key]["value"] == approx(sign * (b[rows].mean() - a[rows].mean()))
        assert got[key]["p"] == approx(mcnemar(metrics.confusion_matrix(a[rows], b[rows])).pvalue)
    brier = stats.ttest_rel((new - y) ** 2, (old - y) ** 2)
    assert got["brier_difference"]["z"] == approx(brier.statistic)
    assert got["nri"]["value"] == approx(
        got["recall_difference"]["value"] + got["specificity_difference"]["value"]
    )
    assert got["positives_flagged"]["challenger_only"] == np.sum(b & ~a & (y == 1))
    assert got["series"]["recall"]["value"] == approx(metrics.recall_score(y, a & b))
    assert got["parallel"]["precision"]["value"] == approx(metrics.precision_score(y, a | b))
    independent = got["series"]["if_independent"]["recall"]
    assert independent == approx(a[y == 1].mean() * b[y == 1].mean())


def test_a_comparison_is_the_same_whichever_model_arrives_first(hindsight):
    old, new, y = two_models(12_000)
    one = Scored(hindsight, {"old": old, "new": new}, y, days=3, champion="old").comparison()
    other = Scored(hindsight, {"new": new, "old": old}, y, days=3, champion="old").comparison()
    assert one == other


def test_a_comparison_is_null_on_lopsided_labels_until_an_audit_weighs_them(hindsight):
    old, new, y = two_models(8000)
    drawn = (old < 0.5) & (np.arange(8000) % 10 == 0)
    weight = np.where(old >= 0.5, 1, drawn * (old < 0.5).sum() / drawn.sum())
    scored = Scored(
        hindsight,
        {"old": old, "new": new},
        [int(label) if known else None for label, known in zip(y, weight, strict=True)],
        columns={"rate": [0.1 if one else None for one in drawn]},
        champion="old",
        predictions={"fields": {"audit_rate": "rate"}},
        labels={"audit": ["unflagged"], "horizon": "1d"},
    )
    assert scored.comparison(*LATER)["auc_difference"]["value"] is None
    auc = [metrics.roc_auc_score(y, score, sample_weight=weight) for score in (old, new)]
    mature = scored.comparison(*LATER, basis="mature")["auc_difference"]
    assert mature["value"] == approx(auc[1] - auc[0], abs=1e-6)


def test_a_backwards_score_is_warned_of_and_not_flipped(hindsight):
    score, y = simulated(4, 500)
    report = Scored(hindsight, 1 - score, y).report()
    assert report["views"][0]["metrics"]["auc"]["value"] < 0.3
    assert any("score.direction" in warning for warning in report["warnings"])


@pytest.mark.parametrize("name", ["multiclass_hpc.csv", "multiclass_soccer.csv.gz"])
def test_multiclass_on_real_scores(hindsight, shared, reference, name):
    data, known = read_columns(shared / "data" / name), reference["multiclass"][name]
    classes, values = known["classes"], known["metrics"]["values"]
    scores = np.array([data[f"p_{one}"] for one in classes], dtype=float).T
    view = Scored(hindsight, scores, data["label"], classes=classes).view()
    got = {key: estimate["value"] for key, estimate in view["metrics"].items()}
    y = np.array([classes.index(label) for label in data["label"]])
    assert view["matrix"] == values["confusion"]
    assert [got["accuracy"], got["mcc"], got["f1"]] == approx(
        [values["accuracy"], values["mcc"], values["f1_macro"]]
    )
    assert got["auc"] == approx(values["auc_ovr_macro"], abs=2e-5)
    assert got["log_loss"] == approx(values["log_loss"], abs=1e-4)  # R's is not clipped.
    assert got["brier"] == approx(((scores - np.eye(len(classes))[y]) ** 2).sum(axis=1).mean())
    assert got["balanced_accuracy"] == approx(metrics.balanced_accuracy_score(y, scores.argmax(1)))
    f1 = [view["classes"][one]["metrics"]["f1"]["value"] for one in classes]
    assert f1 == approx(values["f1_per_class"])


def test_an_absent_class_keeps_its_place_and_stays_out_of_macro_averages(hindsight):
    scores = [[0.7, 0.2, 0.1], [0.3, 0.6, 0.1], [0.2, 0.7, 0.1], [0.1, 0.8, 0.1]]
    view = Scored(hindsight, scores, list("aabb"), classes=list("abc")).view()
    assert view["matrix"] == [[1, 1, 0], [0, 2, 0], [0, 0, 0]]
    assert view["classes"]["c"]["metrics"]["auc"] == {"value": None, "reason": "no row is positive"}
    assert view["metrics"]["recall"]["value"] == 0.75


@pytest.mark.parametrize(("truth", "predicted"), [("aabbc", "aabba"), ("aabba", "aabbc")])
def test_a_class_that_is_only_ever_wrong_lowers_macro_averages(hindsight, truth, predicted):
    scores = [[float(one == guess) for one in "abc"] for guess in predicted]
    got = Scored(hindsight, scores, list(truth), classes=list("abc")).view()["metrics"]
    known = metrics.precision_recall_fscore_support(
        list(truth), list(predicted), average="macro", zero_division=0
    )
    assert [got[key]["value"] for key in ("precision", "recall", "f1")] == approx(known[:3])


def test_one_row_in_the_last_of_seventeen_classes(hindsight):
    classes = [f"c{i}" for i in range(17)]
    view = Scored(hindsight, [[0] * 16 + [1]], ["c16"], classes=classes).view()
    assert view["matrix"] == [[0] * 17] * 16 + [[0] * 16 + [1]]


def test_a_class_whose_labels_are_not_yet_due_leaves_no_macro_estimate(hindsight):
    random = np.random.default_rng(5)
    scores = random.dirichlet([1, 1, 1], 9000)
    y = (random.random((9000, 1)) > scores.cumsum(axis=1)).sum(axis=1)
    due = START + np.arange(9000) * DAY // 100 + np.array([1, 3, 12])[y] * DAY
    config = {"classes": list("abc"), "labels": {"horizon": "30d"}, "windows": ["7d", "30d"]}
    scored = Scored(hindsight, scores, y, days=90, **config)
    labels = [{"id": i, "ts": int(due[i]), "label": "abc"[y[i]]} for i in range(9000)]
    hindsight.write("labels.jsonl", labels)
    views = scored.report("--as-of", "2026-04-01")["views"]
    week, month = [v for v in views if (v["model"], v["basis"]) == ("v1", "estimated")]
    assert week["classes"]["a"]["metrics"]["recall"]["value"] is not None
    assert week["metrics"]["recall"]["value"] is None
    truth = metrics.recall_score(y[6000:], scores[6000:].argmax(axis=1), average="macro")
    assert month["metrics"]["recall"]["value"] == approx(truth, abs=0.03)
    assert month["classes"]["c"]["completeness"] < month["classes"]["a"]["completeness"]
