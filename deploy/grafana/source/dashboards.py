"""The five dashboards. Every instance exports the same figures, so queries take their max."""

from grafana_foundation_sdk.builders.dashboard import Dashboard
from panels import Panel, bars, board, figure, lines

MONITOR = 'monitor="$monitor"'
MODEL = f'{MONITOR}, model="$model"'
VIEW = f'{MODEL}, window="$window"'
SLICE = f'{VIEW}, slice="$slice"'
SHARE = "percentunit"


def one_answer(series: str, by: str) -> str:
    return f"max by ({by}) ({series})" if by else f"max({series})"


def gauge(name: str, labels: str, by: str = "") -> str:
    return one_answer(f"hindsight_{name}{{{labels}}}" if labels else f"hindsight_{name}", by)


def rate(name: str, labels: str, by: str = "") -> str:
    return one_answer(f"rate(hindsight_{name}{{{labels}}}[$__rate_interval])", by)


def on_basis(name: str, basis: str) -> str:
    return gauge(name, f'{VIEW}, basis="{basis}"')


def corrected(name: str, labels: str = VIEW, by: str = "") -> str:
    """On `estimated`, or on `mature` where there is no estimate."""
    bases = ("estimated", "mature")
    return " or ".join(gauge(name, f'{labels}, basis="{basis}"', by) for basis in bases)


def with_band(name: str) -> dict[str, str]:
    return {
        "estimated": on_basis(name, "estimated"),
        "upper": on_basis(f"{name}_upper", "estimated"),
        "lower": on_basis(f"{name}_lower", "estimated"),
        "observed": on_basis(name, "observed"),
        "mature": on_basis(name, "mature"),
    }


def model_health() -> Dashboard:
    objective = gauge("objective_at_least", f'{MONITOR}, metric="recall"')
    headline = "Corrected for labels that are still due; the mature figure where that cannot be."
    panels: list[Panel] = [
        figure("Recall", headline, SHARE, {"recall": corrected("recall")}),
        figure("Precision", headline, SHARE, {"precision": corrected("precision")}),
        figure("AUC", headline, "none", {"AUC": corrected("auc")}),
        figure(
            "Misses due by now",
            "The lower this share, the more recall rests on estimation.",
            SHARE,
            {"complete": on_basis("label_completeness", "estimated")},
        ),
        lines(
            "Recall",
            "Act on the estimate and its 95% band: observed flatters, and mature is old.",
            SHARE,
            with_band("recall") | {"objective": objective},
        ).span(24),
        lines(
            "Precision",
            "The share of flagged rows that are positive, with its 95% band.",
            SHARE,
            with_band("precision"),
        ),
        lines(
            "AUC",
            "How well scores rank, whatever the threshold: 0.5 is chance.",
            "none",
            with_band("auc"),
        ),
        lines(
            "Calibration error",
            "The mean gap between scores and outcomes: lower is better.",
            SHARE,
            {"{{basis}}": gauge("ece", f'{VIEW}, basis=~"estimated|mature"', "basis")},
        ),
        lines(
            "Recall against the scores' promise",
            "An estimate below the expected recall means positives that the model cannot see.",
            SHARE,
            {basis: on_basis("recall", basis) for basis in ("estimated", "expected")},
        ),
        bars(
            "Recall by $slice",
            "Look for a value far below the rest. Small slices are noisy.",
            SHARE,
            {"{{value}}": f"sort({corrected('slice_recall', SLICE, 'value')})"},
        ),
        bars(
            "Recall by model",
            "Each model over its own rows; the report compares them on shared ones.",
            SHARE,
            {"{{model}}": corrected("recall", f'{MONITOR}, window="$window"', "model")},
        ),
    ]
    return board("model-health", "model health", ["monitor", "model", "window", "slice"], panels)


