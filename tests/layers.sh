#!/usr/bin/env bash
# Checks the layering that docs/architecture.md describes. `make lint` runs it.
set -euo pipefail
cd "$(dirname "$0")/.."

network='ureq|rustls|reqwest|hyper|virgule-hub'
burn='burn.*'
experiments='burn-autodiff|clap.*|sysinfo|virgule-eval|virgule-train'
status=0

# never PATTERN CARGO_TREE_FLAGS...: no crate that is built with those flags may match the pattern.
never() {
    local pattern=$1 crates found
    shift
    crates=$(cargo tree --locked --edges normal --prefix none --format '{lib} {p}' "$@")
    found=$(awk '{ print $2 }' <<<"$crates" | grep -xE "$pattern" | sort -u | xargs) || true
    if [[ -n $found ]]; then
        echo "error: \`cargo build $*\` must not need: $found" >&2
        status=1
    fi
}

never 'virgule-(en|multilingual)(-.*)?' -p virgule-train -p virgule-transcript
never "$burn|$network|virgule-(transcript|kernels|model|eval|train)" -p virgule-core
never "$burn|$network|virgule-(kernels|model|eval|train)" -p virgule-transcript
never "$burn|$network|virgule-(model|eval|train)" -p virgule-kernels
never "$network|$experiments" -p virgule-model
never "$burn|virgule-(eval|train)" -p virgule-hub
never "$burn|clap.*|virgule-train" -p virgule-eval
never 'clap.*' -p virgule-train
never "$experiments" -p virgule --no-default-features
never 'pyo3.*' -p virgule

# Only the program knows its flags. The files left out here pass flags to other programs, or write a
# model card's example.
if grep -rnE '(^|[^-[:alnum:]{}])--[a-z]{2}' --include='*.rs' src crates/*/src |
    grep -vE '^(src/cli/|crates/train/src/(memory|experiment/slurm/)|crates/core/src/spec/slurm|crates/model/src/checkpoint/card)' |
    grep -vE '/tests(/|\.rs)|^[^:]*:[0-9]+: *//'; then
    echo 'error: a message of the library names a flag; give it a hint instead' >&2
    status=1
fi
exit $status
