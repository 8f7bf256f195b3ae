"""Reports of missed positives that stall, thin out, start late or never come."""

import json

import numpy as np
import pytest
from pytest import approx
from scored_files import DAY, START
from simulated_streams import find_view
from sklearn import metrics

DAYS = 130
MONITOR = {
    "name": "m",
    "threshold": 0.5,
    "windows": ["30d"],
    "labels": {
        "horizon": "40d",
        "silence": {"held": "unknown", "passed": "negative"},
        "sources": {"review": {"topic": "reviews"}, "chargeback": {"topic": "chargebacks"}},
    },
}


class Cards:
    """Simulated: 100 frauds a day, of which 70 are flagged. Misses take some 12 days to report."""

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        rows = DAYS * 250
        self.day = random.uniform(0, DAYS, rows)
        self.fraud = random.random(rows) < 0.4
        self.flagged = random.random(rows) < np.where(self.fraud, 0.7, 0.1)
        self.scores = {"v1": (self.flagged + random.random(rows) * 0.99) / 2}
        self.scored_from = {"v1": 0}
        slow = np.minimum(12 * random.lognormal(0, 0.5, rows), 39)
        self.told = self.day + np.where(self.flagged, 0.1, slow)
        self.reviewed = self.flagged.copy()
        self.charged_back = self.fraud & ~self.flagged

    def report(self, hindsight, **monitor):
        def lines(rows, day, values, model=""):
            times = (START + day * DAY).astype(int)
            return "".join(f"{i},{times[i]},{values[i]}{model}\n" for i in np.flatnonzero(rows))

        predictions = "id,ts,score,model\n" + "".join(
            lines(self.day >= self.scored_from[model], self.day, scores.round(4), f",{model}")
            for model, scores in self.scores.items()
        )
        files = ["--predictions", hindsight.write("predictions.csv", predictions)]
        for source, rows in [("review", self.reviewed), ("chargeback", self.charged_back)]:
            if rows.any():
                labels = "id,ts,label\n" + lines(rows, self.told, self.fraud.astype(int))
                files += ["--labels", f"{source}={hindsight.write(f'{source}.csv', labels)}"]
        config = hindsight.write("config.yaml", {"monitors": [MONITOR | monitor]})
        as_of = ["--as-of", START + DAYS * DAY]
        done = hindsight.run("replay", "--config", config, *files, *as_of, "--format", "json")
        return json.loads(done.stdout)["monitors"][0]


def recall(monitor, basis, window="30d"):
    return find_view(monitor, basis, window=window)["metrics"]["recall"]


def stalled(monitor):
    return {feed["source"] for feed in monitor["maturation"]["feeds"] if feed["stalled"]}


@pytest.mark.parametrize("reviewers_see_passed_rows", [False, True])
def test_a_source_that_was_never_heard(hindsight, reviewers_see_passed_rows):
    cards = Cards(1)
    cards.charged_back[:] = False
    cards.reviewed[:200] |= ~cards.fraud[:200] & reviewers_see_passed_rows
    monitor = cards.report(hindsight)
    assert stalled(monitor) == {"chargeback"}
    assert "The source chargeback has never sent a label." in monitor["warnings"]
    for basis in ("estimated", "mature", "expected"):
        assert "chargeback" in recall(monitor, basis)["reason"]
    assert find_view(monitor, "mature")["metrics"]["precision"]["value"] == approx(0.82, abs=0.03)


@pytest.mark.parametrize("days", [35, 55])
def test_a_long_stall_does_not_flatter_the_mature_window(hindsight, days):
    cards = Cards(2)
    cards.charged_back &= cards.told < DAYS - days
    monitor = cards.report(hindsight)
    assert find_view(monitor, "mature")["completeness"] < 0.99
    for basis in ("mature", "expected"):
        assert recall(monitor, basis)["value"] == approx(0.7, abs=0.03)