def fraud_queue() -> Dashboard:
    inflow = gauge("queue_daily_rows", f'{MONITOR}, window="$window"')
    capacity = gauge("review_capacity_daily_rows", MONITOR)
    open_cases = gauge("open_cases", f'{MONITOR}, side!="unflagged"', "side")
    cell = {name: corrected("confusion", f'{VIEW}, cell="{name}"') for name in ("tp", "fp", "fn")}
    panels: list[Panel] = [
        figure(
            "Open cases", "Flagged rows that await a verdict.", "short", {"{{side}}": open_cases}
        ),
        figure(
            "New cases",
            "Rows sent to review in a day, over the window.",
            "short",
            {"a day": inflow},
        ),
        figure(
            "False alarms a catch",
            "Good rows stopped for each positive caught.",
            "none",
            {"false alarms": f"({cell['fp']}) / ({cell['tp']})"},
        ),
        figure(
            "Missed",
            "Positives let through in the window, reported yet or not.",
            "short",
            {"missed": cell["fn"]},
        ),
        lines(
            "Cases a day",
            "The queue grows while a line stays above capacity.",
            "short",
            {"over {{window}}": gauge("queue_daily_rows", MONITOR, "window"), "capacity": capacity},
        ),
        lines(
            "Open cases",
            "A steady climb means that reviews are not keeping up.",
            "short",
            {"{{side}}": open_cases},
        ),
        lines(
            "Predictions by action",
            "What is being done with the rows that each model scores.",
            "ops",
            {"{{model}}: {{action}}": rate("predictions_total", MONITOR, "model, action")},
        ),
        lines(
            "Flag rate and hit rate",
            "More flags at a steady hit rate is more fraud; at a falling one, a worse model.",
            SHARE,
            {"flag rate": on_basis("flag_rate", "observed"), "hit rate": corrected("precision")},
        ),
        bars(
            "Flag rate by $slice",
            "Where the queue comes from.",
            SHARE,
            {
                "{{value}}": "sort_desc("
                + gauge("slice_flag_rate", f'{SLICE}, basis="observed"', "value")
                + ")"
            },
        ),
        bars(
            "Hit rate by $slice",
            "Low values are where reviews are wasted.",
            SHARE,
            {"{{value}}": f"sort({corrected('slice_precision', SLICE, 'value')})"},
        ),
    ]
    return board(
        "fraud-queue", "fraud queue", ["monitor", "model", "window", "slice"], panels, "7d"
    )


def label_maturation() -> Dashboard:
    feed = "{{source}} on {{side}}"
    panels: list[Panel] = [
        bars(
            "Misses due by now",
            "For each window, the share of its missed positives whose label should have come.",
            SHARE,
            {"{{window}}": gauge("label_completeness", f'{MODEL}, basis="estimated"', "window")},
        ),
        lines(
            "Missed positives",
            "The gap between the lines is the labels still to come.",
            "short",
            {
                "{{basis}}": gauge(
                    "confusion", f'{VIEW}, basis=~"observed|estimated", cell="fn"', "basis"
                )
            },
        ),
        lines(
            "Time since each feed's last label",
            "A batch feed saws up and down; a line that only climbs has stalled.",
            "s",
            {feed: gauge("feed_age_seconds", MONITOR, "source, side")},
        ),
        lines(
            "Stalled feeds",
            "1 while a feed is silent for well beyond its own rhythm.",
            "bool_yes_no",
            {feed: gauge("feed_stalled", MONITOR, "source, side")},
        ),
        lines(
            "Labels that change nothing",
            "Late ones suggest a longer horizon; unmatched ones, ids that differ between topics.",
            "short",
            {name: gauge(f"labels_{name}", MONITOR) for name in ("late", "unmatched")},
        ),
        lines(
            "Rows with no outcome",
            "Rows of the window that are outside the observed matrix.",
            "short",
            {"unlabelled": on_basis("unlabelled_rows", "observed")},
        ),
        bars(
            "How long positives take",
            "The delay within which that share of a feed's positives comes.",
            "s",
            {
                feed + ": {{share}}": gauge(
                    "label_delay_seconds", f'{MONITOR}, class="positive"', "source, side, share"
                )
            },
        ),
        bars(
            "Past error in recall",
            "How far past figures were from what came true. The estimate should beat observed.",
            SHARE,
            {
                "{{basis}}": gauge(
                    "backtest_error", f'{MONITOR}, window="$window", figure="recall"', "basis"
                )
            },
        ),
    ]
    return board("label-maturation", "label maturation", ["monitor", "model", "window"], panels)


