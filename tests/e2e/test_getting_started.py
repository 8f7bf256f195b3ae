"""From nothing to a right answer: replay with no config, init and check."""

import json
import random
import re
import shlex
from datetime import UTC, datetime

import pytest
import yaml
from conftest import ROOT
from fixtures_pipeline import DAY, view_of
from pytest import approx

START = 1_767_225_600  # 2026-01-01
CONFIG = {"name": "m", "labels": {"horizon": "30d", "silence": "unknown"}, "threshold": 0.5}


def replay(hindsight, *args, **options):
    done = hindsight.run("replay", *args, "--format", "json", **options)
    return json.loads(done.stdout)["monitors"][0]


def cells(view):
    return view["tp"], view["fp"], view["fn"], view["tn"]


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads((shared / "data/reference.json").read_text())


@pytest.mark.parametrize(
    "name",
    [
        "scores_card_fraud.csv",
        "scores_credit_default.csv",
        "scores_nfl_two_models.csv",
        "scores_census_employment.csv.gz",
    ],
)
def test_public_scores_reach_their_reference_in_one_command(hindsight, shared, reference, name):
    report = replay(hindsight, shared / "data" / name)
    models = reference["binary"][name]["metrics"]["values"]
    for model, wanted in models.items():
        view = view_of(report, model=model if len(models) > 1 else "default")
        assert cells(view) == cells(wanted["confusion"][0])
        for metric, error in {"auc": 2e-5, "brier": 1e-9, "log_loss": 1e-6}.items():
            assert view["metrics"][metric]["value"] == approx(wanted[metric], abs=error)


@pytest.mark.parametrize("name", ["multiclass_soccer.csv.gz", "multiclass_hpc.csv"])
def test_public_classes_reach_their_reference_in_one_command(hindsight, shared, reference, name):
    view = view_of(replay(hindsight, shared / "data" / name))
    wanted = reference["multiclass"][name]["metrics"]["values"]
    assert view["matrix"] == wanted["confusion"]
    assert view["metrics"]["auc"]["value"] == approx(wanted["auc_ovr_macro"], abs=2e-4)


def test_public_markers_reach_their_reference_in_two_commands(hindsight, shared, reference):
    path = shared / "data/asah.csv"
    hindsight.run("init", path, "--output", "c.yaml")
    report = replay(hindsight, "--config", "c.yaml", path)
    for marker, wanted in reference["asah"]["delong"]["values"].items():
        assert view_of(report, model=marker)["metrics"]["auc"]["value"] == approx(wanted["auc"])


TABLES = [
    ("score,label\n0.9,1\n0.9,1\nNA,1\nNaN,0\n0.6,0\n0.2,1\n", []),
    ("score,label\n0.9,1,\n0.9,1,\n0.6,0,\n0.2,1,\n", []),
    (
        "score,label\n0.9,1\n0.9,1\n0.6,0\n0.2,1\nend\nof\nthe\nfile\n,\n4 rows\n",
        ["--score", "score"],
    ),
    ("y_true,y_pred,y_prob\n1,1,0.9\n1,1,0.9\n0,1,0.6\n1,0,0.2\n", []),
    ("Report\n\nLabel;Score\nyes;0,9\nYes;0,9\nno;0,6\nyes;0,2\n", []),
    ("label,p0,p1\n1,0.1,0.9\n1,0.1,0.9\n0,0.4,0.6\n1,0.8,0.2\n", []),
    (",customer_id,score,is_fraud\n0,7,0.9,1\n1,7,0.9,1\n2,7,0.6,0\n3,8,0.2,1\n", []),
    (
        "a,b\nsick,9\nsick,9\nwell,6\nsick,2\n",
        [
            "--label",
            "a",
            "--score",
            "b",
            "--positive",
            "sick",
            "--score-kind",
            "raw",
            "--threshold",
            "5",
        ],
    ),
    ("score,label\n0.1,0\n0.1,0\n0.4,1\n0.8,0\n", ["--positive", "0", "--direction", "lower"]),
]


