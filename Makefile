# Each target sets up what it needs in .venv. Only make and Python 3.11 to 3.14 are assumed.
# The tests compare with gensim, so they need 3.13 or earlier.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# uv installs ten times as fast as pip, so it is used if it is there.
PIP := $(if $(shell command -v uv),uv pip install --python $(VENV),$(BIN)/python -m pip install)
INSTALL := $(PIP) --quiet -c constraints.txt

# Some tests mostly wait for servers and browsers, so three workers suit two cores.
WORKERS := -n 3 --dist loadgroup
# Beside other workers, the spare threads of BLAS and PyTorch would only spin.
test quick test-lowest: export OMP_NUM_THREADS = 1

.PHONY: demo quick test test-lowest lint

demo: $(VENV)/.demo
	$(BIN)/langvar demo

test: $(VENV)/.dev
	$(BIN)/python -m pytest $(WORKERS)

# The mathematics, the tokenizer, the readers and the docs: no whole runs, servers or browsers.
quick: $(VENV)/.dev
	$(BIN)/python -m pytest $(WORKERS) langvar tests/measure tests/tokens tests/read tests/test_docs.py -k 'not damage'

# The lowest versions that pyproject.toml allows. Needs uv.
test-lowest:
	uv venv --quiet --clear --python $(PYTHON) .venv-lowest
	uv pip install --quiet --python .venv-lowest --resolution lowest-direct -e '.[demo,dev]'
	.venv-lowest/bin/python -m pytest $(WORKERS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[demo]'
	touch $@

# PyTorch comes through pip, whose settings may name a build without CUDA, which is far smaller.
$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt torch
	$(INSTALL) -e '.[demo,dev,models]'
	touch $@
