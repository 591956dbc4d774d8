#!/usr/bin/env bash
# Installs vox and voxd from the latest release, or builds them where there is none for this system.
# Then it runs `vox setup`. It is safe to run again, from a checkout or piped to bash.
# Written for bash 3.2, which is what macOS has. Other scripts source this file for its functions.
set -euo pipefail

# deploy/assemble.sh fills this in, in the copy that a release has.
published_repository=

# Empty when this is piped to bash.
installer=${BASH_SOURCE[0]:-}
checkout=
if [ -n "$installer" ] && [ -z "$published_repository" ] && [ -f "$(dirname "$installer")/../Cargo.toml" ]; then
  checkout=$(cd "$(dirname "$installer")/.." && pwd)
fi
current_step=
staging=

has() { command -v "$1" >/dev/null 2>&1; }
fail() { echo "$*" >&2; exit 1; }

step() {
  current_step=$1
  printf '\n==> %s\n' "$1"
}

clean_up() {
  [ $? -eq 0 ] || echo "install.sh: this step failed: $current_step" >&2
  [ -z "$staging" ] || rm -rf "$staging"
}

# One of the workspace's values in Cargo.toml.
manifest_value() { sed -n "s/^$1 = \"\(.*\)\".*/\1/p" "$checkout/Cargo.toml"; }

# Prints nothing while the project has no address.
repository() {
  local address=${VOX_REPOSITORY:-$published_repository}
  [ -n "$address" ] || [ -z "$checkout" ] || address=$(manifest_value repository)
  echo "${address%/}"
}

# As it is in the name of an archive.
this_system() {
  local machine
  machine=$(uname -m)
  # Under Rosetta, uname says x86_64.
  if [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then machine=arm64; fi
  echo "$(uname -s | tr '[:upper:]' '[:lower:]')-$machine"
}

sha256() { if has sha256sum; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }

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
    apt-get:libasound) if apt-cache show libasound2t64 >/dev/null 2>&1; then echo libasound2t64; else echo libasound2; fi ;;
    zypper:libasound) echo libasound2 ;;
    *:alsa | *:libasound) echo alsa-lib ;;
    pacman:parec) echo libpulse ;;
    brew:parec) echo pulseaudio ;;
    *:parec) echo pulseaudio-utils ;;
    dnf:shellcheck | zypper:shellcheck) echo ShellCheck ;;
    *:dpkg-deb) echo dpkg ;;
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
  local manager wanted missing=() packages=()
  for wanted in "$@"; do
    is_present "$wanted" || missing+=("$wanted")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  manager=$(package_manager)
  # One dead source fails the update, though the others may have all that is needed.
  if [ "$manager" = apt-get ]; then as_root apt-get update -q || true; fi
  for wanted in "${missing[@]}"; do
    packages+=("$(package_for "$manager" "$wanted")")
  done
  case $manager in
    apt-get) as_root env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "${packages[@]}" ;;
    dnf) as_root dnf install -y "${packages[@]}" ;;
    pacman) as_root pacman -S --needed --noconfirm "${packages[@]}" ;;
    zypper) as_root zypper --non-interactive install "${packages[@]}" ;;
    brew) brew install "${packages[@]}" ;;
    *) fail "No known package manager is here. Install these, then try again: ${packages[*]}" ;;
  esac
}

check_system() {
  local version
  case $(uname -s) in
    MINGW* | MSYS* | CYGWIN*) fail "On Windows, run install.ps1 in PowerShell." ;;
    Darwin)
      version=$(sw_vers -productVersion)
      # cpal calls parts of Core Audio that came with it.
      echo "$version" | awk -F. '{ exit !($1 > 14 || ($1 == 14 && $2 >= 2)) }' ||
        fail "Vox needs macOS 14.2 or later, and this is $version."
      ;;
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
  least=$(manifest_value rust-version | cut -d. -f2)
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

# Cargo's folder, unless only ~/.local/bin is on the PATH.
install_root() {
  local cargo=${CARGO_HOME:-$HOME/.cargo}
  case :$PATH: in
    *":$cargo/bin:"*) ;;
    *":$HOME/.local/bin:"*) [ -e "$cargo/bin/vox" ] || cargo=$HOME/.local ;;
  esac
  echo "${CARGO_INSTALL_ROOT:-$cargo}"
}

download() { curl --fail --location --proto-redir '=https' --connect-timeout 20 --retry 2 "$@"; }

