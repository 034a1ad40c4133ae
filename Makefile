PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: setup demo cpp test test-all test-gpu test-runtime lint

setup: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/snf demo

cpp:
	cmake -S runtimes/cpp --preset cpp
	cmake --build build/cpp --parallel $$(nproc)

PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test: setup
	$(PYTEST) -m 'not slow'

test-all: setup
	$(PYTEST)

test-gpu: setup
	$(BIN)/pytest -m gpu

# In an environment with no torch, as on a device.
test-runtime:
	$(PYTHON) -m venv --clear build/runtime
	build/runtime/bin/python -m pip install --quiet '.[onnx,openvino]' pytest
	build/runtime/bin/pytest tests/runtime -m 'not cpp'

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
