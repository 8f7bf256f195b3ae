"""`serve` and `demo` when nothing goes wrong."""

import contextlib
import csv
import json
import time

import pytest
from confluent_kafka import KafkaException, TopicPartition
from daemon_process import parse_scrape
from fixtures_pipeline import days_ago, seconds_of, view_of
from prometheus_server import lint_scrape
from sklearn import metrics


def test_prometheus_shows_the_figures_of_real_card_fraud_scores(
    shared, pipeline, serve, prometheus
):
    with (shared / "data/scores_card_fraud.csv").open() as file:
        rows = [(float(row["score_a"]), int(row["label"])) for row in csv.DictReader(file)]
    when = days_ago(2)
    predictions = [{"id": i, "ts": when + i, "score": s} for i, (s, _) in enumerate(rows)]
    pipeline.send("predictions", predictions)
    pipeline.send("labels", [{"id": i, "label": label} for i, (_, label) in enumerate(rows)])
    daemon = serve(pipeline.config)
    daemon.wait_until_ready()
    prometheus.start(daemon.address)

    scores, labels = zip(*rows, strict=True)
    flags = [score >= 0.5 for score in scores]
    for key, expected, tolerance in [
        ("precision", metrics.precision_score(labels, flags), 1e-12),
        ("recall", metrics.recall_score(labels, flags), 1e-12),
        ("brier", metrics.brier_score_loss(labels, scores), 1e-9),
        ("auc", metrics.roc_auc_score(labels, scores), 2e-5),
    ]:
        series = f'hindsight_{key}{{model="(acting)", window="7d", basis="observed"}}'
        assert prometheus.value(series) == pytest.approx(expected, abs=tolerance)
    assert prometheus.value("sum(hindsight_kafka_lag_records)") == 0
    assert prometheus.value("hindsight_memory_bytes") > 0
    lint_scrape(daemon.get("/metrics").body)


def test_history_and_live_events_in_every_compression_give_replays_report(pipeline, serve):
    for codec in ("gzip", "snappy", "none"):
        pipeline.feed(500, oldest=40, producer=pipeline.broker.producer(compression_type=codec))
    daemon = serve(pipeline.config)
    assert pipeline.check(daemon)["predictions"]["expired"] == 0

    for codec in ("lz4", "zstd"):
        pipeline.feed(500, producer=pipeline.broker.producer(compression_type=codec))
    pipeline.check(daemon)

    pipeline.broker.send(pipeline.topics["predictions"], pipeline.make(1, 40, 40)[0])
    assert daemon.report()["monitors"][0]["predictions"]["expired"] == 1


def test_sigterm_saves_the_state_and_tells_lag_tools(pipeline, serve):
    pipeline.feed(300)
    group = pipeline.topics["labels"]
    daemon = serve({**pipeline.config, "kafka": {"group": group}})
    daemon.wait_until_ready()
    consumer = pipeline.broker.consumer(group)
    topic = pipeline.topics["predictions"]
    places = consumer.list_topics(topic).topics[topic].partitions
    partitions = [TopicPartition(topic, place) for place in places]

    def committed():
        with contextlib.suppress(KafkaException):  # A new broker has no coordinator at first.
            return sum(each.offset for each in consumer.committed(partitions, timeout=30))

    daemon.wait_for(lambda: committed() == 300, "committed offsets")
    consumer.close()
    assert daemon.stop() == 0

    pipeline.feed(300)
    daemon.start()
    pipeline.check(daemon)


def test_idle_partitions_hold_nothing_back(pipeline, serve):
    pipeline.send("predictions", pipeline.make(10)[0], partition=0)
    assert view_of(pipeline.check(serve(pipeline.config)))["rows"] == 10


