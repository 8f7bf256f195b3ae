"""The manual's commands run, its configs are valid, and its links lead somewhere."""

import gzip
import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from fixtures_pipeline import days_ago

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
TOP_KEYS = json.loads((ROOT / "config/schema.json").read_text())["properties"].keys()
MONITOR = {"name": "m", "labels": {"horizon": "10d", "silence": "unknown"}, "threshold": 0.5}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if line.startswith(("hindsight ", "curl "))]


def each_page(wanted):
    pages = [page for page in PAGES if wanted(page)]
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


def as_csv(events):
    return "\n".join([",".join(events[0]), *(",".join(map(str, e.values())) for e in events)])


class Reader:
    """Someone with the files, topics and config that the manual takes for granted."""

    def __init__(self, hindsight, broker, daemon):
        self.hindsight, self.daemon, self.serving = hindsight, daemon, False
        draw = random.Random(1).random
        scores = [
            {"id": f"p{i}", "ts": days_ago(1 + i / 100), "score": round(draw(), 3)}
            for i in range(4000)
        ]
        labels = [
            {"id": p["id"], "ts": p["ts"] + 3_600_000, "label": int(draw() < p["score"])}
            for p in scores
        ]
        lines = hindsight.write("predictions.jsonl", scores).read_bytes()
        hindsight.write("predictions.jsonl.gz", gzip.compress(lines))
        hindsight.write("scores.csv", as_csv(scores))
        hindsight.write("scores.csv.gz", gzip.compress(as_csv(scores).encode()))
        hindsight.write("labels.csv", as_csv(labels))
        hindsight.write("chargebacks.csv", as_csv(labels))
        hindsight.write("scored.csv", as_csv([y | p for p, y in zip(scores, labels, strict=True)]))
        hindsight.write("studies.csv", "tp,fp,fn,tn\n40,9,8,70\n25,4,11,90\n61,20,5,44\n9,2,3,30\n")

        topics = broker.create_topic("scores"), broker.create_topic("chargebacks")
        broker.send(topics[0], scores)
        broker.send(topics[1], labels)
        monitor = MONITOR | {"predictions": {"topic": topics[0]}}
        monitor["labels"] = monitor["labels"] | {"topic": topics[1], "grace": "60d"}
        daemon.configure({"kafka": {"brokers": broker.address}, "monitors": [monitor]})
        for name in ("config.yaml", "hindsight.yaml"):
            shutil.copy(daemon.config_file, hindsight.folder / name)
        self.places = {
            r"localhost:9092": broker.address,
            r"(localhost|127\.0\.0\.1):9787": daemon.address,
            r"(?<=--predictions-topic )\S+": topics[0],
            r"(?<=--labels-topic )\S+": topics[1],
            r"/backups/": "",
        }

    def serve(self, wanted):
        if wanted and not self.serving:
            self.daemon.start()
            self.daemon.wait_until_ready()
        elif self.serving and not wanted:
            assert self.daemon.stop() == 0
        self.serving = wanted

    def type(self, line):
        for pattern, place in self.places.items():
            line = re.sub(pattern, place, line)
        folder = self.hindsight.folder
        if config := re.match(r"hindsight serve --config (\S+)", line):
            self.serve(False)
            drafted = yaml.safe_load((folder / config[1]).read_text())
            self.daemon.configure({key: drafted[key] for key in ("kafka", "monitors")})
            return self.serve(True)
        asks = re.match(r"curl|hindsight (threshold|analyse|state (info|backup))", line)
        self.serve(bool(asks) and "--predictions" not in line)
        if " --output config.yaml" in line:
            (folder / "config.yaml").unlink()
        if " state restore " in line:
            shutil.rmtree(self.daemon.state_dir)
        path = f"{self.hindsight.binary.parent}:{os.environ['PATH']}"
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", line.replace("curl ", "curl --fail --noproxy '*' ")],
            cwd=folder,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        assert done.stdout.strip() != "null", line


@each_page(commands)
def test_commands_run(page, hindsight, broker, new_daemon):
    reader = Reader(hindsight, broker, new_daemon())
    for line in commands(page):
        reader.type(line)


@each_page(lambda page: blocks(page, "yaml"))
def test_configs_are_valid(page, hindsight):
    secret = hindsight.write("secret", "a-secret-of-some-length")
    for block in blocks(page, "yaml"):
        if "scrape_configs" in block:
            config = hindsight.write("prometheus.yaml", block)
            subprocess.run(["promtool", "check", "config", config], check=True)
            continue
        shown = yaml.safe_load(re.sub(r"\$\{.*?\}", f"${{file:{secret}}}", block))
        config = {"monitors": [MONITOR | {k: v for k, v in shown.items() if k not in TOP_KEYS}]}
        config |= {key: value for key, value in shown.items() if key in TOP_KEYS}
        hindsight.run("check", "--offline", "--config", hindsight.write("c.yaml", config))


@each_page(lambda page: "](" in page.read_text())
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
