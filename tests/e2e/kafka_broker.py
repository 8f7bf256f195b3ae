"""Brokers to test against: Apache Kafka, or librdkafka's embedded one in its place."""

import json
import logging
import socket
import subprocess
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from certificates import make_certificates
from confluent_kafka import Consumer, KafkaError, Message, Producer, TopicPartition
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewPartitions, NewTopic
from processes import Server, free_port, wait_for

SCRIPTS = Path(__file__).resolve().parents[1] / "kafka"
USER = "reader"
PASSWORD = "correct-horse-battery"

Event = Mapping[str, Any] | bytes
_QUIET: dict[str, Any] = {"logger": logging.getLogger("librdkafka"), "log_level": 0}


def can_fetch_kafka() -> bool:
    return subprocess.run([SCRIPTS / "fetch.sh"], stdout=subprocess.DEVNULL).returncode == 0


class Broker:
    address: str

    def create_topic(self, stem: str, partitions: int = 1) -> str:
        """Makes a topic whose name no other test has, and gives that name."""
        raise NotImplementedError

    def producer(self, **properties: Any) -> Producer:
        """Underscores in the names of properties stand for dots."""
        dotted = {name.replace("_", "."): value for name, value in properties.items()}
        return Producer({"bootstrap.servers": self.address, **_QUIET, **dotted})

    def send(
        self,
        topic: str,
        events: Iterable[Event],
        partition: int | None = None,
        producer: Producer | None = None,
    ) -> None:
        """Writes mappings as JSON and bytes as they are, to each partition in turn unless told."""
        producer = self.producer() if producer is None else producer
        count = len(producer.list_topics(topic, timeout=30).topics[topic].partitions)
        failures: list[KafkaError] = []

        def note(error: KafkaError | None, _: Message) -> None:
            if error:
                failures.append(error)

        for number, event in enumerate(events):
            value = event if isinstance(event, bytes) else json.dumps(event).encode()
            place = number % count if partition is None else partition
            producer.produce(topic, value, partition=place, on_delivery=note)
            if number % 50_000 == 49_999:
                producer.flush(60)
        assert producer.flush(60) == 0 and not failures, failures[:1]

    def consumer(self, group: str = "tests") -> Consumer:
        settings = {"group.id": group, "enable.auto.commit": False, "fetch.wait.max.ms": 10}
        return Consumer({"bootstrap.servers": self.address, **_QUIET, **settings})

    def read(self, topic: str, count: int) -> list[Message]:
        """The first `count` records of partition 0."""
        consumer = self.consumer()
        consumer.assign([TopicPartition(topic, 0, 0)])
        records: list[Message] = consumer.consume(count, timeout=60)
        consumer.close()
        return records


class EmbeddedBroker(Broker):
    """It has no transaction markers, security or admin calls, and keeps 5 MiB a partition."""

    def __init__(self) -> None:
        self._host = Producer({"test.mock.num.brokers": 1, **_QUIET})
        (node,) = self._host.list_topics(timeout=30).brokers.values()
        self.address = f"{node.host}:{node.port}"

    def create_topic(self, stem: str, partitions: int = 1) -> str:
        """Its topics always have four partitions."""
        name = f"{stem}-{uuid.uuid4().hex[:8]}"
        self._host.list_topics(name, timeout=30)
        return name


class ApacheKafka(Broker):
    """One node. `address` is open to all; `listeners` holds those that need credentials."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.server = Server(folder / "broker.log")
        self.port = free_port(5)
        self.address = f"127.0.0.1:{self.port}"
        self.listeners = {
            name: f"127.0.0.1:{self.port + 2 + place}"
            for place, name in enumerate(("TLS", "MUTUAL", "SASL"))
        }
        make_certificates(folder)
        (folder / "extra.properties").write_text(self._properties())

    def _properties(self) -> str:
        identity = self.folder / "server.pem"
        identity.write_text(
            "".join((self.folder / f"server.{x}").read_text() for x in ("key", "crt"))
        )
        addresses = {"PLAINTEXT": self.address, "CONTROLLER": f"127.0.0.1:{self.port + 1}"}
        listeners = ",".join(f"{k}://{v}" for k, v in (addresses | self.listeners).items())
        modules = "org.apache.kafka.common.security"
        return f"""
listeners={listeners}
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,TLS:SSL,MUTUAL:SSL,\\
  SASL:SASL_SSL
ssl.keystore.type=PEM
ssl.keystore.location={identity}
ssl.truststore.type=PEM
ssl.truststore.location={self.folder / "ca.crt"}
listener.name.mutual.ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256
listener.name.sasl.plain.sasl.jaas.config={modules}.plain.PlainLoginModule required \\
  user_{USER}="{PASSWORD}";
listener.name.sasl.scram-sha-256.sasl.jaas.config={modules}.scram.ScramLoginModule required;
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS;User:CN=client
auto.create.topics.enable=false
log.cleaner.backoff.ms=1000
log.message.timestamp.after.max.ms={2**63 - 1}
"""

    def start(self) -> None:
        """Starts it, with the data it had if it ran before."""
        self.server.spawn([SCRIPTS / "broker.sh", str(self.port), self.folder])
        self.server.wait_for(self._listens, "Kafka to listen", timeout=300)
        self.admin = AdminClient({"bootstrap.servers": self.address, **_QUIET})
        self.admin.list_topics(timeout=120)

    def stop(self) -> None:
        self.server.stop()

    def _listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def _wait_for_partitions(self, topic: str, count: int) -> None:
        def ready() -> bool:
            found = self.admin.list_topics(topic, timeout=30).topics[topic].partitions.values()
            return sum(partition.leader > 0 for partition in found) == count

        wait_for(ready, f"{topic} to have {count} partitions")

    def create_topic(self, stem: str, partitions: int = 1) -> str:
        name = f"{stem}-{uuid.uuid4().hex[:8]}"
        self.create_named_topic(name, partitions)
        return name

    def create_named_topic(
        self, name: str, partitions: int = 1, config: dict[str, str] | None = None
    ) -> None:
        self.admin.create_topics([NewTopic(name, partitions, 1, config=config or {})])[
            name
        ].result()
        self._wait_for_partitions(name, partitions)

    def delete_topic(self, name: str) -> None:
        self.admin.delete_topics([name])[name].result()
        self._wait_for_partitions(name, 0)

    def grow_topic(self, name: str, partitions: int) -> None:
        self.admin.create_partitions([NewPartitions(name, partitions)])[name].result()
        self._wait_for_partitions(name, partitions)

    def trim(self, topic: str, partition: int, before: int) -> None:
        """Drops the records before an offset, as retention does."""
        for done in self.admin.delete_records([TopicPartition(topic, partition, before)]).values():
            done.result()
