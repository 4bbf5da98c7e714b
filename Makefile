# Each target sets up what it needs in .venv, with nothing but Python 3.14+ and pip.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test lint verify bench man clean
.PRECIOUS: $(VENV)/%.installed

demo: $(VENV)/base.installed
	$(BIN)/minimaxroc threshold test_data/wdbc.tsv -l diagnosis -s 'worst perimeter' --format table
	$(BIN)/minimaxroc gas-select test_data/wdbc.tsv -l diagnosis -k 5 --format table

test: $(VENV)/test.installed
	$(BIN)/pytest -q -n auto --dist worksteal

lint: $(VENV)/lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

verify: $(VENV)/test.installed
	$(BIN)/python -m verification $(ONLY)

bench: $(VENV)/bench.installed
	$(BIN)/python -m benchmarks $(ONLY)

man: $(VENV)/base.installed
	$(BIN)/python -m minimaxroc.cli.manual
	$(BIN)/python -m minimaxroc.api

clean:
	rm -rf $(VENV) .venv-* build dist

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/%.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.$(if $(filter base,$*),,[$*])'
	touch $@
