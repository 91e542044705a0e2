PYTHON ?= python3
BIN := .venv/bin
export DVC_NO_ANALYTICS := 1

.PHONY: run test lint floors repro bench generate

run: .venv/installed
	$(BIN)/wdbc run

test: .venv/installed
	$(BIN)/pytest -n 2

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests again, with each dependency at its floor.
floors:
	$(PYTHON) -m venv --clear .venv-floors
	sed -n '/^dependencies/,/^peers/p' pyproject.toml | grep -oE '[][a-z0-9-]+>=[0-9.]+' | sed 's/>=/==/' > .venv-floors/floors.txt
	.venv-floors/bin/pip install --quiet -r .venv-floors/floors.txt -e ".[dev]"
	.venv-floors/bin/pytest -n 2

repro: .venv/installed
	PATH="$(CURDIR)/$(BIN):$$PATH" dvc repro

bench: .venv/installed
	$(BIN)/pip install --quiet -e ".[peers]"
	$(BIN)/python benchmarks/speed.py $(ROWS)

# Rewrite the files that are made from the code. A test fails when one is stale.
generate: .venv/installed
	$(BIN)/python scripts/generate.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e ".[dvc,dask,dev]"
	touch $@
