"""The parts that hindsight's dashboards are made of."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from grafana_foundation_sdk.builders import bargauge, dashboard, prometheus, stat, timeseries
from grafana_foundation_sdk.builders.common import ReduceDataOptions
from grafana_foundation_sdk.models.common import BigValueColorMode, BigValueTextMode, VizOrientation
from grafana_foundation_sdk.models.dashboard import (
    DashboardCursorSync,
    DashboardLinkType,
    DataSourceRef,
    DynamicConfigValue,
    FieldColorModeId,
    VariableOption,
    VariableRefresh,
    VariableSort,
)

DATA_SOURCE_UID = "hindsight-prometheus"
CHOSEN_SOURCE = DataSourceRef(type_val="prometheus", uid="${datasource}")

# Each variable's query, and the value that it starts with.
VARIABLES = {
    "monitor": ("label_values(hindsight_horizon_seconds, monitor)", ""),
    "model": ('label_values(hindsight_rows{monitor="$monitor"}, model)', "(acting)"),
    "window": ('label_values(hindsight_rows{monitor="$monitor"}, window)', "30d"),
    "slice": ('label_values(hindsight_slice_flag_rate{monitor="$monitor"}, slice)', ""),
}

Queries = Mapping[str, str]  # PromQL, by the legend of its series.
Panel = timeseries.Panel | bargauge.Panel | stat.Panel
P = TypeVar("P", timeseries.Panel, bargauge.Panel, stat.Panel)


def _fill(panel: P, title: str, reading: str, unit: str, queries: Queries) -> P:
    panel.title(title).description(reading).unit(unit).datasource(CHOSEN_SOURCE).height(8).span(12)
    for place, (legend, expression) in enumerate(queries.items()):
        query = prometheus.Dataquery().expr(expression).legend_format(legend)
        query.ref_id(chr(ord("A") + place))
        panel.with_target(query.range() if isinstance(panel, timeseries.Panel) else query.instant())
    return panel


def lines(title: str, reading: str, unit: str, queries: Queries) -> timeseries.Panel:
    """Series named `upper` and `lower` are drawn as a band."""
    panel = _fill(timeseries.Panel(), title, reading, unit, queries)
    if "upper" in queries:
        edge = [
            DynamicConfigValue("custom.lineWidth", 0),
            DynamicConfigValue("color", {"mode": "fixed", "fixedColor": "green"}),
        ]
        fill = [
            DynamicConfigValue("custom.fillBelowTo", "lower"),
            DynamicConfigValue("custom.fillOpacity", 15),
        ]
        panel.override_by_name("upper", edge + fill).override_by_name("lower", edge)
    return panel


def bars(title: str, reading: str, unit: str, queries: Queries) -> bargauge.Panel:
    panel = _fill(bargauge.Panel(), title, reading, unit, queries)
    panel.color_scheme(dashboard.FieldColor().mode(FieldColorModeId.FIXED).fixed_color("blue"))
    panel.reduce_options(ReduceDataOptions().calcs(["lastNotNull"]))
    return panel.orientation(VizOrientation.HORIZONTAL).min(0)


def figure(title: str, reading: str, unit: str, queries: Queries) -> stat.Panel:
    panel = _fill(stat.Panel(), title, reading, unit, queries).height(4).span(6)
    panel.reduce_options(ReduceDataOptions().calcs(["lastNotNull"]))
    return panel.color_mode(BigValueColorMode.NONE).text_mode(BigValueTextMode.VALUE_AND_NAME)


def _variable(name: str) -> dashboard.QueryVariable:
    query, first = VARIABLES[name]
    variable = dashboard.QueryVariable(name).query(query).datasource(CHOSEN_SOURCE)
    variable.refresh(VariableRefresh.ON_TIME_RANGE_CHANGED).sort(VariableSort.ALPHABETICAL_ASC)
    return variable.current(VariableOption(text=first, value=first))


def board(
    uid: str, title: str, variables: Sequence[str], panels: Sequence[Panel], since: str = "30d"
) -> dashboard.Dashboard:
    others = dashboard.DashboardLink("hindsight").type(DashboardLinkType.DASHBOARDS)
    source = dashboard.DatasourceVariable("datasource").type("prometheus")
    result = (
        dashboard.Dashboard(f"hindsight: {title}")
        .uid(f"hindsight-{uid}")
        .tags(["hindsight"])
        .time(f"now-{since}", "now")
        .refresh("1m")
        .tooltip(DashboardCursorSync.CROSSHAIR)
        .link(others.tags(["hindsight"]).include_vars(True))
        .with_variable(source.current(VariableOption(text=DATA_SOURCE_UID, value=DATA_SOURCE_UID)))
    )
    for name in variables:
        result.with_variable(_variable(name))
    for number, panel in enumerate(panels, start=1):
        result.with_panel(panel.id(number))
    return result
