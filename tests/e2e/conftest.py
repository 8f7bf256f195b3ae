"""Fixtures for tests that drive the real binary."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]

# Any fixtures_*.py beside this file is loaded too.
pytest_plugins = [path.stem for path in sorted(Path(__file__).parent.glob("fixtures_*.py"))]


class Hindsight:
    """The binary, run in one test's scratch folder."""

    def __init__(self, folder):
        self.binary = (ROOT / os.environ.get("HINDSIGHT_BINARY", "build/hindsight")).resolve()
        self.folder = folder

    def run(self, *args, status=0, **options):
        """Runs a command and checks its exit status, unless `status` is None."""
        options = {"capture_output": True, "text": True, "timeout": 600, **options}
        done = subprocess.run([self.binary, *map(str, args)], cwd=self.folder, **options)
        assert status is None or done.returncode == status, done.stderr
        return done

    def write(self, name, content):
        """Writes bytes, text, a config (a dict) or JSON Lines (any other iterable)."""
        if isinstance(content, dict):
            content = yaml.safe_dump(content, sort_keys=False)
        elif not isinstance(content, str | bytes):
            content = "".join(json.dumps(event) + "\n" for event in content)
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def replay(self, monitor, predictions, labels=(), *flags):
        """The JSON report of one monitor (a dict of its config) over lists of events."""
        config = self.write("config.yaml", {"monitors": [{"name": "m", **monitor}]})
        files = ["--predictions", self.write("predictions.jsonl", predictions)]
        if labels:
            files += ["--labels", self.write("labels.jsonl", labels)]
        done = self.run("replay", "--config", config, *files, "--format", "json", *flags)
        return json.loads(done.stdout)


@pytest.fixture
def hindsight(tmp_path):
    return Hindsight(tmp_path)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and vectors, which is kept outside the repository."""
    folder = (ROOT / os.environ.get("HINDSIGHT_SHARED", "../shared")).resolve()
    if not (folder / "data").is_dir():
        pytest.skip("the public test data is not here; set HINDSIGHT_SHARED")
    return folder
