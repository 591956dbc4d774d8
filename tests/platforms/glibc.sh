# shellcheck shell=bash
# Linux with glibc 2.28, the oldest that a release is for.

target=x86_64-unknown-linux-gnu
oldest=2.28
alsa=${cache:?}/alsa-1.1.5
sysroot=${cross_rust:?}/x86_64-conda-linux-gnu/sysroot

need_cross_rust
need_packages patchelf
# The system's ALSA would bring the system's glibc with it.
need_conda "$alsa" --no-deps alsa-lib=1.1.5
PKG_CONFIG_LIBDIR=$alsa/lib/pkgconfig CC_x86_64_unknown_linux_gnu=x86_64-conda-linux-gnu-gcc \
  CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=x86_64-conda-linux-gnu-gcc \
  PATH=$cross_rust/bin:$PATH cargo build --locked --target "$target" --target-dir "${cross_target:?}/glibc"

for program in vox voxd; do
  cp "$cross_target/glibc/$target/debug/$program" "${scratch:?}"
  needed=$(objdump -T "$scratch/$program" | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1)
  printf '%s\n' "$needed" "$oldest" | sort -V -C || fail "$program needs glibc $needed."
  # From here on it is loaded by that glibc, and by no later one.
  patchelf --set-interpreter "$sysroot/lib64/ld-linux-x86-64.so.2" "$scratch/$program"
  patchelf --force-rpath --set-rpath "$sysroot/lib64:$alsa/lib:$cross_rust/lib" "$scratch/$program"
  passed "$program needs glibc $needed"
done

make_linux_home
old_vox() { "${linux_home[@]:?}" "$scratch/vox" "$@"; }
start "${linux_home[@]}" "$scratch/voxd"
until_true "the daemon" test -S "$scratch/linux/.punt-labs/vox/run/launcher.sock"
grep -q "/libc-$oldest.so" "/proc/$!/maps" || fail "voxd is not running on glibc $oldest."
speaks_and_recognizes old_vox
passed "it speaks into a file, and transcribes, on glibc $oldest"
