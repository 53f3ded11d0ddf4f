# Tests use the dev profile, which has overflow checks and is quick to build. Runs use release.
CARGO := cargo
BUILD := --release --locked
TEST := $(CARGO) test --workspace --locked
VIRGULE := $(CARGO) run $(BUILD) --quiet --
export ORT_DISABLE_TELEMETRY := 1
WITH_TORCH := . target/python-peers/bin/activate && export LIBTORCH_USE_PYTORCH=1 && \
	export LD_LIBRARY_PATH="$$(python -c 'import torch; print(torch.__path__[0])')/lib" &&

.PHONY: run test test-best test-python test-scale test-wheel python-package lint build build-gpu wheel dist bench bench-gpu bench-prepare fuzz test-install test-slurm test-real test-convert test-subtitles test-tch test-wgpu check-cuda check-ports

## Trains the quickstart ensemble, scores it and writes a submission.
run: build
	$(VIRGULE) run experiments/quickstart.toml

test:
	$(TEST)
	$(MAKE) test-python

## Tests the `-best` built-ins, whose bases are gigabytes to download.
test-best:
	$(TEST) --test main -- --ignored accuracy:: built_ins::

## Tests the Python package, and checks its types against the module.
test-python: python-package target/python-test/ready
	PYTHONPATH="$(CURDIR)/$(PACKAGE)" target/python-test/bin/python -m mypy.stubtest virgule
	PYTHONPATH="$(CURDIR)/$(PACKAGE)" target/python-test/bin/python -m pytest --quiet

## Tests it under `datasets.map` and on a one-node Ray cluster. Ray can probe for a cloud's
## metadata service, so these tests get no network.
test-scale: python-package target/python-scale/ready
	PYTHONPATH="$(CURDIR)/$(PACKAGE)" tests/loopback.sh target/python-scale/bin/python -m pytest --quiet -m scale

## The package with a module of the dev profile. Building the examples too selects the features
## that the tests' build has, so that no dependency is compiled a second time.
PACKAGE := target/python-package
LIBRARY := libvirgule_python.$(if $(filter Darwin,$(shell uname)),dylib,so)
python-package:
	$(CARGO) build --workspace --locked --lib --examples
	rm -rf $(PACKAGE) && mkdir -p $(PACKAGE) && cp -R python/virgule $(PACKAGE)
	ln -s "$$(cd "$${CARGO_TARGET_DIR:-target}" && pwd)/debug/$(LIBRARY)" $(PACKAGE)/virgule/_native.abi3.so

build:
	$(CARGO) build $(BUILD)

## A stripped program with `tch` and Vulkan, in target/virgule-gpu, and a compressed copy to send to
## another machine. It needs PyTorch 2.9's libraries.
build-gpu: target/python-peers/ready
	$(WITH_TORCH) $(CARGO) build --profile gpu --locked --features tch,wgpu
	cp "$${CARGO_TARGET_DIR:-target}/gpu/virgule" target/virgule-gpu
	xz --keep --force target/virgule-gpu

