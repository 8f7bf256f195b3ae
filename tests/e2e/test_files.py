"""Files as people save them give the clean file's report, or a message that names the cause."""

import csv
import gzip
import io
import json
import os
import pty
import random
import re
from datetime import datetime, timedelta

import pytest
from fixtures_pipeline import view_of

MONITOR = {
    "name": "m",
    "labels": {"horizon": "30d", "silence": "unknown"},
    "threshold": 0.5,
    "windows": ["7d", "all"],
    "slices": ["place"],
}
DRAW = random.Random(3)
ROWS = [
    {
        "id": f"r{n}",
        "ts": datetime(2026, 3, 2, 9, 30) + timedelta(hours=11 * n),
        "score": round(DRAW.random(), 3),
        "label": DRAW.randrange(2),
        "place": DRAW.choice(["Zürich", 'a "b", c; d', "two\nlines"]),
    }
    for n in range(60)
]


def table(delimiter=",", header=None, **spellings):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(header or ROWS[0])
    writer.writerows([spellings.get(key, str)(row[key]) for key in row] for row in ROWS)
    return text.getvalue()


def dated(layout):
    return table(ts=lambda time: time.strftime(layout))


def documents(**options):
    return [json.dumps(row, default=str, **options) for row in ROWS]


LINES = "\n".join(documents()) + "\n"
ARRAY = "[" + ",".join(documents()) + "]"
SAVED = {
    "comma": table(),
    "tab": table("\t"),
    "pipe": table("|"),
    "semicolon and decimal comma": table(";", score=lambda x: str(x).replace(".", ",")),
    "mark and crlf": "\ufeff" + table().replace("\n", "\r\n"),
    "cr": table().replace("\n", "\r"),
    "header case": table(header=[" ID", "Ts ", " SCORE ", "Label", "PLACE"]),
    "titles": "sep=;\nScore\n\nExported by A, B, C, D, E, F\n;;;;\n" + table(";") + ";;;;\n\n",
    "no last line break": table().rstrip(),
    "excel words": table(label=lambda x: str(bool(x)).upper(), score=lambda x: f"{x:.3E}"),
    "pandas labels": table(label=lambda x: f"{x}.0"),
    "postgres": dated("%Y-%m-%d %H:%M:%S+00"),
    "bigquery": dated("%Y-%m-%d %H:%M:%S.%f UTC"),
    "day first": dated("%d/%m/%Y %H:%M"),
    "month first": dated("%m/%d/%Y %I:%M %p"),
    "gzip": gzip.compress(table().encode()),
    "two gzip members": gzip.compress(LINES[:999].encode()) + gzip.compress(LINES[999:].encode()),
    "json lines with mark and gaps": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "json array": ARRAY,
    "indented json array": json.dumps(ROWS, default=str, indent=2),
    "json array under a title": 'Scores, "March"\n\n' + json.dumps(ROWS, default=str, indent=2),
    "indented documents": "\n".join(documents(indent=2)),
}


@pytest.fixture
def run(hindsight):
    def replay(content, *flags, status=0, monitor=MONITOR):
        hindsight.write("c.yaml", {"monitors": [monitor]})
        hindsight.write("data", content)
        return hindsight.run("replay", "--config", "c.yaml", "data", *flags, status=status)

    return replay


@pytest.fixture
def report(run):
    def of(content, *flags, **options):
        return json.loads(run(content, *flags, "--format", "json", **options).stdout)["monitors"][0]

    return of


@pytest.mark.parametrize("form", SAVED)
def test_saved_form_gives_the_clean_report(report, form):
    clean = report(LINES)
    assert view_of(clean)["tp"] == sum(row["label"] for row in ROWS if row["score"] >= 0.5)
    assert report(SAVED[form]) == clean


def test_standard_input_holds_both_kinds(hindsight, report):
    clean = report(LINES)
    flags = ["--predictions", "-", "--labels", "-", "--format", "json"]
    done = hindsight.run("replay", "--config", "c.yaml", *flags, input=table())
    assert json.loads(done.stdout)["monitors"][0] == clean


def test_columns_stand_in_for_a_header(report):
    columns = {"columns": list(ROWS[0])}
    monitor = {**MONITOR, "predictions": columns, "labels": {**MONITOR["labels"], **columns}}
    assert report(table(";").partition("\n")[2], monitor=monitor) == report(LINES)


@pytest.mark.parametrize("encoding", ["windows-1252", "UTF-16"])
def test_another_encoding_is_named_and_then_read(run, report, encoding):
    content = table().encode(encoding)
    assert "--encoding" in run(content, status=1).stderr
    assert report(content, "--encoding", encoding) == report(LINES)


def test_json_in_another_encoding_stops_unless_only_slices_names_suffer(run, report):
    content = "\n".join(documents(ensure_ascii=False)).encode("windows-1252")
    assert "--encoding" in run(content).stderr
    assert view_of(report(content)) == view_of(report(LINES))
    assert "data:2: the text is not UTF-8" in run(content.replace(b"r1", b"\xe91"), status=1).stderr
    assert report(content, "--encoding", "windows-1252") == report(LINES)


