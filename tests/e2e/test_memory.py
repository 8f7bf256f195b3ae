"""`memory` bounds the whole process."""

import itertools
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from fixtures_pipeline import days_ago

# Linux starts a child's peak at its parent's, so a small process stands between.
PRINT_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"""


def skip_under_a_sanitizer(binary):
    if re.search(rb"__[at]san_init", binary.read_bytes()):
        pytest.skip("a sanitizer's own memory dwarfs the budget")


def daemon_peak_mib(daemon):
    skip_under_a_sanitizer(daemon.binary)
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024


def test_a_report_larger_than_the_memory_budget_is_served_within_it(pipeline, serve):
    pipeline.monitor["windows"] = ["2d", "7d", "14d", "30d", "60d", "all"]
    pipeline.monitor["estimate"] = True
    event = {"ts": days_ago(1), "score": 0.9}
    pairs = itertools.product(range(12), range(100))
    pipeline.send(
        "predictions", [event | {"id": f"{m}/{c}", "model": m, "country": c} for m, c in pairs]
    )
    daemon = serve({**pipeline.config, "memory": "80MiB"})
    daemon.wait_until_ready()
    plain = daemon.get("/api/v1/report").body
    assert len(plain) > 40 << 20 and len(json.loads(plain)["monitors"][0]["views"]) == 13 * 101 * 24
    assert daemon_peak_mib(daemon) < 80


def test_many_monitors_read_a_backlog_within_it_and_count_it_once(pipeline, serve):
    skip_under_a_sanitizer(pipeline.hindsight.binary)
    pipeline.feed(25_000, oldest=16)
    pipeline.monitor["slices"] = []
    pipeline.config["monitors"] = [pipeline.monitor | {"name": f"m{i}"} for i in range(60)]
    daemon = serve({**pipeline.config, "memory": "128MiB"})
    daemon.wait_until_ready()
    pipeline.check(daemon, "m59")
    assert daemon_peak_mib(daemon) < 128


def test_too_little_for_the_index_of_panes_is_refused_with_a_figure_that_is_enough(pipeline, serve):
    pipeline.monitor["labels"]["horizon"] = "3650d"
    refused = serve({**pipeline.config, "memory": "96MiB"})
    assert refused.process.wait(60) == 2 and not refused.state_dir.exists()
    needed = int(re.search(r"to (\d+)MiB", refused.log)[1])
    assert serve({**pipeline.config, "memory": f"{needed - 1}MiB"}).process.wait(60) == 2
    serve({**pipeline.config, "memory": f"{needed}MiB"}).wait_until_ready()


def test_records_with_the_most_events_are_replayed_within_it(hindsight):
    skip_under_a_sanitizer(hindsight.binary)
    scores = [row / 100_003 for row in range(100_000)]
    records = hindsight.write("p.jsonl", [{"id": i, "predictions": scores} for i in range(5)])
    monitor = {
        "name": "m",
        "threshold": 0.5,
        "predictions": {"envelope": "kserve", "fields": {"time": None}},
        "labels": {"horizon": "1d", "silence": "unknown"},
    }
    config = hindsight.write("c.yaml", {"memory": "96MiB", "monitors": [monitor]})
    replay = [hindsight.binary, "replay", "--config", config, "--predictions", records]
    assert float(subprocess.check_output([sys.executable, "-S", "-c", PRINT_PEAK, *replay])) < 96