@pytest.mark.parametrize(("text", "flags"), TABLES)
def test_a_table_needs_no_config_ids_or_times(hindsight, text, flags):
    from_file = replay(hindsight, hindsight.write("t.csv", text), *flags)
    assert cells(view_of(from_file)) == (2, 1, 1, 0)
    assert replay(hindsight, *flags, "-", input=text)["views"] == from_file["views"]


def test_assumptions_are_stated(hindsight):
    stated = hindsight.run("replay", hindsight.write("t.csv", TABLES[3][0])).stderr
    assert all(word in stated for word in ["assumed", "y_prob", "y_true", "0.5"])


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        ("score,label\n90,1\n20,0\n", "--score-kind raw"),
        ("score,label\n0.9,1\n0.2,2\n", "--positive"),
        ("score,other\n0.9,1\n0.2,0\n", "--label"),
        ("height,label\n190,1\n120,0\n", "--score"),
    ],
)
def test_a_doubt_names_the_flag_that_settles_it(hindsight, text, flag):
    assert flag in hindsight.run("replay", hindsight.write("t.csv", text), status=2).stderr


@pytest.mark.parametrize(
    "text",
    [
        '{"score": {"0": 0.9, "1": 0.1}, "label": {"0": 1, "1": 0}}',
        '{"data": [{"score": 0.9, "label": 1}, {"score": 0.1, "label": 0}]}',
    ],
)
def test_a_table_in_one_json_object_is_not_taken_for_one_row(hindsight, text):
    assert "each row" in hindsight.run("replay", hindsight.write("t", text), status=1).stderr


def payments(count=2000):
    """Reviews of the flagged within hours, and chargebacks of the missed within 40 days."""
    draw = random.Random(5)
    predictions, labels = [], []
    for n in range(count):
        fraud = draw.random() < 0.1
        score = draw.betavariate(4, 2) if fraud else draw.betavariate(2, 4)
        at = START + 3000 * n
        body = {"account_id": n % 50, "txn": f"tx-{n:x}", "riskScore": score}
        body |= {"country": draw.choice(["DE", "FR"]), "modelVersion": "v1"}
        predictions.append({"createdAt": at * 1000, "body": body})
        if fraud or score >= 0.6:
            delay = draw.uniform(600, 9000) if score >= 0.6 else draw.uniform(5, 40) * DAY
            verdict = "Fraud" if fraud else "legit"
            labels.append(
                {
                    "account_id": n % 50,
                    "payment": body["txn"],
                    "time": at + delay,
                    "verdict": verdict,
                }
            )
    return predictions, labels


def assert_drafts_payments(text):
    (monitor,) = yaml.safe_load(text)["monitors"]
    assert monitor["predictions"]["fields"] == {
        "id": "body.txn",
        "time": "createdAt",
        "score": "body.riskScore",
        "model": "body.modelVersion",
    }
    labels = monitor["labels"]
    assert labels["fields"] == {"id": "payment", "time": "time", "label": "verdict"}
    assert "fraud" in labels["positive"] and "legit" in labels["negative"]
    assert (labels["horizon"], labels["silence"]) == (
        "45d",
        {"held": "unknown", "passed": "negative"},
    )
    assert monitor["slices"] == ["body.country"] and monitor["threshold"] == approx(0.6, abs=0.01)
    assert text.count("# DECIDE") == 3


def test_init_drafts_from_files_and_overwrites_nothing(hindsight):
    predictions, labels = payments()
    files = [
        "--predictions",
        hindsight.write("p", predictions),
        "--labels",
        hindsight.write("l", labels),
    ]
    hindsight.run("init", *files, "--output", "c.yaml")
    assert_drafts_payments((hindsight.folder / "c.yaml").read_text())
    assert "exists" in hindsight.run("init", *files, "--output", "c.yaml", status=1).stderr
    shown = hindsight.run("check", "--config", "c.yaml", *files).stdout
    assert "(100.0%)" in shown and "id tx-0 " in shown and "mistakes" not in shown


