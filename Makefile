PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
export DVC_NO_ANALYTICS := 1

.PHONY: demo quick test test-marquez lint benchmark schema

# Even an editable install copies the start-up hook, so a change to it installs again.
INSTALLED := pyproject.toml schemas/manifest.toml dvc_iso_lineage/plugin/hook.py $(wildcard startup/*)

$(VENV)/installed: $(INSTALLED)
	$(PYTHON) -m venv "$(VENV)"
	"$(BIN)/python" -m pip install --quiet uv
	"$(BIN)/uv" pip install --quiet --compile-bytecode --python "$(VENV)" --reinstall-package dvc-iso-lineage --editable ".[all]" --group dev
	"$(BIN)/python" -m compileall -q dvc_iso_lineage
	touch "$@"

# pycsw needs older packages than ours, so the catalogue that the tests start lives apart.
.venv-pycsw/installed: | $(VENV)/installed
	$(PYTHON) -m venv --without-pip .venv-pycsw
	"$(BIN)/uv" pip install --quiet --python .venv-pycsw pycsw==2.6.2 'sqlalchemy<2' 'setuptools<81'
	touch "$@"

# The plugin is also tested in the oldest DVC that we allow, which needs an older pathspec.
.venv-oldest-dvc/installed: $(INSTALLED) | $(VENV)/installed
	$(PYTHON) -m venv --without-pip .venv-oldest-dvc
	"$(BIN)/uv" pip install --quiet --compile-bytecode --python .venv-oldest-dvc --reinstall-package dvc-iso-lineage --editable . dvc==3.50.0 'pathspec<1'
	touch "$@"

# The RO-Crate validator needs an older rich than we test with. Only `pytest -m shared` uses it.
.venv-ro-crate/installed: | $(VENV)/installed
	$(PYTHON) -m venv --without-pip .venv-ro-crate
	"$(BIN)/uv" pip install --quiet --python .venv-ro-crate roc-validator==0.13.0
	touch "$@"

# Marquez and its libraries. Only `make test-marquez` uses them.
.venv-marquez/installed: tests/marquez/pom.xml
	rm -rf .venv-marquez
	mvn --quiet --batch-mode --file "$<" dependency:copy-dependencies -DoutputDirectory="$(CURDIR)/.venv-marquez"
	touch "$@"

demo: $(VENV)/installed
	"$(BIN)/python" examples/demo.py forest-carbon

quick: $(VENV)/installed
	"$(BIN)/pytest" --numprocesses auto -m "quick and not shared"

test: $(VENV)/installed .venv-pycsw/installed .venv-oldest-dvc/installed
	"$(BIN)/pytest" --numprocesses auto

# It needs Java 17, Maven and PostgreSQL. The file's name keeps it out of `make test`.
test-marquez: $(VENV)/installed .venv-marquez/installed
	"$(BIN)/pytest" tests/marquez/read_back.py

lint: $(VENV)/installed
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

benchmark: $(VENV)/installed
	"$(BIN)/python" benchmarks/run.py $(PARTS)

schema: $(VENV)/installed
	"$(BIN)/python" tests/config_schema.py > schemas/lineage.schema.json
