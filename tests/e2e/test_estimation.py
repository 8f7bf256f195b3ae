"""The estimated and expected bases, the maturation section and the backtest."""

import csv
import json
import random
import subprocess
from datetime import UTC, datetime, timedelta
from statistics import mean

import pytest
import real_delays
from daemon_process import parse_scrape
from simulated_streams import SCENARIOS, Stream, find_view, judge
from sklearn import metrics
from sklearn.isotonic import IsotonicRegression

START = datetime(2025, 1, 1, tzinfo=UTC)
CARDS = {
    "threshold": 0.5,
    "labels": {"horizon": "30d", "silence": {"held": "unknown", "passed": "negative"}},
}


def at(days):
    return (START + timedelta(days=days)).isoformat()


class Events:
    def __init__(self):
        self.predictions, self.labels = [], []

    def add(self, day, score, *labels, count=1, **fields):
        """Rows at `day`, each with labels given as (delay in days, value)."""
        for _ in range(count):
            row = len(self.predictions)
            self.predictions.append({"id": row, "ts": at(day), "score": score, **fields})
            self.labels += [
                {"id": row, "ts": at(day + delay), "label": value} for delay, value in labels
            ]

    def report(self, hindsight, monitor, as_of):
        report = hindsight.replay(monitor, self.predictions, self.labels, "--as-of", at(as_of))
        return report["monitors"][0]


def holds(estimate, truth):
    return estimate["lower"] <= truth <= estimate["upper"]


def evenly(least, most, count):
    """Delays with no sampling noise, so that a small bias shows."""
    return [least + (most - least) * (place + 0.5) / count for place in range(count)]


def with_labels(**keys):
    return CARDS | {"labels": CARDS["labels"] | keys}


@pytest.fixture
def stream(hindsight, tmp_path):
    return lambda flags="", seed=1: Stream(hindsight.binary, tmp_path, flags, seed)


def sixty_caught_and_forty_missed(days):
    """A quarter of the misses are reported at once, and the rest after ten days."""
    events = Events()
    for day in range(days):
        events.add(day + 0.25, 0.9, (0, 1), count=60)
        events.add(day + 0.25, 0.2, (0.1, 1), count=10)
        events.add(day + 0.25, 0.2, (10, 1), count=30)
        events.add(day + 0.25, 0.1, count=50)
    return events


def test_a_quarter_of_the_misses_in_as_history_predicts(hindsight):
    monitor = sixty_caught_and_forty_missed(60).report(hindsight, CARDS, as_of=60)
    observed, estimated = (find_view(monitor, b, window="24h") for b in ("observed", "estimated"))
    assert observed["metrics"]["recall"]["value"] == pytest.approx(60 / 70)
    assert estimated["metrics"]["recall"]["value"] == pytest.approx(0.6, abs=0.005)
    assert estimated["completeness"] == pytest.approx(0.25, abs=0.005)
    assert sum(estimated[cell] for cell in ("tp", "fp", "fn", "tn")) == pytest.approx(150)


def test_short_history_gives_the_date_on_which_it_will_do(hindsight):
    events = sixty_caught_and_forty_missed(40)
    recall = find_view(events.report(hindsight, CARDS, as_of=30.9))["metrics"]["recall"]
    assert recall["value"] is None
    assert "2025-02-01" in recall["reason"]
    recall = find_view(events.report(hindsight, CARDS, as_of=31))["metrics"]["recall"]
    assert recall["value"] == pytest.approx(0.6, abs=0.01)


def test_a_stray_old_row_is_not_history(hindsight):
    events = sixty_caught_and_forty_missed(8)
    events.add(-200, 0.1)
    assert (
        "too short" in find_view(events.report(hindsight, CARDS, 8))["metrics"]["recall"]["reason"]
    )


def test_labels_without_times_give_no_estimate(hindsight):
    events = sixty_caught_and_forty_missed(40)
    events.labels = [{"id": label["id"], "label": 1} for label in events.labels]
    assert (
        "no time" in find_view(events.report(hindsight, CARDS, 40))["metrics"]["recall"]["reason"]
    )


def test_a_feed_that_never_spoke_is_not_a_perfect_model(hindsight):
    events = Events()
    for day in range(40):
        events.add(day, 0.9, (0.1, 1), count=5)
        events.add(day, 0.1, count=20)
    figures = find_view(events.report(hindsight, CARDS, 40))["metrics"]
    assert figures["recall"]["value"] is None
    assert figures["precision"]["value"] == pytest.approx(1)


def test_a_stated_delay_stands_in_for_history(stream):
    short = stream("--days 40")
    short.edit_config("horizon: 90d", "horizon: 90d\n      delay: {median: 18d, p90: 36d}")
    view = find_view(short.report())
    assert view["metrics"]["recall"]["value"] == pytest.approx(short.true_recall(view), abs=0.03)
    assert any("labels.delay" in note for note in view["notes"])


