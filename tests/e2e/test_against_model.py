"""Seeded streams through the binary, against the slow model and scikit-learn."""

import json
import random
from datetime import datetime

import numpy as np
import pytest
import slow_model
from sklearn import metrics

HOUR = 3_600_000
DAY = 24 * HOUR
AS_OF = "2026-03-10T07:13:00Z"


def millis(text):
    return round(datetime.fromisoformat(text).timestamp() * 1000)


def stream(rng):
    predictions, labels = [], []
    for number in range(1200):
        ts = millis(AS_OF) + HOUR - rng.randrange(rng.choice([3 * HOUR, 2 * DAY, 50 * DAY]))
        fraud = rng.random() < 0.3
        models = rng.choice([["v7"], ["v8"], ["v7", "v8"], []])
        live = rng.choice([None, *models])
        country = rng.choice([{"country": "DE"}, {"country": "FR"}, {}])
        for model in models:
            score = round(rng.betavariate(2 + 2 * fraud, 4 - 2 * fraud), 2)
            event = {"id": number, "ts": ts, "score": score, "model": model, **country}
            predictions.append({**event, "live": model == live, "amount": 1 + number % 50})
        for _ in range(rng.choice([0, 1, 1, 1, 2, 3])):
            word = rng.choice(
                ["fraud" if fraud else "good"] * 8 + ["fraud", "good", "test", "?", None]
            )
            delay = rng.choice([-HOUR, 0, 0, HOUR, 3 * DAY, 5 * DAY, 5 * DAY + 1])
            labels.append({"id": str(number), "ts": ts + delay, "label": word})
    predictions.append({"id": "wild", "ts": ts, "score": 1.5, "model": "v7"})
    predictions.append({"ts": ts, "score": 0.5, "model": "v7"})
    return predictions, labels


def replay(hindsight, rules, predictions, labels, rng):
    """Repeats some events, shuffles them, and deals them into several files."""
    fields = {"acting": "live", "amount": "amount"}
    words = {"positive": ["fraud"], "negative": ["good"], "exclude": ["test"]}
    monitor = {
        "name": "m",
        "predictions": {"fields": fields},
        "labels": {**words, "horizon": "5d", "silence": rules.silence, "resolve": rules.resolve},
        "threshold": rules.threshold,
        "champion": rules.champion,
        "population": rules.population,
        "windows": ["1h", "24h", "7d", "all"],
        "slices": ["country"],
    }
    flags = ["--config", hindsight.write("config.yaml", {"monitors": [monitor]})]
    delivered = []
    for kind, events in [("predictions", predictions), ("labels", labels)]:
        sound = [
            e
            for e in events
            if "id" in e and e["id"] != "wild" and e.get("label", 1) not in ("?", None)
        ]
        events = events + rng.choices(sound, k=200)
        rng.shuffle(events)
        delivered.append(events)
        files = rng.randint(1, 3)
        for part in range(files):
            flags += [f"--{kind}", hindsight.write(f"{kind}{part}.jsonl", events[part::files])]
    done = hindsight.run("replay", *flags, "--as-of", AS_OF, "--format", "json")
    return json.loads(done.stdout)["monitors"][0], *delivered


def check_metrics(view, rows):
    """Compares the figures that the view gives; those of a thin side are rightly absent."""
    rows = [row for row in rows if row.outcome in ("positive", "negative")]
    truth = [row.outcome == "positive" for row in rows]
    if len(set(truth)) < 2:
        assert view["metrics"]["auc"]["value"] is None
        return 0
    scores, flags = [row.score for row in rows], [row.flagged for row in rows]
    expected = {
        "recall": metrics.recall_score(truth, flags),
        "mcc": metrics.matthews_corrcoef(truth, flags),
        "auc": metrics.roc_auc_score(truth, scores),
        "average_precision": metrics.average_precision_score(truth, scores),
        "brier": metrics.brier_score_loss(truth, scores),
        "log_loss": metrics.log_loss(truth, scores),
        "value_recall": metrics.recall_score(truth, flags, sample_weight=[r.amount for r in rows]),
    }
    given = {key: value for key in expected if (value := view["metrics"][key]["value"]) is not None}
    assert given == pytest.approx({key: expected[key] for key in given}, abs=1e-9)
    return len(given)


