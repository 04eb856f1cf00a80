PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-oldest lint docs

run: .venv/.run
	$(BIN)/stclib dashboard

test: .venv/.test
	$(BIN)/pytest

# The same tests, without a browser, on the oldest versions that we declare.
test-oldest: .venv/.test
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/oldest
	$(BIN)/uv pip install --quiet --python build/oldest --resolution lowest-direct -e '.[meaning,dask,test]'
	build/oldest/bin/python -m pytest -m 'not browser'

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/.run
	$(BIN)/python -m stclib.views.method > docs/method.md

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[meaning]'
	touch $@

.venv/.test: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[meaning,dask,test,dev]'
	touch $@ .venv/.run
