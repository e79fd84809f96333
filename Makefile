PYTHON ?= python3
UV ?= uv
BIN := .venv/bin
# Whole folders whose tests start no server, browser or database.
QUICK := taskorder tests/fill_client tests/forms tests/javarosa tests/ordering tests/scoring tests/suggesting tests/tables

.PHONY: install install-dev run quick test lint pin

install: .venv/installed
install-dev: .venv/installed-dev

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "taskorder needs Python 3.11 or later: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --silent --no-audit --no-fund

run: install
	$(BIN)/taskorder app $(ARGS)

quick: install-dev
	$(BIN)/pytest -n auto --maxprocesses 4 $(QUICK) $(ARGS)

# In the order of their files, the slow browser tests begin early and share one browser.
# They spend much of their time waiting, so there is one worker more than there are cores.
test: install-dev
	$(BIN)/pytest -n $$(($$(getconf _NPROCESSORS_ONLN) + 1)) --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: install-dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npm run --silent lint

# Rewrites both lists from pyproject.toml, and keeps each pin that still fits. Needs uv.
PIN := $(UV) pip compile pyproject.toml --universal --python-version 3.11 --no-annotate --no-header --quiet
pin:
	$(PIN) --all-extras -o requirements-dev.txt
	$(PIN) --extra ocr --constraint requirements-dev.txt -o requirements.txt
