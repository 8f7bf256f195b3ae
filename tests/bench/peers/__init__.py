"""Other tools, each at a job that hindsight does too. They run as programs of their own."""

import os
import subprocess
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "hindsight"
NO_TELEMETRY = ["NML_DISABLE_USAGE_LOGGING=1", "DO_NOT_TRACK=1", "EVIDENTLY_DISABLE_TELEMETRY=1"]


def python_with(peer: str) -> list[str | Path]:
    """A command for Python with the packages of PEER.txt, which suit no other peer's."""
    folder, wanted = CACHE / peer, HERE / f"{peer}.txt"
    installed = folder / "requirements.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        venv.create(folder, with_pip=True)
        install = ["install", "--quiet", "--disable-pip-version-check", "-r", str(wanted)]
        subprocess.run([folder / "bin/pip", *install], check=True)
        installed.write_text(wanted.read_text())
    return ["env", *NO_TELEMETRY, folder / "bin/python"]
