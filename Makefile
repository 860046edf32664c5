PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
export DVC_NO_ANALYTICS := 1

.PHONY: test lint

$(VENV)/installed: pyproject.toml schemas/manifest.toml
	$(PYTHON) -m venv "$(VENV)"
	"$(BIN)/python" -m pip install --quiet uv
	"$(BIN)/uv" pip install --quiet --compile-bytecode --python "$(VENV)" --editable ".[all]" --group dev
	touch "$@"

test: $(VENV)/installed
	"$(BIN)/pytest" --numprocesses auto

lint: $(VENV)/installed
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
