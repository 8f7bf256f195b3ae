"""TLS, SASL and ACLs on Apache Kafka."""

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)
from kafka_broker import PASSWORD, USER


def allow_reading(kafka, topics):
    rule = (f"User:{USER}", "*", AclOperation.READ, AclPermissionType.ALLOW)
    acls = [AclBinding(ResourceType.TOPIC, t, ResourcePatternType.LITERAL, *rule) for t in topics]
    for done in kafka.admin.create_acls(acls).values():
        done.result()


def sasl(mechanism, password="${file:password}"):
    return {
        "security.protocol": "sasl_ssl",
        "sasl.mechanism": mechanism,
        "sasl.username": USER,
        "sasl.password": password,
    }


@pytest.fixture
def connect(kafka, pipeline, new_daemon):
    pipeline.feed(50)

    def start(listener, properties):
        daemon = new_daemon()
        (daemon.config_file.parent / "password").write_text(PASSWORD + "\n")
        daemon.environment["WRONG"] = "not-the-password"
        trust = {"security.protocol": "ssl", "ssl.ca.location": str(kafka.folder / "ca.crt")}
        client = {"brokers": kafka.listeners[listener], "properties": trust | properties}
        daemon.configure({**pipeline.config, "kafka": client})
        daemon.start()
        return daemon

    return start


def test_tls_and_mutual_tls(kafka, pipeline, connect):
    identity = {
        "ssl.certificate.location": str(kafka.folder / "client.crt"),
        "ssl.key.location": str(kafka.folder / "client.key"),
    }
    for daemon in (connect("TLS", {}), connect("MUTUAL", identity)):
        pipeline.check(daemon)


def test_a_failed_handshake_is_named(kafka, connect):
    untrusting = connect("TLS", {"ssl.ca.location": str(kafka.folder / "client.crt")})
    anonymous = connect("MUTUAL", {})
    mistaken = connect("SASL", sasl("PLAIN", "${WRONG}"))
    untrusting.wait_for_log("certificate verify failed")
    anonymous.wait_for_log("cannot reach Kafka")
    mistaken.wait_for_log("Invalid username or password")
    assert "not-the-password" not in mistaken.log
    assert {daemon.get("/readyz").status for daemon in (untrusting, anonymous, mistaken)} == {503}


def test_sasl_plain_needs_only_read_on_the_topics(kafka, pipeline, connect):
    daemon = connect("SASL", sasl("PLAIN"))
    daemon.wait_for_log("Kafka denies access to the topic")
    allow_reading(kafka, pipeline.topics.values())
    pipeline.check(daemon)
    assert daemon.reload()
    assert PASSWORD not in daemon.log + daemon.get("/api/v1/report").text
    assert daemon.stop() == 0


def test_scram_works_or_the_log_says_which_librdkafka_it_takes(kafka, pipeline, connect):
    info = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096)
    user = UserScramCredentialUpsertion(USER, info, PASSWORD.encode())
    kafka.admin.alter_user_scram_credentials([user])[USER].result()
    allow_reading(kafka, pipeline.topics.values())
    daemon = connect("SASL", sasl("SCRAM-SHA-256"))
    if daemon.librdkafka_version() >= (2, 6, 1):
        pipeline.check(daemon)
    else:
        daemon.wait_for_log("Kafka 4 refuses SCRAM from librdkafka before 2.6.1")


@pytest.mark.parametrize(
    "name", ["sasl.pasword", "security.protocol", "isolation.level", "fetch.wait.max.ms"]
)
def test_a_bad_property_is_refused_without_its_value(hindsight, new_daemon, name):
    daemon = new_daemon()
    monitor = {"name": "m", "labels": {"horizon": "1d", "silence": "unknown"}, "threshold": 0.5}
    client = {"brokers": daemon.address, "properties": {name: PASSWORD}}
    daemon.configure({"kafka": client, "monitors": [monitor]})
    refused = hindsight.run("serve", "--config", daemon.config_file, status=2)
    assert name in refused.stderr and PASSWORD not in refused.stderr
