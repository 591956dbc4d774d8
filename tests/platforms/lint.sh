# shellcheck shell=bash
# Sourced by .ci/run: clippy for the systems that CI does not run on.

# shellcheck source=tests/platforms/toolchain.sh
source tests/platforms/toolchain.sh

need_windows_compiler
for system in aarch64-apple-darwin x86_64-pc-windows-gnu; do
  cross "$system" clippy --workspace --all-targets --locked -- -D warnings
done
