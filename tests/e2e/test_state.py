"""The state folder: import, backup, restore, config changes, damage, and replay's spill."""

import os
import re
import resource
import signal
import subprocess
import tarfile

import pytest
import saved_state
import yaml
from fixtures_pipeline import seconds_of, view_of
from processes import wait_for


class Site:
    """A pipeline's daemon, with the commands that work on its state."""

    def __init__(self, pipeline, daemon, hindsight):
        self.pipeline, self.daemon, self.hindsight = pipeline, daemon, hindsight
        pipeline.config["kafka"] = {"brokers": pipeline.broker.address}
        daemon.configure(pipeline.config)

    def run(self, *args, **options):
        self.daemon.configure(self.pipeline.config)
        return self.hindsight.run(*args, "--config", self.daemon.config_file, **options)

    def load(self, predictions=(), labels=(), **options):
        flags = []
        for kind, events in (("predictions", predictions), ("labels", labels)):
            if events:
                flags += [f"--{kind}", self.hindsight.write(f"past-{kind}.jsonl", events)]
        return self.run("import", *flags, **options)

    def info(self):
        return yaml.safe_load(self.run("state", "info").stdout)["monitors"]

    def report(self):
        """The first monitor's, from a daemon that runs just for that."""
        self.daemon.configure(self.pipeline.config)
        self.daemon.start()
        report = self.daemon.report()
        assert self.daemon.stop() == 0
        return report["monitors"][0] | {"as_of": report["as_of"]}

    def check_views(self, predictions, labels):
        served = self.report()
        monitor, as_of = self.pipeline.monitor, served["as_of"]
        replayed = self.hindsight.replay(monitor, predictions, labels, "--as-of", as_of)
        assert served["views"] == replayed["monitors"][0]["views"]
        return served

    def files(self):
        paths = self.daemon.state_dir.rglob("*")
        return {path: path.read_bytes() for path in paths if path.is_file()}


@pytest.fixture
def site(pipeline, new_daemon, hindsight):
    return Site(pipeline, new_daemon(), hindsight)


def many_rows(count, first_ms=1_700_000_000_000):
    rows = (f"r{n},{first_ms + 10 * n},0.{n * 7919 % 10_000:04},{n % 3}\n" for n in range(count))
    return "id,ts,score,country\n" + "".join(rows)


def some_labels(count, first_ms=1_700_000_000_000):
    rows = (f"r{n},{first_ms + 10 * n + 5},{n % 2}\n" for n in range(0, count, 7))
    return "id,ts,label\n" + "".join(rows)


def test_imported_history_and_its_overlap_with_the_topics_count_once(site, pipeline):
    predictions, labels = pipeline.make(600, oldest=60)
    week = predictions[-60]["ts"]
    pipeline.send("predictions", predictions[-60:])
    pipeline.send("labels", [label for label in labels if label["ts"] >= week])
    past_labels = [label for label in labels if label["ts"] < predictions[-20]["ts"]]
    assert "580 read, 0 duplicate" in site.load(predictions[:-20]).stdout
    site.load(labels=past_labels)
    served = site.check_views(predictions, labels)
    assert served["predictions"]["duplicate"] == 40
    assert view_of(served, "7d", "mature")["metrics"]["recall"]["value"] is not None


def test_import_adds_days_older_than_the_state_and_refuses_counted_ones(site, pipeline):
    site.report()
    older, newer = pipeline.make(200, 90, 70), pipeline.make(200, 40, 1)
    between = pipeline.make(200, 65, 45)
    for predictions, labels in (newer, older, between):
        site.load(predictions, labels)

    before = site.files()
    fresh = pipeline.make(50, 3, 1)[0]
    for events in ({"predictions": fresh + older[0]}, {"labels": older[1]}):
        assert "already counted" in site.load(**events, status=1).stderr
        assert site.files() == before
    site.check_views(*(a + b + c for a, b, c in zip(older, between, newer, strict=True)))


def test_old_rows_meet_their_labels_although_the_import_checkpoints(site, pipeline, hindsight):
    site.report()
    pipeline.config["memory"] = "80MiB"
    count = 400_000
    files = ["--predictions", hindsight.write("p.csv", many_rows(count))]
    files += ["--labels", hindsight.write("l.csv", some_labels(count))]
    assert "0 late and 0 unmatched" in site.run("import", *files).stdout
    (monitor,) = site.info()
    assert (monitor["predictions"]["read"], monitor["rows_on_disk"]) == (count, 0)


