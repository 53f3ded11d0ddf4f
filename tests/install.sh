#!/usr/bin/env bash
# Installs the program outside the checkout in both ways that users do, and then uses it.
# The git URL gives the last commit. Set CARGO_TARGET_DIR to reuse the dependencies of a build.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target}

try() {
    local virgule=$scratch/$1/bin/virgule
    for ensemble in en en-best en-fast multilingual multilingual-best; do
        echo 'thank you very much' | "$virgule" punctuate --ensemble $ensemble | grep '^Thank you.*[.]$'
    done
    mkdir "$scratch/$1/project" && cd "$scratch/$1/project"
    "$virgule" init
    "$virgule" run experiments/quickstart.toml --set train.words=1000
    test -s runs/quickstart/submission.zip
}

cd "$checkout"
rm -f "$CARGO_TARGET_DIR"/package/*.crate
cargo package --workspace --exclude virgule-fuzz --exclude virgule-python \
    --locked --no-verify --allow-dirty
patches=()
for package in "$CARGO_TARGET_DIR"/package/*.crate; do
    # This is the registry's limit.
    test "$(wc -c <"$package")" -le $((10 << 20))
    tar -xzf "$package" -C "$scratch"
    folder=$scratch/$(basename "$package" .crate)
    name=$(basename "${folder%-*}")
    if [[ $name == virgule ]]; then
        program=$folder
    else
        # The unpacked packages stand in for the registry.
        patches+=(--config "patch.crates-io.$name.path='$folder'")
    fi
done
cd "$scratch"
cargo "${patches[@]}" update --manifest-path "$program/Cargo.toml" --workspace
cargo install "${patches[@]}" --locked --path "$program" --root "$scratch/packaged"
try packaged

# Cargo would take the checkout's build of our crates for that of the commit, and the other way round.
forget_build() { cargo clean --release --workspace --manifest-path "$checkout/Cargo.toml"; }
forget_build
cd "$scratch"
cargo install --locked --git "file://$checkout" virgule --root "$scratch/git"
forget_build
try git
