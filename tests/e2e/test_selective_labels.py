"""The observed and mature bases where not every row gets a label."""

import itertools

import numpy as np
import pytest
from labelled_rows import Rows, cells, view, views
from pytest import approx
from sklearn import metrics

ACTIONS = {"review": 0.5, "block": 0.9}


def reviews_and_appeals():
    rows = Rows().add(100, 0.7, True).add(100, 0.6, False)
    return rows.add(10, 0.95, False).add(190, 0.95).add(50, 0.2, True).add(2000, 0.1)


def ends(estimate):
    return estimate["lower"], estimate["upper"]


@pytest.mark.parametrize("basis", ["observed", "mature"])
def test_a_thin_side_leaves_only_worst_case_bounds(hindsight, basis):
    monitor = reviews_and_appeals().report(hindsight, actions=ACTIONS)
    figures = view(monitor, basis)["metrics"]
    assert figures["recall"]["value"] is None and "block" in figures["recall"]["reason"]
    assert ends(figures["recall"]) == approx((100 / 150, 290 / 340))
    assert ends(figures["precision"]) == approx((100 / 400, 290 / 400))
    assert figures["npv"]["value"] == approx(2000 / 2050)
    assert figures["flag_rate"]["value"] == approx(400 / 2450)
    assert any("block" in warning for warning in monitor["warnings"])


def test_bounds_are_the_extremes_over_every_way_to_fill_in_the_unknown_rows(hindsight):
    known = [(0.6, 1)] * 30 + [(0.7, 0)] * 20 + [(0.2, 1)] * 10 + [(0.3, 0)] * 60 + [(0.93, 0)]
    rows = Rows().add(50, 0.91).add(60, 0.97)
    for score, label in known:
        rows.add(1, score, label)
    figures = view(rows.report(hindsight, actions=ACTIONS), "mature")["metrics"]
    scores = np.array([score for score, _ in known] + [0.91] * 50 + [0.97] * 60)
    fillings = [
        np.array(
            [label for _, label in known] + [i < a for i in range(50)] + [i < b for i in range(60)]
        )
        for a, b in itertools.product((0, 10, 25, 40, 50), (0, 15, 30, 45, 60))
    ]
    for key, statistic in {
        "auc": lambda y: metrics.roc_auc_score(y, scores),
        "brier": lambda y: metrics.brier_score_loss(y, scores),
        "log_loss": lambda y: metrics.log_loss(y, scores),
        "f1": lambda y: metrics.f1_score(y, scores >= 0.5),
        "mcc": lambda y: metrics.matthews_corrcoef(y, scores >= 0.5),
    }.items():
        values = [statistic(filling) for filling in fillings]
        assert figures[key]["value"] is None
        assert ends(figures[key]) == approx((min(values), max(values))), key


def test_open_cases_of_a_well_labelled_side_do_not_make_it_thin(hindsight):
    rows = Rows().add(80, 0.7, True).add(70, 0.6, False).add(20, 0.2, True).add(500, 0.1)
    monitor = rows.add(900, 0.7, day=39).report(hindsight)
    assert view(monitor, "observed")["metrics"]["recall"]["value"] == approx(0.8)


def test_until_rows_are_mature_the_oldest_tell_which_sides_are_thin(hindsight):
    monitor = reviews_and_appeals().report(hindsight, days=3, actions=ACTIONS)
    assert view(monitor, "observed")["metrics"]["recall"]["value"] is None
    assert "2024-01-12" in view(monitor, "mature")["metrics"]["recall"]["reason"]


def test_rows_with_no_outcome_are_like_their_side_and_score_band(hindsight):
    rows = Rows().add(90, 0.8, True).add(10, 0.8, False)
    rows.add(10, 0.6, True).add(40, 0.6, False).add(50, 0.6).add(40, 0.2, True).add(460, 0.2)
    monitor = rows.report(hindsight)
    assert cells(view(monitor, "observed")) == [100, 50, 40, 460]
    mature = view(monitor, "mature")
    assert cells(mature) == approx([110, 90, 40, 460])
    labels, scores, weights = [1, 0] * 3, [0.8, 0.8, 0.6, 0.6, 0.2, 0.2], [90, 10, 20, 80, 40, 460]
    for key, statistic in {"auc": metrics.roc_auc_score, "brier": metrics.brier_score_loss}.items():
        assert mature["metrics"][key]["value"] == approx(
            statistic(labels, scores, sample_weight=weights)
        )


