"""The simulated stream that the speed benchmarks share.

Predictions have UUID ids, ISO times, scores of six digits and a country. They are evenly spread and
in order of time. A label comes four hours after its prediction, and is positive as often as the
score says.
"""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]
DAY_MS = 86_400_000
LABEL_DELAY_MS = 4 * 3_600_000


def uuids(draw: np.random.Generator, count: int) -> NDArray[Any]:
    digits = (
        np.frombuffer(draw.bytes(18 * count).hex().encode(), np.uint8).reshape(count, 36).copy()
    )
    digits[:, [8, 13, 18, 23]] = ord("-")
    return digits.view("S36").ravel().astype(str)


def iso(millis: NDArray[Any]) -> NDArray[Any]:
    return np.datetime_as_string(millis.astype("datetime64[ms]"), timezone="UTC").astype("U24")


def simulate(
    count: int, end_ms: int, days: int = 29, labelled: float = 0.1, countries: int = 20
) -> tuple[Columns, Columns]:
    """Predictions until `end_ms`, and the labels of that share of them."""
    draw = np.random.default_rng(1)
    ids = uuids(draw, count)
    times = end_ms - days * DAY_MS + np.arange(count) * (days * DAY_MS) // count
    scores = (draw.random(count) ** 4).round(6)
    country = np.array([f"c{n}" for n in range(countries)])[draw.integers(countries, size=count)]
    positive = 1 * (draw.random(count) < scores)
    chosen = draw.random(count) < labelled
    model = np.full(count, "v7")
    return (
        {"id": ids, "ts": iso(times), "score": scores, "model": model, "country": country},
        {"id": ids[chosen], "ts": iso(times[chosen] + LABEL_DELAY_MS), "label": positive[chosen]},
    )


def _filled(template: str, columns: Columns) -> Iterator[bytes]:
    for first in range(0, len(columns["id"]), 50_000):
        piece = [column[first : first + 50_000].tolist() for column in columns.values()]
        yield from ((template % row).encode() for row in zip(*piece, strict=True))


def json_records(columns: Columns) -> Iterator[bytes]:
    members = (
        json.dumps(name) + (':"%s"' if column.dtype.kind == "U" else ":%s")
        for name, column in columns.items()
    )
    return _filled("{" + ",".join(members) + "}", columns)


def json_lines(columns: Columns) -> bytes:
    return b"\n".join(json_records(columns)) + b"\n"


def json_array(columns: Columns) -> bytes:
    return b"[" + b",".join(json_records(columns)) + b"]"


def csv_table(columns: Columns) -> bytes:
    rows = _filled(",".join(["%s"] * len(columns)), columns)
    return b"\n".join([",".join(columns).encode(), *rows, b""])