def test_only_committed_transactions_count_and_an_open_one_holds_the_clock(kafka, pipeline, serve):
    producer = kafka.producer(transactional_id=pipeline.topics["labels"])
    producer.init_transactions(60)
    for commits in (True, False, True, False):
        producer.begin_transaction()
        if commits:
            pipeline.feed(100, producer=producer)
            producer.commit_transaction(60)
        else:
            kafka.send(pipeline.topics["predictions"], pipeline.make(100)[0], producer=producer)
            producer.abort_transaction(60)
    daemon = serve(pipeline.config)
    pipeline.check(daemon)

    producer.begin_transaction()
    pipeline.feed(50, producer=producer)
    opened = time.time()
    pipeline.feed(50)  # Committed, but behind the open transaction.
    daemon.wait_for(lambda: daemon.metric("hindsight_clock_lag_seconds") > 3, "the clock to lag")
    report = json.loads(daemon.get("/api/v1/report").body)
    assert seconds_of(report["as_of"]) < opened
    assert report["monitors"][0]["predictions"]["read"] == 200
    producer.commit_transaction(60)
    pipeline.check(daemon)


def test_until_every_topic_is_read_there_is_progress_but_no_figure(kafka, pipeline, serve):
    predictions, labels = pipeline.make(200)
    pipeline.send("predictions", predictions)
    missing = pipeline.topics["labels"] = pipeline.topics["labels"] + "-later"
    pipeline.monitor["labels"]["topic"] = missing
    daemon = serve(pipeline.config)
    daemon.wait_for_log(f"the topic '{missing}' does not exist")
    daemon.wait_for_metric("hindsight_kafka_held_records", 200)

    statuses = [daemon.get(path).status for path in ("/healthz", "/readyz", "/api/v1/report")]
    assert statuses == [200, 503, 503]
    scrape = daemon.get("/metrics")
    lint_scrape(scrape.body)
    assert not [name for name, has, _ in parse_scrape(scrape.text) if "window" in has]
    assert (daemon.metric("hindsight_ready"), daemon.metric("hindsight_kafka_up")) == (0, 0)

    kafka.create_named_topic(missing)
    pipeline.send("labels", labels)
    pipeline.check(daemon)
    assert (
        daemon.metric("hindsight_confusion", window="all", model="(acting)", basis="observed")
        == 200
    )


def test_streams_and_monitors_share_one_topic(pipeline, serve):
    topic = pipeline.topics["labels"] = pipeline.topics["predictions"]
    pipeline.monitor["predictions"]["filter"] = {"kind": ["scored"]}
    pipeline.monitor["labels"] |= {"topic": topic, "filter": {"kind": ["judged"]}}
    pipeline.config["monitors"].append({**pipeline.monitor, "name": "strict", "threshold": 0.9})
    predictions, labels = pipeline.make(300)
    pipeline.send("predictions", [{**event, "kind": "scored"} for event in predictions])
    pipeline.send("labels", [{**event, "kind": "judged"} for event in labels])
    daemon = serve(pipeline.config)
    assert view_of(pipeline.check(daemon))["tp"] > view_of(pipeline.check(daemon, "strict"))["tp"]


def test_ids_times_and_models_can_come_from_the_record(pipeline, serve):
    pipeline.monitor["predictions"]["fields"] = {"id": "$key", "model": "$header.model"}
    producer = pipeline.broker.producer()
    when = days_ago(3)
    topic = pipeline.topics["predictions"]
    producer.produce(topic, b'{"score": 0.9}', key="a", headers={"model": "v7"}, timestamp=when)
    pipeline.broker.send(pipeline.topics["labels"], [{"id": "a", "label": 1}], producer=producer)
    (monitor,) = serve(pipeline.config).report()["monitors"]
    assert view_of(monitor, model="v7")["tp"] == 1
    assert seconds_of(monitor["predictions"]["latest"]) == pytest.approx(when / 1000, abs=1e-3)


def test_any_slice_value_makes_a_series_of_its_own_in_prometheus(pipeline, serve, prometheus):
    values = [rb"\"", rb"\\", rb"\n", b"x" * 400_000, b"x" * 400_001]
    line = b'{"id": %d, "ts": %d, "score": 0.9, "country": "%s"}'
    events = [line % (i, days_ago(1), value) for i, value in enumerate(values)]
    pipeline.broker.send(pipeline.topics["predictions"], events)
    daemon = serve(pipeline.config)
    daemon.wait_until_ready()
    lint_scrape(daemon.get("/metrics").body)
    prometheus.start(daemon.address)
    assert prometheus.value("count(count by (value) (hindsight_slice_flag_rate))") == len(values)


