"""The report as text, CSV and a scrape."""

import csv
import io
import re
import subprocess
from collections import Counter

import pytest
from labelled_rows import Rows, view
from pytest import approx

HOSTILE = [
    'a"b\\c',
    "line\nbreak",
    "\x1b[2Jclear",
    "=cmd()",
    "</script><b>x",
    "\u202eright",
    "é" * 999,
]


@pytest.fixture
def rows():
    rows = Rows()
    for day in range(40):
        country = HOSTILE[day % len(HOSTILE)]
        for count, score, label in [
            (8, 0.9, 1),
            (3, 0.6, 0),
            (2, 0.2, 1),
            (40, 0.1, None),
            (1, 0.7, None),
        ]:
            rows.add(count, score, label, day=day, country=country, model=HOSTILE[2 + day % 2])
    return rows


OPTIONS = {"slices": ["country"], "windows": ["1h", "24h", "7d", "30d"]}


def samples(scrape):
    lines = [line.rsplit(" ", 1) for line in scrape.split("\n") if line and line[0] != "#"]
    assert len({series for series, _ in lines}) == len(lines)
    return {series: float(value) for series, value in lines}


def test_three_negatives_leave_the_rest_null_with_reasons(hindsight):
    observed = view(Rows().add(3, 0.1, False).report(hindsight), "observed")
    assert observed["tn"] == 3 and observed["metrics"]["accuracy"]["value"] == 1
    for key in ("precision", "recall", "f1", "auc"):
        assert observed["metrics"][key]["value"] is None and observed["metrics"][key]["reason"]


def test_text_fits_a_screen_and_leads_with_what_matters(hindsight, rows):
    text = rows.render(hindsight, "text", threshold_note="set in May", **OPTIONS)
    order = [
        "2024-01-11",
        "score >= 0.5",
        "set in May",
        "not flagged",
        "30 of 1,620 rows",
        "recall",
    ]
    places = [text.index(part) for part in order]
    assert places == sorted(places)
    assert re.search(r"positive +240 +60\n +negative +90 +1,200\n", text)
    assert text.count("\n") <= 55


def test_text_says_first_what_was_rejected_and_where(hindsight, rows):
    rows.predictions[4]["score"] = 1.5
    warning = rows.render(hindsight, "text").splitlines()[1]
    assert "1 of 2,160 predictions" in warning
    assert "predictions.jsonl:5" in warning and "score_out_of_range" in warning
    rejected = rows.report(hindsight)["predictions"]
    assert rejected["rejected_by_reason"] == {"score_out_of_range": 1}
    assert rejected["rejected_examples"][0]["where"].endswith("predictions.jsonl:5")


def test_users_text_cannot_steer_a_terminal(hindsight, rows):
    text = rows.render(hindsight, "text", threshold_note="\x9b31m\r\u202e", **OPTIONS)
    assert "[2Jclear" in text
    assert all(line.isprintable() for line in text.split("\n"))


def test_csv_holds_the_reports_views_and_no_formula(hindsight, rows):
    lines = list(csv.DictReader(io.StringIO(rows.render(hindsight, "csv", **OPTIONS), newline="")))
    views = rows.report(hindsight, **OPTIONS)["views"]
    for line, one in zip(lines, views, strict=True):
        assert (line["window"], line["basis"], float(line["rows"])) == (
            one["window"],
            one["basis"],
            one["rows"],
        )
        assert (float(line["recall"]) if line["recall"] else None) == one["metrics"]["recall"][
            "value"
        ]
    assert {'a"b\\c', "line\nbreak", "'=cmd()"} < {line["value"] for line in lines}


def test_the_scrape_passes_promtool_and_equals_the_report(hindsight, rows):
    options = {**OPTIONS, "objectives": {"f1": {"at_least": 0.7}}, "export": ["mcc"]}
    scrape = rows.render(hindsight, "prometheus", **options)
    subprocess.run(["promtool", "check", "metrics"], input=scrape, text=True, check=True)
    series = samples(scrape)
    report = rows.report(hindsight, **options)
    for one in report["views"]:
        if one["model"] != "(acting)" or one["slice"]:
            continue
        labels = f'monitor="m",model="(acting)",window="{one["window"]}",basis="{one["basis"]}"'
        assert series.get(f'hindsight_confusion{{{labels},cell="fn"}}') == approx(one["fn"])
        for key in ("recall", "auc", "f1", "mcc"):
            estimate = one["metrics"][key]
            assert series.get(f"hindsight_{key}{{{labels}}}") == approx(estimate["value"])
            assert series.get(f"hindsight_{key}_upper{{{labels}}}") == approx(estimate.get("upper"))
        undefined = f'hindsight_undefined{{{labels},metric="recall"'
        assert (undefined in scrape) == (one["metrics"]["recall"]["value"] is None)
    assert series['hindsight_objective_at_least{monitor="m",metric="f1"}'] == 0.7
    assert (
        sum(v for name, v in series.items() if name.startswith("hindsight_predictions_total"))
        == 2160
    )


def test_the_scrape_keeps_to_its_budget_of_series(hindsight, rows):
    for prediction in rows.predictions:
        prediction.update(country="DE", model="v7", amount=10, ts=prediction["ts"] + 86_000)
    series = [
        name
        for name in samples(rows.render(hindsight, "prometheus", **OPTIONS))
        if 'model="v7"' in name
    ]
    kinds = Counter(name.split("_")[1].split("{")[0] for name in series)
    assert 20 < kinds.pop("slice") <= 60
    assert 200 < sum(count for kind, count in kinds.items() if not kind.startswith("drift")) <= 600