def test_labels_imported_later_close_the_gap_of_a_trimmed_topic(kafka, site, pipeline):
    predictions, labels = pipeline.make(300)
    pipeline.send("predictions", predictions)
    pipeline.send("labels", labels, partition=0)
    kafka.trim(pipeline.topics["labels"], 0, len(labels) // 2)
    assert view_of(site.report())["unlabelled"] > 0
    site.load(predictions, labels)
    assert view_of(site.report())["unlabelled"] == 0


def test_a_failed_import_leaves_the_state_as_it_was(site, pipeline):
    site.load(*pipeline.make(100))
    before = site.files()
    assert (
        "no column" in site.load(pipeline.make(100)[0], "not,a\nlabel,file\n", status=None).stderr
    )

    def small_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    stderr = site.load(*pipeline.make(3000), status=1, preexec_fn=small_files).stderr
    assert "File too large" in stderr
    assert site.files() == before


def test_a_backup_taken_while_serving_restores_and_catches_up(site, pipeline, tmp_path):
    pipeline.feed(300)
    site.report()
    site.daemon.start()
    site.daemon.wait_until_ready()
    assert "in use" in site.load(*pipeline.make(1), status=1).stderr
    saved = yaml.safe_load(site.run("state", "backup", "backup").stdout)
    assert saved["monitors"][0]["predictions"]["read"] == 300
    assert "already holds" in site.run("state", "backup", "backup", status=1).stderr
    pipeline.feed(200)
    site.daemon.report()
    site.daemon.stop()

    assert "already holds" in site.run("state", "restore", "backup", status=1).stderr
    site.daemon.state_dir.rename(tmp_path / "lost")
    assert "holds no state" in site.run("state", "restore", "absent", status=1).stderr
    site.run("state", "restore", "backup")
    site.daemon.start()
    pipeline.check(site.daemon)


def test_damage_stops_every_command_and_names_the_way_out(site, pipeline, tmp_path):
    site.load(*pipeline.make(2000))
    site.run("state", "info", "--verify")
    for path, whole in site.files().items():
        if path.suffix != ".sst":
            continue
        middle = len(whole) // 2
        path.write_bytes(whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :])
        assert "is damaged" in site.run("state", "info", "--verify", status=1).stderr
        assert "is damaged" in site.run("state", "backup", "backup", status=1).stderr
        assert not (tmp_path / "backup/hindsight.db").exists()
        path.write_bytes(whole)
    (site.daemon.state_dir / "hindsight.db/CURRENT").unlink()
    assert "state restore" in site.run("serve", status=1).stderr


def test_config_changes_keep_all_state_and_say_from_when_they_hold(site, pipeline):
    monitor = pipeline.monitor
    monitor |= {"slices": [], "windows": ["all"]}
    pipeline.feed(300, 9, 5)
    before = view_of(site.report())
    monitor |= {"threshold": 0.9, "slices": ["country"], "features": {"country": "categorical"}}
    monitor |= {"windows": ["24h", "30d", "all"], "labels": monitor["labels"] | {"horizon": "20d"}}
    pipeline.feed(100, 4, 1)
    after = site.report()

    sent = pipeline.sent["predictions"]
    flagged = before["tp"] + before["fp"] + sum(event["score"] >= 0.9 for event in sent[300:])
    view = view_of(after, "30d")
    assert (view["rows"], view["tp"] + view["fp"]) == (400, flagged)
    changed = {change["key"] for change in after["config_changes"]}
    assert changed - {"windows.24h"} == {
        "threshold",
        "slices.country",
        "features.country",
        "labels.horizon",
    }
    since = after["config_changes"][0]["complete_from"]
    assert seconds_of(since) * 1000 == pytest.approx(sent[299]["ts"] + 1, abs=0.01)
    notes = [f"labels.horizon was 10d until {since}.", f"threshold was 0.5 until {since}."]
    assert view["notes"] == notes
    sliced = next(view for view in after["views"] if view["slice"] and view["window"] == "30d")
    assert f"slices.country is complete only from {since}." in sliced["notes"]
    assert "notes" not in view_of(after, "24h")

    for threshold in (0.7, 0.8):  # No row is read under the first.
        monitor["threshold"] = threshold
        changes = site.report()["config_changes"]
    assert [change["was"] for change in changes if change["key"] == "threshold"] == ["0.5", "0.9"]

    monitor |= {"slices": [], "features": {}, "windows": ["all"]}
    assert view_of(site.report())["rows"] == 400


