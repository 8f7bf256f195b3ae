"""Writes the dashboards, and Grafana's copy of the Prometheus alerts, into a folder."""

import json
import sys
from pathlib import Path
from typing import Any

import dashboards
import yaml
from grafana_foundation_sdk.builders import alerting, expr, prometheus
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.alerting import RelativeTimeRange
from panels import DATA_SOURCE_UID

DEPLOY = Path(__file__).resolve().parents[2]


def plain(model: object) -> Any:
    return json.loads(JSONEncoder(sort_keys=True).encode(model))


def grafana_rule(rule: Any) -> Any:
    """As in Prometheus, every series that the query returns fires, and none is no alert."""
    query = prometheus.Dataquery().ref_id("A").expr(rule["expr"]).instant()
    returned = expr.TypeMath().ref_id("B").expression("is_number($A) || is_nan($A) || is_inf($A)")
    built = (
        alerting.Rule(rule["alert"])
        .uid(rule["alert"])
        .with_query(
            alerting.Query("A")
            .datasource_uid(DATA_SOURCE_UID)
            .relative_time_range(RelativeTimeRange(from_val=600, to=0))
            .model(query)
        )
        .with_query(alerting.Query("B").datasource_uid("__expr__").model(returned))
        .condition("B")
        .for_val(rule["for"])
        .no_data_state("OK")
        .exec_err_state("Error")
        .labels(rule["labels"])
        .annotations(rule["annotations"])
        .build()
    )
    # In a provisioning file the group says where its rules go.
    of_group = ("folderUID", "orgID", "ruleGroup")
    return {key: value for key, value in plain(built).items() if key not in of_group}


def grafana_alerts() -> str:
    source = yaml.safe_load((DEPLOY / "prometheus/alerts.yaml").read_text())
    groups = [
        {
            "name": group["name"],
            "folder": "hindsight",
            "interval": "1m",
            "rules": [grafana_rule(rule) for rule in group["rules"]],
        }
        for group in source["groups"]
    ]
    return json.dumps({"apiVersion": 1, "groups": groups}, indent=2)


def write_all(folder: Path) -> None:
    files = {"provisioning/alerting/hindsight.json": grafana_alerts()}
    for make in dashboards.ALL:
        built = make().build()
        files[f"dashboards/{built.uid}.json"] = json.dumps(plain(built), indent=2)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")


if __name__ == "__main__":
    write_all(Path(sys.argv[1]) if len(sys.argv) > 1 else DEPLOY / "grafana")
