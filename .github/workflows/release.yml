# A tag such as v0.2.0 builds the command and the wheel for each system, tries both, and drafts a
# release that holds them. Run by hand, it only builds and tries them.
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
  SENTENCE: She played the zorp in a string quartet.

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2022, target: x86_64-pc-windows-msvc }
    env:
      TARGET: ${{ matrix.target }}
      # liblzma is built in, not taken from the runner.
      LZMA_API_STATIC: "1"
    steps:
      - name: Keep the links to the licence files on Windows
        run: git config --global core.symlinks true
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -q "^version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

      - name: Build, try and pack the command
        run: |
          # A program needs the C library of the system that built it, so Linux builds in an old one.
          cargo=(cargo)
          if [ "$RUNNER_OS" = Linux ]; then
            cargo=(docker run --rm --user "$(id -u):$(id -g)" --volume "$HOME:$HOME" --workdir "$PWD"
              --env HOME --env LZMA_API_STATIC "quay.io/pypa/manylinux_2_28_$(uname -m)" "$(command -v cargo)")
          fi
          # In `target`, the wheel's build would reuse build scripts that another system linked.
          "${cargo[@]}" install --locked --path host --root installed --target-dir target-command
          installed/bin/wug learn zorp "$SENTENCE" | grep -E 'violin|cello'
          mkdir dist "wug-$TARGET"
          cp installed/bin/* host/README.md host/NOTICE.md LICENSE-* "wug-$TARGET"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/wug-$TARGET.zip" "wug-$TARGET"
          else
            tar -czf "dist/wug-$TARGET.tar.gz" "wug-$TARGET"
          fi

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          docker-options: --env LZMA_API_STATIC=1
          args: --locked --release --manifest-path bindings/python/Cargo.toml --out wheels
      - name: Try the wheel
        run: |
          python -m pip install wheels/*.whl
          python -c "import sys, wug; print(wug.Space().learn('zorp', sys.argv[1]).neighbours)" \
            "$SENTENCE" | grep -E 'violin|cello'
          cp wheels/*.whl dist

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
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
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum wug-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes wug-* SHA256SUMS
