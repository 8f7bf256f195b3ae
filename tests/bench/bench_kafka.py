"""The daemon on Apache Kafka: events per CPU-second, what it costs idle, and kill -9 under load.

The broker's CPU time is not counted. Events come in lz4 batches; the monitor has four windows and
one slice of 100 values.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from costs import BINARY, ROOT, catch_up
from events import LABEL_DELAY_MS, json_records, simulate

sys.path.insert(0, str(ROOT / "tests/e2e"))

from daemon_process import Daemon  # noqa: E402
from kafka_broker import ApacheKafka  # noqa: E402


def predictions_and_labels(count: int) -> list[list[bytes]]:
    streams = simulate(count, int(time.time() * 1000) - LABEL_DELAY_MS, countries=100)
    return [list(json_records(columns)) for columns in streams]


def show(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)


class Bench:
    def __init__(self, kafka: ApacheKafka, folder: Path) -> None:
        self.kafka = kafka
        self.folder = folder
        self.daemons: list[Daemon] = []
        self.topics = [kafka.create_topic("predictions", 6), kafka.create_topic("labels", 3)]

    def send(self, topic: str, events: Iterable[bytes]) -> None:
        producer = self.kafka.producer(compression_type="lz4", linger_ms=50)
        self.kafka.send(topic, events, producer=producer)

    def daemon(self, memory: str) -> Daemon:
        monitor = {
            "name": "m",
            "predictions": {"topic": self.topics[0]},
            "labels": {"topic": self.topics[1], "horizon": "90d", "silence": "negative"},
            "threshold": 0.5,
            "slices": ["country"],
        }
        daemon = Daemon(BINARY, Path(tempfile.mkdtemp(dir=self.folder)))
        daemon.configure(
            {"kafka": {"brokers": self.kafka.address}, "memory": memory, "monitors": [monitor]}
        )
        self.daemons.append(daemon)
        return daemon

    def to_disk(self, what: str, daemon: Daemon, events: int) -> None:
        cpu, wall, peak = catch_up(daemon)
        rate = f"{events / cpu / 1e6:.2f}M events per CPU-second"
        show(what, f"{rate}; {wall:.1f} s, peak {peak:.0f} MiB")

    def measure_speed(self, count: int) -> None:
        predictions, labels = predictions_and_labels(count)
        self.send(self.topics[0], predictions)
        roomy, small = self.daemon("1GiB"), self.daemon("256MiB")
        self.to_disk("Predictions to disk, 1GiB", roomy, count)
        self.to_disk("Predictions to disk, 256MiB", small, count)
        self.send(self.topics[1], labels)
        self.to_disk("Labels whose rows are on disk, 256MiB", small, len(labels))
        show("Restart until ready", f"{catch_up(small).wall:.1f} s")
        roomy.start()
        roomy.wait_until_ready()
        self.measure_serving(roomy)
        roomy.stop()

    def measure_serving(self, daemon: Daemon) -> None:
        times = []
        for _ in range(21):
            started = time.monotonic()
            scrape = daemon.get("/metrics").body
            times.append(time.monotonic() - started)
        show("A scrape", f"{statistics.median(times) * 1000:.1f} ms for {len(scrape) >> 10} KiB")
        time.sleep(12)  # Past the last save.
        before = daemon.cpu_seconds()
        time.sleep(30)
        show("Idle", f"{(daemon.cpu_seconds() - before) / 30:.2%} of a core")

    def kill_under_load(self, kills: int) -> None:
        """With little memory, so that it saves often."""
        count = 5000 * kills
        files = dict(zip(("predictions", "labels"), predictions_and_labels(count), strict=True))
        daemon = self.daemon("96MiB")
        moments = random.Random(3)

        def send_share(share: int) -> None:
            for topic, events in zip(self.topics, files.values(), strict=True):
                first, end = (len(events) * edge // kills for edge in (share, share + 1))
                self.send(topic, events[first:end])

        for share in range(kills):
            sender = threading.Thread(target=send_share, args=[share])
            daemon.start()
            sender.start()
            daemon.wait_for(lambda: daemon.get("/healthz").status == 200, "it to start")
            time.sleep(moments.random() * 0.5)
            if share % 2:
                daemon.request_reload()  # It saves, so the kill lands about a checkpoint.
            time.sleep(moments.random() * 0.3)
            assert daemon.process.poll() is None, daemon.log[-2000:]
            daemon.kill()
            sender.join()
        daemon.start()
        served = daemon.report()
        expected = self.replay(daemon, files, served["as_of"])
        for part in ("predictions", "labels", "views"):
            assert served["monitors"][0][part] == expected["monitors"][0][part], part
        show(f"kill -9 {kills} times, {count:,} rows", "the same report as `replay`")

    def replay(self, daemon: Daemon, files: dict[str, list[bytes]], as_of: str) -> Any:
        command = [str(BINARY), "replay", "--config", str(daemon.config_file), "--format", "json"]
        for kind, events in files.items():
            path = self.folder / f"{kind}.jsonl"
            path.write_bytes(b"\n".join(events))
            command += [f"--{kind}", str(path)]
        return json.loads(subprocess.check_output([*command, "--as-of", as_of]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--kills", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kafka = ApacheKafka(Path(scratch))
        benches: list[Bench] = []
        try:
            kafka.start()
            benches += [Bench(kafka, Path(scratch)) for _ in range(2)]
            print(f"| {options.rows:,} predictions, a tenth labelled | |\n|---|---|")
            if options.rows:
                benches[0].measure_speed(options.rows)
            if options.kills:
                benches[1].kill_under_load(options.kills)
        finally:
            for daemon in (daemon for bench in benches for daemon in bench.daemons):
                daemon.stop()
            kafka.stop()


if __name__ == "__main__":
    main()
