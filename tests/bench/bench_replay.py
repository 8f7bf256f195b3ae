"""Replay: events per CPU-second in each file format.

The monitor has four windows and one slice. Each figure is the best of three runs of the whole
command, its JSON report included.
"""

import argparse
import gzip
import tempfile
from pathlib import Path

import events
from costs import BINARY, Command, run

END_MS = 1_770_000_000_000
CONFIG = """
memory: 4GiB
monitors:
  - name: bench
    labels: {horizon: 90d, silence: negative}
    threshold: 0.5
    slices: [country]
"""
FORMATS = {
    "JSON Lines": (events.json_lines, False),
    "JSON Lines, gzip": (events.json_lines, True),
    "JSON array": (events.json_array, False),
    "CSV": (events.csv_table, False),
    "CSV, gzip": (events.csv_table, True),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--predictions", type=int, default=2_000_000)
    parser.add_argument("--slice-values", type=int, default=20)
    options = parser.parse_args()
    streams = events.simulate(options.predictions, END_MS, countries=options.slice_values)
    count = sum(len(columns["id"]) for columns in streams)
    print(f"{count:,} simulated events, {options.slice_values} slice values\n")
    print("| Input | Events per CPU-second | CPU, s | Wall, s |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        config, predictions, labels = (Path(folder, name) for name in ["config", "p", "l"])
        config.write_text(CONFIG)
        inputs: Command = ["--predictions", predictions, "--labels", labels]
        replay: Command = [BINARY, "replay", "--config", config, "--format", "json", *inputs]
        for name, (spell, compressed) in FORMATS.items():
            for path, columns in zip([predictions, labels], streams, strict=True):
                content = spell(columns)
                path.write_bytes(gzip.compress(content, compresslevel=1) if compressed else content)
            cpu, wall, _ = min(run(replay)[0] for _ in range(3))
            print(f"| {name} | {count / cpu / 1e6:.2f}M | {cpu:.2f} | {wall:.2f} |", flush=True)


if __name__ == "__main__":
    main()
