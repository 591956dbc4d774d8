#!/usr/bin/env bash
# Installs what the system lacks, then vox and voxd, fetches the voice and speaks.
# Then it sets Vox up in the agent hosts that are present, unless given --no-plugin.
# It is safe to run again. Written for bash 3.2, which is what macOS has.
# tests/tools.sh sources this file for its functions.
set -euo pipefail

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
greeting="Vox is installed. This is how your agents will sound."
current_step=

has() { command -v "$1" >/dev/null 2>&1; }
fail() { echo "$*" >&2; exit 1; }

step() {
  current_step=$1
  printf '\n==> %s\n' "$1"
}

name_failed_step() {
  [ $? -eq 0 ] || echo "install.sh: this step failed: $current_step" >&2
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    fail "There is no sudo. Run this as root, then try again: $*"
  fi
}

package_manager() {
  local manager
  for manager in apt-get dnf pacman zypper brew; do
    if has "$manager"; then echo "$manager"; return; fi
  done
}

# The package that gives a program, or the ALSA headers, under a package manager.
package_for() {
  case $1:$2 in
    apt-get:cc) echo build-essential ;;
    *:cc) echo gcc ;;
    dnf:pkg-config) echo pkgconf-pkg-config ;;
    pacman:pkg-config) echo pkgconf ;;
    apt-get:alsa) echo libasound2-dev ;;
    dnf:alsa) echo alsa-lib-devel ;;
    zypper:alsa) echo alsa-devel ;;
    *:alsa) echo alsa-lib ;;
    pacman:parec) echo libpulse ;;
    brew:parec) echo pulseaudio ;;
    *:parec) echo pulseaudio-utils ;;
    dnf:shellcheck | zypper:shellcheck) echo ShellCheck ;;
    dnf:dpkg-shlibdeps | apt-get:dpkg-shlibdeps) echo dpkg-dev ;;
    *:dpkg-shlibdeps) echo dpkg ;;
    *:man) echo man-db ;;
    dnf:ffmpeg) echo ffmpeg-free ;;
    *) echo "$2" ;;
  esac
}

is_present() {
  case $1 in
    alsa) pkg-config --exists alsa 2>/dev/null ;;
    ca-certificates) [ -s /etc/ssl/certs/ca-certificates.crt ] || [ -s /etc/ssl/ca-bundle.pem ] || [ -d /etc/pki/tls ] ;;
    *) has "$1" ;;
  esac
}

# Installs those of the named programs that are missing. With none missing it needs no root.
need_packages() {
  local manager wanted packages=()
  manager=$(package_manager)
  for wanted in "$@"; do
    is_present "$wanted" || packages+=("$(package_for "$manager" "$wanted")")
  done
  [ ${#packages[@]} -gt 0 ] || return 0
  case $manager in
    apt-get)
      # One dead source fails the update, though the others may have all that is needed.
      as_root apt-get update -q || true
      as_root env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "${packages[@]}"
      ;;
    dnf) as_root dnf install -y "${packages[@]}" ;;
    pacman) as_root pacman -S --needed --noconfirm "${packages[@]}" ;;
    zypper) as_root zypper --non-interactive install "${packages[@]}" ;;
    brew) brew install "${packages[@]}" ;;
    *) fail "No known package manager is here. Install these, then try again: ${packages[*]}" ;;
  esac
}

need_system() {
  if [ "$(uname -s)" != Darwin ]; then
    need_packages cc pkg-config alsa espeak-ng ca-certificates
  elif ! xcode-select -p >/dev/null 2>&1; then
    # The compiler is all that macOS can lack: its own `say` is the stand-in voice.
    xcode-select --install
    fail "Finish installing the command line tools in the window that opened, then try again."
  fi
}

rust_is_recent() {
  local least found
  least=$(sed -n 's/^rust-version = "1\.\([0-9]*\).*/\1/p' "$checkout/Cargo.toml")
  found=$(rustc --version 2>/dev/null | sed -n 's/^rustc 1\.\([0-9]*\).*/\1/p')
  has cargo && [ "${found:-0}" -ge "$least" ]
}

# The user's default toolchain and shell profile are left as they are.
need_rust() {
  rust_is_recent && return
  PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
  rust_is_recent && return
  if has rustup; then
    rustup toolchain install stable --profile minimal --no-self-update
  else
    need_packages curl
    curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal --no-modify-path
  fi
  export RUSTUP_TOOLCHAIN=stable
  hash -r
  rust_is_recent || fail "Rust is still older than the rust-version in Cargo.toml."
}

speak() {
  local vox=$1 said wav
  if said=$("$vox" --json say --once 0 "$greeting"); then
    echo "You should have heard: $greeting"
    return
  fi
  case $said in
    *'"reason":"NO_SPEAKER"'*)
      wav=${VOX_HOME:-$HOME/.punt-labs/vox}/hello.wav
      echo "This machine has no speaker, so the sentence goes to a file. \`vox doctor\` says what was tried."
      "$vox" say --out "$wav" "$greeting"
      echo "To hear this machine on a laptop, install Vox there too and run \`vox link HOST\` on it."
      ;;
    *) fail "$said" ;;
  esac
}

main() {
  local users_path=$PATH root=${CARGO_INSTALL_ROOT:-${CARGO_HOME:-$HOME/.cargo}}
  case ${*:-} in
    "" | --no-plugin) ;;
    *) echo "Usage: install.sh [--no-plugin]" >&2; exit 2 ;;
  esac
  trap name_failed_step EXIT

  step "Install system packages"
  need_system
  step "Install Rust"
  need_rust
  step "Build and install vox and voxd"
  mkdir -p "$root"
  root=$(cd "$root" && pwd)
  # --force, as another checkout may have installed them before.
  cargo install --locked --force --path "$checkout" --root "$root" \
    --target-dir "${CARGO_TARGET_DIR:-$checkout/target}"
  step "Fetch the voice"
  # Not every default: the far larger recognition model is fetched when it is first needed.
  "$root/bin/vox" models pull ljspeech
  step "Speak"
  speak "$root/bin/vox"
  if [ "${1:-}" != --no-plugin ]; then
    step "Set Vox up in your agents"
    "$root/bin/vox" install
  fi

  printf "\nVox is installed in %s. Run \`vox enable\` in a repo to hear its agents.\n" "$root/bin"
  case :$users_path: in
    *":$root/bin:"*) ;;
    *) echo "That folder is not on your PATH. Add this to your shell's profile: export PATH=\"$root/bin:\$PATH\"" ;;
  esac
}

if [ "${BASH_SOURCE[0]}" = "$0" ]; then main "$@"; fi