def test_short_windows_have_precision_but_not_what_needs_the_misses(stream):
    monitor = stream("--per-day 2000 --days 100").report()
    for window in ("1h", "24h", "7d"):
        view = find_view(monitor, window=window)
        assert view["completeness"] < 0.1
        assert holds(view["metrics"]["precision"], 0.945)
        if window != "7d":
            assert "10%" in view["metrics"]["recall"]["reason"]
            assert view["metrics"]["auc"]["value"] is None


def test_estimation_leaves_the_observed_figures_alone(stream):
    def observed(monitor):
        views = [view for view in monitor["views"] if view["basis"] == "observed"]
        return [view | {"completeness": None} for view in views]

    fraud = stream("--days 100")
    on = fraud.report()
    assert fraud.report() == on
    fraud.edit_config("slices:", "estimate: false\n    slices:")
    off = fraud.report()
    assert observed(on) == observed(off)
    assert {view["basis"] for view in off["views"]} == {"observed", "mature"}


def test_a_stall_holds_the_estimate_widens_it_and_is_reported(stream):
    live = find_view(stream().report())["metrics"]["recall"]
    stalled = stream("--stall 10")
    monitor = stalled.report()
    recall = find_view(monitor)["metrics"]["recall"]
    assert recall["value"] == pytest.approx(live["value"], abs=0.02)
    assert recall["upper"] - recall["lower"] > live["upper"] - live["lower"]
    assert any("chargeback" in text and "stalled" in text for text in monitor["warnings"])
    scrape = parse_scrape(stalled.run("replay", "--format", "prometheus").stdout)
    flags = {
        has["source"]: value for name, has, value in scrape if name == "hindsight_feed_stalled"
    }
    assert flags == {"chargeback": 1, "review": 0}
    bases = {has["basis"] for name, has, _ in scrape if name == "hindsight_label_completeness"}
    assert bases == {"observed", "estimated", "mature"}


def test_max_quiet_overrules_the_rhythm(stream):
    batches = stream("--batch-every 14 --stall 4 --days 100", seed=2)
    batches.edit_config("{topic: chargebacks}", "{topic: chargebacks, max_quiet: 3d}")
    assert [feed["stalled"] for feed in batches.report()["maturation"]["feeds"]] == [True, False]


def test_every_metric_foresees_what_the_window_becomes(hindsight, stream):
    """The same seed, run on, gives the labels that were still to come."""
    fresh = stream("--new-pattern 20 --per-day 2000 --fraud-share 0.1")
    view = find_view(fresh.report())
    later = (fresh.end + timedelta(days=91)).isoformat()
    flags = ["--new-pattern=111", "--per-day=2000", "--fraud-share=0.1", "--days=271"]
    hindsight.run("simulate", "--out", "later", "--end", later, *flags)
    with (fresh.folder / "predictions.jsonl").open() as lines:
        rows = [row for row in map(json.loads, lines) if row["ts"][:10] >= view["from"][:10]]
    monitor = with_labels(horizon="90d") | {
        "threshold": view["threshold"],
        "windows": ["all"],
        "predictions": {"fields": {"amount": "amount"}},
    }
    labels = [f"--labels=later/{name}.jsonl" for name in ("reviews", "chargebacks")]
    truth = find_view(
        hindsight.replay(monitor, rows, (), *labels)["monitors"][0], "observed", window="all"
    )
    for key, estimate in view["metrics"].items():
        true_value = truth["metrics"][key]["value"]
        if estimate.get("lower") is not None:
            assert holds(estimate, true_value), key
        else:
            assert estimate["value"] == pytest.approx(true_value, rel=0.1, abs=0.005), key


def test_slices_and_new_models_borrow_the_curve_and_say_so(stream):
    monitor = stream("--new-pattern 20 --challenger 40").report()
    whole = find_view(monitor)
    slices = [find_view(monitor, slice={"country": c}) for c in ("US", "GB", "DE", "FR", "BR")]
    assert sum(view["fn"] for view in slices) == pytest.approx(whole["fn"], rel=0.1)
    for view in (slices[-1], find_view(monitor, model="challenger")):
        assert any("Borrows" in note and "chargeback" in note for note in view["notes"])
    assert not any("Borrows" in note for note in find_view(monitor, model="v1").get("notes", []))


def test_a_large_slice_has_its_own_curve(hindsight):
    events = Events()
    for day in range(90):
        for country, slowest in [("quick", 6), ("slow", 28)]:
            events.add(day + 0.5, 0.9, (0, 1), count=30, country=country)
            events.add(day + 0.5, 0.1, count=30, country=country)
            for delay in evenly(0, slowest, 30):
                events.add(day + 0.5, 0.2, (delay, 1), country=country)
    monitor = events.report(hindsight, CARDS | {"slices": ["country"]}, 90)
    for country in ("quick", "slow"):
        recall = find_view(monitor, slice={"country": country})["metrics"]["recall"]
        assert recall["value"] == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize("kind", ["positives are slow", "negatives are slow", "labels are revised"])
