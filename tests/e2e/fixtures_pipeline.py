"""A pair of topics, what was sent to them, and the report that they should come to."""

import random
import time
from datetime import datetime

import pytest

DAY = 86_400


def days_ago(days):
    return int((time.time() - days * DAY) * 1000)


def seconds_of(text):
    return datetime.fromisoformat(text).timestamp()


def view_of(monitor, window="all", basis="observed", model="(acting)"):
    key = {"model": model, "slice": {}, "window": window, "basis": basis}
    (view,) = (v for v in monitor["views"] if all(v[name] == key[name] for name in key))
    return view


class Pipeline:
    def __init__(self, broker, hindsight):
        self.broker = broker
        self.hindsight = hindsight
        self.topics = {
            "predictions": broker.create_topic("predictions", 3),
            "labels": broker.create_topic("labels", 2),
        }
        self.sent = {"predictions": [], "labels": []}
        self.monitor = {
            "name": "m",
            "predictions": {"topic": self.topics["predictions"]},
            "labels": {"topic": self.topics["labels"], "horizon": "10d", "silence": "negative"},
            "threshold": 0.5,
            "windows": ["7d", "all"],
            "slices": ["country"],
            "estimate": False,
        }
        self.config = {"monitors": [self.monitor]}
        self._random = random.Random(1)
        self._ids = 0

    def make(self, count, oldest=14, newest=1):
        """New predictions in order of time, and labels for about half of them."""
        predictions, labels = [], []
        start, end = days_ago(oldest), days_ago(newest)
        for number in range(count):
            self._ids += 1
            event = {"id": f"p{self._ids}", "ts": start + (end - start) * number // count}
            score = round(self._random.random(), 4)
            predictions.append({**event, "score": score, "country": self._random.choice("abc")})
            if self._random.random() < 0.5:
                label = int(self._random.random() < score)
                labels.append({**event, "ts": event["ts"] + 60_000, "label": label})
        return predictions, labels

    def send(self, kind, events, **options):
        self.broker.send(self.topics[kind], events, **options)
        self.sent[kind] += events

    def feed(self, count, oldest=14, newest=1, **options):
        predictions, labels = self.make(count, oldest, newest)
        self.send("labels", labels, **options)
        self.send("predictions", predictions, **options)

    def check(self, daemon, name="m"):
        """Asserts that the daemon says what `replay` does of all that was sent, counts included."""
        report = daemon.report()
        (served,) = (each for each in report["monitors"] if each["name"] == name)
        (config,) = (each for each in self.config["monitors"] if each["name"] == name)
        replayed = self.hindsight.replay(config, *self.sent.values(), "--as-of", report["as_of"])
        (expected,) = replayed["monitors"]
        for kind, events in self.sent.items():
            assert served[kind]["read"] == len(events)
            assert served[kind] == expected[kind]
        assert served["views"] == expected["views"]
        return served


@pytest.fixture
def pipeline(broker, hindsight):
    return Pipeline(broker, hindsight)