def test_a_fully_labelled_window_is_the_exact_count(hindsight):
    random = np.random.default_rng(1)
    rows = Rows()
    for score in random.random(10_000):
        rows.add(1, score, random.random() < score)
    monitor = rows.report(hindsight, {"silence": "unknown"})
    assert view(monitor, "mature")["metrics"] == view(monitor, "observed")["metrics"]


def test_a_small_side_with_no_outcome_widens_the_interval(hindsight):
    rows = Rows().add(50, 0.7, True).add(50, 0.2, True).add(500, 0.1).add(99, 0.95)
    recall = view(rows.report(hindsight, actions=ACTIONS), "mature")["metrics"]["recall"]
    assert recall["value"] == 0.5 and recall["upper"] == approx(149 / 199)


def test_released_blocks_stand_for_the_blocks(hindsight):
    released = {"held": False, "audit_rate": 0.05}
    rows = Rows().add(40, 0.9, True, **released).add(10, 0.9, **released).add(950, 0.9, held=True)
    rows.add(200, 0.2, True, held=False).add(5000, 0.1, held=False)
    monitor = rows.report(hindsight, {"audit": ["flagged"]})
    mature = view(monitor, "mature")
    assert cells(mature) == approx([800, 200, 200, 5000])
    assert mature["metrics"]["recall"]["value"] == approx(0.8)
    assert mature["sides"][1]["effective_rows"] == approx(50)
    assert view(monitor, "observed")["metrics"]["recall"]["value"] is None


def test_audit_weights_differ_and_a_pending_verdict_is_no_negative(hindsight):
    rows = (
        Rows()
        .add(100, 0.9, True)
        .add(20, 0.4, True, audit_rate=1)
        .add(30, 0.4, False, audit_rate=1)
    )
    rows.add(2, 0.1, True, audit_rate=0.1).add(48, 0.1, False, audit_rate=0.1)
    rows.add(50, 0.1, audit_rate=0.1).add(900, 0.1)
    mature = view(rows.report(hindsight, {"audit": ["unflagged"]}), "mature")
    assert cells(mature) == approx([100, 0, 20 + 40, 30 + 960])
    assert "recall_of" not in mature


def test_an_audit_that_finds_nothing_does_not_hide_reported_misses(hindsight):
    rows = Rows().add(80, 0.9, True).add(20, 0.1, False, audit_rate=0.01)
    rows.add(20, 0.2, True).add(1960, 0.1)
    recall = view(rows.report(hindsight, {"audit": ["unflagged"]}), "mature")["metrics"]["recall"]
    assert recall["value"] == approx(0.8) and recall["lower"] < 0.3


def test_an_assumed_range_is_carried_into_the_interval_and_named(hindsight):
    monitor = reviews_and_appeals().report(
        hindsight, {"assume": {"block": [0.5, 0.9]}}, actions=ACTIONS
    )
    mature = view(monitor, "mature")
    precision = mature["metrics"]["precision"]
    assert precision["value"] == approx(240 / 400)
    assert precision["lower"] < 200 / 400 and precision["upper"] > 280 / 400
    assert any("50% to 90%" in note for note in mature["notes"])
    assert view(monitor, "observed")["metrics"]["precision"]["value"] is None


@pytest.mark.parametrize("share", [0.5, [0.4, 0.6]])
def test_reported_share_corrects_mature_and_not_observed(hindsight, share):
    rows = Rows().add(80, 0.9, True).add(20, 0.2, True).add(1000, 0.1)
    monitor = rows.report(hindsight, {"reported_share": share})
    assert cells(view(monitor, "mature")) == approx([80, 0, 40, 980])
    assert "recall_of" not in view(monitor, "mature")
    assert view(monitor, "observed")["metrics"]["recall"]["value"] == approx(0.8)
    assert view(monitor, "observed")["recall_of"] == "reported positives"


def test_a_lender_is_judged_on_the_rows_let_through(hindsight):
    rows = Rows().add(300, 0.8).add(30, 0.4, True).add(70, 0.4, False)
    rows.add(10, 0.1, True).add(190, 0.1, False)
    mature = view(rows.report(hindsight, {"silence": "unknown"}, population="passed"), "mature")
    auc = metrics.roc_auc_score([1, 0, 1, 0], [0.4, 0.4, 0.1, 0.1], sample_weight=[30, 70, 10, 190])
    assert (mature["population"], mature["rows"]) == ("passed", 300)
    assert mature["metrics"]["auc"]["value"] == approx(auc)
    assert mature["metrics"]["flag_rate"]["value"] == 0.5