def without_repeat_counts(monitor):
    """Also without the lines on which rejects were found, which do depend on the order."""
    counts = {
        kind: {key: monitor[kind][key] for key in ("rejected", "expired", "latest")}
        for kind in ("predictions", "labels")
    }
    warnings = [text for text in monitor["warnings"] if "were rejected" not in text]
    return json.dumps({**monitor, **counts, "warnings": warnings})


@pytest.mark.parametrize(
    ("seed", "silence", "resolve", "population"),
    [
        (1, "unknown", "latest", "all"),
        (2, "negative", "any_positive", "all"),
        (3, {"held": "unknown", "passed": "negative"}, "latest", "all"),
        (4, "unknown", "any_positive", "passed"),
    ],
)
def test_reports_follow_the_model_in_any_order(hindsight, seed, silence, resolve, population):
    rng = random.Random(seed)
    rules = slow_model.Rules(0.5, 5 * DAY, silence, resolve, "v7", population, millis(AS_OF))
    events = stream(rng)
    monitor, predictions, labels = replay(hindsight, rules, *events, rng)
    rows, prediction_counts, label_counts = slow_model.join(predictions, labels, rules)

    for key in ("read", "duplicate", "rejected"):
        assert monitor["predictions"][key] == prediction_counts[key], key
    for key in ("read", "duplicate", "rejected", "ignored", "late", "unmatched"):
        assert monitor["labels"][key] == label_counts[key], key

    observed = [view for view in monitor["views"] if view["basis"] == "observed"]
    assert len(observed) == 3 * 4 * 4  # Models, windows, and all rows with three slice values.
    compared = 0
    for view in observed:
        start = millis(view["from"]) if view.get("from") else 0
        chosen = slow_model.select(
            rows, view["model"], view["slice"].get("country"), start, rules.as_of
        )
        expected = slow_model.cells(chosen)
        assert {key: view[key] for key in expected} == expected, view
        compared += check_metrics(view, chosen)
    assert compared > 150

    again, _, _ = replay(hindsight, rules, *events, rng)
    assert without_repeat_counts(again) == without_repeat_counts(monitor)


def logistic(x):
    return 1 / (1 + np.exp(-x))


SHAPES = {
    "rare": (0.002, lambda z, rng: logistic(1.5 * z - 7)),
    "saturated": (0.3, lambda z, rng: logistic(12 * z)),
    "narrow": (0.3, lambda z, rng: 0.37 + 1e-9 * z),
    "tied": (0.3, lambda z, rng: np.round(logistic(z), 2)),
    "heavy-tailed": (0.1, lambda z, rng: z + 0.3 * rng.standard_cauchy(len(z))),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_sketched_auc_is_close_and_within_its_bound(hindsight, shape):
    rng = np.random.default_rng(11)
    prevalence, to_score = SHAPES[shape]
    truth = rng.random(100_000) < prevalence
    scores = to_score(rng.normal(size=len(truth)) + 1.5 * truth, rng)
    times = millis(AS_OF) - rng.integers(1, 20 * DAY, len(truth))
    events = [
        {"id": i, "ts": ts, "score": score, "label": label}
        for i, (ts, score, label) in enumerate(
            zip(times.tolist(), scores.tolist(), truth.tolist(), strict=True)
        )
    ]
    monitor = {
        "labels": {"horizon": "1d", "silence": "unknown"},
        "score": {"kind": "raw" if shape == "heavy-tailed" else "probability"},
        "threshold": 0.5,
        "windows": ["30d"],
    }
    views = hindsight.replay(monitor, events, events)["monitors"][0]["views"]
    auc = next(view for view in views if view["basis"] == "observed")["metrics"]["auc"]
    error = abs(auc["value"] - metrics.roc_auc_score(truth, scores))
    assert error <= min(2e-5, auc["error_bound"] + 1e-12)
