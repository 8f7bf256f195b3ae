"""Evidently: PREDICTIONS LABELS SPLIT to performance and drift of all rows from SPLIT on.

It needs every row labelled and no id repeated. It is asked for one window, one distance a feature,
and for no intervals, calibration, correlation or estimate.
"""

import math

from evidently import BinaryClassification, DataDefinition, Dataset, Report, metrics
from timed import run_timed
from two_weeks import read_weeks


def job(predictions: str, labels: str, split: str) -> dict[str, float]:
    reference, current, numeric, categorical = read_weeks(predictions, labels, split)
    definition = DataDefinition(
        numerical_columns=["score", *numeric],
        categorical_columns=["label", *categorical],
        classification=[BinaryClassification(target="label", prediction_probas="score")],
    )
    wanted = {"auc": metrics.RocAuc(), "precision": metrics.Precision(), "recall": metrics.Recall()}
    for name in ["score", *numeric]:
        wanted[f"wasserstein {name}"] = metrics.ValueDrift(column=name, method="wasserstein")
    for name in categorical:
        wanted[f"js {name}"] = metrics.ValueDrift(column=name, method="jensenshannon")
    data = [Dataset.from_pandas(rows, data_definition=definition) for rows in (current, reference)]
    found = Report(list(wanted.values())).run(*data).dict()["metrics"]
    # Its Jensen-Shannon distance is in base e.
    return {
        key: metric["value"] / (math.sqrt(math.log(2)) if key.startswith("js") else 1)
        for key, metric in zip(wanted, found, strict=True)
    }


if __name__ == "__main__":
    run_timed(job)
