# shellcheck shell=bash
# Sourced after tests/tools.sh: builds and lints for other systems, from Debian on x86-64.

# Each target's standard library is built from its source, so one toolchain serves them all.
cross_rust_version=1.95.0
cross_rust=${cache:?}/rust-$cross_rust_version
# Apart from the usual builds, since RUSTC_BOOTSTRAP would have each rebuild the other's.
cross_target=${CARGO_TARGET_DIR:-$checkout/target}/cross

# need_conda FOLDER ARGUMENT...: installs these from conda-forge, once.
need_conda() {
  local prefix=$1 conda
  shift
  [ "$(cat "$prefix/installed" 2>/dev/null)" != "$*" ] || return 0
  for conda in micromamba mamba conda; do
    has "$conda" || continue
    rm -rf "$prefix"
    "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
    echo "$*" >"$prefix/installed"
    return
  done
  fail "Install micromamba, then try again."
}

# need_debian PACKAGE...: for packages that are not named after a program of theirs.
need_debian() {
  local package missing=()
  has apt-get || fail "Other systems are checked from Debian or Ubuntu."
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  as_root apt-get update -q || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "${missing[@]}"
}

need_cross_rust() {
  need_conda "$cross_rust" "rust=$cross_rust_version" "rust-src=$cross_rust_version" sysroot_linux-64=2.28
}

need_windows_compiler() {
  need_cross_rust
  need_debian gcc-mingw-w64-x86-64-win32 nasm
}

# cross TARGET CARGO_COMMAND ARGUMENT...
cross() {
  # Clippy links nothing, so macOS needs no C compiler, and nothing of Apple's.
  PATH=$cross_rust/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR=$cross_target \
    CC_aarch64_apple_darwin=true AR_aarch64_apple_darwin=true \
    cargo "$2" -Zbuild-std --target "$1" "${@:3}"
}
