PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
export DVC_NO_ANALYTICS := 1

.PHONY: demo test lint benchmark schema

$(VENV)/installed: pyproject.toml schemas/manifest.toml $(wildcard startup/*)
	$(PYTHON) -m venv "$(VENV)"
	"$(BIN)/python" -m pip install --quiet uv
	"$(BIN)/uv" pip install --quiet --compile-bytecode --python "$(VENV)" --editable ".[all]" --group dev
	"$(BIN)/python" -m compileall -q dvc_iso_lineage
	touch "$@"

# pycsw needs older packages than ours, so the catalogue that the tests start lives apart.
.venv-pycsw/installed: | $(VENV)/installed
	$(PYTHON) -m venv --without-pip .venv-pycsw
	"$(BIN)/uv" pip install --quiet --python .venv-pycsw pycsw==2.6.2 'sqlalchemy<2' 'setuptools<81'
	touch "$@"

demo: $(VENV)/installed
	"$(BIN)/python" examples/demo.py forest-carbon

test: $(VENV)/installed .venv-pycsw/installed
	"$(BIN)/pytest" --numprocesses auto

lint: $(VENV)/installed
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

benchmark: $(VENV)/installed
	"$(BIN)/python" benchmarks/run.py

schema: $(VENV)/installed
	"$(BIN)/python" tests/config_schema.py > schemas/lineage.schema.json