def test_a_trickle_from_reviewers_does_not_replace_a_dead_feed(hindsight):
    cards = Cards(3)
    cards.reviewed[:800] = True
    cards.charged_back &= (cards.told < 70) & ~cards.reviewed
    monitor = cards.report(hindsight)
    assert stalled(monitor) == {"chargeback"}
    assert (recall(monitor, "estimated")["value"] or 0.7) == approx(0.7, abs=0.05)


@pytest.mark.parametrize("kept", [0.15, 0.35])
def test_a_feed_that_loses_most_of_its_labels_has_stalled(hindsight, kept):
    cards = Cards(4)
    cards.charged_back &= (cards.told < DAYS - 10) | (cards.random.random(len(cards.day)) < kept)
    monitor = cards.report(hindsight)
    assert stalled(monitor) == {"chargeback"}
    assert recall(monitor, "estimated")["value"] == approx(0.7, abs=0.03)


@pytest.mark.parametrize("days", [12, 25, 40])
def test_a_model_that_stops_missing_is_no_stall(hindsight, days):
    cards = Cards(5)
    cards.charged_back &= (cards.day < DAYS - days) | (cards.random.random(len(cards.day)) < 0.1)
    assert not stalled(cards.report(hindsight))


def test_an_export_that_starts_late_is_not_a_better_model(hindsight):
    cards = Cards(6)
    cards.charged_back &= cards.told >= 95
    monitor = cards.report(hindsight)
    for basis in ("estimated", "mature", "expected"):
        assert "begin only on 2026-04-06" in recall(monitor, basis)["reason"]


@pytest.mark.parametrize("stated", [{}, {"complete_from": "2026-02-05"}])
def test_figures_return_once_a_late_export_has_history(hindsight, stated):
    cards = Cards(6)
    cards.charged_back &= cards.told >= 35
    monitor = cards.report(hindsight, labels=MONITOR["labels"] | stated)
    for basis in ("estimated", "mature", "expected"):
        assert 0.63 < recall(monitor, basis)["lower"] < recall(monitor, basis)["upper"] < 0.77


@pytest.mark.parametrize("every", [14, 31])
def test_a_first_batch_is_no_late_start(hindsight, every):
    cards = Cards(8)
    batched = np.ceil((cards.told - 2) / every) * every + 2
    cards.told = np.where(cards.flagged, cards.told, batched)
    assert recall(cards.report(hindsight, windows=["30d", "all"]), "mature", "all")["value"]


def test_misses_that_begin_late_are_counted(hindsight):
    cards = Cards(6)
    cards.charged_back &= cards.day >= 95
    assert recall(cards.report(hindsight), "mature")["value"] == 1


@pytest.mark.parametrize("since", [0, DAYS - 20])
def test_a_challenger_gets_credit_for_the_misses_still_to_come(hindsight, since):
    cards = Cards(7)
    draws = cards.random.random((2, len(cards.day)))
    flags = draws[0] < np.where(cards.fraud, 0.8, 0.1)
    cards.scores["v2"] = (flags + draws[1] * 0.99) / 2
    cards.scored_from["v2"] = since
    comparisons = {c["basis"]: c for c in cards.report(hindsight, champion="v1")["comparisons"]}
    rows = cards.day >= max(since, DAYS - 30)
    truth = cards.fraud[rows]
    for key, figure in {
        "recall_difference": lambda s: metrics.recall_score(truth, s >= 0.5),
        "specificity_difference": lambda s: metrics.recall_score(~truth, s < 0.5),
        "auc_difference": lambda s: metrics.roc_auc_score(truth, s),
        "brier_difference": lambda s: metrics.brier_score_loss(truth, s),
    }.items():
        change = figure(cards.scores["v2"][rows]) - figure(cards.scores["v1"][rows])
        estimate = comparisons["estimated"][key]
        assert estimate["lower"] < change < estimate["upper"], key
        assert (
            abs(estimate["value"] - change)
            < abs(comparisons["observed"][key]["value"] - change) / 2
        )
    assert comparisons["observed"]["recall_difference"]["value"] < 0.02
