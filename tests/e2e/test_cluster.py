"""`cluster: true` on Apache Kafka, against `replay` of the same events."""

import copy
import shutil
import signal
import threading

import pytest
from cluster_rig import Cluster, FaultRun, by_shard
from confluent_kafka import TopicPartition
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
)
from confluent_kafka.cimpl import NewTopic
from fixtures_pipeline import days_ago, seconds_of, view_of
from kafka_broker import PASSWORD, USER
from processes import Server
from prometheus_server import lint_scrape


@pytest.fixture
def cluster(kafka, daemon_binary, tmp_path, pipeline):
    cluster = Cluster(kafka, daemon_binary, tmp_path)
    cluster.config |= pipeline.config
    yield cluster
    cluster.stop()


def refusal(instance, status):
    instance.start()
    assert instance.process.wait(60) == status, instance.log
    return instance.log


def test_no_fault_changes_a_count(cluster):
    run = FaultRun(cluster, seed=1, per_day=200)
    run.run(rounds=1)
    monitor = run.check_against_replay()
    bases = {view["basis"] for view in monitor["views"] if view["metrics"]["recall"]["value"]}
    assert bases == {"observed", "mature", "estimated", "expected"}
    assert monitor["drift"] and monitor["comparisons"]
    assert monitor["predictions"]["duplicate"] > 0 and monitor["predictions"]["rejected"] == 7


def test_a_stale_shard_is_named_and_then_rebuilt_elsewhere(cluster, pipeline, prometheus):
    pipeline.feed(2000)
    first, second = cluster.start(2)
    cluster.settle([first, second])
    pipeline.check(first)
    pipeline.check(second)
    lint_scrape(first.get("/metrics").body)
    prometheus.start(
        first.address, job={"static_configs": [{"targets": [first.address, second.address]}]}
    )
    rows = 'hindsight_rows{model="(acting)", window="all", basis="observed"}'
    prometheus.value(f"count({rows} == 2000) == 2")

    lost = sorted(by_shard(second, "hindsight_shard_rebuilt_ratio"))
    second.process.send_signal(signal.SIGSTOP)
    first.wait_for(lambda: f"shard {lost[0]} is " in first.get("/readyz").text, "a stale shard")
    pipeline.feed(500)
    first.wait_for_log("no figures are served: shard ")
    pipeline.check(first)
    assert sorted(by_shard(first, "hindsight_shard_rebuilt_ratio")) == [0, 1, 2, 3]


def test_nothing_is_served_while_a_shard_is_missing(cluster, pipeline):
    pipeline.feed(1000)
    # So that the group waits for the second, however slow the machine.
    cluster.config["kafka"]["properties"] = {"session.timeout.ms": 290_000}
    first, second = cluster.start(2)
    cluster.settle([first, second])
    pipeline.check(first)
    lost = by_shard(second, "hindsight_shard_rebuilt_ratio")
    second.stop()
    first.stop()
    first.configure(
        cluster.config
        | {"kafka": cluster.config["kafka"] | {"properties": {"session.timeout.ms": 6000}}}
    )
    first.start()
    first.wait_for(lambda: first.get("/readyz").text.count(" is stale") == 2, "two stale shards")
    up = {shard: int(shard not in lost) for shard in range(4)}
    first.wait_for(lambda: by_shard(first, "hindsight_shard_up") == up, "the shards to be named")
    assert first.get("/api/v1/report").status == 503
    assert (
        first.metric("hindsight_rows") is None
        and first.metric("hindsight_events_read_total") is None
    )

    second.start()
    pipeline.check(first)
    assert by_shard(second, "hindsight_shard_restored_rows") == dict.fromkeys(lost, 0)


def test_shards_delete_the_events_they_have_counted_and_need_no_disk(
    kafka, cluster, pipeline, hindsight
):
    pipeline.feed(1000)
    (only,) = cluster.start(1)
    pipeline.check(only)
    consumer = kafka.consumer()
    events = TopicPartition(f"{cluster.group}.events", 0)
    only.wait_for(lambda: consumer.get_watermark_offsets(events, 30)[0] > 0, "events to be deleted")
    consumer.close()
    assert hindsight.run("state", "info", "--config", only.config_file).stdout.count("shard: ") == 4

    only.kill()
    shutil.rmtree(only.state_dir)
    pipeline.send(
        "labels", [{"id": f"p{i}", "ts": days_ago(0.5), "label": 1} for i in range(700, 900)]
    )
    only.start()
    pipeline.check(only)
    assert sum(by_shard(only, "hindsight_shard_restored_rows").values()) >= 1000


