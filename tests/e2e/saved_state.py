"""The small state in tests/store/fixtures, which every later release must open.

Run this file to make the fixture of a new format. That of a released format never changes.
"""

import subprocess
import tarfile
import tempfile
from pathlib import Path

import yaml
from conftest import ROOT, Hindsight
from daemon_process import Daemon
from kafka_broker import EmbeddedBroker

FIXTURES = ROOT / "tests/store/fixtures"
START = 1_735_689_600
MONITOR = {
    "name": "m",
    "predictions": {"fields": {"amount": "amount", "entity": "card"}},
    # The grace keeps the rows from expiring, however late the test runs.
    "labels": {"horizon": "10d", "grace": "36500d", "silence": "negative"},
    "threshold": 0.5,
    "champion": "v1",
    "windows": ["all"],
    "slices": ["country"],
    "features": {"amount": "numeric", "country": "categorical"},
}
PREDICTIONS = [
    {
        "id": n,
        "ts": START + 3600 * n,
        "model": model,
        "score": n * stride % 101 / 100,
        "country": "ab"[n % 2],
        "amount": n % 7,
        "card": n % 11,
    }
    for n in range(120)
    for model, stride in (("v1", 37), ("v2", 53))
]
LABELS = [{"id": n, "ts": START + 7200 * n, "label": n % 2} for n in range(0, 130, 3)]


def config_on(broker):
    """The monitor, with new and empty topics."""
    streams = {
        kind: MONITOR[kind] | {"topic": broker.create_topic(kind)}
        for kind in ("predictions", "labels")
    }
    return {"kafka": {"brokers": broker.address}, "monitors": [MONITOR | streams]}


def anonymous(entry):
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def main():
    broker = EmbeddedBroker()
    config = config_on(broker)
    for kind, events in (("predictions", PREDICTIONS), ("labels", LABELS)):
        broker.send(config["monitors"][0][kind]["topic"], events)
    with tempfile.TemporaryDirectory() as scratch:
        binary = Hindsight(scratch).binary
        daemon = Daemon(binary, Path(scratch))
        daemon.configure(config)
        daemon.start()
        try:
            daemon.report()
        finally:
            daemon.stop()
        copy = Path(scratch) / "copy"
        backup = [binary, "state", "backup", "--state-dir", daemon.state_dir, copy]
        number = yaml.safe_load(subprocess.check_output(backup))["format"]
        FIXTURES.mkdir(exist_ok=True)
        with tarfile.open(FIXTURES / f"format-{number}.tar.gz", "w:gz") as archive:
            archive.add(copy / "hindsight.db", "hindsight.db", filter=anonymous)


if __name__ == "__main__":
    main()
