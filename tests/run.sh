#!/usr/bin/env bash
# Installs what the tests need and runs them all. Arguments go to `cargo test`:
#   tests/run.sh --test e2e hooks
set -euo pipefail
# shellcheck source=tests/tools.sh
source "$(dirname "$0")/tools.sh"

need_rig
need_tool grpcurl grpcurl 1.9.3
need_models --workspace --bins --tests
for tools in tests/*/tools.sh; do
  # shellcheck source=/dev/null
  source "$tools"
done

[ "$(uname -s)" = Linux ] || echo "The end-to-end tests listen through PulseAudio, so only Linux builds them." >&2
exec cargo test --workspace --locked "$@"
