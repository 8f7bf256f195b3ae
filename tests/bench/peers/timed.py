"""Times a Python peer from after its imports, which hindsight's whole run is then set against."""

import json
import sys
import time
from collections.abc import Callable


def run_timed(job: Callable[..., dict[str, float]]) -> None:
    cpu, wall = time.process_time(), time.monotonic()
    answers = job(*sys.argv[1:])
    cpu, wall = time.process_time() - cpu, time.monotonic() - wall
    print(json.dumps({"cpu": cpu, "wall": wall, "answers": answers}, default=float))
