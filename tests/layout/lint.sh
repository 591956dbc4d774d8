# shellcheck shell=bash
# Sourced by .ci/run: the rules about where code lives.

need_packages python3
python3 tests/layout/circles.py

# Only platform and the audio backends call the system, so that a port touches those alone.
if git grep -nE 'std::os::(unix|windows)|rustix::|libc::|windows_sys::|tokio::(net::(Unix|windows)|signal::(unix|windows))' -- '*.rs' \
  ':!tests' ':!*tests.rs' ':!services/shared/platform' ':!services/playback/src/device/backend'; then
  exit 1
fi
