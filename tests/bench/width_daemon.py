"""The parts of bench_width.py that run the daemon, on Apache Kafka."""

import gzip
import json
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from costs import BINARY, peak_mib
from daemon_process import Daemon
from kafka_broker import ApacheKafka
from playwright.sync_api import sync_playwright
from width_shapes import PAYMENTS_A_DAY, SHAPES, Shape, Streams, heading, row

GZIP = {"Accept-Encoding": "gzip"}  # As Prometheus asks.
LOAD_SECONDS = 20


@contextmanager
def broker(streams: Streams) -> Iterator[ApacheKafka]:
    kafka = ApacheKafka(Path(tempfile.mkdtemp(dir=streams.folder)))
    try:
        kafka.start()
        yield kafka
    finally:
        kafka.stop()
        shutil.rmtree(kafka.folder)


@contextmanager
def serving(kafka: ApacheKafka, config: dict[str, Any]) -> Iterator[Daemon]:
    """A daemon that has caught up."""
    daemon = Daemon(BINARY, Path(tempfile.mkdtemp(dir=kafka.folder)))
    daemon.configure({"kafka": {"brokers": kafka.address}, **config})
    try:
        daemon.start()
        daemon.wait_for(lambda: daemon.get("/readyz").status == 200, "it to be ready", 600)
        yield daemon
    finally:
        daemon.stop()


def timed(daemon: Daemon, path: str, headers: dict[str, str] | None = None) -> tuple[float, bytes]:
    started = time.monotonic()
    answer = daemon.get(path, headers)
    assert answer.status in (200, 422), (path, answer.status, answer.body[:300])
    return time.monotonic() - started, answer.body


def events_read(scrape: bytes, stream: str) -> int:
    series = rb'^hindsight_events_read_total\{monitor="m0",stream="%s"\} (\S+)' % stream.encode()
    found = re.search(series, scrape, re.MULTILINE)
    return int(float(found[1])) if found else 0


def serve_shape(kafka: ApacheKafka, shape: Shape, folder: Path) -> None:
    topics = (kafka.create_topic("predictions", 3), kafka.create_topic("labels", 3))

    def send(stream: str) -> int:
        lines = (folder / f"{stream}.jsonl").read_bytes().splitlines()
        producer = kafka.producer(compression_type="lz4", linger_ms=50)
        kafka.send(topics[stream == "labels"], lines, producer=producer)
        return len(lines)

    first, second = ("labels", "predictions")[:: 1 if shape.labels_first else -1]
    send(first)
    memory = shape.tight_mib
    with serving(kafka, shape.config(topics) | {"memory": f"{memory}MiB"}) as daemon:
        count = send(second)
        daemon.wait_for(lambda: events_read(daemon.get("/metrics").body, second) == count, "it all")
        cpu, reading_peak = daemon.cpu_seconds(), peak_mib(daemon.process.pid)
        scrape = statistics.median(timed(daemon, "/metrics", GZIP)[0] for _ in range(5))
        _, report = timed(daemon, "/api/v1/report")
        row(
            shape.title,
            f"{cpu:.1f} s",
            f"{scrape * 1000:.0f} ms",
            f"{daemon.cpu_seconds() - cpu:.1f} s, {len(report) / 1e6:.0f} MB",
            f"{reading_peak:.0f}, then {peak_mib(daemon.process.pid):.0f} of {memory}",
        )
    for topic in topics:
        kafka.delete_topic(topic)


def serve_shapes(streams: Streams) -> None:
    heading("The daemon, ten times the usual", "CPU to read", "Scrape", "CPU to report", "Peak MiB")
    with broker(streams) as kafka:
        for shape in streams.shapes:
            serve_shape(kafka, shape, streams.shaped(shape, 10 * shape.usual))


def median_cost(daemon: Daemon, action: Callable[[], float]) -> str:
    """`action` gives its own wall time."""
    clock = ~daemon.process.pid << 3 | 2  # What clock_getcpuclockid gives on Linux.
    before = time.clock_gettime(clock)
    wall = statistics.median(action() for _ in range(3))
    return f"{(time.clock_gettime(clock) - before) / 3 * 1000:.0f} ({wall * 1000:.0f})"


