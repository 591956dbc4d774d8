# shellcheck shell=bash
# The sound server of most Linux desktops, and the program that joins its streams to its devices.

[ "$(uname -s)" != Linux ] || need_packages pipewire wireplumber