@pytest.mark.parametrize("lost", ["events", "rows"])
def test_a_topic_that_has_lost_records_is_refused(kafka, cluster, pipeline, lost):
    pipeline.feed(500)
    (only,) = cluster.start(1)
    pipeline.check(only)
    only.stop()
    only.configure(cluster.config | {"cluster": False})
    assert "holds a cluster's state" in refusal(only, 1)

    name = f"{cluster.group}.{lost}"
    kafka.delete_topic(name)
    kafka.create_named_topic(name, 4, {"max.message.bytes": "8388608"})
    assert f"of the topic '{name}' lacks records" in refusal(cluster.add(), 1)


def test_two_instances_from_one_disk_image_change_no_count(cluster, pipeline):
    pipeline.feed(500)
    (first,) = cluster.start(1)
    pipeline.check(first)
    first.stop()
    twin = cluster.add()
    shutil.copytree(first.state_dir, twin.state_dir)
    first.start()
    cluster.settle([first])
    twin.start()
    pipeline.feed(500)
    first.wait_for_log("copies of one state_dir")
    assert twin.stop() == 0
    pipeline.feed(500)
    pipeline.check(first)


def test_a_new_champions_drift_leaves_out_the_old_models_rows(cluster, pipeline, hindsight):
    pipeline.monitor |= {
        "champion": "v2",
        "windows": ["30d"],
        "features": {"country": "categorical"},
    }
    pipeline.monitor["reference"] = {"from": days_ago(45), "to": days_ago(35)}
    for model, count, ages in [("v1", 3000, (45, 5)), ("v2", 2, (2, 1))]:
        pipeline.send(
            "predictions", [event | {"model": model} for event in pipeline.make(count, *ages)[0]]
        )
    report = cluster.start(1)[0].report()
    replayed = hindsight.replay(
        pipeline.monitor, pipeline.sent["predictions"], (), "--as-of", report["as_of"]
    )
    drift = report["monitors"][0]["drift"]
    assert drift == replayed["monitors"][0]["drift"]
    assert [d["rows"] for d in drift if (d["model"], d["feature"]) == ("(acting)", "country")] == [
        2
    ]


def test_caps_pick_the_same_values_everywhere(cluster, pipeline):
    pipeline.monitor["caps"] = {"slice_values": 10, "models": 3}

    def send(ages, countries):
        predictions, _ = pipeline.make(3000, *ages)
        for number, event in enumerate(predictions):
            event |= {"country": f"{countries}{number % 300}", "model": f"v{number % 7}"}
        pipeline.send("predictions", predictions)

    def rows(instance):
        views = instance.report()["monitors"][0]["views"]
        whole = [v for v in views if (v["window"], v["basis"]) == ("all", "observed")]
        by_model = {v["model"]: v["rows"] for v in whole if not v["slice"]}
        return by_model, {
            v["slice"]["country"]: v["rows"]
            for v in whole
            if v["slice"] and v["model"] == "(acting)"
        }

    send((14, 10), "old")
    instances = cluster.start(2)
    cluster.settle(instances)
    models, countries = rows(instances[0])
    assert (models, countries) == rows(instances[1])
    assert countries.pop("(other)") == 2900 and list(countries.values()) == [10] * 10
    assert models.pop("(acting)") == sum(models.values()) == 3000
    assert models.pop("(other)") and len(models) == 3 and set(models.values()) <= {428, 429}

    send((3, 1), "new")  # The old values are in no finite window, and give their places back.
    _, countries = rows(instances[0])
    assert countries.pop("(other)") == 5900 and list(countries.values()) == [10] * 10
    assert all(name.startswith("new") for name in countries)


def test_a_config_changes_only_for_all_at_once(cluster, pipeline, hindsight):
    pipeline.feed(1000, newest=5)
    first, second = cluster.start(2)
    pipeline.check(first)
    old = copy.deepcopy(cluster.config)
    pipeline.config["monitors"].insert(0, pipeline.monitor | {"name": "n", "slices": []})
    assert "its monitor number 1 is 'm'" in refusal(cluster.add(), 2)
    stricter = cluster.add(monitors=[pipeline.monitor | {"threshold": 0.6}])
    assert "its monitor 'm' has other keys or values" in refusal(stricter, 2)
    assert not first.reload(cluster.config)
    assert "hindsight cluster configure" in first.log

    raw = cluster.add(monitors=[pipeline.monitor | {"score": {"kind": "raw"}}])
    refused = hindsight.run("cluster", "configure", "--config", raw.config_file, status=2)
    assert "`score.kind` cannot change" in refused.stderr

    pipeline.feed(1000, oldest=5)
    hindsight.run("cluster", "configure", "--config", first.config_file)
    assert second.process.wait(60) == 2 and old["monitors"] != cluster.config["monitors"]
    second.configure(cluster.config)
    second.start()
    pipeline.check(first, "m")
    pipeline.check(second, "n")


