# shellcheck shell=bash
# The tests unpack a .deb, and read a man page from it.
need_packages dpkg-shlibdeps man
