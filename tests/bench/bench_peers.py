"""hindsight beside other tools, and beside the cost of only reading, on the same simulated events.

The two sides take turns. Their answers must agree in every round, and each ratio is the median of
the rounds, with the least and the most. docs/benchmarks.md has the method.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import events
import numpy as np
import peers
from costs import BINARY, ROOT, Command, Cost, catch_up, peak_mib, run
from sklearn.metrics import roc_auc_score

sys.path.insert(0, str(ROOT / "tests/e2e"))

from daemon_process import Daemon  # noqa: E402
from kafka_broker import ApacheKafka  # noqa: E402

MIDNIGHT = "2026-02-01T00:00:00Z"
MIDNIGHT_MS = int(datetime.fromisoformat(MIDNIGHT).timestamp()) * 1000
CELLS = ("tp", "fp", "fn", "tn")
LABELLED = {"a tenth labelled": 0.1, "all labelled": 1}
# Both sides summarise numbers: NannyML in bins, and hindsight in a sketch.
DISTANCE_TOLERANCE = 0.005

Answers = dict[str, float]
Pair = tuple[Cost, Cost]  # hindsight's, then the peer's.


@dataclass
class Setup:
    folder: Path
    rows: int
    rounds: int

    def compare(self, peer: str, count: int, one_round: Callable[[], Pair]) -> None:
        pairs = [one_round() for _ in range(self.rounds)]
        cells = [peer, f"{count:,}"]
        for measure, digits in (("cpu", 2), ("wall", 2), ("peak_mib", 0)):
            ours, theirs = np.array([[getattr(cost, measure) for cost in p] for p in pairs]).T
            ratios = theirs / ours
            cells += [
                f"{statistics.median(ours):.{digits}f} / {statistics.median(theirs):.{digits}f}",
                f"{statistics.median(ratios):.3g} ({min(ratios):.3g} to {max(ratios):.3g})",
            ]
        print("| " + " | ".join(cells) + " |", flush=True)

    def write(self, suffix: str, streams: tuple[events.Columns, events.Columns]) -> "Files":
        spell = {"jsonl": events.json_lines, "csv": events.csv_table}[suffix]
        paths = [self.folder / f"{kind}.{suffix}" for kind in ("predictions", "labels")]
        for path, columns in zip(paths, streams, strict=True):
            path.write_bytes(spell(columns))
        return Files(paths, sum(len(columns["id"]) for columns in streams))


@dataclass
class Files:
    paths: list[Path]
    events: int

    def replay(self, silence: str, **keys: Any) -> tuple[Cost, Any]:
        config = self.paths[0].with_name("config.yaml")
        config.write_text(json.dumps({"monitors": [monitor(silence) | keys]}))
        inputs: Command = ["--predictions", self.paths[0], "--labels", self.paths[1]]
        cost, report = run([BINARY, "replay", "--config", config, "--format", "json", *inputs])
        return cost, json.loads(report)["monitors"][0]

    def peer(self, python: Command, name: str, argument: str) -> tuple[Cost, Answers]:
        cost, output = run([*python, peers.HERE / f"{name}_job.py", *self.paths, argument])
        found = json.loads(output)
        return cost._replace(cpu=found["cpu"], wall=found["wall"]), found["answers"]


def monitor(silence: str) -> dict[str, Any]:
    return {"name": "m", "threshold": 0.5, "labels": {"horizon": "90d", "silence": silence}}


def observed(report: Any, window: str) -> Any:
    wanted = {"model": "v7", "window": window, "basis": "observed", "slice": {}}
    return next(view for view in report["views"] if wanted.items() <= view.items())


def check(report: Any, window: str, theirs: Answers, auc_slack: float = 0) -> None:
    """Counts and rates must be the same, and AUC within the bound that the report states."""
    view = observed(report, window)
    drift = {
        d["feature"]: d for d in report["drift"] if (d["model"], d["window"]) == ("v7", window)
    }
    for key, value in theirs.items():
        if key in CELLS:
            ours, tolerance = view[key], 0.0
        elif key in view["metrics"]:
            metric = view["metrics"][key]
            ours, tolerance = metric["value"], metric.get("error_bound", 0) + 1e-9
            tolerance += auc_slack if key == "auc" else 0
        else:
            distance, feature = key.split()
            ours, tolerance = drift[feature][distance], DISTANCE_TOLERANCE
        assert abs(ours - value) <= tolerance, f"{key}: ours is {ours}, and the peer's {value}"


def json_files(setup: Setup) -> Iterator[tuple[str, Files]]:
    """About as many events with either share of labels."""
    for shape, share in LABELLED.items():
        rows = round(setup.rows * 1.1 / (1 + share))
        yield shape, setup.write("jsonl", events.simulate(rows, MIDNIGHT_MS, labelled=share))


def with_river(files: Files) -> Pair:
    ours, report = files.replay("unknown")
    # Labels keep their predictions' order, so a window of time is also the last so many labels.
    labels = sum(observed(report, "24h")[cell] for cell in CELLS)
    theirs, answers = files.peer([sys.executable], "river", str(labels))
    check(report, "24h", answers)
    return ours, theirs


def with_duckdb(files: Files, query: str) -> Pair:
    ours, report = files.replay("negative")
    theirs, answers = files.peer([sys.executable], "duckdb", query)
    check(report, "30d", answers)
    return ours, theirs


def with_simdjson(files: Files) -> Pair:
    ours, report = files.replay("negative")
    theirs, count = run([BINARY.with_name("only_parse"), *files.paths])
    assert int(count) == report["predictions"]["read"] + report["labels"]["read"] == files.events
    return ours, theirs


def compare_on_json(setup: Setup, chosen: set[str]) -> None:
    for shape, files in json_files(setup):
        for peer, name, one_round in (
            ("river", "River", partial(with_river, files)),
            ("duckdb", "DuckDB, plain join", partial(with_duckdb, files, "plain")),
            ("duckdb", "DuckDB, careful join", partial(with_duckdb, files, "careful")),
            ("simdjson", "simdjson only parsing", partial(with_simdjson, files)),
        ):
            if peer in chosen:
                setup.compare(f"{name}; {shape}", files.events, one_round)


def twenty_features(rows: int) -> events.Columns:
    """Sixteen numbers and four categories. One of each changes halfway."""
    draw = np.random.default_rng(2)
    late = np.arange(rows) >= rows // 2
    shapes: list[Callable[[], Any]] = [
        lambda: draw.normal(size=rows).round(4),
        lambda: draw.lognormal(3, 1, rows).round(2),
        lambda: draw.random(rows).round(4),
        lambda: draw.gamma(2, 50, rows).round(1),
    ]
    features = {f"x{n}": shapes[n % 4]() for n in range(16)}
    features["x0"] = (features["x0"] + 0.5 * late).round(4)
    for n, size in enumerate((3, 8, 20, 50)):
        names = np.array([f"v{value}" for value in range(size)])
        features[f"k{n}"] = names[draw.integers(size - late * (n == 1), size=rows)]
    return features


def with_drift_tool(files: Files, peer: str, window: str, keys: dict[str, Any]) -> Pair:
    ours, report = files.replay("unknown", **keys)
    theirs, answers = files.peer(peers.python_with(peer), peer, observed(report, "7d")["from"])
    check(report, window, answers)
    return ours, theirs


def compare_on_features(setup: Setup, chosen: set[str]) -> None:
    rows = setup.rows // 4 // 14 * 14
    predictions, labels = events.simulate(rows, MIDNIGHT_MS, days=14, labelled=1)
    # The clock is then midnight, so that windows are the peers' whole days.
    labels["ts"] = np.full(rows, events.iso(np.array([MIDNIGHT_MS - 1]))[0])
    features = twenty_features(rows)
    files = setup.write("csv", (predictions | features, labels))
    kinds = {name: "numeric" if name[0] == "x" else "categorical" for name in features}
    keys = {"features": kinds, "windows": ["24h", "7d"]}
    for name, window in (("NannyML", "24h"), ("Evidently", "7d")):
        if name.lower() in chosen:
            one_round = partial(with_drift_tool, files, name.lower(), window, keys)
            setup.compare(f"{name}; 20 features", files.events, one_round)


@dataclass
class Topics:
    kafka: ApacheKafka
    names: list[str]
    events: int

    def serve(self, memory: str) -> tuple[Cost, Any]:
        """The report is a second run's, so it shows that the first saved all it read."""
        settings = monitor("negative") | {"predictions": {"topic": self.names[0]}}
        settings["labels"]["topic"] = self.names[1]
        with tempfile.TemporaryDirectory(dir=self.kafka.folder) as folder:
            daemon = Daemon(BINARY, Path(folder))
            brokers = {"brokers": self.kafka.address}
            daemon.configure({"kafka": brokers, "memory": memory, "monitors": [settings]})
            try:
                cost = catch_up(daemon)
                daemon.start()
                return cost, daemon.report()["monitors"][0]
            finally:
                daemon.stop()


