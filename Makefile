PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test fuzz bench accuracy

demo: .venv/installed
	$(BIN)/cprm read examples/story.txt

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto --dist loadfile

fuzz: .venv/installed-test
	cd tests && ../$(BIN)/python -m fuzz $(ONLY)

# An install leaves bytecode, without which every command would start slowly.
bench: .venv/installed-bench
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m benchmarks speed $(ONLY)

accuracy: .venv/installed-bench
	$(BIN)/python -m benchmarks accuracy $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@ .venv/installed
