import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wdbc_cli.errors import InputError
from wdbc_cli.params_file import commented, load_params, parse_assignment


def from_text(folder, text, *assignments):
    (folder / "params.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_params(folder / "params.yaml", dict(map(parse_assignment, assignments)))


def test_values_are_read_as_the_user_typed_them(tmp_path):
    params = from_text(
        tmp_path, "data: {path: t.csv, positive: [no, 007, 1.50]}\ntune:\n  l2: 1e-3\n  layers: 1-3\npanel:\n"
    )
    assert params.data.positive == ["no", "007", "1.50"]
    assert params.data.path == str(tmp_path / "t.csv")
    assert (params.tune.l2, params.tune.layers, params.tune.epochs) == ([0.001], [1, 2, 3], 500)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    assert from_text(tmp_path, "seed: 4\r\ndata:\r\n  target: Größe\r\n".encode(encoding)).data.target == "Größe"


def test_a_key_whose_entries_are_commented_out_is_empty(tmp_path):
    text = "validate:\n  cohorts:\n    # north: n.csv\ndata:\n  measurements:\nclassify:\n  ffnn:\npanel:\n  compare:\n"
    assert from_text(tmp_path, text) == load_params(None, {})


def test_no_break_spaces_are_spaces(tmp_path):
    assert from_text(tmp_path, "tune:\n\xa0\xa0epochs:\xa07\n").tune.epochs == 7


def test_overrides_reach_one_key_and_leave_its_neighbours(tmp_path):
    text = "tune: {epochs: 9}\ndata: {missing: [-9]}"
    params = from_text(
        tmp_path, text, "tune.widths=8-32,100", "data.missing.glucose=0", "data.target=a: b #1", "panel.budget=null"
    )
    assert (params.tune.widths, params.tune.epochs, params.panel.budget) == ([8, 16, 32, 100], 9, None)
    assert (params.data.missing, params.data.target) == ({"*": ["-9"], "glucose": ["0"]}, "a: b #1")


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        ("tune: {folds: 1, epoch: 3}", ["params.yaml: tune.folds is 1; use 2 or more.", 'Did you mean "tune.epochs"?']),
        ("margin: 0.01", ['Did you mean "evaluation.margin"?']),
        ("evaluation: {sensitivity: 95}", ["evaluation.sensitivity is 95; use less than 1."]),
        ("tune: {search: random}", ["use 'grid' or 'halving'"]),
        ("tune: {layers: 4-1}", ["tune.layers is 4-1"]),
        ("tune: {l2: nan}", ["tune.l2 is nan"]),
        ("seed: 1\nseed: 2", ['line 2: "seed" is given twice']),
        ("tune:\n\tepochs: 3", ["line 2"]),
        ("- seed", ["must hold keys and values"]),
        ("seed: !!int one", ["line 1", "does not fit its tag"]),
        ("evalution: {folds: 3}", ['Did you mean "evaluation"?']),
        ("evaluation: {senstivity: 0.9}", ['Did you mean "evaluation.sensitivity"?']),
        ("evaluation: {specifity: 0.9}", ['Did you mean "evaluation.specificity"?']),
        ("evaluation: {prevalence: 0.1}", ['Did you mean "report.prevalence"?']),
    ],
)
def test_faults_are_named(tmp_path, text, messages):
    with pytest.raises(InputError) as error:
        from_text(tmp_path, text)
    for message in messages:
        assert message in str(error.value)


@pytest.mark.parametrize("word", ["selectivity", "precision", "ppv", "accuracy", "sensitivity_margin", "min_auc"])
def test_a_key_that_means_something_else_is_not_taken_for_the_sensitivity(tmp_path, word):
    with pytest.raises(InputError) as error:
        from_text(tmp_path, f"evaluation: {{{word}: 0.9}}")
    assert str(error.value) == f"params.yaml: evaluation.{word} is not a parameter."


def doubling(first, each):
    return f"a0: &a0 {first}\n" + "".join(f"a{n}: &a{n} {each.replace('_', f'*a{n - 1}')}\n" for n in range(1, 25))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("evaluation: {repeats: 1000000}", "evaluation.repeats is 1,000,000; use 1,000 or less."),
        ("oof_expand: {seeds: 1000000}", "oof_expand.seeds is 1,000,000; use 200 or less."),
        ("classify: {joint: {seeds: 1000000}}", "classify.joint.seeds is"),
        ("reproduce: {slow_splits: 1000000}", "reproduce.slow_splits is"),
        ("tune: {layers: 32, widths: 4096}", "a network of 520,093,696 weights"),
        ("classify: {ffnn: {layers: 32, widths: 4096}}", "classify.ffnn.layers and classify.ffnn.widths"),
        ("benchmark: {mlp: {hidden: [4096, 4096, 4096]}}", "benchmark.mlp.hidden would make"),
        ("tune: {layers: 1-16, widths: 8-1024}", "weights in all"),
        ("tune: {layers: 1-1000}", "tune.layers is 1000; use 32 or less."),
        ("tune: {widths: 8-9000}", "tune.widths is 9000; use 4096 or less."),
        ("panel: {steps: 0}", "panel.steps is 0"),
        ("seed: " + "[" * 5000, "nested more than 32 deep"),
        ("seed: &a [*a]", "inside the value that it names"),
        (doubling("[x]", "[_, _, _]"), "aliases repeat"),
        (doubling("{x: 1}", "{<<: [_, _, _]}"), "which is the limit"),
    ],
    ids=lambda text: text[:30],
)
def test_work_past_a_limit_is_refused_in_one_line(tmp_path, text, message):
    with pytest.raises(InputError) as error:
        from_text(tmp_path, text)
    assert message in str(error.value)
    assert "\n" not in str(error.value)


def test_a_large_real_study_is_within_the_limits(tmp_path):
    text = """
    evaluation: {repeats: 200, folds: 20}
    tune: {layers: &depths 1-6, widths: 8-512, l2: &l2 [0.1, 0.01, 0.001], rates: *l2, epochs: 50000}
    classify: {ffnn: {layers: *depths}, joint: {seeds: 50, hidden: [2048, 2048]}}
    """
    assert from_text(tmp_path, text).classify.ffnn.layers == [1, 2, 3, 4, 5, 6]


@settings(max_examples=12)
@given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1), min_size=1, max_size=3))
def test_a_written_file_reads_back_equal_whatever_the_names(tmp_path_factory, names):
    prices = {names[0]: {"columns": names, "cost": 1e-5}}
    params = load_params(None, {"data.target": names[0], "data.cheap": names, "data.measurements": prices})
    assert from_text(tmp_path_factory.mktemp("params"), commented(params)) == params
