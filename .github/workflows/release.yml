# Builds a wheel and an archive of the program for each platform. For a tag, it attaches them to a
# draft release. It publishes nothing to a package index.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2022]
        product: [wheel, archive]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      - if: matrix.product == 'wheel'
        uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: matrix.product == 'wheel'
        uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: "2_28"
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
      - if: matrix.product == 'wheel'
        run: PYTHON=python ENSEMBLE=en-fast tests/wheel.sh dist/*.whl

      - if: matrix.product == 'archive' && runner.os == 'Windows'
        run: choco install make
      - if: matrix.product == 'archive'
        run: make dist && mkdir dist && cp target/dist/*.tar.gz dist

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.product }}-${{ matrix.os }}
          path: dist
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: sha256sum -- * > ../SHA256SUMS
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* SHA256SUMS --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