def test_init_and_check_sample_topics(hindsight, broker):
    topics = [broker.create_topic("predictions", 3), broker.create_topic("labels", 2)]
    for topic, events in zip(topics, payments(), strict=True):
        broker.send(topic, events)
    flags = [
        "--brokers",
        broker.address,
        "--predictions-topic",
        topics[0],
        "--labels-topic",
        topics[1],
    ]
    draft = hindsight.run("init", *flags).stdout
    assert_drafts_payments(draft)
    assert "(100.0%)" in hindsight.run("check", "--config", hindsight.write("c.yaml", draft)).stdout
    assert (
        "hunter2" not in hindsight.run("init", *flags, "--property", "sasl.password=hunter2").stdout
    )


def test_init_drafts_a_source_for_each_feed(hindsight, broker):
    predictions, labels = payments()
    flagged = {p["body"]["txn"] for p in predictions if p["body"]["riskScore"] >= 0.6}
    reviews = [e for e in labels if e["payment"] in flagged]
    disputes = [{"ref": e["payment"], "at": e["time"]} for e in labels if e not in reviews]
    files = ["--predictions", hindsight.write("p", predictions)]
    files += ["--labels", f"review={hindsight.write('r', reviews)}"]
    files += ["--labels", f"dispute={hindsight.write('d', disputes)}"]
    hindsight.run("init", *files, "--threshold", 0.6, "--output", "c.yaml")
    view = view_of(replay(hindsight, "--config", "c.yaml", *files))
    frauds = sum(e["verdict"] == "Fraud" for e in reviews)
    assert cells(view)[:3] == (frauds, len(reviews) - frauds, len(disputes))

    topics = [broker.create_topic(name) for name in ["scores", "shop.cases", "disputes"]]
    for topic, events in zip(topics, [predictions, reviews, disputes], strict=True):
        broker.send(topic, events)
    flags = ["--brokers", broker.address, "--predictions-topic", topics[0]]
    flags += ["--labels-topic", topics[1], "--labels-topic", topics[2]]
    config = hindsight.write("topics.yaml", hindsight.run("init", *flags).stdout)
    assert f"{len(labels)} of {len(labels)}" in hindsight.run("check", "--config", config).stdout


def cloud_event(event, data, kind="scored"):
    time = datetime.fromtimestamp(event["ts"], UTC).isoformat()
    return {"specversion": "1.0", "id": event["id"], "type": kind, "time": time, "data": data}


def debezium_row(event):
    return {"before": None, "after": event, "op": "c", "source": {"ts_ms": 1, "table": "t"}}


ENVELOPES = {
    "debezium": debezium_row,
    "debezium with its schema": lambda e: {
        "schema": {"type": "struct"},
        "payload": debezium_row(e),
    },
    "cloudevents": lambda e: cloud_event(e, {"payment_id": e["id"], "risk": e["score"]}),
    "kserve": lambda e: cloud_event(
        e,
        {"predictions": [[1 - e["score"], e["score"]]]},
        "org.kubeflow.serving.inference.response",
    ),
}


@pytest.mark.parametrize("envelope", ENVELOPES)
def test_init_looks_inside_an_envelope(hindsight, envelope):
    predictions, labels = sound_events()
    files = ["--predictions", hindsight.write("p", map(ENVELOPES[envelope], predictions))]
    files += ["--labels", hindsight.write("l", map(debezium_row, labels))]
    draft = hindsight.run("init", *files).stdout
    assert yaml.safe_load(draft)["monitors"][0]["predictions"]["envelope"] == envelope.split()[0]
    config = hindsight.write("c.yaml", draft)
    assert "Fix:" not in hindsight.run("check", "--config", config, *files).stdout
    wrapped = view_of(replay(hindsight, "--config", config, *files))
    plain = hindsight.replay(CONFIG | {"windows": ["all"]}, predictions, labels)["monitors"][0]
    assert (cells(wrapped), wrapped["to"]) == (cells(view_of(plain)), view_of(plain)["to"])


def test_field_names_stay_text_in_a_draft(hindsight):
    name = 'a: "b" #${HOME}\n'
    rows = [{"score": n / 20, "label": n % 2, name + "c": "xy"[n % 2]} for n in range(20)]
    hindsight.run("init", hindsight.write("t", rows), "--output", "c.yaml")
    assert {name + "c": "x"} in [
        v["slice"] for v in replay(hindsight, "--config", "c.yaml", "t")["views"]
    ]


