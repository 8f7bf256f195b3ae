"""The dashboards in deploy/. Their source is type-checked against Grafana's SDK by `./run lint`."""

import json
import re
import subprocess
import sys
from pathlib import Path
from string import Template

GRAFANA = Path(__file__).resolve().parents[2] / "deploy/grafana"
DASHBOARDS = [json.loads(path.read_text()) for path in sorted(GRAFANA.glob("dashboards/*.json"))]


def test_generated_files_are_current(tmp_path):
    subprocess.run([sys.executable, GRAFANA / "source/generate.py", tmp_path], check=True)
    made = {path.relative_to(tmp_path): path.read_text() for path in tmp_path.rglob("*.json")}
    assert made == {path.relative_to(GRAFANA): path.read_text() for path in GRAFANA.rglob("*.json")}


def test_every_panel_has_a_unit_and_says_how_to_read_it():
    assert len(DASHBOARDS) == 5
    for panel in (panel for dashboard in DASHBOARDS for panel in dashboard["panels"]):
        assert panel["fieldConfig"]["defaults"]["unit"], panel["title"]
        assert panel["description"].endswith("."), panel["title"]
        assert panel["gridPos"]["x"] + panel["gridPos"]["w"] <= 24, panel["title"]


def first_choices(dashboard, prometheus):
    """Each variable's value when the dashboard opens."""
    chosen = {"__rate_interval": "1m"}
    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            query = Template(variable["query"]).substitute(chosen)
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", query).groups()
            values = sorted({found["metric"][label] for found in prometheus.query(series)})
            chosen[variable["name"]] = variable["current"]["value"] or values[0]
            assert chosen[variable["name"]] in values
    return chosen


def test_every_query_has_one_answer_on_the_demo(new_daemon, prometheus):
    demo = new_daemon()
    demo.start_demo()
    demo.wait_until_ready()
    twice = [{"targets": [demo.address], "labels": {"instance": name}} for name in "ab"]
    prometheus.start(demo.address, job={"static_configs": twice})
    prometheus.value("count(count by (instance) (count_over_time(hindsight_drifted[1m]) > 1)) == 2")

    empty = []
    for dashboard in DASHBOARDS:
        chosen = first_choices(dashboard, prometheus)
        for target in (target for panel in dashboard["panels"] for target in panel["targets"]):
            query = Template(target["expr"]).substitute(chosen)
            found = prometheus.query(query)
            if not found:
                empty.append(query)
            in_legend = set(re.findall(r"{{(\w+)}}", target["legendFormat"]))
            assert all(series["metric"].keys() == in_legend for series in found), query
    assert empty == []
