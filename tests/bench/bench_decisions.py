"""What a second model costs, and how long each analysis takes.

Simulated events are JSON Lines with UUID ids; the positives get a label, and silence is negative.
The monitor has four windows and one slice of 100 values. Times are CPU seconds, the best of three.
"""

import argparse
import json
import math
import os
import random
import resource
import subprocess
import tempfile
import uuid
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / os.environ.get("HINDSIGHT_BINARY", "build/hindsight")
START = 1_767_225_600
MONITOR = {
    "name": "m",
    "labels": {"horizon": "7d", "silence": "negative"},
    "threshold": 0.5,
    "champion": "a",
    "slices": ["shop"],
    "estimate": False,
}


def write_events(folder: Path, ids: int) -> None:
    draw = random.Random(1)
    with (
        (folder / "one.jsonl").open("w") as one,
        (folder / "two.jsonl").open("w") as two,
        (folder / "labels.jsonl").open("w") as labels,
    ):
        for number in range(ids):
            name = uuid.UUID(int=draw.getrandbits(128))
            head = f'{{"id":"{name}","ts":{START + number * 29 * 86_400 // ids}'
            logit = draw.gauss(-3, 1.5)
            lines = [
                f'{head},"model":"{model}","shop":"s{number % 100}",'
                f'"score":{1 / (1 + math.exp(-logit - draw.gauss(0, 0.3))):.6f}}}\n'
                for model in "ab"
            ]
            one.write(lines[0])
            two.writelines(lines)
            if draw.random() < 1 / (1 + math.exp(-logit)):
                labels.write(f'{head},"label":1}}\n')
    (folder / "config.yaml").write_text(json.dumps({"monitors": [MONITOR]}))


def cpu_seconds(folder: Path, predictions: str, *command: str) -> float:
    files = ["--config", "config.yaml", "--predictions", predictions, "--labels", "labels.jsonl"]
    runs = []
    for _ in range(3):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([BINARY, *command, *files], cwd=folder, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        runs.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ids", type=int, default=1_000_000)
    ids = parser.parse_args().ids
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_events(folder, ids)
        one = cpu_seconds(folder, "one.jsonl", "replay")
        two = cpu_seconds(folder, "two.jsonl", "replay")
        print(f"| {ids:,} ids | CPU seconds |\n|---|---|")
        print(f"| replay, one model | {one:.2f} |")
        print(
            f"| replay, two models | {two:.2f}: the second costs {two / one - 1:.2f} of the first |"
        )
        for command in ("threshold", "analyse curves", "analyse calibration", "analyse slices"):
            seconds = cpu_seconds(folder, "one.jsonl", *command.split())
            print(f"| {command}, one model, reading included | {seconds:.2f} |")


if __name__ == "__main__":
    main()
