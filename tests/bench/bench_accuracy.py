"""How near the estimate of 30-day recall comes to the truth, and how often its interval holds it.

Parts: `counts` (many runs on simulated counts), `events` (fewer, through simulate and replay) and
`real` (public reporting delays, through backtest).
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/e2e"))

import real_delays  # noqa: E402
from simulated_streams import SCENARIOS, judge  # noqa: E402

BINARY = ROOT / os.environ.get("HINDSIGHT_BINARY", "build/hindsight")
SHARED = ROOT / os.environ.get("HINDSIGHT_SHARED", "../shared")


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(names)
    print_row(["---"] * len(names))


def on_counts(runs: int, first_seed: int) -> None:
    command = [str(BINARY.parent / "accuracy_bench"), str(runs), str(first_seed)]
    header, *lines = subprocess.check_output(command, text=True).splitlines()
    print_header(*header.split(","))
    for line in lines:
        print_row(line.split(","))


def on_events(folder: Path, runs: int, first_seed: int) -> None:
    print_header("stream", "error", "coverage", "width", "naive error", "stalled", "on target")
    for scenario in SCENARIOS:
        results = [judge(BINARY, folder, scenario, first_seed + run) for run in range(runs)]
        error, coverage, width, naive, stalled = (
            mean(getattr(result, key) for result in results)
            for key in ("error", "covered", "width", "naive_error", "stalled")
        )
        met = (
            error <= scenario.error and coverage >= scenario.coverage and stalled == scenario.stalls
        )
        figures = f"{error:.4f} {coverage:.0%} {width:.3f} {naive:.3f} {stalled:.0%}".split()
        print_row([scenario.name, *figures, "yes" if met else "NO"])


def on_real_delays(folder: Path) -> None:
    if not (SHARED / "data").is_dir():
        print("\nThe public data is not here; set HINDSIGHT_SHARED.")
        return
    print_header("delays", "estimates", "error", "coverage", "naive error")
    for name, results in {
        "hospitalisations, 7 days": real_delays.hospitalisations(BINARY, folder, SHARED),
        "dengue, 4 weeks": real_delays.dengue(BINARY, folder, SHARED, range(1990, 2010)),
        "dengue, 2 weeks": real_delays.dengue(BINARY, folder, SHARED, range(1990, 2010), weeks=2),
    }.items():
        keys = ("error", "covered", "naive_error")
        shares = [f"{mean(getattr(result, key) for result in results):.1%}" for key in keys]
        print_row([name, len(results), *shares])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["counts", "events", "real"])
    parser.add_argument("--count-runs", type=int, default=100)
    parser.add_argument("--event-runs", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if "counts" in options.parts:
            on_counts(options.count_runs, options.first_seed)
        if "events" in options.parts:
            on_events(Path(folder), options.event_runs, options.first_seed)
        if "real" in options.parts:
            on_real_delays(Path(folder))


if __name__ == "__main__":
    main()
