name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - name: Keep the built-in ensembles' base models
        uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface/hub
          key: bases-${{ hashFiles('checkpoints/*/*/member.json') }}
      - run: .ci/run
