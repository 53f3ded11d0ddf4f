# Tests and runs share the release profile, so that burn is compiled once.
CARGO := cargo
BUILD := --release --locked
VIRGULE := $(CARGO) run $(BUILD) --quiet --

.PHONY: run test lint build bench test-real test-convert test-tch test-wgpu check-cuda

## Trains the quickstart ensemble, scores it and writes a submission.
run: build
	$(VIRGULE) run experiments/quickstart.toml

test:
	$(CARGO) test $(BUILD)

build:
	$(CARGO) build $(BUILD)

lint: target/python-lint/ready
	$(CARGO) fmt --check
	$(CARGO) clippy $(BUILD) --all-targets -- -D warnings
	$(CARGO) clippy $(BUILD) --no-default-features --lib --examples -- -D warnings
	target/python-lint/bin/ruff check .
	target/python-lint/bin/ruff format --check .
	target/python-lint/bin/mypy --cache-dir target/mypy

## Races PyTorch and ONNX Runtime. BENCH passes options on, as in BENCH="--corpus DIR".
bench: build target/python-peers/ready
	target/python-peers/bin/python benches/peers.py $(BENCH)

## Compares hidden states with transformers' on real weights, which are 4 GB to download.
test-real: target/python-peers/ready
	target/python-peers/bin/python tests/fixtures/models.py --real target/real
	VIRGULE_REAL_FIXTURES=target/real $(CARGO) test $(BUILD) --lib -- --ignored --nocapture real_

## Checks that converted members give the same labels in transformers.
test-convert: build target/python-peers/ready
	target/python-peers/bin/python tests/converted.py $(CONVERT)

## The operations, the parity tests and a short training on another backend. DEVICE picks a GPU.
test-wgpu:
	VIRGULE_TEST_DEVICE=$(or $(DEVICE),wgpu) $(CARGO) test $(BUILD) --features wgpu -- ops:: parity:: devices::

test-tch: target/python-peers/ready
	. target/python-peers/bin/activate && export LIBTORCH_USE_PYTORCH=1 && \
	export LD_LIBRARY_PATH="$$(python -c 'import torch; print(torch.__path__[0])')/lib" && \
	VIRGULE_TEST_DEVICE=$(or $(DEVICE),tch) $(CARGO) test $(BUILD) --features tch -- ops:: parity:: devices::

## Type-checks the CUDA backend. DOCS_RS keeps its build from downloading LLVM.
check-cuda:
	DOCS_RS=1 $(CARGO) check $(BUILD) --features cuda

target/python-lint/ready: benches/requirements-lint.txt
target/python-peers/ready: benches/requirements.txt
target/python-lint/ready target/python-peers/ready:
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $^
	touch $@
