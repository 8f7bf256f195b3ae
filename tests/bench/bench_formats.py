"""Predictions decoded per CPU-second in each format, from a record's bytes to its hashed id.

Events have a UUID id, a time in the format's own type, a score, a model and one slice. Wide ones
also carry 30 numbers and 5 texts that the config does not map.
"""

import csv
import io
import json
import os
import random
import subprocess
import tempfile
import uuid
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import fastavro
import yaml
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

ROOT = Path(__file__).resolve().parents[2]
BINARY = (ROOT / os.environ.get("HINDSIGHT_BINARY", "build/hindsight")).parent / "only_decode"
EVENTS = 20_000
PREFIX = b"\0\0\0\0\1"

Event = dict[str, Any]
Written = tuple[dict[str, Any], Iterable[bytes]]  # The stream's settings, and its records.


def make_events(wide: bool) -> list[Event]:
    draw = random.Random(1)
    events = []
    for number in range(EVENTS):
        when = datetime.fromtimestamp(1_770_000_000 + number * 1.234, UTC)
        event: Event = {"id": str(uuid.UUID(int=draw.getrandbits(128)))}
        event |= {"ts": when.isoformat(timespec="milliseconds").replace("+00:00", "Z")}
        event |= {"score": round(draw.random() ** 4, 6), "model": "v7"}
        event |= {"country": f"c{draw.randrange(100)}"}
        if wide:
            event |= {f"number{i}": round(draw.gauss(0, 100), 4) for i in range(30)}
            event |= {f"text{i}": f"merchant {draw.randrange(10**6)}" for i in range(5)}
        events.append(event)
    return events


def dumps(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def as_json(events: list[Event], _: Path) -> Written:
    return {}, map(dumps, events)


def as_framed_json(events: list[Event], _: Path) -> Written:
    return {}, (PREFIX + dumps(event) for event in events)


def as_csv(events: list[Event], _: Path) -> Written:
    text = io.StringIO()
    csv.writer(text).writerows(event.values() for event in events)
    return {"format": "csv", "columns": list(events[0])}, text.getvalue().encode().splitlines()


def types_of(event: Event, time_type: Any) -> dict[str, Any]:
    plain = {name: "string" if isinstance(v, str) else "double" for name, v in event.items()}
    return plain | {"ts": time_type}


def as_avro(events: list[Event], folder: Path) -> Written:
    types = types_of(events[0], {"type": "long", "logicalType": "timestamp-millis"})
    fields = [{"name": name, "type": kind} for name, kind in types.items()]
    schema = {"type": "record", "name": "Prediction", "fields": fields}
    (folder / "1.avsc").write_text(json.dumps(schema))
    parsed = fastavro.parse_schema(schema)

    def encode(event: Event) -> bytes:
        body = io.BytesIO()
        fastavro.schemaless_writer(
            body, parsed, event | {"ts": datetime.fromisoformat(event["ts"])}
        )
        return PREFIX + body.getvalue()

    return {"format": "avro", "schema_file": "{id}.avsc"}, map(encode, events)


def as_protobuf(events: list[Event], folder: Path) -> Written:
    types = types_of(events[0], "google.protobuf.Timestamp")
    fields = "".join(f"{kind} {name} = {n};" for n, (name, kind) in enumerate(types.items(), 1))
    (folder / "1.proto").write_text(
        f'syntax = "proto3"; import "google/protobuf/timestamp.proto"; message P {{ {fields} }}'
    )
    subprocess.run(["protoc", "--include_imports", "-op.pb", "1.proto"], cwd=folder, check=True)
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString((folder / "p.pb").read_bytes()).file:
        pool.Add(file)
    message = message_factory.GetMessageClass(pool.FindMessageTypeByName("P"))
    bodies = (json_format.ParseDict(event, message()).SerializeToString() for event in events)
    return {"format": "protobuf", "schema_file": "{id}.proto"}, (PREFIX + b"\0" + b for b in bodies)


def as_debezium(events: list[Event], _: Path) -> Written:
    source = {"connector": "postgresql", "db": "shop", "table": "scores", "ts_ms": 1770000000000}
    changes = ({"before": None, "after": e, "source": source, "op": "c"} for e in events)
    return {"envelope": "debezium"}, map(dumps, changes)


def as_cloudevents(events: list[Event], _: Path) -> Written:
    attributes = {"specversion": "1.0", "type": "com.example.scored", "source": "/shop"}
    wrapped = (attributes | {"id": e["id"], "time": e["ts"], "data": e} for e in events)
    return {"envelope": "cloudevents"}, map(dumps, wrapped)


def as_kserve(events: list[Event], _: Path) -> Written:
    def response(rows: list[Event]) -> bytes:
        data = [p for row in rows for p in (round(1 - row["score"], 6), row["score"])]
        output = {"name": "p", "datatype": "FP32", "shape": [len(rows), 2], "data": data}
        return dumps(rows[0] | {"score": None, "outputs": [output]})

    return {"envelope": "kserve"}, (response(events[n : n + 16]) for n in range(0, EVENTS, 16))


FORMATS: dict[str, Callable[[list[Event], Path], Written]] = {
    "JSON": as_json,
    "JSON, Confluent framing": as_framed_json,
    "CSV": as_csv,
    "Avro": as_avro,
    "Protobuf": as_protobuf,
    "Debezium JSON": as_debezium,
    "CloudEvents, structured": as_cloudevents,
    "KServe v2, 16 rows a record": as_kserve,
}


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def measure(written: Written, folder: Path) -> float:
    stream, records = written
    monitor = {"name": "m", "predictions": stream, "threshold": 0.5, "slices": ["country"]}
    monitor["labels"] = {"horizon": "90d", "silence": "negative"}
    (folder / "config.yaml").write_text(yaml.safe_dump({"monitors": [monitor]}))
    (folder / "records").write_bytes(b"".join(varint(len(record)) + record for record in records))
    return float(subprocess.check_output([BINARY, folder / "config.yaml", folder / "records"]))


def main() -> None:
    shapes = [make_events(wide) for wide in (False, True)]
    print("| Predictions per CPU-second | 5 fields | 40 fields |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, write in FORMATS.items():
            rates = (f"{measure(write(events, folder), folder) / 1e6:.1f}M" for events in shapes)
            print(f"| {name} | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main()
