"""Drift through the binary, against SciPy on the raw values."""

import json
import math
import time

import numpy as np
import pytest
from drift_streams import (
    DAY,
    START,
    binned_distances,
    by_feature,
    exact_distances,
    replay_days,
    shapes,
    write_days,
)

TOLERANCE = {"psi": 0.01, "js": 0.01, "ks": 0.005, "wasserstein": 0.02}


@pytest.fixture
def random():
    return np.random.default_rng(5)


@pytest.fixture
def report(hindsight):
    return lambda days, **monitor: replay_days(hindsight.binary, hindsight.folder, days, **monitor)


@pytest.fixture
def drift(report):
    return lambda days, **monitor: by_feature(report(days, **monitor))


def drifted(entries):
    return {name for name, entry in entries.items() if entry["drifted"]}


def repeated(**counts):
    return np.repeat(list(counts), list(counts.values()))


@pytest.mark.parametrize("rows", [(500, 500), (40_000, 1_500), (40_000, 40_000)])
def test_distances_match_scipy(drift, random, rows):
    days = [shapes(random, rows[0], 0), shapes(random, rows[1], 0.4)]
    found = drift(days)
    for name in days[0].keys() - {"rare_outliers"} if rows[0] < 1000 else days[0]:
        for key, exact in exact_distances(days[0][name], days[1][name]).items():
            assert found[name][key] == pytest.approx(exact, abs=TOLERANCE[key]), (name, key)
        assert (found[name]["reference_rows"], found[name]["rows"]) == rows


def test_a_narrow_peak_among_spread_values_is_still_seen(drift, random):
    def day(shift):
        spread = np.exp(random.uniform(0, 25, 40_000))
        peak = 1e9 + random.normal(shift, 1, 40_000)
        return {"x": np.where(random.random(40_000) < 0.2, spread, peak)}

    for shift in (0, 1):
        days = [day(0), day(shift)]
        found = drift(days)["x"]
        assert found["drifted"] is bool(shift)
        assert found["ks"] == pytest.approx(
            exact_distances(days[0]["x"], days[1]["x"])["ks"], abs=0.06
        )


def test_a_sentinel_value_keeps_wasserstein_right(drift, random):
    days = [{"x": random.normal(size=20_000)} for _ in range(2)]
    days[1]["x"][:20] = 9e9
    exact = exact_distances(days[0]["x"], days[1]["x"])["wasserstein"]
    assert drift(days)["x"]["wasserstein"] == pytest.approx(exact, rel=1e-4)


def test_a_feature_that_the_reference_lacks_has_no_verdict(drift):
    found = drift([{"c": repeated(**{"": 100})}, {"c": repeated(a=100)}])["c"]
    assert (found["drifted"], found["psi"], found["reference"]["missing"]) == (None, None, 1)


def test_a_trifling_change_in_many_rows_is_not_drift(drift):
    days = [{"c": repeated(a=500_000, b=500_000)}, {"c": repeated(a=505_000, b=495_000)}]
    found = drift(days)["c"]
    assert found["drifted"] is False
    exact = binned_distances(np.array([500, 500]), np.array([505, 495]))
    assert {key: found[key] for key in exact} == pytest.approx(exact)


def test_an_empty_bin_gets_half_a_row(drift):
    found = drift([{"c": repeated(a=50, b=50)}, {"c": repeated(a=100)}])["c"]
    assert found["psi"] == pytest.approx(0.5 * math.log(2) + 0.495 * math.log(100))
    assert found["drifted"] is True
    assert found["contributors"][0]["bin"] == "b"


@pytest.mark.parametrize("nudge", [0.0001, -0.0001])
@pytest.mark.parametrize("outliers", [[], [9e9]])
def test_rounding_noise_on_tied_values_is_not_drift(drift, nudge, outliers):
    values = np.tile([1.0, 2.0], 500)
    found = drift([{"x": values}, {"x": np.append(values + nudge, outliers)}])["x"]
    assert found["drifted"] is False
    assert found["psi"] < 0.01


def test_a_constant_or_nearly_constant_feature_can_drift(drift):
    def day(constant, zeros):
        return {"constant": np.full(1000, constant), "ones": 1.0 * (np.arange(1000) >= zeros)}

    found = drift([day(5.0, 20), day(7.0, 400)])
    assert drifted(found) == {"constant", "ones"}
    assert found["constant"]["wasserstein"] is None
    assert found["constant"]["out_of_range"] == 1


