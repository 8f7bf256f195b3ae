"""What a scrape, a report and the page cost with 100 slice values.

The stream is simulated: 130 days of card payments with entities and features, on four windows and
all four bases. The daemon imports it, and then serves it on Apache Kafka with idle topics.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path
from typing import Any

import yaml
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/e2e"))

from daemon_process import Daemon  # noqa: E402
from kafka_broker import ApacheKafka  # noqa: E402

BINARY = ROOT / os.environ.get("HINDSIGHT_BINARY", "build/hindsight")
REPEATS = 3


def write_stream(folder: Path, per_day: int) -> dict[str, Any]:
    """Spreads the accounts over 100 countries, and gives the config."""
    size = ["--days", "130", "--per-day", str(per_day)]
    subprocess.run([str(BINARY), "simulate", "--out", str(folder), *size], check=True)
    with (folder / "predictions.jsonl").open() as lines, (folder / "sliced.jsonl").open("w") as out:
        for line in lines:
            row = json.loads(line)
            row["country"] = f"c{zlib.crc32(row['account'].encode()) % 100}"
            out.write(json.dumps(row) + "\n")
    config: dict[str, Any] = yaml.safe_load((folder / "config.yaml").read_text())
    return config


def time_requests(daemon: Daemon) -> None:
    for path in ("/metrics", "/api/v1/report", "/api/v1/report?slices=false"):
        walls, cpu = [], daemon.cpu_seconds()
        for _ in range(REPEATS):
            started = time.monotonic()
            size = len(daemon.get(path).body)
            walls.append(time.monotonic() - started)
        cpu = (daemon.cpu_seconds() - cpu) / REPEATS
        print(f"| `{path}`, {size >> 10:,} KiB | {statistics.median(walls):.3f} | {cpu:.2f} |")


def time_page(daemon: Daemon) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for tab in ("trend", "labels", "matrix", "slices"):
            walls, cpu = [], daemon.cpu_seconds()
            for _ in range(REPEATS):
                page.goto("about:blank")
                page.goto(f"{daemon.url}#tab={tab}")
                page.wait_for_selector("main[aria-busy=false]")
                walls.append(page.evaluate("performance.now()") / 1000)
            cpu = (daemon.cpu_seconds() - cpu) / REPEATS
            print(f"| The page, drawn: {tab} | {statistics.median(walls):.3f} | {cpu:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--per-day", type=int, default=8000)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        config = write_stream(folder / "stream", parser.parse_args().per_day)
        kafka, daemon = ApacheKafka(folder), Daemon(BINARY, folder / "stream")
        try:
            kafka.start()
            for topic in ("predictions", "reviews", "chargebacks"):
                kafka.create_named_topic(topic)
            daemon.configure({"kafka": {"brokers": kafka.address}, **config})
            files = ["--predictions", "sliced.jsonl", "--labels", "review=reviews.jsonl"]
            files += ["--labels", "chargeback=chargebacks.jsonl"]
            command = [str(BINARY), "import", "--config", str(daemon.config_file), *files]
            subprocess.run(command, cwd=folder / "stream", check=True, capture_output=True)
            daemon.start()
            daemon.wait_until_ready()
            print(
                "| 100 slice values | Seconds, median | The daemon's CPU seconds |\n|---|---|---|"
            )
            time_requests(daemon)
            time_page(daemon)
        finally:
            daemon.stop()
            kafka.stop()


if __name__ == "__main__":
    main()
