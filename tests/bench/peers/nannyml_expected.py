"""NannyML's CBPE, in an environment of its own: DATA CHUNK_ROWS METRIC... to JSON by chunk."""

import json
import sys

import nannyml
import pandas


def main() -> None:
    path, chunk_rows, *metrics = sys.argv[1:]
    rows = pandas.read_csv(path)
    rows["flagged"] = (rows["score"] >= 0.5).astype(int)
    estimator = nannyml.CBPE(
        y_pred_proba="score",
        y_pred="flagged",
        y_true="label",
        metrics=metrics,
        chunker=nannyml.SizeBasedChunker(int(chunk_rows), incomplete="drop"),
        problem_type="classification_binary",
    ).fit(rows[rows["year"] == 2015])
    result = estimator.estimate(rows[rows["year"] > 2015].drop(columns="label"))
    table = result.filter(period="analysis").to_df()
    json.dump({metric: list(table[metric, "value"]) for metric in metrics}, sys.stdout)


if __name__ == "__main__":
    main()
