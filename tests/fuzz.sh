#!/usr/bin/env bash
# Runs each `fuzzed_` test under bolero's libFuzzer: tests/fuzz.sh SECONDS [CARGO_FLAGS...]
# A test's corpus, and any input that made it fail, stay in target/fuzz for the next run.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=$1
shift

# These are the flags that cargo-bolero builds with.
export RUSTFLAGS='--cfg fuzzing --cfg fuzzing_libfuzzer -Cpasses=sancov-module'
for flag in level=4 inline-8bit-counters pc-table trace-compares; do
    RUSTFLAGS+=" -Cllvm-args=-sanitizer-coverage-$flag"
done
# Naming the target keeps those flags from build scripts and macros.
tests=("${CARGO:-cargo}" test --locked --lib --target "$(rustc --print host-tuple)" "${@:---workspace}" --)

names=$("${tests[@]}" --list fuzzed_ | sed -n 's/: test$//p')
for name in ${names:?no test was found}; do
    export VIRGULE_FUZZ_CORPUS=$PWD/target/fuzz/${name//::/-}
    mkdir -p "$VIRGULE_FUZZ_CORPUS"
    limits="-max_total_time=$seconds -timeout=30"
    BOLERO_LIBFUZZER_ARGS="$VIRGULE_FUZZ_CORPUS -artifact_prefix=$VIRGULE_FUZZ_CORPUS/ $limits" \
        "${tests[@]}" --exact "$name" --nocapture
done