@pytest.mark.parametrize("key, value", [("kind", "raw"), ("direction", "lower")])
def test_a_change_that_cannot_be_honoured_names_its_key(site, pipeline, key, value):
    site.load(*pipeline.make(100))
    before = site.files()
    pipeline.monitor["score"] = {key: value}
    assert f"score.{key}" in site.run("serve", status=2).stderr
    assert site.files() == before
    assert site.daemon.state_dir.stat().st_mode & 0o777 == 0o700


def test_too_little_memory_is_refused_with_a_figure_that_is_enough(site, pipeline):
    pipeline.config["memory"] = "32MiB"
    needed = int(re.search(r"to (\d+)MiB", site.load(*pipeline.make(10), status=2).stderr)[1])
    assert not site.daemon.state_dir.exists()
    pipeline.config["memory"] = f"{needed - 1}MiB"
    site.load(*pipeline.make(10), status=2)
    pipeline.config["memory"] = f"{needed}MiB"
    site.load(*pipeline.make(10))


@pytest.mark.parametrize("fixture", sorted(saved_state.FIXTURES.glob("*.tar.gz")), ids=str)
def test_a_saved_state_still_opens(fixture, broker, new_daemon, hindsight):
    daemon = new_daemon()
    with tarfile.open(fixture) as archive:
        archive.extractall(daemon.state_dir)
    daemon.configure(saved_state.config_on(broker))
    events = saved_state.PREDICTIONS, saved_state.LABELS
    files = ["--predictions", hindsight.write("p.jsonl", events[0])]
    files += ["--labels", hindsight.write("l.jsonl", events[1])]
    again = hindsight.run("import", "--config", daemon.config_file, *files).stdout
    assert all(f"{len(each)} read, {len(each)} duplicate" in again for each in events)

    daemon.spawn([daemon.binary, "serve", "--config", daemon.config_file, "--accept-new-cluster"])
    served = daemon.report()
    replayed = hindsight.replay(saved_state.MONITOR, *events, "--as-of", served["as_of"])
    for part in ("views", "comparisons", "drift"):
        assert served["monitors"][0][part] == replayed["monitors"][0][part]


class TestSpill:
    ROWS = 400_000

    @pytest.fixture
    def replay(self, hindsight, tmp_path):
        def command(memory, *files):
            monitor = {"name": "m", "threshold": 0.5, "slices": ["country"]}
            monitor["labels"] = {"horizon": "1d", "silence": "unknown"}
            config = hindsight.write("c.yaml", {"memory": memory, "monitors": [monitor]})
            return ["replay", "--config", config, "--format", "json", *files]

        return command

    @pytest.fixture
    def spill(self, tmp_path, monkeypatch):
        (tmp_path / "spill").mkdir()
        monkeypatch.setenv("TMPDIR", str(tmp_path / "spill"))
        return tmp_path / "spill"

    def test_it_changes_no_figure_and_is_only_for_what_does_not_fit(self, replay, hindsight, spill):
        files = ["--predictions", hindsight.write("p.csv", many_rows(self.ROWS))]
        files += ["--labels", hindsight.write("l.csv", some_labels(self.ROWS))]
        spilled = hindsight.run(*replay("80MiB", *files)).stdout
        spill.rmdir()
        assert hindsight.run(*replay("1GiB", *files)).stdout == spilled
        assert "TMPDIR" in hindsight.run(*replay("80MiB", *files), status=1).stderr

    @pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
    def test_its_folder_does_not_outlast_a_signal(self, replay, hindsight, spill, number):
        command = replay("80MiB", "--predictions", "-")
        with subprocess.Popen([hindsight.binary, *command], stdin=subprocess.PIPE) as process:
            process.stdin.write(many_rows(self.ROWS).encode())
            process.stdin.flush()
            wait_for(lambda: any(files for _, _, files in os.walk(spill)), "it to spill")
            process.send_signal(number)
            assert process.wait() == -number
        if number == signal.SIGKILL:
            hindsight.run(*command, input=many_rows(self.ROWS))
        assert not any(spill.iterdir())
