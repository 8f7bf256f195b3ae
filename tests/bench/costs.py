"""What a process costs. As a program: runs a command, then prints its cost as a last line."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / os.environ.get("HINDSIGHT_BINARY", "build/hindsight")

Command = Sequence[str | Path]


class Cost(NamedTuple):
    cpu: float  # Seconds, of all its threads.
    wall: float
    peak_mib: float


def reap(process: subprocess.Popen[bytes], started: float) -> Cost:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, process.args
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - started, usage.ru_maxrss / 1024)


def run(command: Command, chunks: Iterable[bytes] = ()) -> tuple[Cost, bytes]:
    """Gives the command `chunks` to read, and returns what it printed too."""
    # Linux starts a child's peak memory at its parent's, so a small process stands between.
    between: Command = [sys.executable, "-S", __file__, *command]
    process = subprocess.Popen(between, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdin
    process.stdin.writelines(chunks)
    output, _, cost = process.communicate()[0].rpartition(b"\n")
    assert process.returncode == 0, command
    return Cost(*json.loads(cost)), output


def peak_mib(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def catch_up(daemon: Any) -> Cost:
    """A daemon's whole life: it reads all there is, reports once, saves and ends.

    The wall time is that until it is ready.
    """
    started = time.monotonic()
    daemon.start()
    daemon.wait_for(lambda: daemon.get("/readyz").status == 200, "it to be ready", 3600)
    ready, peak = time.monotonic() - started, peak_mib(daemon.process.pid)
    daemon.process.terminate()
    return reap(daemon.process, started)._replace(wall=ready, peak_mib=peak)


if __name__ == "__main__":
    began = time.monotonic()
    print(end="\n" + json.dumps(reap(subprocess.Popen(sys.argv[1:]), began)))
