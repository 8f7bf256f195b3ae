"""Real reporting delays, as the missed positives of a monitor with level traffic."""

import csv
import gzip
import json
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

Reports = dict[date, list[tuple[date, int]]]  # By the day it happened: when, and how many.


@dataclass(frozen=True)
class Counted:
    error: float
    naive_error: float
    covered: bool


def read_reports(path: Path) -> Reports:
    reports: Reports = defaultdict(list)
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        for row in list(csv.reader(file))[1:]:
            reports[date.fromisoformat(row[0])].append((date.fromisoformat(row[1]), int(row[-1])))
    return reports


def write_events(reports: Reports, folder: Path) -> None:
    """Every day has as many rows, so that they say nothing of how many are positive."""
    traffic = max(sum(count for _, count in of_day) for of_day in reports.values()) + 1
    with (folder / "p.csv").open("w") as predictions, (folder / "l.csv").open("w") as labels:
        predictions.write("id,ts,score\n")
        labels.write("id,ts,label\n")
        for place, (day, of_day) in enumerate(reports.items()):
            ids = range(place * traffic, (place + 1) * traffic)
            made = f"{day}T06:00:00Z"
            predictions.writelines(f"{row},{made},0.1\n" for row in ids)
            times = [time for day, n in of_day for time in [f"{day}T18:00:00Z"] * n]
            labels.writelines(f"{row},{time},1\n" for row, time in zip(ids, times, strict=False))


def backtest(
    binary: Path, folder: Path, reports: Reports, horizon: int, window: int
) -> list[Counted]:
    """The count of each window as it was estimated at the midnight after a day with rows."""
    write_events(reports, folder)
    labels = {"horizon": f"{horizon * 24 + 12}h", "silence": "negative"}
    monitor = {"name": "m", "threshold": 0.5, "windows": [f"{window}d"], "labels": labels}
    (folder / "config.yaml").write_text(json.dumps({"monitors": [monitor]}))
    files = ["--config", "config.yaml", "--predictions", "p.csv", "--labels", "l.csv"]
    end = max(reports) + timedelta(days=horizon + 2)
    command = [str(binary), "backtest", *files, "--as-of", str(end), "--format", "json"]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True)
    history: list[dict[str, Any]] = json.loads(done.stdout)["track_record"][0]["history"]
    results = []
    for past in history:
        estimate, truth = past["misses"]["estimated"], past["misses"]["truth"]
        if truth and date.fromisoformat(past["as_of"][:10]) - timedelta(days=1) in reports:
            results.append(
                Counted(
                    error=abs(estimate["value"] / truth - 1),
                    naive_error=1 - past["misses"]["observed"] / truth,
                    covered=estimate["lower"] <= truth <= estimate["upper"],
                )
            )
    return results


def between(reports: Reports, first: date, days: int) -> Reports:
    return {day: of_day for day, of_day in reports.items() if 0 <= (day - first).days < days}


def dengue(binary: Path, folder: Path, shared: Path, years: range, weeks: int = 4) -> list[Counted]:
    """In stretches that fit the two years which a monitor keeps by the day."""
    reports = read_reports(shared / "data/delay_dengue_pr.csv")
    stretches = [between(reports, date(year, 1, 1), 548) for year in years]
    return [one for part in stretches for one in backtest(binary, folder, part, 182, 7 * weeks)]


def hospitalisations(binary: Path, folder: Path, shared: Path, days: int = 450) -> list[Counted]:
    reports = read_reports(shared / "data/delay_covid_hosp_de.csv.gz")
    return backtest(binary, folder, between(reports, min(reports), days), 40, 7)