lint: target/python-lint/ready
	$(CARGO) fmt --all --check
	rustfmt --edition 2024 --check crates/text/src/lang/*.rs
	tests/layers.sh
	python3 tests/cycles.py
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	$(CARGO) clippy --locked --no-default-features --lib -- -D warnings
	target/python-lint/bin/ruff check .
	target/python-lint/bin/ruff format --check .
	target/python-lint/bin/mypy --cache-dir target/mypy

## A wheel for this platform, with the Python package and the program, in target/wheels.
wheel: target/python-wheel/ready
	rm -rf target/wheels
	target/python-wheel/bin/maturin build --release --out target/wheels

## A release archive for this platform, with every built-in ensemble in the program.
DIST = virgule-$(shell $(CARGO) pkgid | sed 's/.*[@\#]//')-$(shell rustc --print host-tuple)
dist: build
	rm -rf target/dist/$(DIST) && mkdir -p target/dist/$(DIST)/completions
	cp -R target/release/virgule README.md LICENSE docs target/dist/$(DIST)
	strip target/dist/$(DIST)/virgule
	for shell in bash fish zsh; do \
	    target/release/virgule completions $$shell > target/dist/$(DIST)/completions/virgule.$$shell || exit; \
	done
	tar -czf target/dist/$(DIST).tar.gz -C target/dist $(DIST)

## Races PyTorch, ONNX Runtime and OpenVINO. BENCH passes options on, as in BENCH="--only live lines".
## PROGRAM and PEERS name a program, and a Python with the peers, that you have already.
bench: $(if $(PROGRAM),,build) $(if $(PEERS),,target/python-peers/ready)
	$(or $(PEERS),target/python-peers/bin/python) benches/peers.py --virgule $(or $(PROGRAM),target/release/virgule) $(BENCH)

## Checks a GPU with `virgule bench --check`, and races PyTorch on it. DEVICE picks the backend.
bench-gpu: build-gpu
	target/python-peers/bin/python benches/device.py --device $(or $(DEVICE),auto)

## Times `corpus prepare` on 34 million words. BENCH="--text DIR" names the text to repeat.
bench-prepare: build
	python3 benches/prepare.py $(BENCH)

## Fuzzes each of our parsers for so many SECONDS, guided by coverage. CRATE picks one package.
fuzz:
	CARGO="$(CARGO)" tests/fuzz.sh $(or $(SECONDS),180) $(if $(CRATE),--package $(CRATE))

## Installs the program outside the checkout, from its packages and from a git URL, and uses it.
test-install:
	tests/install.sh

## Installs the wheel outside the checkout, and uses it with no Rust on the path.
test-wheel: wheel
	tests/wheel.sh target/wheels/*.whl

## Installs Debian's Slurm, starts a one-node cluster on loopback and runs jobs on it. Needs root.
test-slurm:
	command -v slurmd || (apt-get update && apt-get install --yes slurm-wlm munge)
	$(TEST) --test main --no-run
	tests/cluster.sh $(TEST) --test main -- --ignored --test-threads=1 slurm::

## Compares hidden states with transformers' on real weights, which are 4 GB to download.
test-real: target/python-peers/ready
	target/python-peers/bin/python tests/fixtures/models.py --real target/real
	VIRGULE_REAL_FIXTURES="$(CURDIR)/target/real" $(TEST) --release --lib -- --ignored --nocapture real_

## Checks that converted members give the same probabilities in ONNX Runtime and in transformers.
test-convert: build target/python-peers/ready
	target/python-peers/bin/python tests/converted.py $(CONVERT)
	target/python-peers/bin/python tests/converted.py --built-in $(CONVERT)

## Compares the times that are read in subtitles with those of pysubs2 and ttconv.
test-subtitles: target/python-subtitles/ready
	$(CARGO) build --locked -p virgule-transcript --example timed_words
	target/python-subtitles/bin/python tests/subtitle_times.py "$${CARGO_TARGET_DIR:-target}/debug/examples/timed_words"

## The operations, the parity tests and `bench --check` on another backend. DEVICE picks a GPU.
test-wgpu:
	VIRGULE_TEST_DEVICE=$(or $(DEVICE),wgpu) $(TEST) --features wgpu -- ops:: parity_tests:: devices::

test-tch: target/python-peers/ready
	$(WITH_TORCH) VIRGULE_TEST_DEVICE=$(or $(DEVICE),tch) $(TEST) --features tch -- ops:: parity_tests:: devices::

## Type-checks the CUDA backend. DOCS_RS keeps its build from downloading LLVM.
check-cuda:
	DOCS_RS=1 $(CARGO) check $(BUILD) --features cuda

## Type-checks the library for macOS on ARM and for Windows. A check links nothing, so the
## dependencies' C code is not compiled.
check-ports:
	for target in aarch64-apple-darwin x86_64-pc-windows-gnu; do \
	    rustup target add $$target && \
	    TARGET_CC=$(CURDIR)/tests/no-cc.sh $(CARGO) check $(BUILD) --no-default-features --lib --target $$target || exit; \
	done

target/python-lint/ready: benches/requirements-lint.txt
target/python-peers/ready: benches/requirements.txt
target/python-scale/ready: python/requirements-scale.txt
target/python-subtitles/ready: tests/requirements-subtitles.txt
target/python-test/ready: python/requirements-test.txt
target/python-wheel/ready: python/requirements-wheel.txt
$(foreach name,lint peers scale subtitles test wheel,target/python-$(name)/ready):
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $^
	touch $@
