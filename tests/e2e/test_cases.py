"""Small inputs with a known answer, each standing for a kind of fault."""

import itertools
import json
import subprocess
import time

import pytest
from fixtures_pipeline import view_of
from pytest import approx

START = 1_767_225_600  # 2026-01-01
DAY = 86_400


def monitor(labels=(), **keys):
    rules = {"horizon": "30d", "silence": "unknown", **dict(labels)}
    flagging = {} if "actions" in keys else {"threshold": 0.5}
    return {"labels": rules, "windows": ["all"], **flagging, **keys}


def prediction(key, score=0.9, at=0, **fields):
    return {"id": key, "ts": START + at, "score": score, **fields}


def label(key, value=1, at=60):
    return {"id": key, "ts": START + at, "label": value}


def cells(view):
    return view["tp"], view["fp"], view["fn"], view["tn"]


def value(view, metric):
    return view["metrics"][metric]["value"]


@pytest.fixture
def replay(hindsight):
    return lambda *args: hindsight.replay(*args)["monitors"][0]


@pytest.fixture
def pairs(replay):
    def of(scored, **keys):
        predictions = [prediction(n, score) for n, (score, _) in enumerate(scored)]
        labels = [label(n, outcome) for n, (_, outcome) in enumerate(scored)]
        return replay(monitor(**keys), predictions, labels)

    return of


def test_only_negatives_leave_the_rest_undefined(pairs):
    view = view_of(pairs([(0.1, 0), (0.2, 0), (0.3, 0)]))
    assert (cells(view), value(view, "accuracy")) == ((0, 0, 0, 3), 1)
    for metric in ["precision", "recall", "f1", "auc"]:
        assert value(view, metric) is None and view["metrics"][metric]["reason"]


def test_a_tie_counts_half_in_every_order(pairs):
    for order in itertools.permutations([(0.5, 1), (0.9, 1), (0.5, 0), (0.1, 0)]):
        assert value(view_of(pairs(order)), "auc") == 0.875


def test_tiny_scores_keep_their_order(pairs):
    assert value(view_of(pairs([(0.001, 0), (0.002, 0), (0.003, 1), (0.004, 1)])), "auc") == 1


def test_the_scale_is_never_guessed(pairs):
    scored = [(0.9, 1), (-0.5, 0), (1.5, 0)]
    assert value(view_of(pairs(scored, score={"kind": "raw"})), "auc") == 0.5
    assert pairs(scored)["predictions"]["rejected"] == 2


def test_a_score_of_one_falls_in_the_last_bin(pairs):
    assert value(view_of(pairs([(0.95, 1), (1.0, 0)])), "ece") == approx(0.475)


def test_an_unknown_word_is_never_a_negative(pairs):
    scored = [(0.9, word) for word in ["fraud", True, 1, "1", "maybe"]]
    report = pairs(scored, labels={"positive": [1, True, "fraud"]})
    assert (cells(view_of(report)), report["labels"]["rejected"]) == ((4, 0, 0, 0), 1)


def test_a_row_leaves_only_the_short_window(replay):
    config = monitor(windows=["1h", "7d"])
    report = replay(config, [prediction(1)], [label(1)], "--as-of", START + DAY)
    assert (view_of(report, "1h")["tp"], view_of(report, "7d")["tp"]) == (0, 1)


def test_long_ids_keep_every_digit(replay):
    predictions = [prediction(2**53, 0.1), prediction(2**53 + 1, 0.9)]
    view = view_of(replay(monitor(), predictions, [label(2**53 + 1)]))
    assert (view["rows"], view["unlabelled"], cells(view)) == (2, 1, (1, 0, 0, 0))


def test_ids_are_text(replay):
    report = replay(monitor(), [prediction(42)], [label("42"), label("042")])
    assert (view_of(report)["tp"], report["labels"]["unmatched"]) == (1, 1)


def test_labels_may_come_before_their_predictions(hindsight):
    streams = {"predictions": {"filter": {"is": "p"}}, "labels": {"filter": {"is": "l"}}}
    config = hindsight.write("c.yaml", {"monitors": [{"name": "m", **monitor(**streams)}]})
    predictions = [{**prediction(n, n / 9000, n), "is": "p"} for n in range(9000)]
    labels = [{**label(n, n % 2, n + 60), "is": "l"} for n in range(9000)]
    first, second = (
        hindsight.run(
            "replay", "--config", config, hindsight.write("e", events), "--format", "json"
        )
        for events in [predictions + labels, labels + predictions]
    )
    assert first.stdout == second.stdout
    assert cells(view_of(json.loads(first.stdout)["monitors"][0])) == (2250,) * 4


def test_an_old_label_delivered_again_changes_nothing(replay):
    report = replay(monitor(), [prediction(1)], [label(1, 0), label(1, 1, DAY), label(1, 0)])
    assert (cells(view_of(report)), report["labels"]["duplicate"]) == ((1, 0, 0, 0), 1)


