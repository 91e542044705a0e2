import json
import re
import zipfile
from dataclasses import fields
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wdbc_cli.errors import InputError
from wdbc_cli.model import load_model, model_path
from wdbc_cli.model.schema import PARTS

ROOT = Path(__file__).parents[2]


@pytest.fixture
def saved(clinic_found, tmp_path):
    clinic_found.models["reflex"].save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def contents(path):
    with np.load(path, allow_pickle=False) as arrays:
        return dict(arrays)


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.kind)
def test_the_schema_holds_every_field_and_the_manual_states_it(part):
    assert {each.name for each in fields(part.type)} == {*part.keys.values(), *part.unstored}
    manual = (ROOT / "docs/models.md").read_text(encoding="utf-8")
    (row,) = re.findall(rf"^\| `{part.kind}` \|.*", manual, re.MULTILINE)
    assert [key for key in part.keys if f"`{key}`" not in row] == []


def test_the_file_is_strict_json_and_plain_arrays_under_a_checksum(saved, clinic_found):
    text = contents(saved)["description"].item().decode()
    assert json.loads(text, parse_constant=pytest.fail)["format"] == 2
    assert [part.type.__name__ for part in PARTS if part.type.__name__ in text] == []
    assert sha256(saved.read_bytes()[:-64]).hexdigest().encode() == saved.read_bytes()[-64:]
    assert all(array.dtype.kind in "fib" for name, array in contents(saved).items() if name != "description")
    assert all(len(clinic_found.data.ids) not in array.shape for array in contents(saved).values())


def test_saving_what_was_loaded_gives_the_same_bytes(saved, tmp_path):
    load_model(saved).save(tmp_path / "again.npz")
    assert (tmp_path / "again.npz").read_bytes() == saved.read_bytes()


def test_a_model_keeps_only_its_own_columns_and_prices(clinic_found):
    model = clinic_found.models["Blood/CRP"]
    assert [column.name for column in model.columns] == ["<script>alert(1)</script>", "=1+1"]
    assert [(each.columns, each.cost) for each in model.measurements] == [((0,), 1), ((1,), 1)]
    assert [(each.name, set(each.measurements), each.cost) for each in model.setups] == [("draw", {0, 1}, 2)]
    assert model.prevalence == pytest.approx(clinic_found.data.labels.mean())


def flips(whole, count):
    """Single flipped bits: anywhere, and more densely in the zip's directory at the end."""
    rng = np.random.default_rng(0)
    for place in (*rng.integers(len(whole), size=count), *rng.integers(len(whole) - 2000, len(whole), size=count)):
        damaged = bytearray(whole)
        damaged[place] ^= 1 << rng.integers(8)
        yield damaged


def test_any_flipped_bit_is_refused_in_one_line(saved):
    for damaged in flips(saved.read_bytes(), 60):
        saved.write_bytes(damaged)
        with pytest.raises(InputError, match=r"^[^\n]*damaged[^\n]*$"):
            load_model(saved)


def test_a_flipped_bit_in_format_1_is_refused_unless_it_changes_nothing(tmp_path):
    original, path = ROOT / "tests/stored/format_1_expanded.npz", tmp_path / "model.npz"
    load_model(original).save(tmp_path / "right.npz")
    refused = 0
    for damaged in flips(original.read_bytes(), 60):
        path.write_bytes(damaged)
        try:
            load_model(path).save(path)
        except InputError:
            refused += 1
        else:
            assert path.read_bytes() == (tmp_path / "right.npz").read_bytes()
    assert refused > 60


def test_a_cut_foreign_or_edited_file_is_refused(saved):
    whole, arrays = saved.read_bytes(), contents(saved)
    edits = (
        lambda: saved.write_bytes(b""),
        lambda: saved.write_bytes(b"id,age\n"),
        lambda: saved.write_bytes(whole[: len(whole) // 2]),
        lambda: np.savez(saved, description=np.array([print], object)),
        lambda: np.savez(saved, other=np.zeros(3)),
        lambda: np.savez_compressed(saved, **arrays),
        lambda: np.savez(saved, **arrays | {"description": arrays["description"].item().replace(b"case", b"well")}),
    )
    for edit in edits:
        edit()
        with pytest.raises(InputError, match="damaged, has been edited"):
            load_model(saved)


def test_an_edit_that_keeps_the_old_checksum_is_refused(saved):
    arrays = contents(saved)
    with zipfile.ZipFile(saved) as archive:
        comment = archive.comment
    np.savez(saved, **arrays | {"description": arrays["description"].item().replace(b"case", b"well")})
    with zipfile.ZipFile(saved, "a") as archive:
        archive.comment = comment
    with pytest.raises(InputError, match="edited"):
        load_model(saved)


def test_a_later_format_asks_for_an_upgrade(saved):
    np.savez(saved, description=json.dumps({"format": 3}))
    with pytest.raises(InputError, match="format 3, from a later version"):
        load_model(saved)


@given(
    st.sets(st.text(max_size=300) | st.sampled_from(["crp", "CRP", "crp.", "../crp", "con", "a/b", "a_b", "é", "é"]))
)
def test_different_names_get_different_plain_files_on_any_disk(names):
    paths = [model_path(Path("panel"), name) for name in names]
    assert len({str(path).casefold() for path in paths}) == len(names)
    for path in paths:
        assert path.parent == Path("panel/models")
        assert re.fullmatch(r"[a-z0-9_+-]{1,60}\.npz", path.name)
        assert path.stem != "con"
