#!/usr/bin/env bash
# Measures a release build beside its peers. Name figures to run only those:
#   tests/bench.sh hook hush
# Figures of recognition need a folder of speech: see docs/benchmarks.md.
set -euo pipefail
# shellcheck source=tests/tools.sh
source "$(dirname "$0")/tools.sh"

[ "$(uname -s)" = Linux ] || fail "The benchmark listens through PulseAudio, so it needs Linux."
need_rig
need_tool grpcurl grpcurl 1.9.3
for area in desktop hosts kokoro network panel voices; do
  # shellcheck source=/dev/null
  source "tests/$area/tools.sh"
done
need_packages ffmpeg mpv
need_python VOX_BENCH_PYTHON peers piper-tts==1.8.0 punt-vox==5.0.5
need_models --release
if [[ $# = 0 || " $* " = *" word-errors "* || $# = 1 && -d $1 ]]; then need_parakeet --release; fi
exec cargo bench --locked --bench bench -- "$@"