def test_whole_ids_that_pandas_wrote_as_floats_join(hindsight):
    hindsight.write("c.yaml", {"monitors": [MONITOR]})
    ids = [0, 42, "1.50", "007.0", 2**53 + 1]
    hindsight.write("p", [{"id": id, "ts": "2026-01-01", "score": 0.9} for id in ids])
    hindsight.write("l", f"id,label\n0.0,1\n42.0,1\n1.50,1\n007.0,1\n{2**53}.0,1\n")
    flags = ["--config", "c.yaml", "--predictions", "p", "--labels", "l", "--format", "json"]
    monitor = json.loads(hindsight.run("replay", *flags).stdout)["monitors"][0]
    assert (view_of(monitor)["tp"], monitor["labels"]["rejected_by_reason"]) == (
        4,
        {"bad_field": 1},
    )


def test_ambiguous_date_is_named_and_then_read(run, report):
    content = "id,ts,score,label,place\n1,03/04/2026,0.9,1,x\n"
    assert "data:2:" in (message := run(content, status=1).stderr) and "date_order" in message
    assert (
        report(content, "--date-order", "day_first")["predictions"]["latest"][:10] == "2026-04-03"
    )


def test_a_row_far_below_settles_the_dates(report):
    rows = "".join(f"{n},03/04/2026,0.9,1,x\n" for n in range(60_000))
    monitor = report(f"id,ts,score,label,place\n{rows}z,13/01/2026,0.9,1,x\n")
    assert monitor["predictions"]["latest"][:10] == "2026-04-03"


@pytest.mark.parametrize(
    "content",
    [
        "id,ts,score,label,place\n"
        + "".join(f'{n},2026-01-01,0.9,1,"a\nb"\n' for n in range(70_000)),
        json.dumps(
            [
                {"id": n, "ts": "2026-01-01", "score": 0.9, "label": 1, "x": '}\\"]'}
                for n in range(70_000)
            ]
        ),
    ],
    ids=["csv", "array"],
)
def test_records_may_straddle_reads(report, content):
    assert view_of(report(content))["tp"] == 70_000


@pytest.mark.parametrize("quoted", [False, True])
def test_a_peek_at_a_large_files_end_changes_nothing(report, quoted):
    rows = "".join(f"{n},{1767225600 + 9 * n},0.{n},{n % 2},x\n" for n in range(90_000))
    inner = "z,2026-12-01,0.9,1,x\n" * 9000
    last = f'q,2026-01-01,0.9,1,"{inner}"\n' if quoted else "f,2999-01-01,0.9,1,x\n"
    content = (HEAD + rows + last).encode()
    assert report(content) == report(gzip.compress(content, compresslevel=1))


