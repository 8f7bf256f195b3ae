"""The page in Chromium: saved by replay, and served by the daemon."""

import json
import re
import shutil

import pytest
import yaml
from labelled_rows import Rows
from playwright.sync_api import expect, sync_playwright

TABS = ["trend", "labels", "matrix", "calibration", "drift", "slices", "models"]
MARKUP = "</script><img src=x onerror=alert(1)><!--"


class Tab:
    """A browser tab that notes its errors, and every address that it asks for."""

    def __init__(self, page):
        self.page = page
        self.errors = []
        self.requests = []
        page.on("console", lambda message: self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))

    def open(self, url):
        self.page.goto("about:blank")
        self.page.goto(url)
        self.page.wait_for_selector("main[aria-busy=false]", state="attached")
        text = self.page.inner_text("body")
        assert not re.search(
            r"undefined|NaN|\bnull\b|\[object|a saved page has|no such path", text
        ), text
        return text

    def figure(self, label):
        return self.page.locator(f'dt:text-is("{label}") + dd b').first


@pytest.fixture
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        opened = Tab(browser.new_page(viewport={"width": 1200, "height": 900}))
        yield opened
        browser.close()
    assert opened.errors == []


@pytest.fixture
def fraud(hindsight):
    """A simulated stream: the address of its saved page, and its report."""
    folder = hindsight.folder / "stream"
    size = ["--days", 130, "--per-day", 300, "--fraud-share", 0.1, "--horizon", 45]
    hindsight.run("simulate", "--out", folder, *size, "--challenger", 20, "--stall", 8)
    config = yaml.safe_load((folder / "config.yaml").read_text())
    config["monitors"][0]["costs"] = {"fp": 5, "fn": 100}
    replay = [
        *("replay", "--config", hindsight.write("config.yaml", config)),
        *("--predictions", folder / "predictions.jsonl"),
        *("--labels", f"review={folder}/reviews.jsonl"),
        *("--labels", f"chargeback={folder}/chargebacks.jsonl"),
    ]
    page = hindsight.write("page.html", hindsight.run(*replay, "--format", "html").stdout)
    return page.as_uri(), json.loads(hindsight.run(*replay, "--format", "json").stdout)["monitors"][
        0
    ]


def view_in(monitor, basis, window="30d", **slice_):
    wanted = ("(acting)", window, basis, slice_)
    return next(
        v for v in monitor["views"] if (v["model"], v["window"], v["basis"], v["slice"]) == wanted
    )


def recall_in(*args, **slice_):
    return f"{view_in(*args, **slice_)['metrics']['recall']['value']:.3f}"


def test_every_view_draws_on_a_phone_in_the_dark_and_asks_no_host(tab, fraud):
    url, _ = fraud
    tab.page.set_viewport_size({"width": 375, "height": 700})
    tab.page.emulate_media(color_scheme="dark")
    for name, charts in zip(TABS, [2, 2, 2, 2, 0, 1, 0], strict=True):
        tab.open(f"{url}#tab={name}")
        assert tab.page.locator("main canvas").count() == charts, name
        assert tab.page.locator("main table, main dl").count() > 0, name
        assert tab.page.evaluate("document.documentElement.scrollWidth") <= 375, name
        tab.open(f"{url}#tab={name}&window=1h&basis=mature&model=challenger")
    assert tab.page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 22, 29)"
    assert set(tab.requests) == {url}


