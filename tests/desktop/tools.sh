# shellcheck shell=bash disable=SC2154 # tests/tools.sh sets $cache.
# A desktop with no screen: X11, a window manager, a terminal, a user's fingers, a clipboard, a
# notification server and a music player. And the server that a phone would follow.

if [ "$(uname -s)" = Linux ]; then
  has Xvfb || need_packages xvfb
  has dbus-daemon || need_packages dbus
  has gsettings || need_packages libglib2.0-bin
  [ -f /usr/share/glib-2.0/schemas/org.gnome.desktop.notifications.gschema.xml ] ||
    need_packages gsettings-desktop-schemas
  [ -e /etc/mpv/scripts/mpris.so ] || need_packages mpv-mpris
  need_packages xterm xdotool xclip openbox dunst mpv curl
  # It has no --version, by which need_tool would know it.
  [ -x "$cache/bin/ntfy" ] || need_tool ntfy ntfy 2.21.0
fi
