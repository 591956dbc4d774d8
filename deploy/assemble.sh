#!/usr/bin/env bash
# Makes a release of a folder of packages: adds the installers, the Homebrew formula and SHA256SUMS.
#   deploy/assemble.sh FOLDER
set -euo pipefail
# shellcheck source=deploy/install.sh
source "$(dirname "$0")/install.sh"

[ $# -eq 1 ] || fail "Usage: assemble.sh FOLDER"
address=$(repository)
version=$(manifest_value version)
# It is written into three languages, so it may hold nothing that one of them would need quoted.
[[ $address =~ ^https?://[A-Za-z0-9._:/-]+$ ]] || fail "Set \`repository\` in Cargo.toml to the project's address."
cd "$1"

sed "s|^published_repository=\$|published_repository=$address|" "$checkout/deploy/install.sh" >install.sh
chmod +x install.sh
sed "s|\(PublishedRepository = \)''|\1'$address'|" "$checkout/deploy/install.ps1" >install.ps1

# formula_for SYSTEM PROCESSOR
formula_for() {
  local archive=vox-$version-$1.tar.gz
  [ -f "$archive" ] || return 0
  cat <<RUBY

  on_$2 do
    url "$address/releases/download/v$version/$archive"
    sha256 "$(sha256 <"$archive" | cut -d' ' -f1)"
  end
RUBY
}

archives=$(formula_for darwin-arm64 arm && formula_for darwin-x86_64 intel)
[ -z "$archives" ] || cat >vox.rb <<RUBY
class Vox < Formula
  desc "Voice and ears of coding agents"
  homepage "$address"
  version "$version"
  license "GPL-3.0-or-later"

  depends_on macos: :sonoma
$archives

  def install
    prefix.install "bin", "share"
  end

  def caveats
    "Run \`vox setup\` to fetch the voice and set up your agents. Vox needs macOS 14.2 or later."
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/voxd --version")
  end
end
RUBY

rm -f SHA256SUMS
sums=$(sha256 -- *)
echo "$sums" >SHA256SUMS
