"""The rules of the join, written to be obviously right rather than fast.

Events are dicts with `ts` in epoch milliseconds. Nothing here is shared with the product.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass


@dataclass
class Row:
    model: str
    ts: int
    score: float
    country: str
    amount: float
    flagged: bool
    acting: bool
    outcome: str  # positive, negative, excluded or unlabelled


@dataclass
class Rules:
    threshold: float
    horizon: int
    silence: object  # unknown, negative, or {held: ..., passed: ...}
    resolve: str
    champion: str
    population: str
    as_of: int


WORDS = {"fraud": "positive", "good": "negative", "test": "excluded"}
TIE_ORDER = ["negative", "excluded", "positive"]


def read_predictions(events, rules):
    counts, by_id = Counter(), defaultdict(dict)
    for event in events:
        if event["ts"] >= rules.as_of:
            continue
        counts["read"] += 1
        if "id" not in event or not 0 <= event["score"] <= 1:
            counts["rejected"] += 1
        elif event["model"] in by_id[str(event["id"])]:
            counts["duplicate"] += 1
        else:
            by_id[str(event["id"])][event["model"]] = event
    return counts, by_id


def read_labels(events, predictions, rules):
    counts, by_id = Counter(), defaultdict(set)
    for event in events:
        if event["ts"] >= rules.as_of:
            continue
        counts["read"] += 1
        if event["label"] is None:
            counts["ignored"] += 1
        elif event["label"] not in WORDS:
            counts["rejected"] += 1
        elif (event["ts"], WORDS[event["label"]]) in by_id[str(event["id"])]:
            counts["duplicate"] += 1
        else:
            by_id[str(event["id"])].add((event["ts"], WORDS[event["label"]]))
    for key, labels in by_id.items():
        for ts, _ in labels:
            if key not in predictions:
                counts["unmatched"] += 1
            elif all(ts - p["ts"] > rules.horizon for p in predictions[key].values()):
                counts["late"] += 1
    return counts, by_id


def acting_prediction(by_model, rules):
    said = [p for p in by_model.values() if p.get("live")]
    if said:
        return said[0]
    if rules.champion in by_model:
        return by_model[rules.champion]
    (only,) = by_model.values()
    return only


def outcome_of(prediction, labels, held, rules):
    counting = [label for label in labels if label[0] - prediction["ts"] <= rules.horizon]
    if not counting:
        silence = rules.silence
        if isinstance(silence, dict):
            silence = silence["held" if held else "passed"]
        return "negative" if silence == "negative" else "unlabelled"
    _, latest = max(counting, key=lambda label: (label[0], TIE_ORDER.index(label[1])))
    any_positive = any(word == "positive" for _, word in counting)
    if latest == "negative" and rules.resolve == "any_positive" and any_positive:
        return "positive"
    return latest


def join(prediction_events, label_events, rules):
    """The rows, and the counts of predictions and of labels."""
    prediction_counts, predictions = read_predictions(prediction_events, rules)
    label_counts, labels = read_labels(label_events, predictions, rules)
    rows = []
    for key, by_model in predictions.items():
        acting = acting_prediction(by_model, rules)
        held = acting["score"] >= rules.threshold
        if held and rules.population == "passed":
            continue
        for p in by_model.values():
            outcome = outcome_of(p, labels.get(key, ()), held, rules)
            flagged = p["score"] >= rules.threshold
            country = p.get("country", "(missing)")
            rows.append(
                Row(
                    p["model"],
                    p["ts"],
                    p["score"],
                    country,
                    p["amount"],
                    flagged,
                    p is acting,
                    outcome,
                )
            )
    return rows, prediction_counts, label_counts


def select(rows, model, country, start, end):
    return [
        row
        for row in rows
        if (row.acting if model == "(acting)" else row.model == model)
        and country in (None, row.country)
        and start <= row.ts < end
    ]


def cells(rows):
    count = Counter((row.outcome, row.flagged) for row in rows)
    return {
        "rows": len(rows),
        "tp": count["positive", True],
        "fp": count["negative", True],
        "fn": count["positive", False],
        "tn": count["negative", False],
        "unlabelled": count["unlabelled", True] + count["unlabelled", False],
        "excluded": count["excluded", True] + count["excluded", False],
    }