def test_any_order_of_rows_gives_the_same_bits(hindsight, report, random):
    days = [
        shapes(random, 15_000, s) | {"c": random.zipf(1.2, 15_000).astype(str)} for s in (0, 0.2)
    ]
    first = report(days)
    header, *lines = (hindsight.folder / "predictions.csv").read_text().splitlines(keepends=True)
    random.shuffle(lines)
    shuffled = hindsight.write("shuffled.csv", header + "".join(lines + lines[:1000]))
    flags = ["--predictions", shuffled, "--as-of", START + 2 * DAY, "--format", "json"]
    second = json.loads(hindsight.run("replay", "--config", "config.yaml", *flags).stdout)
    for part in ("drift", "drift_signals"):
        assert first[part] == second["monitors"][0][part]


def test_bad_values_are_counted_and_reject_nothing(report, random):
    x = random.normal(size=1000).astype(str)
    now = np.concatenate([x[:650], ["900"] * 50, [""] * 200, ["abc"] * 100])
    days = [{"x": x, "c": repeated(a=1000)}, {"x": now, "c": repeated(a=900, new=60, **{"": 40})}]
    whole = report(days, features={"x": "numeric", "c": "categorical"})
    found = by_feature(whole)
    assert whole["predictions"]["rejected"] == 0
    assert [found["x"][key] for key in ("missing", "wrong_type", "out_of_range")] == [
        0.2,
        0.1,
        0.05,
    ]
    assert [found["c"][key] for key in ("missing", "unseen")] == [0.04, 0.06]


def test_a_feature_that_goes_missing_drifts(drift, random):
    x = random.normal(size=(2, 1000))
    some = np.where(np.arange(1000) % 3 == 0, np.nan, x[1])
    found = drift([{"some": x[0], "all": x[0]}, {"some": some, "all": np.full(1000, np.nan)}])
    assert drifted(found) == {"some", "all"}
    assert found["some"]["psi"] < 0.1
    assert found["all"]["psi"] is None


def test_a_surge_of_one_category_shows_among_very_many(drift, random):
    def day(share):
        rare = random.integers(0, 100_000, 30_000).astype(str)
        return {"merchant": np.where(random.random(30_000) < share, "acme", rare)}

    assert drifted(drift([day(0.01), day(0.01)])) == set()
    found = drift([day(0.01), day(0.15)])["merchant"]
    assert found["drifted"] is True
    assert found["contributors"][0]["bin"] == "acme"
    assert found["contributors"][0]["current"] == pytest.approx(0.15, abs=0.01)


def test_categories_past_the_cap_fall_into_other(drift):
    days = [{"c": repeated(a=500, b=300, c=150, d=50)}, {"c": repeated(a=500, b=300, c=50, d=150)}]
    found = drift(days, caps={"categories": 2})["c"]
    assert {b["bin"]: b["current"] for b in found["contributors"]} == {
        "a": 0.5,
        "b": 0.3,
        "(other)": 0.2,
    }


def test_fifty_steady_features_raise_nothing_and_one_shift_leads(report, random):
    def day(rows):
        return {f"x{i}": random.normal(size=rows) for i in range(50)}

    assert drifted(by_feature(report([day(1400), day(200)]))) == set()
    days = [day(1000), day(1000)]
    days[1]["x31"] += 0.5
    whole = report(days)
    assert drifted(by_feature(whole)) == {"x31"}
    assert whole["drift"][0]["feature"] == "x31"


def test_a_rare_class_shows_in_the_flagged_tail_and_rate(drift, random):
    def day(flagged, top):
        return {
            "score": np.append(random.uniform(0, 0.5, 20_000), random.uniform(0.5, top, flagged))
        }

    assert drifted(drift([day(200, 1), day(200, 0.7)])) == {"(flagged scores)"}
    found = drift([day(200, 1), day(400, 1)])
    assert drifted(found) == {"(flag rate)"}
    assert found["(flag rate)"]["rate"] == pytest.approx(400 / 20_400)


def test_a_change_of_correlation_alone_is_found(drift, random):
    def day(correlation):
        z = random.normal(size=(16, 2000))
        z[9] = correlation * z[2] + math.sqrt(1 - correlation**2) * z[9]
        z[2] += 1e9
        z[9] = np.where(random.random(2000) < 0.1, np.nan, np.exp(z[9]))
        return {f"x{i}": z[i] for i in range(16)}

    found = drift([day(0.7), day(0)])
    assert drifted(found) == {"(correlation)"}
    assert found["(correlation)"]["pairs"][0]["features"] == ["x2", "x9"]
    steady = [day(0.7), day(0.7)]
    assert drifted(drift(steady)) == set()
    steady[1]["x2"][5] = 0
    assert drifted(drift(steady)) == set()


