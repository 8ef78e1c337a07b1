PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

# Two workers more than cores, since many tests wait; more than four would crowd Ray's tests.
WORKERS ?= $(shell echo $$(($$(nproc) < 2 ? 3 : 4)))
# By file, so that a module's data is made once. In order, or the one long chaos test would be last.
SIDE_BY_SIDE := $(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile --no-loadscope-reorder
STORE_TESTS ?= tests/orchestrator/store tests/orchestrator/scheduler

.PHONY: quickstart test test-postgres lint

quickstart: .venv/installed
	$(BIN)/paddock run experiments/quickstart.yaml

# Tests start many interpreters, which should not each compile the source.
unexport PYTHONDONTWRITEBYTECODE

# Or NumPy and SciPy each start threads that spin, in every one of those interpreters.
test test-postgres: export OPENBLAS_NUM_THREADS = 1

test: .venv/installed-dev
	$(BIN)/python -m tests.support.real_build
	$(SIDE_BY_SIDE) -m "not alone"
	$(BIN)/pytest -m alone $$(grep -rl --include='test_*.py' 'mark\.alone' tests)

# Those that choose their database have run on both in `make test`.
test-postgres: .venv/installed-dev
	PADDOCK_TEST_DB=postgresql $(SIDE_BY_SIDE) -m "not alone and not chooses_database" \
		$(STORE_TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Paddock needs Python 3.11 or newer. Try: make PYTHON=python3.12 $(MAKECMDGOALS)"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

# Compiling every module of every package takes half a minute, and most are never imported.
.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev,postgres]' --no-compile
	touch $@ .venv/installed
