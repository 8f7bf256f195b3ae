"""Simulated streams with known truth, written and replayed by the binary."""

import csv
import json
import random
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Scenario:
    """Flags for `hindsight simulate`, and what 30-day recall must achieve on the stream."""

    name: str
    flags: str = ""
    error: float = 0.015
    coverage: float = 0.9
    stalls: bool = False


SCENARIOS = [
    Scenario("steady lognormal"),
    Scenario("steady Weibull", "--delay weibull"),
    Scenario("steady two-humped", "--delay two-humped"),
    Scenario("batches weekly", "--batch-every 7"),
    Scenario("batches every 10 days", "--batch-every 10"),
    Scenario("fell 20 days ago", "--new-pattern 20", error=0.02),
    Scenario("fell 11 days ago", "--new-pattern 11", error=0.03, coverage=0.88),
    Scenario("stalled, two sources", "--stall 7", error=0.02, stalls=True),
    Scenario("stalled, one topic", "--stall 7 --one-label-topic", error=0.02, stalls=True),
    Scenario("wave in the last 10 days", "--wave 10", error=0.02),
    Scenario("wave from 20 days ago", "--wave 20", error=0.02),
    Scenario("delays 30% shorter", "--delay-change 45 --delay-factor 0.7", 0.02, 0.8),
    Scenario("delays 30% longer", "--delay-change 45 --delay-factor 1.3", 0.02, 0.8),
    Scenario("3 positives a day", "--fraud-share 0.0075", error=0.1),
    Scenario("traffic doubled", "--traffic-doubles 12"),
    Scenario("weekly rhythm", "--weekly-rhythm"),
    Scenario("weekly retrains", "--retrain-every 7"),
]


class Stream:
    """By default 100 frauds a day for 180 days, up to a day and an hour that the seed picks."""

    def __init__(self, binary: Path, folder: Path, flags: str = "", seed: int = 1) -> None:
        self.binary = binary
        self.folder = folder
        self.config = folder / "config.yaml"
        self.end = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(
            minutes=random.Random(seed).randrange(365 * 24 * 60)
        )
        given = flags.split()
        for flag, value in [("--per-day", "400"), ("--fraud-share", "0.25")]:
            given += [] if flag in given else [flag, value]
        when = ["--seed", str(seed), "--end", self.end.isoformat()]
        subprocess.run([binary, "simulate", "--out", folder, *when, *given], check=True)
        sources = ["review=reviews.jsonl", "chargeback=chargebacks.jsonl"]
        self.labels = ["labels.jsonl"] if "--one-label-topic" in given else sources

    def edit_config(self, old: str, new: str) -> None:
        text = self.config.read_text()
        assert old in text
        self.config.write_text(text.replace(old, new))

    def run(self, command: str, *flags: str) -> subprocess.CompletedProcess[str]:
        files = ["--config", "config.yaml", "--predictions", "predictions.jsonl"]
        files += [word for labels in self.labels for word in ("--labels", labels)]
        return subprocess.run(
            [self.binary, command, *files, "--as-of", self.end.isoformat(), *flags],
            cwd=self.folder,
            capture_output=True,
            text=True,
        )

    def report(self) -> dict[str, Any]:
        done = self.run("replay", "--format", "json")
        assert done.returncode == 0, done.stderr
        monitor: dict[str, Any] = json.loads(done.stdout)["monitors"][0]
        return monitor

    def true_recall(self, view: dict[str, Any]) -> float:
        """Among the frauds that are reported within the horizon."""
        with (self.folder / "truth.csv").open() as file:
            days = [day for day in csv.DictReader(file) if day["day"] >= view["from"][:10]]
        caught = sum(int(day["tp"]) for day in days)
        return caught / (caught + sum(int(day["fn"]) - int(day["fn_past_horizon"]) for day in days))


def find_view(monitor: dict[str, Any], basis: str = "estimated", **wanted: Any) -> dict[str, Any]:
    wanted = {"model": "(acting)", "window": "30d", "slice": {}, "basis": basis} | wanted
    return next(view for view in monitor["views"] if wanted.items() <= view.items())


@dataclass(frozen=True)
class Result:
    error: float
    naive_error: float
    covered: bool
    width: float
    stalled: bool


def judge(binary: Path, folder: Path, scenario: Scenario, seed: int) -> Result:
    stream = Stream(binary, folder, scenario.flags, seed)
    stream.edit_config("slices: [country]", "windows: [30d]")
    monitor = stream.report()
    view = find_view(monitor)
    recall, truth = view["metrics"]["recall"], stream.true_recall(view)
    assert recall["value"] is not None, (scenario.name, seed, recall)
    return Result(
        error=abs(recall["value"] - truth),
        naive_error=abs(find_view(monitor, "observed")["metrics"]["recall"]["value"] - truth),
        covered=recall["lower"] <= truth <= recall["upper"],
        width=recall["upper"] - recall["lower"],
        stalled=any(feed["stalled"] for feed in monitor["maturation"]["feeds"]),
    )
