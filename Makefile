PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock --editable

.PHONY: demo test lint docs pictures bench peers soak

demo: .venv/plain
	@$(BIN)/rollbook demo "$$(mktemp -d)/ragnar"
	@echo "First put rollbook on your PATH: . $(CURDIR)/$(BIN)/activate"

# Many tests start the program, which would compile itself each time if Python is told to save no bytecode.
test: .venv/dev .venv/release
	$(BIN)/python -m compileall -q ledger projections cli
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rewrites the output of the manual's examples, and the command reference.
docs: .venv/dev
	REWRITE_DOCS=1 $(BIN)/python -m pytest --quiet tests/end_to_end/test_manual.py

pictures: .venv/dev
	$(BIN)/python -m tests.support.pictures

# Options go in BENCH, as in: make bench BENCH="--sizes 100 100000 --systems arg"
bench: peers .venv/dev .venv/bench .venv/release
	$(BIN)/python -m tests.benchmarks.run $(BENCH)

# Beancount is built from source, which takes m4.
peers:
	@command -v ledger >/dev/null && command -v hledger >/dev/null && command -v m4 >/dev/null || { \
	  as=$$([ "$$(id -u)" = 0 ] || echo sudo); $$as apt-get update -qq && $$as apt-get install -y -qq ledger hledger m4; }

# The seeded tests, at length.
soak: .venv/dev
	HISTORIES=20 SIMULATIONS=200 KILLS=1000 FUZZ=20 $(BIN)/python -m pytest --numprocesses auto \
	  $(patsubst %,tests/end_to_end/test_%.py,histories simulation kills fuzz log)

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/plain: .venv/pyvenv.cfg pyproject.toml requirements.lock
	$(INSTALL) .
	@touch $@

.venv/dev .venv/bench: .venv/%: .venv/pyvenv.cfg pyproject.toml requirements.lock
	$(INSTALL) ".[$*]"
	@touch $@

# The tests also run release 0.1.0, which needs an older typer.
.venv/release: .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --upgrade --no-deps --target $@ typer==0.28.0
