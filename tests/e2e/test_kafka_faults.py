"""After each fault the report is that of an undisturbed run, or says what was lost."""

import json
import random
import signal
import time

import pytest
from fixtures_pipeline import days_ago, seconds_of, view_of
from kafka_broker import EmbeddedBroker
from processes import wait_for


def lost(daemon, **labels):
    return daemon.metric("hindsight_events_lost_total", **labels)


def test_the_broker_goes_away_under_one_daemon_and_before_another(kafka, pipeline, serve):
    pipeline.feed(300)
    running = serve(pipeline.config)
    stopping = serve(pipeline.config)
    pipeline.check(running)
    stopping.wait_until_ready()
    kafka.stop()
    try:
        starting = serve(pipeline.config)
        starting.wait_for_log(f"cannot reach Kafka at {kafka.address}")
        assert starting.get("/readyz").status == 503
        running.wait_for_metric("hindsight_kafka_up", 0)
        assert running.metric("hindsight_recall") is not None
        assert running.reload()
        assert stopping.stop() == 0
    finally:
        kafka.start()
    pipeline.feed(300)
    for daemon in (running, starting):
        pipeline.check(daemon)
        assert not lost(daemon)
    starting.wait_for_log("reading from Kafka again")


def test_added_partitions_are_read_from_their_beginning(kafka, pipeline, serve):
    pipeline.feed(200)
    daemon = serve(pipeline.config)
    daemon.wait_until_ready()
    kafka.grow_topic(pipeline.topics["predictions"], 5)
    pipeline.feed(200)
    pipeline.check(daemon)
    assert not lost(daemon)


@pytest.mark.parametrize(
    ("running", "partitions", "refill"),
    [(True, 3, 50), (False, 3, 900), (False, 2, 900)],
    ids=["while-running", "refilled-past-the-offsets", "fewer-partitions"],
)
def test_a_recreated_topic_is_read_from_its_beginning(
    kafka, pipeline, serve, running, partitions, refill
):
    pipeline.feed(300)
    daemon = serve(pipeline.config)
    daemon.report()
    if not running:
        daemon.stop()
    kafka.delete_topic(pipeline.topics["predictions"])
    kafka.create_named_topic(pipeline.topics["predictions"], partitions)
    pipeline.feed(refill)
    if not running:
        daemon.start()
    daemon.wait_for_log("was re-created")
    (monitor,) = daemon.report()["monitors"]
    assert monitor["predictions"]["read"] == view_of(monitor)["rows"] == 300 + refill
    assert [loss["topic"] for loss in monitor["losses"]] == [pipeline.topics["predictions"]]


@pytest.mark.parametrize("frozen", [False, True], ids=["stopped", "frozen"])
def test_labels_lost_to_retention_are_counted_and_never_pass_as_silence(
    kafka, pipeline, serve, hindsight, frozen
):
    def label(days, number):
        return {"id": number, "ts": days_ago(days), "label": 1}

    pipeline.monitor["labels"]["grace"] = "60d"
    pipeline.monitor["windows"] = ["24h", "all"]
    topic = pipeline.topics["labels"]
    ages = [30] * 10 + [6] * 10 + [1] * 10
    events = [{"id": i, "ts": days_ago(age), "score": 0.1} for i, age in enumerate(ages)]
    pipeline.send("predictions", events)
    kafka.send(topic, [label(5.9, 10)], partition=0)
    daemon = serve(pipeline.config)
    assert view_of(daemon.report()["monitors"][0])["tn"] == 29
    if frozen:
        daemon.process.send_signal(signal.SIGSTOP)
        time.sleep(1.5)  # For the broker to answer its last fetch.
    else:
        daemon.stop()

    kafka.send(topic, [label(5, 11), label(5, 12), label(5, 13), label(4, 14)], partition=0)
    kafka.trim(topic, 0, before=4)
    if frozen:
        daemon.process.send_signal(signal.SIGCONT)
    else:
        daemon.start()
    view = view_of(daemon.report()["monitors"][0])
    # Only the rows six days old could have had one of the lost labels.
    assert (view["fn"], view["unlabelled"], view["tn"]) == (2, 8, 20)
    assert lost(daemon, stream="labels") == 3
    assert view["notes"][0].startswith(f"Up to 3 labels were lost from the topic {topic} after ")
    assert "silence is unknown" in view["notes"][1]
    (monitor,) = daemon.report()["monitors"]
    assert view["notes"][0] in monitor["warnings"]
    assert "notes" not in view_of(monitor, "24h")

    daemon.stop()
    from_the_warehouse = [label(5.95, 10), *(label(5, n) for n in (11, 12, 13)), label(3, 14)]
    labels = hindsight.write("labels.jsonl", from_the_warehouse)
    hindsight.run("import", "--config", daemon.config_file, "--labels", labels)
    daemon.start()
    view = view_of(daemon.report()["monitors"][0])
    assert (view["fn"], view["unlabelled"], view["tn"], view.get("notes")) == (5, 0, 25, None)