def test_an_event_from_the_future_does_not_move_the_clock(hindsight):
    ahead = {**prediction("x"), "ts": time.time() + 365 * DAY}
    report = hindsight.replay(monitor(windows=["24h"]), [ahead, *map(prediction, range(10))])
    counts = report["monitors"][0]["predictions"]
    assert report["as_of"] == "2026-01-01T00:00:00.001Z"
    assert (counts["rejected"], counts["expired"]) == (1, 0)
    assert view_of(report["monitors"][0], "24h")["rows"] == 10
    assert view_of(report["monitors"][0], "24h", "mature")["rows"] == 0


def test_a_label_a_second_past_the_horizon_is_late(replay):
    labels = [label(1, at=30 * DAY), label(2, at=30 * DAY + 1)]
    report = replay(monitor(), [prediction(1), prediction(2)], labels)
    assert (cells(view_of(report)), report["labels"]["late"]) == ((1, 0, 0, 0), 1)


def test_awkward_slice_values_stay_distinct_series(hindsight):
    long = b"x" * 400_000
    values = [rb"a\"b", rb"a\\b", rb"a\nb", b"\xff", b"\xfe", long + b"1", long + b"2"]
    line = b'{"id":%d,"ts":%d,"score":0.9,"shop":"%s"}\n'
    events = hindsight.write("p", b"".join(line % (n, START, v) for n, v in enumerate(values)))
    config = hindsight.write("c.yaml", {"monitors": [{"name": "m", **monitor(slices=["shop"])}]})
    flags = ["--config", config, "--predictions", events, "--format", "prometheus"]
    scrape = hindsight.run("replay", *flags).stdout
    subprocess.run(["promtool", "check", "metrics"], input=scrape, text=True, check=True)
    series = [s for s in scrape.splitlines() if s.startswith("hindsight_slice_flag_rate{")]
    assert len({s.partition("value=")[2] for s in series}) == len(values)
    assert max(map(len, series)) < 400


def test_values_past_the_cap_are_conserved(replay):
    report = replay(monitor(slices=["shop"]), [prediction(n, shop=n) for n in range(100_000)])
    rows = {
        view["slice"]["shop"]: view["rows"]
        for view in report["views"]
        if view["slice"] and (view["model"], view["basis"]) == ("(acting)", "observed")
    }
    assert (len(rows), rows["(other)"], sum(rows.values())) == (101, 99_900, 100_000)


def test_acting_spans_a_retrain(replay):
    predictions = [prediction(n, at=n // 10 * 7 * DAY, model=f"v{7 + n // 10}") for n in range(20)]
    report = replay(monitor(windows=["30d"]), predictions)
    rows = [view_of(report, "30d", model=model)["rows"] for model in ["(acting)", "v7", "v8"]]
    assert rows == [20, 10, 10]


@pytest.mark.parametrize(
    ("resolve", "wanted"), [("latest", (0, 1, 0, 0)), ("any_positive", (1, 0, 0, 0))]
)
def test_a_later_label_disagrees(replay, resolve, wanted):
    labels = [label(1, 1), label(1, 0, DAY)]
    assert cells(view_of(replay(monitor({"resolve": resolve}), [prediction(1)], labels))) == wanted


def test_reviews_and_appeals_say_nothing_of_blocks(replay):
    config = monitor(
        {"silence": {"held": "unknown", "passed": "negative"}},
        actions={"review": 0.6, "block": 0.9},
    )
    predictions = [prediction(n, 0.7 if n < 200 else 0.95 if n < 400 else 0.1) for n in range(2000)]
    labels = [label(n, int(n < 100)) for n in range(210)] + [label(n) for n in range(400, 450)]
    report = replay(config, predictions, labels, "--as-of", START + 40 * DAY)
    recall = view_of(report, basis="mature")["metrics"]["recall"]
    assert recall["value"] is None
    assert (recall["lower"], recall["upper"]) == approx((100 / 150, 290 / 340))


def test_a_lender_is_judged_on_its_approved_rows(hindsight):
    approved = [(0.1, 0), (0.2, 1), (0.3, 0), (0.4, 1)] * 50
    predictions = [prediction(n, score) for n, (score, _) in enumerate(approved)]
    predictions += [prediction(f"declined{n}", 0.8) for n in range(200)]
    labels = [label(n, outcome) for n, (_, outcome) in enumerate(approved)]
    report = hindsight.replay(monitor(population="passed"), predictions, labels)
    view = view_of(report["monitors"][0])
    assert (value(view, "auc"), value(view, "brier")) == approx((0.75, 0.275))
    flags = ["--predictions", "predictions.jsonl", "--labels", "labels.jsonl"]
    assert "passed" in hindsight.run("replay", "--config", "config.yaml", *flags).stdout
