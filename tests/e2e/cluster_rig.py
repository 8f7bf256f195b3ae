"""Instances that share a group, and a seeded schedule of faults to put them through."""

import json
import random
import shutil
import signal
import subprocess
import time
import uuid
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml
from daemon_process import Daemon, parse_scrape
from kafka_broker import ApacheKafka

SESSION_MS = 6000  # The least that a broker allows by default.


def by_shard(daemon: Daemon, family: str) -> dict[int, float]:
    samples = parse_scrape(daemon.get("/metrics").text)
    return {int(labels["shard"]): value for name, labels, value in samples if name == family}


class Cluster:
    def __init__(self, kafka: ApacheKafka, binary: Path, folder: Path, shards: int = 4) -> None:
        self.kafka, self.binary, self.folder, self.shards = kafka, binary, folder, shards
        self.group = f"group-{uuid.uuid4().hex[:8]}"
        self.config: dict[str, Any] = {
            "cluster": True,
            "kafka": {
                "brokers": kafka.address,
                "group": self.group,
                "shards": shards,
                "properties": {"session.timeout.ms": SESSION_MS},
            },
        }
        self.instances: list[Daemon] = []

    def add(self, **changes: Any) -> Daemon:
        """An instance that is not yet started."""
        instance = Daemon(self.binary, self.folder / f"{self.group}-{len(self.instances)}")
        instance.configure(self.config | changes)
        self.instances.append(instance)
        return instance

    def start(self, count: int) -> list[Daemon]:
        new = [self.add() for _ in range(count)]
        for instance in new:
            instance.start()
        return new

    def settle(self, instances: Sequence[Daemon]) -> None:
        """Waits until these hold a fair part each, and every shard between them."""

        def settled() -> bool:
            for each in instances:
                assert each.running, each.log[-2000:]
            held = [by_shard(each, "hindsight_shard_rebuilt_ratio") for each in instances]
            opened = sorted(shard for own in held for shard, done in own.items() if done == 1)
            fair = min(map(len, held)) == self.shards // len(instances)
            return fair and opened == list(range(self.shards))

        instances[0].wait_for(settled, "the shards to be shared out", timeout=600)

    def stop(self) -> None:
        for instance in self.instances:
            if instance.running:
                instance.process.send_signal(signal.SIGCONT)
                instance.process.terminate()
        for instance in self.instances:
            instance.stop()


def without_examples(part: Any) -> Any:
    """Those of rejects say where they were read, which differs between a file and a topic."""
    if isinstance(part, dict):
        return {
            key: without_examples(value)
            for key, value in part.items()
            if key != "rejected_examples"
        }
    if isinstance(part, str):
        return part.partition(" First: ")[0]
    return [without_examples(item) for item in part] if isinstance(part, list) else part


class FaultRun:
    """Three instances read a simulated stream, shuffled and with repeats and rejects."""

    def __init__(self, cluster: Cluster, seed: int, per_day: int) -> None:
        self.cluster, self.kafka = cluster, cluster.kafka
        self.draw = random.Random(seed)
        self.folder = cluster.folder / f"stream-{seed}"
        flags = f"--seed {seed} --days 120 --horizon 45 --per-day {per_day} --fraud-share 0.2"
        flags += " --challenger 60 --retrain-every 50"
        subprocess.run(
            [cluster.binary, "simulate", "--out", self.folder, *flags.split()], check=True
        )
        (self.monitor,) = yaml.safe_load((self.folder / "config.yaml").read_text())["monitors"]
        self.monitor["labels"]["grace"] = "100d"  # So that no event is too old when its turn comes.
        sources = self.monitor["labels"]["sources"]
        streams = {"predictions": self.monitor["predictions"]}
        streams |= {"reviews": sources["review"], "chargebacks": sources["chargeback"]}
        self.unsent: dict[str, list[bytes]] = {}
        for (name, stream), partitions in zip(streams.items(), (5, 2, 1), strict=True):
            stream["topic"] = self.kafka.create_topic(name, partitions)
            self.unsent[stream["topic"]] = self._disorder(self.folder / f"{name}.jsonl")
        cluster.config["monitors"] = [self.monitor]
        self.sent: list[tuple[datetime, int]] = []  # When, and how many events.
        self.instances = cluster.start(3)

    def _disorder(self, file: Path) -> list[bytes]:
        events = file.read_bytes().splitlines()
        events += self.draw.sample(events, len(events) // 20) + [b'{"id": '] * 7
        self.draw.shuffle(events)
        file.write_bytes(b"\n".join(events))
        return events

    def run(self, rounds: int) -> None:
        faults: list[Callable[[Daemon], None]] = []
        faults += [self.kill, self.leave_and_join, self.freeze, self.lose_disk, self.restart_broker]
        schedule = faults * rounds
        self.draw.shuffle(schedule)
        for done, fault in enumerate(schedule):
            self.cluster.settle(self.instances)
            self._send(1 / (len(schedule) + 1 - done))
            time.sleep(1.5 * self.draw.random())  # Events are then anywhere on their way.
            fault(self.draw.choice(self.instances))
            self._check_nothing_partial()
        self._send(1)

    def _send(self, share: float) -> None:
        count = 0
        for topic, events in self.unsent.items():
            size = round(share * len(events))
            self.kafka.send(topic, events[:size])
            del events[:size]
            count += size
        self.sent.append((datetime.now(UTC), count))

    def _check_nothing_partial(self) -> None:
        for instance in self.instances:
            answer = instance.get("/api/v1/report")
            if answer.status == 200:
                report = json.loads(answer.body)
                as_of = datetime.fromisoformat(report["as_of"])
                read = sum(
                    report["monitors"][0][kind]["read"] for kind in ("predictions", "labels")
                )
                assert read >= sum(count for when, count in self.sent if when <= as_of)

    def _await_takeover(self, gone: Daemon) -> None:
        self.cluster.settle([each for each in self.instances if each is not gone])

    def kill(self, instance: Daemon) -> None:
        instance.kill()
        instance.start()

    def leave_and_join(self, instance: Daemon) -> None:
        assert instance.stop() == 0
        self._await_takeover(instance)
        instance.start()

    def freeze(self, instance: Daemon) -> None:
        instance.process.send_signal(signal.SIGSTOP)
        self._await_takeover(instance)
        instance.process.send_signal(signal.SIGCONT)

    def lose_disk(self, instance: Daemon) -> None:
        instance.kill()
        shutil.rmtree(instance.state_dir)
        instance.start()

    def restart_broker(self, _: Daemon) -> None:
        self.kafka.stop()
        self.kafka.start()

    def check_against_replay(self) -> dict[str, Any]:
        """Every instance must give the report that `replay` does, which is returned."""
        files = "--predictions predictions.jsonl --labels review=reviews.jsonl"
        files += " --labels chargeback=chargebacks.jsonl"
        for instance in self.instances:
            served = instance.report()
            command: list[str | Path] = [
                self.cluster.binary,
                "replay",
                "--config",
                instance.config_file,
            ]
            command += [*files.split(), "--format", "json", "--as-of", served["as_of"]]
            replayed = json.loads(subprocess.check_output(command, cwd=self.folder))
            del replayed["monitors"][0]["queue_by_entity"]  # It needs the files' rows.
            for part, expected in replayed["monitors"][0].items():
                assert without_examples(served["monitors"][0][part]) == without_examples(
                    expected
                ), part
        monitor: dict[str, Any] = replayed["monitors"][0]
        return monitor