def test_where_every_row_gets_a_label(hindsight, kind):
    events = Events()
    for day in range(90):
        for score, label, count in [(0.9, 1, 20), (0.9, 0, 10), (0.1, 1, 10), (0.1, 0, 60)]:
            for slow in evenly(1, 25, count):
                labels = {
                    "positives are slow": [(slow if label else 0.2, label)],
                    "negatives are slow": [(slow if label else 29, label)],
                    "labels are revised": [(0.1, 0), (slow, 1)][: 1 + label],
                }[kind]
                events.add(day + 0.5, score, *labels)
    view = find_view(events.report(hindsight, with_labels(silence="unknown"), 90))
    for key, truth in [("recall", 2 / 3), ("precision", 2 / 3), ("prevalence", 0.3)]:
        assert view["metrics"][key]["value"] == pytest.approx(truth, abs=0.005), key


def test_an_audit_is_corrected_for_delay_too(hindsight):
    events, draw = Events(), random.Random(3)
    for day in range(80):
        events.add(day + 0.5, 0.9, (0.1, 1), count=40)
        events.add(day + 0.5, 0.1, count=180)
        events.add(day + 0.5, 0.1, (0.2, 0), count=16, rate=0.1)
        for _ in range(4):
            events.add(day + 0.5, 0.1, (draw.uniform(0, 25), 1), rate=0.1)
    monitor = with_labels(audit=["unflagged"]) | {"predictions": {"fields": {"audit_rate": "rate"}}}
    recall = find_view(events.report(hindsight, monitor, 80))["metrics"]["recall"]
    assert recall["value"] == pytest.approx(0.5, abs=0.03)


def test_each_class_of_a_multiclass_monitor(hindsight):
    events, draw = Events(), random.Random(4)
    for day in range(80):
        for predicted, true, count in [(0, "a", 30), (1, "a", 10), (1, "b", 30), (2, "c", 20)]:
            scores = [0.8 if place == predicted else 0.1 for place in range(3)]
            for _ in range(count):
                wrong = "abc"[predicted] != true
                events.add(day + 0.5, scores, (draw.uniform(0, 25 if wrong else 0.3), true))
    monitor = {"classes": ["a", "b", "c"], "labels": {"horizon": "30d", "silence": "unknown"}}
    view = find_view(events.report(hindsight, monitor, 80))
    assert view["classes"]["a"]["metrics"]["recall"]["value"] == pytest.approx(0.75, abs=0.02)
    assert view["classes"]["b"]["metrics"]["precision"]["value"] == pytest.approx(0.75, abs=0.02)
    assert view["metrics"]["accuracy"]["value"] == pytest.approx(80 / 90, abs=0.015)


def test_curves_and_open_cases(stream):
    monitor = stream().report()
    curves = monitor["maturation"]["curves"]
    curves = {(c["source"], c["class"]): c for c in curves if c["model"] == "(acting)"}
    chargebacks, reviews = curves["chargeback", "positive"], curves["review", "positive"]
    assert chargebacks["median_seconds"] / 86400 == pytest.approx(18, rel=0.07)
    assert chargebacks["p90_seconds"] / 86400 == pytest.approx(36.4, rel=0.1)
    assert reviews["median_seconds"] / 3600 == pytest.approx(3, rel=0.1)
    (flagged,) = monitor["maturation"]["open_cases"]
    assert flagged["rows"] == find_view(monitor, "observed")["unlabelled"] > 0
    assert flagged["rows"] == sum(age["rows"] for age in flagged["ages"])
    assert not [text for text in monitor["warnings"] if "horizon" in text]


def test_a_short_horizon_is_warned_of(stream):
    warnings = stream("--horizon 25 --days 80").report()["warnings"]
    assert any("last tenth" in text for text in warnings)
    assert any("came after it" in text for text in warnings)


def test_backtest_repeats_what_a_past_report_said(stream):
    fraud = stream("--days 240")
    (record,) = [
        record
        for record in json.loads(fraud.run("backtest", "--format", "json").stdout)["track_record"]
        if record["window"] == "30d"
    ]
    accuracy = {line["basis"]: line for line in record["accuracy"] if line["figure"] == "recall"}
    assert accuracy["estimated"]["error"] < 0.02 < 0.08 < accuracy["observed"]["error"]
    assert accuracy["estimated"]["coverage"] > 0.9
    assert "came true" in fraud.run("backtest").stdout

    past = record["history"][30]
    fraud.end = datetime.fromisoformat(past["as_of"])
    then = find_view(fraud.report())["metrics"]["recall"]
    assert past["recall"]["estimated"]["value"] == pytest.approx(then["value"], abs=0.002)
    too_early = fraud.run("backtest")
    assert too_early.returncode == 1
    assert "needs events up to" in too_early.stderr


