# shellcheck shell=bash
# Linux on arm64, under qemu.

target=aarch64-unknown-linux-gnu
alsa=${cache:?}/alsa-arm64
libraries=$alsa/usr/lib/aarch64-linux-gnu

# With package lists of its own, so that the system gains no architecture.
need_arm_alsa() {
  [ ! -f "$alsa/installed" ] || return 0
  rm -rf "$alsa"
  mkdir -p "$alsa/lists/partial"
  local package apt=(apt-get -q -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State::Lists=$alsa/lists" -o "Dir::Cache=$alsa" -o Dir::State::Status=/dev/null)
  "${apt[@]}" update || true
  package=$(dpkg-query -W -f '${Depends}' libasound2-dev | cut -d' ' -f1)
  (cd "$alsa" && "${apt[@]}" download libasound2-dev "$package")
  for package in "$alsa"/*.deb; do dpkg -x "$package" "$alsa"; done
  rm -rf "$alsa/lists"
  touch "$alsa/installed"
}

need_cross_rust
need_debian gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user-static
need_arm_alsa
CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
  PKG_CONFIG_ALLOW_CROSS=1 PKG_CONFIG_SYSROOT_DIR=$alsa PKG_CONFIG_LIBDIR=$libraries/pkgconfig \
  cross "$target" build --locked

make_linux_home
programs=${cross_target:?}/$target/debug
qemu=("${linux_home[@]:?}" qemu-aarch64-static -cpu cortex-a72 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$libraries")
arm_vox() { "${qemu[@]}" "$programs/vox" "$@"; }

arm_vox config set --user listen.model whisper-tiny
# By hand, as a program under qemu cannot start another.
start "${qemu[@]}" "$programs/voxd"
until_true "the daemon" test -S "${scratch:?}/linux/.punt-labs/vox/run/launcher.sock"
speaks_and_recognizes arm_vox
passed "arm64 speaks into a file, and transcribes"
