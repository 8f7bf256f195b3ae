"""The alerts in deploy/: as rules, and from a simulated incident to a webhook."""

import re
import subprocess
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml
from alertmanager_server import Alertmanager

ROOT = Path(__file__).resolve().parents[2]
RULES = ROOT / "deploy/prometheus/alerts.yaml"
RULE_TESTS = ROOT / "deploy/prometheus/alerts_test.yaml"

STREAM = [
    "--days",
    80,
    "--per-day",
    600,
    "--fraud-share",
    0.1,
    "--median-delay",
    8,
    "--horizon",
    30,
]
LIMITS = {
    "objectives": {
        "recall": {"at_least": 0.7},
        "precision": {"at_least": 0.5},
        "ece": {"at_most": 0.05},
    },
    "review_capacity": 105,
    # The streams differ with the time of day, and none of the nine may have a false alarm.
    "drift": {"false_alarm_every": "3650d"},
}

# For each monitor: flags of `simulate`, the alerts that must fire, and those that fairly may.
INCIDENTS = {
    "quiet": ([], set(), set()),
    "weekly-batches": (["--batch-every", 7, "--weekly-rhythm"], set(), set()),
    "new-pattern": (["--new-pattern", 24], {"RecallLow", "MissesRising"}, {"FlagRateChanged"}),
    "feature-shift": (["--feature-shift", 4], {"FeatureDrift"}, set()),
    "stall": (["--stall", 10], {"LabelsStalled"}, set()),
    "wave": (
        ["--wave", 6],
        {"FlagRateChanged", "QueueOverCapacity"},
        {"MissesRising", "ScoreDrift", "Miscalibrated"},
    ),
    "traffic-doubles": (["--traffic-doubles", 4], {"QueueOverCapacity"}, set()),
    "outage": ([], {"PredictionsStalled"}, {"LabelsStalled"}),
    "bad-events": ([], {"EventsRejected", "LabelsUnmatched"}, set()),
}


def rules_in(document):
    return [rule for group in document["groups"] for rule in group["rules"]]


@pytest.mark.parametrize("instances", [1, 3])
def test_rules_pass_their_cases_however_many_instances_are_scraped(tmp_path, instances):
    cases = yaml.safe_load(RULE_TESTS.read_text()) | {"rule_files": [str(RULES)]}
    for case in cases["tests"]:
        if any("instance=" in one["series"] for one in case["input_series"]):
            continue
        copies = []
        for one in case["input_series"]:
            name, _, labels = one["series"].rstrip("}").partition("{")
            copies += [
                one | {"series": f'{name}{{instance="{n}", job="j", {labels}}}'}
                for n in range(instances)
            ]
        case["input_series"] = copies
    (tmp_path / "cases.yaml").write_text(yaml.safe_dump(cases))
    done = subprocess.run(
        ["promtool", "test", "rules", tmp_path / "cases.yaml"], capture_output=True
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


def test_every_alert_has_a_runbook_entry_and_both_cases():
    headings = re.findall(r"^### (\w+)$", (ROOT / "docs/alerts.md").read_text(), re.MULTILINE)
    rules = rules_in(yaml.safe_load(RULES.read_text()))
    assert headings == [rule["alert"] for rule in rules]
    for rule in rules:
        assert rule["annotations"]["runbook"] == f"docs/alerts.md#{rule['alert'].lower()}"
        for outcome in ("fires", "is quiet"):
            assert f"name: {rule['alert']} {outcome} when" in RULE_TESTS.read_text()


@pytest.fixture
def alertmanager(tmp_path):
    server = Alertmanager(tmp_path / "alertmanager")
    server.start()
    yield server
    server.stop()


def simulate_into(broker, hindsight, name, flags):
    """Sends a stream that ends now, or three hours ago for an outage, and gives its monitor."""
    end = datetime.now(UTC) - timedelta(hours=3 * (name == "outage"))
    hindsight.run("simulate", "--out", name, "--end", end.isoformat(), *STREAM, *flags)
    (monitor,) = yaml.safe_load((hindsight.folder / name / "config.yaml").read_text())["monitors"]
    for stream in (monitor["predictions"], *monitor["labels"]["sources"].values()):
        events = (hindsight.folder / name / f"{stream['topic']}.jsonl").read_bytes().splitlines()
        stream["topic"] = broker.create_topic(stream["topic"])
        broker.send(stream["topic"], events)
    return monitor | LIMITS | {"name": name}


def test_each_incident_reaches_a_webhook_and_a_quiet_stream_does_not(
    hindsight, broker, serve, prometheus, alertmanager
):
    monitors = {
        name: simulate_into(broker, hindsight, name, flags)
        for name, (flags, _, _) in INCIDENTS.items()
    }
    daemon = serve({"monitors": list(monitors.values())})
    daemon.wait_until_ready()

    # The cases above cover the real waits. Here an alert must still hold over several evaluations.
    rules = yaml.safe_load(RULES.read_text())
    for rule in rules_in(rules):
        rule["for"] = "2s"
    prometheus.start(
        daemon.address, [hindsight.write("rules.yaml", rules)], alertmanager=alertmanager.address
    )
    bad = monitors["bad-events"]
    broker.send(bad["predictions"]["topic"], [b"{"] * 50)
    strays = [{"id": f"stray-{n}", "ts": time.time(), "label": 1} for n in range(50)]
    broker.send(bad["labels"]["sources"]["review"]["topic"], strays)

    def delivered():
        by_monitor = defaultdict(set)
        for labels in list(alertmanager.delivered):
            by_monitor[labels.get("monitor")].add(labels["alertname"].removeprefix("Hindsight"))
        return by_monitor

    def overdue():
        return {name: must - delivered()[name] for name, (_, must, _) in INCIDENTS.items()}

    deadline = time.monotonic() + 90
    while any(overdue().values()) and time.monotonic() < deadline:
        time.sleep(0.5)
    time.sleep(5)
    assert not any(overdue().values()), delivered()
    for name, (_, must, may) in INCIDENTS.items():
        assert delivered()[name] - may == must, name
    # Prometheus evaluates before its first scrape, and the test machine's disk is its own affair.
    assert delivered()[None] <= {"Down", "DiskLow"}
    assert "Evaluating rule failed" not in prometheus.log