def test_silence_is_unknown_before_the_oldest_label_of_a_trimmed_topic(kafka, pipeline, serve):
    ages = [8, 8, 8, 2, 2]
    events = [{"id": i, "ts": days_ago(age), "score": 0.1} for i, age in enumerate(ages)]
    pipeline.send("predictions", events)
    labels = [{"id": 0, "ts": days_ago(7), "label": 1}, {"id": 1, "ts": days_ago(5), "label": 1}]
    pipeline.send("labels", labels, partition=0)
    kafka.trim(pipeline.topics["labels"], 0, before=1)
    daemon = serve(pipeline.config)
    view = view_of(daemon.report()["monitors"][0])
    assert (view["fn"], view["unlabelled"], view["tn"]) == (1, 2, 2)
    assert not lost(daemon)


def test_a_source_renamed_on_a_trimmed_topic_keeps_its_history(kafka, pipeline, serve):
    pipeline.config["kafka"] = {"brokers": kafka.address}
    pipeline.send("predictions", [{"id": i, "ts": days_ago(8), "score": 0.1} for i in range(5)])
    labels = [{"id": i, "ts": days_ago(7 - i), "label": 1} for i in range(2)]
    pipeline.send("labels", labels, partition=0)
    daemon = serve(pipeline.config)
    daemon.report()
    kafka.trim(pipeline.topics["labels"], 0, before=1)
    pipeline.monitor["labels"]["sources"] = {"renamed": {}}
    assert daemon.reload(pipeline.config)
    (monitor,) = daemon.report()["monitors"]
    view = view_of(monitor)
    assert (view["fn"], view["unlabelled"], view["tn"]) == (2, 0, 3)
    assert monitor["labels"]["duplicate"] == 1 and not lost(daemon)


def test_a_gap_between_an_import_and_one_partition_is_a_loss(
    kafka, pipeline, new_daemon, hindsight
):
    def label(days, number):
        return {"id": number, "ts": days_ago(days), "label": 1}

    daemon = new_daemon()
    daemon.configure({**pipeline.config, "kafka": {"brokers": kafka.address}})
    imported = hindsight.write("labels.jsonl", [label(7, 0)])
    hindsight.run("import", "--config", daemon.config_file, "--labels", imported)
    pipeline.send("predictions", [{"id": i, "ts": days_ago(9), "score": 0.1} for i in range(5)])
    for partition, labels in enumerate([[label(8, 0), label(7.5, 1)], [label(5, 2), label(3, 3)]]):
        pipeline.send("labels", labels, partition=partition)
        kafka.trim(pipeline.topics["labels"], partition, before=1)
    daemon.start()
    view = view_of(daemon.report()["monitors"][0])
    assert (view["fn"], view["unlabelled"], view["tn"]) == (3, 2, 0)


def test_a_log_that_has_lost_its_tail_leaves_only_the_rows_since_in_doubt(kafka, pipeline, serve):
    """To a client, truncation is a topic that holds its old records and then other ones."""
    pipeline.monitor["labels"] |= {"horizon": "2d", "grace": "60d"}
    topic = pipeline.monitor["labels"]["topic"] = kafka.create_topic("labels")
    ages = [20] * 3 + [4] * 3 + [1] * 3
    events = [{"id": i, "ts": days_ago(age), "score": 0.1} for i, age in enumerate(ages)]
    labels = [{"id": i, "ts": events[i]["ts"] + 1, "label": 1} for i in (0, 3, 4)]
    pipeline.send("predictions", events)
    kafka.send(topic, labels)
    daemon = serve(pipeline.config)
    daemon.report()
    daemon.stop()
    kafka.delete_topic(topic)
    kafka.create_named_topic(topic)
    kafka.send(topic, labels[:2])
    daemon.start()
    (monitor,) = daemon.report()["monitors"]
    view = view_of(monitor)
    assert (view["fn"], view["unlabelled"], view["tn"]) == (3, 4, 2)
    assert (monitor["labels"]["duplicate"], lost(daemon)) == (2, 1)