def test_figures_are_the_reports_and_the_keyboard_changes_them(tab, fraud):
    url, monitor = fraud
    assert "has stalled" in tab.open(url)
    expect(tab.figure("Recall, estimated")).to_have_text(recall_in(monitor, "estimated"))
    expect(tab.figure("Recall, labels so far")).to_have_text(recall_in(monitor, "observed"))

    for _ in range(3):
        tab.page.keyboard.press("Tab")
    tab.page.keyboard.press("ArrowUp")
    expect(tab.figure("Recall, labels so far")).to_have_text(recall_in(monitor, "observed", "7d"))
    expect(tab.page.locator("#window")).to_be_focused()
    assert "window=7d" in tab.page.url

    tab.open(f"{url}#slice=country&value=DE")
    expect(tab.figure("Recall, labels so far")).to_have_text(
        recall_in(monitor, "observed", country="DE")
    )
    tab.open(f"{url}#slice=country&value=DE&tab=matrix&basis=observed")
    missed = view_in(monitor, "observed", country="DE")["fn"]
    expect(tab.figure("Missed")).to_have_text(f"{missed:,.0f}")
    tab.page.goto(f"{url}#tab=matrix&basis=mature")
    mature = view_in(monitor, "mature")
    expect(tab.figure("Missed")).to_have_text(f"{mature['fn']:,.0f}")
    expect(tab.figure("Cost")).to_have_text(f"{5 * mature['fp'] + 100 * mature['fn']:,.0f}")
    tab.page.locator("#threshold").press("Home")
    expect(tab.figure("Missed")).to_have_text("0")


def test_markup_is_shown_as_text_and_a_missing_figure_is_explained(hindsight, tab):
    fields = {"shop": MARKUP, "model": MARKUP}
    rows = Rows().add(60, 0.2, True, **fields).add(200, 0.1, **fields).add(200, 0.9, **fields)
    options = {"slices": ["shop"], "features": {"shop": "categorical"}, "threshold_note": MARKUP}
    url = hindsight.write("page.html", rows.render(hindsight, "html", **options)).as_uri()
    for name in TABS:
        assert "too few rows of the side flagged" in tab.open(f"{url}#tab={name}")
        assert tab.page.locator("img").count() == 0
    tab.open(f"{url}#tab=slices")
    tab.page.get_by_role("link", name=MARKUP).click()
    expect(tab.page.locator("#value option:checked")).to_have_text(MARKUP)


def test_rows_with_no_time_are_shown_with_no_date(hindsight, tab):
    table = hindsight.write("t.csv", "score,label\n0.9,1\n0.2,0\n0.7,0\n0.3,1\n")
    page = hindsight.run("replay", table, "--threshold", 0.5, "--format", "html").stdout
    for name in TABS:
        text = tab.open(f"{hindsight.write('page.html', page).as_uri()}#tab={name}")
        assert not re.search("19[67]\\d|Invalid|Jan|Dec", text)


def test_a_multiclass_monitor_shows_its_matrix(hindsight, tab):
    rows = Rows()
    for index, scores in enumerate([[0.7, 0.2, 0.1], [0.1, 0.6, 0.3], [0.5, 0.1, 0.4]] * 20):
        rows.add(1, scores)
        rows.labels.append({"id": index, "label": "abc"[index % 3]})
    options = {"labels": {"silence": "unknown"}, "classes": ["a", "b", "c"]}
    url = hindsight.write("page.html", rows.render(hindsight, "html", **options)).as_uri()
    for name in TABS:
        tab.open(f"{url}#tab={name}&class=b")
    assert re.search(r"c\s+20\s+0\s+0", tab.open(f"{url}#tab=matrix&basis=observed"))


def test_the_served_page_follows_a_daemon_from_catching_up_to_empty_to_full(
    kafka, pipeline, serve, tab
):
    missing = pipeline.topics["labels"] = pipeline.topics["labels"] + "-later"
    pipeline.monitor["labels"]["topic"] = missing
    daemon = serve(pipeline.config)
    daemon.wait_for_log("does not exist")
    tab.page.clock.install()
    assert "Catching up" in tab.open(daemon.url)

    kafka.create_named_topic(missing)
    expect(tab.page.locator("#verdicts")).to_contain_text(
        "No prediction has been read", timeout=60_000
    )
    for name in TABS:
        tab.open(f"{daemon.url}#tab={name}")

    pipeline.feed(500)
    (monitor,) = daemon.report()["monitors"]
    tab.page.clock.fast_forward(20_000)
    expect(tab.figure("Recall, labels so far")).to_have_text(recall_in(monitor, "observed", "7d"))
    assert all(url.startswith(daemon.url) for url in tab.requests)
