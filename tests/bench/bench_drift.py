"""Drift on simulated streams: error, false verdicts, power, cost, and change detectors.

Each model in a replay has rows and a reference of its own, and so is one independent trial.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from river import drift as river

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/e2e"))

import drift_streams as streams  # noqa: E402

BINARY = ROOT / os.environ.get("HINDSIGHT_BINARY", "build/hindsight")
RANDOM = np.random.default_rng(2026)
TRIALS_A_REPLAY = 20

FLAG_RATE = 0.05
ROWS_A_DAY = 500
QUIET_DAYS = 180
CHANGE_DAY = 60
DAYS_AFTER = 40

Day = dict[str, NDArray[Any]]


def replay(days: Sequence[Day], **monitor: Any) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        return streams.replay_days(BINARY, Path(folder), days, **monitor)


def print_errors() -> None:
    keys = ("psi", "js", "ks", "wasserstein")
    print(
        "| Worst error against SciPy, 11 shapes | " + " | ".join(keys) + " |\n" + "|---" * 5 + "|"
    )
    for rows in (3_000, 30_000, 300_000):
        errors = []
        for shift in (0, 0.3, 1):
            days = [streams.shapes(RANDOM, rows, 0), streams.shapes(RANDOM, rows, shift)]
            found = streams.by_feature(replay(days))
            for name in days[0]:
                exact = streams.exact_distances(days[0][name], days[1][name])
                errors.append([abs(found[name][key] - exact[key]) for key in keys])
        print(f"| {rows:,} rows | " + " | ".join(f"{e:.4f}" for e in np.max(errors, axis=0)) + " |")


def mixed_features(rows: int, count: int) -> Day:
    kinds: list[Callable[[], NDArray[Any]]] = [
        lambda: RANDOM.normal(size=rows).round(4),
        lambda: RANDOM.lognormal(3, 1.5, rows).round(2),
        lambda: RANDOM.poisson(2, rows),
        lambda: np.minimum(RANDOM.zipf(1.5, rows), 300).astype(str),
        lambda: np.where(RANDOM.random(rows) < 0.1, np.nan, RANDOM.random(rows).round(4)),
    ]
    features = {f"x{i}": kinds[i % len(kinds)]() for i in range(count)}
    return features | {"score": RANDOM.beta(0.3, 3, rows).round(5)}


def verdict_trials(
    rows: tuple[int, int], features: int, trials: int, shift: float
) -> Iterator[dict[str, Any]]:
    """`rows` are the reference's and the window's; `shift` moves the first feature."""
    models = min(trials, TRIALS_A_REPLAY)
    for _ in range(trials // models):
        days = [
            mixed_features(n * models, features) | {"model": np.arange(n * models) % models}
            for n in rows
        ]
        days[1]["x0"] += shift
        report = replay(days)
        yield from (streams.by_feature(report, str(model)) for model in range(models))


def print_verdicts() -> None:
    print(
        "\n| No change: rows a day | Features | Days | With any verdict | Largest PSI |\n"
        + "|---" * 5
        + "|"
    )
    for rows, features, trials in (
        ((1400, 200), 50, 600),
        ((2000, 2000), 50, 100),
        ((2_000_000, 2_000_000), 5, 1),
    ):
        days = list(verdict_trials(rows, features, trials, 0))
        raised = sum(any(entry["drifted"] for entry in day.values()) for day in days)
        largest = max(day[f"x{i}"]["psi"] for day in days for i in range(features))
        print(f"| {rows[1]:,} | {features} | {trials} | {raised} | {largest:.5f} |")
    print("\n| One of 50 features shifts; 1,000 rows a side | Called |\n|---|---|")
    for shift in (0.25, 0.5):
        called = sum(day["x0"]["drifted"] for day in verdict_trials((1000, 1000), 50, 100, shift))
        print(f"| {shift} standard deviations | {called} of 100 |")


def flags(trials: int, days: int, factor: float) -> NDArray[Any]:
    """By trial, day and row."""
    rates = np.where(np.arange(days) < CHANGE_DAY, FLAG_RATE, FLAG_RATE * factor)
    return RANDOM.random((trials, days, ROWS_A_DAY)) < rates[:, None]


Detector = Callable[[NDArray[Any]], list[list[float]]]  # Each trial's alarms, in days.


def hindsight_alarms(trials: NDArray[Any]) -> list[list[float]]:
    count, days, _ = trials.shape
    model = np.tile(np.arange(count), ROWS_A_DAY)
    stream = [{"score": 1 * trials[:, day].T.ravel(), "model": model} for day in range(days)]
    report = replay(stream, drift={"false_alarm_every": "30d"}, caps={"models": count})
    alarms: list[list[float]] = [[] for _ in range(count)]
    for change in report["changes"]:
        if change["model"].isdigit():
            seconds = datetime.fromisoformat(change["evident_by"]).timestamp() - streams.START
            alarms[int(change["model"])].append(seconds / streams.DAY)
    return alarms


def row_by_row(make: Callable[[], Any]) -> Detector:
    def alarms_of(trial: NDArray[Any]) -> Iterator[float]:
        detector = make()
        for row, flagged in enumerate(trial.ravel().tolist(), start=1):
            detector.update(float(flagged))
            if detector.drift_detected:
                yield row / ROWS_A_DAY

    return lambda trials: [list(alarms_of(trial)) for trial in trials]


def false_alarms(detector: Detector, quiet: NDArray[Any]) -> int:
    return sum(map(len, detector(quiet)))


def tuned(
    make: Callable[[float], Any], eager: float, wary: float, quiet: NDArray[Any], allowed: int
) -> Detector:
    """Bisects for the wariest setting that still has at least the `allowed` false alarms."""
    for _ in range(6):
        middle = (eager * wary) ** 0.5
        if false_alarms(row_by_row(partial(make, middle)), quiet) >= allowed:
            eager = middle
        else:
            wary = middle
    return row_by_row(partial(make, eager))


def print_detectors() -> None:
    quiet = flags(20, QUIET_DAYS, 1)
    allowed = false_alarms(hindsight_alarms, quiet)
    detectors: dict[str, Detector] = {
        "hindsight": hindsight_alarms,
        "River ADWIN": tuned(lambda delta: river.ADWIN(delta=delta), 5, 0.002, quiet, allowed),
        "River Page-Hinkley": tuned(
            lambda threshold: river.PageHinkley(delta=FLAG_RATE / 4, threshold=threshold),
            5,
            50,
            quiet,
            allowed,
        ),
    }
    changed = {factor: flags(40, CHANGE_DAY + DAYS_AFTER, factor) for factor in (1.25, 1.5, 2, 0.5)}
    print(f"\n{FLAG_RATE:.0%} of {ROWS_A_DAY} rows a day are flagged, until that is multiplied.")
    print(f"Mean days from then to an alarm, counting none as {DAYS_AFTER}:\n")
    print("| Detector | Days between false alarms | " + " | ".join(f"x{f}" for f in changed) + " |")
    print("|---" * (2 + len(changed)) + "|")
    for name, detector in detectors.items():
        cells = [len(quiet) * QUIET_DAYS / max(1, false_alarms(detector, quiet))]
        for trials in changed.values():
            after = [
                [day - CHANGE_DAY for day in alarms if day > CHANGE_DAY]
                for alarms in detector(trials)
            ]
            cells.append(float(np.mean([min(days, default=DAYS_AFTER) for days in after])))
        print(f"| {name} | " + " | ".join(f"{cell:.1f}" for cell in cells) + " |")


def print_cost() -> None:
    print(flush=True)
    subprocess.run([BINARY.parent / "drift_bench"], check=True)


if __name__ == "__main__":
    parts = {
        "errors": print_errors,
        "verdicts": print_verdicts,
        "detectors": print_detectors,
        "cost": print_cost,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
