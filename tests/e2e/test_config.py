"""The config's rules, its schema and its manual."""

import json
import os
import re

import jsonschema
import pytest
import yaml
from conftest import ROOT

LEAST = """\
monitors:
  - name: m
    labels:
      horizon: 30d
      silence: unknown
    threshold: 0.5
"""
EXAMPLES = sorted((ROOT / "config").rglob("*.yaml"))


def check(hindsight, text, status=0, **options):
    hindsight.write("c.yaml", text)
    return hindsight.run("check", "--offline", "--config", "c.yaml", status=status, **options)


def with_labels(line):
    return LEAST.replace("      silence", f"      {line}\n      silence")


@pytest.fixture(scope="module")
def schema():
    return jsonschema.Draft7Validator(json.loads((ROOT / "config/schema.json").read_text()))


def test_schema_file_is_current(hindsight, schema):
    schema.check_schema(schema.schema)
    assert json.loads(hindsight.run("schema").stdout) == schema.schema, "run `hindsight schema`"


def test_manual_lists_the_keys_as_they_are(hindsight):
    manual = (ROOT / "docs/configuration.md").read_text()
    assert hindsight.run("schema", "--table").stdout in manual, "run `hindsight schema --table`"
    check(hindsight, re.search(r"```yaml\n(.*?)```", manual, re.S)[1])


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_examples_suit_both_the_parser_and_the_schema(hindsight, schema, path):
    secrets = dict.fromkeys(re.findall(r"\$\{(\w+)\}", path.read_text()), "secret")
    hindsight.run("check", "--offline", "--config", path, env=os.environ | secrets)
    schema.validate(yaml.safe_load(path.read_text()))


# The schema knows these faults too.
BAD_FORMS = [
    (LEAST + "    treshold: 1\n", 7, "nearest valid key is 'threshold'"),
    (LEAST + "    horizon: 1d\n", 7, "indent it under 'labels'"),
    (with_labels("fields: {lable: y}"), 5, "nearest valid key is 'label'"),
    (with_labels("sources: {a: {horizon: 1d}}"), 5, "unknown key 'horizon'"),
    (LEAST.replace("      horizon: 30d\n", ""), 3, "'horizon' is required"),
    (LEAST.replace("      silence: unknown\n", ""), 3, "'silence' is required"),
    (LEAST.replace("30d", "30"), 4, "with a unit"),
    (LEAST.replace("unknown", ""), 5, "found nothing"),
    (LEAST.replace("0.5", "0,5"), 6, "expected a number"),
    (LEAST + "    caps: {models: 0}\n", 7, "from 1"),
    (LEAST + "    features: {a: number}\n", 7, '"numeric"'),
    (LEAST + f"    slices: {list(map(str, range(33)))}\n", 7, "at most 32"),
    (with_labels("reported_share: [0.5, 2]"), 5, "from 0 to 1"),
    ("", 1, "'monitors' is required"),
]
BAD_MEANINGS = [
    (LEAST + "    threshold: 0.6\n", 7, "already set on line 6"),
    (LEAST + "---\nlisten: a:1\n", 8, "second YAML document"),
    (LEAST.replace("0.5", ".nan"), 6, "expected a number"),
    (LEAST.replace("0.5", "50"), 6, "kind: raw"),
    (LEAST.replace("    threshold: 0.5\n", ""), 2, "a way to flag"),
    (LEAST + "    actions: {review: 0.6}\n", 7, "not both"),
    (LEAST + "    windows: [36h]\n", 7, "whole days"),
    (LEAST + "    windows: [7d, 7d]\n", 7, "listed twice"),
    (LEAST + "    reference: {from: 2026-01-01}\n", 7, "'from' with 'to'"),
    (LEAST + "    predictions: {fields: {id: $keys}}\n", 7, "$header.NAME"),
    (LEAST + LEAST.removeprefix("monitors:\n"), 7, "two monitors"),
    (LEAST + "memory: 1 gallon\n", 7, "512MiB"),
    (LEAST + "listen: 9787\n", 7, "HOST:PORT"),
    (LEAST + "http: {token: ''}\n", 7, "is empty"),
    (LEAST + "http: {token: '${NOT_SET_ANYWHERE}'}\n", 7, "NOT_SET_ANYWHERE is not set"),
    (LEAST.replace("unknown", "{held: unknown}"), 5, "needs 'passed'"),
    (LEAST.replace("unknown", "{passed: negative}"), 5, "needs 'held'"),
    (LEAST.replace("unknown", "{passed: negative, hold: unknown}"), 5, "'hold' is no side"),
    (with_labels("assume: {block: 0.9}"), 5, "'block' is no side"),
    (with_labels("assume: {flagged: [0.9, 0.7]}"), 5, "low end first"),
    (with_labels("audit: [unflagged]"), 5, "audit_rate"),
    (with_labels("ignore: [1.0]"), 5, "both 'positive' and 'ignore'"),
    (
        LEAST.replace("unknown", "negative").replace("threshold: 0.5", "classes: [a, b]"),
        5,
        "unknown",
    ),
    (LEAST.replace("    labels", "\tlabels"), 3, "tabs"),
    ("a: &a [*a]\n", 1, "nested"),
    ("a: " + "[" * 5000, 1, "nested"),
    (", a", 1, "monitors"),
    (LEAST.encode("utf-16"), 1, "not UTF-8"),
]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    BAD_FORMS + BAD_MEANINGS,
    ids=[c[2] for c in BAD_FORMS + BAD_MEANINGS],
)
def test_an_error_names_the_file_the_line_and_the_cause(hindsight, text, line, words):
    message = check(hindsight, text, status=2).stderr
    assert f"c.yaml:{line}:" in message and words in message


