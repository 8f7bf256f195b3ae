"""Every command, format and endpoint on a small input, a usual one and ten times that.

Name the parts to run, or run them all. Streams are simulated: width_shapes.py describes the shapes,
and the other parts use 200 days of `hindsight simulate`, spread over 100 slice values.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from costs import ROOT

sys.path.insert(0, str(ROOT / "tests/e2e"))

import width_commands
import width_daemon
from width_shapes import SHAPES, Streams

PARTS: dict[str, Callable[[Streams], None]] = {
    "shapes": width_commands.time_shapes,
    "commands": width_commands.time_commands,
    "formats": width_commands.time_formats,
    "memory": width_daemon.serve_shapes,
    "endpoints": width_daemon.time_endpoints,
    "load": width_daemon.time_under_load,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS)
    parser.add_argument("--shape", action="append", choices=SHAPES)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        streams = Streams(Path(scratch), [SHAPES[name] for name in options.shape or SHAPES])
        for part in options.part or (["shapes", "memory"] if options.shape else PARTS):
            PARTS[part](streams)


if __name__ == "__main__":
    main()
