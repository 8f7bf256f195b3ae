"""The daemon on Apache Kafka: events per CPU-second, what it costs idle, and kill -9 under load.

The broker's CPU time is not counted. Events are JSON with UUID ids and ISO times, in lz4 batches;
the monitor has four windows and one slice of 100 values.
"""

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/e2e"))

from daemon_process import Daemon  # noqa: E402
from kafka_broker import ApacheKafka  # noqa: E402

BINARY = ROOT / os.environ.get("HINDSIGHT_BINARY", "build/hindsight")
SPAN_SECONDS = 29 * 86_400
END = time.time() - 3600
LABEL_EVERY = 10


def id_and_time(number: int, count: int, delay: float = 0) -> str:
    name = uuid.UUID(int=(number + 1) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128)
    when = datetime.fromtimestamp(END - SPAN_SECONDS * (1 - number / count) + delay, UTC)
    return f'"id":"{name}","ts":"{when.isoformat(timespec="milliseconds")}"'


def predictions(count: int) -> Iterator[bytes]:
    draw = random.Random(1)
    for number in range(count):
        fields = f'"score":{draw.random() ** 4:.6f},"model":"v7","country":"c{draw.randrange(100)}"'
        yield f"{{{id_and_time(number, count)},{fields}}}".encode()


def labels(count: int) -> Iterator[bytes]:
    draw = random.Random(2)
    for number in range(0, count, LABEL_EVERY):
        yield f'{{{id_and_time(number, count, 600)},"label":{int(draw.random() < 0.2)}}}'.encode()


def children_cpu(action: Callable[[], object]) -> float:
    """CPU seconds of the child processes that end during `action`."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    action()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def show(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)


def show_rate(what: str, events: int, cpu: float, more: str = "") -> None:
    show(what, f"{events / cpu / 1e6:.2f}M events per CPU-second{more}")


class Bench:
    def __init__(self, kafka: ApacheKafka, folder: Path) -> None:
        self.kafka = kafka
        self.folder = folder
        self.daemons: list[Daemon] = []
        self.topics = [kafka.create_topic("predictions", 6), kafka.create_topic("labels", 3)]

    def send(self, topic: str, events: Iterator[bytes]) -> None:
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

    def catch_up(self, daemon: Daemon) -> float:
        """Starts it, and gives the seconds until it is ready."""
        started = time.monotonic()
        daemon.start()
        daemon.wait_for(lambda: daemon.get("/readyz").status == 200, "it to be ready", 3600)
        return time.monotonic() - started

    def to_disk(self, what: str, daemon: Daemon, events: int) -> None:
        """Counts the whole life of the process, with its first report and its last save."""
        seconds = self.catch_up(daemon)
        status = Path(f"/proc/{daemon.process.pid}/status").read_text()
        peak = int(status.partition("VmHWM:")[2].split()[0]) >> 10
        show_rate(what, events, children_cpu(daemon.stop), f"; {seconds:.1f} s, peak {peak} MiB")

    def measure_speed(self, count: int) -> None:
        self.send(self.topics[0], predictions(count))
        self.to_disk("Predictions to disk, 1GiB", self.daemon("1GiB"), count)
        small = self.daemon("256MiB")
        self.to_disk("Predictions to disk, 256MiB", small, count)
        self.send(self.topics[1], labels(count))
        self.to_disk("Labels whose rows are on disk, 256MiB", small, count // LABEL_EVERY)
        show("Restart until ready", f"{self.catch_up(small):.1f} s")
        small.stop()

        events = count + count // LABEL_EVERY
        consume = [str(BINARY.parent / "only_consume"), self.kafka.address, *self.topics]
        show_rate(
            "Only consuming", events, children_cpu(lambda: subprocess.run(consume, check=True))
        )
        roomy = self.daemon("4GiB")
        seconds = self.catch_up(roomy)
        show_rate("Until ready, 4GiB", events, roomy.cpu_seconds(), f"; {seconds:.1f} s")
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
        files = {"predictions": list(predictions(count)), "labels": list(labels(count))}
        daemon = self.daemon("96MiB")
        moments = random.Random(3)

        def send_share(share: int) -> None:
            for topic, events in zip(self.topics, files.values(), strict=True):
                size = len(events) // kills
                self.send(topic, iter(events[share * size : (share + 1) * size]))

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
