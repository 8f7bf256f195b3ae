"""A running `hindsight serve` or `hindsight demo`."""

import json
import os
import re
import signal
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml
from processes import Response, Server, fetch, free_port

Sample = tuple[str, dict[str, str], float]


def parse_scrape(text: str) -> list[Sample]:
    """Label values stay escaped."""
    samples = []
    for line in text.splitlines():
        if line and not line.startswith("#"):
            series, _, value = line.rpartition(" ")
            labels = dict(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', series))
            samples.append((series.partition("{")[0], labels, float(value)))
    return samples


class Daemon(Server):
    def __init__(self, binary: Path, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        super().__init__(folder / "daemon.log")
        self.binary = binary
        self.config_file = folder / "config.yaml"
        self.state_dir = folder / "state"
        self.address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.address}"
        self.environment = dict(os.environ)

    def configure(self, config: Mapping[str, Any]) -> None:
        """`listen` and `state_dir` are filled in unless given."""
        own = {"listen": self.address, "state_dir": str(self.state_dir)}
        self.config_file.write_text(yaml.safe_dump(own | dict(config), sort_keys=False))

    def start(self, *flags: str) -> None:
        self.spawn([self.binary, "serve", "--config", self.config_file, *flags], self.environment)

    def start_demo(self) -> None:
        self.spawn([self.binary, "demo", "--listen", self.address], self.environment)

    def request_reload(self) -> None:
        self.process.send_signal(signal.SIGHUP)

    def reload(self, config: Mapping[str, Any] | None = None) -> bool:
        """Sends SIGHUP, and tells whether the file was accepted."""
        outcomes = "config reloaded|config not reloaded"
        before = len(re.findall(outcomes, self.log))
        if config is not None:
            self.configure(config)
        self.request_reload()
        new = self.wait_for(lambda: re.findall(outcomes, self.log)[before:], "the reload")
        return bool(new[0] == "config reloaded")

    def get(self, path: str, headers: Mapping[str, str] | None = None) -> Response:
        return fetch(self.url + path, headers)

    def wait_until_ready(self) -> None:
        self.wait_for(lambda: self.get("/readyz").status == 200, "it to be ready")

    def report(self) -> dict[str, Any]:
        """A report of all that Kafka held when this was called."""
        now = datetime.now(UTC)

        def current() -> dict[str, Any] | None:
            if self.get("/readyz").status != 200:
                return None
            answer = self.get("/api/v1/report")
            report: dict[str, Any] = json.loads(answer.body) if answer.status == 200 else {}
            return report if report and datetime.fromisoformat(report["as_of"]) > now else None

        return self.wait_for(current, "the clock to reach the present")

    def metric(self, name: str, /, **labels: str) -> float | None:
        """The sum of the matching series, or None if there are none."""
        found = [
            value
            for family, has, value in parse_scrape(self.get("/metrics").text)
            if family == name and labels.items() <= has.items()
        ]
        return sum(found) if found else None

    def wait_for_metric(self, name: str, value: float, /, **labels: str) -> None:
        self.wait_for(lambda: self.metric(name, **labels) == value, f"{name}{labels} = {value}")

    def librdkafka_version(self) -> tuple[int, ...]:
        found = self.wait_for(lambda: re.search(r"librdkafka ([\d.]+)", self.log), "its version")
        return tuple(int(part) for part in found[1].split("."))

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
