"""`hindsight simulate`."""

import csv
import json

import pytest
import yaml
from confluent_kafka import TopicPartition
from kafka_broker import EmbeddedBroker
from processes import Server
from simulated_streams import Stream, find_view

SMALL = ["--days", "30", "--per-day", "200", "--end", "2025-06-01"]


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_seed_gives_one_stream_in_order_of_time(hindsight, tmp_path):
    for folder, seed in [("a", 1), ("b", 1), ("c", 2)]:
        hindsight.run("simulate", "--out", folder, "--seed", seed, *SMALL)
    assert files_of(tmp_path / "a") == files_of(tmp_path / "b") != files_of(tmp_path / "c")
    for path in (tmp_path / "a").glob("*.jsonl"):
        times = [json.loads(line)["ts"] for line in path.read_text().splitlines()]
        assert times == sorted(times)
        assert "2025-05-02" < times[0] < times[-1] < "2025-06-01"


def test_csv_holds_the_same_events(hindsight):
    reports = []
    for kind in ("jsonl", "csv"):
        hindsight.run("simulate", "--out", ".", "--format", kind, "--one-label-topic", *SMALL)
        files = ["--predictions", f"predictions.{kind}", "--labels", f"labels.{kind}"]
        reports.append(hindsight.run("replay", "--config", "config.yaml", *files).stdout)
    assert reports[0] == reports[1]


def test_the_truth_is_what_mature_rows_show(hindsight, tmp_path):
    view = find_view(Stream(hindsight.binary, tmp_path, "--horizon 40").report(), "mature")
    with (tmp_path / "truth.csv").open() as file:
        days = [d for d in csv.DictReader(file) if view["from"][:10] <= d["day"] < view["to"][:10]]
    truth = {key: sum(int(day[key]) for day in days) for key in list(days[0])[1:]}
    assert (view["tp"], view["fp"]) == (truth["tp"], truth["fp"])
    assert view["fn"] == truth["fn"] - truth["fn_past_horizon"]
    assert truth["tp"] / (truth["tp"] + truth["fn"]) == pytest.approx(0.8, abs=0.025)


@pytest.mark.parametrize("flags", ["--per-day 0", "--fraud-share 2", "--end soon", "--live"])
def test_wrong_flags_are_named(hindsight, flags):
    assert flags.split()[0] in hindsight.run("simulate", *flags.split(), status=2).stderr


def test_to_kafka(hindsight, tmp_path):
    broker = EmbeddedBroker()
    hindsight.run("simulate", "--out", "files", *SMALL)
    hindsight.run("simulate", "--out", "sent", "--brokers", broker.address, *SMALL)
    lines = (tmp_path / "files/reviews.jsonl").read_bytes().splitlines()
    consumer = broker.consumer()
    consumer.assign([TopicPartition("reviews", partition, 0) for partition in range(4)])
    records = consumer.consume(len(lines), timeout=30)
    consumer.close()
    assert sorted(record.value() for record in records) == sorted(lines)
    assert all(json.loads(record.value())["id"] == record.key().decode() for record in records)
    config = yaml.safe_load((tmp_path / "sent/config.yaml").read_text())
    assert config["kafka"] == {"brokers": broker.address}


def test_a_daemon_on_a_live_stream_misses_none_of_its_history(hindsight, tmp_path, new_daemon):
    broker, stream, daemon = EmbeddedBroker(), Server(tmp_path / "log"), new_daemon()
    config = tmp_path / "config.yaml"
    flags = ["--live", "--days", "60", "--per-day", "300", "--horizon", "5", "--out", tmp_path]
    stream.spawn([hindsight.binary, "simulate", "--brokers", broker.address, *flags])
    try:
        daemon.configure(
            yaml.safe_load(stream.wait_for(lambda: config.exists() and config.read_text(), "it"))
        )
        daemon.start()
        predictions = daemon.report()["monitors"][0]["predictions"]
    finally:
        assert stream.stop() == 0
    assert predictions["read"] > 17_000 and predictions["expired"] == 0
