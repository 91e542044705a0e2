"""No text is clipped or overlaps, and the files are fit for a journal."""

import warnings
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image

from wdbc_cli.report import catalogue
from wdbc_cli.report.blocks import FlowChart, unfolded
from wdbc_cli.report.contents import sections
from wdbc_cli.report.figures import curves, drawing, features, flow, fonts
from wdbc_cli.report.picture import PAGE_ROWS, Picture
from wdbc_cli.report.results import Results
from wdbc_cli.stages.runner import Call, run_stages


@pytest.fixture
def faults_in(monkeypatch):
    boxes, draw = {}, Text.draw

    def note_box(text, renderer):
        if text.get_visible() and text.get_text().strip():
            boxes[text] = text.get_window_extent(renderer).padded(-3)
        draw(text, renderer)

    def check(pictures):
        faults = []
        for picture in pictures:
            with drawing.drawn(picture) as figure:
                boxes.clear()
                figure.draw_without_rendering()
            assert boxes
            faults += [
                (picture.name, text) for text, box in boxes.items() if figure.bbox.count_contains(box.corners()) < 4
            ]
            faults += [(picture.name, a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]
        return faults

    monkeypatch.setattr(Text, "draw", note_box)
    return check


def test_every_text_of_the_answers_figures_is_inside_and_clear_of_the_others(ward, faults_in):
    blocks = list(unfolded(block for section in sections(ward) for block in section.blocks))
    pictures = [catalogue.pictures("panel", ward)[0], *(block for block in blocks if isinstance(block, Picture))]
    pictures += [flow.picture(block) for block in blocks if isinstance(block, FlowChart)]
    assert {picture.name for picture in pictures} == {path.stem for path in ward.root.glob("report/figures/*")}
    assert not faults_in(pictures)


def test_a_skewed_marker_with_zeros_is_drawn_on_a_log_scale(ward):
    values = ward.data.values.copy()
    values[:, 0] = np.exp(2 * values[:, 0])
    values[:3, 0] = 0
    results = replace(ward)
    results.data = replace(ward.data, values=values)
    label, halves = features.violin_shape(results, 0)
    assert label.endswith("(log)")
    controls, cases = features.VIOLIN_GRID[halves.argmax(axis=1)]
    assert cases - controls > 0.7


def test_a_mark_that_lies_off_its_roc_curve_is_explained(ward, changed):
    assert "no call" in curves.roc(changed({"panel.cheap.no_call": 0.1})).caption
    assert "no call" not in curves.roc(ward.findings).caption


def test_so_is_every_text_of_the_papers_figures(wdbc_run, faults_in):
    stages = ("tune", "oof-expand", "compare-ols", "classify", "benchmark")
    results = Results(wdbc_run.folder / "artifacts", stages=stages)
    assert not faults_in(picture for stage in stages for picture in catalogue.pictures(stage, results))


def test_a_wide_table_gets_one_figure_of_its_strongest_columns(tmp_path, faults_in):
    rng = np.random.default_rng(0)
    ill = np.arange(60) % 2
    values = rng.normal(size=(60, 400))
    values[:, 333] += 3 * ill
    header = ",".join([*(f"Serum concentration of a marker with a long name no. {n}" for n in range(400)), "ill"])
    np.savetxt(tmp_path / "wide.csv", np.column_stack([values, ill]), "%.3g", ",", header=header, comments="")
    flags = {"data.path": tmp_path / "wide.csv", "data.target": "ill", "data.positive": [1]}
    results = run_stages(["preprocess"], Call(flags=flags, out=tmp_path / "artifacts", jobs=1))
    (violins,) = catalogue.pictures("preprocess", results)
    with drawing.drawn(violins) as figure:
        labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert len(labels) == PAGE_ROWS
    assert labels[0].endswith("no. 333")
    assert not faults_in([violins])


def titled(text):
    return Picture("title", "", lambda figure: figure.subplots().set_title(text), 1)


def test_files_are_300_dpi_or_embed_truetype(tmp_path):
    drawing.save(titled("Sensitivity"), tmp_path, ["png", "pdf"])
    with Image.open(tmp_path / "title.png") as image:
        assert (image.size, round(image.info["dpi"][0])) == ((1920, 300), 300)
    pdf = (tmp_path / "title.pdf").read_bytes()
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf


def test_chinese_and_japanese_are_drawn_where_a_font_has_them():
    name = "血清クレアチニン"
    if not fonts.families_with(frozenset(map(ord, name))):
        pytest.skip("needs a font for Chinese and Japanese")
    with drawing.drawn(titled(name)) as figure, warnings.catch_warnings():
        warnings.simplefilter("error")  # Matplotlib warns of each letter that it draws as a box
        figure.canvas.draw()