def sound_events():
    draw = random.Random(2)
    predictions = [
        {"id": f"{n:x}e", "ts": START + 60 * n, "score": draw.random()} for n in range(300)
    ]
    return predictions, [
        {**p, "ts": p["ts"] + DAY, "label": int(draw.random() < p["score"])} for p in predictions
    ]


# What to change in each prediction and each label, and what check must then say.
MISTAKES = {
    "only in case": (None, lambda e: {"id": e["id"].upper()}),
    "only by a prefix": (lambda e: {"id": "txn_" + e["id"]}, None),
    "leading zeros": (None, lambda e: {"id": e["id"].zfill(4)}),
    "Most labels find no prediction": (None, lambda e: {"id": str(e["score"])}),
    "0-100 scale": (lambda e: {"score": 100 * e["score"]}, None),
    "[maybe] are unmapped": (None, lambda e: {"label": e["label"] or "Maybe"}),
    "time unit or zone may be wrong": (None, lambda e: {"ts": e["ts"] // 1000}),
    "after the horizon": (None, lambda e: {"ts": e["ts"] + 40 * DAY}),
    "timed before their prediction": (None, lambda e: {"ts": e["ts"] - DAY - 7200}),
    "copy the model's own decision": (
        None,
        lambda e: {"ts": e["ts"] - DAY + 2, "label": e["score"] >= 0.5},
    ),
    "direction: lower": (lambda e: {"score": 1 - e["score"]}, None),
    "No label is a negative": (None, lambda e: {"label": 1}),
}


def check(hindsight, predictions, labels, monitor=CONFIG, status=0):
    config = hindsight.write("c.yaml", {"monitors": [monitor]})
    files = [
        "--predictions",
        hindsight.write("p", predictions),
        "--labels",
        hindsight.write("l", labels),
    ]
    return hindsight.run("check", "--config", config, *files, status=status).stdout


def test_check_is_quiet_on_sound_events_and_writes_nothing(hindsight):
    shown = check(hindsight, *sound_events())
    assert "300 of 300" in shown and "Fix:" not in shown
    assert sorted(path.name for path in hindsight.folder.iterdir()) == ["c.yaml", "l", "p"]


@pytest.mark.parametrize("words", MISTAKES)
def test_check_names_the_mistake_and_its_fix(hindsight, words):
    streams = [
        [event | (change(event) if change else {}) for event in events]
        for events, change in zip(sound_events(), MISTAKES[words], strict=True)
    ]
    shown = check(hindsight, *streams, status=None)
    assert words in shown and "Fix:" in shown


def test_check_fails_when_a_field_is_misnamed(hindsight):
    monitor = {**CONFIG, "predictions": {"fields": {"score": "scor"}}}
    assert "nearest field is score" in check(hindsight, *sound_events(), monitor, status=1)


def test_check_finds_mistakes_inside_an_envelope(hindsight):
    predictions, labels = sound_events()
    monitor = {**CONFIG, "predictions": {"envelope": "debezium", "fields": {"amount": "amt"}}}
    rows = [debezium_row(p | {"score": 100 * p["score"], "amount": 1}) for p in predictions]
    shown = check(hindsight, rows, labels, monitor, status=None)
    assert "0-100 scale" in shown and "has the field amt" in shown


def test_the_manuals_commands_run(hindsight):
    predictions, labels = sound_events()
    hindsight.write("scored.csv", TABLES[0][0])
    for name in ["predictions.jsonl", "predictions.jsonl.gz"]:
        hindsight.write(name, predictions)
    hindsight.write(
        "labels.csv", "id,ts,label\n" + "".join("{id},{ts},{label}\n".format(**e) for e in labels)
    )
    manual = "".join(
        (ROOT / "docs" / page).read_text() for page in ["getting-started.md", "files.md"]
    )
    commands = re.findall(r"^hindsight (.*)", manual, re.M)
    assert len(commands) >= 5
    for command in commands:
        hindsight.run(*shlex.split(command))
