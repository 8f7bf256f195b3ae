"""The queue, thresholds, calibration and slices, against NumPy, scikit-learn and SciPy."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scored_files import DAY, START, Scored, cells, limits, read_columns, simulated
from sklearn import metrics
from sklearn.isotonic import IsotonicRegression

WHOLE = ("--split", "none")


def counted(y, flag):
    tn, fp, fn, tp = metrics.confusion_matrix(y, flag).ravel()
    return [tp, fp, fn, tn]


def test_the_queue(hindsight):
    score, y = simulated(1, 4000)
    amount = np.arange(4000) % 89
    scored = Scored(
        hindsight,
        score,
        y,
        days=10,
        columns={"amount": amount},
        predictions={"fields": {"amount": "amount"}},
        actions={"review": 0.5, "block": 0.9},
        costs={"fp": 5, "fn": 100},
        review_capacity=30,
        fixed_fpr=0.05,
        prevalence=0.01,
    )
    view = scored.view("--as-of", "2026-01-11")
    queue, flag = view["queue"], score >= 0.5
    tp, fp, fn, tn = counted(y, flag)
    assert [queue["alerts_per_day"], queue["misses_per_day"]] == approx([(tp + fp) / 10, fn / 10])
    assert {a["action"]: a["alerts_per_day"] for a in queue["actions"]} == approx(
        {"review": np.sum(flag & (score < 0.9)) / 10, "block": np.sum(score >= 0.9) / 10}
    )
    assert {fate: money["value"] for fate, money in queue["amount"].items()} == {
        "caught": amount @ (y * flag),
        "missed": amount @ (y * ~flag),
        "wrongly_held": amount @ ((1 - y) * flag),
    }
    assert queue["cost"]["value"] == 5 * fp + 100 * fn
    top = np.argsort(-score.reshape(10, 400))[:, :30]
    caught = np.take_along_axis(y.reshape(10, 400), top, axis=1).sum()
    assert queue["at_capacity"]["precision"]["value"] == approx(caught / 300)
    assert queue["at_capacity"]["recall"]["value"] == approx(caught / y.sum())
    fpr, recall, _ = metrics.roc_curve(y, score, drop_intermediate=False)
    assert queue["at_fpr"]["recall"]["value"] == approx(recall[fpr <= 0.05].max())
    hits, alarms = 0.01 * tp / (tp + fn), 0.99 * fp / (fp + tn)
    assert view["precision_at_prevalence"]["value"] == approx(hits / (hits + alarms))
    scrape = scored.run("replay", "--format", "prometheus").stdout
    for family in ("misses_per_day", "cost", "recall_at_capacity", "precision_at_prevalence"):
        assert f"\nhindsight_{family}{{" in scrape


def test_curves_match_scikit_learn(hindsight):
    score, y = simulated(2, 1500)
    scored = Scored(hindsight, score.round(3), y)
    got = scored.ask("analyse", "curves", "--points", 2000, "--max-fpr", 0.2)
    fpr, recall, thresholds = metrics.roc_curve(y, score.round(3), drop_intermediate=False)
    assert [p["fpr"] for p in got["points"]] == approx(fpr)
    assert [p["recall"] for p in got["points"]] == approx(recall)
    assert [p["threshold"] for p in got["points"]] == [None, *thresholds[1:]]
    assert got["partial_auc"]["value"] == approx(
        metrics.roc_auc_score(y, score.round(3), max_fpr=0.2)
    )
    assert 20 < len(scored.ask("analyse", "curves", "--points", 50)["points"]) <= 50


def test_textbook_cut_offs(hindsight, shared):
    case = json.loads((shared / "vectors/textbook.json").read_text())["roc"]
    scores = case["positives"] + case["negatives"]
    scored = Scored(hindsight, scores, [1] * 5 + [0] * 5, score={"kind": "raw"}, threshold=60)
    for name, *goal in [
        ("youden", "youden"),
        ("closest_to_corner", "corner"),
        ("least_cost", "cost", "--cost-fp", 4, "--cost-fn", 1),
        ("recall_at_least_0_9", "recall", "--target", 0.9),
        ("specificity_at_least_0_9", "specificity", "--target", 0.9),
    ]:
        got = scored.ask("threshold", "--goal", *goal)
        assert got["recommended"]["threshold"] == case[name]["threshold"], name
        assert not got["recommended"]["held_out"]
        assert any("flatters it" in warning for warning in got["warnings"])


@pytest.mark.parametrize("marker", ["s100b", "ndka", "wfns"])
def test_cut_offs_of_clinical_markers(hindsight, shared, marker):
    data = read_columns(shared / "data/asah.csv")
    known = json.loads((shared / "data/reference.json").read_text())["asah"]["cutoffs"]["values"]
    scored = Scored(hindsight, data[marker], data["label"], score={"kind": "raw"})
    for goal, name in (("youden", "youden"), ("corner", "closest_topleft")):
        got, best = scored.ask("threshold", "--goal", goal)["recommended"], known[marker][name][0]
        assert got["threshold"] == best["lowest_positive_score"]
        assert cells(got["chosen_on"]) == cells(best)


def test_a_cut_off_is_chosen_early_and_judged_late(hindsight):
    score, y = simulated(3, 4000)
    scored = Scored(hindsight, score, y, days=10)
    got = scored.ask("threshold", "--goal", "precision", "--target", 0.7)["recommended"]
    precision, recall, thresholds = metrics.precision_recall_curve(y[:2000], score[:2000])
    meets = precision[:-1] >= 0.7
    best = thresholds[meets & (recall[:-1] == recall[:-1][meets].max())].max()
    assert (got["threshold"], got["judged_on"]["from"]) == (best, "2026-01-06T00:00:00Z")
    assert cells(got["judged_on"]) == counted(y[2000:], score[2000:] >= best)

    got = scored.ask("threshold", "--goal", "capacity", "--target", 25, "--split", "2026-01-09")
    assert got["recommended"]["threshold"] == np.sort(score[:3200])[-200]
    assert cells(scored.ask("threshold", "--threshold", 0.3)["asked"]) == counted(y, score >= 0.3)


def test_a_cut_off_where_lower_is_riskier_flags_what_it_says(hindsight):
    for seed in range(4):
        risk, y = simulated(seed, 300)
        score = (0.4 * (1 - risk)).round(2 + 5 * seed)
        scored = Scored(hindsight, score, y, score={"direction": "lower"}, threshold=0.2)
        got = scored.ask("threshold", *WHOLE)["recommended"]
        assert cells(got["chosen_on"]) == counted(y, score <= got["threshold"])


def test_rows_past_a_cut_off_with_no_labels_are_named(hindsight):
    score, y = simulated(4, 2000)
    reviewed = [int(label) if s >= 0.5 else None for s, label in zip(score, y, strict=True)]
    scored = Scored(hindsight, score, reviewed)
    lower = scored.ask("threshold", "--threshold", 0.3, "--goal", "youden")
    assert lower["asked"]["flagged_unlabelled"] == np.sum((score >= 0.3) & (score < 0.5))
    assert lower["asked"]["precision"]["value"] is lower["recommended"]["value"] is None
    assert any("no label to judge by" in warning for warning in lower["warnings"])
    higher = scored.ask("threshold", "--threshold", 0.7)["asked"]
    assert higher["precision"]["value"] == approx(y[score >= 0.7].mean())
    assert higher["recall"]["value"] is None


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--goal", "best"), "goal must be"),
        (("--goal", "recall"), "needs a target"),
        (("--goal", "cost"), "needs the cost"),
        (("--threshold", 50), "must be a probability"),
        (("--model", "v9"), "no model named v9"),
        (("--split", "soon"), "split must be a time"),
    ],
)
def test_wrong_usage_is_named(hindsight, flags, message):
    scored = Scored(hindsight, [0.2, 0.8], [0, 1])
    assert message in scored.run("threshold", *flags, status=2).stderr


def test_calibration_and_its_repair(hindsight):
    score, y = simulated(5, 6000, slope=0.6, shift=-0.5)
    got = Scored(hindsight, score, y, days=10).ask("analyse", "calibration")
    deciles = np.argsort(score).reshape(10, 600)
    predicted, observed = score[deciles].mean(axis=1), y[deciles].mean(axis=1)
    assert [b["predicted"] for b in got["reliability"]] == approx(predicted)
    assert [b["observed"]["value"] for b in got["reliability"]] == approx(observed)
    statistic = np.sum(600 * (observed - predicted) ** 2 / (predicted * (1 - predicted)))
    assert got["hosmer_lemeshow"]["statistic"] == approx(statistic)
    assert got["hosmer_lemeshow"]["p"] == approx(stats.chi2.sf(statistic, 10), rel=1e-6, abs=0)
    assert got["observed_to_expected"]["value"] == approx(y.sum() / score.sum())
    logit = np.log(score / (1 - score))
    large = sm.GLM(y, np.ones(6000), sm.families.Binomial(), offset=logit).fit()
    assert got["intercept_in_the_large"]["value"] == approx(large.params[0])

    early, late, maps = slice(3000), slice(3000, None), got["recalibration"]
    platt = sm.Logit(y[early], sm.add_constant(logit[early])).fit(disp=0)
    assert [maps["platt"]["map"][key] for key in ("intercept", "slope")] == approx(platt.params)
    repaired = platt.predict(sm.add_constant(logit[late]))
    assert maps["platt"]["log_loss"]["value"] == approx(metrics.log_loss(y[late], repaired))
    scale = sm.Logit(y[early], logit[early]).fit(disp=0).params[0]
    assert maps["temperature"]["map"]["temperature"] == approx(1 / scale)
    knots = maps["isotonic"]["map"]["knots"]
    applied = np.interp(score[late], [k["x"] for k in knots], [k["probability"] for k in knots])
    isotonic = IsotonicRegression(out_of_bounds="clip").fit(score[early], y[early])
    assert applied == approx(isotonic.predict(score[late]))
    assert maps["isotonic"]["brier"]["value"] == approx(metrics.brier_score_loss(y[late], applied))


def test_only_the_truly_weak_slice_is_ranked(hindsight):
    score, y = simulated(6, 8000)
    shop = np.array([f"s{i % 40}" for i in range(8000)])
    score = np.where(shop == "s7", score * 0.55, score)
    scored = Scored(hindsight, score, y, columns={"shop": shop}, slices=["shop"])
    got = scored.report()["slice_analysis"]
    assert [(w["value"], w["metric"]) for w in got["worse"]] == [("s7", "recall")]
    table = metrics.confusion_matrix((shop != "s7")[y == 1], (score < 0.5)[y == 1])
    p = stats.fisher_exact(table, alternative="less").pvalue
    assert got["worse"][0]["adjusted_p"] == approx(p * got["tests"], rel=1e-6, abs=0)
    recalls = [np.mean(score[(shop == one) & (y == 1)] >= 0.5) for one in set(shop)]
    gap = got["fields"]["shop"]["gaps"]["recall"]
    assert (gap["value"], gap["lowest"]) == (approx(np.ptp(recalls)), "s7")
    assert got["fields"]["shop"]["pooled"]["tables"] == 40


def test_money_intervals_cover_in_every_slice(hindsight):
    random = np.random.default_rng(11)
    shop = random.integers(0, 100, 40_000)
    score = np.where(random.random(40_000) < 0.7, 0.9, 0.1)
    columns = {"shop": shop, "amount": random.lognormal(4, 1, 40_000).round(2)}
    fields = {"fields": {"amount": "amount"}}
    scored = Scored(hindsight, score, [1] * 40_000, 0, columns, slices=["shop"], predictions=fields)
    wanted = ("v1", "observed", True)
    views = [
        v for v in scored.report()["views"] if (v["model"], v["basis"], bool(v["slice"])) == wanted
    ]
    for estimates, truth in [
        ([v["metrics"]["value_recall"] for v in views], 0.7),
        ([v["queue"]["amount"]["missed"] for v in views], 120 * np.exp(4.5)),
    ]:
        lower, upper = np.array([limits(estimate) for estimate in estimates]).T
        assert np.mean((lower <= truth) & (truth <= upper)) > 0.9
        spread = np.std([estimate["value"] for estimate in estimates])
        assert np.mean(upper - lower) == approx(3.92 * spread, rel=0.25)


def test_slices_are_split_where_they_say(hindsight):
    score, y = simulated(8, 4000)
    shop = np.arange(4000) % 2
    scored = Scored(
        hindsight, score, y, 40, {"shop": shop}, slices=["shop"], labels={"horizon": "5d"}
    )
    got = scored.ask("analyse", "slices")
    later = START + np.arange(4000) * DAY // 100 >= np.datetime64(got["split"][:-1], "s").astype(
        int
    )
    recall = metrics.recall_score(y[later], score[later] >= 0.5)
    assert got["fields"]["shop"]["changes"]["recall"]["later"]["value"] == approx(recall)


def test_a_fall_that_is_all_mix_is_told_from_one_within(hindsight):
    # Recall stays 0.9 at home and 0.5 abroad, while abroad grows from a fifth to four fifths.
    runs = [("home", 360, 40), ("abroad", 50, 50), ("home", 90, 10), ("abroad", 200, 200)]
    place = [name for name, hits, misses in runs for _ in range(hits + misses)]
    score = [s for _, hits, misses in runs for s in [0.9] * hits + [0.1] * misses]
    scored = Scored(hindsight, score, [1] * 1000, 2, {"place": place}, slices=["place"])
    got = scored.ask("analyse", "slices")["fields"]["place"]["changes"]["recall"]
    assert [got[part]["value"] for part in ("change", "mix", "within")] == approx([-0.24, -0.24, 0])


def test_capacity_by_entity(hindsight):
    score, y = simulated(7, 3000)
    card = np.random.default_rng(8).integers(0, 400, 3000)
    fields = {"fields": {"entity": "card"}}
    scored = Scored(hindsight, score, y, 3, {"card": card}, predictions=fields, review_capacity=50)
    caught = positives = 0
    for day in np.arange(3000).reshape(3, 1000):
        rows_of_cards = [day[card[day] == one] for one in set(card[day])]
        cards = sorted((score[rows].max(), y[rows].max()) for rows in rows_of_cards)
        caught += sum(label for _, label in cards[-50:])
        positives += sum(label for _, label in cards)
    (got,) = scored.report()["queue_by_entity"]
    assert got["precision"]["value"] == approx(caught / 150)
    assert got["recall"]["value"] == approx(caught / positives)


def test_estimated_figures_carry_the_doubt_of_the_delay(hindsight):
    score, y = simulated(9, 24_000)
    times = START + np.arange(24_000) * 120 * DAY // 24_000
    delay = np.random.default_rng(10).lognormal(np.log(12), 0.5, 24_000) * DAY
    due = times + np.where(score >= 0.5, 3600, delay.astype(int))
    rules = {"horizon": "45d", "silence": "negative"}
    scored = Scored(hindsight, score, y, 120, labels=rules, windows=["7d", "30d"])
    labels = [{"id": int(i), "ts": int(due[i]), "label": 1} for i in np.flatnonzero(y)]
    hindsight.write("labels.jsonl", labels)
    clock = ("--as-of", "2026-05-01")
    views = scored.report(*clock)["views"]
    view = next(v for v in views if (v["window"], v["basis"]) == ("30d", "estimated"))
    got = scored.ask("threshold", *clock, "--window", "30d", "--basis", "estimated")
    width = np.diff(limits(view["metrics"]["recall"]))
    assert np.diff(limits(got["current"]["recall"])) == approx(width, rel=0.02)
    assert view["queue"]["misses_per_day"] == approx(np.sum(y * (score < 0.5)) / 120, rel=0.15)
    assert scored.ask("threshold", *clock)["basis"] == "mature"


def test_a_running_daemon_answers_with_the_credentials_of_its_config(hindsight, pipeline, serve):
    pipeline.feed(600)
    daemon = serve({**pipeline.config, "http": {"token": "a-token-for-this-test"}})
    daemon.wait_until_ready()
    flags = ("--threshold", 0.8, "--window", "all", "--basis", "observed", "--format", "json")

    def asked():
        done = hindsight.run("threshold", "--config", daemon.config_file, *flags, status=None)
        return done.returncode == 0 and json.loads(done.stdout)["asked"]

    flagged = sum(event["score"] >= 0.8 for event in pipeline.sent["predictions"])
    assert daemon.wait_for(asked, "an answer")["flagged"] == flagged
    assert "credentials" in hindsight.run("threshold", "--url", daemon.url, status=1).stderr
    daemon.stop()
    assert "no daemon answers" in hindsight.run("threshold", "--url", daemon.url, status=1).stderr
