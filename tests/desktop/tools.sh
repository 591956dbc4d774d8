# shellcheck shell=bash
# An X server with no screen, a program to type into, and the tools that Vox types and copies with.

if [ "$(uname -s)" = Linux ]; then
  has Xvfb || need_packages xvfb
  need_packages xterm xdotool xclip
fi
