"""What `cmake --install` leaves: the program with its manual, and the library."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]


def call(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def test_a_program_outside_the_tree_links_the_installed_library(hindsight, tmp_path):
    build, prefix, example = hindsight.binary.parent, tmp_path / "prefix", tmp_path / "example"
    if "-fsanitize" in (build / "compile_commands.json").read_text():
        pytest.skip("a sanitized library needs a sanitized program")
    call("cmake", "--install", build, "--prefix", prefix)
    assert "Read predictions" in (prefix / "share/man/man1/hindsight.1").read_text()
    assert (prefix / "share/hindsight/prometheus/alerts.yaml").exists()

    call(
        "cmake",
        "-G",
        "Ninja",
        "-S",
        ROOT / "docs/example",
        "-B",
        example,
        f"-DCMAKE_PREFIX_PATH={prefix}",
    )
    call("cmake", "--build", example)
    rows = [(0.5, 1), (0.9, 1), (0.5, 0), (0.1, 0)]
    events = [
        {"id": i, "ts": "2026-01-01", "score": s, "label": y} for i, (s, y) in enumerate(rows)
    ]
    report = json.loads(call(example / "score_stream", input="\n".join(map(json.dumps, events))))
    assert report["monitors"][0]["views"][0]["metrics"]["auc"]["value"] == 0.875


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("hindsight ser", "serve"),
        ("hindsight state ba", "backup"),
        ("hindsight calc --rec", "--recall"),
        ("hindsight replay --pred", "--predictions"),
        ("hindsight replay --config c --format js", "json"),
    ],
)
def test_bash_completes_commands_flags_and_choices(hindsight, typed, offered):
    script = hindsight.run("manual", "bash").stdout
    words = typed.split()
    script += (
        f"COMP_WORDS=({typed}); COMP_CWORD={len(words) - 1}; _hindsight hindsight {words[-1]}\n"
    )
    assert call("bash", "-c", script + 'echo "${COMPREPLY[@]}"').split() == [offered]


def test_the_configs_in_the_deployments_are_valid(hindsight):
    manifests = yaml.safe_load_all((ROOT / "deploy/kubernetes/hindsight.yaml").read_text())
    event = hindsight.write("event.jsonl", [{"id": 1, "ts": "2026-01-01", "score": 0.9}])
    for config in [
        next(manifests)["data"]["config.yaml"],
        (ROOT / "deploy/debian/config.yaml").read_text(),
    ]:
        done = hindsight.run(
            "replay", "--config", hindsight.write("c.yaml", config), "--predictions", event
        )
        assert "card-fraud" in done.stdout
