"""A cluster on Apache Kafka: CPU per event, balance, bytes, recovery, and a long run of faults.

A simulated stream of 29 days is in Kafka before the instances start. The monitor has four windows,
one slice and no features. CPU is that of each instance's whole life, with its first report; the
broker's is not counted.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/e2e"))

from cluster_rig import Cluster, FaultRun, by_shard  # noqa: E402
from daemon_process import Daemon  # noqa: E402
from kafka_broker import ApacheKafka  # noqa: E402

BINARY = (ROOT / os.environ.get("HINDSIGHT_BINARY", "build/hindsight")).resolve()
DAYS = 29
SHARD_ROWS = 5_000_000
# So that a topic's size on disk is all that was written to it.
KEEP_EVERYTHING = "log.cleaner.enable=false\nlog.retention.check.interval.ms=86400000\n"


def spread(instances: Sequence[Daemon], family: str) -> str:
    values = [instance.metric(family) or 0 for instance in instances]
    return f"{max(values) * len(values) / sum(values) - 1:.1%}"


def await_ready(instances: Sequence[Daemon]) -> None:
    for each in instances:
        while each.get("/readyz").status != 200:
            assert each.running, each.log[-2000:]
            time.sleep(0.5)


class Bench:
    def __init__(self, kafka: ApacheKafka, folder: Path, rows: int) -> None:
        self.kafka, self.folder, self.rows = kafka, folder, rows
        self.clusters: list[Cluster] = []

    def send_stream(self) -> None:
        for topic, partitions in {"predictions": 8, "reviews": 3, "chargebacks": 1}.items():
            self.kafka.create_named_topic(topic, partitions)
        flags = f"--brokers {self.kafka.address} --days {DAYS} --per-day {self.rows // DAYS}"
        stream = self.folder / "stream"
        subprocess.run([BINARY, "simulate", "--out", stream, *flags.split()], check=True)
        self.monitors: Any = yaml.safe_load((stream / "config.yaml").read_text())["monitors"]
        del self.monitors[0]["features"]

    def cluster(self, shards: int) -> Cluster:
        cluster = Cluster(self.kafka, BINARY, self.folder, shards)
        cluster.config["monitors"] = self.monitors
        cluster.config["kafka"]["properties"]["session.timeout.ms"] = 20_000
        self.clusters.append(cluster)
        return cluster

    def topic_bytes(self, topic: str) -> int:
        return sum(log.stat().st_size for log in self.folder.glob(f"data/{topic}-*/*.log"))

    def measure_scale(self, count: int) -> None:
        """With no instances, a lone daemon."""
        cluster = self.cluster(shards=8)
        cluster.config["cluster"] = count > 0
        instances = cluster.start(max(count, 1))
        await_ready(instances)
        cpu = sum(instance.cpu_seconds() for instance in instances)
        events = instances[0].metric("hindsight_events_read_total") or 0
        if count == 0:
            before = os.times()
            cluster.stop()  # A lone daemon has not saved its last rows yet.
            cpu = sum(os.times()[2:4]) - sum(before[2:4])
            print(f"| Lone | {cpu / events * 1e6:.2f} | | | | |", flush=True)
            return
        sizes = [
            self.topic_bytes(f"{cluster.group}.{name}") for name in ("events", "rows", "state")
        ]
        cells = [str(count), f"{cpu / events * 1e6:.2f}"]
        cells += [spread(instances, f"hindsight_state_{what}") for what in ("rows", "bytes")]
        cells += [" + ".join(f"{size / events:.1f}" for size in sizes)]
        time.sleep(10)
        idle = -sum(instance.cpu_seconds() for instance in instances)
        time.sleep(10)
        idle += sum(instance.cpu_seconds() for instance in instances)
        print(f"| {' | '.join(cells)} | {idle / 10:.1%} |", flush=True)
        self.dismantle(cluster)

    def measure_recovery(self) -> None:
        cluster = self.cluster(shards=max(1, round(self.rows / SHARD_ROWS)))
        instances = cluster.start(cluster.shards)
        cluster.settle(instances)
        await_ready(instances)
        victim = instances[0]
        victim.kill()
        started = time.monotonic()
        victim.start()
        await_ready([victim])
        print(f"\nRestart on its disk, until ready: {time.monotonic() - started:.1f} s")
        disk, rows = (victim.metric(f"hindsight_state_{what}") or 0 for what in ("bytes", "rows"))
        print(f"Local disk: {disk / rows:.1f} bytes a row")

        victim.kill()
        shutil.rmtree(victim.state_dir)
        victim.start()
        family = "hindsight_shard_rebuilt_ratio"
        victim.wait_for(lambda: by_shard(victim, family), "the group to give it a shard")
        started = time.monotonic()
        cluster.settle(instances)
        rebuilt = time.monotonic() - started
        restored = sum(by_shard(victim, "hindsight_shard_restored_rows").values())
        cpu = victim.cpu_seconds()
        print(f"Rebuild of {restored:,.0f} rows: {rebuilt:.1f} s, {cpu:.1f} CPU-seconds")
        self.dismantle(cluster)

    def dismantle(self, cluster: Cluster) -> None:
        cluster.stop()
        for name in ("events", "rows", "state", "control"):
            self.kafka.delete_topic(f"{cluster.group}.{name}")
        for instance in cluster.instances:
            shutil.rmtree(instance.state_dir)

    def run_faults(self, seed: int, rounds: int) -> None:
        self.clusters.append(Cluster(self.kafka, BINARY, self.folder, shards=8))
        run = FaultRun(self.clusters[-1], seed, per_day=3000)
        run.run(rounds)
        read = run.check_against_replay()["predictions"]["read"]
        print(f"\n{5 * rounds} faults, {read:,} predictions: the same report as `replay`")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--instances", type=int, nargs="*", default=[0, 1, 2, 4, 8])
    parser.add_argument("--rounds", type=int, default=10, help="of five faults each")
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kafka = ApacheKafka(Path(scratch))
        with (kafka.folder / "extra.properties").open("a") as properties:
            properties.write(KEEP_EVERYTHING)
        bench = Bench(kafka, Path(scratch), options.rows)
        try:
            kafka.start()
            if options.rows:
                bench.send_stream()
                print(
                    "| Instances | CPU µs an event | Most rows, over the mean | Most disk |", end=""
                )
                print(
                    " Bytes an event: events + rows + state | Idle, of a core |\n"
                    + "|---" * 6
                    + "|"
                )
                for count in options.instances:
                    bench.measure_scale(count)
                bench.measure_recovery()
            if options.rounds:
                bench.run_faults(options.seed, options.rounds)
        finally:
            for cluster in bench.clusters:
                cluster.stop()
            kafka.stop()


if __name__ == "__main__":
    main()
