"""Replays columns of simulated values, and works out their drift with NumPy and SciPy."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.spatial.distance import jensenshannon

START = 1_735_689_600  # 2025-01-01
DAY = 86_400

Columns = Mapping[str, NDArray[Any]]


def write_days(path: Path, days: Sequence[Columns]) -> None:
    """Spreads each day's rows evenly over it. The score is 0.25 unless given; NaN is absent."""
    with path.open("w") as file:
        for number, day in enumerate(days):
            rows = len(next(iter(day.values())))
            columns = {
                "id": np.arange(rows) + number * 10**9,
                "ts": START + number * DAY + np.arange(rows) * DAY // max(rows, 1),
                "score": np.full(rows, 0.25),
                **day,
            }
            if number == 0:
                file.write(",".join(columns) + "\n")
            cells = [map(str, column.tolist()) for column in columns.values()]
            lines = "".join(",".join(row) + "\n" for row in zip(*cells, strict=True))
            file.write(lines.replace(",nan", ","))


def replay_days(binary: Path, folder: Path, days: Sequence[Columns], **monitor: Any) -> Any:
    """The monitor's report at the end of the last day. By default the first is the reference."""
    features = {
        name: "numeric" if column.dtype.kind in "fi" else "categorical"
        for name, column in days[0].items()
        if name not in ("score", "model")
    }
    defaults = {
        "name": "m",
        "threshold": 0.5,
        "labels": {"horizon": "1d", "silence": "unknown"},
        "windows": ["24h"],
        "features": features,
        "reference": {"first": "1d"},
    }
    config = {key: value for key, value in (defaults | monitor).items() if value}
    (folder / "config.yaml").write_text(json.dumps({"monitors": [config]}))
    write_days(folder / "predictions.csv", days)
    files = ["--config", "config.yaml", "--predictions", "predictions.csv"]
    flags = ["--as-of", str(START + len(days) * DAY), "--format", "json"]
    done = subprocess.run([binary, "replay", *files, *flags], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)["monitors"][0]


def by_feature(report: Any, model: str = "(acting)", window: str = "24h") -> dict[str, Any]:
    entries = report["drift"] + report["drift_signals"]
    return {e["feature"]: e for e in entries if (e["model"], e["window"]) == (model, window)}


def binned_distances(reference: NDArray[Any], current: NDArray[Any]) -> dict[str, float]:
    """Of counts by bin, none of them empty on one side alone."""
    used = reference + current > 0
    p, q = reference[used] / reference.sum(), current[used] / current.sum()
    return {"psi": float(np.sum((q - p) * np.log(q / p))), "js": jensenshannon(p, q, base=2)}


def exact_distances(reference: NDArray[Any], current: NDArray[Any]) -> dict[str, float]:
    cuts = np.unique(np.quantile(reference, np.arange(1, 10) / 10))
    counts = [np.bincount(np.searchsorted(cuts, x), minlength=10) for x in (reference, current)]
    return binned_distances(*counts) | {
        "ks": stats.ks_2samp(reference, current, method="asymp").statistic,
        "wasserstein": stats.wasserstein_distance(reference, current) / reference.std(),
    }


def shapes(random: np.random.Generator, rows: int, shift: float) -> dict[str, NDArray[Any]]:
    """Kinds of column that trouble a sketch, each moved by `shift` of its own scale."""

    def normal() -> NDArray[Any]:
        return random.normal(shift, 1, rows)

    def sometimes(share: float, value: Any, otherwise: Any) -> Any:
        return np.where(random.random(rows) < share, value, otherwise)

    return {
        "score": 1 / (1 + np.exp(4 - 2 * normal())),
        "normal": normal(),
        "offset": 1e9 + normal(),
        "tiny": 1e-12 * normal(),
        "heavy": np.exp(2 * normal()),
        "cents": np.round(50 * np.exp(normal()), 2),
        "counts": random.poisson(20 + 4 * shift, rows),
        "mostly_zero": sometimes(0.65 - shift / 5, 0, np.exp(normal())),
        "tied_inside": sometimes(0.25, 9.99, 10 * np.exp(normal())),
        "two_humps": sometimes(0.25, -1000, 1000) + normal(),
        "rare_outliers": sometimes(0.001, 0, 1e9 + normal()),
    }
