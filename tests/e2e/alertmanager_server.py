"""A real Alertmanager that posts every alert to a webhook on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import yaml
from processes import Server, fetch, free_port


class Alertmanager(Server):
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        super().__init__(folder / "alertmanager.log")
        self._folder = folder
        self.address = f"127.0.0.1:{free_port()}"
        self.delivered: list[dict[str, str]] = []  # The labels of each alert.
        delivered = self.delivered

        class Webhook(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                delivered.extend(alert["labels"] for alert in body["alerts"])
                self.send_response(200)
                self.end_headers()

        self._webhook = HTTPServer(("127.0.0.1", 0), Webhook)
        threading.Thread(target=self._webhook.serve_forever, daemon=True).start()

    def start(self) -> None:
        url = f"http://127.0.0.1:{self._webhook.server_port}"
        config = {
            "route": {"receiver": "test", "group_by": ["..."], "group_wait": "0s"},
            "receivers": [{"name": "test", "webhook_configs": [{"url": url}]}],
        }
        (self._folder / "alertmanager.yaml").write_text(yaml.safe_dump(config))
        self.spawn(
            [
                "prometheus-alertmanager",
                f"--config.file={self._folder / 'alertmanager.yaml'}",
                f"--storage.path={self._folder / 'data'}",
                f"--web.listen-address={self.address}",
                "--cluster.listen-address=",
            ]
        )
        ready = f"http://{self.address}/-/ready"
        self.wait_for(lambda: fetch(ready).status == 200, "Alertmanager to start")

    def stop(self) -> int | None:
        self._webhook.shutdown()
        self._webhook.server_close()
        return super().stop()
