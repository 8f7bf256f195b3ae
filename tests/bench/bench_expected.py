"""The `expected` basis against NannyML's CBPE, on census scores with their labels withheld.

Both calibrate on 2015, and estimate each run of rows from 2016 to 2018.
"""

import csv
import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

import peers
from costs import BINARY, ROOT
from sklearn import metrics

DATA = (
    ROOT / os.environ.get("HINDSIGHT_SHARED", "../shared") / "data/scores_census_employment.csv.gz"
)
CHUNK_ROWS = 5000
PEER_NAMES = {"auc": "roc_auc"} | {key: key for key in ("accuracy", "precision", "recall", "f1")}

Rows = list[dict[str, str]]


def by_nannyml() -> dict[str, list[float]]:
    command = [*peers.python_with("nannyml"), peers.HERE / "nannyml_expected.py"]
    found = json.loads(
        subprocess.check_output([*command, DATA, str(CHUNK_ROWS), *PEER_NAMES.values()])
    )
    return {key: found[name] for key, name in PEER_NAMES.items()}


def write_rows(path: Path, rows: Rows, day: str, column: str) -> None:
    lines = "".join(f"{row['id']},{day},{row[column]}\n" for row in rows)
    path.write_text(f"id,ts,{column}\n{lines}")


def by_hindsight(folder: Path, reference: Rows, chunks: list[Rows]) -> list[dict[str, float]]:
    labels = {"horizon": "7d", "silence": "unknown"}
    monitor = {"name": "census", "threshold": 0.5, "windows": ["24h"], "labels": labels}
    (folder / "config.yaml").write_text(json.dumps({"monitors": [monitor]}))
    write_rows(folder / "old.csv", reference, "2015-12-01", "score")
    write_rows(folder / "labels.csv", reference, "2015-12-02", "label")
    files = "--config config.yaml --predictions old.csv --predictions new.csv --labels labels.csv"
    found = []
    for chunk in chunks:
        write_rows(folder / "new.csv", chunk, "2016-01-01", "score")
        command = [str(BINARY), "replay", *files.split(), "--format", "json"]
        views = json.loads(subprocess.check_output(command, cwd=folder))["monitors"][0]["views"]
        view = next(view for view in views if view["basis"] == "expected")
        found.append({key: view["metrics"][key]["value"] for key in PEER_NAMES})
    return found


def realised(chunk: Rows) -> dict[str, float]:
    labels = [int(row["label"]) for row in chunk]
    scores = [float(row["score"]) for row in chunk]
    flags = [score >= 0.5 for score in scores]
    of_flags = {key: getattr(metrics, f"{key}_score") for key in PEER_NAMES if key != "auc"}
    found = {key: score(labels, flags) for key, score in of_flags.items()}
    return found | {"auc": metrics.roc_auc_score(labels, scores)}


def main() -> None:
    if not DATA.exists():
        print("The public data is not here; set HINDSIGHT_SHARED.", file=sys.stderr)
        return
    with gzip.open(DATA, "rt") as file:
        rows = list(csv.DictReader(file))
    reference = [row for row in rows if row["year"] == "2015"]
    later = [row for row in rows if row["year"] != "2015"]
    ends = range(CHUNK_ROWS, len(later) + 1, CHUNK_ROWS)
    chunks = [later[end - CHUNK_ROWS : end] for end in ends]
    truths = [realised(chunk) for chunk in chunks]
    with tempfile.TemporaryDirectory() as folder:
        ours = by_hindsight(Path(folder), reference, chunks)
    theirs = by_nannyml()
    print(f"Mean absolute error over {len(chunks)} runs of {CHUNK_ROWS} rows:\n")
    print("| metric | hindsight | NannyML |\n|---|---|---|")
    for key in PEER_NAMES:
        errors = [
            mean(abs(value - truth[key]) for value, truth in zip(values, truths, strict=True))
            for values in ([found[key] for found in ours], theirs[key])
        ]
        print(f"| {key} | {errors[0]:.5f} | {errors[1]:.5f} |")


if __name__ == "__main__":
    main()