find_release() {
  need_packages curl
  download --silent --show-error --output "$staging/SHA256SUMS" "$(repository)/releases/latest/download/SHA256SUMS" ||
    rm -f "$staging/SHA256SUMS"
}

# archive_for SYSTEM: the name of the release's archive, or nothing. The system may be `source`.
archive_for() {
  [ -f "$staging/SHA256SUMS" ] || return 0
  sed -n "s/^[0-9a-f]\{64\} [ *]\(vox-[0-9][0-9A-Za-z.+-]*-$1\.tar\.gz\)\$/\1/p" "$staging/SHA256SUMS" | sed -n 1p
}

# unpack SYSTEM: downloads and checks its archive, and unpacks it in $staging/SYSTEM.
unpack() {
  local name version wanted found
  name=$(archive_for "$1")
  version=${name#vox-}
  # By its version, as a new release may have become the latest meanwhile.
  download --progress-bar --output "$staging/$name" "$(repository)/releases/download/v${version%"-$1.tar.gz"}/$name"
  wanted=$(grep -F "$name" "$staging/SHA256SUMS" | sed -n 1p)
  found=$(sha256 - <"$staging/$name")
  [ "${found%% *}" = "${wanted%% *}" ] ||
    fail "$name does not have the SHA-256 that the release lists, so nothing was installed. Try again, and check any proxy."
  mkdir "$staging/$1"
  # With today's date, by which vox knows that a running daemon is older.
  tar -C "$staging/$1" --strip-components=1 --no-same-owner -xmzf "$staging/$name"
}

# take_release ROOT: sets is_installed, unless the release has nothing that runs here.
take_release() {
  local system programs
  system=$(this_system)
  programs=$staging/$system/bin
  if [ -z "$(archive_for "$system")" ]; then
    echo "There is no release for $system."
    return
  fi
  step "Download $(archive_for "$system")"
  unpack "$system"
  case $("$programs/vox" --version >/dev/null 2>&1 && "$programs/voxd" --version 2>&1) in
    *libasound*) need_packages libasound ;;
  esac
  if ! "$programs/vox" --version || ! "$programs/voxd" --version; then
    echo "The release does not run on this system."
    return
  fi
  # A move, as a program that is running cannot be written to.
  mv -f "$programs/voxd" "$programs/vox" "$1/bin"
  is_installed=y
}

# build ROOT
build() {
  if [ -z "$checkout" ]; then
    [ -n "$(archive_for source)" ] ||
      fail "There is no source to build, either. Check the network, or run deploy/install.sh in a checkout."
    step "Download $(archive_for source)"
    unpack source
    checkout=$staging/source
  fi
  step "Install system packages"
  need_system
  step "Install Rust"
  need_rust
  step "Build vox and voxd"
  # --force, as a release or another checkout may have installed them before.
  cargo install --locked --force --path "$checkout" --root "$1" --target-dir "${CARGO_TARGET_DIR:-$checkout/target}"
}

set_up() {
  # When this script is piped to bash, it takes the keyboard's place on stdin.
  if [ -z "$installer" ] && [ -t 2 ] && (: </dev/tty) 2>/dev/null; then
    "$@" </dev/tty
  else
    "$@"
  fi
}

main() {
  local users_path=$PATH root word setup=(setup) must_build='' is_installed=''
  for word in "$@"; do
    case $word in
      --build) must_build=y ;;
      --no-plugin) setup=(setup --no-plugin) ;;
      *) echo "Usage: install.sh [--build] [--no-plugin]" >&2; exit 2 ;;
    esac
  done
  trap clean_up EXIT

  step "Check this system"
  check_system
  root=$(install_root)
  mkdir -p "$root/bin"
  root=$(cd "$root" && pwd)
  # Here, as /tmp may be another disk, or one from which nothing may run.
  staging=$(mktemp -d "$root/.vox-install.XXXXXX")
  if [ -n "$(repository)" ] && [ -z "${must_build:+$checkout}" ]; then
    step "Look for a release at $(repository)"
    find_release
    [ -n "$must_build" ] || take_release "$root"
  fi
  [ -n "$is_installed" ] || build "$root"

  printf '\nVox is installed in %s.\n' "$root/bin"
  case :$users_path: in
    *":$root/bin:"*) ;;
    *) echo "That folder is not on your PATH. Add this to your shell's profile: export PATH=\"$root/bin:\$PATH\"" ;;
  esac
  step "vox setup"
  PATH=$users_path set_up "$root/bin/vox" "${setup[@]}"
}

if [ "${BASH_SOURCE[0]:-$0}" = "$0" ]; then main "$@"; fi