def test_idle_shards_keep_step_through_changes_of_config(kafka, cluster, pipeline, hindsight):
    labels = pipeline.monitor["labels"]
    labels["sources"] = {"first": {"topic": labels.pop("topic")}}
    (only,) = cluster.start(1)
    only.report()
    latest = {}
    for source, count, age in [("brief", 1, 3), ("last", 50, 2)]:
        topic, latest[source] = kafka.create_topic(source), days_ago(age)
        kafka.send(topic, [{"id": i, "ts": latest[source], "label": 1} for i in range(count)])
        labels["sources"] = {"first": labels["sources"]["first"], source: {"topic": topic}}
        only.configure(cluster.config)
        hindsight.run("cluster", "configure", "--config", only.config_file)
        served = only.report()["monitors"][0]["sources"]
    found = {s["name"]: round(1000 * seconds_of(s["latest"])) for s in served if s["latest"]}
    assert found == latest


@pytest.mark.parametrize(
    ("topic", "partitions", "config", "reason"),
    [
        ("events", 3, {}, "has 3 partitions, not 4"),
        ("rows", 4, {"retention.ms": "86400000"}, "retention.ms=86400000"),
        ("state", 4, {"cleanup.policy": "delete"}, "set it to compact"),
        ("state", 4, {"cleanup.policy": "compact"}, "max.message.bytes"),
    ],
)
def test_an_unfit_topic_is_refused(kafka, cluster, topic, partitions, config, reason):
    name = f"{cluster.group}.{topic}"
    kafka.admin.create_topics([NewTopic(name, partitions, 1, config=config)])[name].result()
    log = refusal(cluster.add(), 2 if topic == "events" else 1)
    assert f"the topic '{name}'" in log and reason in log


def test_a_lone_state_moves_into_a_cluster(kafka, cluster, pipeline, hindsight):
    pipeline.monitor["labels"]["grace"] = "2d"
    pipeline.feed(3000, oldest=30)
    lone = cluster.add(cluster=False)
    lone.start()
    pipeline.check(lone)
    lone.configure(cluster.config)
    adopt = ("cluster", "adopt", "--config", lone.config_file)
    assert "in use" in hindsight.run(*adopt, status=1).stderr
    assert lone.stop() == 0
    for partition in range(3):  # Only the state has these events now.
        kafka.trim(pipeline.topics["predictions"], partition, before=1000)
    assert "hindsight cluster adopt" in refusal(lone, 1)

    hindsight.run(*adopt)
    assert "already has a state" in hindsight.run(*adopt, status=1).stderr
    early = ("import", "--config", lone.config_file, "--predictions")
    early += (hindsight.write("old.jsonl", [{"id": 0, "ts": days_ago(60), "score": 0.5}]),)
    assert "start it" in hindsight.run(*early, status=1).stderr
    lone.start()
    (other,) = cluster.start(1)
    pipeline.check(other)
    # These revise rows whose tallies another shard has.
    pipeline.send(
        "labels", [{"id": f"p{i}", "ts": days_ago(0.5), "label": i % 2} for i in range(2200, 3000)]
    )
    pipeline.send("predictions", pipeline.sent["predictions"][-100:])
    pipeline.feed(500, oldest=5)
    assert pipeline.check(lone)["predictions"]["duplicate"] == 100

    lone.stop()
    lone.configure(cluster.config | {"kafka": cluster.config["kafka"] | {"group": "another"}})
    assert "'another.events' does not exist" in refusal(lone, 1)


def test_import_before_the_first_start_and_while_running(kafka, cluster, pipeline, hindsight):
    instance = cluster.add()

    def run_import(predictions, labels, status=0):
        files = ["--predictions", hindsight.write("old.jsonl", predictions)]
        files += ["--labels", hindsight.write("old-labels.jsonl", labels)]
        done = hindsight.run("import", "--config", instance.config_file, *files, status=status)
        if status == 0:
            pipeline.sent["predictions"] += predictions
            pipeline.sent["labels"] += labels
        return done

    history = pipeline.make(2000, oldest=40, newest=5)
    assert "2000 predictions" in run_import(*history).stdout
    # The topic is trimmed, but the files reach into what is left of it.
    kafka.send(pipeline.topics["labels"], history[1][-2:-1], partition=0)
    pipeline.send("labels", history[1][-1:], partition=0)
    kafka.trim(pipeline.topics["labels"], 0, before=1)
    pipeline.feed(500, oldest=5)
    instance.start()
    pipeline.check(instance)

    assert "Nothing was imported" in run_import(*pipeline.make(100, 35, 30), status=1).stderr
    expired = pipeline.make(20_000, oldest=90, newest=45)
    run_import(*expired)
    # The same again, before the shards have counted it once.
    instance.process.send_signal(signal.SIGSTOP)
    threading.Timer(4, instance.process.send_signal, [signal.SIGCONT]).start()
    assert "already counted" in run_import(*expired, status=1).stderr
    assert view_of(pipeline.check(instance))["rows"] == 22_500