def test_expected_agrees_with_scikit_learn(hindsight):
    events, draw = Events(), random.Random(5)
    old = [(score := round(draw.random(), 2), int(draw.random() < score**2)) for _ in range(4000)]
    fresh = [round(draw.betavariate(2, 1), 2) for _ in range(2000)]
    for score, label in old:
        events.add(0, score, (1, label))
    for score in fresh:
        events.add(50, score)
    view = find_view(events.report(hindsight, with_labels(silence="unknown"), 51), "expected")
    chances = IsotonicRegression(out_of_bounds="clip").fit(*zip(*old, strict=True)).predict(fresh)
    both = {"y_true": [1] * 2000 + [0] * 2000, "sample_weight": [*chances, *(1 - chances)]}
    for key, truth in {
        "recall": metrics.recall_score(y_pred=[s >= 0.5 for s in fresh * 2], **both),
        "auc": metrics.roc_auc_score(y_score=fresh * 2, **both),
        "brier": metrics.brier_score_loss(y_proba=fresh * 2, **both),
    }.items():
        assert view["metrics"][key]["value"] == pytest.approx(truth, abs=1e-3), key


def test_expected_knows_the_rules_behind_a_decision(hindsight):
    events = Events()
    for day in (0, 50):
        for flagged, label, count in [(1, 1, 60), (1, 0, 20), (0, 1, 40), (0, 0, 280)]:
            events.add(day, 0.25, (0.1, label), count=count, stop=flagged)
    monitor = {"labels": CARDS["labels"], "predictions": {"fields": {"decision": "stop"}}}
    view = find_view(events.report(hindsight, monitor, 51), "expected")
    assert view["metrics"]["recall"]["value"] == pytest.approx(0.6)


def test_the_demo_tells_its_story(new_daemon):
    demo = new_daemon()
    demo.start_demo()
    monitor = demo.report()["monitors"][0]
    recall = {
        basis: find_view(monitor, basis)["metrics"]["recall"]["value"]
        for basis in ("observed", "mature", "expected", "estimated")
    }
    assert recall["observed"] > recall["mature"] > recall["estimated"] + 0.06
    (gap,) = [
        gap
        for gap in monitor["expected_gaps"]
        if (gap["model"], gap["window"], gap["metric"]) == ("(acting)", "30d", "recall")
    ]
    assert gap["value"] == pytest.approx(recall["estimated"] - recall["expected"])

    def api(path):
        return json.loads(demo.get(f"/api/v1/{path}").body)

    days = api("by-date")["days"]
    assert days[0]["mature"] and days[-1]["estimated"]["recall"]["value"] is None
    assert mean(day["estimated"]["recall"]["value"] for day in days[-15:-11]) < 0.7
    (triangle,) = [t for t in api("triangle?days=31")["triangles"] if t["side"] == "unflagged"]
    reported = sum(cohort["labels"][-1] for cohort in triangle["cohorts"])
    assert reported == pytest.approx(find_view(monitor, "observed")["fn"], abs=2)
    assert api("track-record?window=30d")["track_record"][0]["trials"] > 10
    assert demo.get("/api/v1/triangle?days=1e9").status == 400


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_a_sample_of_the_study_through_the_binary(hindsight, tmp_path, scenario):
    """Too few runs for the mean; tests/bench/bench_accuracy.py has enough."""
    results = [judge(hindsight.binary, tmp_path, scenario, seed) for seed in (1, 2)]
    assert all(result.covered and result.stalled == scenario.stalls for result in results)
    assert mean(result.error for result in results) < 2 * scenario.error


def test_a_sample_of_the_study_on_counts(hindsight):
    study = subprocess.check_output([hindsight.binary.parent / "accuracy_bench", "5"], text=True)
    lines = list(csv.DictReader(study.splitlines()))
    assert mean(float(line["coverage"]) for line in lines) > 0.93
    assert (
        mean(float(line["error"]) for line in lines if line["stream"].startswith("steady")) < 0.015
    )
    assert (
        mean(float(line["error"]) for line in lines if line["stream"].startswith("batches")) < 0.015
    )
    assert [line["stream"] for line in lines if float(line["stalled"])] == ["stalled 7 days ago"]


def test_real_delays(hindsight, tmp_path, shared):
    for results in (
        real_delays.hospitalisations(hindsight.binary, tmp_path, shared, days=200),
        real_delays.dengue(hindsight.binary, tmp_path, shared, range(1990, 1994)),
    ):
        assert mean(result.error for result in results) < 0.15
        assert mean(result.covered for result in results) > 0.88
