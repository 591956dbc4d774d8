# shellcheck shell=bash disable=SC2154 # tests/tools.sh sets $cache.
# The browser that the panel's tests drive, and what drives it.

if [ "$(uname -s)" = Linux ]; then
  need_packages chromium
  export VOX_TEST_BROWSER_TOOLS=$cache/browser
  need_npm "$VOX_TEST_BROWSER_TOOLS" playwright-core@1.66.1 axe-core@4.14.1
fi
