"""No text is clipped or overlaps, with few features or many."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from wdbc_cli.stages.graph import PIPELINE
from wdbc_cli.stages.runner import Call, run_stages


@pytest.mark.parametrize("features", [3, 100])
def test_every_text_is_inside_its_figure_and_clear_of_the_others(shell, monkeypatch, features):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(120, features)) * 10.0 ** rng.integers(-2, 4, features)
    table = pd.DataFrame(
        values, columns=[f"Serum concentration of a marker with a long name, no. {n}" for n in range(features)]
    )
    ill = values[:, 1] / values[:, 1].std() + rng.normal(size=120) > 0
    table.assign(outcome=np.where(ill, "Confirmed by biopsy within a year", "No finding at follow-up")).to_csv(
        shell.folder / "t.csv", index=False
    )
    data = {"path": "t.csv", "positive": ["Confirmed by biopsy within a year"], "cheap": [table.columns[0]]}
    shell.write_params(data=data, panel={"exhaustive": 10, "folds": 3})
    boxes, faults, checked, draw, save = {}, [], [], Text.draw, Figure.savefig

    def note_box(text, renderer):
        if text.get_visible() and text.get_text().strip():
            boxes[text] = text.get_window_extent(renderer).padded(-1.5)
        draw(text, renderer)

    def check(figure, path, **more):
        boxes.clear()
        save(figure, path, **more)
        checked.append(path)
        faults.extend((path.name, text) for text, box in boxes.items() if figure.bbox.count_contains(box.corners()) < 4)
        faults.extend((path.name, a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b]))

    monkeypatch.setattr(Text, "draw", note_box)
    monkeypatch.setattr(Figure, "savefig", check)
    run_stages(
        [stage.name for stage in PIPELINE], Call(shell.folder / "params.yaml", out=shell.folder / "artifacts", jobs=1)
    )
    assert len(checked) > 15
    assert not faults
