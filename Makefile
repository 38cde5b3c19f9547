PYTHON ?= python3
PORT ?= 8000
WORKERS ?= 3
BIN := .venv/bin

.PHONY: install demo test lint translations lock benchmark chaos telecom

install: .venv/installed

.venv/installed: requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Proofdesk needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	@touch $@

demo: install
	@exec $(BIN)/python manage.py demo --port $(PORT)

test: install
	$(BIN)/python -m pytest --numprocesses $(WORKERS) --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

# Needs GNU gettext: see docs/languages.md.
translations: install
	$(BIN)/python manage.py make_translations

# Needs DATABASE_URL and REDIS_URL. ROWS picks a part: see docs/measurements.md.
benchmark: install
	$(BIN)/python -m tests.benchmarks $(ROWS)

# Needs the programs of PostgreSQL and Redis, and starts its own servers: see docs/measurements.md.
chaos: install
	@exec $(BIN)/python -m tests.chaos $(CHAOS)

# TASKS is the path of a task file, and TELECOM takes options: see docs/examples/telecom/README.md.
telecom: install
	@exec $(BIN)/python -m tests.telecom $(TASKS) $(TELECOM)

# Needs uv.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --no-header --no-annotate --quiet -o requirements.txt