HEAD = "id,ts,score,label,place\n"
REFUSED = {
    "data:2: a quote": HEAD + '1,2026-01-01,0.9,1,"open\n2,2026-01-01,0.9,1,"x"\n',
    "data:3: a quote": HEAD + '1,2026-01-01,0.9,1,5" screen\n2,2026-01-01,0.9,1,"x\n',
    "no column is named 'score'": table(header=["id", "ts", "p", "label", "place"]),
    "several columns": table(header=["id", "ts", "score", "label", "score"]),
    "gzip data is cut short": gzip.compress(LINES.encode())[:-30],
    "array is never closed": ARRAY[:-1],
    "starts here is never closed": ARRAY[:-9],
    "holds no prediction": "",
    "no row of data can be read": '{"key": 1}\n',
    "data:2: future_time": HEAD + "1,2999-01-01,0.9,1,x\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_damage_stops_the_run_and_is_named(run, cause):
    done = run(REFUSED[cause], status=1)
    assert cause in done.stderr and not done.stdout


@pytest.mark.parametrize("content", ["", "\n", "[]", "id,ts,label\n"])
def test_an_empty_file_of_labels_does_not_pass_for_silence(hindsight, content):
    monitor = {"name": "m", "threshold": 0.5, "labels": {"horizon": "1d", "silence": "negative"}}
    flags = ["--config", hindsight.write("c.yaml", {"monitors": [monitor]})]
    flags += ["--predictions", hindsight.write("p", "id,ts,score\n1,2026-01-01,0.9\n")]
    done = hindsight.run("replay", *flags, "--labels", hindsight.write("l", content), status=1)
    assert "holds no label" in done.stderr and not done.stdout


def test_rows_with_no_time_are_given_none(hindsight):
    monitor = {"name": "m", "threshold": 0.5, "labels": {"horizon": "1d", "silence": "negative"}}
    monitor["predictions"] = {"fields": {"time": None}}
    flags = ["--config", hindsight.write("c.yaml", {"monitors": [monitor]})]
    flags += ["--predictions", hindsight.write("p", "id,score\n1,0.9\n")]
    untimed = ["--labels", hindsight.write("l", "id,label\n1,1\n")]
    for form in ("text", "json", "csv", "prometheus"):
        report = hindsight.run("replay", *flags, *untimed, "--format", form).stdout
        assert not re.search(r"19[67]\d-|timestamp_seconds", report)
    timed = ["--labels", hindsight.write("t", "id,ts,label\n1,2026-01-01,1\n")]
    for command in (["replay", *timed], ["replay", "--as-of", "2026-01-01"], ["import"]):
        assert "predictions.fields.time" in hindsight.run(*command, *flags, status=2).stderr


def test_rejects_lead_the_report_with_their_line(run):
    content = "title\n" + HEAD + '1,2026-01-01,0.9,1,"a\nb"\n2,2026-01-01,high,1,x\n'
    assert "data:5: bad_score" in "".join(run(content).stdout.splitlines()[:3])
    assert "data:5: bad_score" in run(content, "--format", "csv").stderr


def test_json_within_a_cell_leaves_a_table_a_table(report):
    assert view_of(report(HEAD + '1,2026-01-01,0.9,1,"\n[{""a"": 1}]"\n'))["tp"] == 1


def test_records_count_in_the_files_order_though_several_threads_decode(run, report):
    def line(n, score):
        padding = "x" * (300_000 if n % 9000 == 4321 and score == 0.9 else 0)
        return json.dumps({"id": n, "ts": "2026-03-02", "score": score, "label": 1, "p": padding})

    # The first of two repeats stands. Each is repeated at once, and again a batch or so later.
    pairs = ([(n, 0.9), (n, 0.1), (max(n - 500, 0), 0.1)] for n in range(20_000))
    lines = [line(n, score) for some in pairs for n, score in some]
    lines[45_001] = lines[50_002] = "oops"
    view = view_of(report("\n".join(lines)))
    assert (view["tp"], view["fn"]) == (20_000, 0)
    assert "data:45002: malformed" in run("\n".join(lines), "--format", "csv").stderr


def test_a_damaged_first_line_is_one_reject(report):
    assert report("oops\n" + LINES)["predictions"]["rejected"] == 1


@pytest.mark.parametrize(
    "content",
    [
        LINES.replace("\n", '\n{"id": "LONG"}\n', 1),
        ARRAY.replace("[", '[{"id": "LONG"},', 1),
        table() + "LONG",
    ],
    ids=["lines", "array", "csv"],
)
def test_an_overlong_record_is_one_reject(report, content):
    monitor = report(content.replace("LONG", "x" * (20 << 20)))
    assert (monitor["predictions"]["rejected"], view_of(monitor)["rows"]) == (1, len(ROWS))


def test_an_endless_line_is_refused(run):
    assert "too long" in run(gzip.compress(b"x" * (1 << 20)) * 4000, status=1).stderr


def test_label_files_find_their_sources(hindsight):
    sources = {"review": {"positive": ["fraud"]}, "dispute": {"every_event_is": "positive"}}
    labels = {**MONITOR["labels"], "fields": {"id": "ref"}, "sources": sources}
    hindsight.write("c.yaml", {"monitors": [{**MONITOR, "labels": labels}]})
    hindsight.write("p.csv", "id,ts,score\na,2026-01-01,0.9\nb,2026-01-01,0.1\n")
    hindsight.write("x.csv", "ref,label\na,fraud\n")
    hindsight.write("dispute.csv", "ref\nb\n")
    start = ["replay", "--config", "c.yaml", "--predictions", "p.csv", "--format", "json"]
    done = hindsight.run(*start, "--labels", "review=x.csv", "--labels", "dispute.csv")
    view = view_of(json.loads(done.stdout)["monitors"][0])
    assert (view["tp"], view["fn"]) == (1, 1)
    assert "no column is named 'place'" in done.stderr
    for unclear in ["x.csv", "reviews=x.csv"]:
        assert "review, dispute" in hindsight.run(*start, "--labels", unclear, status=2).stderr


def test_monitors_of_different_topics_must_be_chosen(hindsight):
    other = {**MONITOR, "name": "other", "predictions": {"topic": "elsewhere"}}
    hindsight.write("c.yaml", {"monitors": [MONITOR, other]})
    start = ["replay", "--config", "c.yaml", hindsight.write("t", LINES), "--format", "json"]
    assert "m, other" in hindsight.run(*start, status=2).stderr
    monitors = json.loads(hindsight.run(*start, "--monitor", "other").stdout)["monitors"]
    assert [monitor["name"] for monitor in monitors] == ["other"]


def test_only_events_before_the_clock_exist(report):
    monitor = report(LINES, "--as-of", ROWS[10]["ts"].isoformat())
    assert monitor["predictions"]["read"] == monitor["labels"]["read"] == 10


def test_progress_shows_only_on_a_terminal(hindsight, run):
    assert run(LINES).stderr == ""
    screen, terminal = pty.openpty()
    hindsight.run("replay", "--config", "c.yaml", "data", capture_output=False, stderr=terminal)
    assert b"100%" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
