VENV ?= .venv
PYTHON ?= python3
BIN := $(VENV)/bin
SAMPLE := assets/sample.conllu

.PHONY: install demo test lint

install: $(VENV)/.installed

# PyTorch goes first, so that no dependency chooses its version.
$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/python -m spacy train configs/fast.cfg --output training/demo \
		--paths.train $(SAMPLE) --paths.dev $(SAMPLE) --training.max_steps 200 \
		--training.batcher.words 100 --corpora.train.min_words 2000
	echo "The baker wanted to sing and dance. A dog sleeps in the barn." \
		| $(BIN)/arcparse parse --model training/demo/model-best

test: install
	$(BIN)/python -m pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
