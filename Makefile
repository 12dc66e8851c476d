PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
EXPORT := $(UV) export -q --frozen --no-emit-project --no-header --no-annotate
ALREADY_PINNED := $$(sed -n 's/^\([^ =]*\)==.*/--no-emit-package \1/p' requirements/run.txt)

# `make install EXTRAS="voice ocr"` adds those. Any that is installed stays, and is kept up to date.
SITE := .venv/lib/python*/site-packages
KEPT := $(if $(wildcard $(SITE)/faster_whisper),voice) $(if $(wildcard $(SITE)/rapidocr),ocr)

# Python compiles a module when it first loads it, which saves most of the room that bytecode takes.
# If Recado will run as a user who cannot write here, `make install BYTECODE=all` does it beforehand.
BYTECODE ?= $(if $(SUDO_USER),all)
INSTALL = $(UV) pip install -q -p .venv --no-deps $(if $(BYTECODE),--compile-bytecode)

.PHONY: run demo eval install test test-slow bench lint docs lock

run: install
	@exec $(BIN)/recado run

demo: install
	@exec $(BIN)/recado demo $(if $(PICTURE),--picture $(PICTURE))

eval: install
	@exec $(BIN)/recado eval

install: .venv/installed $(addprefix .venv/installed-,$(sort $(EXTRAS) $(KEPT)))

test: lint
	$(BIN)/pytest -q -n 4 --dist loadfile

test-slow: .venv/installed-dev
	$(BIN)/pytest -q -m slow -n 2

bench: .venv/installed-dev
	@for name in speed gates scheduler watches trace_list recall_speed papers tables fairness connections household backup day soak; do \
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
	$(EXPORT) --only-group build -o requirements/build.txt
	$(EXPORT) --no-dev -o requirements/run.txt
	$(EXPORT) --no-dev --extra voice $(ALREADY_PINNED) -o requirements/voice.txt
	$(EXPORT) --no-dev --extra ocr $(ALREADY_PINNED) -o requirements/ocr.txt
	$(EXPORT) --all-extras --group build -o requirements/dev.txt

$(UV):
	@python=$$("$(PYTHON)" deploy/find_python.py) && "$$python" -m venv .venv
	@echo "Installing Recado in .venv. That takes a minute or two."
	@$(BIN)/pip install -q --disable-pip-version-check --require-hashes -r requirements/installer.txt
	@$(UV) pip uninstall -q -p .venv pip setuptools

.venv/installed: requirements/run.txt requirements/build.txt pyproject.toml deploy/build_towns.py | $(UV)
	@$(INSTALL) --require-hashes -r requirements/run.txt
	@$(INSTALL) --build-constraints requirements/build.txt --reinstall-package recado -e .
	@$(BIN)/python -m compileall -q bot core deploy features memory tools workers
	@touch $@

.venv/installed-dev: BYTECODE := all
.venv/installed-%: requirements/%.txt .venv/installed
	@$(INSTALL) --require-hashes -r $<
	@touch $@
