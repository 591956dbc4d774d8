#!/usr/bin/env bash
# Installs what the tests need and runs them all. Arguments go to `cargo test`:
#   tests/run.sh --test e2e hooks
# With --quick, only the unit tests and the core end-to-end tests.
set -euo pipefail
# shellcheck source=tests/tools.sh
source "$(dirname "$0")/tools.sh"

need_rig
need_tool grpcurl grpcurl 1.9.3
need_models --workspace --bins --tests
if [ "${1:-}" = --quick ]; then
  cargo test --workspace --locked --lib
  [ "$(uname -s)" = Linux ] || exit 0
  exec cargo test --workspace --locked --test e2e -- \
    defaults:: say:: hooks:: interrupting:: daemon:: contracts::the_commands --skip calls:: --skip launcher::
fi
for tools in tests/*/tools.sh; do
  # shellcheck source=/dev/null
  source "$tools"
done

[ "$(uname -s)" = Linux ] || echo "The end-to-end tests listen through PulseAudio, so only Linux builds them." >&2
exec cargo test --workspace --locked "$@"
