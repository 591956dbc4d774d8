# A tag such as v1.2.3 publishes a release. Run by hand, it does all but publish.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  source:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check the tag and the address
        if: github.event_name == 'push'
        run: |
          source deploy/install.sh
          [ "$GITHUB_REF_NAME" = "v$(manifest_value version)" ] || fail "The tag is not the version in Cargo.toml."
          here=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          [ "$(repository)" = "$here" ] || fail "Set repository in Cargo.toml to $here."
      - uses: ./.github/actions/rust
      - run: deploy/source.sh packages
      - uses: actions/upload-artifact@v5
        with:
          name: packages-source
          path: packages
          if-no-files-found: error
      # Every package holds it, and macOS and Windows have no copy.
      - uses: actions/upload-artifact@v5
        with:
          name: licence
          path: /usr/share/common-licenses/GPL-3
          if-no-files-found: error

  build:
    needs: source
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel, windows-2025, ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      GPL_TEXT: licence/GPL-3
      MACOSX_DEPLOYMENT_TARGET: "14.2"
      # So that the programs need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v6
        with:
          name: licence
          path: licence
      - uses: ./.github/actions/rust
      - name: Build
        if: runner.os != 'Linux'
        run: cargo build --release --locked
      - name: Build on glibc 2.28
        if: runner.os == 'Linux'
        run: |
          # shellcheck disable=SC2016 # PATH is the container's.
          docker run --rm --volume "$PWD:/vox" --volume "$(rustc --print sysroot):/rust:ro" --workdir /vox almalinux:8 \
            bash -ec 'dnf install -y gcc pkgconf-pkg-config alsa-lib-devel
              PATH=/rust/bin:$PATH cargo build --release --locked
              target/release/vox --version
              target/release/voxd --version'
          sudo chown -R "$USER" target
          source deploy/install.sh
          need_packages libasound
      - run: deploy/package.sh packages target/release
      - name: Install it, speak and recognize
        run: tests/releases/smoke.sh packages ${{ runner.os == 'macOS' && '--homebrew' || '' }}
      - name: Install the .deb
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y ./packages/*.deb
          /usr/bin/vox setup
      - uses: actions/upload-artifact@v5
        with:
          name: packages-${{ matrix.runner }}
          path: packages
          if-no-files-found: error

  publish:
    needs: build
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v6
        with:
          pattern: packages-*
          path: packages
          merge-multiple: true
      - run: deploy/assemble.sh packages
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk -v wanted="${GITHUB_REF_NAME#v}" '/^## / { found = $2 == wanted; next } found' CHANGELOG.md >notes.md
          # The installers take the latest release, which is never one that is marked so.
          if [[ $GITHUB_REF_NAME = *-* ]]; then early=true; else early=false; fi
          gh release create "$GITHUB_REF_NAME" packages/* --verify-tag --notes-file notes.md --prerelease="$early"
