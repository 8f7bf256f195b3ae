"""Who may see what over HTTP, and that no client holds up a scrape."""

import base64
import contextlib
import gzip
import socket
import ssl

import pytest
from certificates import make_certificates
from processes import fetch

PATHS = ["/healthz", "/readyz", "/metrics", "/api/v1/report", "/"]


def statuses(daemon, headers=None):
    return [daemon.get(path, headers).status for path in PATHS]


def basic(login):
    return {"Authorization": "Basic " + base64.b64encode(login.encode()).decode()}


def connect(daemon):
    host, port = daemon.address.split(":")
    return socket.create_connection((host, int(port)), timeout=20)


@pytest.fixture
def listen(pipeline, new_daemon):
    pipeline.config["kafka"] = {"brokers": pipeline.broker.address}
    pipeline.feed(50)

    def start(host="127.0.0.1", **http):
        daemon = new_daemon()
        pipeline.config["listen"] = daemon.address.replace("127.0.0.1", host)
        daemon.configure(pipeline.config | ({"http": http} if http else {}))
        daemon.start()
        daemon.wait_for_log("caught up and ready")
        return daemon

    return start


def test_loopback_is_open_but_not_under_another_sites_name(listen):
    daemon = listen()
    assert statuses(daemon) == statuses(daemon, {"Host": "localhost:1"}) == [200] * 5
    assert statuses(daemon, {"Host": "site.example"}) == [200, 200, 403, 403, 403]
    assert daemon.get("/nothing").status == 404
    assert fetch(daemon.url + "/metrics", method="POST").status == 405

    head = fetch(daemon.url + "/metrics", method="HEAD")
    assert head.body == b"" and head.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    packed = daemon.get("/metrics", {"Accept-Encoding": "br, gzip;q=0.5"})
    assert b"hindsight_ready 1" in gzip.decompress(packed.body)
    assert daemon.get("/api/v1/report?model=%28acting%29&window=7d").status == 200


def test_beyond_loopback_only_metrics_and_probes_are_open_until_told(pipeline, listen):
    # Only this machine can reach the IPv6 spelling of 127.0.0.1, but it does not count as loopback.
    try:
        with socket.socket(socket.AF_INET6) as probe:
            probe.bind(("::ffff:127.0.0.1", 0))
    except OSError:
        pytest.skip("needs IPv6 sockets")
    daemon = listen("[::ffff:127.0.0.1]")
    assert statuses(daemon) == [200, 200, 200, 403, 403]
    assert "expose_without_authentication" in daemon.get("/").text
    assert daemon.reload(pipeline.config | {"http": {"expose_without_authentication": True}})
    assert statuses(daemon) == [200] * 5


def test_credentials_guard_all_but_the_probes_and_change_on_reload(pipeline, listen):
    refused = [200, 200, 401, 401, 401]
    daemon = listen(token="first-secret")
    assert statuses(daemon) == statuses(daemon, {"Authorization": "Bearer first"}) == refused
    assert statuses(daemon, basic(":")) == refused
    assert statuses(daemon, {"Authorization": "Bearer first-secret"}) == [200] * 5
    assert statuses(daemon, basic("anyone:first-secret")) == [200] * 5

    assert daemon.reload(pipeline.config | {"http": {"username": "ops", "password": "a:b"}})
    assert statuses(daemon, basic("ops:a:b")) == [200] * 5
    for wrong in (basic("dev:a:b"), basic("ops:first-secret"), {"Authorization": "Bearer "}):
        assert statuses(daemon, wrong) == refused
    assert "first-secret" not in daemon.log


def test_prometheus_scrapes_over_tls_with_a_token(pipeline, listen, prometheus, tmp_path):
    make_certificates(tmp_path)
    tls = {
        "certificate_file": str(tmp_path / "server.crt"),
        "key_file": str(tmp_path / "server.key"),
    }
    daemon = listen(token="secret", **tls)
    job = {
        "scheme": "https",
        "tls_config": {"ca_file": str(tmp_path / "ca.crt")},
        "authorization": {"credentials": "secret"},
    }
    prometheus.start(daemon.address, job=job)
    assert prometheus.value("hindsight_ready") == 1
    assert daemon.get("/healthz").status == 0

    assert not daemon.reload(
        pipeline.config | {"http": tls | {"key_file": str(tmp_path / "ca.key")}}
    )
    assert "http.key_file" in daemon.log
    make_certificates(tmp_path)
    assert daemon.reload(pipeline.config | {"http": tls})
    renewed = ssl.create_default_context(cafile=tmp_path / "ca.crt")
    assert fetch(f"https://{daemon.address}/metrics", tls=renewed).status == 200


def test_idle_slow_and_greedy_clients_do_not_starve_a_scrape(listen):
    daemon = listen()
    habits = [b"", b"GET /metrics HTTP/1.1\r\nX: ", b"GET /api/v1/report HTTP/1.1\r\n\r\n" * 2]
    with contextlib.ExitStack() as clients:
        for number in range(300):
            clients.enter_context(connect(daemon)).sendall(habits[number % 3])
        with connect(daemon) as scraper:  # Its timeout is shorter than the server's for the others.
            scraper.sendall(b"GET /metrics HTTP/1.1\r\nConnection: close\r\n\r\n")
            assert b"hindsight_ready 1" in scraper.makefile("rb").read()


def test_oversized_and_malformed_requests_are_refused(listen):
    daemon = listen()
    for request, status in [
        (b"GET /" + b"a" * 100_000 + b" HTTP/1.1\r\n\r\n", b"431"),
        (b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 20_000 + b"\r\n", b"431"),
        (b"GET / HTTP/1.1\r\nContent-Length: 9999999999\r\n\r\n", b"413"),
        (b"GET / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nffffffff\r\n", b"413"),
        (b"\x00 nonsense\r\n\r\n", b"400"),
    ]:
        with connect(daemon) as client:
            client.sendall(request)
            assert client.makefile("rb").readline().split()[1] == status
    assert statuses(daemon) == [200] * 5
