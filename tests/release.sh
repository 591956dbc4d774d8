#!/usr/bin/env bash
# Installs the last commit as a stranger would, with `cargo install --git`, and runs the package
# tests on those programs. It builds for release, so it is run before a release and not in CI.
set -euo pipefail
# shellcheck source=tests/tools.sh
source "$(dirname "$0")/tools.sh"

need_rig
tests/platforms.sh
# CI runs only the smoke scenario of each host.
tests/run.sh --test e2e hosts:: -- --ignored
root=$(mktemp -d)
# Cargo never looks for changes in a git checkout, so it would take either build of Vox for the
# other. Only the dependencies are shared.
trap 'rm -rf "$root"; cargo clean --release --workspace' EXIT
cargo clean --release --workspace
cargo install --locked --git "file://$checkout" --root "$root" --target-dir "${CARGO_TARGET_DIR:-$checkout/target}"
VOX_TEST_PROGRAMS=$root/bin tests/run.sh --test e2e package::

need_models --workspace --bins --tests
need_parakeet --workspace --bins --tests
installed() {
  env -i "HOME=$root" "VOX_MODELS_DIR=$VOX_TEST_MODELS" "$root/bin/vox" "$@"
}
installed config set listen.model parakeet-tdt-0.6b-v3
heard=$(installed transcribe tests/fixtures/speech/young-man.wav) || true
installed daemon stop
[[ $heard = *"young man"* ]] || fail "Parakeet heard: $heard"
