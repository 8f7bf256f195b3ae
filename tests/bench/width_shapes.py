"""Simulated streams of many shapes, each a change to one plain stream.

The plain one has UUID ids and ISO times over the last 45 days, in order of time. It has one model,
a slice of 20 values, and four windows on all four bases. A tenth of its rows get a label, after
two days on average, and the horizon is 14 days.
"""

import json
import random
import subprocess
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from costs import BINARY, Command, Cost, run

DAY_MS = 86_400_000
PAYMENTS_A_DAY = (5, 500, 5000)  # Over 200 days: a thousand, 100,000 and a million.
Draw = random.Random


def features(draw: Draw) -> str:
    numbers = "".join(f',"n{i}":{draw.gauss(i, 10):.3f}' for i in range(160))
    return numbers + "".join(f',"c{i}":"v{draw.randrange(30)}"' for i in range(40))


def unmapped_fields(draw: Draw) -> str:
    items = [{"sku": f"{draw.getrandbits(256):064x}", "price": draw.random()} for _ in range(100)]
    return ',"basket":' + json.dumps(items, separators=(",", ":"))


@dataclass(eq=False)
class Shape:
    title: str
    usual: int = 50_000  # Predictions.
    monitors: int = 1
    models: int = 1  # They score every id.
    classes: int = 0
    slice_values: int = 20
    id_bytes: int = 36
    labelled: float = 0.1
    delay_days: float = 2
    labels_first: bool = False
    memory_mib: int = 1024
    tight_mib: int = 256  # For the daemon, so that it has to keep to it.
    more_fields: Callable[[Draw], str] = lambda _: ""
    settings: dict[str, Any] = field(default_factory=dict)

    def config(self, topics: tuple[str, str] = ("predictions", "labels")) -> dict[str, Any]:
        labels = {"topic": topics[1], "horizon": "14d", "grace": "60d", "silence": "unknown"}
        monitor = {"predictions": {"topic": topics[0]}, "labels": labels, "slices": ["shop"]}
        monitor |= self.settings
        rule: dict[str, Any] = {"threshold": 0.5, "champion": "v0"}
        if self.classes:
            rule = {"classes": [f"k{i}" for i in range(self.classes)]}
        monitors = [{"name": f"m{i}", **monitor, **rule} for i in range(self.monitors)]
        # Through JSON, so that YAML finds no shared parts to write as aliases.
        return {"memory": f"{self.memory_mib}MiB", "monitors": json.loads(json.dumps(monitors))}

    def write(self, folder: Path, predictions: int) -> None:
        """Writes config.yaml, predictions.jsonl and labels.jsonl."""
        count, draw = predictions // self.models, Draw(1)
        now = int(time.time() * 1000)
        times = np.linspace(now - 45 * DAY_MS, now, count, endpoint=False).astype(np.int64)
        delays = np.random.default_rng(1).exponential(self.delay_days * DAY_MS, count)
        label_times = times - 1000 if self.labels_first else times + delays.astype(np.int64)
        stamps = np.datetime_as_string(times.astype("datetime64[ms]"), timezone="UTC").tolist()
        more = [self.more_fields(draw) for _ in range(min(count, 2000))]
        labels = []
        with (folder / "predictions.jsonl").open("w") as out:
            for row, stamp in enumerate(stamps):
                name = f"{draw.getrandbits(144):036x}".rjust(self.id_bytes, "x")
                head = f'{{"id":"{name}","ts":"{stamp}","shop":"s{row % self.slice_values}"'
                chance = draw.random() ** 4
                label = draw.randrange(self.classes) if self.classes else draw.random() < chance
                for model in range(self.models):
                    score = self.score(chance, label, draw)
                    out.write(f'{head},"model":"v{model}","score":{score}{draw.choice(more)}}}\n')
                if draw.random() < self.labelled and label_times[row] < now:
                    labels.append((int(label_times[row]), name, label))
        with (folder / "labels.jsonl").open("w") as out:
            for when, name, label in sorted(labels):
                value = f'"k{label}"' if self.classes else int(label)
                out.write(f'{{"id":"{name}","ts":{when},"label":{value}}}\n')
        (folder / "config.yaml").write_text(json.dumps(self.config()))

    def score(self, chance: float, label: int, draw: Draw) -> str:
        if not self.classes:
            return f"{chance * (1 - draw.random() / 20):.6f}"
        weights = [draw.random() ** 4 for _ in range(self.classes)]
        weights[label] += 2 * draw.random()
        total = sum(weights)
        return "[" + ",".join(f"{weight / total:.6f}" for weight in weights) + "]"