def fill_topics(kafka: ApacheKafka, rows: int) -> Topics:
    """Keyed by id and partitioned alike, which Kafka Streams needs to join without a shuffle."""
    streams = events.simulate(rows, int(time.time() * 1000) - events.LABEL_DELAY_MS)
    names = [kafka.create_topic(kind, 2) for kind in ("predictions", "labels")]
    producer = kafka.producer(compression_type="lz4", linger_ms=50)
    for name, columns in zip(names, streams, strict=True):
        for number, record in enumerate(events.json_records(columns)):
            producer.produce(name, record, key=columns["id"][number])
            if number % 50_000 == 0:
                producer.flush(120)
    assert producer.flush(120) == 0
    return Topics(kafka, names, sum(len(columns["id"]) for columns in streams))


@contextmanager
def warm_streams_job(topics: Topics) -> Iterator[Callable[[], tuple[Cost, Any]]]:
    source = peers.HERE / "kafka_streams"
    fetch: Command = [ROOT / "tests/kafka/fetch.sh", source / "pom.xml"]
    folder = topics.kafka.folder / "streams"
    path = f"{subprocess.check_output(fetch, text=True).strip()}/*:{folder}"
    subprocess.run(["javac", "-cp", path, "-d", folder, source / "MatrixJob.java"], check=True)
    java = ["java", "-Xmx512m", "-XX:+UseParallelGC", "-cp", path]
    java += ["-Dorg.slf4j.simpleLogger.defaultLogLevel=error", "MatrixJob"]
    java += [topics.kafka.address, *topics.names, str(topics.events), str(folder)]
    job = subprocess.Popen(java, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def read_topics() -> tuple[Cost, Any]:
        assert job.stdout
        print(file=job.stdin, flush=True)
        found = json.loads(job.stdout.readline())
        return Cost(found["cpu"], found["wall"], peak_mib(job.pid)), np.array(found["cells"])

    try:
        read_topics()
        yield read_topics
    finally:
        job.kill()
        job.wait()


def with_streams(topics: Topics, job: Callable[[], tuple[Cost, Any]]) -> Pair:
    ours, report = topics.serve("128MiB")
    theirs, cells = job()
    for window in ("7d", "30d"):
        start = datetime.fromisoformat(observed(report, window)["from"]).timestamp()
        _, bins, positive, count = cells[cells[:, 0] >= start // 86_400].T
        tn, fn, fp, tp = np.bincount(2 * (bins >= 500) + positive, count)
        answers = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
        answers["auc"] = roc_auc_score(positive, bins, sample_weight=count)
        # Its histogram loses the order of the pairs that share a bin.
        tied = np.bincount(bins, count * positive) @ np.bincount(bins, count * (1 - positive))
        check(report, window, answers, auc_slack=tied / 2 / (tp + fn) / (fp + tn))
    return ours, theirs


def with_librdkafka(topics: Topics) -> Pair:
    ours, report = topics.serve("1GiB")
    theirs, _ = run([BINARY.with_name("only_consume"), topics.kafka.address, *topics.names])
    assert report["predictions"]["read"] + report["labels"]["read"] == topics.events
    return ours, theirs


def compare_on_kafka(setup: Setup, chosen: set[str]) -> None:
    kafka = ApacheKafka(setup.folder)
    try:
        kafka.start()
        topics = fill_topics(kafka, setup.rows)
        if "librdkafka" in chosen:
            setup.compare(
                "librdkafka only consuming", topics.events, partial(with_librdkafka, topics)
            )
        if "streams" in chosen:
            with warm_streams_job(topics) as job:
                setup.compare("Kafka Streams", topics.events, partial(with_streams, topics, job))
    finally:
        kafka.stop()


GROUPS = {
    compare_on_json: {"river", "duckdb", "simdjson"},
    compare_on_features: {"nannyml", "evidently"},
    compare_on_kafka: {"streams", "librdkafka"},
}


def main() -> None:
    every_peer = sorted(set().union(*GROUPS.values()))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="+", choices=every_peer, default=every_peer)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print("Each pair is hindsight's / the peer's, and each ratio the peer's over hindsight's.\n")
    print("| Peer | Events | CPU, s | Ratio | Wall, s | Ratio | Peak, MiB | Ratio |")
    print("|---" * 8 + "|")
    for compare, group in GROUPS.items():
        if chosen := group.intersection(options.peers):
            with tempfile.TemporaryDirectory() as folder:
                compare(Setup(Path(folder), options.rows, options.rounds), chosen)


if __name__ == "__main__":
    main()
