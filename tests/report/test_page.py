import json
import os
import re
import shutil
from zipfile import ZipFile

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SECTIONS = [
    "answer",
    "protocol",
    "panels",
    "value",
    "subgroups",
    "validation",
    "sample-size",
    "data",
    "methods",
    "tripod",
]


def page_of(folder):
    return (folder / "report/report.html").read_text(encoding="utf-8")


@pytest.mark.skipif(not BROWSER and not os.environ.get("WDBC_REQUIRE_BROWSER"), reason="needs Chromium")
def test_the_page_loads_whole_with_no_request_and_opens_with_a_short_answer(ward, tmp_path):
    alone, requests, faults = shutil.copy(ward.root / "report/report.html", tmp_path), [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=FLAGS)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.on("request", lambda request: requests.append(request.url))
        for event in ("requestfailed", "pageerror", "console", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.goto(f"file://{alone}")
        images = page.evaluate("[...document.images].map(image => [image.naturalWidth, image.alt])")
        assert len(images) > 10
        assert all(pixels > 0 and alt for pixels, alt in images)
        assert "<script>alert(1)</script>" in page.inner_text("h1")
        assert page.evaluate("document.scripts.length") == 0
        assert 60 < len(page.inner_text("section#answer").split()) <= 150
        answer = page.locator("section#answer").bounding_box()
        assert answer["y"] + answer["height"] <= 800
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        for width in (1280, 375):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert [url for url in requests if not url.startswith("data:")] == [f"file://{alone}"]
    assert not faults


def test_the_answers_sections_come_in_order_and_the_papers_only_when_run(ward, wdbc_run):
    def sections(folder):
        return re.findall(r'<section id="([\w-]+)"', page_of(folder))

    assert sections(ward.root) == [*SECTIONS, "provenance"]
    plain = [each for each in SECTIONS if each not in ("subgroups", "validation")]
    assert sections(wdbc_run.folder / "artifacts") == [*plain, "routes", "expander", "classifiers", "provenance"]


def test_every_table_and_figure_is_also_a_file(ward, wdbc_run):
    for folder in (ward.root, wdbc_run.folder / "artifacts"):
        page = page_of(folder)
        ids = re.findall(r' id="([^"]+)"', page)
        assert len(ids) == len(set(ids))
        tables = sorted(re.findall(r' id="table-(\w+)"', page))
        assert tables == sorted(path.stem for path in folder.glob("report/tables/*.csv"))
        sheets = [name for name in ZipFile(folder / "report/tables.xlsx").namelist() if "worksheets/sheet" in name]
        assert len(sheets) == len(tables) + 1
        drawn = {path.name for path in folder.glob("*/figures/*")}
        assert drawn == {path.name for path in folder.glob("report/figures/*")}
        assert str(folder.parent) not in page
        assert not re.search(r"\b(nan|None|inf)\b", re.sub(r"base64,[^\"]+", "", page))


def test_the_files_hold_the_results_own_numbers_and_guard_users_text(ward):
    frontier = pd.read_csv(ward.root / "report/tables/frontier.csv")
    assert list(frontier["AUC, low"]) == pytest.approx([point.scores.auc.low for point in ward.panel.frontier])
    features = (ward.root / "report/tables/features.csv").read_text(encoding="utf-8")
    assert "\n'=1+1," in features
    assert "\nC-reactive protein (mg/L)," in features
    metrics = ward.metrics("report")
    assert all(metrics[stage] == ward.metrics(stage) for stage in ("preprocess", "panel", "validate"))


def test_another_format_and_prevalence_train_nothing(ward, wdbc, tmp_path):
    shutil.copytree(ward.root.parent, tmp_path, dirs_exist_ok=True)
    done = wdbc("report", "--format", "svg", "--prevalence", 0.1, "--jobs", 1)
    assert re.findall(r"Running (\w+)", done.err) == ["report"]
    assert "In 1,000 patients, 100 with the disease" in done.out
    figures = list(tmp_path.glob("artifacts/report/figures/*"))
    assert {path.stem for path in figures} == {path.stem for path in ward.root.glob("report/figures/*")}
    assert {path.read_bytes()[:5] for path in figures} == {b"<?xml"}
    moved = json.loads((tmp_path / "artifacts/report/metrics.json").read_text())["at_prevalence"]["reflex"]
    costs, ill = ward.panel.reflex.predictions.costs, ward.data.labels == 1
    assert moved["mean_cost"]["value"] == pytest.approx(0.1 * costs[:, ill].mean() + 0.9 * costs[:, ~ill].mean())

    def frontier(folder):
        return re.search(r'base64,([^"]+)', page_of(folder))[1]

    assert frontier(tmp_path / "artifacts") != frontier(ward.root)  # The protocol's mark has moved
