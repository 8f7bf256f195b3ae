"""A real Prometheus that scrapes one target each second, and its linter."""

import json
import subprocess
import urllib.parse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from processes import Server, fetch, free_port


def lint_scrape(scrape: bytes) -> None:
    done = subprocess.run(["promtool", "check", "metrics"], input=scrape, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


class Prometheus(Server):
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        super().__init__(folder / "prometheus.log")
        self._folder = folder
        self._address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self._address}"

    def start(
        self,
        target: str,
        rule_files: Sequence[Path] = (),
        job: Mapping[str, Any] | None = None,
        alertmanager: str | None = None,
    ) -> None:
        """Returns once `target` (host:port) has been scraped. `job` adds to its scrape config."""
        scrape = {"job_name": "hindsight", "static_configs": [{"targets": [target]}], **(job or {})}
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(path) for path in rule_files],
            "scrape_configs": [scrape],
        }
        if alertmanager:
            config["alerting"] = {
                "alertmanagers": [{"static_configs": [{"targets": [alertmanager]}]}]
            }
        (self._folder / "prometheus.yaml").write_text(yaml.safe_dump(config))
        self.spawn(
            [
                "prometheus",
                f"--config.file={self._folder / 'prometheus.yaml'}",
                f"--storage.tsdb.path={self._folder / 'data'}",
                f"--web.listen-address={self._address}",
            ]
        )
        self.wait_for(lambda: fetch(f"{self.url}/-/ready").status == 200, "Prometheus to start")
        self.wait_for(lambda: self.query("up == 1"), f"a scrape of {target}")

    def query(self, expression: str) -> list[dict[str, Any]]:
        """The series of an instant query, each with its `metric` and `value`."""
        answer = fetch(f"{self.url}/api/v1/query?{urllib.parse.urlencode({'query': expression})}")
        assert answer.status == 200, f"{expression}: {answer.text}"
        result: list[dict[str, Any]] = json.loads(answer.body)["data"]["result"]
        return result

    def value(self, expression: str) -> float:
        """Waits for the expression to have a value, which must be its only one."""
        (series,) = self.wait_for(lambda: self.query(expression), expression)
        return float(series["value"][1])
