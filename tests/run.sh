#!/usr/bin/env bash
# Installs what the tests need and runs them all. Arguments go to `cargo test`:
#   tests/run.sh --test e2e hooks
# With --quick, only the unit tests and the core end-to-end tests.
set -euo pipefail
# shellcheck source=tests/tools.sh
source "$(dirname "$0")/tools.sh"

need_rig
need_tool grpcurl grpcurl 1.9.3
# Most of an end-to-end test is waiting for real sound.
export RUST_TEST_THREADS=${RUST_TEST_THREADS:-$((3 * $(getconf _NPROCESSORS_ONLN)))}

need_test_tools() {
  for tools in tests/*/tools.sh; do
    # shellcheck source=/dev/null
    source "$tools"
  done
}

# Downloads wait on the network, so they go on beside the first build.
[ "${1:-}" = --quick ] || need_test_tools &
installing=$!
need_models --workspace --bins --tests
wait "$installing"
if [ "${1:-}" = --quick ]; then
  cargo test --workspace --locked --lib
  [ "$(uname -s)" = Linux ] || exit 0
  exec cargo test --workspace --locked --test e2e -- \
    defaults:: say:: hooks:: interrupting:: daemon:: contracts::the_commands --skip calls:: --skip launcher::
fi
# Again, for the variables that they set.
need_test_tools

if [ "$(uname -s)" != Linux ] && [ $# = 0 ]; then
  echo "Most end-to-end tests need PulseAudio or another part of Linux, and are left out." >&2
  cargo test --workspace --locked --lib --test models
  exec cargo test --workspace --locked --test e2e -- \
    contracts:: programs:: stored:: context:: cloud::{choosing,elevenlabs,failing,keys,odd_servers,openai,polly,proxies}:: \
    --skip ::together --skip ::apart --skip a_clock_that_leaps --skip a_terminal_is_asked
fi
exec cargo test --workspace --locked "$@"
