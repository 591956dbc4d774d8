#!/usr/bin/env bash
# Packs the last commit with every crate that it uses, which is the source that the GPL asks for.
#   deploy/source.sh OUT_FOLDER
set -euo pipefail
# shellcheck source=deploy/install.sh
source "$(dirname "$0")/install.sh"

[ $# -eq 1 ] || fail "Usage: source.sh OUT_FOLDER"
mkdir -p "$1"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

name=vox-$(manifest_value version)-source
git -C "$checkout" archive --prefix "$name/" HEAD | tar -C "$work" -xf -
mkdir -p "$work/$name/.cargo"
# It prints the settings with which cargo then builds from those copies.
(cd "$work/$name" && cargo vendor --locked --respect-source-config vendor) >"$work/settings"
cat "$work/settings" >>"$work/$name/.cargo/config.toml"
tar -C "$work" -czf "$1/$name.tar.gz" "$name"
echo "$1/$name.tar.gz"
