"""Fixtures for the servers of end-to-end tests. Each stops what it started."""

import os
import warnings
from pathlib import Path

import pytest
from daemon_process import Daemon
from kafka_broker import ApacheKafka, EmbeddedBroker, can_fetch_kafka
from prometheus_server import Prometheus


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """Apache Kafka, shared by all tests, or the embedded broker where it cannot be had."""
    if not can_fetch_kafka():
        problem = "Apache Kafka cannot be fetched with Maven"
        if os.environ.get("HINDSIGHT_REQUIRE_KAFKA") == "1":
            pytest.fail(problem)
        warnings.warn(f"{problem}: testing on librdkafka's embedded broker", stacklevel=1)
        yield EmbeddedBroker()
        return
    kafka = ApacheKafka(tmp_path_factory.mktemp("kafka"))
    try:
        kafka.start()
        yield kafka
    finally:
        kafka.stop()


@pytest.fixture(scope="session")
def kafka(broker):
    """The same broker, for tests that only Apache Kafka can run."""
    if not isinstance(broker, ApacheKafka):
        pytest.skip("needs Apache Kafka")
    return broker


@pytest.fixture(scope="session")
def daemon_binary():
    root = Path(__file__).resolve().parents[2]
    return root / os.environ.get("HINDSIGHT_BINARY", "build/hindsight")


@pytest.fixture
def new_daemon(daemon_binary, tmp_path):
    """Makes daemons that are not yet started, each with a port and a folder of its own."""
    made = []

    def make():
        made.append(Daemon(daemon_binary, tmp_path / f"daemon-{len(made)}"))
        return made[-1]

    yield make
    for daemon in made:
        daemon.stop()


@pytest.fixture
def serve(new_daemon, broker):
    """serve(config) starts a daemon on `broker`. Its report() waits until all has been read."""

    def start(config):
        daemon = new_daemon()
        daemon.configure(
            {**config, "kafka": {"brokers": broker.address, **config.get("kafka", {})}}
        )
        daemon.start()
        return daemon

    return start


@pytest.fixture
def prometheus(tmp_path):
    """A Prometheus that is not yet started: call start(daemon.address)."""
    server = Prometheus(tmp_path / "prometheus")
    yield server
    server.stop()
