import html
import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.mark.skipif(not BROWSER and not os.environ.get("WDBC_REQUIRE_BROWSER"), reason="needs Chromium")
@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_loads_whole_with_no_request_and_shows_a_script_as_text(clinic_run, tmp_path, width):
    alone, requests, faults = shutil.copy(clinic_run.folder / "artifacts/report/report.html", tmp_path), [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER, args=FLAGS).new_page(
            viewport={"width": width, "height": 800}
        )
        page.on("request", lambda request: requests.append(request.url))
        for event in ("requestfailed", "pageerror", "console", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.goto(f"file://{alone}")
        images = page.evaluate("[...document.images].map(image => [image.naturalWidth, image.alt])")
        assert len(images) == len(list(clinic_run.folder.glob("artifacts/report/figures/*.png"))) > 15
        assert all(pixels > 0 and alt for pixels, alt in images)
        assert "<script>alert(1)</script>" in page.inner_text("#features")
        assert page.evaluate("document.scripts.length") == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert [url for url in requests if not url.startswith("data:")] == [f"file://{alone}"]
    assert not faults


def test_the_page_states_the_results_and_the_settings_really_used(clinic_run):
    folder = clinic_run.folder / "artifacts/report"
    page = (folder / "report.html").read_text()
    assert "<script" not in page
    for text in (
        "The cheap panel (age and smoker) diagnoses worse than all 6 measurements.",
        f"Its AUC is {clinic_run.metrics('classify')['selected']['auc']['value']:.3f}",
        "2 repeats of stratified 3-fold cross-validation",
        '"case" patients',
        "not a medical device",
    ):
        assert text in html.unescape(page)
    assert sorted(re.findall(r'<table id="(\w+)"', page)) == sorted(path.stem for path in folder.glob("tables/*.csv"))
    assert "\n'=1+1," in (folder / "tables/features.csv").read_text()
    assert str(clinic_run.folder) not in page


@pytest.mark.parametrize(("extension", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_another_format_and_prevalence_train_nothing(clinic_run, shell, extension, start):
    shutil.copytree(clinic_run.folder, shell.folder, dirs_exist_ok=True)
    done = shell("wdbc", "report", "--format", extension, "--prevalence", 0.1)
    assert re.findall(r"Running (\w+)", done.err) == ["report"]
    assert {path.read_bytes()[: len(start)] for path in shell.folder.glob("artifacts/report/figures/*")} == {start}
    scores = shell.metrics("classify")["routes"]["full"]["at_threshold"]
    found, alarms = 0.1 * scores["sensitivity"]["value"], 0.9 * (1 - scores["specificity"]["value"])
    assert shell.table("report/tables/predictive_values.csv").iloc[-1, 1].startswith(f"{found / (found + alarms):.1%}")
