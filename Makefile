# Needs only Python 3.14 or later, and make. Everything is installed in .venv and the user's cache.
# 3.14 comes first because lz4 has no wheel for 3.15, where installing it takes a C compiler.
VERSION := $(shell cat .python-version)
PYTHON ?= $(if $(shell command -v python$(VERSION)),python$(VERSION),python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: help demo test warm-up lint chaos soak bench constraints

help:
	@echo "make demo               run Moodwire on a generated sample stream (KAFKA=1 adds a local Kafka)"
	@echo "make test               lint, types and tests"
	@echo "make chaos              200 faults over 5 million posts, with every count checked (SEED=1)"
	@echo "make soak               20 minutes of ever-new words, ids and authors, with memory checked"
	@echo "make bench DATA=folder  measure speed beside other tools"
	@echo "make constraints        pin every dependency to its newest version"

demo: .venv/installed
	$(BIN)/moodwire up $(if $(filter-out 0,$(KAFKA)),--kafka) $(if $(PORT),--port $(PORT))

# More workers than a small machine has cores, because many tests wait on servers.
test: .venv/installed-dev
	$(MAKE) --no-print-directory -j2 lint warm-up
	$(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder

warm-up: .venv/installed-dev
	$(BIN)/python -m tests.support.warm_up

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

chaos: .venv/installed-dev
	$(BIN)/python -m tests.faults.chaos $(if $(SEED),--seed $(SEED))

soak: .venv/installed-dev
	$(BIN)/python -m tests.faults.soak

bench: .venv/installed-dev
	$(if $(DATA),,$(error name the folder of data sets: make bench DATA=folder))
	$(BIN)/python -m benchmarks --data "$(DATA)"

constraints: | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --extra fast --upgrade --python-version $(VERSION) \
		--quiet --no-header --no-annotate --output-file constraints.txt

$(BIN)/pip: .python-version
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("Moodwire needs Python 3.14 or later: make PYTHON=path/to/python ...")'
	$(PYTHON) -m venv --clear .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Moodwire in .venv"
	@$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Moodwire and its development tools in .venv"
	@$(INSTALL) --editable '.[dev,fast]'
	@touch $@ .venv/installed