def test_what_needs_an_acting_model_is_null_without_one(hindsight):
    rows = Rows().add(5, 0.9, True, model="a").add(5, 0.1, model="a")
    rows.predictions += [{**row, "model": "b"} for row in rows.predictions]
    monitor = rows.report(hindsight)
    assert cells(view(monitor, "observed")) == [None] * 4
    assert "champion" in view(monitor, "observed", "a")["metrics"]["recall"]["reason"]
    monitor = rows.report(hindsight, {"silence": "negative"})
    assert view(monitor, "observed", "a")["metrics"]["recall"]["value"] == 1


@pytest.mark.parametrize(("complete_day", "expected"), [(1, [160, 0, 40, 2000]), (2, None)])
def test_surviving_positives_never_stand_for_rows_whose_labels_were_lost(
    hindsight, complete_day, expected
):
    rows = Rows().add(80, 0.9, True).add(5, 0.1, True).add(1015, 0.1)
    rows.add(80, 0.9, True, day=1).add(20, 0.1, True, day=1).add(1000, 0.1, day=1)
    mature = view(
        rows.report(hindsight, {"complete_from": f"2024-01-0{1 + complete_day}"}), "mature"
    )
    assert any("may be missing" in note for note in mature["notes"])
    if expected:
        assert cells(mature) == approx(expected)
    else:
        assert mature["metrics"]["recall"]["value"] is None


