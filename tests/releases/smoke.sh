#!/usr/bin/env bash
# Installs this system's package as a user would, from a loopback server, and has it speak and recognize.
# The release workflow runs it on each system. On Windows it adds a folder to the user's PATH.
#   tests/releases/smoke.sh FOLDER_OF_PACKAGES [--homebrew]
set -euo pipefail
# shellcheck source=deploy/install.sh
source "$(dirname "$0")/../../deploy/install.sh"

work=$(mktemp -d /tmp/vox-smoke.XXXXXX)
python=python3
if has cygpath; then work=$(cygpath -m "$work") python=python; fi
export VOX_HOME=$work/home CARGO_INSTALL_ROOT=$work/root
vox=$work/root/bin/vox
release=$work/site/releases/download/v$(manifest_value version)
mkdir -p "$release" "$work/site/releases/latest"
cp "${1:?Give a folder of packages.}"/* "$release"

"$python" -u -m http.server 0 --bind 127.0.0.1 --directory "$work/site" >"$work/server.log" &
server=$!
trap 'kill "$server"; "$vox" --quiet daemon stop || true; rm -rf "$work" || true' EXIT
until address=$(grep -Eo 'http://127\.0\.0\.1:[0-9]+' "$work/server.log"); do
  kill -0 "$server"
  sleep 0.1
done
VOX_REPOSITORY=$address "$checkout/deploy/assemble.sh" "$release"
cp -R "$release" "$work/site/releases/latest/download"

if has cygpath; then
  # 5.1, which is the one that every Windows has.
  powershell -NoProfile -Command "& ([scriptblock]::Create((irm $address/releases/latest/download/install.ps1))) -NoPlugin"
else
  curl -fsSL "$address/releases/latest/download/install.sh" | bash -s -- --no-plugin
fi

"$vox" say --strict --out "$work/said.wav" "The young man opened the door."
"$vox" models pull
heard=$("$vox" transcribe "$work/said.wav")
[[ $heard = *"young man"* ]] || fail "Vox heard itself say: $heard"
echo "Vox spoke, and heard: $heard"

if [ "${2:-}" = --homebrew ]; then
  brew tap-new --no-git smoke/vox
  cp "$release/vox.rb" "$(brew --repository smoke/vox)/Formula"
  brew install smoke/vox/vox
  brew test smoke/vox/vox
fi
