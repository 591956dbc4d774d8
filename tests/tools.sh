# shellcheck shell=bash
# Sourced by the scripts that test, lint and measure: installs their tools, once.
# Whatever is not a system package goes in $VOX_TEST_CACHE.

# shellcheck source=deploy/install.sh
source "$(dirname "${BASH_SOURCE[0]}")/../deploy/install.sh"
cd "$checkout" || exit

cache=${VOX_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vox-tests}
mkdir -p "$cache/bin"
PATH=$cache/bin:$PATH

# need_tool PROGRAM PACKAGE VERSION: keeps one that is on PATH, or else installs this version.
need_tool() {
  local program=$1 package=$2 version=$3 conda
  local prefix=$cache/$package-$version
  # Run it, as a version manager's shim can be on PATH with nothing behind it.
  if "$program" --version >/dev/null 2>&1; then return; fi
  for conda in micromamba mamba conda; do
    has "$conda" || continue
    rm -rf "$prefix"
    "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$package=$version"
    ln -sf "$prefix/bin/$program" "$cache/bin/$program"
    hash -r
    return
  done
  has brew || fail "Install $package $version, or micromamba so that this script can, then try again."
  if [ "$package" = python ]; then brew install "python@$version"; else brew install "$package"; fi
}

# need_python VARIABLE NAME REQUIREMENT...: exports VARIABLE, a Python that has just these packages.
need_python() {
  local variable=$1 folder=$cache/python-$2
  shift 2
  export "$variable=$folder/bin/python"
  [ "$(cat "$folder/installed" 2>/dev/null)" != "$*" ] || return 0
  need_tool python3.13 python 3.13
  python3.13 -m venv --clear "$folder"
  "$folder/bin/python" -m pip install --quiet "$@"
  echo "$*" >"$folder/installed"
}

# need_npm FOLDER PACKAGE@VERSION...: installs these once, running none of their scripts.
need_npm() {
  local prefix=$1
  shift
  [ "$(cat "$prefix/installed" 2>/dev/null)" != "$*" ] || return 0
  need_tool npm nodejs 22
  rm -rf "$prefix"
  npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --loglevel error "$@"
  echo "$*" >"$prefix/installed"
}

# What the rig needs: a build of Vox, and a sound server to play to.
need_rig() {
  need_system
  need_rust
  need_packages git espeak-ng
  [ "$(uname -s)" != Linux ] || need_packages pulseaudio parec
  # Filters for the sound server, which give the echo a room.
  [ "$(uname -s)" != Linux ] || [ -f /usr/lib/ladspa/cmt.so ] || need_packages cmt
}

# need_models [CARGO_FLAGS]: exports VOX_TEST_MODELS, a folder that Vox itself has filled.
need_models() {
  export VOX_TEST_MODELS=${VOX_TEST_MODELS:-$cache/models}
  local file
  for file in "$VOX_TEST_MODELS"/en_US-{ljspeech,john}-medium.onnx{,.json} \
    "$VOX_TEST_MODELS"/whisper-{base.en,tiny}/{model.safetensors,tokenizer.json,generation_config.json}; do
    [ -f "$file" ] || { pull_models "$@"; return; }
  done
}

# It is 2.5 GB, so the tests go without it. Call need_models first.
need_parakeet() {
  [ -d "$VOX_TEST_MODELS/parakeet-tdt-0.6b-v3" ] || models=parakeet-tdt-0.6b-v3 pull_models "$@"
}

pull_models() {
  local scratch name status=0 passed=("PATH=$PATH" "VOX_MODELS_DIR=$VOX_TEST_MODELS")
  # With the same targets as the run that follows, so that nothing is built twice.
  cargo build --locked "$@"
  for name in SSL_CERT_FILE SSL_CERT_DIR {HTTP,HTTPS,ALL,NO}_PROXY {http,https,all,no}_proxy; do
    [ -z "${!name:-}" ] || passed+=("$name=${!name}")
  done
  local vox=${CARGO_TARGET_DIR:-target}/debug/vox
  [ "${1:-}" != --release ] || vox=${CARGO_TARGET_DIR:-target}/release/vox
  scratch=$(mktemp -d /tmp/vox-pull.XXXXXX)
  # shellcheck disable=SC2086 # It is a list of names.
  env -i "HOME=$scratch" "${passed[@]}" "$vox" models pull ${models:-ljspeech john whisper-base.en whisper-tiny} || status=$?
  env -i "HOME=$scratch" "$vox" --quiet daemon stop
  rm -rf "$scratch"
  return "$status"
}
