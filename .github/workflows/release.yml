name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-26.04 }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-26.04-arm }
          - { target: aarch64-apple-darwin, os: macos-26 }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - run: cargo build --locked --profile dist -p bridle-hooks
      - name: Try the binary
        run: target/dist/bridle generate-harness "$(mktemp -d)" --yes
      - run: tar -czf "bridle-$TARGET.tar.gz" LICENSE README.md -C target/dist bridle
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: bridle-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-26.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum bridle-*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes bridle-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
