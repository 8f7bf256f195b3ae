"""River: PREDICTIONS LABELS WINDOW to the rolling metrics of the last WINDOW labels.

It reads no times, so it has no window of time and no horizon. It drops a label that comes before
its prediction, cannot revise one, and keeps unlabelled predictions for ever.
"""

import orjson
from river import metrics, utils
from timed import run_timed


def job(predictions: str, labels: str, window: str) -> dict[str, float]:
    # Precision and recall share one matrix, so it is updated once.
    matrix = utils.Rolling(metrics.ConfusionMatrix, window_size=int(window))
    auc = utils.Rolling(metrics.ROCAUC, window_size=int(window))
    scores = {}
    with open(predictions, "rb") as lines:
        for event in map(orjson.loads, lines):
            scores[event["id"]] = event["score"]
    with open(labels, "rb") as lines:
        for event in map(orjson.loads, lines):
            if (score := scores.pop(event["id"], None)) is not None:
                truth = event["label"] == 1
                matrix.update(truth, score >= 0.5)
                auc.update(truth, score)
    return {
        "precision": metrics.Precision(cm=matrix.obj).get(),
        "recall": metrics.Recall(cm=matrix.obj).get(),
        "auc": auc.get(),
    }


if __name__ == "__main__":
    run_timed(job)
