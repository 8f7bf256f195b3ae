"""After each fault the report is that of an undisturbed run, or says what was lost."""

import random
import signal
import time

import pytest
from fixtures_pipeline import days_ago, view_of
from kafka_broker import EmbeddedBroker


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
    kafka, pipeline, serve, frozen
):
    def label(days, number):
        return {"id": number, "ts": days_ago(days), "label": 1}

    pipeline.monitor["labels"]["grace"] = "60d"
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
