#!/usr/bin/env bash
# Checks the layering that docs/architecture.md describes. `make lint` runs it.
set -euo pipefail
cd "$(dirname "$0")/.."

# A crate may depend only on crates of earlier layers.
layers=(text core 'spec transcript kernels hub' table 'model corpus' eval report 'train fuzz')
network='hf-hub|ureq|rustls|reqwest|hyper|virgule-hub'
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

# Any other crate of Virgule's is refused, so only the top package can hold the weights.
earlier=()
for layer in "${layers[@]}"; do
    for name in $layer; do
        others=$(ls -d crates/*/ checkpoints/*/ | xargs -n1 basename |
            grep -vxFf <(printf '%s\n' "$name" "${earlier[@]}") | paste -sd'|' -)
        never "virgule(-($others))?|clap.*" -p "virgule-$name"
    done
    read -ra earlier <<<"${earlier[*]} $layer"
done
for folder in crates/*/; do
    if [[ " ${earlier[*]} " != *" $(basename "$folder") "* ]]; then
        echo "error: $folder is in none of the layers" >&2
        status=1
    fi
done

for name in text core spec transcript kernels hub table corpus eval report; do
    never 'burn.*' -p "virgule-$name"
done
for name in text core spec transcript kernels model; do
    never "$network" -p "virgule-$name"
done
never burn-autodiff -p virgule-model
never 'burn-autodiff|clap.*|polars.*|virgule-(corpus|eval|report|table|train)' -p virgule --no-default-features
never 'pyo3.*' -p virgule

# Only the program knows its flags. The files left out here pass flags to other programs, or write a
# model card's example.
if grep -rnE '(^|[^-[:alnum:]{}])--[a-z]{2}' --include='*.rs' src crates/*/src |
    grep -vE '^(src/cli/|crates/train/src/(memory|experiment/(slurm/|queue))|crates/spec/src/slurm|crates/model/src/pack/card)' |
    grep -vE '/tests(/|\.rs)|^[^:]*:[0-9]+: *//'; then
    echo 'error: a message of the library names a flag; give it a hint instead' >&2
    status=1
fi
exit $status
