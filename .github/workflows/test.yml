name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/rust
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the user namespaces that the tests make
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/rust
      - uses: mamba-org/setup-micromamba@v2
      - run: tests/run.sh

  # The rig needs Unix. So Windows gets only vox-platform's unit tests, and an install that speaks and recognizes.
  windows:
    runs-on: windows-2025
    timeout-minutes: 90
    env:
      VOX_MODELS_DIR: ${{ github.workspace }}/target/models
      VOX_TEST_MODELS: ${{ github.workspace }}/target/models
      VOX_TEST_KOKORO: ${{ github.workspace }}/target/models/kokoro
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/rust
      - run: cargo build --locked
      - name: Fetch the models
        run: |
          target/debug/vox models pull ljspeech john whisper-base.en whisper-tiny kokoro
          target/debug/vox daemon stop
      - name: Install it, speak and recognize
        run: |
          deploy/package.sh packages target/debug
          tests/releases/smoke.sh packages
      - name: Unit tests
        run: env -u VOX_MODELS_DIR cargo test --package vox-platform --locked --lib --no-fail-fast
      - name: Lint the installer
        shell: powershell
        run: Invoke-ScriptAnalyzer deploy/install.ps1 -Severity ParseError, Error -EnableExit
