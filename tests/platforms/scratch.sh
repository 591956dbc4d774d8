# shellcheck shell=bash
# What the checks of each system share: a scratch folder with models in it, and ways to wait and judge.

sentence="The build has finished and all tests pass."
clip=${checkout:?}/tests/fixtures/speech/young-man.wav

# Sets $scratch. When the shell exits, it runs $last_steps and ends what `start` started.
make_scratch() {
  scratch=$(mktemp -d /tmp/vox-platforms.XXXXXX)
  started=() last_steps=()
  trap clear_scratch EXIT
  mkdir "$scratch/models"
  ln -s "$VOX_TEST_MODELS"/{en_US-ljspeech-medium.onnx{,.json},whisper-base.en,whisper-tiny} "$scratch/models"
  mkdir "$scratch/models/silero"
  ln -s "$VOX_TEST_SILERO" "$scratch/models/silero"
  # Nothing is there, so nothing is downloaded.
  hub=http://127.0.0.1:$(free_port)
}

clear_scratch() {
  local status=$? last
  [ "$status" -eq 0 ] || find "$scratch" -name vox.log -exec tail -v -n 30 {} + >&2
  for last in "${last_steps[@]}"; do "$last" || true; done
  [ ${#started[@]} -eq 0 ] || kill "${started[@]}" 2>/dev/null || true
  wait 2>/dev/null
  rm -rf "$scratch"
}

# start PROGRAM ARGUMENT...: in the background, with $! as its id.
start() {
  "$@" &
  started+=($!)
}

free_port() {
  python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# until_true WHAT COMMAND...
until_true() {
  local deadline=$((SECONDS + 120))
  until "${@:2}" >/dev/null 2>&1; do
    [ "$SECONDS" -lt "$deadline" ] || fail "Waited in vain for $1."
    sleep 0.2
  done
}

# prints WORDS COMMAND...: whether the command works and prints these words, in any case.
prints() {
  local printed
  printed=$("${@:2}") || { echo "$printed" >&2; return 1; }
  grep -qiF -- "$1" <<<"$printed" || { echo "Expected \"$1\" in: $printed" >&2; return 1; }
}

passed() { echo "ok: $1"; }

# speaks_and_recognizes VOX: that command makes speech, and finds the words in it and in a person's.
speaks_and_recognizes() {
  "$1" say --strict --out "$scratch/said.wav" "$sentence"
  prints "has finished" "$1" transcribe "$scratch/said.wav"
  prints "young man" "$1" transcribe "$clip"
}

# Sets $linux_home, the start of a command that has only that home.
make_linux_home() {
  mkdir "$scratch/linux"
  # shellcheck disable=SC2034 # It is for those that source this.
  linux_home=(env -i "HOME=$scratch/linux" "XDG_RUNTIME_DIR=$scratch/linux" PATH=/usr/bin:/bin
    "VOX_MODELS_DIR=$scratch/models" "HF_ENDPOINT=$hub" AWS_EC2_METADATA_DISABLED=true
    "DBUS_SYSTEM_BUS_ADDRESS=unix:path=$scratch/no-bus")
}
