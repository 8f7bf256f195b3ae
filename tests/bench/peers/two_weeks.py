"""The input of NannyML and Evidently: CSV files, joined and split into a reference and the rest."""

from typing import Any

import pandas


def read_weeks(predictions: str, labels: str, split: str) -> tuple[Any, Any, list[str], list[str]]:
    """Also gives the numeric features, named x..., and the categorical ones, named k...."""
    outcomes = pandas.read_csv(labels, engine="pyarrow", usecols=["id", "label"])
    rows = pandas.read_csv(predictions, engine="pyarrow").merge(outcomes, on="id")
    numeric, categorical = ([name for name in rows if name[0] == first] for first in "xk")
    early = rows["ts"] < pandas.Timestamp(split)
    rows = rows[["score", "label", *numeric, *categorical]]
    rows = rows.astype(dict.fromkeys(categorical, "category"))
    rows["flagged"] = (rows["score"] >= 0.5).astype(int)
    reference, current = (rows[part].reset_index(drop=True) for part in (early, ~early))
    return reference, current, numeric, categorical
