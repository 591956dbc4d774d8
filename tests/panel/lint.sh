# shellcheck shell=bash disable=SC2154 # tests/tools.sh sets $cache.
# Lints and type-checks the panel's script, and the one that drives the browser.

lint_panel() (
  local work=$cache/panel-lint
  need_npm "$work" oxlint@1.99.0 typescript@7.1.2 @types/node@22.20.8 playwright-core@1.66.1 prettier@3.6.2
  # Copies, as types are looked for in the folders above a file.
  rm -rf "$work/page"
  cp -R gateway/src/panel/page tests/panel/driver.mjs "$work"
  cd "$work" || exit
  shopt -s globstar
  node_modules/.bin/prettier --check --print-width 100 page/**/*.{js,css} driver.mjs
  node_modules/.bin/oxlint --deny-warnings -D correctness -D suspicious page driver.mjs
  local check=(node_modules/.bin/tsc --allowJs --checkJs --strict --noUncheckedIndexedAccess --noEmit
    --skipLibCheck --target esnext --module preserve)
  "${check[@]}" page/**/*.js
  "${check[@]}" --types node driver.mjs
)

lint_panel