def test_rejected_records_reach_the_dead_letter_topic_whole(kafka, pipeline, serve):
    dead = kafka.create_topic("dead")
    producer = kafka.producer()
    topic = pipeline.topics["predictions"]
    bad = {
        b"\xff not json": b"malformed",
        b'{"id": "x", "score": 7}': b"score_out_of_range",
        b'{"id": "y", "score": 0.5, "ts": %d}' % days_ago(-365): b"future_time",
    }
    for value in bad:
        producer.produce(topic, value, key="k", headers={"trace": "t"}, partition=1)
    pipeline.send("predictions", pipeline.make(10)[0], producer=producer)
    daemon = serve({**pipeline.config, "kafka": {"dead_letter_topic": dead}})

    letters = kafka.read(dead, len(bad))
    assert {each.value(): dict(each.headers())["hindsight.reason"] for each in letters} == bad
    headers = dict(letters[1].headers())
    assert (letters[1].key(), headers["trace"]) == (b"k", b"t")
    origin = [headers[f"hindsight.{name}"].decode() for name in ("topic", "partition", "offset")]
    assert origin == [topic, "1", "1"]
    daemon.wait_for_metric("hindsight_dead_letters_total", len(bad), outcome="written")
    (monitor,) = daemon.report()["monitors"]
    assert (monitor["predictions"]["rejected"], view_of(monitor)["rows"]) == (len(bad), 10)
    places = [example["where"] for example in monitor["predictions"]["rejected_examples"]]
    assert sorted(places) == [f"{topic} partition 1 offset {offset}" for offset in range(3)]


def test_a_record_too_large_for_a_dead_letter_is_pointed_to(kafka, pipeline, serve):
    dead = kafka.create_topic("dead")
    producer = kafka.producer(**{"message.max.bytes": 9 << 20, "compression.type": "gzip"})
    kafka.send(pipeline.topics["labels"], [b"x" * (2 << 20)], producer=producer)
    serve({**pipeline.config, "kafka": {"dead_letter_topic": dead}})
    (letter,) = kafka.read(dead, 1)
    assert not letter.value() and dict(letter.headers())["hindsight.offset"] == b"0"


def test_one_label_too_many_for_an_id_gets_a_dead_letter(kafka, pipeline, serve):
    dead = kafka.create_topic("dead")
    labels = [{"id": "x", "ts": days_ago(1) + 1000 * n, "label": 1} for n in range(300)]
    kafka.send(pipeline.topics["labels"], labels)
    daemon = serve({**pipeline.config, "kafka": {"dead_letter_topic": dead}})
    counts = daemon.report()["monitors"][0]["labels"]
    assert " offset " in counts["rejected_examples"][0]["where"]
    letters = kafka.read(dead, counts["rejected"])
    assert {dict(each.headers())["hindsight.reason"] for each in letters} == {b"too_many_for_id"}


def test_a_missing_dead_letter_topic_does_not_stop_the_stream(kafka, pipeline, serve):
    kafka.send(pipeline.topics["predictions"], [b"bad", *pipeline.make(10)[0]])
    daemon = serve({**pipeline.config, "kafka": {"dead_letter_topic": "absent"}})
    assert view_of(daemon.report()["monitors"][0])["rows"] == 10
    daemon.wait_for_metric("hindsight_dead_letters_total", 1, outcome="dropped")


def test_the_demo_serves_a_simulated_stream_and_leaves_nothing_behind(new_daemon, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    demo = new_daemon()
    demo.environment["TMPDIR"] = str(scratch)
    demo.start_demo()
    demo.wait_for_log(f"{demo.url}/metrics")
    (monitor,) = demo.report()["monitors"]
    assert monitor["predictions"]["read"] > 100_000
    assert monitor["predictions"]["rejected"] == monitor["labels"]["unmatched"] == 0
    assert 0.7 < view_of(monitor, "30d", "mature")["metrics"]["recall"]["value"] < 0.9
    assert demo.get("/").status == 200
    lint_scrape(demo.get("/metrics").body)
    assert demo.stop() == 0
    assert not list(scratch.iterdir())
