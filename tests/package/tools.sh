# shellcheck shell=bash
# The tests unpack a .deb, read a man page from it, and run both installers and the Homebrew formula.

need_powershell() {
  local version=7.6.6
  export POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
  need_tool pwsh powershell "$version"
  # conda-forge's bin/pwsh is a script that does not work through a link.
  [ ! -L "${cache:?}/bin/pwsh" ] || ln -sf "$cache/powershell-$version/powershell/pwsh" "$cache/bin/pwsh"
}

if [ "$(uname -s)" = Linux ]; then
  need_packages dpkg-deb man curl zip ruby
  need_powershell
fi