def test_compaction_past_the_saved_offset_is_no_loss(kafka, pipeline, serve):
    eager = {"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0"}
    topic = pipeline.monitor["labels"]["topic"] = pipeline.topics["labels"] + "-compacted"
    kafka.create_named_topic(topic, config=eager)
    producer = kafka.producer()

    def send(number, value, days):
        label = {"id": number, "ts": days_ago(days), "label": value}
        producer.produce(topic, json.dumps(label), key=str(number))
        producer.flush(60)
        time.sleep(0.01)  # So that the next one starts a segment.

    pipeline.send("predictions", [{"id": i, "ts": days_ago(3), "score": 0.9} for i in range(2)])
    send(0, 0, days=2)
    daemon = serve(pipeline.config)
    daemon.report()
    daemon.stop()
    for number, value, days in [(0, 0, 1.5), (0, 1, 1), (1, 0, 1)]:
        send(number, value, days)
    wait_for(lambda: kafka.read(topic, 1)[0].offset() == 2, "compaction")
    daemon.start()
    (monitor,) = daemon.report()["monitors"]
    assert (view_of(monitor)["tp"], view_of(monitor)["fp"], monitor["losses"]) == (1, 1, [])


def test_a_deleted_topic_stops_only_the_clock_of_its_own_monitor(kafka, pipeline, serve):
    doomed = kafka.create_topic("doomed")
    labels = pipeline.monitor["labels"] | {"topic": doomed}
    pipeline.config["monitors"].append({**pipeline.monitor, "name": "stuck", "labels": labels})
    daemon = serve(pipeline.config)
    daemon.wait_until_ready()
    kafka.delete_topic(doomed)
    daemon.wait_for_log(f"'{doomed}' does not exist")
    deleted = time.time()
    pipeline.feed(100)
    assert daemon.reload()

    def ends():
        report = json.loads(daemon.get("/api/v1/report").body)
        times = [view_of(monitor)["to"] for monitor in report["monitors"]]
        return [seconds_of(each) for each in (*times, report["as_of"])]

    daemon.wait_for(lambda: ends()[0] > deleted + 1, "the sound monitor's clock")
    assert ends()[1] == ends()[2] < deleted
    assert daemon.metric("hindsight_clock_lag_seconds") > 1


def test_a_different_cluster_is_refused_until_it_is_accepted(pipeline, serve, hindsight):
    pipeline.feed(100)
    daemon = serve(pipeline.config)
    daemon.report()
    daemon.stop()

    other = EmbeddedBroker()
    more = pipeline.make(20)[0]
    other.send(pipeline.topics["predictions"], pipeline.sent["predictions"][50:] + more)
    other.send(pipeline.topics["labels"], [])
    daemon.configure({**pipeline.config, "kafka": {"brokers": other.address}})
    refused = hindsight.run("serve", "--config", daemon.config_file, status=1)
    assert "different cluster" in refused.stderr

    daemon.start("--accept-new-cluster")
    (monitor,) = daemon.report()["monitors"]
    assert (view_of(monitor)["rows"], monitor["predictions"]["duplicate"]) == (120, 50)


def test_a_second_daemon_on_the_port_or_the_folder_is_refused(
    pipeline, serve, new_daemon, hindsight
):
    first = serve(pipeline.config)
    first.wait_until_ready()
    second = new_daemon()
    for key, value in [("listen", first.address), ("state_dir", str(first.state_dir))]:
        second.configure(
            {**pipeline.config, "kafka": {"brokers": pipeline.broker.address}, key: value}
        )
        refused = hindsight.run("serve", "--config", second.config_file, status=1)
        assert value in refused.stderr and "in use" in refused.stderr
    pipeline.feed(10)
    pipeline.check(first)


def test_kill_9_at_seeded_moments_changes_no_count(pipeline, serve):
    moments = random.Random(3)
    daemon = serve(pipeline.config)
    for _ in range(6):
        pipeline.feed(3000)
        daemon.wait_for(lambda: daemon.get("/healthz").status == 200, "it to start")
        time.sleep(moments.random() * 0.7)
        daemon.request_reload()  # It saves, so the kill lands about a checkpoint.
        time.sleep(moments.random() * 0.4)
        daemon.kill()
        daemon.start()
    assert pipeline.check(daemon)["predictions"]["duplicate"] == 0
