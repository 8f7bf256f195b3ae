"""SIGHUP."""

import copy

import pytest
from fixtures_pipeline import view_of


@pytest.fixture
def daemon(pipeline, serve):
    pipeline.config["kafka"] = {"brokers": pipeline.broker.address}
    pipeline.feed(300)
    daemon = serve(pipeline.config)
    daemon.wait_until_ready()
    return daemon


def test_a_new_monitor_reads_from_the_beginning_and_the_old_one_nothing_twice(pipeline, daemon):
    pipeline.config["monitors"].insert(0, {**pipeline.monitor, "name": "new", "threshold": 0.8})
    assert daemon.reload(pipeline.config)
    pipeline.feed(100)
    pipeline.check(daemon, "new")
    pipeline.check(daemon, "m")


def test_a_monitor_that_comes_back_goes_on_where_it_stopped(pipeline, daemon):
    assert daemon.reload({**pipeline.config, "monitors": [{**pipeline.monitor, "name": "other"}]})
    pipeline.feed(100)
    assert [monitor["name"] for monitor in daemon.report()["monitors"]] == ["other"]
    assert daemon.metric("hindsight_confusion", monitor="m") is None
    assert daemon.reload(pipeline.config)
    pipeline.check(daemon)


def test_a_new_label_source_reads_its_topic_from_the_beginning(pipeline, daemon):
    before = view_of(daemon.report()["monitors"][0])
    labelled = {label["id"] for label in pipeline.sent["labels"]}
    silent = [event for event in pipeline.sent["predictions"] if event["id"] not in labelled]
    disputes = pipeline.broker.create_topic("disputes")
    pipeline.broker.send(disputes, [{"id": e["id"], "ts": e["ts"], "label": 1} for e in silent])
    pipeline.monitor["labels"]["sources"] = {"default": {}, "dispute": {"topic": disputes}}
    assert daemon.reload(pipeline.config)
    (monitor,) = daemon.report()["monitors"]
    after = view_of(monitor)
    assert after["tp"] + after["fn"] == before["tp"] + before["fn"] + len(silent)
    assert monitor["labels"]["duplicate"] == 0


def test_a_new_threshold_applies_to_new_rows(pipeline, daemon):
    flagged = sum(event["score"] >= 0.5 for event in pipeline.sent["predictions"])
    pipeline.monitor["threshold"] = 0.9
    assert daemon.reload(pipeline.config)
    pipeline.feed(100)
    flagged += sum(event["score"] >= 0.9 for event in pipeline.sent["predictions"][300:])
    view = view_of(daemon.report()["monitors"][0])
    assert (view["rows"], view["tp"] + view["fp"]) == (400, flagged)


def test_a_monitor_that_cannot_catch_up_leaves_the_others_in_the_scrape(kafka, pipeline, daemon):
    stuck = {**pipeline.monitor, "name": "stuck", "predictions": {"topic": "absent"}}
    assert daemon.reload({**pipeline.config, "monitors": [pipeline.monitor, stuck]})
    daemon.wait_for_log("'absent' does not exist")
    assert daemon.get("/readyz").status == 503
    assert daemon.metric("hindsight_recall", monitor="m") is not None
    assert daemon.metric("hindsight_confusion", monitor="stuck") is None

    assert daemon.stop() == 0
    pipeline.feed(100)
    daemon.start()
    of_m = {"monitor": "m", "model": "(acting)", "window": "all", "basis": "observed"}
    daemon.wait_for_metric("hindsight_confusion", 400, **of_m)
    assert daemon.metric("hindsight_confusion", monitor="stuck") is None


def test_a_bad_file_leaves_the_running_config_in_force(pipeline, daemon):
    raw = copy.deepcopy(pipeline.monitor) | {"score": {"kind": "raw"}}
    for change, named in [
        ({"monitors": [pipeline.monitor | {"treshold": 1}]}, "treshold"),
        ({"monitors": [raw]}, "score"),
        ({"memory": "2GiB"}, "memory"),
        ({"kafka": pipeline.config["kafka"] | {"properties": {"no.such": "1"}}}, "no.such"),
    ]:
        assert not daemon.reload(pipeline.config | change)
        assert named in daemon.log.rpartition("config not reloaded")[2]
    assert daemon.metric("hindsight_config_reload_ok") == 0
    pipeline.feed(100)
    pipeline.check(daemon)
    assert daemon.reload(pipeline.config)
    assert daemon.metric("hindsight_config_reload_ok") == 1
