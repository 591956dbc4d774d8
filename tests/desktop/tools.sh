# shellcheck shell=bash
# An X server with no screen, a program to type into, a user's fingers and a clipboard.

if [ "$(uname -s)" = Linux ]; then
  has Xvfb || need_packages xvfb
  need_packages xterm xdotool xclip
fi
