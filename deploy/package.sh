#!/usr/bin/env bash
# Builds Vox for release, and packs it as a tarball and, where there is dpkg, as a .deb.
#   deploy/package.sh [OUT_FOLDER [FOLDER_OF_PROGRAMS_ALREADY_BUILT]]
set -euo pipefail
# shellcheck source=deploy/install.sh
source "$(dirname "$0")/install.sh"

target=${CARGO_TARGET_DIR:-$checkout/target}
out=${1:-$target/packages}
programs=${2:-}
if [ -z "$programs" ]; then
  need_system
  need_rust
  cargo build --release --locked --manifest-path "$checkout/Cargo.toml" --target-dir "$target"
  programs=$target/release
fi

umask 022
mkdir -p "$out"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The builder's own settings and keys have no part in what is packed.
run() { env -i "HOME=$work/home" "$programs/$1" "${@:2}"; }

# Each crate that is linked in, with its licence and the notices that it came with.
crate_notices() {
  local name version licence file
  cargo tree --locked --manifest-path "$checkout/Cargo.toml" --edges normal,no-proc-macro --prefix none --format '{p} {l}' |
    grep -v '^vox' | sed 's/ (\*)$//' | sort -u | while read -r name version licence; do
    printf '\n======== %s %s: %s\n\n' "$name" "$version" "$licence"
    for file in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$name-${version#v}"/{LICEN[CS]E,COPYING,NOTICE}*; do
      [ ! -f "$file" ] || cat "$file"
    done
  done
}

# lay_out FOLDER PREFIX: fills FOLDER with what belongs under PREFIX.
lay_out() {
  local to=$1 prefix=$2 unit
  local docs=$to/share/doc/vox shells=$to/share
  mkdir -p "$to/bin" "$to/share/man/man1" "$docs" \
    "$shells"/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
  install -s -m 755 "$programs/vox" "$programs/voxd" "$to/bin"
  run vox completions bash >"$shells/bash-completion/completions/vox"
  run vox completions zsh >"$shells/zsh/site-functions/_vox"
  run vox completions fish >"$shells/fish/vendor_completions.d/vox.fish"
  run vox --quiet man-pages "$to/share/man/man1"
  run voxd --man-page >"$to/share/man/man1/voxd.1"
  gzip -9n "$to"/share/man/man1/*.1
  cp -R "$checkout"/{README.md,CHANGELOG.md,LICENSE-MIT,LICENSE-APACHE,docs} "$docs"
  cp "$checkout/deploy/copyright" "$work/crates.txt.gz" "$docs"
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
  name=vox-$version-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)
  [ "$(uname -s)" != Darwin ] || owner=(--uid 0 --gid 0)
  lay_out "$work/$name" /usr/local
  tar -C "$work" "${owner[@]}" --numeric-owner -czf "$out/$name.tar.gz" "$name"
  echo "$out/$name.tar.gz"
}

pack_deb() {
  local root=$work/debian/vox architecture libraries
  architecture=$(dpkg --print-architecture)
  lay_out "$root/usr" /usr
  # Debian's zsh looks here for what packages bring.
  mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
  mkdir "$root/DEBIAN"
  # dpkg-shlibdeps runs only in what looks like a source package.
  touch "$work/debian/control"
  libraries=$(cd "$work" && dpkg-shlibdeps -O "$root"/usr/bin/*)
  cat >"$root/DEBIAN/control" <<CONTROL
Package: vox
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-Vox maintainers} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${libraries#*=}, ca-certificates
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

version=$(run vox --version)
version=${version#vox }
crate_notices | gzip -9n >"$work/crates.txt.gz"
pack_tarball
if has dpkg-shlibdeps; then pack_deb; fi
