"""Days from a fall in recall to the recall alert, had its rule been written on each basis.

The simulated stream has 100 frauds a day, chargebacks with a median delay of 18 days and a horizon
of 90. Recall falls from 0.80 to 0.55, and the objective is 0.7.
"""

import json
import os
import subprocess
import tempfile
from datetime import date, timedelta
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / os.environ.get("HINDSIGHT_BINARY", "build/hindsight")
FALL = date(2025, 6, 1)
DAYS_BEFORE = 150
DAYS_AFTER = 120
OBJECTIVE = 0.7
BASES = ("estimated", "observed", "mature")


def run(folder: str, *arguments: object) -> bytes:
    return subprocess.check_output([BINARY, *map(str, arguments)], cwd=folder)


def firing(folder: str, day: int) -> set[str]:
    """The bases on which some window's whole interval is below the objective, and the detector."""
    files = ["--config", "config.yaml", "--predictions", "predictions.csv"]
    files += ["--labels", "review=reviews.csv", "--labels", "chargeback=chargebacks.csv"]
    text = run(folder, "replay", *files, "--as-of", FALL + timedelta(day), "--format", "json")
    (monitor,) = json.loads(text)["monitors"]
    low = {
        view["basis"]
        for view in monitor["views"]
        if view["model"] == "(acting)"
        and not view["slice"]
        and (view["metrics"]["recall"].get("upper") or 1) < OBJECTIVE
    }
    rises = [
        c for c in monitor["changes"] if (c["signal"], c["direction"]) == ("missed_positives", "up")
    ]
    recent = any(change["onset"] >= str(FALL - timedelta(14)) for change in rises)
    return low | ({"detector"} if recent else set())


def first_days(seed: int) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as folder:
        stream = ["--seed", seed, "--days", DAYS_BEFORE + DAYS_AFTER, "--new-pattern", DAYS_AFTER]
        run(
            folder,
            "simulate",
            "--out",
            ".",
            "--format",
            "csv",
            "--end",
            FALL + timedelta(DAYS_AFTER),
            *stream,
        )
        config = Path(folder, "config.yaml")
        config.write_text(config.read_text().replace("slices: [country]", "slices: []"))
        first: dict[str, int] = {}
        # `observed` has levelled off by day 60, and `mature` shows nothing within the horizon.
        for day in [*range(1, 61), *range(91, DAYS_AFTER)]:
            if day > 90 or not {"estimated", "observed", "detector"} <= first.keys():
                first = dict.fromkeys(firing(folder, day), day) | first
            if "mature" in first:
                break
        return first


if __name__ == "__main__":
    columns = (*BASES, "detector")
    print("| Seed | " + " | ".join(columns) + " |\n" + "|---" * 5 + "|")
    for seed in range(1, 6):
        days = first_days(seed)
        print(
            f"| {seed} | " + " | ".join(str(days.get(c, "never")) for c in columns) + " |",
            flush=True,
        )