def test_commands_that_are_killed_change_no_count(kafka, cluster, pipeline, hindsight):
    def kill_while_waiting(*arguments):
        command = Server(hindsight.folder / f"{arguments[0]}.log")
        command.spawn([hindsight.binary, *arguments])
        try:
            command.wait_for_log("waiting for the shards")
        finally:
            command.kill()

    pipeline.feed(500)
    (only,) = cluster.start(1)
    pipeline.check(only)
    # With an offset that no shard has passed, each command waits, half done.
    only.kill()
    producer = kafka.producer(transactional_id=cluster.group)
    producer.init_transactions(60)
    producer.begin_transaction()
    kafka.send(f"{cluster.group}.events", [b"aborted"], producer=producer)
    producer.abort_transaction(60)
    history = pipeline.make(500, oldest=60, newest=40)[0]
    file = hindsight.write("old.jsonl", history)
    old = ("import", "--config", only.config_file, "--predictions", file)
    kill_while_waiting(*old)
    stricter = cluster.add(monitors=[pipeline.monitor | {"threshold": 0.6}])
    kill_while_waiting("cluster", "configure", "--config", stricter.config_file)

    shutil.rmtree(only.state_dir)
    pipeline.feed(500)
    only.start()
    assert "is being changed" in hindsight.run(*old, status=1).stderr
    assert "already" in hindsight.run("cluster", "configure", "--config", only.config_file).stdout
    pipeline.check(only)
    hindsight.run(*old)
    pipeline.sent["predictions"] += history
    pipeline.check(only)


def test_trimmed_and_grown_source_topics(kafka, cluster, pipeline):
    pipeline.send(
        "predictions",
        [{"id": i, "ts": days_ago(8 if i < 30 else 2), "score": 0.1} for i in range(50)],
    )
    labels = [{"id": 0, "ts": days_ago(7), "label": 1}, {"id": 1, "ts": days_ago(5), "label": 1}]
    pipeline.send("labels", labels, partition=0)
    kafka.trim(pipeline.topics["labels"], 0, before=1)
    (only,) = cluster.start(1)
    view = view_of(only.report()["monitors"][0])
    assert (view["fn"], view["unlabelled"], view["tn"]) == (1, 29, 20)

    only.stop()
    kafka.grow_topic(pipeline.topics["predictions"], 6)
    pipeline.send("predictions", pipeline.make(60, oldest=2)[0])
    kafka.trim(pipeline.topics["predictions"], 0, before=20)
    only.start()
    assert view_of(only.report()["monitors"][0])["rows"] == 107
    only.wait_for_metric("hindsight_events_lost_total", 3, stream="predictions")


def test_the_documented_acls_are_enough(kafka, cluster, pipeline):
    def allow(kind, name, pattern, operations):
        rules = [
            (f"User:{USER}", "*", AclOperation[each], AclPermissionType.ALLOW)
            for each in operations.split()
        ]
        for done in kafka.admin.create_acls(
            [AclBinding(kind, name, pattern, *rule) for rule in rules]
        ).values():
            done.result()

    prefix = (f"{cluster.group}.", ResourcePatternType.PREFIXED)
    for topic in pipeline.topics.values():
        allow(ResourceType.TOPIC, topic, ResourcePatternType.LITERAL, "READ")
    allow(ResourceType.TOPIC, *prefix, "CREATE DESCRIBE_CONFIGS READ WRITE DELETE")
    allow(ResourceType.GROUP, *prefix, "READ")
    cluster.config["kafka"]["brokers"] = kafka.listeners["SASL"]
    cluster.config["kafka"]["properties"] |= {
        "security.protocol": "sasl_ssl",
        "ssl.ca.location": str(kafka.folder / "ca.crt"),
        "sasl.mechanism": "PLAIN",
        "sasl.username": USER,
        "sasl.password": PASSWORD,
    }
    pipeline.feed(100)
    (only,) = cluster.start(1)
    only.wait_for_log("Kafka denies the transactional id")
    allow(ResourceType.TRANSACTIONAL_ID, *prefix, "WRITE")
    pipeline.check(only)
    assert "deleting what" not in only.log and PASSWORD not in only.log
