"""What every server that a test starts needs: a port, a log, a wait and an end."""

import random
import socket
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from ssl import SSLContext
from typing import TypeVar

T = TypeVar("T")
_OFFERED: set[int] = set()


def free_port(count: int = 1) -> int:
    """The first of `count` free loopback ports in a row, none of them given out before."""
    while True:
        # Below the ports of outgoing connections, which could take one while its server restarts.
        first = random.SystemRandom().randrange(20_000, 32_000)
        ports = range(first, first + count)
        try:
            for port in ports:
                socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        if _OFFERED.isdisjoint(ports):
            _OFFERED.update(ports)
            return first


def wait_for(condition: Callable[[], T | None], what: str, timeout: float = 90) -> T:
    """The first true value of `condition`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(0.1)
    return value


@dataclass
class Response:
    status: int  # 0 when nothing listens.
    body: bytes
    headers: dict[str, str]

    @property
    def text(self) -> str:
        return self.body.decode()


def fetch(
    url: str,
    headers: Mapping[str, str] | None = None,
    method: str = "GET",
    tls: SSLContext | None = None,
) -> Response:
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
    )
    request = urllib.request.Request(url, headers=dict(headers or {}), method=method)
    try:
        with opener.open(request, timeout=60) as answer:
            return Response(answer.status, answer.read(), dict(answer.headers))
    except urllib.error.HTTPError as error:
        return Response(error.code, error.read(), dict(error.headers))
    except OSError:
        return Response(0, b"", {})


class Server:
    """A child process whose output goes to a log, kept across restarts."""

    def __init__(self, log_file: Path) -> None:
        self._log_file = log_file
        self._process: subprocess.Popen[bytes] | None = None

    def spawn(self, command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> None:
        with self._log_file.open("ab") as log:
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=env
            )

    @property
    def process(self) -> subprocess.Popen[bytes]:
        assert self._process, "it was never started"
        return self._process

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def log(self) -> str:
        return self._log_file.read_text(errors="replace")

    def wait_for(self, condition: Callable[[], T | None], what: str, timeout: float = 90) -> T:
        """Gives up at once if the process ends, and shows its log on failure."""

        def while_running() -> T | None:
            ended = self.process.poll() is not None
            value = condition()
            if ended and not value:
                raise TimeoutError(f"it ended with status {self.process.returncode} before {what}")
            return value

        try:
            return wait_for(while_running, what, timeout)
        except TimeoutError as error:
            raise AssertionError(f"{error}\n{self.log[-4000:]}") from None

    def wait_for_log(self, text: str) -> None:
        self.wait_for(lambda: text in self.log, f"{text!r} in the log")

    def stop(self) -> int | None:
        """Sends SIGTERM and gives the exit status."""
        if self._process is None:
            return None
        self._process.terminate()
        try:
            return self._process.wait(60)
        finally:
            self._process.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
