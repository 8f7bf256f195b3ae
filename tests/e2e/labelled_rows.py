"""Rows of one day, built by the handful, and the views that replay makes of them."""

DAY = 86_400
START = 1_704_067_200
SPLIT_SILENCE = {"held": "unknown", "passed": "negative"}
FIELDS = ("held", "audit_rate", "amount", "entity")


class Rows:
    def __init__(self):
        self.predictions = []
        self.labels = []

    def add(self, count, score, label=None, day=0, **fields):
        for _ in range(count):
            row = {"id": len(self.predictions), "ts": START + day * DAY + 60}
            self.predictions.append({**row, "score": score, **fields})
            if label is not None:
                self.labels.append({**row, "label": int(label)})
        return self

    def config(self, labels=None, **monitor):
        """Maps whichever optional fields the rows have."""
        used = {name for row in self.predictions for name in row}
        return {
            "predictions": {"fields": {name: name for name in FIELDS if name in used}},
            "labels": {"horizon": "10d", "silence": SPLIT_SILENCE, **(labels or {})},
            "windows": ["all"],
            **({} if {"actions", "classes"} & set(monitor) else {"threshold": 0.5}),
            **monitor,
        }

    def report(self, hindsight, labels=None, days=40, **monitor):
        config = self.config(labels, **monitor)
        as_of = ["--as-of", START + days * DAY]
        return hindsight.replay(config, self.predictions, self.labels, *as_of)["monitors"][0]

    def render(self, hindsight, output, labels=None, days=40, **monitor):
        config = {"monitors": [{"name": "m", **self.config(labels, **monitor)}]}
        return hindsight.run(
            *("replay", "--format", output, "--as-of", START + days * DAY),
            *("--config", hindsight.write("config.yaml", config)),
            *("--predictions", hindsight.write("predictions.jsonl", self.predictions)),
            *("--labels", hindsight.write("labels.jsonl", self.labels)),
        ).stdout


def views(monitor, basis, model="(acting)", sliced=False):
    wanted = (basis, model, sliced)
    return [v for v in monitor["views"] if (v["basis"], v["model"], bool(v["slice"])) == wanted]


def view(monitor, basis, model="(acting)"):
    (only,) = views(monitor, basis, model)
    return only


def cells(one):
    return [one[cell] for cell in ("tp", "fp", "fn", "tn")]
