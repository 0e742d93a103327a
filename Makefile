VENV ?= .venv
PYTHON ?= python3
BIN := $(VENV)/bin
DEMO := build/demo

.PHONY: install demo test lint

install: $(VENV)/.installed

# Enough to parse.
$(VENV)/.parses: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# PyTorch goes first, so that no dependency chooses its version.
$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ $(VENV)/.parses

demo: $(VENV)/.parses
	mkdir -p $(DEMO)
	$(BIN)/arcparse parse assets/demo.txt --output $(DEMO)/parse.conllu
	cat $(DEMO)/parse.conllu
	$(BIN)/arcparse render $(DEMO)/parse.conllu --output $(DEMO)/parse.html
	@echo "The trees and graphs are drawn in $(DEMO)/parse.html"

test: install
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
