name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        # Compile errors are pinned to this version's wording.
        run: |
          rustup toolchain install 1.95.0 --profile minimal
          rustup default 1.95.0
      - name: Install micromamba, with which the tests install etcd and kube-apiserver
        uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run
