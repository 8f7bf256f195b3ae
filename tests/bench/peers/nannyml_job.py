"""NannyML: PREDICTIONS LABELS SPLIT to performance and drift by day, from SPLIT on.

It needs every row labelled and no id repeated. It is asked for one distance a feature, and for no
calibration, correlation or estimate.
"""

import nannyml
from timed import run_timed
from two_weeks import read_weeks


def job(predictions: str, labels: str, split: str) -> dict[str, float]:
    reference, current, numeric, categorical = read_weeks(predictions, labels, split)
    performance = nannyml.PerformanceCalculator(
        y_pred_proba="score",
        y_pred="flagged",
        y_true="label",
        problem_type="classification_binary",
        metrics=["roc_auc", "precision", "recall"],
        chunk_number=7,
    )
    drift = nannyml.UnivariateDriftCalculator(
        column_names=["score", *numeric, *categorical],
        continuous_methods=["kolmogorov_smirnov"],
        categorical_methods=["jensen_shannon"],
        chunk_number=7,
    )
    scored, drifted = (
        calculator.fit(reference).calculate(current).filter(period="analysis").to_df().iloc[-1]
        for calculator in (performance, drift)
    )
    return {
        "auc": scored["roc_auc", "value"],
        **{key: scored[key, "value"] for key in ("precision", "recall")},
        **{f"ks {name}": drifted[name, "kolmogorov_smirnov", "value"] for name in numeric},
        **{f"js {name}": drifted[name, "jensen_shannon", "value"] for name in categorical},
    }


if __name__ == "__main__":
    run_timed(job)
