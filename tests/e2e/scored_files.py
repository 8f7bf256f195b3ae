"""Scores and outcomes as the files and config that the binary reads."""

import csv
import gzip
import json

import numpy as np

START = 1_767_225_600  # 2026-01-01
DAY = 86_400


def read_columns(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        rows = list(csv.DictReader(file))
    return {name: [row[name] for row in rows] for name in rows[0]}


def simulated(seed, rows, slope=1.0, shift=0.0):
    """Scores, and outcomes whose logit is `shift + slope * logit(score)`."""
    random = np.random.default_rng(seed)
    logit = random.normal(-1, 1.5, rows)
    chance = 1 / (1 + np.exp(-shift - slope * logit))
    return 1 / (1 + np.exp(-logit)), (random.random(rows) < chance).astype(int)


class Scored:
    """`scores` is one column, or a dict of them by model. An outcome of None gets no label."""

    def __init__(self, hindsight, scores, outcomes, days=0, columns=None, **monitor):
        self.hindsight = hindsight
        count = len(outcomes)
        times = [START + i * days * DAY // count for i in range(count)]
        columns = {"ts": times, **(columns or {})}
        columns = {name: np.asarray(values).tolist() for name, values in columns.items()}
        models = scores if isinstance(scores, dict) else {"v1": scores}
        predictions = [
            {"id": i, "model": model, "score": score, **{k: v[i] for k, v in columns.items()}}
            for model, column in models.items()
            for i, score in enumerate(np.asarray(column, dtype=float).tolist())
        ]
        events = [
            {"id": i, "label": label}
            for i, label in enumerate(np.asarray(outcomes).tolist())
            if label is not None
        ]
        monitor = {"name": "m", "windows": ["all"], **monitor}
        monitor["labels"] = {"horizon": "900d", "silence": "unknown", **monitor.get("labels", {})}
        if "classes" not in monitor and "actions" not in monitor:
            monitor.setdefault("threshold", 0.5)
        self.flags = [
            *("--config", hindsight.write("config.yaml", {"monitors": [monitor]})),
            *("--predictions", hindsight.write("predictions.jsonl", predictions)),
            *("--labels", hindsight.write("labels.jsonl", events)),
        ]

    def run(self, *command, **options):
        return self.hindsight.run(*command, *self.flags, **options)

    def ask(self, *command):
        return json.loads(self.run(*command, "--format", "json").stdout)

    def report(self, *flags):
        return self.ask("replay", *flags)["monitors"][0]

    def view(self, *flags, model="(acting)", basis="observed"):
        wanted = (model, basis, {})
        views = self.report(*flags)["views"]
        return next(v for v in views if (v["model"], v["basis"], v["slice"]) == wanted)

    def comparison(self, *flags, basis="observed"):
        return next(c for c in self.report(*flags)["comparisons"] if c["basis"] == basis)


def limits(estimate):
    return [estimate["lower"], estimate["upper"]]


def cells(of):
    return [of[cell] for cell in ("tp", "fp", "fn", "tn")]
