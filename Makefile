# Each target sets up what it needs in .venv and .tools. None needs root.

PYTHON ?= python3
BIN := .venv/bin
# Compiling every module of SciPy up front takes far longer than compiling the few that get imported.
INSTALL := -m pip install --disable-pip-version-check --quiet --no-compile
# A checkout runs its sources, so installing it needs no compiler.
EDITABLE := TUNNELGUARD_COMPILE=no $(BIN)/python $(INSTALL) --constraint constraints.txt --editable
COMPILED := $(BIN)/python -m compiling $(BIN)/python
# The workers' pools of BLAS threads would spin against each other.
PYTEST := cd build/compiled && PYTHONPATH="$$PWD" OPENBLAS_NUM_THREADS=1 $(BIN)/pytest tests

export PATH := $(CURDIR)/.tools/bin:$(PATH)
# Container images often set this. Each process that a test starts would then compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test compiled bytecode lint checks examples bench worlds chaos fuzz offline servers constraints

demo: .venv/.runtime
	@exec $(BIN)/tunnelguard demo

# The tests run in build/compiled, on the code as an install compiles it.
# They mostly wait for servers, so it takes five workers to keep two cores busy.
test: .venv/.dev
	$(MAKE) --no-print-directory -j 3 compiled checks servers
	$(MAKE) --no-print-directory -j 2 bytecode examples
	$(PYTEST) -n 5 --dist worksteal

compiled: .venv/.dev
	$(BIN)/python -m compiling

# Collecting once writes the bytecode that every worker would otherwise make. The run itself reports errors.
bytecode:
	-$(PYTEST) --collect-only > /dev/null

lint: checks examples

checks: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The docstrings' examples run in the checkout, since compiled code has no docstrings.
examples: .venv/.dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q detector gateway simulators

# `python -m benchmarks --help` lists the others.
NAMES ?= gateway replay disk models startup
bench: .venv/.dev servers
	$(COMPILED) -m benchmarks $(NAMES)

worlds: .venv/.dev
	OPENBLAS_NUM_THREADS=1 $(COMPILED) -m tests.worlds

chaos: .venv/.dev servers
	$(COMPILED) -m tests.chaos

fuzz: .venv/.dev
	$(BIN)/python $(INSTALL) atheris
	$(BIN)/python -m tests.fuzz

# For a computer with this one's processor and version of Python, and no internet.
offline: $(BIN)/pip
	rm -rf dist/tunnelguard-offline
	$(BIN)/python -m pip wheel --quiet --constraint constraints.txt --wheel-dir dist/tunnelguard-offline/wheels .
	cp -r deploy/install.sh deploy/systemd deploy/mosquitto docs dist/tunnelguard-offline
	tar -C dist -cf dist/tunnelguard-offline.tar tunnelguard-offline

servers: .venv/.dev
	@$(BIN)/python -m tests.fetch_servers

# Resolved in an empty environment, so that nothing installed by hand gets pinned.
constraints:
	$(PYTHON) -m venv --clear .tools/resolve
	.tools/resolve/bin/python $(INSTALL) --editable '.[dev]'
	echo '# The versions that the tests run on. Regenerate with `make constraints`.' > constraints.txt
	.tools/resolve/bin/python -m pip freeze --exclude-editable >> constraints.txt
	rm -r .tools/resolve

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name it: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	$(EDITABLE) .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(EDITABLE) '.[dev]'
	@touch .venv/.runtime $@