@pytest.mark.parametrize(
    ("reference", "days", "moved"),
    [
        ({"first": "2d"}, 2, True),
        ({"from": "2025-01-02", "to": "2025-01-05"}, 3, True),
        ({"trailing": "4d"}, 4, False),
    ],
)
def test_references_outlast_their_rows(drift, random, reference, days, moved):
    stream = [{"x": random.normal(day >= 20, 1, 400)} for day in range(40)]
    found = drift(stream, reference=reference)["x"]
    assert (found["reference_rows"], found["drifted"], found["volume_ratio"]) == (
        400 * days,
        moved,
        1,
    )


def test_a_file_reference_needs_no_ids_or_times(hindsight, drift, random):
    trained = {"score": random.random(2000), "x": random.normal(size=2000)}
    now = {"score": random.random(1000), "x": random.normal(1, 1, 1000)}
    write_days(hindsight.folder / "logged.csv", [trained])
    hindsight.write(
        "bare.jsonl", [{"score": s, "x": x} for s, x in zip(*trained.values(), strict=True)]
    )
    for file in ("logged.csv", "bare.jsonl"):
        found = drift([now], reference={"file": file})
        assert drifted(found) == {"x"}
        assert found["x"]["ks"] == pytest.approx(exact_distances(trained["x"], now["x"])["ks"])


def test_a_new_model_is_compared_with_its_own_first_days(report, random):
    def day(model, top):
        return {"score": random.uniform(0, top, 500), "model": np.full(500, model)}

    days = [day("v1", 1)] * 3 + [day("v2", 0.5) for _ in range(9)]
    for reference in ({"first": "2d"}, {"from": "2025-01-01", "to": "2025-01-03"}):
        whole = report(days, reference=reference)
        assert by_feature(whole)["score"]["drifted"] is True
        own = by_feature(whole, "v2")["score"]
        assert (own["drifted"], own["reference"]["from"]) == (False, "2025-01-04T00:00:00Z")


def test_there_is_no_verdict_on_an_overlap_or_few_rows(report, random):
    days = [{"x": random.normal(size=1000)}, {"x": random.normal(5, 1, 20)}]
    whole = report(days, windows=["24h", "7d"])
    for window, reason in (("24h", "under 50 rows"), ("7d", "overlaps")):
        found = by_feature(whole, window=window)["x"]
        assert found["drifted"] is None
        assert reason in found["reason"]


def test_each_class_has_its_own_score_drift(hindsight, random):
    def day(number, weights):
        scores = random.dirichlet(weights, 1000).tolist()
        return [
            {"id": f"{number}-{i}", "ts": START + number * DAY + i, "score": s}
            for i, s in enumerate(scores)
        ]

    monitor = {
        "classes": ["a", "b", "c"],
        "labels": {"horizon": "1d", "silence": "unknown"},
        "windows": ["24h"],
        "reference": {"first": "1d"},
    }
    events = day(0, [2, 4, 2]) + day(1, [2, 2, 4])
    found = by_feature(
        hindsight.replay(monitor, events, (), "--as-of", START + 2 * DAY)["monitors"][0]
    )
    assert drifted(found) == {"score[b]", "score[c]", "(predicted class)"}


def test_prevalence_is_compared_once_labels_are_due(hindsight):
    ids = [(day, row) for day in range(4) for row in range(1000)]
    events = [{"id": f"{d}-{r}", "ts": START + d * DAY + r, "score": 0.25} for d, r in ids]
    labels = [{"id": f"{d}-{r}", "label": r < (100 if d else 20)} for d, r in ids]
    monitor = {
        "threshold": 0.5,
        "labels": {"horizon": "1d", "silence": "unknown"},
        "windows": ["24h"],
        "reference": {"first": "1d"},
    }
    whole = hindsight.replay(monitor, events, labels, "--as-of", START + 4 * DAY)["monitors"][0]
    found = by_feature(whole)["(prevalence)"]
    assert (found["reference_rate"], found["rate"], found["drifted"]) == (0.02, 0.1, True)


