"""The HTTP API, against its own OpenAPI description."""

import json

import jsonschema
import openapi_spec_validator
import pytest


@pytest.fixture
def api(pipeline, serve):
    pipeline.monitor["estimate"] = True
    pipeline.feed(3000, oldest=16)
    daemon = serve(pipeline.config)
    daemon.report()

    def ask(path, status=200):
        answer = daemon.get(path if path.startswith("/") else f"/api/v1/{path}")
        assert answer.status == status, answer.text
        return json.loads(answer.body)

    return ask


def test_every_endpoint_answers_as_described(api):
    description = api("openapi.json")
    openapi_spec_validator.validate(description)
    assert len(description["paths"]) > 10
    for path, item in description["paths"].items():
        responses = item["get"]["responses"]
        for query, status in (("", 200), ("?colour=red", 400)):
            schema = responses[str(status)]["content"]["application/json"]["schema"]
            jsonschema.validate(
                api(path + query, status), {**schema, "components": description["components"]}
            )


def undescribed(value, schema, named):
    """The paths of the members that the schema does not mention."""
    parts = [schema]
    for part in parts:
        parts += part.get("allOf", [])
        parts += [named[part["$ref"].rpartition("/")[2]]] if "$ref" in part else []
    if isinstance(value, list):
        items = next(part["items"] for part in parts if "items" in part)
        return {path for item in value for path in undescribed(item, items, named)}
    found = set()
    for key, member in value.items() if isinstance(value, dict) else ():
        own = [
            part.get("properties", {}).get(key, part.get("additionalProperties")) for part in parts
        ]
        own = next(filter(None, own), None)
        found |= {f"{key}.{path}" for path in undescribed(member, own, named)} if own else {key}
    return found


def test_every_member_of_the_decision_endpoints_is_described(api):
    components = api("openapi.json")["components"]
    for request in (
        "threshold?threshold=0.4&goal=cost&cost_fp=1&cost_fn=9",
        "threshold?goal=recall&target=0.5",
        "queue?capacity=5&fpr=0.1",
        "slices",
        "curves",
        "calibration",
        "prevalence?prevalence=0.1",
    ):
        answer, schema = api(request), components["schemas"][request.partition("?")[0]]
        jsonschema.validate(answer, {**schema, "components": components})
        assert undescribed(answer, schema, components["schemas"]) == set(), request


def test_filters_narrow_the_report_and_a_wrong_one_is_an_error(api):
    def views(query):
        return api(f"report?{query}")["monitors"][0]["views"]

    wanted = ("default", "all", "observed")
    whole = [view for view in views("") if (view["model"], view["window"], view["basis"]) == wanted]
    query = "model=default&window=all&basis=observed"
    figures = [(view["slice"], view["metrics"]) for view in whole]
    assert [(view["slice"], view["metrics"]) for view in views(query)] == figures
    assert [view["slice"] for view in views(f"{query}&slice=country&value=b")] == [
        {},
        {"country": "b"},
    ]
    assert [view["slice"] for view in views(f"{query}&slices=false")] == [{}]

    for query in ("monitor=x", "model=x", "window=x", "slice=x", "slice=country&value=%FF"):
        assert "there is no" in api(f"report?{query}", 404)["error"]
    for path in (
        "report?basis=x",
        "report?value=a",
        "report?model=a&model=b",
        "audit-plan?width=nan",
    ):
        api(path, 400)
    api("nothing", 404)