def drift() -> Dashboard:
    def largest(name: str) -> dict[str, str]:
        return {"{{feature}}": f"sort_desc(topk(10, {gauge(f'drift_{name}', VIEW, 'feature')}))"}

    def either(first: str, second: str, operator: str) -> dict[str, str]:
        both = f" {operator} ".join(
            gauge(f"drift_{name}", VIEW, "feature") for name in (first, second)
        )
        return {"{{feature}}": both}

    panels: list[Panel] = [
        lines(
            "Verdicts",
            "Yes when a change from the reference is both large and more than noise.",
            "bool_yes_no",
            {"{{feature}}": gauge("drifted", VIEW, "feature")},
        ),
        bars(
            "What moved most",
            "PSI against the reference: over 0.1 matters, over 0.25 is large.",
            "none",
            largest("psi"),
        ),
        lines(
            "PSI",
            "A step is a change upstream; a slope is a population on the move.",
            "none",
            {"{{feature}}": gauge("drift_psi", VIEW, "feature")},
        ),
        bars(
            "How far values moved",
            "Wasserstein distance, in the reference's standard deviations.",
            "none",
            largest("wasserstein"),
        ),
        lines(
            "Missing or of the wrong type",
            "A step usually means a broken producer.",
            SHARE,
            either("missing", "wrong_type", "+"),
        ),
        lines(
            "New to the reference",
            "Rows in unseen categories, or beyond its extremes.",
            SHARE,
            either("unseen", "out_of_range", "or"),
        ),
        lines(
            "Rates against the reference",
            "1 is no change. These show a rare class that PSI hides.",
            "none",
            {
                "{{feature}}": gauge("drift_rate_ratio", VIEW, "feature"),
                "volume": gauge("drift_volume_ratio", VIEW),
            },
        ),
        bars(
            "Time since the latest change",
            "When the flag rate or the misses last changed. Look for a release at that time.",
            "s",
            {"{{signal}} {{direction}}": gauge("change_age_seconds", MODEL, "signal, direction")},
        ),
    ]
    return board("drift", "drift", ["monitor", "model", "window"], panels)


def daemon() -> Dashboard:
    rejected = rate("events_rejected_total", MONITOR, "stream, reason")
    panels: list[Panel] = [
        figure(
            "Ready",
            "Yes once every instance has caught up.",
            "bool_yes_no",
            {"ready": "min(hindsight_ready)"},
        ),
        figure(
            "Kafka",
            "Yes while every topic is being read.",
            "bool_yes_no",
            {"readable": "min(hindsight_kafka_up)"},
        ),
        figure(
            "Age of the figures",
            "Time since Kafka last held nothing unread.",
            "s",
            {"age": gauge("clock_lag_seconds", "")},
        ),
        figure(
            "Lost events",
            "Dropped by Kafka before they were read. It should be 0.",
            "short",
            {"{{stream}}": gauge("events_lost_total", MONITOR, "stream")},
        ),
        lines(
            "Events read",
            "Duplicates and rejects included.",
            "ops",
            {"{{stream}}": rate("events_read_total", MONITOR, "stream")},
        ),
        lines(
            "Events rejected",
            "The report gives examples of each reason.",
            "ops",
            {"{{stream}}": f"sum by (stream) ({rejected})"},
        ),
        lines(
            "Unread records",
            "A climb means that hindsight is not keeping up.",
            "short",
            {"{{topic}}": gauge("kafka_lag_records", "", "topic")},
        ),
        lines(
            "CPU",
            "Cores in use by the busiest instance.",
            "none",
            {"cores": rate("cpu_seconds_total", "")},
        ),
        lines(
            "Memory",
            "The largest instance should stay under its budget.",
            "bytes",
            {"resident": gauge("memory_bytes", ""), "budget": gauge("memory_budget_bytes", "")},
        ),
        lines(
            "Disk",
            "The state levels off after a horizon. Keep half its size free.",
            "bytes",
            {"state": gauge("state_bytes", ""), "free": "min(hindsight_state_free_bytes)"},
        ),
    ]
    return board("daemon", "daemon", ["monitor"], panels, "24h")


ALL = [model_health, fraud_queue, label_maturation, drift, daemon]
