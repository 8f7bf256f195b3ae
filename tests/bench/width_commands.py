"""The parts of bench_width.py that need no daemon."""

import csv
import gzip
import json
from collections.abc import Iterable
from pathlib import Path

from costs import BINARY, Command, Cost, run
from width_shapes import PAYMENTS_A_DAY, SHAPES, Streams, file_flags, heading, row

SIZES = ("Small", "Usual", "Ten times")
ANALYSES = ("curves", "queue", "calibration", "slices", "prevalence")


def cost_of(arguments: Command) -> Cost:
    """A quick command gets the best of five runs."""
    costs = [run([BINARY, *arguments])[0]]
    if costs[0].cpu < 0.1:
        costs += [run([BINARY, *arguments])[0] for _ in range(4)]
    return min(costs)


def show(title: str, commands: Iterable[Command]) -> None:
    row(title, *(f"{cost.cpu:.3f} s, {cost.peak_mib:.0f} MiB" for cost in map(cost_of, commands)))


def reading(folder: Path) -> Command:
    return ["--config", folder / "config.yaml", *file_flags(folder)]


def time_shapes(streams: Streams) -> None:
    heading("`replay --format json`: CPU, peak memory", "1,000 predictions", *SIZES[1:])
    for shape in streams.shapes:
        folders = (streams.shaped(shape, size) for size in (1000, shape.usual, 10 * shape.usual))
        commands = (["replay", "--format", "json", *reading(folder)] for folder in folders)
        show(f"{shape.title} (usual: {shape.usual:,})", commands)
    small = ["replay", *reading(streams.shaped(SHAPES["plain"], 1000))]
    walls = sorted(run([BINARY, *small])[0].wall for _ in range(21))
    print(f"\n1,000 plain rows as text, start to exit: {walls[10] * 1000:.0f} ms, median of 21")


def time_commands(streams: Streams) -> None:
    heading("Command: CPU, peak memory", *SIZES)
    folders = [streams.payments(per_day) for per_day in PAYMENTS_A_DAY]
    simulate: Command = ["simulate", "--out", streams.folder / "simulated", "--days", "200"]
    show("`simulate`", ([*simulate, "--per-day", str(size)] for size in PAYMENTS_A_DAY))
    show("`init`", (["init", *file_flags(folder, sources=False)] for folder in folders))
    commands = ["check", "replay", "backtest", "threshold"]
    for command in commands + [f"analyse {topic}" for topic in ANALYSES]:
        show(f"`{command}`", ([*command.split(), *reading(folder)] for folder in folders))

    costs = [streams.imported(folder) for folder in folders]
    row("`import`", *(f"{cost.cpu:.3f} s, {cost.peak_mib:.0f} MiB" for cost in costs))
    states = [folder / "state" for folder in folders]
    show("`state info`", (["state", "info", "--state-dir", state] for state in states))
    for verb, place in (("backup", "state"), ("restore", "restored")):
        costs = [
            run([BINARY, "state", verb, "--state-dir", folder / place, folder / "backup"])[0]
            for folder in folders
        ]
        row(f"`state {verb}`", *(f"{cost.cpu:.3f} s, {cost.peak_mib:.0f} MiB" for cost in costs))

    def tables(count: int) -> Path:
        lines = (f"{80 + n % 17},{50 + n % 13},{20 + n % 7},{900 + n % 31}\n" for n in range(count))
        (streams.folder / "tables.csv").write_text("tp,fp,fn,tn\n" + "".join(lines))
        return streams.folder / "tables.csv"

    show(
        "`calc`: 10, 100, 1,000 tables", (["calc", "--tables", tables(n)] for n in (10, 100, 1000))
    )


def rewritten(folder: Path, form: str) -> Command:
    """The flags that read a plain stream's predictions in another form."""
    lines, path = (folder / "predictions.jsonl").read_text().splitlines(), folder / "rewritten"
    if form == "JSON array":
        path.write_text(f"[{','.join(lines)}]")
    elif form == "JSON Lines, gzip":
        path.write_bytes(gzip.compress("\n".join(lines).encode(), compresslevel=1))
    else:
        with path.open("w", newline="") as out:
            csv.writer(out).writerow(json.loads(lines[0]))
            csv.writer(out).writerows(json.loads(line).values() for line in lines)
    labels = folder / "labels.jsonl"
    return ["--config", folder / "config.yaml", "--predictions", path, "--labels", labels]


def time_formats(streams: Streams) -> None:
    heading("`replay` of the plain shape: CPU, peak memory", *SIZES)
    plain = SHAPES["plain"]
    folders = [streams.shaped(plain, size) for size in (1000, plain.usual, 10 * plain.usual)]
    for form in ("text", "json", "csv", "prometheus", "html"):
        show(f"To {form}", (["replay", "--format", form, *reading(folder)] for folder in folders))
    for form in ("JSON Lines, gzip", "JSON array", "CSV"):
        show(f"From {form}", (["replay", *rewritten(folder, form)] for folder in folders))