def test_schema_refuses_what_the_parser_does(schema):
    assert schema.is_valid(yaml.safe_load(LEAST))
    assert [words for text, _, words in BAD_FORMS if schema.is_valid(yaml.safe_load(text))] == []


def test_aliases_cannot_multiply_a_small_file(hindsight):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    assert "expands too far" in check(hindsight, "\n".join(["a0: &a0 x", *levels]), 2).stderr


def test_unknown_metric_gets_the_nearest(hindsight):
    assert "'recall'" in check(hindsight, LEAST + "    export: [recal]\n", status=2).stderr


@pytest.mark.parametrize(
    "slip",
    [
        "http: {token:hunter2}",
        "http: {username: a, password: b,hunter2}",
        "schema_registry: {token hunter2}",
        "kafka: {properties: {sasl.password=hunter2}}",
    ],
)
def test_a_slip_beside_a_secret_does_not_show_it(hindsight, slip):
    message = check(hindsight, f"{LEAST}{slip}\n", status=2).stderr
    assert ":7:" in message and "KEY: VALUE" in message and "hunter2" not in message


def test_errors_never_show_a_secret(hindsight):
    hindsight.write("secret", "hunter2\n")
    message = check(hindsight, LEAST + "memory: ${file:secret}\n", status=2).stderr
    assert "${file:secret}" in message and "hunter2" not in message


def test_references_merges_and_plain_words(hindsight):
    (hindsight.folder / "etc").mkdir()
    hindsight.write("etc/cutoff", "0.25\n")
    config = """
        monitors:
          - &first
            name: ${NAME}-$${x}
            labels: {horizon: 1d, silence: unknown, positive: [yes], negative: [no]}
            threshold: ${file:cutoff}
          - {<<: *first, name: second}
    """
    hindsight.write("etc/c.yaml", config)
    hindsight.write("t.csv", "id,ts,score,label\na,2026-01-01,0.3,YES\nb,2026-01-01,0.2,no\n")
    flags = ["--config", "etc/c.yaml", "t.csv", "--format", "json"]
    report = json.loads(hindsight.run("replay", *flags, env={"NAME": "first"}).stdout)
    assert [monitor["name"] for monitor in report["monitors"]] == ["first-${x}", "second"]
    for monitor in report["monitors"]:
        view = monitor["views"][0]
        assert (view["threshold"], view["tp"], view["tn"]) == (0.25, 1, 1)


@pytest.mark.parametrize(("direction", "first"), [("higher", 0.2), ("lower", 0.8)])
def test_the_mildest_action_flags_whatever_the_order(hindsight, direction, first):
    monitor = {
        "labels": {"horizon": "1d", "silence": "unknown"},
        "score": {"direction": direction},
        "actions": {"a": 0.5, "b": 0.8, "c": 0.2},
    }
    report = hindsight.replay(monitor, [{"id": 1, "ts": "2026-01-01", "score": 0.5}])
    assert report["monitors"][0]["views"][0]["threshold"] == first
