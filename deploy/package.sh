#!/usr/bin/env bash
# Builds Vox for release, and packs it as a tarball and, where there is dpkg, as a .deb.
# Programs for Windows, which have to be built already, are packed as a zip.
#   deploy/package.sh [OUT_FOLDER [FOLDER_OF_PROGRAMS_ALREADY_BUILT]]
set -euo pipefail
# shellcheck source=deploy/install.sh
source "$(dirname "$0")/install.sh"

target=${CARGO_TARGET_DIR:-$checkout/target}
out=${1:-$target/packages}
programs=${2:-}
gpl=${GPL_TEXT:-/usr/share/common-licenses/GPL-3}
if [ -z "$programs" ]; then
  need_system
  need_rust
  cargo build --release --locked --manifest-path "$checkout/Cargo.toml" --target-dir "$target"
  programs=$target/release
fi

umask 022
mkdir -p "$out"
out=$(cd "$out" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The builder's own settings and keys have no part in what is packed.
run() { env -i "HOME=$work/home" "$programs/$1" "${@:2}"; }

# crate_notices [CARGO_FLAGS]: each crate that is linked in, with its licence and the notices that it came with.
crate_notices() {
  local name version licence file
  cargo tree --locked --manifest-path "$checkout/Cargo.toml" --edges normal,no-proc-macro --prefix none --format '{p} {l}' "$@" |
    grep -v '^vox' | sed 's/ (\*)$//' | sort -u | while read -r name version licence; do
    printf '\n======== %s %s: %s\n\n' "$name" "$version" "$licence"
    for file in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$name-${version#v}"/{LICEN[CS]E,COPYING,NOTICE}*; do
      [ ! -f "$file" ] || cat "$file"
    done
  done
}

copy_docs() {
  mkdir -p "$1"
  cp -R "$checkout"/{README.md,CHANGELOG.md,LICENSE-MIT,LICENSE-APACHE,docs} "$1"
  cp "$checkout/deploy/copyright" "$work/crates.txt.gz" "$1"
  if [ -f "$gpl" ]; then cp "$gpl" "$1/GPL-3"; else echo "Set GPL_TEXT to a copy of the GPL-3 before you pass this on." >&2; fi
}

# lay_out FOLDER PREFIX: fills FOLDER with what belongs under PREFIX.
lay_out() {
  local to=$1 prefix=$2 unit
  local docs=$to/share/doc/vox shells=$to/share
  mkdir -p "$to/bin" "$to/share/man/man1" \
    "$shells"/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
  install -s -m 755 "$programs/vox" "$programs/voxd" "$to/bin"
  # The linker's own signature does not cover the Info.plist that asks for the microphone.
  if [ "$(uname -s)" = Darwin ]; then codesign --force --sign - "$to"/bin/*; fi
  run vox completions bash >"$shells/bash-completion/completions/vox"
  run vox completions zsh >"$shells/zsh/site-functions/_vox"
  run vox completions fish >"$shells/fish/vendor_completions.d/vox.fish"
  run vox --quiet man-pages "$to/share/man/man1"
  run voxd --man-page >"$to/share/man/man1/voxd.1"
  gzip -9n "$to"/share/man/man1/*.1
  copy_docs "$docs"
  if [ "$(uname -s)" = Darwin ]; then
    cp -R "$checkout/deploy/launchd" "$docs"
  else
    mkdir -p "$to/lib/systemd/user"
    for unit in "$checkout"/deploy/systemd/*.service; do
      sed "s|/usr/local|$prefix|" "$unit" >"$to/lib/systemd/user/${unit##*/}"
    done
  fi
  chmod -R u=rwX,go=rX "$to"
}

pack_tarball() {
  local name owner=(--owner=0 --group=0)
  name=vox-$version-$(this_system)
  [ "$(uname -s)" != Darwin ] || owner=(--uid 0 --gid 0)
  lay_out "$work/$name" /usr/local
  tar -C "$work" "${owner[@]}" --numeric-owner -czf "$out/$name.tar.gz" "$name"
  echo "$out/$name.tar.gz"
}

pack_zip() {
  local name=vox-$version-windows-x86_64
  mkdir -p "$work/$name/bin"
  cp "$programs"/{vox,voxd}.exe "$work/$name/bin"
  copy_docs "$work/$name/share/doc/vox"
  rm -f "$out/$name.zip"
  # Git for Windows has no zip.
  (cd "$work" && if has zip; then zip -qr "$out/$name.zip" "$name"; else 7z a "$out/$name.zip" "$name" >/dev/null; fi)
  echo "$out/$name.zip"
}

pack_deb() {
  local root=$work/debian/vox architecture glibc
  architecture=$(dpkg --print-architecture)
  lay_out "$root/usr" /usr
  # Debian's zsh looks here for what packages bring.
  mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
  mkdir "$root/DEBIAN"
  # dpkg-shlibdeps would ask for this machine's libraries, which are newer than a release needs.
  glibc=$(objdump -p "$root"/usr/bin/* | sed -n 's/.* GLIBC_\([0-9.]*\)$/\1/p' | sort -V | tail -n 1)
  cat >"$root/DEBIAN/control" <<CONTROL
Package: vox
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-Vox maintainers} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: libc6 (>= $glibc), libgcc-s1 | libgcc1, libasound2t64 | libasound2, ca-certificates
Recommends: espeak-ng
Suggests: git, openssh-client, tmux, wl-clipboard, wtype
Section: sound
Priority: optional
Description: voice and ears of coding agents
 Vox says which agent needs you and what for, takes your spoken answer,
 plays music and shows, holds calls about the code, and starts and steers agents.
CONTROL
  dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "$out/vox_${version}_$architecture.deb" >/dev/null
  echo "$out/vox_${version}_$architecture.deb"
}

version=$(manifest_value version)
if [ -f "$programs/vox.exe" ]; then
  crate_notices --target x86_64-pc-windows-msvc | gzip -9n >"$work/crates.txt.gz"
  pack_zip
  exit
fi
[ "$(run vox --version)" = "vox $version" ] || fail "The programs in $programs are not of version $version."
crate_notices | gzip -9n >"$work/crates.txt.gz"
pack_tarball
if [ "$(uname -s)" = Linux ] && has dpkg-deb; then pack_deb; fi
