# shellcheck shell=bash
# The headless build, and those files in deploy/ that no test can run.

# alsa_crates CARGO_FLAGS: the crates of that build of Vox that need the ALSA library.
alsa_crates() {
  cargo tree --locked --package vox --target x86_64-unknown-linux-gnu --edges normal,build \
    --prefix none "$@" | awk '$1 ~ /^(alsa|alsa-sys|cpal)$/ { print $1 }' | sort -u | xargs
}

check_headless() {
  local found headless=(--no-default-features --features "local-voice,local-recognizer")
  # The same search has to find them in the full build, or it proves nothing.
  found=$(alsa_crates)
  [ "$found" = "alsa alsa-sys cpal" ] || fail "The search for ALSA is broken: it found '$found'."
  found=$(alsa_crates "${headless[@]}")
  [ -z "$found" ] || fail "The headless build needs $found."
  # With the targets of the main clippy run, so that the two share their work on other crates.
  cargo clippy --workspace --all-targets --locked "${headless[@]}" -- -D warnings
}

check_compose() {
  need_tool docker-compose docker-compose 5.5.1
  docker-compose --file deploy/container/compose.yaml config --quiet
}

check_headless
check_compose
