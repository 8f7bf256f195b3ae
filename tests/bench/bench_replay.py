"""Replay: events per CPU-second in each file format, beside the cost of only parsing them.

Events have UUID ids and ISO times, over 29 days and in order of time; one prediction in ten gets a
label. The monitor has four windows and one slice. Each figure is the best of three runs of the
whole command, its JSON report included, with both threads' time counted.
"""

import argparse
import gzip
import json
import os
import random
import resource
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / os.environ.get("HINDSIGHT_BINARY", "build/hindsight")
START = datetime(2026, 1, 1, tzinfo=UTC)
CONFIG = """
memory: 4GiB
monitors:
  - name: bench
    labels: {horizon: 90d, silence: negative}
    threshold: 0.5
    slices: [country]
"""
Event = dict[str, str | float]


def make_events(count: int, slice_values: int) -> tuple[list[Event], list[Event]]:
    draw = random.Random(1)
    predictions: list[Event] = []
    labels: list[Event] = []
    for number in range(count):
        key = str(uuid.UUID(int=draw.getrandbits(128)))
        when = START + timedelta(days=29 * number / count)
        score = round(draw.random() ** 4, 6)
        country = f"c{draw.randrange(slice_values)}"
        predictions.append(
            {"id": key, "ts": iso(when), "score": score, "model": "v7", "country": country}
        )
        if draw.random() < 0.1:
            when += timedelta(hours=draw.expovariate(1 / 4))
            labels.append({"id": key, "ts": iso(when), "label": int(draw.random() < score)})
    return predictions, sorted(labels, key=lambda label: str(label["ts"]))


def iso(when: datetime) -> str:
    return when.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def json_lines(events: list[Event]) -> Iterator[str]:
    return (json.dumps(event, separators=(",", ":")) + "\n" for event in events)


def json_array(events: list[Event]) -> Iterator[str]:
    yield json.dumps(events, separators=(",", ":"))


def csv_rows(events: list[Event]) -> Iterator[str]:
    yield ",".join(events[0]) + "\n"
    yield from (",".join(map(str, event.values())) + "\n" for event in events)


FORMATS: dict[str, tuple[Callable[[list[Event]], Iterator[str]], bool]] = {
    "JSON Lines": (json_lines, False),
    "JSON Lines, gzip": (json_lines, True),
    "JSON array": (json_array, False),
    "CSV": (csv_rows, False),
    "CSV, gzip": (csv_rows, True),
}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name: str, command: list[str | Path], events: int) -> None:
    runs = []
    for _ in range(3):
        cpu, wall = cpu_seconds(), time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        runs.append((cpu_seconds() - cpu, time.perf_counter() - wall))
    cpu, wall = min(runs)
    print(f"| {name} | {events / cpu / 1e6:.2f}M | {cpu:.2f} | {wall:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--predictions", type=int, default=2_000_000)
    parser.add_argument("--slice-values", type=int, default=20)
    options = parser.parse_args()
    streams = make_events(options.predictions, options.slice_values)
    events = sum(map(len, streams))
    print(f"{events:,} simulated events, {options.slice_values} slice values\n")
    print("| Input | Events per CPU-second | CPU, s | Wall, s |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        config, predictions, labels = (Path(folder, name) for name in ["config", "p", "l"])
        config.write_text(CONFIG)
        replay: list[str | Path] = [BINARY, "replay", "--config", config, "--format", "json"]
        replay += ["--predictions", predictions, "--labels", labels]
        for name, (write, compressed) in FORMATS.items():
            for path, stream in zip([predictions, labels], streams, strict=True):
                content = "".join(write(stream)).encode()
                path.write_bytes(gzip.compress(content, compresslevel=1) if compressed else content)
            if name == "JSON Lines":
                only_parse = BINARY.with_name("only_parse")
                measure(
                    "JSON Lines, only parsed by simdjson", [only_parse, predictions, labels], events
                )
            measure(name, replay, events)


if __name__ == "__main__":
    main()
