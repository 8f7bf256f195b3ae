"""The state on disk under `memory: 256MiB`: peak memory, cost per row, disk, restarts, and a year.

Rows are simulated: JSON with distinct scores over 29 days, and one slice of 20 values. None has a
label until the last step, which labels rows drawn from the whole state. CPU time is that of the
whole process, from its start to its last save.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import numpy.typing as npt
import yaml
from costs import BINARY, ROOT, Command, Cost, catch_up, run

sys.path.insert(0, str(ROOT / "tests/e2e"))

from daemon_process import Daemon  # noqa: E402
from kafka_broker import ApacheKafka  # noqa: E402

SPAN_MS = 29 * 86_400_000
END_MS = int(time.time() * 1000) - 3_600_000
CHUNK = 50_000
Numbers = npt.NDArray[np.int64]
DIGITS = np.array([f"{n:04}".encode() for n in range(10_000)]).view(np.uint32)


def lines(template: str, *columns: Numbers) -> bytes:
    """A line for each row, with each run of four or more # replaced by a column's last digits."""
    text = np.tile(np.frombuffer(template.encode() + b"\n", np.uint8), (len(columns[0]), 1))
    end = 0
    for column in columns:
        start = template.index("#", end)
        end = len(template) - len(template[start:].lstrip("#"))
        for stop in range(end, start, -4):
            column, last = np.divmod(column, 10_000)
            text[:, stop - 4 : stop].view(np.uint32)[:, 0] = DIGITS[last]
    return text.tobytes()


def predictions(count: int) -> Iterator[bytes]:
    draw = np.random.default_rng(1)
    template = '{"id":"tx-############","ts":1############,"score":0.########,"country":"c####"}'
    for first in range(0, count, CHUNK):
        ids = np.arange(first, min(first + CHUNK, count))
        scores = (draw.random(len(ids)) ** 4 * 1e8).astype(np.int64)
        times = END_MS - SPAN_MS + ids * SPAN_MS // count
        yield lines(template, ids, times, scores, draw.integers(20, size=len(ids)))


def labels(count: int, rows: int) -> Iterator[bytes]:
    ids = np.random.default_rng(2).choice(rows, count, replace=False)
    template = f'{{"id":"tx-############","ts":{END_MS},"label":1}}'
    for first in range(0, count, CHUNK):
        yield lines(template, ids[first : first + CHUNK])


def config(stem: str = "") -> dict[str, object]:
    monitor = {
        "name": "m",
        "predictions": {"topic": f"{stem}predictions"},
        "labels": {"topic": f"{stem}labels", "horizon": "90d", "silence": "negative"},
        "threshold": 0.5,
        "slices": ["country"],
    }
    return {"memory": "256MiB", "monitors": [monitor]}


def show(what: str, rows: int, events: int, cost: Cost, note: str = "") -> None:
    rate = events / cost.cpu / 1e6
    print(f"| {what} | {rows / 1e6:g}M | {rate:.2f}M | {cost.peak_mib:.0f} | {note} |", flush=True)


def bytes_a_row(state: Path, rows: int) -> str:
    size = sum(file.stat().st_size for file in state.rglob("*"))
    return f"{size / rows:.1f} bytes of disk a row"


def measure_files(folder: Path, rows: int, steps: list[str]) -> None:
    file = folder / "config.yaml"
    file.write_text(yaml.safe_dump(config() | {"state_dir": str(folder / "state")}))
    if "replay" in steps:
        replay: Command = [BINARY, "replay", "--config", file, "--format", "json"]
        cost, _ = run([*replay, "--predictions", "-"], predictions(rows))
        show("replay", rows, rows, cost)
    if "import" in steps:
        cost, _ = run([BINARY, "import", "--config", file, "--predictions", "-"], predictions(rows))
        show("import, predictions", rows, rows, cost, bytes_a_row(folder / "state", rows))
        count = min(rows // 2, 1_000_000)
        cost, _ = run([BINARY, "import", "--config", file, "--labels", "-"], labels(count, rows))
        show("import, labels", rows, count, cost)


def measure_daemon(kafka: ApacheKafka, folder: Path, rows: int) -> None:
    def send(kind: str, chunks: Iterator[bytes]) -> None:
        producer = kafka.producer(compression_type="lz4", linger_ms=50)
        for number, chunk in enumerate(chunks):
            for event in chunk.splitlines():
                producer.produce(f"{rows}{kind}", event, partition=number % 3)
            assert producer.flush(120) == 0

    for kind in ("predictions", "labels"):
        kafka.create_named_topic(f"{rows}{kind}", 3)
    daemon = Daemon(BINARY, folder)
    daemon.configure(config(str(rows)) | {"kafka": {"brokers": kafka.address}})
    try:
        send("predictions", predictions(rows))
        cost = catch_up(daemon)
        show("serve, predictions", rows, rows, cost, bytes_a_row(daemon.state_dir, rows))
        restart = catch_up(daemon).wall
        count = min(rows // 2, 2_000_000)
        send("labels", labels(count, rows))
        cost = catch_up(daemon)
        show("serve, labels", rows, count, cost, f"a restart is ready in {restart:.1f} s")
    finally:
        daemon.stop()


def main() -> None:
    every_step = ["replay", "import", "serve", "soak"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[2_000_000, 20_000_000])
    parser.add_argument("--steps", nargs="+", choices=every_step, default=every_step)
    options = parser.parse_args()

    print("| | Rows | Events per CPU-second | Peak memory, MiB | |\n|---|---|---|---|---|")
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as scratch:
            measure_files(Path(scratch), rows, options.steps)
    if "serve" in options.steps:
        with tempfile.TemporaryDirectory() as scratch:
            kafka = ApacheKafka(Path(scratch))
            try:
                kafka.start()
                for rows in options.rows:
                    measure_daemon(kafka, Path(scratch) / str(rows), rows)
            finally:
                kafka.stop()
    if "soak" in options.steps:
        print("\nA simulated year, with a 60-day horizon and 7 days of grace:\n", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run([BINARY.parent / "store_soak", scratch, "2000"], check=True)


if __name__ == "__main__":
    main()
