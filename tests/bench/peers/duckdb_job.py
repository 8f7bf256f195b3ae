"""DuckDB: PREDICTIONS LABELS QUERY to the matrix and exact AUC of all rows, silence being negative.

The `plain` query trusts that no id repeats, and reads no times. The `careful` one counts a repeated
prediction once, and takes the latest label within the horizon. Neither has windows, intervals,
calibration or an estimate, and a bad line ends both.
"""

import duckdb
from timed import run_timed

FILES = """
    predictions AS (FROM read_json($predictions, format = 'newline_delimited',
        columns = {id: 'VARCHAR', ts: 'TIMESTAMP', score: 'DOUBLE', model: 'VARCHAR'})),
    labels AS (FROM read_json($labels, format = 'newline_delimited',
        columns = {id: 'VARCHAR', ts: 'TIMESTAMP', label: 'TINYINT'}))"""
JOINS = {
    "plain": """
        SELECT score, coalesce(label, 0) AS label FROM predictions LEFT JOIN labels USING (id)""",
    "careful": """
        SELECT any_value(score) AS score, coalesce(arg_max(label, l.ts), 0) AS label
        FROM predictions p LEFT JOIN labels l ON p.id = l.id AND l.ts <= p.ts + INTERVAL 90 DAY
        GROUP BY p.id, model""",
}
METRICS = """
    by_score AS (
        SELECT score, count(*) FILTER (label = 1) AS pos, count(*) FILTER (label = 0) AS neg
        FROM joined GROUP BY score),
    ranked AS (
        SELECT *, sum(neg) OVER (ORDER BY score ROWS UNBOUNDED PRECEDING)::DOUBLE AS neg_so_far
        FROM by_score)
    SELECT sum(pos) FILTER (score >= 0.5) AS tp, sum(neg) FILTER (score >= 0.5) AS fp,
           sum(pos) FILTER (score < 0.5) AS fn, sum(neg) FILTER (score < 0.5) AS tn,
           sum(pos * (neg_so_far - neg / 2)) / sum(pos) / sum(neg) AS auc
    FROM ranked"""


def job(predictions: str, labels: str, query: str) -> dict[str, float]:
    database = duckdb.connect(
        config={"preserve_insertion_order": False, "autoinstall_known_extensions": False}
    )
    sql = f"WITH {FILES}, joined AS ({JOINS[query]}), {METRICS}"
    # Bound parameters would have it import pandas.
    for name, path in (("$predictions", predictions), ("$labels", labels)):
        sql = sql.replace(name, str(duckdb.ConstantExpression(path)))
    result = database.sql(sql)
    return dict(zip(result.columns, result.fetchall()[0], strict=True))


if __name__ == "__main__":
    run_timed(job)
