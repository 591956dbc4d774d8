#!/usr/bin/env bash
# Builds Vox for other systems and runs it there, as far as Debian on x86-64 can: Windows under
# Wine, arm64 under qemu, and glibc 2.28. Arguments choose among `windows`, `arm64` and `glibc`.
set -euo pipefail
# shellcheck source=tests/tools.sh
source "$(dirname "$0")/tools.sh"
# shellcheck source=tests/platforms/toolchain.sh
source tests/platforms/toolchain.sh
# shellcheck source=tests/platforms/scratch.sh
source tests/platforms/scratch.sh

[ $# -gt 0 ] || set -- windows arm64 glibc
for part; do
  [[ $part =~ ^(windows|arm64|glibc)$ ]] || fail "Usage: platforms.sh [windows] [arm64] [glibc]"
done

need_rig
need_packages python3
need_models --bins
# shellcheck source=tests/voices/tools.sh
source tests/voices/tools.sh

for part; do
  step "$part"
  (
    make_scratch
    # shellcheck source=/dev/null
    source "tests/platforms/$part.sh"
  )
done
step "Passed: $*"
