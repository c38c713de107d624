# Each target sets up what it needs in .venv and .tools. None needs root.

PYTHON ?= python3
BIN := .venv/bin
# Compiling every module of SciPy up front takes far longer than compiling the few that get imported.
INSTALL := -m pip install --disable-pip-version-check --quiet --no-compile
# A checkout runs its sources, so installing it needs no compiler.
EDITABLE := TUNNELGUARD_COMPILE=no $(BIN)/python $(INSTALL) --constraint constraints.txt --editable

export PATH := $(CURDIR)/.tools/bin:$(PATH)
# Container images often set this. Each process that a test starts would then compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test bench worlds chaos fuzz offline servers constraints

demo: .venv/.runtime
	@exec $(BIN)/tunnelguard demo

# The tests mostly wait for servers, so three workers pay off even on two cores.
# Their pools of BLAS threads would spin against each other.
test: .venv/.dev servers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 3 --dist worksteal

# `python -m benchmarks --help` lists the others.
NAMES ?= gateway replay models startup store
bench: .venv/.dev servers
	$(BIN)/python -m benchmarks $(NAMES)

worlds: .venv/.dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m tests.worlds

chaos: .venv/.dev servers
	$(BIN)/python -m tests.chaos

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