def test_a_change_in_the_flag_rate_has_an_onset(report, random):
    days = [{"score": 1.0 * (random.random(2000) < (0.05 if d < 30 else 0.1))} for d in range(36)]
    (change,) = [c for c in report(days)["changes"] if c["model"] == "(acting)"]
    assert (change["signal"], change["onset"]) == ("flag_rate", "2025-01-31T00:00:00Z")
    assert change["after"] / change["before"] == pytest.approx(2, abs=0.2)


def test_the_text_and_the_scrape_say_what_moved(hindsight, report, random):
    report([{"x": random.normal(shift, 1, 1000)} for shift in (0, 1)])
    flags = [
        "--config",
        "config.yaml",
        "--predictions",
        "predictions.csv",
        "--as-of",
        START + 2 * DAY,
    ]
    assert "Drift of (acting) over 24h: x PSI" in hindsight.run("replay", *flags).stdout
    scrape = hindsight.run("replay", *flags, "--format", "prometheus").stdout
    assert 'hindsight_drifted{monitor="m",model="(acting)",window="24h",feature="x"} 1' in scrape


@pytest.mark.parametrize(
    ("incident", "onset"),
    [(["--new-pattern", 15], "2025-06-15"), (["--stall", 10], None), (["--batch-every", 7], None)],
)
def test_missed_positives_change_with_the_model_and_not_with_the_feed(hindsight, incident, onset):
    stream = [
        "--days",
        80,
        "--per-day",
        1000,
        "--fraud-share",
        0.1,
        "--median-delay",
        8,
        "--horizon",
        30,
    ]
    hindsight.run("simulate", "--out", ".", "--end", "2025-06-30", *stream, *incident)
    with (hindsight.folder / "config.yaml").open("a") as config:
        config.write("    drift: {false_alarm_every: 3650d}\n")  # Bias is on trial, not chance.
    files = ["--config", "config.yaml", "--predictions", "predictions.jsonl"]
    files += ["--labels", "review=reviews.jsonl", "--labels", "chargeback=chargebacks.jsonl"]
    changes = json.loads(hindsight.run("replay", *files, "--format", "json").stdout)["monitors"][0][
        "changes"
    ]
    found = [c["onset"][:10] for c in changes if c["signal"] == "missed_positives" and c["stands"]]
    assert found == ([onset] if onset else [])


def test_the_daemon_keeps_references_across_a_restart_and_serves_the_bins(
    hindsight, broker, serve, random
):
    def rows(name, when, shift):
        values = random.normal(shift, 1, 500).tolist()
        return [
            {"id": f"{name}{i}", "ts": when, "score": 0.25, "x": x} for i, x in enumerate(values)
        ]

    then = rows("then", time.time() - 40 * DAY, 0)
    topic = broker.create_topic("predictions")
    broker.send(topic, then + rows("now", time.time() - 60, 1))
    shared = {
        "predictions": {"topic": topic},
        "labels": {"topic": broker.create_topic("labels"), "horizon": "1d", "silence": "unknown"},
        "threshold": 0.5,
        "windows": ["24h"],
        "features": {"x": "numeric"},
    }
    references = {
        "first": {"first": "1d"},
        "file": {"file": str(hindsight.write("then.jsonl", then))},
    }
    daemon = serve(
        {"monitors": [shared | {"name": name, "reference": r} for name, r in references.items()]}
    )
    before = [by_feature(monitor)["x"] for monitor in daemon.report()["monitors"]]
    assert [(x["drifted"], x["reference_rows"]) for x in before] == [(True, 500)] * 2
    daemon.stop()
    daemon.start()
    assert [by_feature(m)["x"]["psi"] for m in daemon.report()["monitors"]] == [
        before[0]["psi"]
    ] * 2

    (entry,) = json.loads(daemon.get("/api/v1/drift?monitor=file&feature=x").body)["drift"]
    assert [one["reference"] for one in entry["bins"]] == [0.1] * 10
    assert sum(one["psi"] for one in entry["bins"]) == pytest.approx(entry["psi"])
    assert daemon.get("/api/v1/drift?feature=y").status == 404


def test_an_unreadable_reference_file_is_a_config_error(hindsight):
    monitor = {"name": "m", "threshold": 0.5, "labels": {"horizon": "1d", "silence": "unknown"}}
    hindsight.write("config.yaml", {"monitors": [monitor | {"reference": {"file": "gone.csv"}}]})
    done = hindsight.run(
        "replay", "--config", "config.yaml", "--predictions", "-", input="", status=2
    )
    assert "`reference.file`" in done.stderr and "gone.csv" in done.stderr
