# shellcheck shell=bash
# A clock that one process sees jump, and a small disk in a namespace, which needs root or user namespaces.

if [ "$(uname -s)" = Linux ]; then
  need_packages faketime
  has nsenter || need_packages util-linux
fi
