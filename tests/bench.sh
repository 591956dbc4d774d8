#!/usr/bin/env bash
# Measures a release build beside its peers. Name figures to run only those:
#   tests/bench.sh hook hush
set -euo pipefail
# shellcheck source=tests/tools.sh
source "$(dirname "$0")/tools.sh"

[ "$(uname -s)" = Linux ] || fail "The benchmark listens through PulseAudio, so it needs Linux."
need_rig
need_tool grpcurl grpcurl 1.9.3
for area in hosts network panel; do
  # shellcheck source=/dev/null
  source "tests/$area/tools.sh"
done
need_packages ffmpeg mpv
need_python VOX_BENCH_PYTHON peers piper-tts==1.8.0 punt-vox==5.0.5
# Recordings of human speech with their words, for tests/bench/recognition.rs.
[ -d /usr/share/pocketsphinx/test/data ] || need_packages pocketsphinx-testdata
[ -d /usr/share/asterisk/sounds/en_US_f_Allison ] || need_packages asterisk-core-sounds-en-wav
need_models --release
exec cargo bench --locked --bench bench -- "$@"