def test_the_planned_audit_gives_the_wanted_width(hindsight):
    def stream(released):
        rows = Rows().add(1000, 0.2, True, held=False).add(2000, 0.1, held=False)
        for label in (True, False):
            rows.add(released // 2, 0.9, label, held=False, audit_rate=released / 2000)
        return rows.add(2000 - released // 2 * 2, 0.9, held=True)

    plans = view(stream(0).report(hindsight), "mature")["audit_plan"]
    rates = {plan["width"]: plan["rate"] for plan in plans}
    assert rates[0.2] < rates[0.1] < 1
    audited = view(
        stream(round(2000 * rates[0.1])).report(hindsight, {"audit": ["flagged"]}), "mature"
    )
    lower, upper = ends(audited["metrics"]["recall"])
    assert 0.04 < upper - lower <= 0.1


def coverage(hindsight, draw, truth, labels=None):
    """The share of intervals that hold the truth, over 200 draws that are each a slice value."""
    random, rows = np.random.default_rng(7), Rows()
    for run in range(200):
        draw(
            random,
            lambda count, score, label=None, run=run, **more: rows.add(
                count, score, label, run=run, **more
            ),
        )
    options = {"slices": ["run"], "caps": {"slice_values": 200}, "estimate": False}
    found = views(rows.report(hindsight, labels, **options), "mature", sliced=True)
    assert len(found) == 200
    return {
        key: np.mean(
            [one["metrics"][key]["lower"] <= value <= one["metrics"][key]["upper"] for one in found]
        )
        for key, value in truth.items()
    }


def test_intervals_cover_with_an_audit_of_blocks(hindsight):
    def draw(random, add):
        for label, mean in ((True, 320), (None, 80)):
            add(random.poisson(mean * 0.1), 0.9, label, held=False, audit_rate=0.1)
            add(random.poisson(mean * 0.9), 0.9, held=True)
        add(random.poisson(80), 0.2, True, held=False)

    covered = coverage(hindsight, draw, {"recall": 0.8, "precision": 0.8}, {"audit": ["flagged"]})
    assert all(0.91 <= share <= 0.995 for share in covered.values()), covered


def test_intervals_cover_with_an_audit_that_finds_few_positives(hindsight):
    def draw(random, add):
        add(random.poisson(60), 0.9, True)
        for label, mean in ((True, 30), (False, 470)):
            add(random.poisson(mean * 0.1), 0.2, label, audit_rate=0.1)
            add(random.poisson(mean * 0.9), 0.2)

    labels = {"audit": ["unflagged"], "silence": "unknown"}
    assert coverage(hindsight, draw, {"recall": 2 / 3}, labels)["recall"] >= 0.91


@pytest.mark.parametrize(("mapped", "together"), [(True, True), (True, False), (False, True)])
def test_intervals_allow_for_bursts_of_ten_frauds_a_card(hindsight, mapped, together):
    def draw(random, add):
        for _ in range(random.poisson(25)):
            card = {"entity": str(random.integers(1 << 40))} if mapped else {}
            caught = 10 * (random.random() < 0.7) if together else random.binomial(10, 0.7)
            add(caught, 0.9, True, **card)
            add(10 - caught, 0.2, True, **card)
        for _ in range(75):
            card = {"entity": str(random.integers(1 << 40))} if mapped else {}
            add(random.poisson(1), 0.9, False, **card)

    covered = coverage(hindsight, draw, {"recall": 0.7, "precision": 0.7})
    if mapped:
        assert all(0.9 <= share <= 0.995 for share in covered.values()), covered
    else:
        assert covered["recall"] < 0.7


def random_rules(random):
    silence = {side: str(random.choice(["unknown", "negative"])) for side in ("held", "passed")}
    optional = {
        "audit": [str(random.choice(["unflagged", "flagged", "review"]))],
        "assume": {"block": [0.2, 0.9]},
        "reported_share": [0.3, 0.8],
        "complete_from": "2024-01-02",
    }
    return {"silence": silence} | {k: v for k, v in optional.items() if random.random() < 0.4}


@pytest.mark.parametrize("seed", range(25))
def test_any_rules_conserve_rows_and_keep_values_within_their_intervals(hindsight, seed):
    random, rows = np.random.default_rng(seed), Rows()
    for _ in range(random.integers(3, 40)):
        fields = {
            "held": bool(random.random() < 0.4),
            "entity": str(random.integers(30)),
            "amount": 5,
        }
        fields["audit_rate"] = [None, None, 1, 0.2][random.integers(4)]
        label = [None, None, True, False][random.integers(4)]
        rows.add(
            random.integers(1, 80),
            round(random.random(), 1),
            label,
            int(random.integers(3)),
            **fields,
        )
    rows.predictions += [{**p, "model": "b", "score": random.random()} for p in rows.predictions]
    options = {"actions": ACTIONS, "champion": "default"}
    monitor = rows.report(
        hindsight, random_rules(random), days=int(random.choice([12, 40])), **options
    )
    for one in monitor["views"]:
        if one["basis"] == "mature":
            left = [s["rows"] - s["with_outcome"] for s in one["sides"] if s["method"] == "unknown"]
            assert sum(cells(one)) + sum(left) == approx(one["rows"])
        for key, estimate in one["metrics"].items():
            parts = [estimate.get(part) for part in ("lower", "value", "upper")]
            present = [round(part, 9) for part in parts if part is not None]
            assert present == sorted(present), (one["basis"], key)
            assert estimate["value"] is not None or estimate["reason"], (one["basis"], key)


def test_auc_has_the_noise_of_the_rows_that_are_audited_least(hindsight):
    rows = Rows().add(300, 0.9, True).add(100, 0.9, False)
    rows.add(100, 0.4, True, audit_rate=1).add(300, 0.4, False, audit_rate=1)
    rows.add(5, 0.1, True, audit_rate=0.05).add(95, 0.1, False, audit_rate=0.05).add(1900, 0.1)
    auc = view(rows.report(hindsight, {"audit": ["unflagged"]}), "mature")["metrics"]["auc"]
    # Each positive's share of the negatives under it, and the sum of its squared weights.
    placements, variances = np.array([2250, 2050, 950]) / 2300, np.array([300, 100, 5 * 20**2])
    deviation = np.sqrt(variances @ (placements - auc["value"]) ** 2) / 500
    assert auc["upper"] - auc["value"] == approx(1.96 * deviation, rel=0.03)


def test_an_audit_that_finds_no_low_positive_does_not_vouch_for_the_auc(hindsight):
    rows = Rows().add(300, 0.9, True).add(100, 0.6, False)
    rows.add(100, 0.1, False, audit_rate=0.05).add(1900, 0.1).add(5, 0.55, True)
    auc = view(rows.report(hindsight, {"audit": ["unflagged"]}), "mature")["metrics"]["auc"]
    # With 2% of the unflagged rows positive, one audit in eight would look like this.
    assert auc["value"] > 0.99
    assert auc["lower"] < (305 + 40 / 2) / 345
