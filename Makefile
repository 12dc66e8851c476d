PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
EXPORT := $(UV) export -q --frozen --no-emit-project --no-header --no-annotate

.PHONY: run demo eval install test test-slow bench lint docs lock

run: install
	@exec $(BIN)/recado run

demo: install
	@exec $(BIN)/recado demo $(if $(PICTURE),--picture $(PICTURE))

eval: install
	@exec $(BIN)/recado eval

install: .venv/installed

test: lint
	$(BIN)/pytest -q -n 4 --dist loadfile

test-slow: .venv/installed-dev
	$(BIN)/pytest -q -m slow -n 2

bench: .venv/installed-dev
	@for name in speed gates scheduler watches trace_list recall_speed tables fairness connections backup soak; do \
		echo "== $$name"; $(BIN)/python -m tests.bench.$$name || exit; \
	done

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/python -m tests.support.settings_reference

# After a change to the dependencies in pyproject.toml. uv.lock names registries, so git ignores it.
lock: $(UV)
	$(UV) lock -q
	$(EXPORT) --only-group installer -o requirements/installer.txt
	$(EXPORT) --no-dev --all-extras --group build -o requirements/run.txt
	$(EXPORT) --all-extras --group build -o requirements/dev.txt

$(UV):
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Recado needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check --require-hashes -r requirements/installer.txt

.venv/installed: requirements/run.txt pyproject.toml | $(UV)
	$(UV) pip install -q -p .venv --compile-bytecode --require-hashes -r requirements/run.txt
	$(UV) pip install -q -p .venv --no-deps --no-build-isolation -e .
	@$(BIN)/python -m compileall -q bot core deploy features memory tools workers
	@touch $@

.venv/installed-dev: requirements/dev.txt .venv/installed
	$(UV) pip install -q -p .venv --compile-bytecode --require-hashes -r requirements/dev.txt
	@touch $@