FEATURES = {f"n{i}": "numeric" for i in range(160)} | {f"c{i}": "categorical" for i in range(40)}
SHAPES = {
    "plain": Shape("Plain"),
    "monitors": Shape(
        "100 monitors of one stream",
        usual=2000,
        monitors=100,
        tight_mib=512,
        settings={"caps": {"slice_values": 20}},
    ),
    "models": Shape("10 models", models=10),
    "features": Shape(
        "200 features", usual=10_000, more_fields=features, settings={"features": FEATURES}
    ),
    "slices": Shape(
        "1,000 slice values", slice_values=1000, settings={"caps": {"slice_values": 1000}}
    ),
    "classes": Shape("50 classes", usual=10_000, classes=50, settings={"slices": []}),
    "large": Shape("10 kB events", usual=5000, more_fields=unmapped_fields),
    "ids": Shape("Ids of 500 bytes", id_bytes=500),
    "labelled": Shape("Every row labelled", labelled=1),
    "first": Shape("All labels first", labelled=1, labels_first=True),
    "disk": Shape("Labels for rows on disk", labelled=1, delay_days=7, memory_mib=96, tight_mib=96),
}


class Streams:
    """Writes each stream the first time that a part asks for it."""

    def __init__(self, folder: Path, shapes: list[Shape]) -> None:
        self.folder = folder
        self.shapes = shapes
        self._imports: dict[Path, Cost] = {}

    def shaped(self, shape: Shape, predictions: int) -> Path:
        folder = self.folder / f"{shape.title} {predictions}"
        if not folder.exists():
            folder.mkdir()
            shape.write(folder, predictions)
        return folder

    def payments(self, per_day: int) -> Path:
        folder = self.folder / f"payments {per_day}"
        if folder.exists():
            return folder
        size = ["--days", "200", "--per-day", str(per_day)]
        subprocess.run([BINARY, "simulate", "--out", folder, *size], check=True)

        def spread(line: bytes) -> bytes:
            account = line.partition(b'"account":')[2].partition(b",")[0]
            return line.replace(
                b'"country":', b'"country":"c%d","was":' % (zlib.crc32(account) % 100)
            )

        events = folder / "predictions.jsonl"
        events.write_bytes(b"\n".join(map(spread, events.read_bytes().splitlines())))
        with (folder / "config.yaml").open("a") as config:
            config.write(f"state_dir: {json.dumps(str(folder / 'state'))}\n")
        return folder

    def imported(self, folder: Path) -> Cost:
        if folder not in self._imports:
            command: Command = ["import", "--config", folder / "config.yaml", *file_flags(folder)]
            self._imports[folder] = run([BINARY, *command])[0]
        return self._imports[folder]


def file_flags(folder: Path, sources: bool = True) -> Command:
    flags = [f"--predictions={folder}/predictions.jsonl"]
    if (folder / "labels.jsonl").exists():
        return [*flags, f"--labels={folder}/labels.jsonl"]
    if not sources:
        return [*flags, f"--labels={folder}/chargebacks.jsonl"]
    return flags + [f"--labels={name}={folder}/{name}s.jsonl" for name in ("review", "chargeback")]


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