def time_paths(daemon: Daemon) -> dict[str, str]:
    def ask(path: str) -> float:
        return timed(daemon, path)[0]

    paths = ["/metrics", "/api/v1/report?slices=false"]
    paths += json.loads(daemon.get("/api/v1/openapi.json").body)["paths"]
    return {f"`{path}`": median_cost(daemon, partial(ask, path)) for path in paths}


def time_page(daemon: Daemon) -> dict[str, str]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def draw(tab: str) -> float:
            page.goto("about:blank")
            page.goto(f"{daemon.url}#tab={tab}")
            page.wait_for_selector("main[aria-busy=false]")
            return float(page.evaluate("performance.now()")) / 1000

        return {
            f"The page, drawn: {tab}": median_cost(daemon, partial(draw, tab))
            for tab in ("trend", "labels", "matrix", "slices")
        }


def time_endpoints(streams: Streams) -> None:
    columns = []
    with broker(streams) as kafka:
        for topic in ("predictions", "reviews", "chargebacks"):
            kafka.create_named_topic(topic)
        for folder in map(streams.payments, PAYMENTS_A_DAY):
            streams.imported(folder)
            with serving(kafka, yaml.safe_load((folder / "config.yaml").read_text())) as daemon:
                columns.append(time_paths(daemon) | time_page(daemon))
    heading("Endpoint: the daemon's CPU ms (wall ms)", "Small", "Usual", "Ten times")
    for title in columns[0]:
        row(title, *(column[title] for column in columns))


def watch(daemon: Daemon, sender: subprocess.Popen[bytes]) -> Iterator[tuple[float, float, int]]:
    """For each scrape: when it ended, how long it took, and the predictions that it showed."""
    while sender.poll() is None:
        seconds, body = timed(daemon, "/metrics", GZIP)
        yield time.monotonic(), seconds, events_read(gzip.decompress(body), "predictions")
        time.sleep(0.04)


def time_under_load(streams: Streams) -> None:
    """Peak load is the pace at which it reads a backlog."""
    backlog, plain = 3_000_000, SHAPES["plain"]
    heading("The daemon, plain shape", "")
    with broker(streams) as kafka:
        topics = (kafka.create_topic("predictions", 6), kafka.create_topic("labels", 3))
        with serving(kafka, plain.config(topics)) as daemon:
            time.sleep(3)
            before = daemon.cpu_seconds()
            time.sleep(15)
            share = (daemon.cpu_seconds() - before) / 15
            row("Idle", f"{share:.2%} of a core, {peak_mib(daemon.process.pid):.0f} MiB")

        send: list[str | Path] = [BINARY.with_name("send_paced"), kafka.address, *topics]
        subprocess.run([*send, "inf", str(backlog)], check=True, stdout=subprocess.DEVNULL)
        started = time.monotonic()
        with serving(kafka, plain.config(topics)) as daemon:
            rate = backlog / (time.monotonic() - started) / 2
            send += [str(rate), str(int(rate * LOAD_SECONDS))]
            with (kafka.folder / "sent").open("w+") as log:
                scrapes = list(watch(daemon, subprocess.Popen(send, stdout=log)))
                log.seek(0)
                sent_at = [float(line) for line in log]
    sent = 1000 * len(sent_at) / (sent_at[-1] - sent_at[0])
    row("Peak load", f"{2 * rate:,.0f} predictions a second; then {sent:,.0f} were sent")
    late = statistics.quantiles((scrape[1] for scrape in scrapes), n=100, method="inclusive")[98]
    row(f"A scrape, 99th percentile of {len(scrapes)}", f"{late * 1000:.0f} ms")
    ages = [
        max(0, when - sent_at[min((shown - backlog) // 1000, len(sent_at) - 1)])
        for when, _, shown in scrapes
    ]
    figures = f"median {statistics.median(ages):.2f} s, at most {max(ages):.2f} s"
    row("Age of the oldest event that a scrape lacked", figures)
