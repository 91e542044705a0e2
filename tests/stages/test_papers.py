import pytest


@pytest.mark.parametrize("command", ["tune", "oof-expand", "compare-ols", "classify", "benchmark"])
def test_without_a_cheap_panel_the_papers_commands_name_the_setting(study, command):
    study(command, status=2)
    assert "data.cheap" in study.said
