"""Bytes from Confluent's serializers give, through `serve`, the report of the same plain JSON."""

import base64
import json
import os
import random
import subprocess
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest
import yaml
from certificates import make_certificates
from confluent_kafka.schema_registry import (
    Schema,
    SchemaReference,
    SchemaRegistryClient,
    header_schema_id_serializer,
)
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from fixtures_pipeline import days_ago, view_of
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from schema_registry import Registry

CONFIGS = Path(__file__).resolve().parents[2] / "config"
FORMS = {"prefix": {}, "header": {"schema.id.serializer": header_schema_id_serializer}}


def record(name, /, **fields):
    fields = [{"name": key, "type": value} for key, value in fields.items()]
    return {"type": "record", "name": name, "namespace": "shop", "fields": fields}


PLACE = record(
    "Place", country=["null", {"type": "enum", "name": "Country", "symbols": ["DE", "FR", "US"]}]
)
AVRO_V1 = record(
    "Prediction",
    id="string",
    ts={"type": "long", "logicalType": "timestamp-millis"},
    score="double",
    amount={"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2},
    place="Place",
    tags={"type": "map", "values": "string"},
)
AVRO_V2 = record(
    "Prediction",
    history={"type": "array", "items": ["null", "string", record("Visit", at="long")]},
    tags={"type": "map", "values": ["null", "string"]},
    place=["null", "shop.Place"],
    amount={"type": "fixed", "name": "Sum", "size": 8, "logicalType": "decimal"}
    | {"precision": 12, "scale": 4},
    risk=["null", "float"],
    ts={"type": "long", "logicalType": "timestamp-micros"},
    id="long",
)
AVRO_V2["fields"][4]["aliases"] = ["score"]
AVRO_PLAIN = record("Plain", id="string", ts="long", score="double", country="string")

PROTO_FILES = {
    "shop/place.proto": """syntax = "proto3"; package shop;
        message Place { enum Country { DE = 0; FR = 1; US = 2; } optional Country country = 1; }""",
    "events.proto": """syntax = "proto3"; package shop;
        import "google/protobuf/struct.proto";
        import "google/protobuf/timestamp.proto";
        import "google/protobuf/wrappers.proto";
        import "shop/place.proto";
        message Label { sint64 id = 1; int64 ts = 2; bool label = 3; }
        message Events {
          message Other { int32 other = 1; }
          message Prediction {
            fixed64 id = 1; google.protobuf.Timestamp ts = 2; repeated float scores = 3;
            google.protobuf.DoubleValue amount = 4; Place place = 5; map<string, string> tags = 900;
            google.protobuf.Struct extra = 7; repeated Other unread = 8;
          }
        }""",
}


def iso(millis):
    return datetime.fromtimestamp(millis / 1000, UTC).isoformat()


def make_events(count=300):
    draw = random.Random(1)
    predictions, labels = [], []
    for number in range(count):
        event = {"id": number, "ts": days_ago(3) + number}
        score = draw.randrange(21) / 20  # Some are 0, and some are the threshold.
        predictions.append(
            event
            | {"score": score, "amount": draw.randrange(10**5) / 100}
            | {"place": {"country": draw.choice(["DE", "FR", "US", None])}}
            | {"tags": {"noise": "x", "channel": draw.choice(["web", "app"])}}
        )
        labels.append(event | {"ts": event["ts"] + 60_000, "label": draw.random() < score})
    return predictions, labels


class Topics:
    """A pipeline whose records have keys and headers, and whose monitor reads nested fields."""

    def __init__(self, pipeline, registry):
        self.pipeline, self.registry, self.monitor = pipeline, registry, pipeline.monitor
        self.config = pipeline.config
        self.config["schema_registry"] = {"url": registry.url}
        self.monitor["predictions"]["fields"] = {"amount": "amount"}
        self.monitor |= {"threshold": 0.7, "slices": ["place.country", "tags.channel"]}
        self.client = SchemaRegistryClient({"url": registry.url})

    def serializer(self, kind, form, **options):
        return kind(
            schema_registry_client=self.client,
            conf={"subject.name.strategy.type": "TOPIC", **FORMS[form]},
            **options,
        )

    def send(self, kind, events, encode):
        """`encode(event, context)` gives the value, or the key and the value."""
        topic = self.pipeline.topics[kind]
        records = []
        for event in events:
            context = SerializationContext(topic, MessageField.VALUE, [])
            encoded = encode(event, context)
            key, value = encoded if isinstance(encoded, tuple) else (None, encoded)
            records.append({"key": key, "value": value, "headers": context.headers})
        produce(self.pipeline.broker, topic, records)
        self.pipeline.sent[kind] += events

    def check(self, daemon):
        """Compares with `replay` of what was sent, read with the default paths."""
        self.monitor["predictions"]["fields"] = {"amount": "amount"}
        served = self.pipeline.check(daemon)
        assert served["predictions"]["rejected"] == served["labels"]["rejected"] == 0
        assert view_of(served)["metrics"]["value_recall"]["value"] > 0


def produce(broker, topic, records):
    producer = broker.producer()
    for each in records:
        producer.produce(topic, partition=0, **each)
    assert producer.flush(60) == 0


@pytest.fixture
def registry():
    server = Registry()
    yield server
    server.stop()


@pytest.fixture
def topics(pipeline, registry):
    return Topics(pipeline, registry)


@pytest.fixture
def protos(tmp_path):
    """Gives the class of a message in PROTO_FILES, which it writes to the test's folder."""
    for name, text in PROTO_FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    command = ["protoc", "--include_imports", "-o", "events.pb", "events.proto"]
    subprocess.run(command, cwd=tmp_path, check=True)
    pool = descriptor_pool.DescriptorPool()
    files = descriptor_pb2.FileDescriptorSet.FromString((tmp_path / "events.pb").read_bytes())
    for file in files.file:
        pool.Add(file)
    return lambda name: message_factory.GetMessageClass(pool.FindMessageTypeByName(f"shop.{name}"))


def as_proto(kind, event):
    if "score" in event:
        event = event | {"ts": iso(event["ts"]), "scores": [1 - event["score"], event["score"]]}
        event |= {"extra": {"a": [{"amount": event["amount"]}], "b": None}, "unread": [{}, {}]}
    return json_format.ParseDict(event, kind(), ignore_unknown_fields=True)


@pytest.mark.parametrize("form", FORMS)
def test_avro_through_references_and_a_change_of_schema(form, topics, serve):
    topics.client.register_schema("shop place/v", Schema(json.dumps(PLACE), "AVRO"))
    references = [SchemaReference("shop.Place", "shop place/v", 1)]
    old, new = (
        topics.serializer(
            AvroSerializer, form, schema_str=Schema(json.dumps(s), "AVRO", references)
        )
        for s in (AVRO_V1, AVRO_V2)
    )

    def encode(event, context):
        when = datetime.fromisoformat(iso(event["ts"]))
        event = event | {"ts": when, "amount": Decimal(str(event["amount"]))}
        if event["id"] % 2:
            return old(event | {"id": str(event["id"])}, context)
        return new(event | {"risk": event["score"], "history": [None, "a", {"at": 1}]}, context)

    predictions, labels = make_events()
    topics.send("predictions", predictions, encode)
    schema = json.dumps({"title": "Label", "type": "object"})
    topics.send("labels", labels, topics.serializer(JSONSerializer, form, schema_str=schema))
    topics.monitor["predictions"]["format"] = "avro"
    topics.registry.requests.clear()
    topics.check(serve(topics.config))
    assert len(topics.registry.requests) == 4  # Each schema and its reference, once.


@pytest.mark.parametrize("form", FORMS)
def test_protobuf_with_imports_nested_types_and_defaults(form, topics, protos, serve):
    for kind, name, events in zip(
        ("predictions", "labels"), ("Events.Prediction", "Label"), make_events(), strict=True
    ):
        write = topics.serializer(ProtobufSerializer, form, msg_type=protos(name))
        topics.send(kind, events, lambda e, c, w=write, n=name: w(as_proto(protos(n), e), c))
        topics.monitor[kind]["format"] = "protobuf"
    if form == "header":
        # Confluent's registry turns the descriptors that Python sends into text.
        for schema in topics.registry.schemas:
            schema["schema"] = PROTO_FILES[
                "events.proto" if "references" in schema else "shop/place.proto"
            ]
    topics.monitor["predictions"]["fields"]["score"] = "scores.1"
    topics.check(serve(topics.config))


def test_local_protobuf_files_and_ids_in_avro_keys(topics, protos, tmp_path, serve):
    predictions, labels = make_events()
    kind = protos("Events.Prediction")
    topics.send("predictions", predictions, lambda e, _: as_proto(kind, e).SerializeToString())
    topics.monitor["predictions"] |= {
        "format": "protobuf",
        "schema_file": str(tmp_path / "events.proto"),
        "message": "Events.Prediction",
        "fields": {"score": "scores.1", "amount": "extra.a.0.amount"},
    }
    schema = json.dumps(record("Label", ts="long", label="boolean"))
    value = topics.serializer(AvroSerializer, "prefix", schema_str=schema)
    key = topics.serializer(AvroSerializer, "prefix", schema_str='"long"')
    topics.send("labels", labels, lambda e, c: (key(e["id"], c), value(e, c)))
    topics.monitor["labels"] |= {"format": "avro", "fields": {"id": "$key"}}
    daemon = serve(topics.config)
    del topics.monitor["labels"]["fields"]
    topics.check(daemon)


def send_plain_avro(pipeline, registry, count):
    """Gives the id of the schema."""
    number = registry.register("plain", {"schema": json.dumps(AVRO_PLAIN)})["id"]
    write = AvroSerializer(
        SchemaRegistryClient.new_client({"url": "mock://"}),
        json.dumps(AVRO_PLAIN),
        conf={"subject.name.strategy.type": "TOPIC"},
    )
    context = SerializationContext("plain", MessageField.VALUE)
    predictions, labels = pipeline.make(count)
    values = [b"\0" + number.to_bytes(4, "big") + write(e, context)[5:] for e in predictions]
    pipeline.broker.send(pipeline.topics["predictions"], values)
    pipeline.sent["predictions"] += predictions
    pipeline.send("labels", labels)
    pipeline.monitor["predictions"]["format"] = "avro"
    return number


def test_a_registry_that_is_away_or_refuses_pauses_reading(pipeline, registry, serve):
    send_plain_avro(pipeline, registry, 100)
    registry.outage = 503
    registry.authorization = "Bearer another"
    daemon = serve(pipeline.config | {"schema_registry": {"url": registry.url, "token": "s3cret"}})
    daemon.wait_for(lambda: "HTTP 503" in daemon.log, "the outage to be logged")
    registry.outage = None
    asked = len(registry.requests)
    daemon.wait_for(lambda: len(registry.requests) > asked + 1, "it to be refused")
    assert daemon.get("/readyz").status == 503
    registry.authorization = "Bearer s3cret"
    pipeline.check(daemon)
    assert "s3cret" not in daemon.log

    pipeline.broker.send(
        pipeline.topics["predictions"], [b"\0\0\0\0\x63", b"\0\0\0\0\1\xff", b"{}"]
    )
    send_plain_avro(pipeline, registry, 10)
    counts = daemon.report()["monitors"][0]["predictions"]
    assert (counts["read"], counts["rejected"]) == (113, 3)


def test_init_finds_each_topics_format_and_keeps_the_login_out(hindsight, pipeline, registry):
    send_plain_avro(pipeline, registry, 100)
    registry.authorization = "Basic " + base64.b64encode(b"me:s3cret").decode()
    env = os.environ | {"REGISTRY_PASSWORD": "s3cret"}
    flags = ["--brokers", pipeline.broker.address, "--schema-registry", registry.url]
    for kind, topic in pipeline.topics.items():
        flags += [f"--{kind}-topic", topic]
    draft = hindsight.run("init", *flags, "--registry-user", "me", env=env).stdout
    assert "s3cret" not in draft
    config = hindsight.write("draft.yaml", draft)
    assert "(100.0%)" in hindsight.run("check", "--config", config, env=env).stdout


def test_a_wrong_address_or_certificate_rejects_nothing(pipeline, tmp_path, serve):
    make_certificates(tmp_path)
    registry = Registry(tmp_path)
    try:
        registry.authorization = "Basic " + base64.b64encode(b"reader:s3cret").decode()
        send_plain_avro(pipeline, registry, 100)
        untrusting = {"url": registry.url, "username": "reader", "password": "s3cret"}
        right = untrusting | {"ca_file": str(tmp_path / "ca.crt")}
        misdirected = right | {"url": registry.url + "-elsewhere"}
        for settings, cause in [(untrusting, "not trusted"), (misdirected, "registry.url")]:
            daemon = serve(pipeline.config | {"schema_registry": settings})
            daemon.wait_for(lambda d=daemon, c=cause: c in d.log, cause)
            assert daemon.get("/readyz").status == 503
            daemon.stop()
        daemon.configure(
            yaml.safe_load(daemon.config_file.read_text()) | {"schema_registry": right}
        )
        daemon.start()
        pipeline.check(daemon)
    finally:
        registry.stop()


def run_example(name, broker, serve, **records):
    """The cells and counts of an example config, given records for `predictions` and `labels`."""
    config = yaml.safe_load((CONFIGS / f"{name}.yaml").read_text())
    (monitor,) = config["monitors"]
    made = {}
    for kind, values in records.items():
        stream = monitor[kind]
        if stream["topic"] not in made:
            made[stream["topic"]] = broker.create_topic(stream["topic"])
        stream["topic"] = made[stream["topic"]]
        pairs = (value if isinstance(value, tuple) else (value, {}) for value in values)
        produce(
            broker,
            stream["topic"],
            [{"value": value and json.dumps(value), "headers": heads} for value, heads in pairs],
        )
    (served,) = serve({"monitors": [monitor]}).report()["monitors"]
    assert served["predictions"]["rejected"] == served["labels"]["rejected"] == 0
    view = view_of(served, "7d")
    return {cell: view[cell] for cell in ("tp", "fp", "fn", "tn", "unlabelled")}


def test_the_debezium_example(broker, serve):
    def change(op, day, **row):
        row |= dict.fromkeys(("scored_at", "updated_at"), days_ago(day) * 1000)
        sides = {"before": row, "after": None} if op == "d" else {"before": None, "after": row}
        return sides | {"op": op, "source": {"ts_ms": days_ago(day)}}

    scores = [
        change("r", 4, payment_id=number, score=score, model_version="v7", amount="9.99")
        for number, score in enumerate([0.9, 0.9, 0.9, 0.1, 0.1])
    ]
    cases = [
        change("c", 3, payment_id=0, status="open"),
        {"schema": {"type": "struct"}, "payload": change("u", 2, payment_id=0, status="fraud")},
        change("c", 3, payment_id=1, status="fraud"),
        change("u", 2, payment_id=1, status="cleared"),
        change("c", 3, payment_id=2, status="fraud"),
        change("d", 2, payment_id=2),
        None,
        change("c", 3, payment_id=3, status="fraud"),
    ]
    cells = run_example("debezium", broker, serve, predictions=scores, labels=cases)
    assert cells == {"tp": 1, "fp": 1, "fn": 1, "tn": 1, "unlabelled": 1}


def test_the_cloudevents_example(broker, serve):
    def event(binary, kind, day, **data):
        attributes = {"specversion": "1.0", "id": "e", "source": "/shop"}
        attributes |= {"type": f"com.example.payment.{kind}", "time": iso(days_ago(day))}
        if binary:
            return data, {f"ce_{name}": value for name, value in attributes.items()}
        return attributes | {"data": data}

    scored = [
        event(number % 2, "scored", 4, payment_id=number, risk=risk)
        for number, risk in enumerate([0.9, 0.9, 0.1, 0.1])
    ]
    scored.append(event(True, "scored", 20, payment_id="before the window", risk=0.9))
    disputed = [event(number % 2, "disputed", 3, payment_id=number) for number in range(3)]
    disputed += [event(True, "disputed", 2, payment_id=1, outcome="withdrawn")]
    disputed += [event(False, "refunded", 2, payment_id=3)]
    cells = run_example("cloudevents", broker, serve, predictions=scored, labels=disputed)
    assert cells == {"tp": 1, "fp": 1, "fn": 1, "tn": 1, "unlabelled": 0}


def test_the_kserve_example(broker, serve):
    def logged(request, kind, body):
        headers = {"ce_id": request, "ce_type": f"org.kubeflow.serving.inference.{kind}"}
        return body, headers | {"ce_time": iso(days_ago(4)), "ce_inferenceservicename": "fraud"}

    output = {"name": "output-0", "datatype": "FP32", "shape": [2, 2], "data": [0.9, 0.1, 0.2, 0.8]}
    log = [
        logged("a", "request", {"instances": [[1], [2]]}),
        logged("a", "response", {"predictions": [0.9, 0.1]}),
        logged("b", "response", {"model_name": "fraud", "id": "b", "outputs": [output]}),
        logged("c", "response", {"predictions": [[0.1, 0.9]]}),
    ]
    labels = [
        {"request_id": request, "row": row, "label": label}
        for request, row, label in [("a", 0, 1), ("a", 1, 1), ("b", 0, 0), ("b", 1, 0), ("c", 0, 1)]
    ]
    cells = run_example("kserve", broker, serve, predictions=log, labels=labels)
    assert cells == {"tp": 2, "fp": 1, "fn": 1, "tn": 1, "unlabelled": 0}


def test_the_schema_registry_example(topics, protos, broker, serve):
    config = yaml.safe_load((CONFIGS / "schema-registry.yaml").read_text())
    (monitor,) = config["monitors"]
    avro = topics.serializer(AvroSerializer, "prefix", schema_str=json.dumps(AVRO_PLAIN))
    proto = topics.serializer(ProtobufSerializer, "prefix", msg_type=protos("Label"))
    context = SerializationContext("example", MessageField.VALUE)
    scored = [
        avro({"id": str(number), "ts": days_ago(4), "score": score, "country": ""}, context)
        for number, score in enumerate([0.9, 0.9, 0.1, 0.1])
    ]
    reviewed = [proto(protos("Label")(id=n, label=n == 0), context) for n in (0, 1)]
    streams = [monitor["predictions"], *monitor["labels"]["sources"].values()]
    for stream, values in zip(streams, [scored, reviewed, [{"id": 2}]], strict=True):
        stream["topic"] = broker.create_topic(stream["topic"])
        broker.send(stream["topic"], values)
    daemon = serve({"monitors": [monitor], "schema_registry": topics.config["schema_registry"]})
    view = view_of(daemon.report()["monitors"][0], "7d")
    assert [view[cell] for cell in ("tp", "fp", "fn", "tn")] == [1, 1, 1, 1]
